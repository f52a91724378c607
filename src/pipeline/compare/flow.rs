//! Where a change shows that is not in code with mutants: a resource, an initialiser or a
//! constructor acts through the methods that read what it leaves in fields.

use std::collections::{BTreeMap, BTreeSet};

use super::listing::{Body, Listing, Use, call_key};
use crate::mutants::{Constant, MethodRef};

const DEEPEST_CALLEE: usize = 4;
const DEEPEST_CALLER: usize = 2;
/// A shorter string is part of too many names to mean one of them.
const SHORTEST_NAME_PART: usize = 4;

pub struct Flow<'a> {
    listing: &'a Listing,
    by_call_key: BTreeMap<String, Vec<&'a MethodRef>>,
    /// By the key of the call or the field.
    users: BTreeMap<&'a str, BTreeSet<&'a MethodRef>>,
}

fn key_of(method: &MethodRef) -> String {
    call_key(&method.class, &method.method, &method.descriptor)
}

impl<'a> Flow<'a> {
    pub fn of(listing: &'a Listing) -> Self {
        let mut flow = Self {
            listing,
            by_call_key: BTreeMap::new(),
            users: BTreeMap::new(),
        };
        for (method, body) in &listing.methods {
            flow.by_call_key
                .entry(key_of(method))
                .or_default()
                .push(method);
            for used in body.uses() {
                if let Use::Call(key)
                | Use::Field {
                    key,
                    is_write: false,
                    ..
                } = used
                {
                    flow.users.entry(key).or_default().insert(method);
                }
            }
        }
        flow
    }

    /// The methods that name a resource: by its file name, or failing that by a part of its path.
    pub fn namers_of(&self, resource: &str) -> Vec<&'a MethodRef> {
        let file = resource.rsplit('/').next().unwrap_or(resource);
        let naming = |names: &dyn Fn(&str) -> bool| {
            let is_name =
                |used: &Use| matches!(used, Use::Constant(Constant::Text(text)) if names(text));
            let methods = self.listing.methods.iter();
            Vec::from_iter(
                methods
                    .filter(|(_, body)| body.uses().any(is_name))
                    .map(|(method, _)| method),
            )
        };
        let exact = naming(&|text| text.ends_with(file));
        if !exact.is_empty() {
            return exact;
        }
        // A bundle is named with dots and without its locale, and a template by its folder.
        let path = resource.replace('.', "/");
        naming(&|text| {
            let mut parts = text.split('\u{1}').map(|it| it.replace('.', "/"));
            parts.any(|part| {
                let part = part.trim_start_matches('/');
                part.len() >= SHORTEST_NAME_PART && path.contains(part)
            })
        })
    }

    /// The methods that read one of these fields.
    pub fn readers<'f>(&self, fields: impl Iterator<Item = &'f Use>) -> Vec<&'a MethodRef> {
        let keys = fields.filter_map(|used| match used {
            Use::Field { key, .. } => self.users.get(key.as_str()),
            _ => None,
        });
        keys.flatten().copied().collect()
    }

    /// The methods through which what `origins` do may show, the likeliest first.
    pub fn downstream_of(&self, origins: &[&'a MethodRef]) -> Vec<&'a MethodRef> {
        let callers = self.spread(origins, DEEPEST_CALLER, |method| {
            let callers = self.users.get(key_of(method).as_str());
            callers.into_iter().flatten().copied().collect()
        });
        let callees = self.spread(origins, DEEPEST_CALLEE, |method| {
            let called = self.uses_of(method).filter_map(|used| match used {
                Use::Call(key) => self.by_call_key.get(key),
                _ => None,
            });
            called.flatten().copied().collect()
        });
        let readers = |methods: &[&'a MethodRef], is_wanted: fn(&Use) -> bool| {
            let uses = methods.iter().flat_map(|method| self.uses_of(method));
            self.readers(uses.filter(|used| is_wanted(used)))
        };
        let is_written = |used: &Use| matches!(used, Use::Field { is_write: true, .. });
        // A static collection is filled without its field being written.
        let is_static = |used: &Use| {
            matches!(
                used,
                Use::Field {
                    is_static: true,
                    ..
                }
            )
        };
        let mut all = [
            readers(&callers, is_written),
            readers(&callees, is_static),
            callers,
            readers(&callees, is_written),
        ]
        .concat();
        let mut seen = BTreeSet::new();
        all.retain(|method| seen.insert(*method));
        all
    }

    fn uses_of(&self, method: &MethodRef) -> impl Iterator<Item = &'a Use> + use<'a> {
        self.listing
            .methods
            .get(method)
            .into_iter()
            .flat_map(Body::uses)
    }

    /// `origins`, and all that is up to `depth` steps from them, the nearest first.
    fn spread(
        &self,
        origins: &[&'a MethodRef],
        depth: usize,
        step: impl Fn(&MethodRef) -> Vec<&'a MethodRef>,
    ) -> Vec<&'a MethodRef> {
        let mut seen = BTreeSet::from_iter(origins.iter().copied());
        let (mut all, mut ring) = (origins.to_vec(), origins.to_vec());
        for _ in 0..depth {
            ring = ring
                .iter()
                .flat_map(|it| step(it))
                .filter(|it| seen.insert(it))
                .collect();
            all.extend(&ring);
        }
        all
    }
}
