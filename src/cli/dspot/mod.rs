//! `dspot`: DSpot's command line. As there, each test class gets a run and a report of its own.

mod choice;
mod collecting;
mod flags;
mod translation;
mod wording;

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use self::choice::{Choice, choose};
pub use self::flags::DspotFlags;
use self::flags::{Criterion, TestOptions};
use self::translation::{EXAMPLE_TEST, Translation};
use self::wording::in_dspots_words;
use super::exit::Status;
use super::flags::Place;
use super::keeping::{self, Clock};
use super::screen::Screen;
use super::terminal::Terminal;
use super::views::NextCommand;
use super::workplace::Workplace;
use crate::failure::Failure;
use crate::jvm::{Compiler, SourceText};
use crate::pipeline::{self, Settings};
use crate::project::{self, Project};
use crate::report::dspot::{Amplification, Folder, Shape, TestClass, Written, written_classes};
use crate::report::{Decisions, Report};

pub fn run(flags: &DspotFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    amplify(flags, place, terminal).map_err(in_dspots_words)
}

fn amplify(flags: &DspotFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    name_maven(flags);
    let mut translation = Translation::new(flags, place)?;
    let collection = flags.collector.open()?;
    let workplace = Workplace::open(&translation.of_the_project()?.project, None, terminal)?;
    let events = &workplace.events;
    give_notices(flags, &workplace);
    let (project, choice) = survey(flags, place, &mut translation, &workplace)?;
    let sources = project
        .modules
        .iter()
        .flat_map(|it| it.sources.iter().chain(&it.test_sources));
    let sources = Vec::from_iter(sources.map(|it| it.as_path()));
    let mut folder = Folder::open(
        &flags.output.output_path,
        &workplace.root,
        &sources,
        flags.output.clean,
    )?;
    folder.write_errors(&choice.errors, &[])?;
    if choice.classes.is_empty() {
        let next_step = "Give --test qualified names, such as com.shop.*, and check --cases and the exclusions.";
        return Err(Failure::usage(choice.errors.join("\n"), next_step));
    }
    choice.errors.iter().for_each(|it| events.warn(it));

    let judges = translation.criterion == Criterion::PitMutantScoreSelector;
    let baseline =
        judges.then(|| kept_run("mutate", &translation.of_the_baseline(&choice)?, &workplace));
    let job = Job {
        flags,
        project: &project,
        workplace: &workplace,
        baseline: baseline.transpose()?,
    };
    let mut outcome = flags.collector.outcome(&translation);
    let (mut files, mut failures, mut done) = (Vec::new(), Vec::new(), Vec::new());
    for class in choice
        .classes
        .iter()
        .take_while(|_| workplace.stop.reason().is_none())
    {
        let (command, mut settings) = translation.of_a_class(class, &choice)?;
        settings.decisions = Decisions::read(&workplace.root)?;
        let run = kept_run(command, &settings, &workplace);
        match run.and_then(|report| job.write(class, report, &mut folder, &mut files)) {
            Ok(amplification) => {
                outcome
                    .classes
                    .push((class.name.clone(), amplification.totals()));
                done.push(Done {
                    class: &class.name,
                    figures: amplification.to_json(),
                    run: (!amplification.report.proposals.is_empty())
                        .then_some(amplification.report.run.id),
                });
            }
            Err(error) if error.is::<Failure>() => {
                failures.push(in_dspots_words(error).context(class.name.clone()))
            }
            Err(error) => return Err(error),
        }
    }
    let errors = Vec::from_iter(failures.iter().map(|it| format!("{it:#}")));
    folder.write_errors(&choice.errors, &errors)?;
    if outcome.classes.is_empty() && !failures.is_empty() {
        return Err(failures.swap_remove(0));
    }
    errors.iter().for_each(|it| events.warn(it));
    print(
        &done,
        &folder,
        NextCommand::new(place, &workplace.root, None),
        terminal,
    )?;

    let status = Status::after(&workplace.stop);
    let collection = collection.filter(|_| status == Status::Done);
    if let Some(Err(error)) = collection.map(|it| flags.collector.send(&it, &outcome, &files)) {
        events.warn(format!(
            "{error:#}\nThe results are on disk, in {}.",
            folder.path.display()
        ));
    }
    Ok(status)
}

struct Done<'a> {
    class: &'a str,
    figures: Value,
    /// Its number, if it has proposals.
    run: Option<String>,
}

fn print(done: &[Done], folder: &Folder, next: NextCommand, terminal: &Terminal) -> Result<()> {
    if terminal.wants_json() {
        return terminal.print_json(&Value::from_iter(
            done.iter().map(|it| (it.class, it.figures.clone())),
        ));
    }
    terminal.print_document(&folder.summary())?;
    let steps = done.iter().filter_map(|it| {
        let purpose = format!(
            "step through the new tests of {}, with their proofs",
            it.class
        );
        Some((format!("apply --run {}", it.run.as_ref()?), purpose))
    });
    let (steps, mut screen) = (Vec::from_iter(steps), Screen::default());
    if !steps.is_empty() {
        screen
            .end()
            .text(format!(
                "The amplified classes are in {}",
                folder.path.display()
            ))
            .end();
        next.offer(
            &mut screen,
            &Vec::from_iter(steps.iter().map(|it| (&*it.0, &*it.1))),
        );
    }
    // Standard output is DSpot's summary alone.
    screen.to_stderr();
    Ok(())
}

fn name_maven(flags: &DspotFlags) {
    let older = || std::env::var_os("M2_HOME").filter(|_| std::env::var_os("MAVEN_HOME").is_none());
    if let Some(home) = flags
        .project
        .maven_home
        .clone()
        .or_else(|| older().map(Into::into))
    {
        project::use_maven_in(home);
    }
}

fn give_notices(flags: &DspotFlags, workplace: &Workplace) {
    let idle = [
        (
            flags.selecting.pit_version.is_some(),
            "--pit-version changes nothing, since no PIT is run",
        ),
        (
            flags.selecting.descartes_version.is_some(),
            "--descartes-version changes nothing, since its operators are built in",
        ),
        (
            flags.project.cache_size.is_some(),
            "--cache-size changes nothing, since results are cached on disk",
        ),
    ];
    idle.iter()
        .filter(|it| it.0)
        .for_each(|it| workplace.events.warn(it.1));
}

/// Builds the project, and finds the tests that are meant.
fn survey(
    flags: &DspotFlags,
    place: &Place,
    translation: &mut Translation,
    workplace: &Workplace,
) -> Result<(Project, Choice)> {
    let Workplace {
        root,
        store,
        stop,
        events,
    } = workplace;
    let settings = translation.of_the_project()?;
    let project = project::load(&settings.project, root, store.dir(), stop, events)?;
    let modules = pipeline::named_modules(&settings.scope, &project)?;
    if translation.depart_from_the_build(&modules)? {
        return survey(flags, place, translation, workplace);
    }
    let of_the_example = TestOptions {
        test: vec![EXAMPLE_TEST.to_owned()],
        ..TestOptions::default()
    };
    let choice = choose(
        if place.example {
            &of_the_example
        } else {
            &flags.tests
        },
        &modules,
    )?;
    Ok((project, choice))
}

/// It is stored like any other, so that `list`, `show` and `apply` work on it.
fn kept_run(command: &str, settings: &Settings, workplace: &Workplace) -> Result<Report> {
    let (clock, is_generator) = (Clock::start()?, command != "mutate");
    let work = if is_generator {
        pipeline::generate
    } else {
        pipeline::mutate
    };
    let mut report = workplace.investigate(settings, is_generator, work)?;
    let changes = keeping::place_proposals(&workplace.root, &mut report, &workplace.events);
    report.settings = settings.recorded();
    clock.seal(&mut report, command);
    keeping::save(
        &mut report,
        is_generator.then_some(&changes),
        Some(&workplace.store),
        None,
    )?;
    Ok(report)
}

struct Job<'a> {
    flags: &'a DspotFlags,
    project: &'a Project,
    workplace: &'a Workplace,
    baseline: Option<Report>,
}

impl Job<'_> {
    /// `files` gets the name and the source of the amplified class.
    fn write<'c>(
        &'c self,
        class: &'c TestClass,
        mut report: Report,
        folder: &mut Folder,
        files: &mut Vec<(String, String)>,
    ) -> Result<Amplification<'c>> {
        let (output, root) = (&self.flags.output, &self.workplace.root);
        // A test that it inherits is amplified with the class that declares it.
        report
            .proposals
            .retain(|it| root.join(&it.file) == class.file);
        report.tally();
        let mut amplification = Amplification {
            class,
            report,
            baseline: self.baseline.as_ref(),
        };
        let shape = Shape {
            keeps_original_tests: output.keep_original_test_methods
                || self.flags.amplifying.only_input_amplification,
            has_a_new_name: output.generate_new_test_class,
        };
        let (amplified, original) = written_classes(&mut amplification, shape, &folder.path)?;
        if let Some(written) = amplified {
            self.compile(class, &written, folder)?;
            if let Some(copy) = folder.replace(&written, &class.encoding)? {
                let warning = format!(
                    "the earlier class had lines that the new one lacks, and is kept as {}",
                    copy.display()
                );
                self.workplace.events.warn(warning);
            }
            let name = written
                .path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy();
            files.push((name.into_owned(), written.source.text().to_owned()));
        }
        folder.write(&original.path, original.source.bytes())?;
        folder.add(&amplification, output.pit_output_format)?;
        Ok(amplification)
    }

    fn compile(&self, class: &TestClass, written: &Written, folder: &Folder) -> Result<()> {
        let path = folder.path.join(&written.path);
        for module in self
            .project
            .modules
            .iter()
            .filter(|it| it.name == class.module)
        {
            let mut compiler = Compiler::start(
                self.project.jdk_of(module),
                module,
                self.workplace.store.dir(),
            )?;
            let compiled = compiler.compile(&[SourceText::new(&path, written.source.text())])?;
            if let Some(error) = compiled.errors.first() {
                return Err(Failure::project(
                    format!(
                        "{} is left as it is, since it would not compile: {}",
                        path.display(),
                        error.message
                    ),
                    "If a test in it needs what the project's own class lacks, name another --output-path.",
                ));
            }
            for class in compiled.classes_of(0)? {
                folder.write(
                    Path::new("binaries").join(class.name.replace('.', "/") + ".class"),
                    &class.bytes,
                )?;
            }
        }
        Ok(())
    }
}
