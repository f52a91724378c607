//! Applies a run's proposals to a copy, and runs them many times in JVMs that are not ours: shuffled
//! among their classes' tests, on other JDKs, in other zones and locales.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Deserialize;

use crate::subject::{Module, STATE, Setup, Subject, read_json};

/// Few of them are the gate's own. Their counts share no factor, so that the pairs differ.
const ZONES: [&str; 7] = [
    "Pacific/Kiritimati",
    "Pacific/Pago_Pago",
    "Europe/Berlin",
    "Asia/Kathmandu",
    "America/Sao_Paulo",
    "Australia/Lord_Howe",
    "UTC",
];
const LOCALES: [&str; 11] = [
    "de_DE", "tr_TR", "en_GB", "zh_CN", "pt_BR", "ru_RU", "sv_SE", "hi_IN", "de_CH", "ko_KR",
    "es_ES",
];

#[derive(Args)]
pub struct Options {
    /// A project whose latest run has proposals that are not applied yet.
    project: PathBuf,
    #[command(flatten)]
    setup: Setup,
    /// A JDK that can run the project's classes. They take turns.
    #[arg(long, value_name = "DIR", required = true)]
    jdk: Vec<PathBuf>,
    #[arg(long, default_value_t = 30)]
    runs: usize,
}

#[derive(Deserialize)]
struct Report {
    proposals: Vec<Proposal>,
}

#[derive(Deserialize)]
struct Proposal {
    module: String,
    addition: Addition,
}

#[derive(Deserialize)]
struct Addition {
    host: String,
    name: String,
}

pub fn compare(options: &Options) -> Result<()> {
    let run = dunce::canonicalize(options.project.join(STATE).join("latest"))?;
    let report: Report = read_json(&run.join("report.json"))?;
    ensure!(
        !report.proposals.is_empty(),
        "the latest run has no proposal"
    );
    let mut subject = options.setup.copy(&options.project)?;
    subject.measure(
        subject
            .reviewing("apply")
            .arg("--all")
            .arg("--run")
            .arg(&run),
        "apply",
    )?;
    subject.compile()?;

    let (mut passes, mut failures) = (0, BTreeMap::<String, Vec<String>>::new());
    for module in &subject.modules {
        let ours: Vec<&Addition> = (report.proposals.iter())
            .filter(|it| it.module == module.name)
            .map(|it| &it.addition)
            .collect();
        if ours.is_empty() {
            continue;
        }
        let shuffler = compile_shuffler(&subject, module)?;
        for seed in 0..options.runs {
            let jdk = &options.jdk[seed % options.jdk.len()];
            let (zone, locale) = (ZONES[seed % ZONES.len()], LOCALES[seed % LOCALES.len()]);
            let outcomes = shuffle(module, &shuffler, jdk, (zone, locale), seed, &ours)?;
            for test in &ours {
                let of = |outcome: &str| {
                    let line = |class: &&String| format!("{outcome} {class}#{}", test.name);
                    runs_in(test, module)
                        .iter()
                        .any(|class| outcomes.contains(&line(class)))
                };
                match of("passed") && !of("failed") {
                    true => passes += 1,
                    false => (failures
                        .entry(format!("{}#{}", test.host, test.name))
                        .or_default())
                    .push(format!("{} {zone} {locale}", jdk.display())),
                }
            }
        }
    }
    println!(
        "{}: {} proposals, {} runs, {passes} passes",
        subject.name,
        report.proposals.len(),
        options.runs
    );
    for (test, runs) in &failures {
        println!(
            "Failed or did not run, {} times: {test}, first on {}",
            runs.len(),
            runs[0]
        );
    }
    ensure!(
        failures.is_empty(),
        "{} proposals are not steady",
        failures.len()
    );
    Ok(())
}

/// Its class or, if the build does not run that, those that name it and so may inherit from it.
fn runs_in<'a>(test: &'a Addition, module: &'a Module) -> Vec<&'a String> {
    let classes = &module.tests.classes;
    if classes
        .iter()
        .any(|it| test.host.split('$').next() == Some(it))
    {
        return vec![&test.host];
    }
    let host = test.host.replace('.', "/");
    let names_it = |class: &&String| {
        let files = module
            .test_classes
            .iter()
            .map(|it| it.join(class.replace('.', "/") + ".class"));
        files
            .filter_map(|it| fs::read(it).ok())
            .any(|it| String::from_utf8_lossy(&it).contains(&host))
    };
    classes.iter().filter(names_it).collect()
}

/// The folder of the class `Shuffler`, for the module's JUnit.
fn compile_shuffler(subject: &Subject, module: &Module) -> Result<PathBuf> {
    let has_platform = (module.libraries.iter())
        .any(|it| it.to_string_lossy().contains("junit-platform-launcher"));
    let source = match has_platform {
        true => include_str!("shufflers/platform/Shuffler.java"),
        false => include_str!("shufflers/junit4/Shuffler.java"),
    };
    let folder = subject.work.join("shuffler");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("Shuffler.java"), source)?;
    let mut javac = subject.command("javac");
    javac.args([
        "--release",
        "8",
        "-proc:none",
        "-Werror",
        "-Xlint:all,-options,-path,-classfile",
        "-cp",
    ]);
    javac.arg(std::env::join_paths(&module.libraries)?);
    subject.measure(javac.arg(folder.join("Shuffler.java")), "shuffler")?;
    Ok(folder)
}

/// The lines `passed CLASS#METHOD` and `failed CLASS#METHOD`. JUnit 4 has both for a failure.
fn shuffle(
    module: &Module,
    shuffler: &Path,
    jdk: &Path,
    (zone, locale): (&str, &str),
    seed: usize,
    ours: &[&Addition],
) -> Result<BTreeSet<String>> {
    let own = [shuffler.to_owned()];
    let classpath = [
        &own[..],
        &module.test_classes,
        &module.classes,
        &module.libraries,
    ]
    .concat();
    let hosts: BTreeSet<&String> = ours.iter().flat_map(|it| runs_in(it, module)).collect();
    let (tests, outcomes) = (&module.tests, shuffler.join("outcomes.txt"));
    fs::write(&outcomes, "")?;
    let mut java = Command::new(jdk.join("bin").join("java"));
    java.current_dir(&tests.working_dir)
        .envs(&tests.environment)
        .args(["-ea", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"])
        .arg(format!("-Duser.timezone={zone}"))
        .arg(format!("-Duser.language={}", &locale[..2]))
        .arg(format!("-Duser.country={}", &locale[3..]))
        .args(&tests.jvm_args)
        .args(
            tests
                .properties
                .iter()
                .map(|(name, value)| format!("-D{name}={value}")),
        )
        .arg("-cp")
        .arg(std::env::join_paths(classpath)?)
        .arg("Shuffler")
        .arg(&outcomes)
        .arg(seed.to_string())
        .args(hosts);
    let output = java.output()?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(fs::read_to_string(outcomes)?
        .lines()
        .map(str::to_owned)
        .collect())
}
