//! Methods that a compiler writes by itself.

use std::collections::BTreeSet;

use crate::bytecode::ClassFile;
use crate::mutants::body::Body;

const ENUM: &str = "java/lang/Enum";

pub fn methods<'a, 'b>(bodies: &'b [Body<'a>]) -> Vec<&'b Body<'a>> {
    let record_line = record_declaration_line(bodies);
    let is_generated = |body: &&Body| {
        (body.method.is_synthetic() && !body.method.is_lambda())
            || is_enum_machinery(body)
            || is_groovy(body.class)
            || record_line.is_some_and(|line| lines(body).contains(&line))
    };
    bodies.iter().filter(is_generated).collect()
}

/// An enum's constructors are its author's, but they run only once, under its initialiser.
fn is_enum_machinery(body: &Body) -> bool {
    is_enum_accessor(body) || (extends(body.class, ENUM) && &*body.method.name == "<init>")
}

pub fn is_enum_accessor(body: &Body) -> bool {
    let own_type = &body.class.name;
    extends(body.class, ENUM)
        && (body.is_named("values", &format!("()[L{own_type};"))
            || body.is_named("valueOf", &format!("(Ljava/lang/String;)L{own_type};")))
}

fn is_groovy(class: &ClassFile) -> bool {
    class.interfaces.iter().any(|name| {
        name.starts_with("groovy/lang/") || name.starts_with("org/codehaus/groovy/runtime")
    })
}

/// The members that a record gets for free all lie on the one line that declares it.
fn record_declaration_line(bodies: &[Body]) -> Option<u16> {
    let of_record = bodies
        .iter()
        .filter(|body| extends(body.class, "java/lang/Record"));
    of_record
        .map(lines)
        .filter(|lines| lines.len() == 1)
        .flatten()
        .min()
}

fn lines(body: &Body) -> BTreeSet<u16> {
    body.code.lines.iter().map(|(_, line)| *line).collect()
}

fn extends(class: &ClassFile, superclass: &str) -> bool {
    class.superclass.as_deref() == Some(superclass)
}
