//! The test classes that a module's build runs, but not with its suite.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;

use super::description::{Execution, MavenModule};
use super::surefire::class_filter;
use crate::bytecode::ClassFile;
use crate::project::ClassRunElsewhere;

/// Those that the `executions` offer and the `suite` lacks, each under the first that offers it.
pub fn run_elsewhere<'a>(
    module: &MavenModule,
    executions: impl Iterator<Item = &'a Execution>,
    suite: &[String],
) -> Result<Vec<ClassRunElsewhere>> {
    let folder = &module.test.output;
    let mut classes = BTreeMap::new();
    for execution in executions {
        let offered = class_filter(module, execution)?.classes_in(std::slice::from_ref(folder));
        for class in offered.into_iter().filter(|it| !suite.contains(it)) {
            classes
                .entry(class)
                .or_insert(match execution.is_failsafe() {
                    true => "Failsafe".to_owned(),
                    false => format!("Surefire's execution {}", execution.id),
                });
        }
    }
    let is_abstract = |class: &String| {
        let bytes = fs::read(folder.join(format!("{}.class", class.replace('.', "/"))));
        bytes.is_ok_and(|it| ClassFile::parse(&it).is_ok_and(|it| it.is_abstract()))
    };
    let classes = classes.into_iter().filter(|(class, _)| !is_abstract(class));
    let classes = classes.map(|(class, run_by)| ClassRunElsewhere {
        class,
        run_by,
        folder: folder.clone(),
    });
    Ok(classes.collect())
}
