//! The text that ships: its place, its comments and its format, and the tests of suspects.

use serde_json::Value;

use crate::amplify::{amplify, assert_claims_hold, assert_has, assert_lacks};
use crate::support::{Fixture, Library};

const CART_TEST: &str = "test/shop/CartTest.java";
const NEW_CART_TEST: &str = "test/shop/CartAmplifiedTest.java";

fn shop() -> Fixture {
    Fixture::new("furnished-host", &[Library::Junit5])
}

fn ids(entries: &Value) -> Vec<&str> {
    let entries = entries.as_array().unwrap().iter();
    entries.map(|it| it["id"].as_str().unwrap()).collect()
}

#[test]
fn new_classes_change_no_file_run_no_old_test_and_grow_later() {
    let shop = shop();
    let host = shop.read(CART_TEST);
    amplify(&shop, &["--placement=new-class", "--class=Cart#add"]);
    let first = shop.report();
    let mut patch = std::process::Command::new("git");
    patch.args(["apply", ".caseharden/latest/tests.patch"]);
    crate::support::run(patch.current_dir(shop.root())).succeeds();
    shop.run(&["list"]).succeeds().prints("applied");
    let made = shop.read(NEW_CART_TEST);
    assert_has(&made, &["The shop's licence.", "cart = new Cart();"]);
    assert_lacks(&made, &["addingCounts", "neverCalled", "Nested"]);
    shop.compile().succeeds();

    amplify(&shop, &["--placement=new-class"]);
    let second = shop.report();
    crate::reports::assert_fits_the_schema(&second);
    let later = ids(&second["proposals"]);
    shop.run(&["apply", later[later.len() - 1]]).succeeds();
    assert_claims_hold(&shop);
    assert_eq!(shop.read(CART_TEST), host);
    assert_has(&shop.read(NEW_CART_TEST), &["class Charges", "cart.tax("]);
    assert_lacks(
        &shop.read("test/shop/SplitAmplifiedTest.java"),
        &["extends"],
    );
    let added = ids(&first["proposals"]).len() + later.len();
    assert_eq!(shop.report()["tests"]["ran"], 3 + added);
}

#[test]
fn assertions_join_the_tests_that_lack_them() {
    let shop = shop();
    let added = amplify(
        &shop,
        &[
            "--placement=in-test",
            "--class=Cart",
            "--effort=0",
            "--comments=all",
        ],
    );
    assert_lacks(&added, &["@Test", "Made from"]);
    assert_has(&added, &["// Catches a fault at Cart.java:8"]);
    assert_claims_hold(&shop);
    let text = shop.read(CART_TEST);
    let lines: Vec<&str> = text
        .lines()
        .map(str::trim)
        .filter(|it| !it.starts_with("//"))
        .collect();
    assert_has(
        &lines.join(" "),
        &[
            "assertEquals(2, cart.getCount()); assertEquals(6, cart.getTotal()); }",
            "cart.postage(7); assertEquals(14, cart.postage(7)); cart.tax(40); assertEquals(8, cart.tax(40));",
        ],
    );
    assert_eq!(shop.report()["tests"]["ran"], 3);
    shop.run(&["apply", "--all"])
        .succeeds()
        .prints("Nothing to apply");
}

#[test]
fn a_test_with_new_inputs_stays_beside_its_parent_and_says_where_it_is_from() {
    let shop = Fixture::new("ledger", &[Library::Junit4]);
    let added = amplify(
        &shop,
        &[
            "--placement=in-test",
            "--class=Account",
            "--comments=change",
        ],
    );
    assert!(
        added.contains("    // Made from withdraw") && added.contains(".\n    @Test"),
        "{added}"
    );
    assert_lacks(&added, &["Catches"]);
    assert_claims_hold(&shop);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_suspect_is_written_only_by_its_id_and_then_fails() {
    let shop = shop();
    let summary = shop
        .run(&["amplify", "--class=Split", "--apply"])
        .succeeds();
    summary.prints("ArithmeticException at shop.Split.share(Split.java:5)");
    let report = shop.report();
    crate::reports::assert_fits_the_schema(&report);
    let (id, name) = (
        ids(&report["suspects"])[0],
        &report["suspects"][0]["addition"]["name"],
    );
    assert_lacks(
        &shop.read(".caseharden/latest/tests.patch"),
        &[&format!(" {}(", name.as_str().unwrap())],
    );
    shop.run(&["apply", "--all"]).succeeds();
    let listed = shop.run(&["list", "suspects", "--json"]).succeeds().json();
    assert_eq!(listed[0]["state"], "open");
    shop.run(&["show", id])
        .succeeds()
        .prints("fails with  java.lang.ArithmeticException");

    shop.run(&["reject", id]).succeeds();
    assert_has(
        &shop.read("caseharden-decisions.toml"),
        &["ArithmeticException in shop.Split.share\""],
    );
    shop.run(&["reject", "--undo", id]).succeeds();

    shop.run(&["apply", id]).succeeds();
    shop.compile().succeeds();
    let after = shop
        .run(&["mutate", "--class=Split", "--json"])
        .succeeds()
        .json();
    assert_eq!(&after["tests"]["set_aside"][0]["method"], name);
}

#[cfg(unix)]
mod format_command {
    use super::*;

    /// Runs `amplify` with a formatter that applies these `sed` commands to each file.
    fn formatted(shop: &Fixture, script: &str) -> crate::support::Run {
        let program =
            format!("for file; do sed '{script}' \"$file\" >new && mv new \"$file\"; done");
        shop.write("my formatter.sh", program);
        shop.run(&["amplify", "--class=Cart#tax", "--effort=0"])
            .succeeds()
    }

    fn shop_with_a_formatter() -> Fixture {
        let shop = shop();
        shop.write(
            "user/caseharden/config.toml",
            "format-command = \"sh 'my formatter.sh'\"",
        );
        shop
    }

    #[test]
    fn only_our_lines_are_kept_and_other_code_must_prove_itself_again() {
        let shop = shop_with_a_formatter();
        let host = shop.read(CART_TEST);
        formatted(
            &shop,
            r"s/cart\.tax(40)/cart.tax(41 - 1)/; s/(8/( 8/; s/^class/final class/",
        );
        assert_eq!(shop.read(CART_TEST), host);
        let patch = shop.read(".caseharden/latest/tests.patch");
        assert_has(&patch, &["assertEquals( 8, cart.tax(41 - 1));"]);
        assert_lacks(&patch, &["\n-  ", "final"]);

        formatted(&shop, "s/(8, cart.tax(40))/(8, 8)/")
            .prints("once it is formatted, it no longer catches");
        assert_eq!(shop.read(".caseharden/latest/tests.patch"), "");
    }

    #[test]
    fn one_that_fails_costs_no_proposal_and_none_comes_from_the_project() {
        let shop = shop_with_a_formatter();
        shop.write("my formatter.sh", "echo out of order; exit 1");
        let words = ["amplify", "--class=Cart#tax", "--effort=0"];
        shop.run(&words)
            .succeeds()
            .says("out of order")
            .prints("catches");

        shop.run(&["amplify", "--format-command", "no-such-formatter -i"])
            .exits(2)
            .says("no program");
        shop.configure("format-command = 'sh'");
        shop.run(&words)
            .exits(2)
            .says("cannot be set in a configuration file");
    }
}
