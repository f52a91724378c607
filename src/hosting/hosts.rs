//! The test classes that come near the gaps, each read by the compiler once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::NewHost;
use crate::baseline::{Framework, Test};
use crate::bytecode::ClassFile;
use crate::events::Events;
use crate::gate::test_class_file;
use crate::jvm::{Compiler, SourceText};
use crate::lab::{Base, Variant};
use crate::mutants::ClassBytes;
use crate::project::Module;
use crate::sketch::{Host, HostClass};
use crate::syntax::{Source, find_source};

const MOST_CLASSES_NAMED: usize = 10;

pub struct HostFile {
    pub path: PathBuf,
    pub source: Source,
    /// The classes of its copy, which has the drivers.
    copy: Vec<Arc<ClassBytes>>,
    /// If the file is yet to be made. `source` is then a model of it.
    pub new: Option<NewHost>,
}

type ClassInFile = (Arc<HostClass>, Arc<HostFile>);

pub struct Hosts<'a> {
    module: &'a Module,
    events: &'a Events,
    /// By binary name. None for a class that could not be read.
    classes: BTreeMap<String, Option<ClassInFile>>,
    paths: BTreeSet<PathBuf>,
    /// By binary name, whether a class was written in Java for a framework that we read.
    readable: BTreeMap<String, bool>,
}

impl<'a> Hosts<'a> {
    pub fn new(module: &'a Module, events: &'a Events) -> Self {
        Self {
            module,
            events,
            classes: BTreeMap::new(),
            paths: BTreeSet::new(),
            readable: BTreeMap::new(),
        }
    }

    pub fn get(&self, class: &str) -> Option<&ClassInFile> {
        self.classes.get(class)?.as_ref()
    }

    /// Leaves out the tests that no generator can start from, and names their classes once.
    pub fn keep_readable(&mut self, tests: &mut Vec<&Test>) {
        let mut by_reason: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for test in tests.iter() {
            if !self.readable.contains_key(&test.class) {
                let obstacle = self.obstacle_to_reading(test);
                self.readable.insert(test.class.clone(), obstacle.is_none());
                if let Some(reason) = obstacle {
                    by_reason.entry(reason).or_default().push(&test.class);
                }
            }
        }
        for (reason, classes) in by_reason {
            let (named, rest) = classes.split_at(classes.len().min(MOST_CLASSES_NAMED));
            let mut names = named.join(", ");
            if !rest.is_empty() {
                names += &format!(" and {} more, which -v names", rest.len());
                self.events
                    .detail(format!("Tests {reason}: {}", rest.join(", ")));
            }
            self.events.warn(format!(
                "Tests {reason} judge mutants, but are not amplified: {names}"
            ));
        }
        tests.retain(|test| self.readable[&test.class]);
    }

    /// Completes "Tests …".
    fn obstacle_to_reading(&self, test: &Test) -> Option<String> {
        let bytes = test_class_file(self.module, &test.class).unwrap_or_default();
        let file = ClassFile::parse(&bytes).ok().and_then(|it| it.source_file);
        let ending = file.as_deref().and_then(|it| Some(it.rsplit_once('.')?.1));
        match ending.unwrap_or("java") {
            "java" if test.framework != Framework::Other => None,
            "java" => {
                let engine = test.id.strip_prefix("[engine:")?.split(']').next()?;
                // A suite only lists tests, which may be Jupiter's.
                (!test.id.contains("[engine:junit-jupiter]"))
                    .then(|| format!("of the engine {engine}"))
            }
            "kt" => Some("in Kotlin".to_owned()),
            "groovy" => Some("in Groovy".to_owned()),
            "scala" => Some("in Scala".to_owned()),
            other => Some(format!("in .{other} files")),
        }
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
            read.push(Arc::new(HostFile {
                path,
                source,
                copy,
                new: None,
            }));
        }
        for class in reading.hosts {
            let file = Arc::clone(&read[class.source]);
            self.classes
                .insert(class.class.clone(), Some((Arc::new(class), file)));
        }
        Ok(())
    }

    /// Takes in classes that are yet to be made. One that does not compile is left out.
    pub fn add_new(&mut self, new: Vec<NewHost>, compiler: &mut Compiler) -> Result<()> {
        if new.is_empty() {
            return Ok(());
        }
        let texts = Vec::from_iter(new.iter().map(|it| SourceText::new(&it.path, &it.text)));
        let reading = compiler.read(&texts)?;
        for error in &reading.compiled.errors {
            let class = error.source.map_or("", |it| &new[it].class);
            let message = error.message.lines().next().unwrap_or_default();
            (self.events).warn(format!("the test class {class} cannot be made: {message}"));
        }
        for mut class in reading.hosts {
            let new = new[class.source].clone();
            class.habits.clone_from(&new.habits);
            let file = HostFile {
                path: new.path.clone(),
                source: Source::parse(new.text.clone().into_bytes(), "UTF-8")?,
                copy: reading.compiled.classes_of(class.source)?,
                new: Some(new),
            };
            let name = class.class.clone();
            self.classes
                .insert(name, Some((Arc::new(class), Arc::new(file))));
        }
        Ok(())
    }

    /// The host for new tests in a class that declares tests, or is yet to be made.
    pub fn host_in(&self, class: &str, one_at_a_time: bool) -> Option<Host> {
        self.host(class, class, one_at_a_time)
    }

    fn open(&mut self, class: &str) -> Option<(PathBuf, Source)> {
        let Some(path) = find_source(&self.module.test_sources, class, &self.module.encoding)
        else {
            // A suite may run many test classes out of a library, and nobody would look for their sources.
            let file = format!("{}.class", class.replace('.', "/"));
            if (self.module.test_classes.iter()).any(|it| it.join(&file).is_file()) {
                self.warn(class, "it has no Java source among the test sources");
            }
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
        self.host(&test.class, &test.declared_in, test.one_at_a_time)
    }

    fn host(&self, runs_in: &str, declared_in: &str, one_at_a_time: bool) -> Option<Host> {
        let (declaring, file) = self.get(declared_in)?;
        let own_file = self.get(runs_in).map_or(file, |(_, own)| own);
        Some(Host {
            runs_in: runs_in.to_owned(),
            declaring: Arc::clone(declaring),
            uses_mocks: [file, own_file]
                .iter()
                .any(|it| it.source.text().contains(".mockito.")),
            has_rows: ["Parameterized.class", "@Factory"]
                .iter()
                .any(|it| own_file.source.text().contains(it)),
            one_at_a_time,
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
