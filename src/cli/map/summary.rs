//! What `map` prints with no root: the map's size, and the worst gaps.

use super::{blocked, tree};
use crate::bytecode::simple_name;
use crate::cli::screen::{BOLD, CAUTION, DIM, ID, PLAIN, Screen};
use crate::cli::views::{MAX_CODE_WIDTH, NextCommand, count};
use crate::map::{Basis, Blocker, BlockerKind, Gap, Gaps, Summary};

const UNREACHABLE_SHOWN: usize = 3;
const MARGIN: &str = "     ";

pub fn of(summary: &Summary, gaps: &Gaps, has_tests: bool, next: &NextCommand) -> Screen {
    let mut screen = Screen::default();
    let classes = match summary.classes {
        1 => "1 class".to_owned(),
        many => format!("{many} classes"),
    };
    let (methods, calls) = (
        count(summary.methods, "method"),
        count(summary.calls, "call"),
    );
    let entry_points = count(summary.entry_points, "entry point");
    screen
        .put(BOLD, &summary.name)
        .text(format!(": {classes}, {methods}, {calls}, {entry_points}"));
    screen.line(
        PLAIN,
        if summary.is_library {
            " (its public API)"
        } else {
            ""
        },
    );
    if let Some(stale @ 1..) = summary.coverage.as_ref().map(|it| it.stale) {
        screen.line(
            CAUTION,
            format!("The coverage of {stale} of them is stale, and in no ranking."),
        );
    }
    if summary.methods_run > 0 {
        let missing = &summary.run_but_unreachable;
        let reached = summary.methods_run - missing.len();
        screen.line(
            PLAIN,
            format!(
                "Entry points lead to {reached} of the {} that ran.",
                count(summary.methods_run, "method")
            ),
        );
        for id in missing.iter().take(UNREACHABLE_SHOWN) {
            screen.line(
                DIM,
                format!("  not to {}", id.split('(').next().unwrap_or(id)),
            );
        }
    }

    let mut commands = vec![
        ("serve", "explores the map in a browser"),
        ("map --root Class#method", "prints what it calls"),
    ];
    if summary.blocked > 0 {
        let places = count(summary.blocked, "place");
        screen.line(PLAIN, format!("There is blocked code in {places}."));
        commands.push(("map --blocked", "lists the blocked code"));
    }
    match (gaps.basis, gaps.total) {
        (Basis::Nothing, _) => {
            screen.line(
                PLAIN,
                "There is no coverage yet, and so no ranking of gaps.",
            );
            commands.insert(
                0,
                ("coverage add FILE --origin NAME", "takes JaCoCo's data"),
            );
            commands.splice(
                0..0,
                has_tests.then_some(("coverage run", "measures the suite")),
            );
        }
        (_, 0) => {
            screen.line(PLAIN, "There are no gaps.");
        }
        (basis, total) => {
            let basis = if basis == Basis::Mutants {
                ", going by mutants alone"
            } else {
                ""
            };
            let shown = gaps.gaps.len();
            screen.end().line(
                BOLD,
                format!("The worst {shown} of {}{basis}", count(total, "gap")),
            );
            gaps.gaps.iter().for_each(|it| gap(&mut screen, it));
        }
    }
    next.offer(&mut screen, &commands);
    screen
}

fn gap(screen: &mut Screen, gap: &Gap) {
    screen
        .end()
        .put(ID, format!("{:>3}  ", gap.rank))
        .put(BOLD, &gap.node.label);
    if let Some((style, words)) = tree::coverage(gap.node.coverage) {
        screen.put(style, format!("  {words}"));
    }
    screen.line(CAUTION, if gap.critical { "  critical" } else { "" });

    let mut factors = vec![match gap.methods_behind {
        0 => format!("unlocks {}", gap.unlocks),
        behind => format!(
            "unlocks {} with {} behind it",
            gap.unlocks,
            count(behind as usize, "method")
        ),
    }];
    factors.push(count(gap.entry_points.count, "entry point"));
    factors.extend((gap.node.survivors > 0).then(|| count(gap.node.survivors, "surviving mutant")));
    factors.extend(gap.crap.map(|it| format!("CRAP {it}")));
    factors.extend(
        gap.change
            .map(|it| format!("{} in 90 days", count(it.commits as usize, "commit"))),
    );
    screen.text(MARGIN).line(PLAIN, factors.join(", "));

    if let [first, _, ..] = gap.path.as_slice() {
        let start = gap.entry_points.nearest.iter().find(|it| it.id == first.id);
        let route = start.and_then(|it| it.entry.as_ref()?.detail.as_deref());
        let names = gap
            .path
            .iter()
            .map(|it| it.label.split('(').next().unwrap_or(&it.label));
        let path = Vec::from_iter(route.into_iter().chain(names));
        screen.text(MARGIN).line(DIM, path.join(" > "));
    }
    gap.blocker.iter().for_each(|it| blocker(screen, it));
    gap.blocked
        .iter()
        .for_each(|it| blocked::describe(screen, MARGIN, it));
}

fn blocker(screen: &mut Screen, blocker: &Blocker) {
    let place = match blocker.line {
        0 => simple_name(&blocker.class).to_owned(),
        line => format!("{}:{line}", simple_name(&blocker.class)),
    };
    let words = match blocker.kind {
        // The gap names its blocked code in full.
        BlockerKind::Blocked => return,
        BlockerKind::Condition => format!("blocked by the condition at {place}"),
        BlockerKind::Dispatch => format!("never the target of the call at {place}"),
        BlockerKind::Exception => format!("no test gets to {place}"),
        BlockerKind::Entry => format!("no test gets through the entry point at {place}"),
    };
    screen.text(MARGIN).text(words);
    match blocker
        .code
        .as_ref()
        .filter(|_| blocker.kind != BlockerKind::Entry)
    {
        Some(code) => screen.line(DIM, format!("  {code:.MAX_CODE_WIDTH$}")),
        None => screen.end(),
    };
}
