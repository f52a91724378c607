//! Finds an annotation in Kotlin source, by its name and the name that is declared after it.

use std::ops::Range;

use fancy_regex::{Regex, escape};

use crate::bytecode::{ClassFile, descriptor};
use crate::mutants::declarations::{Bearer, Removal};

/// With strings, and with one more level of parentheses.
const ARGUMENTS: &str = r#"(?:\((?:"(?:\\.|[^"\\])*"|[^()"]|\([^()]*\))*\))?"#;
const KEYWORDS: &str = "abstract|class|data|final|fun|interface|internal|lateinit|object|open|override|private|protected|public|suspend|val|var|vararg";

/// The annotation's bytes, unless the file has several that it could be.
pub fn find_annotation(text: &str, class: &ClassFile, removal: &Removal) -> Option<Range<usize>> {
    let (annotation, declared) = (escape(&removal.name), declared_name(class, removal)?);
    let pattern = format!(
        r"(@(?:[\w.]+[:.])?{annotation}\b{ARGUMENTS})(?:\s+@[\w.:]+{ARGUMENTS}|\s+(?:{KEYWORDS})|\s*//.*\n)*\s+(?i:{})\b",
        escape(&declared)
    );
    let regex = Regex::new(&pattern).ok()?;
    let mut found = regex.captures_iter(text);
    let only = found.next()?.ok().filter(|_| found.next().is_none())?;
    Some(only.get(1)?.range())
}

fn declared_name(class: &ClassFile, removal: &Removal) -> Option<String> {
    let (member, method_descriptor) = removal.member(class);
    Some(match removal.bearer {
        _ if removal.is_in_type_argument => return None,
        Bearer::Class => descriptor::simple_name(&class.name),
        Bearer::Parameter(method, index) => {
            let variables = class.methods[method].code.as_ref()?.variables.iter();
            let mut parameters = variables.filter(|it| it.start == 0 && &*it.name != "this");
            parameters.nth(index.into())?.name.to_string()
        }
        // `@get:Size val name` lands on the getter.
        Bearer::Method(_) if method_descriptor.starts_with("()") => {
            member.strip_prefix("get").unwrap_or(member).to_owned()
        }
        _ => member.to_owned(),
    })
}
