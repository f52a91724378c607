//! The time and memory of `map` against `unzip -tq` on the same jars, and the time of a query.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::Value;

use crate::figures::Spread;
use crate::measure::{self, Cost};
use crate::subject::STATE;

const REPEATS: usize = 5;
const NODES: usize = 500;
const QUERIES: usize = 40;

#[derive(Args)]
pub struct Options {
    #[arg(required = true)]
    jars: Vec<PathBuf>,
    /// Gets the store and the logs.
    #[arg(long, value_name = "DIR")]
    work: PathBuf,
    /// The binary to measure, in place of the one that Cargo built with this benchmark.
    #[arg(long, value_name = "FILE", default_value = env!("CARGO_BIN_EXE_caseharden"), hide_default_value = true)]
    caseharden: PathBuf,
}

impl Options {
    fn caseharden(&self, command: &str) -> Command {
        let mut caseharden = Command::new(&self.caseharden);
        caseharden.arg(command).arg("--project").arg(&self.work);
        caseharden
    }

    fn cost(&self, command: &mut Command) -> Result<Cost> {
        let log = self.work.join("latest.log");
        let (status, cost) = measure::run(command, &log)?;
        ensure!(status.success(), "a command failed: see {}", log.display());
        Ok(cost)
    }

    fn json(&self, arguments: &[&str]) -> Result<Value> {
        let output = self
            .caseharden("map")
            .arg("--json")
            .args(arguments)
            .output()?;
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

pub fn compare(options: &Options) -> Result<()> {
    fs::create_dir_all(&options.work)?;
    let (mut unzips, mut maps, mut megabytes) = (Vec::new(), Vec::new(), 0);
    for _ in 0..REPEATS {
        let started = Instant::now();
        for jar in &options.jars {
            let unzip = Command::new("unzip").arg("-tq").arg(jar).output();
            ensure!(
                unzip.context("cannot start unzip")?.status.success(),
                "unzip refuses {}",
                jar.display()
            );
        }
        unzips.push(started.elapsed().as_secs_f64());
        let _ = fs::remove_dir_all(options.work.join(STATE));
        let cost = options.cost(options.caseharden("map").args(&options.jars))?;
        maps.push(cost.seconds);
        megabytes = megabytes.max(cost.tree_megabytes);
    }
    let size = options.json(&[])?;
    println!(
        "{} classes, {} methods, {} calls",
        size["classes"], size["methods"], size["calls"]
    );
    let (unzip, map) = (Spread::of(unzips).median, Spread::of(maps).median);
    println!(
        "unzip -tq {unzip:.2} s, map {map:.2} s in {megabytes} MB: {:.1} times (medians of {REPEATS})",
        map / unzip
    );

    let mut server = options.caseharden("serve");
    let mut server = server
        .args(["--port=0", "--json"])
        .stdout(Stdio::piped())
        .spawn()?;
    let mut line = String::new();
    BufReader::new(server.stdout.take().context("there is no output")?).read_line(&mut line)?;
    let timed = time_queries(options, &serde_json::from_str(&line)?);
    server.kill()?;
    server.wait()?;
    timed
}

/// Roots are spread evenly over the ranked gaps. Only queries that fill their limit count.
fn time_queries(options: &Options, server: &Value) -> Result<()> {
    let get = |route: &str| -> Result<(f64, Value)> {
        let started = Instant::now();
        let mut socket = TcpStream::connect(format!("127.0.0.1:{}", server["port"]))?;
        let token = server["token"].as_str().unwrap_or_default();
        let request = format!(
            "GET /api/v1/{route} HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n\r\n"
        );
        socket.write_all(request.as_bytes())?;
        let mut answer = String::new();
        socket.read_to_string(&mut answer)?;
        let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
        let body = answer
            .split_once("\r\n\r\n")
            .context("the answer has no body")?
            .1;
        Ok((milliseconds, serde_json::from_str(body)?))
    };
    let (ranking, first_page) = get("gaps")?;
    println!("the first page of gaps, with their ranking: {ranking:.0} ms");
    let total = first_page["total"].as_u64().unwrap_or(0) as usize;
    let (mut served, mut typed) = (Vec::new(), Vec::new());
    for step in 0..QUERIES {
        let gaps = get(&format!("gaps?limit=1&offset={}", total * step / QUERIES))?.1;
        let root = gaps["gaps"][0]["node"]["id"]
            .as_str()
            .context("there are no gaps")?;
        let encoded = String::from_iter(form_urlencoded::byte_serialize(root.as_bytes()));
        for direction in ["callees", "callers"] {
            let (time, graph) = get(&format!(
                "graph?root={encoded}&direction={direction}&depth=99&limit={NODES}"
            ))?;
            if graph["nodes"].as_array().map(Vec::len) == Some(NODES) {
                served.push(time);
                let mut map = options.caseharden("map");
                map.args([
                    "--json",
                    "--depth=all",
                    "--root",
                    root,
                    "--direction",
                    direction,
                ]);
                typed.push(options.cost(map.arg(format!("--limit={NODES}")))?.seconds * 1000.0);
            }
        }
    }
    ensure!(!served.is_empty(), "no query found {NODES} nodes");
    println!("{} queries of {NODES} nodes:", served.len());
    for (way, times) in [("over HTTP", served), ("as a whole command", typed)] {
        let Spread { median, most, .. } = Spread::of(times);
        println!("  {way}: median {median:.1} ms, slowest {most:.1} ms");
    }
    Ok(())
}
