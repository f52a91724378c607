//! PIT's command line, on every core.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::agreement::Statuses;
use crate::measure::Cost;
use crate::subject::{self, Subject};
use crate::verdicts::Identity;

const COMMAND_LINE: (&str, &str) = ("pitest-command-line", "1.30.2");
const JUNIT5_PLUGIN: (&str, &str) = ("pitest-junit5-plugin", "1.2.3");
const LIST_CLASSPATH: &str =
    "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath";

pub struct Pit {
    classpath: String,
}

pub struct Score {
    pub statuses: Statuses,
    pub cost: Cost,
    is_reused: bool,
}

impl Score {
    /// To print after its time.
    pub fn note(&self) -> &str {
        if self.is_reused {
            " (reused from an earlier run)"
        } else {
            ""
        }
    }
}

/// What a later run needs in order to reuse a score.
#[derive(Serialize, Deserialize)]
struct Record {
    operators: Option<String>,
    cores: usize,
    cost: Cost,
}

impl Pit {
    pub fn resolve(subject: &Subject) -> Result<Self> {
        let has_platform = (subject.only_module()?.libraries.iter())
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
        let (pom_file, jars_file) = (folder.join("pom.xml"), folder.join("jars.txt"));
        let is_resolved = fs::read_to_string(&pom_file).is_ok_and(|it| it == pom)
            && fs::read_to_string(&jars_file)
                .is_ok_and(|it| env::split_paths(it.trim()).all(|jar| jar.exists()));
        if !is_resolved {
            fs::write(pom_file, pom)?;
            let mut maven = Command::new("mvn");
            maven
                .current_dir(&folder)
                .args(["-B", LIST_CLASSPATH, "-Dmdep.outputFile=jars.txt"]);
            subject.measure(&mut maven, "resolve-pit")?;
        }
        Ok(Self {
            classpath: fs::read_to_string(jars_file)?,
        })
    }

    /// The whole suite against every class. With no `operators`, PIT takes its unconfigured set.
    pub fn score(&self, subject: &Subject, operators: Option<&str>, reuse: bool) -> Result<Score> {
        let name = &operators.map_or("pit-before".to_owned(), |it| format!("pit-before-{it}"));
        let record_file = subject.work.join(name).join("record.json");
        let earlier = fs::read(&record_file).ok();
        let earlier = earlier.and_then(|it| serde_json::from_slice::<Record>(&it).ok());
        let cores = subject::cores();
        let reused =
            earlier.filter(|it| reuse && it.operators.as_deref() == operators && it.cores == cores);
        let cost = match &reused {
            Some(record) => record.cost,
            None => {
                // A run that breaks off must not leave its report beside an older run's time.
                if record_file.exists() {
                    fs::remove_file(&record_file)?;
                }
                let mut command = self.command(subject, name, &subject.top_level_classes())?;
                command.args(operators.iter().flat_map(|it| ["--mutators", it]));
                let cost = subject.measure(&mut command, name)?;
                let operators = operators.map(str::to_owned);
                fs::write(
                    record_file,
                    serde_json::to_vec(&Record {
                        operators,
                        cores,
                        cost,
                    })?,
                )?;
                cost
            }
        };
        Ok(Score {
            cost,
            statuses: statuses(subject, name)?,
            is_reused: reused.is_some(),
        })
    }

    /// The whole suite against some top-level classes and their nested ones.
    pub fn judge(&self, subject: &Subject, classes: &BTreeSet<String>) -> Result<Statuses> {
        let mut command = self.command(subject, "pit-after", classes)?;
        subject.measure(&mut command, "pit-after")?;
        statuses(subject, "pit-after")
    }

    /// Only some test methods, against the methods that hold some mutants.
    pub fn referee(
        &self,
        subject: &Subject,
        before: &Statuses,
        mutants: &[Identity],
        tests: &[&str],
        operators: Option<&str>,
    ) -> Result<Statuses> {
        let classes: BTreeSet<String> = mutants.iter().map(|it| it[0].clone()).collect();
        let other_methods = before
            .keys()
            .map(|it| it[1].as_str())
            .filter(|name| !mutants.iter().any(|it| it[1] == *name));
        let other_methods: Vec<&str> = other_methods.collect::<BTreeSet<_>>().into_iter().collect();
        let mut command = self.command(subject, "pit-after", &classes)?;
        command.args(operators.iter().flat_map(|it| ["--mutators", it]));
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
    ) -> Result<Command> {
        let module = subject.only_module()?;
        let tests = module.tests.classes.iter().cloned().collect();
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
        let java = env::var_os("JAVA_HOME").map_or(PathBuf::from("java"), |home| {
            Path::new(&home).join("bin/java")
        });
        let mut command = subject.command(java);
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
                &with_nested(&tests),
            ])
            .args([
                "--mutableCodePaths",
                &joined(&module.classes, ","),
                "--sourceDirs",
                &joined(&module.sources, ","),
            ])
            .args(["--threads", &subject::cores().to_string()])
            .args(["--outputFormats", "XML", "--skipFailingTests", "true"])
            .arg("--classPathFile")
            .arg(classpath_file)
            .arg("--reportDir")
            .arg(subject.work.join(name));
        Ok(command)
    }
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
