//! The schemata, the runtime and the classes with one mutant, run by a verifying JVM.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::Path;
use std::process::Command;

use super::{Compiled, write};
use crate::bytecode::opcode::{ASTORE, JSR, POP, RET};
use crate::bytecode::tests::{MACHINE, compile, run_tool, sample};
use crate::bytecode::{ClassFile, Edit, Instruction, Operand, PoolWriter, Step, splice};
use crate::mutants::body::Body;
use crate::mutants::{Catalog, Mutant, OperatorSet};

const MAJOR_VERSION: usize = 7;
const ALL_OF_PIT: &str = "default-1,STRONGER";

/// Runs a sample that uses the runtime. It finds the rewritten classes in its working folder, and
/// has `class_path` on its class path.
fn drive(
    compiled: &Compiled,
    catalog: &Catalog,
    driver: &str,
    class_path: &[&str],
    arguments: &[&str],
) -> String {
    let root = compiled.root();
    for class in catalog.schemata() {
        write(class, &root.join("schemata"));
    }
    let worker = Path::new(env!("CARGO_MANIFEST_DIR")).join("worker/src");
    let sources = env::join_paths([worker, compiled.classes()]).unwrap();
    // The schemata call these, so no source leads javac to them.
    let sites = ["Arithmetic", "Branches", "Effects", "Jumps"].map(|name| {
        format!(
            "{}/worker/src/caseharden/runtime/{name}.java",
            env!("CARGO_MANIFEST_DIR")
        )
    });
    let mut options = vec!["-cp", sources.to_str().unwrap()];
    options.extend(sites.iter().map(String::as_str));
    compile(&sample(driver), &root.join("driver"), &options);
    let mut java = Command::new("java");
    java.current_dir(root)
        .args(["-Xverify:all", "-XX:TieredStopAtLevel=1", "-cp"]);
    java.arg(env::join_paths(["driver"].iter().chain(class_path)).unwrap());
    run_tool(
        java.arg(driver)
            .args(arguments)
            .arg(catalog.mutants().len().to_string()),
    )
}

/// What each mutant does to the class's `run()`, having checked that its switch does the same.
fn effects(compiled: &Compiled, class: &str, operators: &str) -> Vec<(Mutant, String)> {
    let catalog = compiled.catalog_of(operators);
    for mutant in catalog.mutants() {
        assert!(!catalog.needs_own_class(mutant.no));
        write(
            &catalog.alone(mutant.no).unwrap(),
            &compiled.root().join(format!("alone/{}", mutant.no.0)),
        );
        write(
            &catalog.alone_with_fuel(mutant.no).unwrap(),
            &compiled.root().join(format!("fuelled/{}", mutant.no.0)),
        );
    }
    let printed = drive(compiled, &catalog, "Compare", &[], &[class]);
    assert_eq!(printed.lines().count(), catalog.mutants().len());
    let effects: Vec<_> = catalog
        .mutants()
        .iter()
        .cloned()
        .zip(printed.lines().map(String::from))
        .collect();
    for (mutant, effect) in &effects {
        assert!(
            ["changes", "same", "endless", "unreached"].contains(&effect.as_str()),
            "{effect}: {mutant:?}"
        );
    }
    effects
}

fn with_effect<'a>(
    effects: &'a [(Mutant, String)],
    wanted: &'a str,
) -> impl Iterator<Item = &'a Mutant> {
    effects
        .iter()
        .filter(move |(_, effect)| effect == wanted)
        .map(|(mutant, _)| mutant)
}

fn methods<'a>(mutants: impl Iterator<Item = &'a Mutant>) -> Vec<&'a str> {
    let names: BTreeSet<_> = mutants.map(|mutant| mutant.method.as_str()).collect();
    names.into_iter().collect()
}

fn assert_each_operator_has_an_effect(effects: &[(Mutant, String)], operators: &str) {
    let effective: BTreeSet<_> = with_effect(effects, "changes")
        .map(|mutant| mutant.operator)
        .collect();
    assert_eq!(
        effective,
        OperatorSet::parse(&[operators.into()])
            .unwrap()
            .iter()
            .collect()
    );
}

#[test]
fn every_switch_behaves_as_its_mutant_alone() {
    let effects = effects(
        &Compiled::class_file("Machine", &MACHINE),
        "Machine",
        "default-1",
    );
    assert_each_operator_has_an_effect(&effects, "default-1");
    assert_eq!(methods(with_effect(&effects, "unreached")), ["neverCalled"]);
    assert_eq!(
        methods(with_effect(&effects, "endless")),
        ["startsWithLoop"]
    );
    assert!(with_effect(&effects, "same").count() * 10 < effects.len());
}

#[test]
fn removed_conditions_and_swapped_switches_behave_as_alone() {
    let effects = effects(
        &Compiled::class_file("Machine", &MACHINE),
        "Machine",
        ALL_OF_PIT,
    );
    assert_each_operator_has_an_effect(&effects, ALL_OF_PIT);
    assert_eq!(
        methods(with_effect(&effects, "endless")),
        ["run", "startsWithLoop"]
    );
}

#[test]
fn replaced_bodies_behave_as_alone_beside_other_sites() {
    let operators = "DESCARTES,new,optional,argument,this,MATH,except[clinit]";
    let effects = effects(&Compiled::sample("Stubs", &["-g"]), "Stubs", operators);
    assert_each_operator_has_an_effect(&effects, operators);
    assert!(methods(with_effect(&effects, "changes")).contains(&"<clinit>"));
}

#[test]
fn subroutines_are_switched_in_every_version_that_allows_them() {
    let compiled = Compiled::sample("Subroutine", &["--release", "8"]);
    let file = compiled.classes().join("Subroutine.class");
    let mut bytes = with_subroutine(&ClassFile::parse(&std::fs::read(file).unwrap()).unwrap());
    // The oldest version, and the one at which frames are optional.
    for version in [45, 50] {
        bytes[MAJOR_VERSION] = version;
        let compiled = Compiled::class_file("Subroutine", &bytes);
        let operators = "MATH,VOID_METHOD_CALLS,NEGATE_CONDITIONALS,REMOVE_CONDITIONALS_ORDER_ELSE,EMPTY_RETURNS,null";
        assert_each_operator_has_an_effect(&effects(&compiled, "Subroutine", operators), operators);
    }
}

fn with_subroutine(class: &ClassFile) -> Vec<u8> {
    let run = class.methods.len() - 1;
    let body = Body::of(class, &class.methods[run]).unwrap();
    let start = body
        .positions()
        .find(|at| body.calls_any_named(*at, "astore"))
        .unwrap();
    let mut edit = Edit {
        extra_stack: 1,
        ..Edit::default()
    };
    for at in body.positions() {
        let instruction = match body.call(at).map(|call| call.name) {
            Some("jsr") => Instruction::new(JSR, Operand::Jump(start)),
            Some("astore") => Instruction::new(ASTORE, Operand::Local(0)),
            Some("ret") => Instruction::new(RET, Operand::Local(0)),
            _ => continue,
        };
        edit.patches.insert(at, vec![Step::New(instruction)]);
    }
    // The test that keeps javac from calling the subroutine unreachable must not lead into it.
    let test = body
        .positions()
        .find(|at| body.instruction(*at).jump_target() == Some(start))
        .unwrap();
    edit.patches
        .insert(test, vec![Step::New(Instruction::plain(POP))]);
    let mut pool = PoolWriter::new(&class.pool);
    let code = splice(class, body.code, &edit, &mut pool).unwrap();
    class
        .rewritten(&pool, &BTreeMap::from([(run, code)]))
        .unwrap()
}

#[test]
fn classes_from_before_frames_are_switched_too() {
    let mut java_5 = MACHINE.clone();
    java_5[MAJOR_VERSION] = 49;
    let effects = effects(
        &Compiled::class_file("Machine", &java_5),
        "Machine",
        "STRONGER,DESCARTES",
    );
    assert!(with_effect(&effects, "changes").count() * 10 > effects.len() * 8);
}

#[test]
fn calls_are_skipped_while_objects_are_unconstructed_and_on_super() {
    let effects = effects(&Compiled::sample("Modern", &[]), "Modern", "default-1");
    assert_eq!(with_effect(&effects, "changes").count(), effects.len());
    assert!(methods(with_effect(&effects, "changes")).contains(&"<init>"));
}

#[test]
fn the_runtime_reports_reach_initialisers_and_fuel() {
    let compiled = Compiled::sample("Watched", &["-g"]);
    // Mutants 0 and 1 are the sum and the result of `add`, and 2 to 4 those of `compare`.
    let expected = r#"zero added: reached [0, 1] infected [1] initialiser [] closest []
compared: reached [2, 3, 4] infected [3, 4] initialiser [] closest [2, 10, 13, 3, 10, 13]
then initialised: reached [0, 1] infected [0, 1] initialiser [0, 1] closest []
after a failed initialiser: reached [0, 1] infected [0, 1] initialiser [] closest []
initialisers: 2 started, 1 failed
1 + 2 = -1
with a mutant on: reached [] infected [] initialiser [] closest []
Watched.trim(Watched.java:24): Cannot invoke "java.lang.Runnable.run()" because "task" is null
Watched.trim(Watched.java:26): Cannot invoke "String.trim()" because "names[...]" is null
fuel: 1000 used, ran out true
"#;
    assert_eq!(
        drive(
            &compiled,
            &compiled.catalog(),
            "Observe",
            &["schemata"],
            &[]
        ),
        expected
    );
}

#[test]
fn a_method_with_no_room_for_switches_still_reports_reach() {
    let steps = "n = n * 3 + 1;\n".repeat(5000);
    let source = format!(
        "public class Huge {{ static int huge(int n) {{ {steps} return n; }} static int small(int n) {{ return n; }} }}"
    );
    let compiled = Compiled::source("Huge", &source, &[]);
    let catalog = compiled.catalog();
    let (huge, small) = catalog.mutants().split_at(10_001);
    assert!(huge.iter().all(|mutant| catalog.needs_own_class(mutant.no)));
    assert!(matches!(small, [only] if !catalog.needs_own_class(only.no)));
    assert!(catalog.alone(huge[0].no).is_ok());
    assert_eq!(
        drive(&compiled, &catalog, "EnterHuge", &["schemata"], &[]),
        "10001 reached\n"
    );
}
