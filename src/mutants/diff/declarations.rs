//! Finds the source of a method or an annotation, for the mutants that change no one instruction.

use std::ops::Range;

use tree_sitter::Node;

use super::edits::Edit;
use super::outline::{lines, operands};
use crate::bytecode::{ClassFile, descriptor};
use crate::mutants::body::Body;
use crate::mutants::declarations::{Bearer, Removal};
use crate::mutants::members::{descendants, members, name_of, parameters, types_named};
use crate::mutants::stub::Stub;

/// Puts the stub at the start of the method's block, or in its place if that is on one line.
pub fn replace_body(root: Node, text: &str, body: &Body, stub: Stub) -> Option<Edit> {
    let first_line = *body.line_range()?.start();
    let mut blocks = (types_named(root, text, body.class).into_iter())
        .flat_map(members)
        .filter(|member| name_of(*member, text) == &*body.method.name)
        .filter(|method| lines(*method).contains(&first_line))
        .filter_map(|method| method.child_by_field_name("body"));
    let block = blocks.next().filter(|_| blocks.next().is_none())?;
    let (statement, inside) = (stub.statement(body), block.start_byte() + 1);
    Some(if lines(block).count() == 1 {
        vec![(block.byte_range(), format!("{{ {statement} }}"))].into()
    } else {
        Edit {
            replacements: vec![(inside..inside, format!(" {statement}"))],
            remark: Some("in place of the body"),
        }
    })
}

/// An annotation that has its line to itself is commented out, so that something is left to show.
pub fn remove_annotation(bytes: Range<usize>, text: &str) -> Edit {
    let before = text[..bytes.start].rsplit('\n').next().unwrap_or_default();
    let after = text[bytes.end..].lines().next().unwrap_or_default();
    if before.trim().is_empty() && after.trim().is_empty() && !text[bytes.clone()].contains('\n') {
        return vec![(bytes.start..bytes.start, "// ".to_owned())].into();
    }
    let gap = after.len() - after.trim_start().len();
    vec![(bytes.start..bytes.end + gap, String::new())].into()
}

pub fn find_annotation<'a>(
    root: Node<'a>,
    text: &str,
    class: &ClassFile,
    removal: &Removal,
) -> Option<Node<'a>> {
    let types = types_named(root, text, class).into_iter();
    let mut bearers = types.flat_map(|declared| bearers(declared, text, class, removal));
    bearers.find_map(|bearer| {
        let parts = (operands(bearer).into_iter()).filter(|part| {
            !part.kind().ends_with("body")
                && !["block", "formal_parameters", "variable_declarator"].contains(&part.kind())
        });
        parts
            .flat_map(descendants)
            .filter(|node| node.kind().ends_with("annotation"))
            .filter(|node| name_of(*node, text).rsplit('.').next() == Some(&removal.name))
            .filter(|node| is_in_type_argument(*node, bearer) == removal.is_in_type_argument)
            .nth(removal.ordinal)
    })
}

fn is_in_type_argument(node: Node, bearer: Node) -> bool {
    std::iter::successors(node.parent(), Node::parent)
        .take_while(|ancestor| *ancestor != bearer)
        .any(|ancestor| ancestor.kind() == "type_arguments")
}

/// The declarations within a type that may bear the annotation, the likeliest first.
fn bearers<'a>(
    declared: Node<'a>,
    text: &str,
    class: &ClassFile,
    removal: &Removal,
) -> Vec<Node<'a>> {
    let (name, method_descriptor) = removal.member(class);
    let methods = |name, method_descriptor| {
        overloads(
            declared,
            text,
            name,
            method_descriptor,
            removal.nearest_line(class),
        )
    };
    let parameter = |method: Node<'a>, index: usize| parameters(method).get(index).copied();
    match removal.bearer {
        Bearer::Class => vec![declared],
        Bearer::Field(_) => (members(declared).into_iter())
            .filter(|member| {
                (member.children_by_field_name("declarator", &mut member.walk()))
                    .any(|declarator| name_of(declarator, text) == name)
            })
            .collect(),
        Bearer::Method(_) => methods(name, method_descriptor),
        Bearer::Parameter(_, index) => (methods(name, method_descriptor).into_iter())
            .filter_map(|method| parameter(method, index.into()))
            .collect(),
        // A record may spell out its accessor or its constructor, and annotate those instead.
        Bearer::Component(index) => {
            let with_parameters = [declared].into_iter().chain(methods("<init>", "()V"));
            (with_parameters.filter_map(|it| parameter(it, index)))
                .chain(methods(name, "()V"))
                .collect()
        }
    }
}

/// The methods of this name, by how well they agree with the compiled one.
fn overloads<'a>(
    declared: Node<'a>,
    text: &str,
    name: &str,
    method_descriptor: &str,
    line: Option<u32>,
) -> Vec<Node<'a>> {
    let types = descriptor::parameters(method_descriptor).unwrap_or_default();
    let mut methods = members(declared);
    methods.retain(|member| match member.kind() {
        "constructor_declaration" | "compact_constructor_declaration" => name == "<init>",
        "method_declaration" => name_of(*member, text) == name,
        _ => false,
    });
    methods.sort_by_cached_key(|method| {
        let written = parameters(*method);
        let differing = written.iter().zip(&types).filter(|(parameter, compiled)| {
            let simple = descriptor::simple_name(compiled.trim_start_matches('['));
            let mut words = text[parameter.byte_range()].split(|it: char| !it.is_alphanumeric());
            !words.any(|word| word == simple)
        });
        (
            line.is_some_and(|line| !lines(*method).contains(&line)),
            written.len() != types.len(),
            differing.count(),
        )
    });
    methods
}
