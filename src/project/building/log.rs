//! Reads from a failed build's output what went wrong, and where.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use fancy_regex::Regex;

/// A complaint of javac's or of a style check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceProblem {
    pub file: PathBuf,
    /// From 1; 0 when the complaint is about the whole file.
    pub line: u32,
    pub message: String,
}

const TAIL_LINES: usize = 20;
const LONGEST_LINE: usize = 600;

/// `File.java:[12,5] text` from Maven, `File.java:12:5: text` or the like from a compiler or
/// Checkstyle, `File.kt: (12, 5) text` from Kotlin, or the file alone from a formatter.
static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:\* )?(.+?\.(?:java|kt|groovy|scala))(?::\[(\d+)(?:,\d+)?\]|: ?\(?(\d+)(?::\d+|, \d+\))?[: ]|:|$)\s*(.*)$")
        .expect("the pattern is valid")
});

/// Gives the file behind a printed path.
pub type Locate<'a> = &'a dyn Fn(&Path) -> Option<PathBuf>;

/// From lines that each have a level, such as `ERROR`, or none where they continue another.
pub fn source_problems(lines: &[(&str, &str)], locate: Locate) -> Vec<SourceProblem> {
    let errors = problems_at(lines, &["ERROR"], locate);
    if errors.iter().any(|problem| problem.line > 0) {
        return errors;
    }
    // Under -Werror, and in a strict style check, the causes are printed as warnings.
    let warnings = problems_at(lines, &["WARN", "WARNING"], locate);
    if warnings.is_empty() {
        errors
    } else {
        warnings
    }
}

fn problems_at(lines: &[(&str, &str)], levels: &[&str], locate: Locate) -> Vec<SourceProblem> {
    let mut problems: Vec<SourceProblem> = Vec::new();
    let mut lines = lines.iter().copied().peekable();
    while let Some((level, text)) = lines.next() {
        let found = levels.contains(&level).then(|| location(text, locate));
        let Some(mut problem) = found.flatten() else {
            continue;
        };
        let mut details = Vec::new();
        while let Some((_, detail)) =
            lines.next_if(|(_, text)| text.starts_with("  ") && location(text, locate).is_none())
        {
            details.push(detail);
        }
        let mut found = misformatted_lines(&problem.file, &details);
        if found.is_empty() {
            for detail in details {
                let words: Vec<_> = detail.split_whitespace().collect();
                problem.message.push_str(&format!("; {}", words.join(" ")));
            }
            found.push(problem);
        }
        for problem in found {
            // A build tool prints each problem a second time in its summary.
            let same_place =
                |known: &SourceProblem| known.file == problem.file && known.line == problem.line;
            if !problems.iter().any(same_place) {
                problems.push(problem);
            }
        }
    }
    problems
}

fn location(text: &str, locate: Locate) -> Option<SourceProblem> {
    let parts = LOCATION.captures(text.trim()).ok()??;
    let line = parts.get(2).or(parts.get(3));
    let message = match &parts[4] {
        "" => "the build's style check refuses this file",
        message => message,
    };
    Some(SourceProblem {
        file: locate(&path_in(&parts[1]))?,
        line: line.and_then(|it| it.as_str().parse().ok()).unwrap_or(0),
        message: message.to_string(),
    })
}

/// Kotlin prints a path as a URL.
fn path_in(printed: &str) -> PathBuf {
    let Some(url) = printed.strip_prefix("file://") else {
        return printed.into();
    };
    let query = format!("={}", url.replace('+', "%2B").replace('&', "%26"));
    let path = String::from_iter(form_urlencoded::parse(query.as_bytes()).map(|(_, it)| it));
    let has_drive = cfg!(windows) && path.get(2..3) == Some(":");
    path[usize::from(has_drive && path.starts_with('/'))..].into()
}

/// The first line of each run of changes in the diff that Spotless prints below a file's name.
fn misformatted_lines(file: &Path, diff: &[&str]) -> Vec<SourceProblem> {
    let mut problems = Vec::new();
    let mut margin = None;
    let mut line = 0_u32;
    let mut in_change = false;
    for text in diff {
        if let Some((before, hunk)) = text.split_once("@@ -") {
            let start = hunk.split([',', ' ']).next().unwrap_or_default();
            (margin, line, in_change) = (Some(before.len()), start.parse().unwrap_or(0), false);
            continue;
        }
        let sign = margin.and_then(|margin| text.as_bytes().get(margin).copied());
        let is_change = matches!(sign, Some(b'-' | b'+'));
        if is_change && !in_change {
            problems.push(SourceProblem {
                file: file.to_path_buf(),
                line,
                message: "the build's formatter would write this differently".to_string(),
            });
        }
        in_change = is_change;
        line = line.saturating_add(u32::from(sign != Some(b'+')));
    }
    problems
}

/// The start of a tool's own `account` of a failure or, if it gave none, the end of its output.
pub fn tail_of<'a>(account: impl IntoIterator<Item = &'a str>, log: &'a str) -> String {
    let mut lines: Vec<_> = account.into_iter().take(TAIL_LINES).collect();
    if lines.is_empty() {
        lines = log.trim_end().lines().rev().take(TAIL_LINES).collect();
        lines.reverse();
    }
    let shortened = lines
        .iter()
        .map(|line| match line.char_indices().nth(LONGEST_LINE) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line.to_string(),
        });
    shortened.collect::<Vec<_>>().join("\n")
}
