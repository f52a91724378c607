//! What `coverage add` and `coverage run` say about the data that they have stored.

use anyhow::Result;
use serde::Serialize;

use super::figures_if_known;
use super::table::headline;
use crate::cli::flags::Place;
use crate::cli::screen::{CAUTION, DIM, GOOD, PLAIN, Screen};
use crate::cli::terminal::Terminal;
use crate::cli::views::{NextCommand, count, from_here, quoted};
use crate::coverage::{Checked, Row};
use crate::events::Events;
use crate::project::{Program, ProgramSettings};
use crate::store::{self, Store};

#[derive(Serialize)]
pub struct Receipt<'a> {
    origin: &'a str,
    uploads: Vec<Entry<'a>>,
    /// Of the whole origin. None, like the counts of classes, if the classes are not known.
    total: Option<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<Tests>,
}

#[derive(Serialize)]
pub struct Tests {
    pub ran: usize,
    pub set_aside: usize,
}

#[derive(Serialize)]
struct Entry<'a> {
    id: u32,
    label: &'a str,
    is_new: bool,
    classes: Option<u32>,
    stale: Option<u32>,
}

impl<'a> Receipt<'a> {
    pub fn of(
        origin: &'a str,
        uploads: &'a [Checked],
        added: &[store::Receipt],
        program: Option<Program>,
        store: &Store,
        events: &Events,
    ) -> Result<Self> {
        let figures = figures_if_known(program.as_ref(), store, events)?;
        let summary = figures.map(|it| it.summary()).transpose()?;
        let summary = summary.unwrap_or_default();
        let entry = |(upload, added): (&'a Checked, &store::Receipt)| {
            let mut all = summary.origins.iter().flat_map(|it| &it.uploads);
            let counts = all.find(|it| it.id == added.id);
            Entry {
                id: added.id,
                label: &upload.label,
                is_new: added.is_new,
                classes: counts.map(|it| it.classes),
                stale: counts.map(|it| it.stale),
            }
        };
        let uploads = Vec::from_iter(uploads.iter().zip(added).map(entry));
        uploads.iter().for_each(|it| it.warn_if_useless(events));
        let mut tables = summary.tables.into_iter();
        let own = tables.find(|table| table.view.origin() == Some(origin));
        Ok(Self {
            origin,
            uploads,
            total: own.map(|table| table.total),
            tests: None,
        })
    }

    pub fn print(
        &self,
        place: &Place,
        settings: &ProgramSettings,
        terminal: &Terminal,
    ) -> Result<()> {
        if terminal.wants_json() {
            return terminal.print_json(self);
        }
        let (mut screen, origin) = (Screen::default(), self.origin);
        if let Some(Tests { ran, set_aside }) = self.tests {
            screen.text(format!("Measured {}", count(ran, "test")));
            if set_aside > 0 {
                screen.put(CAUTION, format!(", without {set_aside} set aside"));
            }
            screen.line(PLAIN, ".");
        }
        for upload in &self.uploads {
            match upload.is_new {
                true => screen.put(GOOD, "Added"),
                false => screen.put(DIM, "Already there:"),
            };
            let word = if upload.is_new { "to" } else { "in" };
            screen.text(format!(" {} {word} {origin}", upload.label));
            if let (Some(classes), Some(stale)) = (upload.classes, upload.stale) {
                screen.text(format!(": {}", matches(classes, stale)));
            }
            screen.end();
        }
        // With nothing but stale data, a share would be about the classes that it does not mention.
        let total = self
            .total
            .as_ref()
            .filter(|it| it.stale == 0 || it.counters.instruction.covered > 0);
        if let Some(headline) = total.and_then(headline) {
            screen.line(PLAIN, format!("{origin} covers {headline}."));
            let next = NextCommand::new(place, &settings.root()?, None);
            let table = table_command(settings);
            next.offer(&mut screen, &[(&table, "all counters, by package")]);
        }
        terminal.print(&screen)
    }
}

impl Entry<'_> {
    fn warn_if_useless(&self, events: &Events) {
        let label = self.label;
        match self.classes {
            Some(0) => events.warn(format!(
                "{label} has data for none of the program's classes. It is kept; check that it \
                 comes from this program, and the agent's `includes`."
            )),
            Some(_) if self.classes == self.stale => events.warn(format!(
                "all of {label} is stale: it is about other bytes of these classes. It is kept; \
                 name the classes that really ran with --classes, or measure again."
            )),
            _ => {}
        }
    }
}

/// Bare classes have to be named again.
fn table_command(settings: &ProgramSettings) -> String {
    let given = &settings.project;
    let bare = (given.classes.iter()).filter(|_| given.test_classes.is_empty());
    let classes = bare.map(|it| format!(" --classes {}", quoted(&from_here(it))));
    let jars = (settings.included_jars.iter()).map(|it| format!(" --include-jar {}", quoted(it)));
    format!("coverage table{}", String::from_iter(classes.chain(jars)))
}

/// `classes` takes in the `stale` ones.
pub fn matches(classes: u32, stale: u32) -> String {
    let matching = match classes - stale {
        1 => "1 class matches".to_owned(),
        count => format!("{count} classes match"),
    };
    format!("{matching}, {stale} stale")
}
