//! The other versions that have been built, in `.caseharden/versions/`. Only their classes are
//! kept, so that no editor or build finds a second copy of the sources.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::folder;
use crate::failure::Failure;
use crate::pipeline::Context;
use crate::project::{Module, files_below};
use crate::report::relative_path;

const DESCRIPTION: &str = "build.json";
const MOST_KEPT: usize = 8;
/// Another run may still be using a build that is younger.
const SHORTEST_LIFE: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Serialize, Deserialize)]
pub struct Build {
    pub modules: Vec<BuiltModule>,
}

#[derive(Serialize, Deserialize)]
pub struct BuiltModule {
    pub name: String,
    /// From the project's root.
    pub dir: String,
    pub classes: Vec<PathBuf>,
    /// Without the project's other modules.
    pub libraries: Vec<PathBuf>,
}

impl Build {
    pub fn in_place(modules: Vec<Module>, root: &Path) -> Self {
        let modules = modules.into_iter().map(|module| BuiltModule {
            name: module.name,
            dir: relative_path(root, &module.dir),
            classes: module.classes,
            libraries: module.libraries,
        });
        Self {
            modules: modules.collect(),
        }
    }

    /// A module may have been renamed or moved, but rarely both.
    pub fn counterpart_of(&self, module: &Module, root: &Path) -> Option<&BuiltModule> {
        let named = self.modules.iter().find(|it| it.name == module.name);
        named.or_else(|| {
            self.modules
                .iter()
                .find(|it| it.dir == relative_path(root, &module.dir))
        })
    }
}

pub struct Builds<'a> {
    context: Context<'a>,
    dir: PathBuf,
}

impl<'a> Builds<'a> {
    pub fn open(context: Context<'a>) -> Result<Self> {
        let dir = context.state_dir.join("versions");
        fs::create_dir_all(&dir).with_context(|| format!("cannot create {}", dir.display()))?;
        Ok(Self { context, dir })
    }

    /// `make` gets an empty folder for the sources and one for its state. It returns the project's
    /// root and modules.
    pub fn get(
        &self,
        content: &str,
        make: impl FnOnce(&Path, &Path) -> Result<(PathBuf, Vec<Module>)>,
    ) -> Result<Build> {
        let home = self.dir.join(self.key(content));
        if let Some(build) = read(&home) {
            self.context
                .events
                .detail("The other version was built by an earlier run");
            return Ok(build);
        }
        self.context.events.phase("Building the other version");
        self.clear_out_old_ones();
        let scratch = tempfile::Builder::new()
            .prefix("building-")
            .tempdir_in(&self.dir)?;
        let scratch_path = dunce::canonicalize(scratch.path())?;
        let [tree, state, kept] = ["tree", "state", "kept"].map(|it| scratch_path.join(it));
        [&tree, &state, &kept]
            .into_iter()
            .try_for_each(fs::create_dir)?;
        let (root, modules) =
            make(&tree, &state).map_err(|error| self.with_its_log(error, &state))?;

        let mut build = Build::in_place(modules, &root);
        for (index, module) in build.modules.iter_mut().enumerate() {
            module.libraries.retain(|it| !it.starts_with(&scratch_path));
            for (position, classes) in module.classes.iter_mut().enumerate() {
                let name = PathBuf::from(format!("classes-{index}-{position}"));
                folder::copy(
                    classes,
                    &Vec::from_iter(files_below(classes)),
                    &kept.join(&name),
                )?;
                *classes = name;
            }
        }
        fs::write(kept.join(DESCRIPTION), serde_json::to_vec(&build)?)?;
        // Another run may have built it meanwhile, and then that one stands.
        if read(&home).is_none() {
            let _ = fs::remove_dir_all(&home);
            let _ = fs::rename(&kept, &home);
        }
        read(&home).with_context(|| format!("cannot keep the other version in {}", home.display()))
    }

    fn key(&self, content: &str) -> String {
        let Context {
            project, settings, ..
        } = self.context;
        let given = &settings.project;
        let recipe = (
            env!("CARGO_PKG_VERSION"),
            (
                content,
                &project.jdk.version,
                &given.build_args,
                &given.build_goals,
            ),
            (&given.sources, &given.classes, &given.classpath),
        );
        blake3::hash(format!("{recipe:?}").as_bytes()).to_hex()[..20].to_owned()
    }

    /// A failed build's folder goes, so the log that its message names must move.
    fn with_its_log(&self, error: anyhow::Error, state: &Path) -> anyhow::Error {
        let tool = (self.context.settings.project).tool(&self.context.project.root);
        let (log, kept) = (
            state.join(tool.folder_name()).join("compile.log"),
            self.dir.join("compile.log"),
        );
        match error.downcast_ref::<Failure>() {
            Some(failure) if fs::rename(&log, &kept).is_ok() => Failure::project(
                format!("{error:#}"),
                (failure.next_step).replace(&*log.to_string_lossy(), &kept.to_string_lossy()),
            ),
            _ => error,
        }
    }

    fn clear_out_old_ones(&self) {
        let folders = fs::read_dir(&self.dir).into_iter().flatten().flatten();
        let aged = folders
            .map(|it| it.path())
            .filter(|it| it.is_dir())
            .filter_map(|folder| {
                let described = fs::metadata(folder.join(DESCRIPTION));
                let is_finished = described.is_ok();
                let used = described
                    .or_else(|_| fs::metadata(&folder))
                    .ok()?
                    .modified()
                    .ok()?;
                Some((Reverse(used), is_finished, folder))
            });
        let mut aged = Vec::from_iter(aged);
        aged.sort();
        for (newer, (Reverse(used), is_finished, folder)) in aged.into_iter().enumerate() {
            let is_idle = used.elapsed().is_ok_and(|it| it > SHORTEST_LIFE);
            if is_idle && (newer >= MOST_KEPT || !is_finished) {
                let _ = fs::remove_dir_all(folder);
            }
        }
    }
}

/// A build that is whole, which counts as used from now.
fn read(home: &Path) -> Option<Build> {
    let description = home.join(DESCRIPTION);
    let mut build: Build = serde_json::from_slice(&fs::read(&description).ok()?).ok()?;
    for classes in build.modules.iter_mut().flat_map(|it| &mut it.classes) {
        *classes = dunce::canonicalize(home.join(&classes)).ok()?;
    }
    let _ = File::options()
        .append(true)
        .open(description)
        .and_then(|it| it.set_modified(SystemTime::now()));
    Some(build)
}
