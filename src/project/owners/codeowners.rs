//! The text of a CODEOWNERS file, as GitHub or GitLab reads it.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    GitHub,
    GitLab,
}

#[derive(Clone, Debug)]
pub struct PathPattern(GlobSet);

#[derive(Default)]
pub struct Codeowners {
    sections: Vec<Section>,
    /// The lines that say nothing, counted from 1, and why.
    pub flaws: Vec<(usize, String)>,
}

#[derive(Default)]
struct Section {
    /// In lower case. Empty for the lines before the first heading.
    name: String,
    rules: Vec<(PathPattern, Vec<String>)>,
    excluded: Vec<PathPattern>,
}

impl PathPattern {
    pub fn parse(text: &str, dialect: Dialect) -> Result<Self, String> {
        let body = text.trim_matches('/');
        let is_anchored =
            text.starts_with('/') || (dialect == Dialect::GitHub && body.contains('/'));
        let stem = match dialect {
            Dialect::GitHub => with_literal(body, "[]{}"),
            Dialect::GitLab => with_literal(body, "{}"),
        };
        let stem = match is_anchored {
            true => stem,
            false => format!("**/{stem}"),
        };
        let below = format!("{stem}/**");
        let globs = match dialect {
            _ if body.is_empty() => vec!["**".to_owned()],
            _ if text.ends_with('/') => vec![below],
            // `docs/*` stops at that folder's own files.
            Dialect::GitHub if !text.ends_with("/*") => vec![stem, below],
            _ => vec![stem],
        };
        let mut set = GlobSetBuilder::new();
        for glob in globs {
            let mut glob = GlobBuilder::new(&glob);
            let glob = glob.literal_separator(true).backslash_escape(true).build();
            set.add(glob.map_err(|error| error.kind().to_string())?);
        }
        let set = set.build().map_err(|error| error.kind().to_string())?;
        Ok(Self(set))
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.is_match(path)
    }
}

/// Escapes those of `characters` that are not escaped yet.
fn with_literal(text: &str, characters: &str) -> String {
    let (mut glob, mut is_escaped) = (String::new(), false);
    for character in text.chars() {
        if !is_escaped && characters.contains(character) {
            glob.push('\\');
        }
        glob.push(character);
        is_escaped = !is_escaped && character == '\\';
    }
    glob
}

impl Codeowners {
    pub fn parse(text: &str, dialect: Dialect) -> Self {
        let mut file = Self {
            sections: vec![Section::default()],
            flaws: Vec::new(),
        };
        let (mut current, mut defaults) = (0, Vec::new());
        for (index, line) in lines(text).iter().enumerate() {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let outcome = match heading(line) {
                Some((name, rest)) => {
                    current = file.section_named(name);
                    defaults.clear();
                    owners(rest).map(|owners| defaults = owners)
                }
                None => file.sections[current].add(line, &defaults, dialect),
            };
            file.flaws.extend(outcome.err().map(|why| (index + 1, why)));
        }
        file
    }

    fn section_named(&mut self, name: &str) -> usize {
        let name = name.trim().to_lowercase();
        let known = self.sections.iter().position(|it| it.name == name);
        known.unwrap_or_else(|| {
            self.sections.push(Section {
                name,
                ..Section::default()
            });
            self.sections.len() - 1
        })
    }

    /// In each section the last matching line wins.
    pub fn of(&self, path: &str) -> BTreeSet<&str> {
        let sections = self.sections.iter();
        sections
            .filter(|it| !it.excluded.iter().any(|pattern| pattern.matches(path)))
            .filter_map(|it| it.rules.iter().rfind(|(pattern, _)| pattern.matches(path)))
            .flat_map(|(_, owners)| owners.iter().map(String::as_str))
            .collect()
    }
}

impl Section {
    fn add(&mut self, line: &str, defaults: &[String], dialect: Dialect) -> Result<(), String> {
        let mut is_escaped = false;
        let ends_pattern = |character: char| {
            let ends = !is_escaped && character.is_whitespace();
            is_escaped = !is_escaped && character == '\\';
            ends
        };
        let (pattern, rest) = line.split_once(ends_pattern).unwrap_or((line, ""));
        match (pattern.strip_prefix('!'), dialect) {
            (Some(_), Dialect::GitHub) => return Err("GitHub has no `!` patterns".to_owned()),
            (Some(pattern), _) => self.excluded.push(PathPattern::parse(pattern, dialect)?),
            (None, _) => {
                let mut owners = owners(rest)?;
                if owners.is_empty() {
                    owners = defaults.to_vec();
                }
                (self.rules).push((PathPattern::parse(pattern, dialect)?, owners));
            }
        }
        Ok(())
    }
}

pub fn has_sections(text: &str) -> bool {
    lines(text).iter().any(|line| heading(line).is_some())
}

fn lines(text: &str) -> Vec<&str> {
    let lines = text.lines().flat_map(|line| line.trim_end().split('\r'));
    lines.map(str::trim).collect()
}

/// The name in `^[Name][2] @owner`, and its owners' part.
fn heading(line: &str) -> Option<(&str, &str)> {
    let line = line.strip_prefix('^').unwrap_or(line);
    let (name, rest) = line.strip_prefix('[')?.split_once(']')?;
    let approvals = rest.strip_prefix('[').and_then(|it| it.split_once(']'));
    let rest = approvals.map_or(rest, |(_, rest)| rest);
    (rest.chars().next().is_none_or(char::is_whitespace)).then_some((name, rest))
}

/// In lower case, since both hosts ignore the case of names.
fn owners(text: &str) -> Result<Vec<String>, String> {
    let words = text.split(|it: char| it.is_whitespace() || it == ',');
    let words = words.filter(|it| !it.is_empty());
    let owner = |word: &str| match word.contains('@') && !word.ends_with('@') {
        true => Ok(word.to_lowercase()),
        false => Err(format!(
            "`{word:.80}` is neither an @name nor an e-mail address"
        )),
    };
    words
        .take_while(|word| !word.starts_with('#'))
        .map(owner)
        .collect()
}
