//! A source class as the search sees it: its traced form, its targets, and who calls what within it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::Quarry;
use crate::edits::Door;
use crate::hosting::Hosts;
use crate::mutants::{Catalog, ClassBytes, MethodRef, Mutant, MutantNo, Target, Tracer};
use crate::sketch::{Host, Type};
use crate::types::{Index, Offer, Outline};
use crate::values::takes_a_file;

/// The other classes that are asked what they compare the inputs with.
const MOST_NEIGHBOURS: usize = 24;
const CALLS_TO_A_NEIGHBOUR: usize = 3;
const MOST_NEIGHBOURING_METHODS: usize = 400;

pub struct Subject<'a> {
    pub quarry: &'a Quarry,
    pub name: String,
    /// It and the classes inside it.
    pub classes: Vec<String>,
    /// Those that its code tests objects for.
    pub tested: BTreeSet<String>,
    mutants: Range<u32>,
    pub traced: Vec<Arc<ClassBytes>>,
    pub methods: Vec<Method>,
    pub targets: Vec<Target>,
    /// The methods of other classes of the project that it leads to, the nearest first.
    pub neighbours: Vec<MethodRef>,
    /// Where its tests go. None if there is no place for them.
    pub home: Option<Arc<Host>>,
    /// Where those go that need a folder, if `home` has none.
    pub home_with_folder: Option<Arc<Host>>,
}

pub struct Method {
    pub name: MethodRef,
    /// The target of its entry.
    pub entry: u32,
    /// The subject's methods that it leads to, itself too, each with the number of calls between.
    pub leads_to: BTreeMap<usize, u32>,
    /// All the calls that it makes itself.
    pub calls: Vec<MethodRef>,
    /// Whether a gap or a missed branch lies in it or behind it.
    pub is_wanted: bool,
}

/// A call of the subject's own code that a test can make.
pub struct Entrance<'a> {
    pub door: Door<'a>,
    pub method: usize,
    pub host: &'a Arc<Host>,
}

impl<'a> Subject<'a> {
    pub fn of(quarry: &'a Quarry, catalog: &Catalog) -> Result<Self> {
        let name = catalog.get(quarry.first).outermost_class().to_owned();
        let is_own = |class: &str| class.split('$').next() == Some(&name);
        let classes = Vec::from_iter(catalog.class_names().into_iter().filter(|it| is_own(it)));
        let (mut tracer, mut traced) = (Tracer::default(), Vec::new());
        for class in &classes {
            traced.extend(catalog.traced(class, &mut tracer)?.map(Arc::new));
        }
        let neighbours = neighbours(&tracer.methods, catalog);
        tracer.makes_no_targets = true;
        let mut others: Vec<&str> = Vec::new();
        for class in neighbours.iter().map(|it| it.class.as_str()) {
            if !is_own(class) && !others.contains(&class) && others.len() < MOST_NEIGHBOURS {
                others.push(class);
                traced.extend(catalog.traced(class, &mut tracer)?.map(Arc::new));
            }
        }
        let own = catalog.mutants().iter().filter(|it| is_own(&it.class));
        let numbers = own.map(|it| it.no.0);
        let mut subject = Self {
            quarry,
            tested: tracer
                .methods
                .iter()
                .flat_map(|it| catalog.tested_classes(it))
                .collect(),
            mutants: numbers.clone().min().unwrap_or(0)..numbers.max().map_or(0, |it| it + 1),
            methods: methods(tracer.methods, &tracer.entries, catalog),
            targets: tracer.targets,
            name,
            classes,
            traced,
            neighbours,
            home: None,
            home_with_folder: None,
        };
        let of_gaps = quarry
            .gaps
            .iter()
            .filter_map(|it| subject.method_of(catalog.get(*it)));
        let missed = (0..subject.methods.len()).filter(|it| subject.is_missed(*it));
        let aimed = BTreeSet::from_iter(of_gaps.chain(missed));
        for method in &mut subject.methods {
            method.is_wanted = method.leads_to.keys().any(|it| aimed.contains(it));
        }
        Ok(subject)
    }

    pub fn mutants(&self) -> Range<u32> {
        self.mutants.clone()
    }

    /// Its own, of some that are sorted.
    pub fn mutants_among<'m>(&self, mutants: &'m [MutantNo]) -> &'m [MutantNo] {
        let from = |number: u32| mutants.partition_point(|it| it.0 < number);
        &mutants[from(self.mutants.start)..from(self.mutants.end)]
    }

    /// None for a mutant in a class initialiser.
    pub fn method_of(&self, mutant: &Mutant) -> Option<usize> {
        self.methods.iter().position(|Method { name, .. }| {
            name.method == mutant.method
                && name.descriptor == mutant.descriptor
                && name.class == mutant.class
        })
    }

    pub fn is_missed(&self, method: usize) -> bool {
        self.quarry.missed.contains(&self.methods[method].name)
    }

    pub fn hosts(&self) -> impl Iterator<Item = &Arc<Host>> {
        self.home.iter().chain(&self.home_with_folder)
    }

    /// The calls of its own methods that javac offers, with the method that each runs.
    pub fn doors<'i>(&self, index: &'i Index) -> Vec<(Door<'i>, usize)> {
        let (mut doors, mut seen) = (Vec::new(), BTreeSet::new());
        for outline in self.classes.iter().filter_map(|it| index.of_class(it)) {
            for offer in outline.offers() {
                let member = offer.member();
                let runs =
                    |it: &Method| member.owner.text() == it.name.class && member.runs(&it.name);
                let method = self
                    .methods
                    .iter()
                    .position(runs)
                    .filter(|_| !is_an_enums_own(outline, offer));
                // A method that a nested class inherits is called on the class that declares it.
                let is_inherited = offer.needs_a_receiver() && member.owner != outline.ty.erased();
                if let Some(method) = method.filter(|it| !is_inherited && seen.insert(*it)) {
                    let owner = &outline.ty;
                    doors.push((
                        Door {
                            owner,
                            offer,
                            calls: 0,
                        },
                        method,
                    ));
                }
            }
        }
        doors
    }

    pub fn entrances<'i>(&'i self, index: &'i Index) -> Vec<Entrance<'i>> {
        let entrance = |(door, method): (Door<'i>, usize)| {
            let mut parameters = door.offer.member().parameters.iter().flatten();
            let for_files = self
                .home_with_folder
                .as_ref()
                .filter(|_| parameters.any(takes_a_file));
            let host = for_files.or(self.home.as_ref())?;
            door.offer
                .is_open_to(host.package())
                .then_some(Entrance { door, method, host })
        };
        self.doors(index).into_iter().filter_map(entrance).collect()
    }

    /// All that its search depends on beyond the module, the settings and the stock.
    pub fn in_words(&self, hosts: &Hosts) -> String {
        let files = self.hosts().filter_map(|it| hosts.get(&it.runs_in));
        let texts = Vec::from_iter(files.map(|(_, file)| file.source.text()));
        format!(
            "{:?}",
            (&self.name, &self.quarry.gaps, &self.quarry.missed, texts)
        )
    }
}

/// The compiler wrote it, and nobody needs a test of that.
fn is_an_enums_own(outline: &Outline, offer: &Offer) -> bool {
    let (name, takes) = (offer.member().name.as_str(), offer.takes.as_slice());
    outline.is_an_enum()
        && (name == "values" && takes.is_empty()
            || name == "valueOf" && takes == [Type::new("java.lang.String")])
}

fn methods(names: Vec<MethodRef>, entries: &[u32], catalog: &Catalog) -> Vec<Method> {
    let calls = Vec::from_iter(names.iter().map(|it| catalog.calls(it)));
    let mut by_signature = BTreeMap::<_, Vec<usize>>::new();
    for (at, name) in names.iter().enumerate() {
        by_signature
            .entry((&name.method, &name.descriptor))
            .or_default()
            .push(at);
    }
    // A call may go to any of the subject's methods of its name, unless that is a constructor.
    let callees = |caller: usize| {
        calls[caller].iter().flat_map(|call| {
            let alike = by_signature
                .get(&(&call.method, &call.descriptor))
                .into_iter()
                .flatten();
            let is_own = names.iter().any(|it| it.class == call.class);
            let names = &names;
            alike.copied().filter(move |it| {
                names[*it].class == call.class || (is_own && call.method != "<init>")
            })
        })
    };
    let direct = Vec::from_iter((0..names.len()).map(|it| Vec::from_iter(callees(it))));
    let leads_to = |method: usize| {
        let (mut found, mut ring) = (BTreeMap::new(), vec![method]);
        for distance in 0.. {
            ring.retain(|it| !found.contains_key(it));
            if ring.is_empty() {
                break;
            }
            found.extend(ring.iter().map(|it| (*it, distance)));
            ring = Vec::from_iter(BTreeSet::from_iter(
                ring.iter().flat_map(|it| direct[*it].clone()),
            ));
        }
        found
    };
    let parts = names.into_iter().zip(calls).enumerate();
    let methods = parts.map(|(at, (name, calls))| Method {
        name,
        entry: entries[at],
        leads_to: leads_to(at),
        calls,
        is_wanted: false,
    });
    methods.collect()
}

fn neighbours(own: &[MethodRef], catalog: &Catalog) -> Vec<MethodRef> {
    let mut seen = BTreeSet::from_iter(own.iter().cloned());
    let (mut found, mut ring) = (Vec::new(), own.to_vec());
    for _ in 0..CALLS_TO_A_NEIGHBOUR {
        let callees = ring
            .iter()
            .flat_map(|it| catalog.callees(&it.class, &it.method, &it.descriptor));
        ring = callees
            .filter(|it| seen.insert(it.clone()))
            .take(MOST_NEIGHBOURING_METHODS)
            .collect();
        found.extend_from_slice(&ring);
    }
    found
}
