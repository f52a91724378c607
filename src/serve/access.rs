//! Who may ask. Any web page can make a browser send requests to loopback, and any local user can.

use anyhow::{Result, anyhow};
use axum::http::{HeaderMap, StatusCode, header};

use super::answer::refuse;

const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];
const OPEN_THE_ADDRESS: &str = "Open the address that `caseharden serve` printed.";

pub fn new_token() -> Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot make a token: {error}"))?;
    Ok(bytes.map(|it| format!("{it:02x}")).concat())
}

/// Refuses a name that was made to resolve to loopback, and another site's page. The port is
/// free, so that the server can be reached through a tunnel.
pub fn require_own_page(headers: &HeaderMap) -> Result<()> {
    let text = |name| headers.get(name).map(|it| it.to_str().unwrap_or_default());
    let host = text(header::HOST).unwrap_or_default();
    let is_port = |rest: &str| {
        rest.strip_prefix(':')
            .is_some_and(|it| it.parse::<u16>().is_ok())
    };
    let mut after_names = LOOPBACK_NAMES
        .iter()
        .filter_map(|name| host.strip_prefix(name));
    if !after_names.any(|rest| rest.is_empty() || is_port(rest)) {
        let cause = format!(
            "the Host header names `{host:.100}`, and this server answers only on loopback"
        );
        return Err(refuse(StatusCode::FORBIDDEN, cause, OPEN_THE_ADDRESS));
    }
    match text(header::ORIGIN).filter(|origin| origin.strip_prefix("http://") != Some(host)) {
        Some(origin) => {
            let cause =
                format!("the Origin header names `{origin:.100}`, which is not this server's page");
            Err(refuse(StatusCode::FORBIDDEN, cause, OPEN_THE_ADDRESS))
        }
        None => Ok(()),
    }
}

pub fn require_token(headers: &HeaderMap, token: &str) -> Result<()> {
    let given = headers
        .get(header::AUTHORIZATION)
        .and_then(|it| it.to_str().ok()?.split_once(' '));
    let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    // Hashes compare in constant time.
    let hash = |text: &str| blake3::hash(text.trim().as_bytes());
    let cause = match given {
        Some((_, given)) if hash(given) == hash(token) => return Ok(()),
        Some(_) => "the token is not this server's",
        None => "the request has no token",
    };
    let next_step =
        format!("{OPEN_THE_ADDRESS} A program sends its token as `Authorization: Bearer TOKEN`.");
    Err(refuse(StatusCode::UNAUTHORIZED, cause, next_step))
}
