//! The thread that loads the project, judges its mutants and then serves orders, round after round.
//!
//! It holds its turn with the classes only while it works, so that other runs can compile between.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::bench::Bench;
use super::board::{Board, Progress, State};
use super::hosts::{Host, likeliest_test_class};
use super::watch::Watch;
use super::{Judgement, Submission, explain};
use crate::events::{Event, Events};
use crate::failure::Failure;
use crate::pipeline::{Context, Settings, mutate};
use crate::project::{self, Project};
use crate::report::Report;
use crate::stop::Stop;

const STOP_CHECK: Duration = Duration::from_millis(50);
/// How long an order waits for another run to finish compiling.
const PATIENCE: Duration = Duration::from_secs(1);
const MOST_WARNINGS: usize = 50;

pub struct Order {
    pub submission: Submission,
    pub host: Host,
    pub reply: Sender<Result<Judgement>>,
}

pub struct Engine {
    pub settings: Settings,
    pub root: PathBuf,
    pub state_dir: PathBuf,
    pub board: Arc<Board>,
    pub inbox: Receiver<Order>,
    pub log: Events,
}

impl Engine {
    pub fn run(self) {
        while let Some(stop) = self.board.round() {
            let ended = catch_unwind(AssertUnwindSafe(|| self.round(&stop)));
            let ended = ended.unwrap_or_else(|_| Err(anyhow!("internal error in caseharden")));
            if let Err(error) = ended {
                self.board.post(&stop, |posted| {
                    posted.status.enter(State::Failed);
                    posted.status.error = Some(explain(&error));
                    posted.status.warm_module = None;
                });
            }
            while stop.reason().is_none() {
                drop(self.inbox.recv_timeout(STOP_CHECK));
            }
        }
    }

    fn round(&self, stop: &Stop) -> Result<()> {
        let (events, state_dir) = (self.events(stop), &self.state_dir);
        let sources = Watch::of_sources(&self.root);
        let loaded = project::load(&self.settings.project, &self.root, state_dir, stop, &events)
            .and_then(|mut project| {
                for module in &mut project.modules {
                    self.settings.allow.admit_tests_run_elsewhere(module);
                }
                let turn = project::use_classes(state_dir, stop, &events)?;
                Ok((Arc::new(project), turn))
            });
        let known = (loaded.as_ref().ok().map(|it| Arc::clone(&it.0)))
            .or_else(|| self.board.read().project.clone());
        let watch = sources.and(self.folders(known.as_deref()));
        self.board.post(stop, |posted| {
            (posted.watch, posted.project) = (Some(Arc::new(watch)), known);
        });
        let (project, turn) = loaded?;

        self.board.post(stop, |it| it.status.enter(State::Judging));
        let context = Context {
            settings: &self.settings,
            project: &project,
            change: None,
            pit_baseline: None,
            state_dir,
            stop,
            events: &events,
        };
        let mut report = mutate(context)?;
        report.tally();
        let report = Arc::new(report);
        let first = first_module(&project, &report);
        self.board.post(stop, |posted| {
            (posted.report, posted.report_is_current) = (Some(Arc::clone(&report)), true);
            let is_known = |name: &String| project.modules.iter().any(|it| it.name == *name);
            posted.wanted = posted.wanted.take().filter(is_known).or(first);
            posted.status.enter(State::Warming);
        });
        drop(turn);
        while stop.reason().is_none() {
            let wanted = self.board.read().wanted.clone();
            match wanted {
                Some(module) => self.serve(context, &report, &module),
                None => self.idle(stop),
            }
        }
        Ok(())
    }

    fn idle(&self, stop: &Stop) {
        self.board.post(stop, |posted| {
            if posted.wanted.is_none() {
                posted.status.enter(State::Ready);
            }
        });
        drop(self.inbox.recv_timeout(STOP_CHECK));
    }

    /// Keeps one module's workers warm, for as long as they are wanted and sound.
    fn serve(&self, context: Context, report: &Report, module: &str) {
        let Context { stop, events, .. } = context;
        let is_wanted = || self.board.read().wanted.as_deref() == Some(module);
        let served = project::use_classes(&self.state_dir, stop, events).and_then(|turn| {
            if self.board.notice_edits() {
                return Ok(());
            }
            Bench::with(context, report, module, |bench| {
                drop(turn);
                while stop.reason().is_none() && is_wanted() {
                    self.board.post(stop, |posted| {
                        posted.status.warm_module = Some(module.to_owned());
                        if posted.wanted == posted.status.warm_module {
                            posted.status.enter(State::Ready);
                        }
                    });
                    let order = self.inbox.recv_timeout(STOP_CHECK).ok();
                    if let Some(order) = order.filter(|it| it.host.module == module)
                        && !self.carry_out(order, bench, stop)
                    {
                        break;
                    }
                }
            })
        });
        self.board.post(stop, |posted| {
            posted.status.enter(State::Warming);
            posted.status.warm_module = None;
            if let Err(error) = served {
                posted.unfit.insert(module.to_owned(), format!("{error:#}"));
                posted.wanted.take_if(|it| it == module);
            }
        });
    }

    /// Says whether the workers can still be trusted.
    fn carry_out(&self, order: Order, bench: &mut Bench, stop: &Stop) -> bool {
        let quiet = Events::new(drop);
        let judgement = match project::use_classes(&self.state_dir, &stop.within(PATIENCE), &quiet)
        {
            // Another run may have compiled since the order was taken.
            Ok(_turn) if self.board.notice_edits() => return true,
            Ok(_turn) => order.submission.judge(&order.host, bench),
            Err(_) => Err(Failure::project(
                "another run is compiling the project",
                "Submit the test again in a few seconds.",
            )),
        };
        let is_sound = judgement.as_ref().err().is_none_or(|it| it.is::<Failure>());
        if stop.reason().is_none() {
            // Whoever asked may have gone.
            let _ = order.reply.send(judgement);
        }
        is_sound
    }

    fn folders(&self, project: Option<&Project>) -> Vec<PathBuf> {
        let named = &self.settings.project;
        let lists = match project {
            Some(project) => (project.modules.iter())
                .flat_map(|it| [&it.sources, &it.test_sources, &it.classes, &it.test_classes])
                .collect(),
            None => vec![&named.classes, &named.test_classes],
        };
        let folders = lists.into_iter().flatten();
        folders.flat_map(std::path::absolute).collect()
    }

    fn events(&self, stop: &Stop) -> Events {
        let (board, stop, log) = (Arc::clone(&self.board), stop.clone(), self.log.clone());
        Events::new(move |event| {
            log.emit(event.clone());
            board.post(&stop, |posted| {
                let status = &mut posted.status;
                match event {
                    Event::Phase(text) => (status.doing, status.progress) = (Some(text), None),
                    Event::Progress { done, total } => {
                        status.progress = Some(Progress { done, total });
                    }
                    Event::Warning(text) => {
                        let warnings = &mut status.warnings;
                        if warnings.len() < MOST_WARNINGS && !warnings.contains(&text) {
                            warnings.push(text);
                        }
                    }
                    Event::Detail(_) | Event::Found { .. } => {}
                }
            });
        })
    }
}

/// Where a test for the worst gap would go.
fn first_module(project: &Project, report: &Report) -> Option<String> {
    let of_gap = report.worst_gaps().first().and_then(|gap| {
        let class = likeliest_test_class(report, gap)?;
        Host::find(project, class, Some(&gap.module)).ok()
    });
    let mut with_tests = (project.modules.iter()).filter(|it| !it.tests.classes.is_empty());
    (of_gap.map(|it| it.module)).or_else(|| Some(with_tests.next()?.name.clone()))
}
