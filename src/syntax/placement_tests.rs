//! Tests that move into their parents or into new classes, and come back from a formatter.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const HOST: &str = "\
/* Licence. */
package p;

import static q.Checks.assertEquals;
import static q.Checks.fail;

import java.util.List;

import q.Before;
import q.Test;

/** Carts. */
class CartTest extends Base {
    private static final int PRICE = 3; // in cents
    private final List<String> log = Logs.of(CartTest.class);
    private Cart cart;

    @Before
    void open() {
        cart = new Cart();
    }

    @Test
    void adds() {
        Item nail = item();
        cart.add(nail, 2);
        assertEquals(1, cart.size());
        cart.clear();
        fail();
    }

    // Any item will do.
    private Item item() {
        return new Item(PRICE);
    }

    @Nested
    class Empty {
        @Test
        void hasNothing() {}
    }
}

class Other {}
";

fn source(text: &str) -> Source {
    Source::parse(text.into(), "UTF-8").unwrap()
}

fn test(name: &str, body: &str) -> Addition {
    Addition {
        host: "p.CartTest".to_owned(),
        name: name.to_owned(),
        text: format!(
            "@Test\nvoid {name}() {{\n    {}\n}}",
            body.replace("; ", ";\n    ")
        ),
        ..Addition::default()
    }
}

fn moved(host: &str, addition: &Addition, target: &Source) -> Addition {
    let new_class = NewClass {
        name: "CartAmplifiedTest",
        source: target,
        other_tests: Vec::new(),
        leaves_supertypes: false,
    };
    source(host).in_new_class(addition, &new_class).unwrap()
}

fn with(text: &str, additions: &[&Addition]) -> String {
    source(text).with(additions).unwrap().text
}

#[test]
fn assertions_join_their_parent_under_its_names_and_after_its_own() {
    let new = test(
        "x",
        "Item item = item(); cart.add(item, 2); assertEquals(2, cart.count(item));",
    );
    let joined = source(HOST).inside_test(&new, "adds").unwrap().unwrap();
    let old_line = "assertEquals(1, cart.size());\n";
    let expected = HOST.replace(
        old_line,
        &format!("{old_line}        assertEquals(2, cart.count(nail));\n"),
    );
    assert_eq!(with(HOST, &[&joined]), expected);

    assert_eq!(source(HOST).presence(&joined).unwrap(), Presence::Absent);
    let renamed = source(&expected.replace("adds", "counts"));
    assert_eq!(renamed.presence(&joined).unwrap(), Presence::Present);
    assert!(
        source(&HOST.replace(old_line, "\n"))
            .with(&[&joined])
            .is_err()
    );
}

#[test]
fn a_test_with_steps_or_inputs_of_its_own_does_not_join_its_parent() {
    for body in [
        "Item item = item(); cart.add(item, 0); assertEquals(0, cart.size());",
        "Item item = item(); assertEquals(0, cart.add(item, 0));",
        "cart.clear(); Item item = item(); assertEquals(3, item.price());",
        "assertEquals(0, cart.total());",
    ] {
        assert_eq!(
            source(HOST).inside_test(&test("x", body), "adds").unwrap(),
            None,
            "{body}"
        );
    }
    let throwing = source(&HOST.replace(
        "@Test\n    void adds",
        "@Test(expected = E.class)\n    void adds",
    ));
    let new = test("x", "cart.clear(); assertEquals(0, cart.total());");
    assert!(source(HOST).inside_test(&new, "adds").unwrap().is_some());
    assert_eq!(throwing.inside_test(&new, "adds").unwrap(), None);
}

#[test]
fn a_new_class_holds_what_its_tests_need_and_gains_more_later() {
    let first = moved(
        HOST,
        &test("a", "assertEquals(0, cart.size());"),
        &source(""),
    );
    let made = with("", &[&first]);
    assert_eq!(
        made,
        "\
/* Licence. */
package p;

import static q.Checks.assertEquals;

import q.Before;
import q.Test;

/** Carts. */
class CartAmplifiedTest extends Base {
    private Cart cart;

    @Before
    void open() {
        cart = new Cart();
    }

    @Test
    void a() {
        assertEquals(0, cart.size());
    }
}
"
    );

    let second = moved(
        HOST,
        &test("a", "cart.add(item(), 1); assertEquals(1, log.size());"),
        &source(&made),
    );
    let grown = with(&made, &[&second]);
    for part in [
        "assertEquals;\n\nimport java.util.List;\n\nimport q.Before;",
        "    private static final int PRICE = 3; // in cents\n",
        "Logs.of(CartAmplifiedTest.class);",
        "\n\n    // Any item will do.\n    private Item item() {",
        "void a2() {",
    ] {
        assert!(grown.contains(part), "no {part:?} in {grown}");
    }
    assert_eq!(grown.matches("void open()").count(), 1);
}

#[test]
fn a_new_class_keeps_the_nesting_and_the_line_ends_and_can_leave_its_supertypes() {
    let nested = Addition {
        host: "p.CartTest$Empty".to_owned(),
        ..test("a", "assertEquals(0, cart.size());")
    };
    let host = source(
        &HOST
            .replace("class CartTest", "abstract class CartTest")
            .replace('\n', "\r\n"),
    );
    let new_class = NewClass {
        name: "N",
        source: &source(""),
        other_tests: Vec::new(),
        leaves_supertypes: true,
    };
    let addition = host.in_new_class(&nested, &new_class).unwrap();
    let made = with("", &[&addition]);
    assert!(
        made.contains("*/\r\nclass N {") && !made.contains("hasNothing"),
        "{made}"
    );
    assert!(!made.replace("\r\n", "").contains('\n'));
    assert_eq!(source(&made).method_names("p.N$Empty"), ["a"]);
}

#[test]
fn a_new_class_with_nothing_to_carry_is_indented_as_its_host() {
    let host = "package p;\n\nclass CartTest {\n\t@Test\n\tvoid old() {}\n}\n";
    let made = with("", &[&moved(host, &test("a", "x();"), &source(""))]);
    assert!(made.contains("\n\t@Test\n\tvoid a() {"), "{made}");
}

#[test]
fn new_classes_are_named_so_that_the_usual_patterns_find_them() {
    assert_eq!(new_class_names("CartTests")[0], "CartAmplifiedTests");
    assert_eq!(new_class_names("TestCart")[0], "TestCartAmplified");
    assert_eq!(new_class_names("CartAmplifiedTest"), ["CartAmplifiedTest"]);
}

#[test]
fn only_our_lines_come_back_from_a_formatter_with_its_order_of_imports() {
    let old = "import z.Z;\n\nclass T {\n  int   ugly;\n}\n";
    let addition = Addition {
        host: "T".to_owned(),
        imports: vec![Import {
            name: "a.A".to_owned(),
            is_static: false,
        }],
        ..test("a", "new  A( );")
    };
    let formatted = "import z.Z;\n\nimport a.A;\n\nclass T {\n  int ugly;\n\n  // Ours.\n  @Test void a() {\n    new A();\n  }\n}\n";
    let ours = source(formatted)
        .as_formatted(&addition, &source(old))
        .unwrap()
        .unwrap();
    assert!(ours.has_the_tokens_of(&addition).unwrap());
    assert_eq!(
        with(old, &[&ours]),
        formatted.replace("int ugly", "int   ugly")
    );
}

#[test]
fn a_fingerprint_ignores_layout_and_names_but_not_values() {
    let print = |name, body| test(name, body).fingerprint().unwrap();
    let original = print("a", "int size = cart.size(); assertEquals(1, size);");
    assert_eq!(
        original,
        print(
            "b",
            "final int n = cart /* c */ .size(); assertEquals( 1, n );"
        )
    );
    assert_ne!(
        original,
        print("a", "int size = cart.size(); assertEquals(2, size);")
    );
    assert_ne!(
        original,
        print("a", "int n = cart.n(); assertEquals(1, n);")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_tests_in_any_order_only_add_lines_to_a_new_class(
        order in Just(vec![0, 1, 2, 3]).prop_shuffle(),
        line_end in prop::sample::select(vec!["\n", "\r\n"]),
    ) {
        let bodies = ["cart.clear();", "cart.add(item(), 1);", "log.clear();", "assertEquals(3, PRICE);"];
        let mut text = String::new();
        for index in order {
            let new = test(&format!("t{index}"), bodies[index]);
            let addition = moved(&HOST.replace('\n', line_end), &new, &source(""));
            let grown = with(&text, &[&addition]);
            let mut lines = grown.split_inclusive('\n');
            prop_assert!(text.split_inclusive('\n').all(|old| lines.any(|line| line == old)));
            prop_assert!(!source(&grown).root().has_error(), "{grown}");
            prop_assert_eq!(source(&grown).presence(&addition).unwrap(), Presence::Present);
            text = grown;
        }
        for member in ["int PRICE", "String> log", "Item item()", "Cart cart", "import java.util.List"] {
            prop_assert_eq!(text.matches(member).count(), 1, "{}", text);
        }
    }
}
