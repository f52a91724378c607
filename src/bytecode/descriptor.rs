//! Type and method descriptors, such as `(I[Ljava/lang/String;)V`.

use anyhow::{Result, anyhow, ensure};

/// The descriptors of a method's parameters.
pub fn parameters(method: &str) -> Result<Vec<&str>> {
    let malformed = || anyhow!("the method descriptor {method:?} is malformed");
    let mut rest = method.strip_prefix('(').ok_or_else(malformed)?;
    let mut parameters = Vec::new();
    while !rest.starts_with(')') {
        let (parameter, after) = rest.split_at(first_type_length(rest).ok_or_else(malformed)?);
        parameters.push(parameter);
        rest = after;
    }
    ensure!(
        rest == ")V" || first_type_length(&rest[1..]) == Some(rest.len() - 1),
        malformed()
    );
    Ok(parameters)
}

fn first_type_length(types: &str) -> Option<usize> {
    let element = types.trim_start_matches('[');
    let length = match element.bytes().next()? {
        b'L' => element.find(';')? + 1,
        b'Z' | b'B' | b'C' | b'S' | b'I' | b'J' | b'F' | b'D' => 1,
        _ => return None,
    };
    Some(types.len() - element.len() + length)
}

/// The descriptor of what a method returns: `V` for nothing.
pub fn result(method: &str) -> &str {
    // A class name may itself hold a parenthesis, so the parameters are stepped over one by one.
    let mut rest = method.strip_prefix('(').unwrap_or(method);
    while let Some(length) = first_type_length(rest) {
        rest = &rest[length..];
    }
    rest.strip_prefix(')').unwrap_or(rest)
}

/// The internal name in a descriptor of the form `Lname;`.
pub fn class_name(descriptor: &str) -> Option<&str> {
    descriptor.strip_prefix('L')?.strip_suffix(';')
}

/// Whether a value of the type fills two slots.
pub fn is_wide(descriptor: &str) -> bool {
    matches!(descriptor, "J" | "D")
}

/// The internal name of the class that boxes a primitive type.
pub fn box_of(primitive: char) -> &'static str {
    match primitive {
        'Z' => "java/lang/Boolean",
        'B' => "java/lang/Byte",
        'C' => "java/lang/Character",
        'S' => "java/lang/Short",
        'J' => "java/lang/Long",
        'F' => "java/lang/Float",
        'D' => "java/lang/Double",
        _ => "java/lang/Integer",
    }
}

/// How source that imports a type spells it, given its descriptor or its internal name.
pub fn simple_name(name: &str) -> String {
    let element = name.trim_start_matches('[');
    let simple = match element {
        "Z" => "boolean",
        "B" => "byte",
        "C" => "char",
        "S" => "short",
        "I" => "int",
        "J" => "long",
        "F" => "float",
        "D" => "double",
        _ => class_name(element)
            .unwrap_or(element)
            .rsplit(['/', '$'])
            .next()
            .unwrap_or(element),
    };
    simple.to_owned() + &"[]".repeat(name.len() - element.len())
}
