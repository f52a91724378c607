//! `tests.patch`: a unified diff for `git apply` and `patch -p1`, in the files' own bytes.

use std::fmt::Write;

use anyhow::Result;
use diffy::PatchFormatter;

use super::Changes;

pub const PATCH_FILE: &str = "tests.patch";

impl Changes {
    /// There are no `diff --git` lines. With them, git would read paths from the top of the
    /// repository, and silently skip every file of a project that lies further down.
    pub fn to_patch(&self) -> Result<Vec<u8>> {
        let formatter = PatchFormatter::new().suppress_blank_empty(false);
        let mut patch = Vec::new();
        for file in &self.files {
            let mut diff = Vec::new();
            let hunks = diffy::create_patch_bytes(&file.before, &file.after);
            formatter.write_patch_into(&hunks, &mut diff)?;
            let old_name = match file.before.is_empty() {
                true => "/dev/null".to_owned(),
                false => file_name("a", &file.name),
            };
            patch.extend(format!("--- {old_name}\n").bytes());
            patch.extend(format!("+++ {}\n", file_name("b", &file.name)).bytes());
            let past_its_header = diff.split_inclusive(|byte| *byte == b'\n').skip(2);
            patch.extend(past_its_header.flatten());
        }
        Ok(patch)
    }
}

/// Spelled as git does: a tab ends a name with spaces, and odder names are quoted as in C.
fn file_name(side: &str, name: &str) -> String {
    let needs_escape = |it: char| it.is_ascii_control() || matches!(it, '"' | '\\');
    if !name.contains(needs_escape) {
        let end = if name.contains(' ') { "\t" } else { "" };
        return format!("{side}/{name}{end}");
    }
    let mut quoted = format!("\"{side}/");
    for character in name.chars() {
        if needs_escape(character) {
            let _ = write!(quoted, "\\{:03o}", u32::from(character));
        } else {
            quoted.push(character);
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;
    use std::process::Command;

    use super::*;
    use crate::report::Proposal;
    use crate::syntax::{Addition, Import};

    const CLEAN: &str = "import a.A;\n\n// é\nclass T {\n    @Test\n    void a() {\n    }\n}\n";

    fn proposal(file: &str, encoding: &str) -> Proposal {
        Proposal {
            id: file.to_owned(),
            module: String::new(),
            file: file.to_owned(),
            encoding: encoding.to_owned(),
            addition: Addition {
                host: "T".to_owned(),
                name: "b".to_owned(),
                after: None,
                text: "@Test\nvoid b() {\n    x(\"é€\");\n\n    y();\n}".to_owned(),
                imports: vec![Import {
                    name: "a.B".to_owned(),
                    is_static: false,
                }],
                ..Addition::default()
            },
            ..Proposal::default()
        }
    }

    fn succeeds(dir: &Path, words: &[&str]) {
        let mut command = Command::new(words[0]);
        let output = command.args(&words[1..]).current_dir(dir).output();
        let output = output.expect("the tests need git and patch; scripts/setup installs them");
        assert!(output.status.success(), "{words:?}: {output:?}");
    }

    #[test]
    fn git_and_patch_give_the_same_bytes_as_apply_however_a_file_was_saved() {
        let latin_1 = encoding_rs::mem::encode_latin1_lossy(CLEAN).to_vec();
        let mut files: Vec<(&str, &str, Vec<u8>)> = vec![
            ("Clean.java", "UTF-8", CLEAN.into()),
            ("Crlf.java", "UTF-8", CLEAN.replace('\n', "\r\n").into()),
            (
                "Mixed.java",
                "UTF-8",
                CLEAN.replacen('\n', "\r\n", 2).into(),
            ),
            ("Bom.java", "UTF-8", format!("\u{feff}{CLEAN}").into()),
            ("Latin.java", "ISO-8859-1", latin_1),
            ("NoFinalNewline.java", "UTF-8", CLEAN.trim_end().into()),
            ("my tests/Café.java", "UTF-8", CLEAN.into()),
        ];
        if cfg!(unix) {
            files.push(("a \"b\"\tc/T.java", "UTF-8", CLEAN.into()));
        }
        let proposals: Vec<_> = files.iter().map(|it| proposal(it.0, it.1)).collect();

        for tool in [&["git", "apply"][..], &["patch", "-p1", "-i"]] {
            let repository = tempfile::tempdir().unwrap();
            succeeds(repository.path(), &["git", "init", "-q"]);
            let root = repository.path().join("project below the top");
            for (name, _, bytes) in &files {
                fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
                fs::write(root.join(name), bytes).unwrap();
            }
            let changes = Changes::plan(&root, &proposals.iter().collect::<Vec<_>>());
            assert_eq!(changes.files.len(), files.len());
            let patch = changes.to_patch().unwrap();
            let mut lines = patch.split(|byte| *byte == b'\n');
            assert!(lines.all(|line| !line.starts_with(b"-") || line.starts_with(b"--- ")));

            fs::write(root.join(PATCH_FILE), patch).unwrap();
            succeeds(&root, &[tool, &[PATCH_FILE]].concat());
            for file in &changes.files {
                let patched = fs::read(root.join(&file.name)).unwrap();
                assert_eq!(patched, file.after, "{tool:?} on {}", file.name);
            }
        }
    }
}
