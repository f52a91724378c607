//! Flags, configuration, filters and exit statuses.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Fixture, Library, caseharden, run};

fn ledger() -> Fixture {
    Fixture::new("ledger", &[Library::Junit4])
}

/// For what is refused before the project is looked at.
fn unbuilt() -> Fixture {
    Fixture::uncompiled("ledger", &[])
}

fn settings(project: &Fixture, flags: &[&str]) -> Value {
    let words = [&["improve", "--dry-run", "--json"], flags].concat();
    project.run(&words).succeeds().json()["settings"].take()
}

#[test]
fn help_groups_the_commands() {
    let help = unbuilt().run(&["--help"]).succeeds().stdout;
    let order = [
        "Every day:",
        "  improve",
        "One generator:",
        "  amplify",
        "Review:",
        "  show",
    ];
    let places = order.map(|text| help.find(text).expect(text));
    assert!(places.is_sorted(), "{help}");
}

#[test]
fn bad_flags_exit_2_and_say_what_is_wanted() {
    let project = unbuilt();
    for (flag, wanted) in [
        ("--time=90", "with its unit"),
        ("--time=0s", "above zero"),
        ("--jobs=0", "1..=1024"),
        ("--max-proposals=none", "or all"),
        ("--delta=NaN", "from 0"),
        ("--class=Account[", "Class#method"),
        ("--efort=3", "--effort"),
        ("-D=", "NAME=VALUE"),
        ("--out=caseharden.toml/x", "cannot write"),
    ] {
        project.run(&["improve", flag]).exits(2).says(wanted);
    }
}

#[test]
fn a_bad_key_is_named_with_its_line() {
    let project = unbuilt();
    for (line, wanted) in [
        ("max_proposal = 3", "Did you mean `max-proposals`?"),
        ("[scope]", "Remove the heading"),
        ("time = 90", "with its unit"),
        ("jobs = [1]", "not array"),
        ("no-build = 'yes'", "true or false"),
        ("out = '../elsewhere'", "outside the file's folder"),
        ("seed = ", "Write TOML"),
        ("apply = true", "cannot be set"),
        ("build-arg = 'verify'", "cannot be set"),
        ("jvm-arg = '-ea'", "cannot be set"),
        ("java-home = 'jdk'", "cannot be set"),
    ] {
        project.configure(line);
        let refused = project.run(&["mutate"]).exits(2);
        refused.says("caseharden.toml:6: ").says(wanted);
    }
}

#[test]
fn an_unreadable_configuration_is_refused() {
    let project = unbuilt();
    let missing = project.run(&["mutate", "--config", "absent.toml"]);
    missing.exits(2).says("cannot read absent.toml");
    for (content, wanted) in [
        (b"c\0l\0a\0s\0s\0".to_vec(), "Save it as UTF-8"),
        (vec![b'\n'; 2 << 20], "larger than 1 MB"),
        (
            [&b"class = "[..], &[b'['; 100_000]].concat(),
            "caseharden.toml:1",
        ),
    ] {
        project.write("caseharden.toml", content);
        project.run(&["mutate"]).exits(2).says(wanted);
    }
}

#[test]
fn flags_win_over_keys_and_exclusions_add_up() {
    let project = ledger();
    project.configure("seed = 7\neffort = 1_000\nclass = ['Fees']\nexclude-tag = 'slow'");
    let settings = settings(
        &project,
        &["--seed=8", "--class=Account", "--exclude-tag=db"],
    );
    assert_eq!(settings["seed"], 8);
    assert_eq!(settings["effort"], 1000);
    assert_eq!(settings["class"], json!(["Account"]));
    assert_eq!(settings["exclude_tag"], json!(["db", "slow"]));
    assert_eq!(settings["time_seconds"], 900.0);
    assert_eq!(settings["max_proposals"], 25);
}

#[test]
fn a_configuration_from_windows_works_from_another_folder() {
    let project = ledger();
    project.configure("seed = 7\n");
    let text = format!(
        "\u{feff}{}",
        project.read("caseharden.toml").replace('\n', "\r\n")
    );
    let utf_16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [text.into_bytes(), utf_16] {
        project.write("caseharden.toml", content);
        let words = ["mutate", "--dry-run", "--json"];
        let report = run(caseharden(&project.path("main/bank")).args(words)).succeeds();
        assert_eq!(report.json()["settings"]["seed"], 7);
    }
}

#[test]
fn a_filter_that_matches_nothing_suggests_near_names() {
    let project = ledger();
    for (flag, nearest) in [
        ("--class=Acount", "are: Account"),
        ("--class=bank.Fee", "are: bank.Fees"),
        ("--class=Account#withdrw", "are: Account#withdraw"),
        ("--test=FeeTest", "are: FeesTest"),
        ("--test=FeesTest#transfer", "are: FeesTest#transferHasFee"),
        (
            "--baseline-test=FeesTest#transfer",
            "are: FeesTest#transferHasFee",
        ),
        ("--module=leger", "are: ledger"),
    ] {
        let refused = project.run(&["mutate", flag]).exits(2);
        refused.says("matches no").says(nearest);
    }
}

#[test]
fn a_project_with_no_tests_exits_3() {
    let project = Fixture::uncompiled("ledger", &[Library::Junit4]);
    std::fs::remove_dir_all(project.path("test")).unwrap();
    project.write("test/Helper.java", "class Helper {}");
    project.compile().succeeds();
    project
        .run(&["amplify"])
        .exits(3)
        .says("no tests to start from");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let project = unbuilt();
    for words in [
        ["--class=\u{1b}[2J#"],
        ["--time=\u{7}\u{9b}"],
        ["--config=\u{1b}]0;x"],
    ] {
        let said = project
            .run(&["mutate", words[0]])
            .exits(2)
            .says("\\u00")
            .stderr;
        assert!(
            !said.contains(|it: char| it.is_control() && it != '\n'),
            "{said:?}"
        );
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let project = ledger();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = caseharden(project.root());
    command.args(["mutate", "-q"]).stdout(Stdio::from(writer));
    assert_eq!(run(&mut command).succeeds().stderr, "");
}

#[test]
fn a_list_of_tests_binds_each_method_to_its_class() {
    let project = ledger();
    let words = ["mutate", "--tests-from", "my tests.csv", "--json"];
    project.write("my tests.csv", "\u{feff}bank.FeesTest;transferHasFee;\r\n");
    let report = project.run(&words).succeeds().json();
    let mutants = crate::support::mutants(&report);
    assert!(!mutants.is_empty() && mutants.iter().all(|it| it["method"] == "forTransfer"));

    project.write(
        "my tests.csv",
        "bank.FeesTest;withdrawRefusesTooMuch\nbank.AccountTest\n",
    );
    project
        .run(&words)
        .exits(2)
        .says("--tests-from bank.FeesTest#withdrawRefusesTooMuch matches no test");
    project.write("my tests.csv", "");
    project.run(&words).exits(2).says("names no test");
}
