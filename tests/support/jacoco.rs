//! JaCoCo's own agent and command line, as the referee of coverage figures.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::jacoco_report::{self, Counts, differences, differences_of_table};
use super::{Fixture, Library, Run, run};

impl Fixture {
    /// A JVM that starts quickly, at the project's root.
    pub fn java(&self) -> Command {
        let mut java = Command::new("java");
        java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]);
        java.current_dir(self.root());
        java
    }

    /// The fixture's `post.Office`, under JaCoCo's agent with these options.
    pub fn office_with_agent(&self, options: &str, words: &[&str]) -> Command {
        let mut java = self.java();
        let agent = jar_of_jacoco("runtime");
        java.arg(format!("-javaagent:{}={options}", agent.display()));
        let classpath = std::env::join_paths(self.classpath()).unwrap();
        java.arg("-cp").arg(classpath);
        java.arg("post.Office").args(words);
        java
    }

    pub fn record_coverage(&self, file: &str, words: &[&str]) {
        run(&mut self.office_with_agent(&format!("destfile={file}"), words)).succeeds();
    }

    /// Has JaCoCo write the XML `report` on these exec files.
    pub fn jacoco_report(&self, data: &[&str], report: &str) -> Counts {
        let mut java = self.java();
        java.arg("-jar").arg(jar_of_jacoco("nodeps")).arg("report");
        run(java
            .args(data)
            .args(["--classfiles", "out/main", "--xml", report]))
        .succeeds();
        jacoco_report::read(&self.path(report)).unwrap()
    }

    /// Runs `coverage` with these words, none of which has a space.
    pub fn coverage(&self, words: &str) -> Run {
        self.run(&Vec::from_iter(
            ["coverage"].into_iter().chain(words.split(' ')),
        ))
    }

    #[track_caller]
    pub fn coverage_table(&self, view: &str) -> Value {
        let all = self.coverage("table --json").succeeds().json();
        let mut tables = all["tables"].as_array().unwrap().iter();
        tables.find(|it| it["view"] == view).unwrap().clone()
    }

    /// Every counter of the table and of the exported report.
    #[track_caller]
    pub fn assert_coverage_is(&self, view: &str, truth: &Counts) {
        let origin = view.strip_prefix("origin:");
        let flag = origin.map_or(String::new(), |it| format!(" --origin {it}"));
        (self.coverage(&format!("export --xml ours.xml{flag}"))).succeeds();
        let ours = jacoco_report::read(&self.path("ours.xml")).unwrap();
        let table = self.coverage_table(view);
        let found = [
            differences(&ours, truth),
            differences_of_table(&table, truth),
        ]
        .concat();
        assert!(!truth.is_empty() && found.is_empty(), "{view}: {found:#?}");
    }
}

fn jar_of_jacoco(classifier: &str) -> PathBuf {
    let mut jars = Library::Jacoco.jars().into_iter();
    let ending = format!("-{classifier}.jar");
    (jars.find(|it| it.to_string_lossy().ends_with(&ending))).unwrap()
}
