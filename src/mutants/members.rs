//! The declarations in a Java file that a class was compiled from.

use tree_sitter::{Node, Parser, Tree};

use crate::bytecode::ClassFile;

const TYPES: [&str; 5] = [
    "annotation_type_declaration",
    "class_declaration",
    "enum_declaration",
    "interface_declaration",
    "record_declaration",
];

/// `None` for Java that the parser does not fully understand.
pub fn parse(text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    let language = tree_sitter_java_orchard::LANGUAGE.into();
    parser.set_language(&language).ok()?;
    (parser.parse(text, None)).filter(|tree| !tree.root_node().has_error())
}

/// The node and all the named ones below it, in the order of the text.
pub fn descendants(node: Node) -> impl Iterator<Item = Node> {
    let mut pending = vec![node];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        pending.extend(children(next).into_iter().rev());
        Some(next)
    })
}

/// The declarations that may be the class's. Local and anonymous classes are numbered by the
/// compiler, so for them there may be several.
pub fn types_named<'a>(root: Node<'a>, text: &str, class: &ClassFile) -> Vec<Node<'a>> {
    let binary = class.name.rsplit('/').next().unwrap_or_default();
    let parts = binary
        .split('$')
        .map(|part| part.trim_start_matches(|it: char| it.is_ascii_digit()));
    let wanted = parts.collect::<Vec<_>>().join("$");
    let has_wanted_name = |node: &Node| {
        // The arguments of `new` are not inside the anonymous class that follows them.
        let bodies = std::iter::successors(node.parent(), Node::parent)
            .filter(|it| it.kind().ends_with("_body"));
        let around = [*node]
            .into_iter()
            .chain(bodies.filter_map(|body| body.parent()).filter(is_type));
        let name = |it: Node| {
            if TYPES.contains(&it.kind()) {
                name_of(it, text)
            } else {
                ""
            }
        };
        let mut names: Vec<_> = around.map(name).collect();
        names.reverse();
        names.join("$") == wanted
    };
    descendants(root)
        .filter(is_type)
        .filter(has_wanted_name)
        .collect()
}

fn is_type(node: &Node) -> bool {
    let may_be_anonymous = matches!(node.kind(), "object_creation_expression" | "enum_constant");
    TYPES.contains(&node.kind()) || (may_be_anonymous && body_of(*node).is_some())
}

fn body_of(declared: Node) -> Option<Node> {
    (children(declared).into_iter()).find(|child| child.kind().ends_with("_body"))
}

pub fn members(declared: Node) -> Vec<Node> {
    let listed = body_of(declared).map_or_else(Vec::new, children);
    let unwrapped = listed.into_iter().flat_map(|member| match member.kind() {
        "enum_body_declarations" => children(member),
        _ => vec![member],
    });
    unwrapped.collect()
}

/// Of a method, a constructor or a record.
pub fn parameters(declared: Node) -> Vec<Node> {
    let mut listed = (declared.child_by_field_name("parameters")).map_or_else(Vec::new, children);
    listed.retain(|it| matches!(it.kind(), "formal_parameter" | "spread_parameter"));
    listed
}

/// Empty for a node that has none.
pub fn name_of<'a>(node: Node, text: &'a str) -> &'a str {
    (node.child_by_field_name("name")).map_or("", |name| &text[name.byte_range()])
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}
