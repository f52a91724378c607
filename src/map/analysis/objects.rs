//! The methods that run because a class is used or an object exists, with no call in the mapped code.

use std::collections::BTreeSet;

use super::Analysis;
use super::facts::{Note, classes_in};
use super::hierarchy::{MethodId, TypeId};
use super::roles::{Role, all_notes};
use super::symbols::{Signature, Symbol};

/// Serialisation finds these by their names, private as they are.
const SERIALISATION_HOOKS: [&str; 5] = [
    "readObject",
    "writeObject",
    "readResolve",
    "writeReplace",
    "readObjectNoData",
];
/// The most classes that binding one may take in, through its fields.
const MAX_BOUND: usize = 200;

/// How a library treats the objects that it is given the class of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Binding {
    /// Through getters and setters, as for JSON.
    Properties,
    /// Through fields, as JPA does.
    Fields,
}

impl Analysis<'_> {
    pub(super) fn named(&self, class: TypeId, name: Symbol) -> impl Iterator<Item = MethodId> {
        let methods = self.hierarchy.methods_of(class);
        methods.filter(move |it| self.hierarchy.method(*it).signature.name == name)
    }

    /// The static initialisers that the first use of a class runs.
    pub(super) fn initialisers(&self, class: TypeId) -> Vec<MethodId> {
        let hierarchy = &self.hierarchy;
        let has_a_default_method = |id| {
            let mut methods = hierarchy.class(id).methods.iter();
            methods.any(|it| it.access.is_virtual() && !it.access.is_abstract)
        };
        let goes_with_it = |id: &TypeId| {
            *id == class
                || (!hierarchy.is_interface(class)
                    && (!hierarchy.is_interface(*id) || has_a_default_method(*id)))
        };
        let initialised = hierarchy.mapped_ancestors(class).filter(goes_with_it);
        initialised
            .flat_map(|it| self.named(it, self.initialiser))
            .collect()
    }

    /// What libraries and the JDK may call on an object of this class. Below a supertype that was
    /// not found, that is any method which could override.
    pub(super) fn callbacks(&self, class: TypeId) -> Vec<MethodId> {
        let hierarchy = &self.hierarchy;
        let foreign = || {
            hierarchy
                .ancestors(class)
                .iter()
                .filter(|it| !hierarchy.is_mapped(**it))
        };
        let mut signatures = Vec::from_iter(foreign().flat_map(|it| hierarchy.open_methods(*it)));
        let has_unknown = foreign().any(|it| hierarchy.is_unknown(*it));
        let hooks = SERIALISATION_HOOKS.map(|it| self.symbols.of(it));
        let externalizable = self.symbols.of("java/io/Externalizable");
        let remade = hierarchy.declared(class, self.symbols.signature("<init>", "()V"));
        let remade = remade.filter(|_| foreign().any(|it| hierarchy.name(*it) == externalizable));
        let mut found = Vec::from_iter(remade.and_then(|it| it.method));
        for id in hierarchy
            .mapped_ancestors(class)
            .flat_map(|it| hierarchy.methods_of(it))
        {
            let method = hierarchy.method(id);
            let could_override = method.access.is_open && method.signature.name != self.constructor;
            if hooks.contains(&method.signature.name) && !method.access.is_static {
                found.push(id);
            } else if has_unknown && could_override {
                signatures.push(&method.signature);
            }
        }
        let selected = signatures
            .into_iter()
            .filter_map(|it| hierarchy.select(class, *it));
        found.extend(
            selected
                .filter(|it| !it.access.is_abstract)
                .filter_map(|it| it.method),
        );
        found
    }

    /// All that runs when reflection makes an object, which may use any constructor.
    pub(super) fn making(&self, class: TypeId) -> Vec<MethodId> {
        let constructors = self.named(class, self.constructor);
        constructors
            .chain(self.initialisers(class))
            .chain(self.callbacks(class))
            .collect()
    }

    /// The mapped classes in a method's parameters and result, with their type arguments.
    pub(super) fn classes_in_signature(&self, method: MethodId) -> Vec<TypeId> {
        let method = self.hierarchy.method(method);
        let text = self
            .symbols
            .text(method.generic.unwrap_or(method.signature.descriptor));
        let classes = classes_in(&text).map(|it| self.symbols.of(it));
        classes
            .filter_map(|it| self.hierarchy.find_mapped(it))
            .collect()
    }

    /// The classes that these annotations name, such as a serialiser, and those that the
    /// annotations' own do, such as a validator.
    pub(super) fn classes_named_by<'n>(
        &self,
        notes: impl Iterator<Item = &'n Note>,
    ) -> Vec<TypeId> {
        let hierarchy = &self.hierarchy;
        let mut names = Vec::new();
        for note in notes {
            let own = hierarchy
                .find_mapped(note.kind)
                .map(|it| &hierarchy.class(it).notes);
            names.extend(&note.classes);
            names.extend(own.into_iter().flatten().flat_map(|it| &it.classes));
        }
        names
            .into_iter()
            .filter_map(|it| hierarchy.find_mapped(it))
            .collect()
    }

    /// The classes that a library makes when it binds this one, and the methods that it runs.
    pub(super) fn binding(&self, root: TypeId, how: Binding) -> (Vec<TypeId>, Vec<MethodId>) {
        let hierarchy = &self.hierarchy;
        let (mut classes, mut methods, mut next) = (vec![root], Vec::new(), 0);
        while let Some(class) = classes.get(next).copied().filter(|_| next < MAX_BOUND) {
            next += 1;
            if !hierarchy.class(class).is_abstract {
                methods.extend(self.making(class));
            }
            for owner in hierarchy.mapped_ancestors(class) {
                let facts = hierarchy.class(owner);
                methods.extend(
                    hierarchy
                        .methods_of(owner)
                        .filter(|it| self.is_bound(*it, how)),
                );
                let held = facts
                    .held
                    .iter()
                    .filter_map(|it| hierarchy.find_mapped(*it));
                // A bean's collaborators are injected, not bound.
                let is_helper = self.framework.beans[owner as usize] && !self.is_data(owner);
                let held = held.filter(|_| !is_helper);
                for other in held.chain(self.classes_named_by(all_notes(facts))) {
                    if !classes.contains(&other) {
                        classes.push(other);
                    }
                }
            }
        }
        classes.truncate(next);
        if how == Binding::Properties {
            let of_object = self.methods_of_object();
            methods.retain(|it| !of_object.contains(&hierarchy.method(*it).signature));
        }
        (classes, methods)
    }

    fn is_bound(&self, id: MethodId, how: Binding) -> bool {
        let method = self.hierarchy.method(id);
        if method.complexity == 0 || method.is_forwarder {
            return false;
        }
        let (name, descriptor) = (method.signature.name, method.signature.descriptor);
        let (name, descriptor) = (self.symbols.text(name), self.symbols.text(descriptor));
        let is_component =
            self.hierarchy.class(self.hierarchy.owner(id)).is_record && method.complexity == 1;
        let is_getter = descriptor.starts_with("()")
            && (name.starts_with("get") || name.starts_with("is") || is_component);
        let is_accessor = method.access.is_virtual() && (is_getter || name.starts_with("set"));
        !method.notes.is_empty() || (how == Binding::Properties && is_accessor)
    }

    /// The classes that a container makes as it starts, and the methods that it runs for that.
    pub(super) fn start_up(&self) -> (Vec<TypeId>, Vec<MethodId>) {
        let (hierarchy, roles) = (&self.hierarchy, &self.framework.roles);
        let (mut classes, mut methods) = (Vec::new(), Vec::new());
        for bean in self.framework.beans.ones().map(|it| it as TypeId) {
            let (made, run) = match self.is_data(bean) {
                true if roles.has(&hierarchy.class(bean).notes, Role::Entity) => {
                    self.binding(bean, Binding::Fields)
                }
                true => self.binding(bean, Binding::Properties),
                false => (vec![bean], self.making(bean)),
            };
            classes.extend(made);
            methods.extend(run);
            let own = hierarchy
                .mapped_ancestors(bean)
                .flat_map(|it| hierarchy.methods_of(it));
            methods.extend(own.filter(|it| roles.has(&hierarchy.method(*it).notes, Role::Factory)));
        }
        for stored in self.stored_classes() {
            let (made, run) = self.binding(stored, Binding::Fields);
            classes.extend(made);
            methods.extend(run);
        }
        (classes, methods)
    }

    /// What repositories store and return. Their methods are leaves, so start-up leads there.
    fn stored_classes(&self) -> BTreeSet<TypeId> {
        let hierarchy = &self.hierarchy;
        let mut stored = BTreeSet::new();
        for supplied in self.framework.supplied.ones().map(|it| it as TypeId) {
            let arguments = hierarchy.class(supplied).type_arguments.iter();
            stored.extend(arguments.filter_map(|it| hierarchy.find_mapped(*it)));
            stored.extend(
                hierarchy
                    .methods_of(supplied)
                    .flat_map(|it| self.classes_in_signature(it)),
            );
        }
        stored.retain(|it| !hierarchy.is_interface(*it));
        stored
    }

    /// `equals`, `toString` and the others that any class may override.
    pub(super) fn methods_of_object(&self) -> &[Signature] {
        let object = self.hierarchy.find(self.object);
        object
            .map(|it| self.hierarchy.open_methods(it))
            .unwrap_or_default()
    }

    pub(super) fn is_throwable(&self, class: TypeId) -> bool {
        let mut names = self
            .hierarchy
            .ancestors(class)
            .iter()
            .map(|it| self.hierarchy.name(*it));
        names.any(|it| self.symbols.text(it).ends_with("Exception"))
    }

    pub(super) fn is_data(&self, class: TypeId) -> bool {
        let notes = &self.hierarchy.class(class).notes;
        [Role::Entity, Role::Properties]
            .into_iter()
            .any(|it| self.framework.roles.has(notes, it))
    }
}
