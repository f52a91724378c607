//! A run's events on standard error: a live bar on a terminal, a few plain lines anywhere else.

use std::io::IsTerminal;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::exit::time_allowed;
use super::screen::{CAUTION, DIM, GOOD, PLAIN, Screen, disarm};
use super::views::{count, duration};
use crate::events::Event;

const REDRAW_EVERY: Duration = Duration::from_millis(120);
const PLAIN_LINE_EVERY: Duration = Duration::from_secs(10);
/// A log names this many phases as they come, and later ones no more often than its other lines.
const PHASES_ALWAYS_LOGGED: usize = 8;
/// Before this, a guess at the time left would mostly measure JVMs warming up.
const GUESS_AFTER: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verbosity {
    Quiet,
    Normal,
    Verbose,
}

pub struct Progress {
    verbosity: Verbosity,
    is_live: bool,
    state: Mutex<State>,
}

struct State {
    bar: Option<ProgressBar>,
    phase: String,
    phases: usize,
    count: Option<Count>,
    found: usize,
    last_line: Instant,
}

struct Count {
    done: u64,
    total: u64,
    since: Instant,
}

impl Progress {
    pub fn new(verbosity: Verbosity) -> Self {
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        Self {
            verbosity,
            is_live: std::io::stderr().is_terminal() && !is_dumb,
            state: Mutex::new(State {
                bar: None,
                phase: String::new(),
                phases: 0,
                count: None,
                found: 0,
                last_line: Instant::now(),
            }),
        }
    }

    pub fn show(&self, event: Event) {
        if self.verbosity == Verbosity::Quiet {
            return;
        }
        let is_verbose = self.verbosity == Verbosity::Verbose;
        let mut state = self.state();
        let mut screen = Screen::default();
        let mut is_news = false;
        match event {
            Event::Phase(phase) if phase == state.phase => {}
            Event::Phase(phase) => {
                state.phase = phase;
                state.phases += 1;
                state.count.take_if(|count| count.done >= count.total);
                is_news = is_verbose || state.phases <= PHASES_ALWAYS_LOGGED;
            }
            Event::Progress { done, total } => state.advance(done, total),
            Event::Warning(text) => {
                state.print(screen.put(CAUTION, "warning: ").lines(PLAIN, "", text));
            }
            Event::Detail(text) if is_verbose => state.print(screen.lines(DIM, "", text)),
            Event::Detail(_) => {}
            Event::Found { test, kills } => {
                state.found += 1;
                if is_verbose {
                    let proof = match kills {
                        0 => test,
                        _ => format!("{test}, which catches {}", count(kills, "fault")),
                    };
                    state.print(screen.put(GOOD, "found ").line(PLAIN, proof));
                }
            }
        }

        if self.is_live {
            state.draw();
        } else if is_news || state.last_line.elapsed() >= PLAIN_LINE_EVERY {
            let line = [state.phase.clone(), state.figures()].join("  ");
            Screen::default().line(PLAIN, line.trim()).to_stderr();
            state.last_line = Instant::now();
        }
    }

    /// Takes the bar off the screen until the next event.
    pub fn clear(&self) {
        if let Some(bar) = self.state().bar.take() {
            bar.finish_and_clear();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// Zero starts a new count. Threads may report out of order, so a count never goes back.
    fn advance(&mut self, done: u64, total: u64) {
        match &mut self.count {
            Some(count) if done > 0 => {
                count.done = match count.total == total {
                    true => count.done.max(done),
                    false => done,
                };
                count.total = total;
            }
            _ => {
                let since = Instant::now();
                self.count = Some(Count { done, total, since });
            }
        }
    }

    fn figures(&self) -> String {
        let mut parts = Vec::new();
        if let Some(Count { done, total, since }) = self.count
            && (1..total).contains(&done)
        {
            parts.push(format!("{}%", done * 100 / total));
            if since.elapsed() >= GUESS_AFTER {
                let left = since.elapsed().as_secs_f64() * (total - done) as f64 / done as f64;
                let left = time_allowed().map_or(left, |it| left.min(it.as_secs_f64()));
                parts.push(format!("about {} left", duration(left.ceil())));
            }
        }
        if self.found > 0 {
            parts.push(format!("{} found", self.found));
        }
        parts.join(", ")
    }

    fn draw(&mut self) {
        let message = [disarm(&self.phase), self.figures()].join("  ");
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{elapsed:>4} [{bar:20}] {wide_msg}")
                .expect("the template is valid")
                .progress_chars("=> ");
            let bar = ProgressBar::new(1).with_style(style);
            bar.enable_steady_tick(REDRAW_EVERY);
            bar.with_finish(ProgressFinish::AndClear)
        });
        let (done, total) = self.count.as_ref().map_or((0, 1), |it| (it.done, it.total));
        bar.set_length(total);
        bar.set_position(done);
        bar.set_message(message);
    }

    fn print(&self, screen: &Screen) {
        match &self.bar {
            Some(bar) => bar.suspend(|| screen.to_stderr()),
            None => screen.to_stderr(),
        }
    }
}
