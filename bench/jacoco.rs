//! JaCoCo's own agent and command line, as the referee of coverage.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::jacoco_report::{self, Counts};
use crate::subject::Subject;

pub const VERSION: &str = "0.8.16";
const COPY_ARTIFACT: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy";

pub struct Jacoco {
    pub agent: PathBuf,
    command_line: PathBuf,
}

impl Jacoco {
    pub fn resolve(subject: &Subject) -> Result<Self> {
        Ok(Self {
            agent: fetch(subject, "agent", "runtime")?,
            command_line: fetch(subject, "cli", "nodeps")?,
        })
    }

    /// `mvn test`, with our agent in place of any that the build has. It empties `data` first.
    pub fn maven_test(&self, subject: &Subject, data: &Path) -> Result<Command> {
        fs::write(data, [])?;
        // The agent is in Maven's own JVM too, where it should leave the classes alone.
        let pattern = |class: String| match class.rsplit_once('.') {
            Some((package, _)) => format!("{package}.*"),
            None => format!("{class}*"),
        };
        let patterns = BTreeSet::from_iter(subject.top_level_classes().into_iter().map(pattern));
        let option = format!(
            "\"-javaagent:{}=destfile={},includes={}\"",
            self.agent.display(),
            data.display(),
            Vec::from_iter(patterns).join(":")
        );
        let mut maven = subject.maven();
        maven.env("JAVA_TOOL_OPTIONS", option);
        maven.args(["test", "-Djacoco.skip=true"]);
        Ok(maven)
    }

    /// Writes the project's classes, with probes in them, to `folder`.
    pub fn instrument(&self, subject: &Subject, folder: &Path) -> Result<()> {
        let mut java = self.command(subject, "instrument");
        java.args(subject.class_folders()).arg("--dest").arg(folder);
        subject.measure(&mut java, "jacoco").map(drop)
    }

    pub fn report(&self, subject: &Subject, data: &[PathBuf], report: &Path) -> Result<Counts> {
        let mut java = self.command(subject, "report");
        java.args(data);
        for folder in subject.class_folders() {
            java.arg("--classfiles").arg(folder);
        }
        subject.measure(java.arg("--xml").arg(report), "jacoco")?;
        let counts = jacoco_report::read(report)?;
        let whole = counts.get(&(String::new(), "instruction".to_owned()));
        ensure!(
            whole.is_some_and(|it| it.1 > 0),
            "the tests covered nothing"
        );
        Ok(counts)
    }

    fn command(&self, subject: &Subject, subcommand: &str) -> Command {
        let mut java = subject.command("java");
        java.arg("-jar").arg(&self.command_line).arg(subcommand);
        java
    }
}

fn fetch(subject: &Subject, part: &str, classifier: &str) -> Result<PathBuf> {
    let jar = format!("org.jacoco.{part}-{VERSION}-{classifier}.jar");
    let jar = subject.work.join(jar);
    if !jar.exists() {
        let artifact =
            format!("-Dartifact=org.jacoco:org.jacoco.{part}:{VERSION}:jar:{classifier}");
        let mut maven = subject.maven();
        maven.current_dir(&subject.work);
        maven.args([COPY_ARTIFACT, &artifact, "-DoutputDirectory=."]);
        subject.measure(&mut maven, "fetch-jacoco")?;
    }
    Ok(jar)
}
