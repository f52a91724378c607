//! The tests that a change to test sources or resources may have made stronger or weaker.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::lines::{Edit, words};
use super::{Change, is_below, lines_of};
use crate::baseline::{Baseline, Test};
use crate::bytecode::ClassFile;
use crate::bytecode::package_of;
use crate::bytecode::simple_name;
use crate::mutants::Mutant;
use crate::project::Project;

/// On a removed line, these suggest that a test or some of its rows are gone.
const SIGNS_OF_A_TEST: [&str; 3] = ["@", "void ", "fun "];
const SIGNS_OF_DISABLING: [&str; 2] = ["@Disabled", "@Ignore"];

/// It spans the project, since one module's tests may use another's helpers.
#[derive(Default)]
pub struct ChangedTests {
    /// The constants of every compiled test class, among which are the classes that it uses.
    constants: BTreeMap<String, String>,
    edited: Vec<EditedFile>,
    /// Classes that name a changed resource.
    readers: BTreeSet<String>,
    /// The words of the files that have lost a test. What it reached can no longer be measured, so
    /// the classes that they name stand in for that.
    names_in_lost_tests: BTreeSet<String>,
    /// For each file, the names that it calls less often than it did, and all its words.
    lost_calls: Vec<(BTreeSet<String>, BTreeSet<String>)>,
}

struct EditedFile {
    touched: BTreeSet<u32>,
    has_lost_a_test: bool,
    classes: Vec<String>,
    /// Each with its class, its name and its lines.
    methods: Vec<(String, String, RangeInclusive<u32>)>,
}

impl ChangedTests {
    pub fn of(change: &Change, project: &Project) -> Self {
        let mut changed = Self::default();
        let mut edited: BTreeMap<(String, String), EditedFile> = BTreeMap::new();
        let mut resources = Vec::new();
        for module in &project.modules {
            for (path, edit) in &change.sources {
                if is_below(path, &module.test_sources) {
                    changed.note_losses(path, edit);
                }
            }
            let is_resource = |path: &&PathBuf| is_copied_to(path, &module.test_classes);
            resources.extend(change.other_files.iter().filter(is_resource));

            for (class, constants) in module.test_classes.iter().flat_map(|it| classes_below(it)) {
                let name = class.binary_name();
                let outermost = simple_name(&name).split('$').next().unwrap_or_default();
                let file = (class.source_file.as_deref())
                    .map_or_else(|| format!("{outermost}.java"), str::to_owned);
                if let Some(edit) = change.edit_of(&name, &file, &module.test_sources) {
                    let package = package_of(&name);
                    let key = (module.name.clone(), format!("{package}/{file}"));
                    edited
                        .entry(key)
                        .or_insert_with(|| EditedFile::new(edit))
                        .add(&class, edit);
                }
                changed.constants.insert(name, constants);
            }
        }
        changed.edited = edited.into_values().collect();
        for name in resources
            .iter()
            .filter_map(|path| path.file_name()?.to_str())
        {
            let readers = changed.constants.iter().filter(|(_, it)| it.contains(name));
            changed
                .readers
                .extend(readers.map(|(class, _)| class.clone()));
        }
        changed
    }

    fn note_losses(&mut self, path: &Path, edit: &Edit) {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let namesake = stem.trim_end_matches("Tests").trim_end_matches("Test");
        let names = words(&edit.old_code).chain([namesake]).map(str::to_owned);
        if has_lost_a_test(edit) {
            self.names_in_lost_tests.extend(names);
            return;
        }
        let mut balance: BTreeMap<&str, i64> = BTreeMap::new();
        for (lines, change) in [(&edit.removed, -1), (&edit.added, 1)] {
            for word in lines.iter().flat_map(|line| words(line)) {
                *balance.entry(word).or_default() += change;
            }
        }
        let lost = balance.into_iter().filter(|(_, change)| *change < 0);
        (self.lost_calls).push((
            lost.map(|(word, _)| word.to_owned()).collect(),
            names.collect(),
        ));
    }

    /// Whether a test or a call that is gone may have covered the mutant.
    pub fn may_have_lost(&self, mutant: &Mutant) -> bool {
        let class = simple_name(mutant.outermost_class());
        let called = if mutant.method == "<init>" {
            class
        } else {
            &mutant.method
        };
        self.names_in_lost_tests.contains(class)
            || (self.lost_calls.iter())
                .any(|(lost, names)| lost.contains(called) && names.contains(class))
    }

    /// Whether a test in an edited file fails, or is flaky, so that it has no reach in the baseline.
    pub fn include_a_set_aside(&self, baseline: &Baseline) -> bool {
        let mut classes = self.edited.iter().flat_map(|file| &file.classes);
        classes.any(|class| baseline.set_aside().iter().any(|test| test.class == *class))
    }

    /// Whether any of these test classes may hold a changed test, which only its suite can tell.
    pub fn may_be_among(&self, classes: &[String]) -> bool {
        let edited = self.edited.iter().flat_map(|file| &file.classes);
        let affected = self.with_users(edited.chain(&self.readers).collect());
        classes.iter().any(|class| affected.contains(class))
    }

    /// By index in the baseline, whether the test has changed. An edit within test methods counts
    /// for those alone; any other, for every test in the file and in the classes that use it.
    pub fn among(&self, baseline: &Baseline) -> Vec<bool> {
        let tests = baseline.tests().iter();
        let suite: BTreeSet<_> = tests
            .clone()
            .map(|it| (&it.declared_in, &it.method))
            .collect();
        let (mut methods, mut classes) = (BTreeSet::new(), Vec::from_iter(&self.readers));
        for file in &self.edited {
            let test_at = |line: &u32| {
                let mut methods = file.methods.iter();
                let test = methods.find(|(class, name, lines)| {
                    lines.contains(line) && suite.contains(&(class, name))
                });
                test.map(|(class, name, _)| (class, name))
            };
            match file.touched.iter().map(test_at).collect::<Option<Vec<_>>>() {
                Some(tests) if !file.has_lost_a_test => methods.extend(tests),
                _ => classes.extend(&file.classes),
            }
        }
        let classes = self.with_users(classes);
        let has_changed = |test: &Test| {
            classes.contains(&test.class) || methods.contains(&(&test.declared_in, &test.method))
        };
        tests.map(has_changed).collect()
    }

    /// With the test classes that use, extend or enclose them, at any remove.
    fn with_users<'a>(&'a self, mut waiting: Vec<&'a String>) -> BTreeSet<&'a String> {
        let mut found: BTreeSet<&String> = waiting.iter().copied().collect();
        while let Some(class) = waiting.pop() {
            let internal = class.replace('.', "/");
            for (user, constants) in &self.constants {
                if !found.contains(user) && names(constants, &internal) {
                    found.insert(user);
                    waiting.push(user);
                }
            }
        }
        found
    }
}

impl EditedFile {
    fn new(edit: &Edit) -> Self {
        Self {
            touched: edit.touched.clone(),
            has_lost_a_test: has_lost_a_test(edit),
            classes: Vec::new(),
            methods: Vec::new(),
        }
    }

    fn add(&mut self, class: &ClassFile, edit: &Edit) {
        self.classes.push(class.binary_name());
        for method in &class.methods {
            if let Some(lines) = lines_of(method) {
                self.methods.push((
                    class.binary_name(),
                    method.name.to_string(),
                    edit.with_heading(lines),
                ));
            }
        }
    }
}

fn has_lost_a_test(edit: &Edit) -> bool {
    let shows = |lines: &[String], signs: &[&str]| {
        let has_sign = |line: &String| {
            signs
                .iter()
                .any(|sign| line.starts_with(sign) || line.contains(&format!(" {sign}")))
        };
        lines.iter().any(has_sign)
    };
    shows(&edit.removed, &SIGNS_OF_A_TEST) || shows(&edit.added, &SIGNS_OF_DISABLING)
}

/// Builds copy a resource among the compiled tests, under some ending of its path.
fn is_copied_to(path: &Path, folders: &[PathBuf]) -> bool {
    let mut endings = path
        .ancestors()
        .skip(1)
        .filter_map(|it| path.strip_prefix(it).ok());
    !is_below(path, folders)
        && endings.any(|ending| folders.iter().any(|it| it.join(ending).is_file()))
}

/// Each class with its bytes as text, in which its constants can be searched for.
fn classes_below(folder: &Path) -> impl Iterator<Item = (ClassFile, String)> + use<> {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let files = entries.filter(|it| {
        it.path()
            .extension()
            .is_some_and(|ending| ending == "class")
    });
    files.filter_map(|file| {
        let bytes = fs::read(file.path()).ok()?;
        Some((
            ClassFile::parse(&bytes).ok()?,
            String::from_utf8_lossy(&bytes).into_owned(),
        ))
    })
}

fn names(constants: &str, class: &str) -> bool {
    // `contains` is much the quicker search, and mostly says no.
    constants.contains(class)
        && (constants.match_indices(class))
            .any(|(at, _)| !constants[at + class.len()..].starts_with(char::is_alphanumeric))
}
