//! Writes the manual's tables of commands and flags from their definitions, and fails if they are stale.

use std::fs;
use std::path::Path;

use clap::{Arg, Command};

use super::arguments::{GROUPS, definition};

const UPDATE: &str = "CASEHARDEN_UPDATE_DOCS";
const MARK: &str = "<!-- Generated from the code. -->\n";
const GENERATORS: [&str; 7] = [
    "improve", "amplify", "generate", "api", "extend", "concern", "compare",
];

/// All that follows the mark in a page is ours.
fn assert_current(page: &str, tables: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("docs")
        .join(page);
    let text = fs::read_to_string(&path).unwrap().replace('\r', "");
    let current = format!("{}{MARK}{tables}", text.split(MARK).next().unwrap());
    match std::env::var_os(UPDATE) {
        Some(_) => fs::write(&path, current).unwrap(),
        None => assert!(
            text == current,
            "docs/{page} is stale: run `{UPDATE}=1 cargo test current`"
        ),
    }
}

fn built() -> Command {
    let mut definition = definition();
    definition.build();
    definition
}

/// The commands that do something, by their whole names.
fn commands(definition: &Command) -> Vec<(String, &Command)> {
    let mut all = Vec::new();
    for name in GROUPS.iter().flat_map(|it| it.1) {
        let command = definition.find_subcommand(name).unwrap();
        let inner = command
            .get_subcommands()
            .filter(|it| it.get_name() != "help");
        all.extend(inner.map(|it| (format!("{name} {}", it.get_name()), it)));
        all.extend((!command.has_subcommands()).then(|| ((*name).to_owned(), command)));
    }
    all
}

fn flags(command: &Command) -> impl Iterator<Item = &Arg> {
    let shown = command.get_arguments().filter(|it| !it.is_hide_set());
    shown.filter(|it| !["help", "version"].contains(&it.get_id().as_str()))
}

fn spelling(flag: &Arg) -> String {
    let value = flag
        .get_value_names()
        .filter(|_| flag.get_action().takes_values() && !flag.is_require_equals_set());
    let value = value.map(|it| it[0].to_string());
    let short = flag.get_short().map(|it| format!("-{it}"));
    let long = flag
        .get_long()
        .into_iter()
        .chain(flag.get_visible_aliases().unwrap_or_default());
    let names =
        Vec::from_iter(short.into_iter().chain(long.map(|it| format!("--{it}")))).join("`, `");
    format!(
        "`{}`",
        format!("{names} {}", value.unwrap_or_default())
            .trim()
            .replace('|', "\\|")
    )
}

fn meaning(flag: &Arg) -> String {
    let help = flag.get_help().map(ToString::to_string).unwrap_or_default();
    let (help, default) = help.split_once(" [default: ").unwrap_or((&help, ""));
    let mut sentences = vec![help.replace('|', "\\|").replace('*', "\\*")];
    if flag.get_action().takes_values() && !flag.is_hide_possible_values_set() {
        let values = flag
            .get_possible_values()
            .into_iter()
            .map(|it| format!("`{}`", it.get_name()));
        sentences.extend(
            Some(Vec::from_iter(values).join(", "))
                .filter(|it| !it.is_empty())
                .map(|it| format!("Values: {it}")),
        );
        sentences.extend(
            flag.get_default_values()
                .iter()
                .map(|it| format!("Default: `{}`", it.to_string_lossy())),
        );
    }
    sentences.extend(default.strip_suffix(']').map(|it| format!("Default: {it}")));
    sentences.join(". ")
}

/// A table for each heading, in the order in which they first come.
fn tables(level: &str, columns: &str, rows: &[(&str, String)]) -> String {
    let mut headings: Vec<&str> = Vec::new();
    for (heading, _) in rows {
        headings.extend((!headings.contains(heading)).then_some(heading));
    }
    let rule = "|---".repeat(columns.split('|').count());
    String::from_iter(headings.iter().map(|heading| {
        let own = rows
            .iter()
            .filter(|it| it.0 == *heading)
            .map(|it| format!("| {} |\n", it.1));
        format!(
            "\n{level} {heading}\n\n| {columns} |\n{rule}|\n{}",
            String::from_iter(own)
        )
    }))
}

fn takers(mut names: Vec<&str>, all: usize) -> String {
    if names.len() == all {
        return "All".to_owned();
    }
    if names.contains(&"lsp") && names.contains(&"mutate") {
        return "All that read a project".to_owned();
    }
    if GENERATORS.iter().all(|it| names.contains(it)) {
        names.retain(|it| !GENERATORS.contains(it));
        names.insert(0, "generators");
    }
    names.join(", ")
}

#[test]
fn the_reference_is_current() {
    let definition = built();
    let mut commands = commands(&definition);
    let usage = commands.iter().map(|(name, command)| {
        let words = flags(command)
            .filter(|it| it.is_positional())
            .map(|it| format!(" {it}"));
        let about = command.get_about().unwrap_or_default();
        (
            "Commands",
            format!(
                "`{name}{}` | {about}",
                String::from_iter(words).replace('|', "\\|")
            ),
        )
    });
    let usage = tables("##", "Command | Job", &Vec::from_iter(usage));

    commands.retain(|it| it.0 != "dspot");
    let mut rows: Vec<(&str, String, Vec<&str>)> = Vec::new();
    for (name, command) in &commands {
        for flag in flags(command) {
            let heading = flag.get_help_heading().unwrap_or("Others");
            let text = format!("{} | {}", spelling(flag), meaning(flag));
            match rows.iter_mut().find(|it| it.1 == text) {
                Some(row) => row.2.push(name),
                None => rows.push((heading, text, vec![name])),
            }
        }
    }
    rows.sort_by_key(|it| it.0 == "Others");
    let rows = rows.into_iter().map(|(heading, text, names)| {
        (
            heading,
            format!("{text} | {}", takers(names, commands.len())),
        )
    });
    assert_current(
        "reference.md",
        &(usage + &tables("##", "Flag | Meaning | Commands", &Vec::from_iter(rows))),
    );
}

#[test]
fn the_table_of_dspots_options_is_current() {
    let definition = built();
    let own = flags(definition.find_subcommand("dspot").unwrap()).filter(|it| !it.is_global_set());
    let rows = own.map(|it| {
        (
            it.get_help_heading().unwrap(),
            format!("{} | {}", spelling(it), meaning(it)),
        )
    });
    assert_current(
        "dspot.md",
        &tables("###", "Option | Here", &Vec::from_iter(rows)),
    );
}
