//! Times `amplify` from a cold start, then has git, Maven and PIT check what it claims.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Deserialize;
use serde_json::Value;

use crate::agreement::{Statuses, is_detected_by_pit};
use crate::figures::{Spread, share};
use crate::pit::Pit;
use crate::subject::{STATE, Setup, read_json};
use crate::verdicts::{Identity, Mutant};

#[derive(Args)]
pub struct Options {
    project: PathBuf,
    #[command(flatten)]
    setup: Setup,
    /// Keep PIT's score and time from an earlier run in the same folder, if its operators and cores were the same.
    #[arg(long)]
    reuse_pit: bool,
    /// Also have PIT measure the gain on these operators, which amplify is not told of.
    #[arg(long, value_name = "LIST")]
    unaimed: Option<String>,
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn compare(options: &Options) -> Result<()> {
    let subject = &options.setup.prepare(&options.project)?;
    let pit = Pit::resolve(subject)?;
    let before = pit.score(subject, None, options.reuse_pit)?;
    let unaimed = options.unaimed.as_deref();
    let unaimed_before = unaimed
        .map(|it| pit.score(subject, Some(it), options.reuse_pit))
        .transpose()?;
    // With no stored model, the time includes asking Maven for one.
    fs::remove_dir_all(subject.dir.join(STATE))?;
    let cost = subject.measure(
        subject
            .caseharden("amplify")
            .args(["--max-proposals", "all", "-v"]),
        "amplify",
    )?;
    let report: Value = read_json(&subject.latest("report.json"))?;
    let proposals: Vec<&Value> = items(&report["proposals"]).collect();
    println!("PIT, scoring the suite  {}{}", before.cost, before.note());
    println!("amplify, with its gate  {cost}");
    println!(
        "PIT's time over ours    {:.1}",
        before.cost.seconds / cost.seconds
    );
    println!(
        "Proposals               {}, and {} dropped late",
        proposals.len(),
        items(&report["dropped"]).count()
    );
    ensure!(report["complete"] == true, "the run was cut short");
    ensure!(!proposals.is_empty(), "there is no patch to check");

    let median = |count: fn(&str) -> usize| {
        let texts = proposals
            .iter()
            .filter_map(|it| it["addition"]["text"].as_str());
        Spread::of(texts.map(|it| count(it) as f64)).median
    };
    println!(
        "The median proposal     {} statements, {} of them assertions",
        median(|it| statements(it).count()),
        median(assertions)
    );

    let patch = subject.latest("tests.patch");
    let removes = |line: &&[u8]| line.starts_with(b"-") && !line.starts_with(b"--- ");
    ensure!(
        !fs::read(&patch)?
            .split(|it| *it == b'\n')
            .any(|it| removes(&it)),
        "the patch removes lines"
    );
    subject.measure(subject.command("git").arg("apply").arg(&patch), "apply")?;
    subject.measure(
        subject
            .command("mvn")
            .args(["-B", "test"])
            .args(&subject.build_args),
        "mvn-test",
    )?;
    println!("The patch               only adds lines, applies, and `mvn test` is green");

    let ids: BTreeSet<&str> = proposals
        .iter()
        .flat_map(|it| items(&it["kills"]))
        .filter_map(Value::as_str)
        .collect();
    let claimed = items(&report["mutants"]["items"])
        .filter(|it| it["id"].as_str().is_some_and(|id| ids.contains(id)));
    let claimed = claimed.map(|it| Ok(Mutant::deserialize(it)?.identity()));
    let claimed: Vec<Identity> = claimed.collect::<Result<_>>()?;

    let methods: Vec<&str> = proposals
        .iter()
        .filter_map(|it| it["addition"]["name"].as_str())
        .collect();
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

/// The printer ends each statement, and nothing else, with a semicolon and a line end.
fn statements(test: &str) -> impl Iterator<Item = &str> {
    test.split_inclusive(";\n").filter(|it| it.ends_with(";\n"))
}

fn assertions(test: &str) -> usize {
    let checks = |it: &&str| {
        ["assert", "verify", "fail("]
            .iter()
            .any(|word| it.contains(word))
    };
    statements(test).filter(checks).count()
}
