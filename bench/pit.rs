//! PIT's command line, with its default operators and every core.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::measure::Cost;
use crate::subject::Subject;

const COMMAND_LINE: (&str, &str) = ("pitest-command-line", "1.30.2");
const JUNIT5_PLUGIN: (&str, &str) = ("pitest-junit5-plugin", "1.2.3");
const LIST_CLASSPATH: &str =
    "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath";

/// Class, method, descriptor, mutator and indexes.
pub type Identity = [String; 5];
/// PIT's status for each mutant.
pub type Statuses = BTreeMap<Identity, String>;

pub struct Pit {
    classpath: String,
}

pub struct Score {
    pub statuses: Statuses,
    pub cost: Cost,
}

pub fn is_undetected(status: &str) -> bool {
    matches!(status, "SURVIVED" | "NO_COVERAGE")
}

/// The identity of a mutant in `report.json`.
pub fn identity(mutant: &Value) -> Identity {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let indexes = mutant["pit"]["indexes"].as_array().into_iter().flatten();
    let indexes: Vec<String> = indexes.map(Value::to_string).collect();
    [
        text(&mutant["class"]),
        text(&mutant["method"]),
        text(&mutant["descriptor"]),
        text(&mutant["pit"]["mutator"]),
        indexes.join(","),
    ]
}

impl Pit {
    pub fn resolve(subject: &Subject) -> Result<Self> {
        let has_platform = (subject.module.libraries.iter())
            .any(|jar| jar.to_string_lossy().contains("junit-platform-engine"));
        let dependencies: String = ([COMMAND_LINE].into_iter().chain(has_platform.then_some(JUNIT5_PLUGIN)))
            .map(|(artifact, version)| {
                format!("<dependency><groupId>org.pitest</groupId><artifactId>{artifact}</artifactId><version>{version}</version></dependency>")
            })
            .collect();
        let folder = subject.work.join("pit");
        fs::create_dir_all(&folder)?;
        let coordinates =
            "<groupId>bench</groupId><artifactId>peer</artifactId><version>0</version>";
        let pom = format!(
            "<project><modelVersion>4.0.0</modelVersion>{coordinates}<dependencies>{dependencies}</dependencies></project>"
        );
        fs::write(folder.join("pom.xml"), pom)?;
        let mut maven = Command::new("mvn");
        maven
            .current_dir(&folder)
            .args(["-B", LIST_CLASSPATH, "-Dmdep.outputFile=jars.txt"]);
        subject.measure(&mut maven, "resolve-pit")?;
        Ok(Self {
            classpath: fs::read_to_string(folder.join("jars.txt"))?,
        })
    }

    /// The whole suite against every class.
    pub fn score(&self, subject: &Subject, reuse: bool) -> Result<Score> {
        let cost_file = subject.work.join("pit-before/cost.json");
        if !reuse {
            let classes = subject
                .module
                .classes
                .iter()
                .flat_map(|folder| top_level_classes(folder))
                .collect();
            let tests = subject.module.tests.classes.iter().cloned().collect();
            let cost = subject.measure(
                &mut self.command(subject, "pit-before", &classes, &tests)?,
                "pit-before",
            )?;
            fs::write(&cost_file, serde_json::to_vec(&cost)?)?;
        }
        let cost = fs::read(&cost_file)
            .context("--reuse-pit needs an earlier run in the same --work folder")?;
        Ok(Score {
            cost: serde_json::from_slice(&cost)?,
            statuses: statuses(subject, "pit-before")?,
        })
    }

    /// Only some test methods, against the methods that hold some mutants.
    pub fn referee(
        &self,
        subject: &Subject,
        before: &Statuses,
        mutants: &[Identity],
        tests: &[&str],
    ) -> Result<Statuses> {
        let classes: BTreeSet<String> = mutants.iter().map(|it| it[0].clone()).collect();
        let other_methods = before
            .keys()
            .map(|it| it[1].as_str())
            .filter(|name| !mutants.iter().any(|it| it[1] == *name));
        let other_methods: Vec<&str> = other_methods.collect::<BTreeSet<_>>().into_iter().collect();
        let test_classes = subject.module.tests.classes.iter().cloned().collect();
        let mut command = self.command(subject, "pit-after", &classes, &test_classes)?;
        command.args(["--includedTestMethods", &tests.join(",")]);
        if !other_methods.is_empty() {
            command.args(["--excludedMethods", &other_methods.join(",")]);
        }
        subject.measure(&mut command, "pit-after")?;
        statuses(subject, "pit-after")
    }

    fn command(
        &self,
        subject: &Subject,
        name: &str,
        classes: &BTreeSet<String>,
        tests: &BTreeSet<String>,
    ) -> Result<Command> {
        let module = &subject.module;
        let joined = |paths: &[PathBuf], separator| {
            paths
                .iter()
                .map(|it| it.to_string_lossy())
                .collect::<Vec<_>>()
                .join(separator)
        };
        let with_nested = |names: &BTreeSet<String>| {
            names
                .iter()
                .map(|it| format!("{it},{it}$*"))
                .collect::<Vec<_>>()
                .join(",")
        };
        let classpath_file = subject.work.join("pit/project-classpath.txt");
        fs::write(
            &classpath_file,
            joined(
                &[&module.test_classes[..], &module.classes, &module.libraries].concat(),
                "\n",
            ),
        )?;
        let java = env::var_os("JAVA_HOME")
            .map_or("java".into(), |home| Path::new(&home).join("bin/java"));
        let mut command = subject.command(&java.to_string_lossy());
        command
            .args([
                "-cp",
                self.classpath.trim(),
                "org.pitest.mutationtest.commandline.MutationCoverageReport",
            ])
            .args([
                "--targetClasses",
                &with_nested(classes),
                "--targetTests",
                &with_nested(tests),
            ])
            .args([
                "--mutableCodePaths",
                &joined(&module.classes, ","),
                "--sourceDirs",
                &joined(&module.sources, ","),
            ])
            .args([
                "--threads",
                &std::thread::available_parallelism()?.to_string(),
            ])
            .args(["--outputFormats", "XML", "--skipFailingTests", "true"])
            .arg("--classPathFile")
            .arg(classpath_file)
            .arg("--reportDir")
            .arg(subject.work.join(name));
        Ok(command)
    }
}

fn top_level_classes(folder: &Path) -> Vec<String> {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten();
    let names = files.filter_map(|file| {
        let relative = file.path().strip_prefix(folder).ok()?.to_str()?;
        Some(relative.strip_suffix(".class")?.replace(['/', '\\'], "."))
    });
    names.filter(|name| !name.contains(['$', '-'])).collect()
}

fn statuses(subject: &Subject, name: &str) -> Result<Statuses> {
    let xml = fs::read_to_string(subject.work.join(name).join("mutations.xml"))?;
    // PIT escapes control characters in test names as XML 1.1 would, under a 1.0 header.
    let xml = xml.replace("&#", "&amp;#");
    let document = roxmltree::Document::parse(&xml)?;
    let mutations = document
        .root_element()
        .children()
        .filter(|it| it.is_element());
    let read = |mutation: roxmltree::Node| {
        let texts = |tag: &str| {
            let elements = mutation.descendants().filter(|it| it.has_tag_name(tag));
            elements
                .filter_map(|it| it.text())
                .collect::<Vec<_>>()
                .join(",")
        };
        let identity = [
            "mutatedClass",
            "mutatedMethod",
            "methodDescription",
            "mutator",
            "index",
        ]
        .map(texts);
        (
            identity,
            mutation.attribute("status").unwrap_or_default().to_owned(),
        )
    };
    Ok(mutations.map(read).collect())
}
