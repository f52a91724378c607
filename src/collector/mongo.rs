//! DSpot's document: one for each run, or the one that waits for it.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use mongodb::bson::{Document, doc};
use mongodb::options::ClientOptions;
use mongodb::sync::Client;

/// Unless the address has a `serverSelectionTimeoutMS` of its own.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Outcome {
    pub slug: String,
    pub branch: String,
    pub options: Vec<(&'static str, String)>,
    pub classes: Vec<(String, Figures)>,
}

/// Each with its name for one class, and that for the sum over all.
type Figures = Vec<(&'static str, &'static str, usize)>;

pub struct Collection(mongodb::sync::Collection<Document>);

impl Collection {
    /// It connects only when it is used. No error repeats the address, which may hold a password.
    pub fn at(url: &str, database: &str, name: &str) -> Result<Self> {
        let options = ClientOptions::parse(url).run().ok();
        let mut options = options.context("the address is not of the form mongodb://HOST:PORT")?;
        options.server_selection_timeout.get_or_insert(PATIENCE);
        Ok(Self(
            Client::with_options(options)?
                .database(database)
                .collection(name),
        ))
    }

    pub fn insert(&self, outcome: &Outcome) -> Result<()> {
        let mut document = outcome.of_the_branch();
        document.insert(
            "Date",
            humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        );
        document.extend(outcome.results());
        self.0.insert_one(document).run().map_err(brief)?;
        Ok(())
    }

    /// Makes the pending document the recent one, and returns its `Email`.
    pub fn complete_pending(&self, outcome: &Outcome) -> Result<Option<String>> {
        let in_state = |state: &str| {
            let mut filter = outcome.of_the_branch();
            filter.insert("State", state);
            filter
        };
        let mut fields = outcome.results();
        fields.insert("State", "recent");
        let pending = self
            .0
            .find_one_and_update(in_state("pending"), doc! { "$set": fields })
            .run()
            .map_err(brief)?;
        let pending = pending.with_context(|| {
            format!(
                "it has no pending document for {} on {}",
                outcome.slug, outcome.branch
            )
        })?;
        let mut former = in_state("recent");
        former.insert("_id", doc! { "$ne": pending.get("_id") });
        self.0
            .update_many(former, doc! { "$set": { "State": "old" } })
            .run()
            .map_err(brief)?;
        Ok(pending.get_str("Email").ok().map(str::to_owned))
    }
}

impl Outcome {
    fn of_the_branch(&self) -> Document {
        doc! { "RepoSlug": &self.slug, "RepoBranch": &self.branch }
    }

    fn results(&self) -> Document {
        let options = self
            .options
            .iter()
            .map(|(name, it)| ((*name).to_owned(), it.into()));
        let (mut results, mut sums) = (Document::new(), Document::new());
        for (class, figures) in self.classes.iter().filter(|it| !it.1.is_empty()) {
            let mut own = Document::new();
            for (name, name_of_the_sum, figure) in figures {
                let figure = i32::try_from(*figure).unwrap_or(i32::MAX);
                own.insert(*name, figure);
                sums.insert(
                    *name_of_the_sum,
                    sums.get_i32(name_of_the_sum)
                        .unwrap_or(0)
                        .saturating_add(figure),
                );
            }
            // A dot in a key would be read as a path.
            results.insert(class.replace('.', "/D/"), own);
        }
        results.insert("TotalResult", sums);
        doc! { "AmpOptions": Document::from_iter(options), "AmpResult": results }
    }
}

/// The driver's own text goes on to describe every server that it knows.
fn brief(error: mongodb::error::Error) -> anyhow::Error {
    let text = error.kind.to_string();
    anyhow::Error::msg(
        text.split(" Topology:")
            .next()
            .unwrap_or_default()
            .to_owned(),
    )
}
