//! Source diffs, and through them the filters: the samples list every diff that they should give.

use std::fs;

use super::Compiled;
use crate::mutants::diff::LineDiff;
use crate::mutants::{Catalog, Differ};

fn diffs(compiled: &Compiled, catalog: &Catalog, encoding: &str) -> Vec<Option<LineDiff>> {
    let mut differ = Differ::new(&[compiled.root().to_owned()], encoding);
    catalog
        .mutants()
        .iter()
        .map(|mutant| differ.diff(catalog, mutant.no))
        .collect()
}

fn assert_diffs_are_as_listed(name: &str, operators: &str, options: &[&str]) {
    let compiled = Compiled::sample(name, options);
    let source = fs::read_to_string(compiled.root().join(format!("{name}.java"))).unwrap();
    let (mut expected, mut code) = (Vec::new(), (0, ""));
    for (number, line) in (1..).zip(source.lines().map(str::trim)) {
        match line.strip_prefix("//+ ") {
            Some(after) => expected.push((code.0, code.1.to_owned(), after.to_owned())),
            None => code = (number, line),
        }
    }
    let found = diffs(&compiled, &compiled.catalog_of(operators), "UTF-8")
        .into_iter()
        .map(Option::unwrap);
    let mut found: Vec<_> = found
        .map(|diff| (diff.line, diff.before, diff.after))
        .collect();
    found.sort();
    expected.sort();
    let odd_ones: Vec<_> = (found.iter().chain(&expected))
        .filter(|diff| !(found.contains(diff) && expected.contains(diff)))
        .collect();
    assert!(
        found == expected,
        "not both found and expected: {odd_ones:#?}"
    );
}

#[test]
fn faults_are_written_into_their_lines() {
    assert_diffs_are_as_listed("Edits", "default-1", &["-g"]);
}

#[test]
fn removed_conditions_replaced_bodies_and_removed_annotations_are_written_too() {
    assert_diffs_are_as_listed(
        "Removed",
        "REMOVE_CONDITIONALS,EXPERIMENTAL_SWITCH",
        &["-g"],
    );
    assert_diffs_are_as_listed("Replaced", "DESCARTES", &["-g"]);
    assert_diffs_are_as_listed("Annotated", "ANNOTATIONS", &["-g"]);
}

#[test]
fn a_removed_condition_is_shown_with_the_value_that_it_gets() {
    let source =
        "class Gate { int open(int a, boolean b) {\nif (a < 1 || !b) return 1;\nreturn 2; } }";
    let compiled = Compiled::source("Gate", source, &[]);
    let catalog =
        compiled.catalog_of("REMOVE_CONDITIONALS_ORDER_ELSE,REMOVE_CONDITIONALS_EQUAL_ELSE");
    let shown: Vec<_> = diffs(&compiled, &catalog, "UTF-8")
        .into_iter()
        .map(|diff| diff.unwrap().after)
        .collect();
    // The first jump leads into the branch and the second one past it.
    assert_eq!(
        shown,
        ["if (true || !b) return 1;", "if (a < 1 || !true) return 1;"]
    );
}

#[test]
fn diffs_need_no_variable_names() {
    assert_diffs_are_as_listed("Edits", "default-1", &["-g:source,lines"]);
}

#[test]
fn idioms_and_equivalent_results_get_no_mutants() {
    assert_diffs_are_as_listed("Spared", "default-1", &["-g"]);
}

#[test]
fn sources_may_be_saved_in_any_way_and_may_be_stale_or_gone() {
    let text = "class Cafe {\n  int prix(int é) {\n    return é;\n  }\n}";
    let compiled = Compiled::source("Menu", text, &[]);
    let catalog = compiled.catalog();
    let file = compiled.root().join("Menu.java");
    let diff_of = |bytes: &[u8], encoding| {
        fs::write(&file, bytes).unwrap();
        diffs(&compiled, &catalog, encoding)
            .remove(0)
            .map(|diff| [diff.before, diff.after])
    };
    let exact = Some(["return é;", "return 0;"].map(String::from));
    let latin_1: Vec<u8> = text.chars().map(|character| character as u8).collect();
    assert_eq!(diff_of(&latin_1, "ISO-8859-1"), exact);
    assert_eq!(
        diff_of(
            format!("\u{feff}{}", text.replace('\n', "\r\n")).as_bytes(),
            "UTF-8"
        ),
        exact
    );
    assert_eq!(diff_of(text.replace('\n', "\r").as_bytes(), "UTF-8"), exact);

    let in_words = Some(["return é;", "return é; // prix returns 0 instead"].map(String::from));
    assert_eq!(
        diff_of(text.replace("int é)", "int é").as_bytes(), "UTF-8"),
        in_words
    );
    let nested = format!(
        "{text} class Deep {{ int n = {}1{}; }}",
        "(".repeat(5000),
        ")".repeat(5000)
    );
    assert_eq!(diff_of(nested.as_bytes(), "UTF-8"), in_words);
    assert_eq!(diff_of(b"class Cafe {}\n", "UTF-8"), None);
    fs::remove_file(&file).unwrap();
    assert_eq!(diffs(&compiled, &catalog, "UTF-8"), [None]);
}
