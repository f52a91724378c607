//! Faults that were written into the source and compiled, where no operator made them.

use std::collections::BTreeMap;

use super::diff::LineDiff;
use super::discovery::{Change, ID_LENGTH, unplaced};
use super::{ClassBytes, Mutant, Operator};
use crate::bytecode::ClassFile;

#[derive(Clone, Debug)]
pub struct WrittenFault {
    pub id: String,
    pub description: String,
    /// The one class that differs, with the fault in it.
    pub class: ClassBytes,
    /// The names and descriptors of its methods that differ. Entering any counts as reaching it.
    pub methods: Vec<(String, String)>,
    pub diff: LineDiff,
}

impl WrittenFault {
    /// `code` stands for what the faulty class does, whatever its lines and comments.
    pub fn id_of(class: &str, code: &str) -> String {
        blake3::hash(format!("{class} {code}").as_bytes()).to_hex()[..ID_LENGTH].to_owned()
    }

    /// The positions among the class's methods.
    pub(super) fn entered_at(&self, class: &ClassFile) -> Vec<usize> {
        let position = |(name, descriptor): &(String, String)| {
            let mut methods = class.methods.iter();
            methods.position(|it| *it.name == *name && *it.descriptor == *descriptor)
        };
        self.methods.iter().filter_map(position).collect()
    }
}

/// Adds a class's faults to its mutants, each after the others of its first method.
pub(super) fn add(class: &ClassFile, faults: &[WrittenFault], found: &mut Vec<(Mutant, Change)>) {
    let name = class.binary_name();
    let own = faults.iter().filter(|it| it.class.name == name);
    for fault in BTreeMap::from_iter(own.map(|it| (&it.id, it))).into_values() {
        let Some(method) = fault
            .entered_at(class)
            .first()
            .map(|it| &class.methods[*it])
        else {
            continue;
        };
        let member = (&*method.name, &*method.descriptor);
        let mutant = Mutant {
            id: fault.id.clone(),
            line: fault.diff.line,
            ..unplaced(class, member, Operator::Written, fault.description.clone())
        };
        let place = found.partition_point(|(it, _)| (&*it.method, &*it.descriptor) <= member);
        found.insert(place, (mutant, Change::Written(Box::new(fault.clone()))));
    }
}
