//! `dspot` on a fixture, whose folders are not Maven's.

use super::{Fixture, Library, Run, caseharden, run};

/// The command, and the options that describe a fixture with JUnit 4.
pub fn dspot_options() -> Vec<String> {
    let jars = std::env::join_paths(Library::Junit4.jars()).unwrap();
    let folders = [
        "source-code=main",
        "test-code=test",
        "classes=out/main",
        "test-classes=out/test",
    ];
    let mut words = vec![
        "dspot".to_owned(),
        format!("--full-classpath={}", jars.display()),
    ];
    words.extend(folders.map(|it| format!("--relative-path-to-{it}")));
    words
}

pub fn dspot(project: &Fixture, flags: &[&str]) -> Run {
    run(caseharden(project.root()).args(dspot_options()).args(flags))
}
