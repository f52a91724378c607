//! Which assertion library a class uses, and how it calls it.

use std::collections::BTreeMap;

use super::names::Names;
use crate::sketch::{Framework, HostClass, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Library {
    Hamcrest,
    Truth,
    AssertJ,
    JUnit,
}

pub struct Dialect<'a> {
    pub library: Library,
    pub framework: Framework,
    pub release: u32,
    has_assert_throws: bool,
    habits: Vec<Habit<'a>>,
}

struct Habit<'a> {
    owner: &'a str,
    method: &'a str,
    qualified: bool,
    count: usize,
}

impl Habit<'_> {
    fn library(&self) -> Library {
        match self.owner {
            owner if owner.starts_with("org.assertj.") => Library::AssertJ,
            owner if owner.starts_with("com.google.") => Library::Truth,
            _ if self.method == "assertThat" => Library::Hamcrest,
            _ => Library::JUnit,
        }
    }
}

impl<'a> Dialect<'a> {
    /// A class without assertions of its own follows the one whose tests it inherits.
    pub fn of(target: &'a HostClass, inherited: &'a HostClass, release: u32) -> Self {
        let model = if target.habits.is_empty() {
            inherited
        } else {
            target
        };
        let habits: Vec<Habit> = (model.habits.iter())
            .filter_map(|(key, count)| {
                let (owner, method) = key.trim_start_matches('.').split_once('#')?;
                Some(Habit {
                    owner,
                    method,
                    qualified: key.starts_with('.'),
                    count: *count,
                })
            })
            .collect();
        let mut totals = BTreeMap::new();
        for habit in &habits {
            *totals.entry(habit.library()).or_insert(0) += habit.count;
        }
        let commonest = totals.into_iter().max_by_key(|(_, count)| *count);
        Self {
            library: commonest.map_or(Library::JUnit, |(library, _)| library),
            framework: target.framework,
            release,
            has_assert_throws: target.has_assert_throws,
            habits,
        }
    }

    pub fn has_lambdas(&self) -> bool {
        self.release >= 8
    }

    pub fn can_assert_throws(&self) -> bool {
        self.has_assert_throws && self.has_lambdas() && self.framework != Framework::Junit3
    }

    pub fn count(&self, method: &str) -> usize {
        (self.habits.iter())
            .filter(|it| it.method == method)
            .map(|it| it.count)
            .sum()
    }

    /// A static method of a library, written as the class would write it.
    pub fn entry(&self, library: Library, method: &str, names: &mut Names) -> String {
        if library == Library::JUnit && self.framework == Framework::Junit3 {
            return method.to_owned();
        }
        let of_library = || self.habits.iter().filter(|it| it.library() == library);
        let usual = of_library().max_by_key(|it| it.count);
        let same = of_library()
            .filter(|it| it.method == method)
            .max_by_key(|it| it.count);
        let owner = same.map_or_else(|| self.usual_owner(library, usual), |it| it.owner);
        match same.or(usual).is_some_and(|it| it.qualified) {
            true => format!("{}.{method}", names.of(&Type::new(owner))),
            false if same.is_some() && names.is_known(method) => method.to_owned(),
            false => names.member(owner, method),
        }
    }

    fn usual_owner(&self, library: Library, usual: Option<&Habit<'a>>) -> &'a str {
        const JUPITER: &str = "org.junit.jupiter.api.Assertions";
        const JUNIT4: &str = "org.junit.Assert";
        match library {
            Library::AssertJ => "org.assertj.core.api.Assertions",
            Library::Truth => "com.google.common.truth.Truth",
            Library::Hamcrest => "org.hamcrest.MatcherAssert",
            Library::JUnit if usual.is_some_and(|it| it.owner == JUPITER) => JUPITER,
            Library::JUnit if self.framework == Framework::Jupiter => JUPITER,
            Library::JUnit => JUNIT4,
        }
    }
}
