//! Every mutant of a module, with the class files that hold them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::body::Body;
use super::class_path::ClassPath;
use super::discovery::{Site, discover};
use super::fault::Fault;
use super::schemata::{self, MAX_MUTANTS};
use super::uses::{self, Constant, MethodRef};
use super::{Mutant, MutantNo, OperatorSet};
use crate::bytecode::{Edit, PoolWriter, Step, splice};
use crate::events::Events;
use crate::failure::Failure;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassBytes {
    /// The binary name, with dots.
    pub name: String,
    pub bytes: Vec<u8>,
}

pub struct Catalog {
    class_path: ClassPath,
    mutants: Vec<Mutant>,
    /// By mutant number.
    sites: Vec<Site>,
    schemata: Vec<ClassBytes>,
    unswitched: BTreeSet<MutantNo>,
}

impl Catalog {
    /// `wanted` is given binary names. The other classes get no mutants but still burn fuel.
    pub fn build(
        class_dirs: &[PathBuf],
        operators: &OperatorSet,
        wanted: &dyn Fn(&str) -> bool,
        events: &Events,
    ) -> Result<Catalog> {
        let class_path = ClassPath::read(class_dirs, events)?;
        let (mut mutants, mut sites) = (Vec::new(), Vec::new());
        let (mut schemata, mut unswitched) = (Vec::new(), BTreeSet::new());
        for class in class_path.classes() {
            let (name, first) = (class.binary_name(), mutants.len());
            if wanted(&name) {
                for (mutant, site) in discover(class, &class_path, operators, first as u32) {
                    mutants.push(mutant);
                    sites.push(site);
                }
            }
            if mutants.len().max(schemata.len()) > MAX_MUTANTS {
                return Err(Failure::usage(
                    format!("One module has more than {MAX_MUTANTS} mutants"),
                    "Choose fewer classes for one run.",
                ));
            }
            let numbered: Vec<_> = (first..sites.len())
                .map(|no| (mutants[no].no, &sites[no]))
                .collect();
            if let Some(rewritten) =
                schemata::rewrite(class, schemata.len() as u32, &numbered, events)?
            {
                unswitched.extend(rewritten.unswitched);
                schemata.push(ClassBytes {
                    name,
                    bytes: rewritten.bytes,
                });
            }
        }
        if let Some(unplaced) = mutants.iter().find(|mutant| mutant.line == 0) {
            events.warn(format!(
                "{} has code without line numbers, so its mutants cannot be shown in the source. Compile with -g to have them.",
                unplaced.class
            ));
        }
        Ok(Self {
            class_path,
            mutants,
            sites,
            schemata,
            unswitched,
        })
    }

    /// Sorted by class, method name, descriptor and position.
    pub fn mutants(&self) -> &[Mutant] {
        &self.mutants
    }

    pub fn get(&self, no: MutantNo) -> &Mutant {
        &self.mutants[no.0 as usize]
    }

    /// Every class that has code, sorted by name. The runtime knows a class by its index here.
    pub fn schemata(&self) -> &[ClassBytes] {
        &self.schemata
    }

    /// Whether the mutant has no switch, so that it can only be run through [`Self::alone`]. It
    /// then counts as reached whenever its method is entered.
    pub fn needs_own_class(&self, no: MutantNo) -> bool {
        self.unswitched.contains(&no) || self.changes_a_declaration(no)
    }

    /// Whether the mutant removes an annotation. It has no site, so no run ever reports reaching it.
    pub fn changes_a_declaration(&self, no: MutantNo) -> bool {
        self.get(no).operator.removes_an_annotation()
    }

    /// The original class with only this fault in it. It makes no calls to our runtime.
    pub fn alone(&self, no: MutantNo) -> Result<ClassBytes> {
        let mutant = self.get(no);
        let bytes = self
            .with_fault(no)
            .with_context(|| format!("mutant {} does not fit into {}", mutant.id, mutant.class))?;
        Ok(ClassBytes {
            name: mutant.class.clone(),
            bytes,
        })
    }

    fn with_fault(&self, no: MutantNo) -> Result<Vec<u8>> {
        let (body, site) = self.locate(no).context("its method is missing")?;
        let mut pool = PoolWriter::new(&body.class.pool);
        let mut edit = Edit {
            extra_stack: Fault::EXTRA_STACK,
            ..Edit::default()
        };
        for &at in &site.positions {
            let instructions = site.fault.instructions(&body, at, &mut pool)?;
            edit.patches
                .insert(at, instructions.into_iter().map(Step::New).collect());
        }
        let code = splice(body.class, body.code, &edit, &mut pool)?;
        body.class
            .rewritten(&pool, &BTreeMap::from([(site.method, code)]))
    }

    /// The numbers and strings that a method works with, each once, in the order of its code.
    pub fn constants(&self, class: &str, method: &str, descriptor: &str) -> Vec<Constant> {
        self.body(class, method, descriptor)
            .map_or_else(Vec::new, |body| uses::constants(&body))
    }

    /// The methods of the module's own classes that a method names, its lambdas included. The
    /// class is the one written at the call, which may only inherit the method.
    pub fn callees(&self, class: &str, method: &str, descriptor: &str) -> Vec<MethodRef> {
        self.body(class, method, descriptor)
            .map_or_else(Vec::new, |body| uses::callees(&body, &self.class_path))
    }

    pub(super) fn locate(&self, no: MutantNo) -> Option<(Body<'_>, &Site)> {
        let (class, site) = (
            self.class_path.get(&self.get(no).class)?,
            &self.sites[no.0 as usize],
        );
        Some((Body::of(class, &class.methods[site.method])?, site))
    }

    fn body(&self, class: &str, name: &str, descriptor: &str) -> Option<Body<'_>> {
        let class = self.class_path.get(class)?;
        let mut methods = class.methods.iter();
        Body::of(
            class,
            methods.find(|method| &*method.name == name && &*method.descriptor == descriptor)?,
        )
    }
}
