//! The one printer: a sketch and its checks as a Java method in the style of the class it joins.

mod assertions;
mod dialect;
mod expressions;
mod names;
mod variables;
mod wrap;

use std::collections::BTreeSet;
use std::sync::Arc;

use self::assertions::Assertions;
use self::dialect::Dialect;
use self::expressions::{Expressions, OPENS_RESOURCE};
use self::names::{FileNames, Names};
use super::{Access, Check, Expected, Framework, HostClass, Sketch, Type};
use crate::syntax::{HouseStyle, Import, Source};

/// A longer test is set in paragraphs even where the class has no such habit.
const MOST_STATEMENTS_IN_A_BLOCK: usize = 4;

/// A test source that is gaining tests. It remembers the imports that they took, so that any
/// subset of them can be added together.
pub struct Page {
    names: FileNames,
    /// The language level.
    release: u32,
    delta: f64,
}

pub struct Printed {
    pub text: String,
    pub imports: Vec<Import>,
}

impl Page {
    pub fn new(source: &Source, release: u32, delta: f64) -> Self {
        Self {
            names: FileNames::of(source),
            release,
            delta,
        }
    }

    /// Whether the file already means something by this name, which a new method would hide.
    pub fn uses(&self, name: &str) -> bool {
        self.names.uses(name)
    }

    pub fn print(
        &mut self,
        sketch: &Sketch,
        checks: &[Check],
        name: &str,
        target: &Arc<HostClass>,
        style: &HouseStyle,
    ) -> Printed {
        let dialect = Dialect::of(target, &sketch.host.declaring, self.release);
        let mut names = Names::new(&mut self.names, &target.class);
        let (paragraphs, catches) = {
            let expressions = Expressions::new(sketch, checks, &mut names, style);
            Assertions::new(expressions, &dialect, self.delta).body(checks)
        };
        let throws = throws_clause(sketch, checks, catches.as_ref(), &mut names);

        let mut lines = Vec::new();
        let annotation = match target.framework {
            Framework::Junit3 => None,
            Framework::Junit4 => Some("org.junit.Test"),
            Framework::Jupiter => Some("org.junit.jupiter.api.Test"),
        };
        lines.extend(annotation.map(|it| format!("@{}", names.of(&Type::new(it)))));
        let modifiers = match target.framework {
            Framework::Jupiter => &style.test_modifiers,
            _ => "public ",
        };
        let header = format!("{modifiers}void {name}(){throws}");
        match style.brace_on_own_line {
            true => lines.extend([header, "{".to_owned()]),
            false => lines.push(format!("{header} {{")),
        }
        lines.extend(laid_out(
            &paragraphs,
            1 + target.class.matches('$').count(),
            style,
        ));
        Printed {
            text: lines.join("\n"),
            imports: names.into_imports(),
        }
    }
}

/// The lines of a method's body and its closing brace, for a method that stands `nesting` levels deep.
fn laid_out(paragraphs: &[Vec<String>], nesting: usize, style: &HouseStyle) -> Vec<String> {
    let statements: usize = paragraphs.iter().map(Vec::len).sum();
    let is_spaced = style.blank_lines || statements > MOST_STATEMENTS_IN_A_BLOCK;
    let mut lines: Vec<String> = Vec::new();
    let mut depth = 1;
    for paragraph in paragraphs {
        if is_spaced && lines.last().is_some_and(|it| !it.ends_with('{')) {
            lines.push(String::new());
        }
        for statement in paragraph {
            let pieces = statement
                .lines()
                .flat_map(|line| wrap::wrapped(line, nesting + depth, style));
            lines.extend(pieces.map(|piece| style.indent.repeat(depth) + &piece));
            depth += usize::from(statement.starts_with(OPENS_RESOURCE) && statement.ends_with('{'));
        }
    }
    lines.extend(
        (0..depth)
            .rev()
            .map(|depth| style.indent.repeat(depth) + "}"),
    );
    lines
}

/// The checked exceptions that can leave the method. `catches` is what the last step is wrapped in.
fn throws_clause(
    sketch: &Sketch,
    checks: &[Check],
    catches: Option<&assertions::Catches>,
    names: &mut Names,
) -> String {
    let mut thrown: BTreeSet<&Type> = BTreeSet::new();
    for step in &sketch.steps[..sketch.last()] {
        thrown.extend(step.checked_exceptions());
    }
    let opened = &sketch.steps[..sketch.steps.len() - usize::from(catches.is_some())];
    thrown.extend(
        opened
            .iter()
            .flat_map(|step| step.closing_throws.iter().flatten()),
    );
    let is_caught = |ty: &&Type| match catches {
        Some(assertions::Catches::Everything) => true,
        Some(assertions::Catches::Expected) => checks
            .iter()
            .any(|it| it.expected == Expected::Thrown((*ty).clone())),
        None => false,
    };
    thrown.extend(
        sketch
            .last_step()
            .checked_exceptions()
            .iter()
            .filter(|ty| !is_caught(ty)),
    );
    for access in checks.iter().flat_map(|check| &check.path) {
        if let Access::Call { throws, .. } = access {
            thrown.extend(throws);
        }
    }
    let throwable = thrown.iter().find(|ty| ty.is("java.lang.Throwable"));
    match (thrown.first(), thrown.len(), throwable) {
        (None, ..) => String::new(),
        (_, _, Some(only)) | (Some(only), 1, _) => format!(" throws {}", names.of(only)),
        _ => " throws Exception".to_owned(),
    }
}
