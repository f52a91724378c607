//! `doctor`: says what was found out about the project, and names each obstacle with its remedy.
//! On the way it downloads all that a run needs.

mod modules;
mod obstacles;

use std::fs;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use self::modules::{ModuleFindings, rows};
use self::obstacles::{Obstacle, Obstacles};
use super::flags::Place;
use super::screen::{BAD, BOLD, CAUTION, GOOD, PLAIN, Screen};
use super::suite_flags::SuiteFlags;
use super::terminal::Terminal;
use crate::events::{Event, Events};
use crate::failure::Failure;
use crate::jvm::Confinement;
use crate::pipeline::{self, BuildCensus, Context};
use crate::platform::Protection;
use crate::project::{
    self, CopyBuild, Formatter, Installation, Jdk, LeftOutModule, files_below, has_extension,
};
use crate::stop::Stop;
use crate::store::Store;

#[derive(Args)]
pub struct DoctorFlags {
    /// Describe the project and download what it needs, and run no test
    #[arg(long)]
    no_tests: bool,
    /// Let the build, which is not confined, also run the tests that were set aside
    #[arg(long, conflicts_with = "no_tests")]
    run_set_aside: bool,
    #[command(flatten)]
    pub suite: SuiteFlags,
}

#[derive(Serialize)]
struct Findings<'a> {
    root: &'a Path,
    jdk: &'a Jdk,
    build_tool: Option<Installation>,
    modules: Vec<ModuleFindings>,
    skipped_modules: &'a [LeftOutModule],
    confinement: Vec<String>,
    obstacles: Vec<Obstacle>,
}

pub fn run(flags: &DoctorFlags, place: &Place, stop: &Stop, terminal: &Terminal) -> Result<()> {
    let (settings, events) = (flags.suite.settings(place)?, terminal.events());
    let root = project::find_root(&settings.project)?;
    let store = Store::open(&root)?;
    let project = project::load(&settings.project, &root, store.dir(), stop, &events)?;
    let _turn = project::use_classes(store.dir(), stop, &events)?;
    let context = Context {
        settings: &settings,
        project: &project,
        change: None,
        pit_baseline: None,
        state_dir: store.dir(),
        stop,
        events: &without_warnings(events),
    };

    let mut modules: Vec<_> = project.modules.iter().map(ModuleFindings::of).collect();
    let mut obstacles = Obstacles::of_the_model(&project, &settings);
    match obstacles.first_to_stop_a_run() {
        Some(_) => {}
        None if flags.no_tests => rehearse(context, &mut obstacles)?,
        None => run_tests(context, flags.run_set_aside, &mut modules, &mut obstacles)?,
    }
    if obstacles.first_to_stop_a_run().is_none() {
        rehearse_formatter(context, &mut obstacles)?;
    }
    if stop.reason().is_some() {
        return Err(Failure::project(
            "the run was stopped before it had finished",
            "Run `caseharden doctor` again.",
        ));
    }
    let failure = obstacles.first_to_stop_a_run();
    let findings = Findings {
        root: &root,
        jdk: &project.jdk,
        build_tool: project::build_tool_of(&root, &settings.project, store.dir())?,
        modules,
        skipped_modules: &project.left_out,
        confinement: Confinement::new(Protection::probe(), &settings.allow).describe(),
        obstacles: obstacles.0,
    };
    if terminal.wants_json() {
        terminal.print_json(&findings)?;
    } else {
        terminal.print(&findings.screen())?;
    }
    failure.map_or(Ok(()), Err)
}

/// What a run would warn of comes out among the obstacles.
fn without_warnings(events: Events) -> Events {
    Events::new(move |event| match event {
        Event::Warning(text) => events.detail(text),
        other => events.emit(other),
    })
}

fn rehearse(context: Context, obstacles: &mut Obstacles) -> Result<()> {
    let Context {
        project,
        state_dir,
        stop,
        ..
    } = context;
    (context.events).phase("Fetching what the build needs to run tests");
    let rehearsal =
        project::rehearse_closing_build(project, &context.settings.project, state_dir, stop)?;
    if let CopyBuild::Refused(refusal) = rehearsal {
        obstacles.add_failed_build(None, &refusal.log_tail);
    }
    Ok(())
}

/// A formatter is often bound to no phase, and then no other build downloads it.
fn rehearse_formatter(context: Context, obstacles: &mut Obstacles) -> Result<()> {
    let Context {
        project, state_dir, ..
    } = context;
    for module in &project.modules {
        let mut files = module.test_sources.iter().flat_map(|it| files_below(it));
        let formatter = Formatter::of(project, &context.settings.project, state_dir, module, None)?;
        if let (Some(formatter), Some(file)) =
            (formatter, files.find(|it| has_extension(it, "java")))
        {
            (context.events).phase("Trying the formatter on a copy");
            let text = fs::read(&file)?;
            if let Err(complaint) = formatter.format(&[(file, text)], context.stop)? {
                obstacles.add_failed_formatter(&module.name, &complaint);
            }
            break;
        }
    }
    Ok(())
}

fn run_tests(
    context: Context,
    runs_set_aside: bool,
    modules: &mut [ModuleFindings],
    obstacles: &mut Obstacles,
) -> Result<()> {
    let censuses = pipeline::census(context, runs_set_aside)?;
    let no_suite_runs = censuses.iter().all(|it| it.ours.is_err());
    for census in censuses {
        let name = census.module.as_str();
        let tests = match census.ours {
            Ok(tests) => tests,
            Err(error) => {
                obstacles.add_failed_suite(name, error, no_suite_runs)?;
                continue;
            }
        };
        obstacles.add_set_aside(name, &tests.set_aside);
        let agreement = match census.build {
            Some(BuildCensus::Ran(agreement)) => Some(agreement),
            Some(BuildCensus::Failed(log_tail)) => {
                obstacles.add_failed_build(Some(name), &log_tail);
                None
            }
            None => None,
        };
        if let Some(agreement) = &agreement {
            obstacles.add_differences(name, agreement);
        }
        if let Some(findings) = modules.iter_mut().find(|it| it.module.name == name) {
            (findings.suite, findings.build) = (Some(tests), agreement);
        }
    }
    Ok(())
}

impl Findings<'_> {
    fn screen(&self) -> Screen {
        let mut screen = Screen::default();
        let installed = |version: &str, path: &Path| [format!("{version} at {}", path.display())];
        rows(&mut screen, "Project", [self.root.display()]);
        rows(
            &mut screen,
            "JDK",
            installed(&self.jdk.version, &self.jdk.home),
        );
        match &self.build_tool {
            Some(tool) => {
                let name = tool.name.to_string();
                rows(&mut screen, &name, installed(&tool.version, &tool.program));
                rows(&mut screen, "Repository", [tool.repository.display()]);
            }
            None => rows(&mut screen, "Build tool", ["none: a plain classpath"]),
        }
        rows(&mut screen, "Confinement", &self.confinement);
        for module in &self.modules {
            module.add_to(&mut screen, self.root);
        }
        if !self.obstacles.is_empty() {
            screen.end().line(BOLD, "Obstacles");
        }
        for obstacle in &self.obstacles {
            let style = if obstacle.stops_a_run { BAD } else { CAUTION };
            let module = obstacle.module.as_ref().filter(|_| self.modules.len() > 1);
            let module = module.map_or(String::new(), |it| format!("{it}: "));
            screen.lines(style, "  ", format!("{module}{}", obstacle.cause));
            screen.lines(PLAIN, "    ", &obstacle.remedy);
        }
        if !self.obstacles.iter().any(|it| it.stops_a_run) {
            screen.end().put(GOOD, "Ready.");
            screen.line(PLAIN, " A run needs nothing more from the network.");
        }
        screen
    }
}
