//! The amplifiers as edits to a whole test's text.

use std::ops::Range;

use rand::Rng;
use rand::seq::IndexedRandom;

use crate::edits::Kind;
use crate::sketch::{Literal, Type};
use crate::syntax::{Input, MethodText};
use crate::values::Variation;

/// A test of the suite with some of its inputs changed.
#[derive(Clone)]
pub struct Copy {
    pub text: String,
    /// A sentence for each edit.
    pub changes: Vec<String>,
    /// What the latest edit put in, if that was a value.
    pub value: Option<Literal>,
}

impl Copy {
    pub fn inputs(&self) -> Vec<(Input, Range<usize>)> {
        MethodText::parse(&self.text).map_or_else(Vec::new, |it| it.inputs())
    }

    pub fn named(&self, name: &str) -> Option<String> {
        let mut text = self.text.clone();
        text.replace_range(MethodText::parse(&text)?.name()?, name);
        Some(text)
    }

    /// None for an amplifier that needs types, or that has no place among these `inputs`.
    pub fn edited(
        &self,
        kind: Kind,
        inputs: &[(Input, Range<usize>)],
        variation: &mut Variation,
    ) -> Option<Self> {
        let literal = |place: &Range<usize>| Literal::parse(&self.text[place.clone()]);
        let is_site = |(input, place): &&(Input, Range<usize>)| match (input, kind) {
            (Input::Literal, _) => literal(place)
                .is_some_and(|it| kind == Kind::FastLiteral || Kind::of_literal(&it) == kind),
            (Input::Argument, Kind::Null) | (Input::Element, Kind::Array) => true,
            (Input::Call, Kind::DuplicateCall | Kind::RemoveCall) => true,
            _ => false,
        };
        let sites: Vec<_> = inputs.iter().filter(is_site).collect();
        let (input, place) = sites.choose(variation.chance)?;
        let old = &self.text[place.clone()];
        let value = match (input, kind) {
            (Input::Argument, _) => Some(Literal::Null),
            (Input::Literal, Kind::FastLiteral) => Some(variation.neighbour(&literal(place)?)?),
            (Input::Literal, _) => Some(variation.vary(&literal(place)?, &Type::new(""))?),
            _ => None,
        };
        let shown = old.trim_start_matches(',').trim().trim_end_matches(';');
        let (new, change) = match &value {
            Some(value) => {
                let new = value.source(&mut |_| String::new());
                let change = format!("Passes {new} instead of {old}.");
                (new, change)
            }
            None if kind == Kind::DuplicateCall
                || (kind == Kind::Array && variation.chance.random()) =>
            {
                (old.repeat(2), format!("Repeats {shown}."))
            }
            None => (String::new(), format!("Leaves out {shown}.")),
        };
        let mut copy = Self {
            value,
            ..self.clone()
        };
        copy.text.replace_range(place.clone(), &new);
        copy.changes.push(change);
        Some(copy)
    }
}
