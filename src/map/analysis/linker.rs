//! Turns each method's uses into edges.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::Analysis;
use super::dispatch::Population;
use super::entries::Entries;
use super::hierarchy::{MethodId, TypeId};
use super::objects::Binding;
use super::roles::Role;
use super::symbols::Signature;
use super::uses::{Call, Use};
use crate::map::graph::{EdgeKind, EntryKind};

/// Why several methods are the targets of one edge. Many edges share a group.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cause {
    Virtual(TypeId, Signature),
    Implementations(MethodId),
    Initialisers(TypeId),
    Callbacks(TypeId),
    Making(TypeId),
    Binding(TypeId, Binding),
    Beans,
}

pub struct Group {
    pub cause: Cause,
    pub kind: EdgeKind,
    pub members: Vec<MethodId>,
}

#[derive(Clone, Copy)]
pub enum Target {
    Method(MethodId),
    /// A place among the groups.
    Group(u32),
}

#[derive(Clone, Copy)]
pub struct Link {
    pub from: MethodId,
    pub to: Target,
    /// None for a virtual call, which is of its group's kind.
    pub kind: Option<EdgeKind>,
    pub line: u16,
}

pub struct Linker<'a> {
    analysis: &'a Analysis<'a>,
    pub links: Vec<Link>,
    pub groups: Vec<Group>,
    pub population: Population,
    numbers: FxHashMap<Cause, u32>,
    /// The method being linked, the line in it, and the classes that it has initialised so far.
    from: MethodId,
    line: u16,
    initialised: Vec<TypeId>,
}

impl<'a> Linker<'a> {
    /// Links every method, and adds the entry points that only linking shows.
    pub fn link(analysis: &'a Analysis, entries: &mut Entries, has_clients: bool) -> Self {
        let hierarchy = &analysis.hierarchy;
        let mut live = FixedBitSet::with_capacity(hierarchy.classes.len());
        live.union_with(&analysis.framework.supplied);
        let mut linker = Self {
            analysis,
            links: Vec::new(),
            groups: Vec::new(),
            population: Population {
                live,
                lambdas: FxHashMap::default(),
                has_clients,
            },
            numbers: FxHashMap::default(),
            from: 0,
            line: 0,
            initialised: Vec::new(),
        };
        for id in hierarchy
            .all_methods()
            .filter(|it| !hierarchy.method(*it).is_forwarder)
        {
            (linker.from, linker.line) = (id, hierarchy.method(id).line);
            linker.initialised.clear();
            linker.link_declaration(entries);
            for (line, found) in &hierarchy.method(id).uses {
                linker.line = *line;
                linker.link_use(*found);
            }
        }
        linker.add_unprompted(entries);
        for group in &mut linker.groups {
            if let Cause::Virtual(receiver, signature) = group.cause {
                (group.kind, group.members) =
                    analysis.dispatch(receiver, signature, &linker.population);
            }
        }
        linker
    }

    /// What a container or a service loader makes, where no mapped code starts it.
    fn add_unprompted(&mut self, entries: &mut Entries) {
        if !self.numbers.contains_key(&Cause::Beans) {
            let made = self.members(Cause::Beans);
            made.into_iter()
                .for_each(|it| entries.add(it, EntryKind::Lifecycle));
        }
        for provider in &self.analysis.providers {
            let made = self.members(Cause::Making(*provider));
            made.into_iter()
                .for_each(|it| entries.add(it, EntryKind::Service));
        }
    }

    /// The edges that follow from what a method is, and not from its code.
    fn link_declaration(&mut self, entries: &Entries) {
        let (analysis, id) = (self.analysis, self.from);
        let (method, class) = (analysis.hierarchy.method(id), analysis.hierarchy.owner(id));
        if let Some(entry) = &entries.0[id as usize] {
            if entry.kind == EntryKind::Main && !method.access.is_static {
                self.add_group(Cause::Making(class), EdgeKind::Reflection);
            } else if entry.kind == EntryKind::Main {
                self.add_group(Cause::Initialisers(class), EdgeKind::Initialiser);
            } else if matches!(entry.kind, EntryKind::Request | EntryKind::ExceptionHandler)
                || self.takes_messages()
            {
                let declared = &analysis.hierarchy.method(entry.declaration).notes;
                let named = analysis.classes_named_by(declared.iter());
                let named = named
                    .into_iter()
                    .filter(|_| entry.kind == EntryKind::Request);
                let bound = analysis.classes_in_signature(id).into_iter().chain(named);
                let is_data = |it: &TypeId| {
                    entry.kind != EntryKind::ExceptionHandler || !analysis.is_throwable(*it)
                };
                bound
                    .filter(is_data)
                    .for_each(|it| self.bind(it, Binding::Properties));
            }
        }
        let roles = &analysis.framework.roles;
        if roles.has(&method.notes, Role::Factory) && roles.has(&method.notes, Role::Properties) {
            let result = analysis.classes_in_signature(id).pop();
            result
                .into_iter()
                .for_each(|it| self.bind(it, Binding::Properties));
        }
        if method.access.is_abstract {
            self.add_group(Cause::Implementations(id), EdgeKind::Implementation);
        }
    }

    fn takes_messages(&self) -> bool {
        let notes = &self.analysis.hierarchy.method(self.from).notes;
        self.analysis
            .framework
            .roles
            .has(notes, Role::MessageListener)
    }

    fn link_use(&mut self, found: Use) {
        let (analysis, hierarchy) = (self.analysis, &self.analysis.hierarchy);
        let mapped = |name| hierarchy.find_mapped(name).into_iter();
        match found {
            // A generated `equals` or `hashCode` is about its fields, and not about every object.
            Use::Call(call)
                if call.is_virtual
                    && call.owner == analysis.object
                    && hierarchy.method(self.from).is_generated =>
            {
                for owner in hierarchy
                    .class(hierarchy.owner(self.from))
                    .held
                    .iter()
                    .copied()
                {
                    if hierarchy.find_mapped(owner).is_some() {
                        self.call(Call { owner, ..call }, None);
                    }
                }
            }
            Use::Call(call) => self.call(call, None),
            Use::New(class) => mapped(class).for_each(|it| self.make(it)),
            Use::StaticField { owner, name } => {
                let mut owners = mapped(owner).flat_map(|it| hierarchy.mapped_ancestors(it));
                let holder = owners.find(|it| hierarchy.class(*it).statics.contains(&name));
                holder.into_iter().for_each(|it| self.initialise(it));
            }
            Use::Handle(call, implemented) => {
                self.call(call, Some(EdgeKind::Lambda));
                if call.signature.name == analysis.constructor {
                    mapped(call.owner).for_each(|it| self.make(it));
                }
                let implemented =
                    implemented.and_then(|(it, name)| Some((hierarchy.find_mapped(it)?, name)));
                if let Some((interface, name)) = implemented {
                    self.make(interface);
                    let body = mapped(call.owner).find_map(|it| {
                        hierarchy
                            .past_forwarders(hierarchy.resolve(it, call.signature)?, it)?
                            .method
                    });
                    self.population
                        .lambdas
                        .entry((interface, name))
                        .or_default()
                        .extend(body);
                }
            }
            Use::Loaded(class) => mapped(class).for_each(|it| self.initialise(it)),
            Use::Made(class) => {
                mapped(class).for_each(|it| self.add_group(Cause::Making(it), EdgeKind::Reflection))
            }
            Use::LookedUp { owner, name } => {
                let owners = mapped(owner).flat_map(|it| hierarchy.mapped_ancestors(it));
                for id in owners.flat_map(|it| analysis.named(it, name)) {
                    let method = hierarchy.method(id);
                    let call = Call {
                        owner,
                        signature: method.signature,
                        is_virtual: method.access.is_virtual(),
                    };
                    self.call(call, Some(EdgeKind::Reflection));
                }
            }
            Use::Bound(class) => mapped(class).for_each(|it| self.bind(it, Binding::Properties)),
            Use::Service(service) => {
                let serves = |it: &&TypeId| {
                    hierarchy
                        .ancestors(**it)
                        .iter()
                        .any(|it| hierarchy.name(*it) == service)
                };
                for provider in analysis.providers.iter().filter(serves) {
                    self.add_group(Cause::Making(*provider), EdgeKind::Reflection);
                }
            }
            Use::Published { event, is_exact } => {
                for listener in analysis.framework.listeners_of(event, is_exact, hierarchy) {
                    self.add(Target::Method(listener), Some(EdgeKind::Event));
                }
            }
            Use::StartsSpring => self.add_group(Cause::Beans, EdgeKind::Bean),
        }
    }

    fn call(&mut self, mut call: Call, kind: Option<EdgeKind>) {
        let hierarchy = &self.analysis.hierarchy;
        let resolve = |call: Call| {
            let owner = hierarchy.find(call.owner)?;
            Some((owner, hierarchy.resolve(owner, call.signature)))
        };
        let mut resolved = resolve(call);
        if let Some((_, Some(accessor))) = resolved.filter(|_| !call.is_virtual)
            && accessor.access.is_static
        {
            if accessor.method.is_some() {
                self.initialise(accessor.owner);
            }
            if let Some(forwarded) = accessor.method.and_then(|it| hierarchy.forwarded(it)) {
                (call, resolved) = (forwarded, resolve(forwarded));
            }
        }
        let Some((owner, named)) = resolved else {
            return;
        };
        if call.is_virtual && named.is_none_or(|it| it.access.is_virtual() && !it.access.is_final) {
            let group = self.group(Cause::Virtual(owner, call.signature), EdgeKind::Dispatch);
            self.add(Target::Group(group), kind);
        } else if let Some(method) =
            named.and_then(|it| hierarchy.past_forwarders(it, owner)?.method)
        {
            self.add(Target::Method(method), kind.or(Some(EdgeKind::Direct)));
        }
    }

    fn make(&mut self, class: TypeId) {
        self.population.live.insert(class as usize);
        self.initialise(class);
        self.add_group(Cause::Callbacks(class), EdgeKind::Callback);
    }

    fn bind(&mut self, class: TypeId, how: Binding) {
        self.add_group(Cause::Binding(class, how), EdgeKind::Binding);
    }

    /// A method's own class and its superclasses are initialised before it runs.
    fn initialise(&mut self, class: TypeId) {
        let hierarchy = &self.analysis.hierarchy;
        let own = hierarchy.owner(self.from);
        let is_done = class == own
            || (!hierarchy.is_interface(class) && hierarchy.ancestors(own).contains(&class));
        if !is_done && !self.initialised.contains(&class) {
            self.initialised.push(class);
            self.add_group(Cause::Initialisers(class), EdgeKind::Initialiser);
        }
    }

    fn add_group(&mut self, cause: Cause, kind: EdgeKind) {
        let group = self.group(cause, kind);
        if !self.groups[group as usize].members.is_empty() {
            self.add(Target::Group(group), Some(kind));
        }
    }

    fn add(&mut self, to: Target, kind: Option<EdgeKind>) {
        self.links.push(Link {
            from: self.from,
            to,
            kind,
            line: self.line,
        });
    }

    fn group(&mut self, cause: Cause, kind: EdgeKind) -> u32 {
        if let Some(known) = self.numbers.get(&cause) {
            return *known;
        }
        let members = self.members(cause);
        self.numbers.insert(cause, self.groups.len() as u32);
        self.groups.push(Group {
            cause,
            kind,
            members,
        });
        self.groups.len() as u32 - 1
    }

    /// The classes that the cause makes become live. A virtual call's members come last of all.
    fn members(&mut self, cause: Cause) -> Vec<MethodId> {
        let analysis = self.analysis;
        let (made, mut members) = match cause {
            Cause::Virtual(..) => return Vec::new(),
            Cause::Implementations(method) => (Vec::new(), analysis.implementations(method)),
            Cause::Initialisers(class) => (Vec::new(), analysis.initialisers(class)),
            Cause::Callbacks(class) => (Vec::new(), analysis.callbacks(class)),
            Cause::Making(class) => (vec![class], analysis.making(class)),
            Cause::Binding(class, how) => analysis.binding(class, how),
            Cause::Beans => analysis.start_up(),
        };
        let made = made
            .into_iter()
            .filter(|it| !analysis.hierarchy.class(*it).is_abstract);
        self.population.live.extend(made.map(|it| it as usize));
        members.sort_unstable();
        members.dedup();
        members
    }
}
