//! The last step and its checks, in the words of the class's own libraries.

mod exceptions;
mod fluent;
mod mocks;

use self::exceptions::Throwing;
use super::dialect::{Dialect, Library};
use super::expressions::Expressions;
use crate::sketch::{Access, Check, Expected, Framework, Literal, Op, Subject, Type};

/// A longer call gets a statement of its own rather than a place inside its assertion.
const LONGEST_INLINE_CALL: usize = 60;

/// What the code around a throwing last step lets no further.
pub enum Catches {
    Everything,
    Expected,
    /// Nothing: the exception leaves the method, whose annotation expects it.
    ByAnnotation(Type),
    /// The same, but a rule expects it.
    ByRule,
}

pub struct Assertions<'a, 'n> {
    code: Expressions<'a, 'n>,
    dialect: &'a Dialect<'a>,
    delta: f64,
}

impl<'a, 'n> Assertions<'a, 'n> {
    pub fn new(code: Expressions<'a, 'n>, dialect: &'a Dialect<'a>, delta: f64) -> Self {
        Self {
            code,
            dialect,
            delta,
        }
    }

    /// The statements in paragraphs: arrange, act, assert.
    pub fn body(mut self, checks: &[Check]) -> (Vec<Vec<String>>, Option<Catches>) {
        let last = self.code.sketch.last();
        let mut arrange = self.code.arrangement();
        let (of_result, mut others): (Vec<&Check>, Vec<&Check>) = checks
            .iter()
            .partition(|it| it.subject == Subject::Step(last));
        others.sort_by_key(|it| it.interaction().is_some());
        let mut act = Vec::new();
        let mut assert = Vec::new();
        let mut catches = None;
        if let Some(Expected::Thrown(exception)) = of_result.first().map(|it| &it.expected) {
            let (statements, caught) = self.throwing(&Throwing {
                exception,
                details: &of_result[1..],
                is_followed: !others.is_empty(),
            });
            (assert, catches) = (statements, Some(caught));
        } else {
            let is_new = matches!(self.code.sketch.last_step().op, Op::New { .. });
            let is_resource = self.code.sketch.last_step().closing_throws.is_some();
            let inline = !is_resource
                && of_result.len() == 1
                && others.is_empty()
                && of_result[0].path.len() <= usize::from(!is_new)
                && self.code.written_out(last).len() <= LONGEST_INLINE_CALL;
            if !inline {
                if is_resource || checks.iter().any(|it| it.mentions(last)) {
                    self.code.name_the_result();
                }
                let paragraph = if is_new { &mut arrange } else { &mut act };
                paragraph.push(self.code.statement(last));
            }
            assert.extend(of_result.iter().map(|check| self.assertion(check)));
        }
        assert.extend(others.iter().map(|check| self.assertion(check)));
        let paragraphs = [arrange, act, assert]
            .into_iter()
            .filter(|it| !it.is_empty());
        (paragraphs.collect(), catches)
    }

    fn entry(&mut self, library: Library, method: &str) -> String {
        self.dialect.entry(library, method, self.code.names)
    }

    fn assertion(&mut self, check: &Check) -> String {
        let text = match (check.interaction(), self.dialect.library) {
            (Some((interaction, times)), _) => self.verification(check, interaction, times),
            (_, library @ (Library::AssertJ | Library::Truth)) => self.fluent(library, check),
            (_, Library::Hamcrest) => self.hamcrest(check).unwrap_or_else(|| self.plain(check)),
            _ => self.plain(check),
        };
        text + ";"
    }

    /// The delta, if the check is of a finite floating-point value that its static type shows as such.
    fn tolerance(&self, check: &Check) -> Option<String> {
        let literal = check.expected.literal()?;
        literal
            .decimal()
            .filter(|it| it.is_finite() && check.ty.primitive().is_some())?;
        Some(
            literal
                .with_decimal(self.delta)?
                .source(&mut |_| String::new()),
        )
    }

    fn whole(&mut self, check: &Check) -> String {
        self.whole_of(&check.expected, &check.ty)
    }

    /// An expected value as one expression, even if it is the elements of an array or a list.
    fn whole_of(&mut self, expected: &Expected, ty: &Type) -> String {
        let elements = self.code.expected(expected);
        let Expected::Elements(each) = expected else {
            return elements;
        };
        if ty.is_array() {
            return format!(
                "new {} {}",
                self.code.names.of(ty),
                self.code.braced(&elements)
            );
        }
        let (class, method) = match each.len() {
            _ if self.dialect.release >= 9 && !each.contains(&Expected::Literal(Literal::Null)) => {
                ("List", "of")
            }
            0 => ("Collections", "emptyList"),
            1 => ("Collections", "singletonList"),
            _ => ("Arrays", "asList"),
        };
        let class = self
            .code
            .names
            .of(&Type::new(&format!("java.util.{class}")));
        format!("{class}.{method}({elements})")
    }

    /// In the words of JUnit, or of TestNG, which puts the actual value first.
    fn plain(&mut self, check: &Check) -> String {
        let library = self.dialect.plain_library();
        let actual = self.code.actual(check, check.path.len());
        let mut expected = self.whole(check);
        let tolerance = self.tolerance(check);
        if check.ty.is_boxed()
            && tolerance.is_none()
            && !self.dialect.compares_primitives_with_boxes()
        {
            expected = format!("{}.valueOf({expected})", check.ty.simple_name());
        }
        let pair = match library {
            Library::TestNg => format!("{actual}, {expected}"),
            _ => format!("{expected}, {actual}"),
        };
        let is_decimal = matches!(check.ty.class(), "float" | "double");
        let (method, arguments) = match (&check.expected, truth_value(check)) {
            (_, Some(true)) => ("assertTrue", actual),
            (_, Some(false)) => ("assertFalse", actual),
            (Expected::Literal(Literal::Null), _) => ("assertNull", actual),
            (Expected::Same(_), _) => ("assertSame", pair),
            (Expected::Elements(_), _) if check.ty.is_array() => self.of_arrays(check, pair),
            _ => match tolerance {
                Some(delta) => ("assertEquals", format!("{pair}, {delta}")),
                None if is_decimal => ("assertEquals", format!("{pair}, 0")),
                None => ("assertEquals", pair),
            },
        };
        format!("{}({arguments})", self.entry(library, method))
    }

    /// The method that compares two arrays, and its arguments.
    fn of_arrays(&mut self, check: &Check, pair: String) -> (&'static str, String) {
        if self.dialect.framework == Framework::Junit3 {
            let arrays = self.code.names.of(&Type::new("java.util.Arrays"));
            return ("assertTrue", format!("{arrays}.equals({pair})"));
        }
        let method = match self.dialect.plain_library() {
            Library::TestNg => "assertEquals",
            _ => "assertArrayEquals",
        };
        match check.ty.class() {
            "float" => (method, format!("{pair}, {:?}f", self.delta)),
            "double" => (method, format!("{pair}, {:?}", self.delta)),
            _ => (method, pair),
        }
    }

    /// None for a floating-point value, unless the class is known to have a matcher for one.
    fn hamcrest(&mut self, check: &Check) -> Option<String> {
        let dialect = self.dialect;
        let count = |matcher| dialect.count(Library::Matchers, matcher);
        let has_all_matchers = dialect
            .owner(Library::Matchers, "closeTo")
            .ends_with(".Matchers");
        let mut links = check.path.len();
        let (matcher, argument) = match (&check.expected, self.tolerance(check)) {
            (_, Some(delta)) if has_all_matchers && check.ty.primitive() == Some("double") => {
                ("closeTo", format!("{}, {delta}", self.whole(check)))
            }
            _ if matches!(check.ty.class(), "float" | "double") => return None,
            (Expected::Literal(Literal::Null), _) => ("nullValue", String::new()),
            (Expected::Same(_), _) => ("sameInstance", self.whole(check)),
            (Expected::Elements(each), _) if has_all_matchers && can_list(check, each) => {
                ("contains", self.code.expected(&check.expected))
            }
            _ if count("hasSize") > 0
                && is_count(check)
                && check.last_name() == "size"
                && !self.may_be_of_a_map(check) =>
            {
                links -= 1;
                ("hasSize", self.whole(check))
            }
            (Expected::Literal(Literal::Class(_)), _) => ("equalTo", self.whole(check)),
            _ if count("equalTo") > count("is")
                || count("is") == 0 && !self.code.names.is_known("is") =>
            {
                ("equalTo", self.whole(check))
            }
            _ => ("is", self.whole(check)),
        };
        let matcher = match count(matcher) == 0 && self.code.names.is_known(matcher) {
            // It is imported from the class that makes it, such as `org.hamcrest.core.Is`.
            true if ["is", "equalTo"].contains(&matcher) => matcher.to_owned(),
            _ => self.entry(Library::Matchers, matcher),
        };
        let entry = self.entry(Library::Hamcrest, "assertThat");
        Some(format!(
            "{entry}({}, {matcher}({argument}))",
            self.code.actual(check, links)
        ))
    }

    /// Whether a check of a size may be of a map's, for which Hamcrest has another matcher.
    fn may_be_of_a_map(&self, check: &Check) -> bool {
        let ty = match &check.subject {
            Subject::Step(at) => &self.code.sketch.steps[*at].ty,
            Subject::Fixture(fixture) => &fixture.ty,
        };
        check.path.len() > 1 || !ty.is_from_jdk() || ty.simple_name().ends_with("Map")
    }
}

/// The value of a check whose static type is boolean.
fn truth_value(check: &Check) -> Option<bool> {
    match check.expected {
        Expected::Literal(Literal::Boolean(value)) if check.ty.primitive().is_some() => Some(value),
        _ => None,
    }
}

/// Whether the elements of a list can be given as trailing arguments.
fn can_list(check: &Check, elements: &[Expected]) -> bool {
    let lists = [
        "java.util.List",
        "java.util.ArrayList",
        "java.util.Collection",
    ];
    lists.iter().any(|it| check.ty.is(it)) && !is_lone_null(elements)
}

/// It would stand for the whole array of trailing arguments.
fn is_lone_null(elements: &[Expected]) -> bool {
    elements == [Expected::Literal(Literal::Null)]
}

/// Whether a check is of the size of a collection, map or array, and not of a getter that is called so.
fn is_count(check: &Check) -> bool {
    match check.path.last() {
        Some(Access::Call {
            name,
            observer: None,
            ..
        }) => name == "size",
        Some(Access::Length) => true,
        _ => false,
    }
}
