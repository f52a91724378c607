//! Tells a sketch's mocks what to give, for the calls that the subject makes on them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::subject::Subject;
use crate::jvm::Compiler;
use crate::mutants::{Catalog, MethodRef};
use crate::sketch::{Member, Op, Qualifier, Sketch, Step, Type};
use crate::types::{Index, Offer};
use crate::values::Draft;

const OBJECT: &str = "java.lang.Object";
const STUBBING: &str = "org.mockito.stubbing.OngoingStubbing";
const ANSWER: &str = "org.mockito.stubbing.Answer";

/// By the type of a mock, the calls on it that give something.
#[derive(Default)]
pub struct Stubs(BTreeMap<Type, Vec<Offer>>);

/// Where a sketch has a mock.
#[derive(Clone, Copy)]
pub enum Mock {
    Step(usize),
    /// By position among the host's fixtures.
    Fixture(usize),
}

impl Stubs {
    /// Also has the types outlined that those calls give.
    pub fn learn(
        &mut self,
        subjects: &[Subject],
        index: &mut Index,
        catalog: &Catalog,
        compiler: &mut Compiler,
    ) -> Result<()> {
        let with_mocks = Vec::from_iter(
            subjects
                .iter()
                .filter(|it| it.hosts().any(|it| it.uses_mocks)),
        );
        let mut types = BTreeSet::new();
        for subject in &with_mocks {
            let doors = subject.doors(index);
            let taken = doors.iter().flat_map(|(it, _)| &it.offer.takes).cloned();
            types.extend(taken.filter(|it| index.is_collaborator(it)));
            let fixtures = subject.hosts().flat_map(|it| &it.declaring.fixtures);
            types.extend(
                fixtures
                    .filter(|it| it.is_mock || index.is_collaborator(&it.ty))
                    .map(|it| it.ty.clone()),
            );
        }
        let new = Vec::from_iter(types.iter().filter(|it| !self.0.contains_key(it)));
        if !new.is_empty() {
            let offers = compiler.stubs(&new)?;
            self.0.extend(new.into_iter().cloned().zip(offers));
        }
        let calls = with_mocks
            .iter()
            .flat_map(|it| &it.methods)
            .flat_map(|it| &it.calls);
        let calls = BTreeSet::from_iter(calls);
        let called = (types.iter())
            .flat_map(|ty| calls.iter().filter_map(|call| self.offer(ty, call, index)));
        let given = Vec::from_iter(called.map(|it| &it.ty));
        if !given.is_empty() {
            index.extend(compiler.outline(&given, &[], &catalog.class_names())?);
        }
        Ok(())
    }

    fn offer(&self, mock: &Type, call: &MethodRef, index: &Index) -> Option<&Offer> {
        let offer = self.0.get(mock)?.iter().find(|it| it.member().runs(call))?;
        let is_on_it = call.class != OBJECT && index.fits(mock, &Type::new(&call.class));
        (is_on_it && !offer.ty.text().contains('?')).then_some(offer)
    }

    /// Those of `calls` that may go to a mock of the sketch, and that it has not stubbed.
    pub fn open<'s>(
        &'s self,
        sketch: &Sketch,
        calls: &[&MethodRef],
        index: &Index,
    ) -> Vec<(Mock, &'s Offer)> {
        let made = sketch
            .steps
            .iter()
            .enumerate()
            .filter(|(_, it)| it.makes_a_mock());
        let made = made.map(|(at, it)| (Mock::Step(at), &it.ty));
        let fixtures = sketch.host.declaring.fixtures.iter().enumerate();
        let fixtures = fixtures.filter(|(_, it)| it.is_mock && sketch.uses_its_host());
        let mocks = made.chain(fixtures.map(|(at, it)| (Mock::Fixture(at), &it.ty)));
        let all = mocks.flat_map(|(mock, ty)| {
            calls
                .iter()
                .filter_map(move |call| Some((mock, ty, self.offer(ty, call, index)?)))
        });
        let is_stubbed = |ty: &Type, offer: &Offer| {
            sketch.steps.iter().any(|step| {
                step.receiver().is_some_and(|it| sketch.steps[it].ty == *ty)
                    && step.member().is_some_and(|it| it.is_same(offer.member()))
            })
        };
        all.filter(|(_, ty, offer)| !is_stubbed(ty, offer))
            .map(|(mock, _, offer)| (mock, offer))
            .collect()
    }
}

/// Adds a stub to a draft of the steps before a sketch's last.
pub fn add(draft: &mut Draft, sketch: &Sketch, mock: Mock, offer: &Offer) -> Option<usize> {
    draft.attempt(|draft| {
        let (method, takes, answer) = answer(draft, offer)?;
        let mut inputs = vec![match mock {
            Mock::Step(at) => at,
            Mock::Fixture(at) => {
                let fixture = &sketch.host.declaring.fixtures[at];
                let host = draft.push(Step::new(
                    Op::Host,
                    fixture.member.owner.clone(),
                    Vec::new(),
                ));
                draft.push(fixture.read(host))
            }
        }];
        let exact =
            passed_on(draft, sketch, offer).filter(|_| draft.variation.chance.random_ratio(2, 3));
        match exact {
            Some(arguments) => inputs.extend(arguments),
            None => inputs.extend(offer.takes.iter().map(|ty| matcher(draft, offer, ty))),
        }
        let call = draft.push(offer.step(inputs));
        let stubbing = Type::new(STUBBING);
        let when = Member::known("org.mockito.Mockito", "when", true, &[OBJECT]);
        let when = draft.push(Step::call(
            when,
            Qualifier::Imported,
            stubbing.clone(),
            vec![call],
        ));
        let then = Member::known(STUBBING, method, false, &[takes]);
        Some(draft.push(Step::call(
            then,
            Qualifier::None,
            stubbing,
            vec![when, answer],
        )))
    })
}

/// The method that gives a stub its answer, the type that that takes, and the step for it.
fn answer(draft: &mut Draft, offer: &Offer) -> Option<(&'static str, &'static str, usize)> {
    let saves = offer.takes.first() == Some(&offer.ty) && !offer.ty.is_from_jdk();
    if saves && draft.variation.chance.random_ratio(4, 5) {
        let first = Member::known(
            "org.mockito.AdditionalAnswers",
            "returnsFirstArg",
            true,
            &[],
        );
        let first = draft.push(Step::call(
            first,
            Qualifier::Imported,
            Type::new(ANSWER),
            Vec::new(),
        ));
        return Some(("then", ANSWER, first));
    }
    let thrown = offer.member().throws.choose(draft.variation.chance);
    if let Some(thrown) = thrown.filter(|_| draft.variation.chance.random_ratio(1, 4)) {
        return Some(("thenThrow", "java.lang.Class", draft.class_of(thrown)));
    }
    Some(("thenReturn", OBJECT, draft.built(&offer.ty)?))
}

/// For each parameter, one of the last call's own arguments, if there are such.
fn passed_on(draft: &mut Draft, sketch: &Sketch, offer: &Offer) -> Option<Vec<usize>> {
    let own = |ty: &Type| {
        let fits = |at: &&usize| {
            let given = &sketch.steps[**at].ty;
            given == ty || (given.primitive().is_some() && given.primitive() == ty.primitive())
        };
        let fitting = Vec::from_iter(sketch.last_step().arguments().iter().filter(fits));
        fitting.choose(draft.variation.chance).map(|it| **it)
    };
    offer
        .takes
        .iter()
        .map(own)
        .collect::<Option<_>>()
        .filter(|_| !offer.spread)
}

fn matcher(draft: &mut Draft, offer: &Offer, ty: &Type) -> usize {
    let (name, inputs) = match ty.primitive().filter(|_| ty.is_primitive()) {
        Some(primitive) => (
            format!("any{}{}", primitive[..1].to_uppercase(), &primitive[1..]),
            Vec::new(),
        ),
        // With no class, javac could not tell which overload is meant.
        None if offer.member().is_overloaded => ("any".to_owned(), vec![draft.class_of(ty)]),
        None => ("any".to_owned(), Vec::new()),
    };
    inputs
        .iter()
        .for_each(|it| draft.steps[*it].is_incidental = true);
    let member = Member::known(
        "org.mockito.ArgumentMatchers",
        &name,
        true,
        &["java.lang.Class"][..inputs.len()],
    );
    draft.push(Step::call(member, Qualifier::Imported, ty.clone(), inputs))
}
