//! Finds and reads the service's description.

use std::path::Path;

use anyhow::Result;

use super::application::Application;
use crate::failure::Failure;
use crate::jvm::{Allowance, Allowances};
use crate::openapi::{Description, split_url};
use crate::project::{Module, files_below, read_text_file};

/// Where springdoc, Springfox, Quarkus and others serve it.
const USUAL_PATHS: [&str; 8] = [
    "/v3/api-docs",
    "/v2/api-docs",
    "/api-docs",
    "/openapi.json",
    "/openapi.yaml",
    "/openapi",
    "/swagger.json",
    "/q/openapi",
];

pub fn describe(
    application: &mut Application,
    module: &Module,
    allowances: &Allowances,
) -> Result<Description> {
    let base = application.base.clone();
    let (location, text) = match &application.settings.description {
        Some(named) => {
            let is_served = named.starts_with('/') && !Path::new(named).exists();
            let location = if is_served {
                format!("{base}{named}")
            } else {
                named.clone()
            };
            let text = fetch(application, &location).map_err(|why| {
                Failure::usage(
                    format!("--description: {named}: {why}"),
                    "Name a file, a path on the service, or an address.",
                )
            })?;
            (location, text)
        }
        None => look_for(application, module)?,
    };
    let origins = [&base, &location].map(|it| split_url(it).map(|it| it.0.to_owned()));
    Description::read(&text, &location, &mut |other| match split_url(other) {
        Some((origin, _))
            if !origins.contains(&Some(origin.to_owned())) && !is_allowed(origin, allowances) =>
        {
            let allowance = allowance_for(origin)
                .map(|it| it.to_string())
                .unwrap_or_default();
            Err(format!(
                "another server is asked only with --allow {allowance}"
            ))
        }
        _ => fetch(application, other),
    })
}

/// What admits a runner to the server of an address.
pub fn allowance_for(url: &str) -> Option<Allowance> {
    let (scheme, server) = split_url(url)?.0.split_once("://")?;
    match Allowance::parse(&format!("net:{server}"), None).ok()? {
        Allowance::Host { name, port } => Some(Allowance::Host {
            name,
            port: port.or(Some(if scheme == "https" { 443 } else { 80 })),
        }),
        _ => None,
    }
}

fn is_allowed(origin: &str, allowances: &Allowances) -> bool {
    let Some(Allowance::Host {
        name: wanted,
        port: wanted_port,
    }) = allowance_for(origin)
    else {
        return false;
    };
    (allowances.iter()).any(|it| matches!(it, Allowance::Host { name, port } if *name == wanted && (port.is_none() || *port == wanted_port)))
}

fn fetch(application: &mut Application, location: &str) -> Result<String, String> {
    let Some((origin, target)) = split_url(location) else {
        return read_text_file(Path::new(location)).map_err(|it| it.to_string());
    };
    if !location.chars().all(|it| it.is_ascii_graphic()) {
        return Err("that is no address".to_owned());
    }
    let target = if target.is_empty() { "/" } else { target };
    match application
        .download(origin, target)
        .map_err(|it| it.to_string())??
    {
        answer if answer.status != 200 => Err(format!("the server answers {}", answer.status)),
        answer if answer.is_cut => Err("it is broken off, or larger than 8 MB".to_owned()),
        answer => Ok(answer.body),
    }
}

fn look_for(application: &mut Application, module: &Module) -> Result<(String, String)> {
    let base = application.base.clone();
    let (origin, own_path) = split_url(&base).unwrap_or_default();
    let mut is_locked = false;
    for path in USUAL_PATHS {
        let answer = application
            .download(origin, &format!("{own_path}{path}"))?
            .map_err(|why| {
                Failure::project(
                    format!("{base} does not answer: {why}"),
                    "Check that the service is up, and speaks HTTP there.",
                )
            })?;
        is_locked |= matches!(answer.status, 401 | 403);
        if answer.status == 200
            && ["openapi", "swagger"]
                .iter()
                .any(|it| answer.body.contains(it))
            && !answer.body.trim_start().starts_with('<')
        {
            return Ok((format!("{base}{path}"), answer.body));
        }
    }
    let beside_the_build = std::fs::read_dir(&module.dir)
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path());
    let mut files = Vec::from_iter(
        module
            .classes
            .iter()
            .flat_map(|it| files_below(it))
            .chain(beside_the_build),
    );
    let name = |path: &Path| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
    };
    let is_a_description = |name: &str| {
        ["openapi", "swagger"].iter().any(|it| name.starts_with(it))
            && [".json", ".yaml", ".yml"]
                .iter()
                .any(|it| name.ends_with(it))
    };
    // One of another protocol is then refused by name.
    files.retain(|it| {
        is_a_description(&name(it))
            || [".graphqls", ".graphql", ".proto"]
                .iter()
                .any(|end| name(it).ends_with(end))
    });
    match files
        .into_iter()
        .min_by_key(|it| (!is_a_description(&name(it)), it.clone()))
    {
        Some(file) => Ok((file.display().to_string(), read_text_file(&file)?)),
        None => Err(Failure::usage(
            format!(
                "no OpenAPI description is served at {} or the other usual paths, and neither the module's folder nor its resources hold an openapi.* or swagger.*",
                USUAL_PATHS[0]
            ),
            match is_locked {
                true => {
                    "The service asks for a login: give --user or --header, or name a file with --description."
                }
                false => {
                    "Name one with --description. A Spring application can make its own with springdoc-openapi."
                }
            },
        )),
    }
}
