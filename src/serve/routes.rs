//! The routes of the API. `docs/api.md` describes them, and `web/src/api/types.ts` their JSON.

use anyhow::Result;
use axum::http::{Method, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Site;
use super::answer::{Answer, refuse};
use super::parameters::Parameters;
use super::review::Decision;
use crate::coverage::{self, MAX_UPLOAD_BYTES};
use crate::failure::Failure;
use crate::map::{GapQuery, Query};

pub const API: &str = "/api/v1/";
const MAX_JSON_BYTES: usize = 64 << 10;
const USUAL_NODES: usize = 500;
const MAX_NODES: usize = 5000;
const MAX_ROOTS: usize = 200;
const USUAL_GAPS: usize = 50;
pub const MAX_GAPS: usize = 200;
const ANY: usize = 1_000_000_000;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rejecting {
    reason: Option<String>,
}

/// Of a request's body.
pub fn most_bytes(route: &str) -> usize {
    if route == "coverage" {
        MAX_UPLOAD_BYTES as usize
    } else {
        MAX_JSON_BYTES
    }
}

pub fn answer(
    site: &Site,
    method: &Method,
    route: &str,
    query: Option<&str>,
    body: &[u8],
) -> Result<Answer> {
    let taking = |known: &[&str]| Parameters::parse(query, known);
    let coverage = || Answer::json(&site.map()?.figures.summary()?);
    match (method.as_str(), Vec::from_iter(route.split('/')).as_slice()) {
        ("GET", ["overview"]) => Answer::json(&site.overview(None)?),
        ("GET", ["graph"]) => {
            let given = taking(&[
                "root",
                "depth",
                "direction",
                "level",
                "view",
                "limit",
                "bundle",
                "generated",
            ])?;
            Answer::json(&site.map()?.query(&graph_query(&given)?)?)
        }
        ("GET", ["search"]) => {
            let given = taking(&["q", "level"])?;
            let matches = site
                .map()?
                .search(given.text("q").unwrap_or_default(), given.choice("level")?);
            Answer::json(&json!({ "matches": matches }))
        }
        ("GET", [list @ ("gaps" | "blocked")]) => {
            let given = taking(&["view", "q", "offset", "limit"])?;
            let query = GapQuery {
                view: given.view()?,
                text: given.text("q").unwrap_or_default().to_owned(),
                offset: given.number("offset", 0, 0..=ANY)?,
                limit: given.number("limit", USUAL_GAPS, 1..=MAX_GAPS)?,
            };
            match *list {
                "gaps" => Answer::json(&site.map()?.gaps(&query)?),
                _ => Answer::json(&site.map()?.blocked(&query)?),
            }
        }
        ("GET", ["source"]) => {
            let given = taking(&["class", "view"])?;
            Answer::json(
                &site
                    .map()?
                    .source(given.required("class")?, &given.view()?)?,
            )
        }
        ("GET", ["coverage"]) => coverage(),
        ("POST", ["coverage"]) => {
            let given = taking(&["origin", "name"])?;
            let (origin, label) = (
                given.required("origin")?,
                given.text("name").unwrap_or("upload"),
            );
            // Without a JDK the data could be stored, and no view opened afterwards.
            site.map()?.program.jdk()?;
            coverage::add_upload(&site.store()?, origin, label, body)?;
            coverage()
        }
        ("DELETE", ["coverage"]) => {
            coverage::remove_origin(&site.store()?, taking(&["origin"])?.required("origin")?)?;
            coverage()
        }
        ("GET", ["proposals"]) => Answer::json(&site.proposals(None)?),
        ("POST", ["proposals", id, action @ ("apply" | "reject" | "restore")]) => {
            let decision = match *action {
                "apply" => Decision::Apply,
                "restore" => Decision::Restore,
                _ if body.is_empty() => Decision::Reject(None),
                _ => Decision::Reject(parse::<Rejecting>(body)?.reason),
            };
            site.decide(id, decision)?;
            Answer::json(&site.proposals(None)?)
        }
        ("GET", ["run"]) => Answer::json(&site.runs.status()),
        ("POST", ["run"]) => Answer::json(&site.runs.start(parse(body)?, &*site.map()?)?),
        ("DELETE", ["run"]) => Answer::json(&site.runs.stop()),
        _ => Err(refuse(
            StatusCode::NOT_FOUND,
            format!("there is no route {method} {API}{route:.200}"),
            "docs/api.md lists the routes.",
        )),
    }
}

fn graph_query(given: &Parameters) -> Result<Query> {
    let (usual, roots) = (
        Query::default(),
        Vec::from_iter(given.all("root").map(String::from)),
    );
    if roots.len() > MAX_ROOTS {
        let cause = format!("the query has more than the limit of {MAX_ROOTS} roots");
        return Err(Failure::usage(
            cause,
            "Give fewer: a glob can stand for many.",
        ));
    }
    Ok(Query {
        roots,
        depth: match given.text("depth") {
            Some("all") => ANY as u32,
            _ => given.number("depth", usual.depth as usize, 0..=ANY)? as u32,
        },
        direction: given.choice("direction")?,
        level: given.choice("level")?,
        view: given.view()?,
        limit: given.number("limit", USUAL_NODES, 1..=MAX_NODES)?,
        bundle: given.number("bundle", usual.bundle, 0..=ANY)?,
        generated: given.flag("generated", usual.generated)?,
    })
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).map_err(|error| {
        Failure::usage(
            format!("cannot read the request's body: {error}"),
            "Send the JSON that docs/api.md describes.",
        )
    })
}
