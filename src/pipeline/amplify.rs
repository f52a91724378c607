//! `amplify` and `improve`: a few classes at a time are judged, amplified and put through the gate.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::progress::Progress;
use super::session::{Session, each_session};
use super::{Context, Settings};
use crate::baseline::{Baseline, Verdict};
use crate::events::Events;
use crate::failure::Failure;
use crate::gate::{Entrant, Funnel, Gate, ProjectBuild, Tally};
use crate::generators::amplify::{Amplifier, AmplifySettings};
use crate::jvm::Compiler;
use crate::mutants::{Catalog, MutantNo};
use crate::project::{Module, Project};
use crate::report::{Dropped, Proposal, Report, Stage, Timings, proposal_id, relative_path};
use crate::stop::Stop;

/// The first wave is small, so that the first proposals come soon. Later ones keep all runners busy.
const MUTANTS_IN_FIRST_WAVE: usize = 150;
const MUTANTS_IN_LATER_WAVES: usize = 700;

pub fn amplify(context: Context) -> Result<Report> {
    let Context {
        settings,
        project,
        state_dir,
        stop,
        events,
        ..
    } = context;
    let sources = project
        .modules
        .iter()
        .flat_map(|module| &module.test_sources);
    if let Some(outside) = sources
        .clone()
        .find(|folder| folder.is_dir() && !folder.starts_with(&project.root))
    {
        return Err(Failure::usage(
            format!(
                "the test sources in {} lie outside the project, where a patch cannot reach",
                outside.display()
            ),
            "Run caseharden in that module's own folder, or name a folder above it with --project.",
        ));
    }
    if sources.count() == 0 {
        return Err(Failure::usage(
            "new tests are made from the sources of the old ones, and none are named",
            "Name their folder with --test-sources.",
        ));
    }
    let mut run = Run {
        settings,
        project,
        state_dir,
        stop,
        events,
        gaps: Tally::default(),
        funnel: Funnel::default(),
    };
    let mut report = Report::default();
    each_session(context, &mut report, |session, report| {
        run.module(session, report)
    })?;

    report
        .proposals
        .sort_by_key(|proposal| usize::MAX - proposal.kills.len());
    let found = report.proposals.len();
    report
        .proposals
        .truncate(settings.max_proposals.unwrap_or(found));
    report.proposals_waiting = found - report.proposals.len();
    let stages = run
        .funnel
        .stages
        .iter()
        .map(|(stage, tally)| (stage.name(), tally));
    report.funnel = ([("aims", &run.gaps)].into_iter().chain(stages))
        .map(|(stage, tally)| Stage {
            stage: stage.to_owned(),
            entered: tally.entered,
            passed: tally.passed,
            commonest_reason: tally.commonest_reason().map(str::to_owned),
        })
        .collect();
    report.dropped = (run.funnel.dropped.into_iter())
        .map(|rejection| Dropped {
            host: rejection.host,
            name: rejection.name,
            stage: rejection.stage.name().to_owned(),
            reason: rejection.reason,
        })
        .collect();
    Ok(report)
}

struct Run<'a> {
    settings: &'a Settings,
    project: &'a Project,
    state_dir: &'a Path,
    stop: &'a Stop,
    events: &'a Events,
    gaps: Tally,
    funnel: Funnel,
}

impl Run<'_> {
    fn module(&mut self, session: &mut Session, report: &mut Report) -> Result<()> {
        let (settings, jdk) = (self.settings, &self.project.jdk);
        let (module, catalog) = (session.targets.module, &*session.targets.catalog);
        let amplify_settings = AmplifySettings {
            effort: settings.effort,
            seed: settings.seed,
            delta: settings.delta,
            assert_paths: settings.assert_paths,
            release: module.release.unwrap_or(jdk.release),
            amplifying: settings.amplifying.clone(),
        };
        let mut amplifier = Amplifier::new(
            &session.lab,
            session.starting_tests(),
            amplify_settings,
            self.events,
        );
        let mut gate = Gate::new(
            &session.lab,
            &session.baseline,
            settings.scope.narrows_the_suite(),
            self.events,
        );
        let mut compiler = Compiler::start(jdk, module, self.state_dir)?;

        // What is found must still get through the gate before the time is up.
        let reserve = self.closing_time(session.suite_time);
        let search_stop = self.stop.reserving(reserve);
        let gate_stop = self.stop.with_grace(reserve);
        let progress = Progress::new(session.targets.open.len(), self.events);
        let timings = &mut report.timings;
        for wave in waves(&session.targets.open, catalog, &session.baseline) {
            let names = class_names(&wave, catalog);
            self.events.phase(format!("Judging the mutants of {names}"));
            timed(timings, "judging", || {
                session
                    .baseline
                    .judge(&session.lab, &wave, &search_stop, &|| progress.judged())
            })?;
            let is_gap = |no: &MutantNo| {
                matches!(
                    session.baseline.verdict(*no),
                    Some(Verdict::Survived | Verdict::Uncovered)
                )
            };
            let gaps: Vec<MutantNo> = wave.iter().copied().filter(is_gap).collect();
            let open = timed(timings, "gate", || gate.open(&gaps, &search_stop))?;
            self.gaps.pass(gaps.len() - open.len());
            progress.revise(wave.len(), open.len());
            if search_stop.reason().is_none() && !open.is_empty() {
                self.events
                    .phase(format!("Amplifying the tests of {names}"));
                let on_gaps = |count: usize| progress.searched(count);
                let candidates = timed(timings, "amplifying", || {
                    amplifier.amplify(
                        &open,
                        None,
                        &session.baseline,
                        &mut compiler,
                        &search_stop,
                        &on_gaps,
                    )
                })?;
                timed(timings, "gate", || {
                    gate.admit(candidates, &mut compiler, &gate_stop)
                })?;
            }
            if let Some(reason) = search_stop.reason() {
                report.stop_reason = reason.into();
                break;
            }
        }

        let build = ProjectBuild {
            project: self.project,
            settings: &settings.project,
            state_dir: self.state_dir,
            stop: self.stop,
        };

        let build = settings.build_check.then_some(&build);
        let entrants = timed(timings, "closing", || {
            gate.close(&session.baseline, &mut compiler, build, &gate_stop)
        })?;
        let proposals = entrants
            .into_iter()
            .map(|it| self.proposal(it, module, catalog));
        report.proposals.extend(proposals);
        self.gaps.add(&amplifier.tally);
        self.funnel.add(gate.funnel);
        Ok(())
    }

    /// A guess at what the gate needs after the search, and never more than half of what is left.
    fn closing_time(&self, suite_time: Duration) -> Duration {
        let build = Duration::from_secs(if self.settings.build_check { 30 } else { 0 });
        let guess = Duration::from_secs(10) + 4 * suite_time + build;
        self.stop
            .remaining()
            .map_or(guess, |left| guess.min(left / 2))
    }

    fn proposal(&self, entrant: Entrant, module: &Module, catalog: &Catalog) -> Proposal {
        let (candidate, mut kills) = (entrant.candidate, entrant.kills);
        kills.sort_unstable();
        Proposal {
            id: proposal_id(&candidate.addition),
            module: module.name.clone(),
            file: relative_path(&self.project.root, &candidate.file),
            encoding: module.encoding.clone(),
            addition: candidate.addition,
            from: candidate.from,
            generator: candidate.generator.to_owned(),
            passed_project_build: entrant.passed_project_build,
            kills: kills
                .into_iter()
                .map(|no| catalog.get(no).id.clone())
                .collect(),
        }
    }
}

fn timed<R>(timings: &mut Timings, phase: &str, work: impl FnOnce() -> R) -> R {
    let started = Instant::now();
    let result = work();
    timings.add(phase, started.elapsed());
    result
}

/// The targets in sorted groups of whole source classes. Those whose mutants the fewest tests
/// reach come first, since they are likely to have the worst gaps.
fn waves(targets: &[MutantNo], catalog: &Catalog, baseline: &Baseline) -> Vec<Vec<MutantNo>> {
    let outermost = |no: &MutantNo| catalog.get(*no).outermost_class();
    let mut classes: Vec<&[MutantNo]> = targets
        .chunk_by(|a, b| outermost(a) == outermost(b))
        .collect();
    classes.sort_by_cached_key(|class| {
        let thinly_tested = class
            .iter()
            .filter(|no| baseline.covering(**no).len() <= 2)
            .count();
        usize::MAX - 1000 * thinly_tested / class.len()
    });
    let mut waves: Vec<Vec<MutantNo>> = Vec::new();
    for class in classes {
        let room = if waves.len() == 1 {
            MUTANTS_IN_FIRST_WAVE
        } else {
            MUTANTS_IN_LATER_WAVES
        };
        match waves.last_mut().filter(|wave| wave.len() < room) {
            Some(wave) => wave.extend(class),
            None => waves.push(class.to_vec()),
        }
    }
    waves.iter_mut().for_each(|wave| wave.sort_unstable());
    waves
}

fn class_names(wave: &[MutantNo], catalog: &Catalog) -> String {
    let mut classes: Vec<&str> = wave
        .iter()
        .map(|no| catalog.get(*no).outermost_class())
        .collect();
    classes.dedup();
    let first = classes[0].rsplit('.').next().unwrap_or_default();
    match classes.len() - 1 {
        0 => first.to_owned(),
        1 => format!("{first} and 1 more class"),
        more => format!("{first} and {more} more classes"),
    }
}
