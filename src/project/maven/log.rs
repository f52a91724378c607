//! Reads from the output of a failed run of Maven what went wrong, and where.

use crate::project::building::log::{self, Locate, SourceProblem, tail_of};

/// The problems that the failing goal found.
pub fn source_problems(log: &str, locate: Locate) -> Vec<SourceProblem> {
    let failing_goal = log.rfind("[INFO] --- ").map_or(log, |start| &log[start..]);
    let lines: Vec<_> = failing_goal.lines().map(split_level).collect();
    log::source_problems(&lines, locate)
}

/// The first error which says that the JDK is too old or too new for the build.
pub fn line_that_blames_the_jdk(log: &str) -> Option<&str> {
    // In the words of javac, of the JVM and of the enforcer plugin.
    const SIGNS: [&str; 8] = [
        "invalid target release",
        "invalid source release",
        "error: release version",
        "is no longer supported. Use",
        "invalid flag: --release",
        "class file has wrong version",
        "compiled by a more recent version of the Java Runtime",
        "Detected JDK",
    ];
    let errors = log
        .lines()
        .map(split_level)
        .filter(|(level, _)| *level != "INFO");
    let mut texts = errors.map(|(_, text)| text.trim());
    texts.find(|text| SIGNS.iter().any(|sign| text.contains(sign)))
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
    let lines = summary
        .lines()
        .map(split_level)
        .skip_while(|(level, _)| !matches!(*level, "ERROR" | "FATAL"))
        .map(|(_, text)| text)
        .filter(|text| !text.starts_with("\tat "))
        .take_while(|text| !ADVICE.iter().any(|advice| text.starts_with(advice)))
        .map(|text| text.split("-> [Help").next().unwrap_or(text).trim_end())
        .filter(|text| !text.is_empty());
    tail_of(lines, log)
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
    fn a_jdk_of_the_wrong_age_is_told_from_a_mere_warning_about_it() {
        let obsolete = "[WARNING] source value 8 is obsolete and will be removed\n";
        let refused = "[ERROR] Source option 5 is no longer supported. Use 7 or later.\n";
        assert_eq!(line_that_blames_the_jdk(obsolete), None);
        let both = format!("{obsolete}{refused}");
        assert!(
            line_that_blames_the_jdk(&both).is_some_and(|it| it.starts_with("Source option 5"))
        );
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
    fn kotlins_errors_are_read() {
        let log = "[ERROR] /p/A.kt: (7, 9) Unresolved reference: x\n\
            [ERROR] file:///caf%C3%A9%20+%20a=b/B.kt:14:39 Syntax error\n";
        assert_eq!(
            problems(log),
            [
                "/p/A.kt:7 Unresolved reference: x",
                "/café + a=b/B.kt:14 Syntax error"
            ]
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
