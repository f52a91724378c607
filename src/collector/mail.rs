//! DSpot's closing mail, with the source of each amplified class.

use std::time::Duration;

use anyhow::{Context, Result};
use lettre::message::header::ContentType;
use lettre::transport::smtp::authentication::Credentials;
use lettre::{Message, SmtpTransport, Transport};

const PATIENCE: Duration = Duration::from_secs(30);

pub struct Mailer<'a> {
    pub host: &'a str,
    pub port: u16,
    /// Also the sender's address.
    pub user: &'a str,
    /// If the server wants a login.
    pub password: Option<&'a str>,
    /// If so, nothing is sent to a server that lacks STARTTLS or a trusted certificate.
    pub starts_tls: bool,
}

impl Mailer<'_> {
    /// `files` are names and sources.
    pub fn send(&self, to: &str, files: &[(String, String)]) -> Result<()> {
        let mut body = String::from_iter(files.iter().map(|(name, source)| {
            format!("{name}:\n --CONTENT--START-- \n{source}\n --CONTENT--END--\n")
        }));
        if files.is_empty() {
            body += "The run has ended, and found no new test.\n";
        }
        let message = Message::builder()
            .from(
                self.user
                    .parse()
                    .context("--smtp-username is no mail address")?,
            )
            .to(to
                .parse()
                .context("the pending document's Email is no mail address")?)
            .subject("Amplification succeeded")
            .header(ContentType::TEXT_PLAIN)
            .body(body + "\n-- \ncaseharden\n")?;
        let mut server = match self.starts_tls {
            true => SmtpTransport::starttls_relay(self.host)?,
            false => SmtpTransport::builder_dangerous(self.host),
        };
        if let Some(password) = self.password {
            server =
                server.credentials(Credentials::new(self.user.to_owned(), password.to_owned()));
        }
        server
            .port(self.port)
            .timeout(Some(PATIENCE))
            .build()
            .send(&message)?;
        Ok(())
    }
}
