//! `lsp`, message by message. `tests/full/editor.rs` has it under a real editor.

use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::support::{Fixture, Library, caseharden};

struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
}

impl Editor {
    fn send(&mut self, message: impl Into<Message>) {
        message
            .into()
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
    }

    fn notify(&mut self, method: &str, parameters: Value) {
        self.send(Notification::new(method.to_owned(), parameters));
    }

    fn next(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let messages = std::iter::from_fn(|| Message::read(&mut self.output).unwrap());
        messages
            .map(|it| json!(it))
            .find(is_wanted)
            .expect("the server has ended")
    }

    fn ask(&mut self, method: &str, parameters: Value) -> Value {
        self.send(Request::new(0.into(), method.to_owned(), parameters));
        self.next(|it| it["method"].is_null())
    }

    /// Gives the server a document's new text, and returns its diagnostics.
    fn show(&mut self, uri: &str, text: &str) -> Vec<Value> {
        self.ask("barrier", json!({}));
        self.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": uri, "text": text } }),
        );
        let published = self.next(|it| it["params"]["uri"] == uri);
        published["params"]["diagnostics"]
            .as_array()
            .unwrap()
            .clone()
    }

    fn actions(&mut self, uri: &str, row: u32) -> Vec<Value> {
        let at = json!({ "textDocument": { "uri": uri }, "range": { "start": { "line": row, "character": 0 } } });
        self.ask("textDocument/codeAction", at)["result"]
            .as_array()
            .unwrap()
            .clone()
    }
}

#[test]
fn diagnostics_follow_edits_and_a_proposal_goes_into_a_closed_file() {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    project.run(&["amplify", "--class=Account"]).succeeds();
    let mut command = caseharden(project.root().parent().unwrap());
    let mut server = command
        .args(["lsp", "--stdio"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let output = BufReader::new(server.stdout.take().unwrap());
    let mut editor = Editor { server, output };
    let uri = |file: &str| {
        url::Url::from_file_path(project.path(file))
            .unwrap()
            .to_string()
    };
    editor.ask(
        "initialize",
        json!({ "rootUri": uri(""), "capabilities": {} }),
    );
    editor.notify("initialized", json!({}));

    let (account, text) = (
        uri("main/bank/Account.java"),
        project.read("main/bank/Account.java"),
    );
    let rows = |diagnostics: Vec<Value>| {
        Vec::from_iter(
            diagnostics
                .iter()
                .map(|it| it["range"]["start"]["line"].as_u64().unwrap()),
        )
    };
    assert_eq!(rows(editor.show(&account, &text)), [10, 14]);
    assert_eq!(
        rows(editor.show(
            &account,
            &format!("\r\n{}", text.replace("amount > balance", "false"))
        )),
        [15]
    );
    editor.show(&account, &text);

    let actions = editor.actions(&account, 10);
    let titles = Vec::from_iter(actions.iter().map(|it| it["title"].as_str().unwrap()));
    assert!(
        titles[0].starts_with("Add the test AccountTest.")
            && titles[1] == "Generate tests for Account",
        "{titles:?}"
    );
    let before = project.read("test/bank/AccountTest.java");
    assert!(
        editor.ask("workspace/executeCommand", actions[0]["command"].clone())["error"].is_null()
    );
    assert!(project.read("test/bank/AccountTest.java").len() > before.len());
    assert!(!rows(editor.show(&account, &text)).contains(&10));
    let again = editor.ask("workspace/executeCommand", actions[0]["command"].clone());
    assert!(
        again["error"]["message"]
            .as_str()
            .unwrap()
            .contains("no open proposal"),
        "{again}"
    );

    editor.ask("workspace/executeCommand", actions[1]["command"].clone());
    let told = editor.next(|it| it["method"] == "window/showMessage");
    assert!(
        told["params"]["message"]
            .as_str()
            .unwrap()
            .contains("the classes are stale"),
        "{told}"
    );
    editor.ask("shutdown", Value::Null);
    editor.notify("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}
