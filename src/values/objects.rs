//! Builds arguments and receivers: from what a test holds, from the suite's set-up, and from
//! constructors, factories, builders and constants.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::{Donors, Hint, Variation};
use crate::sketch::{Host, Literal, Member, Op, Step, Type, opens_a_stub};
use crate::types::{Index, Offer};

/// How deeply one built object may lie inside another.
const DEEPEST: usize = 3;
const MOST_ELEMENTS: usize = 3;
const MOST_BUILDER_CALLS: usize = 4;
/// What stands in for a parameter that takes almost anything.
const STAND_INS: [&str; 4] = ["java.lang.String", "java.lang.String", "int", "boolean"];
/// What objects are built from.
#[derive(Default)]
pub struct Supplies {
    pub index: Index,
    pub donors: Donors,
    pub hints: Vec<Hint>,
}

/// The first steps of a sketch, to which more are being added. A method that fails adds none.
pub struct Draft<'a, 'v> {
    pub steps: Vec<Step>,
    pub variation: &'a mut Variation<'v>,
    /// Whether it may also make mocks, lambdas, files and the like, for which the suite has no model.
    pub invents: bool,
    pub(super) host: &'a Host,
    pub(super) supplies: &'a Supplies,
    pub(super) depth: usize,
}

pub(super) type Source<'a, 'v> = fn(&mut Draft<'a, 'v>, &Type) -> Option<usize>;

impl<'a, 'v> Draft<'a, 'v> {
    pub fn new(
        steps: &[Step],
        host: &'a Host,
        supplies: &'a Supplies,
        variation: &'a mut Variation<'v>,
    ) -> Self {
        Self {
            steps: steps.to_vec(),
            variation,
            invents: false,
            host,
            supplies,
            depth: 0,
        }
    }

    pub fn push(&mut self, step: Step) -> usize {
        self.steps.push(step);
        self.steps.len() - 1
    }

    pub fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Option<usize>) -> Option<usize> {
        let length = self.steps.len();
        self.depth += 1;
        let made = work(self);
        self.depth -= 1;
        if made.is_none() {
            self.steps.truncate(length);
        }
        made
    }

    /// An object to call a method on, by preference one that the test has already.
    pub fn receiver(&mut self, ty: &Type) -> Option<usize> {
        self.first_of(ty, &[(Self::held, 9), (Self::fixture, 6)])
            .or_else(|| self.built(ty))
    }

    /// Any value that can be passed as `ty`.
    pub fn value(&mut self, ty: &Type) -> Option<usize> {
        let shared: [(Source, u32); 3] = [(Self::held, 4), (Self::constant, 2), (Self::fixture, 1)];
        self.first_of(ty, &shared)
            .or_else(|| self.built(ty))
            .or_else(|| self.first_of(ty, &shared.map(|(source, _)| (source, 10))))
    }

    /// A value that the test does not have yet.
    pub fn built(&mut self, ty: &Type) -> Option<usize> {
        let sources: [(Source, u32); 9] = [
            (Self::literal, 10),
            (Self::array, 10),
            (Self::constant, 2),
            (Self::donated, 4),
            (Self::through_builder, 5),
            (Self::of_subtype, 3),
            (Self::made, 10),
            (Self::donated, 10),
            (Self::of_subtype, 10),
        ];
        (self.invented_first(ty))
            .or_else(|| self.first_of(ty, &sources))
            .or_else(|| self.through_builder(ty))
            .or_else(|| self.invented_last(ty))
    }

    /// Tries each source in turn, with its chance in ten.
    pub(super) fn first_of(
        &mut self,
        ty: &Type,
        sources: &[(Source<'a, 'v>, u32)],
    ) -> Option<usize> {
        sources.iter().find_map(|(source, chance)| {
            let is_tried = self.variation.chance.random_ratio(*chance, 10);
            is_tried.then(|| source(self, ty))?
        })
    }

    /// The offer's step, after those that make its arguments.
    pub fn call(&mut self, offer: &Offer, receiver: Option<usize>) -> Option<usize> {
        // A `Duration` or a `BigDecimal` reads as one value, however deep it lies.
        let is_a_leaf = offer.takes.is_empty()
            || (self.invents
                && offer.ty.is_from_jdk()
                && offer.takes.iter().all(Type::has_literals));
        if !offer.is_open_to(self.host.package()) || (self.depth > DEEPEST && !is_a_leaf) {
            return None;
        }
        self.attempt(|draft| {
            let mut inputs = Vec::from_iter(receiver);
            for (position, ty) in offer.takes.iter().enumerate() {
                let is_spread = offer.spread && position + 1 == offer.takes.len();
                inputs.push(draft.argument(offer.member(), position, ty, is_spread)?);
            }
            Some(draft.push(offer.step(inputs)))
        })
    }

    fn argument(
        &mut self,
        member: &Member,
        position: usize,
        ty: &Type,
        is_spread: bool,
    ) -> Option<usize> {
        let parameter = member.parameters.as_ref()?.get(position)?;
        if let Some(literal) = self.sensible_literal(member, position) {
            let ty = match literal {
                Literal::String(_) => Type::new("java.lang.String"),
                _ => ty.clone(),
            };
            let is_incidental =
                !member.owner.is("java.math.BigDecimal") && !member.owner.is("java.time.LocalDate");
            return Some(self.push(Step {
                is_incidental,
                ..Step::value(literal, ty)
            }));
        }
        let value = match member.takes_a_place_at(position) {
            true => self
                .place(ty)
                .or_else(|| self.invented_place(parameter, ty))?,
            false if is_spread => {
                let array = self.array(ty)?;
                let spread = !parameter.is_contested;
                self.steps[array].op = Op::Array { spread };
                array
            }
            false => self.hinted(parameter, ty).or_else(|| self.value(ty))?,
        };
        Some(
            self.declared_as(
                value,
                ty,
                self.supplies
                    .index
                    .misleads(&self.steps[value].ty, parameter),
            ),
        )
    }

    /// Puts a value into a variable of a wider type, if it `must` be in one.
    pub fn declared_as(&mut self, value: usize, ty: &Type, must: bool) -> usize {
        match must {
            true => self.push(Step::new(
                Op::Cast { implicit: true },
                ty.clone(),
                vec![value],
            )),
            false => value,
        }
    }

    /// Where almost any other value would make the JDK throw.
    fn sensible_literal(&mut self, member: &Member, position: usize) -> Option<Literal> {
        let text = |it: &str| Some(Literal::String(it.to_owned()));
        match member.owner.text() {
            "java.math.BigDecimal" => Some(Literal::String(self.variation.numeral())),
            "java.time.LocalDate" | "java.time.LocalDateTime" => {
                Some(Literal::Int(*[2020, 1, 15, 10, 30].get(position)?))
            }
            "java.time.LocalTime" => Some(Literal::Int(*[10, 30].get(position)?)),
            "java.time.Instant" => text("2020-01-15T10:30:00Z"),
            "java.time.ZoneId" => text("UTC"),
            "java.util.Currency" => text("USD"),
            "java.util.UUID" => text("00000000-0000-0000-0000-000000000001"),
            _ => None,
        }
    }

    /// One that the test itself already passes as a place. None is made up, or taken from another test.
    fn place(&mut self, ty: &Type) -> Option<usize> {
        let own = self
            .steps
            .iter()
            .filter(|it| !it.amplified)
            .flat_map(Step::places);
        let fitting: Vec<usize> = own.filter(|it| self.steps[*it].ty == *ty).collect();
        fitting.choose(self.variation.chance).copied()
    }

    fn held(&mut self, ty: &Type) -> Option<usize> {
        let is_usable = |at: &usize| {
            let step = &self.steps[*at];
            let is_value = match &step.op {
                Op::Value {
                    literal: Literal::Class(_),
                } => !ty.is("java.lang.Object"),
                Op::Value { literal } => *literal != Literal::Null,
                Op::Host | Op::Verbatim(_) | Op::Array { spread: true } | Op::Lambda { .. } => {
                    false
                }
                // A number or a text that a call returned would need a variable, for no gain.
                Op::Call { .. } if step.ty.has_literals() => false,
                // Such as the old value that `Map.put` returns.
                Op::Call { member, .. } if member.owner.is_from_jdk() && !member.is_static => false,
                _ => !ty.is("java.lang.CharSequence") || step.ty.has_literals(),
            };
            is_value && self.supplies.index.fits(&step.ty, ty) && !opens_a_stub(&self.steps, *at)
        };
        let usable: Vec<usize> = (0..self.steps.len()).filter(is_usable).collect();
        // The latest of a chain of calls holds what all of them did.
        let at = match self.variation.chance.random() {
            true => *usable.last()?,
            false => *usable.choose(self.variation.chance)?,
        };
        // A text is shared, so that a key stays the same key when it is varied.
        match self.steps[at]
            .literal()
            .filter(|it| !matches!(it, Literal::String(_)))
        {
            Some(literal) => {
                Some(self.push(Step::value(literal.clone(), self.steps[at].ty.clone())))
            }
            None => Some(at),
        }
    }

    pub(super) fn fixture(&mut self, ty: &Type) -> Option<usize> {
        let fixtures = self.host.declaring.fixtures.iter();
        let fitting: Vec<_> = fixtures.filter(|it| self.is_apt(&it.ty, ty)).collect();
        let fixture = fitting.choose(self.variation.chance)?;
        let host = self.push(Step::new(
            Op::Host,
            fixture.member.owner.clone(),
            Vec::new(),
        ));
        Some(self.push(fixture.read(host)))
    }

    fn constant(&mut self, ty: &Type) -> Option<usize> {
        let constants = self.host.declaring.constants.iter();
        let fitting: Vec<&Step> = constants
            .filter(|it| !it.ty.has_literals() && self.is_apt(&it.ty, ty))
            .collect();
        let mut constant = Step::clone(fitting.choose(self.variation.chance)?);
        constant.amplified = true;
        Some(self.push(constant))
    }

    /// Anything fits `Object` and any buffer `CharSequence`, but few things make sense there.
    fn is_apt(&self, value: &Type, wanted: &Type) -> bool {
        !wanted.is("java.lang.Object")
            && !wanted.is("java.lang.CharSequence")
            && self.supplies.index.fits(value, wanted)
    }

    fn literal(&mut self, ty: &Type) -> Option<usize> {
        let ty = match ty.class() {
            _ if ty.is_array() => return None,
            "java.lang.Object" => Type::new(STAND_INS.choose(self.variation.chance)?),
            "java.lang.Number" => Type::new(["int", "double"].choose(self.variation.chance)?),
            "java.lang.CharSequence" => Type::new("java.lang.String"),
            _ => ty.primitive().map_or_else(|| ty.clone(), Type::new),
        };
        let literal = self.variation.fresh(&ty)?;
        Some(self.push(Step::value(literal, ty)))
    }

    fn array(&mut self, ty: &Type) -> Option<usize> {
        let component = ty.component()?;
        self.attempt(|draft| {
            let length = draft.variation.chance.random_range(0..=MOST_ELEMENTS);
            let elements = (0..length).map(|_| draft.value(&component));
            let elements = elements.collect::<Option<_>>()?;
            Some(draft.push(Step::new(Op::Array { spread: false }, ty.clone(), elements)))
        })
    }

    fn donated(&mut self, ty: &Type) -> Option<usize> {
        let supplies = self.supplies;
        let donors = supplies
            .donors
            .for_host(self.host, |it| self.is_apt(it, ty));
        let lightness = |it: &&super::donors::Donor| 1 + 1000 / (it.sketch.weight() + 2).pow(2);
        let donor = donors
            .choose_weighted(self.variation.chance, lightness)
            .ok()?;
        let first = self.steps.len();
        for mut step in donor.sketch.steps.iter().cloned() {
            step.inputs.iter_mut().for_each(|input| *input += first);
            self.steps.push(step);
        }
        self.steps[first + donor.value].amplified = true;
        Some(first + donor.value)
    }

    fn made(&mut self, ty: &Type) -> Option<usize> {
        let makers = &self.supplies.index.get(ty)?.makers;
        (0..3).find_map(|_| {
            let maker = self.simple_one(makers.iter())?;
            let object = self.call(maker, None)?;
            if self.invents && maker.takes.is_empty() {
                self.fill(object);
            }
            Some(object)
        })
    }

    /// The fewer arguments, the likelier.
    pub fn simple_one(&mut self, offers: impl Iterator<Item = &'a Offer>) -> Option<&'a Offer> {
        let open: Vec<&Offer> = offers
            .filter(|it| it.is_open_to(self.host.package()))
            .collect();
        let simplicity = |it: &&Offer| match it.member().is_deprecated {
            true => 1,
            false => 60 / (1 + it.takes.len()),
        };
        open.choose_weighted(self.variation.chance, simplicity)
            .ok()
            .copied()
    }

    fn of_subtype(&mut self, ty: &Type) -> Option<usize> {
        let subtypes = &self.supplies.index.get(ty)?.subtypes;
        let subtype = subtypes.choose(self.variation.chance)?;
        self.made(subtype).or_else(|| self.through_builder(subtype))
    }

    fn through_builder(&mut self, ty: &Type) -> Option<usize> {
        let index = &self.supplies.index;
        let builder = index.get(ty)?.builders.choose(self.variation.chance)?;
        let methods = index.methods_of(builder);
        self.attempt(|draft| {
            let mut link = draft.made(builder)?;
            let mut setters: Vec<&Offer> = methods.iter().filter(|it| it.ty == *builder).collect();
            for _ in 0..draft.variation.chance.random_range(0..=MOST_BUILDER_CALLS) {
                if let Some(setter) = draft.simple_one(setters.iter().copied()) {
                    setters.retain(|it| it.member().name != setter.member().name);
                    link = draft.call(setter, Some(link)).unwrap_or(link);
                }
            }
            let finishes = methods
                .iter()
                .filter(|it| it.ty == *ty && it.takes.is_empty());
            let finish = finishes.min_by_key(|it| it.member().is_deprecated)?;
            draft.call(finish, Some(link))
        })
    }
}
