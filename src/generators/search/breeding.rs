//! Makes the sketches to try: new ones, and variations of those that came near.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::archive::Entry;
use super::stubs;
use super::subject::{Entrance, Method, Subject};
use super::texts;
use super::unit::Shared;
use crate::edits::{Door, Editor, Kind, MOST_STEPS};
use crate::mutants::{Catalog, MethodRef};
use crate::sketch::{Sketch, Type};
use crate::values::{Chance, Dictionary, Draft, Variation};

const ATTEMPTS_AT_AN_EDIT: usize = 10;
const MOST_DOORS: usize = 12;
const MOST_LEARNT_TEXTS: usize = 400;

#[derive(Clone, Copy)]
enum Edit {
    Of(Kind),
    Substitute,
    Borrow,
    Stub,
}

/// How likely each edit is: to get nearer, and to make plainer what is there already.
const ODDS: [(Edit, [u32; 2]); 14] = [
    (Edit::Of(Kind::String), [24, 16]),
    (Edit::Of(Kind::Number), [14, 6]),
    (Edit::Of(Kind::Char), [8, 6]),
    (Edit::Of(Kind::Boolean), [4, 1]),
    (Edit::Of(Kind::Array), [8, 8]),
    (Edit::Of(Kind::Null), [3, 0]),
    (Edit::Of(Kind::DuplicateCall), [3, 0]),
    (Edit::Of(Kind::RemoveCall), [3, 30]),
    (Edit::Of(Kind::AddCall), [18, 2]),
    (Edit::Of(Kind::CallOnResult), [2, 0]),
    (Edit::Of(Kind::ReplaceLocal), [14, 20]),
    (Edit::Substitute, [12, 0]),
    (Edit::Borrow, [8, 2]),
    (Edit::Stub, [14, 0]),
];

/// What a variation is for.
#[derive(Clone, Copy)]
pub struct Aim<'a> {
    pub method: usize,
    /// Of the comparisons that stand in its way.
    pub operands: &'a [(i64, i64)],
    /// Its parent gets there, and is only too odd or too long.
    pub is_there: bool,
}

pub struct Breeder<'a> {
    subject: &'a Subject<'a>,
    shared: &'a Shared<'a>,
    pub entrances: Vec<Entrance<'a>>,
    /// By method: its constants, the doors that lead to it, and the calls that it leads to.
    near: Vec<Dictionary>,
    doors: Vec<Vec<Door<'a>>>,
    calls: Vec<Vec<&'a MethodRef>>,
    far: Dictionary,
    pub chance: Chance,
}

impl<'a> Breeder<'a> {
    pub fn new(
        subject: &'a Subject<'a>,
        shared: &'a Shared<'a>,
        seeds: &[Sketch],
        chance: Chance,
    ) -> Self {
        let (catalog, index) = (shared.catalog, &shared.supplies.index);
        let entrances = subject.entrances(index);
        let known = |class: &String| index.of_class(class).map(|it| it.ty.clone());
        let types_of = |method| {
            Vec::<Type>::from_iter(catalog.tested_classes(method).iter().filter_map(known))
        };
        let near = subject.methods.iter().map(|method| {
            let mut near = Dictionary {
                types: types_of(&method.name),
                ..Dictionary::default()
            };
            let close = method.leads_to.iter().filter(|(_, calls)| **calls <= 1);
            close.for_each(|(it, _)| add_constants(&mut near, catalog, &subject.methods[*it].name));
            near
        });
        let mut far = Dictionary {
            types: subject.tested.iter().filter_map(known).collect(),
            ..Dictionary::default()
        };
        let own = subject.methods.iter().map(|it| &it.name);
        own.chain(&subject.neighbours)
            .for_each(|it| add_constants(&mut far, catalog, it));
        for class in &subject.classes {
            (catalog.constants(class, "<clinit>", "()V").iter())
                .for_each(|it| far.add_constant(it));
        }
        let literals = seeds
            .iter()
            .flat_map(|it| &it.steps)
            .filter_map(|it| it.literal());
        literals.for_each(|it| far.add_literal(it));
        far.texts
            .extend(shared.supplies.hints.iter().map(|it| it.value.clone()));
        far.add_samples();

        let doors_to = |method: usize| {
            let leading = entrances.iter().filter_map(|it| {
                let calls = *subject.methods[it.method].leads_to.get(&method)?;
                Some(Door { calls, ..it.door })
            });
            let mut doors = Vec::from_iter(leading);
            doors.sort_by_key(|it| it.calls);
            doors.truncate(MOST_DOORS);
            doors
        };
        let calls = subject.methods.iter().map(|method| {
            let behind = method
                .leads_to
                .keys()
                .filter(|_| subject.hosts().any(|it| it.uses_mocks));
            let mut calls = Vec::from_iter(behind.flat_map(|it| &subject.methods[*it].calls));
            calls.sort_unstable();
            calls.dedup();
            calls
        });
        Self {
            near: near.collect(),
            doors: (0..subject.methods.len()).map(doors_to).collect(),
            calls: calls.collect(),
            subject,
            shared,
            entrances,
            far,
            chance,
        }
    }

    /// What the code compared an input with may serve in any other sketch.
    pub fn learn(&mut self, text: &str) {
        if self.far.texts.len() < MOST_LEARNT_TEXTS && !self.far.texts.iter().any(|it| it == text) {
            self.far.texts.push(text.to_owned());
        }
    }

    /// A call through one entrance, on objects that are made for it.
    pub fn fresh(&mut self, entrance: usize) -> Option<Sketch> {
        let Entrance { door, method, host } = self.entrances[entrance];
        let mut variation = Variation {
            near: &self.near[method],
            far: &self.far,
            operands: &[],
            tries_limits: false,
            chance: &mut self.chance,
        };
        let mut draft = Draft::new(&[], host, self.shared.supplies, &mut variation);
        draft.invents = true;
        let receiver = match door.offer.needs_a_receiver() {
            true => Some(draft.receiver(door.owner)?),
            false => None,
        };
        draft.call(door.offer, receiver)?;
        let mut sketch = Sketch::from_nothing(host.clone(), draft.steps);
        let aim = Aim {
            method,
            operands: &[],
            is_there: false,
        };
        while self.chance.random_ratio(2, 5) {
            sketch = (self.edited(Edit::Of(Kind::AddCall), &sketch, &[], aim)).unwrap_or(sketch);
        }
        while host.uses_mocks && self.chance.random_ratio(3, 4) {
            sketch = self.edited(Edit::Stub, &sketch, &[], aim).unwrap_or(sketch);
        }
        sketch
            .with_whole_stubs()
            .filter(|it| it.steps.len() <= MOST_STEPS && !it.misuses_a_mock())
    }

    pub fn variation(&mut self, parent: &Entry, aim: Aim) -> Option<Sketch> {
        let edit = |breeder: &mut Self, sketch: &Sketch| {
            (0..ATTEMPTS_AT_AN_EDIT).find_map(|_| {
                let odds = |(_, odds): &(Edit, [u32; 2])| odds[usize::from(aim.is_there)];
                let (edit, _) = ODDS.choose_weighted(&mut breeder.chance, odds).ok()?;
                breeder.edited(*edit, sketch, &parent.compared, aim)
            })
        };
        let mut sketch = edit(self, &parent.sketch)?;
        while self.chance.random_ratio(2, 5) {
            sketch = edit(self, &sketch).unwrap_or(sketch);
        }
        (!sketch.misuses_a_mock()).then_some(sketch)
    }

    /// With null for one argument. It no longer counts as a variation of the suite's test.
    pub fn with_a_null(&mut self, parent: &Entry, method: usize) -> Option<Sketch> {
        let aim = Aim {
            method,
            operands: &[],
            is_there: false,
        };
        let sketch = self.edited(Edit::Of(Kind::Null), &parent.sketch, &[], aim)?;
        Some(match sketch.uses_its_host() {
            true => sketch,
            false => Sketch::from_nothing(sketch.host, sketch.steps),
        })
    }

    /// What a sketch has built, put to another call.
    pub fn continuation(&mut self, parent: &Entry, entrance: usize) -> Option<Sketch> {
        let (door, method) = (
            [self.entrances[entrance].door],
            self.entrances[entrance].method,
        );
        let mut editor = Editor {
            variation: Variation {
                near: &self.near[method],
                far: &self.far,
                operands: &[],
                tries_limits: false,
                chance: &mut self.chance,
            },
            supplies: self.shared.supplies,
            doors: &door,
            invents: true,
        };
        let sketch = editor.through_a_door(&parent.sketch)?.with_whole_stubs()?;
        (sketch.steps.len() <= MOST_STEPS && !sketch.misuses_a_mock()).then_some(sketch)
    }

    fn edited(
        &mut self,
        edit: Edit,
        sketch: &Sketch,
        compared: &[(String, String)],
        aim: Aim,
    ) -> Option<Sketch> {
        let supplies = self.shared.supplies;
        let mut editor = Editor {
            variation: Variation {
                near: &self.near[aim.method],
                far: &self.far,
                operands: aim.operands,
                tries_limits: false,
                chance: &mut self.chance,
            },
            supplies,
            doors: &self.doors[aim.method],
            invents: true,
        };
        let edited = match edit {
            Edit::Of(kind) => editor.edit(kind, sketch),
            Edit::Substitute => texts::substituted(sketch, compared, &mut editor.variation),
            Edit::Borrow => texts::borrowed(sketch, &mut editor.variation),
            Edit::Stub if !sketch.host.uses_mocks => None,
            Edit::Stub => {
                let called = sketch.last_step().member()?;
                let runs = |it: &Method| called.runs(&it.name);
                let method = self
                    .subject
                    .methods
                    .iter()
                    .position(runs)
                    .unwrap_or(aim.method);
                let open = self
                    .shared
                    .stubs
                    .open(sketch, &self.calls[method], &supplies.index);
                let (mock, offer) = *open.choose(editor.variation.chance)?;
                let mut draft = editor.draft(sketch, sketch.last());
                stubs::add(&mut draft, sketch, mock, offer)?;
                Some(sketch.rewired(sketch.last(), draft.steps, |_, _| {}))
            }
        };
        edited?.with_whole_stubs()
    }
}

fn add_constants(dictionary: &mut Dictionary, catalog: &Catalog, method: &MethodRef) {
    for constant in catalog.constants(&method.class, &method.method, &method.descriptor) {
        dictionary.add_constant(&constant);
    }
}
