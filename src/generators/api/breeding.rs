//! Makes the requests to try, from what earlier replies have shown of each operation.

use std::collections::BTreeSet;

use rand::Rng;
use rand::seq::IndexedRandom;
use serde_json::Value;

use super::clues::Clues;
use super::links::{self, Offer};
use super::samples::Maker;
use super::scenario::{Reply, Request, Run, Service, Slot};
use super::{addresses, twists};
use crate::openapi::Kind;
use crate::values::Dictionary;

const MOST_LEARNT: usize = 400;

/// How far a request got, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Depth {
    Barred,
    Invalid,
    NotFound,
    Refused,
    Done,
}

/// What is known of one operation.
#[derive(Default)]
struct Lore {
    /// The first request that succeeded, or else the one that got furthest.
    best: Option<Best>,
    barred: BTreeSet<Option<usize>>,
    /// The first that was tried.
    plain: Option<Request>,
}

struct Best {
    request: Request,
    /// Its depth, the targets that it hit, and how short the complaint was.
    rank: (Depth, usize, usize),
    complaint: String,
}

pub struct Breeder<'a> {
    service: &'a Service,
    pub maker: Maker<'a>,
    users: usize,
    words: Dictionary,
    lore: Vec<Lore>,
    /// Values that the service holds from its start.
    stock: Vec<(Offer, Value)>,
}

impl<'a> Breeder<'a> {
    pub fn new(service: &'a Service, maker: Maker<'a>, users: usize, words: Dictionary) -> Self {
        let lore = service.operations.iter().map(|_| Lore::default()).collect();
        Self {
            service,
            maker,
            users,
            words,
            lore,
            stock: Vec::new(),
        }
    }

    /// The first request of an operation that succeeded.
    pub fn model(&self, operation: usize) -> Option<&Request> {
        let best = self.lore[operation].best.as_ref();
        best.filter(|it| it.rank.0 == Depth::Done)
            .map(|it| &it.request)
    }

    pub fn plain(&self, operation: usize) -> Option<&Request> {
        self.lore[operation].plain.as_ref()
    }

    /// Puts a plainer success in the place of the model.
    pub fn adopt(&mut self, request: &Request) {
        (self.lore[request.operation].best.iter_mut()).for_each(|it| it.request = request.clone());
    }

    pub fn learn(&mut self, run: &Run) {
        let (request, reply) = run.last();
        let (operation, lore) = (
            &self.service.operations[request.operation],
            &mut self.lore[request.operation],
        );
        let rank = (depth(reply), reply.hit.len(), usize::MAX - reply.body.len());
        let is_at_the_start = run.requests.len() == 1;
        match rank.0 {
            Depth::Barred if reply.status == 0 => return,
            Depth::Barred if is_at_the_start || reply.status == 401 => {
                _ = lore.barred.insert(request.user)
            }
            Depth::Barred => {}
            _ => _ = lore.barred.remove(&request.user),
        }
        let is_first_success =
            rank.0 == Depth::Done && lore.best.as_ref().is_none_or(|it| it.rank.0 < Depth::Done);
        if is_first_success && is_at_the_start && operation.only_reads() {
            let offers = links::offers(operation, reply)
                .into_iter()
                .take(MOST_LEARNT);
            (self.stock).extend(
                offers.filter_map(|it| reply.value_at(&it.source).map(|value| (it, value))),
            );
        }
        if is_first_success
            || lore
                .best
                .as_ref()
                .is_none_or(|it| it.rank.0 < Depth::Done && it.rank < rank)
        {
            lore.best = Some(Best {
                request: request.clone(),
                rank,
                complaint: reply.body.clone(),
            });
        }
        for text in reply.compared.iter().flat_map(|it| [&it.0, &it.1]) {
            let is_an_input = || {
                request
                    .inputs
                    .to_string()
                    .to_lowercase()
                    .contains(&text.to_lowercase())
            };
            if self.words.texts.len() < MOST_LEARNT
                && !self.words.texts.contains(text)
                && !is_an_input()
            {
                self.words.texts.push(text.clone());
            }
        }
    }

    /// The likeliest request of an operation to succeed after `before`, with some luck in it.
    pub fn after(&mut self, operation: usize, before: &Run) -> Request {
        let best = self.lore[operation].best.as_ref();
        let (depth, complaint) = best.map_or((Depth::Barred, String::new()), |it| {
            (it.rank.0, it.complaint.clone())
        });
        let mut request =
            match best.filter(|_| depth > Depth::Invalid || self.maker.chance.random_ratio(4, 5)) {
                Some(best) => best.request.clone(),
                None => self.fresh(operation, best.is_none()),
            };
        let lacks_outputs =
            depth == Depth::Invalid && self.maker.chance.random() && self.add_outputs(&mut request);
        let odds = match depth {
            _ if lacks_outputs => 0,
            Depth::Barred => 0,
            Depth::Invalid => 10,
            Depth::NotFound | Depth::Refused if before.requests.is_empty() => 10,
            Depth::NotFound | Depth::Refused => 3,
            Depth::Done => 2,
        };
        if self.maker.chance.random_ratio(odds, 10) {
            self.vary_within_bounds(
                &mut request,
                if depth == Depth::Done { "" } else { &complaint },
            );
        }
        request.user = self.user_for(operation, before);
        if self.maker.keeps_what_it_makes {
            for slot in self
                .service
                .slots(&request)
                .iter()
                .filter(|it| it.names_its_subject())
            {
                request.set(&slot.pointer, Some(twists::unknown_id(slot)));
            }
        }
        let guesses = depth == Depth::NotFound;
        links::link(
            &mut request,
            before,
            guesses,
            self.service,
            &mut self.maker.chance,
        );
        request
    }

    /// With a plain value of each kind that an input may be.
    pub fn in_each_variant(&mut self, request: &Request) -> Vec<Request> {
        let mut requests = Vec::new();
        for slot in self.service.slots(request) {
            for variant in &self.service.schemas[slot.id].variants {
                let value = self.maker.value(*variant, (&slot.owner, &slot.name), true);
                requests.push(request.with(&slot.pointer, Some(value)));
            }
        }
        requests
    }

    /// A server that uses one class for both ways demands what is required only of its replies.
    /// Returns whether there was any such input.
    fn add_outputs(&mut self, request: &mut Request) -> bool {
        let slots = self.service.slots(request);
        let outputs = Vec::from_iter(
            slots
                .iter()
                .filter(|it| it.is_required_of_replies && it.value.is_none()),
        );
        for slot in &outputs {
            let value = self.maker.value(slot.id, (&slot.owner, &slot.name), true);
            request.set(
                &slot.pointer,
                Some(if value.is_array() {
                    Value::Array(Vec::new())
                } else {
                    value
                }),
            );
        }
        !outputs.is_empty()
    }

    fn fresh(&mut self, operation: usize, is_plain: bool) -> Request {
        let inputs = self.maker.value(
            self.service.operations[operation].inputs,
            ("", ""),
            is_plain,
        );
        let mut request = Request {
            operation,
            user: None,
            inputs,
            links: Vec::new(),
        };
        for slot in self.service.slots(&request) {
            let known = self
                .stock
                .iter()
                .find(|it| slot.is_an_id() && it.0.fit(&slot) > 1);
            if let Some((_, value)) = known.filter(|_| is_plain) {
                request.set(&slot.pointer, Some(value.clone()));
            }
        }
        if is_plain
            && self.service.operations[operation].body.is_some()
            && request.inputs.get("body").is_none()
        {
            self.vary_within_bounds(&mut request, "body");
        }
        self.lore[operation]
            .plain
            .get_or_insert_with(|| request.clone());
        request
    }

    /// One of those who made the state, as far as they may.
    fn user_for(&mut self, operation: usize, before: &Run) -> Option<usize> {
        let barred = &self.lore[operation].barred;
        let all = Vec::from_iter((0..self.users).map(Some).filter(|it| !barred.contains(it)));
        let own = before
            .requests
            .iter()
            .map(|it| it.user)
            .find(|it| all.contains(it));
        match own.or(all.first().copied()) {
            Some(user) if before.requests.is_empty() || self.maker.chance.random_ratio(9, 10) => {
                user
            }
            _ => all.choose(&mut self.maker.chance).copied().flatten(),
        }
    }

    /// Changes an input that the complaint names, if it names any.
    fn vary_within_bounds(&mut self, request: &mut Request, complaint: &str) {
        let mut slots = self.service.slots(request);
        let complaint = complaint.to_lowercase();
        let is_named = |it: &Slot| {
            complaint.contains(&it.name.to_lowercase())
                && !it.value.as_ref().is_some_and(Value::is_object)
        };
        if slots.iter().any(is_named) && self.maker.chance.random_ratio(3, 4) {
            slots.retain(is_named);
        }
        if let Some(slot) = slots.choose(&mut self.maker.chance) {
            let is_left_out =
                !slot.is_required && slot.value.is_some() && self.maker.chance.random_ratio(1, 4);
            let value = (!is_left_out).then(|| self.other_value(slot));
            request.set(&slot.pointer, value);
        }
    }

    fn other_value(&mut self, slot: &Slot) -> Value {
        let is_free = slot.schema.choices.is_empty()
            && addresses::value_for(&slot.name, slot.schema).is_none();
        let stocked = Vec::from_iter(self.stock.iter().filter(|it| it.0.fit(slot) > 1));
        let chance = &mut self.maker.chance;
        let known = match (chance.random_range(0..6), slot.schema.kind) {
            (0 | 1, _) if !stocked.is_empty() => stocked.choose(chance).map(|it| it.1.clone()),
            (2 | 3, Kind::Text) if slot.schema.format.is_empty() => self
                .words
                .texts
                .choose(chance)
                .map(|it| addresses::tamed(it).into()),
            (2, Kind::Integer | Kind::Number) if !slot.is_an_id() => {
                (self.words.integers.choose(chance))
                    .map(|it| it.saturating_add(chance.random_range(0..=1)).into())
            }
            _ => None,
        };
        known
            .filter(|_| is_free)
            .unwrap_or_else(|| self.maker.value(slot.id, (&slot.owner, &slot.name), false))
    }

    /// With one input or the user changed, by preference in a way that the clues suggest.
    pub fn varied(&mut self, request: &Request, clues: &Clues) -> Request {
        let mut varied = request.clone();
        let slots = self.service.slots(request);
        let slot = slots.choose(&mut self.maker.chance);
        let steered = clues
            .suggestion(&slots, &mut self.maker.chance)
            .filter(|_| self.maker.chance.random_ratio(3, 5));
        let chance = &mut self.maker.chance;
        match (steered, chance.random_range(0..10), slot) {
            (Some((pointer, value)), ..) => varied.set(pointer, Some(value)),
            (_, 0, _) | (_, _, None) => {
                varied.user = (0..self.users).nth(chance.random_range(0..=self.users))
            }
            (_, 1..=3, Some(slot)) => varied.set(
                &slot.pointer,
                twists::of(slot).choose(chance).cloned().flatten(),
            ),
            _ => self.vary_within_bounds(&mut varied, ""),
        }
        varied
    }
}

fn depth(reply: &Reply) -> Depth {
    match reply.status {
        200..400 => Depth::Done,
        0 | 401 | 403 => Depth::Barred,
        // Many servers answer an invalid request with an error of their own.
        400 | 405 | 406 | 415 | 500.. => Depth::Invalid,
        404 => Depth::NotFound,
        _ => Depth::Refused,
    }
}
