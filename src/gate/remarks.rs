//! What `--comments` says above a test.

use super::builds::Files;
use super::{Comments, Entrant};
use crate::coverage::AddedLine;
use crate::mutants::{Catalog, Mutant};
use crate::syntax::comment;

const FAULTS_NAMED: usize = 3;
const LINES_NAMED: usize = 5;
const WIDTH_OF_A_TAB: usize = 4;

pub fn add(entrant: &mut Entrant, comments: Comments, files: &Files, catalog: &Catalog) {
    let mut paragraphs = Vec::new();
    if matches!(comments, Comments::Change | Comments::All) {
        paragraphs.extend(change(entrant));
    }
    if matches!(comments, Comments::Proof | Comments::All) {
        paragraphs.extend(proof(entrant, catalog));
    }
    if paragraphs.is_empty() {
        return;
    }
    let addition = &mut entrant.candidate.addition;
    let style = files.style(&entrant.candidate.file, &addition.host);
    let depth = 1 + addition.host.matches('$').count() + usize::from(addition.place.is_in_test());
    let margin = style
        .indent
        .replace('\t', &" ".repeat(WIDTH_OF_A_TAB))
        .len()
        * depth;
    let lines = comment(&paragraphs, style.line_width.saturating_sub(margin));
    addition.text.insert_str(0, &lines);
}

/// Lines that joined their parent differ from it in nothing that they do not show themselves.
fn change(entrant: &Entrant) -> Option<String> {
    let candidate = &entrant.candidate;
    let parent = (candidate.from.as_ref()).filter(|_| !candidate.addition.place.is_in_test())?;
    let changes = candidate.changes.iter().map(|it| sentence(it));
    let origin = format!("Made from {parent}.");
    Some(Vec::from_iter([origin].into_iter().chain(changes)).join(" "))
}

fn proof(entrant: &Entrant, catalog: &Catalog) -> Vec<String> {
    let mut kills = entrant.kills.clone();
    kills.sort_unstable();
    let mut paragraphs: Vec<String> = kills.iter().map(|no| fault(catalog.get(*no))).collect();
    paragraphs.dedup();
    if paragraphs.len() > FAULTS_NAMED + 1 {
        let more = paragraphs.split_off(FAULTS_NAMED).len();
        paragraphs.push(format!("Catches {more} more faults."));
    }
    paragraphs.extend(covered(&entrant.covers));
    if let Some(crash) = &entrant.crash {
        paragraphs.push(format!("Fails with {} at {}.", crash.exception, crash.site));
    }
    if let Some(contrast) = entrant
        .contrast
        .as_ref()
        .or(entrant.candidate.contrast.as_ref())
    {
        let (here, there) = (&contrast.here, &contrast.there);
        paragraphs.push(format!(
            "Tells two versions apart: this one gives {here}, and the other {there}."
        ));
    }
    paragraphs
}

fn covered(lines: &[AddedLine]) -> Option<String> {
    let places = lines.iter().take(LINES_NAMED);
    let places: Vec<String> = places
        .map(|it| format!("{}:{}", it.source_file, it.number))
        .collect();
    let more = if lines.len() > LINES_NAMED {
        " and elsewhere"
    } else {
        ""
    };
    (!lines.is_empty()).then(|| format!("Covers more of the code at {}{more}.", places.join(", ")))
}

fn fault(mutant: &Mutant) -> String {
    let (file, line) = (&mutant.source_file, mutant.line);
    sentence(&format!(
        "Catches a fault at {file}:{line}: {}",
        mutant.description
    ))
}

fn sentence(text: &str) -> String {
    let mut characters = text.trim().trim_end_matches('.').chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(characters).chain(['.']).collect()
}
