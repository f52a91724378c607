//! The JDK's classes with another hash order, our clock and a watch on chance, made once per JDK.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{Reply, Worker, jars};
use crate::project::Jdk;

const TIMEOUT: Duration = Duration::from_secs(120);

/// A folder of classes that go before the JDK's own.
pub fn folder(jdk: &Jdk, state_dir: &Path, hash_salt: i32) -> Result<PathBuf> {
    let patcher = jars::circumstances_jar(state_dir)?;
    let key = format!("{jdk:?} {:?} {hash_salt}", patcher.file_name());
    let name = format!("jdk-{}", &blake3::hash(key.as_bytes()).to_hex()[..16]);
    let folder = patcher.with_file_name(name);
    if !folder.is_dir() {
        let classpath = [vec![patcher], jars::coverage_jars(state_dir)?].concat();
        let mut worker =
            Worker::unconfined(jdk, &classpath, "caseharden.circumstances.JdkPatches")?;
        match worker.request("patch", &json!({ "salt": hash_salt }), TIMEOUT)? {
            Reply::Answer(classes) => write_whole(&folder, &classes)
                .with_context(|| format!("cannot write {}", folder.display()))?,
            other => bail!("the JDK's classes could not be patched: {other:?}"),
        }
    }
    Ok(folder)
}

fn write_whole(folder: &Path, classes: &BTreeMap<String, String>) -> Result<()> {
    let draft = tempfile::tempdir_in(folder.parent().unwrap_or(folder))?;
    for (name, bytes) in classes {
        let file = draft.path().join(format!("{name}.class"));
        fs::create_dir_all(file.parent().unwrap_or(draft.path()))?;
        fs::write(file, BASE64_STANDARD.decode(bytes)?)?;
    }
    match fs::rename(draft.path(), folder) {
        // Another run may have been quicker.
        Err(error) if !folder.is_dir() => Err(error.into()),
        _ => Ok(()),
    }
}
