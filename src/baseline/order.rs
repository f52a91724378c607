//! The order in which tests are tried on a mutant: the likeliest killer for its cost first.
//!
//! It rests on counts alone, never on a clock, so that every run names the same killer.

use std::collections::BTreeMap;

use super::suite::Suite;

/// What starting a test costs, in units of fuel, without and with its framework.
const BYPASS_COST: u64 = 500;
const FRAMEWORK_COST: u64 = 50_000;
/// A test of the mutated class is taken to be this many times likelier to kill.
const NAMESAKE_ODDS: u64 = 30;
const GROWTH: usize = 3;
const LARGEST_BATCH: usize = 512;

/// `tests` are in the suite's order. `killers` killed this mutant's neighbours, the latest last.
pub fn likeliest_first(
    suite: &Suite,
    tests: &[usize],
    mutated_class: &str,
    killers: &[usize],
) -> Vec<usize> {
    let mut previous = None;
    let mut row = 0;
    // Tests come class by class, so one comparison of names serves many.
    let mut odds_by_class = ("", 1);
    let mut ranked: Vec<_> = (tests.iter().copied())
        .map(|index| {
            let test = &suite.tests[index];
            // The rows of one method are much alike, so each is worth less than the one before.
            let method = Some(test.first_row);
            row = if method == previous { row + 1 } else { 1 };
            previous = method;

            let start = if test.bypass {
                BYPASS_COST
            } else {
                FRAMEWORK_COST
            };
            if odds_by_class.0 != test.class {
                let is_namesake = is_namesake(&test.class, mutated_class);
                odds_by_class = (&test.class, if is_namesake { NAMESAKE_ODDS } else { 1 });
            }
            let odds = odds_by_class.1;
            let price = (start + test.fuel).saturating_mul(row) / odds;
            let recency = killers.iter().rposition(|&killer| killer == index);
            (std::cmp::Reverse(recency), price, index)
        })
        .collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, _, index)| index).collect()
}

/// Most mutants die on the first few tests, and the rest need them all. So batches grow. Within
/// one, tests return to the suite's order, which lets those of a class share their set-up.
///
/// Rows may hand objects on to each other, so after the first batch a method's rows stay together.
pub fn batches(suite: &Suite, likeliest_first: &[usize]) -> Vec<Vec<usize>> {
    let method = |index: usize| suite.tests[index].first_row;
    let mut rows: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for &index in likeliest_first {
        rows.entry(method(index)).or_default().push(index);
    }
    let Some((&first, rest)) = likeliest_first.split_first() else {
        return Vec::new();
    };
    let mut batches = vec![vec![first]];
    let (mut batch, mut size) = (Vec::new(), GROWTH);
    for &index in rest {
        batch.extend(rows.remove(&method(index)).unwrap_or_default());
        if batch.len() >= size {
            batches.push(std::mem::take(&mut batch));
            size = (size * GROWTH).min(LARGEST_BATCH);
        }
    }
    batches.extend((!batch.is_empty()).then_some(batch));
    for batch in &mut batches {
        batch.sort_by_key(|&index| (!suite.tests[index].bypass, index));
    }
    batches
}

/// Whether this is the test class of that class, such as `CartTest` or `TestCart` for `Cart`.
pub fn is_namesake(test_class: &str, mutated_class: &str) -> bool {
    let test = outermost_simple_name(test_class);
    let mutated = outermost_simple_name(mutated_class);
    let affix = (test.strip_prefix(mutated)).or_else(|| test.strip_suffix(mutated));
    affix.is_some_and(|affix| {
        ["Test", "Tests", "TestCase", "Spec", "GeneratedTest"].contains(&affix)
    })
}

fn outermost_simple_name(class: &str) -> &str {
    let simple = class.rsplit('.').next().unwrap_or(class);
    simple.split('$').next().unwrap_or(simple)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_namesake_is_named_after_the_outermost_class() {
        assert!(is_namesake("a.MoneyTest$Rounding", "a.Money"));
        assert!(is_namesake("b.TestMoney", "a.Money$Builder"));
        assert!(!is_namesake("a.MoneyFormatTest", "a.Money"));
        assert!(!is_namesake("a.TestBigMoney", "a.Money"));
    }
}
