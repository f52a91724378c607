//! A place where the project's code runs. Its JVM is replaced whenever it dies.

use std::collections::HashSet;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Shared, Variant, lock};
use crate::failure::Failure;
use crate::jvm::{Confined, Departure, KilledFromOutside, Reply, Stopped};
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
}

struct Jvm {
    confined: Confined,
    /// The keys of what this JVM has been told and will remember.
    told: HashSet<u32>,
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
        if let Some(jvm) = self.jvm.as_mut().filter(|jvm| jvm.is_alive())
            && let Reply::Answer(Loaded { spoiled: false }) =
                or_died((jvm.confined.worker).request("load", variant, HOUSEKEEPING_TIMEOUT))?
        {
            return Ok(());
        }
        self.retire();
        self.live_jvm().map(drop)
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
        let reply = (self.live_jvm()?.confined.worker).request(op, request, timeout);
        if self.may_start_over {
            reply
        } else {
            or_died(reply)
        }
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
        })
    }
}

impl Jvm {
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
