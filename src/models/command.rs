//! Asks a program that reads a prompt on standard input and prints a reply.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::process::Child;
use std::thread;

use humantime::format_duration;

use super::ModelSettings;
use super::asking::STOP_CHECK;
use super::call::{Answer, Call, Finish, Halt, MAX_REPLY_BYTES, Outcome, as_text};
use super::key::Keys;
use crate::platform;
use crate::project::{UserCommand, decode_leniently};
use crate::stop::Stop;

const MAX_ERROR_BYTES: u64 = 64 << 20;
const TAIL_BYTES: u64 = 16 << 10;
const TAIL_LINES: usize = 10;

enum Ending {
    ByItself,
    Stopped,
    TimedOut,
    LongReply,
    LongErrors,
}

pub fn ask(
    program: &UserCommand,
    call: &Call,
    settings: &ModelSettings,
    keys: &Keys,
    stop: &Stop,
) -> Outcome {
    run(program, call, settings, keys, stop).unwrap_or_else(|error| {
        Err(Halt::failed(
            format!("--model-command: {program} cannot be run: {error}"),
            "Check that it runs in a terminal, and that the temporary folder has room.",
        ))
    })
}

/// The streams are files without names, so that no program can block us by leaving a pipe alone.
fn run(
    program: &UserCommand,
    call: &Call,
    settings: &ModelSettings,
    keys: &Keys,
    stop: &Stop,
) -> io::Result<Outcome> {
    let mut prompt = tempfile::tempfile()?;
    prompt.write_all(as_text(call).as_bytes())?;
    prompt.rewind()?;
    let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let temperature = call.temperature.map(|it| it.to_string());
    let mut command = program.command();
    command
        .env("CASEHARDEN_MODEL", &call.model)
        .env("CASEHARDEN_TEMPERATURE", temperature.unwrap_or_default())
        .env("CASEHARDEN_REPLY_TOKENS", settings.reply_cap().to_string())
        .stdin(prompt)
        .stdout(output.try_clone()?)
        .stderr(errors.try_clone()?);
    platform::start_own_process_tree(&mut command);
    let mut child = command.spawn()?;
    let timeout = Stop::after(Some(settings.timeout));
    let ending = watch(&mut child, &output, &errors, stop, &timeout);
    platform::kill_process_tree(&mut child);
    let status = child.wait()?;

    let usual_step = "Run it by hand with a prompt on standard input. --dry-run shows the prompts.";
    let (what, next_step) = match ending? {
        Ending::Stopped => return Ok(Ok(None)),
        Ending::LongReply => return Ok(Ok(Some(Answer::too_large()))),
        Ending::ByItself if status.success() => {
            let text = decode_leniently(&last_bytes(&output, MAX_REPLY_BYTES as u64)?).to_string();
            return Ok(Ok(Some(Answer::new(text, Finish::Complete, None))));
        }
        Ending::ByItself => (format!("failed ({status})"), usual_step),
        Ending::LongErrors => ("printed over 64 MB of errors".to_owned(), usual_step),
        Ending::TimedOut => (
            format!("gave no reply within {}", format_duration(settings.timeout)),
            "Raise --model-timeout, or lower --concurrency.",
        ),
    };
    let mut said = tail(&errors, keys)?;
    if said.is_empty() {
        said = tail(&output, keys)?;
    }
    let cause = format!("--model-command: {program} {what}{said}");
    Ok(Err(Halt::failed(cause, next_step)))
}

fn watch(
    child: &mut Child,
    output: &File,
    errors: &File,
    stop: &Stop,
    timeout: &Stop,
) -> io::Result<Ending> {
    loop {
        let has_ended = platform::has_ended(child)?;
        return Ok(if output.metadata()?.len() > MAX_REPLY_BYTES as u64 {
            Ending::LongReply
        } else if has_ended {
            Ending::ByItself
        } else if errors.metadata()?.len() > MAX_ERROR_BYTES {
            Ending::LongErrors
        } else if stop.reason().is_some() {
            Ending::Stopped
        } else if timeout.reason().is_some() {
            Ending::TimedOut
        } else {
            thread::sleep(STOP_CHECK);
            continue;
        });
    }
}

fn last_bytes(mut file: &File, most: u64) -> io::Result<Vec<u8>> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(most)))?;
    let mut bytes = Vec::new();
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Its last lines, each indented on a new line.
fn tail(file: &File, keys: &Keys) -> io::Result<String> {
    let bytes = last_bytes(file, TAIL_BYTES)?;
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.split(['\n', '\r']).map(|line| keys.quote(line));
    let lines = Vec::from_iter(lines.filter(|line| !line.is_empty()));
    let last = &lines[lines.len().saturating_sub(TAIL_LINES)..];
    Ok(last.iter().flat_map(|line| ["\n  ", line]).collect())
}
