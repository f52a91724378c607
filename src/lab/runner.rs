//! A place where the project's code runs. Its JVM is replaced whenever it dies.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Shared, Variant, lock};
use crate::failure::Failure;
use crate::jvm::{Confined, Departure, KilledFromOutside, Note, Reply, Stopped, Trip};
use crate::stop::Stop;

/// For requests that run none of the project's code. Only a machine in trouble takes this long.
const HOUSEKEEPING_TIMEOUT: Duration = Duration::from_secs(120);

pub struct Runner {
    jvm: Option<Jvm>,
    pub(super) shared: Arc<Shared>,
    /// The variant to load again in a new JVM.
    variant: Option<Variant>,
    /// How many identity hashes a new JVM draws before anything else.
    hash_count: u64,
    departure: Option<Departure>,
    stop: Stop,
    is_alone: bool,
    /// Whether the unit in hand would be begun again if the JVM were killed from outside.
    may_start_over: bool,
    /// What the guard noted during the latest request.
    notes: Vec<Note>,
}

struct Jvm {
    confined: Confined,
    /// The keys of what this JVM has been told and will remember.
    told: HashSet<u32>,
    knows_the_usual: bool,
    view: ViewState,
}

/// How far a JVM's view still shows the project as it is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ViewState {
    Untouched,
    /// It has new files, or changes that the suite makes too.
    Used,
    Damaged,
}

#[derive(Deserialize)]
struct Loaded {
    spoiled: bool,
}

impl Runner {
    pub(super) fn new(shared: Arc<Shared>, hash_count: u64) -> Self {
        Self {
            jvm: None,
            shared,
            variant: None,
            hash_count,
            departure: None,
            stop: Stop::default(),
            is_alone: false,
            may_start_over: false,
            notes: Vec::new(),
        }
    }

    pub(super) fn obey(&mut self, stop: &Stop) {
        self.stop = stop.clone();
        if let Some(jvm) = &self.jvm {
            jvm.confined.worker.obey(stop);
        }
    }

    /// From now on its JVMs differ from those of other runners in this way.
    pub fn depart(&mut self, departure: Departure) {
        self.retire();
        self.departure = Some(departure);
    }

    /// A JVM that is killed from outside says nothing about the code in it, so its unit starts over.
    /// If that happens again, the code is taken to be the cause.
    pub(super) fn do_unit<R>(&mut self, unit: impl Fn(&mut Self) -> Result<R>) -> Result<R> {
        self.may_start_over = true;
        let first = unit(self);
        self.may_start_over = false;
        match first {
            Err(error) if error.is::<KilledFromOutside>() => unit(self),
            result => result,
        }
    }

    /// Loads the variant in a fresh loader. It stays loaded, even if the JVM has to be replaced.
    pub fn load(&mut self, variant: &Variant) -> Result<()> {
        self.variant = Some(variant.clone());
        self.retire_if_view_is_damaged();
        if let Some(jvm) = self.jvm.as_mut().filter(|jvm| jvm.is_alive())
            && let Reply::Answer(Loaded { spoiled: false }) =
                or_died((jvm.confined.worker).request("load", variant, HOUSEKEEPING_TIMEOUT))?
        {
            return Ok(());
        }
        self.retire();
        self.live_jvm().map(drop)
    }

    /// The same, unless it is loaded already.
    pub fn load_once(&mut self, variant: &Variant) -> Result<()> {
        match self.variant.as_ref() == Some(variant) {
            true => Ok(()),
            false => self.load(variant),
        }
    }

    /// The same, where no earlier trial can have changed a file that this one is to be seen changing.
    pub fn load_on_untouched_view(&mut self, variant: &Variant) -> Result<()> {
        self.jvm.take_if(|jvm| jvm.view > ViewState::Untouched);
        self.load(variant)
    }

    /// A file that one mutant has changed in the view could kill the next, or hide it.
    pub fn retire_if_view_is_damaged(&mut self) {
        self.jvm.take_if(|jvm| jvm.view == ViewState::Damaged);
    }

    /// Loads the same variant again, in a fresh loader.
    pub fn reload(&mut self) -> Result<()> {
        self.variant
            .clone()
            .map_or(Ok(()), |variant| self.load(&variant))
    }

    /// After a reply that is not an answer, the next call gets a new JVM.
    pub fn request<Q: Serialize, A: DeserializeOwned>(
        &mut self,
        op: &str,
        request: &Q,
        timeout: Duration,
    ) -> Result<Reply<A>> {
        let shared = Arc::clone(&self.shared);
        let _turn =
            (!self.is_alone).then(|| shared.turn.read().unwrap_or_else(PoisonError::into_inner));
        let rules = Arc::clone(&lock(&shared.rules));
        let jvm = self.live_jvm()?;
        let reply = (jvm.learn_the_usual(&rules.usual))
            .and_then(|()| jvm.confined.worker.request(op, request, timeout));
        self.notes = jvm.take_notes(&rules.usual)?;
        if self.may_start_over {
            reply
        } else {
            or_died(reply)
        }
    }

    /// What the guard noted during the latest request, even if that never answered.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The first thing that the guard refused during the latest request.
    pub fn trip(&self) -> Option<&Trip> {
        self.notes.iter().find_map(Note::trip)
    }

    /// Does the work, and if `condition` holds, keeps every other runner waiting meanwhile.
    pub fn alone_if<R>(&mut self, condition: bool, work: impl FnOnce(&mut Self) -> R) -> R {
        if !condition || self.is_alone {
            return work(self);
        }
        let shared = Arc::clone(&self.shared);
        let _turn = shared.turn.write().unwrap_or_else(PoisonError::into_inner);
        self.is_alone = true;
        let result = work(self);
        self.is_alone = false;
        result
    }

    pub(super) fn rest(&mut self) -> Result<()> {
        if !self.has_live_jvm() {
            return Ok(());
        }
        match self.request::<_, IgnoredAny>("rest", &json!({}), HOUSEKEEPING_TIMEOUT) {
            Err(error) if !error.is::<Stopped>() => Err(error),
            _ => Ok(()),
        }
    }

    pub fn has_live_jvm(&self) -> bool {
        self.jvm.as_ref().is_some_and(Jvm::is_alive)
    }

    /// Ends the JVM and discards the files that it changed. The next call gets a new one.
    pub fn retire(&mut self) {
        self.jvm = None;
    }

    /// For each key, whether the JVM that will serve the next request has yet to hear of it. The
    /// caller then tells it in that request.
    pub fn not_yet_told(&mut self, keys: &[u32]) -> Result<Vec<bool>> {
        let told = &mut self.live_jvm()?.told;
        Ok(keys.iter().map(|&key| told.insert(key)).collect())
    }

    /// What the latest request last reported that it was about to do, even if it never answered.
    pub fn last_progress<P: DeserializeOwned>(&self) -> Option<P> {
        self.jvm.as_ref()?.confined.worker.last_progress()
    }

    fn live_jvm(&mut self) -> Result<&mut Jvm> {
        let jvm = match self.jvm.take().filter(Jvm::is_alive) {
            Some(jvm) => jvm,
            None => match self.start_jvm() {
                // The spare may have been killed while it waited.
                Err(error) if error.is::<KilledFromOutside>() => self.start_jvm()?,
                started => started?,
            },
        };
        Ok(self.jvm.insert(jvm))
    }

    fn start_jvm(&self) -> Result<Jvm> {
        let mut confined = match &self.departure {
            Some(departure) => self.shared.supply.launch().start_with(departure)?,
            None => self.shared.supply.take()?,
        };
        let worker = &mut confined.worker;
        worker.obey(&self.stop);
        let greeting = json!({
            "hashes": self.hash_count,
            "included_tags": self.shared.supply.launch().module().tests.include_tags,
            "excluded_tags": lock(&self.shared.rules).excluded_tags,
        });
        match worker.request("greet", &greeting, HOUSEKEEPING_TIMEOUT)? {
            Reply::Answer(IgnoredAny) => {}
            Reply::Died(cause) => return Err(does_not_start(&cause)),
            Reply::TimedOut => return Err(does_not_start("it did not answer")),
        }
        if let Some(variant) = &self.variant {
            let reply = worker.request("load", variant, HOUSEKEEPING_TIMEOUT)?;
            if !matches!(reply, Reply::Answer(IgnoredAny)) {
                bail!("a new runner could not load its classes: {reply:?}");
            }
        }
        self.shared.supply.restock()?;
        Ok(Jvm {
            confined,
            told: HashSet::new(),
            knows_the_usual: false,
            view: ViewState::Untouched,
        })
    }
}

impl Jvm {
    /// The baseline's JVMs are running by the time that it is known.
    fn learn_the_usual(&mut self, usual: &BTreeSet<Note>) -> Result<()> {
        if !self.knows_the_usual && !usual.is_empty() {
            self.knows_the_usual = true;
            let (worker, request) = (&mut self.confined.worker, json!({ "notes": usual }));
            worker.request::<_, IgnoredAny>("expect", &request, HOUSEKEEPING_TIMEOUT)?;
        }
        Ok(())
    }

    fn take_notes(&mut self, usual: &BTreeSet<Note>) -> Result<Vec<Note>> {
        let notes = self.confined.notes.take()?;
        let states = notes.iter().map(|note| match note {
            Note::Refused(_) => ViewState::Untouched,
            Note::Changed(_) if !usual.contains(note) => ViewState::Damaged,
            Note::Changed(_) | Note::Created(_) => ViewState::Used,
        });
        self.view = states.fold(self.view, Ord::max);
        Ok(notes)
    }

    fn is_alive(&self) -> bool {
        self.confined.worker.is_alive()
    }
}

fn or_died<A>(reply: Result<Reply<A>>) -> Result<Reply<A>> {
    match reply {
        Err(error) if error.is::<KilledFromOutside>() => Ok(Reply::Died(error.to_string())),
        reply => reply,
    }
}

fn does_not_start(cause: &str) -> anyhow::Error {
    Failure::project(
        format!("the JVM for the tests does not start: {cause}"),
        "Check the build's JVM options for tests, and any --jvm-arg.",
    )
}
