//! Races `api` against Schemathesis on a Spring Boot project without its tests, with JaCoCo as referee.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::Value;

use crate::figures::{cell, share, table};
use crate::generate::coverage_of_patch;
use crate::jacoco::Jacoco;
use crate::jacoco_report::Counts;
use crate::proposals::{self, RunArguments};
use crate::subject::{Setup, Subject, read_json};

const PEERS_ERRORS: &str = "schemathesis.xml";
const BREACH: &str = "a reply that breaks the description";
const PEERS_DATA: &str = "schemathesis.exec";

#[derive(Args)]
pub struct Options {
    project: PathBuf,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    run: RunArguments,
    /// The application's class.
    #[arg(long, value_name = "CLASS")]
    main_class: String,
    /// Where it serves its description, with its context path.
    #[arg(long, value_name = "PATH", default_value = "/v3/api-docs")]
    description: String,
    /// Accounts for HTTP basic. Schemathesis takes one, and gets the first.
    #[arg(long, value_name = "NAME:PASSWORD")]
    user: Vec<String>,
    #[arg(long, value_name = "FILE", default_value = "schemathesis")]
    schemathesis: PathBuf,
    /// Keep Schemathesis' results from an earlier run in the same folder.
    #[arg(long)]
    reuse: bool,
    /// Which of the three to run.
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "schemathesis,api,improve"
    )]
    only: Vec<String>,
    /// How often Maven then runs the tests of `api` in shuffled order.
    #[arg(long, value_name = "N", default_value_t = 10)]
    shuffles: u32,
}

pub fn compare(options: &Options) -> Result<()> {
    let mut subject = options.setup.prepare(&options.project)?;
    let jacoco = Jacoco::resolve(&subject)?;
    subject.remove_tests()?;
    let wants = |name: &str| options.only.iter().any(|it| it == name);
    let (mut columns, mut theirs) = (Vec::new(), BTreeSet::new());
    if wants("schemathesis") {
        if !options.reuse {
            fuzz(options, &subject, &jacoco)?;
        }
        let counts = jacoco.report(
            &subject,
            &[subject.work.join(PEERS_DATA)],
            &subject.work.join("schemathesis-coverage.xml"),
        )?;
        theirs = peers_errors(&subject)?;
        let mut cells = coverage(&counts);
        cells.extend([
            cell("Time", "600 s"),
            cell("Tests", "none"),
            cell("Operations with a server error", theirs.len()),
        ]);
        columns.push(("Schemathesis".to_owned(), cells));
    }
    for (name, flags) in [
        ("api", &["--time=2m"][..]),
        ("improve", &["--api", "--time=10m"]),
    ]
    .into_iter()
    .filter(|it| wants(it.0))
    {
        subject.remove_tests()?;
        let mut command = subject.caseharden(name);
        command
            .args(flags)
            .arg("--max-proposals=all")
            .args(options.user.iter().map(|it| format!("--user={it}")));
        let cost = subject.measure(command.args(&options.run.arguments), name)?;
        let report: Value = read_json(&subject.latest("report.json"))?;
        let mut cells = coverage(&coverage_of_patch(&subject, &jacoco, name)?);
        let ours = our_errors(&report);
        let tests = report["proposals"].as_array().map_or(0, Vec::len);
        cells.extend([
            cell("Time", format!("{:.0} s", cost.seconds)),
            cell("Tests", tests),
            cell("Operations with a server error", ours.len()),
        ]);
        println!(
            "{name}: server errors that only Schemathesis found: {:?}",
            &theirs - &ours
        );
        println!("{name}: by origin: {}", report["api"]["contributions"]);
        if name == "api" {
            shuffle(&subject, options.shuffles)?;
            let cells = with_suspects(&subject, &jacoco, &report)?;
            println!(
                "{}",
                table(&[("With the suspects' tests".to_owned(), cells)])
            );
        }
        columns.push((format!("{name} {}", flags.join(" ")), cells));
    }
    println!("{}", table(&columns));
    Ok(())
}

/// A proposal pins no error, so the code behind those is run only by the suspects' tests.
fn with_suspects(
    subject: &Subject,
    jacoco: &Jacoco,
    report: &Value,
) -> Result<Vec<(String, String)>> {
    let all = |key: &str| report[key].as_array().into_iter().flatten();
    let ids = all("proposals").chain(all("suspects"));
    let mut apply = subject.reviewing("apply");
    apply.args(ids.filter_map(|it| it["id"].as_str()));
    subject.measure(&mut apply, "apply-suspects")?;
    let data = subject.work.join("suspects.exec");
    let mut maven = jacoco.maven_test(subject, &data)?;
    subject.measure(
        maven.arg("-Dmaven.test.failure.ignore"),
        "mvn-test-suspects",
    )?;
    let counts = jacoco.report(subject, &[data], &subject.work.join("suspects.xml"))?;
    let mut cells = coverage(&counts);
    let errors = all("suspects").filter(|it| it["exception"] != BREACH);
    let operations = errors.filter_map(|it| it["site"].as_str()?.split(',').next());
    let operations = BTreeSet::from_iter(operations).len();
    cells.push(cell(
        "Operations with a suspect for a server error",
        operations,
    ));
    Ok(cells)
}

fn coverage(counts: &Counts) -> Vec<(String, String)> {
    let kinds = [
        ("Classes", "class"),
        ("Methods", "method"),
        ("Branches", "branch"),
        ("Lines", "line"),
    ];
    let figure = |(label, kind): (&str, &str)| {
        let (missed, covered) = counts
            .get(&(String::new(), kind.to_owned()))
            .copied()
            .unwrap_or_default();
        cell(label, share(covered as usize, (missed + covered) as usize))
    };
    kinds.map(figure).into()
}

/// Ends the application however the benchmark ends.
struct Started(Child);

impl Drop for Started {
    fn drop(&mut self) {
        // JaCoCo's agent writes its data on this signal, and not on the one that `Child::kill` sends.
        if Command::new("kill")
            .arg(self.0.id().to_string())
            .status()
            .is_ok()
        {
            let _ = self.0.wait();
        }
    }
}

fn fuzz(options: &Options, subject: &Subject, jacoco: &Jacoco) -> Result<()> {
    let (module, port) = (
        subject.only_module()?,
        TcpListener::bind("127.0.0.1:0")?.local_addr()?.port(),
    );
    let (data, log) = (
        subject.work.join(PEERS_DATA),
        File::create(subject.log("application"))?,
    );
    let mut java = subject.command("java");
    java.arg(format!(
        "-javaagent:{}=destfile={},append=false",
        jacoco.agent.display(),
        data.display()
    ));
    java.arg("-cp").arg(std::env::join_paths(
        module.classes.iter().chain(&module.libraries),
    )?);
    java.args([
        &options.main_class,
        &format!("--server.port={port}"),
        "--server.address=127.0.0.1",
    ]);
    let mut application = Started(java.stdout(log.try_clone()?).stderr(log).spawn()?);
    while TcpStream::connect(("127.0.0.1", port)).is_err() {
        ensure!(
            application.0.try_wait()?.is_none(),
            "the application ended: see {}",
            subject.log("application").display()
        );
        thread::sleep(Duration::from_millis(200));
    }
    let mut peer = subject.command(&options.schemathesis);
    peer.current_dir(&subject.work).args([
        "run",
        &format!("http://127.0.0.1:{port}{}", options.description),
    ]);
    peer.args([
        "--max-time=600",
        "--continue-on-failure",
        "--report=junit",
        "--report-junit-path",
        PEERS_ERRORS,
    ]);
    // Its status says that it has found something.
    crate::measure::run(
        peer.args(options.user.first().map(|it| format!("--auth={it}"))),
        &subject.log("schemathesis"),
    )
    .map(drop)
}

fn peers_errors(subject: &Subject) -> Result<BTreeSet<String>> {
    let text = fs::read_to_string(subject.work.join(PEERS_ERRORS))
        .context("Schemathesis wrote no report")?;
    let document = roxmltree::Document::parse(&text)?;
    let cases = document
        .descendants()
        .filter(|it| it.has_tag_name("testcase"));
    let failed = cases.filter(|case| {
        case.descendants().any(|it| {
            it.text()
                .or(it.attribute("message"))
                .is_some_and(|it| it.contains("Server error"))
        })
    });
    Ok(failed
        .filter_map(|it| it.attribute("name"))
        .map(str::to_owned)
        .collect())
}

fn our_errors(report: &Value) -> BTreeSet<String> {
    let operations = report["api"]["operations"].as_array().into_iter().flatten();
    let failed = operations.filter(|it| {
        it["statuses"]
            .as_array()
            .into_iter()
            .flatten()
            .any(|it| it.as_u64() >= Some(500))
    });
    failed
        .filter_map(|it| it["operation"].as_str())
        .map(str::to_owned)
        .collect()
}

fn shuffle(subject: &Subject, times: u32) -> Result<()> {
    proposals::apply(subject)?;
    for seed in 0..times {
        let mut maven = subject.maven();
        maven.args([
            "test",
            "-Djunit.jupiter.testmethod.order.default=org.junit.jupiter.api.MethodOrderer$Random",
        ]);
        subject.measure(
            maven.arg(format!(
                "-Djunit.jupiter.execution.order.random.seed={seed}"
            )),
            "mvn-test-shuffled",
        )?;
    }
    println!("api: `mvn test` passed {times} times in shuffled order");
    proposals::take_back(subject)
}
