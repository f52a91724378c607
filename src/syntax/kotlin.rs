//! Where a Kotlin file takes a test and its imports, and how it is recognised there afterwards.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};

use super::declarations::{Declaration, Declarations, Sort};
use super::tokens::{Kind, Tokens};
use super::{Addition, Import, Language, Presence, edit, imports, margins, outline};
use crate::failure::Failure;

/// IntelliJ and ktlint put these after all other imports, and aliases after them.
const LAST_PACKAGES: [&str; 3] = ["java.", "javax.", "kotlin."];

impl Declarations<'_> {
    /// The row that the function goes before, and its indentation.
    pub(super) fn place(&self, addition: &Addition) -> Result<(usize, String)> {
        let name = &addition.host;
        let owner = self.position_of_type(name);
        let host = &self.all[owner.ok_or_else(|| edit::undeclared(name))?];
        let open = host.body.ok_or_else(|| {
            Failure::usage(
                format!("{name} has no body, and no line may change"),
                "Give it a pair of braces, with the closing one on a line of its own.",
            )
        })?;
        let members: Vec<&Declaration> = self.members(owner).collect();
        if let Some(broken) = members.iter().chain([&host]).find(|it| !it.is_whole) {
            let line = self.tokens.code[broken.tokens.start].row + 1;
            return Err(edit::broken(name, line));
        }
        let is_named = |it: &&Declaration| Some(self.name_of(it)) == addition.after.as_deref();
        let named = members.iter().copied().rfind(is_named);
        let anchor = named.or_else(|| self.tests_of(owner).pop());
        let wanted = anchor.map_or(host.tokens.end, |it| it.tokens.end);
        let ends = members.iter().map(|it| it.tokens.end).chain([open + 1]);
        let row = ends
            .filter_map(|end| Some((end, self.free_row_before(end)?)))
            .min_by_key(|(end, _)| (*end < wanted, end.abs_diff(wanted)))
            .map(|(_, row)| row)
            .ok_or_else(|| edit::no_free_row(name))?;
        let mut starts = anchor.into_iter().chain(members).map(|it| it.tokens.start);
        let indentation = match starts.find(|at| self.tokens.is_first_in_row(*at)) {
            Some(at) => self.tokens.indentation(at).to_owned(),
            None => self.tokens.indentation(host.head).to_owned() + self.indent(),
        };
        Ok((row, indentation))
    }

    /// The first row after the token before `at` and its comments, unless more code is on theirs.
    fn free_row_before(&self, at: usize) -> Option<usize> {
        let (last, next) = (&self.tokens.code[at - 1], self.tokens.code.get(at)?);
        let mut row = last.last_row;
        for comment in &self.tokens.comments {
            if comment.span.start > last.span.start && comment.row <= row {
                row = comment.last_row;
            }
        }
        (next.row > row).then_some(row + 1)
    }

    /// One level of indentation.
    pub(super) fn indent(&self) -> &str {
        let steps = self.all.iter().filter_map(|member| {
            let outer = self.tokens.indentation(self.all[member.owner?].head);
            let step = self.tokens.indentation(member.head).strip_prefix(outer)?;
            (!step.is_empty()).then_some(step)
        });
        super::style::commonest(steps).unwrap_or("    ")
    }

    /// As [`imports::place`].
    pub(super) fn place_imports(
        &self,
        wanted: &BTreeSet<&Import>,
    ) -> Result<Vec<(usize, Option<Import>)>> {
        let known = self.imports();
        let existing: Vec<(String, &Declaration)> = (self.of_sort(Sort::Import))
            .map(|it| (self.tokens.dotted_name(it), it))
            .collect();
        let first_java = existing.iter().position(|(it, _)| rank(it) > 0);
        let is_alphabetical = first_java.is_some_and(|first| {
            let mut later = existing[first..].iter();
            later.any(|(it, _)| rank(it) == 0)
        });
        let key = |name: &str| {
            (
                if is_alphabetical { 0 } else { rank(name) },
                name.replace('`', ""),
            )
        };
        let mut missing = Vec::new();
        for import in wanted {
            let is_type = import.simple_name().starts_with(char::is_uppercase);
            let mut others = known.iter().chain(wanted.iter().copied());
            if let Some(other) = others.find(|it| is_type && it.clashes_with(import)) {
                return Err(imports::clash(import, other));
            }
            if !known.iter().any(|it| it.covers(import)) {
                missing.push((*import).clone());
            }
        }
        missing.sort_by_key(|it| key(&it.name));

        let package = self.of_sort(Sort::Package).next();
        let row_of_start = |it: &Declaration| {
            let at = it.head;
            let row = self.tokens.code[at].row;
            let comments = &self.tokens.comments;
            let is_free = !comments.iter().any(|it| it.row < row && it.last_row == row);
            (is_free && self.tokens.is_first_in_row(at)).then_some(row)
        };
        let mut lines = Vec::new();
        for import in missing {
            let above = existing.iter().rfind(|(it, _)| key(it) < key(&import.name));
            let row = match (above, existing.first(), package) {
                (Some((_, above)), _, _) => self.free_row_before(above.tokens.end),
                (_, Some((_, first)), _) => row_of_start(first),
                (_, _, Some(package)) => self.free_row_before(package.tokens.end),
                _ => self.start_of_file(),
            };
            let row = row.ok_or_else(|| imports::no_free_row(&import))?;
            lines.push((row, Some(import)));
        }
        if let Some(row) = lines.first().map(|it| it.0).filter(|_| existing.is_empty()) {
            lines.insert(package.map_or(lines.len(), |_| 0), (row, None));
        }
        Ok(lines)
    }

    /// In a file with no package: at the top, or else below the annotations of the whole file.
    fn start_of_file(&self) -> Option<usize> {
        let tokens = &self.tokens;
        let mut at = 0;
        while let Some(name) = tokens
            .annotation(at)
            .filter(|_| tokens.word(at + 1) == "file")
        {
            at = match tokens.word(name + 1) {
                "(" => tokens.after_group(name + 1)?,
                _ => name + 1,
            };
        }
        match at {
            0 => Some(0),
            _ => self.free_row_before(at),
        }
    }

    pub(super) fn methods_of(&self, host: &str) -> impl Iterator<Item = &Declaration> {
        let owner = self.position_of_type(host);
        let members = self.members(owner);
        members.filter(move |it| owner.is_some() && it.sort == Sort::Method)
    }

    pub(super) fn presence(&self, addition: &Addition) -> Result<Presence> {
        let wanted = fingerprint_of(&addition.text)?;
        let owner = self.position_of_type(&addition.host);
        let is_namesake = |it: &&Declaration| self.name_of(it) == addition.name;
        let namesakes: Vec<_> = self
            .methods_of(&addition.host)
            .filter(is_namesake)
            .collect();
        let tests = owner.map_or_else(Vec::new, |_| self.tests_of(owner));
        let is_it = |it: &&Declaration| fingerprint(&self.tokens, it) == wanted;
        Ok(if namesakes.iter().chain(&tests).any(is_it) {
            Presence::Present
        } else if namesakes.is_empty() {
            Presence::Absent
        } else {
            Presence::NameTaken
        })
    }

    /// Those of its properties and functions that a new function's text uses.
    pub(super) fn members_used_by(&self, method: &str) -> Vec<String> {
        let test = Declarations::of(method, Language::Kotlin);
        let mut own = BTreeSet::from_iter(test.all.iter().map(|it| test.name_of(it)));
        own.extend(test.all.iter().flat_map(|it| locals(&test.tokens, it)));
        let free = test.unqualified_names();
        let members = self.of_sort(Sort::Method).chain(self.of_sort(Sort::Field));
        let names: BTreeSet<&str> = members.map(|it| self.name_of(it)).collect();
        let used = names.difference(&own).filter(|it| free.contains(*it));
        used.map(|it| (*it).to_owned()).collect()
    }

    /// As [`super::Source::as_formatted`], but the imports stay ours.
    pub(super) fn as_formatted(&self, addition: &Addition) -> Option<Addition> {
        let mut methods = self.methods_of(&addition.host);
        let method = methods.find(|it| self.name_of(it) == addition.name)?;
        Some(Addition {
            text: self.written(method).text,
            ..addition.clone()
        })
    }
}

fn rank(import: &str) -> usize {
    let package = LAST_PACKAGES.iter().position(|it| import.starts_with(it));
    match import.contains(" as ") {
        true => LAST_PACKAGES.len() + 1,
        false => package.map_or(0, |it| it + 1),
    }
}

pub(super) fn fingerprint_of(method: &str) -> Result<String> {
    let found = Declarations::of(method, Language::Kotlin);
    let method = found.of_sort(Sort::Method).next();
    Ok(fingerprint(
        &found.tokens,
        method.context("the addition is not a function")?,
    ))
}

pub(super) fn fingerprint(tokens: &Tokens, method: &Declaration) -> String {
    let mut numbers = BTreeMap::new();
    for local in locals(tokens, method) {
        let number = format!("#{}", numbers.len());
        numbers.entry(local).or_insert(number);
    }
    let modifiers = method.tokens.start..method.head;
    let expects =
        |at: &usize| tokens.word(*at).starts_with("expected") && tokens.word(at + 1) == "=";
    let expected = modifiers
        .clone()
        .find(expects)
        .into_iter()
        .flat_map(|start| {
            (start..modifiers.end).take_while(|at| !matches!(tokens.word(*at), "," | ")"))
        });
    let body = method.body.unwrap_or(method.tokens.end)..method.tokens.end;
    let words = expected.chain(body).filter(|at| !is_optional(tokens, *at));
    let words = words.map(|at| match numbers.get(tokens.name(at)) {
        Some(number) if tokens.is_unqualified(at) => number.clone(),
        _ => spelling(tokens, at),
    });
    words.collect::<Vec<_>>().join(" ")
}

/// What stays the same when a formatter moves a function about.
pub(super) fn spellings(method: &str) -> Vec<String> {
    let tokens = Tokens::of(method, Language::Kotlin);
    let needed = (0..tokens.code.len()).filter(|at| !is_optional(&tokens, *at));
    needed.map(|at| spelling(&tokens, at)).collect()
}

fn spelling(tokens: &Tokens, at: usize) -> String {
    let margin = margins::margin_at(tokens, at).unwrap_or_default();
    margins::without_margin(tokens.word(at), margin)
}

fn is_optional(tokens: &Tokens, at: usize) -> bool {
    matches!(
        (tokens.word(at), tokens.word(at + 1)),
        (";", _) | (",", ")" | "]")
    )
}

/// The names that a function's body declares one at a time.
fn locals<'text>(tokens: &Tokens<'text>, method: &Declaration) -> Vec<&'text str> {
    let body = method.body.unwrap_or(method.tokens.end)..method.tokens.end;
    let declared = body.filter(|at| {
        let around = (
            tokens.word_before(*at),
            tokens.word(at + 1),
            tokens.word(at + 2),
        );
        tokens.is(*at, Kind::Word)
            && match around {
                ("val" | "var", _, _) => true,
                ("(", "in" | ":", _) => matches!(tokens.word_before(at - 1), "for" | "catch"),
                ("{", "-", ">") => tokens.code[at - 1].row == tokens.code[*at].row,
                _ => false,
            }
    });
    declared.map(|at| tokens.name(at)).collect()
}

/// The grammar wants a line end after a class's last member where Kotlin does not. That missing token
/// is a hidden one, so it does not count. Nor does the grammar know all strings, so it is shown none.
pub(super) fn has_error(method: &str) -> bool {
    let tokens = Tokens::of(method, Language::Kotlin);
    let literals = tokens.code.iter().filter(|it| it.kind == Kind::Literal);
    let method = outline::replaced(method, literals.map(|it| (it.span.clone(), "\"\"")));
    let mut parser = tree_sitter::Parser::new();
    let is_ready = parser.set_language(&tree_sitter_kotlin_ng::LANGUAGE.into());
    let tree = is_ready
        .ok()
        .and_then(|()| parser.parse(format!("{method}\n"), None));
    tree.is_some_and(|tree| {
        outline::descendants(tree.root_node()).any(|it| it.is_error() || it.is_missing())
    })
}
