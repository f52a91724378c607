mod caps;
#[cfg(target_os = "linux")]
mod commands;
mod keys;
#[path = "../../../tests/support/llama.rs"]
mod llama;
#[path = "../../../tests/support/model_server.rs"]
mod model_server;
mod parsing;
mod protocols;
mod real_server;
mod recordings;
mod refusals;

use std::sync::{Arc, Mutex};

use super::*;
use crate::events::{Event, Events};
use crate::stop::Stop;
use model_server::{ModelServer, Response};

const KEY: &str = "sk-made-up-0123456789abcdefghij";

fn call(text: &str) -> Call {
    Call {
        model: "small".to_owned(),
        system: "Write tests.".to_owned(),
        messages: vec![Message::User(text.to_owned())],
        temperature: None,
    }
}

fn at(protocol: Protocol, url: Option<&str>) -> ModelSettings {
    ModelSettings {
        names: vec!["small".to_owned()],
        provider: Some(Provider::Server(Endpoint::new(protocol, url).unwrap())),
        ..ModelSettings::default()
    }
}

fn openai(server: &ModelServer) -> ModelSettings {
    at(Protocol::OpenAi, Some(&server.url()))
}

fn anthropic(server: &ModelServer) -> ModelSettings {
    at(Protocol::Anthropic, Some(&server.url()))
}

struct Client {
    models: Models,
    events: Arc<Mutex<Vec<Event>>>,
}

impl Client {
    /// Every variable holds [`KEY`]. No test reads the real environment.
    fn new(settings: &ModelSettings) -> Self {
        Self::with_key(Some(KEY), settings).unwrap()
    }

    fn with_key(key: Option<&str>, settings: &ModelSettings) -> anyhow::Result<Self> {
        let events = Arc::<Mutex<Vec<Event>>>::default();
        let heard = events.clone();
        let receiver = Events::new(move |event| heard.lock().unwrap().push(event));
        let models = Models::open_in(&|_| key.map(str::to_owned), settings, &receiver)?;
        Ok(Self { models, events })
    }

    fn ask(&self, call: Call) -> Option<Reply> {
        self.models.ask_all(&[call], &Stop::default()).remove(0)
    }

    /// The text of each reply, or `-` for none.
    fn texts(&self, prompts: &[&str]) -> Vec<String> {
        let calls = Vec::from_iter(prompts.iter().map(|it| call(it)));
        let replies = self.models.ask_all(&calls, &Stop::default()).into_iter();
        Vec::from_iter(replies.map(|it| it.map_or("-".to_owned(), |reply| reply.text)))
    }

    /// Asks, and expects to get nothing.
    #[track_caller]
    fn fails(&self, phrases: &[&str]) -> String {
        assert_eq!(self.ask(call("one more")), None);
        let Some(Halt::Failed { cause, next_step }) = self.models.halt() else {
            panic!("{:?}", self.models.halt());
        };
        let said = format!("{cause}\n{next_step}");
        assert!(phrases.iter().all(|it| said.contains(it)), "{said}");
        said
    }

    fn warnings(&self) -> Vec<String> {
        let events = self.events.lock().unwrap();
        Vec::from_iter(events.iter().filter_map(|event| match event {
            Event::Warning(text) => Some(text.clone()),
            _ => None,
        }))
    }
}

fn prompt_of(request: &model_server::Request) -> &str {
    request.body["messages"][1]["content"].as_str().unwrap()
}

fn echo() -> ModelServer {
    ModelServer::start(|request| Response::chat(prompt_of(request)))
}
