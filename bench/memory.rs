//! Resident memory, minute by minute, during one long search.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use clap::Args;
use serde_json::Value;

use crate::figures::Spread;
use crate::generate::NO_CAP;
use crate::process_tree::Memory;
use crate::proposals::RunArguments;
use crate::subject::{Setup, read_json};

const BETWEEN_SAMPLES: Duration = Duration::from_secs(1);

#[derive(Args)]
pub struct Options {
    project: PathBuf,
    #[command(flatten)]
    setup: Setup,
    /// One that has a target which no search reaches, or the search ends early.
    #[arg(long, value_name = "NAME")]
    class: String,
    /// How long to watch, after a first minute in which the project is built.
    #[arg(long, value_name = "N", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=600))]
    minutes: u64,
    #[command(flatten)]
    run: RunArguments,
}

pub fn compare(options: &Options) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "this needs Linux's /proc");
    let mut subject = options.setup.prepare(&options.project)?;
    subject.remove_tests()?;
    let log = subject.log("memory");
    let output = File::create(&log)?;
    // No budget ends the search, as a run that nears its cap turns to other work.
    let mut child = subject
        .caseharden("generate")
        .args(["--class", &options.class, "--jobs", "1", "-v", NO_CAP])
        .args(["--time-per-class=1200m", "--no-build-check"])
        .arg("--out")
        .arg(subject.work.join("memory"))
        .args(&options.run.arguments)
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output)
        .spawn()?;
    let watched = watch(&mut child, options.minutes + 1);
    interrupt(&mut child)?;
    let Some(minutes) = watched? else {
        bail!("the search ended early: see {}", log.display());
    };

    let (second, last) = (minutes[1], minutes[minutes.len() - 1]);
    println!("\nFrom the second minute's median to the last's:");
    for (at, what) in ["Our own process", "The process tree"].iter().enumerate() {
        let (from, growth) = (second[at].median, last[at].median - second[at].median);
        println!("{what:23} {growth:+.0} MB ({:+.1}%)", 100.0 * growth / from);
    }
    let report: Value = read_json(&subject.work.join("memory/report.json"))?;
    println!("Seconds by phase        {}", report["timings"]["phases"]);
    ensure!(
        report["stop_reason"] == "interrupted",
        "the search had ended by itself: see {}",
        log.display()
    );
    Ok(())
}

/// For each minute, the megabytes of the process and of its tree. `None` if it ends too soon.
fn watch(child: &mut Child, minutes: u64) -> Result<Option<Vec<[Spread; 2]>>> {
    let (started, mut memory) = (Instant::now(), Memory::of(child.id()));
    let mut spreads = Vec::new();
    println!("| Minute | Our own process | The process tree |\n|---|---|---|");
    for minute in 1..=minutes {
        let mut samples = Vec::new();
        while samples.is_empty() || started.elapsed().as_secs() < 60 * minute {
            thread::sleep(BETWEEN_SAMPLES);
            let tree = memory.sample();
            samples.push([memory.root_now(), tree].map(|it| it as f64 / 1024.0));
            if child.try_wait()?.is_some() {
                return Ok(None);
            }
        }
        let spread = [0, 1].map(|at| Spread::of(samples.iter().map(|it| it[at])));
        let [own, tree] = spread.map(|it| it.text(0, "MB"));
        println!("| {minute} | {own} | {tree} |");
        spreads.push(spread);
    }
    Ok(Some(spreads))
}

/// As Ctrl-C would, so that the run ends its JVMs and writes its report.
fn interrupt(child: &mut Child) -> Result<()> {
    if child.try_wait()?.is_none() {
        let mut kill = Command::new("kill");
        let sent = kill.args(["-INT", &child.id().to_string()]).status();
        if !sent.is_ok_and(|it| it.success()) {
            child.kill()?;
        }
    }
    child.wait()?;
    Ok(())
}
