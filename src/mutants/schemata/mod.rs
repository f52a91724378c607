//! Rewrites a class so that it holds all its mutants behind a switch, burns fuel and reports its
//! initialiser. No member is added, since tests may reflect on the class.

mod runtime;
mod sites;
mod traces;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::MutantNo;
use super::body::Body;
use super::discovery::Site;
use crate::bytecode::opcode::*;
use crate::bytecode::{ClassFile, Edit, Instruction, PoolWriter, Step, splice};
use crate::events::Events;
use runtime::{FUEL, INITIALISERS, REACH, call};

pub use runtime::MAX_MUTANTS;
pub use traces::{Target, Tracer};

/// What most sites push at most: a zero to compare with, and two mutant numbers.
const EXTRA_STACK: u16 = 3;

pub struct Rewritten {
    pub bytes: Vec<u8>,
    /// The mutants of methods that had no room for switches.
    pub unswitched: BTreeSet<MutantNo>,
}

/// How much goes into a method. Each level is tried when the one before it does not fit.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Switches,
    FuelOnly,
    EntryOnly,
}

/// `None` for a class that has no code to rewrite. Its methods report their entry under `class_no`.
/// The mutants in `entered` have no site, and count as reached on entering the method at that index.
pub fn rewrite(
    class: &ClassFile,
    class_no: u32,
    mutants: &[(MutantNo, &Site)],
    entered: &[(MutantNo, usize)],
    mut tracer: Option<&mut Tracer>,
    events: &Events,
) -> Result<Option<Rewritten>> {
    let by_method: BTreeMap<_, _> = (mutants.chunk_by(|a, b| a.1.method == b.1.method))
        .map(|chunk| (chunk[0].1.method, chunk))
        .collect();
    let mut pool = PoolWriter::new(&class.pool);
    let (mut codes, mut unswitched) = (BTreeMap::new(), BTreeSet::new());
    let mut has_code = false;
    for (index, method) in class.methods.iter().enumerate() {
        let Some(body) = Body::of(class, method) else {
            continue;
        };
        has_code = true;
        let mutants = by_method.get(&index).copied().unwrap_or_default();
        let name = || format!("{}.{}", class.binary_name(), method.name);
        let entered = Vec::from_iter(entered.iter().filter(|it| it.1 == index).map(|it| it.0));
        let mut at = |level, tracer| {
            rewrite_method(&body, class_no, mutants, &entered, level, tracer, &mut pool)
        };
        let traced = (tracer.as_deref_mut()).and_then(|it| at(Level::Switches, Some(it)).ok());
        let code = traced
            .map_or_else(|| at(Level::Switches, None), Ok)
            .or_else(|reason| {
                events.detail(format!("{} gets no switches: {reason:#}", name()));
                unswitched.extend(mutants.iter().map(|(no, _)| *no));
                at(Level::FuelOnly, None).or_else(|_| at(Level::EntryOnly, None))
            });
        match code {
            Ok(code) => drop(codes.insert(index, code)),
            Err(reason) if !mutants.is_empty() => {
                events.warn(format!(
                    "{} cannot be watched, so its mutants will show as uncovered: {reason:#}",
                    name()
                ));
            }
            Err(_) => {}
        }
    }
    if !has_code {
        return Ok(None);
    }
    Ok(Some(Rewritten {
        bytes: class.rewritten(&pool, &codes)?,
        unswitched,
    }))
}

fn rewrite_method(
    body: &Body,
    class_no: u32,
    mutants: &[(MutantNo, &Site)],
    entered: &[MutantNo],
    level: Level,
    tracer: Option<&mut Tracer>,
    pool: &mut PoolWriter,
) -> Result<Vec<u8>> {
    let mut edit = Edit {
        extra_stack: EXTRA_STACK,
        ..Edit::default()
    };
    let mut unswitched = Vec::from_iter(entered.iter().map(|no| (*no, 1)));
    match level {
        Level::Switches => sites::add(body, mutants, &mut edit, pool)?,
        _ => unswitched.extend(mutants.first().map(|(first, _)| (*first, mutants.len()))),
    }
    if let Some(tracer) = tracer {
        tracer.add(body, &mut edit, pool)?;
    }
    for (first, count) in unswitched.into_iter().rev() {
        let report = [
            Instruction::push_int(first.0 as i32, pool)?,
            Instruction::push_int(count as i32, pool)?,
            call(REACH, "enterUnswitched", "(II)V", pool)?,
        ];
        edit.prologue.splice(..0, report);
    }
    let burn = call(FUEL, "burn", "()V", pool)?;
    if level != Level::EntryOnly {
        let jumps_back = |at: &usize| body.instruction(*at).targets().any(|target| target <= *at);
        for at in body.positions().filter(jumps_back) {
            put_before(&mut edit, at, &burn);
        }
    }
    edit.prologue
        .push(Instruction::push_int(class_no as i32, pool)?);
    if body.method.is_class_initialiser() {
        // An initialiser runs once, so its entry burns nothing; failing there would only spoil the class.
        report_initialiser(body, &mut edit, pool)?;
    } else {
        edit.prologue.push(call(FUEL, "enter", "(I)V", pool)?);
    }
    splice(body.class, body.code, &edit, pool)
}

fn report_initialiser(body: &Body, edit: &mut Edit, pool: &mut PoolWriter) -> Result<()> {
    edit.prologue
        .push(call(INITIALISERS, "enter", "(I)V", pool)?);
    let leave = call(INITIALISERS, "leave", "()V", pool)?;
    for at in body.positions().filter(|at| body.opcode(*at) == RETURN) {
        put_before(edit, at, &leave);
    }
    edit.last_handler = vec![
        call(INITIALISERS, "fail", "()V", pool)?,
        Instruction::plain(ATHROW),
    ];
    Ok(())
}

fn put_before(edit: &mut Edit, at: usize, instruction: &Instruction) {
    let patch = edit
        .patches
        .entry(at)
        .or_insert_with(|| vec![Step::Original]);
    patch.insert(0, Step::New(instruction.clone()));
}
