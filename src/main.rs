//! Finds the faults that a JVM project's tests would miss, and writes the tests that catch them.

mod baseline;
mod bytecode;
mod cli;
mod collector;
mod coverage;
mod edits;
mod events;
mod failure;
mod gate;
mod generators;
mod hosting;
mod jvm;
mod lab;
mod map;
mod models;
mod mutants;
mod openapi;
mod oracle;
mod patterns;
mod pipeline;
mod platform;
mod polish;
mod project;
mod report;
mod serve;
mod sketch;
mod stop;
mod store;
mod syntax;
mod types;
mod values;

fn main() -> std::process::ExitCode {
    platform::serve_if_warden();
    cli::main()
}
