//! `caseharden.toml`: each key is the twin of the flag of the same name.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path};

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches};
use toml::de::{DeTable, DeValue};

use super::arguments::definition;
use crate::failure::Failure;
use crate::patterns::nearest_names;
use crate::project::decode_leniently;

pub const FILE_NAME: &str = "caseharden.toml";
const MAX_BYTES: u64 = 1 << 20;
/// Between them, they take every flag with a twin, and those that are refused by name.
const WIDEST_COMMANDS: [&str; 5] = ["improve", "mutate", "map", "stats", "extend"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Twin {
    /// A flag on the command line replaces it.
    Value,
    /// A flag adds to it, so that excluding one more test does not let the others run.
    Exclusion,
    /// A value that starts at the file's folder.
    Path,
    /// A path that gets written to, and so may not leave the file's folder.
    OutputPath,
}

/// A flag has no twin unless it is listed. The file arrives with a pull request, so it must not be
/// able to change sources, or to choose a program, a JVM option or a build argument.
const TWINS: &[(&str, Twin)] = &[
    ("build-tool", Twin::Value),
    ("no-build", Twin::Value),
    ("extra-classpath", Twin::Path),
    ("classes", Twin::Path),
    ("sources", Twin::Path),
    ("test-classes", Twin::Path),
    ("test-sources", Twin::Path),
    ("classpath", Twin::Path),
    ("working-dir", Twin::Path),
    ("module", Twin::Value),
    ("class", Twin::Value),
    ("test", Twin::Value),
    ("tests-from", Twin::Path),
    ("baseline-test", Twin::Value),
    ("exclude-class", Twin::Exclusion),
    ("exclude-test", Twin::Exclusion),
    ("exclude-tag", Twin::Exclusion),
    ("since", Twin::Value),
    ("baseline-report", Twin::Path),
    ("operators", Twin::Value),
    ("silence", Twin::Exclusion),
    ("min-score", Twin::Value),
    ("max-survivors", Twin::Value),
    ("no-cache", Twin::Value),
    ("cache-dir", Twin::OutputPath),
    ("effort", Twin::Value),
    ("time", Twin::Value),
    ("time-per-class", Twin::Value),
    ("hint", Twin::Exclusion),
    ("endpoint", Twin::Value),
    ("exclude-endpoint", Twin::Exclusion),
    ("client", Twin::Value),
    ("start-timeout", Twin::Value),
    ("max-proposals", Twin::Value),
    ("jobs", Twin::Value),
    ("seed", Twin::Value),
    ("test-timeout", Twin::Value),
    ("dry-run", Twin::Value),
    ("selector", Twin::Value),
    ("amplifier", Twin::Value),
    ("iterations", Twin::Value),
    ("distributor", Twin::Value),
    ("max-sketches", Twin::Value),
    ("keep-assertions", Twin::Value),
    ("max-assertions", Twin::Value),
    ("delta", Twin::Value),
    ("assert-paths", Twin::Value),
    ("placement", Twin::Value),
    ("comments", Twin::Value),
    ("no-build-check", Twin::Value),
    ("analysis", Twin::Value),
    ("entry-points", Twin::Value),
    ("critical", Twin::Value),
    ("include-jar", Twin::Value),
    ("team", Twin::Value),
    ("codeowners", Twin::Path),
    ("out", Twin::OutputPath),
    ("json", Twin::Value),
    ("quiet", Twin::Value),
    ("verbose", Twin::Value),
    ("color", Twin::Value),
];

/// The flags that `file` adds to a `command` that was `given` others. Every key is checked,
/// whether or not this command takes it.
pub fn flags_from(file: &Path, command: &str, given: &ArgMatches) -> Result<Vec<OsString>> {
    let text = read(file)?;
    let refuse = |offset: usize, cause: &str, next_step: &str| {
        let line = text.bytes().take(offset).filter(|it| *it == b'\n').count() + 1;
        Failure::usage(format!("{}:{line}: {cause}", file.display()), next_step)
    };
    let table = DeTable::parse(&text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let example = "Write TOML, such as: exclude-test = [\"SlowTest\"]";
        refuse(offset, error.message(), example)
    })?;
    let folder = std::path::absolute(file)?;
    let folder = folder.parent().unwrap_or(&folder);

    let mut definition = definition();
    definition.build();
    let find =
        |words: &str| (words.split(' ')).try_fold(&definition, clap::Command::find_subcommand);
    let flag_of = |command: &str, name: &str| {
        let mut flags = find(command)?.get_arguments();
        flags.find(|flag| flag.get_long().unwrap_or(flag.get_id().as_str()) == name)
    };
    let is_given =
        |flag: &Arg| given.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine);

    // What cannot go with a flag that was given, as `class` cannot with `--mutant`, gives way to it.
    let ruled_out: Vec<&Arg> = (find(command).into_iter())
        .flat_map(|command| {
            let flags = command.get_arguments().filter(|flag| is_given(flag));
            flags.flat_map(|flag| command.get_arg_conflicts_with(flag))
        })
        .collect();

    let mut words = Vec::new();
    for (key, value) in table.get_ref() {
        let (name, at) = (key.get_ref().as_ref(), key.span().start);
        let twin = TWINS.iter().find(|(twin, _)| *twin == name);
        let owner = WIDEST_COMMANDS
            .into_iter()
            .find_map(|it| Some((it, flag_of(it, name)?)));
        let (twin, (owner, flag)) = match (twin, owner) {
            (Some((_, twin)), Some(owner)) => (*twin, owner),
            _ if definition
                .get_subcommands()
                .any(|it| it.get_name() != "dspot" && flag_of(it.get_name(), name).is_some()) =>
            {
                let cause = format!("`{name}` cannot be set in a configuration file");
                return Err(refuse(at, &cause, "Give it on the command line."));
            }
            _ => {
                let near = nearest_names(name, TWINS.iter().map(|(twin, _)| *twin));
                let next_step = match value.get_ref() {
                    DeValue::Table(_) => "Remove the heading: all keys go at the top.".to_owned(),
                    _ => format!("Did you mean `{}`?", near[0]),
                };
                return Err(refuse(at, &format!("unknown key `{name:.80}`"), &next_step));
            }
        };
        let as_flags =
            as_flags(owner, name, flag, twin, value.get_ref(), folder).map_err(|why| {
                let next_step = format!("See --{name} in `caseharden {owner} --help`.");
                refuse(at, &format!("`{name}`: {why}"), &next_step)
            })?;

        let rivals = match name {
            "quiet" | "verbose" => &["quiet", "verbose"][..],
            "test" | "tests-from" => &["test", "tests-from"],
            "min-score" | "max-survivors" => &[name, "dry-run"],
            _ if twin == Twin::Exclusion => &[],
            _ => &[name],
        };
        let mut rivals = rivals.iter().filter_map(|rival| flag_of(command, rival));
        let applies = flag_of(command, name).is_some_and(|flag| !ruled_out.contains(&flag));
        // The key is about the files of a run, and would take `report` off standard output.
        let is_for_runs = (command, name) == ("report", "out");
        let is_for_other_generators = matches!(
            (command, name),
            ("compare" | "concern", "selector") | ("check", "test")
        );
        if applies && !is_for_runs && !is_for_other_generators && !rivals.any(is_given) {
            words.extend(as_flags);
        }
    }
    Ok(words)
}

fn read(file: &Path) -> Result<String> {
    let unreadable = |why: &dyn std::fmt::Display, next_step: &str| {
        Failure::usage(format!("cannot read {}: {why}", file.display()), next_step)
    };
    let mut bytes = Vec::new();
    File::open(file)
        .and_then(|it| it.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(&error, "Name a TOML file with --config."))?;
    if bytes.len() as u64 > MAX_BYTES {
        let next_step = "Shorten it: a glob can stand for many names.";
        return Err(unreadable(&"it is larger than 1 MB", next_step));
    }
    let text = decode_leniently(&bytes);
    if text.contains('\0') {
        return Err(unreadable(&"it is not plain text", "Save it as UTF-8."));
    }
    // TOML knows LF and CRLF, and no CR alone.
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// One key as the words of a command line, or what is wrong with its value.
fn as_flags(
    command: &str,
    name: &str,
    flag: &Arg,
    twin: Twin,
    value: &DeValue,
    folder: &Path,
) -> Result<Vec<OsString>, String> {
    let values = match (flag.get_action(), value) {
        (ArgAction::SetTrue, DeValue::Boolean(true)) => {
            return Ok(vec![format!("--{name}").into()]);
        }
        (ArgAction::SetTrue, DeValue::Boolean(false)) => return Ok(Vec::new()),
        (ArgAction::SetTrue, _) => return Err("give true or false".to_owned()),
        (ArgAction::Append, DeValue::Array(items)) => items.iter().map(|it| it.get_ref()).collect(),
        _ => vec![value],
    };
    let mut words = Vec::new();
    for value in values {
        let text = match value {
            DeValue::String(text) => text.to_string(),
            DeValue::Float(number) => number.as_str().to_owned(),
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
                .map_err(|error| error.to_string())?
                .to_string(),
            other => return Err(format!("give text or a number, not {}", other.type_str())),
        };
        let word = |value: &std::ffi::OsStr| {
            let mut word = OsString::from(format!("--{name}="));
            word.push(value);
            word
        };
        match (twin, flag.get_action()) {
            (Twin::Value | Twin::Exclusion, _) => words.push(word(text.as_ref())),
            (Twin::OutputPath, _) if !stays_inside(folder, Path::new(&text)) => {
                return Err(format!("{text} is outside the file's folder"));
            }
            (_, ArgAction::Append) => {
                let paths = std::env::split_paths(&text);
                words.extend(paths.map(|path| word(folder.join(path).as_os_str())));
            }
            _ => words.push(word(folder.join(text).as_os_str())),
        }
    }

    let command = ["caseharden", command].map(OsString::from);
    match definition().try_get_matches_from(command.iter().chain(&words)) {
        Ok(_) => Ok(words),
        Err(refusal) => {
            let message = refusal.to_string();
            let lines = message.lines().take_while(|line| !line.is_empty());
            let message = lines.map(str::trim).collect::<Vec<_>>().join(" ");
            Err(message.trim_start_matches("error: ").to_owned())
        }
    }
}

/// Neither by its spelling nor through a link.
fn stays_inside(folder: &Path, path: &Path) -> bool {
    let goes_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    let target = folder.join(path);
    let existing = target.ancestors().find(|it| it.symlink_metadata().is_ok());
    let real = existing.and_then(|it| dunce::canonicalize(it).ok());
    path.components().all(goes_down)
        && real
            .zip(dunce::canonicalize(folder).ok())
            .is_some_and(|(real, folder)| real.starts_with(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_names_every_key() {
        let manual = include_str!("../../docs/configuration.md");
        for (key, _) in TWINS {
            assert!(manual.contains(&format!("`{key}`")), "{key}");
        }
    }
}
