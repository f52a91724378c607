//! The tests of the merge base that a change may have weakened, compiled against today's code.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::docket::{Case, TestSources};
use super::family::Family;
use super::files::{Outline, Versions};
use super::pruning::{Prunable, Pruning, complaint};
use crate::bytecode::simple_name;
use crate::gate::Examinee;
use crate::jvm::Compiler;
use crate::pipeline::Context;
use crate::project::{Module, TestClassFilter, has_extension};
use crate::report::OldTest;

#[derive(Default)]
pub struct Former {
    /// Each with its class and method.
    pub names: Vec<(String, String)>,
    pub tests: Vec<Examinee>,
    pub not_compared: Vec<OldTest>,
}

/// The tests that are changed or gone, and those whose helpers or set-up have changed.
pub fn tests(
    context: Context,
    module: &Module,
    sources: &TestSources,
    cases: &[Case],
) -> Result<Former> {
    let (mut pruning, mut wanted) = (Pruning::default(), BTreeSet::new());
    let mut reframed = BTreeSet::new();
    for file in sources.changed().filter(|it| it.then.is_some()) {
        let now = sources.outline(&file.path, file.now.as_deref())?;
        let then = sources.outline(&file.path, file.then.as_deref())?;
        let has_new_frame = may_act_otherwise(&then.frame(), &now.frame());
        let touched = then.tests.iter().filter(|it| has_new_frame || !now.has(it));
        let touched = Vec::from_iter(touched.map(|it| (it.host.clone(), it.name.clone())));
        if has_new_frame {
            reframed.extend(sources.classes_of(&file.path, &now.text));
        } else if touched.is_empty() {
            continue;
        }
        wanted.extend(touched);
        let (path, bytes) = (former_path(file, &then), file.then.clone());
        (pruning.files).insert(
            path,
            Prunable {
                bytes,
                tests: then.tests,
                last_resort: None,
            },
        );
    }
    if !reframed.is_empty() {
        let users = sources.family.with_users(reframed);
        let is_judged = |host: &str, name: &str| {
            let method = sources.family.jvm_name(host, name);
            (cases.iter()).any(|it| it.entry.class == host && it.entry.method == method)
        };
        for test in sources.all()?.into_iter().flat_map(|(_, tests)| tests) {
            let is_affected = || {
                sources
                    .classes_that_run(&test)
                    .iter()
                    .any(|it| users.contains(it))
            };
            if !is_judged(&test.host, &test.name) && is_affected() {
                wanted.insert((test.host, test.name));
            }
        }
    }
    // What such a test will kill is not known until it is mended.
    for case in cases.iter().filter(|it| it.entry.verdict.is_some()) {
        wanted.retain(|(host, name)| {
            *host != case.entry.class || sources.family.jvm_name(host, name) != case.entry.method
        });
    }
    let mut former = Former::default();
    if wanted.is_empty() {
        return Ok(former);
    }

    context
        .events
        .phase("Compiling the tests of the merge base");
    let (project, settings) = (context.project, context.settings);
    let mut compiler = Compiler::start(project.jdk_of(module), module, context.state_dir)?;
    let compiled = loop {
        let problems = match pruning.compile(&mut compiler, &module.encoding)? {
            Ok(classes) => break Arc::new(classes),
            Err(problems) => problems,
        };
        // A helper that no longer fits stays as it is today.
        let before = pruning.files.len();
        (pruning.files).retain(|path, _| problems.iter().all(|it| it.file != *path));
        if pruning.files.len() == before {
            for name in &wanted {
                pruning
                    .refused
                    .insert(name.clone(), complaint(&problems[0]));
            }
            break Arc::default();
        }
    };
    let family = Family::of(module, &compiled);
    let filter = TestClassFilter::of(project, &settings.project, context.state_dir, module)?;
    for (class, method) in wanted {
        if let Some(complaint) = pruning.refused.get(&(class.clone(), method.clone())) {
            let reason = format!("it does not build against today's code: {complaint}");
            former.not_compared.push(OldTest {
                class,
                method,
                reason,
            });
            continue;
        }
        let mut runs_in = family.classes_that_run(&class, &method, &|it| filter.accepts(it));
        runs_in.retain(|it| !settings.scope.excluded_tests.match_any(it, &method));
        let method = family.jvm_name(&class, &method);
        (former.tests).push(Examinee::new(&method, runs_in, Arc::clone(&compiled)));
        former.names.push((class, method));
    }
    Ok(former)
}

/// New helpers change nothing for the old tests, unless a framework or an old helper runs their code.
fn may_act_otherwise(then: &[&str], now: &[&str]) -> bool {
    const SIGNS: [&str; 8] = [
        "@Disabled",
        "@Ignore",
        "@Before",
        "@Tag",
        "@Enabled",
        "@Category",
        "assume",
        "return;",
    ];
    let mut old = then.iter().peekable();
    let mut added = now.iter().filter(|line| old.next_if_eq(line).is_none());
    let has_a_sign =
        added.any(|line| *line == "return" || SIGNS.iter().any(|it| line.contains(it)));
    has_a_sign || old.next().is_some()
}

/// javac wants a public class in a file of its name, and the file may have been renamed since.
fn former_path(file: &Versions, then: &Outline) -> PathBuf {
    let outermost = |host| simple_name(host).split('$').next().unwrap_or_default();
    let stem = file.path.file_stem().unwrap_or_default().to_string_lossy();
    let hosts = Vec::from_iter(then.tests.iter().map(|it| outermost(&it.host)));
    match hosts.first() {
        Some(first)
            if has_extension(&file.path, "java")
                && !then.text.contains(&format!("class {stem}")) =>
        {
            file.path.with_file_name(format!("{first}.java"))
        }
        _ => file.path.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_new_helper_leaves_the_old_tests_as_they_were() {
        let then = ["class A {", "void same() {", "check();", "}", "}"];
        let with = |line| [&then[..2], &[line], &then[2..]].concat();
        assert!(!may_act_otherwise(&then, &with("int more;")));
        assert!(may_act_otherwise(&then, &with("if (true) return;")));
        assert!(may_act_otherwise(&with("checkMore();"), &then));
    }
}
