//! `extend` against a real llama.cpp server, whose model is too small to write a usable test.
#![cfg(unix)]

use std::fs;

use serde_json::Value;

use crate::support::llama::Llama;
use crate::support::{Fixture, Library, caseharden, run};

const KEY: &str = "sk-made-up-0123456789abcdefghij";

#[test]
fn both_protocols_report_a_cut_off_reply_and_an_oversized_prompt() {
    let project = Fixture::empty("tiny", &[Library::Junit4]);
    let class = |comment: &str| {
        format!("{comment}class Up {{ static int of(int n) {{ return n + 1; }} }}\n")
    };
    let test = "public class UpTest { @org.junit.Test public void runs() { Up.of(1); } }\n";
    project.write("test/UpTest.java", test);
    let llama = Llama::start(1024, KEY);
    let ask = |protocol: &str| {
        let replies = tempfile::tempdir().unwrap();
        let mut command = caseharden(project.root());
        command
            .env("LLAMA_KEY", KEY)
            .args([
                "extend",
                "--prompt=targets",
                "--repairs=0",
                "--temperature=0",
            ])
            .args(["--provider", protocol, "--model-url", &llama.url])
            .args([
                "--model=smol",
                "--model-key-env=LLAMA_KEY",
                "--reply-tokens=8",
            ])
            .arg("--record")
            .arg(replies.path());
        run(&mut command).succeeds();
        let file = fs::read_dir(&replies).unwrap().next().unwrap().unwrap();
        let recorded: Value = serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap();
        let attempt = project.report()["model_use"]["attempts"][0].clone();
        assert!(
            attempt["kept"] == 0 && attempt["flaw"].is_string(),
            "{attempt}"
        );
        assert_eq!(attempt["tokens_estimated"], false);
        (recorded["finish"].clone(), attempt)
    };

    project.write("main/Up.java", class(""));
    project.compile().succeeds();
    for protocol in ["openai", "anthropic"] {
        let (finish, attempt) = ask(protocol);
        assert_eq!(finish, "cut-off");
        assert_eq!(attempt["output_tokens"], 8);
        assert!(attempt["input_tokens"].as_u64() > Some(200), "{attempt}");
    }

    project.write("main/Up.java", class(&"// 1 2 3 4 5 6 7 8 9\n".repeat(80)));
    project.compile().succeeds();
    for protocol in ["openai", "anthropic"] {
        let (finish, attempt) = ask(protocol);
        assert_eq!(finish, "prompt-too-long");
        assert_eq!(attempt["input_tokens"], 0);
    }
}
