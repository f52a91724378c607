//! Projects that Gradle builds. Each of its runs takes seconds, so most are in the full tier.

use crate::support::{GradleProject, run};

const COMPILING: &str = "Compiling with Gradle";

/// The fixture's tests fail where a setting of their task is not followed.
#[test]
fn a_project_of_a_larger_build_gets_tests_that_the_build_accepts_and_then_loads_without_gradle() {
    let project = GradleProject::new(&["gradle-projects"], "newest");

    run(project
        .command_in("core/src")
        .args(["improve", "--module=core", "--jobs=1"]))
    .succeeds()
    .says(COMPILING);

    let report = project.accepted_report();
    let set_aside = report["tests"]["set_aside"].as_array().unwrap();
    let classes: Vec<_> = set_aside.iter().map(|it| &it["class"]).collect();
    assert_eq!(classes, ["core.LedgerJourney"], "{set_aside:#?}");
    assert!(report["tests"]["ran"].as_u64() >= Some(4), "{report:#}");
    let patch = project.read(".caseharden/latest/tests.patch");
    assert!(
        patch.contains("core/src/test/java/core/TaxChecks.java"),
        "{patch}"
    );
    assert!(!project.root.join("core/build/test-results").exists());

    let unchanged = project.run(&["mutate", "--dry-run"]).succeeds();
    assert!(!unchanged.stderr.contains(COMPILING), "{unchanged}");

    project.replace("core/src/main/java/core/Tax.java", "< 100", "< 200");
    project
        .run(&["mutate", "--no-build"])
        .exits(3)
        .says("Tax.java has changed since it was compiled")
        .says("gradle testClasses");
}
