//! The real binary on real projects, one module per topic. They share one test binary, which links
//! once and keeps all cores busy.

mod amplifiers;
mod amplify;
#[cfg(target_os = "linux")]
mod api;
mod asking;
mod blocked;
mod cache;
mod check;
mod ci_formats;
mod command_line;
mod compare;
mod confinement;
mod contents;
mod coverage;
mod coverage_measuring;
mod docs;
mod dspot;
mod engine;
mod formats;
mod gate;
mod generate;
mod gradle;
mod isolation;
mod judging;
mod layers;
mod lsp;
mod map;
mod maven;
mod mcp;
mod modules;
mod operators;
mod page;
mod projects;
mod providers;
mod reports;
mod resuming;
mod review;
mod saved_files;
mod selectors;
mod serve;
mod shards;
mod since;
mod stability;
mod stats;
mod styles;
mod writing;
// Being public, the helpers that only `tests/full` uses do not count as dead here.
pub mod support;
