//! What the analysis keeps of one class file.

use super::symbols::{Signature, Symbol, Symbols};
use super::uses::{self, Use};
use crate::bytecode::opcode::*;
use crate::bytecode::{Annotations, ClassFile, Code, Method, Target, descriptor};
use crate::map::graph::Outcome;

pub struct ClassFacts {
    pub name: Symbol,
    pub superclass: Option<Symbol>,
    pub interfaces: Vec<Symbol>,
    pub source_file: Option<Symbol>,
    pub is_interface: bool,
    pub is_abstract: bool,
    pub is_public: bool,
    pub is_generated: bool,
    pub is_record: bool,
    /// From Java 25 on, `main` need be neither static nor take arguments.
    pub may_have_short_main: bool,
    pub notes: Vec<Note>,
    /// Those on its fields.
    pub field_notes: Vec<Note>,
    /// The classes among its supertypes' type arguments.
    pub type_arguments: Vec<Symbol>,
    /// The classes in the types of its instance fields.
    pub held: Vec<Symbol>,
    /// The names of its static fields.
    pub statics: Vec<Symbol>,
    pub methods: Vec<MethodFacts>,
}

pub struct MethodFacts {
    pub signature: Signature,
    pub access: Access,
    pub is_generated: bool,
    /// A bridge or an accessor, which only passes a call on and is no node of the map.
    pub is_forwarder: bool,
    pub line: u16,
    /// 0 if it has no code.
    pub complexity: u32,
    pub notes: Vec<Note>,
    /// The descriptor with its type arguments, if it has any.
    pub generic: Option<Symbol>,
    pub uses: Vec<(u16, Use)>,
    pub outcomes: Vec<Outcome>,
}

#[derive(Clone, Copy, Default)]
pub struct Access {
    /// Public or protected.
    pub is_open: bool,
    pub is_private: bool,
    pub is_static: bool,
    pub is_final: bool,
    pub is_abstract: bool,
}

/// An annotation on a declaration or on a parameter.
pub struct Note {
    /// Its type's internal name.
    pub kind: Symbol,
    /// The first string of its `value` or `path`.
    pub value: Option<Symbol>,
    /// The classes that it names.
    pub classes: Vec<Symbol>,
    /// Its first enum constant that is a method of HTTP.
    pub verb: Option<&'static str>,
}

pub const VERBS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

impl ClassFacts {
    pub fn of(class: &ClassFile, is_written_by_build: bool, symbols: &Symbols) -> Self {
        let (statics, fields): (Vec<_>, Vec<_>) =
            class.fields.iter().partition(|it| it.is_static());
        let field_types = (fields.iter()).map(|it| it.signature.as_ref().unwrap_or(&it.descriptor));
        let classes_in = |text: &str| Vec::from_iter(classes_in(text).map(|it| symbols.of(it)));
        let mut scanner = uses::Scanner::new(class, symbols);
        // The classes of OpenAPI Generator have this method, and no mark that reaches a class file.
        let is_from_openapi = class
            .methods
            .iter()
            .any(|it| it.is_private() && &*it.name == "toIndentedString");
        let is_generated = is_written_by_build
            || is_from_openapi
            || class.is_synthetic()
            || is_marked_generated(&class.annotations);
        let methods = class.methods.iter().map(|method| MethodFacts {
            is_generated: is_generated || is_generated_method(class, method),
            uses: scanner.uses_of(method),
            ..MethodFacts::of(method, symbols)
        });
        Self {
            name: symbols.of(&class.name),
            superclass: class.superclass.as_ref().map(|it| symbols.of(it)),
            interfaces: class.interfaces.iter().map(|it| symbols.of(it)).collect(),
            source_file: class.source_file.as_ref().map(|it| symbols.of(it)),
            is_interface: class.is_interface(),
            is_abstract: class.is_abstract(),
            is_public: class.is_public(),
            is_generated,
            may_have_short_main: class.release() >= 25,
            is_record: !class.components.is_empty(),
            notes: notes(&class.annotations, symbols),
            field_notes: (fields.iter().flat_map(|it| notes(&it.annotations, symbols))).collect(),
            type_arguments: class
                .signature
                .as_deref()
                .map(classes_in)
                .unwrap_or_default(),
            held: field_types.flat_map(|it| classes_in(it)).collect(),
            statics: statics.iter().map(|it| symbols.of(&it.name)).collect(),
            methods: methods.collect(),
        }
    }
}

impl MethodFacts {
    fn of(method: &Method, symbols: &Symbols) -> Self {
        let (complexity, outcomes) = method.code.as_ref().map(decisions).unwrap_or_default();
        let lines = method.code.iter().flat_map(|code| &code.lines);
        let is_accessor = method.is_synthetic() && method.name.starts_with("access$");
        let calls = method.code.iter().flat_map(|code| &code.instructions);
        let passes_one_call_on = || calls.filter(|it| it.is_call()).count() == 1;
        Self {
            access: Access::of(method),
            is_forwarder: (method.is_bridge() || is_accessor) && passes_one_call_on(),
            line: lines.map(|(_, line)| *line).min().unwrap_or(0),
            complexity,
            notes: notes(&method.annotations, symbols),
            generic: method.signature.as_ref().map(|it| symbols.of(it)),
            outcomes,
            ..Self::without_code(symbols.signature(&method.name, &method.descriptor))
        }
    }

    pub fn without_code(signature: Signature) -> Self {
        Self {
            signature,
            access: Access {
                is_open: true,
                is_abstract: true,
                ..Access::default()
            },
            is_generated: false,
            is_forwarder: false,
            line: 0,
            complexity: 0,
            notes: Vec::new(),
            generic: None,
            uses: Vec::new(),
            outcomes: Vec::new(),
        }
    }
}

impl Access {
    pub fn of(method: &Method) -> Self {
        Self {
            is_open: method.is_public() || method.is_protected(),
            is_private: method.is_private(),
            is_static: method.is_static(),
            is_final: method.is_final(),
            is_abstract: method.is_abstract(),
        }
    }

    pub fn is_virtual(self) -> bool {
        !self.is_private && !self.is_static
    }
}

/// The cyclomatic complexity as JaCoCo defines it, before its filters, and the ways that each
/// decision can go.
fn decisions(code: &Code) -> (u32, Vec<Outcome>) {
    let (mut complexity, mut outcomes) = (1, Vec::new());
    let mut lines = None;
    for (at, instruction) in code.instructions.iter().enumerate() {
        let mut targets: Vec<usize> = match instruction.opcode {
            TABLESWITCH | LOOKUPSWITCH => instruction.targets().collect(),
            _ if instruction.is_conditional_jump() => {
                instruction.targets().chain([at + 1]).collect()
            }
            _ => continue,
        };
        targets.sort_unstable();
        if instruction.switch().is_some() {
            targets.dedup();
        }
        complexity += targets.len() as u32 - 1;
        let lines = lines.get_or_insert_with(|| uses::lines_by_position(code));
        let leads_to = targets.iter().filter_map(|it| lines.get(*it).copied());
        let line = lines[at];
        let elsewhere = leads_to.filter(|it| *it != line);
        outcomes.extend(elsewhere.map(|leads_to| Outcome { line, leads_to }));
    }
    (complexity, outcomes)
}

fn notes(annotations: &Annotations, symbols: &Symbols) -> Vec<Note> {
    let declared = annotations.all.iter().filter(|it| {
        it.type_path.is_none() && matches!(it.target, Target::Whole | Target::Parameter(_))
    });
    let notes = declared.filter_map(|annotation| {
        let kind = descriptor::class_name(&annotation.descriptor)?;
        if !annotation.is_visible && !kind.starts_with("org/mapstruct/") {
            return None;
        }
        let mut strings = annotation.string_names.iter().zip(&annotation.strings);
        let value = strings.find(|(name, _)| matches!(&***name, "value" | "path"));
        let others = || annotation.other_values.iter();
        let classes = others().filter_map(|it| descriptor::class_name(it));
        Some(Note {
            kind: symbols.of(kind),
            value: value.map(|(_, text)| symbols.of(text)),
            classes: classes.map(|it| symbols.of(it)).collect(),
            verb: VERBS.into_iter().find(|verb| others().any(|it| it == verb)),
        })
    });
    notes.collect()
}

fn is_marked_generated(annotations: &Annotations) -> bool {
    let mut names = annotations.declared();
    names.any(|it| {
        it.rsplit(['/', '$'])
            .next()
            .is_some_and(|it| it.contains("Generated"))
    })
}

fn is_generated_method(class: &ClassFile, method: &Method) -> bool {
    let opcodes = || {
        method
            .code
            .iter()
            .flat_map(|it| &it.instructions)
            .map(|it| it.opcode)
    };
    let is_of_the_language = match (class.superclass.as_deref(), &*method.name) {
        (Some("java/lang/Enum"), "values" | "valueOf") => {
            method.is_static()
                && matches!(
                    method.descriptor.split(')').next(),
                    Some("(" | "(Ljava/lang/String;")
                )
        }
        (Some("java/lang/Record"), "toString" | "hashCode" | "equals") => {
            opcodes().count() <= 4 && opcodes().any(|it| it == INVOKEDYNAMIC)
        }
        (Some("java/lang/Record"), name) => {
            opcodes().count() == 3 && class.components.iter().any(|it| &*it.name == name)
        }
        _ => false,
    };
    let holds_written_code = method.is_lambda() || method.name.contains("$lambda");
    is_of_the_language
        || (method.is_synthetic() && !holds_written_code)
        || is_marked_generated(&method.annotations)
}

/// The internal names in a descriptor or a generic signature.
pub fn classes_in(signature: &str) -> impl Iterator<Item = &str> {
    let parts = signature.split_inclusive([';', '<', ':']);
    parts.filter_map(|part| {
        let part = part.strip_suffix([';', '<'])?;
        let start = part.trim_start_matches(|it| "()[+-*>^ZBCSIJFDV".contains(it));
        start.strip_prefix('L')
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;
    use crate::bytecode::tests::{MACHINE, seeded};

    proptest! {
        #![proptest_config(seeded(400))]

        /// A class with a few wrong bytes is refused, or else read whole.
        #[test]
        fn any_class_that_can_be_skimmed_gives_facts(damage in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
            let mut bytes = MACHINE.clone();
            for (place, byte) in damage {
                *place.get_mut(&mut bytes) = byte;
            }
            if let Ok(class) = ClassFile::skim(&bytes) {
                let facts = ClassFacts::of(&class, false, &Symbols::default());
                let have_code = facts.methods.iter().map(|it| it.complexity > 0);
                prop_assert!(have_code.eq(class.methods.iter().map(|it| it.code.is_some())));
            }
        }
    }

    #[test]
    fn the_classes_of_a_signature_are_found_at_any_depth() {
        let signature = "<L:Ljava/lang/Object;>(IJ[La/B;TLong;La/Page<+La/Line;*>;)La/C;^La/E;";
        let found = Vec::from_iter(classes_in(signature));
        assert_eq!(
            found,
            ["java/lang/Object", "a/B", "a/Page", "a/Line", "a/C", "a/E"]
        );
    }
}
