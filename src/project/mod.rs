//! Maven projects and plain classpaths as one model.

mod model;

pub use model::{Jdk, Module, Project, TestSettings};
