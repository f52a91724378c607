//! Staleness on hand-made folders, where file times can be set at will.

use std::fs::File;
use std::time::{Duration, UNIX_EPOCH};

use super::super::inputs::{Resources, SOURCE_EXTENSIONS, SourceSet};
use super::*;
use crate::project::files::slashed;
use crate::project::files::tests::tree;

const SOURCE: &str = "a/src/main/java/A.java";
const CLASS: &str = "a/target/main/A.class";
const RESOURCE: &str = "a/notice.txt";
const COPY: &str = "a/target/main/notice.txt";
const WRITTEN: u64 = 100;
const COMPILED: u64 = 200;
const EDITED: u64 = 300;
const REBUILT: u64 = 400;

/// Modules `a` and `b`, of which `b` depends on `a`, as we have just had them compiled.
struct Reactor {
    root: PathBuf,
    build: Vec<Half>,
    compiled: Contents,
    _guard: tempfile::TempDir,
}

impl Reactor {
    fn new() -> Self {
        let (_guard, root) = tree(&[]);
        let mut build = ["a", "b"].map(|name| module(&root.join(name))).concat();
        build[0].set.resources.push(Resources {
            dir: root.join("a"),
            target: root.join("a/target/main"),
            includes: vec!["*.txt".into()],
            excludes: Vec::new(),
        });
        for half in &mut build[2..] {
            half.upstream.push(root.join("a/target/main"));
        }
        let mut reactor = Self {
            root,
            build,
            compiled: Contents::default(),
            _guard,
        };
        for input in [
            SOURCE,
            RESOURCE,
            "a/src/test/java/T.java",
            "b/src/main/java/B.java",
        ] {
            reactor.write(input, "first", WRITTEN);
        }
        for output in [
            CLASS,
            COPY,
            "a/target/main/A$1.class",
            "a/target/main/Unpacked.class",
            "a/target/test/T.class",
            "b/target/main/B.class",
        ] {
            reactor.write(output, "first", COMPILED);
        }
        reactor.compiled = reactor.now();
        reactor
    }

    fn write(&self, name: &str, text: &str, seconds: u64) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        let file = File::options().write(true).open(path).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds))
            .unwrap();
    }

    fn delete(&self, name: &str) {
        fs::remove_file(self.root.join(name)).unwrap();
    }

    fn now(&self) -> Contents {
        Contents::read(&self.build, &self.root.join("state"), &self.compiled).unwrap()
    }

    fn objection(&self) -> String {
        let objection = self.now().objection(&self.compiled, &self.build).unwrap();
        objection.unwrap_or_default()
    }

    fn removed(&self) -> Vec<String> {
        let before: Vec<_> = files_below(&self.root).collect();
        self.now()
            .remove_outdated(&self.compiled, &self.build, false)
            .unwrap();
        let gone = before.iter().filter(|file| !file.exists());
        gone.map(|file| slashed(&self.root, file)).collect()
    }
}

fn module(dir: &Path) -> [Half; 2] {
    let output = |half: &str| dir.join("target").join(half);
    ["main", "test"].map(|half| Half {
        set: SourceSet {
            roots: vec![dir.join("src").join(half).join("java")],
            resources: Vec::new(),
            output: output(half),
        },
        extensions: &SOURCE_EXTENSIONS,
        usual: Some(dir.join("src").join(half)),
        build_dir: dir.join("target"),
        siblings: vec![output("main"), output("test")],
        upstream: vec![output("main")],
    })
}

#[test]
fn a_touched_source_and_files_that_are_no_inputs_change_nothing() {
    let reactor = Reactor::new();
    reactor.write(SOURCE, "first", EDITED);
    reactor.write("a/README.md", "", EDITED);
    reactor.write("a/src/main/java/.A.java.swp", "", EDITED);
    reactor.write("a/target/test/written-by-a-test.log", "", EDITED);
    assert_eq!(reactor.now().first_difference(&reactor.compiled), None);
}

#[test]
fn a_changed_test_costs_only_the_test_classes() {
    let reactor = Reactor::new();
    reactor.write("a/src/test/java/T.java", "second", EDITED);
    assert_eq!(reactor.removed(), ["a/target/test/T.class"]);
}

#[test]
fn a_deleted_source_takes_along_all_that_was_compiled_against_it() {
    let reactor = Reactor::new();
    reactor.delete(SOURCE);
    assert_eq!(
        reactor.removed(),
        [
            "a/target/main/A$1.class",
            CLASS,
            COPY,
            "a/target/test/T.class",
            "b/target/main/B.class"
        ]
    );
}

#[test]
fn an_edit_is_objected_to_until_the_users_build_has_run() {
    let reactor = Reactor::new();
    reactor.write(SOURCE, "second", EDITED);
    assert!(
        reactor
            .objection()
            .ends_with("A.java has changed since it was compiled")
    );
    reactor.write(CLASS, "second", REBUILT);
    assert_eq!(reactor.objection(), "");
}

#[test]
fn an_older_version_put_back_with_its_old_time_is_objected_to() {
    let reactor = Reactor::new();
    reactor.write(SOURCE, "older", WRITTEN - 1);
    assert!(reactor.objection().contains("A.java has changed"));
}

#[test]
fn classes_left_from_an_edit_that_was_undone_are_objected_to() {
    let reactor = Reactor::new();
    reactor.write(CLASS, "second", EDITED);
    reactor.write(SOURCE, "first", REBUILT);
    assert!(reactor.objection().contains("A.java has changed"));
}

#[test]
fn a_new_source_a_missing_class_and_a_leftover_copy_are_objected_to() {
    let reactor = Reactor::new();
    reactor.write("a/src/main/java/New.java", "", EDITED);
    assert!(
        reactor
            .objection()
            .ends_with("New.java has not been compiled")
    );

    let reactor = Reactor::new();
    reactor.delete(CLASS);
    assert!(
        reactor
            .objection()
            .ends_with("A.java has not been compiled")
    );

    let reactor = Reactor::new();
    reactor.delete(RESOURCE);
    assert!(reactor.objection().contains("notice.txt was deleted"));
    reactor.delete(COPY);
    assert_eq!(reactor.objection(), "");
}
