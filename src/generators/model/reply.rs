//! The tests in a model's reply, however untidy that is.

use crate::models::{Finish, Reply};
use crate::syntax::{Import, Language, Snippet, WrittenTest};

/// More are no attempt to add a few good tests, and each costs a run.
const MOST_TESTS: usize = 40;
const FENCES: [&str; 2] = ["```", "~~~"];
/// Blocks in these hold no test.
const OTHER_LANGUAGES: [&str; 9] = [
    "xml", "sh", "bash", "shell", "console", "json", "yaml", "gradle", "diff",
];

#[derive(Default)]
pub struct Harvest {
    pub imports: Vec<Import>,
    pub tests: Vec<WrittenTest>,
    /// Whether it rewrites the class under test.
    pub edits_main_code: bool,
}

/// Why a reply that gave nothing did not, if the way that it ended says so.
pub fn flaw_of(reply: &Reply) -> Option<&'static str> {
    match reply.finish {
        Finish::Complete => reply.text.trim().is_empty().then_some("the reply is empty"),
        Finish::CutOff => Some("the reply is cut off"),
        Finish::Refused => Some("the model refused"),
        Finish::TooLarge => Some("the reply is too large"),
        Finish::PromptTooLong => Some("the prompt is too long for the model"),
    }
}

/// Without what a reasoning model thinks aloud, where it drafts tests that it then discards.
pub fn answer_in(text: &str) -> String {
    let answer = match text.rsplit_once("</think>") {
        Some((_, answer)) => answer,
        None => text.split("<think>").next().unwrap_or_default(),
    };
    answer
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

/// `class` is the simple name of the class under test.
pub fn harvest(text: &str, language: Language, class: &str) -> Harvest {
    let answer = answer_in(text);
    let mut harvest = Harvest {
        edits_main_code: answer.contains("```diff") || answer.contains("\n+++ "),
        ..Harvest::default()
    };
    for snippet in code_in(&answer)
        .iter()
        .filter_map(|it| Snippet::parse(it, language).ok())
    {
        let is_under_test = |it: &String| it.rsplit('.').next() == Some(class);
        harvest.edits_main_code |= snippet.declared_types.iter().any(is_under_test);
        harvest.imports.extend(snippet.imports);
        harvest.tests.extend(snippet.tests);
    }
    harvest.tests.truncate(MOST_TESTS);
    harvest
}

/// The fenced blocks, of which the last may never close. With no fence, all from the first line
/// that looks like code to the last that does.
fn code_in(answer: &str) -> Vec<String> {
    let (mut blocks, mut open, mut has_fence) = (Vec::new(), None::<(bool, String)>, false);
    for line in answer.lines() {
        let label = FENCES.iter().find_map(|it| line.trim().strip_prefix(it));
        has_fence |= label.is_some();
        match (label, open.take()) {
            (Some(label), None) => {
                let label = label.trim_start_matches(['`', '~']).trim().to_lowercase();
                open = Some((!OTHER_LANGUAGES.contains(&&*label), String::new()));
            }
            (Some(_), Some((is_code, text))) => blocks.extend(is_code.then_some(text)),
            (None, Some((is_code, text))) => open = Some((is_code, text + line + "\n")),
            (None, None) => {}
        }
    }
    blocks.extend(open.and_then(|(is_code, text)| is_code.then_some(text)));
    if !has_fence {
        let lines = Vec::from_iter(answer.lines());
        let starts = [
            "@", "import ", "package ", "public ", "class ", "void ", "fun ",
        ];
        let first = lines
            .iter()
            .position(|line| starts.iter().any(|it| line.trim().starts_with(it)));
        let last = lines
            .iter()
            .rposition(|line| line.trim_end().ends_with(['}', ';', ')']));
        blocks.extend(
            first
                .zip(last)
                .and_then(|(first, last)| Some(lines.get(first..=last)?.join("\n"))),
        );
    }
    blocks
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::bytecode::tests::seeded;

    const TEST: &str = "@Test\nvoid adds() {\n    assertEquals(2, add(1, 1));\n}";

    fn names(text: &str) -> Vec<String> {
        let tests = harvest(text, Language::Java, "Cart").tests.into_iter();
        tests.filter(|it| !it.is_broken).map(|it| it.name).collect()
    }

    #[test]
    fn a_test_is_found_however_the_reply_is_wrapped() {
        let draft = TEST.replace("adds", "draft");
        for reply in [
            format!("Sure!\n\n{TEST}\n\nI hope that this helps."),
            format!("```xml\n<a/>\n```\n1. Here:\n   ~~~Java\n{TEST}\n   ~~~\n")
                .replace('\n', "\r\n"),
            format!("<think>\n```java\n{draft}\n```\n</think>\n````\nclass T {{\n{TEST}\n}}\n````"),
            format!("```java\nimport a.B;\n{TEST}\n@Test\nvoid cut() {{\n    assertEquals(2, "),
        ] {
            assert_eq!(names(&reply), ["adds"], "{reply}");
        }
        assert!(names(&format!("<think>\n```java\n{TEST}\n```")).is_empty());
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn prose_around_a_block_changes_nothing(before in "[^`~<]{0,80}", after in "[^`~<]{0,80}") {
            prop_assert_eq!(names(&format!("{before}\n```java\n{TEST}\n```\n{after}")), ["adds"]);
        }
    }
}
