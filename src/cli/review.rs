//! What the review commands share: finding a run, and finding an id in it.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::flags::Place;
use super::views::NextCommand;
use crate::failure::Failure;
use crate::project;
use crate::report::{Offer, Reach, Report};
use crate::store::{RunKind, Store};

const AMBIGUOUS_IDS_SHOWN: usize = 8;

#[derive(Args)]
pub struct RunChoice {
    /// A run's number, or a folder that --out wrote [default: the latest run that fits]
    #[arg(long, value_name = "ID|DIR")]
    run: Option<String>,
}

impl RunChoice {
    pub fn is_given(&self) -> bool {
        self.run.is_some()
    }
}

pub struct Review {
    pub root: PathBuf,
    pub next: NextCommand,
    store: Option<Store>,
    chosen: Option<String>,
}

impl Review {
    pub fn open(choice: &RunChoice, place: &Place) -> Result<Self> {
        let root = match project::find_root(&place.settings()) {
            // A run's folder can be read without its project.
            Err(_) if choice.run.is_some() && place.project.is_none() => {
                dunce::canonicalize(std::env::current_dir()?)?
            }
            found => found?,
        };
        Ok(Self {
            next: NextCommand::new(place, &root, choice.run.as_deref()),
            store: Store::open_existing(&root)?,
            chosen: choice.run.clone(),
            root,
        })
    }

    /// The run that `--run` names, or else the latest of its kind.
    pub fn report(&self, kind: RunKind) -> Result<Report> {
        Report::read(&self.folder(kind)?)
    }

    /// Adds to a report of this review what the file beside it holds.
    pub fn with_reach(&self, report: Report) -> Result<Report> {
        let folder = match (&self.chosen, &self.store, report.run.id.parse()) {
            (None, Some(store), Ok(id)) => store.run_dir(id),
            _ => self.folder(RunKind::Any)?,
        };
        Ok(Report {
            reach: Reach::read(&folder)?,
            ..report
        })
    }

    fn folder(&self, kind: RunKind) -> Result<PathBuf> {
        if let Some(chosen) = &self.chosen {
            let numbered = self.store.as_ref().zip(chosen.parse().ok());
            let folder = numbered.map(|(store, id)| store.run_dir(id));
            return Ok(folder.filter(|it| it.is_dir()).unwrap_or(chosen.into()));
        }
        if let Some(store) = &self.store
            && let Some(id) = store.latest_run(kind)?
        {
            return Ok(store.run_dir(id));
        }
        let missing = match kind {
            RunKind::Generator => "no run has looked for proposals",
            RunKind::Any | RunKind::Mutate => "there is no run",
        };
        Err(Failure::usage(
            format!("{missing} in {} yet", self.root.display()),
            format!("Run `{}` first.", self.next.with("improve")),
        ))
    }

    /// The newest report that `holds` the id, among the latest runs and those that proposed it.
    pub fn report_with(&self, id: &str, holds: impl Fn(&Report) -> bool) -> Result<Report> {
        let (Some(store), None) = (&self.store, &self.chosen) else {
            return self.report(RunKind::Any);
        };
        let mut runs = store.recent_runs()?;
        runs.extend(store.latest_run_proposing(&id.to_lowercase())?);
        // An earlier run's folder may have been cleared away.
        let mut reports =
            (runs.into_iter()).filter_map(|run| Report::read(&store.run_dir(run)).ok());
        if let Some(report) = reports.find(holds) {
            return Ok(report);
        }
        self.report(RunKind::Any)
    }

    /// Finds the proposal or suspect whose id starts with `prefix`, and hands it to `look`.
    pub fn with_offer<R>(&self, prefix: &str, look: impl FnOnce(Offer) -> Result<R>) -> Result<R> {
        let holds = |report: &Report| Offer::all(report).any(|it| has_prefix(it.id(), prefix));
        let report = self.report_with(prefix, holds)?;
        let offers = Offer::all(&report).map(|it| (it.id(), it));
        look(self.pick(prefix, "proposal or suspect", offers)?)
    }

    /// The one of `items` whose id starts with `prefix`.
    pub fn pick<'a, T>(
        &self,
        prefix: &str,
        what: &str,
        items: impl Iterator<Item = (&'a str, T)>,
    ) -> Result<T> {
        let mut found: Vec<_> = items.filter(|(id, _)| has_prefix(id, prefix)).collect();
        if let Some(exact) = found.iter().position(|(id, _)| id.len() == prefix.len()) {
            return Ok(found.swap_remove(exact).1);
        }
        match found.len() {
            1 => Ok(found.swap_remove(0).1),
            0 => Err(Failure::usage(
                format!("no {what} has the id {prefix:.80}"),
                format!("`{}` shows the ids.", self.next.with("list")),
            )),
            many => {
                let ids = found.iter().take(AMBIGUOUS_IDS_SHOWN).map(|(id, _)| *id);
                Err(Failure::usage(
                    format!("{many} ids start with {prefix}"),
                    format!("Type more of it: {}.", ids.collect::<Vec<_>>().join(", ")),
                ))
            }
        }
    }
}

pub fn has_prefix(id: &str, prefix: &str) -> bool {
    let start = id.get(..prefix.len());
    !prefix.is_empty() && start.is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}
