//! Extraction on the real javac, with no search after it.

use std::collections::BTreeMap;
use std::fs;

use super::refactoring::Refactoring;
use super::*;
use crate::events::Events;
use crate::jvm::{Compiler, SourceText};
use crate::project::{Module, Project, find_jdk};

const SHAPES: &str = include_str!("../../../tests/fixtures/extractions/main/shapes/Shapes.java");

#[test]
fn each_block_is_extracted_or_refused_as_its_source_says() {
    let folder = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(folder.path()).unwrap();
    let (file, classes) = (root.join("Shapes.java"), root.join("classes"));
    fs::write(&file, SHAPES).unwrap();
    fs::create_dir_all(classes.join("shapes")).unwrap();
    let module = Module {
        classes: vec![classes.clone()],
        ..Module::default()
    };
    let (store, jdk) = (Store::open(&root).unwrap(), find_jdk(None).unwrap());
    let mut compiler = Compiler::start(&jdk, &module, store.dir()).unwrap();
    let compiled = compiler.compile(&[SourceText::new(&file, SHAPES)]).unwrap();
    let bytes = &compiled.classes_of(0).unwrap()[0].bytes.clone();
    fs::write(classes.join("shapes/Shapes.class"), bytes).unwrap();

    let project = Project {
        root: root.clone(),
        jdk,
        modules: vec![module.clone()],
        left_out: Vec::new(),
    };
    let program = Program::of_project(project, &ProgramSettings::default()).unwrap();
    let graph = CallGraph::of(
        &program,
        AnalysisSettings::default(),
        &store,
        &Events::new(drop),
    )
    .unwrap();
    let cases = graph.named_barriers().map(|named| {
        let ([class, method, descriptor], barrier) = named;
        let mut report = Report::default();
        report.mutants.items.push(MutantEntry {
            class: class.to_owned(),
            method: method.to_owned(),
            descriptor: descriptor.to_owned(),
            file: "Shapes.java".to_owned(),
            line: barrier.lines[0].into(),
            ..MutantEntry::default()
        });
        case_of(&named, &report).unwrap()
    });
    let mut cases: Vec<_> = cases.collect();
    let places = Vec::from_iter(0..cases.len());
    let planned = Refactoring::plan(
        &root,
        &module,
        &mut Vec::from_iter(&mut cases),
        &places,
        &mut compiler,
    );

    let after = String::from_utf8(planned.unwrap().unwrap().edit().after).unwrap();
    let outcomes = cases.iter().map(|Case { entry, .. }| {
        let name = format!(" {}AfterReading(", entry.method);
        let mut headings = after.lines().filter_map(|it| it.trim().strip_suffix(" {"));
        let outcome = match entry.fate {
            Fate::Refused => entry.reason.as_deref(),
            _ => headings.find(|it| it.contains(&name)),
        };
        (entry.line, outcome.unwrap())
    });
    let marks = (1..).zip(SHAPES.lines());
    let marks = marks.filter_map(|(at, it)| Some((at, it.split_once(" // ")?.1)));
    assert_eq!(BTreeMap::from_iter(outcomes), BTreeMap::from_iter(marks));
    assert!(
        after.contains("first = checkedAfterReading(text);"),
        "{after}"
    );
    assert!(
        after.contains("earlyReturnAfterReading(step);\n            return;"),
        "{after}"
    );
}
