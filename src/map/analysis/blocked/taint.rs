//! Follows the results of certain calls through one method, to its jumps and its returns.

use std::collections::{BTreeMap, BTreeSet};

use super::slots::{Holder, State, Value, slots_of};
use super::sources::usual_answer;
use crate::bytecode::opcode::*;
use crate::bytecode::{
    ClassFile, Code, Instruction, Member, Method, Operand, descriptor, fixed_effect,
};
use crate::map::graph::BarrierKind;

/// A method that needs more is passed over.
const MAX_STEPS: usize = 200_000;
/// How the methods start that put their arguments into their receiver.
const STORING: [&str; 5] = ["<init>", "add", "append", "put", "write"];

/// What is known of a call whose result is followed.
#[derive(Clone, Copy)]
pub struct Seed {
    pub kind: BarrierKind,
    pub usually: Option<bool>,
}

#[derive(Default)]
pub struct Flow {
    /// For each seed that counts, what its slots hold: the receiver, and then the arguments.
    pub operands: BTreeMap<usize, Vec<Holder>>,
    /// The jumps and switches that seeds decide. `usually` is whether the jump is taken.
    pub jumps: BTreeMap<usize, Value>,
    pub returned: Value,
}

struct Follower<'a> {
    class: &'a ClassFile,
    code: &'a Code,
    seeds: &'a BTreeMap<usize, Seed>,
    states: BTreeMap<usize, State>,
    pending: BTreeSet<usize>,
    /// The constants that stand for the outcome of a jump, as those of `return !matches` do.
    outcomes: BTreeMap<usize, Value>,
    flow: Flow,
}

pub fn falls_through(instruction: &Instruction) -> bool {
    !matches!(instruction.opcode, GOTO | RET..=RETURN | ATHROW)
}

/// None for code that is damaged, too large, or so old that it has subroutines.
pub fn follow(class: &ClassFile, method: &Method, seeds: &BTreeMap<usize, Seed>) -> Option<Flow> {
    let code = method.code.as_ref()?;
    let mut locals = Vec::from_iter((!method.is_static()).then_some(Value::held_by(Holder::This)));
    for parameter in descriptor::parameters(&method.descriptor).ok()? {
        let value = Value::held_by(Holder::Parameter(locals.len() as u16));
        locals.extend(std::iter::repeat_n(value, slots_of(parameter)));
    }
    let mut follower = Follower {
        class,
        code,
        seeds,
        states: BTreeMap::new(),
        pending: BTreeSet::new(),
        outcomes: BTreeMap::new(),
        flow: Flow::default(),
    };
    let stack = Vec::new();
    follower.arrive(0, &State { locals, stack });
    follower.run()?;
    Some(follower.flow)
}

impl Follower<'_> {
    fn run(&mut self) -> Option<()> {
        let code = self.code;
        let joins = BTreeSet::from_iter(code.instructions.iter().flat_map(|it| it.targets()));
        let mut steps = MAX_STEPS;
        while let Some(start) = self.pending.pop_first() {
            let mut state = self.states.get(&start)?.clone();
            for at in start.. {
                steps = steps.checked_sub(1)?;
                let instruction = code.instructions.get(at)?;
                if instruction.is_call() || instruction.opcode == ATHROW {
                    for handler in code
                        .handlers
                        .iter()
                        .filter(|it| it.start <= at && at < it.end)
                    {
                        let (locals, stack) = (state.locals.clone(), vec![Value::default()]);
                        self.arrive(handler.target, &State { locals, stack });
                    }
                }
                self.step(at, instruction, &mut state)?;
                instruction.targets().for_each(|it| self.arrive(it, &state));
                if !falls_through(instruction) {
                    break;
                } else if joins.contains(&(at + 1)) {
                    self.arrive(at + 1, &state);
                    break;
                }
            }
        }
        Some(())
    }

    fn arrive(&mut self, at: usize, state: &State) {
        if (self.states.get_mut(&at)).is_none_or(|known| known.take_in(state)) {
            self.states.entry(at).or_insert_with(|| state.clone());
            self.pending.insert(at);
        }
    }

    /// Whether it is a digest or the like. Those always come, and always have their length.
    fn is_computed(&self, value: Value) -> bool {
        (value.origin).is_some_and(|it| self.seeds[&it].kind.is_computed())
    }

    fn step(&mut self, at: usize, instruction: &Instruction, state: &mut State) -> Option<()> {
        let (opcode, pool) = (instruction.opcode, &self.class.pool);
        let is_wide = matches!(opcode, LLOAD | DLOAD | LSTORE | DSTORE | LDC2_W);
        let of_type = if is_wide { "J" } else { "I" };
        let local = usize::from(instruction.local().unwrap_or(0));
        let made = Value::held_by(Holder::Made(at));
        match opcode {
            ILOAD..=ALOAD => state.push(*state.locals.get(local)?, of_type),
            ISTORE..=ASTORE => {
                let value = state.pop(slots_of(of_type))?[0];
                let length = state.locals.len().max(local + 1);
                state.locals.resize(length, Value::default());
                state.locals[local] = value;
            }
            ICONST_0 | ICONST_1 => {
                (state.stack).push(self.outcomes.get(&at).copied().unwrap_or_default())
            }
            ACONST_NULL | LDC | LDC2_W => state.push(Value::default(), of_type),
            IFEQ..=IF_ACMPNE | IFNULL | IFNONNULL | TABLESWITCH | LOOKUPSWITCH => {
                let slots = 1 + usize::from((IF_ICMPEQ..=IF_ACMPNE).contains(&opcode));
                self.decide(at, instruction, Value::among(&state.pop(slots)?));
            }
            IRETURN..=ARETURN => {
                let value = Value::among(&state.pop(1)?);
                self.flow.returned = self.flow.returned.join(value);
            }
            GOTO | RETURN | ATHROW | CHECKCAST => {}
            DUP..=DUP2_X2 => {
                let (copied, skipped) = (
                    usize::from(opcode - DUP) / 3 + 1,
                    usize::from(opcode - DUP) % 3,
                );
                let values = state.pop(copied + skipped)?;
                state.stack.extend_from_slice(&values[skipped..]);
                state.stack.extend(values);
            }
            SWAP => {
                let values = state.pop(2)?;
                state.stack.extend(values.into_iter().rev());
            }
            NEW => state.stack.push(made),
            NEWARRAY | ANEWARRAY | MULTIANEWARRAY => {
                state.pop(match instruction.operand {
                    Operand::ConstantAndCount(_, dimensions) => dimensions.into(),
                    _ => 1,
                })?;
                state.stack.push(made);
            }
            GETSTATIC..=PUTFIELD => {
                let index = instruction.constant()?;
                let field = pool.member(index).ok()?.descriptor;
                let stored = if matches!(opcode, PUTSTATIC | PUTFIELD) {
                    slots_of(field)
                } else {
                    0
                };
                let popped = state.pop(usize::from(opcode >= GETFIELD) + stored)?;
                match popped.first() {
                    _ if stored > 0 => {}
                    Some(object) if object.holder == Holder::This => {
                        state.push(Value::held_by(Holder::Field(index)), field);
                    }
                    _ => state.push(Value::among(&popped).with(None), field),
                }
            }
            INVOKEVIRTUAL..=INVOKEINTERFACE => {
                let method = pool.member(instruction.constant()?).ok()?;
                self.call(at, method, opcode != INVOKESTATIC, state)?;
            }
            INVOKEDYNAMIC => {
                let (owner, name) = ("", "");
                let descriptor = pool.dynamic_call(instruction.constant()?).ok()?.1;
                self.call(
                    at,
                    Member {
                        owner,
                        name,
                        descriptor,
                    },
                    false,
                    state,
                )?;
            }
            _ => {
                let (slots, result) =
                    fixed_effect(opcode).or((opcode == AALOAD).then_some((2, "I")))?;
                let popped = state.pop(slots)?;
                let value = Value::among(&popped);
                let value = match opcode {
                    IASTORE..=SASTORE => {
                        state.fill(popped[0], Value::among(&popped[2..]));
                        value
                    }
                    ARRAYLENGTH if self.is_computed(value) => Value::default(),
                    LCMP | IOR | IXOR if value.usually != Some(false) => value.with(Some(true)),
                    _ => value.with(None),
                };
                state.push(value, result);
            }
        }
        Some(())
    }

    /// Any method's result is taken to derive from its receiver and its arguments.
    fn call(
        &mut self,
        at: usize,
        method: Member,
        has_receiver: bool,
        state: &mut State,
    ) -> Option<()> {
        let parameters = descriptor::parameters(method.descriptor).ok()?;
        let slots: usize = parameters.into_iter().map(slots_of).sum();
        let operands = state.pop(slots + usize::from(has_receiver))?;
        let receiver = operands
            .first()
            .copied()
            .filter(|_| has_receiver)
            .unwrap_or_default();
        let result = descriptor::result(method.descriptor);
        let given = Value::among(&operands);
        let is_on_a_resource = operands.iter().any(|it| it.holder == Holder::Resource);
        let mut value = match (self.seeds.get(&at), method.name) {
            (Some(seed), _) if !is_on_a_resource => {
                let holders = operands.iter().map(|it| it.holder).collect();
                self.flow.operands.insert(at, holders);
                let origin = Some(at);
                Value { origin, ..given }.with(seed.usually)
            }
            (_, "length" | "size") if self.is_computed(given) => Value::default(),
            (_, "booleanValue" | "valueOf") => given,
            (_, name) => given.with(usual_answer(name)),
        };
        if STORING.iter().any(|it| method.name.starts_with(it)) {
            state.fill(receiver, value);
        }
        value.holder = match (method.name, receiver.holder) {
            ("getResource", _) | ("openConnection", Holder::Resource) => Holder::Resource,
            ("append", holder) => holder,
            _ => Holder::Made(at),
        };
        state.push(value, result);
        Some(())
    }

    fn decide(&mut self, at: usize, jump: &Instruction, operand: Value) {
        let is_computed = self.is_computed(operand);
        let is_taken = match jump.opcode {
            IFEQ => operand.usually.map(|it| !it),
            IFNE => operand.usually,
            IF_ICMPEQ => Some(false),
            IF_ICMPNE | TABLESWITCH | LOOKUPSWITCH => Some(true),
            IFNULL | IFNONNULL if !is_computed => Some(jump.opcode == IFNULL),
            _ => None,
        };
        // A digest is as likely to be greater than something as not. Only equality is out of reach.
        if operand.origin.is_none() || (is_computed && is_taken.is_none()) {
            return;
        }
        self.flow.jumps.insert(at, operand.with(is_taken));
        let Some(target) = jump.jump_target() else {
            return;
        };
        for (next, by_jumping) in [(target, true), (at + 1, false)] {
            let opcode = |it: usize| self.code.instructions.get(it).map(|it| it.opcode);
            let stands_alone = matches!(opcode(next + 1), Some(GOTO | IRETURN))
                || opcode(next.wrapping_sub(1)) == Some(GOTO)
                    && matches!(opcode(next.wrapping_sub(2)), Some(ICONST_0 | ICONST_1));
            if let Some(constant @ (ICONST_0 | ICONST_1)) = opcode(next).filter(|_| stands_alone) {
                let usually = is_taken.map(|it| (it == by_jumping) == (constant == ICONST_1));
                let is_new = self.outcomes.insert(next, operand.with(usually)).is_none();
                if is_new && self.states.contains_key(&next) {
                    self.pending.insert(next);
                }
            }
        }
    }
}
