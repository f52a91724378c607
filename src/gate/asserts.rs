//! Whether a compiled test asserts anything. It is read from bytecode, and so holds for any language.

mod checks;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::rc::Rc;
use std::sync::Arc;

use crate::bytecode::opcode::{GETSTATIC, INVOKEDYNAMIC, NEW};
use crate::bytecode::{ClassFile, Instruction, Member, Method};
use crate::mutants::ClassBytes;
use crate::project::Module;

/// Whether the test `method`, as `class` runs it, holds a check: itself, in a lambda, in a helper at
/// any remove, or in the tear-down after it. `compiled` shadow the module's classes.
pub fn asserts_something(
    module: &Module,
    compiled: &[Arc<ClassBytes>],
    class: &str,
    method: &str,
) -> bool {
    let mut search = Search {
        module,
        compiled,
        classes: BTreeMap::new(),
        lineage: Vec::new(),
        seen: BTreeSet::new(),
        waiting: Vec::new(),
    };
    search.lineage = search.ancestry(&class.replace('.', "/")).0;
    for owner in search.lineage.clone() {
        for (at, it) in owner.methods.iter().enumerate() {
            let is_the_test = *it.name == *method;
            if is_the_test && checks::expects_an_exception(it) {
                return true;
            }
            if is_the_test || checks::runs_after_each(it) {
                search.visit(&owner, at);
            }
        }
    }
    while let Some((owner, at)) = search.waiting.pop() {
        let code = owner.methods[at].code.iter();
        let mut instructions = code.flat_map(|code| &code.instructions);
        if instructions.any(|it| search.is_a_check(&owner, it)) {
            return true;
        }
    }
    false
}

/// Classes go by their internal names.
struct Search<'a> {
    module: &'a Module,
    compiled: &'a [Arc<ClassBytes>],
    classes: BTreeMap<String, Origin>,
    /// The class that runs the test, and its supertypes.
    lineage: Vec<Rc<ClassFile>>,
    seen: BTreeSet<(Arc<str>, usize)>,
    waiting: Vec<(Rc<ClassFile>, usize)>,
}

#[derive(Clone)]
enum Origin {
    /// Tests, and the helpers that another module offers them.
    Tests(Rc<ClassFile>),
    /// The code under test, whose own checks are not the test's.
    Main,
    Library,
}

impl Search<'_> {
    fn origin(&mut self, name: &str) -> Origin {
        if !self.classes.contains_key(name) {
            self.classes.insert(name.to_owned(), self.read(name));
        }
        self.classes[name].clone()
    }

    fn read(&self, name: &str) -> Origin {
        let (binary_name, file) = (name.replace('/', "."), format!("{name}.class"));
        let among = |folders: &[std::path::PathBuf]| {
            let bytes = folders.iter().find_map(|it| fs::read(it.join(&file)).ok());
            ClassFile::skim(&bytes?).ok()
        };
        let compiled = self.compiled.iter().find(|it| it.name == binary_name);
        let compiled = compiled.and_then(|it| ClassFile::skim(&it.bytes).ok());
        if let Some(class) = compiled.or_else(|| among(&self.module.test_classes)) {
            return Origin::Tests(Rc::new(class));
        }
        match among(&self.module.classes).or_else(|| among(&self.module.libraries)) {
            Some(class) if class.pool.classes().any(checks::is_of_a_test_library) => {
                Origin::Tests(Rc::new(class))
            }
            Some(_) => Origin::Main,
            None => Origin::Library,
        }
    }

    /// The class and its supertypes among the tests, nearest first, and the supertypes beyond those.
    fn ancestry(&mut self, name: &str) -> (Vec<Rc<ClassFile>>, Vec<String>) {
        let (mut own, mut beyond) = (Vec::new(), Vec::new());
        let mut names = vec![name.to_owned()];
        let mut next = 0;
        while let Some(name) = names.get(next).cloned() {
            next += 1;
            let Origin::Tests(class) = self.origin(&name) else {
                beyond.push(name);
                continue;
            };
            for supertype in class.superclass.iter().chain(&class.interfaces) {
                if !names.iter().any(|it| **it == **supertype) {
                    names.push(supertype.to_string());
                }
            }
            own.push(class);
        }
        (own, beyond)
    }

    fn visit(&mut self, class: &Rc<ClassFile>, method: usize) {
        if self.seen.insert((class.name.clone(), method)) {
            self.waiting.push((Rc::clone(class), method));
        }
    }

    /// Also takes note of the code that the instruction leads to.
    fn is_a_check(&mut self, class: &ClassFile, instruction: &Instruction) -> bool {
        let (pool, Some(constant)) = (&class.pool, instruction.constant()) else {
            return false;
        };
        match instruction.opcode {
            NEW => pool.class(constant).is_ok_and(|made| {
                self.enter_object(made);
                checks::is_a_failure(made)
            }),
            // Kotlin keeps a lambda that captures nothing in a field of its class.
            GETSTATIC => {
                if let Some(field) = pool
                    .member(constant)
                    .ok()
                    .filter(|it| it.name == "INSTANCE")
                {
                    self.enter_object(field.owner);
                }
                false
            }
            INVOKEDYNAMIC => {
                let bootstrap = pool.dynamic_call(constant).ok();
                let arguments = bootstrap.and_then(|(at, _)| class.bootstrap_arguments.get(at));
                let mut handles =
                    (arguments.into_iter().flatten()).filter_map(|it| pool.handle(*it));
                handles.any(|it| self.calls_a_check(it))
            }
            _ => {
                instruction.is_call()
                    && pool.member(constant).is_ok_and(|it| self.calls_a_check(it))
            }
        }
    }

    /// Other code may call any method by which an object of the tests serves as a callback.
    fn enter_object(&mut self, name: &str) {
        let Origin::Tests(class) = self.origin(name) else {
            return;
        };
        let extends_something = class.superclass.as_deref() != Some("java/lang/Object");
        if class.enclosing_class.is_some() && (extends_something || !class.interfaces.is_empty()) {
            (0..class.methods.len()).for_each(|at| self.visit(&class, at));
        }
    }

    fn calls_a_check(&mut self, call: Member) -> bool {
        let (mut owners, beyond) = self.ancestry(call.owner);
        // The class that runs the test may override what its base class calls.
        if let Some(at) = self.lineage.iter().position(|it| *it.name == *call.owner) {
            owners.extend_from_slice(&self.lineage[..at]);
        }
        let is_called = |it: &Method| {
            *it.name == *call.name && *it.descriptor == *call.descriptor && it.code.is_some()
        };
        let mut is_found = false;
        for owner in owners {
            if let Some(at) = owner.methods.iter().position(is_called) {
                self.visit(&owner, at);
                is_found = true;
            }
        }
        !is_found
            && beyond.iter().any(|owner| match self.origin(owner) {
                Origin::Library => checks::is_a_check(Member { owner, ..call }),
                _ => call.name.starts_with("assert") && call.descriptor.ends_with('V'),
            })
    }
}
