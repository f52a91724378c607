//! Unicode escapes. Java replaces them before it reads anything else, and our parser knows them only
//! inside literals.

/// What a character stands in.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Code,
    /// With the place in the result at which it starts.
    LineComment(usize),
    BlockComment,
    /// With what ends it.
    Literal(&'static str),
}

/// The same program on the same lines, with escapes left only inside literals and comments, where
/// they are the author's spelling of a value.
pub(super) fn resolved(text: String) -> String {
    if !text.contains("\\u") {
        return text;
    }
    let letters = letters(&text);
    let (mut result, mut within, mut at) = (String::new(), Within::Code, 0);
    while let Some(&(letter, spelling)) = letters.get(at) {
        let comes = |wanted: &str| {
            let next = letters[at..].iter().take(wanted.len());
            next.map(|(letter, _)| *letter).eq(wanted.chars())
        };
        let is_line_end = matches!(letter, '\n' | '\r');
        let is_escaped = spelling.starts_with("\\u");
        let (delimiter, next) = match within {
            Within::Code if comes("//") => ("//", Within::LineComment(result.len())),
            Within::Code if comes("/*") => ("/*", Within::BlockComment),
            Within::Code => match ["\"\"\"", "\"", "'"].into_iter().find(|it| comes(it)) {
                Some(quote) => (quote, Within::Literal(quote)),
                None => ("", within),
            },
            Within::LineComment(start) if is_line_end => {
                // Code follows on the same line, so the comment has to go.
                result.truncate(if is_escaped { start } else { result.len() });
                ("", Within::Code)
            }
            Within::BlockComment if comes("*/") => ("*/", Within::Code),
            Within::Literal(quote) if comes(quote) => (quote, Within::Code),
            Within::Literal(_) if letter == '\\' => {
                let escaped = letters.get(at + 1).map(|(letter, _)| *letter);
                result.extend([letter].into_iter().chain(escaped.filter(|it| *it != '\n')));
                at += 1 + usize::from(escaped != Some('\n'));
                continue;
            }
            _ => ("", within),
        };
        match next {
            _ if !delimiter.is_empty() => result.push_str(delimiter),
            Within::Code if is_escaped && is_line_end => result.push(' '),
            Within::Code => result.push(letter),
            _ => result.push_str(spelling),
        }
        at += delimiter.len().max(1);
        within = next;
    }
    result
}

/// Each character as Java reads it, and as the text spells it.
fn letters(text: &str) -> Vec<(char, &str)> {
    let (mut letters, mut rest) = (Vec::new(), text);
    let mut follows_a_backslash = false;
    while let Some(first) = rest.chars().next() {
        let escaped = escape(rest).filter(|_| !follows_a_backslash);
        follows_a_backslash = first == '\\' && escaped.is_none() && !follows_a_backslash;
        let (letter, after) = escaped.unwrap_or((first, &rest[first.len_utf8()..]));
        letters.push((letter, &rest[..rest.len() - after.len()]));
        rest = after;
    }
    letters
}

/// The character that a text starts with as an escape, or a pair of them, and the rest of the text.
fn escape(text: &str) -> Option<(char, &str)> {
    let (first, rest) = code_unit(text)?;
    if let Some(letter) = char::from_u32(first.into()) {
        return Some((letter, rest));
    }
    let paired = code_unit(rest)
        .and_then(|(second, rest)| Some((char::decode_utf16([first, second]).next()?.ok()?, rest)));
    // Half a pair can only stand in a literal or a comment, where its spelling stays.
    paired.or(Some((char::REPLACEMENT_CHARACTER, rest)))
}

fn code_unit(text: &str) -> Option<(u16, &str)> {
    let after_prefix = text.strip_prefix("\\u")?.trim_start_matches('u');
    let (digits, rest) = after_prefix.split_at_checked(4)?;
    let unit = u16::from_str_radix(digits, 16).ok()?;
    (!digits.starts_with('+')).then_some((unit, rest))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn code_is_spelt_out_and_literals_and_comments_are_not() {
        for (text, expected) in [
            (r"void caf\u00e9() \uu007b", "void café() {"),
            (r"int \ud835\udc65;", "int 𝑥;"),
            (r"x(\u0022a\u005c\u0022\u0022);", r#"x("a\"");"#),
            (r"a; // gone \u000a b;", "a;   b;"),
            (r"/* \u00e9 \u002a/ \u0061", r"/* \u00e9 */ a"),
        ] {
            assert_eq!(resolved(text.to_owned()), expected);
        }
        for text in [
            r#"x("\u00e9 \ud800 \\u0022", '\u0000', '"'); // \u00e9"#,
            "\"\"\"\n \"\\u00e9\" \\\n\"\"\"",
            r"// C:\users",
        ] {
            assert_eq!(resolved(text.to_owned()), text);
        }
    }

    const PIECES: [&str; 14] = [
        "\n", "\r\n", "\\", "u", "\\u000a", "\\u005c", "\\ud835", "\"", "'", "//", "/*", "*/", "é",
        "0022",
    ];

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_line_is_gained_or_lost(
            pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..16),
        ) {
            let text = pieces.concat();
            prop_assert_eq!(resolved(text.clone()).matches('\n').count(), text.matches('\n').count());
        }
    }
}
