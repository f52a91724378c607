//! The service as a search sees it. Every request goes through a runner, so the guard holds for it.

mod lost;
mod sessions;

use std::collections::{BTreeMap, BTreeSet};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use self::lost::Lost;
use super::rows::Table;
use super::scenario::{Miss, Reply, STUB_PORT, UNIQUE};
use super::settings::{ApiSettings, Reset, Start, with_variables};
use super::wire::Wire;
use crate::failure::Failure;
use crate::jvm;
use crate::lab::{Runner, Variant};

const REPLY_TIME: Duration = Duration::from_secs(10);
/// What a runner may take beyond the time that it is told to keep.
const SLACK: Duration = Duration::from_secs(30);
const LONGEST_RETRY_AFTER: u64 = 10;

pub struct Application<'a> {
    runner: Runner,
    pub settings: &'a ApiSettings,
    variant: Variant,
    /// The class whose test starts a Spring context.
    starter: Option<String>,
    reply_time: Duration,
    pub base: String,
    pub has_sql: bool,
    pub reset: Reset,
    /// The tables that a request has been seen to add to.
    pub filled_tables: BTreeSet<String>,
    /// What the guard refused, with the `--allow` for it.
    pub trips: BTreeSet<jvm::Trip>,
    /// The targets that need no distances any more, and how many of them the runner knows.
    pub closed: Vec<u32>,
    closed_told: usize,
    sessions: BTreeMap<usize, (String, String)>,
    stub_port: Option<u16>,
    latest: Option<Instant>,
    pub requests: usize,
}

#[derive(Deserialize)]
struct Opened {
    base: String,
    has_sql: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub status: u16,
    headers: Vec<(String, String)>,
    pub body: String,
    pub is_cut: bool,
    traces: Vec<(Vec<u32>, Vec<i64>, Vec<String>)>,
    log: String,
}

impl<'a> Application<'a> {
    pub fn new(
        runner: Runner,
        settings: &'a ApiSettings,
        variant: Variant,
        starter: Option<String>,
    ) -> Self {
        Self {
            runner,
            settings,
            variant,
            starter,
            reply_time: settings.reply_timeout.unwrap_or(REPLY_TIME),
            base: String::new(),
            has_sql: false,
            reset: Reset::None,
            filled_tables: BTreeSet::new(),
            trips: BTreeSet::new(),
            closed: Vec::new(),
            closed_told: 0,
            sessions: BTreeMap::new(),
            stub_port: None,
            latest: None,
            requests: 0,
        }
    }

    /// In a new JVM. An earlier one ends with all that it started.
    pub fn start(&mut self) -> Result<()> {
        self.runner.retire();
        self.runner.load(&self.variant)?;
        (self.closed_told, self.stub_port) = (0, None);
        self.sessions.clear();
        let time = self.settings.start_timeout;
        let mut request = json!({ "millis": time.as_millis() as u64, "class": self.starter });
        match &self.settings.start {
            Start::SpringBoot(_) => {}
            Start::Command(words) => request["command"] = json!(words),
            Start::Elsewhere(base) => request["base"] = json!(base),
        }
        let lost = match self.ask::<Result<Opened, Lost>>("open", &request, time) {
            Ok(Ok(opened)) => {
                (self.base, self.has_sql) = (opened.base, opened.has_sql);
                return match self.reset {
                    Reset::Sql => self.tables().map(drop),
                    _ => Ok(()),
                };
            }
            Ok(Err(lost)) => lost,
            Err(error) => error.downcast::<Lost>()?,
        };
        let lost = match self.runner.last_progress::<String>().as_deref() {
            Some("late") => Lost {
                cause: format!("it was not up within {} s", time.as_secs()),
                log: lost.cause,
                ..lost
            },
            _ => lost,
        };
        let next_step = match self.runner.trip() {
            Some(trip) => format!(
                "It tried to {}. If it may, add --allow {}.",
                trip.deed,
                trip.allow.join(" --allow ")
            ),
            None => {
                "Mend that, or see --app-property, --start-command and --start-timeout.".to_owned()
            }
        };
        self.runner.retire();
        Err(Failure::project(
            format!("the application does not start: {lost}"),
            next_step,
        ))
    }

    fn ask<A: DeserializeOwned>(
        &mut self,
        act: &str,
        request: &Value,
        time: Duration,
    ) -> Result<A> {
        let lost = |cause: String| {
            Err(Lost {
                cause,
                log: String::new(),
                is_there: false,
            }
            .into())
        };
        let mut request = request.clone();
        request["act"] = act.into();
        match self.runner.request("service", &request, time + SLACK)? {
            jvm::Reply::Answer(answer) => Ok(answer),
            jvm::Reply::Died(cause) => lost(cause),
            jvm::Reply::TimedOut => lost("it hangs".to_owned()),
        }
    }

    /// Also saves their rows. The inner error says why those could not be put back.
    pub fn tables(&mut self) -> Result<Result<Vec<Table>, String>> {
        self.ask("tables", &json!({}), SLACK)
    }

    /// Does nothing where that would take a restart.
    pub fn put_back(&mut self) -> Result<()> {
        let failure = match self.reset.clone() {
            Reset::Sql => {
                let filled =
                    self.ask::<Result<Vec<String>, String>>("restore", &json!({}), SLACK)?;
                filled.map(|it| self.filled_tables.extend(it)).err()
            }
            Reset::Hook(route) => {
                let wire = Wire {
                    method: route.method,
                    target: route.path,
                    ..Wire::default()
                };
                let reply =
                    self.send(&wire, (!self.settings.access.users.is_empty()).then_some(0))?;
                if !reply.is_success() {
                    let cause = format!(
                        "--reset: {} {} answers {}",
                        wire.method, wire.target, reply.status
                    );
                    return Err(Failure::usage(
                        cause,
                        "Name a request that succeeds for the first --user.",
                    ));
                }
                None
            }
            Reset::Restart | Reset::None => None,
        };
        let lost = |it| Lost {
            cause: format!("its rows cannot be put back: {it}"),
            log: String::new(),
            is_there: false,
        };
        failure.map_or(Ok(()), |it| Err(lost(it).into()))
    }

    /// Whether the database took it.
    pub fn insert(&mut self, statement: &str) -> Result<bool> {
        self.requests += 1;
        let fill = self.filler(statement)?;
        let done =
            self.ask::<Result<Value, String>>("insert", &json!({ "sql": fill(statement) }), SLACK)?;
        Ok(done.is_ok())
    }

    /// What puts values in the place of the marks in a text that is part of `all`.
    fn filler(&mut self, all: &str) -> Result<impl Fn(&str) -> String + use<>> {
        if all.contains(STUB_PORT) && self.stub_port.is_none() {
            self.stub_port = Some(self.ask("stub", &json!({}), SLACK)?);
        }
        let port = self.stub_port.unwrap_or(0).to_string();
        let unique = format!("{:08x}", getrandom::u32().unwrap_or(self.requests as u32));
        Ok(move |text: &str| text.replace(STUB_PORT, &port).replace(UNIQUE, &unique))
    }

    pub fn send(&mut self, wire: &Wire, user: Option<usize>) -> Result<Reply> {
        let wire = wire.map(self.filler(&json!(wire).to_string())?);
        let had_a_session = user.is_some_and(|it| self.sessions.contains_key(&it));
        let mut answer = self.exchange(&wire, user)?;
        // A reset, or a request that logs out, may have ended it.
        if answer.status == 401 && had_a_session && self.settings.access.login.is_some() {
            self.sessions.clear();
            answer = self.exchange(&wire, user)?;
        }
        let location = answer.header("location").next().map(str::to_owned);
        let mut reply = Reply {
            status: answer.status,
            json: serde_json::from_str(&answer.body)
                .ok()
                .filter(|_| !answer.is_cut)
                .unwrap_or_default(),
            location,
            body: answer.body,
            log: answer.log,
            ..Reply::default()
        };
        for (hit, near, texts) in answer.traces {
            reply.hit.extend(hit);
            let miss = |it: &[i64]| Miss {
                target: it[0] as u32,
                distance: it[1],
                operands: (it[2], it[3]),
            };
            reply.near.extend(near.chunks_exact(4).map(miss));
            (reply.compared).extend(
                texts
                    .chunks_exact(2)
                    .map(|it| (it[0].clone(), it[1].clone())),
            );
        }
        Ok(reply)
    }

    fn exchange(&mut self, wire: &Wire, user: Option<usize>) -> Result<Answer> {
        let mut request = self.request(wire, user)?;
        for _ in 0..3 {
            request["closed"] = json!(self.closed[self.closed_told..]);
            self.closed_told = self.closed.len();
            self.wait_for_our_turn();
            let answer = match self.ask::<Result<Answer, Lost>>(
                "exchange",
                &request,
                3 * self.reply_time,
            )? {
                Ok(answer) => answer,
                Err(lost) if lost.is_there => Answer::default(),
                Err(lost) => return Err(lost.into()),
            };
            if let Some(trip) = self.runner.trip() {
                self.trips.insert(trip.clone());
                break;
            }
            if answer.status != 429 {
                return Ok(answer);
            }
            let seconds = answer.header("retry-after").find_map(|it| it.parse().ok());
            thread::sleep(Duration::from_secs(
                seconds.unwrap_or(1).min(LONGEST_RETRY_AFTER),
            ));
        }
        Ok(Answer::default())
    }

    fn wait_for_our_turn(&mut self) {
        let waited = self.latest.map_or(Duration::MAX, |it| it.elapsed());
        thread::sleep(self.settings.pause.saturating_sub(waited));
        self.latest = Some(Instant::now());
        self.requests += 1;
    }

    fn request(&mut self, wire: &Wire, user: Option<usize>) -> Result<Value> {
        let common = self
            .settings
            .access
            .headers
            .iter()
            .map(|(name, it)| (name.clone(), with_variables(it)));
        let mut headers =
            Vec::from_iter(common.chain(user.map(|it| self.session(it)).transpose()?));
        let is_free = |it: &&(String, String)| {
            !headers
                .iter()
                .any(|(name, _)| name.eq_ignore_ascii_case(&it.0))
        };
        headers.extend(Vec::from_iter(wire.headers.iter().filter(is_free).cloned()));
        let mut request = json!(Wire {
            headers,
            ..wire.clone()
        });
        request["millis"] = json!(self.reply_time.as_millis() as u64);
        Ok(request)
    }

    /// Only the service itself is told who is asking. The inner error says why there is no reply.
    pub fn download(&mut self, origin: &str, target: &str) -> Result<Result<Answer, String>> {
        let wire = Wire {
            method: "GET".to_owned(),
            target: target.to_owned(),
            ..Wire::default()
        };
        let mut request = match crate::openapi::split_url(&self.base)
            .is_some_and(|it| it.0 == origin)
        {
            true => self.request(&wire, (!self.settings.access.users.is_empty()).then_some(0))?,
            false => json!(wire),
        };
        // A description that is made on demand takes as long as a start.
        request["millis"] = json!(self.settings.start_timeout.as_millis() as u64);
        request["origin"] = json!(origin);
        self.wait_for_our_turn();
        self.ask("download", &request, self.settings.start_timeout)
    }
}

impl Answer {
    fn header<'h>(&'h self, name: &'h str) -> impl Iterator<Item = &'h str> {
        self.headers
            .iter()
            .filter(move |it| it.0 == name)
            .map(|it| it.1.as_str())
    }
}
