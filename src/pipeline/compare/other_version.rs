//! The version that this one is compared with: where it is, and its main classes.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::builds::{Build, Builds};
use super::folder;
use crate::events::{Event, Events};
use crate::failure::{Failure, FailureKind};
use crate::gate::Selector;
use crate::pipeline::since::Repository;
use crate::pipeline::{Context, Settings};
use crate::project::{self, BuildTool, Module, ProjectSettings};

pub enum OtherVersion {
    Commit { repository: Repository, id: String },
    Folder(PathBuf),
}

impl OtherVersion {
    /// None for a run that compares nothing.
    pub fn named_by(settings: &Settings, root: &Path) -> Result<Option<Self>> {
        if settings.selector != Selector::Change {
            return Ok(None);
        }
        if settings.amplifying.keep_assertions {
            return Err(Failure::usage(
                "a difference needs an assertion of its own, which --keep-assertions rules out",
                "Leave out --keep-assertions.",
            ));
        }
        match (&settings.comparing.folder, &settings.since) {
            (Some(path), _) => Ok(Some(Self::Folder(folder::checked(path, root, settings)?))),
            (None, Some(reference)) => {
                let repository = Repository::around(root)?;
                let id = repository.merge_base(reference)?;
                Ok(Some(Self::Commit { repository, id }))
            }
            (None, None) => Err(Failure::usage(
                "there is no other version to compare this one with",
                "Name a commit with --since REF, or a second folder with `compare DIR`.",
            )),
        }
    }

    pub fn merge_base(&self) -> Option<String> {
        match self {
            Self::Commit { id, .. } => Some(id.clone()),
            Self::Folder(_) => None,
        }
    }

    /// Builds it if no earlier run has.
    pub(super) fn build(&self, context: Context) -> Result<Build> {
        self.find_or_build(context)
            .map_err(|error| match error.downcast_ref::<Failure>() {
                Some(failure) if failure.kind == FailureKind::Project => Failure::project(
                    format!("the other version ({self}) cannot be used: {error:#}"),
                    format!("This is about the other version. {}", failure.next_step),
                ),
                _ => error,
            })
    }

    fn find_or_build(&self, context: Context) -> Result<Build> {
        let (root, builds) = (&context.project.root, Builds::open(context)?);
        match (self, context.settings.project.tool(root)) {
            (Self::Folder(folder), BuildTool::None) => as_compiled(context, folder),
            (Self::Folder(folder), _) => {
                let files = folder::files_of(folder, root)?;
                builds.get(&folder::digest(folder, &files)?, |tree, state_dir| {
                    // Some builds read the name of their folder.
                    let copy = tree.join(root.file_name().unwrap_or("top".as_ref()));
                    folder::copy(folder, &files, &copy)?;
                    with_build_tool(context, &copy, state_dir)
                })
            }
            (Self::Commit { repository, id }, tool) => builds.get(
                &super::javac::with_resources(id, tool, context)?,
                |tree, state_dir| {
                    let exported = repository.export(id, root, tree)?;
                    match tool {
                        BuildTool::None => super::javac::compile(context, &exported, state_dir),
                        _ => with_build_tool(context, &exported, state_dir),
                    }
                },
            ),
        }
    }
}

impl fmt::Display for OtherVersion {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Commit { id, .. } => write!(out, "commit {id:.10}"),
            Self::Folder(folder) => write!(out, "folder {}", folder.display()),
        }
    }
}

/// Only details get through: phases and warnings would be taken for this version's.
pub(super) fn hushed(events: &Events) -> Events {
    let events = events.clone();
    Events::new(move |event| match event {
        Event::Warning(text) | Event::Detail(text) => {
            events.detail(format!("Other version: {text}"))
        }
        Event::Progress { .. } => events.emit(event),
        _ => {}
    })
}

fn with_build_tool(
    context: Context,
    root: &Path,
    state_dir: &Path,
) -> Result<(PathBuf, Vec<Module>)> {
    let ours = &context.settings.project;
    let tool = ours.tool(&context.project.root);
    // The folder lies inside this version, whose own settings must not count for it.
    let mut own_folders = root
        .ancestors()
        .take_while(|dir| !state_dir.starts_with(dir));
    if !own_folders.any(|dir| tool.has_file_in(dir)) || !tool.has_build_in(root) {
        return Err(Failure::project(
            format!("it has no {} where this version has", tool.build_file()),
            format!("Compare with a version that {tool} can build."),
        ));
    }
    let settings = ProjectSettings {
        build_tool: Some(tool),
        build_args: ours.build_args.clone(),
        build_goals: ours.build_goals.clone(),
        main_only: true,
        java_home: Some(context.project.jdk.home.clone()),
        ..ProjectSettings::default()
    };
    let events = hushed(context.events);
    let project = project::load(&settings, root, state_dir, context.stop, &events)?;
    Ok((project.root, project.modules))
}

/// A second folder with no build tool has been compiled by the user, into the same layout.
fn as_compiled(context: Context, folder: &Path) -> Result<Build> {
    let (project, ours) = (context.project, &context.settings.project);
    let moved = |paths: &[PathBuf]| folder::counterparts(paths, &project.root, folder);
    let mut settings = ours.clone();
    for module in &project.modules {
        settings.classes = moved(&module.classes)?;
        settings.sources = moved(&module.sources).unwrap_or_default();
    }
    settings.sources.retain(|it| it.is_dir());
    if let Some(missing) = settings.classes.iter().find(|it| !it.is_dir()) {
        return Err(Failure::project(
            format!("it has no classes in {}", missing.display()),
            "Compile it into the same layout as this version.",
        ));
    }
    let events = hushed(context.events);
    let theirs = project::load(
        &settings,
        &project.root,
        context.state_dir,
        context.stop,
        &events,
    )?;
    Ok(Build::in_place(theirs.modules, &project.root))
}
