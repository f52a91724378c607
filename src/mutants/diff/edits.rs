//! Writes a fault into the source of the operation that it changes.

use std::ops::Range;

use tree_sitter::Node;

use super::matching::symbol_of;
use super::notes::source_of;
use super::outline::{lines, operands, operator, operator_token};
use crate::bytecode::opcode::*;
use crate::mutants::body::Body;
use crate::mutants::fault::{Fault, Value};

type Replacement = (Range<usize>, String);

pub struct Edit {
    /// In the order of the text.
    pub replacements: Vec<Replacement>,
    /// What the edited text alone would not tell.
    pub remark: Option<&'static str>,
}

impl From<Vec<Replacement>> for Edit {
    fn from(mut replacements: Vec<Replacement>) -> Self {
        replacements.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        Self {
            replacements,
            remark: None,
        }
    }
}

pub fn write_in(fault: Fault, node: Node, text: &str, body: &Body, at: usize) -> Option<Edit> {
    Some(match fault {
        Fault::FixJump { is_taken } => {
            let value = jumps_on(node, body.opcode(at))? == is_taken;
            replace_result(node, Value::Boolean(value), text)
        }
        Fault::ShiftBoundary(_) => {
            vec![swap_token(node, &[("<", "<="), (">", ">=")], text)?].into()
        }
        Fault::NegateJump(_) => negate(node, text, body.compares_floats(at)).into(),
        // `~x` is compiled as `x ^ -1`, and `x & -1` is `x`.
        Fault::SwapOperator(_) | Fault::DropNegation if node.kind() == "unary_expression" => {
            vec![drop_prefix(node, text)?].into()
        }
        Fault::SwapOperator(opcode) => swap_operator(node, symbol_of(opcode)?, text)?.into(),
        Fault::ReverseIncrement { .. } => {
            vec![swap_token(node, &[("++", "--"), ("+=", "-=")], text)?].into()
        }
        Fault::DropNegation | Fault::SwapCases | Fault::ReplaceBody(_) => return None,
        Fault::SkipCall => skip_call(node, text)?,
        Fault::Return(value) => replace_result(node, value, text),
    })
}

/// The line on which a remark about the operation is best placed.
pub fn line_of_token(node: Node) -> u32 {
    let is_result = node
        .parent()
        .is_some_and(|parent| parent.kind() == "return_statement");
    let token = operator_token(node)
        .or(node.child_by_field_name("name"))
        .filter(|_| !is_result);
    *lines(token.unwrap_or(node)).start()
}

/// The value of the condition for which its jump is taken.
fn jumps_on(condition: Node, opcode: u8) -> Option<bool> {
    let tested = match opcode {
        IFEQ | IF_ICMPEQ | IF_ACMPEQ | IFNULL => "==",
        IFLT | IF_ICMPLT => "<",
        IFGE | IF_ICMPGE => ">=",
        IFGT | IF_ICMPGT => ">",
        IFLE | IF_ICMPLE => "<=",
        _ => "!=",
    };
    match operator(condition) {
        // The Eclipse compiler tests `a == true` as it would `a`.
        _ if matches!(opcode, IFEQ | IFNE)
            && condition.kind() == "binary_expression"
            && operands(condition).iter().any(|it| it.kind() == "true") =>
        {
            None
        }
        written @ ("==" | "!=" | "<" | ">=" | ">" | "<=") => Some(written == tested),
        _ => Some(opcode == IFNE),
    }
}

/// Each pair works both ways.
fn swap_token(node: Node, pairs: &[(&str, &str)], text: &str) -> Option<Replacement> {
    let mut both_ways = pairs
        .iter()
        .flat_map(|&(one, other)| [(one, other), (other, one)]);
    let (_, replacement) = both_ways.find(|(from, _)| *from == operator(node))?;
    Some(replace(
        operator_token(node)?.byte_range(),
        replacement,
        text,
    ))
}

/// Keeps the new text from fusing with its neighbours, as in `a--b` or `returnx`.
fn replace(bytes: Range<usize>, replacement: &str, text: &str) -> Replacement {
    let fuse = |left: Option<char>, right: Option<char>| match left.zip(right) {
        Some(('+', '+') | ('-', '-')) => " ",
        Some((left, right))
            if left.is_alphanumeric() && (right.is_alphanumeric() || "_$".contains(right)) =>
        {
            " "
        }
        _ => "",
    };
    let (before, after) = (
        text[..bytes.start].chars().next_back(),
        text[bytes.end..].chars().next(),
    );
    let gap_before = fuse(before, replacement.chars().next().or(after));
    let gap_after = fuse(replacement.chars().next_back(), after);
    (bytes, format!("{gap_before}{replacement}{gap_after}"))
}

fn drop_prefix(node: Node, text: &str) -> Option<Replacement> {
    Some(replace(operator_token(node)?.byte_range(), "", text))
}

fn surround(node: Node, opening: &str, closing: &str) -> Vec<Replacement> {
    let Range { start, end } = node.byte_range();
    vec![
        (start..start, opening.to_owned()),
        (end..end, closing.to_owned()),
    ]
}

fn negate(node: Node, text: &str, compares_floats: bool) -> Vec<Replacement> {
    // With NaN, `a < b` and `a >= b` are both false, so neither is the other's opposite.
    let opposites = [("==", "!="), ("<", ">="), (">", "<=")];
    if let Some(swapped) = swap_token(
        node,
        &opposites[..if compares_floats { 1 } else { 3 }],
        text,
    ) {
        return vec![swapped];
    }
    let mut ancestors = std::iter::successors(node.parent(), Node::parent);
    let negation = ancestors
        .find(|ancestor| ancestor.kind() != "parenthesized_expression")
        .filter(|user| operator(*user) == "!");
    if let Some(dropped) = negation.and_then(|negation| drop_prefix(negation, text)) {
        return vec![dropped];
    }
    match node.kind() {
        "identifier" | "field_access" | "array_access" | "method_invocation" => {
            vec![(node.start_byte()..node.start_byte(), "!".into())]
        }
        _ => surround(node, "!(", ")"),
    }
}

fn swap_operator(node: Node, symbol: &str, text: &str) -> Option<Vec<Replacement>> {
    let token = match node.kind() {
        "update_expression" => symbol.repeat(2),
        "assignment_expression" => format!("{symbol}="),
        _ => symbol.to_owned(),
    };
    let mut replacements = vec![replace(operator_token(node)?.byte_range(), &token, text)];
    // Only the bitwise operators change precedence when they are swapped: `&`, then `^`, then `|`.
    let binds = |other: &Node, symbols: [&str; 2]| {
        other.kind() == "binary_expression" && symbols.contains(&operator(*other))
    };
    let regrouped: Vec<_> = match token.as_str() {
        "&" => operands(node)
            .into_iter()
            .filter(|operand| binds(operand, ["^", "|"]))
            .collect(),
        "|" if binds(&node.parent()?, ["&", "^"]) => vec![node],
        _ => Vec::new(),
    };
    replacements.extend(
        regrouped
            .into_iter()
            .flat_map(|group| surround(group, "(", ")")),
    );
    Some(replacements)
}

fn skip_call(call: Node, text: &str) -> Option<Edit> {
    let parent = call.parent()?;
    let removed = if parent.kind() == "expression_statement" {
        parent
    } else {
        call
    };
    let is_in_list = matches!(
        removed.parent()?.kind(),
        "block" | "constructor_body" | "switch_block_statement_group"
    );
    let rest_of_line = text[removed.end_byte()..]
        .lines()
        .next()
        .unwrap_or_default()
        .trim();
    let (opening, closing) = match parent.kind() {
        "for_statement" => return None,
        _ if is_in_list && (rest_of_line.is_empty() || rest_of_line.starts_with("//")) => {
            ("// ", "")
        }
        _ if text[removed.byte_range()].contains("*/") => return None,
        _ if is_in_list => ("/* ", " */"),
        _ => ("{ /* ", " */ }"),
    };
    let evaluates_more = operands(call).into_iter().any(may_have_effects);
    Some(Edit {
        remark: evaluates_more.then_some("its operands are still evaluated"),
        ..surround(removed, opening, closing).into()
    })
}

fn replace_result(result: Node, value: Value, text: &str) -> Edit {
    Edit {
        replacements: vec![replace(result.byte_range(), source_of(value), text)],
        remark: may_have_effects(result).then_some("after evaluating the original"),
    }
}

fn may_have_effects(node: Node) -> bool {
    let mut pending = vec![node];
    while let Some(part) = pending.pop() {
        match part.kind() {
            "method_invocation"
            | "object_creation_expression"
            | "assignment_expression"
            | "update_expression" => return true,
            "lambda_expression" => {}
            _ => pending.extend(operands(part)),
        }
    }
    false
}
