//! One run over several Maven modules: code that another module tests, and filters that only some
//! of them match.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::support::{Fixture, mutants};

const PARENT: &str = "<project><modelVersion>4.0.0</modelVersion>
  <groupId>bank</groupId><artifactId>bank</artifactId><version>1</version>
  <packaging>pom</packaging>
  <modules><module>Account</module><module>Untested</module><module>Fees</module></modules>
  <properties>
    <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
  </properties>
  <dependencies><dependency>
    <groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>
  </dependency></dependencies>
</project>";

/// The ledger with a module per class, and one more that has no tests.
fn reactor() -> Fixture {
    let project = Fixture::uncompiled("ledger", &[]);
    fs::remove_file(project.path("caseharden.toml")).unwrap();
    project.write("pom.xml", PARENT);
    for name in ["Account", "Untested", "Fees"] {
        let pom = format!(
            "<project><modelVersion>4.0.0</modelVersion><parent><groupId>bank</groupId>\
             <artifactId>bank</artifactId><version>1</version></parent>\
             <artifactId>{}</artifactId></project>",
            name.to_lowercase()
        );
        project.write(&format!("{name}/pom.xml"), pom);
    }
    for name in ["Account", "Fees"] {
        for (part, file) in [("main", name.to_owned()), ("test", format!("{name}Test"))] {
            let text = project.read(&format!("{part}/bank/{file}.java"));
            project.write(&format!("{name}/src/{part}/java/bank/{file}.java"), text);
        }
    }
    let untested = "class Untested { int one() { return 1; } }";
    project.write("Untested/src/main/java/Untested.java", untested);
    project
}

#[test]
fn every_module_is_judged_by_its_own_suite_and_one_without_tests_is_named() {
    let project = reactor();
    let mutate = |flag| project.run(&["mutate", "--json", flag]);

    let whole = mutate("--quiet").succeeds().json();
    assert_eq!(whole["tests"]["ran"], 3);
    assert_eq!(whole["mutants"]["total"], 10);
    assert_eq!(whole["skipped_modules"][0]["module"], "untested");

    for flag in ["--module=fees", "--module=./Fees/", "--test=*#transfer*"] {
        let report = mutate(flag).succeeds().json();
        let first = &report["mutants"]["items"][0];
        assert_eq!(first["file"], "Fees/src/main/java/bank/Fees.java", "{flag}");
    }
    mutate("--class=*#nowhere").exits(2).says("matches no");
    mutate("--module=untested").exits(3).says("no tests");
}

fn verdicts<'a>(report: &'a Value, method: &str) -> BTreeSet<&'a str> {
    let of_method = mutants(report).iter().filter(|it| it["method"] == method);
    of_method.flat_map(|it| it["verdict"].as_str()).collect()
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn the_tests_of_a_dependent_module_kill_mutants_and_are_amplified() {
    let project = Fixture::uncompiled("tests-in-other-modules", &[]);
    fs::remove_file(project.path("caseharden.toml")).unwrap();
    let report_of = |words: &[&str]| {
        project
            .run(&[words, &["--json"]].concat())
            .succeeds()
            .json()
    };

    let report = report_of(&["improve", "--no-build-check"]);
    assert_eq!(report["skipped_modules"], json!([]));
    assert_eq!(report["tests"]["ran"], 6);
    // Its own module's test only calls this one.
    for mutant in mutants(&report)
        .iter()
        .filter(|it| it["method"] == "express")
    {
        assert_eq!(mutant["module"], "rates");
        assert_eq!(mutant["killed_by"]["class"], "parcels.ParcelTest");
    }
    assert_eq!(report["dropped"][0]["stage"], "other-modules");
    assert_eq!(verdicts(&report, "isHeavy"), ["killed", "survived"].into());
    assert_eq!(verdicts(&report, "next"), ["unjudged"].into());
    assert_eq!(verdicts(&report, "toOunces"), ["unjudged"].into());
    let set_aside = report["tests"]["set_aside"].to_string();
    assert!(set_aside.contains("parcels.TrackingIT") && set_aside.contains("journeys.OuncesIT"));
    let proposals = report["proposals"].as_array().unwrap();
    assert!(!json!(proposals).to_string().contains(".express()"));
    let borrowed = proposals
        .iter()
        .find(|it| it["module"] == "checks")
        .unwrap();
    project
        .run(&["show", borrowed["id"].as_str().unwrap()])
        .succeeds()
        .prints("grams >= 2000");

    let named = report_of(&["mutate", "--module=rates"]);
    assert_eq!(verdicts(&named, "express"), ["killed"].into());
    assert_eq!(verdicts(&named, "price"), [].into());
    let reached = report_of(&["mutate", "--class=Rate", "--test=ParcelTest"]);
    assert_eq!(verdicts(&reached, "express"), ["killed"].into());
    assert_eq!(verdicts(&reached, "bulk"), [].into());
    let alone = report_of(&["mutate", "--test=WeightsTest"]);
    assert!(mutants(&alone).iter().all(|it| it["module"] == "units"));
    assert_eq!(verdicts(&alone, "isHeavy"), ["killed", "survived"].into());
}
