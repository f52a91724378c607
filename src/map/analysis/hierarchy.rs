//! The mapped classes and their supertypes, and the JVM's rules for finding a method among them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::facts::{Access, ClassFacts, MethodFacts};
use super::symbols::{Signature, Symbol, Symbols};
use super::uses::{Call, Use};
use crate::bytecode::ClassFile;
use crate::project::Libraries;

/// Supertypes beyond this many are not looked at.
const MAX_ANCESTORS: usize = 500;
const MAX_FORWARDS: usize = 8;
pub const OBJECT: &str = "java/lang/Object";
/// For a machine with no JDK.
const METHODS_OF_OBJECT: [(&str, &str); 5] = [
    ("toString", "()Ljava/lang/String;"),
    ("hashCode", "()I"),
    ("equals", "(Ljava/lang/Object;)Z"),
    ("clone", "()Ljava/lang/Object;"),
    ("finalize", "()V"),
];

/// The mapped classes come first, in the order of their names.
pub type TypeId = u32;
/// The methods of the mapped classes, forwarders included, in order.
pub type MethodId = u32;

pub struct Hierarchy {
    pub classes: Vec<ClassFacts>,
    types: Vec<Type>,
    ids: FxHashMap<Symbol, TypeId>,
    declared: FxHashMap<(TypeId, Signature), Declared>,
    first_methods: Vec<MethodId>,
    owners: Vec<TypeId>,
}

#[derive(Default)]
struct Type {
    name: Option<Symbol>,
    is_interface: bool,
    /// A library's type whose class file was not found.
    is_unknown: bool,
    superclass: Option<TypeId>,
    /// The superclass first.
    parents: Vec<TypeId>,
    /// Itself first, and then nearer before further.
    ancestors: Vec<TypeId>,
    /// The mapped classes that have it among their ancestors.
    descendants: Vec<TypeId>,
    /// Those that a subclass of a library's type can override.
    open_methods: Vec<Signature>,
}

#[derive(Clone, Copy)]
pub struct Declared {
    pub owner: TypeId,
    /// None in a library.
    pub method: Option<MethodId>,
    pub access: Access,
}

impl Hierarchy {
    pub fn new(classes: Vec<ClassFacts>, libraries: &mut Libraries, symbols: &Symbols) -> Self {
        let mut hierarchy = Self {
            types: classes.iter().map(|_| Type::default()).collect(),
            ids: classes.iter().map(|it| it.name).zip(0..).collect(),
            classes: Vec::new(),
            declared: FxHashMap::default(),
            first_methods: Vec::new(),
            owners: Vec::new(),
        };
        let mut unread = Vec::new();
        for (id, class) in (0..).zip(&classes) {
            hierarchy.types[id as usize].name = Some(class.name);
            hierarchy.types[id as usize].is_interface = class.is_interface;
            hierarchy.set_parents(id, class.superclass, &class.interfaces, &mut unread);
        }
        while let Some((id, name)) = unread.pop() {
            let name = symbols.text(name);
            hierarchy.read_library_type(id, &name, libraries.find(&name), symbols, &mut unread);
        }
        hierarchy.classes = classes;
        for id in 0..hierarchy.types.len() as TypeId {
            hierarchy.trace_ancestors(id);
        }
        hierarchy
    }

    fn set_parents(
        &mut self,
        id: TypeId,
        superclass: Option<Symbol>,
        interfaces: &[Symbol],
        unread: &mut Vec<(TypeId, Symbol)>,
    ) {
        let parents = superclass.iter().chain(interfaces).map(|name| {
            *self.ids.entry(*name).or_insert_with(|| {
                self.types.push(Type {
                    name: Some(*name),
                    ..Type::default()
                });
                unread.push((self.types.len() as TypeId - 1, *name));
                self.types.len() as TypeId - 1
            })
        });
        let parents: Vec<TypeId> = parents.collect();
        self.types[id as usize].superclass = superclass.map(|_| parents[0]);
        self.types[id as usize].parents = parents;
    }

    fn read_library_type(
        &mut self,
        id: TypeId,
        name: &str,
        class: Option<ClassFile>,
        symbols: &Symbols,
        unread: &mut Vec<(TypeId, Symbol)>,
    ) {
        let mut methods = Vec::new();
        if let Some(class) = class {
            let interfaces: Vec<_> = class.interfaces.iter().map(|it| symbols.of(it)).collect();
            let superclass = class.superclass.as_ref().map(|it| symbols.of(it));
            self.set_parents(id, superclass, &interfaces, unread);
            self.types[id as usize].is_interface = class.is_interface();
            let named = class.methods.iter().filter(|it| !it.name.starts_with('<'));
            methods.extend(
                named.map(|it| (symbols.signature(&it.name, &it.descriptor), Access::of(it))),
            );
        } else if name == OBJECT {
            let access = Access {
                is_open: true,
                ..Access::default()
            };
            methods.extend(METHODS_OF_OBJECT.map(|it| (symbols.signature(it.0, it.1), access)));
        } else {
            self.set_parents(id, Some(symbols.of(OBJECT)), &[], unread);
            self.types[id as usize].is_unknown = true;
        }
        for (signature, access) in methods {
            let declared = Declared {
                owner: id,
                method: None,
                access,
            };
            self.declared.insert((id, signature), declared);
            if access.is_virtual() && access.is_open && !access.is_final {
                self.types[id as usize].open_methods.push(signature);
            }
        }
    }

    /// A class that is its own ancestor, which no JVM would load, does no harm.
    fn trace_ancestors(&mut self, id: TypeId) {
        let (mut ancestors, mut next) = (vec![id], 0);
        while next < ancestors.len() && ancestors.len() < MAX_ANCESTORS {
            for parent in &self.types[ancestors[next] as usize].parents {
                if !ancestors.contains(parent) {
                    ancestors.push(*parent);
                }
            }
            next += 1;
        }
        if self.is_mapped(id) {
            for ancestor in &ancestors {
                self.types[*ancestor as usize].descendants.push(id);
            }
        }
        self.types[id as usize].ancestors = ancestors;
    }

    /// Comes once all methods are known, and before any is looked for.
    pub fn number_methods(&mut self) {
        self.declared
            .reserve(self.classes.iter().map(|it| it.methods.len()).sum());
        for (owner, class) in (0..).zip(&self.classes) {
            self.first_methods.push(self.owners.len() as MethodId);
            for method in &class.methods {
                let declared = Declared {
                    owner,
                    method: Some(self.owners.len() as MethodId),
                    access: method.access,
                };
                self.declared.insert((owner, method.signature), declared);
                self.owners.push(owner);
            }
        }
        self.first_methods.push(self.owners.len() as MethodId);
    }

    pub fn find(&self, name: Symbol) -> Option<TypeId> {
        self.ids.get(&name).copied()
    }

    pub fn find_mapped(&self, name: Symbol) -> Option<TypeId> {
        self.find(name).filter(|id| self.is_mapped(*id))
    }

    pub fn is_mapped(&self, id: TypeId) -> bool {
        (id as usize) < self.classes.len()
    }

    pub fn mapped(&self) -> Range<TypeId> {
        0..self.classes.len() as TypeId
    }

    pub fn class(&self, id: TypeId) -> &ClassFacts {
        &self.classes[id as usize]
    }

    pub fn name(&self, id: TypeId) -> Symbol {
        self.types[id as usize]
            .name
            .expect("every type gets its name when it is added")
    }

    pub fn is_interface(&self, id: TypeId) -> bool {
        self.types[id as usize].is_interface
    }

    pub fn is_unknown(&self, id: TypeId) -> bool {
        self.types[id as usize].is_unknown
    }

    pub fn ancestors(&self, id: TypeId) -> &[TypeId] {
        &self.types[id as usize].ancestors
    }

    pub fn mapped_ancestors(&self, id: TypeId) -> impl Iterator<Item = TypeId> {
        self.ancestors(id)
            .iter()
            .copied()
            .filter(|it| self.is_mapped(*it))
    }

    pub fn descendants(&self, id: TypeId) -> &[TypeId] {
        &self.types[id as usize].descendants
    }

    pub fn open_methods(&self, library_type: TypeId) -> &[Signature] {
        &self.types[library_type as usize].open_methods
    }

    pub fn all_methods(&self) -> Range<MethodId> {
        0..self.owners.len() as MethodId
    }

    pub fn methods_of(&self, id: TypeId) -> Range<MethodId> {
        self.first_methods[id as usize]..self.first_methods[id as usize + 1]
    }

    pub fn owner(&self, method: MethodId) -> TypeId {
        self.owners[method as usize]
    }

    pub fn method(&self, id: MethodId) -> &MethodFacts {
        let owner = self.owner(id);
        &self.class(owner).methods[(id - self.first_methods[owner as usize]) as usize]
    }

    pub fn declared(&self, owner: TypeId, signature: Signature) -> Option<Declared> {
        self.declared.get(&(owner, signature)).copied()
    }

    /// The method that a call on this type names.
    pub fn resolve(&self, owner: TypeId, signature: Signature) -> Option<Declared> {
        self.look_up(owner, signature, |_| true)
    }

    /// The method that a virtual call runs on an object of exactly this class.
    pub fn select(&self, class: TypeId, signature: Signature) -> Option<Declared> {
        let found = self.look_up(class, signature, Access::is_virtual)?;
        self.past_forwarders(found, class)
    }

    /// In the superclasses, and else the most specific one of the interfaces.
    fn look_up(
        &self,
        id: TypeId,
        signature: Signature,
        fits: fn(Access) -> bool,
    ) -> Option<Declared> {
        let superclass = |it: &TypeId| self.types[*it as usize].superclass;
        let mut classes = std::iter::successors(Some(id), superclass).take(MAX_ANCESTORS);
        let fitting = |owner| self.declared(owner, signature).filter(|it| fits(it.access));
        if let Some(found) = classes.find_map(fitting) {
            return Some(found);
        }
        let inherited = self
            .ancestors(id)
            .iter()
            .filter_map(|it| self.declared(*it, signature));
        inherited
            .filter(|it| it.access.is_virtual())
            .reduce(|best, other| {
                let overrides =
                    |one: &Declared, two: &Declared| self.ancestors(one.owner).contains(&two.owner);
                let has_the_body = best.access.is_abstract && !overrides(&best, &other);
                if overrides(&other, &best) || has_the_body {
                    other
                } else {
                    best
                }
            })
    }

    /// The call that a bridge or an accessor passes on.
    pub fn forwarded(&self, method: MethodId) -> Option<Call> {
        let method = Some(self.method(method)).filter(|it| it.is_forwarder)?;
        method.uses.iter().find_map(|(_, it)| match it {
            Use::Call(call) => Some(*call),
            _ => None,
        })
    }

    /// Where bridges and accessors lead, for a receiver of this class.
    pub fn past_forwarders(&self, mut found: Declared, class: TypeId) -> Option<Declared> {
        for _ in 0..MAX_FORWARDS {
            let Some(call) = found.method.and_then(|it| self.forwarded(it)) else {
                return Some(found);
            };
            let owner = self.find(call.owner)?;
            found = match call.is_virtual && self.ancestors(class).contains(&owner) {
                true => self.look_up(class, call.signature, |_| true)?,
                false => self.resolve(owner, call.signature)?,
            };
        }
        None
    }
}
