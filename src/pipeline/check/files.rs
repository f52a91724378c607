//! The source files that a check is about, and the tests in them that it judges.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::patterns::Patterns;
use crate::pipeline::since::Repository;
use crate::syntax::{Language, Source, WrittenTest};

/// A file as it is now and as it was at the merge base.
#[derive(Clone)]
pub struct Versions {
    pub path: PathBuf,
    pub now: Option<Vec<u8>>,
    pub then: Option<Vec<u8>>,
}

/// Which tests are judged: those that are named, or else those that have changed.
pub struct Choice<'a> {
    pub named: &'a Patterns,
    /// The Java and Kotlin files that differ from the merge base, by path.
    pub changed: BTreeMap<PathBuf, Versions>,
}

/// One version of a file, parsed.
#[derive(Default)]
pub struct Outline {
    pub tests: Vec<WrittenTest>,
    pub text: String,
}

impl<'a> Choice<'a> {
    pub fn new(named: &'a Patterns, merge_base: Option<&str>, root: &Path) -> Result<Self> {
        let mut changed = BTreeMap::new();
        if let Some(base) = merge_base {
            let repository = Repository::around(root)?;
            for difference in repository.differences(base)? {
                let path = difference.path;
                if language_of(&path).is_some() {
                    let then = difference.old.map(|blob| repository.content(&blob));
                    let (now, then) = (fs::read(&path).ok(), then.transpose()?);
                    changed.insert(path.clone(), Versions { path, now, then });
                }
            }
        }
        Ok(Self { named, changed })
    }

    pub fn versions_of(&self, path: &Path) -> Versions {
        self.changed.get(path).cloned().unwrap_or_else(|| {
            let now = fs::read(path).ok();
            Versions {
                path: path.to_owned(),
                then: now.clone(),
                now,
            }
        })
    }

    /// Of the tests that the file declares now.
    pub fn judged_in(&self, file: &Versions, encoding: Option<&str>) -> Result<Vec<WrittenTest>> {
        let mut tests = Outline::of(&file.path, file.now.as_deref(), encoding)?.tests;
        if self.named.is_empty() {
            let old = Outline::of(&file.path, file.then.as_deref(), encoding)?;
            tests.retain(|test| !old.has(test));
        } else {
            tests.retain(|test| self.named.match_any(&test.host, &test.name));
        }
        Ok(tests)
    }
}

impl Outline {
    /// Before a build has named the encoding, one is taken that keeps every line where it is.
    pub fn of(path: &Path, bytes: Option<&[u8]>, encoding: Option<&str>) -> Result<Self> {
        let Some((bytes, language)) = bytes.zip(language_of(path)) else {
            return Ok(Self::default());
        };
        let likely = match str::from_utf8(bytes) {
            Ok(_) => "UTF-8",
            Err(_) => "ISO-8859-1",
        };
        let source = Source::parse_as(bytes.to_vec(), encoding.unwrap_or(likely), language)?;
        Ok(Self {
            tests: source.written_tests(),
            text: source.text().to_owned(),
        })
    }

    /// Whether it has this test, but for comments and layout.
    pub fn has(&self, test: &WrittenTest) -> bool {
        let mut namesakes =
            (self.tests.iter()).filter(|it| it.host == test.host && it.name == test.name);
        namesakes.any(|it| it.text == test.text || spelling(&it.text) == spelling(&test.text))
    }

    /// Its helpers, fields and set-up: the lines that are no test, import or comment.
    pub fn frame(&self) -> Vec<&str> {
        let in_tests = BTreeSet::from_iter(self.tests.iter().flat_map(|it| it.lines.clone()));
        let lines = (1..).zip(self.text.lines());
        let lines = lines.filter(|(number, _)| !in_tests.contains(number));
        let is_code = |line: &&str| {
            let others = ["import ", "//", "/*", "*"];
            !line.is_empty() && !others.iter().any(|it| line.starts_with(it))
        };
        lines.map(|(_, it)| it.trim()).filter(is_code).collect()
    }
}

/// Code without its comments and the space between its tokens. A test's fingerprint would not do: it
/// leaves out annotations, which give a test its rows or disable it.
fn spelling(code: &str) -> String {
    let (mut kept, mut rest) = (String::new(), code);
    while let Some(first) = rest.chars().next() {
        let up_to = |start: usize, end: &str| {
            rest[start..]
                .find(end)
                .map_or(rest.len(), |at| start + at + end.len())
        };
        let (length, is_kept) = match first {
            '/' if rest.starts_with("//") => (up_to(2, "\n"), false),
            '/' if rest.starts_with("/*") => (up_to(2, "*/"), false),
            '"' if rest.starts_with("\"\"\"") => (up_to(3, "\"\"\""), true),
            '"' | '\'' | '`' => {
                let mut is_escaped = true;
                let end = rest.find(|it| {
                    let ends = it == first && !is_escaped;
                    is_escaped = it == '\\' && !is_escaped;
                    ends
                });
                (end.map_or(rest.len(), |at| at + 1), true)
            }
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        kept.extend(is_kept.then(|| &rest[..length]));
        rest = &rest[length..];
    }
    kept
}

pub fn language_of(path: &Path) -> Option<Language> {
    match path.extension()?.to_str()? {
        "java" => Some(Language::Java),
        "kt" => Some(Language::Kotlin),
        _ => None,
    }
}

/// Lines are counted from 1, and keep their ends. As for a compiler, a lone CR ends one too.
pub fn lines_of(bytes: &[u8]) -> Vec<&[u8]> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for (at, byte) in bytes.iter().enumerate() {
        let is_last = at + 1 == bytes.len();
        if is_last || *byte == b'\n' || (*byte == b'\r' && bytes[at + 1] != b'\n') {
            lines.push(&bytes[start..=at]);
            start = at + 1;
        }
    }
    lines
}

/// Every other line keeps its number.
pub fn blanked(bytes: &[u8], lines: &RangeInclusive<u32>) -> Vec<u8> {
    let numbered = (1..).zip(lines_of(bytes));
    let kept = numbered.map(|(number, line)| match lines.contains(&number) {
        true => b" \n",
        false => line,
    });
    kept.collect::<Vec<_>>().concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_and_comments_are_no_change_but_the_text_of_a_literal_is() {
        let code =
            "/** é */ @Test // no\n void a() { f(\"a \\\" // b\", ' ', \"\"\" c \" d \"\"\"); }";
        assert_eq!(
            spelling(code),
            "@Testvoida(){f(\"a \\\" // b\",' ',\"\"\" c \" d \"\"\");}"
        );
    }

    #[test]
    fn any_cut_of_any_code_can_be_spelt() {
        use rand::SeedableRng;
        use rand::seq::SliceRandom;
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(8);
        let mut pieces = [
            "\"", "\"", "\"", "'", "`", "\\", "/", "/", "*", "*", "é", " ", "\n",
        ];
        for _ in 0..2000 {
            pieces.shuffle(&mut random);
            let code = pieces.concat();
            let mut left = code.chars();
            assert!(
                spelling(&code).chars().all(|it| left.any(|own| own == it)),
                "{code:?}"
            );
        }
    }

    #[test]
    fn blanking_keeps_the_other_lines_in_their_places_whatever_ends_them() {
        assert_eq!(blanked(b"a\rb\r\nc\xe9\nd", &(2..=2)), b"a\r \nc\xe9\nd");
        assert_eq!(lines_of(&blanked(b"a\rb\r\nc", &(2..=3))).len(), 3);
    }
}
