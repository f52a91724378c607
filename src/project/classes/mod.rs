//! The compiled classes of a program, wherever they lie: in folders, jars, wars or Spring Boot jars.

mod container;
mod layout;
mod libraries;
mod runtime_image;

use std::cmp::Reverse;
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::thread;

use anyhow::Result;
use globset::{Glob, GlobMatcher};

pub use self::libraries::Libraries;

use self::container::Container;
use self::layout::{ClassEntry, Layout};
use super::files::files_below;
use crate::bytecode::ClassFile;
use crate::events::Events;
use crate::failure::Failure;

const MAX_CLASSES: usize = 500_000;
const MAX_UNPACKED_MEGABYTES: u64 = 2048;

#[derive(Clone)]
pub struct ClassSet {
    inputs: Vec<PathBuf>,
    /// The file names of the nested jars that count as the program's own.
    included_jars: Vec<GlobMatcher>,
    release: u32,
    fingerprint: String,
}

/// What was made of one class file.
pub struct Body<T> {
    /// The internal name, as the bytes have it.
    pub name: Arc<str>,
    /// Of the bodies with one name, a JVM loads one at most.
    pub is_loaded: bool,
    pub value: T,
    pub file: FileNo,
}

/// A container, and a place among its names.
#[derive(Clone, Copy)]
pub struct FileNo(usize, usize);

/// The folders and archives that the classes came from.
pub struct Files(Vec<Container>);

impl Files {
    /// None if it has gone or been damaged since.
    pub fn read_again(&mut self, FileNo(container, index): FileNo) -> Option<ClassFile> {
        ClassFile::skim(&self.0.get_mut(container)?.read(index).ok()?).ok()
    }
}

pub struct Contents<T> {
    /// By name, with the loaded body of each name first.
    pub bodies: Vec<Body<T>>,
    /// The binary names of the classes that `ServiceLoader` or Spring Boot is told to make.
    pub providers: Vec<String>,
    /// Whether an input is laid out as a war or a Spring Boot jar.
    pub is_application: bool,
    pub files: Files,
}

struct Found<T> {
    body: Body<T>,
    /// The least is loaded: one in its proper place, of the first input, for the newest release.
    precedence: (bool, usize, Reverse<u32>),
    checksum: u32,
    providers: Vec<String>,
}

impl ClassSet {
    /// Reads no class yet. `release` is that of the JDK in use, if there is one.
    pub(super) fn new(
        inputs: Vec<PathBuf>,
        included_jars: &[String],
        release: Option<u32>,
    ) -> Result<Self> {
        let matcher = |text: &String| match Glob::new(text) {
            Ok(glob) => Ok(glob.compile_matcher()),
            Err(error) => Err(Failure::usage(
                format!("--include-jar {text:.80}: {}", error.kind()),
                "Give a file name, where * stands for any text, such as 'shop-*.jar'.",
            )),
        };
        let release = release.unwrap_or(u32::MAX);
        Ok(Self {
            fingerprint: fingerprint(&inputs, &format!("{included_jars:?} {release}")),
            included_jars: included_jars.iter().map(matcher).collect::<Result<_>>()?,
            inputs,
            release,
        })
    }

    pub(super) fn if_changed(&self) -> Option<Self> {
        let globs = self
            .included_jars
            .iter()
            .map(|it| it.glob().glob().to_owned());
        let now = Self::new(
            self.inputs.clone(),
            &Vec::from_iter(globs),
            Some(self.release),
        );
        now.ok().filter(|it| it.fingerprint != self.fingerprint)
    }

    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// Differs whenever a class may. It is taken from the files' sizes and times.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// Calls `each` on every class and its bytes, on all cores. The class is only skimmed.
    pub fn read<T: Send>(
        &self,
        events: &Events,
        each: impl Fn(&ClassFile, &[u8]) -> T + Sync,
    ) -> Result<Vec<Body<T>>> {
        Ok(self.contents(events, each)?.bodies)
    }

    pub fn contents<T: Send>(
        &self,
        events: &Events,
        each: impl Fn(&ClassFile, &[u8]) -> T + Sync,
    ) -> Result<Contents<T>> {
        let (mut found, mut providers, mut is_application) = (Vec::new(), Vec::new(), false);
        let (mut nested_names, mut containers) = (Vec::new(), Vec::new());
        let reading = Reading {
            each: &each,
            unpacked: AtomicU64::new(0),
            events,
        };
        let mut take = |container: &mut Container| -> Result<Vec<usize>> {
            let layout = Layout::of(container, self.release)?;
            if found.len() + layout.classes.len() > MAX_CLASSES {
                return Err(too_much(&format!("{MAX_CLASSES} classes")));
            }
            found.extend(reading.classes(container, &layout.classes, containers.len())?);
            containers.push(container.clone());
            providers.extend(layout.providers);
            is_application |= layout.is_application;
            Ok(layout.nested_jars)
        };
        for input in &self.inputs {
            let mut container = Container::open(input)?;
            for index in take(&mut container)? {
                let name = container.names[index].rsplit('/').next();
                let name = name.unwrap_or_default().to_owned();
                if self.included_jars.iter().any(|it| it.is_match(&name)) {
                    take(&mut container.nested(index)?)?;
                }
                nested_names.push(name);
            }
        }
        self.require_included_jars(&nested_names)?;
        providers.extend(found.iter_mut().flat_map(|it| it.providers.drain(..)));
        found.retain(|it| &*it.body.name != "module-info");
        let bodies = choose(found, events);
        if !bodies.iter().any(|body| body.is_loaded) {
            return Err(self.no_classes(!nested_names.is_empty()));
        }
        Ok(Contents {
            bodies,
            providers,
            is_application,
            files: Files(containers),
        })
    }

    fn require_included_jars(&self, nested: &[String]) -> Result<()> {
        let is_unmatched = |glob: &&GlobMatcher| !nested.iter().any(|name| glob.is_match(name));
        match self.included_jars.iter().find(is_unmatched) {
            Some(glob) => Err(Failure::usage(
                format!("--include-jar {} matches no nested jar", glob.glob()),
                "Give the file name of a jar inside the war or the Spring Boot jar.",
            )),
            None => Ok(()),
        }
    }

    fn no_classes(&self, has_nested_jars: bool) -> anyhow::Error {
        let places: Vec<_> = (self.inputs.iter().map(|it| it.display().to_string())).collect();
        let cause = match places.is_empty() {
            true => "the project has no compiled classes".to_owned(),
            false => format!(
                "there is no usable class file in {:.400}",
                places.join(", ")
            ),
        };
        let next_step = match has_nested_jars {
            true => "It holds jars: name the program's own with --include-jar 'NAME*.jar'.",
            false => "Compile the code, and give the jar or the folder that holds its classes.",
        };
        Failure::usage(cause, next_step)
    }
}

struct Reading<'a, T> {
    each: &'a (dyn Fn(&ClassFile, &[u8]) -> T + Sync),
    unpacked: AtomicU64,
    events: &'a Events,
}

impl<T: Send> Reading<'_, T> {
    fn classes(
        &self,
        container: &Container,
        entries: &[ClassEntry],
        position: usize,
    ) -> Result<Vec<Found<T>>> {
        let next = AtomicUsize::new(0);
        let work = || -> Result<Vec<_>> {
            let (mut container, mut found) = (container.clone(), Vec::new());
            while let Some(entry) = entries.get(next.fetch_add(1, Ordering::Relaxed)) {
                let class = self.class(&mut container, entry, position);
                let class = class.inspect_err(|_| next.store(entries.len(), Ordering::Relaxed))?;
                found.extend(class.map(|it| (entry.index, it)));
            }
            Ok(found)
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let mut all = thread::scope(|scope| {
            let others: Vec<_> = (1..cores).map(|_| scope.spawn(work)).collect();
            let mut all = work()?;
            for other in others {
                all.extend(
                    other
                        .join()
                        .unwrap_or_else(|it| std::panic::resume_unwind(it))?,
                );
            }
            anyhow::Ok(all)
        })?;
        all.sort_by_key(|(index, _)| *index);
        Ok(all.into_iter().map(|(_, found)| found).collect())
    }

    /// Jars hold files that only look like classes, such as templates, so one does not end the run.
    fn class(
        &self,
        container: &mut Container,
        entry: &ClassEntry,
        position: usize,
    ) -> Result<Option<Found<T>>> {
        let bytes = container.read(entry.index)?;
        let before = self
            .unpacked
            .fetch_add(bytes.len() as u64, Ordering::Relaxed);
        if before > MAX_UNPACKED_MEGABYTES << 20 {
            return Err(too_much(&format!("{MAX_UNPACKED_MEGABYTES} MB of classes")));
        }
        let class = match ClassFile::skim(&bytes) {
            Ok(class) => class,
            Err(error) => {
                let place = container.place_of(entry.index);
                self.events.warn(format!("{place} is left out: {error:#}"));
                return Ok(None);
            }
        };
        let is_misplaced = *class.name != entry.expected_name;
        let services = class.provided_services.iter();
        Ok(Some(Found {
            precedence: (is_misplaced, position, Reverse(entry.version.unwrap_or(0))),
            checksum: crc32fast::hash(&bytes),
            providers: services.flat_map(|it| it.providers.clone()).collect(),
            body: Body {
                is_loaded: entry.version.is_some(),
                value: (self.each)(&class, &bytes),
                name: class.name,
                file: FileNo(position, entry.index),
            },
        }))
    }
}

/// Leaves one loaded body for each name.
fn choose<T>(mut found: Vec<Found<T>>, events: &Events) -> Vec<Body<T>> {
    let order = |it: &Found<T>| (!it.body.is_loaded, it.precedence);
    found.sort_by(|a, b| (a.body.name.cmp(&b.body.name)).then_with(|| order(a).cmp(&order(b))));
    let mut rivals = Vec::new();
    for namesakes in found.chunk_by_mut(|a, b| a.body.name == b.body.name) {
        let [first, others @ ..] = namesakes else {
            continue;
        };
        let is_rival = |it: &Found<T>| {
            let is_version =
                it.precedence.1 == first.precedence.1 && it.precedence != first.precedence;
            it.body.is_loaded && it.checksum != first.checksum && (it.precedence.0 || !is_version)
        };
        if others.iter().any(is_rival) {
            rivals.push(first.body.name.replace('/', "."));
        }
        others.iter_mut().for_each(|it| it.body.is_loaded = false);
    }
    if let [example, others @ ..] = rivals.as_slice() {
        let which = match others.len() {
            0 => format!("{example} is"),
            more => format!("{example} and {more} more are"),
        };
        events.warn(format!(
            "{which} there twice, with different bytes; as on a classpath, the first counts"
        ));
    }
    found.into_iter().map(|it| it.body).collect()
}

fn too_much(limit: &str) -> anyhow::Error {
    Failure::usage(
        format!("the input is larger than the limit of {limit}"),
        "Give only the application's own classes; libraries belong in --classpath.",
    )
}

/// Of these files, of those below these folders, and of `settings`.
pub(super) fn fingerprint(paths: &[PathBuf], settings: &str) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(settings.as_bytes());
    let stamp = |file: &Path| fs::metadata(file).and_then(|it| Ok((it.len(), it.modified()?)));
    for file in paths.iter().flat_map(|path| files_below(path)) {
        hasher.update(format!("{file:?} {:?}\n", stamp(&file).ok()).as_bytes());
    }
    hasher.finalize().to_hex()[..32].to_owned()
}
