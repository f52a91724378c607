//! Speaks JSON-RPC to `caseharden mcp`, and holds every answer against its tool's schema.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::{Fixture, caseharden};

/// The limit only keeps a failing test from hanging.
const MOST_WAITS: usize = 8;

pub struct Assistant {
    server: Child,
    replies: BufReader<ChildStdout>,
    requests: u64,
    tools: Vec<Value>,
}

impl Assistant {
    pub fn start(project: &Fixture) -> Self {
        let mut command = caseharden(project.root());
        command.args(["mcp", "--jobs=1"]);
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = piped.spawn().unwrap();
        let mut assistant = Self {
            replies: BufReader::new(server.stdout.take().unwrap()),
            server,
            requests: 0,
            tools: Vec::new(),
        };
        let client = json!({"name": "tests", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        let greeting = assistant.request("initialize", hello);
        assert_eq!(greeting["result"]["serverInfo"]["name"], "caseharden");
        assistant.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        let listed = assistant.request("tools/list", json!({}));
        assistant.tools = listed["result"]["tools"].as_array().unwrap().clone();
        assistant
    }

    pub fn send(&mut self, line: impl std::fmt::Display) {
        let input = self.server.stdin.as_mut().unwrap();
        input.write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// The next line of standard output has to be the reply.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        let id = self.requests;
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        let reply: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(reply["id"], id, "{reply}");
        reply
    }

    fn result(&mut self, tool: &str, arguments: Value) -> Value {
        let params = json!({"name": tool, "arguments": arguments});
        self.request("tools/call", params)["result"].take()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.result(tool, arguments.clone());
        assert_eq!(result["isError"], false, "{result}");
        let answer = result["structuredContent"].take();
        let tool = self.tools.iter().find(|it| it["name"] == tool).unwrap();
        jsonschema::validate(&tool["inputSchema"], &arguments).unwrap();
        jsonschema::validate(&tool["outputSchema"], &answer).unwrap();
        answer
    }

    #[track_caller]
    pub fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.result(tool, arguments);
        assert_eq!(result["isError"], true, "{result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    /// The first answer that the server gives when it is ready or has failed.
    #[track_caller]
    fn patiently(&mut self, tool: &str, mut arguments: Value) -> Value {
        arguments["wait_seconds"] = json!(50);
        for _ in 0..MOST_WAITS {
            let answer = self.call(tool, arguments.clone());
            if matches!(answer["status"]["state"].as_str(), Some("ready" | "failed")) {
                return answer;
            }
        }
        panic!("the server stays at work");
    }

    pub fn settled(&mut self) -> Value {
        self.patiently("status", json!({}))
    }

    #[track_caller]
    pub fn submit(&mut self, arguments: Value) -> Value {
        self.patiently("submit_test", arguments)
    }

    /// The gap in a class whose faulty line holds `after`.
    #[track_caller]
    pub fn gap(&mut self, class: &str, after: &str) -> Value {
        let page = self.patiently("list_gaps", json!({ "class": class }));
        let mut gaps = page["gaps"].as_array().unwrap().iter();
        let gap = gaps.find(|it| it["diff"]["after"].to_string().contains(after));
        gap.unwrap_or_else(|| panic!("no {after} in {page}"))
            .clone()
    }

    /// Closes the input, at which the server has to end with nothing more to say.
    pub fn leave(mut self) {
        drop(self.server.stdin.take());
        assert_eq!(self.replies.read_line(&mut String::new()).unwrap(), 0);
        assert!(self.server.wait().unwrap().success());
    }
}

impl Drop for Assistant {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
