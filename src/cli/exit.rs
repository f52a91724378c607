//! How the process ends: exit statuses, failures, panics and interrupts.

use std::io;
use std::panic::{self, UnwindSafe};
use std::process::ExitCode;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;

use super::screen::{BAD, BOLD, PLAIN, Screen};
use crate::events::Events;
use crate::failure::{Failure, FailureKind, is_lack_of_room};
use crate::jvm::KilledFromOutside;
use crate::platform;
use crate::report::{Bar, BarOutcome};
use crate::stop::{Stop, StopReason};

/// The command's stop. There is one per process, like the signal handler that sets it.
static STOP: OnceLock<Stop> = OnceLock::new();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    BarMissed = 1,
    Usage = 2,
    Project = 3,
    BarUndecided = 4,
    OurFault = 70,
    Interrupted = 130,
}

impl Status {
    pub fn with_bars(self, bars: &[Bar]) -> Self {
        let any = |outcome| bars.iter().any(|bar| bar.outcome == outcome);
        match self {
            Self::Done if any(BarOutcome::Undecided) => Self::BarUndecided,
            Self::Done if any(BarOutcome::Missed) => Self::BarMissed,
            other => other,
        }
    }

    pub fn after(stop: &Stop) -> Self {
        match stop.reason() {
            Some(StopReason::Interrupted) => Self::Interrupted,
            _ => Self::Done,
        }
    }
}

/// The first Ctrl-C lets the run deliver what it has finished. The second ends it at once.
pub fn stop_on_interrupt(limit: Option<Duration>, events: Events) -> Result<Stop> {
    let stop = STOP.get_or_init(|| Stop::after(limit));
    ctrlc::set_handler(move || {
        if Status::after(stop) == Status::Interrupted {
            std::process::exit(Status::Interrupted as i32);
        }
        stop.interrupt();
        events.warn("stopping; press Ctrl-C again to give up the finished work too");
    })?;
    Ok(stop.clone())
}

/// How much of `--time` is left.
pub fn time_allowed() -> Option<Duration> {
    STOP.get()?.remaining()
}

/// Runs a command, and turns whatever ends it into a message and an exit status.
pub fn guard(command: impl FnOnce() -> Result<Status> + UnwindSafe) -> ExitCode {
    panic::set_hook(Box::new(|panic| report_our_fault(&panic.to_string())));
    platform::watch_descendants();
    let status = status_of(command);
    platform::end_descendants();
    ExitCode::from(status as u8)
}

fn status_of(command: impl FnOnce() -> Result<Status> + UnwindSafe) -> Status {
    match panic::catch_unwind(command) {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => report(&error),
        Err(_) => Status::OurFault,
    }
}

fn report(error: &anyhow::Error) -> Status {
    if STOP.get().map(Status::after) == Some(Status::Interrupted) {
        Screen::default().line(PLAIN, "Interrupted.").to_stderr();
        return Status::Interrupted;
    }
    if let Some(refusal) = error.downcast_ref::<clap::Error>() {
        if !refusal.use_stderr() {
            // Help and the version. There is nobody to tell if their pipe is closed.
            let _ = refusal.print();
            return Status::Done;
        }
        Screen::default().lines(PLAIN, "", refusal).to_stderr();
        return Status::Usage;
    }
    let failure = error.downcast_ref::<Failure>();
    let remedy = failure.map(|it| (it.kind, it.next_step.clone()));
    let Some((kind, next_step)) = remedy.or_else(|| remedy_on_this_machine(error)) else {
        report_our_fault(&format!("{error:#}"));
        return Status::OurFault;
    };
    Screen::default()
        .put(BAD, "error: ")
        .lines(PLAIN, "", format_args!("{error:#}"))
        .lines(BOLD, "", next_step)
        .to_stderr();
    match kind {
        FailureKind::Usage => Status::Usage,
        FailureKind::Project => Status::Project,
    }
}

/// For the troubles that can strike anywhere, and are no fault of ours.
fn remedy_on_this_machine(error: &anyhow::Error) -> Option<(FailureKind, String)> {
    if error.is::<KilledFromOutside>() {
        let next_step = "Run again, with fewer --jobs if memory ran out. Finished work is kept.";
        return Some((FailureKind::Project, next_step.to_owned()));
    }
    let mut causes = error
        .chain()
        .filter_map(|it| it.downcast_ref::<io::Error>());
    causes.any(is_lack_of_room).then(|| {
        let temp = std::env::temp_dir();
        let next_step = format!(
            "Make room on the project's disk and in {}, then run again.",
            temp.display()
        );
        (FailureKind::Usage, next_step)
    })
}

fn report_our_fault(message: &str) {
    Screen::default()
        .put(BAD, "internal error: ")
        .lines(PLAIN, "", message)
        .line(
            BOLD,
            "This is a fault in caseharden. Please report it, with the output of a run with -v.",
        )
        .to_stderr();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_or_an_unforeseen_error_is_our_fault() {
        assert_eq!(status_of(|| panic!("on purpose")) as u8, 70);
        assert_eq!(status_of(|| anyhow::bail!("on purpose")) as u8, 70);
    }
}
