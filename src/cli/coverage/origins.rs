//! `coverage list` and `coverage remove`.

use std::time::{Duration, SystemTime};

use anyhow::Result;
use clap::{ArgGroup, Args};
use serde_json::{Value, json};

use super::receipt::matches;
use super::{NO_DATA, figures_if_known, program_if_known, store_with_data};
use crate::cli::flags::Place;
use crate::cli::program::ProgramFlags;
use crate::cli::screen::{BOLD, CAUTION, DIM, PLAIN, Screen};
use crate::cli::terminal::Terminal;
use crate::cli::views::count;
use crate::coverage::{self, Kind, Origin};
use crate::project::ProgramSettings;
use crate::stop::Stop;
use crate::store::Store;

#[derive(Args)]
#[command(group = ArgGroup::new("which").required(true))]
pub struct RemoveFlags {
    /// The origin to drop
    #[arg(value_name = "ORIGIN", group = "which")]
    name: Option<String>,
    /// The same, as a flag
    #[arg(long, value_name = "NAME", group = "which")]
    origin: Option<String>,
}

pub fn list(flags: &ProgramFlags, place: &Place, terminal: &Terminal) -> Result<()> {
    let (mut origins, mut are_classes_known) = (Vec::new(), false);
    if let Some(store) = store_with_data(flags, place)? {
        let (settings, events) = (flags.settings(&[], place), terminal.events());
        let program = program_if_known(&settings, &store, &Stop::default(), &events)?;
        let figures = figures_if_known(program.as_ref(), &store, &events)?;
        are_classes_known = figures.is_some();
        origins = match figures {
            Some(figures) => figures.summary()?.origins,
            None => coverage::listing(&store)?,
        };
    }
    match terminal.wants_json() {
        true => terminal.print_json(&to_json(&origins, are_classes_known)),
        false => terminal.print(&to_screen(&origins, are_classes_known)),
    }
}

fn to_json(origins: &[Origin], are_classes_known: bool) -> Value {
    let origins = origins.iter().map(|origin| {
        let uploads = origin.uploads.iter().map(|upload| {
            let mut upload = json!(upload);
            if !are_classes_known {
                (upload["classes"], upload["stale"]) = (Value::Null, Value::Null);
            }
            upload
        });
        json!({ "name": origin.name, "uploads": Vec::from_iter(uploads) })
    });
    json!({ "origins": Vec::from_iter(origins) })
}

fn to_screen(origins: &[Origin], are_classes_known: bool) -> Screen {
    let mut screen = Screen::default();
    if origins.is_empty() {
        screen.lines(PLAIN, "", NO_DATA);
    }
    for origin in origins {
        screen.line(BOLD, &origin.name);
        for upload in &origin.uploads {
            let at = SystemTime::UNIX_EPOCH + Duration::from_secs(upload.added_at.unsigned_abs());
            let at = humantime::format_rfc3339_seconds(at).to_string();
            let kind = match upload.kind {
                Kind::Exec => "exec",
                Kind::Xml => "xml",
            };
            screen.put(
                DIM,
                format!("  {:.16} UTC  {kind:4}  ", at.replace('T', " ")),
            );
            if are_classes_known {
                let style = if upload.stale > 0 { CAUTION } else { PLAIN };
                screen.put(
                    style,
                    format!("{:28}  ", matches(upload.classes, upload.stale)),
                );
            }
            screen.line(PLAIN, &upload.label);
        }
    }
    screen
}

pub fn remove(flags: &RemoveFlags, place: &Place, terminal: &Terminal) -> Result<()> {
    let origin = flags.name.as_deref().or(flags.origin.as_deref());
    let origin = origin.unwrap_or_default();
    let settings = ProgramSettings {
        project: place.settings(),
        ..ProgramSettings::default()
    };
    let store = Store::open_existing(&settings.root()?)?;
    let store = store.ok_or_else(|| coverage::no_such_origin(origin, &[]))?;
    let uploads = coverage::remove_origin(&store, origin)?;
    match terminal.wants_json() {
        true => terminal.print_json(&json!({ "origin": origin, "uploads": uploads })),
        false => {
            let line = format!("Removed {origin}, with {}.", count(uploads, "upload"));
            terminal.print(Screen::default().line(PLAIN, line))
        }
    }
}
