//! Compiles the Java half into the jars that the binary embeds, and has the page built.
//!
//! Maven only resolves the libraries that the sources are compiled against, once per version of
//! `worker/pom.xml`. javac does the rest, so that an edit to a Java file rebuilds in seconds.

#[path = "build/page.rs"]
mod page;

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const POM: &str = "worker/pom.xml";
const SOURCES: &str = "worker/src/caseharden";
/// The files under `RESOURCES/<jar>/` go into that jar as they are.
const RESOURCES: &str = "worker/resources";
/// Each jar with the packages that it holds.
const JARS: [(&str, &[&str]); 8] = [
    ("runtime", &["runtime", "guard"]),
    ("agent", &[]),
    ("offspring", &[]),
    ("patcher", &["patcher"]),
    (
        "worker",
        &["protocol", "runner", "compiler", "sketch", "api"],
    ),
    ("maven", &["maven", "protocol"]),
    ("coverage", &["coverage", "protocol"]),
    ("circumstances", &["circumstances"]),
];
/// The artifacts that the binary carries as they are, to rewrite classes and to measure coverage.
const CARRIED: [&str; 5] = [
    "org.jacoco.core",
    "org.jacoco.agent",
    "asm",
    "asm-commons",
    "asm-tree",
];
/// Set in CI. Elsewhere a newer javac with a new lint must not break an installation.
const DENY_WARNINGS: &str = "CASEHARDEN_DENY_JAVA_WARNINGS";

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=worker");
    println!("cargo::rerun-if-env-changed={DENY_WARNINGS}");
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    // Cargo runs this script for an edit to either half, and the other half need not wait for it.
    let mut inputs = files_below(Path::new("worker"))?;
    inputs.push("build.rs".into());
    let settings = (env::var_os(DENY_WARNINGS), java_home());
    when_changed(&out.join("jars.inputs"), &inputs, settings, || jars(&out))?;
    page::build(&out)
}

/// Takes the step unless `stamp` says that it has succeeded with the same files and settings.
fn when_changed(
    stamp: &Path,
    files: &[PathBuf],
    settings: impl Hash,
    step: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    settings.hash(&mut hasher);
    for file in files {
        (file, fs::read(file)?).hash(&mut hasher);
    }
    let hash = hasher.finish().to_string();
    match fs::read_to_string(stamp) {
        Ok(stamped) if stamped == hash => return Ok(()),
        Ok(_) => fs::remove_file(stamp)?,
        Err(_) => {}
    }
    step()?;
    Ok(fs::write(stamp, hash)?)
}

fn jars(out: &Path) -> Result<()> {
    let classes = out.join("classes");
    if classes.exists() {
        fs::remove_dir_all(&classes)?;
    }
    fs::create_dir_all(&classes)?;
    let libraries = libraries(out)?;
    compile(&classes, &libraries)?;
    for artifact in CARRIED {
        // A Maven repository has a folder for each artifact, and in it one for each version.
        let is_its_jar = |jar: &&PathBuf| jar.iter().nth_back(2) == Some(artifact.as_ref());
        let jar = libraries.iter().find(is_its_jar);
        let jar = jar.ok_or_else(|| format!("{POM} does not bring {artifact}"))?;
        fs::write(out.join(format!("{artifact}.jar")), fs::read(jar)?)?;
    }
    for (name, packages) in JARS {
        pack(out, &classes, name, packages)?;
    }
    Ok(())
}

/// The classpath that the sources are compiled against.
fn libraries(out: &Path) -> Result<Vec<PathBuf>> {
    let mut hasher = DefaultHasher::new();
    fs::read(POM)?.hash(&mut hasher);
    let listing = out.join(format!("classpath-{:016x}.txt", hasher.finish()));
    let read = || -> io::Result<Vec<PathBuf>> {
        Ok(env::split_paths(fs::read_to_string(&listing)?.trim()).collect())
    };
    if let Ok(jars) = read()
        && jars.iter().all(|jar| jar.exists())
    {
        return Ok(jars);
    }
    // Maven works on a copy, since a build script may write only under OUT_DIR.
    fs::copy(POM, out.join("pom.xml"))?;
    let mut output_option = OsString::from("-Dmdep.outputFile=");
    output_option.push(&listing);
    let mut maven = Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" });
    maven
        .current_dir(out)
        .args(["--batch-mode", "--quiet", "-Dmdep.outputEncoding=UTF-8"])
        .arg("dependency:build-classpath")
        .arg(output_option);
    run(&mut maven, "Maven 3.6.3 or later")?;
    Ok(read()?)
}

fn compile(classes: &Path, libraries: &[PathBuf]) -> Result<()> {
    let mut sources = files_below(Path::new(SOURCES))?;
    sources.retain(|file| file.extension().is_some_and(|it| it == "java"));
    let mut classpath = libraries.to_vec();
    // JDK 8 keeps javac's tree API in a jar of its own.
    classpath.extend(
        java_home()
            .map(|home| home.join("lib/tools.jar"))
            .filter(|jar| jar.exists()),
    );
    let mut javac = jdk_tool("javac");
    // `--release 8` would hide that API.
    javac
        .args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"])
        .args(["-source", "8", "-target", "8", "-encoding", "UTF-8"])
        .args(["-proc:none", "-Xlint:all,-options,-path"])
        .args(env::var_os(DENY_WARNINGS).map(|_| "-Werror"))
        .arg("-classpath")
        .arg(env::join_paths(classpath)?)
        .arg("-d")
        .arg(classes)
        .args(sources);
    for line in run(&mut javac, "a JDK, version 8 or later")?.lines() {
        println!("cargo::warning={line}");
    }
    Ok(())
}

fn files_below(folder: &Path) -> io::Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::from_iter(folder.exists().then(|| folder.to_owned())));
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        files.extend(files_below(&entry?.path())?);
    }
    files.sort();
    Ok(files)
}

/// The same classes give the same bytes, so that a rebuild leaves users' stored models valid.
fn pack(out: &Path, classes: &Path, name: &str, packages: &[&str]) -> Result<()> {
    let resources = Path::new(RESOURCES).join(name);
    let folders = packages
        .iter()
        .map(|it| (classes, classes.join("caseharden").join(it)));
    let mut jar = ZipWriter::new(fs::File::create(out.join(format!("{name}.jar")))?);
    // Uncompressed, because every worker reads these at start-up.
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (root, folder) in folders.chain([(resources.as_path(), resources.clone())]) {
        for file in files_below(&folder)? {
            let name = file
                .strip_prefix(root)?
                .to_string_lossy()
                .replace('\\', "/");
            jar.start_file(name, options)?;
            jar.write_all(&fs::read(&file)?)?;
        }
    }
    jar.finish()?;
    Ok(())
}

fn java_home() -> Option<PathBuf> {
    env::var_os("JAVA_HOME")
        .map(PathBuf::from)
        .filter(|home| home.join("bin").is_dir())
}

fn jdk_tool(name: &str) -> Command {
    Command::new(java_home().map_or_else(|| name.into(), |home| home.join("bin").join(name)))
}

/// Returns what the tool printed.
fn run(command: &mut Command, provider: &str) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| {
        format!(
            "Cannot run `{program}`: {error}.\n\
             Building caseharden needs {provider}. Install it and put `{program}` on the PATH."
        )
    })?;
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if !output.status.success() {
        return Err(format!("`{program}` failed ({}):\n{printed}", output.status).into());
    }
    Ok(printed)
}
