//! GitHub's workflow commands, which put annotations on the lines of a pull request.

use super::Report;
use super::remarks::Level;

pub const GITHUB_FILE: &str = "annotations.txt";

impl Report {
    /// `prefix` leads from the repository's root to the project's.
    pub fn to_github_annotations(&self, prefix: &str) -> Vec<u8> {
        let lines = self.remarks().into_iter().map(|it| {
            let command = match it.rule.level {
                Level::Error => "error",
                Level::Warning => "warning",
                Level::Note => "notice",
            };
            let (file, title) = (
                property(&format!("{prefix}{}", it.file)),
                property(it.rule.title),
            );
            format!(
                "::{command} file={file},line={},title={title}::{}\n",
                it.line,
                message(&it.text)
            )
        });
        String::from_iter(lines).into_bytes()
    }
}

/// No text can end its line, and so start a command of its own.
fn message(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
