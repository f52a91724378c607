//! What a method's instructions do that can lead to other code.

use super::facts::classes_in;
use super::reflection::{self, Habits};
use super::symbols::{Signature, Symbol, Symbols};
use crate::bytecode::opcode::*;
use crate::bytecode::{ClassFile, Code, Literal, Member, Method, descriptor};

#[derive(Clone, Copy)]
pub enum Use {
    Call(Call),
    New(Symbol),
    StaticField {
        owner: Symbol,
        name: Symbol,
    },
    /// A method handle. That of a lambda comes with the interface and the method that it implements.
    Handle(Call, Option<(Symbol, Symbol)>),
    /// The class is loaded by its name.
    Loaded(Symbol),
    /// Reflection makes an object of the class.
    Made(Symbol),
    /// Reflection looks for methods of this name in the class.
    LookedUp {
        owner: Symbol,
        name: Symbol,
    },
    /// A library reads or writes objects of the class, as one for JSON does.
    Bound(Symbol),
    /// `ServiceLoader` is asked for this service.
    Service(Symbol),
    /// An event of this class, or of a subclass unless it is exact, may be published.
    Published {
        event: Symbol,
        is_exact: bool,
    },
    StartsSpring,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Call {
    pub owner: Symbol,
    pub signature: Signature,
    pub is_virtual: bool,
}

pub struct Scanner<'a> {
    class: &'a ClassFile,
    symbols: &'a Symbols,
    habits: Habits,
    /// By the index of their constant.
    members: Vec<Option<(Symbol, Signature)>>,
}

impl<'a> Scanner<'a> {
    pub fn new(class: &'a ClassFile, symbols: &'a Symbols) -> Self {
        Self {
            class,
            symbols,
            habits: Habits::of(class),
            members: Vec::new(),
        }
    }

    /// Each with its line.
    pub fn uses_of(&mut self, method: &Method) -> Vec<(u16, Use)> {
        let Some(code) = &method.code else {
            return Vec::new();
        };
        let (pool, symbols) = (&self.class.pool, self.symbols);
        let lines = lines_by_position(code);
        let mut constants = reflection::Constants::new(self.class, self.habits, symbols);
        let mut uses = Vec::new();
        for (at, instruction) in code.instructions.iter().enumerate() {
            let Some(index) = instruction.constant() else {
                continue;
            };
            let mut add = |found: Use| uses.push((lines[at], found));
            match instruction.opcode {
                INVOKEVIRTUAL..=INVOKEINTERFACE => {
                    let Ok(member) = pool.member(index) else {
                        continue;
                    };
                    let (owner, signature) = self.member(index, member);
                    let is_virtual = matches!(instruction.opcode, INVOKEVIRTUAL | INVOKEINTERFACE);
                    add(Use::Call(Call {
                        owner,
                        signature,
                        is_virtual,
                    }));
                    constants.call(member, &mut add);
                    if publishes(member) {
                        self.events(method, code, at).into_iter().for_each(&mut add);
                    } else if starts_spring(member) {
                        add(Use::StartsSpring);
                    }
                }
                GETSTATIC | PUTSTATIC => {
                    if let Ok(member) = pool.member(index) {
                        let (owner, Signature { name, .. }) = self.member(index, member);
                        add(Use::StaticField { owner, name });
                    }
                }
                NEW => pool
                    .class(index)
                    .into_iter()
                    .for_each(|it| add(Use::New(symbols.of(it)))),
                INVOKEDYNAMIC => self.handles_of(index).into_iter().for_each(add),
                LDC => match (pool.literal(index), self.handle(index)) {
                    (Some(Literal::Text(text)), _) => constants.text(text, &mut add),
                    (None, Some(call)) => add(Use::Handle(call, None)),
                    (None, None) => pool
                        .class(index)
                        .into_iter()
                        .for_each(|it| constants.class(it)),
                    _ => {}
                },
                _ => {}
            }
        }
        uses.shrink_to_fit();
        uses
    }

    fn member(&mut self, index: u16, member: Member) -> (Symbol, Signature) {
        let (index, symbols) = (usize::from(index), self.symbols);
        if self.members.len() <= index {
            self.members.resize(index + 1, None);
        }
        *self.members[index].get_or_insert_with(|| {
            let signature = symbols.signature(member.name, member.descriptor);
            (symbols.of(member.owner), signature)
        })
    }

    fn handle(&self, index: u16) -> Option<Call> {
        let opcode = self.class.pool.handle_opcode(index)?;
        let member = self.class.pool.handle(index)?;
        Some(Call {
            owner: self.symbols.of(member.owner),
            signature: self.symbols.signature(member.name, member.descriptor),
            is_virtual: matches!(opcode, INVOKEVIRTUAL | INVOKEINTERFACE),
        })
    }

    /// The bootstrap method of an `invokedynamic`, and the methods that it is given.
    fn handles_of(&self, index: u16) -> Vec<Use> {
        let (class, pool) = (self.class, &self.class.pool);
        let Ok((number, made)) = pool.dynamic_call(index) else {
            return Vec::new();
        };
        let Some(bootstrap) = class.bootstrap_methods.get(number) else {
            return Vec::new();
        };
        let factory = pool.handle(*bootstrap).map(|it| it.owner);
        let is_lambda = factory == Some("java/lang/invoke/LambdaMetafactory");
        let implemented = descriptor::class_name(descriptor::result(made))
            .zip(pool.dynamic_name(index))
            .filter(|_| is_lambda)
            .map(|(interface, name)| (self.symbols.of(interface), self.symbols.of(name)));
        let given = class.bootstrap_arguments[number].iter();
        let given = given.filter_map(|it| Some(Use::Handle(self.handle(*it)?, implemented)));
        given
            .chain(self.handle(*bootstrap).map(Use::Call))
            .collect()
    }

    /// What the call at `at` may be given: what was made or returned just before it, or else
    /// anything that the method makes, takes or is returned.
    fn events(&self, method: &Method, code: &Code, at: usize) -> Vec<Use> {
        let published = |event: &str, is_exact| Use::Published {
            event: self.symbols.of(event),
            is_exact,
        };
        let calls = code.instructions[..at]
            .iter()
            .enumerate()
            .filter(|(_, it)| it.is_call());
        let results = calls.filter_map(|(position, call)| {
            let member = self.class.pool.member(call.constant()?).ok()?;
            let result = descriptor::class_name(descriptor::result(member.descriptor));
            match member.name {
                "<init>" => Some((position, published(member.owner, true))),
                _ => Some((position, published(result?, false))),
            }
        });
        let results: Vec<_> = results.collect();
        match results.last() {
            Some((position, last)) if position + 1 == at => vec![*last],
            _ => {
                let taken = classes_in(&method.descriptor).map(|it| published(it, false));
                taken.chain(results.into_iter().map(|(_, it)| it)).collect()
            }
        }
    }
}

fn publishes(call: Member) -> bool {
    match call.name {
        "publishEvent" | "multicastEvent" => call.owner.starts_with("org/springframework/"),
        "registerEvent" => call.descriptor == "(Ljava/lang/Object;)Ljava/lang/Object;",
        "fire" | "fireAsync" => call.owner.ends_with("/enterprise/event/Event"),
        _ => false,
    }
}

fn starts_spring(call: Member) -> bool {
    call.name == "run"
        && call.owner.starts_with("org/springframework/boot/")
        && call.owner.contains("/SpringApplication")
}

/// 0 where there is none.
pub fn lines_by_position(code: &Code) -> Vec<u16> {
    let mut lines = vec![0; code.instructions.len()];
    for (position, line) in &code.lines {
        lines[*position] = *line;
    }
    for position in 1..lines.len() {
        if lines[position] == 0 {
            lines[position] = lines[position - 1];
        }
    }
    lines
}
