//! The last stage: the project's own build compiles the touched test classes, checks their style
//! and runs them, on a copy.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::builds::{Draft, Files};
use super::lineage::Lineage;
use super::{Entrant, Objections, standing};
use crate::events::Events;
use crate::project::{
    BuildOrder, CopyBuild, Module, Project, ProjectSettings, Refusal, TestFailure, as_reported,
    build_copy,
};
use crate::stop::Stop;
use crate::syntax::Language;

/// A build stops at the first tool that objects, so each round may bring out new complaints.
const MOST_BUILDS: usize = 6;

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
        let mut waived = Vec::new();
        for _ in 0..MOST_BUILDS {
            let drafts = files.drafts(entrants, objections);
            let offered = standing(entrants, objections);
            if offered.is_empty() || self.stop.reason().is_some() {
                return Ok(false);
            }
            events.phase("Running the new tests in the project's own build");
            let order = BuildOrder {
                edits: &drafts.iter().map(Draft::edit).collect::<Vec<_>>(),
                test_classes: &selection(&offered, lineage),
                waived_checks: &waived,
                ..BuildOrder::of(module)
            };
            let refusal = match self.build(&order)? {
                CopyBuild::NoBuildTool | CopyBuild::Stopped => return Ok(false),
                CopyBuild::Ran { failures, ran } => {
                    for (at, entrant) in offered {
                        objections[at] = objection(entrant, &failures, &ran);
                    }
                    return Ok(true);
                }
                CopyBuild::Refused(refusal) => refusal,
            };
            let mut blamed = authors(&refusal, &drafts, entrants);
            if let Some(check) = refusal.style_check.as_ref().filter(|_| blamed.is_empty()) {
                blamed = self.worsened(&refusal, &order, &drafts, files)?;
                if blamed.is_empty() && self.stop.reason().is_none() {
                    events.warn(format!(
                        "{check} fails without the new tests too, so the closing build goes on without it:\n{}",
                        refusal.log_tail
                    ));
                    waived.push(check.clone());
                }
            } else if blamed.is_empty() {
                events.warn(format!(
                    "the project's build failed on a copy, and named no new test:\n{}",
                    refusal.log_tail
                ));
                return Ok(false);
            }
            for (at, message) in blamed {
                objections[at]
                    .get_or_insert(format!("the project's build refuses it: {message:.200}"));
            }
        }
        for objection in objections {
            objection.get_or_insert(format!(
                "the project's build still refused the tests after {MOST_BUILDS} rounds"
            ));
        }
        Ok(false)
    }

    fn build(&self, order: &BuildOrder) -> Result<CopyBuild> {
        build_copy(
            self.project,
            self.settings,
            self.state_dir,
            order,
            self.stop,
        )
    }

    /// A complaint about an old line may still be our doing, as when a file has grown too long. So
    /// this builds the files as they were, and blames the entrants in those that have fared worse.
    fn worsened<'r>(
        &self,
        refusal: &'r Refusal,
        order: &BuildOrder,
        drafts: &[Draft],
        files: &Files,
    ) -> Result<Blamed<'r>> {
        let originals = drafts
            .iter()
            .map(|it| (it.path.clone(), files.source(&it.path).bytes().to_vec()));
        let originals: Vec<_> = originals.filter(|(_, bytes)| !bytes.is_empty()).collect();
        let control = BuildOrder {
            edits: &originals,
            test_classes: &[],
            ..*order
        };
        let before = match self.build(&control)? {
            CopyBuild::Refused(before) if before.style_check == refusal.style_check => Some(before),
            CopyBuild::Stopped => return Ok(Vec::new()),
            _ => None,
        };
        let mut blamed = Vec::new();
        for draft in drafts {
            let earlier = before.iter().flat_map(|it| it.about(&draft.path)).count();
            if let Some(problem) = refusal.about(&draft.path).nth(earlier) {
                blamed.extend(draft.members.iter().map(|at| (*at, &*problem.message)));
            }
        }
        if blamed.is_empty() && before.is_none() {
            let everyone = drafts.iter().flat_map(|draft| &draft.members);
            blamed.extend(everyone.map(|at| (*at, &*refusal.log_tail)));
        }
        Ok(blamed)
    }
}

/// Positions among the entrants, each with what the build said.
type Blamed<'a> = Vec<(usize, &'a str)>;

fn authors<'r>(refusal: &'r Refusal, drafts: &[Draft], entrants: &[Entrant]) -> Blamed<'r> {
    let mut blamed = Vec::new();
    for draft in drafts {
        for problem in refusal.about(&draft.path) {
            let authors = draft.blamed_for(problem.line, entrants).into_iter();
            blamed.extend(authors.map(|at| (at, &*problem.message)));
        }
    }
    blamed
}

/// Whole classes, or only the new methods of a class that has tests which must not run. The build
/// is not confined, so it matters more here than anywhere.
fn selection(entrants: &[(usize, &Entrant)], lineage: &Lineage) -> Vec<String> {
    let mut methods: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (_, entrant) in entrants {
        for class in &entrant.runs_in {
            // Kotlin's names may hold what a pattern reserves. `?` is any one character.
            let name = entrant.name().replace([',', '+', '#', '!', '%', '*'], "?");
            // The second form is that of a JUnit 4 parameter row.
            methods
                .entry(class)
                .or_default()
                .push(format!("{name}+{name}[*]"));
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
        // A provider may put words after a name, which only in Java cannot be part of it.
        let method = match Language::of(&entrant.candidate.file) {
            Language::Java => method.split(' ').next().unwrap_or_default(),
            Language::Kotlin => method,
        };
        method == as_reported(entrant.name()) && (!is_known || entrant.runs_in.contains(class))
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
