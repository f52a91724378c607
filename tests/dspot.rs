//! `dspot` on a plain classpath: its output folder, and what each option does to it.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Fixture, Library, Run, caseharden, copy_folder, dspot, dspot_options, run};

const OUTPUT: &str = "target/dspot/output";
const JACOCO: &str = "--test-selector=JacocoCoverageSelector";

fn project() -> Fixture {
    Fixture::new("dspot-options", &[Library::Junit4])
}

/// With an empty folder to start from.
fn afresh(project: &Fixture, flags: &[&str]) -> Run {
    dspot(project, &[&["--clean"], flags].concat()).succeeds()
}

fn output(project: &Fixture, file: &str) -> String {
    project.read(&format!("{OUTPUT}/{file}"))
}

fn has(project: &Fixture, file: &str) -> bool {
    project.path(OUTPUT).join(file).exists()
}

fn report(project: &Fixture, class: &str) -> Value {
    serde_json::from_str(&output(project, &format!("post.{class}_report.json"))).unwrap()
}

fn keys(value: &Value) -> Vec<&str> {
    value
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect()
}

/// The names of the old tests of StampTest that led to a new one.
fn parents(project: &Fixture) -> Vec<&'static str> {
    let original = output(project, "original/post/StampTest.java");
    let all = ["cancels", "weighs", "hasAnAlbum"].into_iter();
    all.filter(|it| original.contains(&format!("void {it}(")))
        .collect()
}

#[test]
fn the_defaults_add_assertions_and_write_dspots_folder() {
    let project = project();
    let notices = [
        "--pit-version=1.4.0",
        "--descartes-version=1.2.4",
        "--cache-size=5",
    ];
    let printed = afresh(
        &project,
        &[
            &notices[..],
            &["eu.stamp_project.Main", "-t", "post.Stamp*:post.Gone"],
        ]
        .concat(),
    )
    .says("--pit-version changes nothing")
    .says("--descartes-version changes nothing")
    .says("--cache-size changes nothing");
    let summary = "Test class that has been amplified: post.StampTest\nThe original test suite kills 3 mutants\n\
                   The amplification results with 2 new tests\nit kills 3 more mutants\n";
    assert_eq!(
        [&printed.stdout, &output(&project, "report.txt")],
        [summary; 2]
    );

    let report = report(&project, "StampTest");
    assert_eq!(
        keys(&report),
        [
            "nbMutantKilledOriginally",
            "name",
            "nbOriginalTestCases",
            "nbNewMutantKilled",
            "testCases"
        ]
    );
    assert_eq!(
        [
            &report["nbMutantKilledOriginally"],
            &report["nbOriginalTestCases"],
            &report["nbNewMutantKilled"]
        ],
        [1, 3, 3]
    );
    let cases = report["testCases"].as_array().unwrap();
    let class = output(&project, "post/StampTest.java");
    for case in cases {
        assert_eq!(
            [&case["nbAssertionAdded"], &case["nbInputAdded"]],
            [1, 0],
            "{case}"
        );
        assert_eq!(
            keys(&case["mutantsKilled"][0]),
            ["ID", "lineNumber", "locationMethod"]
        );
        assert!(
            class.contains(&format!("void {}(", case["name"].as_str().unwrap())),
            "{class}"
        );
    }
    assert!(
        class.contains("(1.5, stamp.ounces(48), 0.1)")
            && !class.contains("void cancels(")
            && !class.contains("//"),
        "{class}"
    );
    assert_eq!(parents(&project), ["cancels", "weighs"]);
    assert!(
        has(&project, "binaries/post/StampTest.class")
            && !has(&project, "post.TestRates_report.json")
    );
    let killed = |number| {
        output(
            &project,
            &format!("post_StampTest_test_criterion_report_{number}.xml"),
        )
        .matches("'KILLED'")
        .count()
    };
    assert_eq!([0, 1].map(killed), [3, 3]);
    let times: Value = serde_json::from_str(&output(&project, "dspot-options.json")).unwrap();
    assert_eq!(
        times["classTimes"][0]["fullQualifiedName"],
        "post.StampTest"
    );
    assert!(
        output(&project, "errors_report.txt")
            .contains("1 input error(s).\npost.Gone matches no Java test class")
    );
    assert!(!project.read("test/post/StampTest.java").contains("1.5"));
}

#[test]
fn what_cannot_work_is_refused_and_nothing_is_deleted() {
    let project = project();
    for (flags, message) in [
        (
            &["--clean", "--output-path=."][..],
            "which --clean would delete",
        ),
        (&["--output-path=test"], "lies among the sources"),
        (
            &["--output-path=caseharden.toml"],
            "caseharden.toml: it is a file",
        ),
        (
            &["--test=StampTest"],
            "The nearest names are: post.StampTest",
        ),
        (
            &["--cases=weigs"],
            "--cases weigs matches no test of the chosen classes. The nearest names are: weighs",
        ),
        (
            &["--pit-filter-classes-to-keep=pst.*"],
            "--pit-filter-classes-to-keep pst.*",
        ),
        (&["--cases=("], "--cases ( is no regex"),
        (&["-a", "StringAmplifier"], "StringLiteralAmplifier"),
        (
            &["-s", "ChangeDetectorSelector"],
            "--absolute-path-to-second-version",
        ),
        (
            &[
                "--collector=MongodbCollector",
                "--mongo-url=ada:secret@here",
            ],
            "--mongo-url: the address is not of the form",
        ),
    ] {
        let refused = dspot(&project, flags).exits(2).says(message);
        assert!(!refused.stderr.contains("secret"));
    }
    assert!(project.path("test/post/StampTest.java").is_file());
    project
        .run(&["dspot", "-V"])
        .succeeds()
        .prints(env!("CARGO_PKG_VERSION"));
    project
        .run(&["dspot", "-h"])
        .succeeds()
        .prints("--gregor-mode");
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn tests_are_chosen_and_a_second_run_appends() {
    let project = project();
    afresh(&project, &["--test", r"post\.St.*", "--cases", "can.*"]);
    assert_eq!(parents(&project), ["cancels"]);
    project.write("tests.csv", "post.StampTest;weighs;typo\r\n");
    let edited = output(&project, "post/StampTest.java") + "// A note.\n";
    project.write("target/dspot/output/post/StampTest.java", &edited);
    for _twice in 0..2 {
        dspot(
            &project,
            &["--path-to-test-list-csv=tests.csv", "--test=post.TestRates"],
        )
        .succeeds()
        .says("typo matches no test of post.StampTest")
        .says("apply --run ");
    }
    assert_eq!(output(&project, "post/StampTest.java.1.orig"), edited);
    assert!(!has(&project, "post/StampTest.java.2.orig"));
    assert_eq!(parents(&project), ["weighs"]);
    let class = output(&project, "post/StampTest.java");
    assert!(
        class.contains("getUses()") && class.matches("@Test").count() == 2,
        "{class}"
    );

    let flags = [
        "--test=all",
        "--excluded-classes=.*Rates",
        "--excluded-test-cases=weighs",
        "--generate-new-test-class",
        "--keep-original-test-methods=true",
    ];
    afresh(&project, &flags).prints("suite kills 1 mutants");
    assert_eq!(parents(&project), ["cancels"]);
    let class = output(&project, "post/AmplStampTest.java");
    assert!(
        class.contains("class AmplStampTest") && class.contains("void weighs("),
        "{class}"
    );
    assert!(
        !has(&project, "post/StampTest.java")
            && !has(&project, "post.TestRates_report.json")
            && !has(&project, "errors_report.txt")
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn the_options_for_mutants_change_what_is_judged() {
    let project = project();
    let baseline = |flags: &[&str]| {
        afresh(
            &project,
            &[&["-t=post.TestRates", "--pit-output-format=CSV"], flags].concat(),
        );
        output(&project, "post_TestRates_test_criterion_report_0.csv")
    };
    let gregor = baseline(&[
        "--gregor-mode",
        "--pit-filter-classes-to-keep=post.Ra*",
        "--generate-new-test-class",
    ]);
    assert!(
        gregor.contains("MathMutator") && !gregor.contains("Stamp"),
        "{gregor}"
    );
    assert!(has(&project, "post/TestRatesAmpl.java"));
    let only_void = baseline(&["--descartes-mutators=void"]);
    assert!(
        only_void.lines().count() == 1 && only_void.contains("cancel,9,SURVIVED"),
        "{only_void}"
    );
    assert!(
        baseline(&["--descartes-mutators=void,0", "--target-one-test-class"])
            .contains("cancel,9,NO_COVERAGE")
    );

    project.write("pit.csv", only_void.replace("SURVIVED", "TIMED_OUT"));
    assert!(
        baseline(&[
            "--descartes-mutators=void",
            "--path-pit-result=pit.csv",
            JACOCO
        ])
        .contains("cancel,9,TIMED_OUT")
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn each_selector_has_its_own_report() {
    let project = project();
    let numbers = ["-t", "post.TestRates", "-a", "NumberLiteralAmplifier"];
    afresh(&project, &[&numbers[..], &[JACOCO]].concat()).prints("Initial instruction coverage: 6 / 39\n15.38%\nAmplification results with 1 amplified tests.\nAmplified instruction coverage: 10 / 39\n25.64%\n");
    let case = report(&project, "TestRates")["testCases"][0].take();
    assert_eq!(
        [
            &case["nbInputAdded"],
            &case["instructionCovered"],
            &case["instructionTotal"]
        ],
        [1, 6, 39]
    );
    // Both arguments must change for the innermost branch.
    afresh(&project, &[&numbers[..], &[JACOCO, "-i", "2"]].concat())
        .prints("Amplified instruction coverage: 12 / 39");

    afresh(
        &project,
        &[
            &numbers[..],
            &[
                "--test-criterion=ExtendedCoverageSelector",
                "--with-comment=Coverage",
            ],
        ]
        .concat(),
    )
    .prints("results with 1 new tests.");
    let lines = |map: &Value| {
        map["classCoverageMaps"]["post.Rates"]["methodCoverageMap"]["price"]["lineCoverage"].clone()
    };
    let extended = report(&project, "TestRates");
    assert_eq!(
        lines(&extended["initialCoverage"]["instructionsProjectCoverageMap"]),
        json!([2, 0, 0, 0, 0, 0, 4])
    );
    assert_eq!(
        lines(&extended["testCases"][0]["coverageImprovement"]["instructionImprovement"]),
        json!([0, 2, 0, 0, 2, 0, -4])
    );
    assert_eq!(
        lines(&extended["fullCoverageAfterAmplification"]["instructionsProjectCoverageMap"]),
        json!([2, 2, 0, 0, 2, 0, 4])
    );
    assert!(output(&project, "post/TestRates.java").contains("Rates.java:9"));

    let other = self::project();
    other.write(
        "main/post/Rates.java",
        other
            .read("main/post/Rates.java")
            .replace("return zone;", "return 2 * zone;"),
    );
    other.compile().succeeds();
    let second = format!(
        "--absolute-path-to-second-version={}",
        other.root().display()
    );
    afresh(
        &project,
        &[&numbers[..], &["-s=ChangeDetectorSelector", &second]].concat(),
    )
    .prints("1 amplified test fails on the new versions.");
    assert_eq!(
        report(&project, "TestRates")["testCases"][0]["nbInputAmplification"],
        1
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn the_options_for_amplifying_change_the_tests() {
    let project = project();
    let class = |flags: &[&str]| {
        afresh(
            &project,
            &[
                &[
                    "-t=post.TestRates",
                    "-s=TakeAllSelector",
                    "-a=AllLiteralAmplifiers",
                ],
                flags,
            ]
            .concat(),
        );
        output(&project, "post/TestRates.java")
    };
    let (many, few) = (class(&[]), class(&["--max-test-amplified=2"]));
    assert_eq!(report(&project, "TestRates"), json!({}));
    assert!(
        few.matches("@Test").count() < many.matches("@Test").count(),
        "{few}{many}"
    );
    assert_ne!(class(&["--max-test-amplified=2", "--random-seed=-7"]), few);
    let distant = "--input-ampl-distributor=TextualDistanceInputAmplDistributor";
    assert_ne!(
        class(&["--max-test-amplified=4", distant]),
        class(&["--max-test-amplified=4"])
    );
    let kept = class(&["--only-input-amplification", "--with-comment=Amplifier"]);
    assert!(
        kept.matches("assertTrue(price > 2)").count() > 1
            && kept.contains("// ")
            && !kept.contains("assertEquals"),
        "{kept}"
    );

    afresh(
        &project,
        &[
            "-t=post.StampTest",
            "--delta=0.25",
            "--allow-path-in-assertions",
        ],
    );
    let class = output(&project, "post/StampTest.java");
    assert!(
        class.contains(", 0.25)") && class.contains("/album\""),
        "{class}"
    );

    // Alone, `cancels` leaves `ounces` to be covered. With the rest of its class it does not.
    let initial = |flags: &[&str]| {
        afresh(
            &project,
            &[&["-t=post.StampTest", "-c=cancels", JACOCO], flags].concat(),
        );
        report(&project, "StampTest")["initialInstructionCovered"]
            .as_u64()
            .unwrap()
    };
    let all = "-a=AllAmplifiers,ArrayLiteralAmplifier,ReplacementAmplifier";
    assert!(initial(&[]) < initial(&["--dev-friendly", all, "-i=3"]));
    let settings = project.report()["settings"].take();
    assert_eq!(
        [&settings["max_assertions"], &settings["iterations"]],
        [1, 1]
    );
    assert_eq!(settings["amplifier"].as_array().unwrap().len(), 13);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn the_options_for_the_jvm_reach_the_tests() {
    let project = Fixture::uncompiled("dspot-options", &[Library::Junit4]);
    copy_folder(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/dspot-surroundings"),
        project.root(),
    );
    project.compile().succeeds();
    let top = project.root().parent().unwrap();
    fs::write(top.join("top.txt"), "").unwrap();
    project.write("more/more.txt", "");
    let last_run = |flags: &[&str]| {
        let mut command = caseharden(top);
        command.args(dspot_options()).args([
            "--target-module=dspot-options",
            "-t=post.TestRates",
            "--output-directory=out",
            "-v",
        ]);
        let printed = run(command.args(flags)).succeeds();
        assert!(top.join("out/report.txt").is_file());
        let report: Value =
            serde_json::from_slice(&fs::read(top.join(".caseharden/latest/report.json")).unwrap())
                .unwrap();
        let set_aside = report["tests"]["set_aside"].as_array().unwrap().len();
        (
            set_aside,
            report["settings"]["jobs"].clone(),
            printed.stderr,
        )
    };
    let (set_aside, jobs, _) = last_run(&["--time-out=500"]);
    assert_eq!((set_aside, jobs), (5, json!(1)));
    let (set_aside, jobs, log) = last_run(&[
        "--system-properties=admin=toto,passwd=tata",
        "--jvm-args=Xmx77m',-Dsmall=true",
        "--path-to-additional-classpath-elements=more",
        "--use-working-directory",
        "--execute-test-parallel",
        "--nb-parallel-exe-processors=3",
    ]);
    assert_eq!((set_aside, jobs), (0, json!(3)), "{log}");
}
