//! How proposals, mutants, figures and commands look, wherever they are shown.

use std::path::Path;

use super::flags::Place;
use super::screen::{BAD, BOLD, DIM, GOOD, ID, PLAIN, Screen};
use crate::bytecode::descriptor;
use crate::report::{MutantEntry, MutantVerdict, Proposal, Report, simple_name};

const MAX_CODE_WIDTH: usize = 110;
/// How much of a long line is shown before the place where the fault is.
const CONTEXT_BEFORE_FAULT: usize = 30;

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn duration(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    match whole {
        ..10 if seconds.fract() > 0.0 => format!("{seconds:.1}s"),
        ..60 => format!("{whole}s"),
        60..3600 => format!("{}m {:02}s", whole / 60, whole % 60),
        _ => format!("{}h {:02}m", whole / 3600, whole / 60 % 60),
    }
}

/// A path as short as the current folder allows.
pub fn from_here(path: &Path) -> String {
    let here = std::env::current_dir().and_then(dunce::canonicalize);
    let short = here.ok().and_then(|here| path.strip_prefix(here).ok());
    short.unwrap_or(path).display().to_string()
}

pub fn location(mutant: &MutantEntry) -> String {
    let line = mutant.diff.as_ref().map_or(mutant.line, |diff| diff.line);
    format!("{}:{line}", mutant.file_name())
}

pub fn method(mutant: &MutantEntry) -> String {
    let class = simple_name(&mutant.class);
    match mutant.method.as_str() {
        "<init>" => format!("new {class}"),
        method => format!("{class}.{method}"),
    }
}

/// With the types of its parameters, which tell overloads apart.
pub fn signature(mutant: &MutantEntry) -> String {
    let parameters = descriptor::parameters(&mutant.descriptor).unwrap_or_default();
    let names: Vec<String> = parameters.into_iter().map(type_name).collect();
    format!("{}({})", method(mutant), names.join(", "))
}

fn type_name(descriptor: &str) -> String {
    let element = descriptor.trim_start_matches('[');
    let name = match element {
        "Z" => "boolean",
        "B" => "byte",
        "C" => "char",
        "S" => "short",
        "I" => "int",
        "J" => "long",
        "F" => "float",
        "D" => "double",
        _ => {
            let class = descriptor::class_name(element).unwrap_or(element);
            class.rsplit('/').next().unwrap_or(class)
        }
    };
    name.to_owned() + &"[]".repeat(descriptor.len() - element.len())
}

pub fn verdict(mutant: &MutantEntry) -> String {
    match mutant.verdict {
        MutantVerdict::Killed => "killed".to_owned(),
        MutantVerdict::TimedOut => "timed out".to_owned(),
        MutantVerdict::Survived => format!("survived {}", count(mutant.tests_covering, "test")),
        MutantVerdict::Uncovered => "uncovered".to_owned(),
        MutantVerdict::Unjudged => "unjudged".to_owned(),
        MutantVerdict::NotRun => "not run".to_owned(),
    }
}

/// Finishes a line that is `column` characters long with the fault, as two lines of a diff.
pub fn fault(screen: &mut Screen, column: usize, mutant: &MutantEntry) {
    let Some(diff) = &mutant.diff else {
        screen.line(PLAIN, &mutant.description);
        return;
    };
    let pairs = diff.before.chars().zip(diff.after.chars());
    let same = pairs.take_while(|(old, new)| old == new).count();
    let start = match same + CONTEXT_BEFORE_FAULT > MAX_CODE_WIDTH {
        true => same - CONTEXT_BEFORE_FAULT,
        false => 0,
    };
    let excerpt = |code: &str| {
        let mut rest = code.chars().skip(start);
        let shown: String = rest.by_ref().take(MAX_CODE_WIDTH).collect();
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        format!("{}{shown}{}", dots(start > 0), dots(rest.next().is_some()))
    };
    screen
        .line(BAD, format!("- {}", excerpt(&diff.before)))
        .text(" ".repeat(column))
        .line(GOOD, format!("+ {}", excerpt(&diff.after)).trim_end());
}

pub fn proposal_heading(screen: &mut Screen, proposal: &Proposal) {
    screen.put(ID, &proposal.id).text("  ");
    screen.put(BOLD, proposal.test_name());
    if let Some(from) = &proposal.from {
        screen.put(DIM, format!("   from {from}"));
    }
    screen.end();
}

/// The first `most` faults that a proposal catches.
pub fn proof(screen: &mut Screen, report: &Report, proposal: &Proposal, most: usize) {
    let caught: Vec<_> = report.proof(proposal).take(most).collect();
    let widths = caught.iter().map(|it| location(it).chars().count());
    let width = widths.max().unwrap_or(0);
    for mutant in caught {
        let start = format!("  catches  {:width$}   ", location(mutant));
        fault(screen.text(&start), start.chars().count(), mutant);
    }
    if proposal.kills.len() > most {
        screen.line(DIM, format!("  and {} more", proposal.kills.len() - most));
    }
}

/// The test's text and its whole proof.
pub fn proposal_in_full(screen: &mut Screen, report: &Report, proposal: &Proposal) {
    proposal_heading(screen, proposal);
    screen.line(DIM, &proposal.file).end();
    screen.lines(PLAIN, "    ", &proposal.addition.text).end();
    proof(screen, report, proposal, usize::MAX);
}

/// Spells commands so that they work when typed in the current folder.
pub struct NextCommand {
    program: String,
    flags: String,
}

impl NextCommand {
    pub fn new(place: &Place, root: &Path, run: Option<&str>) -> Self {
        let found_from_here = crate::project::find_root(&Default::default()).ok();
        let mut flags = String::new();
        if place.example {
            flags += " --example";
        } else if found_from_here.as_deref() != Some(root) {
            flags += &format!(" -C {}", quoted(&from_here(root)));
        }
        if let Some(run) = run {
            flags += &format!(" --run {}", quoted(run));
        }
        let program = std::env::args_os().next().unwrap_or("caseharden".into());
        Self {
            program: quoted(&program.to_string_lossy()),
            flags,
        }
    }

    pub fn with(&self, words: &str) -> String {
        format!("{} {words}{}", self.program, self.flags)
    }

    /// Commands, each with what it is for.
    pub fn offer(&self, screen: &mut Screen, commands: &[(&str, &str)]) {
        let widths = commands.iter().map(|(it, _)| self.with(it).chars().count());
        let width = widths.max().unwrap_or(0);
        screen.end().line(BOLD, "Next");
        for (words, purpose) in commands {
            screen.text(format!("  {:width$}", self.with(words)));
            screen.line(DIM, format!("   # {purpose}"));
        }
    }
}

fn quoted(word: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "/._-+:@".contains(it);
    if word.chars().all(is_plain) {
        word.to_owned()
    } else if cfg!(windows) {
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
