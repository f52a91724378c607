//! What a search has found: the scenarios that hit something new, those that came near, and the suspects.

use std::collections::{BTreeMap, BTreeSet};

use super::clues::Clues;
use super::scenario::{Reply, Request, Run, Service};

/// A target that was hit this often, and never again from a clean state, is given up.
const MOST_DOUBTS: usize = 3;
/// Server errors of one operation, and as many breaches.
const MOST_OF_A_KIND: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// A status from an operation.
    Answer(usize, u16),
    Code(u32),
}

/// The exception in the log, and its innermost frame in the project's code.
type Crash = (String, Option<String>);

/// What is wrong with a reply.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    pub operation: usize,
    pub status: u16,
    /// How its body breaks the description. None for a server error.
    pub breach: Option<String>,
    pub crash: Option<Crash>,
    /// For one that only its code tells from another of the operation's, a place that it alone runs.
    pub by_way_of: Option<String>,
}

impl Fault {
    /// Another process's log may come after its reply, so less of it is no difference.
    pub fn may_be(&self, other: &Self) -> bool {
        let crashes = self.crash.as_ref().zip(other.crash.as_ref());
        let differ =
            |(a, b): (&Crash, &Crash)| a.0 != b.0 || (a.1.is_some() && b.1.is_some() && a.1 != b.1);
        (self.operation, self.status, &self.breach)
            == (other.operation, other.status, &other.breach)
            && !crashes.is_some_and(differ)
    }
}

/// A scenario to make variations of.
pub struct Parent {
    pub run: Run,
    pub clues: Clues,
    /// Since it was found.
    pub turns: usize,
}

pub struct Archive<'a> {
    service: &'a Service,
    /// By target in the code, the one that stands for it.
    branches: &'a [u32],
    is_own_class: &'a dyn Fn(&str) -> bool,
    reached: BTreeSet<Target>,
    doubts: BTreeMap<Target, usize>,
    pub findings: Vec<Parent>,
    /// By target, the least distance so far.
    pub near: BTreeMap<u32, (i64, Parent)>,
    /// Without a scenario if it did not happen again.
    pub suspects: BTreeMap<Fault, Option<Run>>,
    /// By target, the first scenario that hit it and ended in a fault.
    behind_faults: BTreeMap<Target, Run>,
}

impl<'a> Archive<'a> {
    pub fn new(
        service: &'a Service,
        branches: &'a [u32],
        is_own_class: &'a dyn Fn(&str) -> bool,
    ) -> Self {
        let (reached, doubts, near, suspects) = Default::default();
        Self {
            service,
            branches,
            is_own_class,
            reached,
            doubts,
            findings: Vec::new(),
            near,
            suspects,
            behind_faults: BTreeMap::new(),
        }
    }

    fn in_code(&self, target: u32) -> Target {
        Target::Code(*self.branches.get(target as usize).unwrap_or(&target))
    }

    pub fn targets(&self, operation: usize, reply: &Reply) -> BTreeSet<Target> {
        let in_code = reply.hit.iter().map(|it| self.in_code(*it));
        in_code
            .chain([Target::Answer(operation, reply.status)])
            .collect()
    }

    pub fn new_targets(&self, request: &Request, reply: &Reply) -> BTreeSet<Target> {
        let is_refused_row =
            self.service.table_of(request.operation).is_some() && !reply.is_success();
        let mut targets = self.targets(request.operation, reply);
        targets.retain(|it| {
            !self.reached.contains(it)
                && self.doubts.get(it).is_none_or(|it| *it < MOST_DOUBTS)
                && !is_refused_row
        });
        targets
    }

    pub fn doubt(&mut self, targets: &BTreeSet<Target>) {
        targets
            .iter()
            .for_each(|it| *self.doubts.entry(*it).or_default() += 1);
    }

    /// Returns the targets in the code that need no distances any more.
    pub fn add(&mut self, run: Run) -> Vec<u32> {
        let (request, reply) = run.last();
        let closed = Vec::from_iter(
            reply
                .hit
                .iter()
                .copied()
                .filter(|it| !self.reached.contains(&self.in_code(*it))),
        );
        self.reached.extend(self.targets(request.operation, reply));
        let mut near = std::mem::take(&mut self.near);
        near.retain(|target, _| !self.reached.contains(&self.in_code(*target)));
        self.near = near;
        let clues = Clues::of(reply);
        self.findings.push(Parent {
            run,
            clues,
            turns: 0,
        });
        closed
    }

    /// Keeps a scenario for each target that its last request came nearer to than any before.
    pub fn note_distances(&mut self, run: &Run) {
        let reply = run.last().1;
        for miss in &reply.near {
            let is_nearer = self
                .near
                .get(&miss.target)
                .is_none_or(|it| miss.distance < it.0);
            // One that is only true or false gives nothing to steer by.
            if is_nearer && miss.distance > 1 && !self.reached.contains(&self.in_code(miss.target))
            {
                let numbers = Vec::from_iter(Some(miss.operands).filter(|it| it.0 != it.1));
                let texts = if numbers.is_empty() {
                    reply.compared.clone()
                } else {
                    Vec::new()
                };
                let turns = self.near.get(&miss.target).map_or(0, |it| it.1.turns / 2);
                let parent = Parent {
                    run: run.clone(),
                    clues: Clues { numbers, texts },
                    turns,
                };
                self.near.insert(miss.target, (miss.distance, parent));
            }
        }
    }

    pub fn fault(&self, operation: usize, reply: &Reply) -> Option<Fault> {
        let schema = self.service.operations[operation]
            .reply(reply.status)
            .filter(|_| !reply.json.is_null() && reply.status < 500);
        let breach = schema.and_then(|it| self.service.schemas.breach_in_reply(it, &reply.json));
        (reply.status >= 500 || breach.is_some()).then(|| Fault {
            operation,
            status: reply.status,
            breach: breach.map(|it| it.to_string()),
            crash: self.crash(&reply.log),
            by_way_of: None,
        })
    }

    pub fn note_a_way_to_a_fault(&mut self, run: &Run) {
        for hit in &run.last().1.hit {
            let way = self.behind_faults.entry(self.in_code(*hit));
            way.or_insert_with(|| run.clone());
        }
    }

    /// A target that neither a test nor a suspect hits, with a scenario that does on its way to a fault.
    /// Each comes only once.
    pub fn take_a_way_to_a_fault(&mut self) -> Option<(u32, Run)> {
        let is_sound = |it: &&Run| self.fault(it.last().0.operation, it.last().1).is_none();
        let findings = self.findings.iter().map(|it| &it.run).filter(is_sound);
        let hits = findings
            .chain(self.suspects.values().flatten())
            .flat_map(|it| &it.last().1.hit);
        let known = BTreeSet::from_iter(hits.map(|it| self.in_code(*it)));
        self.behind_faults.retain(|it, _| !known.contains(it));
        match self.behind_faults.pop_last()? {
            (Target::Code(target), run) => Some((target, run)),
            (Target::Answer(..), _) => None,
        }
    }

    pub fn wants(&self, fault: &Fault) -> bool {
        let known = self
            .suspects
            .keys()
            .filter(|it| it.operation == fault.operation);
        let of_its_kind = known.filter(|it| it.breach.is_some() == fault.breach.is_some());
        !of_its_kind.clone().any(|it| it.may_be(fault)) && of_its_kind.count() < MOST_OF_A_KIND
    }

    fn crash(&self, log: &str) -> Option<Crash> {
        let lines = Vec::from_iter(log.lines());
        let is_a_frame = |line: &str| line.trim_start().starts_with("at ");
        let first_frame = lines.iter().position(|it| is_a_frame(it))?;
        let heading = lines[..first_frame]
            .iter()
            .rev()
            .filter_map(|it| it.split(':').next());
        let mut names = heading.filter(|it| it.contains('.') && !it.contains(' '));
        let frames = lines
            .iter()
            .filter_map(|it| it.trim_start().strip_prefix("at ")?.split(' ').next());
        let mut own = frames.filter(|it| {
            it.split('(')
                .next()
                .and_then(|it| it.rsplit_once('.'))
                .is_some_and(|it| (self.is_own_class)(it.0))
        });
        Some((names.next()?.to_owned(), own.next().map(str::to_owned)))
    }

    /// The findings that hit something which no plainer one does, the plainest first. With
    /// `in_code`, a status is no target.
    pub fn cover(&self, in_code: bool) -> Vec<&Run> {
        let mut runs = Vec::from_iter(self.findings.iter().map(|it| &it.run));
        runs.sort_by_key(|it| (!it.last().1.is_success(), it.requests.len()));
        let mut covered = BTreeSet::new();
        runs.retain(|run| {
            let (request, reply) = run.last();
            let may_be_pinned = self.service.table_of(request.operation).is_none()
                && self.fault(request.operation, reply).is_none();
            let targets = self.targets(request.operation, reply).into_iter();
            let wanted =
                targets.filter(|it| may_be_pinned && matches!(it, Target::Code(_)) == in_code);
            wanted.filter(|it| covered.insert(*it)).count() > 0
        });
        runs
    }
}
