//! Checks in the words of AssertJ and Truth, which say many things of the whole that others say of
//! a part: its size, its text, what it holds.

use super::{Assertions, can_list, is_count, is_lone_null, truth_value};
use crate::sketch::print::dialect::Library;
use crate::sketch::{Access, Check, Expected, Literal};

impl Assertions<'_, '_> {
    pub(super) fn says_then(&self) -> bool {
        let count = |method| self.dialect.count(Library::AssertJ, method);
        count("then") > count("assertThat")
    }

    pub(super) fn fluent(&mut self, library: Library, check: &Check) -> String {
        let (links, claim) = match self.claim_of_holder(library, check) {
            Some(claim) => (check.path.len() - 1, claim),
            None if library == Library::AssertJ => (check.path.len(), self.assertj_claim(check)),
            None => (check.path.len(), self.truth_claim(check)),
        };
        let says_then = library == Library::AssertJ && self.says_then();
        let entry = self.entry(library, if says_then { "then" } else { "assertThat" });
        format!("{entry}({}).{claim}", self.code.actual(check, links))
    }

    /// The check as a claim about the object to which its last access is made, if there is one.
    fn claim_of_holder(&mut self, library: Library, check: &Check) -> Option<String> {
        let is_assertj = library == Library::AssertJ;
        let literal = check.expected.literal();
        if is_count(check) {
            let is_array = check.path.last() == Some(&Access::Length);
            return Some(match literal?.integer()? {
                0 => "isEmpty()".to_owned(),
                count if is_array && !is_assertj => format!("hasLength({count})"),
                count => format!("hasSize({count})"),
            });
        }
        let Access::Call {
            name,
            argument,
            observer: None,
            ..
        } = check.path.last()?
        else {
            return None;
        };
        let is_one_exact_value = match &check.expected {
            Expected::Literal(literal) => *literal != Literal::Null && literal.decimal().is_none(),
            Expected::Constant { .. } => true,
            _ => false,
        };
        if !is_one_exact_value {
            return None;
        }
        let expected = self.code.expected(&check.expected);
        let argument = argument.as_ref();
        // A list's `get` looks like that of a map with such keys.
        let key = argument.filter(|it| !matches!(it.literal(), Some(Literal::Int(_))));
        Some(match (name.as_str(), truth_value(check)) {
            ("contains", Some(true)) => format!("contains({})", self.code.expected(argument?)),
            ("get", _) if key.is_some() => {
                format!("containsEntry({}, {expected})", self.code.expected(key?))
            }
            ("getMessage", _) if !is_assertj => format!("hasMessageThat().isEqualTo({expected})"),
            // Truth has come to know `Optional` only lately.
            _ if !is_assertj => return None,
            ("getMessage", _) => format!("hasMessage({expected})"),
            ("toString", _) => format!("hasToString({expected})"),
            ("isPresent", Some(true)) => "isPresent()".to_owned(),
            ("isPresent", Some(false)) => "isEmpty()".to_owned(),
            ("get" | "getAsInt" | "getAsLong", _) if argument.is_none() => {
                format!("hasValue({expected})")
            }
            _ => return None,
        })
    }

    fn assertj_claim(&mut self, check: &Check) -> String {
        if let Some(delta) = self.tolerance(check) {
            let within = self.entry(Library::AssertJ, "within");
            return format!("isCloseTo({}, {within}({delta}))", self.whole(check));
        }
        let is_number = check.ty.primitive().is_some_and(|it| it != "char");
        match &check.expected {
            Expected::Literal(it) if is_number && it.integer() == Some(0) => "isZero()".to_owned(),
            Expected::Number { ty, text }
                if check.ty == *ty
                    && ty.is("java.math.BigDecimal")
                    && self.dialect.count_any(&["isEqualByComparingTo"]) > 0 =>
            {
                format!("isEqualByComparingTo(\"{text}\")")
            }
            Expected::Same(_) => format!("isSameAs({})", self.whole(check)),
            Expected::Elements(each)
                if can_list(check, each) || (check.ty.is_array() && !is_lone_null(each)) =>
            {
                format!("containsExactly({})", self.code.expected(&check.expected))
            }
            _ => self.shared_claim(check),
        }
    }

    fn truth_claim(&mut self, check: &Check) -> String {
        if let Some(delta) = self.tolerance(check) {
            return format!("isWithin({delta}).of({})", self.whole(check));
        }
        match &check.expected {
            Expected::Same(_) => format!("isSameInstanceAs({})", self.whole(check)),
            Expected::Elements(each) if can_list(check, each) => {
                let order = if each.len() > 1 { ".inOrder()" } else { "" };
                format!(
                    "containsExactly({}){order}",
                    self.code.expected(&check.expected)
                )
            }
            _ => self.shared_claim(check),
        }
    }

    fn shared_claim(&mut self, check: &Check) -> String {
        let is_nan =
            |it: &Literal| check.ty.primitive().is_some() && it.decimal().is_some_and(f64::is_nan);
        match (check.expected.literal(), truth_value(check)) {
            (_, Some(true)) => "isTrue()".to_owned(),
            (_, Some(false)) => "isFalse()".to_owned(),
            (Some(Literal::Null), _) => "isNull()".to_owned(),
            (Some(Literal::String(text)), _)
                if text.is_empty() && check.ty.is("java.lang.String") =>
            {
                "isEmpty()".to_owned()
            }
            (Some(literal), _) if is_nan(literal) => "isNaN()".to_owned(),
            _ => format!("isEqualTo({})", self.whole(check)),
        }
    }
}
