//! The real binary on real projects, one module per topic. They share one test binary, which links
//! once and keeps all cores busy.

mod amplifiers;
mod amplify;
mod cache;
mod command_line;
mod compare;
mod confinement;
mod engine;
mod formats;
mod gate;
mod isolation;
mod judging;
mod layers;
mod maven;
mod modules;
mod operators;
mod projects;
mod reports;
mod review;
mod selectors;
mod since;
mod styles;
mod writing;
// Being public, the helpers that only `tests/full` uses do not count as dead here.
pub mod support;
