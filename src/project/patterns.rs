//! Path patterns as Maven writes them: Ant's globs, and Surefire's choice of test classes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use fancy_regex::Regex;

use super::files::{files_below, slashed};
use crate::failure::Failure;

const DEFAULT_INCLUDES: &str = "**/Test*.java, **/*Test.java, **/*Tests.java, **/*TestCase.java";
const DEFAULT_EXCLUDES: &str = "**/*$*";

/// Chooses among relative paths that have `/` between their parts.
pub struct PathFilter {
    /// With none, every path is included.
    includes: Vec<Regex>,
    excludes: Vec<Regex>,
}

impl PathFilter {
    pub fn of_globs(includes: &[String], excludes: &[String]) -> Result<Self> {
        let compile_all = |globs: &[String]| -> Result<Vec<Regex>> {
            let compile_one = |glob: &String| match regex_inside(glob) {
                Some(regex) => compile(regex, glob),
                None => compile(&glob_as_regex(glob), glob),
            };
            globs.iter().map(compile_one).collect()
        };
        Ok(Self {
            includes: compile_all(includes)?,
            excludes: compile_all(excludes)?,
        })
    }

    /// Surefire's rules for class files. An empty list stands for Surefire's default.
    pub fn of_test_patterns(includes: &[String], excludes: &[String]) -> Result<Self> {
        let mut filter = Self {
            includes: Vec::new(),
            excludes: Vec::new(),
        };
        for (lists, default, excluding) in [
            (includes, DEFAULT_INCLUDES, false),
            (excludes, DEFAULT_EXCLUDES, true),
        ] {
            let joined = lists.join(",");
            let list = if lists.is_empty() { default } else { &joined };
            for pattern in split_patterns(list) {
                filter.add_test_pattern(pattern, excluding)?;
            }
        }
        Ok(filter)
    }

    fn add_test_pattern(&mut self, written: &str, excluding: bool) -> Result<()> {
        let pattern = written.trim_start_matches('!').trim();
        let excluding = excluding || written.starts_with('!');
        let regex = regex_inside(pattern);
        let (class, methods) = match regex.unwrap_or(pattern).split_once('#') {
            Some((class, methods)) => (class, Some(methods)),
            None => (regex.unwrap_or(pattern), None),
        };
        // Excluding some methods leaves the rest of their class to run.
        if excluding && methods.is_some() {
            return Ok(());
        }
        let regex = match regex {
            _ if class.is_empty() => ".*".to_string(),
            Some(_) => class.to_string(),
            None => glob_as_regex(&class_file_glob(class)),
        };
        let list = if excluding {
            &mut self.excludes
        } else {
            &mut self.includes
        };
        list.push(compile(&regex, written)?);
        Ok(())
    }

    pub fn accepts(&self, path: &str) -> bool {
        let matches = |regex: &Regex| regex.is_match(path).unwrap_or(false);
        (self.includes.is_empty() || self.includes.iter().any(matches))
            && !self.excludes.iter().any(matches)
    }

    /// The binary names of the classes in these folders that pass the filter.
    pub fn classes_in(&self, folders: &[PathBuf]) -> BTreeSet<String> {
        folders
            .iter()
            .flat_map(|folder| files_below(folder).map(move |file| slashed(folder, &file)))
            // No class has a hyphen in its name; module-info and META-INF/versions do.
            .filter(|path| !path.contains('-') && self.accepts(path))
            .filter_map(|path| Some(path.strip_suffix(".class")?.replace('/', ".")))
            .collect()
    }
}

fn split_patterns(list: &str) -> impl Iterator<Item = &str> {
    let mut brackets = 0_usize;
    let is_separator = move |character| {
        match character {
            '[' => brackets += 1,
            ']' => brackets = brackets.saturating_sub(1),
            _ => {}
        }
        character == ',' && brackets == 0
    };
    let patterns = list.split(is_separator).map(str::trim);
    patterns.filter(|pattern| !pattern.is_empty())
}

fn regex_inside(pattern: &str) -> Option<&str> {
    pattern.strip_prefix("%regex[")?.strip_suffix(']')
}

/// Surefire takes `a.b.C`, `a/b/C.java` and `C.*` alike, and looks for them at any depth.
fn class_file_glob(pattern: &str) -> String {
    let name = [".java", ".class", ".*"]
        .iter()
        .find_map(|suffix| pattern.strip_suffix(suffix))
        .unwrap_or(pattern)
        .replace(['.', '\\'], "/");
    if name.ends_with('/') || name.ends_with("**") {
        format!("**/{name}")
    } else {
        format!("**/{name}.class")
    }
}

fn glob_as_regex(glob: &str) -> String {
    let mut glob = glob.trim().replace('\\', "/");
    if glob.ends_with('/') {
        glob.push_str("**");
    }
    let mut parts = glob.split('/').filter(|part| !part.is_empty()).peekable();
    let mut regex = String::new();
    while let Some(part) = parts.next() {
        let is_last = parts.peek().is_none();
        if part == "**" {
            regex.push_str(if is_last { ".*" } else { "(?:.*/)?" });
            continue;
        }
        for character in part.chars() {
            match character {
                '*' => regex.push_str("[^/]*"),
                '?' => regex.push_str("[^/]"),
                _ => regex.push_str(&fancy_regex::escape(&character.to_string())),
            }
        }
        if !is_last {
            regex.push('/');
        }
    }
    regex
}

fn compile(regex: &str, written: &str) -> Result<Regex> {
    Regex::new(&format!("^(?:{regex})$")).map_err(|error| {
        Failure::project(
            format!("the build's pattern {written} cannot be read: {error}"),
            "Correct the pattern in the build, or write it as a glob.",
        )
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const CLASSES: [&str; 6] = [
        "TestRoot",
        "a/CartTest",
        "a/CartTest$InnerTest",
        "a/slow/CartTests",
        "a/CartSpec",
        "b/AbstractTestCase",
    ];

    fn chosen(includes: &[&str], excludes: &[&str]) -> Vec<&'static str> {
        let owned = |list: &[&str]| list.iter().map(ToString::to_string).collect::<Vec<_>>();
        let filter = PathFilter::of_test_patterns(&owned(includes), &owned(excludes)).unwrap();
        let accepted = |class: &&str| filter.accepts(&format!("{class}.class"));
        CLASSES.into_iter().filter(accepted).collect()
    }

    #[test]
    fn the_defaults_take_four_names_and_no_nested_class() {
        assert_eq!(
            chosen(&[], &[]),
            [
                "TestRoot",
                "a/CartTest",
                "a/slow/CartTests",
                "b/AbstractTestCase"
            ]
        );
    }

    #[test]
    fn own_excludes_replace_the_default_one() {
        assert_eq!(
            chosen(&[], &["**/slow/**", "Abstract*.java, Test*"]),
            ["a/CartTest", "a/CartTest$InnerTest"]
        );
    }

    #[test]
    fn a_class_may_be_named_in_any_of_surefires_ways() {
        for pattern in [
            "CartSpec",
            "a.CartSpec",
            "a/*Spec.java",
            "*Sp?c.*",
            "CartSpec#one",
        ] {
            assert_eq!(chosen(&[pattern], &[]), ["a/CartSpec"], "{pattern}");
        }
    }

    #[test]
    fn regexes_may_look_ahead_and_hold_commas() {
        assert_eq!(
            chosen(&[r"%regex[(?!.*slow).*Cart.{4,5}\.class], !*Spec"], &[]),
            ["a/CartTest"]
        );
    }

    #[test]
    fn excluding_a_method_keeps_its_class() {
        assert_eq!(chosen(&["CartTest"], &["CartTest#slow"]), ["a/CartTest"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_glob_without_wildcards_matches_only_itself(path in r"[a-zé.$+(){|^\[-]{1,8}(/[a-z.]{1,4})?") {
            let filter = PathFilter::of_globs(std::slice::from_ref(&path), &[]).unwrap();
            prop_assert!(filter.accepts(&path));
            let longer = format!("x{path}");
            prop_assert!(!filter.accepts(&longer));
        }
    }
}
