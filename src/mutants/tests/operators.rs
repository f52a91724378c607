//! Lists of operators, and where the whole-method ones apply.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::Compiled;
use crate::bytecode::tests::seeded;
use crate::failure::Failure;
use crate::mutants::OperatorSet;

fn names(list: &str) -> Vec<String> {
    OperatorSet::parse(&[list.into()]).unwrap().names()
}

fn refusal(list: &str) -> String {
    let error = OperatorSet::parse(&[list.into()]).unwrap_err();
    let failure = error.downcast_ref::<Failure>().unwrap();
    format!("{} {}", failure.cause, failure.next_step)
}

#[test]
fn groups_have_the_members_that_pit_and_descartes_give_them() {
    let sizes =
        ["default-1", "DEFAULTS", "STRONGER", "RETURNS", "DESCARTES"].map(|it| names(it).len());
    assert_eq!(sizes, [11, 12, 15, 5, 21]);
    assert_eq!(OperatorSet::default().names(), names("default-1"));
    assert!(!names("STRONGER").contains(&"NEGATE_CONDITIONALS".into()));
}

#[test]
fn a_subtraction_holds_wherever_it_stands() {
    assert_eq!(names("-math, Math,increments,,"), ["INCREMENTS"]);
    assert_eq!(names("-RETURNS"), names("default-1,-RETURNS"));
    assert_eq!(names("0,1,-0"), ["1"]);
}

#[test]
fn a_wrong_list_is_refused_with_what_would_be_right() {
    assert!(refusal("STRONGR").contains("The nearest name is STRONGER."));
    assert!(refusal("DESCARTES,except[getters]").contains("getter, hash_code"));
    assert!(refusal("except[getter]").contains("Add DESCARTES"));
    assert!(refusal("MATH,-MATH").contains("leaves no operator"));
}

#[test]
fn each_kind_of_stop_method_is_readmitted_by_its_name() {
    let compiled = Compiled::sample("Stubs", &[]);
    let methods = |list: &str| -> BTreeSet<String> {
        let catalog = compiled.catalog_of(list);
        catalog
            .mutants()
            .iter()
            .map(|it| it.method.clone())
            .collect()
    };
    let usual = methods("DESCARTES");
    for (kind, method) in [
        ("clinit", "<clinit>"),
        ("constant", "constant"),
        ("delegate", "delegate"),
        ("deprecated", "deprecated"),
        ("empty", "empty"),
        ("empty_array", "emptyArray"),
        ("getter", "getter"),
        ("hash_code", "hashCode"),
        ("null_return],except[constant", "nullReturn"),
        ("return_param", "returnParam"),
        ("return_this", "returnThis"),
        ("setter", "setter"),
        ("to_string", "toString"),
    ] {
        let mut added = &methods(&format!("DESCARTES,except[{kind}]")) - &usual;
        // Null is a constant too, so that method is of two kinds.
        added.retain(|name| method != "nullReturn" || name != "constant");
        assert_eq!(Vec::from_iter(added), [method]);
    }
}

#[test]
fn do_not_mutate_may_name_operators() {
    let catalog = Compiled::sample("Stubs", &[]).catalog_of("DESCARTES");
    let marked =
        (catalog.mutants().iter()).filter(|it| it.method.to_lowercase().ends_with("spared"));
    let marked: Vec<_> = marked
        .map(|it| (it.method.as_str(), it.operator.name()))
        .collect();
    assert_eq!(marked, [("halfSpared", "1")]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_list_is_refused_or_survives_being_written_out(
        items in prop::collection::vec(r#"-?(STRONGER|DESCARTES|MATH|RETURNS|void|""|'\\40'|this|except\[getter\])|\PC{0,3}"#, 0..4)
    ) {
        match OperatorSet::parse(&items) {
            Ok(set) => prop_assert_eq!(OperatorSet::parse(&set.names()).unwrap(), set),
            Err(error) => prop_assert!(error.is::<Failure>()),
        }
    }
}
