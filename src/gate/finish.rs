//! Between `adds` and the closing stages, each test gets the place, the comments and the format
//! that it ships with. Its proof must be known by then, since a comment may tell it.
//!
//! Suspects take the same way, and leave the gate here: they fail, so no later stage is for them.

use anyhow::Result;

use super::{Entrant, Gate, Objections, ProjectBuild, Stage, Suspect, Writing, remarks};
use crate::jvm::Compiler;
use crate::project::Formatter;
use crate::stop::Stop;
use crate::syntax::{Language, Placement, Source};

/// What a suspect's test must fail with.
#[derive(Clone)]
pub struct Crash {
    pub exception: String,
    pub site: String,
    pub curl: Vec<String>,
}

impl Gate<'_> {
    /// Returns the suspects whose final text fails as they claim.
    pub fn finish(
        &mut self,
        suspects: Vec<Suspect>,
        writing: &Writing,
        build: &ProjectBuild,
        compiler: &mut Compiler,
        stop: &Stop,
    ) -> Result<Vec<Suspect>> {
        let suspects = suspects.into_iter().map(|suspect| Entrant {
            crash: Some(Crash {
                exception: suspect.exception,
                site: suspect.site,
                curl: suspect.curl,
            }),
            ..self.entrant(suspect.candidate)
        });
        let mut suspects: Vec<Entrant> = suspects.collect();
        let objections = self.recheck(&mut suspects, compiler, stop)?;
        self.leave_out(&mut suspects, objections);

        let mut entrants = std::mem::take(&mut self.admitted);
        entrants.extend(suspects);
        let is_kotlin = |it: &Entrant| Language::of(&it.candidate.file) == Language::Kotlin;
        if writing.placement != Placement::Beside && entrants.iter().any(is_kotlin) {
            (self.events).warn(
                "--placement is for Java: new Kotlin tests go beside the others in their class",
            );
        }
        match writing.placement {
            Placement::Beside => {}
            Placement::InTest => self.join_their_parents(&mut entrants, compiler, stop)?,
            Placement::NewClass => {
                let objections = self.move_to_new_classes(&mut entrants, build, compiler, stop)?;
                self.leave_out(&mut entrants, objections);
            }
        }
        for entrant in &mut entrants {
            remarks::add(entrant, writing.comments, &self.files, self.lab.catalog());
        }
        let objections = self.format(&mut entrants, writing, build, compiler, stop)?;
        self.leave_out(&mut entrants, objections);

        let mut suspects = Vec::new();
        for entrant in entrants {
            match entrant.crash {
                Some(Crash {
                    exception,
                    site,
                    curl,
                }) => suspects.push(Suspect {
                    candidate: entrant.candidate,
                    exception,
                    site,
                    curl,
                }),
                None => self.admitted.push(entrant),
            }
        }
        if writing.placement != Placement::Beside
            || self.funnel.stages.contains_key(&Stage::Written)
        {
            self.funnel.pass(Stage::Written, self.admitted.len());
        }
        Ok(suspects)
    }

    /// A suspect is no candidate for a proposal, so the funnel does not count it.
    fn leave_out(&mut self, entrants: &mut Vec<Entrant>, objections: Objections) {
        let mut kept_objections = Vec::new();
        for (entrant, objection) in std::mem::take(entrants).into_iter().zip(objections) {
            match (&entrant.crash, objection) {
                (Some(crash), Some(reason)) => {
                    let site = &crash.site;
                    self.events
                        .detail(format!("The suspect at {site} is left out: {reason}"));
                }
                (_, objection) => {
                    entrants.push(entrant);
                    kept_objections.push(objection);
                }
            }
        }
        self.drop_refused(Stage::Written, entrants, kept_objections);
    }

    /// Text with the same tokens is the same code. Any other has to prove its claims again.
    fn format(
        &mut self,
        entrants: &mut [Entrant],
        writing: &Writing,
        build: &ProjectBuild,
        compiler: &mut Compiler,
        stop: &Stop,
    ) -> Result<Objections> {
        let mut objections = vec![None; entrants.len()];
        let (module, command) = (self.lab.module(), writing.format_command.as_ref());
        let formatter = Formatter::of(
            build.project,
            build.settings,
            build.state_dir,
            module,
            command,
        )?;
        let Some(formatter) = formatter.filter(|_| !entrants.is_empty()) else {
            return Ok(objections);
        };
        self.events.phase("Formatting the new tests");
        let drafts = self.files.drafts(entrants, &mut objections);
        let edits: Vec<_> = drafts.iter().map(|draft| draft.edit()).collect();
        let formatted = match formatter.format(&edits, build.stop)? {
            Ok(formatted) => formatted,
            Err(reason) => {
                self.events.warn(format!(
                    "the new tests are not formatted, since the formatter gave no result:\n{reason}"
                ));
                return Ok(objections);
            }
        };
        let mut rewritten = Vec::new();
        for (draft, bytes) in drafts.iter().zip(formatted) {
            let source = Source::parse_as(bytes, &module.encoding, Language::of(&draft.path))?;
            for at in &draft.members {
                let (name, original) = (entrants[*at].name(), self.files.source(&draft.path));
                let addition = &entrants[*at].candidate.addition;
                let Some(new) = source.as_formatted(addition, original)? else {
                    self.events.warn(format!("{name} is not formatted: it cannot be told from the other lines in the formatter's result"));
                    continue;
                };
                if !new.has_the_tokens_of(addition)? {
                    rewritten.push(*at);
                }
                entrants[*at].candidate.addition = new;
            }
        }
        let mut trials: Vec<Entrant> = rewritten.iter().map(|at| entrants[*at].clone()).collect();
        let verdicts = self.recheck(&mut trials, compiler, stop)?;
        for (at, verdict) in rewritten.into_iter().zip(verdicts) {
            objections[at] = verdict.map(|reason| format!("once it is formatted, {reason}"));
        }
        Ok(objections)
    }
}
