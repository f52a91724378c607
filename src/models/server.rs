//! Asks a server, tries again where that may help, and learns which parameters each model takes.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use humantime::format_duration;
use ureq::http::HeaderMap;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Error, Timeout};

use super::asking::STOP_CHECK;
use super::call::{Answer, Call, Finish, Halt, MAX_REPLY_BYTES, Outcome, Tokens};
use super::key::Keys;
use super::refusal::Refusal;
use super::wire::Dialect;
use super::{Endpoint, ModelSettings, Protocol};
use crate::events::Events;
use crate::stop::Stop;

/// Beside the reply, a body holds escapes and the model's thinking.
const MAX_BODY_BYTES: usize = 8 * MAX_REPLY_BYTES;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_OWN_WAIT: Duration = Duration::from_secs(8);
const LONGEST_ASKED_WAIT: Duration = Duration::from_secs(120);

pub struct Server {
    endpoint: Endpoint,
    agent: Agent,
    key: Option<String>,
    keys: Arc<Keys>,
    settings: ModelSettings,
    /// By model, the form of its last request that got a reply.
    dialects: Mutex<BTreeMap<String, Dialect>>,
    events: Events,
}

struct Response {
    status: u16,
    headers: HeaderMap,
    /// One byte over [`MAX_BODY_BYTES`] at most.
    body: Vec<u8>,
}

/// A try that brought no reply.
struct Setback {
    cause: String,
    next_step: String,
    may_pass: bool,
    asked_wait: Option<Duration>,
}

impl Server {
    pub fn new(
        endpoint: &Endpoint,
        settings: &ModelSettings,
        keys: &Arc<Keys>,
        events: &Events,
    ) -> Result<Self> {
        let roots = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        let mut config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            // A server may have closed a connection that lay idle while the gate worked.
            .max_idle_connections(0)
            .tls_config(roots.build())
            .user_agent(concat!("caseharden/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_global(Some(settings.timeout));
        if endpoint.is_loopback {
            config = config.proxy(None);
        }
        Ok(Self {
            endpoint: endpoint.clone(),
            agent: config.build().new_agent(),
            key: keys.for_endpoint(endpoint, events)?,
            keys: keys.clone(),
            settings: settings.clone(),
            dialects: Mutex::default(),
            events: events.clone(),
        })
    }

    /// Once the run `has_halted`, a request under way is awaited, as it is paid for, but none is repeated.
    pub fn ask(&self, call: &Call, stop: &Stop, has_halted: &dyn Fn() -> bool) -> Outcome {
        let protocol = self.endpoint.protocol;
        let known = self.dialects.lock().unwrap().get(&call.model).copied();
        let first = known.unwrap_or(Dialect {
            caps_completion: protocol == Protocol::OpenAi && self.endpoint.is_vendor,
            takes_temperature: true,
        });
        let (mut dialect, mut retries) = (first, 0);
        loop {
            let request = protocol.request(call, dialect, self.settings.reply_cap());
            let setback = match self.post(request.to_string(), stop) {
                None => return Ok(None),
                Some(Err(error)) => self.unreachable(&error),
                Some(Ok(response)) => match self.read(&response) {
                    Ok(answer) => {
                        if dialect != first {
                            self.remember(&call.model, dialect);
                        }
                        return Ok(Some(answer));
                    }
                    Err(refusal) if refusal.is_of_a_long_prompt() => {
                        self.events.detail(self.refused(&refusal).cause);
                        let free = Some(Tokens::default());
                        let answer = Answer::new(String::new(), Finish::PromptTooLong, free);
                        return Ok(Some(answer));
                    }
                    Err(refusal)
                        if request.get("temperature").is_some()
                            && refusal.blames("temperature") =>
                    {
                        dialect.takes_temperature = false;
                        continue;
                    }
                    Err(refusal)
                        if protocol == Protocol::OpenAi
                            && dialect.caps_completion == first.caps_completion
                            && refusal.does_not_know(dialect.cap_field()) =>
                    {
                        dialect.caps_completion = !first.caps_completion;
                        continue;
                    }
                    Err(refusal) => self.refused(&refusal),
                },
            };
            let wait = self.wait_after(setback, retries)?;
            retries += 1;
            let waited = stop.within(wait);
            while waited.reason().is_none() && !has_halted() {
                thread::sleep(STOP_CHECK);
            }
            if stop.reason().is_some() || has_halted() {
                return Ok(None);
            }
        }
    }

    /// A request cannot be called off, so it gets a thread that we can walk away from.
    fn post(&self, body: String, stop: &Stop) -> Option<Result<Response, Error>> {
        let mut request = self.agent.post(&self.endpoint.url);
        for (name, value) in self.endpoint.protocol.headers(self.key.as_deref()) {
            request = request.header(name, value);
        }
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let _ = sender.send(request.send(body).and_then(|response| {
                let (head, content) = response.into_parts();
                let mut body = Vec::new();
                (content.into_reader().take(MAX_BODY_BYTES as u64 + 1)).read_to_end(&mut body)?;
                Ok(Response {
                    status: head.status.as_u16(),
                    headers: head.headers,
                    body,
                })
            }));
        });
        loop {
            match receiver.recv_timeout(STOP_CHECK) {
                Ok(response) => return Some(response),
                Err(RecvTimeoutError::Disconnected) => return Some(Err(Error::ConnectionFailed)),
                Err(RecvTimeoutError::Timeout) if stop.reason().is_some() => return None,
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn read(&self, response: &Response) -> Result<Answer, Refusal> {
        let (status, headers) = (response.status, &response.headers);
        let id = headers.get("request-id").or(headers.get("x-request-id"));
        if let Some(id) = id.and_then(|it| it.to_str().ok()) {
            let id = self.keys.quote(id);
            (self.events).detail(format!("Request {id} was answered with {status}"));
        }
        let answer = match status {
            200..300 if response.body.len() > MAX_BODY_BYTES => Some(Answer::too_large()),
            200..300 => serde_json::from_str(&String::from_utf8_lossy(&response.body))
                .ok()
                .and_then(|body| self.endpoint.protocol.answer(&body)),
            _ => None,
        };
        answer.ok_or_else(|| Refusal::read(status, headers, &response.body))
    }

    fn remember(&self, model: &str, dialect: Dialect) {
        let mut dialects = self.dialects.lock().unwrap();
        let before = dialects.insert(model.to_owned(), dialect);
        if !dialect.takes_temperature && before.is_none_or(|it| it.takes_temperature) {
            let text = format!("{model} refuses a temperature, so its calls go without one");
            self.events.warn(text);
        }
    }

    fn refused(&self, refusal: &Refusal) -> Setback {
        let mut cause = format!("{} answered {}", self.endpoint.url, refusal.status);
        if refusal.status < 300 {
            cause.push_str(" with something other than a model's reply");
        }
        let words = self.keys.quote(&refusal.message);
        if !words.is_empty() {
            cause = format!("{cause}: {words}");
        }
        Setback {
            cause,
            next_step: refusal.next_step(self.keys.variable(&self.endpoint)),
            may_pass: refusal.may_pass(),
            asked_wait: refusal.wait,
        }
    }

    fn unreachable(&self, error: &Error) -> Setback {
        let words = self.keys.quote(&error.to_string());
        let (what, next_step, may_pass) = match error {
            // The server may still be working, and charging, so a second try could break a cap.
            Error::Timeout(phase) if *phase != Timeout::Connect => (
                format!(
                    "gave no reply within {}",
                    format_duration(self.settings.timeout)
                ),
                "Raise --model-timeout, or lower --concurrency or --reply-tokens.",
                false,
            ),
            // The refusal of a certificate arrives as an error of input, with no kind of its own.
            _ if words.contains("certificate") => (
                format!("is not trusted: {words}"),
                "Add its authority to the system's certificates. On Linux, SSL_CERT_FILE can name it.",
                false,
            ),
            _ => (
                format!("does not answer: {words}"),
                "Check that the server is running, and that --model-url is its address.",
                true,
            ),
        };
        Setback {
            cause: format!("{} {what}", self.endpoint.url),
            next_step: next_step.to_owned(),
            may_pass,
            asked_wait: None,
        }
    }

    fn wait_after(&self, setback: Setback, retries: u32) -> Result<Duration, Halt> {
        let cause = setback.cause;
        let wait = setback.asked_wait.unwrap_or_else(|| back_off(retries));
        let cause = if setback.may_pass && wait > LONGEST_ASKED_WAIT {
            format!("{cause} (it asks for a wait of {} s)", wait.as_secs())
        } else if setback.may_pass && retries < self.settings.retries {
            let seconds = wait.as_secs_f64();
            (self.events).detail(format!("Trying again in {seconds:.1} s, as {cause}"));
            return Ok(wait);
        } else if retries > 0 {
            format!("{cause} (tried {} times)", retries + 1)
        } else {
            cause
        };
        Err(Halt::failed(cause, setback.next_step))
    }
}

/// Up to a quarter is taken off at random, so that calls that failed together do not return together.
fn back_off(retries: u32) -> Duration {
    let full = FIRST_WAIT.saturating_mul(2u32.saturating_pow(retries));
    let chance = f64::from(getrandom::u32().unwrap_or(0)) / f64::from(u32::MAX);
    full.min(LONGEST_OWN_WAIT).mul_f64(1.0 - chance / 4.0)
}
