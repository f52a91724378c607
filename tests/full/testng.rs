//! A Maven project whose tests Surefire runs through TestNG, from a suite file.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{caseharden, copy_folder, run};

#[test]
fn a_suite_file_chooses_the_tests_and_the_build_runs_the_new_one() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    copy_folder(&fixtures.join("maven-testng"), root);
    let read = |file: &str| fs::read_to_string(root.join(file)).unwrap();

    run(caseharden(root).args(["amplify", "--effort", "0", "--apply"])).succeeds();

    let report: Value = serde_json::from_str(&read(".caseharden/latest/report.json")).unwrap();
    assert_eq!(
        report["tests"],
        json!({"found": 2, "ran": 2, "set_aside": []})
    );
    let source = read("src/test/java/post/ZoneChecks.java");
    assert!(
        source.contains("assertEquals(zones.of(70), 7);"),
        "{source}"
    );
    let log = read(".caseharden/maven/closing-build.log");
    assert!(
        log.contains("Tests run: 3, Failures: 0, Errors: 0, Skipped: 0"),
        "{log}"
    );
    assert!(!root.join("test-output").exists());
}
