//! Questions about a Java syntax tree. Nothing here recurses, so nesting has no limit.

use tree_sitter::Node;

const TEST_ANNOTATIONS: [&str; 6] = [
    "Test",
    "ParameterizedTest",
    "RepeatedTest",
    "TestFactory",
    "TestTemplate",
    "Theory",
];

pub(super) fn text_of<'text>(node: Node, text: &'text str) -> &'text str {
    text.get(node.byte_range()).unwrap_or_default()
}

pub(super) fn name_of<'text>(declaration: Node, text: &'text str) -> &'text str {
    declaration
        .child_by_field_name("name")
        .map_or("", |name| text_of(name, text))
}

pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

/// `root` and everything under it, in source order.
pub(super) fn descendants(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = root.walk();
    let mut finished = false;
    std::iter::from_fn(move || {
        if finished {
            return None;
        }
        let node = cursor.node();
        if !cursor.goto_first_child() {
            while !finished && !cursor.goto_next_sibling() {
                finished = !cursor.goto_parent();
            }
        }
        Some(node)
    })
}

/// The dotted name in a package or import declaration, without spaces or comments.
pub(super) fn dotted_name(declaration: Node, text: &str) -> String {
    children(declaration)
        .into_iter()
        .filter(|child| {
            matches!(
                child.kind(),
                "identifier" | "scoped_identifier" | "asterisk"
            )
        })
        .flat_map(descendants)
        .filter(|node| matches!(node.kind(), "identifier" | "asterisk"))
        .map(|node| text_of(node, text))
        .collect::<Vec<_>>()
        .join(".")
}

/// The top-level and member types with their binary names, in source order.
pub(super) fn types<'tree>(
    root: Node<'tree>,
    package: &str,
    text: &str,
) -> Vec<(String, Node<'tree>)> {
    let prefix = match package {
        "" => String::new(),
        _ => format!("{package}."),
    };
    let mut found = Vec::new();
    let mut scopes = vec![(prefix, children(root))];
    while let Some((prefix, nodes)) = scopes.pop() {
        for node in nodes.into_iter().filter(|node| is_type(*node)) {
            let name = format!("{prefix}{}", name_of(node, text));
            // A class file cannot hold a longer name, so javac refuses deeper nesting too.
            if name.len() <= usize::from(u16::MAX) {
                scopes.push((format!("{name}$"), members(node)));
                found.push((name, node));
            }
        }
    }
    found.sort_by_key(|(_, node)| node.start_byte());
    found
}

fn is_type(node: Node) -> bool {
    matches!(
        node.kind(),
        "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "annotation_type_declaration"
    )
}

/// What stands directly in a type's body, braces and comments included.
pub(super) fn members(declaration: Node<'_>) -> Vec<Node<'_>> {
    let body = declaration.child_by_field_name("body");
    body.into_iter()
        .flat_map(children)
        .flat_map(|child| match child.kind() {
            "enum_body_declarations" => children(child),
            _ => vec![child],
        })
        .collect()
}

pub(super) fn methods(declaration: Node<'_>) -> Vec<Node<'_>> {
    let mut methods = members(declaration);
    methods.retain(|member| member.kind() == "method_declaration");
    methods
}

fn modifiers(declaration: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    children(declaration)
        .into_iter()
        .filter(|child| child.kind() == "modifiers")
        .flat_map(children)
}

pub(super) fn has_modifier(declaration: Node, word: &str, text: &str) -> bool {
    modifiers(declaration).any(|modifier| text_of(modifier, text) == word)
}

/// Annotated tests or, where a type has none, those that JUnit 3 would run.
pub(super) fn tests<'tree>(declaration: Node<'tree>, text: &str) -> Vec<Node<'tree>> {
    let (annotated, mut others): (Vec<_>, Vec<_>) =
        methods(declaration).into_iter().partition(|method| {
            modifiers(*method).any(|modifier| {
                let simple_name = name_of(modifier, text).rsplit('.').next();
                simple_name.is_some_and(|name| TEST_ANNOTATIONS.contains(&name))
            })
        });
    if !annotated.is_empty() {
        return annotated;
    }
    others.retain(|method| {
        name_of(*method, text).starts_with("test") && has_modifier(*method, "public", text)
    });
    others
}

/// The row at which lines can be inserted right after `siblings[index]`, unless code shares its
/// last line.
pub(super) fn free_row_after(siblings: &[Node], index: usize) -> Option<usize> {
    let mut last_row = siblings[index].end_position().row;
    for next in &siblings[index + 1..] {
        if next.start_position().row > last_row {
            return Some(last_row + 1);
        }
        if !next.is_extra() && next.kind() != ";" {
            return None;
        }
        last_row = next.end_position().row;
    }
    None
}

/// The spaces and tabs that begin the line on which `node` starts.
pub(super) fn indentation<'text>(node: Node, text: &'text str) -> &'text str {
    let line = &text[node.start_byte() - node.start_position().column..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub(super) fn starts_its_line(node: Node, text: &str) -> bool {
    indentation(node, text).len() == node.start_position().column
}

/// The tokens of `node`, which stay the same when a formatter moves them about.
pub(super) fn tokens<'text>(node: Node, text: &'text str) -> Vec<&'text str> {
    descendants(node)
        .filter(|token| token.child_count() == 0 && !token.is_extra())
        .map(|token| text_of(token, text))
        .collect()
}
