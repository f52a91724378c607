//! A value that the user suggests for parameters of some name.

use anyhow::Result;
use globset::{GlobBuilder, GlobMatcher};

use crate::failure::Failure;
use crate::sketch::{Literal, Type};

const LONGEST: usize = 2000;

#[derive(Clone, Debug)]
pub struct Hint {
    parameter: GlobMatcher,
    pub value: String,
}

impl Hint {
    /// From `PARAMETER=VALUE`, where the parameter is a glob.
    pub fn parse(text: &str) -> Result<Self> {
        let refuse = |cause: &str| {
            Failure::usage(
                format!("--hint {text:.60} {cause}"),
                "Give a parameter's name, or *, and a value for it, such as --hint 'cron=0 0 * * *'.",
            )
        };
        if text.len() > LONGEST {
            return Err(refuse(&format!("is longer than {LONGEST} bytes")));
        }
        let parts = text
            .split_once('=')
            .filter(|(name, _)| !name.trim().is_empty());
        let (name, value) = parts.ok_or_else(|| refuse("names no parameter"))?;
        let glob = GlobBuilder::new(name.trim()).case_insensitive(true).build();
        Ok(Self {
            parameter: glob
                .map_err(|_| refuse("has a name that is no glob"))?
                .compile_matcher(),
            value: value.to_owned(),
        })
    }

    pub fn text(&self) -> String {
        format!("{}={}", self.parameter.glob(), self.value)
    }

    pub fn is_for(&self, name: &str) -> bool {
        self.parameter.is_match(name)
    }

    /// None if it is for another parameter, or is no value of this type.
    pub(super) fn literal(&self, parameter: &str, ty: &Type) -> Option<Literal> {
        let value = Some(self.value.trim()).filter(|_| self.is_for(parameter))?;
        match ty.primitive() {
            None => ty
                .has_literals()
                .then(|| Literal::String(self.value.clone())),
            Some("boolean") => value.parse().ok().map(Literal::Boolean),
            Some("char") => Some(Literal::Char(
                u32::from(self.value.parse::<char>().ok()?)
                    .try_into()
                    .ok()?,
            )),
            Some("byte") => value.parse().ok().map(Literal::Byte),
            Some("short") => value.parse().ok().map(Literal::Short),
            Some("int") => value.parse().ok().map(Literal::Int),
            Some("long") => value.parse().ok().map(Literal::Long),
            Some("float") => Literal::Float(String::new()).with_decimal(value.parse().ok()?),
            Some(_) => Literal::Double(String::new()).with_decimal(value.parse().ok()?),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hint_serves_the_parameters_that_it_names_and_fits() {
        let literal =
            |hint: &str, name, ty| Hint::parse(hint).unwrap().literal(name, &Type::new(ty));
        let text = Literal::String("a=b ".to_owned());
        assert_eq!(
            literal("*Query=a=b ", "fullquery", "java.lang.String"),
            Some(text)
        );
        assert_eq!(
            literal("pin=4711", "pin", "java.lang.Long"),
            Some(Literal::Long(4711))
        );
        assert_eq!(literal("pin=4711", "pin", "byte"), None);
        assert_eq!(literal("pin=4711", "code", "int"), None);
        assert!(
            ["4711", "=4711", "[=1"]
                .iter()
                .all(|it| Hint::parse(it).is_err())
        );
    }
}
