//! The last step and its checks, in the words of JUnit, AssertJ, Truth or Hamcrest.

use super::dialect::{Dialect, Library};
use super::expressions::Expressions;
use crate::sketch::{Access, Check, Expected, Framework, Literal, Op, Subject, Type};

/// A longer call gets a statement of its own rather than a place inside its assertion.
const LONGEST_INLINE_CALL: usize = 60;

/// What the code around a throwing last step lets no further.
pub enum Catches {
    Everything,
    Expected,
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
        let (of_result, others): (Vec<&Check>, Vec<&Check>) = checks
            .iter()
            .partition(|it| it.subject == Subject::Step(last));
        let mut act = Vec::new();
        let mut assert = Vec::new();
        let mut catches = None;
        if let Some(Expected::Thrown(exception)) = of_result.first().map(|it| &it.expected) {
            catches = Some(self.throwing(exception, &of_result[1..], &mut assert));
        } else {
            let is_new = matches!(self.code.sketch.last_step().op, Op::New { .. });
            let is_resource = self.code.sketch.last_step().closing_throws.is_some();
            let inline = !is_resource
                && of_result.len() == 1
                && others.is_empty()
                && of_result[0].path.len() <= usize::from(!is_new)
                && self.code.written_out(last).len() <= LONGEST_INLINE_CALL;
            if !inline {
                if is_resource || !of_result.is_empty() {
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

    fn throwing(
        &mut self,
        exception: &Type,
        details: &[&Check],
        statements: &mut Vec<String>,
    ) -> Catches {
        let last = self.code.sketch.last();
        let call = self.code.written_out(last);
        let class = self.code.names.of(exception);
        let only_message = details.iter().all(|it| {
            it.path.len() == 1 && it.last_name() == "getMessage" && !it.expected.texts().is_empty()
        });
        if self.dialect.library == Library::AssertJ && self.dialect.has_lambdas() && only_message {
            let by_type = self.dialect.count("assertThatExceptionOfType")
                > self.dialect.count("assertThatThrownBy");
            let mut chain = match by_type {
                true => vec![
                    format!(
                        "{}({class}.class)",
                        self.entry(Library::AssertJ, "assertThatExceptionOfType")
                    ),
                    format!(".isThrownBy(() -> {call})"),
                ],
                false => vec![
                    format!(
                        "{}(() -> {call})",
                        self.entry(Library::AssertJ, "assertThatThrownBy")
                    ),
                    format!(".isInstanceOf({class}.class)"),
                ],
            };
            let verb = if by_type { "withMessage" } else { "hasMessage" };
            chain.extend(
                details
                    .iter()
                    .map(|it| format!(".{verb}({})", self.code.expected(&it.expected))),
            );
            statements.push(chain.join(&format!("\n{}", self.code.style.continuation)) + ";");
            return Catches::Everything;
        }
        let wish = if self.dialect.can_assert_throws() || !details.is_empty() {
            "exception"
        } else {
            "expected"
        };
        let variable = self
            .code
            .variables
            .fresh(&[wish.to_owned(), "thrown".to_owned()]);
        self.code.variables.names[last] = Some(variable.clone());
        let checks: Vec<String> = details.iter().map(|check| self.assertion(check)).collect();
        if self.dialect.can_assert_throws() {
            let assertion = format!(
                "{}({class}.class, () -> {call})",
                self.entry(Library::JUnit, "assertThrows")
            );
            statements.push(match checks.is_empty() {
                true => assertion + ";",
                false => self.code.declaration(
                    exception,
                    self.code.style.var_locals,
                    &variable,
                    &assertion,
                ),
            });
            statements.extend(checks);
            return Catches::Everything;
        }
        let indent = &self.code.style.indent;
        let handler = match checks.is_empty() {
            true => "// This is the expected outcome.".to_owned(),
            false => checks.join(&format!("\n{indent}")),
        };
        let fail = self.entry(Library::JUnit, "fail");
        let simple = exception.simple_name();
        statements.push(format!(
            "try {{\n{indent}{call};\n{indent}{fail}(\"Expected {simple}\");\n}} catch ({class} {variable}) {{\n{indent}{handler}\n}}"
        ));
        Catches::Expected
    }

    fn assertion(&mut self, check: &Check) -> String {
        let is_decimal = matches!(check.ty.class(), "float" | "double");
        let text = match self.dialect.library {
            Library::AssertJ => self.assertj(check),
            Library::Truth => self.truth(check),
            Library::Hamcrest if !is_decimal => self.hamcrest(check),
            _ => self.junit(check),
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

    /// The value of a check whose static type is boolean.
    fn truth_value(check: &Check) -> Option<bool> {
        match check.expected {
            Expected::Literal(Literal::Boolean(value)) if check.ty.primitive().is_some() => {
                Some(value)
            }
            _ => None,
        }
    }

    /// Elements as one expression of the checked value's own kind.
    fn whole(&mut self, check: &Check) -> String {
        let elements = self.code.expected(&check.expected);
        let Expected::Elements(each) = &check.expected else {
            return elements;
        };
        if check.ty.is_array() {
            return format!(
                "new {} {}",
                self.code.names.of(&check.ty),
                self.code.braced(&elements)
            );
        }
        let (class, method) = match each.len() {
            _ if self.dialect.release >= 9 && !each.contains(&Expected::Literal(Literal::Null)) => {
                ("List", "of")
            }
            1 => ("Collections", "singletonList"),
            _ => ("Arrays", "asList"),
        };
        let class = self
            .code
            .names
            .of(&Type::new(&format!("java.util.{class}")));
        format!("{class}.{method}({elements})")
    }

    fn junit(&mut self, check: &Check) -> String {
        let actual = self.code.actual(check, check.path.len());
        let expected = self.whole(check);
        let is_decimal = matches!(check.ty.class(), "float" | "double");
        let delta = format!("{:?}", self.delta);
        let (method, arguments) = match (&check.expected, Self::truth_value(check)) {
            (_, Some(true)) => ("assertTrue", actual),
            (_, Some(false)) => ("assertFalse", actual),
            (Expected::Literal(Literal::Null), _) => ("assertNull", actual),

            (Expected::Same(_), _) => ("assertSame", format!("{expected}, {actual}")),
            (Expected::Elements(_), _) if check.ty.is_array() => match self.dialect.framework {
                Framework::Junit3 => {
                    let arrays = self.code.names.of(&Type::new("java.util.Arrays"));
                    (
                        "assertTrue",
                        format!("{arrays}.equals({expected}, {actual})"),
                    )
                }
                _ if check.ty.class() == "float" => (
                    "assertArrayEquals",
                    format!("{expected}, {actual}, {delta}f"),
                ),
                _ if is_decimal => (
                    "assertArrayEquals",
                    format!("{expected}, {actual}, {delta}"),
                ),
                _ => ("assertArrayEquals", format!("{expected}, {actual}")),
            },
            _ => match self.tolerance(check) {
                Some(delta) => ("assertEquals", format!("{expected}, {actual}, {delta}")),
                None if is_decimal => ("assertEquals", format!("{expected}, {actual}, 0")),
                // Before Jupiter, a primitive against its box fits two overloads.
                None if check.ty.is_boxed() && self.dialect.framework != Framework::Jupiter => (
                    "assertEquals",
                    format!("{}.valueOf({expected}), {actual}", check.ty.simple_name()),
                ),
                None => ("assertEquals", format!("{expected}, {actual}")),
            },
        };
        format!("{}({arguments})", self.entry(Library::JUnit, method))
    }

    fn assertj(&mut self, check: &Check) -> String {
        let expected = self.code.expected(&check.expected);
        let is_sequence = check.ty.is_array() || check.ty.is("java.util.List");
        let mut links = check.path.len();
        let claim = match &check.expected {
            Expected::Literal(Literal::String(_)) if check.last_name() == "toString" => {
                links -= 1;
                format!("hasToString({expected})")
            }
            Expected::Literal(Literal::String(text))
                if text.is_empty() && check.ty.is("java.lang.String") =>
            {
                "isEmpty()".to_owned()
            }
            Expected::Literal(count) if is_count(check) => {
                links -= 1;
                match count.integer() {
                    Some(0) => "isEmpty()".to_owned(),
                    _ => format!("hasSize({expected})"),
                }
            }
            Expected::Same(_) => format!("isSameAs({expected})"),
            Expected::Elements(_) if is_sequence && expected != "null" => {
                format!("containsExactly({expected})")
            }
            _ => match self.tolerance(check) {
                Some(delta) => format!(
                    "isCloseTo({expected}, {}({delta}))",
                    self.entry(Library::AssertJ, "within")
                ),
                None if expected.ends_with(".NaN") && check.ty.primitive().is_some() => {
                    "isNaN()".to_owned()
                }
                None => self.fluent_claim(check),
            },
        };
        format!(
            "{}({}).{claim}",
            self.entry(Library::AssertJ, "assertThat"),
            self.code.actual(check, links)
        )
    }

    fn truth(&mut self, check: &Check) -> String {
        let expected = self.code.expected(&check.expected);
        let claim = match (&check.expected, self.tolerance(check)) {
            (_, Some(delta)) => format!("isWithin({delta}).of({expected})"),
            (Expected::Same(_), _) => format!("isSameInstanceAs({expected})"),
            (Expected::Elements(_), _) if check.ty.is("java.util.List") && expected != "null" => {
                format!("containsExactly({expected}).inOrder()")
            }
            _ => self.fluent_claim(check),
        };
        format!(
            "{}({}).{claim}",
            self.entry(Library::Truth, "assertThat"),
            self.code.actual(check, check.path.len())
        )
    }

    /// What AssertJ and Truth say alike.
    fn fluent_claim(&mut self, check: &Check) -> String {
        match (&check.expected, Self::truth_value(check)) {
            (_, Some(true)) => "isTrue()".to_owned(),
            (_, Some(false)) => "isFalse()".to_owned(),
            (Expected::Literal(Literal::Null), _) => "isNull()".to_owned(),

            _ => format!("isEqualTo({})", self.whole(check)),
        }
    }

    fn hamcrest(&mut self, check: &Check) -> String {
        let (matcher, argument) = match &check.expected {
            Expected::Literal(Literal::Null) => ("nullValue", String::new()),

            Expected::Same(_) => ("sameInstance", self.whole(check)),
            _ if self.code.names.is_known("is")
                && !matches!(check.expected, Expected::Literal(Literal::Class(_))) =>
            {
                ("is", self.whole(check))
            }
            _ => ("equalTo", self.whole(check)),
        };
        let matcher = match self.code.names.is_known(matcher) {
            true => matcher.to_owned(),
            false => self.code.names.member("org.hamcrest.CoreMatchers", matcher),
        };
        let actual = self.code.actual(check, check.path.len());
        format!(
            "{}({actual}, {matcher}({argument}))",
            self.entry(Library::Hamcrest, "assertThat")
        )
    }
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
