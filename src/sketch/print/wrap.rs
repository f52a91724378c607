//! Breaks a line that is wider than the house allows, at its outermost seams.

use crate::syntax::HouseStyle;

const TAB_WIDTH: usize = 4;

fn width(text: &str) -> usize {
    text.chars()
        .map(|it| if it == '\t' { TAB_WIDTH } else { 1 })
        .sum()
}

/// The line in pieces, each but the first indented as a continuation. It will stand `nesting`
/// levels deep.
pub fn wrapped(line: &str, nesting: usize, style: &HouseStyle) -> impl Iterator<Item = String> {
    let room = style
        .line_width
        .saturating_sub(nesting * width(&style.indent));
    let margin = &line[..line.len() - line.trim_start().len()];
    let continued = format!("{margin}{}", style.continuation);
    let seams = seams(line);
    let mut pieces = Vec::new();
    let (mut start, mut prefix) = (0, "");
    while width(prefix) + width(&line[start..]) > room {
        let ahead = || seams.iter().filter(|(at, _)| *at > start);
        let fitting =
            ahead().filter(|(at, _)| width(prefix) + width(line[start..*at].trim_end()) <= room);
        // A seam after which the rest fits is best, then the outermost, then the latest.
        let rank = |(at, depth): &&(usize, usize)| {
            (
                width(&continued) + width(&line[*at..]) > room,
                *depth,
                usize::MAX - at,
            )
        };
        let Some((at, _)) = fitting.min_by_key(rank).or_else(|| ahead().next()) else {
            break;
        };
        pieces.push(format!("{prefix}{}", line[start..*at].trim_end()));
        (start, prefix) = (*at, &continued);
    }
    pieces.push(format!("{prefix}{}", &line[start..]));
    pieces.into_iter()
}

/// Where a new line could begin, and how deep in the statement that is. Never in a literal or a comment.
fn seams(line: &str) -> Vec<(usize, usize)> {
    let bytes = line.as_bytes();
    let mut seams = Vec::new();
    let (mut depth, mut quote, mut at) = (0_usize, None, 0);
    while at < bytes.len() {
        let rest = &bytes[at..];
        match (quote, bytes[at]) {
            (Some(_), b'\\') => at += 1,
            (Some(open), byte) if byte == open => quote = None,
            (Some(_), _) => {}
            (None, byte @ (b'"' | b'\'')) => quote = Some(byte),
            (None, b'/') if rest.starts_with(b"//") => break,
            (None, b'(' | b'{' | b'<') => depth += 2,
            (None, b'-') if rest.starts_with(b"-> ") => at += 1,
            (None, b')' | b'}' | b'>') => {
                depth = depth.saturating_sub(2);
                seams.extend(rest.starts_with(b").").then_some((at + 1, depth + 1)));
            }
            (None, b',') if rest.starts_with(b", ") => seams.push((at + 2, depth)),
            (None, b' ') if rest.starts_with(b" = ") => seams.push((at + 3, depth + 3)),
            _ => {}
        }
        at += 1;
    }
    seams
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Naming;

    fn wrap(line: &str, line_width: usize) -> Vec<String> {
        let style = HouseStyle {
            indent: "  ".to_owned(),
            continuation: "    ".to_owned(),
            brace_on_own_line: false,
            test_modifiers: String::new(),
            final_locals: false,
            var_locals: false,
            blank_lines: false,
            spaced_braces: false,
            naming: Naming::default(),
            line_width,
            test_names: Vec::new(),
        };
        wrapped(line, 2, &style).collect()
    }

    #[test]
    fn the_outermost_comma_is_taken() {
        let line = "assertEquals(sum(1, 2), total(3, 4));";
        assert_eq!(wrap(line, 80), [line]);
        assert_eq!(
            wrap(line, 38),
            ["assertEquals(sum(1, 2),", "    total(3, 4));"]
        );
    }

    #[test]
    fn a_literal_is_never_broken() {
        assert_eq!(
            wrap(r#"say("a, \", b = (c).d");"#, 10),
            [r#"say("a, \", b = (c).d");"#]
        );
    }
}
