//! Java or Kotlin as a row of tokens. Any text has one, also if it is cut off or makes no sense.

use std::ops::Range;

use super::Language;

const MODIFIERS: &str = "public protected private abstract final sealed";
const JAVA_MODIFIERS: &str = "static default synchronized native strictfp transient volatile";
const KOTLIN_MODIFIERS: &str = "internal open override lateinit const inner data enum annotation \
    value companion suspend inline infix operator tailrec external expect actual";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A name, a keyword or the digits of a number.
    Word,
    /// A whole string with its templates, or a character.
    Literal,
    Comment,
    /// Any other single character.
    Mark,
    /// A literal or a comment that does not end.
    Unclosed,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
    pub row: usize,
    pub last_row: usize,
}

pub(super) struct Tokens<'text> {
    pub text: &'text str,
    pub language: Language,
    pub code: Vec<Token>,
    pub comments: Vec<Token>,
}

impl<'text> Tokens<'text> {
    pub fn of(text: &'text str, language: Language) -> Self {
        let (mut code, mut comments) = (Vec::new(), Vec::new());
        let (mut at, mut row) = (0, 0);
        while let Some(first) = text[at..].chars().next() {
            if first.is_whitespace() || first == '\u{feff}' {
                row += usize::from(first == '\n');
                at += first.len_utf8();
                continue;
            }
            let (kind, length) = next(&text[at..], first, language);
            let span = at..at + length;
            let last_row = row + text[span.clone()].matches('\n').count();
            let list = match kind {
                Kind::Comment => &mut comments,
                _ => &mut code,
            };
            list.push(Token {
                kind,
                span,
                row,
                last_row,
            });
            (at, row) = (at + length, last_row);
        }
        Self {
            text,
            language,
            code,
            comments,
        }
    }

    /// Empty past the end.
    pub fn word(&self, at: usize) -> &'text str {
        let token = self.code.get(at);
        token.map_or("", |it| &self.text[it.span.clone()])
    }

    pub fn word_before(&self, at: usize) -> &'text str {
        at.checked_sub(1).map_or("", |at| self.word(at))
    }

    /// Without backticks.
    pub fn name(&self, at: usize) -> &'text str {
        self.word(at).trim_matches('`')
    }

    pub fn is(&self, at: usize, kind: Kind) -> bool {
        self.code.get(at).is_some_and(|it| it.kind == kind)
    }

    pub fn is_first_in_row(&self, at: usize) -> bool {
        at == 0 || self.code[at - 1].last_row < self.code[at].row
    }

    /// The spaces and tabs that begin the line on which a token starts.
    pub fn indentation(&self, at: usize) -> &'text str {
        let start = self.code.get(at).map_or(0, |it| it.span.start);
        let before = &self.text[..start];
        leading_space(&before[before.rfind('\n').map_or(0, |it| it + 1)..])
    }

    /// The position after the bracket that closes the one at `open`.
    pub fn after_group(&self, open: usize) -> Option<usize> {
        let mut depth = 0;
        for at in open..self.code.len() {
            match self.word(at) {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" if depth <= 1 => return Some(at + 1),
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
        }
        None
    }

    /// The position of the simple name of the annotation that starts at `at`.
    pub fn annotation(&self, at: usize) -> Option<usize> {
        let mut name = at + 1;
        if self.word(at) != "@" || !self.is(name, Kind::Word) || self.word(name) == "interface" {
            return None;
        }
        while matches!(self.word(name + 1), "." | ":") && self.is(name + 2, Kind::Word) {
            name += 2;
        }
        Some(name)
    }

    /// Kotlin's `@[Test Timeout(1)]`.
    pub fn starts_annotations(&self, at: usize) -> bool {
        self.word(at) == "@" && self.word(at + 1) == "["
    }

    /// The first position from `at` on that holds neither an annotation nor a modifier.
    pub fn after_modifiers(&self, mut at: usize) -> usize {
        let own = match self.language {
            Language::Java => JAVA_MODIFIERS,
            Language::Kotlin => KOTLIN_MODIFIERS,
        };
        loop {
            let mut modifiers = MODIFIERS.split(' ').chain(own.split(' '));
            at = match self.annotation(at) {
                Some(name) if self.word(name + 1) == "(" => match self.after_group(name + 1) {
                    Some(after) => after,
                    None => return name + 1,
                },
                Some(name) => name + 1,
                None if self.starts_annotations(at) => match self.after_group(at + 1) {
                    Some(after) => after,
                    None => return at + 1,
                },
                None if modifiers.any(|it| it == self.word(at)) => at + 1,
                None => return at,
            };
        }
    }
}

pub(super) fn leading_space(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub(super) fn is_in_a_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// The kind and the length of the token that `text` starts with.
fn next(text: &str, first: char, language: Language) -> (Kind, usize) {
    let line = || text.find(['\r', '\n']).unwrap_or(text.len());
    let closed = |kind, length: Option<usize>| length.map(|length| (kind, length));
    let token = match first {
        '/' if text.starts_with("//") => Some((Kind::Comment, line())),
        '/' if text.starts_with("/*") => closed(Kind::Comment, block_comment(text, language)),
        '"' | '\'' => closed(Kind::Literal, literal(text.as_bytes(), language)),
        '`' if language == Language::Kotlin => {
            let end = text[1..line()].find('`');
            closed(Kind::Word, end.map(|end| end + 2))
        }
        _ if is_in_a_word(first) => {
            let end = text.find(|it| !is_in_a_word(it));
            Some((Kind::Word, end.unwrap_or(text.len())))
        }
        _ => Some((Kind::Mark, first.len_utf8())),
    };
    token.unwrap_or_else(
        || match text.starts_with("/*") || text.starts_with("\"\"\"") {
            true => (Kind::Unclosed, text.trim_end().len()),
            false => (Kind::Unclosed, line()),
        },
    )
}

/// Kotlin's comments nest.
fn block_comment(text: &str, language: Language) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        match text.as_bytes().get(at..at + 2)? {
            b"*/" => (at, depth) = (at + 2, depth - 1),
            b"/*" if language == Language::Kotlin => (at, depth) = (at + 2, depth + 1),
            _ => at += 1,
        }
    }
    Some(at)
}

/// Kotlin's strings hold code, which holds strings. Its raw strings know no escapes.
fn literal(text: &[u8], language: Language) -> Option<usize> {
    const BLOCK: &[u8] = b"\"\"\"";
    const CODE: &[u8] = b"}";
    let is_kotlin = language == Language::Kotlin;
    let mut ends: Vec<&[u8]> = Vec::new();
    let mut at = 0;
    loop {
        let rest = text.get(at..).filter(|it| !it.is_empty())?;
        let end = ends.last().copied().unwrap_or(CODE);
        let is_raw = is_kotlin && end == BLOCK;
        at += match rest[0] {
            b'"' if is_raw && rest.starts_with(b"\"\"\"\"") => 1,
            _ if rest.starts_with(end) => {
                ends.pop();
                end.len()
            }
            b'"' if end == CODE && rest.starts_with(BLOCK) => {
                ends.push(BLOCK);
                BLOCK.len()
            }
            b'"' | b'\'' | b'{' if end == CODE => {
                ends.push(if rest[0] == b'{' { CODE } else { &rest[..1] });
                1
            }
            _ if end == CODE => 1,
            b'\\' if !is_raw => 2,
            b'$' if is_kotlin && end != b"'" && rest.starts_with(b"${") => {
                ends.push(CODE);
                2
            }
            b'\n' if end != BLOCK => return None,
            _ => 1,
        };
        if ends.is_empty() {
            return Some(at);
        }
    }
}
