//! The test class that a generator makes for a class which has none.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::bytecode::{package_of, simple_name};
use crate::sketch::{Framework, Type};
use crate::syntax::{Addition, HouseStyle, Import, NewClass, Source};

/// What a new test class takes over from the project.
#[derive(Clone)]
pub struct Conventions {
    pub framework: Framework,
    pub style: HouseStyle,
    /// As [`crate::sketch::HostClass`] counts them.
    pub habits: BTreeMap<String, usize>,
    pub import_groups: Vec<Vec<Import>>,
    /// The comments above a file's package, such as its licence.
    pub header: String,
    pub line_end: &'static str,
}

/// The fields that all the tests of a class share.
#[derive(Default, PartialEq)]
pub struct Furniture {
    /// By the names of their fields.
    pub mocks: Vec<(String, Type)>,
    /// What Mockito is to make with those.
    pub injected_into: Option<(String, Type)>,
    /// The method of `MockitoAnnotations` that fills them.
    pub opener: &'static str,
    pub has_temp_folder: bool,
}

#[derive(Clone)]
pub struct NewHost {
    /// The binary name.
    pub class: String,
    pub path: PathBuf,
    /// Of a model of it, whose one test is a placeholder.
    pub text: String,
    pub style: HouseStyle,
    pub habits: BTreeMap<String, usize>,
    import_groups: Vec<Vec<Import>>,
}

impl NewHost {
    /// `root` is a folder of test sources.
    pub fn new(class: &str, root: &Path, conventions: &Conventions, furniture: &Furniture) -> Self {
        let mut file = File {
            class,
            conventions,
            imports: BTreeSet::new(),
            members: Vec::new(),
        };
        file.furnish(furniture);
        Self {
            class: class.to_owned(),
            path: root.join(format!("{}.java", class.replace('.', "/"))),
            text: file.text().replace('\n', conventions.line_end),
            style: conventions.style.clone(),
            habits: conventions.habits.clone(),
            import_groups: conventions.import_groups.clone(),
        }
    }

    /// A test that was written for the `model`, as one that makes the file if it is missing.
    pub(super) fn placed(&self, addition: &Addition, model: &Source) -> Result<Addition> {
        let target = NewClass {
            name: simple_name(&self.class),
            source: &Source::parse(Vec::new(), "UTF-8")?,
            other_tests: Vec::new(),
            leaves_supertypes: false,
        };
        Ok(Addition {
            import_groups: self.import_groups.clone(),
            ..model.in_new_class(addition, &target)?
        })
    }
}

struct File<'a> {
    class: &'a str,
    conventions: &'a Conventions,
    imports: BTreeSet<String>,
    /// Each as its lines.
    members: Vec<Vec<String>>,
}

impl File<'_> {
    fn furnish(&mut self, furniture: &Furniture) {
        let (test, before) = match self.conventions.framework {
            Framework::Jupiter => (
                "org.junit.jupiter.api.Test",
                "org.junit.jupiter.api.BeforeEach",
            ),
            Framework::Testng => (
                "org.testng.annotations.Test",
                "org.testng.annotations.BeforeMethod",
            ),
            Framework::Junit3 | Framework::Junit4 => ("org.junit.Test", "org.junit.Before"),
        };
        if furniture.has_temp_folder && self.conventions.framework == Framework::Jupiter {
            let ty = self.name("java.nio.file.Path");
            self.field("org.junit.jupiter.api.io.TempDir", format!("{ty} tempDir"));
        } else if furniture.has_temp_folder {
            let ty = self.name("org.junit.rules.TemporaryFolder");
            self.field(
                "org.junit.Rule",
                format!("public final {ty} folder = new {ty}()"),
            );
        }
        let mocks = furniture.mocks.iter().map(|it| ("org.mockito.Mock", it));
        let subject = furniture
            .injected_into
            .iter()
            .map(|it| ("org.mockito.InjectMocks", it));
        for (annotation, (name, ty)) in mocks.chain(subject) {
            let ty = self.source_of(ty);
            self.field(annotation, format!("private {ty} {name}"));
        }
        if !furniture.mocks.is_empty() {
            let opener = self.name("org.mockito.MockitoAnnotations");
            self.method(
                before,
                "setUp",
                &format!("{opener}.{}(this);", furniture.opener),
            );
        }
        self.method(test, "placeholder", "");
    }

    fn field(&mut self, annotation: &str, declaration: String) {
        let annotation = format!("@{}", self.name(annotation));
        self.members.push(vec![annotation, declaration + ";"]);
    }

    fn method(&mut self, annotation: &str, name: &str, statement: &str) {
        let mut lines = vec![format!("@{}", self.name(annotation))];
        lines.extend(self.opening(&format!("void {name}()")));
        lines.push(format!("{}{statement}", self.conventions.style.indent));
        lines.push("}".to_owned());
        self.members.push(lines);
    }

    fn opening(&self, heading: &str) -> Vec<String> {
        let style = &self.conventions.style;
        let modifiers = match self.conventions.framework {
            Framework::Jupiter => &style.test_modifiers,
            _ => "public ",
        };
        match style.brace_on_own_line {
            true => vec![format!("{modifiers}{heading}"), "{".to_owned()],
            false => vec![format!("{modifiers}{heading} {{")],
        }
    }

    /// Imports a class, given by its binary name, unless its simple name is taken.
    fn name(&mut self, class: &str) -> String {
        let outermost = class.split('$').next().unwrap_or(class);
        let package = package_of(outermost);
        let is_rival = |it: &String| it != outermost && simple_name(it) == simple_name(outermost);
        if self.imports.iter().any(is_rival) || !class.contains('.') {
            return class.replace('$', ".");
        }
        if package != "java.lang" && package != package_of(self.class) {
            self.imports.insert(outermost.to_owned());
        }
        class[package.len() + 1..].replace('$', ".")
    }

    fn source_of(&mut self, ty: &Type) -> String {
        let is_between = |it: char| "<>,[]? ".contains(it);
        let words = ty.text().split_inclusive(is_between).map(|word| {
            let class = word.trim_end_matches(is_between);
            self.name(class) + &word[class.len()..]
        });
        words.collect()
    }

    fn text(&self) -> String {
        let (package, indent) = (package_of(self.class), &self.conventions.style.indent);
        let mut lines = Vec::new();
        if !package.is_empty() {
            lines.extend([format!("package {package};"), String::new()]);
        }
        lines.extend(self.imports.iter().map(|it| format!("import {it};")));
        lines.push(String::new());
        lines.extend(self.opening(&format!("class {}", simple_name(self.class))));
        for member in &self.members {
            lines.push(String::new());
            lines.extend(member.iter().map(|line| format!("{indent}{line}")));
        }
        format!("{}{}\n}}\n", self.conventions.header, lines.join("\n"))
    }
}
