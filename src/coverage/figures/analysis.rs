//! Works out every view of every class, a batch at a time, and writes the figures down.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::classes::{self, SourceFile};
use super::evidence::{Analyst, Answer, Content, Evidence};
use super::fit::Fit;
use super::reading::{Reading, Source};
use super::saved::{Entry, FileEntry, FileName, Heading, Writer};
use super::summary::{Origin, Summary, Table, Tally, UploadSummary};
use super::view::View;
use crate::events::{Event, Events};
use crate::jvm::Worker;
use crate::project::Program;
use crate::store::{FigureFile, Store};

/// Positions among the origins, in order.
type Origins = Vec<usize>;

struct Analysis<'a> {
    evidence: &'a Evidence,
    views: Vec<View>,
    writer: Writer,
    /// In the order of the evidence's.
    uploads: Vec<UploadSummary>,
    /// For each view, by package.
    tallies: Vec<BTreeMap<String, Tally>>,
    files: Vec<FileName>,
    refused: Vec<String>,
}

/// All that is known about one source file.
struct Case<'a> {
    blanks: Vec<Reading>,
    /// The classes as the exec data of each set of origins has them.
    answers: BTreeMap<&'a Origins, &'a [Answer]>,
    /// Each with its origin.
    fits: Vec<(usize, Fit)>,
    /// For each class, the origins with data for its name, and whether that is about its bytes.
    claims: Vec<BTreeSet<(usize, bool)>>,
}

pub fn analyse(program: &Program, store: &Store, events: &Events) -> Result<FigureFile> {
    events.phase("Analysing the coverage");
    let mut worker = Worker::coverage(&program.jdk()?, store.dir())?;
    let evidence = Evidence::read(store)?;
    let batches = classes::batches(&program.classes, |id| evidence.has_data(id), events)?;
    let key = super::key(program, evidence.uploads.iter().map(|it| &it.stored));
    let views = View::all(&evidence.origins);
    let mut analysis = Analysis {
        evidence: &evidence,
        writer: Writer(store.new_figure_file(&key)?),
        uploads: evidence.uploads.iter().map(|it| it.summary()).collect(),
        tallies: vec![BTreeMap::new(); views.len()],
        views,
        files: Vec::new(),
        refused: Vec::new(),
    };
    let size =
        |batch: &Vec<SourceFile>| -> u64 { batch.iter().map(|it| it.classes.len() as u64).sum() };
    let (mut done, total) = (0, batches.iter().map(size).sum());
    for batch in batches {
        events.emit(Event::Progress { done, total });
        analysis.batch(&mut worker, &batch)?;
        done += size(&batch);
    }
    analysis.finish()
}

impl Analysis<'_> {
    fn all_origins(&self) -> Origins {
        (0..self.evidence.origins.len()).collect()
    }

    fn all_but(&self, origin: usize) -> Origins {
        (self.all_origins().into_iter().filter(|it| *it != origin)).collect()
    }

    fn batch(&mut self, worker: &mut Worker, batch: &[SourceFile]) -> Result<()> {
        let mut sets = BTreeSet::from([Vec::new(), self.all_origins()]);
        for origin in self.all_origins() {
            sets.extend([vec![origin], self.all_but(origin)]);
        }
        let mut analyst = Analyst::new(worker, self.evidence, batch);
        let answers = sets.iter().map(|set| Ok((set, analyst.analyse(set)?)));
        let answers = answers.collect::<Result<Vec<_>>>()?;
        let mut first = 0;
        for file in batch {
            let own = first..first + file.classes.len();
            first = own.end;
            let answers = answers.iter().map(|(set, all)| (*set, &all[own.clone()]));
            let case = self.case(file, answers.collect());
            self.record(file, &case)?;
        }
        Ok(())
    }

    fn case<'a>(
        &mut self,
        file: &SourceFile,
        answers: BTreeMap<&'a Origins, &'a [Answer]>,
    ) -> Case<'a> {
        let mut blanks = Vec::new();
        for (class, answer) in file.classes.iter().zip(answers[&Vec::new()]) {
            if let Err(reason) = &**answer {
                (self.refused).push(format!("{}: {reason}", class.binary_name()));
            }
            blanks.push(Result::clone(answer).unwrap_or_default());
        }
        let mut claims = vec![BTreeSet::new(); file.classes.len()];
        let mut fits = Vec::new();
        for (upload, summary) in self.evidence.uploads.iter().zip(&mut self.uploads) {
            let classes = file.classes.iter().enumerate();
            // Whether the data fits, for each class that there is data for.
            let mut verdicts = BTreeMap::new();
            match &upload.content {
                Content::Exec { names, ids } => {
                    let answers = answers[&vec![upload.origin]];
                    for (at, class) in classes.filter(|(_, it)| names.contains(&*it.name)) {
                        verdicts.insert(at, ids.contains(&class.id) && answers[at].is_ok());
                    }
                }
                Content::Xml { report, listings } => {
                    let mut listed = BTreeMap::<usize, Vec<usize>>::new();
                    for (at, class) in classes {
                        for package in listings.get(&*class.name).into_iter().flatten() {
                            listed.entry(*package).or_default().push(at);
                        }
                    }
                    for (package, classes) in listed {
                        let fit = Fit::of(&report.packages[package], file, &blanks);
                        for at in classes {
                            *verdicts.entry(at).or_default() |= fit.is_some();
                        }
                        fits.extend(fit.map(|fit| (upload.origin, fit)));
                    }
                }
            }
            for (at, fits) in verdicts {
                claims[at].insert((upload.origin, fits));
                summary.classes += 1;
                summary.stale += u32::from(!fits);
            }
        }
        Case {
            blanks,
            answers,
            fits,
            claims,
        }
    }

    fn record(&mut self, file: &SourceFile, case: &Case) -> Result<()> {
        let names = Vec::from_iter(file.classes.iter().map(|it| it.binary_name()));
        for (name, blank) in names.iter().zip(&case.blanks) {
            self.writer.put(Entry::Blank(name), blank)?;
        }
        let (all, count) = (self.all_origins(), self.evidence.origins.len());
        for (position, view) in self.views.iter().enumerate() {
            // Views come as `View::all` has them.
            let origin = position.saturating_sub(1) % count;
            let own = vec![origin];
            let is_current = |at: &usize| match view {
                View::Combined => !case.is_stale(*at, &all),
                View::Origin(_) => !case.is_stale(*at, &own),
                View::Only(_) => !case.is_stale(*at, &all) && !case.is_stale(*at, &own),
            };
            let current = Vec::from_iter((0..names.len()).filter(is_current));
            let source = match view {
                View::Combined => case.source(&all, &current),
                View::Origin(_) => case.source(&own, &current),
                View::Only(_) => case.source(&all, &current).beyond(
                    &case.source(&self.all_but(origin), &current),
                    &case.source(&own, &current),
                ),
            };
            for (at, name) in names.iter().enumerate() {
                let reading = current.binary_search(&at).ok();
                let reading = reading.map(|at| &source.classes[at]);
                if reading != Some(&case.blanks[at]) {
                    self.writer.put(Entry::Class(view, name), &reading)?;
                }
            }
            let tally = self.tallies[position].entry(file.package.clone());
            (tally.or_default()).add(source.counters, names.len() - current.len());
            // Only what can be exported is kept by file.
            if !matches!(view, View::Only(_)) {
                let entry = FileEntry {
                    lines: source.lines,
                    counters: source.counters,
                };
                (self.writer).put(Entry::File(view, self.files.len()), &entry)?;
            }
        }
        self.files.push(FileName {
            package: file.package.clone(),
            name: file.name.as_deref().map(str::to_owned),
            classes: names,
        });
        Ok(())
    }

    fn finish(self) -> Result<FigureFile> {
        let mut origins = Vec::new();
        for (upload, summary) in self.evidence.uploads.iter().zip(self.uploads) {
            Origin::add(&mut origins, &upload.stored.origin, summary);
        }
        let tables = self.views.into_iter().zip(self.tallies);
        let summary = Summary {
            origins,
            tables: tables.map(|(view, it)| Table::of(view, it)).collect(),
        };
        let warning = self.refused.first().map(|first| match self.refused.len() {
            1 => format!("JaCoCo refuses a class, which is in no figure: {first}"),
            count => format!("JaCoCo refuses {count} classes, which are in no figure, as {first}"),
        });
        let heading = Heading {
            origins: self.evidence.origins.clone(),
            warning,
        };
        self.writer.put(Entry::Heading, &heading)?;
        self.writer.put(Entry::Summary, &summary)?;
        self.writer.put(Entry::Files, &self.files)?;
        self.writer.0.finish()
    }
}

impl Case<'_> {
    fn is_stale(&self, class: usize, origins: &Origins) -> bool {
        let claims = |fits| (origins.iter()).any(|it| self.claims[class].contains(&(*it, fits)));
        self.blanks[class].has_code() && claims(false) && !claims(true)
    }

    /// What these origins cover of the classes at these positions.
    fn source(&self, origins: &Origins, positions: &[usize]) -> Source {
        let answers = self.answers[origins];
        let reading = |at: &usize| answers[*at].as_ref().as_ref().unwrap_or(&self.blanks[*at]);
        let executed = Source::of(positions.iter().map(reading).cloned().collect());
        let fits = self.fits.iter().filter(|(it, _)| origins.contains(it));
        fits.fold(executed, |all, (_, fit)| {
            all.union(&fit.source(positions, &self.blanks))
        })
    }
}
