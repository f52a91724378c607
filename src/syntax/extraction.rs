//! Moves statements of a main source into methods of their own. Other lines stay byte for byte.

use serde::Deserialize;

use super::Source;

/// As the compiler worker plans it. Lines are counted from 1, and new ones have no indentation.
#[derive(Clone, Deserialize)]
pub struct Extraction {
    pub name: String,
    /// The lines that move.
    pub first_line: usize,
    pub last_line: usize,
    /// The old method's first statement, and its closing brace.
    body_line: usize,
    after_line: usize,
    brace_on_own_line: bool,
    /// What takes their place.
    call: Vec<String>,
    heading: String,
    /// What the new method has before and after them.
    opening: Vec<String>,
    closing: Vec<String>,
}

impl Source {
    /// Whether its lines are the same to javac and to a patch.
    pub fn has_plain_lines(&self) -> bool {
        let mut pairs = self.bytes.windows(2);
        self.charset.has_byte_lines() && !pairs.any(|it| it[0] == b'\r' && it[1] != b'\n')
    }

    /// The file's bytes. It must have plain lines, and no two extractions may share a line.
    pub fn with_extractions(&self, extractions: &[&Extraction]) -> Vec<u8> {
        let lines = Vec::from_iter(self.bytes.split_inclusive(|it| *it == b'\n'));
        let written = |margin: &[u8], texts: &[String]| {
            let ended = texts
                .iter()
                .map(|it| self.charset.encode(&format!("{it}{}", self.line_end())));
            Vec::from_iter(ended.flat_map(|it| [margin, &it].concat()))
        };
        let mut bytes = Vec::new();
        for (number, line) in (1..).zip(&lines) {
            match extractions
                .iter()
                .find(|it| (it.first_line..=it.last_line).contains(&number))
            {
                Some(it) if it.first_line == number => {
                    bytes.extend(written(margin(line), &it.call))
                }
                Some(_) => {}
                None => bytes.extend(*line),
            }
            for it in extractions.iter().filter(|it| it.after_line == number) {
                let (outer, inner) = (margin(line), margin(lines[it.body_line - 1]));
                let heading = match it.brace_on_own_line {
                    true => vec![it.heading.clone(), "{".to_owned()],
                    false => vec![format!("{} {{", it.heading)],
                };
                bytes.extend(self.line_end().bytes());
                bytes.extend(written(outer, &heading));
                bytes.extend(written(inner, &it.opening));
                bytes.extend(shifted(&lines[it.first_line - 1..it.last_line], inner));
                bytes.extend(written(inner, &it.closing));
                bytes.extend(written(outer, &["}".to_owned()]));
            }
        }
        bytes
    }
}

fn margin(line: &[u8]) -> &[u8] {
    &line[..line
        .iter()
        .take_while(|it| matches!(it, b' ' | b'\t'))
        .count()]
}

/// All of them move alike or none does, since a text block's value depends on that.
fn shifted(lines: &[&[u8]], new_margin: &[u8]) -> Vec<u8> {
    let moved = lines.iter().map(|line| match line.trim_ascii().is_empty() {
        true => Some(line.to_vec()),
        false => Some([new_margin, line.strip_prefix(margin(lines[0]))?].concat()),
    });
    moved
        .collect::<Option<Vec<_>>>()
        .map_or_else(|| lines.concat(), |it| it.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_tabs_and_the_encoding_are_kept() {
        let latin_1 = |text: &str| {
            encoding_rs::mem::encode_latin1_lossy(&text.replace('\n', "\r\n")).to_vec()
        };
        let before = "class A {\n\tvoid a(int é) {\n\t\tif (x()) {\n\t\t\ty(é);\n\n\t\t\tz();\n\t\t}\n\t}\n}";
        let after = "class A {\n\tvoid a(int é) {\n\t\tif (x()) {\n\t\t\tb(é);\n\t\t}\n\t}\n\n\
                     \tvoid b(int é) {\n\t\ty(é);\n\n\t\tz();\n\t}\n}";
        let extraction = Extraction {
            name: "b".to_owned(),
            first_line: 4,
            last_line: 6,
            body_line: 3,
            after_line: 8,
            brace_on_own_line: false,
            call: vec!["b(é);".to_owned()],
            heading: "void b(int é)".to_owned(),
            opening: Vec::new(),
            closing: Vec::new(),
        };
        let source = Source::parse(latin_1(before), "ISO-8859-1").unwrap();
        assert!(source.has_plain_lines());
        assert_eq!(source.with_extractions(&[&extraction]), latin_1(after));
        assert!(!Source::of_text("class A {\r}\r").unwrap().has_plain_lines());
    }
}
