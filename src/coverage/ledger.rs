//! What the suite and the tests kept so far cover, and what another test would add to that.

use std::sync::Arc;

use anyhow::Result;

use super::{Class, Jacoco, Line, Probes};

/// Which new instructions make a test worth keeping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Any.
    Instructions,
    /// Those on a line of which the test, by itself, runs more than the whole suite does and more
    /// than any one kept test does.
    Lines,
}

/// Says whether the run is about the method that a line lies in.
pub type Wanted<'a> = dyn Fn(&Class, &Line) -> bool + Sync + 'a;

#[derive(Clone)]
pub struct Ledger<'a> {
    jacoco: &'a Jacoco,
    measure: Measure,
    is_wanted: &'a Wanted<'a>,
    probes: Probes,
    /// By class and line, the instructions that all the tests cover together.
    covered: Vec<Arc<[u32]>>,
    /// By class and line, the count to beat under [`Measure::Lines`].
    records: Vec<Arc<[u32]>>,
}

/// One line of one method, by its class's position and its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    class: usize,
    line: usize,
}

pub struct Missed<'a> {
    pub place: Place,
    pub class: &'a Class,
    pub line: &'a Line,
}

/// The instructions that a test covers and a ledger does not.
#[derive(Clone, Default)]
pub struct Gain(Vec<Share>);

/// The part of a gain that lies in one place.
#[derive(Clone, Copy)]
struct Share {
    place: Place,
    instructions: u32,
    /// Whether it is a reason to keep the test, and not only something that comes with it.
    counts: bool,
}

/// A source line on which a test covers instructions that no test before it does.
#[derive(Clone, Debug)]
pub struct AddedLine {
    /// The binary name of a class on that line.
    pub class: String,
    pub source_file: String,
    /// 0 for code without line numbers.
    pub number: u32,
    pub instructions: u32,
    /// Whether none of it was covered before, so that it adds to the count of lines.
    pub is_new: bool,
}

impl<'a> Ledger<'a> {
    pub fn new(
        jacoco: &'a Jacoco,
        measure: Measure,
        is_wanted: &'a Wanted<'a>,
        suite: Probes,
    ) -> Result<Self> {
        let covered: Vec<_> = (0..jacoco.classes().len())
            .map(|class| jacoco.covered(class, &[&suite]))
            .collect::<Result<_>>()?;
        Ok(Self {
            jacoco,
            measure,
            is_wanted,
            probes: suite,
            records: covered.clone(),
            covered,
        })
    }

    pub fn probes(&self) -> &Probes {
        &self.probes
    }

    /// The same only for ledgers of one module that would give the same answers.
    pub fn state(&self) -> String {
        let classes = Vec::from_iter(self.jacoco.classes().iter().map(|it| &it.name));
        let missed = Vec::from_iter(self.missed().map(|it| it.place));
        let known = (&self.probes, &self.records);
        format!("{:?} {classes:?} {missed:?} {known:?}", self.measure)
    }

    /// The wanted lines that have instructions left to cover.
    pub fn missed(&self) -> impl Iterator<Item = Missed<'a>> {
        let classes = self.jacoco.classes().iter().enumerate();
        let lines = classes.flat_map(|(class_at, class)| {
            let lines = class.lines.iter().enumerate();
            lines.map(move |(line_at, line)| Missed {
                place: Place {
                    class: class_at,
                    line: line_at,
                },
                class,
                line,
            })
        });
        lines.filter(|it| {
            self.instructions_missed_at(it.place) > 0 && (self.is_wanted)(it.class, it.line)
        })
    }

    pub fn instructions_missed_at(&self, Place { class, line }: Place) -> u32 {
        self.jacoco.classes()[class].lines[line].instructions - self.covered[class][line]
    }

    pub fn gain(&self, test: &Probes) -> Result<Gain> {
        let mut shares = Vec::new();
        for class in test.beyond(&self.probes).classes() {
            let (before, about) = (&self.covered[class], &self.jacoco.classes()[class]);
            let after = self.jacoco.covered(class, &[&self.probes, test])?;
            let alone = match self.measure {
                Measure::Lines if after != *before => Some(self.jacoco.covered(class, &[test])?),
                _ => None,
            };
            for line in (0..after.len()).filter(|line| after[*line] > before[*line]) {
                let sets_a_record = |alone: &Arc<[u32]>| alone[line] > self.records[class][line];
                shares.push(Share {
                    place: Place { class, line },
                    instructions: after[line] - before[line],
                    counts: (self.is_wanted)(about, &about.lines[line])
                        && alone.as_ref().is_none_or(sets_a_record),
                });
            }
        }
        Ok(Gain(shares))
    }

    /// Counts a test among those that are kept.
    pub fn enter(&mut self, test: &Probes) -> Result<()> {
        let classes = test.beyond(&self.probes).classes();
        self.probes.add(test);
        for class in classes {
            self.covered[class] = self.jacoco.covered(class, &[&self.probes])?;
            if self.measure == Measure::Lines {
                let alone = self.jacoco.covered(class, &[test])?;
                let pairs = self.records[class].iter().zip(alone.iter());
                self.records[class] = pairs.map(|(record, own)| *record.max(own)).collect();
            }
        }
        Ok(())
    }

    /// A gain by source line, which a lambda or an inner class may share with the code around it.
    /// Those that the test is kept for come first. Ask before entering the test.
    pub fn added_lines(&self, gain: &Gain) -> Vec<AddedLine> {
        let classes = self.jacoco.classes();
        let number = |share: &Share| classes[share.place.class].lines[share.place.line].number;
        let mut shares = gain.0.clone();
        shares.sort_by_key(|share| (!share.counts, share.place.class, number(share)));
        let mut lines: Vec<(&Class, AddedLine)> = Vec::new();
        for share in &shares {
            let (class, number) = (&classes[share.place.class], number(share));
            let same = lines
                .iter_mut()
                .find(|(other, it)| it.number == number && other.shares_its_file_with(class));
            match same {
                Some((_, line)) => line.instructions += share.instructions,
                None => lines.push((
                    class,
                    AddedLine {
                        class: class.name.clone(),
                        source_file: class.source_file.clone(),
                        number,
                        instructions: share.instructions,
                        is_new: number > 0 && !self.covers_some_of(class, number),
                    },
                )),
            }
        }
        lines.into_iter().map(|(_, line)| line).collect()
    }

    fn covers_some_of(&self, file_of: &Class, number: u32) -> bool {
        let classes = self.jacoco.classes().iter().zip(&self.covered);
        classes
            .filter(|(class, _)| class.shares_its_file_with(file_of))
            .flat_map(|(class, covered)| class.lines.iter().zip(covered.iter()))
            .any(|(line, covered)| line.number == number && *covered > 0)
    }
}

impl Gain {
    pub fn is_worth_a_test(&self) -> bool {
        self.0.iter().any(|share| share.counts)
    }

    pub fn instructions(&self) -> u32 {
        self.0.iter().map(|share| share.instructions).sum()
    }

    /// Whether it has all for which a test with the other gain would be kept.
    pub fn makes_up_for(&self, other: &Self) -> bool {
        let mut wanted = other.0.iter().filter(|share| share.counts);
        wanted.all(|wanted| {
            self.0.iter().any(|share| {
                share.place == wanted.place
                    && share.counts
                    && share.instructions >= wanted.instructions
            })
        })
    }
}
