//! Assertions that join the test that they came from, instead of repeating its steps in a new one.
//!
//! All of this goes by the text. Whether the longer test still passes is for the gate to find out.

use std::collections::BTreeMap;

use anyhow::Result;
use tree_sitter::Node;

use super::code::Code;
use super::outline::{self, statements, text_of, tokens};
use super::{Addition, Place, Source};
use crate::failure::Failure;

const ASSERTING_CALLS: [&str; 3] = ["assert", "verify", "then"];

/// For each local of the new test, its name in the old one.
type Renaming<'text> = BTreeMap<&'text str, &'text str>;

impl Source {
    /// `addition` as statements of its host's test `parent`. `None` unless it repeats some of that
    /// test's steps, in order, and then only asserts.
    pub fn inside_test(&self, addition: &Addition, parent: &str) -> Result<Option<Addition>> {
        let Some(test) = self.test_named(&addition.host, parent) else {
            return Ok(None);
        };
        let code = Code::of(addition)?;
        if expects_an_exception(test, self.text())
            || expects_an_exception(code.method()?, code.text())
        {
            return Ok(None);
        }
        let old = statements(test);
        let mut comparison = Comparison {
            new_text: code.text(),
            old_text: self.text(),
            old: &old,
            renaming: Renaming::new(),
        };
        let new = statements(code.method()?);
        let Some((added, anchor)) = comparison.split(&new) else {
            return Ok(None);
        };
        let lines: Vec<String> = added.iter().map(|it| comparison.rewritten(*it)).collect();
        let is_equal = |it: &&Node| tokens(**it, self.text()) == tokens(old[anchor], self.text());
        let placed = Addition {
            name: parent.to_owned(),
            after: None,
            imports: addition.imports_used_by(&Code::of_statements(&lines.join("\n"))?)?,
            text: lines.join("\n"),
            place: Place::InTest {
                follows: text_of(old[anchor], self.text()).replace('\r', ""),
                occurrence: old[..anchor].iter().filter(is_equal).count(),
            },
            ..addition.clone()
        };
        let fits = self.added_statements(&placed)?.is_none() && self.with(&[&placed]).is_ok();
        Ok(fits.then_some(placed))
    }

    /// The row that the statements go before, and their indentation.
    pub(super) fn place_in_test(&self, addition: &Addition) -> Result<(usize, String)> {
        let name = &addition.name;
        let refuse = |cause: String| {
            Failure::usage(
                cause,
                "Run caseharden again, so that it writes the test for the file as it is now.",
            )
        };
        let test = self.test_named(&addition.host, name);
        let test = test.ok_or_else(|| refuse(format!("the test {name} is gone")))?;
        let anchor = self.anchor_in(test, addition)?;
        let anchor = anchor.map(|at| statements(test)[at]).ok_or_else(|| {
            refuse(format!(
                "{name} no longer has the statement that the new lines follow"
            ))
        })?;
        let siblings = anchor.parent().map(outline::children).unwrap_or_default();
        let index = siblings.iter().position(|it| *it == anchor);
        let row = index.and_then(|index| outline::free_row_after(&siblings, index));
        let row = row.ok_or_else(|| refuse(format!("no line is free inside {name}")))?;
        Ok((row, outline::indentation(anchor, self.text()).to_owned()))
    }

    /// The addition's statements, if they stand among the assertions that follow their anchor. A
    /// test that was renamed is known by them.
    pub(super) fn added_statements(&self, addition: &Addition) -> Result<Option<Vec<Node<'_>>>> {
        let code = Code::of_statements(&self.as_written(&addition.text))?;
        let wanted = statements(code.method()?);
        let tests = match self.test_named(&addition.host, &addition.name) {
            Some(test) => vec![test],
            None => (self.declaration(&addition.host).into_iter())
                .flat_map(|host| outline::tests(host, self.text()))
                .collect(),
        };
        for test in tests {
            let Some(anchor) = self.anchor_in(test, addition)? else {
                continue;
            };
            let following = statements(test).into_iter().skip(anchor + 1);
            let assertions: Vec<Node> = following
                .take_while(|it| is_assertion(*it, self.text()))
                .collect();
            let is_ours = |run: &&[Node]| {
                let mut pairs = run.iter().zip(&wanted);
                pairs.all(|(old, new)| tokens(*old, self.text()) == tokens(*new, code.text()))
            };
            if let Some(run) = assertions.windows(wanted.len().max(1)).find(is_ours) {
                return Ok(Some(run.to_vec()));
            }
        }
        Ok(None)
    }

    fn anchor_in(&self, test: Node, addition: &Addition) -> Result<Option<usize>> {
        let Place::InTest {
            follows,
            occurrence,
        } = &addition.place
        else {
            return Ok(None);
        };
        let code = Code::of_statements(follows)?;
        let wanted = statements(code.method()?);
        let wanted = wanted.first().map(|it| tokens(*it, code.text()));
        let all = statements(test).into_iter().enumerate();
        let mut equal = all.filter(|(_, it)| Some(tokens(*it, self.text())) == wanted);
        Ok(equal.nth(*occurrence).map(|(at, _)| at))
    }

    /// `None` also for a name that several tests share.
    fn test_named(&self, host: &str, name: &str) -> Option<Node<'_>> {
        let mut tests = outline::tests(self.declaration(host)?, self.text());
        tests.retain(|test| outline::name_of(*test, self.text()) == name);
        tests.pop().filter(|_| tests.is_empty())
    }
}

/// A new test held against the statements of an old one.
struct Comparison<'a> {
    new_text: &'a str,
    old_text: &'a str,
    old: &'a [Node<'a>],
    renaming: Renaming<'a>,
}

impl<'a> Comparison<'a> {
    /// The new test's own assertions, and the position of the old statement that they can follow.
    fn split<'new>(&mut self, new: &'new [Node<'a>]) -> Option<(&'new [Node<'a>], usize)> {
        let (mut repeated, mut anchor) = (0, None);
        for statement in new {
            let start = anchor.map_or(0, |at| at + 1);
            let Some(at) = (start..self.old.len()).find(|at| self.repeats(*statement, *at)) else {
                break;
            };
            if let (Some(new), Some(old)) = (declarator(*statement), declarator(self.old[at])) {
                let old = outline::name_of(old, self.old_text);
                (self.renaming).insert(outline::name_of(new, self.new_text), old);
            }
            (repeated, anchor) = (repeated + 1, Some(at));
        }
        let added = &new[repeated..];
        if added.is_empty() || !added.iter().all(|it| is_assertion(*it, self.new_text)) {
            return None;
        }
        for call in added.iter().flat_map(|it| input_calls(*it, self.new_text)) {
            let call_tokens = self.tokens(call);
            let start = anchor.unwrap_or(0);
            let mut positions = (start..self.old.len()).chain(0..start);
            match positions.find(|at| self.holds(*at, &call_tokens)) {
                Some(at) => anchor = anchor.max(Some(at)),
                None if self.has_other_inputs_for(call) => return None,
                None => {}
            }
        }
        // The new assertions go after those that look at the same state.
        let anchor = anchor?;
        let only_observes = |it: &&Node| {
            is_assertion(**it, self.old_text) && input_calls(**it, self.old_text).is_empty()
        };
        let observers = self.old[anchor + 1..].iter().take_while(only_observes);
        Some((added, anchor + observers.count()))
    }

    fn repeats(&self, statement: Node, at: usize) -> bool {
        let value = |it| declarator(it)?.child_by_field_name("value");
        match (value(statement), statement.named_child(0)) {
            (Some(new), _) => value(self.old[at])
                .is_some_and(|old| tokens(old, self.old_text) == self.tokens(new)),
            (_, Some(expression)) if statement.kind() == "expression_statement" => {
                self.holds(at, &self.tokens(expression))
            }
            _ => tokens(self.old[at], self.old_text) == self.tokens(statement),
        }
    }

    /// Whether an old statement that is no loop, branch or `try` holds these tokens.
    fn holds(&self, at: usize, wanted: &[&str]) -> bool {
        let statement = self.old[at];
        matches!(
            statement.kind(),
            "expression_statement" | "local_variable_declaration"
        ) && (tokens(statement, self.old_text).windows(wanted.len())).any(|run| run == wanted)
    }

    fn has_other_inputs_for(&self, call: Node) -> bool {
        let mut calls = (self.old.iter()).flat_map(|it| input_calls(*it, self.old_text));
        // A constructor may well be there for the expected value.
        call.kind() == "method_invocation"
            && calls.any(|old| callee(old, self.old_text) == callee(call, self.new_text))
    }

    /// With the old test's names for the locals.
    fn tokens(&self, node: Node) -> Vec<&'a str> {
        outline::leaves(node).map(|it| self.word(it)).collect()
    }

    fn word(&self, token: Node) -> &'a str {
        let word = text_of(token, self.new_text);
        let local = self.renaming.get(word);
        local
            .filter(|_| outline::is_variable(token))
            .unwrap_or(&word)
    }

    fn rewritten(&self, statement: Node) -> String {
        let start = statement.start_byte();
        let words = outline::leaves(statement).map(|it| {
            (
                it.start_byte() - start..it.end_byte() - start,
                self.word(it),
            )
        });
        let text = outline::replaced(text_of(statement, self.new_text), words);
        outline::dedented(&text, outline::indentation(statement, self.new_text))
    }
}

fn declarator(statement: Node<'_>) -> Option<Node<'_>> {
    statement.child_by_field_name("declarator")
}

fn callee<'text>(call: Node, text: &'text str) -> &'text str {
    let name = call.child_by_field_name("name");
    name.or(call.child_by_field_name("type"))
        .map_or("", |it| text_of(it, text))
}

/// A statement's outermost call, the call that this is made on, and so on.
fn chain(statement: Node<'_>) -> Vec<Node<'_>> {
    let outermost = match statement.kind() {
        "expression_statement" => statement.named_child(0),
        _ => declarator(statement).and_then(|it| it.child_by_field_name("value")),
    };
    std::iter::successors(outermost, |call| call.child_by_field_name("object"))
        .filter(|it| it.kind() == "method_invocation")
        .collect()
}

fn is_assertion(statement: Node, text: &str) -> bool {
    chain(statement).last().is_some_and(|first| {
        let name = callee(*first, text);
        ASSERTING_CALLS.iter().any(|start| name.starts_with(start))
    })
}

/// The calls with arguments in a statement, but for those that do the asserting.
fn input_calls<'tree>(statement: Node<'tree>, text: &str) -> Vec<Node<'tree>> {
    let asserting = match is_assertion(statement, text) {
        true => chain(statement),
        false => Vec::new(),
    };
    let has_arguments = |node: &Node| {
        let arguments = node.child_by_field_name("arguments");
        arguments.is_some_and(|it| it.named_child_count() > 0)
    };
    outline::descendants(statement)
        .filter(|node| has_arguments(node) && !asserting.contains(node))
        .collect()
}

/// Lines after the one that throws would never run.
fn expects_an_exception(test: Node, text: &str) -> bool {
    let mut words = outline::modifiers(test).flat_map(|it| tokens(it, text));
    words.any(|word| word.starts_with("expected"))
}
