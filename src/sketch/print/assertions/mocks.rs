//! The calls that a mock received, in the words of Mockito.

use super::Assertions;
use crate::sketch::check::{Argument, Interaction};
use crate::sketch::print::dialect::Library;
use crate::sketch::print::variables::capitalised;
use crate::sketch::{Check, Expected, Literal, Type};

impl Assertions<'_, '_> {
    pub(super) fn verification(
        &mut self,
        check: &Check,
        interaction: &Interaction,
        times: i64,
    ) -> String {
        let mock = self.code.actual(check, 0);
        let count = |method| self.dialect.count(Library::Mockito, method);
        let says_then = (count("then"), count("given")) > (count("verify"), count("when"));
        let Some(method) = &interaction.method else {
            return match says_then {
                true => format!(
                    "{}({mock}).shouldHaveNoInteractions()",
                    self.mockito("then")
                ),
                false => format!("{}({mock})", self.mockito("verifyNoInteractions")),
            };
        };
        let mode = match times {
            0 => Some(format!("{}()", self.mockito("never"))),
            1 => None,
            _ => Some(format!("{}({times})", self.mockito("times"))),
        };
        let start = match (says_then, mode) {
            (true, mode) => format!(
                "{}({mock}).should({})",
                self.mockito("then"),
                mode.unwrap_or_default()
            ),
            (false, Some(mode)) => format!("{}({mock}, {mode})", self.mockito("verify")),
            (false, None) => format!("{}({mock})", self.mockito("verify")),
        };
        // Mockito wants a matcher for every argument, or for none.
        let as_matchers = interaction.values().count() < interaction.arguments.len();
        let arguments: Vec<String> = (interaction.arguments.iter())
            .map(|argument| self.verified_argument(argument, as_matchers))
            .collect();
        format!("{start}.{method}({})", arguments.join(", "))
    }

    fn mockito(&mut self, method: &str) -> String {
        self.entry(Library::Mockito, method)
    }

    fn verified_argument(&mut self, argument: &Argument, as_matcher: bool) -> String {
        match argument {
            Argument::Equal { expected, ty } if !as_matcher => self.whole_of(expected, ty),
            Argument::Equal {
                expected: Expected::Literal(Literal::Null),
                ..
            } => {
                format!("{}()", self.mockito("isNull"))
            }
            Argument::Equal { expected, ty } => {
                format!("{}({})", self.mockito("eq"), self.whole_of(expected, ty))
            }
            Argument::Any(None) => format!("{}()", self.mockito("any")),
            Argument::Any(Some(ty)) => match own_wildcard(ty) {
                Some(name) => format!("{}()", self.mockito(&format!("any{}", capitalised(name)))),
                None => format!("{}({}.class)", self.mockito("any"), self.code.names.of(ty)),
            },
        }
    }
}

/// The end of the name of the matcher that Mockito has for just this type.
fn own_wildcard(ty: &Type) -> Option<&str> {
    let classes = [
        "java.lang.String",
        "java.util.List",
        "java.util.Set",
        "java.util.Map",
        "java.util.Collection",
    ];
    let named = classes.iter().any(|it| ty.is(it));
    ty.primitive().or(named.then(|| ty.simple_name()))
}
