//! From class files to a call graph. Only the mapped classes' code is read; of libraries and the
//! JDK, only the supertypes' declarations.

mod blocked;
mod dispatch;
mod entries;
mod facts;
mod framework;
mod hierarchy;
mod linker;
mod objects;
mod reflection;
mod roles;
mod symbols;
mod tables;
mod uses;

use anyhow::Result;
use clap::ValueEnum;
use serde::Serialize;

use self::facts::ClassFacts;
use self::framework::Framework;
use self::hierarchy::{Hierarchy, OBJECT, TypeId};
use self::linker::Linker;
use self::roles::Roles;
use self::symbols::{Symbol, Symbols};
use super::graph::Tables;
use crate::events::Events;
use crate::project::Program;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Algorithm {
    /// Rapid type analysis: only classes that something makes receive virtual calls
    #[default]
    Rta,
    /// Class hierarchy analysis: every subclass does
    Cha,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum EntryPoints {
    /// As for an application if that reaches half of the methods, and else as for a library
    #[default]
    Auto,
    /// Main methods, and what frameworks call
    Application,
    /// Those, and the public API
    Library,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct AnalysisSettings {
    pub algorithm: Algorithm,
    pub entry_points: EntryPoints,
}

struct Analysis<'a> {
    settings: AnalysisSettings,
    symbols: &'a Symbols,
    hierarchy: Hierarchy,
    framework: Framework,
    /// The classes that a service file lists.
    providers: Vec<TypeId>,
    object: Symbol,
    constructor: Symbol,
    initialiser: Symbol,
}

pub fn analyse(program: &Program, settings: AnalysisSettings, events: &Events) -> Result<Tables> {
    let symbols = Symbols::default();
    let contents = program.classes.contents(events, |class, _| {
        ClassFacts::of(class, program.generates(&class.binary_name()), &symbols)
    })?;
    let loaded = contents
        .bodies
        .into_iter()
        .filter(|it| it.is_loaded && !it.name.ends_with("package-info"));
    let (classes, places): (Vec<_>, Vec<_>) = loaded.map(|it| (it.value, it.file)).unzip();
    let mut libraries = program.libraries();
    let mut hierarchy = Hierarchy::new(classes, &mut libraries, &symbols);
    let roles = Roles::of(&hierarchy, &mut libraries, &symbols);
    let framework = Framework::of(&mut hierarchy, roles, &symbols);
    let providers = contents
        .providers
        .iter()
        .map(|it| symbols.of(&it.replace('.', "/")));
    let analysis = Analysis {
        settings,
        providers: providers
            .filter_map(|it| hierarchy.find_mapped(it))
            .collect(),
        hierarchy,
        framework,
        object: symbols.of(OBJECT),
        constructor: symbols.of("<init>"),
        initialiser: symbols.of("<clinit>"),
        symbols: &symbols,
    };

    let mut files = contents.files;
    let mut read = |class: TypeId| files.read_again(places[class as usize]);
    let barriers = blocked::find(&analysis, &mut read, &mut libraries);
    drop((files, libraries));

    let mut entries = analysis.application_entries();
    let is_library = match settings.entry_points {
        EntryPoints::Auto if contents.is_application => Some(false),
        EntryPoints::Auto if entries.0.iter().all(Option::is_none) => Some(true),
        EntryPoints::Auto => None,
        chosen => Some(chosen == EntryPoints::Library),
    };
    let linker = Linker::link(&analysis, &mut entries, is_library == Some(true));
    let mut layout = tables::Layout::new(&analysis, &linker);
    layout.add_barriers(barriers);
    let is_library = is_library.unwrap_or_else(|| layout.share_reached_from(&entries) < 0.5);
    if is_library {
        analysis.add_public_api(&mut entries, &linker.population.live);
    }
    Ok(layout.finish(&entries, is_library))
}
