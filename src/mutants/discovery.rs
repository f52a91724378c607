//! Finds and names the mutants of one class.

use std::collections::BTreeMap;

use super::body::Body;
use super::class_path::ClassPath;
use super::fault::Fault;
use super::filters::{ClassFilter, merge_finally_copies};
use super::pit_numbering::PitNumbering;
use super::{Mutant, MutantNo, Operator, OperatorSet};
use crate::bytecode::ClassFile;

/// Hexadecimal digits. Two of 100,000 mutants share an id in about one catalog of 50,000.
pub const ID_LENGTH: usize = 12;

/// A fault that an operator proposes.
pub struct Proposal {
    pub operator: Operator,
    pub fault: Fault,
    pub description: String,
    /// One position, or one in each copy of a `finally` block.
    pub positions: Vec<usize>,
}

/// Where in its class a mutant lies, and what it does there.
pub struct Site {
    /// An index into the class's methods.
    pub method: usize,
    pub positions: Vec<usize>,
    pub fault: Fault,
}

/// The mutants by method name, descriptor and position, numbered from `first` on.
pub fn discover(
    class: &ClassFile,
    class_path: &ClassPath,
    operators: &OperatorSet,
    first: u32,
) -> Vec<(Mutant, Site)> {
    let filter = ClassFilter::new(class, class_path);
    let mut methods: Vec<_> = class.methods.iter().enumerate().collect();
    methods.sort_by_key(|(_, method)| (&method.name, &method.descriptor));

    let mut found = Vec::new();
    for (index, method) in methods {
        let Some(body) = Body::of(class, method) else {
            continue;
        };
        let numbering = PitNumbering::of(&body);
        let kept = filter.apply(&body, proposals(&body, operators));
        let mut ordinals = BTreeMap::new();
        for proposal in merge_finally_copies(&body, &numbering, kept) {
            let ordinal = ordinals.entry(proposal.operator).or_insert(0);
            let mutant = Mutant {
                no: MutantNo(first + found.len() as u32),
                id: id(&body, proposal.operator, *ordinal),
                class: class.binary_name(),
                method: method.name.to_string(),
                descriptor: method.descriptor.to_string(),
                source_file: source_file(class),
                line: body.line(proposal.positions[0]),
                operator: proposal.operator,
                indexes: numbering.indexes(&proposal.positions),
                blocks: numbering.blocks(&proposal.positions),
                description: proposal.description,
            };
            *ordinal += 1;
            found.push((
                mutant,
                Site {
                    method: index,
                    positions: proposal.positions,
                    fault: proposal.fault,
                },
            ));
        }
    }
    found
}

fn proposals(body: &Body, operators: &OperatorSet) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    for at in body.positions() {
        for operator in operators.iter() {
            if let Some((fault, description)) = operator.apply(body, at) {
                proposals.push(Proposal {
                    operator,
                    fault,
                    description,
                    positions: vec![at],
                });
            }
        }
    }
    proposals
}

fn id(body: &Body, operator: Operator, ordinal: u32) -> String {
    let (class, method) = (&body.class.name, body.method);
    let identity = format!(
        "{class}.{}.{}.{}.{ordinal}",
        method.name,
        method.descriptor,
        operator.name()
    );
    blake3::hash(identity.as_bytes()).to_hex()[..ID_LENGTH].to_owned()
}

/// Without debug information, the file is taken to be named after the outermost class.
fn source_file(class: &ClassFile) -> String {
    match &class.source_file {
        Some(recorded) => recorded
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default()
            .to_owned(),
        None => {
            let simple_name = class.name.rsplit('/').next().unwrap_or_default();
            format!("{}.java", simple_name.split('$').next().unwrap_or_default())
        }
    }
}
