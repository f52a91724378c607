//! The last stage: the project's own build compiles and runs the touched test classes, on a copy.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::builds::Files;
use super::{Entrant, Objections, standing};
use crate::events::Events;
use crate::project::{CopyBuild, Module, Project, ProjectSettings, build_copy};
use crate::stop::Stop;

/// A build stops at the first tool that objects, so each round may bring out new complaints.
const MOST_BUILDS: usize = 4;

pub struct ProjectBuild<'a> {
    pub project: &'a Project,
    pub settings: &'a ProjectSettings,
    pub state_dir: &'a Path,
}

impl ProjectBuild<'_> {
    /// None where the build had no say: there is no build tool, or it gave no verdict on our lines.
    pub(super) fn check(
        &self,
        module: &Module,
        files: &Files,
        entrants: &[Entrant],
        stop: &Stop,
        events: &Events,
    ) -> Result<Option<Objections>> {
        let mut objections = vec![None; entrants.len()];
        for _ in 0..MOST_BUILDS {
            let drafts = files.drafts(entrants, &mut objections);
            let standing = standing(entrants, &objections);
            if standing.is_empty() {
                return Ok(Some(objections));
            }
            let edits: Vec<_> = drafts
                .iter()
                .map(|it| (it.path.clone(), it.edited.bytes.clone()))
                .collect();
            let classes: BTreeSet<String> = standing
                .iter()
                .flat_map(|(_, it)| it.runs_in.iter().cloned())
                .collect();
            let classes: Vec<String> = classes.into_iter().collect();
            events.phase("Running the new tests in the project's own build");
            match build_copy(
                self.project,
                self.settings,
                module,
                self.state_dir,
                &edits,
                &classes,
                stop,
            )? {
                CopyBuild::NoBuildTool => return Ok(None),
                CopyBuild::Stopped => {
                    events.warn(
                        "the run ended before the project's own build had checked the proposals",
                    );
                    return Ok(objections.iter().any(Option::is_some).then_some(objections));
                }
                CopyBuild::Ran { failures, ran } => {
                    for (at, entrant) in standing {
                        let failure = failures.iter().find(|it| it.method == entrant.name());
                        objections[at] = match failure {
                            Some(failure) => Some(format!(
                                "it fails in the project's build: {:.200}",
                                failure.message
                            )),
                            None if ran.iter().any(|(_, method)| method == entrant.name()) => None,
                            None => Some("the project's build does not run it".to_owned()),
                        };
                    }
                    return Ok(Some(objections));
                }
                CopyBuild::Refused { problems, log_tail } => {
                    for problem in &problems {
                        let draft = drafts.iter().filter(|draft| draft.path == problem.file);
                        for at in draft.flat_map(|draft| draft.blamed_for(problem.line, entrants)) {
                            objections[at].get_or_insert(format!(
                                "the project's build refuses it: {:.200}",
                                problem.message
                            ));
                        }
                    }
                    if super::standing(entrants, &objections).len() == standing.len() {
                        events.warn(format!(
                            "the project's own build failed on a copy without naming a new test, so it has not checked the proposals:\n{log_tail}"
                        ));
                        return Ok(objections.iter().any(Option::is_some).then_some(objections));
                    }
                }
            }
        }
        let unconfirmed =
            format!("the project's build still refused the tests after {MOST_BUILDS} rounds");
        Ok(Some(
            objections
                .into_iter()
                .map(|it| it.or(Some(unconfirmed.clone())))
                .collect(),
        ))
    }
}
