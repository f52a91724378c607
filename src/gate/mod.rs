//! The fixed chain of stages that a candidate must pass. It sees only source text and where that
//! text goes, so it trusts no generator.
//!
//! [`Gate::admit`] runs the stages that concern a candidate alone, as candidates arrive.
//! [`Gate::finish`] gives those that are left their final text and place.
//! [`Gate::close`] runs those that all of them share: fresh JVMs, and the project's own build.

mod adds;
mod asserts;
mod builds;
mod change;
mod consult;
mod coverage;
mod distinct;
mod examination;
mod finish;
mod funnel;
mod kills;
mod lineage;
mod passes;
mod placing;
mod project_build;
mod recheck;
mod remarks;
mod safe;
mod selector;
mod stable;
mod writing;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

pub use self::adds::Rule;
pub use self::asserts::asserts_something;
use self::builds::{Built, Files};
pub use self::change::{CompiledTest, FailsOnOpposite, Shown, tell_apart};
pub use self::consult::{Advice, BuildError, Elsewhere, Origin};
pub use self::coverage::{NewCoverage, NotingCoverage, probes_of_each};
pub use self::distinct::Distinct;
pub use self::examination::{
    Examinee, Showing, try_again, try_alone, try_elsewhere, try_on_mutants, try_on_probes,
};
pub use self::funnel::{Funnel, Stage, Tally};
pub use self::kills::NewKills;
use self::lineage::Lineage;
pub use self::lineage::test_class_file;
pub use self::project_build::ProjectBuild;
pub use self::selector::Selector;
pub use self::writing::{Comments, Writing};
use crate::baseline::Baseline;
use crate::coverage::{AddedLine, Probes};
use crate::events::{Event, Events};
use crate::jvm::{Circumstances, Compiler};
use crate::lab::{Base, Lab, Outcome};
use crate::mutants::MutantNo;
use crate::oracle::Contrast;
use crate::stop::Stop;
use crate::syntax::{Addition, Source};

/// A test, as source text, and where it goes.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub file: PathBuf,
    pub addition: Addition,
    /// The test of the suite that it came from.
    pub from: Option<String>,
    pub generator: &'static str,
    /// How it differs from that test, a sentence for each change.
    pub changes: Vec<String>,
    /// For `compare`, what the generator saw in each version.
    pub contrast: Option<Contrast>,
}

impl Candidate {
    /// Its file as it is, which is empty if the candidate is to make it.
    fn source(&self, encoding: &str) -> Result<Source> {
        match self.addition.place.is_new_class() {
            true => Source::read_or_empty(&self.file, encoding),
            false => Source::read(&self.file, encoding),
        }
    }
}

/// A test that crashes the code in a way that the code does not declare. It fails until that is mended.
#[derive(Clone, Debug)]
pub struct Suspect {
    pub candidate: Candidate,
    /// The exception's binary name.
    pub exception: String,
    /// The innermost frame in the project's code, such as `shop.Cart.total(Cart.java:31)`.
    pub site: String,
    /// For a service, lines for a shell that do the same.
    pub curl: Vec<String>,
}

/// A candidate on its way through the gate, and in the end a proposal.
#[derive(Clone)]
pub struct Entrant {
    pub candidate: Candidate,
    /// Its proof: the mutants that it kills and nothing before it does.
    pub kills: Vec<MutantNo>,
    /// Its proof under the selectors `coverage` and `lines`.
    pub covers: Vec<AddedLine>,
    /// Its proof under the selector `change`: what each version gave on the final text.
    pub contrast: Option<Contrast>,
    pub passed_project_build: bool,
    /// Whether it covers an instruction that the suite does not, if that was measured.
    pub adds_coverage: Option<bool>,
    /// For a suspect's test, which is to fail.
    crash: Option<finish::Crash>,
    /// Its file's classes, as last compiled with it.
    built: Built,
    /// The test classes that will run it: its host, and the host's subclasses.
    runs_in: Vec<String>,
    /// By position in `runs_in`, the mutants that can make a difference to it.
    infected: Vec<Vec<MutantNo>>,
    /// Those of JaCoCo's that it sets, if the rule has measured them.
    probes: Probes,
    /// See [`Gate::share_loaders`].
    shared: Option<Base>,
}

impl Entrant {
    fn new(candidate: Candidate, runs_in: Vec<String>) -> Self {
        Self {
            runs_in,
            candidate,
            kills: Vec::new(),
            covers: Vec::new(),
            contrast: None,
            passed_project_build: false,
            adds_coverage: None,
            crash: None,
            built: Built::default(),
            infected: Vec::new(),
            probes: Probes::default(),
            shared: None,
        }
    }

    pub fn probes(&self) -> &Probes {
        &self.probes
    }

    fn name(&self) -> &str {
        &self.candidate.addition.name
    }

    /// Its class and method. Entrants that have joined one test share them.
    fn test(&self) -> (&str, &str) {
        (&self.candidate.addition.host, self.name())
    }
}

/// What a stage makes of each entrant, in their order: nothing, or why it goes no further.
pub type Objections = Vec<Option<String>>;

/// The reason for an entrant that a stage had no time for.
const CUT_SHORT: &str = "the run was cut short";

pub struct Gate<'a> {
    lab: &'a Lab,
    events: &'a Events,
    files: Files,
    lineage: Lineage,
    circumstances: Vec<Circumstances>,
    admitted: Vec<Entrant>,
    shared: Option<Base>,
    pub funnel: Funnel,
}

impl<'a> Gate<'a> {
    /// The suite is `narrowed` if the user has left some of the build's tests out of the baseline.
    pub fn new(
        lab: &'a Lab,
        baseline: &Baseline,
        narrowed: bool,
        may_assert_paths: bool,
        events: &'a Events,
    ) -> Self {
        Self {
            lab,
            events,
            files: Files::new(&lab.module().encoding),
            lineage: Lineage::of(lab.module(), baseline, narrowed),
            circumstances: Circumstances::all_for(
                &lab.module().tests,
                lab.jdk().release,
                !may_assert_paths,
            ),
            admitted: Vec::new(),
            shared: None,
            funnel: Funnel::default(),
        }
    }

    /// For tests that start an application, which a fresh loader would start again. They are tried
    /// one after another in a loader of `base`, and on the original classes under only the first and
    /// the last of the circumstances. A kill is still proved in a loader of its own.
    pub fn share_loaders(&mut self, base: Base) {
        self.shared = Some(base);
        let between = 1..self.circumstances.len().saturating_sub(1).max(1);
        self.circumstances.drain(between);
    }

    fn entrant(&self, candidate: Candidate) -> Entrant {
        let runs_in = match candidate.addition.place.is_new_class() {
            true => vec![candidate.addition.host.clone()],
            false => self.lineage.classes_that_run(&candidate.addition.host),
        };
        Entrant {
            shared: self.shared,
            ..Entrant::new(candidate, runs_in)
        }
    }

    pub fn admit(
        &mut self,
        candidates: Vec<Candidate>,
        rule: &mut dyn Rule,
        compiler: &mut Compiler,
        stop: &Stop,
    ) -> Result<()> {
        self.admit_each(candidates, rule, compiler, stop).map(drop)
    }

    /// Also says of each candidate which stage refused it, if one did, and why.
    pub fn admit_each(
        &mut self,
        candidates: Vec<Candidate>,
        rule: &mut dyn Rule,
        compiler: &mut Compiler,
        stop: &Stop,
    ) -> Result<Vec<Option<(Stage, String)>>> {
        let mut refusals = vec![None; candidates.len()];
        let mut entrants: Vec<Entrant> =
            candidates.into_iter().map(|it| self.entrant(it)).collect();
        let mut sift = |gate: &mut Self, stage, entrants: &mut _, objections: Objections| {
            let standing = refusals.iter_mut().filter(|it| Option::is_none(it));
            for (refusal, objection) in standing.zip(&objections) {
                *refusal = objection.clone().map(|reason| (stage, reason));
            }
            gate.sift(stage, entrants, objections);
        };

        let objections = builds::check(&mut self.files, &mut entrants, compiler)?;
        sift(self, Stage::Builds, &mut entrants, objections);
        let (objections, hazards) = passes::check(self.lab, &self.lineage, &mut entrants, stop)?;
        sift(self, Stage::Passes, &mut entrants, objections);
        sift(self, Stage::Safe, &mut entrants, hazards);
        // One that was made from a test of the suite has the oracle's assertions.
        let lacks = |it: &Entrant| (it.candidate.from.is_none()).then(|| self.lacks_a_check(it))?;
        let objections = Vec::from_iter(entrants.iter().map(lacks));
        sift(self, Stage::Adds, &mut entrants, objections);
        self.funnel.reopen(Stage::Adds, entrants.len());
        let objections = rule.check(self.lab, &mut entrants, stop)?;
        sift(self, Stage::Adds, &mut entrants, objections);

        for entrant in &entrants {
            let host = entrant
                .candidate
                .addition
                .host
                .rsplit('.')
                .next()
                .unwrap_or_default();
            self.events.emit(Event::Found {
                test: format!("{host}.{}", entrant.name()),
                kills: entrant.kills.len(),
            });
        }
        self.admitted.extend(entrants);
        Ok(refusals)
    }

    /// Such a test can still kill a mutant that throws, but no reviewer would know what it is for.
    fn lacks_a_check(&self, test: &Entrant) -> Option<String> {
        let (module, mut classes) = (self.lab.module(), test.runs_in.iter());
        let asserts = classes.any(|it| asserts_something(module, &test.built.0, it, test.name()));
        (!asserts).then(|| "it asserts nothing".to_owned())
    }

    pub fn admitted_count(&self) -> usize {
        self.admitted.len()
    }

    /// The proposals, best first.
    pub fn close(
        &mut self,
        rule: &mut dyn Rule,
        baseline: &Baseline,
        compiler: &mut Compiler,
        build: Option<&ProjectBuild>,
        stop: &Stop,
    ) -> Result<Vec<Entrant>> {
        let mut entrants = std::mem::take(&mut self.admitted);
        if entrants.is_empty() {
            return Ok(entrants);
        }
        self.reconsider(rule, &mut entrants)?;
        self.events.phase("Running the new tests in fresh JVMs");
        // They were compiled a few at a time, and now they must build together.
        let mut objections = builds::check(&mut self.files, &mut entrants, compiler)?;
        stable::check(
            self.lab,
            baseline,
            &self.circumstances,
            &entrants,
            &mut objections,
            stop,
        )?;
        placing::share_objections(&entrants, &mut objections);
        self.drop_refused(Stage::Stable, &mut entrants, objections);
        let objections = rule.confirm(self.lab, &mut entrants, stop)?;
        self.sift(Stage::Stable, &mut entrants, objections);

        if let Some(build) = build.filter(|_| !entrants.is_empty()) {
            let mut objections = vec![None; entrants.len()];
            let module = self.lab.module();
            let passed = build.check(
                module,
                &self.files,
                &self.lineage,
                &entrants,
                &mut objections,
                self.events,
            )?;
            if passed || objections.iter().any(Option::is_some) {
                self.sift(Stage::ProjectBuild, &mut entrants, objections);
            }
            entrants
                .iter_mut()
                .for_each(|it| it.passed_project_build = passed);
        }
        self.reconsider(rule, &mut entrants)?;
        entrants.sort_by_key(|it| {
            let instructions: u32 = it.covers.iter().map(|line| line.instructions).sum();
            (
                usize::MAX - it.kills.len(),
                u32::MAX - instructions,
                it.candidate.addition.text.len(),
            )
        });
        Ok(entrants)
    }

    fn reconsider(&mut self, rule: &mut dyn Rule, entrants: &mut Vec<Entrant>) -> Result<()> {
        let objections = rule.reconsider(entrants)?;
        self.funnel.reopen(Stage::Adds, entrants.len());
        self.sift(Stage::Adds, entrants, objections);
        Ok(())
    }

    /// Ends a stage: those that are left have passed it.
    fn sift(&mut self, stage: Stage, entrants: &mut Vec<Entrant>, objections: Objections) {
        self.drop_refused(stage, entrants, objections);
        self.funnel.pass(stage, entrants.len());
    }

    fn drop_refused(&mut self, stage: Stage, entrants: &mut Vec<Entrant>, objections: Objections) {
        let mut objections = objections.into_iter();
        entrants.retain(|entrant| {
            let Some(reason) = objections.next().flatten() else {
                return true;
            };
            let text = &entrant.candidate.addition.text;
            self.events
                .detail(format!("Refused at \"{}\": {reason}\n{text}", stage.name()));
            self.funnel.refuse(stage, &entrant.candidate, reason);
            false
        });
    }
}

/// The entrants against which nothing has been said, with their positions.
fn standing<'e>(entrants: &'e [Entrant], objections: &Objections) -> Vec<(usize, &'e Entrant)> {
    entrants
        .iter()
        .enumerate()
        .filter(|(position, _)| objections[*position].is_none())
        .collect()
}

/// The positions of entrants, by the file that they go into.
fn by_file(entrants: Vec<(usize, &Entrant)>) -> BTreeMap<PathBuf, Vec<usize>> {
    let mut files: BTreeMap<PathBuf, Vec<usize>> = BTreeMap::new();
    for (position, entrant) in entrants {
        files
            .entry(entrant.candidate.file.clone())
            .or_default()
            .push(position);
    }
    files
}

/// Why a trial did not pass, in one line.
fn describe(outcome: &Outcome) -> Option<String> {
    Some(match outcome {
        Outcome::Passed => return None,
        Outcome::Skipped => "it does not run".to_owned(),
        Outcome::Failed { exception, message } => {
            let exception = exception.rsplit('.').next().unwrap_or_default();
            format!(
                "it fails with {exception}: {:.200}",
                message.split_whitespace().collect::<Vec<_>>().join(" ")
            )
        }
        Outcome::TimedOut => "it does not end".to_owned(),
        Outcome::OutOfMemory => "it runs out of memory".to_owned(),
        Outcome::Exited | Outcome::Refused { .. } => format!("it {outcome}"),
    })
}
