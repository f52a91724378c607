//! The rule `all`: a candidate is no copy of a test of the suite, or of another candidate.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;

use super::{Entrant, Objections, Rule};
use crate::lab::Lab;
use crate::stop::Stop;

const MOST_TESTS_PER_FILE: usize = 200;

#[derive(Default)]
pub struct Distinct {
    files: BTreeMap<PathBuf, File>,
}

/// All text here is without its white space.
struct File {
    text: String,
    /// Of the candidates that were let through.
    bodies: BTreeSet<String>,
}

impl Rule for Distinct {
    fn check(&mut self, lab: &Lab, entrants: &mut [Entrant], _: &Stop) -> Result<Objections> {
        let mut objections = Vec::new();
        for entrant in entrants {
            let path = &entrant.candidate.file;
            if !self.files.contains_key(path) {
                let source = entrant.candidate.source(&lab.module().encoding)?;
                self.files.insert(path.clone(), File::of(source.text()));
            }
            let file = self.files.get_mut(path).expect("it was just read");
            let objection = file.admit(&entrant.candidate.addition.text, entrant.name());
            objections.push(objection.map(str::to_owned));
        }
        Ok(objections)
    }
}

impl File {
    fn of(text: &str) -> Self {
        Self {
            text: text.split_whitespace().collect(),
            bodies: BTreeSet::new(),
        }
    }

    fn admit(&mut self, method: &str, name: &str) -> Option<&'static str> {
        let body = body_of(method, name);
        let is_in_the_suite = ["{", ";", "}"]
            .iter()
            .any(|before| self.text.contains(&format!("{before}{body}")));
        match () {
            () if is_in_the_suite => Some("the suite has these statements already"),
            () if self.bodies.contains(&body) => Some("another candidate is the same"),
            () if self.bodies.len() >= MOST_TESTS_PER_FILE => Some("its file has enough new tests"),
            () => {
                self.bodies.insert(body);
                None
            }
        }
    }
}

/// A method's statements, without the lines that are comments.
fn body_of(method: &str, name: &str) -> String {
    let lines = method.lines().filter(|it| !it.trim().starts_with("//"));
    let code: String = lines.flat_map(str::split_whitespace).collect();
    let declared = code.find(&format!("void{name}(")).unwrap_or(0);
    let body = code[declared..].split_once('{').map_or("", |(_, it)| it);
    body.strip_suffix('}').unwrap_or(body).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUITE: &str =
        "class T {\n  @Test void old() {\n    check(1, f(1));\n    recheck(2, f(2));\n  }\n}";

    #[test]
    fn a_copy_is_refused_whatever_its_name_and_layout() {
        let mut file = File::of(SUITE);
        let copy = "@Tags({\"a\"}) void a() {\n\t// Why.\n\tcheck(1,\n f(1));\n}";
        assert!(file.admit(copy, "a").is_some());
        assert!(file.admit("void b() { check(2, f(2)); }", "b").is_none());
        assert!(file.admit("void c() {\ncheck(2, f(2));\n}", "c").is_some());
    }

    #[test]
    fn a_file_takes_only_so_many() {
        let mut file = File::of(SUITE);
        let admitted = (0..2 * MOST_TESTS_PER_FILE)
            .filter(|it| (file.admit(&format!("void a() {{ g({it}); }}"), "a")).is_none());
        assert_eq!(admitted.count(), MOST_TESTS_PER_FILE);
    }
}
