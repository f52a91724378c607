//! Finds and names the mutants of one class.

use std::collections::BTreeMap;

use super::body::Body;
use super::class_path::ClassPath;
use super::declarations::{self, Removal};
use super::fault::Fault;
use super::filters::{ClassFilter, merge_finally_copies};
use super::pit_numbering::PitNumbering;
use super::{Mutant, MutantNo, Operator, OperatorSet, Sources, WrittenFault};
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

impl Site {
    pub fn body<'a>(&self, class: &'a ClassFile) -> Option<Body<'a>> {
        Body::of(class, &class.methods[self.method])
    }
}

/// What a mutant changes.
pub enum Change {
    Code(Site),
    Declaration(Removal),
    Written(Box<WrittenFault>),
}

/// The mutants by member name, descriptor and position, those of a member's annotations first.
/// They are yet to be numbered.
pub fn discover(
    class: &ClassFile,
    class_path: &ClassPath,
    sources: &Sources,
    operators: &OperatorSet,
) -> Vec<(Mutant, Change)> {
    let mut found = Vec::new();
    for removal in declarations::removals(class, class_path, operators) {
        let mutant = Mutant {
            line: removal.nearest_line(class).unwrap_or(0),
            ..unplaced(
                class,
                removal.member(class),
                removal.operator,
                removal.description(class),
            )
        };
        found.push((mutant, Change::Declaration(removal)));
    }
    let filter = ClassFilter::new(class, class_path, sources, operators);
    for (index, method) in class.methods.iter().enumerate() {
        let Some(body) = Body::of(class, method) else {
            continue;
        };
        let numbering = PitNumbering::of(&body);
        let kept = filter.apply(&body, proposals(&body, operators));
        for proposal in merge_finally_copies(&body, &numbering, kept) {
            let mutant = placed(&body, &numbering, &proposal);
            let site = Site {
                method: index,
                positions: proposal.positions,
                fault: proposal.fault,
            };
            found.push((mutant, Change::Code(site)));
        }
    }
    found.sort_by(|(one, _), (other, _)| {
        (&one.method, &one.descriptor).cmp(&(&other.method, &other.descriptor))
    });
    let mut ordinals = BTreeMap::new();
    for (mutant, _) in &mut found {
        let likeness = (
            mutant.method.clone(),
            mutant.descriptor.clone(),
            mutant.operator,
        );
        let ordinal = ordinals.entry(likeness).or_insert(0);
        mutant.id = id(class, mutant, *ordinal);
        *ordinal += 1;
    }
    found
}

pub fn unplaced(
    class: &ClassFile,
    (name, descriptor): (&str, &str),
    operator: Operator,
    description: String,
) -> Mutant {
    Mutant {
        no: MutantNo(0),
        id: String::new(),
        class: class.binary_name(),
        method: name.to_owned(),
        descriptor: descriptor.to_owned(),
        source_file: source_file(class),
        line: 0,
        operator,
        indexes: Vec::new(),
        blocks: Vec::new(),
        description,
    }
}

fn placed(body: &Body, numbering: &PitNumbering, proposal: &Proposal) -> Mutant {
    let positions = &proposal.positions;
    let (line, indexes) = match body
        .line_range()
        .filter(|_| proposal.operator.replaces_the_body())
    {
        // Descartes gives a mutant one index for each line of its method.
        Some(lines) => (*lines.start(), (1..=lines.count() as u32).collect()),
        None => (body.line(positions[0]), numbering.indexes(positions)),
    };
    let member = (&*body.method.name, &*body.method.descriptor);
    Mutant {
        line,
        indexes,
        blocks: numbering.blocks(positions),
        ..unplaced(
            body.class,
            member,
            proposal.operator,
            proposal.description.clone(),
        )
    }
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

fn id(class: &ClassFile, mutant: &Mutant, ordinal: u32) -> String {
    let (class, operator) = (&class.name, mutant.operator.name());
    let identity = format!(
        "{class}.{}.{}.{operator}.{ordinal}",
        mutant.method, mutant.descriptor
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
