//! Parses a description, and joins to it the files that it refers to.

use std::path::Path;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

/// Gives the text at a path or an address, or says why not.
pub type Fetch<'a> = dyn FnMut(&str) -> Result<String, String> + 'a;

const MOST_FILES: usize = 2000;
const MOST_HOPS: usize = 64;
/// Where the other files go, and what stands in for a reference to one that cannot be had.
const FILES: &str = "x-caseharden-files";
const BROKEN: &str = "x-caseharden-broken";

pub fn parse(text: &str) -> Result<Value, String> {
    let text = text.trim_start_matches('\u{feff}');
    let as_yaml = || {
        let options = serde_saphyr::options! {
            // Otherwise Norway's code would be false.
            strict_booleans: true,
            with_snippet: false,
            duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
        };
        serde_saphyr::from_str_with_options(text, options).map_err(|it| it.to_string())
    };
    match text.trim_start().starts_with('{') {
        true => {
            serde_json::from_str(text).or_else(|error| as_yaml().map_err(|_| error.to_string()))
        }
        false => as_yaml(),
    }
}

/// Its origin, and the rest from the first slash. None if it is no web address.
pub fn split_url(url: &str) -> Option<(&str, &str)> {
    let scheme = ["http://", "https://"]
        .into_iter()
        .find(|it| url.starts_with(it))?;
    let host = url[scheme.len()..].find(['/', '?', '#']);
    Some(url.split_at(host.map_or(url.len(), |it| scheme.len() + it)))
}

/// Afterwards every reference is one into the result.
pub fn with_other_files(mut root: Value, location: &str, fetch: &mut Fetch) -> Value {
    let mut locations = vec![location.to_owned()];
    rewrite(&mut root, 0, &mut locations);
    let mut files = vec![Value::Null];
    while let Some(location) = locations.get(files.len()).cloned() {
        let mut file = (fetch(&location).and_then(|it| parse(&it)))
            .unwrap_or_else(|why| json!({ BROKEN: format!("it refers to {location}: {why}") }));
        rewrite(&mut file, files.len(), &mut locations);
        files.push(file);
    }
    root[FILES] = files.into();
    root
}

fn rewrite(value: &mut Value, own: usize, locations: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| rewrite(it, own, locations)),
        Value::Object(entries) => {
            for (key, value) in entries {
                match value {
                    Value::String(reference) if key == "$ref" => {
                        *reference = inward(reference, own, locations)
                    }
                    // What an example holds is data.
                    _ if key == "example" && value.get("$ref").is_none() => {}
                    _ => rewrite(value, own, locations),
                }
            }
        }
        _ => {}
    }
}

fn inward(reference: &str, own: usize, locations: &mut Vec<String>) -> String {
    let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
    let location = beside(&locations[own], file);
    if !locations.contains(&location) && locations.len() < MOST_FILES {
        locations.push(location.clone());
    }
    let pointer = percent_decode_str(pointer).decode_utf8_lossy();
    match locations.iter().position(|it| *it == location) {
        Some(0) => pointer.into_owned(),
        Some(at) => format!("/{FILES}/{at}{pointer}"),
        None => format!("more than {MOST_FILES} files"),
    }
}

/// A description from a server cannot name a file on this machine.
fn beside(own: &str, file: &str) -> String {
    if file.is_empty() || split_url(file).is_some() {
        return if file.is_empty() { own } else { file }.to_owned();
    }
    let Some((origin, path)) = split_url(own) else {
        let file = percent_decode_str(file).decode_utf8_lossy();
        let path = Path::new(own).with_file_name(&*file);
        return dunce::canonicalize(&path)
            .unwrap_or(path)
            .display()
            .to_string();
    };
    let mut parts = Vec::from_iter(path.split('/').skip(1).filter(|_| !file.starts_with('/')));
    parts.pop();
    for part in file.split('/').filter(|it| !matches!(*it, "" | ".")) {
        match part {
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    format!("{origin}/{}", parts.join("/"))
}

/// What a reference points at, or a clause that says why that is not known.
pub fn target<'a>(root: &'a Value, reference: &str) -> Result<&'a Value, String> {
    let in_a_file = reference.strip_prefix(&format!("/{FILES}/"));
    let (file, pointer) = in_a_file.map_or(("", reference), |it| {
        it.split_at(it.find('/').unwrap_or(it.len()))
    });
    let file = file.parse::<usize>().ok().map(|at| &root[FILES][at]);
    match file.and_then(|it| it[BROKEN].as_str()) {
        Some(why) => Err(why.to_owned()),
        None => (root.pointer(reference))
            .ok_or_else(|| format!("it refers to #{pointer:.200}, which is not there")),
    }
}

/// The value itself, unless it is a reference.
pub fn resolved<'a>(root: &'a Value, mut value: &'a Value) -> Result<&'a Value, String> {
    for _ in 0..MOST_HOPS {
        match value["$ref"].as_str() {
            Some(reference) => value = target(root, reference)?,
            None => return Ok(value),
        }
    }
    Err("its references go round in a circle".to_owned())
}
