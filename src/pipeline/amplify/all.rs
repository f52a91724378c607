//! The selector `all`: every method in scope is visited, and whatever is distinct is kept.

use anyhow::Result;

use super::quarries;
use super::waves::{class_names, waves};
use super::{Generation, Workshop};
use crate::gate::{Distinct, Tally};
use crate::generators::amplify::{AnyPursuit, Errand};
use crate::generators::search::Chase;
use crate::pipeline::Context;
use crate::pipeline::progress::Progress;
use crate::pipeline::session::Session;
use crate::report::Report;

pub fn amplify(
    context: Context,
    generation: &mut Generation,
    session: &Session,
    report: &mut Report,
) -> Result<()> {
    let (lab, baseline, catalog) = (&session.lab, &session.baseline, session.lab.catalog());
    let starting_tests = session.starting_tests();
    let mut workshop = Workshop::open(context, lab, baseline, starting_tests, session.suite_time)?;
    generation.keep_to(session.share, session.suite_time, &mut workshop);
    let mut waypoints = session.targets.open.clone();
    waypoints
        .retain(|no| !catalog.changes_a_declaration(*no) && !baseline.is_left_to_set_aside(*no));
    waypoints.dedup_by_key(|no| {
        let mutant = catalog.get(*no);
        (&mutant.class, &mutant.method, &mutant.descriptor)
    });
    let mut rule = Distinct::default();
    let progress = Progress::of_search(waypoints.len(), context.events);
    for wave in waves(&waypoints, catalog, baseline) {
        let names = class_names(&wave, catalog);
        let on_gaps = &|count| progress.searched(count);
        // Together the two would offer each method twice over.
        if context.settings.generators.amplifies() {
            (context.events).phase(format!("Amplifying the tests of {names}"));
            let errand = Errand {
                gaps: &wave,
                pursuit: Some(&AnyPursuit),
                on_gaps,
            };
            workshop.amplify(&errand, &mut rule, baseline, &mut report.timings)?;
        } else {
            (context.events).phase(format!("Generating tests for {names}"));
            let quarries = &quarries::for_methods(&wave, catalog);
            let chase = Chase {
                quarries,
                zeal: 100,
                on_gaps,
            };
            workshop.generate(&chase, &mut rule, baseline, &mut report.timings)?;
        }
        if let Some(reason) = workshop.search_stop.reason() {
            report.stop_reason = reason.into();
            break;
        }
    }
    // A waypoint is nothing that could be hit or missed.
    workshop.stock.aims = Tally::default();
    generation.close(workshop, &mut rule, baseline, report)
}
