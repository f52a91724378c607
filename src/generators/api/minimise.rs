//! Takes from a scenario all that its last reply does not need.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

use super::breeding::Breeder;
use super::scenario::{Reply, Request, Run, keeping};
use super::twists::unknown_id;
use super::walker::Walker;

const MOST_OFFERS: usize = 24;

pub struct Minimiser<'m, 'a> {
    pub walker: &'m mut Walker<'a>,
    pub breeder: &'m Breeder<'a>,
    /// Whether a last reply is still the one that is wanted.
    pub holds: &'m dyn Fn(&Reply) -> bool,
    /// Whether it should also lose every input that it can do without.
    pub strips: bool,
}

impl Minimiser<'_, '_> {
    /// None if it does not do the same from a clean state.
    pub fn smallest(&mut self, requests: &[Request]) -> Result<Option<Run>> {
        let is_put_back = self.walker.application.reset.is_quick();
        let operations = &self.walker.service.operations;
        // Without a reset, what a dropped request made would still be there.
        let is_needed = |at: &usize| {
            *at + 1 == requests.len()
                || !(is_put_back || operations[requests[*at].operation].only_reads())
        };
        let mut needed = BTreeSet::from_iter((0..requests.len()).filter(is_needed));
        for at in (0..requests.len()).rev() {
            if needed.contains(&at) {
                needed.extend(requests[at].links.iter().map(|it| it.step));
            }
        }
        let mut best = self.tried(&keeping(requests, &needed))?;
        if let Some(run) = best
            .as_ref()
            .filter(|it| it.requests.len() > 1 && it.last().1.status == 404)
        {
            // An id from an earlier reply may be unknown only because of how far a counter has run.
            let mut alone = run.last().0.clone();
            let slots = self.walker.service.slots(&alone);
            for slot in slots
                .iter()
                .filter(|it| run.last().0.is_linked_at(&it.pointer))
            {
                alone.set(&slot.pointer, Some(unknown_id(slot)));
            }
            alone.links.clear();
            best = self.tried(&[alone])?.or(best);
        }
        if best.is_none() && needed.len() < requests.len() {
            best = self.tried(requests)?;
        }
        let Some(mut best) = best else {
            return Ok(None);
        };
        for at in (0..best.requests.len() - 1).rev().filter(|_| is_put_back) {
            let others = BTreeSet::from_iter((0..best.requests.len()).filter(|it| *it != at));
            best = self
                .tried(&keeping(&best.requests, &others))?
                .unwrap_or(best);
        }
        let mut refused = Vec::new();
        while let Some(offer) = self
            .plainer(&best)
            .into_iter()
            .find(|it| !refused.contains(it) && refused.len() < MOST_OFFERS)
        {
            let mut requests = best.requests.clone();
            requests[offer.0] = offer.1.clone();
            best = self.tried(&requests)?.unwrap_or(best);
            refused.push(offer);
        }
        Ok(Some(best))
    }

    fn tried(&mut self, requests: &[Request]) -> Result<Option<Run>> {
        let run = self.walker.replay(requests)?;
        let is_sound = run.replies[..requests.len() - 1]
            .iter()
            .all(|it| (200..500).contains(&it.status));
        Ok((is_sound && (self.holds)(run.last().1)).then_some(run))
    }

    /// Requests to put in the place of one: nearer to the plainest of its kind, or to the first that succeeded.
    fn plainer(&self, run: &Run) -> Vec<(usize, Request)> {
        let mut offers = Vec::new();
        for (at, request) in run.requests.iter().enumerate().rev() {
            let (is_last, model) = (
                at + 1 == run.requests.len(),
                self.breeder.model(request.operation),
            );
            let mut own = Vec::new();
            for slot in self.walker.service.slots(request) {
                let value_in = |other: &Request| other.inputs.pointer(&slot.pointer).cloned();
                let plain = self.breeder.plain(request.operation).map(value_in);
                let usual = [
                    plain.clone(),
                    model
                        .map(value_in)
                        .filter(|_| plain.as_ref() != Some(&slot.value)),
                ];
                // An object's own inputs are changed one by one.
                let are_objects = |it: &Option<Value>| {
                    [it, &slot.value]
                        .iter()
                        .all(|it| it.as_ref().is_some_and(Value::is_object))
                };
                if slot.is_an_id() && request.is_linked_at(&slot.pointer) {
                    continue;
                }
                // In another run, a small number could be the id of something.
                let is_huge = slot.value.as_ref().and_then(Value::as_i64) >= Some(i32::MAX.into());
                if is_last && slot.is_an_id() && (run.replies[at].status == 404 || is_huge) {
                    own.push(request.with(&slot.pointer, Some(unknown_id(&slot))));
                } else if self.strips && is_last && !slot.is_required && slot.pointer != "/body" {
                    own.push(request.with(&slot.pointer, None));
                } else {
                    let usual = usual
                        .into_iter()
                        .flatten()
                        .filter(|it| !are_objects(it) && *it != slot.value);
                    own.extend(usual.map(|it| request.with(&slot.pointer, it)));
                }
            }
            own.extend(model.filter(|_| run.requests.len() == 1).map(|it| Request {
                user: it.user,
                ..request.clone()
            }));
            offers.extend(
                own.into_iter()
                    .filter(|it| it != request)
                    .map(|it| (at, it)),
            );
        }
        offers
    }
}
