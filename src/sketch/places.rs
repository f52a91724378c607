//! The values of a sketch that name a file, a host or a program. Another one would be written to,
//! connected to or run by a test that later runs unconfined, so edits leave them as they are.

use super::{Member, Sketch, Step};

const CLASSES: [&str; 7] = [
    "java.io.File",
    "java.io.RandomAccessFile",
    "java.nio.file.",
    "java.net.",
    "java.lang.Process",
    "java.lang.Runtime",
    "java.util.zip.ZipFile",
];
/// They take a file's name where they take a text.
const PRINTERS: [&str; 2] = ["java.io.PrintWriter", "java.io.PrintStream"];
/// The last words of parameters' names.
const WORDS: [&str; 14] = [
    "path",
    "file",
    "filename",
    "dir",
    "directory",
    "folder",
    "url",
    "uri",
    "host",
    "hostname",
    "port",
    "endpoint",
    "command",
    "location",
];
/// An interface's class file has no names for its parameters, so the method's must do.
const VERBS: [&str; 9] = [
    "delete", "write", "save", "open", "connect", "exec", "download", "upload", "move",
];

impl Member {
    pub fn takes_a_place_at(&self, position: usize) -> bool {
        let Some(parameter) = self.parameters.as_ref().and_then(|it| it.get(position)) else {
            return false;
        };
        if self.owner.is("java.nio.file.Files") && self.name.starts_with("write") && position > 0 {
            return false;
        }
        let is_a_place = |class: &str| CLASSES.iter().any(|it| class.starts_with(it));
        let is_text = parameter.ty.class() == "java.lang.String";
        let is_named_so = match parameter.telling_name() {
            _ if self.owner.is_from_jdk() => {
                is_text && self.name == "<init>" && PRINTERS.contains(&self.owner.text())
            }
            Some(name) => {
                let last_word = name[name
                    .rfind(char::is_uppercase)
                    .filter(|it| *it + 1 < name.len())
                    .unwrap_or(0)..]
                    .to_lowercase();
                let is_plain = is_text || parameter.ty.primitive().is_some();
                is_plain
                    && WORDS.iter().any(|it| {
                        last_word.trim_end_matches('s') == *it
                            || name.ends_with(&it.to_uppercase())
                            || name.to_lowercase().ends_with(&format!("{it}name"))
                    })
            }
            None => is_text && VERBS.iter().any(|it| self.name.starts_with(it)),
        };
        is_named_so || is_a_place(parameter.ty.class()) || is_a_place(self.owner.text())
    }
}

impl Step {
    /// Those of its inputs that it takes as a place.
    pub fn places(&self) -> impl Iterator<Item = usize> {
        let arguments = self.arguments().iter().enumerate();
        let is_a_place = |position: usize| {
            self.member()
                .is_some_and(|it| it.takes_a_place_at(position))
        };
        arguments.filter_map(move |(position, input)| is_a_place(position).then_some(*input))
    }
}

impl Sketch {
    /// Whether a step is a place or goes into one.
    pub fn names_a_place(&self, at: usize) -> bool {
        let mut users =
            (at + 1..self.steps.len()).filter(|it| self.steps[*it].inputs.contains(&at));
        users.any(|user| {
            self.steps[user].places().any(|it| it == at)
                || (!self.steps[user].calls_the_project() && self.names_a_place(user))
        })
    }

    /// Whether it still gives every call the place that `earlier` gave it. Without such a call, an
    /// object may fall back on a real server or the user's home.
    pub fn keeps_the_places_of(&self, earlier: &Self) -> bool {
        let ours = self.placed_calls();
        earlier.placed_calls().iter().all(|it| ours.contains(it))
    }

    fn placed_calls(&self) -> Vec<(&str, String)> {
        let calls = self
            .steps
            .iter()
            .filter_map(|step| Some((step, step.member()?)));
        calls
            .flat_map(|(step, member)| {
                step.places()
                    .map(|it| (member.name.as_str(), self.keeping([it]).gist()))
            })
            .collect()
    }
}
