//! Times `amplify` or `improve` from a cold start, then has git, Maven and PIT check what it claims.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::agreement::{Statuses, is_detected_by_pit};
use crate::figures::share;
use crate::pit::Pit;
use crate::proposals::{self, Report, RunArguments};
use crate::subject::{STATE, Setup};
use crate::verdicts::Identity;

#[derive(Args)]
pub struct Options {
    project: PathBuf,
    #[command(flatten)]
    setup: Setup,
    /// Keep PIT's score and time from an earlier run in the same folder, if its operators and cores were the same.
    #[arg(long)]
    reuse_pit: bool,
    /// Also have PIT measure the gain on these operators, which the run is not told of.
    #[arg(long, value_name = "LIST")]
    unaimed: Option<String>,
    #[command(flatten)]
    run: RunArguments,
}

pub fn compare(options: &Options, generator: &str) -> Result<()> {
    let subject = &mut options.setup.prepare(&options.project)?;
    let pit = Pit::resolve(subject)?;
    let before = pit.score(subject, None, options.reuse_pit)?;
    let unaimed = options.unaimed.as_deref();
    let unaimed_before = unaimed
        .map(|it| pit.score(subject, Some(it), options.reuse_pit))
        .transpose()?;
    // With no stored model, the time includes asking Maven for one.
    fs::remove_dir_all(subject.dir.join(STATE))?;
    let mut command = subject.caseharden(generator);
    command.args(["--max-proposals", "all", "-v"]);
    let cost = subject.measure(command.args(&options.run.arguments), generator)?;
    let report = Report::latest(subject)?;
    println!("PIT, scoring the suite  {}{}", before.cost, before.note());
    println!("{generator}, with its gate  {cost}");
    let ratio = before.cost.seconds / cost.seconds;
    println!("PIT's time over ours    {ratio:.1}");
    println!("Our time over PIT's     {:.2}", ratio.recip());
    report.describe()?;

    proposals::apply(subject)?;
    subject.measure(subject.maven().arg("test"), "mvn-test")?;
    println!("The patch               only adds lines, applies, and `mvn test` is green");

    let claimed = report.claimed();
    let methods = Vec::from_iter(report.proposals.iter().map(|it| &it.addition.name[..]));
    // The classes that the patch adds must be among PIT's tests.
    subject.add_test_classes(report.hosts());
    let after = pit.referee(subject, &before.statuses, &claimed, &methods, None)?;

    let status = |statuses: &Statuses, mutant: &Identity| {
        statuses.get(mutant).cloned().unwrap_or("absent".to_owned())
    };
    let (confirmed, disputed): (Vec<&Identity>, Vec<&Identity>) =
        (claimed.iter()).partition(|it| {
            is_detected_by_pit(&status(&before.statuses, it)) == Some(false)
                && status(&after, it) == "KILLED"
        });
    let had = |wanted: &str| before.statuses.values().filter(|it| *it == wanted).count();
    let gained = |wanted: &str| {
        confirmed
            .iter()
            .filter(|it| status(&before.statuses, it) == wanted)
            .count()
    };
    let killed = claimed
        .iter()
        .filter(|it| status(&after, it) == "KILLED")
        .count();
    println!("Killed under PIT        {}", share(killed, claimed.len()));
    println!(
        "  and undetected before {}",
        share(confirmed.len(), claimed.len())
    );
    println!(
        "Of the undetected       {}",
        share(confirmed.len(), had("SURVIVED") + had("NO_COVERAGE"))
    );
    println!(
        "  survived              {}",
        share(gained("SURVIVED"), had("SURVIVED"))
    );
    println!(
        "  uncovered             {}",
        share(gained("NO_COVERAGE"), had("NO_COVERAGE"))
    );
    for mutant in disputed {
        println!(
            "Not confirmed: {}: {} before, {} after",
            mutant.join(" "),
            status(&before.statuses, mutant),
            status(&after, mutant)
        );
    }
    if let Some(score) = unaimed_before {
        let undetected = score
            .statuses
            .iter()
            .filter(|(_, it)| is_detected_by_pit(it) == Some(false));
        let undetected: Vec<Identity> = undetected.map(|(it, _)| it.clone()).collect();
        let after = pit.referee(subject, &score.statuses, &undetected, &methods, unaimed)?;
        let gain = |is_counted: &dyn Fn(&Identity) -> bool| {
            let counted = undetected.iter().filter(|it| is_counted(it));
            share(
                counted
                    .clone()
                    .filter(|it| status(&after, it) == "KILLED")
                    .count(),
                counted.count(),
            )
        };
        println!("Of the unaimed set's undetected {}", gain(&|_| true));
        println!(
            "  not in the default set        {}",
            gain(&|it| !before.statuses.contains_key(it))
        );
    }
    Ok(())
}
