//! Which of the build's test classes will run a test that is added to a class.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::baseline::Baseline;
use crate::bytecode::ClassFile;
use crate::project::Module;
use crate::syntax::{Source, find_source};

/// For each test class, the classes that are it or extend it.
type Descendants = BTreeMap<String, BTreeSet<String>>;

pub struct Lineage {
    in_baseline: Descendants,
    /// Those that the build runs and the user has kept us from running.
    left_out: Descendants,
    narrowed: bool,
    with_tests_set_aside: BTreeSet<String>,
    /// The classes that run a test which another class or an interface declares.
    heirs: BTreeSet<String>,
}

impl Lineage {
    pub fn of(module: &Module, baseline: &Baseline, narrowed: bool) -> Self {
        let with_tests_set_aside: BTreeSet<String> = baseline
            .set_aside()
            .iter()
            .map(|it| it.class.clone())
            .collect();
        let ran = baseline.tests().iter().map(|test| &test.class);
        let known: BTreeSet<&String> = ran.chain(&with_tests_set_aside).collect();
        let others = module
            .tests
            .classes
            .iter()
            .filter(|it| narrowed && !known.contains(it));
        Self {
            left_out: descendants(module, others),
            in_baseline: descendants(module, known.into_iter()),
            narrowed,
            with_tests_set_aside,
            heirs: (baseline.tests().iter())
                .filter(|test| test.class != test.declared_in)
                .map(|test| test.class.clone())
                .collect(),
        }
    }

    /// The host comes first if it runs itself.
    pub fn classes_that_run(&self, host: &str) -> Vec<String> {
        let mut classes: Vec<String> = self
            .in_baseline
            .get(host)
            .into_iter()
            .flatten()
            .cloned()
            .collect();
        classes.sort_by_key(|class| class != host);
        classes
    }

    /// The sources also tell of tests that were left out or set aside, and of nested ones.
    pub fn inherits_tests(&self, module: &Module, class: &str) -> bool {
        let declares_tests = |ancestor: &String| {
            let file = find_source(&module.test_sources, ancestor, &module.encoding);
            let source = file.and_then(|it| Source::read(&it, &module.encoding).ok());
            source.is_some_and(|it| it.declares_tests(ancestor))
        };
        let ancestors =
            std::iter::successors(superclass(module, class), |it| superclass(module, it));
        let mut ancestors = ancestors.take_while(|it| test_class_file(module, it).is_some());
        self.heirs.contains(class) || ancestors.any(|it| declares_tests(&it))
    }

    pub fn left_out_subclass(&self, host: &str) -> Option<&String> {
        self.left_out.get(host)?.iter().find(|class| *class != host)
    }

    /// Whether all the tests of a class are fit to run, and none is one that the user left out.
    pub fn may_run_whole(&self, class: &str) -> bool {
        // Running a class runs those that are nested in it.
        let is_part = |other: &String| {
            (other.strip_prefix(class)).is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
        };
        !self.narrowed && !self.with_tests_set_aside.iter().any(is_part)
    }
}

fn descendants<'a>(module: &Module, classes: impl Iterator<Item = &'a String>) -> Descendants {
    let mut descendants = Descendants::new();
    for class in classes {
        let mut ancestor = Some(class.clone());
        while let Some(name) = ancestor.filter(|it| {
            descendants
                .entry(it.clone())
                .or_default()
                .insert(class.clone())
        }) {
            ancestor = superclass(module, &name);
        }
    }
    descendants
}

/// The bytes of one of the module's test classes, by its binary name.
pub fn test_class_file(module: &Module, class: &str) -> Option<Vec<u8>> {
    let file = format!("{}.class", class.replace('.', "/"));
    let mut folders = module.test_classes.iter();
    folders.find_map(|folder| fs::read(folder.join(&file)).ok())
}

fn superclass(module: &Module, class: &str) -> Option<String> {
    let bytes = test_class_file(module, class)?;
    Some(ClassFile::parse(&bytes).ok()?.superclass?.replace('/', "."))
}
