//! Tests of the parts of the benchmark that need no JVM. They are a target of their own, since a
//! benchmark with its own `main` runs no tests.

pub mod agreement;
pub mod edits {
    pub mod draw;
    pub mod java;
}
pub mod figures;
pub mod floor;
pub mod jacoco_report;
pub mod measure;
pub mod process_tree;
pub mod verdicts;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use agreement::{Agreement, Statuses, Wrong};
use edits::draw::{Drawer, Folders, KINDS};
use edits::java::{JavaEdit, class_beside};
use figures::{Spread, cell};
use verdicts::{Mutant, Mutants};

fn mutant(id: &str, verdict: &str) -> Mutant {
    Mutant {
        id: id.into(),
        method: id.into(),
        verdict: verdict.into(),
        ..Mutant::default()
    }
}

fn run(verdicts: &[(&str, &str)]) -> Mutants {
    verdicts
        .iter()
        .map(|(id, verdict)| (id.to_string(), mutant(id, verdict)))
        .collect()
}

fn pit(statuses: &[(&str, &str)]) -> Statuses {
    statuses
        .iter()
        .map(|(id, status)| (mutant(id, "").identity(), status.to_string()))
        .collect()
}

#[test]
fn several_measurements_are_summed_up_by_median_range_and_geometric_mean() {
    assert_eq!(Spread::of([9.0, 1.0, 2.0]).text(1, "s"), "2.0 s (1.0–9.0)");
    assert_eq!(Spread::of([4.0, 1.0, 2.0, 9.0]).median, 3.0);
    assert_eq!(Spread::of([5.0]).text(0, "MB"), "5 MB");
    assert!((figures::geometric_mean(&[2.0, 50.0]) - 10.0).abs() < 1e-9);
}

#[test]
fn a_table_has_a_column_for_each_subject() {
    let column = |name: &str, mutants| (name.to_owned(), vec![cell("Mutants", mutants)]);
    let table = figures::table(&[column("a", 1), column("b", 2)]);
    assert_eq!(table, "|  | a | b |\n|---|---|---|\n| Mutants | 1 | 2 |\n");
}

#[test]
fn the_floor_counts_the_suite_twice_and_only_the_survivors_tests() {
    let reach: floor::Reach = serde_json::from_value(serde_json::json!({"modules": [{
        "tests": [{"warm_seconds": 1.0}, {"warm_seconds": 4.0}],
        "groups": [[[0, 0]], [[0, 1]]],
        "mutants": {"a": 1, "b": 0, "c": 1},
    }]}))
    .unwrap();
    let mutants = run(&[("a", "survived"), ("b", "survived"), ("c", "killed")]);
    assert_eq!(
        reach.floor_seconds(&mutants, 2).unwrap(),
        (10.0 + 5.0 + 1.0) / 2.0
    );
    assert!(reach.floor_seconds(&run(&[("d", "survived")]), 2).is_err());
}

#[test]
fn coverage_is_summed_over_classes_and_not_again_over_their_methods_or_files() {
    let counter = |kind, missed, covered| {
        format!("<counter type='{kind}' missed='{missed}' covered='{covered}'/>")
    };
    let [outer, nested] = [counter("BRANCH", 1, 3), counter("BRANCH", 2, 4)];
    let lines = counter("LINE", 9, 9);
    let xml = format!(
        "<report name='r'><package name='a/b'>
           <class name='a/b/C'><method name='f' desc='()V'>{outer}</method>{outer}{lines}</class>
           <class name='a/b/C$D'>{nested}</class>
           <sourcefile name='C.java'>{outer}</sourcefile>{outer}
         </package>{outer}</report>"
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, xml).unwrap();
    let counts = jacoco_report::read(file.path()).unwrap();
    let branches = |is_counted: fn(&str) -> bool| {
        jacoco_report::covered_in_classes(&counts, "branch", is_counted)
    };
    assert_eq!(branches(|_| true), (7, 10));
    assert_eq!(branches(|it| it == "a.b.C"), (3, 4));
}

#[test]
fn runs_differ_on_any_other_verdict_and_on_a_missing_mutant() {
    let one = run(&[("a", "killed"), ("b", "killed"), ("c", "survived")]);
    let other = run(&[("a", "killed"), ("b", "timed_out"), ("d", "uncovered")]);
    let differences = verdicts::differences(&[&one, &other]);
    assert_eq!(
        Vec::from_iter(differences.iter().map(|it| it.verdicts.join(" "))),
        ["killed timed_out", "survived absent", "absent uncovered"]
    );
}

#[test]
fn the_tools_agree_on_detection_whatever_its_kind() {
    let pit = pit(&[
        ("a", "RUN_ERROR"),
        ("b", "NO_COVERAGE"),
        ("c", "KILLED"),
        ("d", "SURVIVED"),
    ]);
    let ours = run(&[
        ("a", "timed_out"),
        ("b", "survived"),
        ("d", "unjudged"),
        ("e", "killed"),
    ]);
    let agreement = Agreement::between(&pit, &[&ours]);
    assert_eq!((agreement.shared, agreement.only_here), (3, 1));
    assert_eq!(agreement.only_in_pit, [&mutant("c", "").identity()]);
    assert_eq!(
        Vec::from_iter(agreement.disputes.iter().map(|it| &it.mutant().id)),
        ["d"]
    );
}

#[test]
fn a_dispute_is_settled_by_the_mutant_alone_and_one_wrong_run_counts() {
    let settle = |ours: [&str; 2], alone| {
        let (pit, runs) = (pit(&[("a", "KILLED")]), ours.map(|it| run(&[("a", it)])));
        Agreement::between(&pit, &runs.each_ref()).disputes[0].settle(&mutant("a", alone))
    };
    assert_eq!(settle(["survived", "survived"], "survived"), Wrong::Pit);
    assert_eq!(
        settle(["killed", "survived"], "timed_out"),
        Wrong::Caseharden
    );
    assert_eq!(settle(["killed", "survived"], "survived"), Wrong::Both);
    assert_eq!(
        settle(["unjudged", "unjudged"], "unjudged"),
        Wrong::Unsettled
    );
}

const MAIN: &str = "class A { void f() { /* 1 < 2 */ g(n < 7, \"s\" + n); } }";
const TEST: &str = "class T { @TestOnly void u() {} @Test void t() { assertTrue(f(1)); } }";

#[test]
fn each_edit_of_a_source_finds_its_one_place() {
    use JavaEdit::*;
    let test = "@Test void t() { assertTrue(f(1)); }";
    let assertion = "assertTrue(f(1));";
    for (edit, source, old, new) in [
        (ChangeNumber, MAIN, "7", "8"),
        (ChangeOperator, MAIN, "n <", "n <="),
        (ChangeString, MAIN, "\"s", "\"xs"),
        (DeleteStatement, MAIN, "g(n < 7, \"s\" + n);", "{}"),
        (ShiftLines, MAIN, "class", "// One more line.\nclass"),
        (RemoveAssertion, TEST, assertion, "{}"),
        (
            WeakenAssertion,
            TEST,
            assertion,
            &format!("try {{ {assertion} }} catch (AssertionError ignored3) {{}}"),
        ),
        (DeleteTest, TEST, test, ""),
        (
            DisableTest,
            TEST,
            test,
            &format!("@org.junit.Ignore {test}"),
        ),
        (
            DuplicateTest,
            TEST,
            test,
            &format!("{test}\n{}", test.replace("t()", "tAgain3()")),
        ),
    ] {
        let splices = edit.splices(source.as_bytes(), 3);
        let edited = splices
            .iter()
            .map(|it| String::from_utf8(it.applied_to(source.as_bytes())).unwrap());
        assert_eq!(
            Vec::from_iter(edited),
            [source.replace(old, new)],
            "{edit:?}"
        );
    }
}

#[test]
fn an_edit_keeps_the_encoding_and_a_new_class_keeps_the_header() {
    let latin1 = b"/* \xe9 */\r\npackage a;\r\nclass A { int n = 1; }";
    let splice = &JavaEdit::ChangeNumber.splices(latin1, 1)[0];
    assert_eq!(
        splice.applied_to(latin1),
        b"/* \xe9 */\r\npackage a;\r\nclass A { int n = 2; }"
    );
    assert_eq!(splice.line, 3);
    assert!(class_beside(latin1, "B").starts_with(b"/* \xe9 */\r\npackage a;\n\nclass B {"));
}

fn contents(dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = walkdir::WalkDir::new(dir)
        .into_iter()
        .map(|it| it.unwrap().into_path());
    files
        .filter(|it| it.is_file())
        .map(|it| (it.clone(), fs::read(it).unwrap()))
        .collect()
}

#[test]
fn a_seed_draws_one_series_with_every_kind_and_each_edit_can_be_undone() {
    let dir = tempfile::tempdir().unwrap();
    let folder = |name: &str, file: &str, text: &str| {
        let folder = dir.path().join(name);
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join(file), text).unwrap();
        folder
    };
    let main = folder("main", "A.java", MAIN);
    let tests = folder("tests", "T.java", TEST);
    let resources = folder("resources", "a.properties", "# Limits\nmost=9\n");
    let original = contents(dir.path());
    let series = |seed| {
        let [main, tests, resources] = [&main, &tests, &resources].map(|it| vec![it.clone()]);
        let mut drawer = Drawer::new(
            Folders {
                main,
                tests,
                resources,
            },
            seed,
        );
        KINDS.map(|_| {
            let edit = drawer.draw().unwrap();
            edit.apply().unwrap();
            assert_ne!(contents(dir.path()), original, "{:?}", edit.kind);
            edit.undo().unwrap();
            assert_eq!(contents(dir.path()), original, "{:?}", edit.kind);
            edit.kind
        })
    };
    let kinds = series(1);
    assert!(KINDS.iter().all(|it| kinds.contains(it)));
    assert_eq!(series(1), kinds);
    assert_ne!(series(2), kinds);
}

/// The only test here that starts processes, since a measurement waits for every child.
#[cfg(target_os = "linux")]
#[test]
fn a_cost_includes_the_descendants_even_if_nobody_waits_for_them() {
    let dir = tempfile::tempdir().unwrap();
    let measure = |script: &str| {
        let mut shell = std::process::Command::new("sh");
        measure::run(shell.args(["-c", script]), &dir.path().join("log")).unwrap()
    };
    // `dd` holds its block for as long as `sleep` does not read it.
    let (status, cost) = measure("dd if=/dev/zero bs=64M count=1 | sleep 1.5; exit 3");
    assert_eq!(status.code(), Some(3));
    assert!(cost.seconds >= 1.5, "{cost}");
    assert!(
        cost.tree_megabytes >= 64 && cost.own_megabytes < 32,
        "{cost}"
    );

    let (_, cost) = measure("timeout 1 sh -c 'while :; do :; done' &");
    assert!(cost.cpu_seconds > 0.02, "{cost}");
}
