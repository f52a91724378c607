//! What stands in the way of a run, or of a part of it, and what the user can do about each.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use crate::failure::{Failure, FailureKind};
use crate::pipeline::{Agreement, Settings};
use crate::project::{Module, Project, test_libraries};
use crate::report::SetAsideTest;

const NAMES_SHOWN: usize = 5;
const LONGEST_REASON: usize = 200;

#[derive(Serialize)]
pub struct Obstacle {
    pub module: Option<String>,
    pub cause: String,
    pub remedy: String,
    /// Otherwise a run goes on, without some tests or some code.
    pub stops_a_run: bool,
}

pub struct Obstacles(pub Vec<Obstacle>);

impl Obstacles {
    /// Those that show without a test being run.
    pub fn of_the_model(project: &Project, settings: &Settings) -> Self {
        let mut obstacles = Self(Vec::new());
        let has_tests = |module: &&Module| {
            let mut module = (*module).clone();
            settings.allow.admit_tests_run_elsewhere(&mut module);
            !module.tests.classes.is_empty()
        };
        let tested = Vec::from_iter(project.modules.iter().filter(has_tests));
        let write_a_test = "Write a JUnit or TestNG test in a class that the build would run, such as one named …Test.";
        if tested.is_empty() {
            obstacles.add_fatal("there are no tests to start from", write_a_test);
        } else if (tested.iter()).all(|it| test_libraries(&it.libraries).is_empty()) {
            obstacles.add_fatal(
                "no module has JUnit or TestNG on its test classpath",
                "Add JUnit (3, 4, 5 or 6) or TestNG, and a test that uses it; other frameworks are not run.",
            );
        }
        for module in project.modules.iter().filter(|_| !tested.is_empty()) {
            if !(tested.iter()).any(|it| it.name == module.name || it.depends_on(module)) {
                let cause = "it is skipped: neither it nor a module that depends on it has a test to start from";
                obstacles.add(&module.name, cause, write_a_test);
            }
        }
        for module in &project.left_out {
            obstacles.add(
                &module.name,
                format!("it is skipped: {}", module.reason),
                "Keep the code that is to be judged in a plain JVM module.",
            );
        }
        obstacles
    }

    pub fn first_to_stop_a_run(&self) -> Option<anyhow::Error> {
        let first = self.0.iter().find(|it| it.stops_a_run)?;
        Some(Failure::project(&first.cause, &first.remedy))
    }

    pub fn add_failed_build(&mut self, module: Option<&str>, log_tail: &str) {
        self.0.push(Obstacle {
            module: module.map(str::to_owned),
            cause: format!("the build cannot run tests on a copy of the project:\n{log_tail}"),
            remedy: "Check that the build's own tests run. If only the copy fails, give improve --no-build-check.".to_owned(),
            stops_a_run: true,
        });
    }

    pub fn add_failed_formatter(&mut self, module: &str, complaint: &str) {
        self.add(
            module,
            format!(
                "its formatter does not run, so new tests would stay unformatted:\n{complaint}"
            ),
            "Check that it runs in your own build, or name another with --format-command.",
        );
    }

    /// An error that is not the project's is passed on.
    pub fn add_failed_suite(
        &mut self,
        module: &str,
        error: anyhow::Error,
        stops_a_run: bool,
    ) -> Result<()> {
        let failure = error.downcast_ref::<Failure>();
        let Some(failure) = failure.filter(|it| it.kind == FailureKind::Project) else {
            return Err(error);
        };
        self.0.push(Obstacle {
            module: Some(module.to_owned()),
            cause: failure.cause.clone(),
            remedy: failure.next_step.clone(),
            stops_a_run,
        });
        Ok(())
    }

    /// One obstacle for all the tests that have the same remedy.
    pub fn add_set_aside(&mut self, module: &str, tests: &[SetAsideTest]) {
        let mut by_allowance: BTreeMap<&[String], Vec<String>> = BTreeMap::new();
        for test in tests {
            let separator = if test.method.is_empty() { "" } else { "#" };
            let reason = Vec::from_iter(test.reason.split_whitespace()).join(" ");
            let line = format!(
                "{}{separator}{} {reason:.LONGEST_REASON$}",
                test.class, test.method
            );
            by_allowance.entry(&test.allow).or_default().push(line);
        }
        for (allow, lines) in by_allowance {
            let remedy = match allow {
                [] => "Mend them, or leave them out with --exclude-test. `doctor --run-set-aside` shows whether the build passes them.".to_owned(),
                _ => format!("If they and every mutant may do that, give --allow {}.", allow.join(" --allow ")),
            };
            self.add_about(module, "these tests are set aside", &lines, remedy);
        }
    }

    pub fn add_differences(&mut self, module: &str, agreement: &Agreement) {
        let through_the_build = "Compare the classpath, JVM options and properties above with the build's, and add what is missing with --extra-classpath, --jvm-arg or -D. Failing that, give --runner build.";
        for (tests, cause, remedy) in [
            (
                &agreement.only_in_the_build,
                "only the build runs these tests",
                through_the_build,
            ),
            (
                &agreement.passing_only_in_the_build,
                "only the build passes these tests",
                through_the_build,
            ),
            (
                &agreement.only_here,
                "the build does not run these tests",
                "Make the build run them, or leave them out with --exclude-test: it confirms no new test that it does not run.",
            ),
            (
                &agreement.failing_in_the_build,
                "these tests fail only in the build",
                "Mend them, or leave them out with --exclude-test. They may depend on the order of classes, or on the machine's load.",
            ),
        ] {
            self.add_about(module, cause, tests, remedy);
        }
    }

    fn add_about(
        &mut self,
        module: &str,
        cause: &str,
        tests: &[String],
        remedy: impl Into<String>,
    ) {
        let mut cause = format!("{cause}:");
        for test in tests.iter().take(NAMES_SHOWN) {
            cause.push_str(&format!("\n  {test}"));
        }
        if tests.len() > NAMES_SHOWN {
            let more = tests.len() - NAMES_SHOWN;
            cause.push_str(&format!("\n  and {more} more, which --json names"));
        }
        if !tests.is_empty() {
            self.add(module, cause, remedy);
        }
    }

    fn add(&mut self, module: &str, cause: impl Into<String>, remedy: impl Into<String>) {
        self.0.push(Obstacle {
            module: Some(module.to_owned()),
            cause: cause.into(),
            remedy: remedy.into(),
            stops_a_run: false,
        });
    }

    fn add_fatal(&mut self, cause: &str, remedy: &str) {
        self.0.push(Obstacle {
            module: None,
            cause: cause.to_owned(),
            remedy: remedy.to_owned(),
            stops_a_run: true,
        });
    }
}
