//! Whether a test could put a mock in the place of the object that a call is made on.

use super::slots::Holder;
use crate::bytecode::ClassFile;
use crate::bytecode::opcode::*;

/// Not final, and yet a value to a test.
const VALUES: [&str; 1] = ["java/io/File"];

/// `declaration` is that of the type, if it can be found.
pub fn may_be_mocked(name: &str, declaration: Option<&ClassFile>) -> bool {
    !VALUES.contains(&name) && declaration.is_none_or(|it| !it.is_final())
}

/// A parameter is, and so is a field that its class sets from a parameter, or leaves to others.
pub fn is_injected(class: &ClassFile, holder: Holder) -> bool {
    let Holder::Field(index) = holder else {
        return matches!(holder, Holder::Parameter(_));
    };
    let name_of = |index| class.pool.member(index).ok().map(|it| it.name);
    let mut is_set = false;
    for code in class.methods.iter().filter_map(|it| it.code.as_ref()) {
        for (at, store) in code.instructions.iter().enumerate() {
            if store.opcode != PUTFIELD || store.constant().and_then(name_of) != name_of(index) {
                continue;
            }
            is_set = true;
            let mut earlier = code.instructions[..at].iter().rev();
            let stored = earlier.find(|it| match it.opcode {
                CHECKCAST | LDC => false,
                INVOKESTATIC => !(it.constant().and_then(name_of))
                    .is_some_and(|name| matches!(name, "requireNonNull" | "checkNotNull")),
                _ => true,
            });
            if stored.is_some_and(|it| it.opcode == ALOAD && it.local() != Some(0)) {
                return true;
            }
        }
    }
    !is_set
}
