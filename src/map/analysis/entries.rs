//! The entry points: the methods that something outside the mapped code calls.

use fixedbitset::FixedBitSet;

use super::Analysis;
use super::facts::{Note, VERBS};
use super::hierarchy::{MethodId, TypeId};
use super::roles::Role;
use crate::map::graph::EntryKind;

const BY_ROLE: [(Role, EntryKind); 7] = [
    (Role::Request, EntryKind::Request),
    (Role::ExceptionHandler, EntryKind::ExceptionHandler),
    (Role::Scheduled, EntryKind::Scheduled),
    (Role::EventListener, EntryKind::Listener),
    (Role::MessageListener, EntryKind::Listener),
    (Role::Advice, EntryKind::Aspect),
    (Role::Lifecycle, EntryKind::Lifecycle),
];

#[derive(Clone)]
pub struct Entry {
    pub kind: EntryKind,
    pub detail: Option<String>,
    /// The declaration with the annotation, which an interface may hold.
    pub declaration: MethodId,
}

/// By method.
pub struct Entries(pub Vec<Option<Entry>>);

impl Entries {
    pub fn add(&mut self, method: MethodId, kind: EntryKind) {
        self.0[method as usize].get_or_insert(Entry {
            kind,
            detail: None,
            declaration: method,
        });
    }
}

impl Analysis<'_> {
    /// Those that the JVM or a framework calls.
    pub(super) fn application_entries(&self) -> Entries {
        let (hierarchy, symbols) = (&self.hierarchy, self.symbols);
        let mut entries = Entries(vec![None; hierarchy.all_methods().len()]);
        let main = symbols.signature("main", "([Ljava/lang/String;)V");
        let short_main = symbols.signature("main", "()V");
        let agent = ["premain", "agentmain"].map(|it| symbols.of(it));
        for id in hierarchy.all_methods() {
            let method = hierarchy.method(id);
            let is_usual = method.signature == main || agent.contains(&method.signature.name);
            let is_short = [main, short_main].contains(&method.signature)
                && !method.access.is_private
                && hierarchy.class(hierarchy.owner(id)).may_have_short_main;
            if (is_usual && method.access.is_static) || is_short {
                entries.add(id, EntryKind::Main);
            }
        }
        let of_object = self.methods_of_object();
        let on_event = symbols.of("onApplicationEvent");
        for class in hierarchy
            .mapped()
            .filter(|it| !hierarchy.class(*it).is_abstract)
        {
            self.add_annotated(class, &mut entries);
            if self.framework.beans[class as usize] && !self.is_data(class) {
                for id in self.callbacks(class) {
                    match hierarchy.method(id).signature {
                        signature if of_object.contains(&signature) => {}
                        signature if signature.name == on_event => {
                            entries.add(id, EntryKind::Listener)
                        }
                        _ => entries.add(id, EntryKind::Lifecycle),
                    }
                }
            }
        }
        entries
    }

    fn add_annotated(&self, class: TypeId, entries: &mut Entries) {
        let (hierarchy, roles) = (&self.hierarchy, &self.framework.roles);
        for declaration in hierarchy
            .mapped_ancestors(class)
            .flat_map(|it| hierarchy.methods_of(it))
        {
            let method = hierarchy.method(declaration);
            if method.notes.is_empty()
                || method.is_forwarder
                || method.signature.name == self.constructor
            {
                continue;
            }
            let mut found = BY_ROLE
                .iter()
                .filter_map(|(role, kind)| Some((roles.note(&method.notes, *role)?, *kind)));
            let Some((note, kind)) = found.next() else {
                continue;
            };
            let run = match method.access.is_virtual() {
                true => hierarchy
                    .select(class, method.signature)
                    .and_then(|it| it.method),
                false => Some(declaration),
            };
            if let Some(run) = run {
                entries.0[run as usize].get_or_insert_with(|| Entry {
                    kind,
                    detail: (kind == EntryKind::Request)
                        .then(|| self.route(class, &method.notes, note)),
                    declaration,
                });
            }
        }
    }

    /// Such as `GET /orders/{id}`.
    fn route(&self, class: TypeId, on_method: &[Note], mapping: &Note) -> String {
        let text = |symbol| self.symbols.text(symbol);
        let simple = |note: &Note| {
            text(note.kind)
                .rsplit('/')
                .next()
                .unwrap_or_default()
                .to_uppercase()
        };
        let path_in = |notes: &[Note]| {
            let is_path = |it: &&Note| matches!(&*simple(it), "REQUESTMAPPING" | "PATH");
            notes.iter().find(is_path)?.value
        };
        let mut classes = self.hierarchy.mapped_ancestors(class);
        let base = classes.find_map(|it| path_in(&self.hierarchy.class(it).notes));
        let parts = [base, mapping.value.or_else(|| path_in(on_method))].map(|it| it.map(text));
        let parts = parts.iter().flatten().map(|it| it.trim_matches('/'));
        let path = Vec::from_iter(parts.filter(|it| !it.is_empty())).join("/");
        let by_name = VERBS
            .into_iter()
            .find(|verb| simple(mapping).starts_with(verb));
        match by_name.or(mapping.verb) {
            Some(verb) => format!("{verb} /{path}"),
            None => format!("/{path}"),
        }
    }

    /// What a library's users can call: all that is public or protected in a public class, and
    /// whatever overrides that in an object which they may be handed.
    pub(super) fn add_public_api(&self, entries: &mut Entries, live: &FixedBitSet) {
        let hierarchy = &self.hierarchy;
        for class in hierarchy.mapped() {
            let is_public = hierarchy.class(class).is_public;
            let owners = hierarchy.mapped_ancestors(class);
            let owners = owners
                .filter(|it| is_public || (live[class as usize] && hierarchy.class(*it).is_public));
            for id in owners.flat_map(|it| hierarchy.methods_of(it)) {
                let method = hierarchy.method(id);
                let is_constructor = method.signature.name == self.constructor;
                let run = match (is_constructor, method.access.is_static) {
                    _ if !method.access.is_open => None,
                    (true, _) => Some(id).filter(|_| hierarchy.owner(id) == class),
                    (_, true) => Some(id),
                    _ => hierarchy
                        .select(class, method.signature)
                        .and_then(|it| it.method),
                };
                if let Some(run) = run.filter(|it| hierarchy.method(*it).complexity > 0) {
                    entries.add(run, EntryKind::PublicApi);
                }
            }
            // Reading a constant runs an initialiser, and serialisation runs private methods.
            if is_public {
                let unseen = self
                    .named(class, self.initialiser)
                    .chain(self.callbacks(class));
                unseen.for_each(|it| entries.add(it, EntryKind::PublicApi));
            }
        }
    }
}
