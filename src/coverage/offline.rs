//! Copies a jar, a war or a class folder with JaCoCo's probes in its classes, and its runtime inside.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{BufReader, Cursor, Read, Write};
use std::path::Path;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::formats::class_id;
use super::jacoco::ask;
use crate::events::Events;
use crate::failure::Failure;
use crate::jvm::{JACOCO_AGENT, Worker};
use crate::project::{Program, files_below, slashed};

const MANIFEST: &str = "META-INF/MANIFEST.MF";
/// A server loads a war's code only from here and from `WEB-INF/classes/`.
const RUNTIME_IN_WAR: &str = "WEB-INF/lib/jacoco-runtime.jar";

pub struct Instrumented {
    pub classes: usize,
    pub start: Start,
}

/// How the copy is run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Jar,
    Classpath,
    Server,
}

/// The program's classes with probes, by the ids of their originals.
struct Replacements {
    by_id: HashMap<u64, Vec<u8>>,
    /// No longer file is one of them.
    longest: u64,
}

/// `program` is `input` alone. Nothing appears at `out` unless all of it does.
pub fn instrument(
    program: &Program,
    input: &Path,
    out: &Path,
    state_dir: &Path,
    events: &Events,
) -> Result<Instrumented> {
    require_a_place(program, input, out)?;
    events.phase("Instrumenting the classes");
    let replacements = Replacements::of(program, input, state_dir, events)?;
    let write = || -> Result<Start> {
        let out = std::path::absolute(out)?;
        let parent = out.parent().unwrap_or(&out);
        fs::create_dir_all(parent)?;
        let staging = tempfile::tempdir_in(parent)?;
        let copy = staging.path().join("copy");
        let start = match input.is_dir() {
            true => copy_folder(input, &copy, &replacements)?,
            false => copy_archive(input, &copy, &replacements, events)?,
        };
        // Not every system renames onto an empty folder.
        let _ = fs::remove_dir(&out);
        fs::rename(copy, out)?;
        Ok(start)
    };
    let start = write().map_err(|error| {
        Failure::usage(
            format!(
                "cannot copy {} to {}: {error:#}",
                input.display(),
                out.display()
            ),
            "Check that the one is whole, and that you may write to the other.",
        )
    })?;
    Ok(Instrumented {
        classes: replacements.by_id.len(),
        start,
    })
}

fn require_a_place(program: &Program, input: &Path, out: &Path) -> Result<()> {
    let input = dunce::canonicalize(input)?;
    let absolute = std::path::absolute(out)?;
    let mut existing = absolute.ancestors().flat_map(dunce::canonicalize);
    let (cause, next_step) = if program.classes.inputs() != [input.clone()] {
        let cause = format!("{} holds jars, and no classes", input.display());
        (
            cause,
            "Instrument each of the program's own jars by itself.",
        )
    } else if existing.next().is_some_and(|it| it.starts_with(&input)) {
        let cause = format!("--out {} would change the original", out.display());
        (
            cause,
            "Name another place: coverage is read against the original classes.",
        )
    } else if out.read_dir().is_ok_and(|mut it| it.next().is_some()) {
        let cause = format!("--out {} is a folder with files in it", out.display());
        (
            cause,
            "Name a new jar for a jar, and a new or empty folder for a folder.",
        )
    } else {
        return Ok(());
    };
    Err(Failure::usage(cause, next_step))
}

impl Replacements {
    fn of(program: &Program, input: &Path, state_dir: &Path, events: &Events) -> Result<Self> {
        let mut worker = Worker::coverage(&program.jdk()?, state_dir)?;
        let classes = program.classes.read(events, |class, bytes| {
            let has_code = class.methods.iter().any(|method| method.code.is_some());
            has_code.then(|| bytes.to_vec())
        })?;
        let (mut by_id, mut longest) = (HashMap::new(), 0);
        for class in classes {
            let (name, Some(bytes)) = (class.name.replace('/', "."), class.value) else {
                continue;
            };
            let request = json!({ "bytes": BASE64_STANDARD.encode(&bytes) });
            match ask::<Result<String, String>>(&mut worker, "instrument_offline", &request)? {
                Ok(text) => drop(by_id.insert(class_id(&bytes), BASE64_STANDARD.decode(text)?)),
                Err(reason) if reason.contains("Cannot process instrumented class") => {
                    return Err(Failure::usage(
                        format!("{} is instrumented already, as in {name}", input.display()),
                        "Run it as it is, or instrument the original.",
                    ));
                }
                Err(reason) => events.warn(format!(
                    "{name} is copied without probes, since JaCoCo refuses it: {reason}"
                )),
            }
            longest = longest.max(bytes.len() as u64);
        }
        Ok(Self { by_id, longest })
    }

    fn find(&self, name: &str, file: impl Read) -> Result<Option<&Vec<u8>>> {
        if !name.ends_with(".class") {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        file.take(self.longest + 1).read_to_end(&mut bytes)?;
        Ok(self.by_id.get(&class_id(&bytes)))
    }
}

fn copy_folder(input: &Path, out: &Path, replacements: &Replacements) -> Result<Start> {
    let place_of = |name: &str| {
        let path = out.join(name);
        fs::create_dir_all(path.parent().unwrap_or(out)).map(|()| path)
    };
    let mut names = BTreeSet::new();
    for file in files_below(input) {
        let name = slashed(input, &file);
        match replacements.find(&name, File::open(&file)?)? {
            Some(bytes) => fs::write(place_of(&name)?, bytes)?,
            None => drop(fs::copy(&file, place_of(&name)?)?),
        }
        names.insert(name);
    }
    for (name, bytes) in runtime(&names)? {
        fs::write(place_of(&name)?, bytes)?;
    }
    Ok(match is_war(&names) {
        true => Start::Server,
        false => Start::Classpath,
    })
}

/// All other entries keep their bytes and their compression, as Spring Boot's nested jars must.
fn copy_archive(
    input: &Path,
    out: &Path,
    replacements: &Replacements,
    events: &Events,
) -> Result<Start> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(input)?))?;
    let mut copy = ZipWriter::new(File::create(out)?);
    let (mut names, mut manifest, mut was_signed) = (BTreeSet::new(), Vec::new(), false);
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        let name = entry.name()?.into_owned();
        if is_signature(&name) {
            was_signed = true;
            continue;
        }
        let options = SimpleFileOptions::default().compression_method(entry.compression());
        let replacement = match name.as_str() {
            MANIFEST => entry
                .take(1 << 20)
                .read_to_end(&mut manifest)
                .map(|_| None)?,
            _ => replacements.find(&name, entry)?,
        };
        match replacement {
            Some(bytes) => {
                copy.start_file(&name, options)?;
                copy.write_all(bytes)?;
            }
            None => copy.raw_copy_file(archive.by_index_raw(index)?)?,
        }
        names.insert(name);
    }
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, bytes) in runtime(&names)? {
        copy.start_file(name, stored)?;
        copy.write_all(&bytes)?;
    }
    copy.finish()?;
    if was_signed {
        events.warn("the copy is not signed, since its classes differ from those that were");
    }
    let manifest = String::from_utf8_lossy(&manifest).to_lowercase();
    Ok(
        match manifest.lines().any(|it| it.starts_with("main-class:")) {
            true => Start::Jar,
            false if is_war(&names) => Start::Server,
            false => Start::Classpath,
        },
    )
}

/// The files to add to these. At the top of a Spring Boot jar, every loader of its sees them.
fn runtime(names: &BTreeSet<String>) -> Result<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    if is_war(names) {
        files.push((RUNTIME_IN_WAR.to_owned(), JACOCO_AGENT.to_vec()));
    } else {
        let mut agent = ZipArchive::new(Cursor::new(JACOCO_AGENT))?;
        for index in 0..agent.len() {
            let (mut entry, mut bytes) = (agent.by_index(index)?, Vec::new());
            let name = match entry.name()?.as_ref() {
                "about.html" => "org/jacoco/agent/rt/about.html".to_owned(),
                name if name.starts_with("org/") && entry.is_file() => name.to_owned(),
                _ => continue,
            };
            entry.read_to_end(&mut bytes)?;
            files.push((name, bytes));
        }
    }
    files.retain(|(name, _)| !names.contains(name));
    Ok(files)
}

fn is_war(names: &BTreeSet<String>) -> bool {
    names.iter().any(|it| it.starts_with("WEB-INF/classes/"))
}

fn is_signature(name: &str) -> bool {
    let name = name.to_uppercase();
    let file = name
        .strip_prefix("META-INF/")
        .filter(|it| !it.contains('/'));
    file.is_some_and(|file| {
        let endings = [".SF", ".RSA", ".DSA", ".EC"];
        file.starts_with("SIG-") || endings.iter().any(|it| file.ends_with(it))
    })
}
