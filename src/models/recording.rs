//! Replies on disk, one file for each call.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::call::{Answer, Call, Finish, Halt, Tokens, as_text};
use super::key::Keys;
use crate::project::decode_leniently;

const NOTICE: &str = "The reply in this file is model-written.";
const MAX_FILE_BYTES: u64 = 64 << 20;

/// Texts are lists of lines, so that a person can read and compare them.
#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(default)]
    notice: String,
    #[serde(default)]
    model: String,
    temperature: Option<f64>,
    finish: Finish,
    tokens: Option<Tokens>,
    #[serde(default)]
    seconds: f64,
    reply: Vec<String>,
    /// For the reader alone: the file's name says which call it answers.
    #[serde(default)]
    prompt: Vec<String>,
}

/// Names a call's file by its hash, and by its place among the run's equal calls.
#[derive(Default)]
pub struct FileNames(BTreeMap<String, usize>);

impl FileNames {
    pub fn next(&mut self, call: &Call) -> String {
        let turns = Vec::from_iter(call.messages.iter().map(|it| it.role_and_text()));
        let whole = json!([call.model, call.temperature, call.system, turns]);
        let hash = blake3::hash(whole.to_string().as_bytes()).to_hex();
        let count = self.0.entry(hash.to_string()).or_default();
        *count += 1;
        format!("{}-{count}.json", &hash[..20])
    }
}

/// The answer, and the seconds that it took. `None` if there is no such file.
pub fn read(file: &Path) -> Result<Option<(Answer, f64)>, Halt> {
    let damaged = |why: &dyn std::fmt::Display| {
        Halt::failed(
            format!("{} is not a recorded reply: {why:.200}", file.display()),
            "Restore it, or remove it and record again.",
        )
    };
    let mut bytes = Vec::new();
    match File::open(file).and_then(|it| it.take(MAX_FILE_BYTES).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|error| damaged(&error))?,
    };
    let entry: Entry = serde_json::from_str(&decode_leniently(&bytes))
        .map_err(|error| damaged(&error.to_string()))?;
    let answer = Answer::new(entry.reply.join("\n"), entry.finish, entry.tokens);
    Ok(Some((answer, entry.seconds.max(0.0))))
}

pub fn write(
    folder: &Path,
    name: &str,
    call: &Call,
    (answer, seconds): &(Answer, f64),
    keys: &Keys,
) -> Result<(), Halt> {
    let lines = |text: &str| keys.redact(text).split('\n').map(str::to_owned).collect();
    let entry = Entry {
        notice: NOTICE.to_owned(),
        model: call.model.clone(),
        temperature: call.temperature,
        finish: answer.finish,
        tokens: answer.tokens,
        seconds: *seconds,
        reply: lines(&answer.text),
        prompt: lines(as_text(call).trim_end()),
    };
    let save = || -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let create = |path: &Path| File::create_new(path);
        let mut file = tempfile::Builder::new().make_in(folder, create)?;
        file.write_all((serde_json::to_string_pretty(&entry)? + "\n").as_bytes())?;
        file.persist(folder.join(name))?;
        Ok(())
    };
    save().map_err(|error| {
        Halt::failed(
            format!("cannot write {}: {error}", folder.join(name).display()),
            "Give --record a folder that has room and that you may write to.",
        )
    })
}
