//! The faults and the judgements in a model's replies.

use super::reply::answer_in;

const MOST_FAULTS: usize = 30;
const MOST_LINES: usize = 40;
const LONGEST_WORDS: usize = 300;

/// Lines of a source, and what is to stand in their place.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Edit {
    pub description: String,
    original: Vec<String>,
    faulty: Vec<String>,
}

/// An edit, carried out.
#[derive(Debug, PartialEq, Eq)]
pub struct Edited {
    pub text: String,
    /// The first that differs.
    pub line: u32,
    /// The lines that differ, trimmed and joined.
    pub before: String,
    pub after: String,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Judgement {
    pub equivalent: Option<bool>,
    pub relevant: Option<bool>,
    pub reason: Option<String>,
}

/// What follows `label:` on a line, whatever marks of Markdown surround the label.
fn labelled<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let (head, rest) = line.split_once(':')?;
    let word = head.trim_matches(|it: char| !it.is_alphabetic());
    word.eq_ignore_ascii_case(label)
        .then(|| rest.trim_matches([' ', '*', '_', '`']))
}

fn brief(words: &str) -> String {
    words.chars().take(LONGEST_WORDS).collect()
}

/// One that is cut off is left out.
pub fn edits_in(reply: &str) -> Vec<Edit> {
    let (mut edits, mut edit, mut part) = (Vec::new(), Edit::default(), None);
    for line in answer_in(reply).lines() {
        match (line.trim().get(..5).unwrap_or_default(), part) {
            ("<<<<<", _) => {
                (edit.original, edit.faulty, part) = (Vec::new(), Vec::new(), Some(false));
            }
            ("=====", Some(false)) => part = Some(true),
            (">>>>>", Some(true)) => {
                edits.push(std::mem::take(&mut edit));
                part = None;
            }
            _ if line.trim().starts_with("```") => {}
            (_, Some(false)) => edit.original.push(line.to_owned()),
            (_, Some(true)) => edit.faulty.push(line.to_owned()),
            (_, None) => {
                if let Some(words) = labelled(line, "fault") {
                    edit.description = brief(words);
                }
            }
        }
    }
    edits.truncate(MOST_FAULTS);
    edits
}

impl Edit {
    /// Indentation, blank lines and block comments, which a prompt may have left out, need not match.
    pub fn apply(&self, source: &str) -> Result<Edited, &'static str> {
        fn code<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<(usize, &'a str)> {
            let is_code = |line: &str| {
                !line.is_empty()
                    && !line.starts_with("/*")
                    && !line.starts_with("* ")
                    && !matches!(line, "*" | "*/")
            };
            lines
                .map(str::trim)
                .enumerate()
                .filter(|(_, it)| is_code(it))
                .collect()
        }
        let (mut original, mut faulty) = (
            code(self.original.iter().map(|it| &**it)),
            code(self.faulty.iter().map(|it| &**it)),
        );
        if original.is_empty() || original.len().max(faulty.len()) > MOST_LINES {
            return Err("it is no small edit of existing lines");
        }
        let present = code(source.lines());
        let fits = |stretch: &&[(usize, &str)]| {
            stretch
                .iter()
                .map(|it| it.1)
                .eq(original.iter().map(|it| it.1))
        };
        let mut stretch =
            match Vec::from_iter(present.windows(original.len()).filter(fits)).as_slice() {
                [] => return Err("its original lines are not in the class"),
                [only] => only.to_vec(),
                _ => return Err("its original lines are in the class more than once"),
            };
        let same = |one: Option<&(usize, &str)>, other: Option<&(usize, &str)>| {
            one.map(|it| it.1) == other.map(|it| it.1)
        };
        while original.len() > 1 && same(original.last(), faulty.last()) {
            original.pop();
            faulty.pop();
            stretch.pop();
        }
        while original.len() > 1 && same(original.first(), faulty.first()) {
            original.remove(0);
            faulty.remove(0);
            stretch.remove(0);
        }
        let (first, last) = (stretch[0].0, stretch[stretch.len() - 1].0);
        let lines = Vec::from_iter(source.lines());
        let new = Vec::from_iter(faulty.iter().map(|it| it.1));
        Ok(Edited {
            text: [&lines[..first], &new, &lines[last + 1..]]
                .concat()
                .join("\n")
                + "\n",
            line: first as u32 + 1,
            before: Vec::from_iter(original.iter().map(|it| it.1)).join(" "),
            after: new.join(" "),
        })
    }
}

pub fn judgement_in(reply: &str) -> Judgement {
    let answer = answer_in(reply);
    let last = |label| answer.lines().rev().find_map(|line| labelled(line, label));
    let decided = |label| {
        let words = last(label)?.to_lowercase();
        // A model that echoes the form has decided nothing.
        match words.split(|it: char| !it.is_alphabetic()).next()? {
            _ if words.contains("unsure") => None,
            "yes" => Some(true),
            "no" => Some(false),
            _ => None,
        }
    };
    Judgement {
        equivalent: decided("equivalent"),
        relevant: decided("relevant"),
        reason: last("reason").map(brief),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::bytecode::tests::seeded;

    const SOURCE: &str = "class A {\n  int f(int a) {\n    a++;\n\n    /* Why. */\n    return a;\n  }\n  void g() { }\n  }\n";

    fn fault(original: &str, faulty: &str) -> String {
        format!(
            "**Fault 1:** it is off\n```\n<<<<<<< ORIGINAL\n{original}\n=======\n{faulty}\n>>>>>>> FAULTY\n```\n"
        )
    }

    #[test]
    fn an_edit_is_narrowed_to_the_lines_that_differ() {
        let reply = fault(
            "int f(int a) {\na++;\nreturn a;",
            "int f(int a) {\n\ta++;\nreturn -a;",
        ) + "<<<<<<< ORIGINAL\na++;\n===";
        let [edit] = &edits_in(&reply.replace('\n', "\r\n"))[..] else {
            panic!()
        };
        let edited = edit.apply(SOURCE).unwrap();
        assert_eq!(
            (
                &*edit.description,
                edited.line,
                &*edited.before,
                &*edited.after
            ),
            ("it is off", 6, "return a;", "return -a;")
        );
        assert_eq!(edited.text, SOURCE.replace("    return a;", "return -a;"));
        for (original, why) in [
            ("}", "more than once"),
            ("b++;", "not in the class"),
            ("", "no small edit"),
        ] {
            assert!(
                edits_in(&fault(original, "x"))[0]
                    .apply(SOURCE)
                    .unwrap_err()
                    .contains(why)
            );
        }
    }

    #[test]
    fn only_a_plain_answer_is_a_judgement() {
        let of = |text| judgement_in(text).equivalent;
        assert_eq!(of("**EQUIVALENT:** No.\nREASON: yes"), Some(false));
        assert_eq!(of("equivalent: yes"), Some(true));
        assert_eq!(
            [
                of("EQUIVALENT: yes, no or unsure"),
                of("EQUIVALENT: nothing"),
                of("Yes")
            ],
            [None; 3]
        );
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn an_edit_changes_only_its_own_lines(faulty in "[a-zé;\n ]{0,40}") {
            let edited = edits_in(&fault("a++;", &faulty))[0].apply(SOURCE).unwrap();
            let (before, after) = SOURCE.split_once("    a++;\n").unwrap();
            prop_assert!(edited.text.starts_with(before) && edited.text.ends_with(after));
        }
    }
}
