//! Pieces of Java and Kotlin in, tests and edited files out.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Language::{Java, Kotlin};
use super::*;

const JAVA: &str = r#"package p;

import static org.junit.Assert.assertEquals;
import java.util.List;

class T {
    private final int[] sizes = {1, 2};

    // Why.
    @Test(expected = Error.class)
    public void first() {
        String brace = "}" + '{';
    } // Trailing.

    static int helper() { return 1; }

    @Nested
    class Inner {
        @ParameterizedTest
        @ValueSource(strings = {"a", "b"})
        void second(String it) {
            assertEquals("""
                a }
                  b
                """, it);
        }
    }

    @Test void third() { new Object() { int x; }; }
}
"#;

const KOTLIN: &str = r#"package p

import kotlin.test.Test
import a.b.Till as Register

@ExtendWith(Rule::class)
internal class T(val x: Int = 1) : Base() {
    private val till by lazy { Register() }
    var count = 0
        private set

    /* A /* nested */ comment. */
    @Test
    fun `it's first`() {
        val brace = "} ${listOf("}").map { '{' }}"
    }

    private fun <T> List<T>.helper() = object : Runnable { override fun run() {} }

    @Nested
    inner class Inner {
        @Test
        fun second() =
            check(till == """
  a \ }
""""")
    }

    @[Test Timeout(1)] fun third() = runTest { val it = object : Runnable { override fun run() {} } }

    companion object {
        const val LIMIT = 3
    }
}

class Empty
"#;

fn source(text: &str, language: Language) -> Source {
    Source::parse_as(text.into(), "UTF-8", language).unwrap()
}

fn summary(tests: &[WrittenTest]) -> Vec<String> {
    let line = |it: &WrittenTest| {
        let state = if it.is_broken { " broken" } else { "" };
        format!("{}#{} {:?}{state}", it.host, it.name, it.lines)
    };
    tests.iter().map(line).collect()
}

fn addition(source: &Source, host: &str, reply: &str) -> Addition {
    let snippet = Snippet::parse(reply, source.language()).unwrap();
    let (test, taken) = (&snippet.tests[0], BTreeSet::from(["taken".to_owned()]));
    assert!(!test.is_broken);
    let addition = source.addition_for(host, test, &snippet.imports, &taken);
    let addition = addition.unwrap();
    assert_eq!(addition.fingerprint().unwrap(), test.fingerprint);
    addition
}

/// In `expected`, the lines that the reply adds start with `+`.
#[track_caller]
fn check(language: Language, host: &str, reply: &str, expected: &str) -> Addition {
    let lines = || expected.split_inclusive('\n');
    let before: String = lines().filter(|line| !line.starts_with('+')).collect();
    let after: String = lines().map(|line| line.trim_start_matches('+')).collect();
    let before = source(&before, language);
    let addition = addition(&before, host, reply);
    assert_eq!(before.with(&[&addition]).unwrap().text, after);
    assert_eq!(before.presence(&addition).unwrap(), Presence::Absent);
    let after = source(&after, language);
    assert_eq!(after.presence(&addition).unwrap(), Presence::Present);
    addition
}

#[test]
fn a_java_class_gives_its_tests_and_the_rest() {
    let snippet = Snippet::parse(JAVA, Java).unwrap();
    let expected = [
        "p.T#first 9..=13",
        "p.T$Inner#second 19..=26",
        "p.T#third 29..=29",
    ];
    assert_eq!(summary(&snippet.tests), expected);
    assert_eq!(snippet.other_members, ["sizes", "helper"]);
    assert_eq!(snippet.declared_types, ["p.T", "p.T$Inner"]);
    assert_eq!(snippet.imports, source(JAVA, Java).imports());
    assert!(snippet.tests[0].text.starts_with("// Why.\n@Test("));
    assert!(snippet.tests[0].text.ends_with("'{';\n} // Trailing."));
    let with_crlf = source(&JAVA.replace('\n', "\r\n"), Java);
    assert_eq!(with_crlf.written_tests(), snippet.tests);
}

#[test]
fn a_kotlin_class_gives_its_tests_and_the_rest() {
    let snippet = Snippet::parse(KOTLIN, Kotlin).unwrap();
    let expected = [
        "p.T#it's first 12..=16",
        "p.T$Inner#second 22..=26",
        "p.T#third 29..=29",
    ];
    assert_eq!(summary(&snippet.tests), expected);
    assert_eq!(snippet.other_members, ["till", "count", "helper", "LIMIT"]);
    assert_eq!(
        snippet.declared_types,
        ["p.T", "p.T$Inner", "p.T$Companion", "p.Empty"]
    );
    assert_eq!(snippet.imports[1].name, "a.b.Till as Register");
    let with_crlf = source(&KOTLIN.replace('\n', "\r\n"), Kotlin);
    assert_eq!(with_crlf.written_tests(), snippet.tests);
}

#[test]
fn a_mistake_spoils_one_test() {
    let java = "...\n@Test void a() {\n  x(1;\n@Test void b() { int = ; }\n@Test void c() { x(); }";
    let kotlin = "...\n@Test fun a() {\n  x(1\n@Test fun b() { val = }\n@Test fun c() { x() }";
    for (text, language) in [(java, Java), (kotlin, Kotlin)] {
        let tests = Snippet::parse(text, language).unwrap().tests;
        assert_eq!(
            summary(&tests),
            ["#a 2..=3 broken", "#b 4..=4 broken", "#c 5..=5"]
        );
    }
}

#[test]
fn a_cut_anywhere_keeps_the_tests_before_it() {
    for (text, language) in [(JAVA, Java), (KOTLIN, Kotlin)] {
        let whole = Snippet::parse(text, language).unwrap().tests;
        for cut in 0..text.len() {
            let tests = Snippet::parse(&text[..cut], language).unwrap().tests;
            let rows = text[..cut].matches('\n').count() as u32;
            for test in whole.iter().filter(|it| *it.lines.end() <= rows) {
                let is_open_ended = test.text.contains("() =");
                assert!(
                    tests.contains(test)
                        || (is_open_ended && tests.iter().any(|it| it.name == test.name)),
                    "{cut}: {tests:?}"
                );
            }
            for test in tests
                .iter()
                .filter(|it| !it.is_broken && !it.text.contains("() ="))
            {
                assert!(
                    whole.iter().any(|it| it.fingerprint == test.fingerprint),
                    "{test:?}"
                );
            }
        }
    }
}

#[test]
fn a_java_test_takes_the_files_indentation_a_free_name_and_only_safe_imports() {
    let reply = "import static org.junit.jupiter.api.Assertions.assertEquals;\n\
        import static org.junit.jupiter.api.Assertions.*;\n\
        import org.junit.jupiter.api.Test;\nimport java.util.List;\nimport java.util.Map;\n\
        import java.io.*;\nimport java.lang.String;\n\n\
        @Test\nvoid a() {\n    String s = \"\"\"\n        x\n            y\n        \"\"\";\n    \
        assertEquals(till, List.of(s));\n}";
    let added = check(
        Java,
        "T",
        reply,
        "import static org.junit.Assert.*;\n\n+import java.util.List;\nimport org.junit.Test;\n\n\
        class T {\n\tTill till;\n\t@Test void a() {\n\t\tassertEquals(1, 1);\n\t}\n\
        +\n+\t@Test\n+\tvoid a2() {\n+\t\tString s = \"\"\"\n+\t\t\tx\n+\t\t\t    y\n+\t\t\t\"\"\";\n\
        +\t\tassertEquals(till, List.of(s));\n+\t}\n}\n",
    );
    assert_eq!(added.needs, ["till"]);

    let reply = "import java.io.*;\n@Test void taken() { new File(\"\"); }";
    let added = addition(&source("class T {\n}", Java), "T", reply);
    assert_eq!(
        (&*added.name, &*added.imports[0].name),
        ("taken2", "java.io.*")
    );
}

#[test]
fn a_kotlin_test_keeps_its_raw_strings_and_its_imports_keep_the_order() {
    let reply = "import kotlin.test.assertEquals\nimport shop.cents\nimport shop.Unused\n\
        import other.Test\n\nclass Theirs {\n    @Test\n    fun `adds up`() {\n        \
        val raw = \"\"\"\n    a\n\n        b\"\"\"\n        val trimmed = \"\"\"\n            \
        a\n              b\n        \"\"\".trimIndent()\n        assertEquals(till, 1.cents)\n    }\n}";
    let added = check(
        Kotlin,
        "p.T$N",
        reply,
        "package p\n\nimport org.junit.Test\n+import shop.cents\nimport java.io.File\n\
        +import kotlin.test.assertEquals\n\nclass T {\n  val till = Till()\n  inner class N {\n    \
        @Test fun `adds up`() =\n      x() // Note.\n+\n+    @Test\n+    fun `adds up 2`() {\n\
        +      val raw = \"\"\"\n+    a\n+\n+        b\"\"\"\n+      val trimmed = \"\"\"\n\
        +        a\n+          b\n+      \"\"\".trimIndent()\n+      assertEquals(till, 1.cents)\n\
        +    }\n\n    fun helper() {}\n  }\n}\n",
    );
    assert_eq!(
        (&*added.name, &added.needs[..]),
        ("adds up 2", &["till".to_owned()][..])
    );
    assert_eq!(source("class T", Kotlin).lacks(&added).unwrap(), "till");
}

#[test]
fn a_kotlin_file_gets_its_first_import() {
    let reply = "import a.Test\n@Test internal fun x() = y()";
    let class = "class T {\n+\n+    @Test fun x() = y()\n}";
    for (host, header) in [
        ("p.T", "package p\n+\n+import a.Test\n\n"),
        ("T", "+import a.Test\n+\n"),
        ("T", "@file:Suppress(\"x\")\n+import a.Test\n+\n"),
    ] {
        check(Kotlin, host, reply, &format!("{header}{class}"));
    }
}

#[test]
fn a_kotlin_class_without_room_is_refused() {
    for (text, reason) in [
        ("class T : Base()\n\nclass U {\n}", "T has no body"),
        ("class T { @Test fun a() {} }", "shares its line"),
        ("class T {\n  fun a() { x( }\n}", "syntax error near line 2"),
        ("class U {\n}", "does not declare T"),
    ] {
        let source = source(text, Kotlin);
        let refusal = source.with(&[&addition(&source, "T", "@Test fun x() {}")]);
        assert!(
            refusal.err().unwrap().to_string().contains(reason),
            "{text}"
        );
    }
}

#[test]
fn a_kotlin_fingerprint_knows_only_what_a_test_does() {
    let of = |text| {
        Snippet::parse(text, Kotlin)
            .unwrap()
            .tests
            .remove(0)
            .fingerprint
    };
    let plain = of("@Test fun a() { val x = f(1); g(x.x) }");
    assert_eq!(
        plain,
        of("@Test\nfun `b c`() {\n  val y = f(\n1,\n) // One.\n  g(y.x)\n}")
    );
    assert_ne!(plain, of("@Test fun a() { val x = f(2); g(x.x) }"));
    assert_ne!(
        plain,
        of("@Test(expected = E::class) fun a() { val x = f(1); g(x.x) }")
    );
}

const PIECES: &str = "@Test|@|class T|object|fun a|void b|val c|import|package|a.b|(|)|{|}|[|=|;|.\
    |\"|\"\"\"|'|`|${|\\|//|/*|*/|é|\n|\r\n|\t|\n    |.trimIndent()";

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_read_and_an_edit_of_it_only_adds_lines(
        pieces in prop::collection::vec(prop::sample::select(Vec::from_iter(PIECES.split('|'))), 0..24),
        is_kotlin: bool,
    ) {
        let (text, language) = (pieces.join(" "), if is_kotlin { Kotlin } else { Java });
        let file = format!("class T {{\n{text}\n}}\n");
        let source = source(&file, language);
        let snippet = Snippet::parse(&text, language).unwrap();
        for test in snippet.tests.iter().chain(&source.written_tests()) {
            prop_assert!(test.text.contains("@Test"));
            let addition = source.addition_for("T", test, &snippet.imports, &BTreeSet::new());
            if let Ok(edited) = addition.and_then(|it| source.with(&[&it])) {
                let mut lines = edited.text.lines();
                prop_assert!(file.lines().all(|old| lines.any(|new| new == old)));
            }
        }
    }
}
