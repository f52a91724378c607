//! Writes a scenario as the body of a test.

use std::collections::BTreeMap;

use serde_json::Value;

use super::clients::Call;
use super::host::Host;
use super::java;
use super::links::singular;
use super::oracle::Check;
use super::scenario::{
    BARE, Request, Run, STUB_PORT, Service, UNIQUE, last_word_of_path, link_mark, link_of,
};
use super::settings::Client;
use super::wire::{self, Wire};
use crate::openapi::Encoding;
use crate::polish::{spell, words_of_identifier};
use crate::syntax::Naming;

/// What a test demands of its last reply.
pub enum Demand<'a> {
    /// The status that was seen, and as many of these as the client can write, up to a number.
    AsSeen(&'a [Check], usize),
    NoServerError,
    /// Another value at this pointer than the one that was seen.
    Mended(String),
}

/// With a mark for each value that is known only when the test runs. A seeded row's are known already.
pub fn marked_inputs(request: &Request, run: &Run, service: &Service) -> Value {
    request.linked(|at, link| {
        let seen = run.replies[link.step].value_at(&link.source)?;
        Some(match service.table_of(run.requests[link.step].operation) {
            Some(_) => seen,
            None if seen.is_number() => format!("{BARE}{}", link_mark(at)).into(),
            None => link_mark(at).to_string().into(),
        })
    })
}

/// Its paragraphs. None if the client cannot read a value that a request needs.
pub fn statements(
    run: &Run,
    demand: &Demand,
    service: &Service,
    host: &Host,
) -> Option<Vec<String>> {
    let mut printer = Printer {
        run,
        service,
        host,
        variables: BTreeMap::new(),
        lines: Vec::new(),
    };
    let last = run.requests.len() - 1;
    (0..last).try_for_each(|at| printer.step(at, &Demand::AsSeen(&[], 0)))?;
    let arrangement = std::mem::take(&mut printer.lines).join("\n");
    printer.step(last, demand)?;
    Some(Vec::from_iter(
        [arrangement, printer.lines.join("\n")]
            .into_iter()
            .filter(|it| !it.is_empty()),
    ))
}

struct Printer<'a> {
    run: &'a Run,
    service: &'a Service,
    host: &'a Host<'a>,
    /// By step, the variable that holds its reply.
    variables: BTreeMap<usize, String>,
    lines: Vec<String>,
}

impl Printer<'_> {
    fn step(&mut self, at: usize, demand: &Demand) -> Option<()> {
        let (request, seen, client) = (
            &self.run.requests[at],
            &self.run.replies[at],
            self.host.client,
        );
        let inputs = marked_inputs(request, self.run, self.service);
        let mut reads = Vec::new();
        for link in &request.links {
            let read = |variable: &String| {
                client.read(&link.source, Some(&self.run.replies[link.step]), variable)
            };
            reads.push(
                self.variables
                    .get(&link.step)
                    .map_or(Some(String::new()), read)?,
            );
        }
        let value_of = &|mark: char| match mark {
            STUB_PORT => "stubPort()".to_owned(),
            UNIQUE => "unique()".to_owned(),
            _ => link_of(mark)
                .map(|it| reads[it].clone())
                .unwrap_or_default(),
        };
        if let Some(table) = self.service.table_of(request.operation) {
            let statement = java::concatenation(&table.statement(&inputs["body"]), value_of);
            self.lines.push(format!("database.update({statement});"));
            return Some(());
        }
        let (style, operation) = (
            &self.host.style,
            &self.service.operations[request.operation],
        );
        let next_line = format!("\n{}", style.continuation);
        let wire = Wire::of(self.service, operation, &inputs);
        let room = style
            .line_width
            .saturating_sub(2 * style.indent.len() + style.continuation.len() + 16)
            .max(40);
        let body =
            wire.body
                .as_ref()
                .map(|text| match operation.body.as_ref().map(|it| it.encoding) {
                    Some(Encoding::Json) => java::document(
                        &wire::json(&inputs["body"]),
                        self.host.has_text_blocks(),
                        (&style.continuation, room),
                        value_of,
                    ),
                    _ => {
                        let lines = text
                            .split_inclusive('\n')
                            .map(|it| java::concatenation(it, value_of));
                        Some(Vec::from_iter(lines).join(&format!("{next_line}+ ")))
                            .filter(|it| !it.is_empty())
                            .unwrap_or(java::quoted(""))
                    }
                });
        let sent = client.send(
            &Call::new(self.host.who(request.user), &wire, body, value_of),
            &next_line,
        );

        let is_read = self
            .run
            .requests
            .iter()
            .flat_map(|it| &it.links)
            .any(|it| it.step == at);
        let variable = if is_read {
            self.variable_for(at)
        } else {
            "reply".to_owned()
        };
        let expectations = match demand {
            Demand::AsSeen(checks, most) => {
                let checks = checks
                    .iter()
                    .filter_map(|it| client.expect(it, seen, &variable))
                    .take(*most);
                Vec::from_iter(
                    [client.expect_status(seen.status, &variable)]
                        .into_iter()
                        .chain(checks),
                )
            }
            Demand::NoServerError => vec![client.expect_status_below(500, &variable)],
            Demand::Mended(pointer) => {
                vec![client.expect_another(pointer, seen.json.pointer(pointer), &variable)]
            }
        };
        let declaration = format!(
            "{} {variable} = ",
            if style.var_locals {
                "var"
            } else {
                client.reply_type()
            }
        );
        if client != Client::Jdk {
            let start = if is_read { declaration + &sent } else { sent };
            let fits = expectations.len() == 1
                && !start.contains('\n')
                && start.len() + expectations[0].len() < room + 16;
            let joint = if fits { "" } else { &next_line };
            self.lines
                .push(format!("{start}{joint}{};", expectations.join(joint)));
        } else if !is_read && at + 1 < self.run.requests.len() {
            self.lines
                .push(client.expect_status(seen.status, &sent) + ";");
        } else {
            self.lines.push(format!("{declaration}{sent};"));
            self.lines
                .extend(expectations.into_iter().map(|it| it + ";"));
        }
        Some(())
    }

    fn variable_for(&mut self, at: usize) -> String {
        let operation = &self.service.operations[self.run.requests[at].operation];
        let word = Some(last_word_of_path(&operation.path)).filter(|it| it.is_ascii());
        let noun = words_of_identifier(word.unwrap_or_default());
        // After a verb, no noun is a keyword.
        let name = match &*operation.method {
            "POST" => spell("new", &singular(&noun), "", &Naming::default()),
            _ => spell("found", &noun, "", &Naming::default()),
        };
        let name = if name == "new" {
            "created".to_owned()
        } else {
            name
        };
        let mut names = [name.clone()]
            .into_iter()
            .chain((2..).map(|it| format!("{name}{it}")));
        let name = names
            .find(|name| !self.variables.values().any(|it| it == name))
            .unwrap_or_default();
        self.variables.insert(at, name.clone());
        name
    }
}
