//! A service's description, in Swagger 2 or OpenAPI 3, as one model.

mod bundle;
mod conformance;
mod operations;
mod schema;
#[cfg(test)]
mod tests;

use anyhow::Result;
use serde_json::Value;

pub use self::bundle::{Fetch, split_url};
pub use self::conformance::{Flaw, matches_whole};
pub use self::operations::{Body, Encoding, Operation};
use self::schema::Reader;
pub use self::schema::{Kind, Schema, SchemaId, Schemas};
use crate::failure::Failure;

const OTHER_PROTOCOLS: &str = "EvoMaster tests those. \"Other generators\" in the manual says how to put its coverage on the map.";

pub struct Description {
    pub operations: Vec<Operation>,
    /// Each operation that cannot be used, with the reason.
    pub skipped: Vec<(String, String)>,
    pub schemas: Schemas,
    /// The path of its first server, without a closing slash. The host is never used.
    pub server_path: String,
}

impl Description {
    /// `location` is the path or the address of `text`. `fetch` gives the files that it refers to.
    pub fn read(text: &str, location: &str, fetch: &mut Fetch) -> Result<Self> {
        let refuse =
            |cause: String, next_step| Failure::usage(format!("{location} {cause}"), next_step);
        let parsed = bundle::parse(text);
        let is_one = |it: &Value| it.get("openapi").or(it.get("swagger")).is_some();
        if !parsed.as_ref().is_ok_and(is_one)
            && let Some(protocol) = other_protocol(text)
        {
            let cause = format!("describes a {protocol} service, and `api` tests only REST");
            return Err(refuse(cause, OTHER_PROTOCOLS));
        }
        let root = parsed.map_err(|why| {
            refuse(
                format!("cannot be read: {why}"),
                "Mend it, or name another with --description.",
            )
        })?;
        let version =
            (root.get("openapi").or(root.get("swagger"))).map(|it| it.to_string().replace('"', ""));
        if !version.is_some_and(|it| it.starts_with(['2', '3'])) {
            let cause = "is no description in Swagger 2 or OpenAPI 3".to_owned();
            return Err(refuse(
                cause,
                "Name one with --description. It has a key `openapi` or `swagger`.",
            ));
        }
        let root = bundle::with_other_files(root, location, fetch);
        let mut reader = Reader::new(&root);
        let (operations, skipped) = operations::read(&root, &mut reader);
        Ok(Self {
            operations,
            skipped,
            schemas: reader.finish(),
            server_path: server_path(&root),
        })
    }
}

fn other_protocol(text: &str) -> Option<&'static str> {
    const SIGNS: [(&str, &str); 9] = [
        ("type Query", "GraphQL"),
        ("schema {", "GraphQL"),
        ("\"__schema\"", "GraphQL"),
        ("\"proto3\"", "gRPC"),
        ("\"proto2\"", "gRPC"),
        ("namespace java ", "Thrift RPC"),
        ("\"openrpc\"", "JSON-RPC"),
        ("schemas.xmlsoap.org/wsdl", "SOAP RPC"),
        ("asyncapi", "message-based"),
    ];
    SIGNS.iter().find(|it| text.contains(it.0)).map(|it| it.1)
}

fn server_path(root: &Value) -> String {
    let server = &root["servers"][0];
    let mut url = (root["basePath"].as_str().or(server["url"].as_str()))
        .unwrap_or_default()
        .to_owned();
    for (name, variable) in server["variables"].as_object().into_iter().flatten() {
        let default = variable["default"].to_string().replace('"', "");
        url = url.replace(&format!("{{{name}}}"), &default);
    }
    let path = split_url(&url)
        .map_or(&*url, |it| it.1)
        .trim_end_matches('/');
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "/-._~".contains(it);
    match path.starts_with('/') && !path.starts_with("//") && path.chars().all(is_plain) {
        true => path.to_owned(),
        false => String::new(),
    }
}
