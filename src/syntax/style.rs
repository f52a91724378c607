//! The habits of a test class, read from its own tests by majority.

use std::collections::{BTreeMap, BTreeSet};

use tree_sitter::Node;

use super::outline::{self, indentation, starts_its_line};

const USUAL_LINE_WIDTHS: [usize; 5] = [80, 100, 120, 140, 160];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HouseStyle {
    /// One level of indentation.
    pub indent: String,
    /// What a wrapped line of a statement is indented by, beyond the statement.
    pub continuation: String,
    pub brace_on_own_line: bool,
    /// `"public "` or nothing.
    pub test_modifiers: String,
    pub final_locals: bool,
    pub var_locals: bool,
    /// Blank lines divide its tests into paragraphs.
    pub blank_lines: bool,
    /// `{ 1, 2 }` rather than `{1, 2}`.
    pub spaced_braces: bool,
    pub naming: Naming,
    pub line_width: usize,
    pub test_names: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Naming {
    /// `"test"`, `"test_"`, `"should"` or nothing.
    pub prefix: String,
    /// Words are joined by underscores, not by capitals.
    pub snake: bool,
    /// The words that names have in capitals, such as `XML`.
    pub acronyms: BTreeSet<String>,
}

impl HouseStyle {
    pub(super) fn of(tests: &[Node], text: &str) -> Self {
        let bodies: Vec<Node> = tests
            .iter()
            .filter_map(|test| test.child_by_field_name("body"))
            .collect();
        let statements: Vec<(Node, Node)> = bodies
            .iter()
            .flat_map(|body| outline::children(*body).into_iter().map(|it| (*body, it)))
            .filter(|(_, statement)| statement.is_named() && !statement.is_extra())
            .collect();
        let locals: Vec<Node> = statements
            .iter()
            .map(|(_, statement)| *statement)
            .filter(|statement| statement.kind() == "local_variable_declaration")
            .collect();
        let names: Vec<&str> = tests
            .iter()
            .map(|test| outline::name_of(*test, text))
            .collect();

        let indent = commonest(statements.iter().filter_map(|(body, statement)| {
            deeper(
                indentation(*statement, text),
                indentation(body.parent()?, text),
            )
        }))
        .or_else(|| {
            commonest(tests.iter().filter_map(|test| {
                let host = test.parent()?.parent()?;
                deeper(indentation(*test, text), indentation(host, text))
            }))
        })
        .unwrap_or("    ");
        let continuation = commonest(statements.iter().filter_map(|(_, statement)| {
            let step = wrapped_by(*statement, text)?;
            // Anything else is alignment with a parenthesis, which says nothing of the habit.
            (step == indent || step == indent.repeat(2)).then_some(step)
        }));
        let longer_bodies: Vec<Node> = bodies
            .iter()
            .copied()
            .filter(|it| it.named_child_count() > 1)
            .collect();
        let arrays: Vec<Node> = (bodies.iter().flat_map(|body| outline::descendants(*body)))
            .filter(|it| {
                it.kind() == "array_initializer" && it.start_position().row == it.end_position().row
            })
            .filter(|it| it.named_child_count() > 0)
            .collect();
        let public = most(tests, |test| outline::has_modifier(*test, "public", text));

        Self {
            indent: indent.to_owned(),
            continuation: continuation.map_or_else(|| indent.repeat(2), str::to_owned),
            brace_on_own_line: most(&bodies, |body| starts_its_line(*body, text)),
            test_modifiers: if public { "public " } else { "" }.to_owned(),
            final_locals: most(&locals, |it| outline::has_modifier(*it, "final", text)),
            var_locals: most(&locals, |local| {
                let declared = local.child_by_field_name("type");
                declared.is_some_and(|declared| outline::text_of(declared, text) == "var")
            }),
            blank_lines: most(&longer_bodies, |body| {
                outline::text_of(*body, text)
                    .lines()
                    .any(|it| it.trim().is_empty())
            }),
            spaced_braces: most(&arrays, |array| {
                outline::text_of(*array, text).starts_with("{ ")
            }),
            naming: Naming::of(&names),
            line_width: line_width(text),
            test_names: names.into_iter().map(str::to_owned).collect(),
        }
    }
}

impl Naming {
    fn of(names: &[&str]) -> Self {
        let prefix = commonest(names.iter().map(|name| {
            let starts_with_word = |word| {
                name.strip_prefix(word)
                    .is_some_and(|rest: &str| !rest.starts_with(char::is_lowercase))
            };
            ["test", "should"]
                .into_iter()
                .find(|word| starts_with_word(*word))
                .unwrap_or("")
        }));
        let prefix = match prefix.unwrap_or("") {
            "test" if most(names, |name| name.starts_with("test_")) => "test_",
            prefix => prefix,
        };
        Self {
            prefix: prefix.to_owned(),
            snake: most(names, |name| {
                let words = name.strip_prefix("test_").unwrap_or(name);
                words.matches('_').count() > words.matches(char::is_uppercase).count()
            }),
            acronyms: names.iter().flat_map(|name| acronyms(name)).collect(),
        }
    }
}

/// `toXMLText` has `XML`. A constant's name, between underscores, is none.
fn acronyms(name: &str) -> Vec<String> {
    let in_camel_case = name.split('_').filter(|it| it.contains(char::is_lowercase));
    let runs = in_camel_case.flat_map(|it| it.split_inclusive(|it: char| !it.is_ascii_uppercase()));
    let capitals = runs.map(|run| {
        let capitals = run.trim_end_matches(|it: char| !it.is_ascii_uppercase());
        // The last capital begins the next word.
        &capitals[..capitals
            .len()
            .saturating_sub(usize::from(run.ends_with(char::is_lowercase)))]
    });
    capitals
        .filter(|it| it.len() > 2)
        .map(str::to_owned)
        .collect()
}

fn deeper<'text>(inner: &'text str, outer: &str) -> Option<&'text str> {
    inner.strip_prefix(outer).filter(|step| !step.is_empty())
}

/// The extra indentation of a statement's second line, unless that line is inside a block.
fn wrapped_by<'text>(statement: Node, text: &'text str) -> Option<&'text str> {
    let mut lines = outline::text_of(statement, text).lines();
    let (first, second) = (lines.next()?, lines.next()?);
    if first.trim_end().ends_with(['{', '"']) {
        return None;
    }
    let leading = &second[..second.len() - second.trim_start().len()];
    deeper(leading, indentation(statement, text))
}

/// The narrowest usual limit that all but a few lines keep to. A short file says too little.
fn line_width(text: &str) -> usize {
    let mut widths: Vec<usize> = text.lines().map(|line| line.chars().count()).collect();
    widths.sort_unstable();
    let widest = widths.get(widths.len() * 99 / 100).copied().unwrap_or(0);
    let at_least = if widths.len() < 100 { 100 } else { 80 };
    USUAL_LINE_WIDTHS
        .into_iter()
        .find(|limit| *limit >= widest.max(at_least))
        .unwrap_or(USUAL_LINE_WIDTHS[USUAL_LINE_WIDTHS.len() - 1])
}

fn most<T>(items: &[T], holds: impl Fn(&T) -> bool) -> bool {
    items.iter().filter(|item| holds(item)).count() * 2 > items.len()
}

pub(super) fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::new();
    for item in items {
        *counts.entry(item).or_insert(0_usize) += 1;
    }
    let winner = counts.into_iter().max_by_key(|(_, count)| *count);
    winner.map(|(item, _)| item)
}
