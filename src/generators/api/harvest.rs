//! Turns what a search has found into candidates and suspects.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Value, json};

use super::application::Lost;
use super::archive::Fault;
use super::host::Host;
use super::printer::{self, Demand};
use super::scenario::{Reply, Request, Run, Service, escaped};
use super::search::Search;
use super::settings::Reset;
use super::{curl, naming, oracle};
use crate::gate::{Candidate, Suspect, Tally};
use crate::jvm::Stopped;
use crate::polish::{first_free, spell};
use crate::stop::Stop;

const CHECKS_OF_A_SUCCESS: usize = 3;
const CHECKS_OF_A_REFUSAL: usize = 2;

pub struct Harvester<'h, 'a> {
    pub search: &'h mut Search<'a>,
    pub host: &'h Host<'h>,
    pub max_assertions: Option<usize>,
    pub names: BTreeSet<String>,
    /// How many findings became candidates, and why the others did not.
    pub tally: Tally,
}

/// A finding as it will be written.
struct Observed {
    run: Run,
    /// The last reply in another run.
    again: Reply,
    /// The requests that it was found for. A last one may only look at what those did.
    length: usize,
}

impl Harvester<'_, '_> {
    fn service(&self) -> &'_ Service {
        self.search.walker.service
    }

    pub fn candidates(&mut self, in_code: bool, stop: &Stop) -> Result<Vec<Candidate>> {
        let mut chosen = Vec::from_iter(self.search.archive.cover(in_code).into_iter().cloned());
        let is_put_back = self.search.walker.application.reset != Reset::None;
        chosen.retain(|run| {
            let (request, reply) = run.last();
            let objection = match reply.status {
                409 if !is_put_back && request.links.is_empty() => {
                    "its conflict may be with what the search has left"
                }
                401 if request.user.is_some() => "the service does not know the user",
                _ => return true,
            };
            self.tally.fail(objection);
            false
        });
        let mut observed = Vec::new();
        for run in chosen.iter().take_while(|_| stop.reason().is_none()) {
            match self.observe(run).map_err(anyhow::Error::downcast::<Lost>) {
                Ok(Some(it)) => observed.push(it),
                Ok(None) => self.tally.fail("its statuses differ from run to run"),
                Err(Ok(lost)) => {
                    self.tally.fail("the application did not survive it");
                    self.search.outlives(lost)?;
                }
                Err(Err(error)) if error.is::<Stopped>() => break,
                Err(Err(error)) => return Err(error),
            }
        }
        let mut candidates = Vec::new();
        for it in &observed {
            let (request, reply) = it.run.last();
            let alike = observed
                .iter()
                .filter(|other| !std::ptr::eq(*other, it))
                .map(|other| other.run.last());
            let others = Vec::from_iter(
                alike
                    .filter(|other| {
                        other.0.operation == request.operation && other.1.status == reply.status
                    })
                    .map(|it| it.1),
            );
            candidates.extend(self.candidate(
                it,
                &oracle::checks(&it.run, &it.again, &others, is_put_back),
            )?);
        }
        Ok(candidates)
    }

    fn observe(&mut self, found: &Run) -> Result<Option<Observed>> {
        let mut run = found.clone();
        let look = self.look_at_its_effect(found);
        if look.is_some() || !self.search.walker.application.reset.is_quick() {
            run = self.replay_afresh(&[&found.requests[..], look.as_slice()].concat())?;
            let (request, reply) = run.last();
            if look.is_some()
                && (reply.status == 0
                    || self
                        .search
                        .archive
                        .fault(request.operation, reply)
                        .is_some())
            {
                run.requests.pop();
                run.replies.pop();
            }
        }
        // A text that follows the client's language would follow the machine's too.
        self.search.walker.extra_header = Some(("Accept-Language".to_owned(), "fr".to_owned()));
        let again = self.replay_afresh(&run.requests);
        self.search.walker.extra_header = None;
        let again = again?;
        let statuses = |run: &Run| Vec::from_iter(run.replies.iter().map(|it| it.status));
        let is_steady =
            statuses(&run) == statuses(&again) && statuses(&run).starts_with(&statuses(found));
        Ok(is_steady.then(|| Observed {
            again: again.last().1.clone(),
            run,
            length: found.requests.len(),
        }))
    }

    fn replay_afresh(&mut self, requests: &[Request]) -> Result<Run> {
        let walker = &mut self.search.walker;
        if walker.application.reset == Reset::Restart && walker.has_written {
            walker.restart()?;
        }
        walker.replay(requests)
    }

    /// Where a change is answered with no body, a request for what it changed.
    fn look_at_its_effect(&self, run: &Run) -> Option<Request> {
        let ((request, reply), operations) = (run.last(), self.service().described());
        let own = operations
            .get(request.operation)
            .filter(|it| !it.only_reads() && reply.is_success() && reply.body.is_empty())?;
        let operation = operations
            .iter()
            .position(|it| it.method == "GET" && it.path == own.path)?;
        let links = request
            .links
            .iter()
            .filter(|it| it.slot.starts_with("/path/"))
            .cloned();
        Some(Request {
            operation,
            user: request.user,
            inputs: json!({ "path": request.inputs["path"] }),
            links: links.collect(),
        })
    }

    fn candidate(
        &mut self,
        observed: &Observed,
        checks: &[oracle::Check],
    ) -> Result<Option<Candidate>> {
        let Observed { run, length, .. } = observed;
        let usual = if run.last().1.is_success() {
            CHECKS_OF_A_SUCCESS
        } else {
            CHECKS_OF_A_REFUSAL
        };
        let most = self.max_assertions.map_or(usual, |it| it.saturating_sub(1));
        let Some(statements) = printer::statements(
            run,
            &Demand::AsSeen(checks, most),
            self.service(),
            self.host,
        ) else {
            self.tally
                .fail("the client cannot read a value that it needs");
            return Ok(None);
        };
        let found = Run {
            requests: run.requests[..*length].to_vec(),
            replies: run.replies[..*length].to_vec(),
        };
        let status = found.last().1.status;
        let complaint = naming::complaint(status, checks).filter(|_| *length == run.requests.len());
        let is_the_usual = self
            .search
            .breeder
            .model(found.last().0.operation)
            .is_some_and(|it| it.inputs == found.last().0.inputs)
            && found.last().1.is_success();
        let names = self.names_for(
            &found,
            complaint.is_none() && !is_the_usual,
            &complaint.unwrap_or_else(|| naming::outcome(status)),
        );
        // From outside, no coverage tells what the tests of an earlier run do.
        let is_black_box = self.search.walker.application.settings.is_black_box();
        if is_black_box && names.iter().any(|it| self.host.has_a_method(it)) {
            self.tally.fail("the class has that test already");
            return Ok(None);
        }
        let name = self.take_one_of(names);
        self.tally.pass(1);
        self.host.candidate(&name, &statements).map(Some)
    }

    /// The plainest first.
    fn names_for(&self, run: &Run, needs_a_condition: bool, outcome: &str) -> Vec<String> {
        let (search, operation) = (&self.search, run.last().0.operation);
        let users = &search.walker.application.settings.access.users;
        let conditions =
            naming::conditions(run, &|it| search.breeder.model(it), self.service(), users);
        let action = naming::action(&self.service().operations[operation]);
        let spelt = |conditions: &str| spell(&action, conditions, outcome, &self.host.style.naming);
        let mut names =
            Vec::from_iter((!needs_a_condition || conditions.is_empty()).then(|| spelt("")));
        names.extend(conditions.iter().map(|it| spelt(it)));
        names.extend(conditions.iter().skip(1).map(|it| {
            spelt(&format!(
                "{} {}",
                conditions[0],
                it.replacen("with ", "and ", 1)
            ))
        }));
        names
    }

    fn take_one_of(&mut self, names: Vec<String>) -> String {
        let name = first_free(names, |it| {
            !self.names.contains(it) && !self.host.has_a_method(it)
        });
        self.names.insert(name.clone());
        name
    }

    pub fn suspects(&mut self) -> Result<Vec<Suspect>> {
        let found = self
            .search
            .archive
            .suspects
            .iter()
            .filter_map(|(fault, run)| Some((fault.clone(), run.clone()?)));
        let mut suspects = Vec::new();
        for (fault, run) in Vec::from_iter(found) {
            suspects.extend(self.suspect(&fault, &run)?);
        }
        Ok(suspects)
    }

    fn suspect(&mut self, fault: &Fault, run: &Run) -> Result<Option<Suspect>> {
        let (service, reply) = (self.service(), run.last().1);
        let operation = &service.operations[fault.operation];
        let breach = (operation
            .reply(reply.status)
            .filter(|_| fault.breach.is_some()))
        .and_then(|it| service.schemas.breach_in_reply(it, &reply.json));
        let demand = breach.map_or(Demand::NoServerError, |it| {
            Demand::Mended(pointer_to(&it.path, &reply.json))
        });
        let Some(statements) = printer::statements(run, &demand, service, self.host) else {
            return Ok(None);
        };
        let curl = curl::lines(
            run,
            service,
            &self.search.walker.application.settings.access,
        );
        let (exception, frame) = fault.crash.clone().unzip();
        let (exception, site) = match (&fault.breach, frame.flatten()) {
            (Some(breach), _) => (
                "a reply that breaks the description".to_owned(),
                format!("{}, status {}: {breach}", operation.label(), fault.status),
            ),
            (None, frame) => {
                let exception = exception.unwrap_or(format!("status {}", fault.status));
                (
                    exception,
                    operation.label() + &frame.map(|it| format!(", in {it}")).unwrap_or_default(),
                )
            }
        };
        let names = self.names_for(
            run,
            true,
            if fault.breach.is_some() {
                "follows the description"
            } else {
                "is no server error"
            },
        );
        let name = self.take_one_of(names);
        Ok(Some(Suspect {
            candidate: self.host.candidate(&name, &statements)?,
            exception,
            site: site
                + &String::from_iter(fault.by_way_of.iter().map(|it| format!(", by way of {it}"))),
            curl,
        }))
    }
}

/// Through the first item of each list on the way.
fn pointer_to(keys: &[String], json: &Value) -> String {
    let mut pointer = String::new();
    for key in keys {
        while json.pointer(&pointer).is_some_and(Value::is_array) {
            pointer += "/0";
        }
        pointer += &format!("/{}", escaped(key));
    }
    pointer
}
