//! Finds the mutants that `--mutant` names, whichever operators they came from.

use std::collections::BTreeSet;

use anyhow::Result;

use super::targets::catalog_of;
use super::{Context, Settings};
use crate::events::Events;
use crate::failure::Failure;
use crate::mutants::{Mutant, OperatorSet};
use crate::patterns::Patterns;

const AMBIGUOUS_IDS_SHOWN: usize = 8;

/// Settings that aim at just these mutants, by their whole ids.
pub fn narrowed_settings(context: Context) -> Result<Settings> {
    let prefixes = &context.settings.scope.mutants;
    // The catalogs of the run itself will give the warnings that matter.
    let unheard = Events::new(|_| ());
    let mut candidates: Vec<Mutant> = Vec::new();
    for module in &context.project.modules {
        let catalog = catalog_of(module, &OperatorSet::all(), &|_| true, &unheard)?;
        let is_named = |it: &&Mutant| prefixes.iter().any(|prefix| it.id.starts_with(prefix));
        candidates.extend(catalog.mutants().iter().filter(is_named).cloned());
    }
    let named = prefixes.iter().map(|prefix| only_one(prefix, &candidates));
    let named = named.collect::<Result<Vec<_>>>()?;

    let classes: BTreeSet<_> = named.iter().map(|it| globset::escape(&it.class)).collect();
    let mut settings = context.settings.clone();
    settings.operators = OperatorSet::of(named.iter().map(|it| it.operator));
    settings.scope.mutants = named.iter().map(|it| it.id.clone()).collect();
    settings.scope.classes = Patterns::parse("--mutant", &Vec::from_iter(classes))?;
    settings.scope.excluded_classes = Patterns::default();
    Ok(settings)
}

fn only_one<'a>(prefix: &str, candidates: &'a [Mutant]) -> Result<&'a Mutant> {
    let mut found: Vec<_> = (candidates.iter())
        .filter(|it| it.id.starts_with(prefix))
        .collect();
    // Two modules may hold the same class.
    found.sort_by_key(|it| &it.id);
    found.dedup_by_key(|it| &it.id);
    match found[..] {
        [one] => Ok(one),
        [] => Err(Failure::usage(
            format!("no mutant has the id {prefix:.80}"),
            "Its method may have changed. `caseharden mutate --list` shows the present ids.",
        )),
        _ => {
            let ids = found.iter().take(AMBIGUOUS_IDS_SHOWN).map(|it| &*it.id);
            Err(Failure::usage(
                format!("{} ids start with {prefix}", found.len()),
                format!("Type more of it: {}.", ids.collect::<Vec<_>>().join(", ")),
            ))
        }
    }
}
