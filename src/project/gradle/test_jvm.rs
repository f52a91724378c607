//! The options and system properties that a test task gives its JVM.

use std::collections::{BTreeMap, BTreeSet};

use super::description::TestTask;
use crate::project::arg_line::for_class_path;

/// Gradle passes its own values of these on, whether or not the build asks for it.
pub const GIVEN_TO_EVERY_JVM: [&str; 4] = [
    "file.encoding",
    "user.country",
    "user.language",
    "user.variant",
];
/// How the names start of the JVM's own properties, most of which it reads only as it starts.
const OF_THE_JVM: [&str; 14] = [
    "awt.",
    "com.sun.",
    "file.",
    "java.",
    "jdk.",
    "library.jansi.",
    "line.",
    "native.",
    "os.",
    "path.",
    "std",
    "sun.",
    "user.",
    "org.gradle.",
];
/// Each runner has a temp folder of its own.
const TEMP_FOLDER: &str = "java.io.tmpdir";

/// `pinned` names those of Gradle's own properties that the build sets itself.
pub fn options_and_properties(
    task: &TestTask,
    pinned: &BTreeSet<String>,
) -> (Vec<String>, BTreeMap<String, String>) {
    let (mut options, mut properties) = (Vec::new(), BTreeMap::new());
    for argument in for_class_path(task.jvm_arguments.clone()).args {
        let Some(assignment) = argument.strip_prefix("-D") else {
            options.push(argument);
            continue;
        };
        let (name, value) = assignment.split_once('=').unwrap_or((assignment, ""));
        if !OF_THE_JVM.iter().any(|start| name.starts_with(start)) {
            properties.insert(name.to_owned(), value.to_owned());
            continue;
        }
        // Many builds hand all of Gradle's properties to the tests, its class path among them.
        let is_gradles = task.inherited_properties.contains(name)
            || (value.is_empty() && GIVEN_TO_EVERY_JVM.contains(&name));
        if name != TEMP_FOLDER && (!is_gradles || pinned.contains(name)) {
            options.push(argument);
        }
    }
    (options, properties)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_build_sets_reaches_the_runners() {
        let arguments = [
            "-Dfile.encoding=UTF-8",
            "-Duser.language=en",
            "-Duser.variant",
            "-Duser.timezone=UTC",
            "-Djava.class.path=gradle.jar",
            "-Djava.io.tmpdir=/p/build/tmp",
            "-Dshop.mode=a=b",
            "-Dshop.strict",
            "-Xmx1g",
            "-ea",
        ];
        let task = TestTask {
            jvm_arguments: arguments.map(String::from).into(),
            inherited_properties: [
                "file.encoding",
                "user.language",
                "java.class.path",
                "shop.mode",
            ]
            .map(String::from)
            .into(),
            ..TestTask::default()
        };
        let (options, properties) =
            options_and_properties(&task, &["file.encoding".to_owned()].into());
        assert_eq!(
            options,
            [
                "-Dfile.encoding=UTF-8",
                "-Duser.timezone=UTC",
                "-Xmx1g",
                "-ea"
            ]
        );
        let properties: Vec<_> = properties
            .iter()
            .map(|(name, value)| [name, value])
            .collect();
        assert_eq!(properties, [["shop.mode", "a=b"], ["shop.strict", ""]]);
    }
}
