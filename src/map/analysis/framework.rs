//! What a container such as Spring's does with the mapped classes: the beans that it makes, the
//! interfaces that it implements, and the listeners that it tells of events.

use fixedbitset::FixedBitSet;

use super::facts::{MethodFacts, classes_in};
use super::hierarchy::{Hierarchy, MethodId, TypeId};
use super::roles::{Role, Roles};
use super::symbols::{Symbol, Symbols};
use super::uses::Use;

pub struct Framework {
    pub roles: Roles,
    /// The classes that the container makes.
    pub beans: FixedBitSet,
    /// The interfaces that it implements, such as repositories.
    pub supplied: FixedBitSet,
    /// Each with a class of the events that it takes.
    listeners: Vec<(MethodId, Symbol)>,
}

impl Framework {
    /// Also numbers the hierarchy's methods, once the supplied interfaces have all of theirs.
    pub fn of(hierarchy: &mut Hierarchy, roles: Roles, symbols: &Symbols) -> Self {
        let count = hierarchy.classes.len();
        let mut framework = Self {
            roles,
            beans: FixedBitSet::with_capacity(count),
            supplied: FixedBitSet::with_capacity(count),
            listeners: Vec::new(),
        };
        for id in hierarchy.mapped() {
            framework.classify(id, hierarchy, symbols);
        }
        framework.mark_mappers(hierarchy);
        framework.declare_inherited_methods(hierarchy);
        hierarchy.number_methods();
        framework.find_listeners(hierarchy, symbols);
        framework
    }

    fn classify(&mut self, id: TypeId, hierarchy: &Hierarchy, symbols: &Symbols) {
        let class = hierarchy.class(id);
        let has = |role| self.roles.has(&class.notes, role);
        let is_repository = |ancestor: &TypeId| {
            let name = symbols.text(hierarchy.name(*ancestor));
            name.starts_with("org/springframework/data/") && name.ends_with("Repository")
        };
        let ancestors = hierarchy.ancestors(id);
        let mut made = Vec::new();
        if class.is_interface && (has(Role::Supplied) || ancestors.iter().any(is_repository)) {
            self.supplied.insert(id as usize);
            // A fragment of a repository is found by its name.
            for fragment in hierarchy.mapped_ancestors(id) {
                made.push(symbols.of(&format!("{}Impl", symbols.text(hierarchy.name(fragment)))));
            }
        }
        let mut inherited = hierarchy.mapped_ancestors(id).map(|it| hierarchy.class(it));
        let is_resource =
            inherited.any(|it| it.is_interface && self.roles.has(&it.notes, Role::Bean));
        if has(Role::Bean) || has(Role::Properties) || has(Role::Entity) || is_resource {
            made.push(class.name);
        }
        if has(Role::Bean) {
            let importing = class.notes.iter().map(std::slice::from_ref);
            let imports = importing.filter_map(|it| self.roles.note(it, Role::Import));
            made.extend(imports.flat_map(|it| &it.classes));
        }
        let made = made.into_iter().filter_map(|it| hierarchy.find_mapped(it));
        self.beans.extend(
            made.filter(|it| !hierarchy.class(*it).is_abstract)
                .map(|it| it as usize),
        );
    }

    /// MapStruct's own mark does not reach the class file.
    fn mark_mappers(&self, hierarchy: &mut Hierarchy) {
        let is_mapper = |id: &TypeId| self.roles.has(&hierarchy.class(*id).notes, Role::Mapper);
        let mappers = hierarchy.mapped().filter(is_mapper);
        let written = mappers.flat_map(|it| hierarchy.descendants(it).to_vec());
        for id in Vec::from_iter(written) {
            let class = &mut hierarchy.classes[id as usize];
            if !class.is_abstract {
                class.is_generated = true;
                class
                    .methods
                    .iter_mut()
                    .for_each(|it| it.is_generated = true);
            }
        }
    }

    /// A call of `save` on a repository gets a node on that repository, though a library declares it.
    fn declare_inherited_methods(&self, hierarchy: &mut Hierarchy) {
        if self.supplied.is_clear() {
            return;
        }
        let methods = hierarchy.classes.iter().flat_map(|it| &it.methods);
        let called = methods
            .flat_map(|it| &it.uses)
            .filter_map(|(_, it)| match it {
                Use::Call(call) | Use::Handle(call, _) if call.is_virtual => {
                    let owner = hierarchy.find_mapped(call.owner);
                    Some((
                        owner.filter(|it| self.supplied[*it as usize])?,
                        call.signature,
                    ))
                }
                _ => None,
            });
        for (owner, signature) in Vec::from_iter(called) {
            let declares = |id| {
                hierarchy
                    .class(id)
                    .methods
                    .iter()
                    .any(|it| it.signature == signature)
            };
            if !hierarchy.mapped_ancestors(owner).any(declares) {
                let methods = &mut hierarchy.classes[owner as usize].methods;
                methods.push(MethodFacts::without_code(signature));
            }
        }
    }

    fn find_listeners(&mut self, hierarchy: &Hierarchy, symbols: &Symbols) {
        let on_event = symbols.of("onApplicationEvent");
        for id in hierarchy.all_methods() {
            let method = hierarchy.method(id);
            let note = self.roles.note(&method.notes, Role::EventListener);
            if method.is_forwarder || (note.is_none() && method.signature.name != on_event) {
                continue;
            }
            let mut events = note.map(|it| it.classes.clone()).unwrap_or_default();
            if events.is_empty() {
                let descriptor = symbols.text(method.signature.descriptor);
                let parameters = descriptor.split(')').next().unwrap_or_default();
                events.extend(classes_in(parameters).next().map(|it| symbols.of(it)));
            }
            self.listeners
                .extend(events.into_iter().map(|event| (id, event)));
        }
    }

    /// The methods that an event of this class may reach.
    pub fn listeners_of(
        &self,
        event: Symbol,
        is_exact: bool,
        hierarchy: &Hierarchy,
    ) -> Vec<MethodId> {
        let is_a = |one: Symbol, other: Symbol| {
            let ids = hierarchy.find(one).zip(hierarchy.find(other));
            one == other
                || ids.is_some_and(|(one, other)| hierarchy.ancestors(one).contains(&other))
        };
        let may_be_a =
            |taken| !is_exact && hierarchy.find_mapped(taken).is_some() && is_a(taken, event);
        let listening =
            (self.listeners.iter()).filter(|(_, taken)| is_a(event, *taken) || may_be_a(*taken));
        listening.map(|(method, _)| *method).collect()
    }
}
