//! The one door through which the project's code is run: variants, trials and their scheduling.

mod runner;
mod spares;
mod supply;
mod trial;
mod variant;

pub use runner::Runner;
pub use spares::{Loan, SpareRunners};
pub use trial::Outcome;
pub use variant::{Base, Variant};

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::thread;
use std::time::Duration;

use anyhow::Result;

use crate::events::Events;
use crate::jvm::{Allowances, Confinement, Launch, Note, Stopped, heap_bytes};
use crate::mutants::{Catalog, ClassBytes};
use crate::platform;
use crate::project::{Jdk, Module};
use crate::stop::Stop;
use supply::Supply;

/// With a mutant on, a test may burn this much, plus a multiple of what it burns without.
pub const BASE_FUEL: u64 = 1_000_000;
pub const FUEL_MULTIPLE: u64 = 50;
/// What a busy runner may come to hold, heap and all.
const BYTES_PER_RUNNER: u64 = 1 << 30;
const MOST_RUNNERS_PER_CORE: usize = 3;
/// Less waiting than this does not pay for warming up another JVM.
const LEAST_IDLE_TIME: Duration = Duration::from_millis(500);

pub struct LabSettings {
    /// By default one runner per core, and more for tests that wait, as far as free memory allows.
    pub jobs: Option<usize>,
    /// By default timeouts follow from what the baseline measured.
    pub test_timeout: Option<Duration>,
    pub state_dir: PathBuf,
    /// Where results are kept for later runs. Without it, none are kept or reused.
    pub cache: Option<PathBuf>,
    pub seed: u64,
    pub allow: Allowances,
}

pub struct Lab {
    /// As many as could come to be used. One that is not has no JVM.
    runners: Vec<Mutex<Runner>>,
    in_use: AtomicUsize,
    shared: Arc<Shared>,
    catalog: Arc<Catalog>,
    state_dir: PathBuf,
    cache: Option<PathBuf>,
    /// How many identity hashes the fresh JVM of a first unit draws.
    first_hash_count: u64,
}

/// What the baseline has learnt about the suite, and every later trial must respect.
#[derive(Clone, Debug, Default)]
pub struct SuiteRules {
    /// As `class#method`: tests that the user excluded, or that end or hang the JVM.
    pub never_run: BTreeSet<String>,
    pub excluded_tags: Vec<String>,
    /// Classes with a test that cannot run beside another runner.
    pub one_at_a_time: BTreeSet<String>,
    pub slowest_test: Duration,
    /// What the guard notes of the suite as a matter of course.
    pub usual: BTreeSet<Note>,
}

/// What the runners of a lab have in common.
struct Shared {
    supply: Supply,
    /// Read by every request, and written by a runner that must be alone.
    turn: RwLock<()>,
    rules: Mutex<Arc<SuiteRules>>,
    test_timeout: Option<Duration>,
}

impl Lab {
    pub fn start(
        jdk: &Jdk,
        module: &Module,
        catalog: Arc<Catalog>,
        settings: &LabSettings,
        events: &Events,
    ) -> Result<Self> {
        let schemata = by_name(catalog.schemata());
        let mutants = catalog.mutants().len();
        let launch = Launch::prepare(
            jdk,
            module,
            &settings.state_dir,
            &schemata,
            mutants,
            &settings.allow,
        )?;
        let runners = |per_core| {
            (settings.jobs)
                .unwrap_or_else(|| affordable_runners(module, per_core))
                .max(1)
        };
        let count = runners(1);
        events.detail(format!(
            "Runners: {count}; {}",
            launch.confinement().describe().join("; ")
        ));
        let shared = Arc::new(Shared {
            supply: Supply::new(launch),
            turn: RwLock::default(),
            rules: Mutex::default(),
            test_timeout: settings.test_timeout,
        });
        Ok(Self {
            in_use: AtomicUsize::new(count),
            runners: (0..runners(MOST_RUNNERS_PER_CORE).max(count))
                .map(|_| Mutex::new(Runner::new(Arc::clone(&shared), 0)))
                .collect(),
            shared,
            catalog,
            state_dir: settings.state_dir.clone(),
            cache: settings.cache.clone(),
            first_hash_count: 1 + settings.seed % 101,
        })
    }

    /// The classes of [`Base::Jacoco`]. Call it once, before that is loaded.
    pub fn provide_jacoco_variant(&self, classes: &[ClassBytes]) -> Result<()> {
        (self.shared.supply.launch()).provide_jacoco_variant(&by_name(classes))
    }

    pub fn runners(&self) -> usize {
        self.in_use.load(Ordering::Relaxed)
    }

    /// A suite that is `idle` for much of its `whole` time gets more runners, to keep the cores busy.
    pub fn allow_for_waiting(&self, idle: Duration, whole: Duration, events: &Events) {
        let busy = whole.saturating_sub(idle).max(Duration::from_millis(1));
        let wanted = (self.runners() as f64 * whole.div_duration_f64(busy)).round() as usize;
        let count = wanted.min(self.runners.len());
        if idle >= LEAST_IDLE_TIME && count > self.runners() {
            events.detail(format!("Runners: {count}, since the tests often wait"));
            self.in_use.store(count, Ordering::Relaxed);
        }
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    pub fn module(&self) -> &Module {
        self.shared.supply.launch().module()
    }

    pub fn jdk(&self) -> &Jdk {
        self.shared.supply.launch().jdk()
    }

    pub fn project_root(&self) -> &Path {
        self.state_dir.parent().unwrap_or(&self.state_dir)
    }

    pub fn state_dir(&self) -> &Path {
        &self.state_dir
    }

    pub fn cache_dir(&self) -> Option<&Path> {
        self.cache.as_deref()
    }

    /// What is enforced on this lab's runners.
    pub fn confinement(&self) -> Confinement<'_> {
        self.shared.supply.launch().confinement()
    }

    pub fn allowances(&self) -> &Allowances {
        self.shared.supply.launch().allowances()
    }

    /// The user's limit for one test, if there is one.
    pub fn test_timeout(&self) -> Option<Duration> {
        self.shared.test_timeout
    }

    pub fn follow(&self, rules: SuiteRules) {
        *lock(&self.shared.rules) = Arc::new(rules);
    }

    /// Leaves more tests, each as `class#method`, out of every later trial.
    pub fn never_run(&self, tests: impl Iterator<Item = String>) {
        Arc::make_mut(&mut lock(&self.shared.rules))
            .never_run
            .extend(tests);
    }

    /// Hands the units, in order, to whichever runner is free. The results are in the units'
    /// order; one is missing where `stop` came before the unit began, or cut it short.
    pub fn run<U: Sync, R: Send>(
        &self,
        units: &[U],
        stop: &Stop,
        work: impl Fn(&mut Runner, &U) -> Result<R> + Sync,
    ) -> Result<Vec<Option<R>>> {
        self.schedule(units.len(), stop, |runner, index| {
            runner.do_unit(|runner| work(runner, &units[index]))
        })
    }

    /// Like [`Lab::run`], but each unit gets a new JVM, whose identity hashes differ from those of
    /// the other units and of the usual runners.
    pub fn run_fresh<U: Sync, R: Send>(
        &self,
        units: &[U],
        stop: &Stop,
        work: impl Fn(&mut Runner, &U) -> Result<R> + Sync,
    ) -> Result<Vec<Option<R>>> {
        self.schedule(units.len(), stop, |_idle, index| {
            let mut fresh = Runner::new(
                Arc::clone(&self.shared),
                self.first_hash_count + index as u64,
            );
            fresh.obey(stop);
            fresh.do_unit(|fresh| work(fresh, &units[index]))
        })
    }

    /// A runner beyond those that units are handed to, for a unit that needs two variants at once.
    /// Its JVM starts with its first request.
    pub fn extra_runner(&self, stop: &Stop) -> Runner {
        let mut runner = Runner::new(Arc::clone(&self.shared), 0);
        runner.obey(stop);
        runner
    }

    /// Has each runner tear down any class that it has kept set up.
    pub fn rest(&self) -> Result<()> {
        self.runners
            .iter()
            .try_for_each(|runner| lock(runner).rest())
    }

    fn schedule<R: Send>(
        &self,
        count: usize,
        stop: &Stop,
        work: impl Fn(&mut Runner, usize) -> Result<R> + Sync,
    ) -> Result<Vec<Option<R>>> {
        let results: Vec<Mutex<Option<Result<R>>>> = (0..count).map(|_| Mutex::new(None)).collect();
        let (next, failed) = (AtomicUsize::new(0), AtomicBool::new(false));
        let serve = |runner: &mut Runner| {
            runner.obey(stop);
            while stop.reason().is_none() && !failed.load(Ordering::Relaxed) {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(slot) = results.get(index) else {
                    break;
                };
                match work(runner, index) {
                    Err(error) if error.is::<Stopped>() => break,
                    result => {
                        failed.fetch_or(result.is_err(), Ordering::Relaxed);
                        *lock(slot) = Some(result);
                    }
                }
            }
        };
        thread::scope(|scope| {
            for runner in self.runners.iter().take(count.min(self.runners())) {
                scope.spawn(|| serve(&mut lock(runner)));
            }
        });
        (results.iter())
            .map(|slot| lock(slot).take().transpose())
            .collect()
    }
}

fn by_name(classes: &[ClassBytes]) -> Vec<(&str, &[u8])> {
    (classes.iter())
        .map(|class| (class.name.as_str(), class.bytes.as_slice()))
        .collect()
}

fn affordable_runners(module: &Module, per_core: usize) -> usize {
    let per_runner = heap_bytes(&module.tests.jvm_args).max(BYTES_PER_RUNNER);
    let wanted = per_core * thread::available_parallelism().map_or(1, usize::from);
    platform::free_memory()
        .and_then(|bytes| usize::try_from(bytes / per_runner).ok())
        .map_or(wanted, |affordable| affordable.min(wanted))
}

/// A panic on another thread reaches the caller when its scope ends, so poison tells us nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
