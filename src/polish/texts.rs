//! What makes a text look whole or damaged, whatever language it is in.

const PAIRS: [(char, char); 4] = [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')];

pub fn is_unprintable(letter: char) -> bool {
    !(' '..='~').contains(&letter) && !['\n', '\t', '\r'].contains(&letter)
}

/// Its runs of letters and digits.
pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_alphanumeric());
    words.filter(|it| !it.is_empty())
}

/// Counts unmatched brackets, quotes and tags, pairs with nothing between them, and separators
/// with nothing to separate.
pub fn untidiness(text: &str) -> usize {
    let mut open = Vec::new();
    let mut unmatched = 0;
    for letter in text.chars() {
        if PAIRS.iter().any(|(opening, _)| *opening == letter) {
            open.push(letter);
        } else if let Some((opening, _)) = PAIRS.iter().find(|(_, closing)| *closing == letter) {
            unmatched += usize::from(open.pop_if(|it| it == opening).is_none());
        }
    }
    let dense: String = text.chars().filter(|it| !it.is_whitespace()).collect();
    let hollow = [
        "''", "<>", "</>", ",,", ",]", ",}", "[,", "{,", ":,", ":}", "{:", "{{", "\"{", "\"[",
        "=>", "\"\":", "\"\"\"",
    ];
    let quoted = text.split('"').skip(1).step_by(2);
    let swallowed = quoted
        .filter(|it| it.contains(['{', '}', '[', ']', ',', ':']))
        .count();
    let dangling = usize::from(dense.starts_with(',')) + usize::from(dense.ends_with(','));
    open.len()
        + unmatched
        + unmatched_tags(text)
        + text.matches('"').count() % 2
        + swallowed
        + dangling
        + hollow
            .iter()
            .map(|it| dense.matches(it).count())
            .sum::<usize>()
}

/// In a text in brackets, the words that stand without quotes, which only a lenient parser takes.
pub fn bare_words(text: &str) -> usize {
    let unquoted = text.split('"').step_by(2).flat_map(words_of);
    let is_bare = |it: &&str| {
        it.trim_end_matches(['e', 'E']).parse::<f64>().is_err()
            && !["true", "false", "null"].contains(it)
    };
    usize::from(text.starts_with(['[', '{'])) * unquoted.filter(is_bare).count()
}

/// Also counts what is neither a tag, a comment nor a declaration, though it stands in angle brackets.
fn unmatched_tags(text: &str) -> usize {
    let (mut open, mut unmatched) = (Vec::new(), 0);
    for (tag, _) in text.split('<').skip(1).filter_map(|it| it.split_once('>')) {
        let name = tag
            .trim_start_matches('/')
            .split([' ', '/'])
            .next()
            .unwrap_or_default();
        let is_enclosed = |start: &str, end: &str| {
            tag.strip_prefix(start)
                .is_some_and(|it| it.len() > end.len() && it.ends_with(end))
        };
        let is_declaration = tag
            .strip_prefix('!')
            .is_some_and(|it| it.starts_with(char::is_uppercase) && it.contains(' '));
        match name.starts_with(char::is_alphabetic) {
            true if tag.starts_with('/') => {
                unmatched += usize::from(open.pop_if(|it| *it == name).is_none())
            }
            true => open.extend((!tag.ends_with('/')).then_some(name)),
            false
                if is_declaration
                    || is_enclosed("?", "?")
                    || is_enclosed("!--", "--")
                    || is_enclosed("![", "]]") => {}
            false => unmatched += 1,
        }
    }
    open.len() + unmatched
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_texts_are_tidy_and_cut_ones_are_not() {
        let whole = [
            "a-b",
            r#"{"a":[1,""]}"#,
            "<?x y?><a b='c'><!-- d --><e/></a>",
            "f(g)",
        ];
        assert_eq!(whole.map(untidiness), [0; 4]);
        let cut = [r#"{"a":}"#, "<a></b>", "<a><!-></a>", "[1,,2]", "f(g"];
        assert!(cut.iter().all(|it| untidiness(it) > 0));
        assert_eq!(
            [r#"{"a":[true,1e3]}"#, "[a,\"b\",c]", "a b", "[1a]"].map(bare_words),
            [0, 2, 0, 1]
        );
    }
}
