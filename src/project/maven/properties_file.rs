//! Reads the format of `java.util.Properties`.

use std::collections::BTreeMap;

pub fn parse_properties(text: &str) -> BTreeMap<String, String> {
    let mut properties = BTreeMap::new();
    let mut lines = text.lines().map(str::trim_start);
    while let Some(first) = lines.next() {
        if first.is_empty() || first.starts_with(['#', '!']) {
            continue;
        }
        let mut line = first.to_string();
        while line.chars().rev().take_while(|&c| c == '\\').count() % 2 == 1 {
            line.pop();
            line.push_str(lines.next().unwrap_or_default());
        }
        let (key, rest) = line.split_at(end_of_key(&line));
        let rest = rest.trim_start();
        let value = rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start();
        properties.insert(unescape(key), unescape(value));
    }
    properties
}

fn end_of_key(line: &str) -> usize {
    let mut escaped = false;
    for (index, character) in line.char_indices() {
        if !escaped && matches!(character, '=' | ':' | ' ' | '\t') {
            return index;
        }
        escaped = !escaped && character == '\\';
    }
    line.len()
}

/// Works in UTF-16, since two escapes may make one character.
fn unescape(text: &str) -> String {
    let mut units = Vec::new();
    let mut characters = text.chars();
    while let Some(mut character) = characters.next() {
        if character == '\\' {
            character = match characters.next() {
                Some('t') => '\t',
                Some('n') => '\n',
                Some('r') => '\r',
                Some('f') => '\x0C',
                Some('u') => {
                    let digits: String = characters.by_ref().take(4).collect();
                    units.extend(u16::from_str_radix(&digits, 16));
                    continue;
                }
                Some(other) => other,
                None => break,
            };
        }
        units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16_lossy(&units)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separators_escapes_and_continued_lines_are_read_as_java_reads_them() {
        let text = "# note\r\n a = 1\r\nb:caf\\u00e9\nc two \\\n    lines\nd\\=e=C:\\\\x\nempty\n";
        let expected = [
            ("a", "1"),
            ("b", "café"),
            ("c", "two lines"),
            ("d=e", "C:\\x"),
            ("empty", ""),
        ];
        let expected = expected.map(|(key, value)| (key.to_string(), value.to_string()));
        assert_eq!(parse_properties(text), BTreeMap::from(expected));
    }
}
