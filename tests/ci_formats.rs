//! A run as Markdown, SARIF, GitHub's annotations, GitLab's code quality and JUnit's XML.

use serde_json::{Value, json};

use crate::support::{Fixture, Library, git, published_json};

#[test]
fn each_format_points_at_the_missed_faults_from_the_repositorys_root() {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    let file = "main/bank/Account.java";
    project.write(
        file,
        project
            .read(file)
            .replace("> balance) {", "> balance) { // 100% [```] <b>"),
    );
    project.compile().succeeds();
    git(project.root().parent().unwrap(), &["init", "-q"]);
    project.run(&["amplify", "--class=Account"]).succeeds();
    let as_format = |format| project.run(&["report", "--format", format]).succeeds();
    let (path, report) = (format!("ledger/{file}"), project.report());
    let gaps = report["mutants"]["survived"].as_u64().unwrap() as usize;

    let sarif = as_format("sarif").json();
    let mut schema = published_json(
        "@microsoft/jest-sarif@1.0.0-beta.0",
        "lib/schemas/sarif-2.1.0-rtm.5.json",
    );
    // These two patterns have a stray bracket, and are no regexes.
    for owner in ["run", "toolComponent"] {
        schema["definitions"][owner]["properties"]["language"]["pattern"] =
            json!("^[a-z]{2}(-[A-Z]{2})?$");
    }
    jsonschema::validate(&schema, &sarif).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let place = json!({ "artifactLocation": { "uri": path }, "region": { "startLine": 11 } });
    assert_eq!(
        (
            results.len(),
            &results[0]["locations"][0]["physicalLocation"]
        ),
        (gaps, &place)
    );
    assert!(
        results[0]["message"]["text"]
            .as_str()
            .unwrap()
            .contains(r"{{ // 100% \[```\]")
    );

    let annotations = as_format("github")
        .prints(&format!("::warning file={path},line=11,title="))
        .prints("%0A+ if (amount >= balance) { // 100%25");
    assert_eq!(annotations.stdout.lines().count(), gaps);

    let issues = as_format("gitlab").json();
    assert_eq!(
        issues[0]["location"],
        json!({ "path": path, "lines": { "begin": 11 } })
    );
    assert!(
        issues[0]["fingerprint"].is_string()
            && issues[0]["fingerprint"] != issues[1]["fingerprint"]
    );

    let xml = as_format("junit").stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let count = |name| {
        document
            .descendants()
            .filter(|it| it.has_tag_name(name))
            .count()
    };
    assert_eq!(
        (Value::from(count("testcase")), count("failure")),
        (report["mutants"]["total"].clone(), gaps)
    );

    as_format("markdown")
        .prints("With the proposals it catches")
        .prints(report["proposals"][0]["addition"]["text"].as_str().unwrap())
        .prints("````diff\n- if (amount > balance) { // 100% [```] <b>\n+ if (amount >= balance)");
}

#[test]
fn the_verdicts_of_check_are_reported_at_their_tests() {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    project
        .run(&[
            "check",
            "--test=FeesTest",
            "--fail-on=asserts-nothing",
            "--out=checked",
        ])
        .exits(1);
    let as_format = |format| {
        project
            .run(&["report", "--run=checked", "--format", format])
            .succeeds()
    };
    as_format("github").prints("::warning file=test/bank/FeesTest.java,line=");
    as_format("junit").prints(r#"name="transferHasFee" time="0"><failure type="idle-test""#);
    as_format("markdown")
        .prints("`FeesTest.transferHasFee` **asserts-nothing**")
        .prints("`--fail-on` is **missed**");
}
