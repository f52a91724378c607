//! The amplifiers that repeat, remove and add calls.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::Editor;
use crate::sketch::{Op, Sketch, Step, Type, is_query, opens_a_stub};
use crate::types::Offer;

/// A call that a test can make, and that leads to a gap.
#[derive(Clone, Copy)]
pub struct Door<'a> {
    /// The type that offers it.
    pub owner: &'a Type,
    pub offer: &'a Offer,
    /// How many calls lie between it and the gap's method.
    pub calls: u32,
}

impl Editor<'_, '_> {
    pub(super) fn duplicate_call(&mut self, sketch: &Sketch) -> Option<Sketch> {
        let is_site = |at: &usize| {
            let step = &sketch.steps[*at];
            matches!(step.op, Op::Call { .. })
                && !step.is_mocking()
                && step.closing_throws.is_none()
        };
        let mut sites = sketch.effects();
        sites.push(sketch.last());
        sites.extend((0..sketch.last()).filter(|at| sketch.steps[*at].receiver().is_some()));
        sites.retain(is_site);
        let at = *sites.choose(self.variation.chance)?;
        let call = &sketch.steps[at];
        let mut steps = sketch.steps[..at].to_vec();
        let mut inputs = call.inputs.clone();
        // Each call gets its own numbers, so that a later edit can tell them apart.
        for input in &mut inputs {
            let step = &sketch.steps[*input];
            if step.op == (Op::Array { spread: true })
                || step.ty.is_primitive() && step.inputs.is_empty()
            {
                *input = steps.len();
                steps.push(step.clone());
            }
        }
        steps.push(Step::new(call.op.clone(), call.ty.clone(), inputs));
        Some(sketch.rewired(at, steps, |_, _| {}))
    }

    pub(super) fn remove_call(&mut self, sketch: &Sketch) -> Option<Sketch> {
        let effects = sketch.effects();
        let link = |at: usize| {
            let step = &sketch.steps[at];
            step.receiver().filter(|it| sketch.steps[*it].ty == step.ty)
        };
        let is_site = |at: &usize| {
            sketch.steps[*at].is_call() && (effects.contains(at) || link(*at).is_some())
        };
        let sites: Vec<usize> = (0..sketch.last()).filter(is_site).collect();
        let at = *sites.choose(self.variation.chance)?;
        let mut shorter = match link(at).filter(|_| !effects.contains(&at)) {
            Some(earlier) => sketch.bypassing(at, earlier),
            None => sketch.without(at)?,
        };
        shorter.left_out.extend(sketch.steps[at].member().cloned());
        Some(shorter)
    }

    pub(super) fn add_call(&mut self, sketch: &Sketch) -> Option<Sketch> {
        let is_at_a_door = sketch.last_step().member().is_some_and(|last| {
            let mut nearest = self
                .doors
                .iter()
                .take_while(|it| it.calls == self.doors[0].calls);
            nearest.any(|it| it.offer.member().is_same(last))
        });
        let to_a_door = match is_at_a_door {
            _ if self.doors.is_empty() => 0,
            true => 1,
            false => 6,
        };
        match self.variation.chance.random_range(0..10) {
            roll if roll < to_a_door => self.through_a_door(sketch),
            ..8 => self.prepare(sketch),
            _ => self.follow_up(sketch),
        }
    }

    pub(super) fn call_on_result(&mut self, sketch: &Sketch) -> Option<Sketch> {
        let has_methods = |at: &usize| {
            let step = &sketch.steps[*at];
            matches!(step.op, Op::Call { .. })
                && !self.supplies.index.methods_of(&step.ty).is_empty()
        };
        let mut results = sketch.effects();
        results.push(sketch.last());
        results.retain(has_methods);
        let result = *results.choose(self.variation.chance)?;
        self.appending(sketch, result)
    }

    /// Ends the sketch with a call that leads to the gap, on its own objects where it has any.
    pub fn through_a_door(&mut self, sketch: &Sketch) -> Option<Sketch> {
        let doors = self.doors;
        let nearness = |door: &Door| {
            let nearness = 64 >> (2 * (door.calls - doors[0].calls)).min(6);
            1 + nearness / (1 + 3 * u32::from(door.offer.member().is_deprecated))
        };
        let door = doors
            .choose_weighted(self.variation.chance, nearness)
            .ok()?;
        let (index, member) = (&self.supplies.index, door.offer.member());
        let keeps_last = sketch.expected_exception.is_none() && self.variation.chance.random();
        let mut draft = self.draft(sketch, sketch.last() + usize::from(keeps_last));
        let call = match door.offer.needs_a_receiver() {
            false => draft.call(door.offer, None)?,
            true => {
                // An object may be held as one of its interfaces, or with other type arguments.
                let offers_it = |ty: &Type| {
                    let is_kin = index.fits(ty, &door.owner.erased())
                        || index.fits(door.owner, &ty.erased());
                    index
                        .methods_of(ty)
                        .iter()
                        .find(|it| is_kin && it.member().has_signature_of(member))
                };
                let held = draft
                    .steps
                    .iter()
                    .map(|it| &it.ty)
                    .rfind(|it| offers_it(it).is_some());
                let ty = held.unwrap_or(door.owner).clone();
                let receiver = draft.receiver(&ty)?;
                let offer = offers_it(&draft.steps[receiver].ty).unwrap_or(door.offer);
                draft.call(offer, Some(receiver))?
            }
        };
        Some(sketch.continued(draft.steps, call))
    }

    /// Puts an object into another state before it is used.
    fn prepare(&mut self, sketch: &Sketch) -> Option<Sketch> {
        let uses = sketch.uses();
        let object = self.object_in(sketch, |at| at < sketch.last() && uses[at] > 0)?;
        let user =
            (object..=sketch.last()).rfind(|it| sketch.steps[*it].inputs.contains(&object))?;
        let ty = &sketch.steps[object].ty;
        let methods = self.supplies.index.methods_of(ty).iter();
        let mut draft = self.draft(sketch, user);
        let offer = draft.simple_one(methods.filter(|it| !is_query(&it.member().name)))?;
        let call = draft.call(offer, Some(object))?;
        // What gives its own type is a link of a chain, and may give a changed copy.
        let is_link = offer.ty == *ty;
        Some(sketch.rewired(user, draft.steps, |at, inputs| {
            let of_object = inputs
                .iter_mut()
                .filter(|it| is_link && at == user && **it == object);
            of_object.for_each(|it| *it = call);
        }))
    }

    /// Shows what the last call did to an object through one more call on it.
    fn follow_up(&mut self, sketch: &Sketch) -> Option<Sketch> {
        let object = self.object_in(sketch, |_| true)?;
        self.appending(sketch, object)
    }

    fn appending(&mut self, sketch: &Sketch, receiver: usize) -> Option<Sketch> {
        if sketch.expected_exception.is_some() {
            return None;
        }
        let methods = self.supplies.index.methods_of(&sketch.steps[receiver].ty);
        let mut draft = self.draft(sketch, sketch.steps.len());
        let offer = draft.simple_one(methods.iter())?;
        let call = draft.call(offer, Some(receiver))?;
        Some(sketch.continued(draft.steps, call))
    }

    fn object_in(&mut self, sketch: &Sketch, is_fit: impl Fn(usize) -> bool) -> Option<usize> {
        let is_object = |at: &usize| {
            let step = &sketch.steps[*at];
            is_fit(*at)
                && step.literal().is_none()
                && !step.is_mocking()
                && !opens_a_stub(&sketch.steps, *at)
                && !self.supplies.index.methods_of(&step.ty).is_empty()
        };
        let objects: Vec<usize> = (0..=sketch.last()).filter(is_object).collect();
        let promise = |at: &usize| 1 + 3 * u32::from(sketch.last_step().inputs.contains(at));
        objects
            .choose_weighted(self.variation.chance, promise)
            .ok()
            .copied()
    }
}
