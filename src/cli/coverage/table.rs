//! `coverage table`: JaCoCo's six counters by package, for each view.

use anyhow::Result;
use clap::Args;

use super::{NO_DATA, store_with_data};
use crate::cli::flags::Place;
use crate::cli::program::ProgramFlags;
use crate::cli::screen::{BOLD, CAUTION, DIM, PLAIN, Screen};
use crate::cli::terminal::Terminal;
use crate::coverage::{self, Counter, Figures, Row, Summary, Table, View};
use crate::project::Program;
use crate::stop::Stop;

const HEADINGS: [&str; 6] = [
    "Instructions",
    "Branches",
    "Lines",
    "Complexity",
    "Methods",
    "Classes",
];
const STALE: &str = "  Stale";
const WIDTH: usize = 100;

#[derive(Args)]
pub struct TableFlags {
    /// Only this origin, and what no other covers
    #[arg(long, value_name = "NAME")]
    origin: Option<String>,
    #[command(flatten)]
    pub program: ProgramFlags,
}

/// The widths that all the tables share.
struct Columns {
    name: usize,
    counters: [usize; 6],
    has_stale: bool,
}

pub fn run(flags: &TableFlags, place: &Place, terminal: &Terminal) -> Result<()> {
    let mut summary = Summary::default();
    if let Some(store) = store_with_data(&flags.program, place)? {
        let (settings, events) = (flags.program.settings(&[], place), terminal.events());
        let program = Program::load(&settings, store.dir(), &Stop::default(), &events)?;
        summary = Figures::of(&program, &store, &events)?.summary()?;
    }
    let known = Vec::from_iter(summary.origins.iter().map(|it| it.name.clone()));
    if let Some(name) = &flags.origin {
        if !known.contains(name) {
            return Err(coverage::no_such_origin(name, &known));
        }
        summary.origins.retain(|it| it.name == *name);
        summary.tables.retain(|it| it.view.origin() == Some(name));
    }
    if terminal.wants_json() {
        return terminal.print_json(&summary);
    }
    // With one origin, all three views are the same.
    (summary.tables).retain(|it| known.len() > 1 || matches!(it.view, View::Origin(_)));
    terminal.print(&to_screen(&summary.tables))
}

/// Such as "81.2% of the lines and 64.0% of the branches". None if nothing is counted.
pub fn headline(total: &Row) -> Option<String> {
    let counters = total.counters;
    let code = match counters.line.total() {
        0 => ("instructions", counters.instruction),
        _ => ("lines", counters.line),
    };
    let parts = [code, ("branches", counters.branch)].into_iter();
    let parts = parts.filter(|(_, counter)| counter.total() > 0);
    let parts = parts.map(|(name, counter)| format!("{} of the {name}", share(counter)));
    parts.reduce(|one, other| format!("{one} and {other}"))
}

fn to_screen(tables: &[Table]) -> Screen {
    let mut screen = Screen::default();
    if tables.is_empty() {
        screen.lines(PLAIN, "", NO_DATA);
        return screen;
    }
    let columns = Columns::of(tables);
    for (index, table) in tables.iter().enumerate() {
        if index > 0 {
            screen.end();
        }
        columns.draw(&mut screen, table);
    }
    let totals = tables.iter().flat_map(|it| it.total.counters.all());
    if totals.into_iter().any(|it| it.covered_at_most.is_some()) {
        let note =
            "A range is what XML reports leave open: they do not say which part of a line ran.";
        screen.end().line(DIM, note);
    }
    if columns.has_stale {
        let note = "Stale classes have changed since they were measured, and are in no counter.";
        screen.end().line(CAUTION, note);
    }
    screen
}

impl Columns {
    fn of(tables: &[Table]) -> Self {
        let mut counters = HEADINGS.map(str::len);
        let mut name = "Package".len();
        for table in tables {
            let rows = table.packages.iter().chain([&table.total]);
            for cells in rows.map(shares).chain(counts(&table.total)) {
                (counters.iter_mut().zip(cells)).for_each(|(it, cell)| *it = cell.len().max(*it));
            }
            let names = table.packages.iter().map(|row| row.name.chars().count());
            name = names.fold(name.max("  covered".len()), usize::max);
        }
        let counters = counters.map(|width| width + 2);
        let has_stale = tables.iter().any(|table| table.total.stale > 0);
        let taken = counters.iter().sum::<usize>() + usize::from(has_stale) * STALE.len();
        Self {
            name: name.min(WIDTH.saturating_sub(taken)),
            counters,
            has_stale,
        }
    }

    fn draw(&self, screen: &mut Screen, table: &Table) {
        let title = match &table.view {
            View::Combined => "All origins combined".to_owned(),
            View::Origin(name) => format!("Origin {name}"),
            View::Only(name) => format!("Only {name}: what no other origin covers"),
        };
        screen.line(BOLD, title);
        screen.put(DIM, self.line("Package", HEADINGS.map(String::from)));
        screen.line(DIM, if self.has_stale { STALE } else { "" });
        let is_shown = |row: &&Row| !matches!(table.view, View::Only(_)) || has_news(row);
        let rows = table
            .packages
            .iter()
            .filter(is_shown)
            .map(|row| (PLAIN, row));
        for (style, row) in rows.chain([(BOLD, &table.total)]) {
            let mut name = shortened(&row.name, self.name);
            if name.chars().count() > self.name {
                screen.line(style, &row.name);
                name.clear();
            }
            screen.put(style, self.line(&name, shares(row)));
            if row.stale > 0 {
                screen.put(CAUTION, format!("{:1$}", row.stale, STALE.len()));
            }
            screen.end();
        }
        for (name, cells) in ["  covered", "  of"].iter().zip(counts(&table.total)) {
            screen.line(DIM, self.line(name, cells));
        }
    }

    fn line(&self, name: &str, cells: [String; 6]) -> String {
        let cells = cells.iter().zip(self.counters);
        let cells = String::from_iter(cells.map(|(cell, width)| format!("{cell:>width$}")));
        format!("{name:0$}{cells}", self.name)
    }
}

/// A table of what only one origin covers leaves the other packages out.
fn has_news(row: &Row) -> bool {
    row.stale > 0 || row.counters.all().iter().any(|counter| counter.most() > 0)
}

fn shares(row: &Row) -> [String; 6] {
    let is_all_stale = row.stale > 0 && row.counters.instruction.total() == 0;
    row.counters.all().map(|counter| match is_all_stale {
        true => "stale".to_owned(),
        false => share(counter),
    })
}

/// What is covered, and of how much.
fn counts(row: &Row) -> [[String; 6]; 2] {
    let covered = |it: Counter| match it.covered_at_most {
        Some(most) => format!("{}-{most}", it.covered),
        None => it.covered.to_string(),
    };
    let all = row.counters.all();
    [all.map(covered), all.map(|it| it.total().to_string())]
}

/// Rounded down, so that 100% means all. Anything at all is at least 0.1%.
fn share(counter: Counter) -> String {
    let percent = |covered: u32| {
        let tenths = (u64::from(covered) * 1000).checked_div(counter.total().into())?;
        let tenths = tenths.max(covered.min(1).into());
        Some(format!("{}.{}", tenths / 10, tenths % 10))
    };
    match (percent(counter.covered), percent(counter.most())) {
        (Some(least), Some(most)) if least != most => format!("{least}-{most}%"),
        (Some(exact), _) => format!("{exact}%"),
        (None, _) => "n/a".to_owned(),
    }
}

/// Cuts the first parts of a package's name down to their initials, until it fits.
fn shortened(name: &str, width: usize) -> String {
    let mut parts = Vec::from_iter(name.split('.').map(String::from));
    for index in 0..parts.len() - 1 {
        if parts.join(".").chars().count() > width {
            parts[index] = parts[index].chars().take(1).collect();
        }
    }
    parts.join(".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_never_rounded_to_all_or_nothing() {
        assert_eq!(share(Counter::new(1, 99_999)), "99.9%");
        assert_eq!(share(Counter::new(99_999, 1)), "0.1%");
        assert_eq!(share(Counter::new(3, 0)), "0.0%");
        assert_eq!(share(Counter::new(0, 0)), "n/a");
    }

    #[test]
    fn a_long_package_keeps_its_end() {
        let name = "org.apache.commons.cli.help";
        assert_eq!(shortened(name, 40), name);
        assert_eq!(shortened(name, 20), "o.a.commons.cli.help");
    }
}
