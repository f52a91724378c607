//! The last stage: the project's own build compiles and runs the touched test classes, on a copy.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::builds::Files;
use super::lineage::Lineage;
use super::{Entrant, Objections, standing};
use crate::events::Events;
use crate::project::{CopyBuild, Module, Project, ProjectSettings, TestFailure, build_copy};
use crate::stop::Stop;

/// A build stops at the first tool that objects, so each round may bring out new complaints.
const MOST_BUILDS: usize = 4;

pub struct ProjectBuild<'a> {
    pub project: &'a Project,
    pub settings: &'a ProjectSettings,
    pub state_dir: &'a Path,
    pub stop: &'a Stop,
}

impl ProjectBuild<'_> {
    /// Returns whether the build passed the entrants against which it had no objection.
    pub(super) fn check(
        &self,
        module: &Module,
        files: &Files,
        lineage: &Lineage,
        entrants: &[Entrant],
        objections: &mut Objections,
        events: &Events,
    ) -> Result<bool> {
        for _ in 0..MOST_BUILDS {
            let drafts = files.drafts(entrants, objections);
            let offered = standing(entrants, objections);
            if offered.is_empty() || self.stop.reason().is_some() {
                return Ok(false);
            }
            let edits: Vec<_> = drafts
                .iter()
                .map(|it| (it.path.clone(), it.edited.bytes.clone()))
                .collect();
            let tests = selection(&offered, lineage);
            events.phase("Running the new tests in the project's own build");
            match build_copy(
                self.project,
                self.settings,
                module,
                self.state_dir,
                &edits,
                &tests,
                self.stop,
            )? {
                CopyBuild::NoBuildTool | CopyBuild::Stopped => return Ok(false),
                CopyBuild::Ran { failures, ran } => {
                    for (at, entrant) in offered {
                        objections[at] = objection(entrant, &failures, &ran);
                    }
                    return Ok(true);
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
                    if standing(entrants, objections).len() == offered.len() {
                        events.warn(format!("the project's build failed on a copy, and named no new test:\n{log_tail}"));
                        return Ok(false);
                    }
                }
            }
        }
        for objection in objections {
            objection.get_or_insert(format!(
                "the project's build still refused the tests after {MOST_BUILDS} rounds"
            ));
        }
        Ok(false)
    }
}

/// Whole classes, or only the new methods of a class that has tests which must not run. The build
/// is not confined, so it matters more here than anywhere.
fn selection(entrants: &[(usize, &Entrant)], lineage: &Lineage) -> Vec<String> {
    let mut methods: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (_, entrant) in entrants {
        for class in &entrant.runs_in {
            // The second form is that of a JUnit 4 parameter row.
            methods
                .entry(class)
                .or_default()
                .push(format!("{0}+{0}[*]", entrant.name()));
        }
    }
    let select = |(class, methods): (&str, Vec<String>)| match lineage.may_run_whole(class) {
        true => class.to_owned(),
        false => format!("{class}#{}", methods.join("+")),
    };
    methods.into_iter().map(select).collect()
}

fn objection(
    entrant: &Entrant,
    failures: &[TestFailure],
    ran: &[(String, String)],
) -> Option<String> {
    // A report may call a class by its display name, and then only the method's name is left to go by.
    let is_known = ran.iter().any(|(class, _)| entrant.runs_in.contains(class));
    let is_it = |class: &String, method: &str| {
        method == entrant.name() && (!is_known || entrant.runs_in.contains(class))
    };
    match failures.iter().find(|it| is_it(&it.class, &it.method)) {
        Some(failure) => Some(format!(
            "it fails in the project's build: {:.200}",
            failure.message
        )),
        None if ran.iter().any(|(class, method)| is_it(class, method)) => None,
        None => Some("the project's build does not run it".to_owned()),
    }
}
