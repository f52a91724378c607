//! Silencing comments and rules.

use std::fs;

use proptest::prelude::*;

use super::comments::directives;
use super::{SilenceRule, Silencer};
use crate::bytecode::tests::seeded;
use crate::failure::Failure;
use crate::mutants::tests::Compiled;

const TILL: &str = r#"class Till {
    int total;
    void add(int n) {
        total = total + n; // caseharden:ignore déjà vu
        // caseharden:ignore MATH: only the sum
        // A remark may come between.
        total = n > 0 ? n - 1 : 0;
        total = total * "// caseharden:ignore in a string".length();
        total = total / n; // caseharden:ignore this is prose
        total = total % n; // caseharden:ignore [NO_SUCH] operator
        // caseharden:ignore too far above

        total = total & n;
        total = Math.abs(total
                | n); // caseharden:ignore
    }
}"#;

/// Each mutant's line, with the reason for which it is silenced.
fn reasons(compiled: &Compiled, encoding: &str, rules: &[&str]) -> Vec<String> {
    let rules: Vec<_> = rules
        .iter()
        .map(|it| SilenceRule::parse(it).unwrap())
        .collect();
    let catalog = compiled.catalog_of("MATH,NEGATE_CONDITIONALS");
    let mut silencer = Silencer::new(&[compiled.root().to_owned()], encoding, &rules);
    let silenced = catalog.mutants().iter().filter_map(|mutant| {
        let reason = silencer.reason(&catalog, mutant.no)?;
        Some(format!(
            "{} {}: {reason}",
            mutant.line,
            mutant.operator.name()
        ))
    });
    silenced.collect()
}

#[test]
fn comments_silence_their_own_line_or_the_next_however_the_file_is_saved() {
    let compiled = Compiled::source("Till", TILL, &[]);
    let expected = [
        "4 MATH: déjà vu",
        "7 MATH: only the sum",
        "9 MATH: this is prose",
        "14 MATH: no reason given",
    ];
    let latin_1 = TILL.chars().map(|character| character as u8).collect();
    let windows = format!("\u{feff}{}", TILL.replace('\n', "\r\n"));
    let utf_16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, encoding) in [
        (TILL.into(), "UTF-8"),
        (latin_1, "ISO-8859-1"),
        (windows.into_bytes(), "UTF-8"),
        (utf_16, "UTF-16"),
    ] {
        fs::write::<_, Vec<u8>>(compiled.root().join("Till.java"), bytes).unwrap();
        assert_eq!(reasons(&compiled, encoding, &[]), expected, "{encoding}");
    }
}

#[test]
fn rules_name_a_line_or_a_mutant() {
    let compiled = Compiled::source("My Till", &TILL.replace("caseharden:", ""), &[]);
    let id = compiled.catalog_of("MATH").mutants()[0].id.to_uppercase();
    let rules = [
        &format!("{id} by id"),
        r".\My Till.java:7 NEGATE_CONDITIONALS one operator",
        "My Till.java:8: [DEFAULTS] a group",
        "Till.java:9 only the end of a name",
        "other/My Till.java:10 another folder",
    ];
    assert_eq!(
        reasons(&compiled, "UTF-8", &rules),
        [
            "4 MATH: by id",
            "7 NEGATE_CONDITIONALS: one operator",
            "8 MATH: a group"
        ]
    );
}

#[test]
fn an_incomplete_rule_is_refused() {
    for (rule, cause) in [
        ("Till.java why", "names no mutant or line"),
        ("Till.java:0 why", "names no mutant or line"),
        ("Till.java:4 MATH", "gives no reason"),
        ("0123456789ab", "gives no reason"),
        ("Till.java:4 [MATHS] why", "no operator or group"),
    ] {
        let error = SilenceRule::parse(rule).unwrap_err();
        assert!(
            error.is::<Failure>() && error.to_string().contains(cause),
            "{rule}: {error}"
        );
    }
}

/// Complete tokens that hide a marker, or that could be taken for the start of a string.
const JAVA_DECOYS: [&str; 6] = [
    r#""// caseharden:ignore no""#,
    r#""\" // caseharden:ignore no \\""#,
    r#"'"'"#,
    "\"\"\"\n \\\"\"\" // caseharden:ignore no\n\"\"\"",
    "/* /* \n // caseharden:ignore no */",
    r#""${""#,
];
const KOTLIN_DECOYS: [&str; 6] = [
    r#""${f("// caseharden:ignore no") { '}' }}""#,
    "\"\"\"\n // caseharden:ignore no \\\"\"\"\"",
    "/* /* */\n // caseharden:ignore no */",
    "`it's`",
    r#"'\''"#,
    r#""\${""#,
];

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn only_real_comments_count(is_kotlin: bool, picks in prop::collection::vec(0..6usize, 0..6)) {
        let decoys = if is_kotlin { KOTLIN_DECOYS } else { JAVA_DECOYS };
        let code: Vec<_> = picks.iter().map(|pick| decoys[*pick]).collect();
        let text = format!("{} x // caseharden:ignore yes\n", code.join(" + "));
        let found = Vec::from_iter(directives(&text, is_kotlin));
        prop_assert_eq!(found, [(text.lines().count() as u32, vec!["yes"])]);
    }

    #[test]
    fn any_text_gives_a_rule_with_a_reason_or_a_failure(text in r"(é\.kt|:|7|\[|\]|MATH| |\PC){0,12}") {
        match SilenceRule::parse(&text) {
            Ok(rule) => prop_assert!(!rule.directive.reason.is_empty()),
            Err(error) => prop_assert!(error.is::<Failure>()),
        }
    }
}
