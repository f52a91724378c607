//! The tests that are too slow for every commit, or that need a second JDK.

mod build_runner;
mod check;
mod compilers;
mod confinement;
mod contents;
mod coverage;
mod gradle;
mod kotlin;
mod llama;
mod maven;
mod mcp;
#[cfg(target_os = "linux")]
mod other_generators;
mod resuming;
mod shop;
mod style_tools;
mod testng;
// Being public, the helpers that only the other tests use do not count as dead here.
#[cfg(target_os = "linux")]
mod collector;
#[cfg(target_os = "linux")]
mod dspot;
#[cfg(target_os = "linux")]
mod editor;
#[cfg(target_os = "linux")]
mod packaging;
#[cfg(target_os = "linux")]
mod plugins;
#[cfg(target_os = "linux")]
mod recipes;
#[path = "../support/mod.rs"]
pub mod support;
