//! The closing build with a real Maven, on edits that no generator would write.

use std::collections::BTreeMap;
use std::time::Duration;

use super::*;
use crate::events::Events;
use crate::project::files::files_below;
use crate::project::files::tests::tree;
use crate::project::{load, unpack_example};

const TEST_FILE: &str = "src/test/java/shop/ShippingTest.java";

struct Example {
    project: Project,
    settings: ProjectSettings,
    _guard: tempfile::TempDir,
}

impl Example {
    fn loaded() -> Self {
        let (_guard, folder) = tree(&[]);
        let root = folder.join("café shop");
        unpack_example(&root).unwrap();
        let settings = ProjectSettings::default();
        let (stop, events) = (Stop::default(), Events::new(drop));
        let project = load(&settings, &root, &root.join(".caseharden"), &stop, &events).unwrap();
        Self {
            project,
            settings,
            _guard,
        }
    }

    /// Builds with `methods` as the body of `ShippingTest`, starting on line 4.
    fn build(&self, methods: &str, stop: &Stop) -> CopyBuild {
        let Self { project, .. } = self;
        let text = format!(
            "package shop;\nimport org.junit.jupiter.api.*;\nclass ShippingTest {{\n{methods}}}"
        );
        let edits = [(project.root.join(TEST_FILE), text.into_bytes())];
        let before = self.files();
        let order = BuildOrder {
            edits: &edits,
            test_classes: &["shop.ShippingTest".to_string()],
            ..BuildOrder::of(&project.modules[0])
        };
        let state_dir = project.root.join(".caseharden");
        let outcome = build_copy(project, &self.settings, &state_dir, &order, stop);
        assert!(self.files() == before, "the build left a trace");
        outcome.unwrap()
    }

    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let files = files_below(&self.project.root);
        let files = files.filter(|file| !file.ends_with("closing-build.log"));
        files
            .map(|file| (file.clone(), fs::read(file).unwrap()))
            .collect()
    }
}

#[test]
fn the_build_judges_edits_on_a_copy_and_leaves_the_project_as_it_was() {
    let example = Example::loaded();
    let unlimited = Stop::default();

    let outcome = example.build(
        "@Test void passes() {}\n\
         @Test @Disabled void skipped() {}\n\
         @Nested class Inner { @Test void fails() { Assertions.fail(\"<no>\"); } }\n",
        &unlimited,
    );
    let CopyBuild::Ran { failures, ran } = outcome else {
        panic!("{outcome:?}");
    };
    let inner = "shop.ShippingTest$Inner".to_string();
    assert_eq!(
        ran,
        [
            ("shop.ShippingTest".into(), "passes".into()),
            (inner.clone(), "fails".into())
        ]
    );
    let failure = TestFailure {
        class: inner,
        method: "fails".into(),
        message: "<no>".into(),
    };
    assert_eq!(failures, [failure]);

    let outcome = example.build("\n@Test void broken() { missing(); }\n", &unlimited);
    let CopyBuild::Refused(Refusal {
        problems, log_tail, ..
    }) = outcome
    else {
        panic!("{outcome:?}");
    };
    let file = example.project.root.join(TEST_FILE);
    let places: Vec<_> = problems.iter().map(|it| (&it.file, it.line)).collect();
    assert_eq!(places, [(&file, 5)]);
    assert!(log_tail.contains(&*file.to_string_lossy()), "{log_tail}");

    let endless = "@Test void waits() throws Exception { Thread.sleep(600_000); }\n";
    let outcome = example.build(endless, &Stop::after(Some(Duration::from_secs(1))));
    assert!(matches!(outcome, CopyBuild::Stopped), "{outcome:?}");
}
