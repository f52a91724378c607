//! The amplifiers of literals, constants and arrays.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::Kind;
use crate::sketch::{Literal, Sketch, Step, Type};
use crate::values::Variation;

const LONGEST_ARRAY: usize = 12;

/// The sketch with one literal, constant or array changed, if it has any.
pub fn amplified(kind: Kind, sketch: &Sketch, variation: &mut Variation) -> Option<Sketch> {
    let sites: Vec<usize> = (0..sketch.last())
        .filter(|at| is_site(kind, sketch, *at))
        .collect();
    let at = *sites
        .choose_weighted(variation.chance, |at| promise(sketch, *at))
        .ok()?;
    let step = &sketch.steps[at];
    let new = match (kind, step.literal()) {
        (Kind::Array, _) => return array(sketch, at, variation),
        (Kind::Constant, _) | (_, None) => return other_constant(sketch, at, variation),
        (_, Some(year)) if sketch.is_year(at) => {
            year.with_integer(year.integer()? + if variation.chance.random() { 1 } else { -1 })
        }
        (Kind::FastLiteral, Some(literal)) => variation.neighbour(literal),
        (_, Some(literal)) => variation.vary(literal, &step.ty),
    };
    Some(sketch.replacing(at, Step::value(new?, step.ty.clone())))
}

fn is_site(kind: Kind, sketch: &Sketch, at: usize) -> bool {
    let step = &sketch.steps[at];
    let fits = match (kind, step.literal()) {
        (Kind::Array, _) => sketch.is_resizable(at),
        (Kind::Constant, _) => step.is_constant(),
        (_, None | Some(Literal::Class(_))) => false,
        (Kind::FastLiteral, Some(literal)) => *literal != Literal::Null,
        (_, Some(Literal::Null)) => Kind::of_type(&step.ty) == Some(kind),
        (_, Some(literal)) => Kind::of_literal(literal) == kind,
    };
    fits && !sketch.names_a_place(at)
}

impl Kind {
    pub(crate) fn of_literal(literal: &Literal) -> Self {
        match literal {
            Literal::String(_) => Self::String,
            Literal::Char(_) => Self::Char,
            Literal::Boolean(_) => Self::Boolean,
            _ => Self::Number,
        }
    }

    fn of_type(ty: &Type) -> Option<Self> {
        match ty.primitive() {
            Some("char") => Some(Self::Char),
            Some("boolean") => Some(Self::Boolean),
            Some(_) => Some(Self::Number),
            None => ty.has_literals().then_some(Self::String),
        }
    }
}

/// The last call's own arguments decide the most, and an input that already led somewhere may lead further.
fn promise(sketch: &Sketch, at: usize) -> u32 {
    let step = &sketch.steps[at];

    let feeds_last = |at: usize| sketch.last_step().inputs.contains(&at);
    let nearness = match sketch.user_of(at) {
        _ if feeds_last(at) => 4,
        Some(user) if feeds_last(user) => 3,
        _ => 1,
    };
    nearness * (1 + u32::from(step.amplified))
}

/// Another enum constant, or another of the test class's constants of the same type.
fn other_constant(sketch: &Sketch, at: usize, variation: &mut Variation) -> Option<Sketch> {
    let constants = sketch.host.declaring.constants.iter();
    let alike: Vec<&Step> = constants
        .filter(|it| it.ty == sketch.steps[at].ty)
        .collect();
    let mut constant = Step::clone(alike.choose(variation.chance)?);
    constant.amplified = true;
    Some(sketch.replacing(at, constant))
}

/// Empties an array, drops an element, or adds a new or a repeated one.
fn array(sketch: &Sketch, at: usize, variation: &mut Variation) -> Option<Sketch> {
    let mut elements = sketch.steps[at].inputs.clone();
    let mut changed = sketch.clone();
    changed.steps[at].amplified = true;
    match variation.chance.random_range(0..6) {
        0 => elements.clear(),
        1 | 2 if !elements.is_empty() => {
            _ = elements.remove(variation.chance.random_range(0..elements.len()))
        }
        _ if elements.len() < LONGEST_ARRAY => {
            let place = variation.chance.random_range(0..=elements.len());
            let sibling = elements.choose(variation.chance).copied();
            let ty = sibling.map_or(sketch.steps[at].ty.component()?, |it| {
                sketch.steps[it].ty.clone()
            });
            let literal = match sibling.and_then(|it| sketch.steps[it].literal()) {
                Some(literal) if variation.chance.random_ratio(1, 3) => Some(literal.clone()),
                Some(literal) => variation.vary(literal, &ty),
                None => variation.fresh(&ty),
            };
            let Some(literal) = literal else {
                elements.insert(place, sibling?);
                return Some(changed.with_inputs(at, elements));
            };
            changed.insert(at, Step::value(literal, ty));
            elements.insert(place, at);
            changed.steps[at + 1].inputs = elements;
            return Some(changed);
        }
        _ => return None,
    }
    Some(changed.with_inputs(at, elements))
}
