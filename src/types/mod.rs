//! The index of types and their members, as javac outlined them.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::sketch::{Member, Op, Parameter, Sketch, Step, Type};

/// How a test can come by a value of one type, and what it can call on it.
#[derive(Debug, Deserialize)]
pub struct Outline {
    #[serde(rename = "type")]
    pub ty: Type,
    supertypes: Vec<Type>,
    /// Some of the project's concrete ones.
    pub subtypes: Vec<Type>,
    pub builders: Vec<Type>,
    /// Constructors, factories and constants.
    pub makers: Vec<Offer>,
    pub statics: Vec<Offer>,
    pub methods: Vec<Offer>,
    /// A test would rather mock it than make it.
    pub is_collaborator: bool,
    /// The fields that a container fills.
    pub injected: Vec<Field>,
    /// If a lambda can be one.
    pub function: Option<Function>,
}

#[derive(Debug, Deserialize)]
pub struct Field {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: Type,
}

#[derive(Debug, Deserialize)]
pub struct Function {
    pub arity: u8,
    pub gives: Type,
    /// It gives the type that it takes first.
    pub echoes: bool,
}

/// A step that a test could take, with the type arguments of its outline filled in.
#[derive(Debug, Deserialize)]
pub struct Offer {
    op: Op,
    #[serde(rename = "type")]
    pub ty: Type,
    pub takes: Vec<Type>,
    /// It takes its last array as trailing arguments.
    pub spread: bool,
    /// The only package that can name it, unless all can.
    package: Option<String>,
}

impl Offer {
    pub fn member(&self) -> &Member {
        self.op.member().expect("javac offers only members")
    }

    pub fn is_open_to(&self, package: &str) -> bool {
        self.package.as_deref().is_none_or(|only| only == package)
    }

    pub fn needs_a_receiver(&self) -> bool {
        matches!(self.op, Op::Call { .. }) && !self.member().is_static
    }

    pub fn step(&self, inputs: Vec<usize>) -> Step {
        Step {
            is_internal: self.package.is_some(),
            ..Step::new(self.op.clone(), self.ty.clone(), inputs)
        }
    }
}

impl Outline {
    pub fn is_an_enum(&self) -> bool {
        self.supertypes.iter().any(|it| it.is("java.lang.Enum"))
    }

    pub fn offers(&self) -> impl Iterator<Item = &Offer> {
        self.methods.iter().chain(&self.statics).chain(&self.makers)
    }
}

#[derive(Default)]
pub struct Index {
    outlines: BTreeMap<Type, Outline>,
}

impl Index {
    pub fn extend(&mut self, outlines: Vec<Outline>) {
        let by_type = outlines.into_iter().map(|it| (it.ty.clone(), it));
        self.outlines.extend(by_type);
    }

    pub fn size(&self) -> usize {
        self.outlines.len()
    }

    pub fn is_collaborator(&self, ty: &Type) -> bool {
        self.get(ty).is_some_and(|it| it.is_collaborator)
    }

    pub fn get(&self, ty: &Type) -> Option<&Outline> {
        self.outlines.get(ty)
    }

    /// One outline of a class, with plain type arguments if there is such a one.
    pub fn of_class(&self, class: &str) -> Option<&Outline> {
        let later = self.outlines.range(Type::new(class)..).map(|(_, it)| it);
        let alike = later.take_while(|it| it.ty.text().starts_with(class));
        alike
            .filter(|it| it.ty.is(class))
            .min_by_key(|it| (it.ty.text().contains('?'), it.ty.arguments().is_empty()))
    }

    pub fn methods_of(&self, ty: &Type) -> &[Offer] {
        self.get(ty).map_or(&[], |outline| &outline.methods)
    }

    /// Whether a value of one type can be passed as another with no cast. False where in doubt.
    pub fn fits(&self, value: &Type, wanted: &Type) -> bool {
        if value.is_void() {
            return false;
        }
        if value == wanted || wanted.is("java.lang.Object") {
            return true;
        }
        if let Some(primitive) = value.primitive() {
            let is_number = !["boolean", "char"].contains(&primitive);
            return wanted.primitive() == Some(primitive)
                || (is_number && wanted.is("java.lang.Number"));
        }
        let supertypes = self.get(value).into_iter().flat_map(|it| &it.supertypes);
        let takes = |(wanted, given): (&Type, &Type)| match wanted.text().strip_prefix('?') {
            Some("") => true,
            Some(bound) => match bound.strip_prefix(" extends ") {
                Some(upper) => self.fits(given, &Type::new(upper)),
                None => bound.strip_prefix(" super ") == Some(given.text()),
            },
            None => wanted == given,
        };
        [value].into_iter().chain(supertypes).any(|view| {
            view.class() == wanted.class() && view.erased() == wanted.erased() && {
                let (wanted, given) = (wanted.arguments(), view.arguments());
                wanted.len() <= given.len() && wanted.iter().zip(&given).all(takes)
            }
        })
    }

    /// Whether passing a value of this type, and not of the parameter's own, might pick another overload.
    pub fn misleads(&self, value: &Type, parameter: &Parameter) -> bool {
        let is_known = value.primitive().is_some() || value.is_array() || self.get(value).is_some();
        let own = self
            .of_class(parameter.ty.text())
            .map_or(&parameter.ty, |it| &it.ty);
        let may_take = |rival: &Type| {
            !is_known
                || (self.fits(value, rival) && !self.fits(own, rival))
                || (value.primitive().is_some() && rival.primitive().is_some())
        };
        value.erased() != parameter.ty && parameter.rivals.iter().any(may_take)
    }

    /// The outline that offers a call of a sketch.
    pub fn outline_for(&self, sketch: &Sketch, call: usize) -> Option<&Outline> {
        let step = &sketch.steps[call];
        match (step.receiver(), &step.op) {
            (Some(receiver), _) => self.get(&sketch.steps[receiver].ty),
            (_, Op::New { .. }) => self.get(&step.ty),
            _ => self.of_class(step.member()?.owner.text()),
        }
    }

    /// The type that a call of a sketch takes its input at `position` as, if it is an argument.
    pub fn taken_as(&self, sketch: &Sketch, call: usize, position: usize) -> Option<&Type> {
        let step = &sketch.steps[call];
        let (member, receiver) = (step.member()?, step.receiver());
        let offer = self
            .outline_for(sketch, call)?
            .offers()
            .find(|it| it.member().is_same(member))?;
        offer
            .takes
            .get(position.checked_sub(usize::from(receiver.is_some()))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn index() -> Index {
        let outline = |ty: &str, supertypes: &[&str]| Outline {
            ty: Type::new(ty),
            supertypes: supertypes.iter().map(|it| Type::new(it)).collect(),
            subtypes: Vec::new(),
            builders: Vec::new(),
            makers: Vec::new(),
            statics: Vec::new(),
            methods: Vec::new(),
            is_collaborator: false,
            injected: Vec::new(),
            function: None,
        };
        let mut index = Index::default();
        index.extend(vec![
            outline("a.Cat", &["a.Pet"]),
            outline("a.List<a.Cat>", &["a.Bag<a.Cat>"]),
        ]);
        index
    }

    #[test]
    fn type_arguments_must_agree_unless_a_wildcard_allows_more() {
        let fits = |wanted| index().fits(&Type::new("a.List<a.Cat>"), &Type::new(wanted));
        let yes = [
            "a.Bag",
            "a.Bag<?>",
            "a.Bag<a.Cat>",
            "a.Bag<? extends a.Pet>",
        ];
        assert!(yes.into_iter().all(fits));
        let no = ["a.Bag<a.Pet>", "a.Bag<? extends a.Dog>", "a.Pet", "a.Bag[]"];
        assert!(!no.into_iter().any(fits));
    }

    #[test]
    fn only_an_overload_that_could_take_the_value_misleads() {
        let misleads = |rival: &str| {
            let parameter = Parameter {
                name: "value".to_owned(),
                ty: Type::new("java.lang.Object"),
                is_contested: true,
                rivals: vec![Type::new(rival)],
            };
            index().misleads(&Type::new("a.Cat"), &parameter)
        };
        assert!(misleads("a.Pet"));
        assert!(!misleads("a.Bag") && !misleads("int"));
    }
}
