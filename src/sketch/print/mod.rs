//! The one printer: a sketch and its checks as a Java method in the style of the class it joins.

mod assertions;
mod dialect;
mod expressions;
mod header;
mod names;
mod variables;
mod wrap;

use std::sync::Arc;

use self::assertions::Assertions;
use self::dialect::Dialect;
use self::expressions::{Expressions, OPENS_RESOURCE};
use self::names::{FileNames, Names};
pub use self::variables::decapitalised;
use super::{Check, Framework, HostClass, Sketch};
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

    /// With no checks, the test only makes its last call.
    pub fn print(
        &mut self,
        sketch: &Sketch,
        checks: &[Check],
        name: &str,
        target: &Arc<HostClass>,
        style: &HouseStyle,
    ) -> Printed {
        let dialect = Dialect::of(
            target,
            &sketch.host.declaring,
            sketch.framework(),
            self.release,
        );
        let mut names = Names::new(&mut self.names, &target.class);
        let (paragraphs, catches) = {
            let expressions = Expressions::new(sketch, checks, &mut names, style);
            Assertions::new(expressions, &dialect, self.delta).body(checks)
        };
        let throws = header::throws_clause(sketch, checks, catches.as_ref(), &mut names);

        let mut lines = header::annotations(sketch, catches.as_ref(), &mut names);
        let modifiers = match dialect.framework {
            Framework::Jupiter => &style.test_modifiers,
            _ => "public ",
        };
        let header = format!(
            "{modifiers}void {name}({}){throws}",
            header::parameters(sketch)
        );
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
