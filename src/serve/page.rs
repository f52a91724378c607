//! The page that the binary embeds. No path of a request ever reaches the file system.

use anyhow::Result;
use axum::http::{Method, StatusCode};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::answer::{Answer, refuse};

pub const HTML_FILE: &str = "report.html";
pub const SERVED_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const SAVED_POLICY: &str = "default-src 'none'; script-src data:; style-src 'unsafe-inline'; \
    img-src data:; base-uri 'none'; form-action 'none'";
const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/page.js"));
const STYLE: &str = include_str!(concat!(env!("OUT_DIR"), "/page.css"));
const ICON: &str = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E\
    %3Ccircle cx='8' cy='8' r='6' fill='%23cfe0f5' stroke='%232f5f9e' stroke-width='3'/%3E%3C/svg%3E";

pub fn file(method: &Method, path: &str) -> Result<Answer> {
    let (content_type, body) = match (method == Method::GET || method == Method::HEAD, path) {
        (true, "/") => {
            let html = shell(
                r#"<link rel="stylesheet" href="/page.css">"#,
                r#"<script src="/page.js"></script>"#,
            );
            ("text/html; charset=utf-8", html.into_bytes().into())
        }
        (true, "/page.js") => ("text/javascript; charset=utf-8", SCRIPT.as_bytes().into()),
        (true, "/page.css") => ("text/css; charset=utf-8", STYLE.as_bytes().into()),
        _ => {
            let cause = format!("there is nothing at {path:.200}");
            return Err(refuse(
                StatusCode::NOT_FOUND,
                cause,
                "The page is at /, and the API under /api/v1/.",
            ));
        }
    };
    Ok(Answer {
        status: StatusCode::OK,
        content_type,
        body,
    })
}

/// The page as one file. Its script is a `data:` address, so that no inline script need be allowed.
pub fn with_snapshot(json: &str) -> String {
    let head = format!(
        r#"<meta http-equiv="Content-Security-Policy" content="{SAVED_POLICY}"><style>{STYLE}</style>"#
    );
    // In JSON it can stand only inside a string, and there it might end the element.
    let json = json.replace('<', "\\u003c");
    let script = BASE64_STANDARD.encode(SCRIPT);
    let scripts = format!(
        "<script type=\"application/json\" id=\"snapshot\">{json}</script>\n\
         <script src=\"data:text/javascript;charset=utf-8;base64,{script}\"></script>"
    );
    shell(&head, &scripts)
}

fn shell(head: &str, scripts: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>caseharden</title>\n<link rel=\"icon\" href=\"{ICON}\">\n{head}\n</head>\n\
         <body>\n<div id=\"root\"></div>\n<noscript>This page needs JavaScript.</noscript>\n{scripts}\n</body>\n</html>\n"
    )
}
