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

/// `File.java:[12,5] text` from the compiler plugin, `File.java:12:5: text` from Checkstyle, or
/// the file alone from a formatter.
static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:\* )?(.+?\.java)(?::\[(\d+)(?:,\d+)?\]|:(\d+)(?::\d+)?:|:|$)\s*(.*)$")
        .expect("the pattern is valid")
});

/// The problems that the failing goal found. `locate` gives the file behind a printed path.
pub fn source_problems(log: &str, locate: &dyn Fn(&Path) -> Option<PathBuf>) -> Vec<SourceProblem> {
    let failing_goal = log.rfind("[INFO] --- ").map_or(log, |start| &log[start..]);
    let errors = problems_at(failing_goal, &["ERROR"], locate);
    if errors.iter().any(|problem| problem.line > 0) {
        return errors;
    }
    // Under -Werror, and in a strict style check, the causes are printed as warnings.
    let warnings = problems_at(failing_goal, &["WARN", "WARNING"], locate);
    if warnings.is_empty() {
        errors
    } else {
        warnings
    }
}

fn problems_at(
    log: &str,
    levels: &[&str],
    locate: &dyn Fn(&Path) -> Option<PathBuf>,
) -> Vec<SourceProblem> {
    let mut problems: Vec<SourceProblem> = Vec::new();
    let mut lines = log.lines().map(split_level).peekable();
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
            // Maven prints each problem a second time in its summary.
            let same_place =
                |known: &SourceProblem| known.file == problem.file && known.line == problem.line;
            if !problems.iter().any(same_place) {
                problems.push(problem);
            }
        }
    }
    problems
}

fn location(text: &str, locate: &dyn Fn(&Path) -> Option<PathBuf>) -> Option<SourceProblem> {
    let parts = LOCATION.captures(text.trim()).ok()??;
    let line = parts.get(2).or(parts.get(3));
    let message = match &parts[4] {
        "" => "the build's style check refuses this file",
        message => message,
    };
    Some(SourceProblem {
        file: locate(Path::new(&parts[1]))?,
        line: line.and_then(|it| it.as_str().parse().ok()).unwrap_or(0),
        message: message.to_string(),
    })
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

/// `("ERROR", " text")` for `[ERROR]  text`. A line that continues another has no level.
fn split_level(line: &str) -> (&str, &str) {
    line.strip_prefix('[')
        .and_then(|rest| rest.split_once("] ").or(rest.split_once(']')))
        .filter(|(level, _)| level.bytes().all(|byte| byte.is_ascii_uppercase()))
        .unwrap_or(("", line))
}

/// Maven's own account of the failure without its stock advice, or else the end of the output.
pub fn tail(log: &str) -> String {
    const ADVICE: [&str; 2] = ["To see the full stack trace", "Re-run Maven using"];
    let summary = log
        .rfind("BUILD FAILURE")
        .map_or(log, |start| &log[start..]);
    let mut lines: Vec<_> = summary
        .lines()
        .map(split_level)
        .skip_while(|(level, _)| !matches!(*level, "ERROR" | "FATAL"))
        .map(|(_, text)| text)
        .take_while(|text| !ADVICE.iter().any(|advice| text.starts_with(advice)))
        .map(|text| text.split("-> [Help").next().unwrap_or(text).trim_end())
        .filter(|text| !text.is_empty())
        .take(TAIL_LINES)
        .collect();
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

#[cfg(test)]
mod tests {
    use super::*;

    fn problems(log: &str) -> Vec<String> {
        let locate = |path: &Path| Some(path.to_path_buf());
        let shown =
            |it: &SourceProblem| format!("{}:{} {}", it.file.display(), it.line, it.message);
        source_problems(log, &locate).iter().map(shown).collect()
    }

    #[test]
    fn a_compiler_error_comes_once_with_its_details() {
        let log = "[WARNING] /é p/A.java:[1,1] deprecated\r\n\
            [ERROR] /é p/A.java:[12,5] cannot find symbol\r\n  symbol:   class B\r\n\
            [INFO] 1 error\r\n\
            [ERROR] /é p/A.java:[12,5] cannot find symbol\r\n[ERROR]   symbol:   class B\r\n";
        assert_eq!(
            problems(log),
            ["/é p/A.java:12 cannot find symbol; symbol: class B"]
        );
    }

    #[test]
    fn warnings_count_only_in_the_goal_that_failed_on_them() {
        let log = "[WARNING] /p/Main.java:[3,1] unchecked\n[INFO] --- compiler:testCompile ---\n\
            [WARNING] /p/A.java:[7,9] redundant cast\n\
            [ERROR] /p/A.java: warnings found and -Werror specified\n";
        assert_eq!(problems(log), ["/p/A.java:7 redundant cast"]);
    }

    #[test]
    fn both_of_checkstyles_forms_are_read() {
        let log = "[ERROR] /p/A.java:4:17: Magic number. [MagicNumber]\n\
            [ERROR] src/B.java:[9] (sizes) LineLength: Too long.\n";
        assert_eq!(
            problems(log),
            [
                "/p/A.java:4 Magic number. [MagicNumber]",
                "src/B.java:9 (sizes) LineLength: Too long."
            ]
        );
    }

    #[test]
    fn a_formatters_diff_gives_the_lines_that_it_would_change() {
        let log = "[ERROR]     src/A.java\n[ERROR]         @@ -10,5 +10,5 @@\n\
            [ERROR]          a\n[ERROR]         -b\n[ERROR]         +B\n\
            [ERROR]          c\n[ERROR]         -d\n[ERROR] Run 'mvn spotless:apply'\n";
        let places: Vec<_> = problems(log)
            .iter()
            .map(|it| it[..13].to_string())
            .collect();
        assert_eq!(places, ["src/A.java:11", "src/A.java:13"]);
    }

    #[test]
    fn the_tail_is_the_failure_without_the_advice() {
        let log = "[ERROR] early\n[INFO] BUILD FAILURE\n[INFO] ---\n\
            [ERROR] Failed to execute goal x -> [Help 1]\n[ERROR] \n\
            [ERROR] To see the full stack trace of the errors, re-run\n[ERROR] more advice\n";
        assert_eq!(tail(log), "Failed to execute goal x");
        assert_eq!(
            tail("Error: JAVA_HOME is wrong\n"),
            "Error: JAVA_HOME is wrong"
        );
    }
}
