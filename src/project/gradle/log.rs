//! Reads from the output of a failed run of Gradle what went wrong, and where.

use crate::project::building::log::{self, Locate, SourceProblem, tail_of};

const ACCOUNT: &str = "* What went wrong:";

/// The path of the first task that failed.
pub fn failed_task(log: &str) -> Option<&str> {
    let mut tasks = log.lines().filter_map(|line| line.strip_prefix("> Task "));
    tasks.find_map(|it| it.trim_end().strip_suffix(" FAILED"))
}

/// Whether a wrapper could not fetch its Gradle.
pub fn is_failed_download(log: &str) -> bool {
    log.contains("at org.gradle.wrapper.") && log.contains("Downloading ") && !log.contains(ACCOUNT)
}

/// The problems that the first task to fail found.
pub fn source_problems(log: &str, locate: Locate) -> Vec<SourceProblem> {
    let heading = failed_task(log).map(|task| format!("> Task {task}"));
    let mut lines: Vec<(&str, String)> = Vec::new();
    let mut in_other_task = false;
    for line in log.lines() {
        if line.starts_with("> Task ") {
            let own = heading.as_ref().and_then(|it| line.strip_prefix(it));
            in_other_task = !own.is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
        } else if line.starts_with(ACCOUNT) {
            in_other_task = false;
        } else if line.trim() == "^" {
            // Together with the line of source that it points into.
            lines.pop_if(|(level, _)| level.is_empty());
        } else if !in_other_task {
            lines.push(with_level(line));
        }
    }
    let lines: Vec<_> = lines
        .iter()
        .map(|(level, text)| (*level, &**text))
        .collect();
    log::source_problems(&lines, locate)
}

fn with_level(line: &str) -> (&'static str, String) {
    let ant = line.strip_prefix("[ant:checkstyle] ").unwrap_or(line);
    let prefixes = [("[ERROR] ", "ERROR"), ("[WARN] ", "WARN"), ("e: ", "ERROR")];
    for (prefix, level) in prefixes {
        if let Some(text) = ant.strip_prefix(prefix) {
            return (level, text.to_owned());
        }
    }
    for (infix, level) in [(": error: ", "ERROR"), (": warning: ", "WARN")] {
        if line.contains(infix) {
            return (level, line.replacen(infix, ": ", 1));
        }
    }
    // A formatter names a file on a line of its own.
    let level = if line.trim_end().ends_with(".java") {
        "ERROR"
    } else {
        ""
    };
    (level, line.to_owned())
}

/// Gradle's own account of the failure without its stock advice, or else the end of the output.
pub fn tail(log: &str) -> String {
    let account = log.split_once(ACCOUNT).map_or("", |(_, account)| account);
    let script = log
        .split_once("* Where:")
        .and_then(|(_, rest)| rest.trim_start().lines().next());
    let lines = account
        .lines()
        .take_while(|line| !line.starts_with("* Try:"));
    let thrown = log
        .lines()
        .filter(|line| line.starts_with("Exception in thread"));
    let lines = lines.chain(script).chain(thrown).map(str::trim_end);
    tail_of(lines.filter(|line| !line.is_empty()), log)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn problems(log: &str) -> Vec<String> {
        let locate = |path: &Path| Some(path.to_path_buf());
        let shown =
            |it: &SourceProblem| format!("{}:{} {}", it.file.display(), it.line, it.message);
        source_problems(log, &locate).iter().map(shown).collect()
    }

    #[test]
    fn a_compiler_error_comes_once_without_its_line_of_source() {
        let error = "/é p/A.java:12: error: cannot find symbol\r\n    missing();\r\n    ^\r\n  symbol:   method missing()\r\n";
        let log = format!(
            "> Task :a:compileTestJava FAILED\r\n{error}1 error\r\n* What went wrong:\r\n> Compilation failed\r\n  {error}"
        );
        assert_eq!(failed_task(&log), Some(":a:compileTestJava"));
        assert_eq!(
            problems(&log),
            ["/é p/A.java:12 cannot find symbol; symbol: method missing()"]
        );
    }

    #[test]
    fn warnings_count_only_in_the_task_that_failed_on_them() {
        let log = "> Task :compileJava\n/p/Main.java:3: warning: [cast] old\n\
            > Task :compileTestJava\n/p/A.java:7: warning: [cast] redundant\n\
            error: warnings found and -Werror specified\n> Task :compileTestJava FAILED\n";
        assert_eq!(problems(log), ["/p/A.java:7 [cast] redundant"]);
    }

    #[test]
    fn checkstyle_kotlin_and_spotless_are_read() {
        let log = "[ant:checkstyle] [ERROR] /p/A.java:4:17: Magic number. [MagicNumber]\n\
            e: file:///p/B.kt:9:5 Unresolved reference\n\
            > The following files had format violations:\n      src/C.java\n          @@ -10,2 +10,2 @@\n           a\n          -b\n          +B\n";
        assert_eq!(
            problems(log),
            [
                "/p/A.java:4 Magic number. [MagicNumber]",
                "/p/B.kt:9 Unresolved reference",
                "src/C.java:11 the build's formatter would write this differently"
            ]
        );
    }

    #[test]
    fn the_tail_is_the_failure_and_its_place_without_the_advice() {
        let log = "noise\n* Where:\nBuild file 'b' line: 3\n\n* What went wrong:\nA problem.\n> Cause\n\n* Try:\n> Run with\n";
        assert_eq!(tail(log), "A problem.\n> Cause\nBuild file 'b' line: 3");
        assert_eq!(tail("JAVA_HOME is wrong\n"), "JAVA_HOME is wrong");
    }
}
