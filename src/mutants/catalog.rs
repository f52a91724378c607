//! Every mutant of a module.
use super::{Mutant, MutantNo};
use crate::events::Events;
use anyhow::{Result, bail};
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassBytes {
    pub name: String,
    pub bytes: Vec<u8>,
}
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Int(i64),
    Float(f64),
    Text(String),
}
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MethodRef {
    pub class: String,
    pub method: String,
    pub descriptor: String,
}
pub struct Catalog {
    mutants: Vec<Mutant>,
    schemata: Vec<ClassBytes>,
}
impl Catalog {
    pub fn build(
        _class_dirs: &[PathBuf],
        _wanted: &dyn Fn(&str) -> bool,
        _events: &Events,
    ) -> Result<Catalog> {
        bail!("class files cannot be read yet")
    }
    pub fn mutants(&self) -> &[Mutant] {
        &self.mutants
    }
    pub fn get(&self, no: MutantNo) -> &Mutant {
        &self.mutants[no.0 as usize]
    }
    pub fn schemata(&self) -> &[ClassBytes] {
        &self.schemata
    }
    pub fn needs_own_class(&self, _no: MutantNo) -> bool {
        false
    }
    pub fn alone(&self, _no: MutantNo) -> Result<ClassBytes> {
        bail!("class files cannot be written yet")
    }
    pub fn constants(&self, _class: &str, _method: &str, _descriptor: &str) -> Vec<Constant> {
        Vec::new()
    }
    pub fn callees(&self, _class: &str, _method: &str, _descriptor: &str) -> Vec<MethodRef> {
        Vec::new()
    }
}
