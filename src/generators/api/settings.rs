//! How a service is started, entered and put back, as the user says.

use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use globset::{GlobBuilder, GlobMatcher};

use crate::failure::Failure;
use crate::openapi::{Operation, split_url};

#[derive(Clone, Debug)]
pub struct ApiSettings {
    pub start: Start,
    pub start_timeout: Duration,
    pub reply_timeout: Option<Duration>,
    /// A file, a path on the service, or an address.
    pub description: Option<String>,
    pub endpoints: Vec<Endpoint>,
    pub excluded_endpoints: Vec<Endpoint>,
    pub access: Access,
    /// None leaves the choice to what the application has.
    pub reset: Option<Reset>,
    pub client: Option<Client>,
    /// The least time between two requests.
    pub pause: Duration,
}

#[derive(Clone, Debug)]
pub enum Start {
    /// With these properties, each as `name=value`.
    SpringBoot(Vec<String>),
    Command(Vec<String>),
    /// It runs already, at this address, which has no closing slash.
    Elsewhere(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reset {
    Sql,
    Hook(Route),
    Restart,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Client {
    /// Spring's, which calls the application without a socket
    MockMvc,
    RestAssured,
    /// java.net.http, from Java 11 on
    Jdk,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    pub method: String,
    pub path: String,
}

/// Any text in it may hold `${NAME}`, which stands for a variable of the environment.
#[derive(Clone, Debug, Default)]
pub struct Access {
    /// Each a name and a password.
    pub users: Vec<(String, String)>,
    pub headers: Vec<(String, String)>,
    /// Without one, users are named by HTTP basic.
    pub login: Option<Login>,
}

#[derive(Clone, Debug)]
pub struct Login {
    pub route: Route,
    /// JSON or a form, with `{user}` and `{password}`.
    pub body: String,
    /// The field of the reply that holds a bearer token. Without one, its cookies are kept.
    pub token: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Endpoint {
    pub text: String,
    method: Option<String>,
    path: GlobMatcher,
}

impl ApiSettings {
    pub fn is_black_box(&self) -> bool {
        matches!(self.start, Start::Elsewhere(_))
    }

    pub fn admits(&self, operation: &Operation) -> bool {
        // Its path may start with the description's base path.
        let is_it = |route: &Route| {
            route.method == operation.method
                && operation.path != "/"
                && route.path.ends_with(&operation.path)
        };
        let is_taken = matches!(&self.reset, Some(Reset::Hook(it)) if is_it(it))
            || self
                .access
                .login
                .as_ref()
                .is_some_and(|it| is_it(&it.route));
        (self.endpoints.is_empty() || self.endpoints.iter().any(|it| it.matches(operation)))
            && !self
                .excluded_endpoints
                .iter()
                .any(|it| it.matches(operation))
            && !is_taken
    }
}

impl Start {
    pub fn elsewhere(url: &str) -> Result<Self> {
        let is_plain = url
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || ":/.-_~%[]".contains(it));
        match split_url(url).filter(|(origin, _)| is_plain && !origin.ends_with("//")) {
            Some(_) => Ok(Self::Elsewhere(url.trim_end_matches('/').to_owned())),
            None => Err(Failure::usage(
                "--base-url is not the address of a service",
                "Give one such as http://localhost:8080/shop, with no query. A password goes in --user.",
            )),
        }
    }
}

impl Reset {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        match text {
            "sql" => Ok(Self::Sql),
            "restart" => Ok(Self::Restart),
            "none" => Ok(Self::None),
            _ => (Route::parse(text).map(Self::Hook))
                .map_err(|_| "give sql, restart, none, or a request such as 'POST /test/reset'"),
        }
    }

    /// Whether a search can afford one before each trial.
    pub fn is_quick(&self) -> bool {
        matches!(self, Self::Sql | Self::Hook(_))
    }
}

impl Route {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "/.-_~?=&".contains(it);
        match text.split_once(' ') {
            Some((method @ ("GET" | "POST" | "PUT" | "DELETE"), path))
                if path.starts_with('/') && path.chars().all(is_plain) =>
            {
                Ok(Self {
                    method: method.to_owned(),
                    path: path.to_owned(),
                })
            }
            _ => Err("give a method and a path, such as 'POST /login'"),
        }
    }
}

impl Endpoint {
    /// Only `*` is special, since a path has braces of its own.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const FORM: &str =
            "give a path with or without a method, such as '/orders*' or 'DELETE /users/{id}'";
        let (method, path) = text
            .split_once(' ')
            .map_or((None, text), |(method, path)| (Some(method), path));
        let glob = Vec::from_iter(path.split('*').map(globset::escape))
            .join("*")
            .replace("**", "*");
        let glob = GlobBuilder::new(&glob).backslash_escape(false).build().ok();
        Ok(Self {
            text: text.to_owned(),
            method: method.map(str::to_uppercase),
            path: glob
                .filter(|_| path.starts_with(['/', '*']))
                .ok_or(FORM)?
                .compile_matcher(),
        })
    }

    pub fn matches(&self, operation: &Operation) -> bool {
        self.method
            .as_ref()
            .is_none_or(|it| *it == operation.method)
            && self.path.is_match(&operation.path)
    }
}

impl Access {
    pub fn is_empty(&self) -> bool {
        self.users.is_empty() && self.headers.is_empty()
    }

    /// The variables that it names, with their values.
    pub fn variables(&self) -> Result<Vec<(String, String)>> {
        let pairs = self
            .users
            .iter()
            .chain(&self.headers)
            .flat_map(|it| [&it.0, &it.1]);
        let names = pairs
            .chain(self.login.iter().map(|it| &it.body))
            .flat_map(|it| pieces(it))
            .filter_map(|it| it.1);
        let with_value = |name: &str| match std::env::var(name) {
            Ok(value) if !value.contains(char::is_control) => Ok((name.to_owned(), value)),
            _ => Err(Failure::usage(
                format!("the variable {name} is not set, or is more than one line"),
                "Set it in the environment. The new tests will read it from there too.",
            )),
        };
        names.map(with_value).collect()
    }
}

impl Login {
    pub fn is_json(&self) -> bool {
        self.body.trim_start().starts_with('{') && !self.body.starts_with("{user}")
    }

    pub fn media_type(&self) -> &'static str {
        match self.is_json() {
            true => "application/json",
            false => "application/x-www-form-urlencoded",
        }
    }

    fn escaped(&self, text: &str) -> String {
        match self.is_json() {
            true => text.replace('\\', "\\\\").replace('"', "\\\""),
            false => form_urlencoded::byte_serialize(text.as_bytes()).collect(),
        }
    }

    /// As it is sent.
    pub fn filled_body_for(&self, account: &(String, String)) -> String {
        let value = |name: &str| self.escaped(&std::env::var(name).unwrap_or_default());
        let body = self.body_for(account);
        let filled = (pieces(&body).into_iter())
            .map(|(text, name)| text.to_owned() + &name.map(value).unwrap_or_default());
        filled.collect()
    }

    /// Variables stay as they are.
    pub fn body_for(&self, (user, password): &(String, String)) -> String {
        let escaped = |text: &str| {
            let variable =
                |name: Option<&str>| name.map(|it| format!("${{{it}}}")).unwrap_or_default();
            String::from_iter(
                pieces(text)
                    .into_iter()
                    .map(|(text, name)| self.escaped(text) + &variable(name)),
            )
        };
        let parts = self
            .body
            .split("{user}")
            .map(|it| it.replace("{password}", &escaped(password)));
        Vec::from_iter(parts).join(&escaped(user))
    }
}

/// Plain texts, each with the name of the variable that follows it, if one does.
pub fn pieces(mut text: &str) -> Vec<(&str, Option<&str>)> {
    let is_a_name =
        |it: &str| !it.is_empty() && it.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    let mut pieces = Vec::new();
    while let Some((before, (name, rest))) = (text.match_indices("${")).find_map(|(at, _)| {
        Some((
            &text[..at],
            text[at + 2..]
                .split_once('}')
                .filter(|it| is_a_name(it.0))?,
        ))
    }) {
        pieces.push((before, Some(name)));
        text = rest;
    }
    pieces.push((text, None));
    pieces
}

pub fn with_variables(text: &str) -> String {
    let value = |name: Option<&str>| {
        name.and_then(|it| std::env::var(it).ok())
            .unwrap_or_default()
    };
    String::from_iter(
        pieces(text)
            .into_iter()
            .map(|(text, name)| format!("{text}{}", value(name))),
    )
}
