//! `coverage instrument`: a copy of some classes that records its own coverage.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use crate::cli::flags::Place;
use crate::cli::screen::{BOLD, DIM, GOOD, PLAIN, Screen};
use crate::cli::terminal::Terminal;
use crate::cli::views::{NextCommand, quoted};
use crate::coverage::{self, Start};
use crate::project::{Program, ProgramSettings, ProjectSettings};
use crate::stop::Stop;

const DESTINATION: &str = "-Djacoco-agent.destfile=jacoco.exec";

#[derive(Args)]
pub struct InstrumentFlags {
    /// A jar, a war, a Spring Boot jar or a class folder
    #[arg(value_name = "JAR")]
    input: PathBuf,
    /// Where the copy goes: a file for an archive, and a new folder for a folder
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// The JDK to use [default: JAVA_HOME, or the one on the PATH]
    #[arg(long, value_name = "DIR")]
    java_home: Option<PathBuf>,
}

pub fn run(flags: &InstrumentFlags, place: &Place, terminal: &Terminal) -> Result<()> {
    let settings = ProgramSettings {
        project: ProjectSettings {
            java_home: flags.java_home.clone(),
            ..place.settings()
        },
        inputs: vec![flags.input.clone()],
        included_jars: Vec::new(),
    };
    let state = tempfile::tempdir().context("cannot make a temp folder")?;
    let (state, events) = (state.path(), terminal.events());
    let program = Program::load(&settings, state, &Stop::default(), &events)?;
    let done = coverage::instrument(&program, &flags.input, &flags.out, state, &events)?;

    let [input, out] = [&flags.input, &flags.out].map(|it| it.display().to_string());
    let start = match done.start {
        Start::Jar => format!("java {DESTINATION} -jar {}", quoted(&out)),
        Start::Classpath => format!("java {DESTINATION} -cp {} MAIN_CLASS", quoted(&out)),
        Start::Server => format!("deploy it to a server whose JVM has {DESTINATION}"),
    };
    if terminal.wants_json() {
        let json = serde_json::json!({ "out": out, "classes": done.classes, "run": start });
        return terminal.print_json(&json);
    }
    let add = format!(
        "coverage add jacoco.exec --origin system --classes {}",
        quoted(&input)
    );
    let noun = if done.classes == 1 {
        "class"
    } else {
        "classes"
    };
    terminal.print(
        Screen::default()
            .put(GOOD, "Wrote")
            .text(format!(" {out}, with probes in {} {noun}", done.classes))
            .line(PLAIN, " and JaCoCo's runtime inside.")
            .end()
            .line(BOLD, "Next")
            .line(PLAIN, format!("  {start}"))
            .line(DIM, "  # the data is written when that JVM ends")
            .text("  ")
            .line(
                PLAIN,
                NextCommand::new(place, &program.root, None).with(&add),
            ),
    )
}
