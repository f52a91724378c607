//! `--tests-from`: a line for each test class, `qualified.Class;method1;method2`, as DSpot has it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use crate::failure::Failure;
use crate::project::read_text_file;

const MOST_TESTS: usize = 20_000;
/// What a spreadsheet may put between cells. No Java name holds any of them.
const SEPARATORS: [char; 4] = [';', ',', '\t', '|'];
const FORM: &str = "Write a line for each class, such as: com.shop.CartTest;adds;removes";

/// The tests in the file, each as `Class#method`, or as `Class` where a line names no method.
pub fn read(path: &Path) -> Result<BTreeSet<String>> {
    parse(&read_text_file(path)?)
        .map_err(|why| Failure::usage(format!("--tests-from {}{why}", path.display()), FORM))
}

fn parse(text: &str) -> Result<BTreeSet<String>, String> {
    let mut tests = BTreeSet::new();
    let lines = text.lines().flat_map(|line| line.split('\r'));
    for (index, line) in lines.enumerate() {
        let line = without_arguments(line);
        let cells = line.split(SEPARATORS);
        let cells =
            cells.map(|it| it.trim_matches(|it: char| it.is_whitespace() || "\"'".contains(it)));
        let cells: Vec<&str> = cells.filter(|it| !it.is_empty()).collect();
        let [class, methods @ ..] = &cells[..] else {
            continue;
        };
        let is_heading = ["class", "test class", "sep="].contains(&&*class.to_lowercase());
        if class.starts_with('#') || is_heading {
            continue;
        }
        let mut names = class.split('.').chain(methods.iter().copied());
        if let Some(odd) = names.find(|it| !is_java_name(it)) {
            return Err(format!(":{}: \"{odd:.80}\" is not a Java name", index + 1));
        }
        tests.extend(methods.iter().map(|method| format!("{class}#{method}")));
        tests.extend(methods.is_empty().then(|| (*class).to_owned()));
        if tests.len() > MOST_TESTS {
            return Err(format!(" names more than {MOST_TESTS} tests"));
        }
    }
    match tests.is_empty() {
        true => Err(" names no test".to_owned()),
        false => Ok(tests),
    }
}

/// Tools name a test's parameters and rows as in `adds(int, int)[2]`.
fn without_arguments(line: &str) -> String {
    let (mut kept, mut open) = (String::new(), Vec::new());
    for character in line.chars() {
        match (character, open.last()) {
            (')' | ']', Some(start)) => {
                kept.truncate(*start);
                open.pop();
            }
            _ => {
                open.extend(matches!(character, '(' | '[').then_some(kept.len()));
                kept.push(character);
            }
        }
    }
    kept
}

fn is_java_name(name: &str) -> bool {
    name.starts_with(|it: char| !it.is_numeric())
        && name
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || matches!(it, '_' | '$') || !it.is_ascii())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn methods_stay_with_their_class_however_the_file_was_saved() {
        for text in [
            "a.A;x;y\na.B$C\n",
            "sep=;\r\nClass;Methods\r\n\"a.A\";\"x\"; y ;;\r\n;;\r\na.B$C;;",
            "# chosen\ra.A,x()\ra.A\ty(int, int)[2]\ra.B$C",
        ] {
            assert_eq!(
                Vec::from_iter(parse(text).unwrap()),
                ["a.A#x", "a.A#y", "a.B$C"]
            );
        }
    }

    #[test]
    fn what_is_no_name_is_refused_by_its_line_and_an_empty_list_is_not_every_test() {
        assert_eq!(
            parse("a.A;x\na.B;*").unwrap_err(),
            ":2: \"*\" is not a Java name"
        );
        assert!(parse("a.A;x(;y").is_err());
        assert_eq!(parse("\n;\n").unwrap_err(), " names no test");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_cell_becomes_a_glob(text in r"[aé.;,*?{}()\[\]\\#\n ]{0,12}") {
            for test in parse(&text).unwrap_or_default() {
                prop_assert!(!test.contains(['*', '?', '{', '[', '\\']), "{test}");
            }
        }
    }
}
