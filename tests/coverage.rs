//! Coverage data by origin: what is stored, and its figures against JaCoCo's own.

use std::fs;

use serde_json::{Value, json};

use crate::support::jacoco_report::{Counts, KINDS, differences_of_table};
use crate::support::{Fixture, Library, caseharden, run};

const RATE: &str = "main/post/rates/Rate.java";

/// `a.exec` and `b.exec` each cover something that the other does not, also within one line.
fn measured() -> Fixture {
    let project = Fixture::new("origins", &[Library::Junit4]);
    project.record_coverage("a.exec", &["2", "6000"]);
    project.record_coverage("b.exec", &["label", "13"]);
    project
}

fn covered(counts: &Counts, kind: &str) -> u64 {
    counts[&(String::new(), kind.to_owned())].1
}

fn row<'a>(table: &'a Value, package: &str) -> &'a Value {
    let mut rows = table["packages"].as_array().unwrap().iter();
    rows.find(|it| it["name"] == package).unwrap()
}

#[test]
fn every_counter_of_exec_files_equals_jacocos_alone_and_merged() {
    let project = measured();
    let a = project.jacoco_report(&["a.exec"], "a.xml");
    let both = project.jacoco_report(&["a.exec", "b.exec"], "both.xml");
    (project.coverage("add a.exec --origin unit").succeeds()).prints("4 classes match, 0 stale");
    project.coverage("add b.exec --origin system").succeeds();

    project.assert_coverage_is("origin:unit", &a);
    project.assert_coverage_is("combined", &both);
    let only = project.coverage_table("only:system");
    for kind in KINDS {
        let added = covered(&both, kind) - covered(&a, kind);
        assert!(added > 0 && only["total"]["counters"][kind]["covered"] == added);
    }
    project.coverage("export --exec all.exec").succeeds();
    assert_eq!(project.jacoco_report(&["all.exec"], "all.xml"), both);

    let table = project.coverage("table").succeeds().prints("Only system");
    let is_branchless = |line: &str| line.starts_with("post.text") && line.contains("n/a");
    assert!(table.stdout.lines().any(is_branchless), "{table}");
    assert!(table.stdout.lines().all(|line| line.len() <= 100));
    // With nothing changed, no JVM is needed.
    assert_eq!(table.stderr, "");

    let files = ["a.exec", "b.exec"].map(|it| fs::read(project.path(it)).unwrap());
    project.write("joined.xml", files.concat());
    project.coverage("remove --origin system").succeeds();
    project.coverage("add joined.xml --origin unit").succeeds();
    project.assert_coverage_is("combined", &both);
    let before = project.coverage("list --json").json();
    (project.coverage("add a.exec --origin unit").succeeds()).prints("Already there");
    assert_eq!(project.coverage("list --json").json(), before);
    assert_eq!(before["origins"][0]["uploads"][1]["kind"], "exec");
}

#[test]
fn one_xml_report_is_exact_and_two_leave_ranges_that_hold_the_truth() {
    let project = measured();
    let a = project.jacoco_report(&["a.exec"], "a.xml");
    project.jacoco_report(&["b.exec"], "b.xml");
    let both = project.jacoco_report(&["a.exec", "b.exec"], "both.xml");
    project.coverage("add a.xml --origin ci").succeeds();
    project.assert_coverage_is("combined", &a);
    (project.coverage("export --exec x.exec").exits(2)).says("only XML reports");

    for more in ["b.exec", "b.xml"] {
        (project.coverage(&format!("add {more} --origin more"))).succeeds();
        let table = project.coverage_table("combined");
        assert_eq!(differences_of_table(&table, &both), [""; 0]);
        let is_range = |kind: &str| table["total"]["counters"][kind]["covered_at_most"].is_u64();
        assert_eq!(KINDS.map(is_range), [true, true, false, true, false, false]);
        if more == "b.exec" {
            (project.coverage("export --exec x.exec").succeeds()).says("lacks 1 XML report");
        }
        project.coverage("table").prints("A range is");
        project.coverage("remove more").succeeds();
    }
}

#[test]
fn data_for_other_bytes_is_stale_until_they_come_back() {
    let project = measured();
    let a = project.jacoco_report(&["a.exec"], "a.xml");
    let original = project.read(RATE);
    project.write(RATE, format!("// Every line moves.\n{original}"));
    project.compile().succeeds();

    (project.coverage("add a.exec --origin exec").succeeds()).prints("1 class matches, 3 stale");
    (project.coverage("add a.xml --origin xml").succeeds()).prints("2 classes match, 3 stale");
    for view in ["combined", "origin:exec", "origin:xml", "only:xml"] {
        let table = project.coverage_table(view);
        assert_eq!(row(&table, "post.rates")["stale"], 3, "{view}");
        let classes = &table["total"]["counters"]["class"];
        assert_eq!(
            classes["missed"].as_u64().unwrap() + classes["covered"].as_u64().unwrap(),
            2
        );
    }
    let table = project.coverage("table").succeeds();
    let mut rates = table
        .stdout
        .lines()
        .filter(|it| it.starts_with("post.rates"));
    assert!(
        rates.all(|it| it.contains("stale") && !it.contains('%')),
        "{table}"
    );
    (project.coverage("export --xml x.xml").succeeds()).says("leaves out 3 classes");

    // Fresh data makes the class count again, and is not mixed with the old.
    project.record_coverage("fresh.exec", &["13"]);
    project.coverage("add fresh.exec --origin new").succeeds();
    let [all, new] = ["combined", "origin:new"].map(|it| project.coverage_table(it));
    assert_eq!(row(&all, "post.rates"), row(&new, "post.rates"));
    assert_eq!(all["total"]["stale"], 0);

    project.write(RATE, original);
    project.compile().succeeds();
    project.assert_coverage_is("origin:exec", &a);
}

#[test]
fn a_report_may_have_methods_that_we_filter_but_none_that_the_class_lacks() {
    let project = measured();
    let b = project.jacoco_report(&["b.exec"], "b.xml");
    let with_method = |name: &str| {
        let start = r#"sourcefilename="Label.java">"#;
        let method = format!(
            r#"<method name="{name}" desc="(Ljava/lang/Object;)I" line="4">
               <counter type="INSTRUCTION" missed="5" covered="0"/></method>"#
        );
        let lines = r#"<sourcefile name="Label.java">"#;
        let report = project
            .read("b.xml")
            .replace(start, &format!("{start}{method}"));
        report.replace(lines, &format!(r#"{lines}<line nr="4" mi="5"/>"#))
    };
    project.write("bridge.xml", with_method("compareTo"));
    project.write("removed.xml", with_method("removed"));

    (project.coverage("add bridge.xml --origin old").succeeds()).prints("0 stale");
    project.assert_coverage_is("combined", &b);
    (project
        .coverage("add removed.xml --origin other")
        .succeeds())
    .prints("1 stale");
}

#[test]
fn classes_with_no_debug_information_count_as_in_jacoco() {
    for flag in ["-g:none", "-g:lines"] {
        let project = Fixture::uncompiled("origins", &[]);
        let words = [
            flag,
            "-d",
            "out/main",
            "-sourcepath",
            "main",
            "main/post/Office.java",
        ];
        project.compile_with(&mut std::process::Command::new("javac"), &words);
        project.write("caseharden.toml", "classes = 'out/main'");
        project.record_coverage("a.exec", &["6000"]);
        let truth = project.jacoco_report(&["a.exec"], "a.xml");

        for file in ["a.exec", "a.xml"] {
            (project.coverage(&format!("add {file} --origin {file}"))).succeeds();
            project.assert_coverage_is(&format!("origin:{file}"), &truth);
        }
    }
}

#[test]
fn data_can_come_before_any_class_is_known_and_chooses_among_namesakes() {
    let project = measured();
    let truth = project.jacoco_report(&["a.exec"], "a.xml");
    fs::rename(project.path("out/main"), project.path("old")).unwrap();
    project.write(RATE, format!("\n{}", project.read(RATE)));
    project.compile().succeeds();
    let elsewhere = tempfile::tempdir().unwrap();
    let coverage = |words: &[&str]| run(caseharden(elsewhere.path()).arg("coverage").args(words));
    let path = |name: &str| project.path(name).display().to_string();

    coverage(&["table"]).succeeds().prints("no coverage yet");
    assert!(!elsewhere.path().join(".caseharden").exists());
    let added = coverage(&["add", &path("a.exec"), "--origin", "unit", "--json"]).succeeds();
    let added = added.says("the classes are not known").json();
    assert_eq!(added["uploads"][0]["classes"], Value::Null);
    coverage(&["list"]).succeeds().prints("a.exec");
    coverage(&["table"]).exits(2);

    let (new, old) = (path("out/main"), path("old"));
    let tables = coverage(&["table", "--json", "--classes", &new, "--classes", &old]).json();
    assert_eq!(differences_of_table(&tables["tables"][0], &truth), [""; 0]);
    let others = ["--classes", &path("out/test")];
    coverage(&[&["add", &path("b.exec"), "--origin", "unit"][..], &others].concat())
        .succeeds()
        .says("none of the program's classes");
}

#[test]
fn bad_input_is_named_and_leaves_the_stored_data_alone() {
    let project = measured();
    project.coverage("add a.exec --origin unit").succeeds();
    let before = project.coverage("table --json").json();
    let exec = fs::read(project.path("a.exec")).unwrap();
    let name = b"post/Office";
    let count = exec.windows(name.len()).position(|it| it == name).unwrap() + name.len();
    let recounted = [&exec[..count], &[1, 1]].concat();
    let groups = format!("<report>{}", "<group>".repeat(33));
    let entities = "<!DOCTYPE report [<!ENTITY x SYSTEM 'a.exec'>]><report name='&x;'/>";
    let cases: [(&[u8], &str); 12] = [
        (&exec[..exec.len() - 1], "it is cut off"),
        (&[&exec[..], &[0x77]].concat(), "it is damaged"),
        (&[1, 0xc0, 0xc0, 0x10, 0x06], "version 0x1006"),
        (&recounted, "with 1 probes"),
        (b"", "it is empty"),
        (b"PK\x03\x04", "it is a jar"),
        (b"some notes", "neither exec data nor XML"),
        (b"<mutations/>", "PIT's report"),
        (
            b"<!DOCTYPE coverage SYSTEM 'c.dtd'><coverage/>",
            "Cobertura",
        ),
        (b"<report><package name='a'>", "ends before </report>"),
        (entities.as_bytes(), "declarations of its own"),
        (groups.as_bytes(), "more than 32 deep"),
    ];
    for (content, cause) in cases {
        project.write("bad", content);
        (project.coverage("add b.exec bad --origin other").exits(2)).says(cause);
    }
    let large = fs::File::create(project.path("bad")).unwrap();
    large.set_len((256 << 20) + 1).unwrap();
    for (words, cause) in [
        ("add bad --origin other", "limit of 256 MB"),
        ("add missing --origin other", "cannot read missing"),
        ("add b.exec --origin other --classes missing", "missing"),
        ("add b.exec --origin Combined", "all origins together"),
        ("add b.exec --origin a:b", "cannot name an origin"),
        ("add b.exec --origin other --reset", "--reset is for"),
        ("remove other", "Name one of these: unit."),
        ("table --origin other", "there is no origin `other`"),
        ("export --origin other --exec x", "there is no origin"),
    ] {
        project.coverage(words).exits(2).says(cause);
    }
    assert_eq!(project.coverage("table --json").json(), before);

    for figures in fs::read_dir(project.path(".caseharden/figures")).unwrap() {
        fs::write(figures.unwrap().path(), "damage").unwrap();
    }
    assert_eq!(project.coverage("table --json").json(), before);
    project.coverage("remove unit").succeeds();
    let empty = json!({ "origins": [], "tables": [] });
    assert_eq!(project.coverage("table --json").json(), empty);
}
