//! Lists the operations of a Java file that may become mutated instructions, method by method and
//! in the order in which javac emits them.
//!
//! Without types, the list can only be too long: a `+` may join strings, and an expression over
//! constants is folded away.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use tree_sitter::Node;

/// Deeper syntax trees are not outlined, which bounds the recursion.
const MAX_DEPTH: usize = 500;

/// Counted from 1.
pub type Lines = RangeInclusive<u32>;

pub struct Outline {
    pub scopes: Vec<Scope>,
}

/// Source that is compiled into one method. All constructors and initialisers of a class share one.
pub struct Scope {
    pub owner: Owner,
    pub lines: Lines,
    pub parameters: Vec<String>,
    pub called: BTreeSet<String>,
    pub operations: Vec<Operation>,
}

#[derive(PartialEq)]
pub enum Owner {
    Method(String),
    Lambda,
    Constructors,
}

pub struct Operation {
    pub kind: Kind,
    /// The node that an edit starts from.
    pub bytes: Range<usize>,
    /// The lines of the statement around it, less any nested statements. A compiler may give the
    /// instruction any of them.
    pub statement: Lines,
    pub is_in_finally: bool,
}

#[derive(PartialEq)]
pub enum Kind {
    Comparison(&'static str),
    /// A boolean that is branched on as it is.
    Test,
    /// A binary operator, also for its compound assignment, `++` and `--`.
    Arithmetic {
        symbol: &'static str,
        assigns_to: Option<String>,
    },
    Negation,
    /// A call whose result, if it has one, is not used.
    Call(String),
    /// The node is the returned expression.
    Return,
    /// The test and the step that the compiler adds to a for-each loop.
    HiddenTest,
    HiddenStep,
}

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
const ARITHMETIC: [&str; 11] = ["+", "-", "*", "/", "%", "<<", ">>", ">>>", "&", "|", "^"];

/// What surrounds a node.
#[derive(Clone)]
struct Place {
    scope: usize,
    statement: Lines,
    is_in_finally: bool,
    depth: usize,
}

struct Walker<'a> {
    text: &'a str,
    scopes: Vec<Scope>,
    is_too_deep: bool,
}

impl Outline {
    pub fn of(root: Node, text: &str) -> Option<Self> {
        let mut walker = Walker {
            text,
            scopes: Vec::new(),
            is_too_deep: false,
        };
        let outside = Place {
            scope: 0,
            statement: lines(root),
            is_in_finally: false,
            depth: 0,
        };
        let place = walker.open_scope(root, Owner::Constructors, &outside);
        walker.walk(root, &place, false);
        (!walker.is_too_deep).then_some(Self {
            scopes: walker.scopes,
        })
    }
}

impl Walker<'_> {
    /// `is_branched_on` tells a condition from a value.
    fn walk(&mut self, node: Node, outer: &Place, is_branched_on: bool) {
        if outer.depth > MAX_DEPTH {
            self.is_too_deep = true;
            return;
        }
        let statement = own_lines(node).unwrap_or(outer.statement.clone());
        let is_in_finally = outer.is_in_finally || node.kind() == "finally_clause";
        let place = &Place {
            statement,
            is_in_finally,
            depth: outer.depth + 1,
            ..*outer
        };
        let operator = operator(node);
        match node.kind() {
            "parenthesized_expression" => self.walk_children(node, place, is_branched_on),
            "binary_expression" | "unary_expression" if matches!(operator, "&&" | "||" | "!") => {
                self.walk_children(node, place, true)
            }
            "binary_expression" if COMPARISONS.contains(&operator) => {
                self.walk_children(node, place, false);
                self.add(Kind::Comparison(known(&COMPARISONS, operator)), node, place);
            }
            "ternary_expression" => {
                self.walk_field(node, "condition", place, true);
                self.walk_field(node, "consequence", place, is_branched_on);
                self.walk_field(node, "alternative", place, is_branched_on);
            }
            "true" | "false" | "line_comment" | "block_comment" | "modifiers" => {}
            _ => {
                self.walk_construct(node, place);
                let binds_pattern = node.kind() == "instanceof_expression"
                    && node.child_by_field_name("name").is_some();
                if is_branched_on || binds_pattern {
                    self.add(Kind::Test, node, place);
                }
            }
        }
    }

    fn walk_construct(&mut self, node: Node, place: &Place) {
        match node.kind() {
            "class_body" | "enum_body" | "interface_body" => {
                let place = self.open_scope(node, Owner::Constructors, place);
                self.walk_children(node, &place, false);
            }
            "method_declaration" => {
                let place =
                    self.open_scope(node, Owner::Method(self.field_text(node, "name")), place);
                self.walk_field(node, "body", &place, false);
            }
            "lambda_expression" => self.walk_lambda(node, place),
            "if_statement" | "while_statement" | "do_statement" | "for_statement" => {
                let in_order: &[&str] = match node.kind() {
                    "do_statement" => &["body", "condition"],
                    _ => &[
                        "init",
                        "condition",
                        "consequence",
                        "alternative",
                        "body",
                        "update",
                    ],
                };
                for field in in_order {
                    self.walk_field(node, field, place, *field == "condition");
                }
            }
            "enhanced_for_statement" => {
                self.walk_field(node, "value", place, false);
                self.add(Kind::HiddenTest, node, place);
                self.walk_field(node, "body", place, false);
                self.add(Kind::HiddenStep, node, place);
            }
            "guard" => self.walk_children(node, place, true),
            _ => {
                self.walk_children(node, place, false);
                self.add_own_operation(node, place);
            }
        }
    }

    fn walk_lambda(&mut self, node: Node, outer: &Place) {
        let place = self.open_scope(node, Owner::Lambda, outer);
        self.walk_field(node, "body", &place, false);
        if let Some(result) = node
            .child_by_field_name("body")
            .filter(|body| body.kind() != "block")
        {
            self.add(Kind::Return, result, &place);
        }
    }

    fn add_own_operation(&mut self, node: Node, place: &Place) {
        let operator = operator(node);
        let kind = match node.kind() {
            "return_statement" => {
                if let Some(result) = operands(node).first() {
                    self.add(Kind::Return, *result, place);
                }
                return;
            }
            "method_invocation" => {
                let name = self.field_text(node, "name");
                self.scopes[place.scope].called.insert(name.clone());
                let users = ["expression_statement", "lambda_expression", "for_statement"];
                if !node
                    .parent()
                    .is_some_and(|parent| users.contains(&parent.kind()))
                {
                    return;
                }
                Kind::Call(name)
            }
            "binary_expression" | "unary_expression" if is_folded(node) || joins_strings(node) => {
                return;
            }
            "binary_expression" => Kind::Arithmetic {
                symbol: known(&ARITHMETIC, operator),
                assigns_to: None,
            },
            "unary_expression" if operator == "-" => Kind::Negation,
            "unary_expression" if operator == "~" => Kind::Arithmetic {
                symbol: "^",
                assigns_to: None,
            },
            "assignment_expression" | "update_expression" if operator != "=" => Kind::Arithmetic {
                symbol: known(&ARITHMETIC, &operator[..operator.len().saturating_sub(1)]),
                assigns_to: operands(node)
                    .first()
                    .map(|target| self.text[target.byte_range()].to_owned()),
            },
            _ => return,
        };
        self.add(kind, node, place);
    }

    fn walk_children(&mut self, node: Node, place: &Place, is_branched_on: bool) {
        for child in operands(node) {
            self.walk(child, place, is_branched_on);
        }
    }

    fn walk_field(&mut self, node: Node, field: &str, place: &Place, is_branched_on: bool) {
        for child in node
            .children_by_field_name(field, &mut node.walk())
            .filter(Node::is_named)
        {
            self.walk(child, place, is_branched_on);
        }
    }

    fn open_scope(&mut self, node: Node, owner: Owner, outer: &Place) -> Place {
        let parameters = match node.child_by_field_name("parameters") {
            Some(single) if single.kind() == "identifier" => vec![single],
            Some(list) => operands(list)
                .into_iter()
                .map(|one| one.child_by_field_name("name").unwrap_or(one))
                .collect(),
            None => Vec::new(),
        };
        let names = parameters.iter().filter(|name| name.kind() == "identifier");
        self.scopes.push(Scope {
            owner,
            lines: lines(node),
            parameters: names
                .map(|name| self.text[name.byte_range()].to_owned())
                .collect(),
            called: BTreeSet::new(),
            operations: Vec::new(),
        });
        Place {
            scope: self.scopes.len() - 1,
            statement: lines(node),
            is_in_finally: false,
            depth: outer.depth,
        }
    }

    fn add(&mut self, kind: Kind, node: Node, place: &Place) {
        self.scopes[place.scope].operations.push(Operation {
            kind,
            bytes: node.byte_range(),
            statement: place.statement.clone(),
            is_in_finally: place.is_in_finally,
        });
    }

    fn field_text(&self, node: Node, field: &str) -> String {
        node.child_by_field_name(field)
            .map_or("", |child| &self.text[child.byte_range()])
            .to_owned()
    }
}

/// For a statement or a declaration, its lines less those of its body.
fn own_lines(node: Node) -> Option<Lines> {
    let kind = node.kind();
    if kind == "do_statement" {
        return node.child_by_field_name("condition").map(lines);
    }
    let is_statement = kind.ends_with("_statement")
        || kind.ends_with("_declaration")
        || matches!(kind, "explicit_constructor_invocation" | "switch_label")
        || (kind == "switch_expression"
            && node.parent().is_some_and(|parent| parent.kind() == "block"));
    if !is_statement {
        return None;
    }
    let body = node
        .child_by_field_name("consequence")
        .or(node.child_by_field_name("body"));
    let last = body.and_then(|body| body.prev_sibling()).unwrap_or(node);
    Some(*lines(node).start()..=*lines(last).end())
}

pub fn lines(node: Node) -> Lines {
    node.start_position().row as u32 + 1..=node.end_position().row as u32 + 1
}

/// A node's named children, without comments.
pub fn operands(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk())
        .filter(|child| !child.is_extra())
        .collect()
}

pub fn operator_token(node: Node) -> Option<Node> {
    match node.kind() {
        "update_expression" => node
            .children(&mut node.walk())
            .find(|child| !child.is_named()),
        _ => node.child_by_field_name("operator"),
    }
}

/// Empty for a node that has none.
pub fn operator<'a>(node: Node<'a>) -> &'a str {
    operator_token(node).map_or("", |token| token.kind())
}

fn known(symbols: &[&'static str], symbol: &str) -> &'static str {
    symbols
        .iter()
        .find(|known| **known == symbol)
        .unwrap_or(&"")
}

/// Whether the expression is made of literals alone.
fn is_folded(node: Node) -> bool {
    let mut pending = vec![node];
    while let Some(part) = pending.pop() {
        match part.kind() {
            "binary_expression" | "unary_expression" | "parenthesized_expression" => {
                pending.extend(operands(part))
            }
            kind if kind.ends_with("_literal") => {}
            _ => return false,
        }
    }
    true
}

/// Whether a string literal shows that this `+` is no addition.
fn joins_strings(node: Node) -> bool {
    let mut pending = vec![node];
    while let Some(part) = pending.pop() {
        match part.kind() {
            "string_literal" => return true,
            "binary_expression" if operator(part) == "+" => pending.extend(operands(part)),
            _ => {}
        }
    }
    false
}
