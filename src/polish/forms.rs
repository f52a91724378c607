//! The simpler forms of a sketch. Each has fewer steps, or fewer that an amplifier changed.

use super::shrink;
use crate::sketch::{Literal, Op, Sketch, Step, Type};
use crate::types::{Index, Offer};

const OWN_TEXTS: [&str; 2] = ["a", "a b"];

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
    }
    forms.extend(without_twins(sketch));
    forms.extend(equal_to_a_text(sketch));
    for (at, step) in steps() {
        forms.extend(plainer_calls(sketch, at, index));
        forms.extend(
            OWN_TEXTS
                .iter()
                .filter_map(|it| with_its_own_text(sketch, at, it)),
        );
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

/// Two objects that are compared can only lose what they have in common together.
fn without_twins(sketch: &Sketch) -> Vec<Sketch> {
    let steps = &sketch.steps;
    let values = |at: usize| steps[at].arguments().iter().map(|it| steps[*it].literal());
    let is_plain = |at: &usize| {
        steps[*at].calls_the_project()
            && steps[*at].receiver().is_some()
            && values(*at).all(|it| it.is_some())
    };
    let calls: Vec<usize> = (0..sketch.last()).filter(is_plain).collect();
    let pairs = calls.iter().flat_map(|later| {
        let earlier = calls.iter().take_while(move |it| *it < later);
        earlier.map(move |earlier| (*earlier, *later))
    });
    let dropping = |sketch: &Sketch, at: usize| {
        let step = sketch.steps.get(at)?;
        let receiver = step.receiver()?;
        match sketch.user_of(at) {
            None => sketch.without(at),
            Some(_) => {
                (sketch.steps[receiver].ty == step.ty).then(|| sketch.bypassing(at, receiver))
            }
        }
    };
    let twins = pairs.filter(|(a, b)| steps[*a].op == steps[*b].op && values(*a).eq(values(*b)));
    let forms = twins.filter_map(|(earlier, later)| {
        let half = dropping(sketch, later)?;
        let is_in_place = half.steps.get(earlier)?.op == steps[earlier].op;
        dropping(&half, earlier).filter(|_| is_in_place && earlier < half.last())
    });
    forms.collect()
}

/// With another overload or a wider type's constructor, so that an argument or its wrapper can go.
fn plainer_calls(sketch: &Sketch, at: usize, index: &Index) -> Vec<Sketch> {
    let step = &sketch.steps[at];
    let Some(member) = step
        .member()
        .filter(|_| step.calls_the_project() && step.closing_throws.is_none())
    else {
        return Vec::new();
    };
    let (arguments, receiver) = (step.arguments(), step.receiver());
    let mut lists: Vec<Vec<usize>> = Vec::new();
    for (position, argument) in arguments.iter().enumerate() {
        let (before, after) = (&arguments[..position], &arguments[position + 1..]);
        lists.push([before, after].concat());
        if let [inner] = sketch.steps[*argument].inputs[..]
            && sketch.steps[*argument].receiver().is_none()
        {
            lists.push([before, &[inner], after].concat());
        }
    }
    let wider = sketch
        .user_of(at)
        .filter(|_| member.name == "<init>" && sketch.uses()[at] == 1)
        .and_then(|user| {
            let position = sketch.steps[user].inputs.iter().position(|it| *it == at)?;
            index
                .get(index.taken_as(sketch, user, position)?)
                .filter(|it| it.ty != step.ty && !it.ty.is_from_jdk())
        });
    let own = index
        .outline_for(sketch, at)
        .into_iter()
        .flat_map(|outline| lists.iter().map(move |it| (outline, &it[..])));
    let forms = own
        .chain(wider.map(|it| (it, arguments)))
        .filter_map(|(outline, list)| {
            let takes_them = |offer: &&Offer| {
                let parameters = offer
                    .takes
                    .iter()
                    .zip(offer.member().parameters.iter().flatten());
                let fits = |(argument, (ty, parameter)): (&usize, _)| {
                    let given = &sketch.steps[*argument];
                    given.op != (Op::Array { spread: true })
                        && index.fits(&given.ty, ty)
                        && !index.misleads(&given.ty, parameter)
                };
                offer.takes.len() == list.len() && list.iter().zip(parameters).all(fits)
            };
            let is_alike = |offer: &&Offer| {
                let other = offer.member();
                other.name == member.name
                    && other.is_static == member.is_static
                    && !other.is_deprecated
                    && (offer.ty == step.ty || other.name == "<init>")
                    && offer.is_open_to(sketch.host.package())
            };
            let offer = outline.offers().filter(is_alike).find(takes_them)?;
            let mut changed = sketch.clone();
            let plainer = offer.step(Vec::new());
            (changed.steps[at].op, changed.steps[at].ty) = (plainer.op, plainer.ty);
            changed.steps[at].inputs = receiver.into_iter().chain(list.iter().copied()).collect();
            Some(changed.keeping(sketch.effects().into_iter().chain([sketch.last()])))
        });
    forms.collect()
}

/// Where an added call shares a text with an earlier use, with a plain one of its own.
fn with_its_own_text(sketch: &Sketch, at: usize, text: &str) -> Option<Sketch> {
    let (step, uses) = (&sketch.steps[at], sketch.uses());
    let is_shared = |it: &usize| {
        step.amplified
            && uses[*it] > 1
            && sketch.steps[*it].literal().is_some_and(shrink::is_ornate)
    };
    let position = step.inputs.iter().rposition(is_shared)?;
    let mut head = sketch.steps[..at].to_vec();
    head.push(Step::value(
        Literal::String(text.to_owned()),
        sketch.steps[step.inputs[position]].ty.clone(),
    ));
    Some(sketch.rewired(at, head, |user, inputs| {
        if user == at {
            inputs[position] = at;
        }
    }))
}

/// To show that `equals` refuses another type, people pass a text, and not `false` or a number.
fn equal_to_a_text(sketch: &Sketch) -> Option<Sketch> {
    let last = sketch.last_step();
    let &[at] = last.arguments() else {
        return None;
    };
    let step = &sketch.steps[at];
    let takes_anything = last.parameter_for(at)?.ty.is("java.lang.Object");
    let is_odd = step.amplified && step.ty.is_primitive() && sketch.uses()[at] == 1;
    let text = Step::value(
        Literal::String("a".to_owned()),
        Type::new("java.lang.String"),
    );
    (last.member()?.name == "equals" && takes_anything && is_odd)
        .then(|| sketch.replacing(at, text))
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
        Op::Host | Op::Array { spread: true } | Op::Verbatim(_) | Op::Lambda { .. }
    );
    let mut uses = (at + 1..sketch.steps.len()).filter_map(takes_it).peekable();
    *ty == step.ty || (is_value && uses.peek().is_some() && uses.all(|it| it))
}
