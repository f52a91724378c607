//! Small edits to a Java source that can change verdicts, and that mostly compile.
//!
//! They work on bytes, so a file keeps its encoding.

use std::ops::Range;

use tree_sitter::{Node, Parser};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JavaEdit {
    ChangeNumber,
    ChangeOperator,
    ChangeString,
    DeleteStatement,
    ShiftLines,
    RemoveAssertion,
    WeakenAssertion,
    DeleteTest,
    DisableTest,
    DuplicateTest,
}

/// One place where an edit can be made, and what it puts there.
pub struct Splice {
    pub line: usize,
    range: Range<usize>,
    text: Vec<u8>,
}

impl Splice {
    pub fn applied_to(&self, source: &[u8]) -> Vec<u8> {
        [
            &source[..self.range.start],
            &self.text,
            &source[self.range.end..],
        ]
        .concat()
    }
}

impl JavaEdit {
    /// Every place for this edit, in the source's order. `number` keeps new names apart.
    pub fn splices(self, source: &[u8], number: usize) -> Vec<Splice> {
        let splice = |node: Node| {
            Some(Splice {
                line: node.start_position().row + 1,
                range: node.byte_range(),
                text: self.replacement(node, source, number)?,
            })
        };
        from_each_node(source, splice)
    }

    fn replacement(self, node: Node, source: &[u8], number: usize) -> Option<Vec<u8>> {
        let text = &source[node.byte_range()];
        let around =
            |before: &str, after: &str| [before.as_bytes(), text, after.as_bytes()].concat();
        Some(match (self, node.kind()) {
            (Self::ChangeNumber, "decimal_integer_literal") => {
                let value: i32 = str::from_utf8(text).ok()?.parse().ok()?;
                value.checked_add(1)?.to_string().into()
            }
            (Self::ChangeOperator, operator) => {
                let parent = node
                    .parent()
                    .filter(|it| it.kind() == "binary_expression")?;
                let joins_text = operator == "+" && source[parent.byte_range()].contains(&b'"');
                other_operator(operator).filter(|_| !joins_text)?.into()
            }
            (Self::ChangeString, "string_literal") if !text.starts_with(b"\"\"\"") => {
                [b"\"x", &text[1..]].concat()
            }
            // An empty block also stands where a statement is needed, as after a bare `if`.
            (Self::DeleteStatement, "expression_statement") => "{}".into(),
            (Self::ShiftLines, "class_declaration") => around("// One more line.\n", ""),
            (Self::RemoveAssertion, _) if is_assertion(node, source) => "{}".into(),
            (Self::WeakenAssertion, _) if is_assertion(node, source) => around(
                "try { ",
                &format!(" }} catch (AssertionError ignored{number}) {{}}"),
            ),
            (Self::DeleteTest, _) if is_test(node, source) => Vec::new(),
            (Self::DisableTest, _) if is_test(node, source) => {
                let is_jupiter = String::from_utf8_lossy(source).contains("org.junit.jupiter");
                match is_jupiter {
                    true => around("@org.junit.jupiter.api.Disabled ", ""),
                    false => around("@org.junit.Ignore ", ""),
                }
            }
            (Self::DuplicateTest, _) if is_test(node, source) => {
                let name_end = node.child_by_field_name("name")?.end_byte() - node.start_byte();
                let (head, tail) = text.split_at(name_end);
                [text, b"\n", head, format!("Again{number}").as_bytes(), tail].concat()
            }
            _ => return None,
        })
    }
}

/// A class with mutants of its own. It takes all up to the package from `neighbour`, since a build
/// may insist on a licence header.
pub fn class_beside(neighbour: &[u8], name: &str) -> Vec<u8> {
    let package_end = |node: Node| (node.kind() == "package_declaration").then(|| node.end_byte());
    let header_end = from_each_node(neighbour, package_end).pop().unwrap_or(0);
    let method = "  int twice(int value) {\n    return value * 2;\n  }\n";
    let class = format!("\n\nclass {name} {{\n{method}}}\n");
    [&neighbour[..header_end], class.as_bytes()].concat()
}

fn from_each_node<T>(source: &[u8], find: impl Fn(Node) -> Option<T>) -> Vec<T> {
    let mut parser = Parser::new();
    let java = tree_sitter_java_orchard::LANGUAGE.into();
    parser
        .set_language(&java)
        .expect("the grammar fits tree-sitter");
    let tree = parser
        .parse(source, None)
        .expect("nothing cancels the parser");
    let (mut pending, mut found) = (vec![tree.root_node()], Vec::new());
    while let Some(node) = pending.pop() {
        found.extend(find(node));
        let children: Vec<Node> = node.children(&mut node.walk()).collect();
        pending.extend(children.into_iter().rev());
    }
    found
}

fn other_operator(operator: &str) -> Option<&'static str> {
    const PAIRS: [(&str, &str); 6] = [
        ("+", "-"),
        ("*", "/"),
        ("<", "<="),
        (">", ">="),
        ("==", "!="),
        ("&&", "||"),
    ];
    let mut both_ways = PAIRS
        .into_iter()
        .flat_map(|(one, other)| [(one, other), (other, one)]);
    both_ways
        .find(|(from, _)| *from == operator)
        .map(|(_, to)| to)
}

fn is_assertion(node: Node, source: &[u8]) -> bool {
    let text = &source[node.byte_range()];
    node.kind() == "expression_statement"
        && (text.starts_with(b"assert") || text.starts_with(b"Assert"))
}

fn is_test(node: Node, source: &[u8]) -> bool {
    let Some(name) = node.child_by_field_name("name") else {
        return false;
    };
    let head = String::from_utf8_lossy(&source[node.start_byte()..name.start_byte()]);
    let is_marked = |word: &str| word == "@Test" || word == "@ParameterizedTest";
    node.kind() == "method_declaration" && head.split([' ', '\t', '\r', '\n', '(']).any(is_marked)
}
