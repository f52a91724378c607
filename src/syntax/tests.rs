//! Small sources in, edited sources and styles out.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn source(text: &str) -> Source {
    Source::parse(text.into(), "UTF-8").unwrap()
}

fn addition(host: &str, after: Option<&str>, imports: &[&str]) -> Addition {
    let import = |text: &&str| Import {
        name: text.trim_start_matches("static ").to_owned(),
        is_static: text.starts_with("static "),
    };
    Addition {
        host: host.to_owned(),
        name: "added".to_owned(),
        after: after.map(str::to_owned),
        text: "void added() {\n\n  x();\n}\n".to_owned(),
        imports: imports.iter().map(import).collect(),
        ..Addition::default()
    }
}

fn refusal(text: &str, addition: &Addition) -> String {
    source(text).with(&[addition]).err().unwrap().to_string()
}

/// In `expected`, the lines that the edit adds start with `+`.
#[track_caller]
fn check(expected: &str, addition: &Addition) {
    let lines = || expected.split_inclusive('\n');
    let before: String = lines().filter(|line| !line.starts_with('+')).collect();
    let after: String = lines().map(|line| line.trim_start_matches('+')).collect();
    assert_eq!(source(&before).with(&[addition]).unwrap().text, after);
}

#[track_caller]
fn check_imports(header: &str, imports: &[&str]) {
    let class = "class T {\n+\n+    void added() {\n+\n+      x();\n+    }\n}\n";
    let host = if header.contains("package") {
        "p.T"
    } else {
        "T"
    };
    check(&format!("{header}{class}"), &addition(host, None, imports));
}

const ADDED: &str = "+\n+  void added() {\n+\n+    x();\n+  }\n";

#[test]
fn a_method_follows_the_one_named_or_else_the_last_test() {
    let (first, rest) = (
        "class T {\n  @Test void a() {} // note\n",
        "  void helper() {}\n}",
    );
    let second = "  @Test void b() {}\n";
    check(
        &[first, ADDED, second, rest].concat(),
        &addition("T", Some("a"), &[]),
    );
    check(
        &[first, second, ADDED, rest].concat(),
        &addition("T", Some("gone"), &[]),
    );
}

#[test]
fn a_nested_host_gets_its_own_indentation() {
    let text = "package p;\nclass T {\n class In {\n  @Test void a() {}\n";
    check(
        &[text, ADDED, " }\n}\n"].concat(),
        &addition("p.T$In", None, &[]),
    );
}

#[test]
fn a_method_never_lands_in_a_comment_or_splits_a_line() {
    let comment = "class T {\n  @Test void a() {} /* one\n  two */\n";
    check(&[comment, ADDED, "}"].concat(), &addition("T", None, &[]));
    let crowded = [
        "class T {\n  int n;\n",
        ADDED,
        "  @Test void a() {\n  } }\n",
    ];
    check(&crowded.concat(), &addition("T", None, &[]));
}

#[test]
fn what_would_change_a_line_is_refused_by_name() {
    let plain = addition("T", None, &[]);
    assert!(refusal("class T { void a() {\n} }\n", &plain).contains("closing brace of T"));
    assert!(refusal("class U {\n}\n", &plain).contains("does not declare T"));
    assert!(refusal("class T {\r}\r", &plain).contains("CR alone"));
    assert!(refusal("class T {\n<<<<<<< HEAD\n}\n", &plain).contains("syntax error"));
    let list = addition("T", None, &["java.util.List"]);
    assert!(refusal("import java.awt.List;\nclass T {\n}", &list).contains("clashes"));
    assert!(refusal("\u{feff}class T {\n}", &list).contains("no line is free"));
}

#[test]
fn imports_join_their_nearest_group_in_order() {
    check_imports(
        "import static a.A.one;\n+import static a.A.two;\n\n\
         +import java.io.File;\nimport java.util.List;\n+import java.util.Map;\n\n\
         import org.junit.Test;\n\n",
        &[
            "java.util.Map",
            "java.io.File",
            "static a.A.two",
            "org.junit.Test",
        ],
    );
}

#[test]
fn imports_that_a_wildcard_covers_are_left_out() {
    check_imports(
        "import static a.A.*;\nimport java.util.*;\n+import java.util.regex.Pattern;\n",
        &[
            "static a.A.one",
            "java.util.List",
            "java.util.regex.Pattern",
        ],
    );
}

#[test]
fn imports_of_a_new_kind_get_a_group() {
    check_imports(
        "package p;\n+\n+import static a.A.one;\n+\n+import b.B;\n\n",
        &["b.B", "static a.A.one"],
    );
    check_imports(
        "+import static a.A.one;\n+\nimport b.B;\n",
        &["static a.A.one"],
    );
    check_imports("import static a.A.one;\n+\n+import b.B;\n\n", &["b.B"]);
    check_imports(
        "+import java.io.File;\n+\nimport com.A;\n\nimport org.B;\n",
        &["java.io.File"],
    );
}

#[test]
fn an_edit_says_where_its_lines_are() {
    let edited = source("import a.A;\nclass T {\n  @Test void a() {}\n}\n")
        .with(&[
            &addition("T", None, &["a.B"]),
            &addition("T", None, &["a.B"]),
        ])
        .unwrap();
    assert_eq!(edited.lines, [6..=9, 11..=14]);
    assert_eq!(edited.import_lines.len(), 1);
    assert_eq!(edited.import_lines[0].0, 2);
}

#[test]
fn a_reformatted_addition_is_present_and_another_method_takes_its_name() {
    let presence = |text| source(text).presence(&addition("T", None, &[])).unwrap();
    assert_eq!(
        presence("class T { void added() { /* ok */ x( ); } }"),
        Presence::Present
    );
    assert_eq!(
        presence("class T { void added() { y(); } }"),
        Presence::NameTaken
    );
    assert_eq!(
        presence("class T { class U { void added() {} } }"),
        Presence::Absent
    );
}

#[test]
fn style_follows_the_hosts_tests() {
    let style = source(
        "class T {\n\t@Test\n\tpublic void should_add_up()\n\t{\n\t\tfinal var sum = add(1,\n\
         \t\t\t2);\n\t}\n\tvoid helper() {}\n}\n",
    )
    .style("T");
    let expected = HouseStyle {
        blank_lines: false,
        spaced_braces: false,
        indent: "\t".to_owned(),
        continuation: "\t".to_owned(),
        brace_on_own_line: true,
        test_modifiers: "public ".to_owned(),
        final_locals: true,
        var_locals: true,
        naming: Naming {
            prefix: "should".to_owned(),
            snake: true,
            acronyms: [].into(),
        },
        line_width: 100,
        test_names: vec!["should_add_up".to_owned()],
    };
    assert_eq!(style, expected);
}

#[test]
fn junit_3_tests_need_no_annotation() {
    let style =
        source("class T {\r\n  public void testAdd() {\r\n    int n;\r\n  }\r\n}").style("T");
    assert_eq!((&*style.indent, &*style.naming.prefix), ("  ", "test"));
    assert!(!style.naming.snake && !style.final_locals && !style.brace_on_own_line);
}

#[test]
fn deep_nesting_is_read_and_a_huge_file_is_refused() {
    let (open, close) = ("(".repeat(50_000), ")".repeat(50_000));
    let deep = source(&format!("class T {{ int n = {open}inner{close}; }}"));
    assert!(deep.unqualified_names().contains("inner"));
    assert!(Source::parse(vec![b' '; 17 << 20], "UTF-8").is_err());
}

const PIECES: [&str; 16] = [
    "\n",
    "\n",
    "\r\n",
    " ",
    "\t",
    "@Test void a() {}",
    "void b() {\n}",
    "int é;",
    "// c\n",
    "/* c\n */",
    "class In {\n}",
    "String s = \"\"\"\n}\n\"\"\";",
    ";",
    "{",
    "}",
    "\"",
];

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_edit_keeps_every_line_and_lands_in_its_host(
        header in prop::sample::select(&["", "\u{feff}", "import a.A;", "import c.C;\r\n"][..]),
        body in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..12),
    ) {
        let text = format!("{header}class T {{{}}}", body.concat());
        let added = addition("T", Some("a"), &["b.B"]);
        let original = source(&text);
        original.style("T");
        if let Ok(edited) = original.with(&[&added]) {
            let mut new_lines = edited.bytes.split_inclusive(|byte| *byte == b'\n');
            for old in text.split_inclusive('\n') {
                prop_assert!(new_lines.any(|new| new == old.as_bytes()));
            }
            if !original.root().has_error() {
                let reread = Source::parse(edited.bytes, "UTF-8").unwrap();
                prop_assert!(!reread.root().has_error());
                prop_assert_eq!(reread.presence(&added).unwrap(), Presence::Present);
                prop_assert!(reread.imports().contains(&added.imports[0]));
            }
        }
    }
}
