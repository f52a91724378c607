//! What a test asserts, in no library's words.

use serde::{Deserialize, Serialize};

use super::{Fixture, Literal, Type};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub subject: Subject,
    /// From the subject to the value that is compared.
    pub path: Vec<Access>,
    /// The static type of that value, erased.
    pub ty: Type,
    pub expected: Expected,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    /// A step's value or, if the last step throws, its exception.
    Step(usize),
    Fixture(Fixture),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// How often a mock received a call. It is the only link of its path.
    Interaction(Interaction),
}

/// The calls on a mock that one `verify` counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interaction {
    /// None for all calls, of which there are then none.
    pub method: Option<String>,
    pub arguments: Vec<Argument>,
    /// The method gives a value, so the code may only have asked it something.
    pub answers: bool,
    pub throws: Vec<Type>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Argument {
    Equal {
        expected: Expected,
        #[serde(rename = "type")]
        ty: Type,
    },
    /// Any value of this type but null; with no type, anything at all.
    Any(Option<Type>),
}

impl Interaction {
    /// The arguments that are spelt out or named.
    pub fn values(&self) -> impl Iterator<Item = &Expected> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Equal { expected, .. } => Some(expected),
            Argument::Any(_) => None,
        })
    }
}

impl Access {
    pub fn name(&self) -> &str {
        match self {
            Self::Call { name, .. } | Self::Field(name) => name,
            Self::Index(_) => "",
            Self::Length => "length",
            Self::Interaction(it) => it.method.as_deref().unwrap_or_default(),
        }
    }

    /// The strings that a test spells out to make this access.
    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::Interaction(it) => it.values().flat_map(Expected::texts).collect(),
            _ => Vec::new(),
        }
    }

    pub fn checked_exceptions(&self) -> &[Type] {
        match self {
            Self::Call { throws, .. } | Self::Interaction(Interaction { throws, .. }) => throws,
            _ => &[],
        }
    }

    pub fn observer(&self) -> Option<&str> {
        match self {
            Self::Call { observer, .. } => observer.as_deref(),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

    /// What it verifies of a mock, and how often that must have happened.
    pub fn interaction(&self) -> Option<(&Interaction, i64)> {
        match self.path.last()? {
            Access::Interaction(it) => Some((it, self.expected.literal()?.integer()?)),
            _ => None,
        }
    }

    /// Whether it says that a mock did not receive a call.
    pub fn denies_a_call(&self) -> bool {
        self.interaction().is_some_and(|(_, times)| times == 0)
    }

    /// What a verification leaves unsaid, on the scale of how hard a check is to read.
    pub fn vagueness(&self) -> usize {
        let Some((interaction, times)) = self.interaction() else {
            return 0;
        };
        let wildcards = interaction.arguments.len() - interaction.values().count();
        let of_call = match (times, &interaction.method) {
            (0, None) => 1,
            (0, Some(_)) => 3,
            _ => 6 * wildcards,
        };
        of_call + 5 * usize::from(interaction.answers)
    }

    /// Whether it names the value of a step.
    pub fn mentions(&self, step: usize) -> bool {
        let same = Expected::Same(step);
        let passes_it = |(it, _): (&Interaction, i64)| it.values().any(|value| *value == same);
        self.subject == Subject::Step(step)
            || self.expected == same
            || self.interaction().is_some_and(passes_it)
    }
}
