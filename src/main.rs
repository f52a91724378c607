//! Finds the faults that a JVM project's tests would miss, and writes the tests that catch them.

mod baseline;
mod bytecode;
mod cli;
mod events;
mod failure;
mod jvm;
mod lab;
mod mutants;
mod pipeline;
mod platform;
mod project;
mod report;
mod stop;
mod store;
mod syntax;

fn main() -> std::process::ExitCode {
    cli::main()
}
