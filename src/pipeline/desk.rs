//! A project that is kept loaded and judged, with warm workers, for someone who asks again and again.
//!
//! One thread, the [`engine`], does all the work, and posts on the [`board`] how far it has come. So
//! a question never waits for longer than it offers to.

mod bench;
mod board;
mod engine;
mod hosts;
mod submission;
mod watch;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::Result;

pub use self::board::Status;
use self::board::{Board, State};
use self::engine::{Engine, Order};
pub use self::hosts::{Host, likeliest_test_class};
pub use self::submission::{Judged, Judgement, Submission, TestVerdict, find_gap};
use super::Settings;
use crate::events::Events;
use crate::failure::Failure;
use crate::project::Project;
use crate::report::{Reach, Report};
use crate::store::Store;

pub struct Desk {
    root: PathBuf,
    board: Arc<Board>,
    orders: Sender<Order>,
    engine: Mutex<Option<JoinHandle<()>>>,
    stored: OnceLock<Option<Arc<Report>>>,
}

/// All that is known at one moment.
pub struct Outlook {
    pub status: Status,
    pub project: Option<Arc<Project>>,
    pub report: Option<Arc<Report>>,
    pub basis: Basis,
}

/// Where a report is from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    Current,
    BeforeAnEdit,
    StoredRun,
}

impl Desk {
    /// Returns at once, with the work begun. Only warnings and details go to `events`.
    pub fn open(settings: Settings, root: &Path, events: Events) -> Result<Self> {
        let (board, (orders, inbox)) = (Arc::new(Board::default()), mpsc::channel());
        let engine = Engine {
            settings,
            root: root.to_owned(),
            state_dir: Store::open(root)?.dir().to_owned(),
            board: Arc::clone(&board),
            inbox,
            log: events,
        };
        Ok(Self {
            root: root.to_owned(),
            board,
            orders,
            engine: Mutex::new(Some(thread::spawn(move || engine.run()))),
            stored: OnceLock::new(),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Takes up any edit, and gives the work in hand at most `wait` to end.
    pub fn outlook(&self, wait: Duration) -> Outlook {
        let deadline = Instant::now() + wait;
        self.board.notice_edits();
        while self.board.wait_until(deadline) && self.board.notice_edits() {}
        let posted = self.board.read();
        let (status, project) = (posted.status.clone(), posted.project.clone());
        let (report, basis) = match (posted.report.clone(), posted.report_is_current) {
            (Some(report), true) => (Some(report), Basis::Current),
            (Some(report), false) => (Some(report), Basis::BeforeAnEdit),
            (None, _) => (None, Basis::StoredRun),
        };
        drop(posted);
        let stored = || self.stored.get_or_init(|| stored_run(&self.root)).clone();
        Outlook {
            status,
            project,
            report: report.or_else(stored),
            basis,
        }
    }

    /// Starts over, although no file has changed.
    pub fn reload(&self) {
        self.board.start_over(Vec::new());
    }

    /// There is no judgement if the workers of the test's module are not warm within `wait`.
    pub fn submit(
        &self,
        submission: Submission,
        wait: Duration,
    ) -> Result<(Outlook, Option<Judgement>)> {
        let deadline = Instant::now() + wait;
        let left = || deadline.saturating_duration_since(Instant::now());
        let mut outlook = self.outlook(wait);
        let (Some(project), Some(report), Basis::Current) =
            (&outlook.project, &outlook.report, outlook.basis)
        else {
            return Ok((outlook, None));
        };
        let host = submission.host(project, report)?;
        if self.board.ask_for(&host.module) {
            outlook = self.outlook(left());
        }
        if let Some(reason) = self.board.read().unfit.get(&host.module) {
            return Err(Failure::project(
                format!("no test can be judged in {}: {reason}", host.module),
                "Mend that and ask for a reload, or choose a test class of another module.",
            ));
        }
        if outlook.status.state != State::Ready {
            return Ok((outlook, None));
        }
        let (reply, answer) = mpsc::channel();
        self.orders.send(Order {
            submission,
            host,
            reply,
        })?;
        // The engine drops an order that an edit, or one for another module, has overtaken.
        Ok(match answer.recv() {
            Ok(judgement) => (outlook, Some(judgement?)),
            Err(_) => (self.outlook(Duration::ZERO), None),
        })
    }

    /// Ends the work, and waits for its JVMs to end.
    pub fn close(&self) {
        self.board.close();
        let mut engine = self.engine.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(engine) = engine.take() {
            // A panic has been reported where it happened.
            let _ = engine.join();
        }
    }
}

/// The newest that gave verdicts. A store that cannot be read only means a wait for our own.
fn stored_run(root: &Path) -> Option<Arc<Report>> {
    let store = Store::open_existing(root).ok()??;
    let mut runs = store.recent_runs().ok()?.into_iter();
    runs.find_map(|id| {
        let folder = store.run_dir(id);
        let report = Report::read(&folder).ok()?;
        report.score.before?;
        let reach = Reach::read(&folder).unwrap_or_default();
        Some(Arc::new(Report { reach, ..report }))
    })
}

/// An error with its remedy, for someone who sees no terminal.
pub fn explain(error: &anyhow::Error) -> String {
    match error.downcast_ref::<Failure>() {
        Some(failure) => format!("{error:#}\n{}", failure.next_step),
        None => format!("{error:#}"),
    }
}
