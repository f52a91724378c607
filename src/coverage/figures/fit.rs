//! Lays what an XML report says over our own analysis of the classes.
//!
//! A report has no class ids, so it is held to be about the same bytes if every total agrees. Its
//! lines belong to a source file, so one class that differs makes all of that file's stale.

use std::collections::BTreeMap;

use super::classes::{Class, SourceFile};
use super::reading::{Reading, Source, sum_by_line};
use super::{Counter, Counters, LineFigures};
use crate::coverage::formats::{XmlClass, XmlPackage};

/// What a method's count settles for one line can settle that line for the next method, and so on.
const ROUNDS: usize = 3;

type Lines = BTreeMap<u32, LineFigures>;

/// What one package of a report says about one source file.
pub struct Fit {
    /// None for a class that the report leaves out.
    classes: Vec<Option<Reading>>,
    /// As the report has them.
    lines: Lines,
}

impl Fit {
    /// None if the report is about other bytes. `blanks` are the file's classes with nothing covered.
    pub fn of(package: &XmlPackage, file: &SourceFile, blanks: &[Reading]) -> Option<Self> {
        let (mut classes, mut counts_more) = (Vec::new(), false);
        for (class, blank) in file.classes.iter().zip(blanks) {
            classes.push(match package.classes.get(&*class.name) {
                Some(told) => {
                    counts_more |= told.methods.len() > blank.methods.len();
                    Some(with_counters(told, class, blank)?)
                }
                None => None,
            });
        }
        let none = Lines::new();
        let told = (file.name.as_deref()).and_then(|name| package.lines.get(name));
        let told = told.unwrap_or(&none);
        let own = sum_by_line(classes.iter().flatten().flat_map(|class| &class.lines));
        if file.name.is_some() && !agree(&own, told, counts_more) {
            return None;
        }
        for _ in 0..ROUNDS {
            share_out(told, &mut classes);
        }
        for class in &mut classes {
            *class = class.take().map(|mut class| {
                let methods = sum_by_line(class.methods.iter().flat_map(|it| &it.lines));
                for line in &mut class.lines {
                    let parts = methods.get(&line.number).copied().unwrap_or_default();
                    *line = share_of(told, line).zip(parts, Counter::holding);
                }
                class.settled()
            });
        }
        let lines = told.clone();
        Some(Self { classes, lines })
    }

    /// Of the classes at these positions. One that the report leaves out counts as not run.
    pub fn source(&self, positions: &[usize], blanks: &[Reading]) -> Source {
        let listed = positions.iter().flat_map(|at| &self.classes[*at]);
        let listed = sum_by_line(listed.flat_map(|class| &class.lines));
        let listed = Vec::from_iter(listed.values().map(|line| share_of(&self.lines, line)));
        let left_out = positions.iter().filter(|at| self.classes[**at].is_none());
        let lines = sum_by_line(left_out.flat_map(|at| &blanks[*at].lines).chain(&listed));
        let class = |at: &usize| self.classes[*at].as_ref().unwrap_or(&blanks[*at]).clone();
        Source::with_lines(
            positions.iter().map(class).collect(),
            lines.into_values().collect(),
        )
    }
}

/// Narrows a share of a line by the whole line's count.
fn share_of(told: &Lines, line: &LineFigures) -> LineFigures {
    let narrow = |own: Counter, whole| own.part_of(whole, Counter::default());
    (told.get(&line.number)).map_or(*line, |whole| line.zip(*whole, narrow))
}

/// With the report's counters, and nothing known yet of its lines. An older JaCoCo filters less, so
/// the report may have further methods, as long as the class does.
fn with_counters(told: &XmlClass, class: &Class, blank: &Reading) -> Option<Reading> {
    let forget = |lines: &mut Vec<LineFigures>| {
        (lines.iter_mut()).for_each(|line| *line = line.zip(*line, |it, _| it.unknown()));
    };
    let mut reading = blank.clone();
    for method in &mut reading.methods {
        let key = (method.name.clone(), method.descriptor.clone());
        let told = told.methods.get(&key)?;
        let first_line = method.lines.first().map(|line| line.number);
        let is_same = told.counters.has_totals_of(method.counters.into());
        (is_same && told.first_line == first_line).then_some(())?;
        method.counters = told.counters.into();
        forget(&mut method.lines);
    }
    forget(&mut reading.lines);
    reading.counters = match told.counters.has_totals_of(blank.counters) {
        true => told.counters,
        false => Counters::zip(blank.counters, blank.counters, |it, _| it.unknown()),
    };
    let mut methods = told.methods.keys();
    (methods.all(|(name, descriptor)| class.declares(name, descriptor))).then_some(reading)
}

/// With `counts_more`, the report has code that we filter out.
fn agree(own: &Lines, told: &Lines, counts_more: bool) -> bool {
    let fits = |own: Counter, told: Counter| match counts_more {
        true => own.total() <= told.total(),
        false => own.total() == told.total(),
    };
    let agrees = |own: &LineFigures| {
        let told = told.get(&own.number).copied().unwrap_or_default();
        fits(own.instruction, told.instruction) && fits(own.branch, told.branch)
    };
    own.values().all(agrees) && (counts_more || own.len() == told.len())
}

/// Narrows each method's share of a line, by the line's count and by the method's.
fn share_out(told: &Lines, classes: &mut [Option<Reading>]) {
    let methods = classes.iter().flatten().flat_map(|class| &class.methods);
    let shares = sum_by_line(methods.flat_map(|method| &method.lines));
    let narrow = |own: &mut LineFigures, whole: LineFigures, all: LineFigures| {
        let others = all.zip(*own, Counter::less);
        own.instruction = (own.instruction).part_of(whole.instruction, others.instruction);
        own.branch = own.branch.part_of(whole.branch, others.branch);
    };
    for method in classes.iter_mut().flatten().flat_map(|it| &mut it.methods) {
        for line in &mut method.lines {
            if let Some(told) = told.get(&line.number) {
                narrow(line, *told, shares[&line.number]);
            }
        }
        let whole = LineFigures {
            number: 0,
            instruction: method.counters.instruction,
            branch: method.counters.branch,
        };
        let add = |sum: LineFigures, line: &LineFigures| sum.zip(*line, |sum, own| sum + own);
        let all = method.lines.iter().fold(LineFigures::default(), add);
        (method.lines.iter_mut()).for_each(|line| narrow(line, whole, all));
    }
}
