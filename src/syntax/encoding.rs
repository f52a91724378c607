//! Source bytes to text and back, under the encoding names that Java builds use.

use std::fmt::Write;

use anyhow::Result;
use encoding_rs::Encoding;

use crate::failure::Failure;

/// The text of a source file, without its byte order mark and with its own line ends.
pub fn decode(bytes: &[u8], encoding: &str) -> Result<String> {
    Ok(Charset::of(bytes, encoding)?.decode(bytes))
}

/// The web's tables treat ASCII and Latin-1 as Windows-1252. Java does not, so they stand apart.
#[derive(Clone, Copy)]
pub(super) enum Charset {
    Ascii,
    Latin1,
    Other(&'static Encoding),
}

impl Charset {
    /// A byte order mark outranks the name that the build gives.
    pub(super) fn of(bytes: &[u8], name: &str) -> Result<Self> {
        if let Some((marked, _)) = Encoding::for_bom(bytes) {
            return Ok(Self::Other(marked));
        }
        let lower = name.trim().to_ascii_lowercase();
        let label = match lower.replace(['-', '_'], "").as_str() {
            "ascii" | "usascii" | "ansix3.41968" => return Ok(Self::Ascii),
            "iso88591" | "88591" | "latin1" | "l1" => return Ok(Self::Latin1),
            "" | "utf8" => "utf-8".to_owned(),
            "ms932" | "cp932" => "shift_jis".to_owned(),
            "ms936" | "cp936" => "gbk".to_owned(),
            "ms949" | "cp949" => "euc-kr".to_owned(),
            "ms950" | "cp950" => "big5".to_owned(),
            _ => lower.replace('_', "-"),
        };
        Encoding::for_label_no_replacement(label.as_bytes())
            .map(Self::Other)
            .ok_or_else(|| {
                Failure::project(
                    format!("the source encoding {name} is not supported"),
                    "Use UTF-8, an ISO-8859 encoding or a Windows code page for the sources.",
                )
            })
    }

    pub(super) fn decode(self, bytes: &[u8]) -> String {
        match self {
            Self::Ascii | Self::Latin1 => encoding_rs::mem::decode_latin1(bytes).into_owned(),
            Self::Other(encoding) => encoding.decode_with_bom_removal(bytes).0.into_owned(),
        }
    }

    /// Whether the byte 10 always ends a line, which edits and patches rely on.
    pub(super) fn has_byte_lines(self) -> bool {
        match self {
            Self::Ascii | Self::Latin1 => true,
            Self::Other(encoding) => encoding.is_ascii_compatible(),
        }
    }

    /// Java source for `text`, with a Unicode escape for each character that has no bytes here.
    pub(super) fn encode(self, text: &str) -> Vec<u8> {
        let mut escaped = String::with_capacity(text.len());
        for character in text.chars() {
            if self.holds(character) {
                escaped.push(character);
            } else {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    let _ = write!(escaped, "\\u{unit:04x}");
                }
            }
        }
        match self {
            Self::Ascii | Self::Latin1 => encoding_rs::mem::encode_latin1_lossy(&escaped).to_vec(),
            Self::Other(encoding) => encoding.encode(&escaped).0.into_owned(),
        }
    }

    fn holds(self, character: char) -> bool {
        match self {
            _ if character.is_ascii() => true,
            Self::Ascii => false,
            Self::Latin1 => u32::from(character) <= 0xff,
            Self::Other(encoding) => {
                // Some encoders substitute a look-alike, so only a round trip tells.
                let text = character.to_string();
                let (bytes, _, _) = encoding.encode(&text);
                encoding.decode_without_bom_handling(&bytes).0 == text
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn javas_names_are_understood() {
        assert_eq!(decode(b"\xe9\x80", "ISO8859_1").unwrap(), "é\u{80}");
        assert_eq!(decode(b"\xe9\x80", "Cp1252").unwrap(), "é€");
        assert_eq!(decode(b"\xa4", "ISO8859_15").unwrap(), "€");
        assert_eq!(decode(b"\x82\xa0", "MS932").unwrap(), "あ");
        assert!(decode(b"", "EBCDIC").is_err());
    }

    #[test]
    fn a_byte_order_mark_decides_and_is_dropped() {
        assert_eq!(
            decode(b"\xef\xbb\xbf\xc3\xa9\r\n", "ISO-8859-1").unwrap(),
            "é\r\n"
        );
        assert_eq!(decode(b"\xff\xfea\0", "UTF-8").unwrap(), "a");
    }

    #[test]
    fn missing_characters_become_escapes() {
        let encode = |name| Charset::of(b"", name).unwrap().encode("é€😀");
        assert_eq!(encode("US-ASCII"), b"\\u00e9\\u20ac\\ud83d\\ude00");
        assert_eq!(encode("ISO-8859-1"), b"\xe9\\u20ac\\ud83d\\ude00");
        assert_eq!(encode("windows-1252"), b"\xe9\x80\\ud83d\\ude00");
        assert_eq!(encode("UTF-8"), "é€😀".as_bytes());
    }
}
