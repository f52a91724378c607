//! `check` on a change that adds some tests, against the time of `mvn test`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::edits::JavaEdit;
use crate::run::SeededOptions;
use crate::subject::{Subject, read_json};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    common: SeededOptions,
    /// How many tests the change adds.
    #[arg(long, value_name = "N", default_value_t = 10)]
    tests: usize,
    /// Over how many files at most they are spread.
    #[arg(long, value_name = "N", default_value_t = 3)]
    files: usize,
}

pub fn compare(options: &Options) -> Result<()> {
    let subject = options.common.prepare()?;
    let originals = remove_tests(&subject, options)?;
    commit_as_base(&subject)?;
    let arguments = &options.common.mutate.arguments;
    let mutate = subject.measure(subject.caseharden("mutate").args(arguments), "mutate")?;
    for (file, text) in &originals {
        fs::write(file, text)?;
    }

    // Each has the changed tests to compile.
    let mut check = subject.caseharden("check");
    let out = subject.work.join("check");
    check
        .args(["--since=HEAD", "--fail-on=none", "--out"])
        .arg(&out)
        .args(arguments);
    let ours = subject.measure(&mut check, "check")?;
    for (file, text) in &originals {
        fs::write(file, text)?;
    }
    let mut maven = subject.command("mvn");
    let theirs = subject.measure(
        maven.args(["-B", "test"]).args(&subject.build_args),
        "mvn-test",
    )?;

    let report: Value = read_json(&out.join("report.json"))?;
    let mut verdicts: BTreeMap<&str, usize> = BTreeMap::new();
    for test in report["check"]["tests"]
        .as_array()
        .context("the report has no check")?
    {
        *verdicts
            .entry(test["verdict"].as_str().unwrap_or("not judged"))
            .or_default() += 1;
    }
    println!(
        "{}: {} tests in {} files",
        subject.name,
        options.tests,
        originals.len()
    );
    println!("mutate, beforehand  {mutate}");
    println!("mvn test            {theirs}");
    println!("check               {ours}");
    println!(
        "check / mvn test    {:.2} by the clock, {:.2} in CPU time",
        ours.seconds / theirs.seconds,
        ours.cpu_seconds / theirs.cpu_seconds
    );
    println!("Verdicts            {verdicts:?}");
    println!("Seconds by phase    {}", report["timings"]["phases"]);
    Ok(())
}

/// Draws them from files that have enough to spare, and returns what those held.
fn remove_tests(subject: &Subject, options: &Options) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let mut random = ChaCha8Rng::seed_from_u64(options.common.seed);
    let folders = subject.modules.iter().flat_map(|it| &it.test_sources);
    let entries = folders
        .flat_map(|it| walkdir::WalkDir::new(it).sort_by_file_name())
        .flatten();
    let sources = entries.filter(|it| it.file_name().to_string_lossy().ends_with("Test.java"));
    let mut originals = Vec::new();
    for file in sources {
        let text = fs::read(file.path())?;
        if JavaEdit::DeleteTest.splices(&text, 0).len() > options.tests {
            originals.push((file.into_path(), text));
        }
    }
    originals.shuffle(&mut random);
    originals.truncate(options.files.min(options.tests));
    ensure!(
        !originals.is_empty(),
        "no file has more than {} tests",
        options.tests
    );
    for (file, _) in originals.iter().cycle().take(options.tests) {
        let text = fs::read(file)?;
        let splices = JavaEdit::DeleteTest.splices(&text, 0);
        fs::write(
            file,
            splices
                .choose(&mut random)
                .context("no test is left")?
                .applied_to(&text),
        )?;
    }
    Ok(originals)
}

fn commit_as_base(subject: &Subject) -> Result<()> {
    // In a worktree or a submodule, this names a repository that is not the copy's own.
    if subject.dir.join(".git").is_file() {
        fs::remove_file(subject.dir.join(".git"))?;
    }
    for words in ["init -q", "add -A", "commit -q --no-verify -m Base"] {
        let mut git = subject.command("git");
        git.args([
            "-c",
            "user.name=Bench",
            "-c",
            "user.email=bench@example.invalid",
        ]);
        subject.measure(
            git.args(["-c", "commit.gpgsign=false"])
                .args(words.split(' ')),
            "git",
        )?;
    }
    Ok(())
}
