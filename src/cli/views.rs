//! How proposals, mutants, figures and commands look, wherever they are shown.

use std::path::Path;

use super::flags::Place;
use super::screen::{BAD, BOLD, DIM, GOOD, ID, PLAIN, Screen};
use super::{compare_summary, coverage_views, model_views};
use crate::bytecode::{method_label, signature_label};
use crate::mutants::OperatorSet;
use crate::report::{MutantEntry, MutantVerdict, Proposal, ReachTest, Report};
use crate::syntax;

pub const MAX_CODE_WIDTH: usize = 110;
/// How much of a long line is shown before the place where the fault is.
const CONTEXT_BEFORE_FAULT: usize = 30;
const COVERING_TESTS_SHOWN: usize = 15;

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Rounded down, so that a score never seems to reach a bar that it misses.
pub fn percent(score: f64) -> String {
    let tenths = (score * 100.0).round() as u64 / 10;
    format!("{}.{}%", tenths / 10, tenths % 10)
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
    format!("{}:{}", mutant.file_name(), mutant.source_line())
}

pub fn signature(mutant: &MutantEntry) -> String {
    signature_label(&mutant.class, &mutant.method, &mutant.descriptor)
}

pub fn verdict(mutant: &MutantEntry) -> String {
    match mutant.verdict {
        MutantVerdict::Survived => format!("survived {}", count(mutant.tests_covering, "test")),
        other => other.name().to_owned(),
    }
}

/// Finishes a line that is `column` characters long with the fault, as two lines of a diff.
pub fn fault(screen: &mut Screen, column: usize, mutant: &MutantEntry) {
    let Some(diff) = &mutant.diff else {
        screen.line(PLAIN, &mutant.description);
        return;
    };
    let (before, after) = excerpts(&diff.before, &diff.after);
    screen
        .line(BAD, format!("- {before}"))
        .text(" ".repeat(column))
        .line(GOOD, format!("+ {after}").trim_end());
}

/// Both lines as far as they fit, with the beginning and the end of the change in view.
fn excerpts(before: &str, after: &str) -> (String, String) {
    let (before, after): (Vec<char>, Vec<char>) =
        (before.chars().collect(), after.chars().collect());
    let same_start = (before.iter().zip(&after))
        .take_while(|(old, new)| old == new)
        .count();
    let ends = (before[same_start..].iter().rev()).zip(after[same_start..].iter().rev());
    let same_end = ends.take_while(|(old, new)| old == new).count();
    let longest = before.len().max(after.len());
    let start = match longest.min(longest - same_end + CONTEXT_BEFORE_FAULT) > MAX_CODE_WIDTH {
        true => same_start.saturating_sub(CONTEXT_BEFORE_FAULT),
        false => 0,
    };
    let excerpt = |code: &[char]| {
        let part = |from: usize, to: usize| String::from_iter(&code[from..to.min(code.len())]);
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        let (change_end, half) = (code.len() - same_end, MAX_CODE_WIDTH / 2);
        let end = (start + MAX_CODE_WIDTH).max(change_end);
        let shown = match end > start + MAX_CODE_WIDTH {
            true => format!("{}…{}", part(start, start + half), part(end - half, end)),
            false => part(start, end),
        };
        format!("{}{shown}{}", dots(start > 0), dots(end < code.len()))
    };
    (excerpt(&before), excerpt(&after))
}

/// The fault, the test that killed it with its failure, and the tests that cover it.
pub fn mutant_in_full(screen: &mut Screen, mutant: &MutantEntry, covering: &[&ReachTest]) {
    screen
        .put(ID, &mutant.id)
        .put(BOLD, format!("  {}", signature(mutant)))
        .line(PLAIN, format!("   {}", verdict(mutant)))
        .line(DIM, format!("{}:{}", mutant.file, mutant.line))
        .end();
    fault(screen.text("    "), 4, mutant);
    screen.end().line(
        PLAIN,
        format!("{}: {}", mutant.operator, mutant.description),
    );
    if mutant.adopted {
        screen.line(PLAIN, "The verdict is PIT's, from --baseline-report.");
    }
    if let Some(reason) = &mutant.silence_reason {
        screen.line(PLAIN, format!("Silenced: {reason}"));
    }
    if let Some(killer) = &mutant.killed_by {
        screen.end().line(
            BOLD,
            format!("Killed by {}", method_label(&killer.class, &killer.method)),
        );
        if let Some(failure) = &killer.failure {
            screen.lines(PLAIN, "  ", failure.headline());
            for frame in &failure.trace {
                screen.line(DIM, format!("    at {frame}"));
            }
        }
    }
    covering_tests(screen, covering);
}

fn covering_tests(screen: &mut Screen, tests: &[&ReachTest]) {
    if tests.is_empty() {
        return;
    }
    screen
        .end()
        .line(BOLD, format!("Covered by {}", count(tests.len(), "test")));
    let mut methods = tests.chunk_by(|a, b| (&a.class, &a.method) == (&b.class, &b.method));
    for rows in methods.by_ref().take(COVERING_TESTS_SHOWN) {
        screen.text(format!(
            "  {}",
            method_label(&rows[0].class, &rows[0].method)
        ));
        if rows.len() > 1 {
            screen.put(DIM, format!("  {} rows", rows.len()));
        }
        screen.end();
    }
    let rest: usize = methods.map(<[_]>::len).sum();
    if rest > 0 {
        screen.line(DIM, format!("  and {rest} more, which `show --json` names"));
    }
}

/// The `improve` that aims at the same mutants as this run did.
pub fn improve(report: &Report) -> String {
    let settings = &report.settings;
    let is_default =
        settings.operators.is_empty() || settings.operators == OperatorSet::default().names();
    let operators = Vec::from_iter((!is_default).then(|| {
        OperatorSet::group_of(&settings.operators)
            .map_or_else(|| settings.operators.join(","), str::to_owned)
    }));
    let flags = [
        ("module", &settings.module),
        ("class", &settings.class),
        ("test", &settings.test),
        ("tests-from", &settings.tests_from),
        ("since", &Vec::from_iter(settings.since.clone())),
        ("operators", &operators),
    ];
    let words = flags.iter().flat_map(|(flag, values)| {
        values
            .iter()
            .map(move |it| format!(" --{flag} {}", quoted(it)))
    });
    format!("improve{}", words.collect::<String>())
}

pub fn proposal_heading(screen: &mut Screen, proposal: &Proposal) {
    screen.put(ID, &proposal.id).text("  ");
    screen.put(BOLD, proposal.test_name());
    if proposal.addition.place.is_in_test() {
        screen.put(DIM, "   gains assertions");
    } else if let Some(from) = &proposal.from {
        screen.put(DIM, format!("   from {from}"));
    }
    screen.end();
}

/// The first `most` faults that a proposal catches, or lines that it covers.
pub fn proof(screen: &mut Screen, report: &Report, proposal: &Proposal, most: usize) {
    coverage_views::proof(screen, proposal, most);
    let caught: Vec<_> = report.proof(proposal).take(most).collect();
    let widths = caught.iter().map(|it| location(it).chars().count());
    let width = widths.max().unwrap_or(0);
    for mutant in caught {
        let start = format!("  catches  {:width$}   ", location(mutant));
        fault(screen.text(&start), start.chars().count(), mutant);
        model_views::opinion(screen, report, &mutant.id);
    }
    if proposal.kills.len() > most {
        screen.line(DIM, format!("  and {} more", proposal.kills.len() - most));
    }
}

/// The test's text and its whole proof.
pub fn proposal_in_full(screen: &mut Screen, report: &Report, proposal: &Proposal) {
    proposal_heading(screen, proposal);
    test_text(screen, proposal);
    proof(screen, report, proposal, usize::MAX);
    if let Some(difference) = &proposal.difference {
        compare_summary::difference_in_full(screen, difference);
    }
}

/// With its file, and with the statement before it if it joins a test.
pub fn test_text(screen: &mut Screen, proposal: &Proposal) {
    screen.line(DIM, &proposal.file).end();
    let mut margin = "    ";
    if let syntax::Place::InTest { follows, .. } = &proposal.addition.place {
        screen.lines(DIM, margin, follows);
        margin = "  + ";
    }
    screen.lines(PLAIN, margin, &proposal.addition.text).end();
}

/// Spells commands so that they work when typed in the current folder.
pub struct NextCommand {
    program: String,
    flags: String,
    /// The flag that only review commands take.
    run: String,
}

impl NextCommand {
    pub fn new(place: &Place, root: &Path, run: Option<&str>) -> Self {
        let found_from_here = crate::project::find_root(&Default::default()).ok();
        let mut flags = String::new();
        if place.example {
            flags += " --example";
        } else if found_from_here.as_deref() != Some(root) && !from_here(root).is_empty() {
            flags += &format!(" -C {}", quoted(&from_here(root)));
        }
        let run = run.map_or_else(String::new, |run| format!(" --run {}", quoted(run)));
        let program = std::env::args_os().next().unwrap_or("caseharden".into());
        Self {
            program: quoted(&program.to_string_lossy()),
            flags,
            run,
        }
    }

    pub fn with(&self, words: &str) -> String {
        let starts_a_run = words.starts_with("improve") || words.starts_with("mutate");
        let run = if starts_a_run { "" } else { &self.run };
        format!("{} {words}{}{run}", self.program, self.flags)
    }

    /// Commands, each with what it is for.
    pub fn offer(&self, screen: &mut Screen, commands: &[(&str, &str)]) {
        let widths = commands.iter().map(|(it, _)| self.with(it).chars().count());
        let width = widths.filter(|it| *it < MAX_CODE_WIDTH).max().unwrap_or(0);
        screen.end().line(BOLD, "Next");
        for (words, purpose) in commands {
            screen.text(format!("  {:width$}", self.with(words)));
            screen.line(DIM, format!("   # {purpose}"));
        }
    }
}

pub fn quoted(word: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "/._-+:@".contains(it);
    if word.chars().all(is_plain) {
        word.to_owned()
    } else if cfg!(windows) {
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_cut_around_its_change() {
        for (head, middle, tail) in [
            (0, 0, 300),
            (79, 0, 300),
            (300, 0, 0),
            (70, 300, 9),
            (5, 300, 300),
        ] {
            let (head, middle, tail) = ("h".repeat(head), "m".repeat(middle), "t".repeat(tail));
            let line = |open, close| format!("{head}{open}{middle}{close}{tail}");
            let (before, after) = excerpts(&line("<", ">"), &line("!(", ") // always"));
            assert!(before.contains('<') && before.contains('>'), "{before}");
            assert!(
                after.contains("!(") && after.contains(") // always"),
                "{after}"
            );
            assert!(after.chars().count() <= MAX_CODE_WIDTH + 3, "{after}");
        }
    }
}
