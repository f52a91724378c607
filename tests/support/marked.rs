//! Fixtures whose sources list their mutants: a line with any ends in `//=` and their operators.

use std::process::Command;

use super::{Fixture, run};

const OPERATORS: &str = "default-1,ANNOTATIONS,EXPERIMENTAL_SWITCH,REMOVE_CONDITIONALS_EQUAL_IF";

impl Fixture {
    /// Runs a compiler of the test's choosing in the project, with the class path and `arguments`.
    #[track_caller]
    pub fn compile_with(&self, compiler: &mut Command, arguments: &[&str]) {
        let classpath = std::env::join_paths(self.classpath()).unwrap();
        for folder in ["out/main", "out/test"] {
            std::fs::create_dir_all(self.path(folder)).unwrap();
        }
        compiler.current_dir(self.root()).arg("-cp").arg(classpath);
        run(compiler.args(arguments)).succeeds();
    }

    /// Runs `mutate`, which must find the marked mutants and no others, and kill some of them.
    #[track_caller]
    pub fn assert_mutants_are_as_marked(&self, source: &str, flags: &[&str]) {
        self.run(&[&["mutate", "--operators", OPERATORS], flags].concat())
            .succeeds();
        let (text, report) = (self.read(source), self.report());
        let mut marked = Vec::new();
        for (number, line) in (1..).zip(text.lines()) {
            let operators = line.split_once("//=").map_or("", |(_, listed)| listed);
            marked.extend(
                operators
                    .split_whitespace()
                    .map(|operator| (number, operator)),
            );
        }
        let items = report["mutants"]["items"].as_array().unwrap().iter();
        let mut found: Vec<_> = items
            .map(|it| {
                (
                    it["line"].as_u64().unwrap(),
                    it["operator"].as_str().unwrap(),
                )
            })
            .collect();
        marked.sort();
        found.sort();
        assert_eq!(found, marked);
        assert_ne!(report["mutants"]["killed_before"], 0);
    }
}
