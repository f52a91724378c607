//! The language server: missed faults as diagnostics, and runs and proposals as code actions.

mod document;
mod findings;
mod workspace;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use url::Url;

use self::document::Document;
use self::findings::Findings;
use self::workspace::{AMPLIFY, APPLY, GENERATE, MUTATE, Workspace};
use super::runs::Runs;
use crate::events::Events;
use crate::failure::Failure;
use crate::project::{self, ProjectSettings};
use crate::report::Changes;
use crate::store::Editor;

/// How often it looks at its own run, and for one that was started elsewhere.
const TICK: Duration = Duration::from_millis(500);
const ERROR: u8 = 1;
const INFORMATION: u8 = 3;

/// On standard input and output, until the editor ends it. `flags` go to every run.
pub fn serve_lsp(project: &ProjectSettings, flags: Vec<OsString>, events: &Events) -> Result<()> {
    let not_an_editor = |error| {
        Failure::usage(
            format!("the client does not speak LSP: {error}"),
            "Have an editor start this command.",
        )
    };
    let (connection, _threads) = Connection::stdio();
    let (id, client) = connection.initialize_start().map_err(not_an_editor)?;
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "codeActionProvider": { "codeActionKinds": ["quickfix", "refactor"] },
        "executeCommandProvider": { "commands": [AMPLIFY, GENERATE, MUTATE, APPLY] },
    });
    let about = json!({ "name": "caseharden", "version": env!("CARGO_PKG_VERSION") });
    let (root, has_a_project) = root_of(&client, project)?;
    connection
        .initialize_finish(
            id,
            json!({ "capabilities": capabilities, "serverInfo": about }),
        )
        .map_err(not_an_editor)?;
    let mut server = Server {
        workspace: Workspace {
            root,
            findings: Findings::default(),
            documents: Default::default(),
        },
        connection: &connection,
        events,
        runs: Runs::new(flags),
        running: None,
        shows_progress: client["capabilities"]["window"]["workDoneProgress"] == true,
        requests: 0,
    };
    if !has_a_project {
        let root = server.workspace.root.display();
        server.tell(
            INFORMATION,
            &format!(
                "There is no project in {root} or above it. Start the server with --project DIR."
            ),
        );
    }
    server.read_findings();
    server.serve();
    Ok(())
}

/// And whether a project is there. If not, one may be made later.
fn root_of(client: &Value, project: &ProjectSettings) -> Result<(PathBuf, bool)> {
    let uri = client["workspaceFolders"][0]["uri"]
        .as_str()
        .or(client["rootUri"].as_str());
    let folder = uri.and_then(|it| Url::parse(it).ok()?.to_file_path().ok());
    if let Some(folder) = folder.filter(|it| project.dir.is_none() && it.is_dir()) {
        std::env::set_current_dir(folder)?;
    }
    match project::find_root(project) {
        Err(_) if project.dir.is_none() => Ok((dunce::canonicalize(".")?, false)),
        found => Ok((found?, true)),
    }
}

struct Server<'a> {
    connection: &'a Connection,
    events: &'a Events,
    workspace: Workspace,
    runs: Runs,
    running: Option<Running>,
    shows_progress: bool,
    /// How many it has sent.
    requests: i32,
}

struct Running {
    token: String,
    phase: String,
    /// The ids of the proposals that were there before it.
    known: Vec<String>,
}

impl Server<'_> {
    fn serve(&mut self) {
        let mut next_tick = Instant::now() + TICK;
        loop {
            match self.connection.receiver.recv_deadline(next_tick) {
                Ok(Message::Notification(it)) if it.method == "exit" => return,
                Ok(Message::Notification(it)) => self.hear(&it.method, &it.params),
                Ok(Message::Request(it)) => self.answer(it),
                Ok(Message::Response(_)) => {}
                Err(error) if error.is_disconnected() => return,
                Err(_) => {
                    self.tick();
                    next_tick = Instant::now() + TICK;
                }
            }
        }
    }

    /// An editor that is gone closes standard input too, which ends the server.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }

    fn notify(&self, method: &str, parameters: Value) {
        self.send(Notification::new(method.to_owned(), parameters));
    }

    fn ask(&mut self, method: &str, parameters: Value) {
        self.requests += 1;
        self.send(Request::new(
            self.requests.into(),
            method.to_owned(),
            parameters,
        ));
    }

    fn tell(&self, kind: u8, message: &str) {
        self.notify(
            "window/showMessage",
            json!({ "type": kind, "message": message }),
        );
    }

    fn hear(&mut self, method: &str, parameters: &Value) {
        if method == "window/workDoneProgress/cancel" {
            self.runs.stop();
        }
        let uri = parameters["textDocument"]["uri"]
            .as_str()
            .unwrap_or_default();
        let Some(file) = self.workspace.file_of(uri) else {
            return;
        };
        let text = match method {
            "textDocument/didOpen" => parameters["textDocument"]["text"].as_str(),
            "textDocument/didChange" => parameters["contentChanges"]
                .as_array()
                .and_then(|it| it.last()?["text"].as_str()),
            "textDocument/didClose" => None,
            "textDocument/didSave" => return self.read_findings(),
            _ => return,
        };
        match text.and_then(|it| Document::new(uri, &file, it).ok()) {
            Some(document) => _ = self.workspace.documents.insert(file, document),
            None => {
                self.workspace.documents.remove(&file);
                self.notify(
                    "textDocument/publishDiagnostics",
                    json!({ "uri": uri, "diagnostics": [] }),
                );
            }
        }
        self.publish();
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        let answer = match &*method {
            "shutdown" => Ok(Value::Null),
            "textDocument/codeAction" => {
                let file = params["textDocument"]["uri"]
                    .as_str()
                    .and_then(|it| self.workspace.file_of(it));
                let row = params["range"]["start"]["line"]
                    .as_u64()
                    .and_then(|it| u32::try_from(it).ok());
                Ok(json!(
                    file.zip(row)
                        .map(|(file, row)| self.workspace.actions(&file, row))
                        .unwrap_or_default()
                ))
            }
            "workspace/executeCommand" => {
                let command = params["command"].as_str().unwrap_or_default();
                let argument = params["arguments"][0]
                    .as_str()
                    .context("the command lacks its argument");
                argument
                    .and_then(|it| self.execute(command, it))
                    .map(|()| Value::Null)
            }
            _ => {
                return self.send(Response::new_err(
                    id,
                    ErrorCode::MethodNotFound as i32,
                    method,
                ));
            }
        };
        self.send(match answer {
            Ok(result) => Response::new_ok(id, result),
            Err(error) => {
                Response::new_err(id, ErrorCode::RequestFailed as i32, format!("{error:#}"))
            }
        });
    }

    fn execute(&mut self, command: &str, argument: &str) -> Result<()> {
        let (name, flag) = match command {
            APPLY => return self.apply(argument),
            AMPLIFY => ("amplify", "test"),
            GENERATE => ("generate", "class"),
            MUTATE => ("mutate", "class"),
            _ => bail!("there is no command {command:.80}"),
        };
        self.follow_the_run();
        self.runs.launch(
            &[
                name.to_owned(),
                format!("--{flag}={}", globset::escape(argument)),
            ],
            None,
        )?;
        let token = format!("caseharden-{}", self.requests);
        if self.shows_progress {
            self.ask("window/workDoneProgress/create", json!({ "token": token }));
        }
        self.progress(
            &token,
            json!({ "kind": "begin", "title": format!("caseharden {name}"), "cancellable": true }),
        );
        let known = self
            .workspace
            .findings
            .proposals
            .iter()
            .map(|it| it.id.clone())
            .collect();
        self.running = Some(Running {
            token,
            phase: String::new(),
            known,
        });
        Ok(())
    }

    fn progress(&self, token: &str, value: Value) {
        if self.shows_progress {
            self.notify("$/progress", json!({ "token": token, "value": value }));
        }
    }

    /// An open file is edited by the editor, so that its unsaved changes stay and the step can be undone.
    fn apply(&mut self, id: &str) -> Result<()> {
        let Workspace {
            root,
            findings,
            documents,
        } = &self.workspace;
        let proposal = findings.proposals.iter().find(|it| it.id == id);
        let proposal = proposal.with_context(|| format!("no open proposal has the id {id:.80}"))?;
        let (name, file) = (proposal.test_name(), proposal.file.clone());
        if let Some(document) = documents.get(&file) {
            let edit = document
                .edit_for(proposal)
                .with_context(|| format!("{name} cannot be added"))?;
            let edit = json!({ "label": format!("Add {name}"), "edit": { "changes": { &document.uri: [edit] } } });
            self.ask("workspace/applyEdit", edit);
            return Ok(());
        }
        let editor = Editor::open(root, self.events)?;
        let changes = Changes::plan(root, &[proposal]);
        if let Some(conflict) = changes.conflicts.first() {
            bail!("{name} cannot be added: {}", conflict.reason);
        }
        changes.write(&editor)?;
        self.tell(INFORMATION, &format!("{name} is now in {file}."));
        self.read_findings();
        Ok(())
    }

    fn tick(&mut self) {
        self.follow_the_run();
        if Findings::latest_run(&self.workspace.root)
            .is_ok_and(|it| it != self.workspace.findings.run)
        {
            self.read_findings();
        }
    }

    fn follow_the_run(&mut self) {
        let Some(mut running) = self.running.take() else {
            return;
        };
        let status = self.runs.status();
        if let Some(phase) = status.phase() {
            if std::mem::replace(&mut running.phase, phase.to_owned()) != phase {
                self.progress(
                    &running.token,
                    json!({ "kind": "report", "message": phase }),
                );
            }
            self.running = Some(running);
            return;
        }
        self.read_findings();
        self.progress(&running.token, json!({ "kind": "end" }));
        let findings = &self.workspace.findings;
        let new = findings
            .proposals
            .iter()
            .filter(|it| !running.known.contains(&it.id))
            .count();
        let gaps = findings.gaps.values().flatten().count();
        match status.failure() {
            Some(failure) => self.tell(ERROR, &failure),
            None => self.tell(
                INFORMATION,
                &format!(
                    "The run has ended. New proposals: {new}. Missed faults in the project: {gaps}."
                ),
            ),
        }
    }

    fn read_findings(&mut self) {
        match Findings::read(&self.workspace.root) {
            Ok(findings) => self.workspace.findings = findings,
            Err(error) => {
                // It would otherwise be tried, and told, at every tick.
                self.workspace.findings.run =
                    Findings::latest_run(&self.workspace.root).unwrap_or_default();
                self.tell(ERROR, &format!("{error:#}"));
            }
        }
        self.publish();
    }

    fn publish(&self) {
        for (file, document) in &self.workspace.documents {
            let diagnostics = self.workspace.diagnostics(file, document);
            self.notify(
                "textDocument/publishDiagnostics",
                json!({ "uri": document.uri, "diagnostics": diagnostics }),
            );
        }
    }
}
