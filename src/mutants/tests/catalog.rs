//! What a catalog lists, and how it names its mutants.

use std::collections::BTreeSet;
use std::fs;

use proptest::prelude::*;

use super::Compiled;
use crate::bytecode::ClassFile;
use crate::bytecode::tests::{MACHINE, seeded};

use crate::failure::{Failure, FailureKind};
use crate::mutants::{Constant, MethodRef, Operator};

const ACCOUNT: &str = r#"package bank;
class Account {
    int withdraw(int amount) {
        if (amount > 100) {
            audit("large: " + amount + "!");
        }
        return amount - 1;
    }
    void audit(String text) {
        Runnable later = () -> withdraw(text.length());
        switch (text.length()) { case 7: case 4000: System.out.println(2.5); }
    }
}"#;

#[test]
fn mutants_are_numbered_and_described_as_by_pit() {
    let catalog = Compiled::source("Account", ACCOUNT, &["-g"]).catalog();
    let of_withdraw = catalog
        .mutants()
        .iter()
        .filter(|mutant| mutant.method == "withdraw");
    let listed: Vec<_> = of_withdraw
        .map(|m| {
            format!(
                "{} {:?} {:?} {}",
                m.line, m.indexes, m.blocks, m.description
            )
        })
        .collect();
    assert_eq!(
        listed,
        [
            "4 [5] [0] changed conditional boundary",
            "4 [5] [0] negated conditional",
            "5 [11] [1] removed call to bank/Account::audit",
            "7 [17] [2] Replaced integer subtraction with addition",
            "7 [18] [2] replaced int return with 0 for bank/Account::withdraw",
        ]
    );
}

#[test]
fn ids_are_distinct_and_outlive_unrelated_edits() {
    let ids = |source: &str| {
        let catalog = Compiled::source("Account", source, &[]).catalog();
        let ids: BTreeSet<_> = catalog
            .mutants()
            .iter()
            .map(|mutant| mutant.id.clone())
            .collect();
        assert_eq!(ids.len(), catalog.mutants().len());
        ids
    };
    let edited = ACCOUNT.replace("        if (", "        amount++;\n\n        if (");
    let (before, after) = (ids(ACCOUNT), ids(&edited));
    assert!(before.is_subset(&after));
    assert_eq!(after.len(), before.len() + 1);
}

#[test]
fn a_method_tells_its_constants_and_callees() {
    let catalog = Compiled::source("Account", ACCOUNT, &["-g"]).catalog();
    let text = |text: &str| Constant::Text(text.into());
    assert_eq!(
        catalog.constants("bank.Account", "withdraw", "(I)I"),
        [
            Constant::Int(100),
            text("large: "),
            text("!"),
            Constant::Int(1)
        ]
    );
    let audit = "(Ljava/lang/String;)V";
    assert_eq!(
        catalog.constants("bank.Account", "audit", audit),
        [Constant::Int(7), Constant::Int(4000), Constant::Float(2.5)]
    );
    let own = |method: &str| {
        [MethodRef {
            class: "bank.Account".into(),
            method: method.into(),
            descriptor: audit.into(),
        }]
    };
    assert_eq!(
        catalog.callees("bank.Account", "withdraw", "(I)I"),
        own("audit")
    );
    assert_eq!(
        catalog.callees("bank.Account", "audit", audit),
        own("lambda$audit$0")
    );
    assert_eq!(catalog.callees("bank.Missing", "audit", audit), []);
}

#[test]
fn the_copies_of_a_finally_block_make_one_mutant() {
    let catalog = Compiled::class_file("Machine", &MACHINE).catalog();
    let copied = catalog
        .mutants()
        .iter()
        .filter(|mutant| mutant.indexes.len() > 1);
    let copied: Vec<_> = copied
        .map(|mutant| (mutant.operator, mutant.indexes.len()))
        .collect();
    assert_eq!(
        copied,
        [(Operator::Math, 3), (Operator::VoidMethodCalls, 3)]
    );
}

#[test]
fn an_unwanted_class_is_rewritten_but_has_no_mutants_and_no_new_members() {
    let compiled = Compiled::class_file("Machine", &MACHINE);
    let unwanted = compiled.build("", false).unwrap();
    assert_eq!(unwanted.mutants(), []);
    let members = |bytes: &[u8]| {
        let class = ClassFile::parse(bytes).unwrap();
        let fields = class.fields.iter().map(|field| field.name.clone());
        fields
            .chain(class.methods.iter().map(|method| method.name.clone()))
            .collect::<Vec<_>>()
    };
    for catalog in [unwanted, compiled.catalog()] {
        assert_ne!(catalog.schemata()[0].bytes, *MACHINE);
        assert_eq!(members(&catalog.schemata()[0].bytes), members(&MACHINE));
    }
}

#[test]
fn files_that_the_jvm_would_not_load_are_left_alone() {
    let compiled = Compiled::class_file("Renamed", &MACHINE);
    fs::write(compiled.classes().join("._Machine.class"), "Finder data").unwrap();
    assert_eq!(compiled.catalog().schemata(), []);
}

#[test]
fn a_damaged_file_is_named() {
    let error = Compiled::class_file("Machine", &MACHINE[..500])
        .try_catalog()
        .err()
        .unwrap();
    let failure = error.downcast_ref::<Failure>().unwrap();
    assert_eq!(failure.kind, FailureKind::Project);
    assert!(
        failure
            .cause
            .contains("Machine.class is not a usable class file: it ends in")
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_damage_is_refused_or_gives_readable_classes(damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..3)) {
        let mut bytes = MACHINE.clone();
        for (place, byte) in damage {
            bytes[place.index(MACHINE.len())] = byte;
        }
        match Compiled::class_file("Machine", &bytes).build("default-1,STRONGER,DESCARTES,argument,ANNOTATIONS", true) {
            Err(error) => prop_assert!(error.is::<Failure>(), "{error:#}"),
            Ok(catalog) => {
                for class in catalog.schemata() {
                    prop_assert!(ClassFile::parse(&class.bytes).is_ok());
                }
            }
        }
    }
}
