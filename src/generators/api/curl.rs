//! Writes a scenario as lines for a shell.

use super::printer::marked_inputs;
use super::scenario::{LOCATION, Link, Run, STUB_PORT, Service, UNIQUE, is_a_mark, link_of};
use super::settings::{Access, pieces};
use super::wire::Wire;

/// They take the service's address from `BASE_URL`. A value of an earlier reply is read with `jq`.
pub fn lines(run: &Run, service: &Service, access: &Access) -> Vec<String> {
    let mut lines = Vec::new();
    for (at, request) in run.requests.iter().enumerate() {
        let inputs = marked_inputs(request, run, service);
        let word = |text: &str| {
            let pieces = text.split_inclusive(is_a_mark).map(|piece| {
                let plain = piece.trim_end_matches(is_a_mark);
                let value = piece[plain.len()..]
                    .chars()
                    .map(|mark| match (mark, link_of(mark)) {
                        (STUB_PORT, _) => "\"$STUB_PORT\"".to_owned(),
                        (UNIQUE, _) | (_, None) => "$$".to_owned(),
                        (_, Some(link)) => read(&request.links[link]),
                    });
                quoted(plain) + &String::from_iter(value)
            });
            Some(String::from_iter(pieces))
                .filter(|it| !it.is_empty())
                .unwrap_or("''".to_owned())
        };
        if let Some(table) = service.table_of(request.operation) {
            lines.push(format!(
                "# In the database: {}",
                table.statement(&inputs["body"]).replace(is_a_mark, "")
            ));
            continue;
        }
        let wire = Wire::of(service, &service.operations[request.operation], &inputs);
        let mut words = vec!["curl".to_owned()];
        words.extend((wire.method != "GET").then(|| format!("-X {}", wire.method)));
        words.push(format!("\"$BASE_URL\"{}", word(&wire.target)));
        words.extend(
            request
                .user
                .map(|it| match (&access.login, &access.users[it]) {
                    (None, (name, password)) => {
                        format!("-u {}", with_variables(&format!("{name}:{password}")))
                    }
                    (Some(login), _) if login.token.is_some() => {
                        "-H \"Authorization: Bearer $TOKEN\"".to_owned()
                    }
                    (Some(_), _) => "-b \"$COOKIES\"".to_owned(),
                }),
        );
        words.extend(
            access
                .headers
                .iter()
                .map(|(name, it)| format!("-H {}", with_variables(&format!("{name}: {it}")))),
        );
        words.extend(
            wire.headers
                .iter()
                .map(|(name, it)| format!("-H {}", word(&format!("{name}: {it}")))),
        );
        words.extend(wire.body.map(|it| format!("--data-raw {}", word(&it))));
        let (command, mut links) = (
            words.join(" "),
            run.requests.iter().flat_map(|it| &it.links),
        );
        lines.push(match links.find(|it| it.step == at) {
            Some(link) if link.source == LOCATION => format!(
                "reply{}=$({command} -so /dev/null -w '%header{{location}}')",
                at + 1
            ),
            Some(_) => format!("reply{}=$({command} -s)", at + 1),
            None => command,
        });
    }
    lines
}

fn read(link: &Link) -> String {
    if link.source == LOCATION {
        return format!("\"${{reply{}##*/}}\"", link.step + 1);
    }
    let step = |key: &str| match key.parse::<usize>() {
        Ok(at) => format!("[{at}]"),
        Err(_) => format!(
            "[{}]",
            serde_json::Value::from(key.replace("~1", "/").replace("~0", "~"))
        ),
    };
    let path = String::from_iter(link.source.split('/').skip(1).map(step));
    format!(
        "\"$(printf %s \"$reply{}\" | jq -r {})\"",
        link.step + 1,
        quoted(&format!(".{path}"))
    )
}

fn quoted(text: &str) -> String {
    match () {
        () if text.is_empty() => String::new(),
        () if text.contains(char::is_control) => {
            let escape = |it: char| match it {
                '\\' | '\'' => format!("\\{it}"),
                _ if it.is_ascii_control() => format!("\\x{:02x}", u32::from(it)),
                _ => it.to_string(),
            };
            format!("$'{}'", String::from_iter(text.chars().map(escape)))
        }
        () => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

fn with_variables(text: &str) -> String {
    let variable = |name: Option<&str>| name.map(|it| format!("\"${it}\"")).unwrap_or_default();
    String::from_iter(
        pieces(text)
            .into_iter()
            .map(|(plain, name)| quoted(plain) + &variable(name)),
    )
}
