//! How many of the methods that the tests really ran the map can reach.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Deserialize;

use crate::figures::share;
use crate::subject::{STATE, Setup};

#[derive(Args)]
pub struct Options {
    project: PathBuf,
    #[command(flatten)]
    setup: Setup,
}

#[derive(Deserialize)]
struct Graph {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    truncated: Option<String>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
    class: String,
    entry: Option<serde_json::Value>,
    coverage: Coverage,
}

#[derive(Deserialize)]
struct Coverage {
    state: String,
}

#[derive(Deserialize)]
struct Edge {
    from: String,
    to: String,
}

pub fn compare(options: &Options) -> Result<()> {
    let subject = options.setup.prepare(&options.project)?;
    let build_args = Vec::from_iter(
        subject
            .build_args
            .iter()
            .map(|it| format!("--build-arg={it}")),
    );
    subject.measure(
        subject.reviewing("coverage").arg("run").args(&build_args),
        "coverage",
    )?;
    let own = whole_graph(subject.reviewing("map").args(&build_args))?;
    let has_run = |it: &&Node| matches!(&*it.coverage.state, "covered" | "partial");
    let ran = BTreeSet::from_iter(own.nodes.iter().filter(has_run).map(|it| &*it.id));
    ensure!(!ran.is_empty(), "the tests ran nothing");
    println!("{}: the tests ran {} methods", subject.name, ran.len());
    report(
        "from the entry points",
        &ran,
        &reach(&own, |it| it.entry.is_some()),
    );

    // In a library most methods are entry points, so this is the measure that tries the edges.
    let scratch = subject.work.join("with-tests");
    fs::create_dir_all(scratch.join(STATE))?;
    let mut map = subject.command(&subject.binary);
    map.args(["map", "--project"])
        .arg(&scratch)
        .arg("--entry-points=application");
    for module in &subject.modules {
        map.args(
            module
                .classes
                .iter()
                .chain(&module.test_classes)
                .filter(|it| it.exists()),
        );
        for library in module.libraries.iter().filter(|it| it.exists()) {
            map.arg("--classpath").arg(library);
        }
    }
    let with_tests = whole_graph(&mut map)?;
    let main_classes = BTreeSet::from_iter(own.nodes.iter().map(|it| &it.class));
    let is_start = |it: &Node| it.entry.is_some() || !main_classes.contains(&it.class);
    report(
        "from the tests, with no public API",
        &ran,
        &reach(&with_tests, is_start),
    );
    Ok(())
}

fn whole_graph(map: &mut Command) -> Result<Graph> {
    let output = map.arg("--format=json").output()?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let graph: Graph = serde_json::from_slice(&output.stdout)?;
    ensure!(graph.truncated.is_none(), "the graph is too large to print");
    Ok(graph)
}

fn reach(graph: &Graph, is_start: impl Fn(&Node) -> bool) -> BTreeSet<&str> {
    let mut callees = BTreeMap::<&str, Vec<&str>>::new();
    for edge in &graph.edges {
        callees.entry(&edge.from).or_default().push(&edge.to);
    }
    let mut pending = Vec::from_iter(
        graph
            .nodes
            .iter()
            .filter(|it| is_start(it))
            .map(|it| &*it.id),
    );
    let mut reached = BTreeSet::from_iter(pending.clone());
    while let Some(id) = pending.pop() {
        pending.extend(
            callees
                .get(id)
                .into_iter()
                .flatten()
                .filter(|it| reached.insert(it)),
        );
    }
    reached
}

fn report(from: &str, ran: &BTreeSet<&str>, reached: &BTreeSet<&str>) {
    let missed = ran - reached;
    println!("  {from}: {}", share(ran.len() - missed.len(), ran.len()));
    missed.iter().for_each(|id| println!("    not {id}"));
}
