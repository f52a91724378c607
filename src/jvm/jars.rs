//! The jars that the binary embeds, written out where a JVM can read them.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Only a manifest, which names the guard as an agent.
pub const AGENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/agent.jar"));
/// JaCoCo's agent, which is also the runtime of classes that were instrumented offline.
pub const JACOCO_AGENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/org.jacoco.agent.jar"));
const JACOCO_CORE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/org.jacoco.core.jar"));
const COVERAGE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/coverage.jar"));

/// What rewritten classes call, and the guard. It belongs on the boot class path.
pub fn runtime_jar(state_dir: &Path) -> Result<PathBuf> {
    let bytes = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.jar"));
    unpack(state_dir, "runtime", bytes)
}

/// Only a manifest, which names the runtime's agent for a JVM that a runner's code starts.
pub fn offspring_jar(state_dir: &Path) -> Result<PathBuf> {
    let bytes = include_bytes!(concat!(env!("OUT_DIR"), "/offspring.jar"));
    unpack(state_dir, "offspring", bytes)
}

/// The compiler and the runner.
pub fn worker_jar(state_dir: &Path) -> Result<PathBuf> {
    let bytes = include_bytes!(concat!(env!("OUT_DIR"), "/worker.jar"));
    unpack(state_dir, "worker", bytes)
}

/// The agent of a stability run, and the worker that patches the JDK for it.
pub fn circumstances_jar(state_dir: &Path) -> Result<PathBuf> {
    let bytes = include_bytes!(concat!(env!("OUT_DIR"), "/circumstances.jar"));
    unpack(state_dir, "circumstances", bytes)
}

/// What writes the guard's hooks into a JDK's classes.
pub fn patcher_jars(state_dir: &Path) -> Result<Vec<PathBuf>> {
    let patcher = include_bytes!(concat!(env!("OUT_DIR"), "/patcher.jar"));
    Ok(vec![
        unpack(state_dir, "patcher", patcher)?,
        runtime_jar(state_dir)?,
        asm_jar(state_dir)?,
    ])
}

fn asm_jar(state_dir: &Path) -> Result<PathBuf> {
    let bytes = include_bytes!(concat!(env!("OUT_DIR"), "/asm.jar"));
    unpack(state_dir, "asm", bytes)
}

/// The coverage worker, and the libraries that it needs.
pub fn coverage_jars(state_dir: &Path) -> Result<Vec<PathBuf>> {
    macro_rules! unpacked {
        ($($name:literal),*) => {
            [$(unpack(state_dir, $name, include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".jar")))),*]
        };
    }
    let jars = [
        unpack(state_dir, "coverage", COVERAGE),
        unpack(state_dir, "org.jacoco.core", JACOCO_CORE),
        asm_jar(state_dir),
    ];
    let more = unpacked!("asm-commons", "asm-tree");
    jars.into_iter().chain(more).collect()
}

/// Differs whenever the coverage worker's answers may.
pub fn coverage_digest() -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    hasher.update(COVERAGE).update(JACOCO_CORE).finalize()
}

/// The name holds a hash of the content, so two versions of caseharden can share a project.
fn unpack(state_dir: &Path, name: &str, bytes: &[u8]) -> Result<PathBuf> {
    let name = format!("{name}-{}.jar", &blake3::hash(bytes).to_hex()[..16]);
    let path = state_dir.join("jars").join(name);
    if !fs::read(&path).is_ok_and(|present| present == bytes) {
        write_whole(&path, bytes)?;
    }
    Ok(path)
}

/// Another run finds all of the file or none.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let write = || -> std::io::Result<()> {
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
