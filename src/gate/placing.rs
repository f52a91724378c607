//! Moves tests from beside their parents to where `--placement` wants them, and checks them there.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Candidate, Entrant, Gate, Objections, ProjectBuild};
use crate::jvm::Compiler;
use crate::project::TestClassFilter;
use crate::stop::Stop;
use crate::syntax::{Language, NewClass, new_class_names};

impl Gate<'_> {
    /// One that does not hold up inside its parent stays where it is.
    pub(super) fn join_their_parents(
        &mut self,
        entrants: &mut [Entrant],
        compiler: &mut Compiler,
        stop: &Stop,
    ) -> Result<()> {
        let mut joined: BTreeMap<usize, Entrant> = BTreeMap::new();
        for (at, entrant) in entrants.iter().enumerate() {
            let candidate = &entrant.candidate;
            // An old test must not come to fail, in this version or in the other.
            let may_fail = entrant.crash.is_some() || candidate.contrast.is_some();
            let Some(parent) = candidate.from.as_ref().filter(|_| !may_fail) else {
                continue;
            };
            let source = self.files.source(&candidate.file);
            if let Some(addition) = source.inside_test(&candidate.addition, parent)? {
                let mut trial = entrant.clone();
                trial.candidate.addition = addition;
                joined.insert(at, trial);
            }
        }
        let mut trials: Vec<Entrant> = joined.values().cloned().collect();
        let objections = self.recheck(&mut trials, compiler, stop)?;
        self.withdraw(&mut joined, objections);

        let mut trials: Vec<Entrant> = joined.values().cloned().collect();
        let shares_its_test =
            |one: &Entrant| trials.iter().filter(|it| it.test() == one.test()).count() > 1;
        if trials.iter().any(shares_its_test) {
            let objections = self.recheck_together(&mut trials, compiler, stop)?;
            self.withdraw(&mut joined, objections);
        }
        for (at, entrant) in joined {
            entrants[at] = entrant;
        }
        Ok(())
    }

    fn withdraw(&self, joined: &mut BTreeMap<usize, Entrant>, objections: Objections) {
        let mut objections = objections.into_iter();
        joined.retain(|_, entrant| {
            let objection = objections.next().flatten();
            if let Some(reason) = &objection {
                let parent = entrant.name();
                (self.events).detail(format!(
                    "A test stays beside {parent}, since inside it {reason}"
                ));
            }
            objection.is_none()
        });
    }

    /// One that does not hold up there is refused, since no existing file may change.
    pub(super) fn move_to_new_classes(
        &mut self,
        entrants: &mut [Entrant],
        build: &ProjectBuild,
        compiler: &mut Compiler,
        stop: &Stop,
    ) -> Result<Objections> {
        let filter = TestClassFilter::of(
            build.project,
            build.settings,
            build.state_dir,
            self.lab.module(),
        )?;
        let mut objections = vec![None; entrants.len()];
        let mut moved: BTreeMap<usize, Entrant> = BTreeMap::new();
        for (at, entrant) in entrants.iter().enumerate() {
            match self.in_new_class(&entrant.candidate, &filter, &moved)? {
                Ok(None) => {}
                Ok(Some(candidate)) => {
                    let trial = Entrant {
                        runs_in: vec![candidate.addition.host.clone()],
                        infected: vec![entrant.infected.concat()],
                        candidate,
                        ..entrant.clone()
                    };
                    moved.insert(at, trial);
                }
                Err(reason) => objections[at] = Some(reason),
            }
        }
        let (positions, mut trials): (Vec<usize>, Vec<Entrant>) = moved.into_iter().unzip();
        let verdicts = self.recheck(&mut trials, compiler, stop)?;
        for ((at, trial), verdict) in positions.into_iter().zip(trials).zip(verdicts) {
            match verdict {
                Some(reason) => objections[at] = Some(format!("in a class of its own, {reason}")),
                None => entrants[at] = trial,
            }
        }
        Ok(objections)
    }

    /// `None` for a candidate that is in a new class already, and for Kotlin.
    fn in_new_class(
        &mut self,
        candidate: &Candidate,
        filter: &TestClassFilter,
        moved: &BTreeMap<usize, Entrant>,
    ) -> Result<Result<Option<Candidate>, String>> {
        if Language::of(&candidate.file) == Language::Kotlin
            || candidate.addition.place.is_new_class()
        {
            return Ok(Ok(None));
        }
        let addition = &candidate.addition;
        let (package, host, _) = addition.host_parts();
        let mut names = new_class_names(host).into_iter();
        let Some(name) =
            names.find(|name| name == host || filter.accepts(&format!("{package}{name}")))
        else {
            return Ok(Err(format!(
                "the build would run no new class of a name like {host}"
            )));
        };
        if name == host {
            return Ok(Ok(None));
        }
        let file = candidate.file.with_file_name(format!("{name}.java"));
        self.files.open_new(&file, &candidate.file)?;
        let others = moved
            .values()
            .map(|it| &it.candidate)
            .filter(|it| it.file == file);
        let new_class = NewClass {
            name: &name,
            source: self.files.source(&file),
            other_tests: others.map(|it| it.addition.name.as_str()).collect(),
            leaves_supertypes: self
                .lineage
                .inherits_tests(self.lab.module(), &addition.host),
        };
        let addition = (self.files.source(&candidate.file)).in_new_class(addition, &new_class)?;
        Ok(Ok(Some(Candidate {
            file,
            addition,
            ..candidate.clone()
        })))
    }
}

/// A stage that runs a test cannot tell which of the lines that joined it are at fault.
pub(super) fn share_objections(entrants: &[Entrant], objections: &mut Objections) {
    let by_test: BTreeMap<_, String> = (entrants.iter().zip(objections.iter()))
        .filter_map(|(entrant, objection)| Some((entrant.test(), objection.clone()?)))
        .collect();
    for (entrant, objection) in entrants.iter().zip(objections) {
        *objection = objection
            .take()
            .or_else(|| by_test.get(&entrant.test()).cloned());
    }
}
