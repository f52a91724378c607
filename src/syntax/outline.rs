//! Questions about a Java syntax tree. Nothing here recurses, so nesting has no limit.

use std::ops::Range;

use tree_sitter::Node;

pub(super) const TEST_ANNOTATIONS: [&str; 6] = [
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

pub(super) fn is_type(node: Node) -> bool {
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

pub(super) fn modifiers(declaration: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    children(declaration)
        .into_iter()
        .filter(|child| child.kind() == "modifiers")
        .flat_map(children)
}

pub(super) fn has_modifier(declaration: Node, word: &str, text: &str) -> bool {
    modifiers(declaration).any(|modifier| text_of(modifier, text) == word)
}

/// By their simple names.
pub(super) fn annotations<'text>(
    declaration: Node,
    text: &'text str,
) -> impl Iterator<Item = &'text str> {
    let names = modifiers(declaration).filter_map(|it| name_of(it, text).rsplit('.').next());
    names.filter(|name| !name.is_empty())
}

/// Annotated tests or, where a type has none, those that JUnit 3 would run. TestNG's annotation on
/// a class stands for one on each public method that has no other.
pub(super) fn tests<'tree>(declaration: Node<'tree>, text: &str) -> Vec<Node<'tree>> {
    let is_marked = |node| annotations(node, text).any(|it| TEST_ANNOTATIONS.contains(&it));
    let is_public = |method| has_modifier(method, "public", text);
    let is_class_marked = is_marked(declaration);
    let (annotated, mut others): (Vec<_>, Vec<_>) =
        methods(declaration).into_iter().partition(|method| {
            let is_plain = || is_public(*method) && annotations(*method, text).next().is_none();
            is_marked(*method) || (is_class_marked && is_plain())
        });
    if !annotated.is_empty() {
        return annotated;
    }
    others.retain(|method| name_of(*method, text).starts_with("test") && is_public(*method));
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
    leaves(node).map(|token| text_of(token, text)).collect()
}

pub(super) fn leaves(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    descendants(node).filter(|token| token.child_count() == 0 && !token.is_extra())
}

/// Whether a token could name a local variable, and not a method or another object's field.
pub(super) fn is_variable(token: Node) -> bool {
    let is_member = token.parent().is_some_and(|parent| {
        let field = match parent.kind() {
            "method_invocation" => "name",
            _ => "field",
        };
        parent.child_by_field_name(field) == Some(token)
    });
    token.kind() == "identifier" && !is_member
}

/// The statements that stand directly in a method's body.
pub(super) fn statements(method: Node<'_>) -> Vec<Node<'_>> {
    let body = method.child_by_field_name("body");
    let mut statements = body.map(children).unwrap_or_default();
    statements.retain(|it| it.is_named() && !it.is_extra());
    statements
}

/// A type's members, without braces and comments.
pub(super) fn declarations(class: Node<'_>) -> Vec<Node<'_>> {
    let mut members = members(class);
    members.retain(|it| it.is_named() && !it.is_extra());
    members
}

/// Several for `int a, b;`, and none for an initialiser.
pub(super) fn declared_names<'text>(member: Node, text: &'text str) -> Vec<&'text str> {
    let mut parts = children(member);
    parts.retain(|it| it.kind() == "variable_declarator");
    let names = parts
        .into_iter()
        .chain([member])
        .map(|it| name_of(it, text));
    names.filter(|name| !name.is_empty()).collect()
}

/// Where a node ends, or the comments that follow it on its last line.
pub(super) fn end_with_comment(node: Node) -> usize {
    let trails = |it: &Node| it.is_extra() && it.start_position().row == node.end_position().row;
    let comments = std::iter::successors(node.next_sibling(), Node::next_sibling);
    comments
        .take_while(trails)
        .last()
        .unwrap_or(node)
        .end_byte()
}

/// The text from `first` to `last`, with its indentation and the comments that touch it from above.
pub(super) fn lines_with_comments<'text>(first: Node, last: Node, text: &'text str) -> &'text str {
    let mut top = first;
    while let Some(above) = top.prev_sibling().filter(|above| {
        above.is_extra()
            && starts_its_line(*above, text)
            && above.end_position().row + 1 >= top.start_position().row
    }) {
        top = above;
    }
    let margin = match starts_its_line(top, text) {
        true => top.start_position().column,
        false => 0,
    };
    text[top.start_byte() - margin..end_with_comment(last)].trim_end()
}

/// With LF line ends.
pub(super) fn dedented(text: &str, indentation: &str) -> String {
    let lines = text.lines();
    let lines = lines.map(|line| line.strip_prefix(indentation).unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n")
}

/// The ranges are in order and do not overlap.
pub(super) fn replaced<'new>(
    text: &str,
    replacements: impl Iterator<Item = (Range<usize>, &'new str)>,
) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (range, new) in replacements {
        result.extend([&text[copied..range.start], new]);
        copied = range.end;
    }
    result + &text[copied..]
}
