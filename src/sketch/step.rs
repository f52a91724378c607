//! One step of a sketch: an operation, the earlier steps that it takes, and the type of its value.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Literal, Type};
use crate::bytecode::descriptor;
use crate::mutants::MethodRef;

/// The first words of static methods that change static state: always, and if they give nothing.
const REGISTERING: [&str; 4] = ["register", "unregister", "install", "uninstall"];
const SETTING: [&str; 11] = [
    "set",
    "reset",
    "clear",
    "init",
    "initialize",
    "configure",
    "enable",
    "disable",
    "add",
    "put",
    "remove",
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub op: Op,
    #[serde(rename = "type")]
    pub ty: Type,
    /// Positions of earlier steps. A receiver comes first.
    pub inputs: Vec<usize>,
    /// The local variable that held it in the user's test.
    #[serde(default)]
    pub name: Option<Arc<str>>,
    /// For the resource of a `try`, the checked exceptions of closing it.
    #[serde(default)]
    pub closing_throws: Option<Vec<Type>>,
    /// It stood inside an assertion.
    pub checked: bool,
    /// The user's test was prepared for it to throw.
    pub guarded: bool,
    /// An amplifier made or changed it.
    #[serde(default)]
    pub amplified: bool,
    /// An amplifier added it, and only its own package can name it.
    #[serde(skip)]
    pub is_internal: bool,
    /// It looks special, but an ordinary value would prove the same.
    #[serde(default)]
    pub is_incidental: bool,
    /// The user's own value, where an amplifier put another in its place.
    #[serde(default)]
    pub replaced: Option<Arc<Step>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Op {
    Value {
        literal: Literal,
    },
    /// The instance of the test class.
    Host,
    New {
        member: Arc<Member>,
        diamond: bool,
    },
    Call {
        member: Arc<Member>,
        qualifier: Qualifier,
    },
    Read {
        member: Arc<Member>,
        qualifier: Qualifier,
        /// The field's value, if it is a compile-time constant.
        constant: Option<Literal>,
    },
    Write {
        member: Arc<Member>,
        qualifier: Qualifier,
    },
    Array {
        /// It is the trailing arguments of a call, written without braces.
        spread: bool,
    },
    Cast {
        /// It is the assignment to a variable of a wider type.
        implicit: bool,
    },
    /// Of the step's type. It gives its input or, with none, its first argument or nothing.
    Lambda {
        arity: u8,
        is_void: bool,
    },
    /// The user's own text, with a step between each two of its parts.
    Verbatim(Arc<Verbatim>),
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Verbatim {
    /// The class and method of the host's copy into which it was compiled.
    pub owner: String,
    pub method: String,
    pub parts: Vec<String>,
    /// Its inputs are variables that it may read at any time, not operands.
    pub captures: bool,
    pub statement: bool,
    /// How loosely it binds: 0 for a call or an access, and more than a cast's 1 for an operator.
    pub looseness: u8,
    pub throws: Vec<Type>,
}

/// What stands before a static member's name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Qualifier {
    None,
    /// Nothing, thanks to a static import.
    Imported,
    Class(Type),
}

/// A method, constructor or field, as javac resolved it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Member {
    pub owner: Type,
    pub name: String,
    pub is_static: bool,
    pub is_private: bool,
    pub is_final: bool,
    pub is_deprecated: bool,
    /// A field has none.
    pub parameters: Option<Vec<Parameter>>,
    /// Its checked exceptions.
    #[serde(default)]
    pub throws: Vec<Type>,
    /// Another method of its name takes as many arguments.
    #[serde(default)]
    pub is_overloaded: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    /// Erased.
    #[serde(rename = "type")]
    pub ty: Type,
    /// A bare `null` here, or another number of trailing arguments, might pick another overload.
    pub is_contested: bool,
    /// What the other overloads take at its position, erased.
    pub rivals: Vec<Type>,
}

impl Parameter {
    /// None where the class file did not record one, or it says nothing.
    pub fn telling_name(&self) -> Option<&str> {
        let numbered = self.name.trim_end_matches(|c: char| c.is_ascii_digit());
        (numbered != "arg" && numbered.len() > 1).then_some(&self.name)
    }
}

impl Op {
    pub const MOST_LAMBDA_PARAMETERS: u8 = 3;

    pub fn member(&self) -> Option<&Arc<Member>> {
        match self {
            Self::New { member, .. }
            | Self::Call { member, .. }
            | Self::Read { member, .. }
            | Self::Write { member, .. } => Some(member),
            _ => None,
        }
    }
}

impl Member {
    pub fn is_same(&self, other: &Self) -> bool {
        self.owner == other.owner && self.has_signature_of(other)
    }

    pub fn has_signature_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (
            self.parameters.iter().flatten(),
            other.parameters.iter().flatten(),
        );
        self.name == other.name && ours.map(|it| &it.ty).eq(theirs.map(|it| &it.ty))
    }

    /// Whether a call of it runs this method, or one that it overrides.
    pub fn runs(&self, method: &MethodRef) -> bool {
        let Some(parameters) = (self.parameters.as_ref()).filter(|_| self.name == method.method)
        else {
            return false;
        };
        let taken = parameters.iter().map(|it| it.ty.descriptor());
        descriptor::parameters(&method.descriptor).is_ok_and(|it| taken.eq(it))
    }

    /// A library's method that a generator knows by heart. `parameters` are erased.
    pub fn known(owner: &str, name: &str, is_static: bool, parameters: &[&str]) -> Self {
        let parameter = |ty: &&str| Parameter {
            name: String::new(),
            ty: Type::new(ty),
            is_contested: false,
            rivals: Vec::new(),
        };
        Self {
            owner: Type::new(owner),
            name: name.to_owned(),
            is_static,
            is_private: false,
            is_final: false,
            is_deprecated: false,
            parameters: Some(parameters.iter().map(parameter).collect()),
            throws: Vec::new(),
            is_overloaded: false,
        }
    }

    /// The name by which a runner finds it.
    pub fn key(&self) -> String {
        let mut key = format!("{}#{}", self.owner.text(), self.name);
        if let Some(parameters) = &self.parameters {
            let types: Vec<&str> = parameters.iter().map(|it| it.ty.text()).collect();
            key = format!("{key}({})", types.join(","));
        }
        key
    }
}

impl Step {
    /// A step that an amplifier makes.
    pub fn new(op: Op, ty: Type, inputs: Vec<usize>) -> Self {
        Self {
            op,
            ty,
            inputs,
            name: None,
            closing_throws: None,
            checked: false,
            guarded: false,
            amplified: true,
            is_internal: false,
            is_incidental: false,
            replaced: None,
        }
    }

    pub fn call(member: Member, qualifier: Qualifier, ty: Type, inputs: Vec<usize>) -> Self {
        let member = Arc::new(member);
        Self::new(Op::Call { member, qualifier }, ty, inputs)
    }

    pub fn value(literal: Literal, ty: Type) -> Self {
        Self::new(Op::Value { literal }, ty, Vec::new())
    }

    pub fn member(&self) -> Option<&Arc<Member>> {
        self.op.member()
    }

    /// The user's own step that this one is or stands for, if that one takes no inputs.
    pub fn original(&self) -> Option<Arc<Self>> {
        match self.amplified {
            true => self.replaced.clone(),
            false => self.inputs.is_empty().then(|| Arc::new(self.clone())),
        }
    }

    pub fn calls_the_project(&self) -> bool {
        self.is_call()
            && !self.is_mocking()
            && self.member().is_some_and(|it| !it.owner.is_from_jdk())
    }

    /// Its value, if that is known without running it.
    pub fn literal(&self) -> Option<&Literal> {
        match &self.op {
            Op::Value { literal } => Some(literal),
            Op::Read { constant, .. } => constant.as_ref(),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self.literal()? {
            Literal::String(text) => Some(text),
            _ => None,
        }
    }

    /// The user's text that it stands for. Empty if there is none.
    pub fn own_text(&self) -> &str {
        let own = if self.amplified {
            self.replaced.as_deref()
        } else {
            Some(self)
        };
        own.and_then(Self::text).unwrap_or_default()
    }

    pub fn is_lambda(&self) -> bool {
        matches!(self.op, Op::Lambda { .. })
    }

    pub fn is_call(&self) -> bool {
        matches!(self.op, Op::New { .. } | Op::Call { .. })
    }

    pub fn is_mocking(&self) -> bool {
        self.member()
            .is_some_and(|it| it.owner.text().starts_with("org.mockito."))
    }

    /// Whether it is named like a call that changes what all tests share.
    pub fn may_change_statics(&self) -> bool {
        let Some(member) = self
            .member()
            .filter(|it| it.is_static && self.calls_the_project())
        else {
            return false;
        };
        let verb = member
            .name
            .split(char::is_uppercase)
            .next()
            .unwrap_or_default();
        REGISTERING.contains(&verb) || (self.ty.is_void() && SETTING.contains(&verb))
    }

    /// Whether it reads a `static final` field.
    pub fn is_constant(&self) -> bool {
        matches!(&self.op, Op::Read { member, .. } if member.is_static && member.is_final)
    }

    pub fn receiver(&self) -> Option<usize> {
        let has_one = !matches!(self.op, Op::New { .. }) && !self.member()?.is_static;
        has_one.then(|| self.inputs[0])
    }

    pub fn arguments(&self) -> &[usize] {
        &self.inputs[usize::from(self.receiver().is_some())..]
    }

    /// The parameter for which this call takes the step at `input`.
    pub fn parameter_for(&self, input: usize) -> Option<&Parameter> {
        let position = self.arguments().iter().position(|it| *it == input)?;
        self.member()?.parameters.as_ref()?.get(position)
    }

    pub fn checked_exceptions(&self) -> &[Type] {
        match &self.op {
            Op::Verbatim(verbatim) => &verbatim.throws,
            _ => self.member().map_or(&[], |member| &member.throws),
        }
    }
}
