//! A change in terms of mutants, which are all that a run reports reaching and all that a search
//! can steer towards.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::delta::{ChangedMethod, ChangedResource, Delta};
use super::flow::Flow;
use super::listing::{Body, Listing, Use};
use crate::bytecode::simple_name;
use crate::generators::amplify::Place;
use crate::mutants::{Catalog, MethodRef, Mutant, MutantNo};

const MOST_WAYPOINTS_PER_EDIT: usize = 24;
/// For a change that shows only in other methods: in how many it is looked for.
const MOST_METHODS_DOWNSTREAM: usize = 24;

#[derive(Default)]
pub struct Footprint {
    pub places: Vec<Place>,
    pub waypoints: BTreeSet<MutantNo>,
    changed_code: BTreeSet<MutantNo>,
    /// Some of the change can act on a run that reaches no mutant of a changed method.
    acts_at_a_distance: bool,
}

/// One version's mutants by their methods.
struct Sites<'a>(BTreeMap<(&'a str, &'a str, &'a str), Vec<&'a Mutant>>);

impl<'a> Sites<'a> {
    fn of(catalog: &'a Catalog) -> Self {
        let mut sites: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for it in catalog
            .mutants()
            .iter()
            .filter(|it| !catalog.changes_a_declaration(it.no))
        {
            sites
                .entry((&*it.class, &*it.method, &*it.descriptor))
                .or_default()
                .push(it);
        }
        Self(sites)
    }

    fn within(&self, method: &'a MethodRef) -> &[&'a Mutant] {
        let key = (&*method.class, &*method.method, &*method.descriptor);
        self.0.get(&key).map_or(&[], Vec::as_slice)
    }

    /// Those on the lines of an edit, or else the last one before it, which decides whether it runs.
    fn at(
        &self,
        method: &'a MethodRef,
        body: Option<&Body>,
        edit: &Range<usize>,
    ) -> BTreeSet<MutantNo> {
        let (all, lines) = (self.within(method), source_lines(body, edit));
        let on_lines = all.iter().filter(|it| lines.contains(&it.line));
        let mut sites: BTreeSet<_> = on_lines.map(|it| it.no).collect();
        if sites.is_empty() {
            let before = all.iter().rfind(|it| Some(&it.line) < lines.first());
            sites.extend(before.or(all.first()).map(|it| it.no));
        }
        sites
    }
}

/// An edit that only takes instructions away stands on the line before the gap.
fn source_lines(body: Option<&Body>, edit: &Range<usize>) -> BTreeSet<u32> {
    let positions = match edit.is_empty() {
        true => edit.start.saturating_sub(1)..edit.start.max(1),
        false => edit.clone(),
    };
    let lines = body
        .and_then(|it| it.lines.get(positions))
        .unwrap_or_default();
    lines.iter().map(|it| it.source_line).collect()
}

struct Surveyor<'a> {
    footprint: Footprint,
    listing: &'a Listing,
    flow: Flow<'a>,
    here: Sites<'a>,
    there: Sites<'a>,
}

impl Footprint {
    /// `listing` is this version's, and so is the first of the catalogs.
    pub fn of<'a>(delta: &Delta<'a>, listing: &'a Listing, catalogs: [&'a Catalog; 2]) -> Self {
        let [here, there] = catalogs.map(Sites::of);
        let mut surveyor = Surveyor {
            footprint: Self::default(),
            listing,
            flow: Flow::of(listing),
            here,
            there,
        };
        delta.methods.iter().for_each(|it| surveyor.add_method(it));
        delta
            .resources
            .iter()
            .for_each(|it| surveyor.add_resource(it));
        for class in &delta.classes {
            // Where methods have changed too, they say more exactly what a new field is for.
            if delta.methods.iter().any(|it| it.name.class == *class) {
                surveyor.footprint.acts_at_a_distance = true;
            } else {
                surveyor.add_class(class);
            }
        }
        surveyor.footprint
    }

    /// The mutants of which a run must reach one to be affected, if there are such.
    pub fn changed_code(&self) -> Option<&BTreeSet<MutantNo>> {
        (!self.acts_at_a_distance).then_some(&self.changed_code)
    }
}

impl<'a> Surveyor<'a> {
    fn add_method(&mut self, method: &ChangedMethod<'a>) {
        let [ours, theirs] = method.bodies;
        let own: Vec<MutantNo> = self
            .here
            .within(method.name)
            .iter()
            .map(|it| it.no)
            .collect();
        let runs_once = method.name.method == "<clinit>";
        let is_felt_by_unchanged_callers =
            ours.and(theirs).is_some() || ours.or(theirs).is_some_and(|it| it.may_override);
        for [here, there] in &method.edits {
            let line = source_lines(ours, here)
                .first()
                .copied()
                .filter(|it| *it > 0);
            let mut place = Place {
                name: method.signature()
                    + &line.map_or_else(String::new, |it| format!(", line {it}")),
                here: self.here.at(method.name, ours, here),
                there: self.there.at(method.name, theirs, there),
                words: BTreeSet::new(),
            };
            if runs_once || (own.is_empty() && is_felt_by_unchanged_callers) {
                let mut users = self.flow.readers(fields_at(ours, here));
                users.retain(|it| *it != method.name && !self.here.within(it).is_empty());
                if users.is_empty() {
                    users = self.flow.downstream_of(&[method.name]);
                }
                place.here = self.follow_into(users, &method.name.class);
            } else {
                let after = own.iter().find(|no| Some(*no) > place.here.last());
                let sites = place.here.iter().chain(after).take(MOST_WAYPOINTS_PER_EDIT);
                self.footprint.waypoints.extend(sites);
            }
            self.footprint.places.push(place);
        }
        self.footprint.changed_code.extend(own);
    }

    fn add_resource(&mut self, resource: &ChangedResource) {
        let namers = self.flow.namers_of(resource.name);
        let here = self.follow_into(self.flow.downstream_of(&namers), "");
        let place = |name: String, words: &[String]| Place {
            name,
            here: here.clone(),
            there: BTreeSet::new(),
            words: words.iter().cloned().collect(),
        };
        let edits = resource.edits.iter();
        let places = &mut self.footprint.places;
        places.extend(
            edits.map(|(line, words)| place(format!("{}, line {line}", resource.name), words)),
        );
        if resource.edits.is_empty() {
            places.push(place(resource.name.to_owned(), &[]));
        }
    }

    fn add_class(&mut self, class: &str) {
        let methods = self.listing.methods.keys().filter(|it| it.class == class);
        let users = self.flow.downstream_of(&Vec::from_iter(methods));
        let here = self.follow_into(users, class);
        self.footprint.places.push(Place {
            name: simple_name(class).to_owned(),
            here,
            ..Place::default()
        });
    }

    /// Sets waypoints in the methods in which a change may show, and returns all their mutants.
    /// With no such method it takes those of the class, and failing that any.
    fn follow_into(&mut self, users: Vec<&'a MethodRef>, class: &str) -> BTreeSet<MutantNo> {
        let all = || self.listing.methods.keys();
        let choices = [
            users,
            all().filter(|it| it.class == class).collect(),
            all().collect(),
        ];
        let with_mutants = choices.into_iter().map(|mut methods| {
            methods.retain(|it| it.method != "<clinit>" && !self.here.within(it).is_empty());
            methods
        });
        let chosen = with_mutants.enumerate().find(|(_, it)| !it.is_empty());
        let (fallbacks, methods) = chosen.unwrap_or_default();
        let stride = match fallbacks {
            0 => 1,
            _ => methods.len().div_ceil(MOST_METHODS_DOWNSTREAM),
        };
        for method in methods.iter().step_by(stride).take(MOST_METHODS_DOWNSTREAM) {
            self.footprint
                .waypoints
                .extend(self.here.within(method).first().map(|it| it.no));
        }
        self.footprint.acts_at_a_distance = true;
        let sites = methods.iter().flat_map(|it| self.here.within(it));
        sites.map(|it| it.no).collect()
    }
}

/// The fields on the lines of an edit, and the next that is written, which may take its value.
fn fields_at<'b>(body: Option<&'b Body>, edit: &Range<usize>) -> impl Iterator<Item = &'b Use> {
    let (all, lines) = (
        body.map_or(&[][..], |it| &it.lines),
        source_lines(body, edit),
    );
    let later = all
        .iter()
        .skip(edit.start)
        .filter_map(|it| it.uses.as_ref());
    let written = later.filter(|it| matches!(it, Use::Field { is_write: true, .. }));
    let on_lines = all.iter().filter(move |it| lines.contains(&it.source_line));
    on_lines
        .filter_map(|it| it.uses.as_ref())
        .chain(written.take(1))
}
