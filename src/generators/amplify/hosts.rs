//! The test classes that come near the gaps, each read by the compiler once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::aim::Aim;
use crate::baseline::{Test, is_namesake};
use crate::events::Events;
use crate::jvm::{Compiler, SourceText};
use crate::lab::{Base, Variant};
use crate::mutants::{Catalog, ClassBytes};
use crate::project::Module;
use crate::sketch::{Host, HostClass};
use crate::syntax::{Source, find_source};

const MOST_CLASSES_PER_GAP: usize = 4;

/// The tests that reach each gap's class, in the few test classes that come nearest to the gap.
pub fn nearest_tests<'t>(tests: &[&'t Test], aims: &[Aim], catalog: &Catalog) -> Vec<&'t Test> {
    let mut chosen = BTreeSet::new();
    for aim in aims {
        let mut classes: BTreeMap<&str, (u32, Vec<usize>)> = BTreeMap::new();
        for (index, test) in tests.iter().enumerate() {
            if let Some(remoteness) = aim.remoteness(&test.reached, &[]) {
                let (nearest, members) = classes
                    .entry(&test.class)
                    .or_insert((remoteness, Vec::new()));
                *nearest = remoteness.min(*nearest);
                members.push(index);
            }
        }
        let subject = &catalog.get(aim.gap).class;
        let mut ranked: Vec<_> = classes.into_iter().collect();
        ranked.sort_by_key(|(class, (nearest, members))| {
            (
                *nearest,
                !is_namesake(class, subject),
                usize::MAX - members.len(),
            )
        });
        for (position, (class, (_, members))) in ranked.into_iter().enumerate() {
            if position < MOST_CLASSES_PER_GAP || is_namesake(class, subject) {
                chosen.extend(members);
            }
        }
    }
    chosen.into_iter().map(|index| tests[index]).collect()
}

pub struct HostFile {
    pub path: PathBuf,
    pub source: Source,
    /// The classes of its copy, which has the drivers.
    copy: Vec<Arc<ClassBytes>>,
}

type ClassInFile = (Arc<HostClass>, Arc<HostFile>);

pub struct Hosts<'a> {
    module: &'a Module,
    events: &'a Events,
    /// By binary name. None for a class that could not be read.
    classes: BTreeMap<String, Option<ClassInFile>>,
    paths: BTreeSet<PathBuf>,
}

impl<'a> Hosts<'a> {
    pub fn new(module: &'a Module, events: &'a Events) -> Self {
        Self {
            module,
            events,
            classes: BTreeMap::new(),
            paths: BTreeSet::new(),
        }
    }

    pub fn get(&self, class: &str) -> Option<&ClassInFile> {
        self.classes.get(class)?.as_ref()
    }

    /// Reads the classes of these tests that have not been read yet, in one run of javac.
    pub fn read(&mut self, tests: &[&Test], compiler: &mut Compiler) -> Result<()> {
        let mut files = Vec::new();
        for class in tests
            .iter()
            .flat_map(|test| [&test.class, &test.declared_in])
        {
            if !self.classes.contains_key(class) {
                self.classes.insert(class.clone(), None);
                files.extend(self.open(class));
            }
        }
        if files.is_empty() {
            return Ok(());
        }
        let texts: Vec<_> = files
            .iter()
            .map(|(path, source)| SourceText::new(path, source.text()))
            .collect();
        let reading = compiler.read(&texts)?;
        let mut read = Vec::new();
        for (index, (path, source)) in files.into_iter().enumerate() {
            if let Some(error) = reading
                .compiled
                .errors
                .iter()
                .find(|it| it.source.is_none_or(|it| it == index))
            {
                let message = error.message.lines().next().unwrap_or_default();
                self.events.warn(format!(
                    "{} is not amplified: javac says at line {}: {message}",
                    path.display(),
                    error.line
                ));
            }
            let copy = reading.compiled.classes_of(index)?;
            read.push(Arc::new(HostFile { path, source, copy }));
        }
        for class in reading.hosts {
            let file = Arc::clone(&read[class.source]);
            self.classes
                .insert(class.class.clone(), Some((Arc::new(class), file)));
        }
        Ok(())
    }

    fn open(&mut self, class: &str) -> Option<(PathBuf, Source)> {
        let Some(path) = find_source(&self.module.test_sources, class, &self.module.encoding)
        else {
            self.warn(class, "it has no Java source among the test sources");
            return None;
        };
        if !self.paths.insert(path.clone()) {
            return None;
        }
        match Source::read(&path, &self.module.encoding) {
            Ok(source) => Some((path, source)),
            Err(error) => {
                self.warn(class, &format!("{error:#}"));
                None
            }
        }
    }

    pub fn warn(&self, class: &str, reason: &str) {
        self.events
            .warn(format!("{class} is not amplified: {reason}"));
    }

    /// The host in which a test's sketches run, if its source could be read.
    pub fn host_of(&self, test: &Test) -> Option<Host> {
        let (declaring, file) = self.get(&test.declared_in)?;
        let own_file = self.get(&test.class).map_or(file, |(_, own)| own);
        Some(Host {
            runs_in: test.class.clone(),
            declaring: Arc::clone(declaring),
            uses_mocks: [file, own_file]
                .iter()
                .any(|it| it.source.text().contains("org.mockito.")),
            has_rows: ["Parameterized.class", "@Factory"]
                .iter()
                .any(|it| own_file.source.text().contains(it)),
            one_at_a_time: test.one_at_a_time,
        })
    }

    /// The schemata, with the copies in which these hosts' drivers and verbatims stand.
    pub fn variant<'h>(&self, hosts: impl IntoIterator<Item = &'h Arc<Host>>) -> Variant {
        let files: BTreeMap<&PathBuf, &Arc<HostFile>> = (hosts.into_iter())
            .filter_map(|host| self.get(&host.declaring.class))
            .map(|(_, file)| (&file.path, file))
            .collect();
        Variant {
            base: Base::Schemata,
            replacements: files
                .values()
                .flat_map(|file| file.copy.iter().cloned())
                .collect(),
        }
    }
}
