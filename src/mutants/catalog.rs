//! Every mutant of a module, with the class files that hold them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::body::Body;
use super::class_path::ClassPath;
use super::discovery::{Change, discover};
use super::schemata::{self, MAX_MUTANTS, Tracer};
use super::uses::{self, Constant, MethodRef};
use super::{Differ, Mutant, MutantNo, OperatorSet, Sources, WrittenFault, alone, written};
use crate::bytecode::ClassFile;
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
    changes: Vec<Change>,
    schemata: Vec<ClassBytes>,
    unswitched: BTreeSet<MutantNo>,
}

impl Catalog {
    /// `wanted` is given binary names. The other classes get no mutants but still burn fuel.
    pub fn build(
        class_dirs: &[PathBuf],
        sources: &Sources,
        operators: &OperatorSet,
        wanted: &dyn Fn(&str) -> bool,
        events: &Events,
    ) -> Result<Catalog> {
        Self::build_with(class_dirs, sources, operators, &[], wanted, events)
    }

    /// With `faults` among the operators' mutants.
    pub fn build_with(
        class_dirs: &[PathBuf],
        sources: &Sources,
        operators: &OperatorSet,
        faults: &[WrittenFault],
        wanted: &dyn Fn(&str) -> bool,
        events: &Events,
    ) -> Result<Catalog> {
        let class_path = ClassPath::read(class_dirs, events)?;
        let (mut mutants, mut changes) = (Vec::new(), Vec::new());
        let (mut schemata, mut unswitched) = (Vec::new(), BTreeSet::new());
        for class in class_path.classes() {
            let (name, first) = (class.binary_name(), mutants.len());
            if wanted(&name) {
                let mut found = discover(class, &class_path, sources, operators);
                drop_those_without_room(class, &mut found, events);
                written::add(class, faults, &mut found);
                for (mutant, change) in found {
                    let no = MutantNo(mutants.len() as u32);
                    mutants.push(Mutant { no, ..mutant });
                    changes.push(change);
                }
            }
            if mutants.len().max(schemata.len()) > MAX_MUTANTS {
                return Err(Failure::usage(
                    format!("One module has more than {MAX_MUTANTS} mutants"),
                    "Choose fewer classes for one run.",
                ));
            }
            let numbered: Vec<_> = (first..changes.len())
                .filter_map(|no| match &changes[no] {
                    Change::Code(site) => Some((mutants[no].no, site)),
                    Change::Declaration(_) | Change::Written(_) => None,
                })
                .collect();
            let mut entered = Vec::new();
            for (mutant, change) in mutants[first..].iter().zip(&changes[first..]) {
                if let Change::Written(fault) = change {
                    entered.extend(
                        fault
                            .entered_at(class)
                            .into_iter()
                            .map(|it| (mutant.no, it)),
                    );
                    unswitched.insert(mutant.no);
                }
            }
            if let Some(rewritten) = schemata::rewrite(
                class,
                schemata.len() as u32,
                &numbered,
                &entered,
                None,
                events,
            )? {
                unswitched.extend(rewritten.unswitched);
                schemata.push(ClassBytes {
                    name,
                    bytes: rewritten.bytes,
                });
            }
        }
        let mut in_code = mutants
            .iter()
            .filter(|it| !it.operator.removes_an_annotation());
        if let Some(unplaced) = in_code.find(|mutant| mutant.line == 0) {
            events.warn(format!(
                "{} has code without line numbers, so its mutants cannot be shown in the source. Compile with -g to have them.",
                unplaced.class
            ));
        }
        let mut catalog = Self {
            class_path,
            mutants,
            changes,
            schemata,
            unswitched,
        };
        catalog.place_annotations(sources);
        Ok(catalog)
    }

    /// A class file has no lines for annotations, so they are looked up in the sources.
    fn place_annotations(&mut self, sources: &Sources) {
        let mut differ = Differ::of(sources.clone());
        for index in 0..self.mutants.len() {
            let no = self.mutants[index].no;
            if self.changes_a_declaration(no)
                && let Some(diff) = differ.diff(self, no)
            {
                self.mutants[index].line = diff.line;
            }
        }
    }

    /// The binary names of all the module's classes, with code or without.
    pub fn class_names(&self) -> Vec<String> {
        self.class_path
            .classes()
            .map(|it| it.binary_name())
            .collect()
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

    /// Whether the mutant has no switch, so that it can only be run through [`Self::alone`]. One
    /// in code then counts as reached whenever its method is entered.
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

    /// Like [`Self::alone`], with the calls that the schemata make for fuel, entries and
    /// initialisers, in each method that has room for them.
    pub fn alone_with_fuel(&self, no: MutantNo) -> Result<ClassBytes> {
        let mut class = self.alone(no)?;
        let faulty = ClassFile::parse(&class.bytes)?;
        let class_no = self
            .schemata
            .partition_point(|other| other.name < class.name) as u32;
        if let Some(fuelled) =
            schemata::rewrite(&faulty, class_no, &[], &[], None, &Events::new(drop))?
        {
            class.bytes = fuelled.bytes;
        }
        Ok(class)
    }

    /// A class of the schemata that also reports to a search. None if it has no code.
    pub fn traced(&self, name: &str, tracer: &mut Tracer) -> Result<Option<ClassBytes>> {
        let class_no = self
            .schemata
            .binary_search_by(|it| it.name.as_str().cmp(name));
        let Some((class_no, class)) = class_no.ok().zip(self.class_path.get(name)) else {
            return Ok(None);
        };
        let own = self.mutants.iter().filter(|it| it.class == name);
        let sites = Vec::from_iter(own.filter_map(|it| match &self.changes[it.no.0 as usize] {
            Change::Code(site) => Some((it.no, site)),
            _ => None,
        }));
        let quiet = Events::new(drop);
        let traced = schemata::rewrite(class, class_no as u32, &sites, &[], Some(tracer), &quiet)?;
        Ok(traced.map(|it| ClassBytes {
            name: name.to_owned(),
            bytes: it.bytes,
        }))
    }

    fn with_fault(&self, no: MutantNo) -> Result<Vec<u8>> {
        match self.locate(no).context("its class is missing")? {
            (class, Change::Code(site)) => alone::write(class, site),
            (class, Change::Declaration(removal)) => class.without(&removal.copies),
            (_, Change::Written(fault)) => Ok(fault.class.bytes.clone()),
        }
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

    /// All the methods that a method names, also those of libraries.
    pub fn calls(&self, method: &MethodRef) -> Vec<MethodRef> {
        (self.body(&method.class, &method.method, &method.descriptor))
            .map_or_else(Vec::new, |body| uses::calls(&body))
    }

    /// The classes that a method tests its objects for, or names in a literal.
    pub fn tested_classes(&self, method: &MethodRef) -> Vec<String> {
        (self.body(&method.class, &method.method, &method.descriptor))
            .map_or_else(Vec::new, |body| uses::tested_classes(&body))
    }

    pub(super) fn locate(&self, no: MutantNo) -> Option<(&ClassFile, &Change)> {
        Some((
            self.class_path.get(&self.get(no).class)?,
            &self.changes[no.0 as usize],
        ))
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

fn drop_those_without_room(class: &ClassFile, found: &mut Vec<(Mutant, Change)>, events: &Events) {
    let before = found.len();
    found.retain(|(_, change)| match change {
        Change::Code(site) => alone::fits(class, site),
        Change::Declaration(_) | Change::Written(_) => true,
    });
    if found.len() < before {
        events.warn(format!(
            "{} has a method so long that {} mutants do not fit into it. They are left out.",
            class.binary_name(),
            before - found.len()
        ));
    }
}
