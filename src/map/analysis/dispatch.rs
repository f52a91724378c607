//! The targets of a virtual call, by class hierarchy analysis or rapid type analysis.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::hierarchy::{Declared, MethodId, TypeId};
use super::symbols::{Signature, Symbol};
use super::{Algorithm, Analysis};
use crate::map::graph::EdgeKind;

/// What the whole program makes, which is known only when every method has been read.
pub struct Population {
    /// The mapped classes that have objects, and the interfaces that lambdas or frameworks implement.
    pub live: FixedBitSet,
    /// The bodies of the lambdas that implement a mapped interface's method of some name.
    pub lambdas: FxHashMap<(TypeId, Symbol), Vec<MethodId>>,
    /// Whether code that is not mapped may make objects of the public classes.
    pub has_clients: bool,
}

impl Analysis<'_> {
    pub(super) fn dispatch(
        &self,
        receiver: TypeId,
        signature: Signature,
        population: &Population,
    ) -> (EdgeKind, Vec<MethodId>) {
        let hierarchy = &self.hierarchy;
        let named = hierarchy.resolve(receiver, signature);
        let named = named.and_then(|it| hierarchy.past_forwarders(it, receiver));
        let (mut targets, mut others, mut has_receiver) = (Vec::new(), Vec::new(), false);
        for class in hierarchy.descendants(receiver).iter().copied() {
            let is_supplied = self.framework.supplied[class as usize];
            let selected = self.selected(class, signature, named);
            let lambdas = population.lambdas.get(&(class, signature.name));
            if let Some(bodies) =
                lambdas.filter(|_| selected.is_none_or(|it| it.access.is_abstract))
            {
                targets.extend(bodies);
                has_receiver = true;
            }
            let Some(selected) = selected.filter(|it| is_supplied || !it.access.is_abstract) else {
                continue;
            };
            if self.may_receive(class, receiver, selected, population) {
                has_receiver = true;
                targets.extend(selected.method);
                if selected.access.is_abstract {
                    targets.extend(self.fragments(selected, signature));
                }
            } else {
                others.extend(selected.method);
            }
        }

        let named = named.and_then(|it| it.method);
        let is_fallback = !has_receiver && hierarchy.is_mapped(receiver);
        if is_fallback {
            targets = if others.is_empty() {
                Vec::from_iter(named)
            } else {
                others
            };
        }
        targets.sort_unstable();
        targets.dedup();
        let kind = match targets.as_slice() {
            [only] if Some(*only) == named => EdgeKind::Direct,
            _ if is_fallback => EdgeKind::Fallback,
            _ => EdgeKind::Dispatch,
        };
        (kind, targets)
    }

    /// A method that is private to its package is not overridden from another, unless a class of
    /// its own package has opened it.
    fn selected(
        &self,
        class: TypeId,
        signature: Signature,
        named: Option<Declared>,
    ) -> Option<Declared> {
        let hierarchy = &self.hierarchy;
        let hidden = named.filter(|it| !it.access.is_open).and_then(|named| {
            let package = self.package_of(named.owner);
            let mut below = hierarchy
                .mapped_ancestors(class)
                .filter(|it| !hierarchy.is_interface(*it));
            hierarchy.select(below.find(|it| self.package_of(*it) == package)?, signature)
        });
        hidden
            .filter(|it| !it.access.is_open)
            .or_else(|| hierarchy.select(class, signature))
    }

    fn may_receive(
        &self,
        class: TypeId,
        receiver: TypeId,
        selected: Declared,
        population: &Population,
    ) -> bool {
        // What a client can call by itself is an entry point, and needs no edge to be reached.
        let is_for_clients =
            || (class == receiver || !selected.access.is_open) && self.is_constructible(class);
        self.settings.algorithm == Algorithm::Cha
            || population.live[class as usize]
            || (population.has_clients && is_for_clients())
    }

    /// The beans that implement a part of a repository.
    fn fragments(&self, declared: Declared, signature: Signature) -> Vec<MethodId> {
        let classes = self.hierarchy.descendants(declared.owner).iter();
        let beans = classes.filter(|it| self.framework.beans[**it as usize]);
        beans
            .filter_map(|it| self.hierarchy.select(*it, signature)?.method)
            .collect()
    }

    /// Every method that overrides or implements this one.
    pub(super) fn implementations(&self, method: MethodId) -> Vec<MethodId> {
        let hierarchy = &self.hierarchy;
        let signature = hierarchy.method(method).signature;
        let classes = hierarchy.descendants(hierarchy.owner(method)).iter();
        let selected = classes.filter_map(|it| hierarchy.select(*it, signature));
        selected
            .filter(|it| !it.access.is_abstract)
            .filter_map(|it| it.method)
            .collect()
    }

    pub(super) fn is_constructible(&self, class: TypeId) -> bool {
        let mut constructors = self.named(class, self.constructor);
        self.hierarchy.class(class).is_public
            && constructors.any(|it| self.hierarchy.method(it).access.is_open)
    }

    fn package_of(&self, class: TypeId) -> Option<String> {
        let name = self.symbols.text(self.hierarchy.name(class));
        name.rsplit_once('/').map(|(package, _)| package.to_owned())
    }
}
