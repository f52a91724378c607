//! `compare`: tests that tell two versions apart.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Fixture, Library, copy_folder, run};

const POSTAGE: &str = "main/post/Postage.java";
const OTHER: &str = "../das Früher";

/// The fixture, with a compiled copy beside it.
fn two_folders() -> Fixture {
    let project = Fixture::new("two-versions", &[Library::Junit4]);
    // Classes last, so that they are not older than their sources.
    for part in ["main", "out/main"] {
        copy_folder(&project.path(part), &project.path(OTHER).join(part));
    }
    project
}

fn git(project: &Fixture, words: &[&str]) -> String {
    let mut git = Command::new("git");
    git.args([
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.invalid",
    ]);
    git.args(["-c", "commit.gpgsign=false"]);
    run(git.args(words).current_dir(project.root()))
        .succeeds()
        .stdout
}

/// In a repository that starts one folder above the project.
fn commit(project: &Fixture) {
    project.write(".gitignore", "out/\ntarget/\n");
    git(project, &["init", "-q", "-b", "main", ".."]);
    git(project, &["add", "-A"]);
    git(project, &["commit", "-q", "-m", "Start"]);
}

#[track_caller]
fn edit(project: &Fixture, file: &str, old: &str, new: &str) {
    let text = project.read(file);
    assert!(text.contains(old), "{text}");
    project.write(file, text.replace(old, new));
}

fn contents(folder: &Path) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths
        .map(|path| (path.clone(), fs::read(path).ok()))
        .collect()
}

/// What each test of a list shows here and in the other version, sorted.
fn values(tests: &Value) -> Vec<[&str; 2]> {
    let tests = tests.as_array().unwrap().iter();
    let mut values: Vec<_> = tests
        .map(|test| ["here", "there"].map(|side| test["difference"][side].as_str().unwrap()))
        .collect();
    values.sort_unstable();
    values
}

#[test]
fn a_moved_limit_that_the_suite_misses_gets_one_test_and_git_is_left_alone() {
    let project = Fixture::uncompiled("two-versions", &[Library::Junit4]);
    commit(&project);
    edit(&project, POSTAGE, "> 2000", "> 2500");
    project.compile().succeeds();
    let repository = contents(&project.path("../.git"));

    project
        .run(&["compare", "--since=main", "--fail-on=change"])
        .exits(1)
        .prints("here   passes  300")
        .prints("other  fails   900");

    assert!(contents(&project.path("../.git")) == repository);
    let report = project.report();
    assert_eq!(values(&report["proposals"]), [["300", "900"]]);
    assert_eq!(report["bars"][0]["outcome"], "missed");
    assert_eq!(
        report["comparison"]["changes"],
        json!(["Postage.cents(int)"])
    );
    let id = report["proposals"][0]["id"].as_str().unwrap();
    project
        .run(&["show", id])
        .succeeds()
        .prints("expected:<300> but was:<900>");

    // Once applied, it is the suite that shows the difference.
    project.run(&["apply", "--all"]).succeeds();
    project.compile().succeeds();
    let again = [
        "amplify",
        "--selector=change",
        "--since=main",
        "--json",
        "-v",
    ];
    let again = project
        .run(&again)
        .succeeds()
        .says("built by an earlier run")
        .json();
    assert_eq!(again["proposals"], json!([]));
    let existing = &again["comparison"]["existing"][0];
    assert_eq!(
        existing["method"],
        report["proposals"][0]["addition"]["name"]
    );
    assert_eq!(existing["passes_here"], true);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn each_changed_row_of_a_resource_gets_a_test_and_the_second_folder_is_only_read() {
    let project = two_folders();
    project.write("main/post/zones.csv", "FR,near\r\nIS,far\r\nNO,near\r\n");
    edit(
        &project,
        "main/post/zones.csv",
        "FR,near",
        "AQ,polar\r\nFR,near",
    );
    project.compile().succeeds();
    let other = contents(&project.path(OTHER));

    let report = project.run(&["compare", OTHER, "--json"]).succeeds().json();

    let expected = [[r#""near""#, r#""far""#], [r#""polar""#, r#""world""#]];
    assert_eq!(values(&report["proposals"]), expected);
    assert!(contents(&project.path(OTHER)) == other);
}

#[test]
fn a_crash_here_is_shown_by_a_test_that_is_never_written() {
    let project = two_folders();
    edit(
        &project,
        "main/post/Label.java",
        "name.isEmpty()",
        "name.equals(name + 1)",
    );
    edit(&project, POSTAGE, "1 + kilometres", "2 + kilometres");
    project.compile().succeeds();
    let before = project.read("test/post/LabelTest.java");

    project.run(&["compare", OTHER, "--apply"]).succeeds();

    let report = project.report();
    let comparison = &report["comparison"];
    let crash = [
        "throws java.lang.StringIndexOutOfBoundsException",
        r#"returns "?""#,
    ];
    assert_eq!(values(&comparison["failing_here"]), [crash]);
    assert_eq!(project.read("test/post/LabelTest.java"), before);
    assert!(
        !project
            .read(".caseharden/latest/tests.patch")
            .contains("LabelTest")
    );
    let id = comparison["failing_here"][0]["id"].as_str().unwrap();
    project
        .run(&["show", id])
        .succeeds()
        .prints(r#"Label.initial("")"#);
    project
        .run(&["apply", id])
        .exits(2)
        .says("fails on this version");

    // The only test of `days` is broken, and still serves as a seed.
    assert_eq!(
        comparison["existing"][0]["method"],
        "aNeighbourGetsItTheNextDay"
    );
    assert_eq!(comparison["existing"][0]["passes_here"], false);
    assert_eq!(values(&report["proposals"]), [["2", "1"]]);
    assert!(
        project
            .read("test/post/PostageTest.java")
            .contains("assertEquals(2, ")
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_refactoring_and_a_new_method_are_no_difference() {
    let project = two_folders();
    edit(&project, POSTAGE, "grams > 2000", "isHeavy(grams)");
    let heavy = "public boolean isHeavy(int grams) { return 2001 <= grams; }\n public int days";
    edit(&project, POSTAGE, "public int days", heavy);
    let test = "@Test public void heavy() { assertEquals(true, new Postage().isHeavy(5000)); }\n}";
    edit(
        &project,
        "test/post/PostageTest.java",
        "    }\n}",
        &format!("    }}\n{test}"),
    );
    project.compile().succeeds();

    project
        .run(&["compare", OTHER, "--fail-on=change"])
        .succeeds()
        .prints("Postage.isHeavy(int) (new)")
        .prints("No difference was found");
}

#[test]
fn comments_and_layout_end_the_run_before_any_test() {
    let project = two_folders();
    edit(
        &project,
        POSTAGE,
        "public int cents",
        "\n\n/** Now with words. */\npublic int cents",
    );
    edit(&project, POSTAGE, "kilometres", "distance");
    project.compile().succeeds();

    project
        .run(&["compare", OTHER, "--fail-on=change"])
        .succeeds()
        .prints("the same main code");

    assert_eq!(project.report()["tests"]["ran"], 0);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn the_tests_that_run_the_change_are_listed_in_a_file_that_other_commands_read() {
    let project = two_folders();
    edit(&project, POSTAGE, "/ 400", "/ 500");
    edit(&project, "main/post/zones.csv", "IS,far", "IS,near");
    project.compile().succeeds();

    project
        .run(&["compare", OTHER, "--list", "--out=listed"])
        .succeeds()
        .prints("post.PostageTest#aNeighbourGetsItTheNextDay\npost.ZonesTest#franceIsNear\n");

    let file = "listed/testsThatExecuteTheChange.csv";
    let expected = "post.PostageTest;aNeighbourGetsItTheNextDay\npost.ZonesTest;franceIsNear\n";
    assert_eq!(project.read(file), expected);
    let planned = project.run(&["amplify", "--dry-run", "--json", "--tests-from", file]);
    assert_eq!(planned.succeeds().json()["estimate"]["starting_tests"], 2);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_change_in_one_module_is_found_through_the_tests_of_another() {
    let project = Fixture::uncompiled("two-versions", &[]);
    fs::remove_file(project.path("caseharden.toml")).unwrap();
    let name = |artifact| {
        format!("<groupId>post</groupId><artifactId>{artifact}</artifactId><version>1</version>")
    };
    let pom = |body: String| format!("<project><modelVersion>4.0.0</modelVersion>{body}</project>");
    let depending =
        |on: &str| format!("<dependencies><dependency>{on}</dependency></dependencies>");
    let junit = "<groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>";
    let parent = "<packaging>pom</packaging><modules><module>rates</module><module>shop</module></modules>\
        <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>";
    project.write("pom.xml", pom(name("post") + parent + &depending(junit)));
    let child = |artifact| format!("<parent>{}</parent>{}", name("post"), name(artifact));
    project.write("rates/pom.xml", pom(child("rates")));
    project.write(
        "shop/pom.xml",
        pom(child("shop") + &depending(&name("rates"))),
    );
    let source = "rates/src/main/java/post/Postage.java";
    project.write(source, project.read(POSTAGE));
    project.write(
        "shop/src/main/java/post/Label.java",
        project.read("main/post/Label.java"),
    );
    project.write(
        "shop/src/test/java/post/PostageTest.java",
        project.read("test/post/PostageTest.java"),
    );
    copy_folder(project.root(), &project.path(OTHER));
    let other = contents(&project.path(OTHER));
    edit(&project, source, "return 900", "return 950");

    let report = project.run(&["compare", OTHER, "--json"]).succeeds().json();

    assert_eq!(values(&report["proposals"]), [["950", "900"]]);
    assert_eq!(report["proposals"][0]["module"], "shop");
    assert_eq!(report["proposals"][0]["passed_project_build"], true);
    assert!(contents(&project.path(OTHER)) == other);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_bad_request_is_refused_and_a_run_without_time_decides_nothing() {
    let project = two_folders();
    let refuses = |words: &[&str], cause| project.run(words).exits(2).says(cause);
    refuses(&["compare"], "no other version");
    refuses(&["amplify", "--selector=change"], "--since");
    refuses(&["compare", "nowhere"], "not a folder");
    refuses(&["compare", "."], "own folder");
    refuses(&["compare", OTHER, "--since=main"], "cannot be used with");
    refuses(
        &["compare", OTHER, "--selector=kills"],
        "its selector is change",
    );
    project
        .run(&["compare", "main"])
        .exits(3)
        .says("has no classes in");

    edit(&project, POSTAGE, "return 900;", "return 900");
    commit(&project);
    edit(&project, POSTAGE, "return 900", "return 950;");
    project.compile().succeeds();
    refuses(&["compare", "--since=unheard-of"], "no such commit");
    project
        .run(&["compare", "--since=main"])
        .exits(3)
        .says("other version")
        .says("Postage.java:6");
    project
        .run(&["compare", OTHER, "--fail-on=change", "--time=1ms"])
        .exits(4)
        .prints("undecided");
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn another_argument_for_a_mock_is_a_difference() {
    let project = Fixture::uncompiled("collaborators", &[Library::Junit4, Library::Mockito]);
    let (till, call) = ("main/till/Till.java", "return prices.deposit() * bottles;");
    edit(
        &project,
        till,
        "int deposit();",
        "int deposit();\n\n        void note(int cents);",
    );
    edit(
        &project,
        till,
        call,
        &format!("prices.note(bottles + 7);\n{call}"),
    );
    commit(&project);
    edit(&project, till, "bottles + 7", "bottles + 8");
    project.compile().succeeds();

    let flags = ["compare", "--since=main", "--fail-on=change", "--effort=0"];
    project
        .run(&flags)
        .exits(1)
        .prints("calls of prices.note(13)");
    let patch = project.read(".caseharden/latest/tests.patch");
    assert!(patch.contains("verify(prices).note(13);"), "{patch}");
}
