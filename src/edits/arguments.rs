//! The amplifiers that put a whole other value in the place of one: null, or a newly built one.

use rand::seq::IndexedRandom;

use super::Editor;
use crate::sketch::{Literal, Op, Sketch, Step};

impl Editor<'_, '_> {
    pub(super) fn null(&mut self, sketch: &Sketch) -> Option<Sketch> {
        let mut sites = Vec::new();
        for (user, step) in sketch.steps.iter().enumerate() {
            let first = step.inputs.len() - step.arguments().len();
            for (position, input) in step.inputs.iter().enumerate().skip(first) {
                let old = &sketch.steps[*input];
                let taken_as = match &step.op {
                    Op::Array { .. } => step.ty.component(),
                    _ if step.calls_the_project() => {
                        step.parameter_for(*input).map(|it| it.ty.clone())
                    }
                    _ => None,
                };
                let can_be_null =
                    old.literal() != Some(&Literal::Null) && old.op != Op::Array { spread: true };
                let taken_as = taken_as.filter(|it| can_be_null && !it.is_primitive());
                sites.extend(taken_as.map(|ty| (user, position, ty)));
            }
        }
        let promise = |(user, ..): &(usize, _, _)| if *user == sketch.last() { 4 } else { 1 };
        let (user, position, ty) = sites.choose_weighted(self.variation.chance, promise).ok()?;
        let old = &sketch.steps[sketch.steps[*user].inputs[*position]];
        let mut null = Step::value(
            Literal::Null,
            match old.ty.erased() == ty.erased() {
                true => old.ty.clone(),
                false => ty.clone(),
            },
        );
        null.replaced = old.original();
        let mut steps = sketch.steps[..*user].to_vec();
        steps.push(null);
        Some(sketch.rewired(*user, steps, |at, inputs| {
            if at == *user {
                inputs[*position] = *user;
            }
        }))
    }

    pub(super) fn replace_local(&mut self, sketch: &Sketch) -> Option<Sketch> {
        let uses = sketch.uses();
        let is_site = |at: &usize| {
            let step = &sketch.steps[*at];
            uses[*at] > 0
                && !matches!(step.op, Op::Host | Op::Array { spread: true })
                && step.closing_throws.is_none()
                && !step.is_mocking()
                && !sketch.names_a_place(*at)
        };
        let sites: Vec<usize> = (0..sketch.last()).filter(is_site).collect();
        let promise = |at: &usize| {
            let step = &sketch.steps[*at];
            let is_near = sketch.last_step().inputs.contains(at) || step.name.is_some();
            (1 + 3 * u32::from(is_near)) * (1 + 3 * u32::from(!step.ty.has_literals()))
        };
        let at = *sites.choose_weighted(self.variation.chance, promise).ok()?;
        let (old, user) = (&sketch.steps[at], sketch.user_of(at)?);

        // An argument that is used once can be anything that its call takes.
        let index = &self.supplies.index;
        let position = sketch.steps[user].inputs.iter().position(|it| *it == at)?;
        let taken_as = index
            .taken_as(sketch, user, position)
            .filter(|_| uses[at] == 1);
        let ty = taken_as.unwrap_or(&old.ty);
        let mut draft = self.draft(sketch, at);
        let built = draft.built(ty)?;
        let needs_its_type = match taken_as.and(sketch.steps[user].parameter_for(at)) {
            Some(parameter) => index.misleads(&draft.steps[built].ty, parameter),
            None => draft.steps[built].ty != *ty,
        };
        let new = draft.declared_as(built, ty, needs_its_type);
        if draft.steps[new].inputs.is_empty() {
            draft.steps[new].replaced = old.original();
        }
        let moved_to = draft.steps.len();
        Some(sketch.rewired(at, draft.steps, |_, inputs| {
            let of_old = inputs.iter_mut().filter(|it| **it == moved_to);
            of_old.for_each(|it| *it = new);
        }))
    }
}
