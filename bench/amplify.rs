//! Times `amplify` from a cold start, then has git, Maven and PIT check what it claims.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::pit::{self, Identity, Pit, Score};
use crate::subject::Subject;

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn share(part: usize, whole: usize) -> String {
    format!(
        "{part} of {whole} ({:.1}%)",
        100.0 * part as f64 / whole.max(1) as f64
    )
}

pub fn compare(subject: &Subject, pit: &Pit, before: &Score) -> Result<()> {
    // With no stored model, the time includes asking Maven for one.
    fs::remove_dir_all(subject.dir.join(".caseharden"))?;
    let cost = subject.measure(
        subject
            .caseharden()
            .args(["amplify", "--max-proposals", "all", "-v"]),
        "amplify",
    )?;
    let report = subject.report()?;
    let proposals: Vec<&Value> = items(&report["proposals"]).collect();
    let own_megabytes = report["peak_memory_bytes"].as_u64().unwrap_or(0) >> 20;
    println!("PIT, scoring the suite  {}", before.cost);
    println!("amplify, with its gate  {cost}, {own_megabytes} MB of it our own");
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

    let patch = subject.latest("tests.patch");
    let removes = |line: &&[u8]| line.starts_with(b"-") && !line.starts_with(b"--- ");
    ensure!(
        !fs::read(&patch)?
            .split(|it| *it == b'\n')
            .any(|it| removes(&it)),
        "the patch removes lines"
    );
    subject.measure(subject.command("git").arg("apply").arg(&patch), "apply")?;
    subject.measure(subject.command("mvn").args(["-B", "test"]), "mvn-test")?;
    println!("The patch               only adds lines, applies, and `mvn test` is green");

    let ids: BTreeSet<&str> = proposals
        .iter()
        .flat_map(|it| items(&it["kills"]))
        .filter_map(Value::as_str)
        .collect();
    let claimed = items(&report["mutants"]["items"])
        .filter(|it| it["id"].as_str().is_some_and(|id| ids.contains(id)));
    let claimed: Vec<Identity> = claimed.map(pit::identity).collect();

    let methods: Vec<&str> = proposals
        .iter()
        .filter_map(|it| it["addition"]["name"].as_str())
        .collect();
    let after = pit.referee(subject, &before.statuses, &claimed, &methods)?;

    let status = |statuses: &pit::Statuses, mutant: &Identity| {
        statuses.get(mutant).cloned().unwrap_or("absent".to_owned())
    };
    let (confirmed, disputed): (Vec<&Identity>, Vec<&Identity>) =
        (claimed.iter()).partition(|it| {
            pit::is_undetected(&status(&before.statuses, it)) && status(&after, it) == "KILLED"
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
    Ok(())
}
