//! A module's compiled test classes: which of them run a test, and which use another.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::Arc;

use crate::bytecode::ClassFile;
use crate::mutants::ClassBytes;
use crate::project::{Module, files_below, has_extension};

/// By binary name.
pub struct Family(BTreeMap<String, ClassFile>);

impl Family {
    /// `compiled` shadow the module's classes.
    pub fn of(module: &Module, compiled: &[Arc<ClassBytes>]) -> Self {
        let files = module
            .test_classes
            .iter()
            .rev()
            .flat_map(|it| files_below(it));
        let files = files.filter(|it| has_extension(it, "class"));
        let stored = files.filter_map(|it| ClassFile::skim(&fs::read(it).ok()?).ok());
        let shadowing = compiled
            .iter()
            .filter_map(|it| ClassFile::skim(&it.bytes).ok());
        Self((stored.chain(shadowing).map(|it| (it.binary_name(), it))).collect())
    }

    /// The class and its supertypes, nearest first.
    pub fn ancestry(&self, class: &str) -> Vec<String> {
        let (mut names, mut next) = (vec![class.to_owned()], 0);
        while next < names.len() {
            let class = self.0.get(&names[next]);
            let supertypes = class
                .iter()
                .flat_map(|it| it.superclass.iter().chain(&it.interfaces));
            for name in supertypes.map(|it| it.replace('/', ".")) {
                if self.0.contains_key(&name) && !names.contains(&name) {
                    names.push(name);
                }
            }
            next += 1;
        }
        names
    }

    /// What the JVM calls a method of the source. Kotlin ends an `internal` one in its module's name.
    pub fn jvm_name(&self, host: &str, name: &str) -> String {
        let methods = || self.0.get(host).into_iter().flat_map(|it| &it.methods);
        let is_mangled = |it: &str| it.strip_prefix(name).is_some_and(|it| it.starts_with('$'));
        let mut visible = methods().filter(|it| !it.is_private() && !it.is_synthetic());
        let plain = methods().find(|it| *it.name == *name);
        let found = plain.or_else(|| visible.find(|it| is_mangled(&it.name)));
        found.map_or(name, |it| &it.name).to_owned()
    }

    /// The classes that run the method as `host` declares it. The host comes first.
    pub fn classes_that_run(
        &self,
        host: &str,
        method: &str,
        is_offered: &dyn Fn(&str) -> bool,
    ) -> Vec<String> {
        let declares = |name: &String| {
            let methods = self.0[name].methods.iter();
            // Kotlin gives a class a stub for each method that it takes from an interface.
            let is_stub = || {
                self.0[name]
                    .pool
                    .classes()
                    .any(|it| it.ends_with("$DefaultImpls"))
            };
            name == host
                || (methods
                    .into_iter()
                    .any(|it| *it.name == *method && !it.is_synthetic() && !it.is_bridge())
                    && !is_stub())
        };
        let runs_it = |name: &&String| {
            let outermost = name.split('$').next().unwrap_or_default();
            !self.0[*name].is_abstract()
                && (is_offered(name) || is_offered(outermost))
                && self
                    .ancestry(name)
                    .into_iter()
                    .find(declares)
                    .is_some_and(|it| it == host)
        };
        let mut classes = Vec::from_iter(self.0.keys().filter(runs_it).cloned());
        classes.sort_by_key(|class| class != host);
        classes
    }

    /// The classes that were compiled from a file of this name.
    pub fn compiled_from(&self, file_name: &str) -> impl Iterator<Item = &String> {
        let classes = self.0.iter();
        let own = classes.filter(move |(_, it)| it.source_file.as_deref() == Some(file_name));
        own.map(|(name, _)| name)
    }

    /// These classes, and those that name one of them at any remove.
    pub fn with_users(&self, mut classes: BTreeSet<String>) -> BTreeSet<String> {
        loop {
            let uses_one = |class: &ClassFile| {
                let mut named = class.pool.classes();
                named.any(|it| classes.contains(&it.replace('/', ".")))
            };
            let others = self.0.iter().filter(|(name, _)| !classes.contains(*name));
            let users = Vec::from_iter(
                others
                    .filter(|(_, it)| uses_one(it))
                    .map(|(it, _)| it.clone()),
            );
            if users.is_empty() {
                return classes;
            }
            classes.extend(users);
        }
    }
}
