//! The simpler forms of a sketch. Each has fewer steps, or fewer that an amplifier changed.

use crate::sketch::{Op, Sketch, Step};
use crate::types::Index;

/// The boldest come first.
pub fn simpler_forms(sketch: &Sketch, index: &Index) -> Vec<Sketch> {
    let steps = || sketch.steps.iter().enumerate();
    let earlier = || steps().take(sketch.last());
    let mut forms: Vec<Sketch> = Vec::new();

    let effects = sketch.effects();
    if effects.len() > 1 {
        forms.push(sketch.keeping([sketch.last()]));
    }
    let calls = earlier().filter(|(_, step)| step.calls_the_project());
    forms.extend(calls.map(|(at, _)| sketch.ending_at(at)));
    forms.extend(effects.iter().rev().filter_map(|at| sketch.without(*at)));
    forms.extend(
        effects
            .iter()
            .filter_map(|at| one_place_earlier(&sketch.without(*at)?)),
    );
    for (at, step) in earlier() {
        // A link of a builder's chain, a wrapper, or a widening that nothing needs.
        let passes_on = step.is_call() || matches!(step.op, Op::Cast { .. });
        let inputs = step
            .inputs
            .iter()
            .filter(|it| passes_on && can_stand_for(sketch, **it, at, index));
        forms.extend(inputs.map(|input| sketch.bypassing(at, *input)));
        forms.extend(made_from_nothing(sketch, at, index));
    }
    for (at, step) in steps() {
        let own = step
            .replaced
            .iter()
            .filter(|own| own.ty == step.ty || own.literal().is_some() == step.literal().is_some());
        forms.extend(own.map(|own| sketch.replacing(at, Step::clone(own))));
        if sketch.is_resizable(at) && !sketch.names_a_place(at) {
            forms.extend((0..step.inputs.len()).map(|element| {
                let mut inputs = step.inputs.clone();
                inputs.remove(element);
                sketch.with_inputs(at, inputs)
            }));
        }
    }
    forms
}

/// With the index that the last call takes made one less, as it must be once an element is gone.
fn one_place_earlier(sketch: &Sketch) -> Option<Sketch> {
    let is_index = |at: &&usize| {
        sketch
            .last_step()
            .parameter_for(**at)
            .is_some_and(|it| it.name.to_lowercase().ends_with("index"))
    };
    let at = *sketch.last_step().arguments().iter().find(is_index)?;
    let (step, mut changed) = (&sketch.steps[at], sketch.clone());
    let literal = step.literal().filter(|_| !step.is_constant())?;
    changed.steps[at].op = Op::Value {
        literal: literal.with_integer(literal.integer().filter(|it| *it > 0)? - 1)?,
    };
    Some(changed)
}

/// Whether every use of the step at `at` would compile, and mean the same call, with `other` instead.
fn can_stand_for(sketch: &Sketch, other: usize, at: usize, index: &Index) -> bool {
    let (ty, step) = (&sketch.steps[other].ty, &sketch.steps[at]);
    let takes_it = |user: usize| {
        let taker = &sketch.steps[user];
        let position = taker.inputs.iter().position(|it| *it == at)?;
        let parameter = taker
            .parameter_for(at)
            .filter(|_| taker.receiver() != Some(at));
        Some(match (&taker.op, parameter) {
            (Op::Cast { implicit: true }, _) => index.fits(ty, &taker.ty),
            (_, Some(parameter)) => {
                let is_widening = step.op == Op::Cast { implicit: true } && !ty.is_primitive();
                let is_boxing = step.ty.is_boxed() && step.ty.primitive() == ty.primitive();
                let fits = is_widening
                    || is_boxing
                    || index
                        .taken_as(sketch, user, position)
                        .is_some_and(|it| index.fits(ty, it));
                fits && !index.misleads(ty, parameter)
            }
            _ => false,
        })
    };
    let is_value = !matches!(
        sketch.steps[other].op,
        Op::Host | Op::Array { spread: true } | Op::Verbatim(_)
    );
    let mut uses = (at + 1..sketch.steps.len()).filter_map(takes_it).peekable();
    *ty == step.ty || (is_value && uses.peek().is_some() && uses.all(|it| it))
}

/// With one of the project's objects made by its constructor that takes nothing.
fn made_from_nothing(sketch: &Sketch, at: usize, index: &Index) -> Option<Sketch> {
    let step = &sketch.steps[at];
    if !step.calls_the_project()
        || step.inputs.is_empty()
        || step.closing_throws.is_some()
        || sketch.user_of(at).is_none()
    {
        return None;
    }
    let makers = index.get(&step.ty)?.makers.iter();
    let mut usable =
        makers.filter(|it| it.is_open_to(sketch.host.package()) && !it.member().is_deprecated);
    let mut plain = usable
        .find(|it| it.takes.is_empty() && it.member().name == "<init>")?
        .step(Vec::new());
    plain.amplified = step.amplified;
    Some(sketch.replacing(at, plain))
}
