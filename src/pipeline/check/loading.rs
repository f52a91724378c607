//! Loads the project although some of the judged tests may not compile. The sources stay as they are.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;

use super::Request;
use super::files::{Choice, Versions, language_of};
use super::pruning::{Prunable, Pruning, complaint};
use crate::failure::Failure;
use crate::jvm::Compiler;
use crate::pipeline::filters::classes_in;
use crate::pipeline::session::is_project_failure;
use crate::project::{self, BuildTool, Module, Project, Scratch, TestClassFilter, files_below};
use crate::report::relative_path;
use crate::store::Store;

pub struct Loaded {
    /// A copy, if the project itself does not compile.
    pub project: Project,
    pub state_dir: PathBuf,
    /// By class and method, the judged tests that were left out, with the compiler's complaint.
    pub refused: BTreeMap<(String, String), String>,
    root: PathBuf,
    _turn: File,
    _scratch: Option<Scratch>,
}

impl Loaded {
    /// Where the user has a file or folder of the loaded project.
    pub fn original(&self, path: &Path) -> PathBuf {
        let inside = path.strip_prefix(&self.project.root);
        inside.map_or(path.to_owned(), |it| self.root.join(it))
    }

    /// The module with the user's own source folders.
    pub fn with_original_sources(&self, module: &Module) -> Module {
        let originals = |folders: &[PathBuf]| folders.iter().map(|it| self.original(it)).collect();
        Module {
            sources: originals(&module.sources),
            test_sources: originals(&module.test_sources),
            ..module.clone()
        }
    }
}

pub fn load(request: Request, choice: &Choice) -> Result<Loaded> {
    let Request {
        root,
        state_dir,
        stop,
        events,
        ..
    } = request;
    let (settings, started) = (&request.settings.project, SystemTime::now());
    let tool = settings.tool(root);
    if tool == BuildTool::None {
        return with_no_build_tool(request, choice);
    }
    let error = match project::load(settings, root, state_dir, stop, events) {
        Ok(project) => return loaded(request, project, state_dir, Pruning::default(), None),
        Err(error) if is_project_failure(&error) && !settings.no_build => error,
        Err(error) => return Err(error),
    };
    let mut pruning = Pruning::default();
    let mut prune = |problems: Vec<project::SourceProblem>| {
        for problem in &problems {
            open(&mut pruning, choice, &problem.file, None)?;
        }
        let edits = pruning.prune(&problems).then(|| {
            let files = pruning.pruned.iter();
            Vec::from_iter(files.map(|it| (it.clone(), pruning.files[it].bytes.clone())))
        });
        anyhow::Ok(edits)
    };
    let Some(mut edits) = prune(project::compile_problems(tool, root, state_dir, started))? else {
        return Err(error);
    };

    events.phase("Copying the project without the tests that do not build");
    let scratch = project::scratch_folder(state_dir)?;
    let copy = project::copy_of_sources(root, settings, state_dir, scratch.path())?;
    let (own_root, own_state) = (copy.of(root), Store::open(&copy.of(root))?.dir().to_owned());
    let project = loop {
        for (path, bytes) in edits {
            copy.write(&path, bytes.as_deref().unwrap_or_default())?;
            if bytes.is_none() {
                fs::remove_file(copy.of(&path))?;
            }
        }
        let started = SystemTime::now();
        let error = match project::load(settings, &own_root, &own_state, stop, events) {
            Ok(project) => break project,
            Err(error) => error,
        };
        let mut problems = project::compile_problems(tool, &own_root, &own_state, started);
        for problem in &mut problems {
            problem.file = copy
                .with_original_paths(&problem.file.to_string_lossy())
                .into();
        }
        edits = prune(problems)?.ok_or_else(|| match is_project_failure(&error) {
            true => Failure::project(
                copy.with_original_paths(&format!("{error:#}")),
                "That is so even without the judged tests that do not build. Correct the code and run again.",
            ),
            false => error,
        })?;
    };
    pruning.settle();
    loaded(request, project, &own_state, pruning, Some(scratch))
}

fn loaded(
    request: Request,
    mut project: Project,
    state_dir: &Path,
    pruning: Pruning,
    scratch: Option<Scratch>,
) -> Result<Loaded> {
    for module in &mut project.modules {
        request.settings.allow.admit_tests_run_elsewhere(module);
    }
    Ok(Loaded {
        project,
        state_dir: state_dir.to_owned(),
        refused: pruning.refused,
        root: request.root.to_owned(),
        _turn: project::use_classes(state_dir, request.stop, request.events)?,
        _scratch: scratch,
    })
}

fn open(pruning: &mut Pruning, choice: &Choice, path: &Path, encoding: Option<&str>) -> Result<()> {
    if !pruning.files.contains_key(path) {
        let file = choice.versions_of(path);
        let tests = choice.judged_in(&file, encoding)?;
        let (bytes, last_resort) = (file.now, file.then);
        (pruning.files).insert(
            path.to_owned(),
            Prunable {
                bytes,
                tests,
                last_resort,
            },
        );
    }
    Ok(())
}

/// Tests that are newer than their classes are compiled here, since the user's own try may have failed.
fn with_no_build_tool(request: Request, choice: &Choice) -> Result<Loaded> {
    let Request {
        root,
        state_dir,
        stop,
        events,
        ..
    } = request;
    let settings = &request.settings.project;
    let mut project = project::load_with_stale_tests(settings, root, state_dir, stop, events)?;
    let module = &project.modules[0];
    let sources = module.test_sources.iter().flat_map(|it| files_below(it));
    let sources = Vec::from_iter(sources.filter(|it| language_of(it).is_some()));
    let compiled = Vec::from_iter(module.test_classes.iter().flat_map(|it| files_below(it)));
    let (classes, resources): (Vec<_>, Vec<_>) =
        (compiled.into_iter()).partition(|it| project::has_extension(it, "class"));
    let newest = |files: &[PathBuf]| {
        let times = files
            .iter()
            .filter_map(|it| it.metadata().ok()?.modified().ok());
        times.max()
    };
    let is_a_deleted_test = |it: &Versions| {
        it.now.is_none() && (module.test_sources.iter()).any(|folder| it.path.starts_with(folder))
    };
    let is_stale = newest(&sources) > newest(&classes)
        || choice.changed.values().any(is_a_deleted_test)
        || project::refuse_stale(&module.test_sources, &module.test_classes).is_err();
    if !is_stale {
        return loaded(request, project, state_dir, Pruning::default(), None);
    }

    events.phase("Compiling the tests");
    let mut pruning = Pruning::default();
    for path in &sources {
        open(&mut pruning, choice, path, Some(&module.encoding))?;
    }
    let scratch = project::scratch_folder(state_dir)?;
    let folder = scratch.path().to_owned();
    let mut fresh = Module {
        test_classes: vec![folder.clone()],
        ..module.clone()
    };
    let mut compiler = Compiler::start(&project.jdk, &fresh, state_dir)?;
    let classes = pruning
        .compile(&mut compiler, &module.encoding)?
        .map_err(|problems| {
            let file = relative_path(root, &problems[0].file);
            Failure::project(
                format!(
                    "the project does not compile: {file}, {}",
                    complaint(&problems[0])
                ),
                "Correct the code and run again.",
            )
        })?;
    let write = |name: &str, bytes: &[u8]| {
        let file = folder.join(name);
        fs::create_dir_all(file.parent().unwrap_or(&folder))?;
        fs::write(file, bytes)
    };
    for class in classes {
        write(
            &format!("{}.class", class.name.replace('.', "/")),
            &class.bytes,
        )?;
    }
    for file in resources.iter().rev() {
        let origin = module.test_classes.iter().find(|it| file.starts_with(it));
        write(
            &relative_path(origin.unwrap_or(&folder), file),
            &fs::read(file)?,
        )?;
    }
    let filter = TestClassFilter::of(&project, settings, state_dir, module)?;
    fresh.tests.classes = classes_in(&fresh.test_classes);
    fresh.tests.classes.retain(|it| filter.accepts(it));
    fresh.tests.classes.sort();
    project.modules[0] = fresh;
    loaded(request, project, state_dir, pruning, Some(scratch))
}
