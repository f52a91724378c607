//! `reach.json`: which tests cover which mutant.
//!
//! A large project has millions of such pairs. Neighbouring mutants mostly share their tests, and
//! the tests of a class stand together, so each distinct group is kept once, as ranges.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{MutantEntry, Report, json};

pub const REACH_FILE: &str = "reach.json";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reach {
    pub modules: Vec<ModuleReach>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModuleReach {
    pub module: String,
    /// Of its sources, as Java names it.
    pub encoding: String,
    pub tests: Vec<ReachTest>,
    /// Each is a list of first and last indexes into `tests`.
    groups: Vec<Vec<(u32, u32)>>,
    /// By id, an index into `groups`.
    mutants: BTreeMap<String, usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReachTest {
    pub class: String,
    pub method: String,
    pub pit_name: String,
    pub warm_seconds: f64,
}

impl Reach {
    pub fn to_json(&self) -> Result<Vec<u8>> {
        json::to_bytes(self, 0)
    }

    /// A folder may hold a report alone, which then has no reach.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(REACH_FILE);
        match path.exists() {
            true => json::parse(&json::read_text(&path)?, &path),
            false => Ok(Self::default()),
        }
    }

    /// Of the shards' reports, which hold theirs.
    pub(super) fn merged(shards: &[Report]) -> Self {
        let mut modules: Vec<ModuleReach> = Vec::new();
        for part in shards.iter().flat_map(|it| &it.reach.modules) {
            match modules.iter_mut().find(|it| it.module == part.module) {
                Some(whole) => whole.take_in(part),
                None => modules.push(part.clone()),
            }
        }
        Self { modules }
    }

    pub fn module_of(&self, mutant: &MutantEntry) -> Option<&ModuleReach> {
        self.modules.iter().find(|it| it.module == mutant.module)
    }

    pub fn tests_covering(&self, mutant: &MutantEntry) -> Vec<&ReachTest> {
        let module = self.module_of(mutant).into_iter();
        let tests = module.flat_map(|it| it.covering(&mutant.id).map(|index| &it.tests[index]));
        tests.collect()
    }
}

impl ModuleReach {
    /// `covering` gives each mutant's id with the indexes of its tests.
    pub fn new<'a>(
        module: &str,
        encoding: &str,
        tests: Vec<ReachTest>,
        covering: impl Iterator<Item = (&'a str, &'a [usize])>,
    ) -> Self {
        let (mut groups, mut numbers, mut mutants) = (Vec::new(), HashMap::new(), BTreeMap::new());
        for (id, indexes) in covering {
            let number = *numbers.entry(indexes).or_insert_with(|| {
                groups.push(ranges(indexes).collect());
                groups.len() - 1
            });
            mutants.insert(id.to_owned(), number);
        }
        Self {
            module: module.to_owned(),
            encoding: encoding.to_owned(),
            tests,
            groups,
            mutants,
        }
    }

    /// Adds the tests of a module that depends on this one, as far as they cover any of its mutants.
    /// `covering` is as for [`Self::new`], with indexes that `test` takes.
    pub fn add_tests_of_another_module(
        &mut self,
        covering: &[(&str, &[usize])],
        test: impl Fn(usize) -> ReachTest,
    ) {
        let used = BTreeSet::from_iter(covering.iter().flat_map(|(_, tests)| *tests));
        let renumbered = BTreeMap::from_iter(used.iter().copied().zip(self.tests.len()..));
        self.tests
            .extend(used.into_iter().map(|index| test(*index)));
        let mut numbers = HashMap::new();
        for (id, indexes) in covering.iter().filter(|(_, tests)| !tests.is_empty()) {
            let earlier = self.mutants.get(*id).copied();
            let number = *numbers.entry((earlier, indexes)).or_insert_with(|| {
                let mut group = earlier.map_or_else(Vec::new, |it| self.groups[it].clone());
                group.extend(ranges(&Vec::from_iter(
                    indexes.iter().map(|it| renumbered[it]),
                )));
                self.groups.push(group);
                self.groups.len() - 1
            });
            self.mutants.insert((*id).to_owned(), number);
        }
    }

    /// Adds another part's mutants, and those of its tests that are new.
    fn take_in(&mut self, part: &Self) {
        let key = |it: &ReachTest| (it.class.clone(), it.pit_name.clone());
        let mut known = BTreeMap::from_iter(self.tests.iter().map(key).zip(0..));
        let mut index_of = |test: &ReachTest| {
            *known.entry(key(test)).or_insert_with(|| {
                self.tests.push(test.clone());
                self.tests.len() - 1
            })
        };
        let indexes = Vec::from_iter(part.tests.iter().map(&mut index_of));
        let mut groups = BTreeMap::new();
        for (id, group) in &part.mutants {
            let group = *groups.entry(group).or_insert_with(|| {
                let tests = Vec::from_iter(part.covering(id).map(|it| indexes[it]));
                self.groups.push(ranges(&tests).collect());
                self.groups.len() - 1
            });
            self.mutants.insert(id.clone(), group);
        }
    }

    /// Indexes into `tests`. They are valid even if the file was damaged.
    pub fn covering(&self, id: &str) -> impl Iterator<Item = usize> + use<'_> {
        let group = self.mutants.get(id).and_then(|it| self.groups.get(*it));
        let count = self.tests.len();
        let ranges = group.into_iter().flatten();
        ranges
            .flat_map(move |&(first, last)| first as usize..count.min(last as usize + 1))
            .take(count)
    }
}

fn ranges(indexes: &[usize]) -> impl Iterator<Item = (u32, u32)> {
    let runs = indexes.chunk_by(|one, next| one + 1 == *next);
    runs.map(|run| (run[0] as u32, run[run.len() - 1] as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_groups_are_kept_once_as_ranges() {
        let test = ReachTest {
            class: String::new(),
            method: String::new(),
            pit_name: String::new(),
            warm_seconds: 0.0,
        };
        let covering: [(_, &[usize]); 3] = [("a", &[0, 1, 2, 5]), ("b", &[]), ("c", &[0, 1, 2, 5])];
        let reach = ModuleReach::new("m", "UTF-8", vec![test; 6], covering.into_iter());
        assert_eq!(reach.groups, [vec![(0, 2), (5, 5)], vec![]]);
        for (id, tests) in covering {
            assert_eq!(reach.covering(id).collect::<Vec<_>>(), tests);
        }
    }
}
