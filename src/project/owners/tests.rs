use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::project::files::tests::tree;

fn owners(text: &str, dialect: Dialect, path: &str) -> String {
    Vec::from_iter(Codeowners::parse(text, dialect).of(path)).join(" ")
}

#[test]
fn patterns_match_as_each_host_says() {
    for (pattern, path, on_github, on_gitlab) in [
        ("*", "a/b/C.java", true, true),
        ("/", "a/C.java", true, true),
        ("*.java", "a/b/C.java", true, true),
        ("*.java", "a/b/C.JAVA", false, false),
        ("/a/", "a/b/C.java", true, true),
        ("/b/", "a/b/C.java", false, false),
        ("b/", "a/b/C.java", true, true),
        ("C.java/", "a/b/C.java", false, false),
        ("/a", "a/b/C.java", true, false),
        ("b/C.java", "a/b/C.java", false, true),
        ("a/*", "a/C.java", true, true),
        ("a/*", "a/b/C.java", false, false),
        ("/*", "a/C.java", false, false),
        ("/a/**/*.java", "a/C.java", true, true),
        ("**/b", "a/b/c/C.java", true, false),
        ("/a/[bc].java", "a/b.java", false, true),
        ("/a/[bc].java", "a/[bc].java", true, false),
        ("/my\\ caf\u{e9}/", "my caf\u{e9}/C.java", true, true),
    ] {
        let text = format!("{pattern} @a");
        let found = [Dialect::GitHub, Dialect::GitLab].map(|it| owners(&text, it, path) == "@a");
        assert_eq!(found, [on_github, on_gitlab], "{pattern} on {path}");
    }
}

#[test]
fn the_last_match_wins_even_if_it_names_nobody() {
    let text = "# all\r\n* @All\r\n/a/ @one two@shop.example # not @three\r\n/a/free/\r\n/a/ four";
    let of = |path| owners(text, Dialect::GitHub, path);
    assert_eq!(of("B.java"), "@all");
    assert_eq!(of("a/B.java"), "@one two@shop.example");
    assert_eq!(of("a/free/B.java"), "");
    assert_eq!(Codeowners::parse(text, Dialect::GitHub).flaws[0].0, 5);
}

#[test]
fn each_section_names_its_own_owners() {
    let text = "* @all\n^[Back end][2] @back\n/a/\n!/a/gen/\n[QA]\n*Test.java @qa\n\
                [BACK END]\n/a/pay/ @pay\n/a/gen/ @late";
    let of = |path| owners(text, Dialect::GitLab, path);
    assert_eq!(of("a/ATest.java"), "@all @back @qa");
    assert_eq!(of("a/pay/A.java"), "@all @pay");
    assert_eq!(of("a/gen/A.java"), "@all");
}

#[test]
fn a_project_in_a_subfolder_uses_the_repositorys_file_and_rules_come_first() {
    let (_guard, top) = tree(&[
        (".git/HEAD", ""),
        ("CODEOWNERS", "* @second"),
        (".github/CODEOWNERS", "\u{feff}/shop/src/ @shop"),
    ]);
    let rules = [TeamRule::parse("pay = /src/pay/").unwrap()];
    let owners = Owners::read(&top.join("shop"), &rules, None, &Events::new(drop)).unwrap();
    assert_eq!(owners.of("src/A.java"), BTreeSet::from(["@shop"]));
    assert_eq!(owners.of("src/pay/A.java"), BTreeSet::from(["pay"]));
    assert!(owners.of("A.java").is_empty());
}

proptest! {
    #![proptest_config(Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_last_line_for_a_file_holds_whatever_stands_before_it(
        before in "[a-c@*/?!#^{},\\\\\\[\\] \té\r\n]{0,60}",
        path in "[d-f]{1,3}(/[d-fé]{1,3}){0,3}",
    ) {
        let text = format!("{before}\n[Last]\n/{path} @last");
        for dialect in [Dialect::GitHub, Dialect::GitLab] {
            prop_assert!(Codeowners::parse(&text, dialect).of(&path).contains("@last"));
        }
    }
}
