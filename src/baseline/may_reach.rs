//! The code that tests which were set aside may reach, read from their bytecode.
//!
//! Such a test stopped early or never ran, so what it was seen to reach says too little. A method is
//! taken in if it is called, or if its class is made and a library could then call it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use super::SetAside;
use crate::bytecode::opcode::{INVOKEDYNAMIC, INVOKEINTERFACE, INVOKEVIRTUAL, LDC};
use crate::bytecode::{Annotations, ClassFile, Instruction, Member, Method};
use crate::mutants::{Catalog, MutantNo};
use crate::project::{Module, files_below, has_extension};

/// A test that names one of these has the application started, and called, by others.
const LAUNCHERS: [&str; 8] = [
    "org/springframework/test/context",
    "org/springframework/boot",
    "io/quarkus/test",
    "io/micronaut/test",
    "io/dropwizard/testing",
    "io/helidon",
    "org/jboss/arquillian",
    "java/lang/Process",
];
/// A library can call these on any object.
const OF_EVERY_OBJECT: [&str; 3] = ["equals", "hashCode", "toString"];
/// Nothing but these comes of extending one of the JDK's roots.
const PLAIN_SUPERTYPES: [&str; 4] = [
    "java/lang/Object",
    "java/lang/Enum",
    "java/lang/Record",
    "java/io/Serializable",
];
/// Test frameworks call these by their names.
const LIFECYCLE: [&str; 4] = ["<init>", "setUp", "tearDown", "suite"];

type Signature<'a> = (&'a str, &'a str);

pub fn may_be_reached(
    module: &Module,
    catalog: &Catalog,
    tests: &[SetAside],
) -> BTreeSet<MutantNo> {
    if tests.is_empty() {
        return BTreeSet::new();
    }
    let classes = read_classes(module);
    let mut walk = Walk::over(&classes);
    tests.iter().for_each(|test| walk.start_from(test));
    walk.finish();

    let in_reach = |walk: &Walk| -> BTreeSet<MutantNo> {
        let mutants = catalog.mutants().iter().filter(|it| {
            let class = it.class.replace('.', "/");
            match catalog.changes_a_declaration(it.no) {
                true => walk.used.contains(&*class),
                false => (walk.reached).contains(&(&*class, (&*it.method, &*it.descriptor))),
            }
        });
        mutants.map(|it| it.no).collect()
    };
    let used = || walk.used.iter().map(|name| &classes[*name]);
    let names_a_launcher = used().filter(|class| class.is_test).any(|class| {
        (class.file.pool.texts()).any(|text| LAUNCHERS.iter().any(|it| text.contains(it)))
    });
    // An integration test that names none of the code talks to what the build has started for it.
    let is_from_outside =
        !module.tests.run_elsewhere.is_empty() && used().all(|class| class.is_test);
    if names_a_launcher || is_from_outside {
        walk.start_from_entry_points();
        walk.finish();
    }
    in_reach(&walk)
}

struct Class {
    file: ClassFile,
    is_test: bool,
}

/// By internal name.
fn read_classes(module: &Module) -> BTreeMap<String, Class> {
    let elsewhere = module.tests.run_elsewhere.iter().map(|it| &it.folder);
    let of_tests: BTreeSet<_> = module.test_classes.iter().chain(elsewhere).collect();
    let folders = (module.classes.iter().map(|folder| (false, folder)))
        .chain(of_tests.into_iter().map(|folder| (true, folder)));
    let mut classes = BTreeMap::new();
    for (is_test, folder) in folders {
        for path in files_below(folder).filter(|it| has_extension(it, "class")) {
            if let Ok(file) = ClassFile::parse(&fs::read(path).unwrap_or_default()) {
                classes.insert(file.name.to_string(), Class { file, is_test });
            }
        }
    }
    classes
}

struct Walk<'a> {
    classes: &'a BTreeMap<String, Class>,
    reached: BTreeSet<(&'a str, Signature<'a>)>,
    pending: Vec<(&'a ClassFile, &'a Method)>,
    used: BTreeSet<&'a str>,
    made: BTreeSet<&'a str>,
    /// What is called on an object of whichever class.
    dispatched: BTreeSet<Signature<'a>>,
    /// The methods of the classes that are made, until one of those calls comes.
    waiting: BTreeMap<Signature<'a>, Vec<(&'a ClassFile, &'a Method)>>,
}

impl<'a> Walk<'a> {
    fn over(classes: &'a BTreeMap<String, Class>) -> Self {
        Self {
            classes,
            reached: BTreeSet::new(),
            pending: Vec::new(),
            used: BTreeSet::new(),
            made: BTreeSet::new(),
            dispatched: BTreeSet::new(),
            waiting: BTreeMap::new(),
        }
    }

    /// The test, with the set-up of its class and of those that it is nested in.
    fn start_from(&mut self, test: &SetAside) {
        let name = test.class.replace('.', "/");
        let is_within = |inner: &str, outer: &str| {
            (inner.strip_prefix(outer)).is_some_and(|rest| rest.starts_with('$'))
        };
        let is_whole = test.method.is_empty();
        for other in self.classes.keys() {
            let is_own = *other == name || (is_whole && is_within(other, &name));
            if !is_own && !is_within(&name, other) {
                continue;
            }
            for class in self.with_supertypes(other) {
                for method in &class.methods {
                    if (is_own && (is_whole || *method.name == test.method)) || is_set_up(method) {
                        self.reach(class, method);
                    }
                }
            }
        }
    }

    /// What a container or a launcher finds by itself: annotated classes, and `main`.
    fn start_from_entry_points(&mut self) {
        for Class { file, .. } in self.classes.values().filter(|class| !class.is_test) {
            let members = file.methods.iter().map(|method| &method.annotations);
            if members.chain([&file.annotations]).any(is_for_a_framework) {
                self.reach_all_of(&file.name);
            }
            for method in &file.methods {
                if &*method.name == "main" && method.is_static() {
                    self.reach(file, method);
                }
            }
        }
    }

    fn finish(&mut self) {
        while let Some((class, method)) = self.pending.pop() {
            self.initialise(&class.name);
            if &*method.name == "<init>" {
                self.make(&class.name);
            }
            for instruction in method.code.iter().flat_map(|code| &code.instructions) {
                self.follow(class, instruction);
            }
        }
    }

    fn follow(&mut self, class: &'a ClassFile, instruction: &Instruction) {
        let (pool, Some(at)) = (&class.pool, instruction.constant()) else {
            return;
        };
        if let Ok(member) = pool.member(at) {
            let is_virtual = matches!(instruction.opcode, INVOKEVIRTUAL | INVOKEINTERFACE);
            self.touch(member, is_virtual);
        } else if let (INVOKEDYNAMIC, Ok((bootstrap, _))) =
            (instruction.opcode, pool.dynamic_call(at))
        {
            let arguments = class.bootstrap_arguments.get(bootstrap).into_iter();
            for member in arguments.flatten().filter_map(|it| pool.handle(*it)) {
                self.touch(member, true);
            }
        } else if let (LDC, Ok(literal)) = (instruction.opcode, pool.class(at)) {
            // A class names itself for a logger or a resource, and another for reflection.
            if !class.name.starts_with(&**literal) {
                self.reach_all_of(literal);
            }
        }
    }

    fn touch(&mut self, member: Member<'a>, is_virtual: bool) {
        self.initialise(member.owner);
        let wanted = (member.name, member.descriptor);
        let declared = self
            .with_supertypes(member.owner)
            .into_iter()
            .find_map(|class| {
                let method = class.methods.iter().find(|it| signature(it) == wanted)?;
                Some((class, method))
            });
        let mut targets = Vec::from_iter(declared);
        if is_virtual && self.dispatched.insert(wanted) {
            targets.extend(self.waiting.remove(&wanted).unwrap_or_default());
        }
        for (class, method) in targets {
            self.reach(class, method);
        }
    }

    fn initialise(&mut self, name: &str) {
        if self.used.contains(name) {
            return;
        }
        for class in self.with_supertypes(name) {
            self.used.insert(&class.name);
            for method in class.methods.iter().filter(|it| it.is_class_initialiser()) {
                self.reach(class, method);
            }
        }
    }

    fn make(&mut self, name: &'a str) {
        if !self.made.insert(name) {
            return;
        }
        let lineage = self.with_supertypes(name);
        let is_foreign =
            |name: &str| !self.classes.contains_key(name) && !PLAIN_SUPERTYPES.contains(&name);
        // A test case extends its framework's class, and that does not run its other tests.
        let serves_a_library = (lineage.iter().flat_map(|class| supertypes(class)))
            .any(|it| is_foreign(it) && !it.starts_with("junit/"));
        for class in lineage {
            let can_override =
                |it: &&Method| !it.is_static() && !it.is_private() && !it.name.starts_with('<');
            for method in class.methods.iter().filter(can_override) {
                if (serves_a_library && !is_a_test(method))
                    || OF_EVERY_OBJECT.contains(&&*method.name)
                    || self.dispatched.contains(&signature(method))
                {
                    self.reach(class, method);
                } else {
                    (self.waiting.entry(signature(method)).or_default()).push((class, method));
                }
            }
        }
    }

    fn reach_all_of(&mut self, name: &str) {
        for class in self.with_supertypes(name) {
            for method in class.methods.iter().filter(|it| !is_a_test(it)) {
                self.reach(class, method);
            }
        }
    }

    fn reach(&mut self, class: &'a ClassFile, method: &'a Method) {
        if self.reached.insert((&class.name, signature(method))) {
            self.pending.push((class, method));
        }
    }

    /// Those of the module, nearest first.
    fn with_supertypes(&self, name: &str) -> Vec<&'a ClassFile> {
        let file_of = |name: &str| self.classes.get(name).map(|class| &class.file);
        let mut found = Vec::from_iter(file_of(name));
        let mut next = 0;
        while let Some(&class) = found.get(next) {
            for supertype in supertypes(class).filter_map(file_of) {
                if !found.iter().any(|it| it.name == supertype.name) {
                    found.push(supertype);
                }
            }
            next += 1;
        }
        found
    }
}

fn signature(method: &Method) -> Signature<'_> {
    (&method.name, &method.descriptor)
}

fn supertypes(class: &ClassFile) -> impl Iterator<Item = &str> {
    (class.superclass.iter().chain(&class.interfaces)).map(|name| &**name)
}

fn is_a_test(method: &Method) -> bool {
    let marks = ["Test;", "TestFactory;", "TestTemplate;"];
    (method.annotations.declared()).any(|it| marks.iter().any(|mark| it.ends_with(mark)))
}

/// A static method may be a provider of rows, which an annotation names as text.
fn is_set_up(method: &Method) -> bool {
    let is_marked = method.annotations.declared().next().is_some();
    let may_provide =
        method.is_static() && !method.is_synthetic() && !method.descriptor.ends_with('V');
    LIFECYCLE.contains(&&*method.name) || may_provide || (is_marked && !is_a_test(method))
}

fn is_for_a_framework(annotations: &Annotations) -> bool {
    let is_the_languages = |it: &str| it.starts_with("Ljava/") || it.starts_with("Lkotlin/");
    (annotations.all.iter()).any(|it| it.is_visible && !is_the_languages(&it.descriptor))
}
