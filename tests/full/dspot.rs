//! The command lines of DSpot's manual on a Maven project, and the options that need a build tool.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Fixture, GradleProject, caseharden, copy_folder, repository, run};

pub fn example() -> Fixture {
    let project = Fixture::empty("shop", &[]);
    fs::remove_file(project.path("caseharden.toml")).unwrap();
    copy_folder(&repository().join("example"), project.root());
    project
}

#[test]
fn the_manuals_command_lines_run() {
    let (project, here) = (example(), tempfile::tempdir().unwrap());
    let root = format!(
        "--absolute-path-to-project-root {}",
        project.root().display()
    );
    let dspot = |line: &str| {
        run(caseharden(here.path())
            .arg("dspot")
            .args(line.replace("ROOT", &root).split(' ')))
        .succeeds()
    };
    dspot("--example")
        .prints("Initial instruction coverage: ")
        .prints("Amplified instruction coverage: ");
    assert!(
        here.path()
            .join("target/dspot/output/shop/AccountTest.java")
            .is_file()
    );
    for (line, classes) in [
        ("ROOT", 2),
        ("eu.stamp_project.Main ROOT --test shop.AccountTest", 1),
        ("ROOT --test shop.* --amplifiers=None", 2),
        (
            "ROOT --test shop.Ship* --amplifiers=AllAmplifiers --test-selector=PitMutantScoreSelector --iteration=10",
            1,
        ),
        (
            "ROOT --test shop.AccountTest --cases withdrawReducesBalance",
            1,
        ),
        (
            "ROOT --test shop.AccountTest:shop.ShippingTest --output-path output",
            2,
        ),
    ] {
        assert_eq!(
            dspot(line)
                .stdout
                .matches("Test class that has been amplified")
                .count(),
            classes,
            "{line}"
        );
    }
    assert!(
        here.path()
            .join("output/shop.ShippingTest_report.json")
            .is_file()
    );
}

#[test]
fn maven_is_the_one_that_is_named_and_runs_what_it_is_told() {
    let project = example();
    project.write(
        "maven/bin/mvn",
        format!(
            "#!/bin/sh\necho \"$*\" >>'{}'\nexec mvn \"$@\"\n",
            project.path("calls").display()
        ),
    );
    fs::set_permissions(
        project.path("maven/bin/mvn"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    let flags = [
        "dspot",
        "-t=shop.AccountTest",
        "--gregor-mode",
        "--maven-home=maven",
        "--maven-pre-goals-test-execution=validate",
    ];
    project.run(&flags).succeeds();
    assert!(
        project.read("calls").contains(" validate "),
        "{}",
        project.read("calls")
    );
    assert_eq!(
        project.report()["proposals"][0]["passed_project_build"],
        false
    );
    project
        .run(&[&flags[..], &["--use-maven-to-exe-test"]].concat())
        .succeeds();
    assert_eq!(
        project.report()["proposals"][0]["passed_project_build"],
        true
    );

    copy_folder(&project.path("src/test/java"), &project.path("other tests"));
    run(std::process::Command::new("touch")
        .args([
            "-d",
            "yesterday",
            "other tests/shop/AccountTest.java",
            "other tests/shop/ShippingTest.java",
        ])
        .current_dir(project.root()))
    .succeeds();
    project
        .run(&[&flags[..], &["--relative-path-to-test-code=other tests"]].concat())
        .succeeds();
    assert_eq!(
        project.report()["proposals"][0]["file"],
        "other tests/shop/AccountTest.java"
    );
}

#[test]
fn gradle_builds_a_module_when_it_is_named() {
    let project = GradleProject::new(&["gradle-projects"], "newest");
    fs::write(project.root.join("pom.xml"), "no Maven could read this").unwrap();
    let printed = project
        .run(&[
            "dspot",
            "--automatic-builder=Gradle",
            "--target-module=post",
        ])
        .succeeds()
        .prints("amplified: post.ParcelTest");
    assert_eq!(printed.stdout.matches("amplified:").count(), 1);
}
