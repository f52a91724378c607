//! SARIF 2.1.0, for code scanning.

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use super::remarks::{Level, RULES, Remark};
use super::{Report, json};

pub const SARIF_FILE: &str = "caseharden.sarif";
/// GitHub refuses a file with more.
const MOST_RESULTS: usize = 25_000;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

impl Report {
    /// `prefix` leads from the repository's root to the project's.
    pub fn to_sarif(&self, prefix: &str) -> Result<Vec<u8>> {
        let rules = RULES.map(|it| {
            json!({
                "id": it.id,
                "shortDescription": { "text": it.title },
                "defaultConfiguration": { "level": level(it.level) },
            })
        });
        let result = |it: &Remark| {
            let uri = utf8_percent_encode(&format!("{prefix}{}", it.file), ESCAPED).to_string();
            // Brackets would make a link, and braces a placeholder.
            let text = it
                .text
                .replace('[', "\\[")
                .replace(']', "\\]")
                .replace('{', "{{")
                .replace('}', "}}");
            json!({
                "ruleId": it.rule.id,
                "level": level(it.rule.level),
                "message": { "text": format!("{}: {text}", it.rule.title) },
                "locations": [{ "physicalLocation": {
                    "artifactLocation": { "uri": uri },
                    "region": { "startLine": it.line },
                } }],
                "partialFingerprints": { "caseharden/v1": it.id },
            })
        };
        let run = json!({
            "tool": { "driver": { "name": "caseharden", "version": self.run.caseharden_version, "rules": rules } },
            "invocations": [{ "executionSuccessful": self.complete }],
            "results": Vec::from_iter(self.remarks().iter().take(MOST_RESULTS).map(result)),
        });
        json::to_bytes(&json!({ "version": "2.1.0", "runs": [run] }), 4)
    }
}

fn level(level: Level) -> &'static str {
    match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "note",
    }
}
