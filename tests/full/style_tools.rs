//! A Maven build that holds its tests to a formatter and to Checkstyle, both at `verify`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Fixture, Run, run};

const TEST: &str = "src/test/java/shop/PricesTest.java";

fn project() -> Fixture {
    let project = Fixture::uncompiled("styled-build", &[]);
    fs::remove_file(project.path("caseharden.toml")).unwrap();
    project
}

fn maven(project: &Fixture, goal: &str) -> Run {
    let mut maven = Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" });
    run(maven.args(["-B", goal]).current_dir(project.root()))
}

fn edit(project: &Fixture, file: &str, from: &str, to: &str) {
    let text = project.read(file);
    assert!(text.contains(from), "{from} is not in {text}");
    project.write(file, text.replace(from, to));
}

#[track_caller]
fn assert_all_passed_the_build(report: &Value) {
    let proposals = report["proposals"].as_array().unwrap();
    assert!(!proposals.is_empty(), "{report:#}");
    assert!(
        proposals
            .iter()
            .all(|it| it["passed_project_build"] == true)
    );
}

#[test]
fn the_build_is_green_after_apply_and_a_second_run_offers_no_duplicate() {
    let project = project();
    let first = project
        .run(&["amplify", "--apply", "--comments=all"])
        .succeeds();
    first.prints("Discounts are not to be pinned.");
    assert_all_passed_the_build(&project.report());
    assert!(project.read(TEST).contains("a second label"));
    maven(&project, "verify")
        .succeeds()
        .prints("spotless")
        .prints("0 Checkstyle violations");

    project.run(&["amplify"]).succeeds();
    assert_eq!(project.report()["proposals"], json!([]));
}

#[test]
fn doctor_tries_a_formatter_that_no_phase_runs() {
    let project = project();
    let pom = project.read("pom.xml");
    let (start, end) = (pom.find("<executions>"), pom.find("</executions>"));
    let bound = &pom[start.unwrap()..end.unwrap()];
    edit(&project, "pom.xml", bound, "<executions>");
    let doctor = || project.run(&["doctor", "--no-tests"]).succeeds();
    assert!(!doctor().stdout.contains("formatter does not run"));

    let unknown_style = "<googleJavaFormat><style>NONE</style>";
    edit(&project, "pom.xml", "<googleJavaFormat>", unknown_style);

    doctor().prints("its formatter does not run");
}

#[test]
fn a_new_class_passes_the_checks_under_a_name_that_the_build_runs() {
    let project = project();
    let includes =
        "<configuration><includes><include>*PricesTest</include></includes></configuration>";
    let surefire = "surefire-plugin</artifactId>";
    edit(
        &project,
        "pom.xml",
        surefire,
        &format!("{surefire}{includes}"),
    );
    project
        .run(&[
            "amplify",
            "--apply",
            "--placement=new-class",
            "--class=Prices#labels",
        ])
        .succeeds();
    assert_all_passed_the_build(&project.report());
    maven(&project, "verify")
        .succeeds()
        .prints("Running shop.AmplifiedPricesTest");
}

#[test]
fn old_lines_are_neither_formatted_nor_blamed_on_us_unless_we_made_them_wrong() {
    let project = project();
    edit(
        &project,
        TEST,
        "Prices.discount(50);",
        "Prices.discount( 50 );",
    );
    let words = ["amplify", "--class=Prices#labels"];
    project
        .run(&words)
        .succeeds()
        .says("spotless-maven-plugin fails without the new tests too");
    assert_all_passed_the_build(&project.report());
    assert!(
        !project
            .read(".caseharden/latest/tests.patch")
            .contains("\n-  ")
    );

    edit(&project, TEST, "( 50 )", "(50)");
    edit(&project, "checkstyle.xml", "\"50\"", "\"2\"");
    project
        .run(&words)
        .succeeds()
        .prints("Total number of methods");
    assert_eq!(project.report()["proposals"], json!([]));
}

#[test]
fn spring_javaformat_formats_and_validates() {
    let project = project();
    let pom = project.read("pom.xml");
    let (start, end) = (
        pom.find("<groupId>com.diffplug").unwrap(),
        pom.find("</plugins>").unwrap(),
    );
    let plugin = "<groupId>io.spring.javaformat</groupId>\
        <artifactId>spring-javaformat-maven-plugin</artifactId><version>0.0.48</version>\
        <executions><execution><phase>verify</phase><goals><goal>validate</goal></goals>\
        </execution></executions></plugin>";
    project.write("pom.xml", [&pom[..start], plugin, &pom[end..]].concat());
    maven(&project, "spring-javaformat:apply").succeeds();

    project
        .run(&["amplify", "--apply", "--comments=all"])
        .succeeds();
    assert_all_passed_the_build(&project.report());
    maven(&project, "verify").succeeds().prints(":validate");
}
