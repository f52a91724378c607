//! The ranges that XML reports leave, held against runs of which every detail is known.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;

use super::classes::{Class, SourceFile};
use super::fit::Fit;
use super::reading::{Source, sum_by_line};
use super::*;
use crate::bytecode::tests::seeded;
use crate::coverage::formats::{XmlClass, XmlMethod, XmlPackage};

const CLASSES: usize = 2;
const METHODS: usize = 2;
const FILE: &str = "A.java";

/// Its class, method and line, and for each of its ways out, a bit for each run that took it.
type Instruction = (usize, usize, u32, Vec<u8>);

fn counter(all: impl Iterator<Item = bool>) -> Counter {
    all.map(|ran| Counter::new((!ran).into(), ran.into())).sum()
}

fn count_lines(lines: &[LineFigures]) -> Counter {
    counter(lines.iter().map(|line| line.instruction.covered > 0))
}

/// As JaCoCo counts.
fn method(code: &[&Instruction], name: usize, runs: u8) -> MethodFigures {
    let figures = |(_, _, number, ways): &&Instruction| {
        let taken = counter(ways.iter().map(|way| way & runs != 0));
        LineFigures {
            number: *number,
            instruction: counter([taken.covered > 0].into_iter()),
            branch: if ways.len() > 1 {
                taken
            } else {
                Counter::default()
            },
        }
    };
    let each = Vec::from_iter(code.iter().map(figures));
    let lines = Vec::from_iter(sum_by_line(&each).into_values());
    let instruction: Counter = each.iter().map(|it| it.instruction).sum();
    let ran = counter([instruction.covered > 0].into_iter());
    let decisions = each.iter().filter(|it| it.branch.total() > 0).map(|it| {
        let covered = it.branch.covered.saturating_sub(1);
        Counter::new(it.branch.total() - 1 - covered, covered)
    });
    MethodFigures {
        name: name.to_string(),
        descriptor: String::new(),
        counters: MethodCounters {
            instruction,
            branch: each.iter().map(|it| it.branch).sum(),
            line: count_lines(&lines),
            complexity: ran + decisions.sum(),
            method: ran,
        },
        lines,
    }
}

fn truth(code: &[Instruction], runs: u8) -> Source {
    let class = |class| {
        let methods = Vec::from_iter((0..METHODS).filter_map(|name| {
            let own = Vec::from_iter(code.iter().filter(|it| (it.0, it.1) == (class, name)));
            (!own.is_empty()).then(|| method(&own, name, runs))
        }));
        let lines = sum_by_line(methods.iter().flat_map(|it| &it.lines));
        let lines = Vec::from_iter(lines.into_values());
        let mut counters: Counters = methods.iter().map(|it| it.counters.into()).sum();
        (counters.line, counters.class) = (count_lines(&lines), counters.method.as_line());
        Reading {
            counters,
            lines,
            methods,
        }
    };
    Source::of((0..CLASSES).map(class).collect())
}

/// What is left of the truth once it has been through a report.
fn reported(code: &[Instruction], runs: u8) -> Source {
    let (truth, blank) = (truth(code, runs), truth(code, 0));
    let lines = BTreeMap::from_iter(truth.lines.iter().map(|it| (it.number, *it)));
    let mut package = XmlPackage::default();
    package.lines.insert(FILE.to_owned(), lines);
    let mut classes = Vec::new();
    for (name, class) in truth.classes.iter().enumerate() {
        let methods = class.methods.iter().map(|it| {
            let method = XmlMethod {
                first_line: Some(it.lines[0].number),
                counters: it.counters.into(),
            };
            ((it.name.clone(), String::new()), method)
        });
        let (counters, methods) = (class.counters, methods.collect());
        (package.classes).insert(name.to_string(), XmlClass { counters, methods });
        classes.push(Class {
            name: name.to_string().into(),
            methods: Vec::from_iter((0..METHODS).map(|it| (it.to_string().into(), "".into()))),
            ..Class::default()
        });
    }
    let file = SourceFile {
        package: String::new(),
        name: Some(FILE.into()),
        classes,
    };
    let fit = Fit::of(&package, &file, &blank.classes).unwrap();
    fit.source(&Vec::from_iter(0..CLASSES), &blank.classes)
}

fn every_counter(source: &Source) -> Vec<Counter> {
    let (mut all, mut lines) = (source.counters.all().to_vec(), source.lines.clone());
    for class in &source.classes {
        all.extend(class.counters.all());
        lines.extend(&class.lines);
        for method in &class.methods {
            all.extend(Counters::from(method.counters).all());
            lines.extend(&method.lines);
        }
    }
    all.extend(lines.iter().flat_map(|it| [it.instruction, it.branch]));
    all
}

#[track_caller]
fn assert_holds(ranges: &Source, truth: &Source) {
    let (ranges, truth) = (every_counter(ranges), every_counter(truth));
    assert_eq!(ranges.len(), truth.len());
    for (range, truth) in ranges.into_iter().zip(truth) {
        let holds = (range.covered..=range.most()).contains(&truth.covered);
        assert!(
            holds && range.total() == truth.total(),
            "{range:?}, {truth:?}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn every_range_holds_the_truth(
        code in vec((0..CLASSES, 0..METHODS, 1..5_u32, vec(0..8_u8, 1..4)), 1..12),
    ) {
        let [a, b] = [1, 2].map(|run| reported(&code, run));
        let one = truth(&code, 1);
        assert_holds(&a, &one);
        prop_assert_eq!((a.counters, &a.lines), (one.counters, &one.lines));

        let (all, exact) = (truth(&code, 4).union(&a).union(&b), truth(&code, 7));
        assert_holds(&all, &exact);
        let whole = |it: &Source| [it.counters.line, it.counters.method, it.counters.class];
        prop_assert_eq!(whole(&all), whole(&exact));

        let only_a = all.beyond(&truth(&code, 4).union(&b), &a);
        assert_holds(&only_a, &exact.beyond(&truth(&code, 6), &one));
    }
}
