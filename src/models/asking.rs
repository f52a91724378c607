//! Makes a run's calls, several at a time and within its caps.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, Once, OnceLock, mpsc};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::Result;

use super::budget::{Spending, worst_case};
use super::call::{Answer, Call, Halt, Reply, Tokens, as_text, estimated_tokens};
use super::key::Keys;
use super::recording::{self, FileNames};
use super::server::Server;
use super::settings::no_price;
use super::{ModelSettings, Provider, command};
use crate::events::Events;
use crate::failure::Failure;
use crate::project::UserCommand;
use crate::stop::Stop;

pub const STOP_CHECK: Duration = Duration::from_millis(10);
/// No tokenizer fits more of a long prompt's visible characters into a token.
const MOST_CHARACTERS_PER_TOKEN: u64 = 7;
const SHORTEST_PROMPT_TO_BE_CUT: u64 = 2000;

pub struct Models {
    settings: ModelSettings,
    source: Source,
    keys: Arc<Keys>,
    events: Events,
    ledger: Mutex<Ledger>,
    halt: OnceLock<Halt>,
    warning_of_cut_prompt: Once,
}

enum Source {
    Server(Box<Server>),
    Command(UserCommand),
    RecordingAlone,
}

#[derive(Default)]
struct Ledger {
    spent: Spending,
    file_names: FileNames,
}

impl Models {
    /// Sends nothing.
    pub fn open(settings: &ModelSettings, events: &Events) -> Result<Self> {
        Self::open_in(&|name| env::var(name).ok(), settings, events)
    }

    pub(super) fn open_in(
        environment: &dyn Fn(&str) -> Option<String>,
        settings: &ModelSettings,
        events: &Events,
    ) -> Result<Self> {
        let keys = Arc::new(Keys::read(settings.key_variable.as_deref(), environment));
        let source = match &settings.provider {
            Some(Provider::Server(endpoint)) => {
                Source::Server(Box::new(Server::new(endpoint, settings, &keys, events)?))
            }
            Some(Provider::Command(program)) => Source::Command(program.clone()),
            None => Source::RecordingAlone,
        };
        if let Some(folder) = &settings.record {
            fs::create_dir_all(folder).map_err(|error| {
                let cause = format!("--record: cannot make {}: {error}", folder.display());
                Failure::usage(cause, "Name a folder that you may write to.")
            })?;
        }
        if let Some(folder) = settings.replay.as_ref().filter(|it| !it.is_dir()) {
            let cause = format!("--replay: there is no folder {}", folder.display());
            return Err(Failure::usage(cause, "Name one that --record has filled."));
        }
        Ok(Self {
            settings: settings.clone(),
            source,
            keys,
            events: events.clone(),
            ledger: Mutex::default(),
            halt: OnceLock::new(),
            warning_of_cut_prompt: Once::new(),
        })
    }

    /// Once there is one, no further call is made.
    pub fn halt(&self) -> Option<Halt> {
        self.halt.get().cloned()
    }

    /// The characters that a prompt should stay within.
    pub fn prompt_budget(&self) -> usize {
        self.settings.prompt_budget()
    }

    /// The replies in the order of the calls, with `None` where the stop or a halt came first.
    ///
    /// A call that does not fit beside the worst case of those under way waits for their real cost.
    /// So a cap falls on the same call as if they were made one by one.
    pub fn ask_all(&self, calls: &[Call], stop: &Stop) -> Vec<Option<Reply>> {
        let mut ledger = self.ledger.lock().unwrap();
        let mut replies = vec![None; calls.len()];
        let mut under_way = BTreeMap::new();
        let mut waiting = calls.iter().enumerate().peekable();
        let (sender, finished) = mpsc::channel();
        thread::scope(|scope| {
            loop {
                let may_start = under_way.len() < self.settings.concurrency.max(1)
                    && stop.reason().is_none()
                    && self.halt.get().is_none();
                if let Some(&(place, call)) = waiting.peek().filter(|_| may_start) {
                    let reserved = under_way.values().fold(ledger.spent, Spending::plus);
                    match self.reserve(call, &reserved) {
                        Ok(worst) => {
                            waiting.next();
                            under_way.insert(place, worst);
                            let (name, sender) = (ledger.file_names.next(call), sender.clone());
                            let ask = AssertUnwindSafe(move || self.ask(call, &name, stop));
                            scope
                                .spawn(move || sender.send((place, panic::catch_unwind(ask))).ok());
                            continue;
                        }
                        Err(halt) if under_way.is_empty() => self.halt_with(halt),
                        Err(_) => {}
                    }
                }
                if under_way.is_empty() {
                    break;
                }
                let (place, reply) = finished.recv().expect("we hold a sender");
                let reply = reply.unwrap_or_else(|panic| panic::resume_unwind(panic));
                under_way.remove(&place);
                ledger.spent = (ledger.spent).plus(&self.charge(&calls[place], reply.as_ref()));
                replies[place] = reply;
            }
        });
        replies
    }

    fn reserve(&self, call: &Call, reserved: &Spending) -> Result<Spending, Halt> {
        let caps = &self.settings.caps;
        if caps.cost.is_some() && self.settings.price_of(&call.model).is_none() {
            let next_step = "Give --price MODEL=IN,OUT for it, per million tokens.";
            return Err(Halt::failed(no_price(&call.model), next_step));
        }
        let worst = self.charge(call, None);
        (caps.broken_by(reserved, &worst)).map_or(Ok(worst), |cap| Err(Halt::Cap(cap)))
    }

    /// What the provider has not counted stays at its worst case.
    fn charge(&self, call: &Call, reply: Option<&Reply>) -> Spending {
        let tokens = match reply {
            Some(reply) if !reply.tokens_estimated => Tokens {
                input: reply.input_tokens,
                output: reply.output_tokens,
            },
            _ => worst_case(call, self.settings.reply_cap()),
        };
        Spending::of_one_call(tokens, self.settings.price_of(&call.model))
    }

    fn halt_with(&self, halt: Halt) {
        self.halt.get_or_init(|| halt);
    }

    fn ask(&self, call: &Call, file_name: &str, stop: &Stop) -> Option<Reply> {
        let (answer, seconds) = (self.replay_or_ask(call, file_name, stop))
            .map_err(|halt| self.halt_with(halt))
            .ok()??;
        let prompt = as_text(call);
        let tokens = answer.tokens.unwrap_or_else(|| Tokens {
            input: estimated_tokens(&prompt),
            output: estimated_tokens(&answer.text),
        });
        self.warn_if_cut(&call.model, &prompt, tokens.input);
        self.events.detail(format!(
            "{} read {} tokens and wrote {} in {seconds:.1} s (call {})",
            call.model,
            tokens.input,
            tokens.output,
            file_name.trim_end_matches(".json")
        ));
        Some(Reply {
            text: self.keys.redact(&answer.text),
            finish: answer.finish,
            input_tokens: tokens.input,
            output_tokens: tokens.output,
            tokens_estimated: answer.tokens.is_none(),
            cost: self.settings.price_of(&call.model).map(|it| it.of(tokens)),
            seconds,
        })
    }

    fn replay_or_ask(
        &self,
        call: &Call,
        file_name: &str,
        stop: &Stop,
    ) -> Result<Option<(Answer, f64)>, Halt> {
        let ModelSettings { record, replay, .. } = &self.settings;
        let file = replay.as_ref().map(|folder| folder.join(file_name));
        let timed = match file.as_deref().map(recording::read).transpose()?.flatten() {
            Some(recorded) if record == replay => return Ok(Some(recorded)),
            Some(recorded) => Some(recorded),
            None => {
                let start = Instant::now();
                let answer = match &self.source {
                    Source::Server(server) => server.ask(call, stop, &|| self.halt.get().is_some()),
                    Source::Command(it) => command::ask(it, call, &self.settings, &self.keys, stop),
                    Source::RecordingAlone => Err(Halt::failed(
                        format!(
                            "--replay: no reply of `{}` to this prompt is recorded, as there is no {}",
                            call.model,
                            file.unwrap_or_default().display()
                        ),
                        "Use the sources, the flags and the --model of the recorded run. Or name a provider too, which is asked for what is missing.",
                    )),
                };
                answer?.map(|it| (it, start.elapsed().as_millis() as f64 / 1e3))
            }
        };
        if let (Some(folder), Some(timed)) = (record, &timed) {
            // The reply is paid for, and so is used even if it cannot be recorded.
            recording::write(folder, file_name, call, timed, &self.keys)
                .unwrap_or_else(|halt| self.halt_with(halt));
        }
        Ok(timed)
    }

    /// Ollama cuts a prompt that does not fit, and says so only in its own log.
    fn warn_if_cut(&self, model: &str, prompt: &str, counted: u64) {
        let visible = prompt.chars().filter(|it| !it.is_whitespace()).count() as u64;
        if visible >= SHORTEST_PROMPT_TO_BE_CUT
            && (1..visible / MOST_CHARACTERS_PER_TOKEN).contains(&counted)
        {
            self.warning_of_cut_prompt.call_once(|| {
                self.events.warn(format!(
                    "{model} read {counted} tokens of a prompt of about {}, so the server has probably cut it. \
                     Raise its context (for Ollama, OLLAMA_CONTEXT_LENGTH), or give the real one as --context-tokens",
                    estimated_tokens(prompt)
                ));
            });
        }
    }
}
