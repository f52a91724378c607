//! Sources and configuration as people save them, in the places where they save them. Each project
//! holds many forms at once, since every form has a test class of its own.

use std::fs;
use std::process::Command;

use encoding_rs::mem::{decode_latin1, encode_latin1_lossy};

use crate::support::{Fixture, Library, caseharden, run};

const BOM: &str = "\u{feff}";
const MAIN: &str = "package shop;

public class NAME {
    public static String label(int count) {
        return \"café \" + count;
    }
}
";
/// It asserts nothing, and so needs an import as well as a test.
const TEST: &str = "package shop;

import org.junit.Test;

// déjà vu
public class NAMETest {
    @Test
    public void labels() {
        NAME.label(3);
    }
}
";

/// A class's name, and how its test's source is saved.
type Form = (&'static str, fn(&str) -> String);

const FORMS: [Form; 8] = [
    ("Crlf", |text| text.replace('\n', "\r\n")),
    ("Mixed", |text| text.replacen('\n', "\r\n", 3)),
    ("Tabs", |text| text.replace("    ", "\t")),
    ("Unended", |text| text.trim_end().to_owned()),
    ("Escaped", |text| {
        let text = text.replace("labels() {", r"\u00e9tiquette() \u007b");
        text.replace("class Esc", r"class \u0045sc")
    }),
    ("Several", |text| {
        let text = text.replace("// d", "class Before {\n}\n\n// d");
        text + "\nclass After {\n    void labels() {\n    }\n}\n"
    }),
    ("Unpackaged", |text| text.replace("package shop;\n\n", "")),
    ("Café", str::to_owned),
];

fn file(part: &str, class: &str) -> String {
    let folder = if class == "Unpackaged" { "" } else { "shop/" };
    let suffix = if part == "test" { "Test" } else { "" };
    format!("{part}/{folder}{class}{suffix}.java")
}

fn add(project: &Fixture, (class, save): Form, encode: fn(&str) -> Vec<u8>) {
    let main = MAIN.replace("NAME", class);
    let main = if class == "Unpackaged" {
        save(&main)
    } else {
        main
    };
    project.write(&file("main", class), encode(&main));
    project.write(
        &file("test", class),
        encode(&save(&TEST.replace("NAME", class))),
    );
}

/// Improves the project, has git apply the patch, and returns what each class's test has become.
fn improved(project: &Fixture, classes: &[&str], locale: &str) -> Vec<Vec<u8>> {
    let sources = || {
        let read = |class: &&str| fs::read(project.path(&file("test", class))).unwrap();
        classes.iter().map(read).collect::<Vec<_>>()
    };
    let before = sources();
    let temp = project.path("../temp + café");
    fs::create_dir(&temp).unwrap();
    let mut improve = caseharden(project.root());
    improve.env("LC_ALL", locale).env("TMPDIR", temp);
    let improvement = run(improve.arg("improve")).succeeds();
    let mut git = Command::new("git");
    git.args(["apply", ".caseharden/latest/tests.patch"]);
    run(git.current_dir(project.root())).succeeds();

    let after = sources();
    for ((class, old), new) in classes.iter().zip(&before).zip(&after) {
        assert!(
            new.len() > old.len(),
            "{class} got nothing from {improvement}"
        );
        let mut lines = new.split_inclusive(|byte| *byte == b'\n');
        let mut old_lines = old.split_inclusive(|byte| *byte == b'\n');
        assert!(
            old_lines.all(|old| lines.any(|line| line == old)),
            "{class}"
        );
    }
    let applied = project.run(&["apply", "--all"]).succeeds();
    applied.prints("Nothing to apply");
    after
}

fn assert_nothing_survives(project: &Fixture) {
    let report = project.run(&["mutate", "--json"]).succeeds().json();
    assert_eq!(report["tests"]["ran"], report["tests"]["found"]);
    assert_eq!(
        report["mutants"]["killed_before"],
        report["mutants"]["total"]
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn every_form_gets_a_test_in_an_odd_folder_in_the_c_locale_with_a_huge_classpath() {
    let project = Fixture::empty("my café + 50% #1=a,b!", &[Library::Junit4]);
    let marked: Form = ("Marked", str::to_owned);
    for form in FORMS.into_iter().chain([marked]) {
        add(&project, form, |text| text.into());
    }
    project.compile().succeeds();
    // Eclipse's compiler takes a byte order mark, and javac does not.
    let path = project.path(&file("test", "Marked"));
    let (text, saved) = (
        fs::read_to_string(&path),
        path.metadata().unwrap().modified(),
    );
    fs::write(&path, format!("{BOM}{}", text.unwrap())).unwrap();
    let marked_file = fs::File::options().write(true).open(&path).unwrap();
    marked_file.set_modified(saved.unwrap()).unwrap();
    // Linux takes 128 kB in one argument.
    let empty_jar = [&b"PK\x05\x06"[..], &[0; 18]].concat();
    for number in 0..700 {
        project.write(&format!("lib/{number:0>200}.jar"), &empty_jar);
    }
    project.configure("extra-classpath = 'lib/*'");

    let classes = [&FORMS.map(|(class, _)| class)[..], &["Marked"]].concat();
    let after = improved(&project, &classes, "C");

    let text = |class: &str| {
        let at = classes.iter().position(|it| *it == class).unwrap();
        str::from_utf8(&after[at]).unwrap()
    };
    assert!(
        classes
            .iter()
            .all(|it| text(it).contains("\"café ") || text(it).contains("\"caf\\u00e9 "))
    );
    assert!(!text("Crlf").replace("\r\n", "").contains('\n'));
    assert!(!text("Tabs").contains("  "));
    assert!(text("Unended").ends_with('}'));
    assert!(text("Several").ends_with("class After {\n    void labels() {\n    }\n}\n"));
    fs::write(&path, text("Marked").strip_prefix(BOM).unwrap()).unwrap();
    project.compile().succeeds();
    assert_nothing_survives(&project);
}

#[test]
fn latin_1_stays_latin_1_in_a_locale_that_is_not_installed() {
    let project = Fixture::empty("café", &[Library::Junit4]);
    let latin_1 = |text: &str| encode_latin1_lossy(text).into_owned();
    let accented: Form = ("Menu", |text| text.replace("labels", "étiquette"));
    add(&project, accented, latin_1);
    project.compile_from("ISO-8859-1").succeeds();

    let after = improved(&project, &["Menu"], "xx_XX.UTF-8");

    assert!(!decode_latin1(&after[0]).contains('Ã'));
    project.compile_from("ISO-8859-1").succeeds();
    assert_nothing_survives(&project);
}

#[test]
fn the_configuration_means_the_same_however_it_is_saved() {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    project.configure("exclude-tag = \"café\"\nseed = 7\n");
    let text = project.read("caseharden.toml");
    let marked = format!("{BOM}{text}");
    for content in [
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.replace(" = ", "\t=\t").into_bytes(),
        text.replace('é', r"\u00e9").into_bytes(),
        text.trim_end().into(),
        encode_latin1_lossy(&text).into_owned(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
    ] {
        project.write("caseharden.toml", content);
        let report = project.run(&["mutate", "--dry-run", "--json"]);
        let settings = &report.succeeds().json()["settings"];
        assert_eq!(settings["exclude_tag"][0], "café");
        assert_eq!(settings["seed"], 7);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_java_cannot_name_is_refused() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    for (name, flaw) in [(&b"caf\xe9"[..], "is not UTF-8"), (b"a:b", "separator")] {
        let project = Fixture::uncompiled("ledger", &[Library::Junit4]);
        let moved = project.root().with_file_name(OsStr::from_bytes(name));
        fs::rename(project.root(), &moved).unwrap();
        run(caseharden(&moved).arg("mutate")).exits(3).says(flaw);
    }
}
