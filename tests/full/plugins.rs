//! The Maven and the Gradle plugin, built from their sources and used in real builds.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::dspot::example;
use crate::support::{
    Fixture, GradleProject, copy_folder, git, path_with_the_binary, repository, run,
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn tool(program: impl AsRef<Path>, folder: &Path) -> Command {
    let mut command = Command::new(program.as_ref());
    command
        .current_dir(folder)
        .env("PATH", path_with_the_binary())
        .env("XDG_CONFIG_HOME", folder.join("user"));
    command
}

#[test]
fn maven_runs_each_goal_and_fails_on_a_bar_or_an_old_binary() {
    let sources = tempfile::tempdir().unwrap();
    copy_folder(&repository().join("plugins"), sources.path());
    run(tool("mvn", &sources.path().join("maven")).args([
        "-B",
        "install",
        "-Dmaven.compiler.failOnWarning",
    ]))
    .succeeds();
    let project = example();
    let plugin = format!(
        "<plugins><plugin><groupId>caseharden</groupId><artifactId>caseharden-maven-plugin</artifactId><version>{VERSION}</version>\
         <configuration><arguments><argument>--class=Shipping</argument></arguments><withComment>All</withComment></configuration>\
         <executions><execution><phase>test-compile</phase><goals><goal>mutate</goal></goals></execution></executions></plugin>"
    );
    project.write(
        "pom.xml",
        project.read("pom.xml").replace("<plugins>", &plugin),
    );
    let maven = |words: &[&str]| run(tool("mvn", project.root()).arg("-B").args(words));

    // The build that the binary starts passes that phase too.
    maven(&[
        "test-compile",
        "-Dcaseharden.args=--min-score 99 --out 'the score'",
    ])
    .exits(1)
    .prints("a bar was missed");
    assert!(
        project.read("the score/mutations.xml").contains("Shipping")
            && !project.read("the score/mutations.xml").contains("Account")
    );
    git(project.root(), &["init", "-q"]);
    git(project.root(), &["add", "."]);
    git(project.root(), &["commit", "-qm", "start"]);
    maven(&[
        "caseharden:improve",
        "-Dcaseharden.args=--effort=20 --apply",
    ])
    .succeeds()
    .prints("Applied");
    project.write(
        "pom.xml",
        project
            .read("pom.xml")
            .replace("<argument>--class=Shipping</argument>", ""),
    );
    maven(&["caseharden:check", "-Dcaseharden.since=HEAD"])
        .succeeds()
        .prints("catches");

    maven(&[
        "caseharden:amplify-unit-tests",
        "-Dtest=shop.AccountTest,shop.Gone",
        "-Dgregor-mode",
        "-Doutput-path=output",
    ])
    .succeeds()
    .prints("amplified: shop.AccountTest");
    assert!(project.read("output/shop/AccountTest.java").contains("// "));

    project.write("old", "#!/bin/sh\necho caseharden 0.0.9\n");
    fs::set_permissions(project.path("old"), fs::Permissions::from_mode(0o755)).unwrap();
    maven(&["caseharden:mutate", "-Dcaseharden.executable=old"])
        .exits(1)
        .prints(&format!(
            "is caseharden 0.0.9, and this plugin needs {VERSION}"
        ));
    maven(&["caseharden:mutate", "-Dcaseharden.executable=gone"])
        .exits(1)
        .prints("does not exist");

    let reactor = Fixture::uncompiled("tests-in-other-modules", &[]);
    fs::remove_file(reactor.path("caseharden.toml")).unwrap();
    let goal = format!("caseharden:caseharden-maven-plugin:{VERSION}:amplify-unit-tests");
    let printed =
        run(tool("mvn", reactor.root()).args(["-B", &goal, "-Dtarget-module=rates"])).succeeds();
    assert_eq!(
        printed
            .prints("amplified: rates.RateTest")
            .stdout
            .matches("amplified:")
            .count(),
        1
    );
}

#[test]
fn the_maven_goal_has_a_property_for_every_option_of_dspots() {
    let mojo = fs::read_to_string(
        repository().join("plugins/maven/src/caseharden/maven/AmplifyUnitTestsMojo.java"),
    )
    .unwrap();
    let page = fs::read_to_string(repository().join("docs/dspot.md")).unwrap();
    let rows = page
        .split("## Options")
        .nth(1)
        .unwrap()
        .lines()
        .filter(|it| it.starts_with("| `") && !it.contains("Not DSpot's"));
    let options =
        Vec::from_iter(rows.flat_map(|it| it.split(" | ").next().unwrap().split("`--").skip(1)));
    assert!(options.len() > 55);
    for option in options
        .iter()
        .map(|it| it.split([' ', '`']).next().unwrap())
    {
        assert!(
            mojo.contains(&format!("property = \"{option}\"")),
            "{option}"
        );
    }
}

#[test]
fn gradle_runs_each_task_and_fails_on_a_bar() {
    let project = GradleProject::new(&["gradle-projects"], "newest");
    let sources = tempfile::tempdir().unwrap();
    copy_folder(&repository().join("plugins"), sources.path());
    let gradle = |folder: &Path, words: &[&str]| {
        run(tool(project.gradle_home.join("bin/gradle"), folder)
            .arg("--no-daemon")
            .args(words))
    };
    let published = sources.path().join("repository");
    gradle(
        &sources.path().join("gradle"),
        &[
            "publishToMavenLocal",
            &format!("-Dmaven.repo.local={}", published.display()),
        ],
    )
    .succeeds();
    let prepend = |file: &str, text: String| {
        fs::write(project.root.join(file), text + &project.read(file)).unwrap()
    };
    prepend(
        "settings.gradle",
        format!(
            "pluginManagement {{ repositories {{ maven {{ url = '{}' }} }} }}\n",
            published.display()
        ),
    );
    prepend(
        "post/build.gradle",
        format!("plugins {{ id 'caseharden' version '{VERSION}' }}\n"),
    );
    let configured =
        project.read("post/build.gradle") + "\ncaseharden { arguments = ['--jobs=1'] }\n";
    fs::write(project.root.join("post/build.gradle"), configured).unwrap();

    let failed = gradle(
        &project.root,
        &[
            "casehardenMutate",
            "--args=--min-score 100",
            "--configuration-cache",
        ],
    )
    .exits(1);
    failed.says("a bar was missed").prints("Parcel");
    gradle(
        &project.root,
        &[":post:casehardenImprove", "--args=--effort=20"],
    )
    .succeeds();
    assert_eq!(project.accepted_report()["settings"]["module"][0], "post");
    gradle(
        &project.root,
        &["casehardenCheck", "--args=--test ParcelTest --fail-on none"],
    )
    .succeeds()
    .prints("ParcelTest");
}
