//! The flags of `api`, which `improve --api` takes too.

use std::time::Duration;

use anyhow::Result;
use clap::{Args, value_parser};

use super::flags::Place;
use super::run_flags::{GeneratorFlags, duration};
use super::search_flags::HintFlags;
use crate::failure::Failure;
use crate::gate::Selector;
use crate::generators::api::{
    Access, ApiSettings, Client, Endpoint, Login, Reset, Route, Start, allowance_for,
};
use crate::generators::search::Generating;
use crate::jvm::Allowance;
use crate::pipeline::{Generators, RunnerKind, Settings};
use crate::project::split_words;
use crate::syntax::Placement;

/// Requests a second, to a server that is not on this machine.
const USUAL_RATE: u32 = 10;
const LOGIN_BODY: &str = r#"{"username": "{user}", "password": "{password}"}"#;

#[derive(Args)]
#[command(next_help_heading = "Service")]
pub struct ServiceFlags {
    /// Test a service that is running, from outside. It will get requests that change and delete
    #[arg(long, value_name = "URL", conflicts_with_all = ["start_command", "app_property"])]
    base_url: Option<String>,
    /// What starts the service, on the port in $PORT or {port} [default: its Spring Boot application]
    #[arg(long, value_name = "COMMAND", conflicts_with = "app_property")]
    start_command: Option<String>,
    /// A property of the Spring Boot application, in the search and in the new tests
    #[arg(long, value_name = "NAME=VALUE")]
    app_property: Vec<String>,
    /// How long the service may take to start
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "2m")]
    start_timeout: Duration,
    /// A file, a path on the service, or an address [default: the usual paths, then the project's]
    #[arg(long, value_name = "WHERE")]
    description: Option<String>,
    /// Test only these operations, such as '/orders*' or 'GET *'
    #[arg(long, value_name = "GLOB", value_parser = Endpoint::parse)]
    endpoint: Vec<Endpoint>,
    /// Never send these operations
    #[arg(long, value_name = "GLOB", value_parser = Endpoint::parse)]
    exclude_endpoint: Vec<Endpoint>,
    /// An account, the mightiest first. ${NAME} keeps a secret out of the tests
    #[arg(long, value_name = "NAME:PASSWORD")]
    user: Vec<String>,
    /// A header for every request. ${NAME} keeps a secret out of the tests
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// The request that logs a user in, such as 'POST /login' [default: HTTP basic]
    #[arg(long, value_name = "REQUEST", value_parser = Route::parse, requires = "user")]
    login: Option<Route>,
    /// Its body, as JSON or as a form
    #[arg(long, value_name = "TEXT", default_value = LOGIN_BODY)]
    login_body: String,
    /// The field of its reply that holds a bearer token [default: its cookies are kept]
    #[arg(long, value_name = "FIELD", value_parser = field, requires = "login")]
    login_token: Option<String>,
    /// What undoes a test: sql, restart, none, or a request such as 'POST /test/reset'
    #[arg(long, value_name = "HOW", value_parser = Reset::parse)]
    reset: Option<Reset>,
    /// What the tests send requests with [default: the first that the project has]
    #[arg(long, value_enum, value_name = "KIND")]
    client: Option<Client>,
    /// At most this many requests a second [default: 10 to another machine]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    rate: Option<u32>,
}

#[derive(Args)]
pub struct ApiFlags {
    #[command(flatten)]
    service: ServiceFlags,
    #[command(flatten)]
    hints: HintFlags,
    #[command(flatten)]
    pub generator: GeneratorFlags,
}

impl ApiFlags {
    pub fn settings(&self, place: &Place) -> Result<Settings> {
        let settings = Settings {
            generators: Generators::Generate,
            generating: Generating {
                time_per_class: None,
                hints: self.hints.parse()?,
            },
            ..self.generator.settings(place)?
        };
        self.service.added_to(settings, self.generator.selector)
    }
}

impl ServiceFlags {
    /// Whether any is given that has no twin in the configuration.
    pub fn name_a_service(&self) -> bool {
        self.base_url.is_some()
            || self.start_command.is_some()
            || !self.user.is_empty()
            || self.description.is_some()
    }

    pub fn added_to(&self, settings: Settings, selector: Option<Selector>) -> Result<Settings> {
        let start = match (&self.base_url, &self.start_command) {
            (Some(url), _) => Start::elsewhere(url)?,
            (_, Some(line)) if !line.trim().is_empty() => Start::Command(split_words(line)),
            _ => Start::SpringBoot(self.app_property.clone()),
        };
        let is_an_experiment = settings.generators == Generators::Both;
        let selectors: &[Selector] = match start {
            Start::Elsewhere(_) if is_an_experiment => {
                return Err(refusal(
                    "`improve --api` measures the service's code, which --base-url hides",
                    "Use `caseharden api`.",
                ));
            }
            _ if is_an_experiment => &[Selector::Coverage, Selector::Lines],
            Start::Elsewhere(_) => &[Selector::All],
            Start::Command(_) => &[Selector::Coverage, Selector::Lines, Selector::All],
            Start::SpringBoot(_) => &[
                Selector::Coverage,
                Selector::Lines,
                Selector::Kills,
                Selector::All,
            ],
        };
        let selector = selector.unwrap_or(selectors[0]);
        if !selectors.contains(&selector) {
            let names = Vec::from_iter(selectors.iter().map(|it| it.name())).join(" or ");
            return Err(refusal(
                &format!(
                    "--selector {} cannot judge these system tests",
                    selector.name()
                ),
                &format!("Give --selector {names}."),
            ));
        }
        if settings.writing.placement != Placement::Beside
            || settings.runner != RunnerKind::default()
        {
            return Err(refusal(
                "system tests have a class of their own, and warm runners",
                "Leave out --placement and --runner.",
            ));
        }
        if self.base_url.is_some() && self.reset == Some(Reset::Restart) {
            return Err(refusal(
                "a service that was started elsewhere cannot be restarted",
                "Name a request with --reset, or leave it out.",
            ));
        }
        let is_elsewhere = |it: Allowance| !matches!(it, Allowance::Host { name, .. } if ["localhost", "127.0.0.1", "[::1]"].contains(&&*name));
        let rate = self.rate.or(self
            .base_url
            .as_deref()
            .and_then(allowance_for)
            .is_some_and(is_elsewhere)
            .then_some(USUAL_RATE));
        let api = ApiSettings {
            start,
            start_timeout: self.start_timeout,
            reply_timeout: settings.test_timeout,
            description: self.description.clone(),
            endpoints: self.endpoint.clone(),
            excluded_endpoints: self.exclude_endpoint.clone(),
            access: self.access()?,
            reset: self.reset.clone(),
            client: self.client,
            pause: rate.map_or(Duration::ZERO, |it| Duration::from_secs(1) / it),
        };
        Ok(Settings {
            api: Some(api),
            selector,
            ..settings
        })
    }

    /// A flag's value may be a secret, so no message repeats it.
    fn access(&self) -> Result<Access> {
        let pair = |text: &String| {
            text.split_once(':')
                .filter(|it| !it.0.is_empty() && !text.contains(char::is_control))
                .map(|(a, b)| (a.to_owned(), b.to_owned()))
        };
        let is_a_header = |it: &(String, String)| {
            it.0.chars()
                .all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
                && it.1.is_ascii()
        };
        let headers = self.header.iter().map(|it| {
            pair(it)
                .filter(is_a_header)
                .map(|(name, value)| (name, value.trim().to_owned()))
        });
        Ok(Access {
            users: (self.user.iter().map(pair).collect::<Option<_>>()).ok_or_else(|| {
                refusal(
                    "a --user is not a name and a password",
                    "Write it as admin:secret.",
                )
            })?,
            headers: (headers.collect::<Option<_>>()).ok_or_else(|| {
                refusal(
                    "a --header is not a name and a value in ASCII",
                    "Write it as 'X-Api-Key: ${API_KEY}'.",
                )
            })?,
            login: self.login.clone().map(|route| Login {
                route,
                body: self.login_body.clone(),
                token: self.login_token.clone(),
            }),
        })
    }
}

fn refusal(cause: &str, next_step: &str) -> anyhow::Error {
    Failure::usage(cause, next_step)
}

fn field(text: &str) -> Result<String, &'static str> {
    let is_a_key =
        |it: &str| !it.is_empty() && it.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    match text.split('.').all(is_a_key) {
        true => Ok(text.to_owned()),
        false => Err("give a field's name, such as access_token or data.token"),
    }
}
