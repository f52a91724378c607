//! Finds the values in earlier replies that a request's inputs stand for.

use rand::Rng;

use super::addresses;
use super::scenario::{
    LOCATION, Link, Reply, Request, Run, Service, Slot, last_word_of_path, leaves,
};
use crate::openapi::Operation;
use crate::polish::words_of_identifier;
use crate::values::Chance;

/// They hold a reply's content, and say nothing of what that is.
const ENVELOPES: [&str; 7] = [
    "content",
    "items",
    "data",
    "results",
    "result",
    "_embedded",
    "value",
];
const DEEPEST: usize = 4;
/// From here on, a value is meant for the input.
const GOOD_FIT: usize = 3;

/// A value in a reply.
pub struct Offer {
    pub source: String,
    /// Its key, and the same after the word for what it belongs to: `id` and `orderid`.
    name: String,
    full_name: String,
}

/// In lower case, without spaces, and in the singular.
pub fn stem(name: &str) -> String {
    singular(&words_of_identifier(name)).replace(' ', "")
}

pub fn singular(words: &str) -> String {
    let endings = [
        ("ies", "y"),
        ("sses", "ss"),
        ("xes", "x"),
        ("ss", "ss"),
        ("us", "us"),
        ("s", ""),
    ];
    let changed = endings
        .iter()
        .find_map(|(plural, one)| Some(format!("{}{one}", words.strip_suffix(plural)?)));
    changed.unwrap_or_else(|| words.to_owned())
}

pub fn offers(operation: &Operation, reply: &Reply) -> Vec<Offer> {
    let resource = last_word_of_path(&operation.path);
    let offer = |source: String, owner: &str, key: &str| Offer {
        source,
        name: stem(key),
        full_name: stem(owner) + &stem(key),
    };
    let mut offers = Vec::new();
    for (source, _) in leaves(&reply.json)
        .into_iter()
        .filter(|_| reply.is_success())
    {
        let mut keys = source
            .rsplit('/')
            .filter(|it| !it.is_empty() && it.parse::<usize>().is_err());
        let (key, owner) = (
            keys.next().unwrap_or("id"),
            keys.find(|it| !ENVELOPES.contains(it)),
        );
        if source.matches('/').count() <= DEEPEST && reply.value_at(&source).is_some() {
            offers.push(offer(source.clone(), owner.unwrap_or(resource), key));
        }
    }
    if offers.is_empty() && reply.value_at(LOCATION).is_some() {
        offers.push(offer(LOCATION.to_owned(), resource, "id"));
    }
    offers
}

impl Offer {
    /// Zero if it has nothing to do with the input.
    pub fn fit(&self, slot: &Slot) -> usize {
        let name = stem(&slot.name);
        let wanted = match &*name {
            "id" if slot.owner != "body" => stem(&slot.owner) + &name,
            _ => name.clone(),
        };
        match () {
            () if wanted == "id" => usize::from(self.source == "/id") * GOOD_FIT,
            // What `POST /shelves` makes is what `/shelves/{anything}` takes.
            () if slot.is_in("path") && self.full_name == stem(&slot.owner) + "id" => 5,
            () if wanted == self.full_name || wanted == self.name => 5,
            () if self.name == "id"
                && (self.full_name.ends_with(&wanted) || wanted.ends_with(&self.full_name)) =>
            {
                GOOD_FIT
            }
            () => usize::from(slot.is_in("path") && self.source == "/id"),
        }
    }
}

/// Links the request's ids, and now and then another input, to the latest reply that has them.
/// If it `guesses`, a path may take the id of a thing with another name.
pub fn link(
    request: &mut Request,
    before: &Run,
    guesses: bool,
    service: &Service,
    chance: &mut Chance,
) {
    request.links.clear();
    let settled = follow_the_path(request, before, service, chance);
    let offered = all_offers(before, service);
    let slots = service.slots(request);
    for slot in slots
        .into_iter()
        .filter(|it| !settled.contains(&it.pointer))
    {
        let is_plain = slot
            .value
            .as_ref()
            .is_some_and(|it| it.is_string() || it.is_number());
        let rank = |(step, offer): &&(usize, Offer)| {
            (offer.fit(&slot), usize::MAX - offer.source.len(), *step)
        };
        let Some((step, offer)) = offered.iter().max_by_key(rank).filter(|_| is_plain) else {
            continue;
        };
        let odds = match offer.fit(&slot) {
            _ if addresses::value_for(&slot.name, slot.schema).is_some() => 0,
            GOOD_FIT.. if slot.is_an_id() => 19,
            GOOD_FIT.. if !slot.schema.choices.is_empty() => 0,
            0 => 0,
            1 if !guesses => 0,
            _ => 4,
        };
        if chance.random_ratio(odds, 20) {
            request.links.push(Link {
                slot: slot.pointer,
                step: *step,
                source: offer.source.clone(),
            });
        }
    }
}

/// What was made below `/owners/3` is looked for there too. Returns the inputs that it has set.
fn follow_the_path(
    request: &mut Request,
    before: &Run,
    service: &Service,
    chance: &mut Chance,
) -> Vec<String> {
    let own = &service.operations[request.operation].path;
    let mut settled = Vec::new();
    for slot in service.slots(request).iter().filter(|it| it.is_in("path")) {
        let parameter = format!("{{{}}}", slot.name);
        let start = own.split_inclusive(&parameter).next().unwrap_or(own);
        let mut earlier = before.requests.iter().rev();
        let earlier = earlier.find(|it| service.operations[it.operation].path.starts_with(start));
        if let Some(earlier) = earlier.filter(|_| chance.random_ratio(9, 10)) {
            request.set(
                &slot.pointer,
                earlier.inputs.pointer(&slot.pointer).cloned(),
            );
            request.links.extend(
                earlier
                    .links
                    .iter()
                    .filter(|it| it.slot == slot.pointer)
                    .cloned(),
            );
            settled.push(slot.pointer.clone());
        }
    }
    settled
}

fn all_offers(run: &Run, service: &Service) -> Vec<(usize, Offer)> {
    let steps = run.requests.iter().zip(&run.replies).enumerate();
    let of_step = |(step, (request, reply)): (usize, (&Request, &Reply))| {
        offers(&service.operations[request.operation], reply)
            .into_iter()
            .map(move |it| (step, it))
    };
    steps.flat_map(of_step).collect()
}

/// Whether a run gives an id that the request takes.
pub fn feeds(run: &Run, request: &Request, service: &Service) -> bool {
    let (offered, slots) = (all_offers(run, service), service.slots(request));
    let mut ids = slots.iter().filter(|it| it.is_an_id());
    ids.any(|slot| offered.iter().any(|(_, it)| it.fit(slot) >= GOOD_FIT))
}
