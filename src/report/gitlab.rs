//! GitLab's code quality report.

use anyhow::Result;
use serde_json::json;

use super::remarks::Level;
use super::{Report, json};

pub const GITLAB_FILE: &str = "gl-code-quality-report.json";

impl Report {
    /// `prefix` leads from the repository's root to the project's.
    pub fn to_gitlab_code_quality(&self, prefix: &str) -> Result<Vec<u8>> {
        let issues = self.remarks().into_iter().map(|it| {
            json!({
                "description": format!("{}: {}", it.rule.title, it.text),
                "check_name": it.rule.id,
                "fingerprint": it.id,
                "severity": match it.rule.level {
                    Level::Error => "major",
                    Level::Warning => "minor",
                    Level::Note => "info",
                },
                "location": { "path": format!("{prefix}{}", it.file), "lines": { "begin": it.line } },
            })
        });
        json::to_bytes(&Vec::from_iter(issues), 1)
    }
}
