//! Logs users in, and keeps what shows who they are.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::Application;
use crate::failure::Failure;
use crate::generators::api::settings::{Login, with_variables};
use crate::generators::api::wire::{CONTENT_TYPE, Wire};

impl Application<'_> {
    /// The header that says who is asking.
    pub(super) fn session(&mut self, user: usize) -> Result<(String, String)> {
        if !self.sessions.contains_key(&user) {
            let (access, account) = (&self.settings.access, &self.settings.access.users[user]);
            let basic =
                BASE64_STANDARD.encode(with_variables(&format!("{}:{}", account.0, account.1)));
            let header = match &access.login {
                Some(login) => self.log_in(login, account)?,
                None => ("Authorization".to_owned(), format!("Basic {basic}")),
            };
            self.sessions.insert(user, header);
        }
        Ok(self.sessions[&user].clone())
    }

    fn log_in(&mut self, login: &Login, account: &(String, String)) -> Result<(String, String)> {
        let wire = Wire {
            method: login.route.method.clone(),
            target: login.route.path.clone(),
            headers: vec![(CONTENT_TYPE.to_owned(), login.media_type().to_owned())],
            body: Some(login.filled_body_for(account)),
        };
        let answer = self.exchange(&wire, None)?;
        let cookies = Vec::from_iter(
            answer
                .header("set-cookie")
                .filter_map(|it| it.split(';').next()),
        );
        let json: Value = serde_json::from_str(&answer.body).unwrap_or_default();
        let header = match &login.token {
            Some(field) => (json
                .pointer(&format!("/{}", field.replace('.', "/")))
                .and_then(Value::as_str))
            .map(|it| ("Authorization".to_owned(), format!("Bearer {it}"))),
            None => (!cookies.is_empty()).then(|| ("Cookie".to_owned(), cookies.join("; "))),
        };
        header
            .filter(|it| answer.status < 400 && !it.1.contains(char::is_control))
            .ok_or_else(|| {
                let wanted = login
                    .token
                    .as_ref()
                    .map_or("a cookie".to_owned(), |it| format!("the field {it}"));
                Failure::usage(
                    format!(
                        "{} cannot log in: {}{} answers {}, and a success with {wanted} is needed",
                        account.0, self.base, wire.target, answer.status
                    ),
                    "Check --user, --login, --login-body and --login-token.",
                )
            })
    }
}
