//! DSpot's options for MongoDB and mail, and what is sent there when a run ends.

use anyhow::{Context, Result};
use clap::{ArgAction, Args, ValueEnum};

use super::translation::Translation;
use crate::collector::{Collection, Mailer, Outcome};
use crate::failure::Failure;
use crate::platform;

/// Keeps the password off the command line, where other users of the machine can read it.
const PASSWORD_VARIABLE: &str = "CASEHARDEN_SMTP_PASSWORD";

#[derive(Args)]
#[command(next_help_heading = "Collector")]
pub struct CollectorFlags {
    /// Where the figures are sent at the end
    #[arg(long, value_name = "NAME", default_value = "NullCollector")]
    collector: Collector,
    /// The server
    #[arg(long, value_name = "URL", default_value = "mongodb://localhost:27017")]
    mongo_url: String,
    /// Its database
    #[arg(long, value_name = "NAME", default_value = "Dspot")]
    mongo_dbname: String,
    /// Its collection
    #[arg(long, value_name = "NAME", default_value = "AmpRecords")]
    mongo_colname: String,
    /// The document's RepoSlug
    #[arg(long, value_name = "NAME", default_value = "UnknownSlug")]
    repo_slug: String,
    /// The document's RepoBranch
    #[arg(long, value_name = "NAME", default_value = "UnknownBranch")]
    repo_branch: String,
    /// Complete the pending document of that slug and branch, and mail the new tests to its Email
    #[arg(long)]
    restful: bool,
    /// The mail server
    #[arg(long, value_name = "HOST", default_value = "smtp.gmail.com")]
    smtp_host: String,
    /// Its port
    #[arg(long, value_name = "PORT", default_value_t = 587)]
    smtp_port: u16,
    /// Demand STARTTLS, with a certificate that this machine trusts
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, default_value_t = false, default_missing_value = "true")]
    smtp_tls: bool,
    /// Log in to it
    #[arg(long)]
    smtp_auth: bool,
    /// The login, and the sender's address
    #[arg(long, value_name = "ADDRESS", default_value = "Unknown@gmail.com")]
    smtp_username: String,
    /// The password [default: $CASEHARDEN_SMTP_PASSWORD]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    smtp_password: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Collector {
    #[value(name = "NullCollector")]
    None,
    #[value(name = "MongodbCollector")]
    Mongodb,
}

impl CollectorFlags {
    /// An address that cannot work should not cost a whole run.
    pub fn open(&self) -> Result<Option<Collection>> {
        platform::mark_as_key(PASSWORD_VARIABLE);
        let open = || {
            Collection::at(&self.mongo_url, &self.mongo_dbname, &self.mongo_colname).map_err(
                |error| {
                    Failure::usage(
                        format!("--mongo-url: {error}"),
                        "Name the servers themselves: mongodb+srv is not read.",
                    )
                },
            )
        };
        (self.collector == Collector::Mongodb)
            .then(open)
            .transpose()
    }

    pub fn outcome(&self, translation: &Translation) -> Outcome {
        Outcome {
            slug: self.repo_slug.clone(),
            branch: self.repo_branch.clone(),
            options: translation.as_collected(),
            classes: Vec::new(),
        }
    }

    /// `files` are the names and sources of the amplified classes.
    pub fn send(
        &self,
        collection: &Collection,
        outcome: &Outcome,
        files: &[(String, String)],
    ) -> Result<()> {
        const NOT_STORED: &str = "MongoDB did not get the figures";
        if !self.restful {
            return collection.insert(outcome).context(NOT_STORED);
        }
        let address = collection.complete_pending(outcome).context(NOT_STORED)?;
        let address =
            address.context("no mail was sent, since the pending document has no Email")?;
        let password = self
            .smtp_password
            .clone()
            .or_else(|| std::env::var(PASSWORD_VARIABLE).ok());
        let mailer = Mailer {
            host: &self.smtp_host,
            port: self.smtp_port,
            user: &self.smtp_username,
            password: self
                .smtp_auth
                .then(|| password.as_deref().unwrap_or_default()),
            starts_tls: self.smtp_tls,
        };
        let sent = mailer
            .send(&address, files)
            .map_err(|error| anyhow::anyhow!("{error}"));
        sent.with_context(|| {
            format!(
                "no mail was sent through {}:{}",
                self.smtp_host, self.smtp_port
            )
        })
    }
}
