//! Which libraries a class asserts and verifies with, and how it calls them.

use std::collections::BTreeMap;

use super::names::Names;
use crate::sketch::{Framework, HostClass, Type};

const JUNIT4: &str = "org.junit.Assert";
const JUPITER: &str = "org.junit.jupiter.api.Assertions";
const TESTNG: &str = "org.testng.Assert";
const MATCHERS: &str = "org.hamcrest.Matchers";
const MOCKITO: &str = "org.mockito.Mockito";

/// Of equally common ones, the later is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Library {
    /// Hamcrest's `is`, `equalTo` and the like.
    Matchers,
    Mockito,
    Hamcrest,
    Truth,
    AssertJ,
    TestNg,
    JUnit,
}

pub struct Dialect<'a> {
    /// What it asserts with.
    pub library: Library,
    pub framework: Framework,
    pub release: u32,
    pub exception_rule: Option<&'a str>,
    has_assert_throws: bool,
    habits: Vec<Habit<'a>>,
}

struct Habit<'a> {
    owner: &'a str,
    method: &'a str,
    qualified: bool,
    count: usize,
}

impl<'a> Habit<'a> {
    fn all_of(class: &'a HostClass) -> Vec<Self> {
        let read = |(key, count): (&'a String, &usize)| {
            let (owner, method) = key.trim_start_matches('.').split_once('#')?;
            Some(Self {
                owner,
                method,
                qualified: key.starts_with('.'),
                count: *count,
            })
        };
        class.habits.iter().filter_map(read).collect()
    }

    /// None for a habit that is no call of a library's entry point.
    fn library(&self) -> Option<Library> {
        Some(match self.owner {
            _ if ["expected", "expect", "isEqualByComparingTo"].contains(&self.method) => {
                return None;
            }
            owner if owner.starts_with("org.mockito.") => Library::Mockito,
            owner if owner.starts_with("org.assertj.") => Library::AssertJ,
            owner if owner.starts_with("com.google.") => Library::Truth,
            _ if self.method == "assertThat" => Library::Hamcrest,
            owner if owner.starts_with("org.hamcrest.") => Library::Matchers,
            TESTNG => Library::TestNg,
            _ => Library::JUnit,
        })
    }

    /// A class may well fail, or expect exceptions, with another library than it compares with.
    fn compares(&self) -> bool {
        self.library() >= Some(Library::Hamcrest)
            && !["fail", "assertThrows", "expectThrows", "assertAll"].contains(&self.method)
    }
}

impl<'a> Dialect<'a> {
    /// A class without assertions of its own follows the one whose tests it inherits.
    pub fn of(
        target: &'a HostClass,
        inherited: &'a HostClass,
        framework: Framework,
        release: u32,
    ) -> Self {
        let mut habits = Habit::all_of(target);
        if !habits.iter().any(Habit::compares) && target.class != inherited.class {
            habits.extend(Habit::all_of(inherited));
        }
        let mut totals = BTreeMap::new();
        for habit in habits.iter().filter(|it| it.compares()) {
            *totals.entry(habit.library()).or_insert(0) += habit.count;
        }
        let commonest = totals.into_iter().max_by_key(|(_, count)| *count);
        Self {
            library: (commonest.and_then(|(library, _)| library)).unwrap_or(own_library(framework)),
            framework,
            release,
            exception_rule: target.exception_rule.as_deref(),
            has_assert_throws: target.has_assert_throws,
            habits,
        }
    }

    /// The framework's own assertions, for what the class's library cannot say.
    pub fn plain_library(&self) -> Library {
        match self.library {
            Library::JUnit | Library::TestNg => self.library,
            _ => own_library(self.framework),
        }
    }

    /// The library that has `assertThrows`, if the class can call it.
    pub fn throwing_library(&self) -> Option<Library> {
        let has_one = match self.framework {
            Framework::Junit3 => false,
            Framework::Jupiter => true,
            Framework::Junit4 | Framework::Testng => self.has_assert_throws,
        };
        (has_one && self.has_lambdas()).then(|| own_library(self.framework))
    }

    pub fn has_lambdas(&self) -> bool {
        self.release >= 8
    }

    /// Elsewhere, a primitive against its box fits two overloads of `assertEquals`.
    pub fn compares_primitives_with_boxes(&self) -> bool {
        self.owner(self.plain_library(), "assertEquals") == JUPITER
    }

    /// How often the class calls a method of a library.
    pub fn count(&self, library: Library, method: &str) -> usize {
        let calls = self.of_library(library).filter(|it| it.method == method);
        calls.map(|it| it.count).sum()
    }

    /// How often it has a habit of any library, or of none.
    pub fn count_any(&self, methods: &[&str]) -> usize {
        let habits = self.habits.iter().filter(|it| methods.contains(&it.method));
        habits.map(|it| it.count).sum()
    }

    fn of_library(&self, library: Library) -> impl Iterator<Item = &Habit<'a>> {
        (self.habits.iter()).filter(move |it| it.library() == Some(library))
    }

    /// The commonest way in which the class calls this method, or with None any, of a library.
    fn usual(&self, library: Library, method: Option<&str>) -> Option<&Habit<'a>> {
        (self.of_library(library))
            .filter(|it| method.is_none_or(|method| it.method == method))
            .max_by_key(|it| it.count)
    }

    /// A static method of a library, written as the class would write it.
    pub fn entry(&self, library: Library, method: &str, names: &mut Names) -> String {
        let same = self.usual(library, Some(method));
        let usual = same.or_else(|| self.usual(library, None));
        let is_inherited = (library == Library::JUnit && self.framework == Framework::Junit3)
            || usual.is_some_and(|it| it.owner.ends_with(".WithAssertions"));
        let owner = self.owner(library, method);
        match usual.is_some_and(|it| it.qualified) {
            _ if is_inherited => method.to_owned(),
            true => format!("{}.{method}", names.of(&Type::new(owner))),
            false if same.is_some() && names.is_known(method) => method.to_owned(),
            false => names.member(owner, method),
        }
    }

    /// The class through which to call a method of a library.
    pub fn owner(&self, library: Library, method: &str) -> &'a str {
        if let Some(same) = self.usual(library, Some(method)) {
            return same.owner;
        }
        let usual = self.usual(library, None);
        let usual_owner = usual.map_or("", |it| it.owner);
        match library {
            Library::AssertJ if method.starts_with("then") => "org.assertj.core.api.BDDAssertions",
            Library::AssertJ => "org.assertj.core.api.Assertions",
            Library::Truth => "com.google.common.truth.Truth",
            Library::Hamcrest => "org.hamcrest.MatcherAssert",
            // Hamcrest's other classes make one kind of matcher each.
            Library::Matchers if self.habits.iter().any(|it| it.owner == MATCHERS) => MATCHERS,
            Library::Matchers => "org.hamcrest.CoreMatchers",
            Library::Mockito if method == "then" => "org.mockito.BDDMockito",
            // `Mockito` inherits the matchers, which spares a class that names it a second name.
            Library::Mockito if is_matcher(method) && !usual.is_some_and(|it| it.qualified) => {
                "org.mockito.ArgumentMatchers"
            }
            Library::Mockito => MOCKITO,
            Library::TestNg => TESTNG,
            Library::JUnit if usual_owner == JUPITER => JUPITER,
            Library::JUnit if usual_owner == "org.testng.AssertJUnit" => usual_owner,
            Library::JUnit if self.framework == Framework::Jupiter => JUPITER,
            Library::JUnit => JUNIT4,
        }
    }
}

fn own_library(framework: Framework) -> Library {
    match framework {
        Framework::Testng => Library::TestNg,
        _ => Library::JUnit,
    }
}

fn is_matcher(method: &str) -> bool {
    method.starts_with("any") || ["eq", "isNull"].contains(&method)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_matcher_comes_from_a_class_that_has_it() {
        let owner_beside = |habit: &str| {
            let class = HostClass {
                habits: BTreeMap::from([(habit.to_owned(), 1)]),
                ..HostClass::default()
            };
            let dialect = Dialect::of(&class, &class, Framework::Jupiter, 8);
            dialect.owner(Library::Matchers, "nullValue").to_owned()
        };
        assert_eq!(owner_beside("org.hamcrest.Matchers#is"), MATCHERS);
        assert_eq!(
            owner_beside("org.hamcrest.core.Is#is"),
            "org.hamcrest.CoreMatchers"
        );
    }
}
