//! What differs between two versions' classes and resources.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use super::listing::{Body, Line, Listing, Use};
use crate::bytecode::descriptor;
use crate::bytecode::simple_name;
use crate::generators::amplify::words_of;
use crate::mutants::{Constant, MethodRef};
use crate::pipeline::Scope;

/// Edits with no more than twice this many equal instructions between them are one.
const INSTRUCTIONS_OF_CONTEXT: usize = 2;
/// A larger resource counts as changed as a whole.
const LARGEST_TEXT_BYTES: u64 = 4 << 20;
/// Aligning takes time in the square of this. Past it, all between the equal ends is one edit.
const MOST_LINES_ALIGNED: usize = 20_000;
const MOST_EDITS_PER_RESOURCE: usize = 50;
const MOST_SUGGESTIONS: usize = 64;
const LONGEST_WORD: usize = 64;

#[derive(Default)]
pub struct Delta<'a> {
    pub methods: Vec<ChangedMethod<'a>>,
    /// Those of both versions whose supertypes, fields or annotations differ.
    pub classes: Vec<&'a str>,
    pub resources: Vec<ChangedResource<'a>>,
}

pub struct ChangedMethod<'a> {
    pub name: &'a MethodRef,
    /// This version's and the other's. One is missing for a method that is new or gone.
    pub bodies: [Option<&'a Body>; 2],
    pub edits: Vec<Edit>,
}

/// The positions that differ, in this version and in the other. Either range may be empty.
pub type Edit = [Range<usize>; 2];

pub struct ChangedResource<'a> {
    pub name: &'a str,
    /// For a text: the line of each edit, and the words that stand there in either version.
    pub edits: Vec<(usize, Vec<String>)>,
}

impl<'a> Delta<'a> {
    pub fn between(here: &'a Listing, there: &'a Listing, scope: &Scope) -> Self {
        let mut delta = Self::default();
        for name in BTreeSet::from_iter(here.methods.keys().chain(there.methods.keys())) {
            let bodies = [here, there].map(|it| it.methods.get(name));
            let is_same =
                matches!(bodies, [Some(ours), Some(theirs)] if ours.does_the_same_as(theirs));
            if !is_same && scope.aims_at(&name.class, &name.method) {
                let edits = edits_of(bodies);
                delta.methods.push(ChangedMethod {
                    name,
                    bodies,
                    edits,
                });
            }
        }
        for (name, ours) in &here.classes {
            if there.classes.get(name).is_some_and(|it| it != ours) && scope.aims_at_class(name) {
                delta.classes.push(name);
            }
        }
        for name in BTreeSet::from_iter(here.resources.keys().chain(there.resources.keys())) {
            let files = [here, there].map(|it| it.resources.get(name));
            if files[0].and_then(digest) != files[1].and_then(digest) {
                let edits = text_edits(files.map(|it| it.and_then(text).unwrap_or_default()));
                delta.resources.push(ChangedResource { name, edits });
            }
        }
        delta
    }

    pub fn is_empty(&self) -> bool {
        self.methods.is_empty() && self.classes.is_empty() && self.resources.is_empty()
    }

    pub fn descriptions(&self) -> impl Iterator<Item = String> {
        let methods = self.methods.iter().map(|it| match it.bodies {
            [_, None] => format!("{} (new)", it.signature()),
            [None, _] => format!("{} (gone)", it.signature()),
            _ => it.signature(),
        });
        let classes = self
            .classes
            .iter()
            .map(|it| format!("{} (declarations)", simple_name(it)));
        methods
            .chain(classes)
            .chain(self.resources.iter().map(|it| it.name.to_owned()))
    }

    /// The constants and words that have come or gone are the likeliest inputs to show a difference.
    pub fn suggestions(&self) -> Vec<Constant> {
        let edits = self.resources.iter().flat_map(|it| &it.edits);
        let words = edits.flat_map(|(_, words)| words).flat_map(|word| {
            let number = (word.parse().ok().map(Constant::Int)).or_else(|| {
                let decimal = word.parse().ok().filter(|it: &f64| it.is_finite());
                decimal.map(Constant::Float)
            });
            number.into_iter().chain([Constant::Text(word.clone())])
        });
        let lines = self.methods.iter().flat_map(|method| {
            let sides = method
                .edits
                .iter()
                .flat_map(|edit| method.bodies.iter().zip(edit));
            sides.flat_map(|(body, range)| body.map_or(&[][..], |it| &it.lines[range.clone()]))
        });
        let constants = lines.filter_map(|line| match &line.uses {
            Some(Use::Constant(constant)) => Some(constant.clone()),
            _ => None,
        });
        let mut suggestions = Vec::new();
        for suggestion in constants.chain(words) {
            let is_message = matches!(&suggestion, Constant::Text(text)
                if text.len() > LONGEST_WORD || text.split_whitespace().count() > 2 || text.contains('\u{1}'));
            if !is_message
                && !suggestions.contains(&suggestion)
                && suggestions.len() < MOST_SUGGESTIONS
            {
                suggestions.push(suggestion);
            }
        }
        suggestions
    }
}

impl ChangedMethod<'_> {
    /// Such as `Cart.add(Item, int)`.
    pub fn signature(&self) -> String {
        let class = simple_name(&self.name.class);
        let parameters = descriptor::parameters(&self.name.descriptor).unwrap_or_default();
        let parameters =
            Vec::from_iter(parameters.into_iter().map(descriptor::simple_name)).join(", ");
        match self.name.method.as_str() {
            "<clinit>" => format!("{class}'s static initialiser"),
            "<init>" => format!("new {class}({parameters})"),
            method => format!("{class}.{method}({parameters})"),
        }
    }
}

fn edits_of(bodies: [Option<&Body>; 2]) -> Vec<Edit> {
    let lines = bodies.map(|it| it.map_or(&[][..], |it| &it.lines));
    let by = |text: fn(&Line) -> &str| {
        let texts = lines.map(|it| Vec::from_iter(it.iter().map(text)));
        Some(align(texts, INSTRUCTIONS_OF_CONTEXT)).filter(|it| !it.is_empty())
    };
    let whole = || vec![lines.map(|it| 0..it.len())];
    (by(|it| &it.gist).or_else(|| by(|it| &it.exact))).unwrap_or_else(whole)
}

/// Where two lists of lines differ.
fn align([ours, theirs]: [Vec<&str>; 2], context: usize) -> Vec<Edit> {
    let start = ours.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
    let ends = ours[start..].iter().rev().zip(theirs[start..].iter().rev());
    let end = ends.take_while(|(a, b)| a == b).count();
    let middles = [start..ours.len() - end, start..theirs.len() - end];
    if middles.iter().all(Range::is_empty) {
        return Vec::new();
    }
    if middles
        .iter()
        .any(|it| it.is_empty() || it.len() > MOST_LINES_ALIGNED)
    {
        return vec![middles];
    }
    let joined = |lines: &[&str]| lines.join("\n") + "\n";
    let texts = [
        joined(&ours[middles[0].clone()]),
        joined(&theirs[middles[1].clone()]),
    ];
    let patch = diffy::DiffOptions::new()
        .set_context_len(context)
        .create_patch(&texts[0], &texts[1]);
    let is_context = |line: &&diffy::Line<str>| matches!(line, diffy::Line::Context(_));
    let edits = patch.hunks().iter().map(|hunk| {
        let before = hunk.lines().iter().take_while(is_context).count();
        let after = hunk.lines().iter().rev().take_while(is_context).count();
        [hunk.old_range(), hunk.new_range()].map(|range| {
            // A unified diff counts from 1, and places an empty range after the line that it names.
            let first = start + range.start() - usize::from(!range.is_empty());
            first + before..first + range.len() - after
        })
    });
    edits.collect()
}

fn digest(file: &PathBuf) -> Option<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(fs::File::open(file).ok()?).ok()?;
    Some(hasher.finalize())
}

/// By its BOM, else as UTF-8, else as Latin-1. None for a file that is too large, or no text.
fn text(file: &PathBuf) -> Option<String> {
    let is_small = fs::metadata(file).ok()?.len() <= LARGEST_TEXT_BYTES;
    let bytes = is_small.then(|| fs::read(file))?.ok()?;
    Some(crate::project::decode_leniently(&bytes).into_owned()).filter(|it| !it.contains('\0'))
}

fn text_edits(texts: [String; 2]) -> Vec<(usize, Vec<String>)> {
    let lines = texts.each_ref().map(|it| Vec::from_iter(it.lines()));
    let edits = align(lines.clone(), 0)
        .into_iter()
        .take(MOST_EDITS_PER_RESOURCE);
    let with_words = edits.map(|edit| {
        let changed = lines
            .iter()
            .zip(&edit)
            .flat_map(|(all, range)| &all[range.clone()]);
        let mut seen = BTreeSet::new();
        let words = changed.flat_map(|line| words_of(line));
        let words = words.filter(|word| word.len() <= LONGEST_WORD && seen.insert(*word));
        let words = words.take(MOST_SUGGESTIONS).map(str::to_owned);
        (edit[0].start + 1, words.collect())
    });
    with_words.collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_changed_row_gives_its_words_whatever_its_line_ends() {
        let ours = "AT,EUR\r\nBG,EUR # since 2026\r\nCH,CHF\r\nrate.north-east=0.25\r\n";
        let edits = text_edits([ours, "AT,EUR\nBG,BGN\nCH,CHF\n"].map(str::to_owned));
        let edits = Vec::from_iter(
            edits
                .iter()
                .map(|(line, words)| format!("{line}: {}", words.join(" "))),
        );
        assert_eq!(
            edits,
            ["2: BG EUR since 2026 BGN", "4: rate.north-east 0.25"]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_edits_turn_one_list_into_the_other(
            ours in prop::collection::vec("[abc]?", 0..12),
            theirs in prop::collection::vec("[abc]?", 0..12),
            context in 0..3_usize,
        ) {
            let lists = [&ours, &theirs].map(|it| Vec::from_iter(it.iter().map(String::as_str)));
            let mut edited = ours.clone();
            for [here, there] in align(lists, context).into_iter().rev() {
                edited.splice(here, theirs[there].iter().cloned());
            }
            prop_assert_eq!(edited, theirs);
        }
    }
}
