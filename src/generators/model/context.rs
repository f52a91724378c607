//! What a prompt tells of the project: the class, what it uses, and its tests, cut to fit.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use crate::bytecode::{ClassFile, descriptor, simple_name};
use crate::project::Module;
use crate::syntax::{Language, Source};

/// Lines that stay around one that matters, at most.
const WIDEST_WINDOW: usize = 256;
const GAP_MARK: &str = "    // …";

/// A class under test.
#[derive(Clone)]
pub struct Subject {
    /// The binary name of a top-level class.
    pub class: String,
    pub file: PathBuf,
    /// With LF line ends.
    pub text: String,
}

/// Something that a new test should catch or run.
#[derive(Clone)]
pub struct Target {
    pub line: u32,
    /// As the prompt words it.
    pub words: String,
}

impl Subject {
    pub fn language(&self) -> &'static str {
        language_name(Language::of(&self.file))
    }

    /// Whole if it fits. Else without its block comments, and else only around these lines.
    pub fn text_within(&self, room: usize, lines: &[u32]) -> String {
        if self.text.len() <= room {
            return self.text.clone();
        }
        let mut is_in_comment = false;
        let code = (1_u32..).zip(self.text.lines()).filter(|(_, line)| {
            let is_comment = is_in_comment || line.trim_start().starts_with("/*");
            is_in_comment = is_comment && !line.contains("*/");
            !line.trim().is_empty()
                && !(is_comment && (is_in_comment || line.trim_end().ends_with("*/")))
        });
        let code: Vec<(u32, &str)> = code.collect();
        let places = lines
            .iter()
            .chain(&[1])
            .map(|line| code.partition_point(|it| it.0 < *line));
        let places: Vec<usize> = places.collect();
        let around = |width: usize| {
            let (mut text, mut is_in_gap) = (String::new(), false);
            for (place, (_, line)) in code.iter().enumerate() {
                let is_kept = places.iter().any(|it| it.abs_diff(place) <= width);
                if is_kept || !is_in_gap {
                    text.extend([if is_kept { line } else { GAP_MARK }, "\n"]);
                }
                is_in_gap = !is_kept;
            }
            text
        };
        let widths = std::iter::successors(Some(WIDEST_WINDOW * 8), |it| {
            Some(it * 3 / 4).filter(|it| *it > 0)
        });
        let mut texts = [usize::MAX].into_iter().chain(widths).map(around);
        texts
            .find(|it| it.len() <= room)
            .unwrap_or_else(|| start_of(&around(0), room).to_owned())
    }

    /// What the project's other classes that it names offer a test. They come from the class files,
    /// so that generated members are there too.
    pub fn signatures(&self, module: &Module, room: usize) -> String {
        let read = |internal: &str| {
            let mut files = module
                .classes
                .iter()
                .map(|it| it.join(format!("{internal}.class")));
            ClassFile::skim(&files.find_map(|it| fs::read(it).ok())?).ok()
        };
        let Some(own) = read(&self.class.replace('.', "/")) else {
            return String::new();
        };
        let in_descriptors = own.methods.iter().flat_map(|it| {
            let parameters = descriptor::parameters(&it.descriptor).unwrap_or_default();
            let types = parameters
                .into_iter()
                .chain([descriptor::result(&it.descriptor)]);
            types.filter_map(|it| descriptor::class_name(it.trim_start_matches('[')))
        });
        let (mut seen, mut text) = (BTreeSet::from([&*own.name]), String::new());
        let used = in_descriptors
            .chain(own.pool.classes())
            .filter(|it| seen.insert(it));
        for class in used
            .filter(|it| !it.starts_with(&format!("{}$", own.name)))
            .filter_map(read)
        {
            let outline = outline(&class);
            if text.len() + outline.len() <= room {
                text += &outline;
            }
        }
        text
    }
}

fn outline(class: &ClassFile) -> String {
    let name = class.binary_name();
    let kind = match (class.is_interface(), class.is_abstract()) {
        (true, _) => "interface",
        (_, true) => "abstract class",
        _ => "class",
    };
    let mut text = format!("{kind} {}\n", name.replace('$', "."));
    let constants = class
        .fields
        .iter()
        .filter(|it| it.is_static() && it.is_public());
    let constants = Vec::from_iter(constants.map(|it| &*it.name));
    if !constants.is_empty() {
        let _ = writeln!(text, "  constants: {}", constants.join(", "));
    }
    let offered = class
        .methods
        .iter()
        .filter(|it| !it.is_private() && !it.is_synthetic() && !it.is_class_initialiser());
    for method in offered {
        let parameters = descriptor::parameters(&method.descriptor).unwrap_or_default();
        let parameters =
            Vec::from_iter(parameters.into_iter().map(descriptor::simple_name)).join(", ");
        let result = match descriptor::result(&method.descriptor) {
            "V" => "void".to_owned(),
            other => descriptor::simple_name(other),
        };
        let modifier = if method.is_static() { "static " } else { "" };
        let _ = match &*method.name {
            "<init>" => writeln!(
                text,
                "  new {}({parameters})",
                simple_name(&name).replace('$', ".")
            ),
            other => writeln!(text, "  {modifier}{result} {other}({parameters})"),
        };
    }
    text
}

/// A test source with its imports, fields and helpers, and as many of its tests as fit. Those that
/// name one of the `words` stay longest.
pub fn tests_within(source: &Source, room: usize, words: &BTreeSet<&str>) -> String {
    let text = source.text().replace("\r\n", "\n");
    let mut tests = source.written_tests();
    tests.sort_by_cached_key(|test| {
        let named = words
            .iter()
            .filter(|word| test.text.contains(**word))
            .count();
        (named, usize::MAX - test.text.len())
    });
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (mut size, mut left_out) = (text.len(), 0);
    for test in tests.iter().take(tests.len().saturating_sub(1)) {
        if size <= room {
            break;
        }
        for line in lines
            .iter_mut()
            .take(*test.lines.end() as usize + 1)
            .skip(*test.lines.start() as usize - 1)
        {
            let is_own = line.trim().is_empty() || test.text.contains(line.trim());
            size -= if is_own {
                std::mem::take(line).len()
            } else {
                0
            };
        }
        left_out += 1;
    }
    let kept = start_of(&lines.concat(), room).to_owned();
    match left_out {
        0 => kept,
        _ => format!("{kept}// {left_out} more tests are not shown.\n"),
    }
}

/// Whole lines.
pub fn start_of(text: &str, room: usize) -> &str {
    match text.len() <= room {
        true => text,
        false => {
            &text[..text[..text.floor_char_boundary(room)]
                .rfind('\n')
                .map_or(0, |it| it + 1)]
        }
    }
}

pub fn language_name(language: Language) -> &'static str {
    match language {
        Language::Java => "Java",
        Language::Kotlin => "Kotlin",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_class_loses_its_comments_first_and_keeps_the_lines_that_matter() {
        let body = String::from_iter((4..400).map(|it| format!("int field{it};\n")));
        let subject = Subject {
            class: "A".into(),
            file: "A.java".into(),
            text: format!("/*\n{}\n */\n{body}", "x".repeat(500)),
        };
        assert_eq!(subject.text_within(body.len(), &[]), body);
        let narrow = subject.text_within(400, &[300]);
        assert!(
            narrow.len() <= 400 && narrow.contains("field300;") && !narrow.contains("field200;"),
            "{narrow}"
        );
    }
}
