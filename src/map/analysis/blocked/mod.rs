//! Finds blocked code: what lies behind a condition that no search can invert.
//!
//! It starts at the methods that call a source, and goes on to the callers of each that passes the
//! trouble on. Only those methods' classes are read again.

mod collaborators;
mod regions;
mod slots;
mod sources;
mod taint;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use self::regions::{Region, Regions};
use self::slots::Holder;
use self::taint::{Flow, Seed};
use super::Analysis;
use super::hierarchy::{MethodId, TypeId};
use super::symbols::Signature;
use super::uses::{Call, Use, lines_by_position};
use crate::bytecode::opcode::*;
use crate::bytecode::{ClassFile, Code, Member, Method, descriptor, method_label};
use crate::map::graph::{Barrier, BarrierKind};
use crate::project::Libraries;

#[derive(Clone)]
struct Cause {
    kind: BarrierKind,
    /// The source, such as `MessageDigest.digest`.
    call: String,
    /// The program's own method that leads there.
    through: Option<String>,
    /// The binary name of its type, and what holds it.
    collaborator: Option<(String, Holder)>,
}

/// What a method means to its callers.
#[derive(Clone)]
struct Effect {
    cause: Cause,
    /// Of its result.
    usually: Option<bool>,
    fails: bool,
}

struct Finder<'a> {
    analysis: &'a Analysis<'a>,
    read: &'a mut dyn FnMut(TypeId) -> Option<ClassFile>,
    libraries: &'a mut Libraries,
    effects: FxHashMap<MethodId, Effect>,
    targets: FxHashMap<Call, Vec<Option<MethodId>>>,
    mockable: FxHashMap<String, bool>,
    barriers: BTreeMap<MethodId, Vec<Barrier>>,
}

/// `read` gives a mapped class.
pub fn find<'a>(
    analysis: &'a Analysis<'a>,
    read: &'a mut dyn FnMut(TypeId) -> Option<ClassFile>,
    libraries: &'a mut Libraries,
) -> BTreeMap<MethodId, Vec<Barrier>> {
    let (hierarchy, symbols) = (&analysis.hierarchy, analysis.symbols);
    let owners = FxHashSet::from_iter(sources::owners().map(|it| symbols.of(it)));
    let is_source = |call: Call| {
        owners.contains(&call.owner)
            && sources::find(
                &symbols.text(call.owner),
                &symbols.text(call.signature.name),
            )
            .is_some()
    };
    let calls = || {
        hierarchy.all_methods().flat_map(|id| {
            (hierarchy.method(id).uses.iter()).filter_map(move |(_, it)| match it {
                Use::Call(call) => Some((id, *call)),
                _ => None,
            })
        })
    };
    let mut round = BTreeSet::from_iter(calls().filter(|it| is_source(it.1)).map(|it| it.0));
    let mut finder = Finder {
        analysis,
        read,
        libraries,
        effects: FxHashMap::default(),
        targets: FxHashMap::default(),
        mockable: FxHashMap::default(),
        barriers: BTreeMap::new(),
    };
    while !round.is_empty() {
        let changed = finder.study_all(&Vec::from_iter(round));
        let affected = calls().filter(|(_, call)| {
            changed.contains(&call.signature) && finder.effect_of_own(*call).is_some()
        });
        round = affected.map(|it| it.0).collect();
    }
    finder.barriers
}

impl Finder<'_> {
    /// Returns the signatures of those that now mean more to their callers.
    fn study_all(&mut self, methods: &[MethodId]) -> FxHashSet<Signature> {
        let (hierarchy, mut changed) = (&self.analysis.hierarchy, FxHashSet::default());
        for of_one_class in methods.chunk_by(|a, b| hierarchy.owner(*a) == hierarchy.owner(*b)) {
            let owner = hierarchy.owner(of_one_class[0]);
            let Some(class) = (self.read)(owner) else {
                continue;
            };
            for &id in of_one_class {
                let method = class
                    .methods
                    .get((id - hierarchy.methods_of(owner).start) as usize);
                let Some(effect) = method.and_then(|it| self.study(id, &class, it)) else {
                    continue;
                };
                // An effect only ever grows, so the rounds come to an end.
                if self
                    .effects
                    .get(&id)
                    .is_none_or(|it| effect.fails && !it.fails)
                {
                    self.effects.insert(id, effect);
                    changed.insert(hierarchy.method(id).signature);
                }
            }
        }
        changed
    }

    /// A virtual call has one only if all its targets do, since a search could choose another.
    fn effect_of_own(&mut self, call: Call) -> Option<Effect> {
        let hierarchy = &self.analysis.hierarchy;
        let owner = hierarchy.find_mapped(call.owner)?;
        let targets = self.targets.entry(call).or_insert_with(|| {
            let named = hierarchy.resolve(owner, call.signature);
            let mut targets = Vec::new();
            if call.is_virtual && named.is_some_and(|it| it.access.is_virtual()) {
                let classes = hierarchy.descendants(owner).iter();
                let selected = classes.filter_map(|it| hierarchy.select(*it, call.signature));
                targets.extend(
                    selected
                        .filter(|it| !it.access.is_abstract)
                        .map(|it| it.method),
                );
            } else {
                targets.extend(named.map(|it| it.method));
            }
            targets.dedup();
            targets
        });
        let effects = targets.iter().map(|it| self.effects.get(&(*it)?));
        let effects: Vec<&Effect> = effects.collect::<Option<_>>()?;
        Some(Effect {
            fails: effects.iter().all(|it| it.fails),
            ..(*effects.first()?).clone()
        })
    }

    fn effect_of(&mut self, method: Member, opcode: u8) -> Option<Effect> {
        let label = || method_label(&method.owner.replace('/', "."), method.name);
        if let Some(source) = sources::find(method.owner, method.name) {
            let is_a_question = descriptor::result(method.descriptor) == "Z";
            return Some(Effect {
                cause: Cause {
                    kind: source.kind,
                    call: label(),
                    through: None,
                    collaborator: None,
                },
                usually: is_a_question.then(|| method.name.starts_with("not")),
                fails: source.fails,
            });
        }
        let symbols = self.analysis.symbols;
        let mut effect = self.effect_of_own(Call {
            owner: symbols.of(method.owner),
            signature: symbols.signature(method.name, method.descriptor),
            is_virtual: matches!(opcode, INVOKEVIRTUAL | INVOKEINTERFACE),
        })?;
        effect.cause.through = Some(label());
        Some(effect)
    }

    /// Notes the method's barriers, and returns its effect.
    fn study(&mut self, id: MethodId, class: &ClassFile, method: &Method) -> Option<Effect> {
        let code = method.code.as_ref()?;
        let mut effects = BTreeMap::new();
        for at in 0..code.instructions.len() {
            let effect = called_at(class, code, at)
                .and_then(|it| self.effect_of(it, code.instructions[at].opcode));
            effects.extend(effect.map(|it| (at, it)));
        }
        let seeds = effects.iter().map(|(at, effect)| {
            let (kind, usually) = (effect.cause.kind, effect.usually);
            (*at, Seed { kind, usually })
        });
        let flow = taint::follow(class, method, &seeds.collect())?;
        effects.retain(|at, _| flow.operands.contains_key(at));
        for (at, effect) in &mut effects {
            let inner = effect.cause.collaborator.take();
            effect.cause.collaborator = self.collaborator(class, code, *at, &flow, inner);
        }

        let failing = effects.iter().filter(|it| it.1.fails).map(|it| *it.0);
        let found = regions::regions(code, &flow, &failing.collect());
        let barriers = found.regions.iter();
        let barriers = barriers.filter_map(|it| self.barrier(class, code, it, &found, &effects));
        let mut barriers: Vec<_> = barriers.collect();
        barriers.dedup_by(|a, b| a.line == b.line || a.lines == b.lines);
        self.barriers.insert(id, barriers);
        Some(Effect {
            cause: effects
                .get(&found.fails_by.or(flow.returned.origin)?)?
                .cause
                .clone(),
            usually: flow.returned.usually,
            fails: found.fails_by.is_some(),
        })
    }

    /// The receiver of the call, or else `inner`, the callee's own, if this method is handed it too.
    fn collaborator(
        &mut self,
        class: &ClassFile,
        code: &Code,
        at: usize,
        flow: &Flow,
        inner: Option<(String, Holder)>,
    ) -> Option<(String, Holder)> {
        let (owner, operands) = (called_at(class, code, at)?.owner, &flow.operands[&at]);
        let opcode = code.instructions[at].opcode;
        let receiver = *operands.first()?;
        if matches!(opcode, INVOKEVIRTUAL | INVOKEINTERFACE)
            && collaborators::is_injected(class, receiver)
            && self.may_be_mocked(owner)
        {
            return Some((owner.replace('/', "."), receiver));
        }
        match inner? {
            (name, Holder::Parameter(slot)) => {
                let holder = *operands.get(usize::from(slot))?;
                collaborators::is_injected(class, holder).then_some((name, holder))
            }
            field => (receiver == Holder::This).then_some(field),
        }
    }

    fn may_be_mocked(&mut self, name: &str) -> bool {
        *self.mockable.entry(name.to_owned()).or_insert_with(|| {
            let declaration = match self
                .analysis
                .hierarchy
                .find_mapped(self.analysis.symbols.of(name))
            {
                Some(mapped) => (self.read)(mapped),
                None => self.libraries.find(name),
            };
            collaborators::may_be_mocked(name, declaration.as_ref())
        })
    }

    /// None if too little lies behind it.
    fn barrier(
        &self,
        class: &ClassFile,
        code: &Code,
        region: &Region,
        all: &Regions,
        effects: &BTreeMap<usize, Effect>,
    ) -> Option<Barrier> {
        let line_at = lines_by_position(code);
        let open_lines = BTreeSet::from_iter(all.open.ones().map(|at| line_at[at]));
        let behind = Vec::from_iter(
            region
                .behind
                .ones()
                .filter(|at| !open_lines.contains(&line_at[*at])),
        );
        let name_at = |at| called_at(class, code, at).map(|it| it.name);
        // javac asks whether a resource is null before it closes it.
        let is_closing = |at: usize| {
            code.instructions[at].opcode == IFNULL
                && (at + 2..=at + 4).any(|it| name_at(it) == Some("close"))
        };
        let ways = behind.iter().filter(|at| !is_closing(**at)).map(|at| {
            let instruction = &code.instructions[*at];
            match instruction.switch() {
                Some(_) => BTreeSet::from_iter(instruction.targets()).len() - 1,
                None => instruction.is_conditional_jump().into(),
            }
        });
        let decisions: usize = ways.sum();
        let does_work = |at: &usize| {
            let (hierarchy, symbols) = (&self.analysis.hierarchy, self.analysis.symbols);
            let is_own = |it: Member| hierarchy.find_mapped(symbols.of(it.owner)).is_some();
            (IADD..=IINC).contains(&code.instructions[*at].opcode)
                || called_at(class, code, *at).is_some_and(is_own)
        };
        let is_call = region.at == region.origin;
        // A method that only fetches something has nothing to test. Its callers may.
        if behind.is_empty() || (is_call && decisions == 0 && !behind.iter().any(does_work)) {
            return None;
        }
        let lines_of = |positions: &mut dyn Iterator<Item = &usize>| {
            Vec::from_iter(BTreeSet::from_iter(positions.map(|at| line_at[*at])))
        };
        let cause = effects.get(&region.origin)?.cause.clone();
        Some(Barrier {
            node: 0,
            line: line_at[region.at],
            is_call,
            kind: cause.kind,
            call: cause.call,
            through: cause.through,
            collaborator: cause.collaborator.map(|it| it.0),
            lines: lines_of(&mut behind.iter()),
            further: lines_of(&mut behind.iter().filter(|at| effects.contains_key(at))),
            complexity: 1 + decisions as u32,
        })
    }
}

fn called_at<'a>(class: &'a ClassFile, code: &Code, at: usize) -> Option<Member<'a>> {
    let call = code.instructions.get(at).filter(|it| it.is_call())?;
    class.pool.member(call.constant()?).ok()
}
