//! Which of the suite's classes will run a test that is added to a class.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::baseline::Baseline;
use crate::bytecode::ClassFile;
use crate::project::Module;

/// For each test class, the classes of the suite that are it or extend it.
pub struct Lineage(BTreeMap<String, BTreeSet<String>>);

impl Lineage {
    pub fn of(module: &Module, baseline: &Baseline) -> Self {
        let superclass = |class: &str| {
            let file = format!("{}.class", class.replace('.', "/"));
            let bytes = module
                .test_classes
                .iter()
                .find_map(|folder| fs::read(folder.join(&file)).ok())?;
            Some(ClassFile::parse(&bytes).ok()?.superclass?.replace('/', "."))
        };
        let ran = baseline.tests().iter().map(|test| &test.class);
        let classes: BTreeSet<&String> = ran
            .chain(baseline.set_aside().iter().map(|test| &test.class))
            .collect();
        let mut lineage: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for class in classes {
            let mut ancestor = Some(class.clone());
            while let Some(name) =
                ancestor.filter(|it| lineage.entry(it.clone()).or_default().insert(class.clone()))
            {
                ancestor = superclass(&name);
            }
        }
        Self(lineage)
    }

    /// The host comes first if it runs itself.
    pub fn classes_that_run(&self, host: &str) -> Vec<String> {
        let mut classes: Vec<String> = self.0.get(host).into_iter().flatten().cloned().collect();
        classes.sort_by_key(|class| class != host);
        classes
    }
}
