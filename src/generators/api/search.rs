//! Looks for scenarios that reach new code, or get a new answer.
//!
//! Each operation is tried alone first. Each state that a finding leaves is then offered to the
//! operations that may need it, and each operation that has succeeded gets its inputs twisted. In
//! between, and when those are done, findings and near misses are varied at random.

mod beginnings;
mod faults;
mod luck;

use std::collections::{BTreeSet, VecDeque};

use anyhow::Result;
use rand::seq::SliceRandom;

use super::application::Lost;
use super::archive::Archive;
use super::breeding::Breeder;
use super::clues::Clues;
use super::minimise::Minimiser;
use super::scenario::{Reply, Request, Run, Service};
use super::walker::Walker;
use super::{links, twists};
use crate::events::Events;
use crate::jvm::Stopped;
use crate::stop::Stop;

const MOST_REQUESTS: usize = 8;
/// How many requests are tried from one state before the search turns to something else.
const BURST: usize = 8;
const MOST_TWISTS: usize = 150;
const MOST_STEERED: usize = 32;
const MOST_LOSSES: usize = 3;

enum Task {
    Begin(usize),
    /// These operations, after a finding.
    Follow(usize, Vec<usize>),
    /// These requests, in the place of a scenario's last.
    Twist(Vec<Request>, Vec<Request>),
}

pub struct Search<'a> {
    pub walker: Walker<'a>,
    pub breeder: Breeder<'a>,
    pub archive: Archive<'a>,
    service: &'a Service,
    events: &'a Events,
    /// Those that lead further come before the twists.
    tasks: [VecDeque<Task>; 2],
    twisted: BTreeSet<usize>,
    seeded: BTreeSet<usize>,
    /// By operation, the inputs and values that comparisons have suggested.
    steered: BTreeSet<(usize, String)>,
    /// The operations that the application did not survive.
    fatal: BTreeSet<usize>,
    /// By operation, all that it has given.
    pub statuses: Vec<BTreeSet<u16>>,
    /// Each with the scenario that led to it.
    pub losses: Vec<(Lost, Vec<Request>)>,
    /// Whether the turn in hand has found anything.
    has_gained: bool,
}

impl<'a> Search<'a> {
    pub fn new(
        walker: Walker<'a>,
        breeder: Breeder<'a>,
        archive: Archive<'a>,
        events: &'a Events,
    ) -> Self {
        let service = walker.service;
        let mut order = Vec::from_iter(0..service.described().len());
        order.sort_by_key(|it| {
            (
                !service.operations[*it].only_reads(),
                service.operations[*it].path.contains('{'),
            )
        });
        let (twisted, seeded, steered, fatal) = Default::default();
        let tasks = [
            order.into_iter().map(Task::Begin).collect(),
            VecDeque::new(),
        ];
        Self {
            walker,
            breeder,
            archive,
            service,
            events,
            tasks,
            twisted,
            seeded,
            steered,
            fatal,
            statuses: vec![BTreeSet::new(); service.operations.len()],
            losses: Vec::new(),
            has_gained: false,
        }
    }

    /// Ends when `patience` requests in a row have found nothing, and nothing is left to try in order.
    pub fn run(&mut self, patience: usize, stop: &Stop) -> Result<()> {
        let mut latest_gain = 0;
        for turn in 0.. {
            let is_idle = self.tasks.iter().all(VecDeque::is_empty);
            // A turn whose requests are all withheld counts too.
            let spent = self.walker.application.requests + turn;
            if std::mem::take(&mut self.has_gained) {
                latest_gain = spent;
            }
            if stop.reason().is_some()
                || (is_idle && !self.seed_a_table() && spent - latest_gain >= patience)
            {
                break;
            }
            let outcome = self.take_a_turn(turn);
            if !self.goes_on_after(outcome)? {
                break;
            }
        }
        Ok(())
    }

    fn goes_on_after(&mut self, outcome: Result<()>) -> Result<bool> {
        match outcome.map_err(anyhow::Error::downcast::<Lost>) {
            Ok(()) => Ok(true),
            Err(Ok(lost)) => self.outlives(lost),
            Err(Err(error)) if error.is::<Stopped>() => Ok(false),
            Err(Err(error)) => Err(error),
        }
    }

    /// Starts the application again, and leaves that operation alone from now on.
    pub fn outlives(&mut self, lost: Lost) -> Result<bool> {
        self.fatal
            .extend(self.walker.latest.last().map(|it| it.operation));
        self.losses.push((lost, self.walker.latest.clone()));
        self.events.phase("Starting the application again");
        self.walker.restart()?;
        Ok(self.losses.len() < MOST_LOSSES)
    }

    fn take_a_turn(&mut self, turn: usize) -> Result<()> {
        let is_beginning = matches!(self.tasks[0].front(), Some(Task::Begin(_)));
        let task = match turn % 5 {
            4 if !is_beginning => None,
            3 if !is_beginning && !self.tasks[1].is_empty() => self.tasks[1].pop_front(),
            _ => self.tasks.iter_mut().find_map(VecDeque::pop_front),
        };
        match task {
            None => self.take_a_chance(),
            Some(Task::Begin(operation)) => self.begin(operation),
            Some(Task::Follow(finding, operations)) => {
                let before = self.archive.findings[finding].run.clone();
                operations
                    .into_iter()
                    .try_for_each(|it| self.follow(&before, it))
            }
            Some(Task::Twist(before, mut requests)) => {
                let rest = requests.split_off(requests.len().min(2 * BURST));
                self.tasks[1].extend((!rest.is_empty()).then(|| Task::Twist(before.clone(), rest)));
                requests
                    .iter()
                    .try_for_each(|it| self.attempt_and_look(&before, it))
            }
        }
    }

    fn follow(&mut self, before: &Run, operation: usize) -> Result<()> {
        let request = self.breeder.after(operation, before);
        self.attempt(&before.requests, &request)
    }

    /// A value that is taken without a word may show only when it is read.
    fn attempt_and_look(&mut self, before: &[Request], request: &Request) -> Result<()> {
        self.attempt(before, request)?;
        let run = self.walker.position.clone();
        if run.requests.len() != before.len() + 1
            || run.last().0 != request
            || !run.last().1.is_success()
        {
            return Ok(());
        }
        let own = Run {
            requests: vec![request.clone()],
            replies: vec![run.last().1.clone()],
        };
        let reads_it = |at: &usize| {
            let model = self.breeder.model(*at);
            self.service.operations[*at].only_reads()
                && model.is_some_and(|it| links::feeds(&own, it, self.service))
        };
        let readers = Vec::from_iter((0..self.service.described().len()).filter(reads_it));
        readers
            .into_iter()
            .take(BURST / 2)
            .try_for_each(|it| self.follow(&run, it))
    }

    fn attempt(&mut self, before: &[Request], request: &Request) -> Result<()> {
        if before.len() >= MOST_REQUESTS
            || before
                .iter()
                .chain([request])
                .any(|it| self.fatal.contains(&it.operation))
        {
            return Ok(());
        }
        self.walker.stand_after(before)?;
        let run = self.walker.step(request)?;
        self.notice(&run)
    }

    fn notice(&mut self, run: &Run) -> Result<()> {
        let (request, reply) = run.last();
        let (operation, status) = (request.operation, reply.status);
        self.breeder.learn(run);
        self.notice_a_fault(run)?;
        if !(200..500).contains(&status) {
            return Ok(());
        }
        self.archive.note_distances(run);
        let new = self.archive.new_targets(request, reply);
        if new.is_empty() {
            return Ok(());
        }
        // What runs only once, such as an initialiser, is not hit again.
        let again = self.walker.replay(&run.requests)?;
        let steady = &new & &self.archive.targets(operation, again.last().1);
        self.archive.doubt(&new);
        if steady.is_empty() || again.last().1.status != status {
            return Ok(());
        }
        let archive = &self.archive;
        let holds = &|it: &Reply| {
            it.status == status && archive.targets(operation, it).is_superset(&steady)
        };
        let mut minimiser = Minimiser {
            walker: &mut self.walker,
            breeder: &self.breeder,
            holds,
            strips: false,
        };
        if let Some(smallest) = minimiser.smallest(&run.requests)? {
            self.keep(smallest);
        }
        Ok(())
    }

    fn keep(&mut self, run: Run) {
        let (request, reply) = run.last();
        let operation = &self.service.operations[request.operation];
        self.events.detail(format!(
            "{} {} after {} other requests",
            operation.label(),
            reply.status,
            run.requests.len() - 1
        ));
        if reply.is_success() && !operation.only_reads() {
            let is_first = !self.twisted.contains(&request.operation);
            let task = Task::Follow(self.archive.findings.len(), self.likely_after(&run));
            self.tasks[usize::from(!is_first)].push_back(task);
        }
        if reply.is_success() && self.twisted.insert(request.operation) {
            self.breeder.adopt(request);
            let slots = self.service.slots(request);
            let twisted = slots.iter().flat_map(|slot| {
                twists::of(slot)
                    .into_iter()
                    .map(|it| request.with(&slot.pointer, it))
            });
            let users = (0..self.walker.application.settings.access.users.len())
                .map(Some)
                .chain([None]);
            let as_others = users.filter(|it| *it != request.user).map(|user| Request {
                user,
                ..request.clone()
            });
            let mut requests = Vec::from_iter(twisted.chain(as_others));
            requests.extend(self.breeder.in_each_variant(request));
            requests.shuffle(&mut self.breeder.maker.chance);
            requests.truncate(MOST_TWISTS);
            self.tasks[1].push_back(Task::Twist(
                run.requests[..run.requests.len() - 1].to_vec(),
                requests,
            ));
        }
        let slots = self.service.slots(request);
        let mut steered = Vec::new();
        let (exact, rough) = Clues::of(reply).suggestions(&slots);
        let rough = rough
            .into_iter()
            .filter(|it| reply.is_success() && it.1.as_f64() > Some(1.0));
        for (pointer, value) in exact.into_iter().chain(rough.take(2 * BURST)) {
            // Other findings of the operation compare the same.
            if steered.len() < MOST_STEERED
                && self
                    .steered
                    .insert((request.operation, format!("{pointer} {value}")))
            {
                steered.push(request.with(pointer, Some(value)));
            }
        }
        if !steered.is_empty() {
            self.tasks[0].push_back(Task::Twist(
                run.requests[..run.requests.len() - 1].to_vec(),
                steered,
            ));
        }
        self.has_gained = true;
        let closed = self.archive.add(run);
        self.walker.application.closed.extend(closed);
    }

    /// The operations that a state may matter to. Those that only read come first, since they leave it as it is.
    fn likely_after(&self, run: &Run) -> Vec<usize> {
        let (own, operations) = (run.last().0.operation, self.service.described());
        let is_likely = |at: &usize| match self.breeder.model(*at) {
            None => true,
            Some(model) => {
                let needs_a_state = || {
                    self.archive
                        .findings
                        .iter()
                        .any(|it| it.run.last().0.operation == *at && it.run.requests.len() > 1)
                };
                *at == own
                    || operations[*at].only_reads()
                    || links::feeds(run, model, self.service)
                    || needs_a_state()
            }
        };
        let mut likely = Vec::from_iter((0..operations.len()).filter(is_likely));
        likely.sort_by_key(|it| !operations[*it].only_reads());
        likely
    }
}
