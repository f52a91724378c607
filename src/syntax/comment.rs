//! Any text as Java line comments, which nothing in that text can end.

const START: &str = "// ";
const NARROWEST: usize = 40;

/// Each paragraph starts a line, and is wrapped to `width` columns.
pub fn comment(paragraphs: &[String], width: usize) -> String {
    let room = width.max(NARROWEST) - START.len();
    let mut lines: Vec<String> = Vec::new();
    for paragraph in paragraphs {
        let first = lines.len();
        let words = paragraph.split(|it: char| it.is_whitespace() || is_unprintable(it));
        for piece in words.flat_map(|word| pieces(word, room)) {
            match lines[first..].last_mut() {
                Some(line) if line.chars().count() + 1 + piece.chars().count() <= room => {
                    line.push(' ');
                    line.push_str(&piece);
                }
                _ => lines.push(piece),
            }
        }
    }
    lines.iter().flat_map(|line| [START, line, "\n"]).collect()
}

/// Also the characters that reorder a line, by which a comment could pose as code.
fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// javac reads `\u000a` as a line end even inside a comment, unless an odd number of backslashes
/// comes before it.
fn pieces(word: &str, room: usize) -> Vec<String> {
    let mut pieces: Vec<String> = Vec::new();
    for character in word.chars() {
        match pieces
            .last_mut()
            .filter(|it| it.chars().count() + 2 <= room)
        {
            Some(piece) => {
                let backslashes = piece.len() - piece.trim_end_matches('\\').len();
                if character == 'u' && backslashes % 2 == 1 {
                    piece.push('\\');
                }
                piece.push(character);
            }
            None => pieces.push(character.to_string()),
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn paragraphs_start_their_own_lines_and_wrap() {
        let paragraphs = ["From a.".to_owned(), "word ".repeat(9)];
        assert_eq!(
            comment(&paragraphs, 40),
            "// From a.\n// word word word word word word word\n// word word\n"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_text_leaves_its_comment(text in r"(\\|u|000a|\*/|\r|\n| |é|x){0,120}") {
            let written = comment(&[text], 40);
            prop_assert!(!written.contains('\r'));
            for line in written.lines() {
                prop_assert!(line.starts_with(START) && line.chars().count() <= 40, "{line}");
                prop_assert!(!line.replace(r"\\", "").contains(r"\u"), "{line}");
            }
        }
    }
}
