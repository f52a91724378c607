//! The variables that hold keys to language models, which the project's code must not inherit.

use std::ffi::OsStr;
use std::process::Command;
use std::sync::Mutex;

pub const USUAL_KEY_VARIABLES: [&str; 2] = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY"];

static NAMED_KEY_VARIABLES: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// From now on, [`withhold_keys`] also withholds this one.
pub fn mark_as_key(variable: &str) {
    let mut named = NAMED_KEY_VARIABLES.lock().unwrap();
    named.push(variable.to_owned());
}

/// A value that the command was given on purpose is not ours, and stays.
pub fn withhold_keys(command: &mut Command) {
    let named = NAMED_KEY_VARIABLES.lock().unwrap();
    for variable in named.iter().map(String::as_str).chain(USUAL_KEY_VARIABLES) {
        if !(command.get_envs()).any(|(name, _)| name == OsStr::new(variable)) {
            command.env_remove(variable);
        }
    }
}
