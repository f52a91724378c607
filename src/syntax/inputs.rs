//! One test method as text: its statements, and the places where its inputs stand.

use std::ops::Range;

use tree_sitter::Node;

use super::{Source, outline};

const OPENING: &str = "class T {\n";
/// The first words of the names of methods that check.
const CHECKS: [&str; 6] = ["assert", "verify", "fail", "expect", "check", "assume"];
/// In a test that mentions one of these, any text may name a file or a host, and is left alone.
const PLACES: [&str; 11] = [
    "File",
    "Path",
    "Dir",
    "Folder",
    "URL",
    "URI",
    "Inet",
    "Socket",
    "Process",
    "Runtime",
    ".resolve(",
];

/// A method that starts in column 0 and has LF line ends.
pub struct MethodText(Source);

#[derive(Debug, PartialEq, Eq)]
pub enum Input {
    /// With its sign.
    Literal,
    /// An argument that is a name or a string.
    Argument,
    /// One of an array's, with the comma before it.
    Element,
    /// A whole statement that calls something and checks nothing, with its line end.
    Call,
}

impl Source {
    /// The first method of this name in a class, without its comment.
    pub fn method_text(&self, host: &str, name: &str) -> Option<String> {
        let mut methods = outline::methods(self.declaration(host)?).into_iter();
        let method = methods.find(|it| outline::name_of(*it, self.text()) == name)?;
        let margin = outline::indentation(method, self.text());
        let lines = outline::text_of(method, self.text()).lines();
        let lines: Vec<&str> = lines
            .map(|it| it.strip_prefix(margin).unwrap_or(it))
            .collect();
        Some(lines.join("\n"))
    }
}

impl MethodText {
    pub fn parse(text: &str) -> Option<Self> {
        let source = Source::of_text(&format!("{OPENING}{text}\n}}")).ok()?;
        (!source.root().has_error()).then_some(Self(source))
    }

    fn method(&self) -> Option<Node<'_>> {
        outline::methods(self.0.declaration("T")?).pop()
    }

    fn place(node: Node) -> Range<usize> {
        node.start_byte() - OPENING.len()..node.end_byte() - OPENING.len()
    }

    pub fn name(&self) -> Option<Range<usize>> {
        self.method()?.child_by_field_name("name").map(Self::place)
    }

    pub fn statements(&self) -> Vec<Range<usize>> {
        let body = self.method().and_then(|it| it.child_by_field_name("body"));
        let members = body.into_iter().flat_map(outline::children);
        members
            .filter(|it| it.is_named() && !it.is_extra())
            .map(Self::place)
            .collect()
    }

    /// Expected values are no inputs.
    pub fn inputs(&self) -> Vec<(Input, Range<usize>)> {
        let body = self.method().and_then(|it| it.child_by_field_name("body"));
        let nodes = body.into_iter().flat_map(outline::descendants);
        let has_places = PLACES
            .iter()
            .any(|it| body.is_some_and(|body| self.text(body).contains(it)));
        let nodes = nodes.filter(|it| {
            !has_places
                || !["string_literal", "identifier", "expression_statement"].contains(&it.kind())
        });
        let mut inputs = Vec::new();
        for node in nodes.filter(|it| it.is_named() && !self.is_fixed(*it)) {
            let (kind, place) = (node.kind(), Self::place(node));
            let around = node.parent().map_or("", |it| it.kind());
            let is_literal =
                kind.ends_with("_literal") && !["null_literal", "class_literal"].contains(&kind);
            if is_literal || ["true", "false"].contains(&kind) {
                let sign = node
                    .parent()
                    .filter(|it| around == "unary_expression" && self.text(*it).starts_with('-'));
                inputs.push((Input::Literal, Self::place(sign.unwrap_or(node))));
            }
            if around == "argument_list" && ["identifier", "string_literal"].contains(&kind) {
                inputs.push((Input::Argument, place.clone()));
            }
            if let Some(comma) = node
                .prev_sibling()
                .filter(|it| around == "array_initializer" && it.kind() == ",")
            {
                inputs.push((Input::Element, Self::place(comma).start..place.end));
            }
            let call = node
                .named_child(0)
                .filter(|it| kind == "expression_statement" && it.kind() == "method_invocation");
            if call.is_some_and(|it| !self.checks(it))
                && around == "block"
                && outline::starts_its_line(node, self.0.text())
            {
                let margin = outline::indentation(node, self.0.text()).len();
                inputs.push((Input::Call, place.start - margin - 1..place.end));
            }
        }
        inputs
    }

    fn text(&self, node: Node) -> &str {
        outline::text_of(node, self.0.text())
    }

    /// Whether a call, or one that comes before it in its chain, is an assertion.
    fn checks(&self, call: Node) -> bool {
        let mut chain = std::iter::successors(Some(call), |it| it.child_by_field_name("object"));
        chain.any(|it| {
            CHECKS
                .iter()
                .any(|word| outline::name_of(it, self.0.text()).starts_with(word))
        })
    }

    fn is_fixed(&self, node: Node) -> bool {
        let mut around = std::iter::successors(node.parent(), Node::parent);
        let nearest = around.find(|it| {
            ["argument_list", "block", "switch_label", "annotation"].contains(&it.kind())
        });
        match nearest.and_then(|it| Some((it.kind(), it.parent()?))) {
            Some(("argument_list", call)) => {
                let callee = self.text(call).split('(').next().unwrap_or_default();
                self.checks(call) || PLACES.iter().any(|it| callee.contains(it))
            }
            other => other.is_some_and(|(kind, _)| kind != "block"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_is_an_input_where_a_file_is_used() {
        let method =
            MethodText::parse("void t() {\n  String p = \"out\";\n  wipe(new File(p));\n}");
        assert_eq!(method.unwrap().inputs(), []);
    }

    #[test]
    fn expected_values_are_no_inputs() {
        let text = "@Test(timeout = 9)\nvoid t() {\n  cart.add(-1, \"é\");\n  \
                    assertEquals(2, cart.sum(new int[] {3, 4}));\n  assertThat(x).hasSize(5);\n}";
        let method = MethodText::parse(text).unwrap();
        let of = |kind: Input| -> Vec<&str> {
            let inputs = method.inputs().into_iter().filter(|(it, _)| *it == kind);
            inputs.map(|(_, place)| &text[place]).collect()
        };
        assert_eq!(of(Input::Literal), ["-1", "\"é\"", "3", "4"]);
        assert_eq!(of(Input::Argument), ["\"é\""]);
        assert_eq!(of(Input::Element), [", 4"]);
        assert_eq!(of(Input::Call), ["\n  cart.add(-1, \"é\");"]);
        assert_eq!(
            (&text[method.name().unwrap()], method.statements().len()),
            ("t", 3)
        );
    }
}
