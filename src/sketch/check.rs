//! What a test asserts, in no library's words.

use serde::Deserialize;

use super::{Fixture, Literal, Type};

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub subject: Subject,
    /// From the subject to the value that is compared.
    pub path: Vec<Access>,
    /// The static type of that value, erased.
    pub ty: Type,
    pub expected: Expected,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// A step's value or, if the last step throws, its exception.
    Step(usize),
    Fixture(Fixture),
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Call {
        name: String,
        #[serde(default)]
        argument: Option<Expected>,
        /// `class#method`, for one of the project's own.
        #[serde(default)]
        observer: Option<String>,
        #[serde(default)]
        throws: Vec<Type>,
    },
    Field(String),
    Index(usize),
    /// Of an array.
    Length,
}

impl Access {
    pub fn name(&self) -> &str {
        match self {
            Self::Call { name, .. } | Self::Field(name) => name,
            Self::Index(_) => "",
            Self::Length => "length",
        }
    }

    pub fn observer(&self) -> Option<&str> {
        match self {
            Self::Call { observer, .. } => observer.as_deref(),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expected {
    Literal(Literal),
    /// An enum constant.
    Constant {
        #[serde(rename = "type")]
        ty: Type,
        name: String,
    },
    /// A `BigDecimal` or `BigInteger`.
    Number {
        #[serde(rename = "type")]
        ty: Type,
        text: String,
    },
    /// All that a list or array holds, in order.
    Elements(Vec<Expected>),
    /// The very object that a step holds.
    Same(usize),
    Thrown(Type),
    /// Some object. It is looked into, and never asserted as such.
    Present,
}

impl Expected {
    pub fn literal(&self) -> Option<&Literal> {
        match self {
            Self::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    /// Every string in it.
    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::Literal(Literal::String(text)) | Self::Number { text, .. } => vec![text],
            Self::Elements(elements) => elements.iter().flat_map(Self::texts).collect(),
            _ => Vec::new(),
        }
    }
}

impl Check {
    /// The name of the last access, or nothing for the subject itself.
    pub fn last_name(&self) -> &str {
        self.path.last().map_or("", Access::name)
    }
}
