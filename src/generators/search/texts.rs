//! The edits that get one text to match another: what the code compared it with, or one that the sketch has elsewhere.

use rand::Rng;
use rand::seq::IndexedRandom;

use crate::sketch::{Literal, Op, Sketch, Step};
use crate::values::{Variation, tokens};

const LONGEST: usize = 200;
const LONGEST_AFFIX: usize = 2;

fn values(sketch: &Sketch) -> impl Iterator<Item = (usize, &Literal)> {
    (0..sketch.last()).filter_map(|at| match &sketch.steps[at].op {
        Op::Value { literal } if !sketch.names_a_place(at) => Some((at, literal)),
        _ => None,
    })
}

fn with(sketch: &Sketch, at: usize, literal: Literal) -> Option<Sketch> {
    let is_short = !matches!(&literal, Literal::String(text) if text.len() > LONGEST);
    is_short.then(|| sketch.replacing(at, Step::value(literal, sketch.steps[at].ty.clone())))
}

/// Where one side of a comparison stands in an input, with the other side in its place.
pub fn substituted(
    sketch: &Sketch,
    compared: &[(String, String)],
    variation: &mut Variation,
) -> Option<Sketch> {
    let (one, other) = compared.choose(variation.chance)?;
    let mut options = Vec::new();
    for (at, literal) in values(sketch) {
        for (seen, wanted) in [(one, other), (other, one)] {
            let new = match literal {
                Literal::String(text) if text.eq_ignore_ascii_case(seen) => {
                    Some(Literal::String(wanted.clone()))
                }
                Literal::String(text) if !seen.is_empty() && text.contains(seen) => {
                    // The code may have asked whether it starts or ends with the other, or holds it.
                    let new = [
                        wanted.clone(),
                        format!("{wanted}{seen}"),
                        format!("{seen}{wanted}"),
                    ];
                    Some(Literal::String(text.replacen(
                        seen,
                        new.choose(variation.chance)?,
                        1,
                    )))
                }
                number if number.integer().is_some() && number.integer() == seen.parse().ok() => {
                    wanted.parse().ok().and_then(|it| number.with_integer(it))
                }
                _ => None,
            };
            let new = match new {
                Some(Literal::String(text))
                    if text == *wanted && variation.chance.random_ratio(1, 3) =>
                {
                    let both = [format!("{wanted}{seen}"), format!("{seen}{wanted}")];
                    both.choose(variation.chance).cloned().map(Literal::String)
                }
                new => new,
            };
            options.extend(new.map(|it| (at, it)));
        }
    }
    let (at, new) = options.choose(variation.chance)?.clone();
    with(sketch, at, new)
}

/// With one text made from another of the sketch, as a name that is declared in one call and used in the next.
pub fn borrowed(sketch: &Sketch, variation: &mut Variation) -> Option<Sketch> {
    let texts =
        Vec::from_iter(values(sketch).filter_map(|(at, _)| Some((at, sketch.steps[at].text()?))));
    let mut two = texts.choose_multiple(variation.chance, 2);
    let ((at, old), (_, lent)) = (two.next()?, two.next()?);
    let known = variation.near.texts.iter().chain(&variation.far.texts);
    let is_an_affix = |it: &&String| {
        (1..=LONGEST_AFFIX).contains(&it.len()) && !it.contains(char::is_alphanumeric)
    };
    let affixes = Vec::from_iter(known.filter(is_an_affix));
    let affix = affixes
        .choose(variation.chance)
        .map_or("", |it| it.as_str());
    let letters = Vec::from_iter(old.chars());
    let mut words = tokens(&letters);
    words.retain(|it| letters[it.start].is_alphanumeric());
    let new = match (
        variation.chance.random_range(0..6),
        words.choose(variation.chance),
    ) {
        (0 | 1, Some(word)) => {
            let (before, after) = (&letters[..word.start], &letters[word.end..]);
            String::from_iter(
                before
                    .iter()
                    .copied()
                    .chain(lent.chars())
                    .chain(after.iter().copied()),
            )
        }
        (2, _) => format!("{affix}{lent}"),
        (3, _) => format!("{old}{affix}{lent}"),
        (4, _) => format!("{old}{lent}"),
        _ => (*lent).to_owned(),
    };
    with(sketch, *at, Literal::String(new))
}
