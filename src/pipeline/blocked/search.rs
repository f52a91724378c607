//! Searches one module's extracted methods, on a copy of the project that sees the changed classes.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::Case;
use super::refactoring::Refactoring;
use crate::bytecode::simple_name;
use crate::events::{Event, Events};
use crate::failure::Failure;
use crate::gate::Selector;
use crate::jvm::{Compiler, Scratch};
use crate::patterns::Patterns;
use crate::pipeline::{Context, Recording, RunnerKind, generate};
use crate::project::{Module, Project};
use crate::report::{
    BlockedKill, BlockedTest, Changes, Fate, MutantEntry, Proposal, Report, proposal_id,
};
use crate::store::Edit;
use crate::syntax::{Extraction, Placement};

/// In the names of the test classes, which `tests.patch` therefore never touches.
const MARK: &str = "Extracted";

#[derive(Default)]
pub struct Offer {
    pub edits: Vec<Edit>,
    pub tests: Vec<Proposal>,
}

/// Gives each case its fate. `first` is the report on the code as it is.
pub fn unblock(
    context: Context,
    module: &Module,
    cases: &mut [&mut Case],
    first: &Report,
) -> Result<Offer> {
    let project = context.project;
    let mut compiler = Compiler::start(project.jdk_of(module), module, context.state_dir)?;
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for (at, case) in cases.iter().enumerate() {
        by_file.entry(case.entry.file.clone()).or_default().push(at);
    }
    let mut files = Vec::new();
    for places in by_file.values().filter(|_| context.stop.reason().is_none()) {
        files.extend(Refactoring::plan(
            &project.root,
            module,
            cases,
            places,
            &mut compiler,
        )?);
    }

    // A proof is made on the text that ships, so a file that loses an extraction is searched anew.
    let mut result = None;
    while !files.is_empty() && context.stop.reason().is_none() {
        let report = match search(context, module, &files, cases, first, &mut compiler)? {
            _ if result.is_some() && context.stop.reason().is_some() => break,
            Ok(report) => report,
            Err((fate, reason)) => {
                let places = files.iter().flat_map(|it| &it.extractions).map(|it| it.0);
                places.for_each(|at| cases[at].close(fate, &reason));
                break;
            }
        };
        let is_called = |(_, extraction): &(usize, Extraction)| {
            let call = format!("{}(", extraction.name);
            report
                .proposals
                .iter()
                .any(|it| it.addition.text.contains(&call))
        };
        let reason = match context.stop.reason() {
            Some(_) => "the run ended before a test of the extracted method was found",
            None => "the search found no test of the extracted method",
        };
        for (at, _) in files.iter().flat_map(|it| &it.extractions) {
            cases[*at].close(Fate::Untested, reason);
        }
        files.retain(|file| file.extractions.iter().any(is_called));
        let searched = files.clone();
        let is_settled = files.iter().flat_map(|it| &it.extractions).all(is_called);
        files
            .iter_mut()
            .for_each(|it| it.extractions.retain(is_called));
        result = Some((searched, report));
        if is_settled {
            break;
        }
    }
    let Some((files, report)) = result else {
        return Ok(Offer::default());
    };
    for (at, extraction) in files.iter().flat_map(|it| &it.extractions) {
        record(cases[*at], extraction, &report);
    }
    Ok(Offer {
        edits: files.iter().map(Refactoring::edit).collect(),
        tests: report.proposals,
    })
}

/// The report's proposals are in classes of their own, and fit the sources.
fn search(
    context: Context,
    module: &Module,
    files: &[Refactoring],
    cases: &[&mut Case],
    first: &Report,
    compiler: &mut Compiler,
) -> Result<Result<Report, (Fate, String)>> {
    // Not in the state folder, which a runner that works on a copy of the project does not see.
    let scratch = Scratch::for_run()?;
    let [sources, classes] = ["sources", "classes"].map(|it| scratch.path().join(it));
    for file in files {
        file.lay_out(&sources, &classes, compiler)?;
    }
    let mut module = module.clone();
    module.sources.insert(0, sources);
    module.classes.insert(0, classes);
    let project = Project {
        modules: vec![module],
        left_out: Vec::new(),
        ..context.project.clone()
    };

    let extractions = files.iter().flat_map(|it| &it.extractions);
    let methods = extractions.map(|(at, it)| format!("{}#{}", cases[*at].entry.class, it.name));
    let mut settings = context.settings.clone();
    settings.scope.classes = Patterns::parse("--class", &Vec::from_iter(methods))?;
    settings.scope.tests = Patterns::default();
    settings.scope.modules.clear();
    (settings.since, settings.baseline_report) = (None, None);
    (settings.build_check, settings.no_cache) = (false, true);
    (settings.selector, settings.runner) = (Selector::Kills, RunnerKind::default());
    settings.writing.placement = Placement::NewClass;
    (settings.max_proposals, settings.recording) = (None, Recording::Nothing);

    let outer = context.events.clone();
    let events = Events::new(move |event| {
        if let Event::Phase(text) | Event::Warning(text) | Event::Detail(text) = event {
            outer.detail(format!("With extracted methods: {text}"));
        }
    });
    let mut report = match generate(Context {
        settings: &settings,
        project: &project,
        change: None,
        pit_baseline: None,
        events: &events,
        ..context
    }) {
        Ok(report) => report,
        Err(error) if error.is::<Failure>() => return Ok(Err((Fate::Untested, error.to_string()))),
        Err(error) => return Err(error),
    };
    let known = &first.tests.set_aside;
    let mut set_aside = report.tests.set_aside.iter();
    if let Some(test) = set_aside.find(|it| {
        !known
            .iter()
            .any(|old| (&old.class, &old.method) == (&it.class, &it.method))
    }) {
        let name = format!("{}.{}", simple_name(&test.class), test.method);
        return Ok(Err((
            Fate::Refused,
            format!("after the refactoring, {name} {}", test.reason),
        )));
    }
    report.proposals = report
        .proposals
        .drain(..)
        .filter_map(in_own_class)
        .collect();
    let fitting = Changes::plan(&project.root, &Vec::from_iter(&report.proposals)).added;
    report.proposals.retain(|it| fitting.contains(&it.id));
    Ok(Ok(report))
}

fn in_own_class(mut proposal: Proposal) -> Option<Proposal> {
    proposal.addition = proposal.addition.in_class_marked(MARK)?;
    let file_name = format!("{}.java", proposal.addition.host_parts().1);
    proposal.file = Path::new(&proposal.file)
        .with_file_name(file_name)
        .to_str()?
        .replace('\\', "/");
    proposal.id = proposal_id(&proposal.addition);
    Some(proposal)
}

fn record(case: &mut Case, extraction: &Extraction, report: &Report) {
    let (entry, lambda) = (&mut case.entry, format!("lambda${}$", extraction.name));
    let is_its_own = |it: &&MutantEntry| {
        it.class == entry.class && (it.method == extraction.name || it.method.starts_with(&lambda))
    };
    let mutants = Vec::from_iter(report.mutants.items.iter().filter(is_its_own));
    for proposal in &report.proposals {
        let killed = mutants.iter().filter(|it| proposal.kills.contains(&it.id));
        let kills = Vec::from_iter(killed.map(|it| BlockedKill {
            id: it.id.clone(),
            line: it.line,
            description: it.description.clone(),
            diff: it.diff.clone(),
        }));
        entry.tests.extend((!kills.is_empty()).then(|| BlockedTest {
            host: proposal.addition.host.clone(),
            name: proposal.addition.name.clone(),
            file: proposal.file.clone(),
            text: proposal.addition.text.clone(),
            kills,
        }));
    }
    entry.extracted_method = Some(extraction.name.clone());
    if !entry.tests.is_empty() {
        (entry.fate, entry.reason) = (Fate::Extracted, None);
    }
}
