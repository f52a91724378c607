//! The run that the page or an editor started. It is a process of its own, as if the user had typed the command,
//! so that nothing it does can take the server down.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

use anyhow::Result;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};

use super::answer::refuse;
use crate::events::Event;
use crate::failure::Failure;
use crate::map::Map;
use crate::platform;

/// Where it is set, a command writes its events to standard error as lines of JSON.
pub const EVENTS_VARIABLE: &str = "CASEHARDEN_EVENTS";
const LINES_KEPT: usize = 500;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    command: Job,
    class: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Job {
    Improve,
    Mutate,
    Coverage,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Running,
    Done,
    Failed,
    Stopped,
}

#[derive(Clone, Serialize)]
pub struct Status {
    run: Option<Run>,
}

#[derive(Clone, Serialize)]
struct Run {
    /// What the page asked for. An editor's run has none.
    #[serde(flatten)]
    request: Option<Request>,
    state: State,
    seconds: f64,
    phase: String,
    progress: Option<Progress>,
    log: VecDeque<Line>,
}

#[derive(Clone, Copy, Serialize)]
struct Progress {
    done: u64,
    total: u64,
}

#[derive(Clone, Serialize)]
struct Line {
    kind: &'static str,
    text: String,
}

struct Watched {
    run: Run,
    started: Instant,
    child: Option<Child>,
    is_told_to_stop: bool,
}

type Slot = Arc<Mutex<Option<Watched>>>;

pub struct Runs {
    flags: Vec<OsString>,
    latest: Slot,
}

impl Runs {
    pub fn new(flags: Vec<OsString>) -> Self {
        let latest = Slot::default();
        Self { flags, latest }
    }

    pub fn status(&self) -> Status {
        let run = lock(&self.latest)
            .as_ref()
            .map(|watched| match watched.run.state {
                State::Running => Run {
                    seconds: watched.started.elapsed().as_secs_f64(),
                    ..watched.run.clone()
                },
                _ => watched.run.clone(),
            });
        Status { run }
    }

    pub fn start(&self, request: Request, map: &Map) -> Result<Status> {
        self.launch(&words_for(&request, map)?, Some(request))
    }

    /// `words` are a command and its flags.
    pub fn launch(&self, words: &[String], request: Option<Request>) -> Result<Status> {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .args(words)
            .args(&self.flags)
            .env(EVENTS_VARIABLE, "json");
        let mut latest = lock(&self.latest);
        if latest
            .as_ref()
            .is_some_and(|it| it.run.state == State::Running)
        {
            return Err(refuse(
                StatusCode::CONFLICT,
                "a run is going on",
                "Wait for it to end, or stop it.",
            ));
        }
        *latest = Some(Watched {
            run: Run {
                request,
                state: State::Running,
                seconds: 0.0,
                phase: "Starting".to_owned(),
                progress: None,
                log: VecDeque::new(),
            },
            started: Instant::now(),
            child: None,
            is_told_to_stop: false,
        });
        drop(latest);
        let slot = self.latest.clone();
        // Linux ties a child's life to the thread that started it.
        thread::spawn(move || {
            let ending = follow(command, &slot);
            lock(&slot).iter_mut().for_each(|it| it.end(&ending));
        });
        Ok(self.status())
    }

    /// As with Ctrl-C, the run delivers what it has finished, and a second time ends it at once.
    pub fn stop(&self) -> Status {
        for watched in lock(&self.latest)
            .iter_mut()
            .filter(|it| it.run.state == State::Running)
        {
            watched.is_told_to_stop = true;
            watched.child.iter_mut().for_each(platform::interrupt);
        }
        self.status()
    }
}

impl Status {
    /// None once the run has ended.
    pub fn phase(&self) -> Option<&str> {
        let run = self.run.as_ref().filter(|it| it.state == State::Running)?;
        Some(&run.phase)
    }

    /// What a run that has failed said last.
    pub fn failure(&self) -> Option<String> {
        let run = self.run.as_ref().filter(|it| it.state == State::Failed)?;
        let said = run.log.iter().rev().take_while(|it| it.kind != "phase");
        let mut lines = Vec::from_iter(said.map(|it| it.text.as_str()));
        lines.reverse();
        Some(lines.join("\n"))
    }
}

fn words_for(request: &Request, map: &Map) -> Result<Vec<String>> {
    if !map.program.has_tests {
        return Err(Failure::usage(
            format!(
                "{} is no project, and has no tests to run",
                map.program.name
            ),
            "Start `caseharden serve` in the project, with no path after it.",
        ));
    }
    let mut words = match request.command {
        Job::Improve => vec!["improve".to_owned()],
        Job::Mutate => vec!["mutate".to_owned()],
        Job::Coverage => vec!["coverage".to_owned(), "run".to_owned()],
    };
    if let Some(class) = request
        .class
        .as_ref()
        .filter(|_| request.command != Job::Coverage)
    {
        map.require_class(class)?;
        words.push(format!("--class={}", globset::escape(class)));
    }
    Ok(words)
}

fn follow(mut command: Command, slot: &Slot) -> io::Result<ExitStatus> {
    let (output, childs_end) = io::pipe()?;
    platform::start_own_process_tree(&mut command);
    command
        .stdin(Stdio::null())
        .stdout(childs_end.try_clone()?)
        .stderr(childs_end);
    let mut child = command.spawn()?;
    drop(command);
    if let Some(watched) = lock(slot).as_mut() {
        if watched.is_told_to_stop {
            platform::interrupt(&mut child);
        }
        watched.child = Some(child);
    }
    for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
        lock(slot)
            .iter_mut()
            .for_each(|it| it.run.hear(&String::from_utf8_lossy(&line)));
    }
    let child = lock(slot).as_mut().and_then(|it| it.child.take());
    child.ok_or(io::ErrorKind::NotFound)?.wait()
}

impl Watched {
    fn end(&mut self, ending: &io::Result<ExitStatus>) {
        self.run.seconds = self.started.elapsed().as_secs_f64();
        self.run.state = match ending.as_ref().map(ExitStatus::code) {
            // 1 is a missed bar.
            Ok(Some(0 | 1)) => State::Done,
            _ if self.is_told_to_stop => State::Stopped,
            Ok(_) => State::Failed,
            Err(error) => {
                self.run
                    .note("warning", format!("cannot start the run: {error}"));
                State::Failed
            }
        };
    }
}

impl Run {
    fn hear(&mut self, line: &str) {
        match serde_json::from_str(line) {
            Ok(Event::Phase(phase)) if phase != self.phase => {
                self.phase.clone_from(&phase);
                self.note("phase", phase);
            }
            Ok(Event::Progress { done, total }) => self.progress = Some(Progress { done, total }),
            Ok(Event::Warning(text)) => self.note("warning", text),
            Ok(Event::Found { test, .. }) => self.note("found", test),
            Ok(Event::Phase(_) | Event::Detail(_)) => {}
            Err(_) => self.note("output", line.to_owned()),
        }
    }

    fn note(&mut self, kind: &'static str, text: String) {
        if self.log.len() == LINES_KEPT {
            self.log.pop_front();
        }
        self.log.push_back(Line { kind, text });
    }
}

fn lock(slot: &Slot) -> MutexGuard<'_, Option<Watched>> {
    slot.lock().unwrap_or_else(PoisonError::into_inner)
}
