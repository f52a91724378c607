//! Properties of the reader and the splicer, on classes that javac makes of our samples.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/bytecode/{name}.java"))
}

/// Runs a tool of the JDK, which must succeed, and returns what it printed.
pub fn run_tool(command: &mut Command) -> String {
    let output = command
        .output()
        .expect("these tests need JDK 17 or later on the PATH");
    assert!(
        output.status.success(),
        "{command:?} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).replace("\r\n", "\n")
}

pub fn compile(source: &Path, into: &Path, options: &[&str]) {
    run_tool(
        Command::new("javac")
            .args(["-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8"])
            .args(options)
            .arg("-d")
            .args([into, source]),
    );
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub static MACHINE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    compile(&sample("Machine"), folder.path(), &["-g", "--release", "8"]);
    fs::read(folder.path().join("Machine.class")).unwrap()
});

fn codes(class: &ClassFile) -> impl Iterator<Item = &Code> {
    class
        .methods
        .iter()
        .map(|method| method.code.as_ref().unwrap())
}

fn refusal(bytes: &[u8]) -> String {
    format!(
        "{:#}",
        ClassFile::parse(bytes)
            .err()
            .expect("the file should be refused")
    )
}

#[test]
fn a_class_without_edits_is_copied_exactly() {
    let class = ClassFile::parse(&MACHINE).unwrap();
    let copy = class.rewritten(&PoolWriter::new(&class.pool), &BTreeMap::new());
    assert_eq!(copy.unwrap(), *MACHINE);
}

#[test]
fn refusals_say_what_is_wrong() {
    assert_eq!(
        refusal(b"PK\x03\x04"),
        "it does not start like a class file"
    );
    assert_eq!(
        refusal(&MACHINE[..100]),
        "it ends in the middle of a structure"
    );
    assert_eq!(
        refusal(&[&MACHINE[..], &[0]].concat()),
        "it has stray bytes at its end"
    );
}

#[test]
fn nul_and_surrogates_have_their_own_encodings() {
    assert_eq!(modified_utf8::encode("\0"), [0xc0, 0x80]);
    assert_eq!(
        modified_utf8::encode("😀"),
        [0xed, 0xa0, 0xbd, 0xed, 0xb8, 0x80]
    );
    assert_eq!(
        modified_utf8::decode(&[0xed, 0xa0, 0xbd]).unwrap(),
        "\u{fffd}"
    );
    assert!(modified_utf8::decode("😀".as_bytes()).is_err());
}

#[test]
fn descriptors_are_split_or_refused() {
    assert_eq!(
        descriptor::parameters("(J[[La)b;Z)V").unwrap(),
        ["J", "[[La)b;", "Z"]
    );
    assert_eq!(descriptor::result("(La)b;)[I"), "[I");
    for malformed in ["", "()", "(V)V", "(La)V", "()II", "([)V"] {
        assert!(descriptor::parameters(malformed).is_err(), "{malformed}");
    }
}

#[test]
fn every_instruction_is_given_a_frame_and_declared_ones_are_kept() {
    let class = ClassFile::parse(&MACHINE).unwrap();
    for code in codes(&class) {
        let everywhere: BTreeSet<_> = (0..code.instructions.len()).collect();
        let frames = frames_before(&class, code, &everywhere).unwrap();
        assert!(
            code.frames
                .iter()
                .all(|(at, declared)| frames[at] == *declared)
        );
        let deepest = frames.values().map(|frame| frame.stack.len()).max();
        assert_eq!(deepest, Some(code.max_stack.into()));
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn text_survives_its_encoding(text in any::<String>()) {
        let encoded = modified_utf8::encode(&text);
        prop_assert!(!encoded.contains(&0));
        prop_assert_eq!(modified_utf8::decode(&encoded).unwrap(), text);
    }

    #[test]
    fn a_truncated_file_is_refused(cut in any::<prop::sample::Index>()) {
        prop_assert!(ClassFile::parse(&MACHINE[..cut.index(MACHINE.len())]).is_err());
    }

    /// Padding moves switches to other alignments, and frames beyond the reach of their short forms.
    #[test]
    fn tables_and_jumps_move_with_their_instructions(padding in prop::collection::vec(prop_oneof![4 => 0..4usize, 1 => 60..70usize], 1..12)) {
        let class = ClassFile::parse(&MACHINE).unwrap();
        let padding_after = |at: usize| padding[at % padding.len()];
        let moved = |position: usize| position + (0..position).map(padding_after).sum::<usize>();
        let mut pool = PoolWriter::new(&class.pool);
        let mut spliced = BTreeMap::new();
        for (index, code) in codes(&class).enumerate() {
            let mut edit = Edit::default();
            for at in 0..code.instructions.len() {
                let nops = (0..padding_after(at)).map(|_| Step::New(Instruction::plain(opcode::NOP)));
                edit.patches.insert(at, [Step::Original].into_iter().chain(nops).collect());
            }
            spliced.insert(index, splice(&class, code, &edit, &mut pool).unwrap());
        }

        let copy = ClassFile::parse(&class.rewritten(&pool, &spliced).unwrap()).unwrap();
        for (before, after) in codes(&class).zip(codes(&copy)) {
            for (at, instruction) in before.instructions.iter().enumerate() {
                let mut expected = instruction.clone();
                expected.retarget(|target| Ok(moved(target))).unwrap();
                prop_assert_eq!(&after.instructions[moved(at)], &expected);
            }
            prop_assert_eq!(tables(before, &moved), tables(after, &|position| position));
        }
    }
}

/// Everything in a method that refers to positions, with `place` applied to them.
fn tables(code: &Code, place: &dyn Fn(usize) -> usize) -> Vec<String> {
    let slot = |slot: &frames::Type| match slot {
        frames::Type::Uninitialised(new) => format!("new at {}", place(*new)),
        other => format!("{other:?}"),
    };
    let lines = code
        .lines
        .iter()
        .map(|(at, line)| format!("line {line} at {}", place(*at)));
    let handlers = code.handlers.iter().map(|handler| {
        format!(
            "{:?} at {:?}",
            handler.catches,
            [handler.start, handler.end, handler.target].map(place)
        )
    });
    let variables = code
        .variables
        .iter()
        .chain(&code.generic_variables)
        .map(|variable| {
            format!(
                "{} in {} at {:?}",
                variable.name,
                variable.local,
                [variable.start, variable.end].map(place)
            )
        });
    let frames = code.frames.iter().map(|(at, frame)| {
        let slots =
            [&frame.locals, &frame.stack].map(|slots| slots.iter().map(slot).collect::<Vec<_>>());
        format!("{slots:?} at {}", place(*at))
    });
    lines
        .chain(handlers)
        .chain(variables)
        .chain(frames)
        .collect()
}
