use std::fs;
use std::thread;
use std::time::{Duration, Instant};

use super::*;
use crate::project::UserCommand;

fn shell(script: &str) -> ModelSettings {
    let program = UserCommand::parse("--model-command", &format!("sh -c '{script}'"));
    ModelSettings {
        provider: Some(Provider::Command(program.unwrap())),
        ..ModelSettings::default()
    }
}

#[test]
fn a_program_reads_the_prompt_and_its_output_is_the_reply() {
    let script = "echo $CASEHARDEN_MODEL/$CASEHARDEN_TEMPERATURE/$CASEHARDEN_REPLY_TOKENS; cat; echo noise >&2";
    let client = Client::new(&shell(script));
    assert_eq!(client.texts(&["é"]), ["small//8192\nWrite tests.\n\né\n"]);

    let mut call = call("a");
    call.temperature = Some(0.5);
    call.messages.push(Message::Assistant("b".to_owned()));
    call.messages.push(Message::User("c".to_owned()));
    let reply = client.ask(call).unwrap();
    assert!(reply.tokens_estimated && reply.text.starts_with("small/0.5/8192\n"));
    assert!(
        reply
            .text
            .ends_with("a\n\n=== You replied ===\nb\n\n=== The user wrote ===\nc\n")
    );
}

#[test]
fn a_program_need_not_read_a_long_prompt_nor_print_utf8() {
    let client = Client::new(&shell(r#"printf "caf\351""#));
    assert_eq!(client.texts(&[&"x".repeat(300_000)]), ["café"]);
}

#[test]
fn a_failing_program_halts_the_run_with_its_last_words() {
    let client = Client::new(&shell(&format!(
        "seq 1000 1100 >&2; echo bad {KEY} >&2; exit 3"
    )));
    let said = client.fails(&["failed (exit status: 3)", "1100\n  bad [key]"]);
    assert!(!said.contains("1000") && !said.contains(KEY), "{said}");
    Client::new(&shell("echo Log in first; exit 1")).fails(&["Log in first"]);
}

#[test]
fn a_program_that_prints_too_much_is_ended() {
    let client = Client::new(&shell("head -c 2000000 /dev/zero; sleep 60"));
    let reply = client.ask(call("x")).unwrap();
    assert!(reply.finish == Finish::TooLarge && reply.text.is_empty() && reply.seconds < 30.0);
}

#[test]
fn a_slow_program_times_out() {
    let client = Client::new(&ModelSettings {
        timeout: Duration::from_millis(100),
        ..shell("sleep 60")
    });
    client.fails(&["no reply within 100ms", "--model-timeout"]);
}

#[test]
fn what_a_program_started_ends_with_it_or_with_the_stop() {
    for (last_step, is_stopped) in [("true", false), ("wait", true)] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("id");
        fs::write(&file, "").unwrap();
        let script = format!("sleep 60 & echo $! > \"{}\"; {last_step}", file.display());
        let (client, stop) = (Client::new(&shell(&script)), Stop::default());
        let id = || fs::read_to_string(&file).unwrap().trim().to_owned();
        let replies = thread::scope(|scope| {
            let asking = scope.spawn(|| client.models.ask_all(&[call("x")], &stop));
            if is_stopped {
                wait_until(|| !id().is_empty());
                stop.interrupt();
            }
            asking.join().unwrap()
        });
        assert_eq!(
            (replies[0].is_none(), client.models.halt()),
            (is_stopped, None)
        );
        // A process that has ended has no command line, even before anyone has waited for it.
        let command_line = format!("/proc/{}/cmdline", id());
        wait_until(|| fs::read(&command_line).unwrap_or_default().is_empty());
    }
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(20));
        thread::sleep(Duration::from_millis(10));
    }
}
