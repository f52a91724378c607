//! Finds the `// caseharden:ignore` comments of a Java or Kotlin file.
//!
//! Only strings, characters and comments are recognised, so a file need not parse.

use std::collections::BTreeMap;

pub const MARKER: &str = "caseharden:ignore";

/// What the scanner is inside of.
#[derive(Clone, Copy, PartialEq)]
enum Inside {
    /// Between these delimiters.
    Quotes(&'static str),
    BlockComment,
    /// The braces of a Kotlin string template, or others within those.
    Braces,
}

/// By the line that they silence, the texts that follow the marker. A comment that stands alone is
/// about the next line of code. Every line of `text` ends in LF.
pub fn directives(text: &str, is_kotlin: bool) -> BTreeMap<u32, Vec<&str>> {
    let (mut found, mut waiting, mut nesting) = (BTreeMap::new(), Vec::new(), Vec::new());
    for (number, line) in (1..).zip(text.lines()) {
        let (has_code, comment) = scan(line, &mut nesting, is_kotlin);
        waiting.extend(comment.and_then(after_marker));
        if has_code && !waiting.is_empty() {
            found.insert(number, std::mem::take(&mut waiting));
        } else if line.trim().is_empty() {
            waiting.clear();
        }
    }
    found
}

fn after_marker(comment: &str) -> Option<&str> {
    let rest = comment.trim_start().strip_prefix(MARKER)?;
    (!rest.starts_with(|next: char| next.is_alphanumeric() || next == '-')).then(|| rest.trim())
}

/// Whether the line has anything but comments, and the text of its line comment.
fn scan<'a>(line: &'a str, nesting: &mut Vec<Inside>, is_kotlin: bool) -> (bool, Option<&'a str>) {
    let (mut rest, mut has_code) = (line, false);
    while let Some(first) = rest.chars().next() {
        let inside = nesting.last().copied();
        let length = match inside {
            Some(Inside::BlockComment) => step_in_comment(rest, nesting, is_kotlin),
            Some(Inside::Quotes(closing)) => step_in_quotes(rest, closing, nesting, is_kotlin),
            _ if rest.starts_with("//") => return (has_code, Some(&rest[2..])),
            _ => step_in_code(rest, nesting),
        };
        let is_comment = [inside, nesting.last().copied()].contains(&Some(Inside::BlockComment));
        has_code |= !is_comment && !first.is_whitespace();
        rest = &rest[length.unwrap_or(first.len_utf8())..];
    }
    // Only triple quotes reach over the end of a line.
    nesting.pop_if(|inside| matches!(inside, Inside::Quotes(closing) if closing.len() == 1));
    (has_code, None)
}

/// Like the other steps, it gives the length of what it recognises at the start of `rest`.
fn step_in_code(rest: &str, nesting: &mut Vec<Inside>) -> Option<usize> {
    if rest.starts_with("/*") {
        nesting.push(Inside::BlockComment);
        return Some(2);
    }
    if rest.starts_with('}') {
        nesting.pop();
    } else if rest.starts_with('{') && !nesting.is_empty() {
        nesting.push(Inside::Braces);
    }
    let mut delimiters = ["\"\"\"", "\"", "'", "`"].into_iter();
    let opening = delimiters.find(|opening| rest.starts_with(opening))?;
    nesting.push(Inside::Quotes(opening));
    Some(opening.len())
}

fn step_in_comment(rest: &str, nesting: &mut Vec<Inside>, is_kotlin: bool) -> Option<usize> {
    if rest.starts_with("*/") {
        nesting.pop();
    } else if is_kotlin && rest.starts_with("/*") {
        nesting.push(Inside::BlockComment);
    } else {
        return None;
    }
    Some(2)
}

fn step_in_quotes(
    rest: &str,
    closing: &str,
    nesting: &mut Vec<Inside>,
    is_kotlin: bool,
) -> Option<usize> {
    let is_raw = is_kotlin && closing.len() > 1;
    if rest.starts_with(closing) {
        nesting.pop();
        // A raw string may end in quotes of its own.
        let quotes = rest.len() - rest.trim_start_matches('"').len();
        Some(if is_raw { quotes } else { closing.len() })
    } else if is_kotlin && closing.starts_with('"') && rest.starts_with("${") {
        nesting.push(Inside::Braces);
        Some(2)
    } else {
        let escaped = rest
            .strip_prefix('\\')
            .filter(|_| !is_raw)?
            .chars()
            .next()?;
        Some(1 + escaped.len_utf8())
    }
}
