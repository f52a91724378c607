//! DSpot's ways of choosing which of a round's sketches get a trial.

use std::collections::BTreeSet;

use rand::seq::SliceRandom;

use super::Distributor;
use crate::values::Chance;

/// Amplifiers edit at random, so it takes this many draws for each place to find most of their edits.
pub const DRAWS_PER_PLACE: usize = 4;

/// At most `cap` of the sketches, which come in one group for each amplifier.
pub fn distribute<S>(
    distributor: Distributor,
    mut groups: Vec<Vec<S>>,
    cap: usize,
    text_of: impl Fn(&S) -> String,
    chance: &mut Chance,
) -> Vec<S> {
    groups.iter_mut().for_each(|group| group.shuffle(chance));
    let mut chosen: Vec<S> = match distributor {
        Distributor::FairShare | Distributor::Aim => {
            let turns = groups
                .into_iter()
                .flat_map(|group| group.into_iter().enumerate());
            let mut turns: Vec<(usize, S)> = turns.collect();
            turns.sort_by_key(|(turn, _)| *turn);
            turns.into_iter().map(|(_, sketch)| sketch).collect()
        }
        Distributor::Random | Distributor::TextualDistance => {
            let mut all: Vec<S> = groups.into_iter().flatten().collect();
            all.shuffle(chance);
            all
        }
    };
    if distributor == Distributor::TextualDistance && chosen.len() > cap {
        let texts: Vec<String> = chosen.iter().map(text_of).collect();
        let mut is_kept = farthest_apart(&texts, cap).into_iter();
        chosen.retain(|_| is_kept.next() == Some(true));
    }
    chosen.truncate(cap);
    chosen
}

/// Marks `count` texts, each in turn the one that is least like any marked before it.
fn farthest_apart(texts: &[String], count: usize) -> Vec<bool> {
    let pieces: Vec<BTreeSet<&[u8]>> = texts
        .iter()
        .map(|it| it.as_bytes().windows(3).collect())
        .collect();
    let mut distances = vec![usize::MAX; texts.len()];
    let mut is_marked = vec![false; texts.len()];
    for _ in 0..count {
        let open = (0..texts.len()).filter(|at| !is_marked[*at]);
        let Some(next) = open.max_by_key(|at| distances[*at]) else {
            break;
        };
        is_marked[next] = true;
        for (distance, other) in distances.iter_mut().zip(&pieces) {
            *distance = other
                .symmetric_difference(&pieces[next])
                .take(*distance)
                .count();
        }
    }
    is_marked
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    fn chosen(distributor: Distributor, groups: &[&[&str]], cap: usize, seed: u64) -> Vec<String> {
        let groups = groups
            .iter()
            .map(|it| it.iter().map(|it| it.to_string()).collect());
        let chance = &mut Chance::seed_from_u64(seed);
        let mut chosen = distribute(distributor, groups.collect(), cap, String::clone, chance);
        chosen.sort();
        chosen
    }

    #[test]
    fn a_fair_share_passes_on_what_a_small_group_leaves() {
        let groups: [&[&str]; 3] = [&["a"; 9], &["b"], &["c"; 9]];
        assert_eq!(
            chosen(Distributor::FairShare, &groups, 7, 1).concat(),
            "aaabccc"
        );
    }

    #[test]
    fn random_draws_follow_the_seed_and_never_repeat_a_sketch() {
        let groups: [&[&str]; 2] = [&["a", "b", "c", "d"], &["e", "f", "g", "h"]];
        let drawn = |seed| chosen(Distributor::Random, &groups, 4, seed);
        assert_eq!(drawn(1), drawn(1));
        assert!((2..9).any(|seed| drawn(seed) != drawn(1)));
        assert!(drawn(1).windows(2).all(|pair| pair[0] != pair[1]));
    }

    #[test]
    fn textual_distance_takes_one_of_each_family() {
        let texts = ["add(1)", "add(2)", "add(3)", "remove(null)", "clear()"];
        for seed in 0..8 {
            let chosen = chosen(Distributor::TextualDistance, &[&texts], 3, seed);
            assert_eq!(chosen[1..], ["clear()", "remove(null)"]);
        }
    }
}
