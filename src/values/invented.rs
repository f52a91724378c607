//! The values that only a search from nothing makes up: mocks, lambdas, files and filled beans.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::Draft;
use super::objects::Source;
use crate::sketch::{Literal, Member, Op, Parameter, Qualifier, Step, Type, decapitalised};

const STRING: &str = "java.lang.String";
const PATH: &str = "java.nio.file.Path";
const FILE: &str = "java.io.File";
pub const CHARSET: &str = "java.nio.charset.Charset";
/// A bean deeper than this inside another value is left as it was made.
const DEEPEST_FILLED: usize = 3;
const MOST_STEPS_TO_FILL_AT: usize = 70;
/// By the end of a parameter's name. The domain is reserved, so that no test can reach anything through it.
const ADDRESSES: [(&str, &str); 5] = [
    ("url", "https://example.invalid/a"),
    ("uri", "https://example.invalid/a"),
    ("endpoint", "https://example.invalid/a"),
    ("host", "example.invalid"),
    ("hostname", "example.invalid"),
];
const FILE_WORDS: [&str; 6] = ["path", "file", "filename", "dir", "directory", "folder"];

/// Whether a test needs a folder of its own to have a value for this parameter.
pub fn takes_a_file(parameter: &Parameter) -> bool {
    let name = parameter.name.to_lowercase();
    parameter.ty.is(PATH)
        || parameter.ty.is(FILE)
        || (parameter.ty.is(STRING) && FILE_WORDS.iter().any(|it| name.ends_with(it)))
}

impl Draft<'_, '_> {
    /// Before the usual sources.
    pub(super) fn invented_first(&mut self, ty: &Type) -> Option<usize> {
        let sources: [(Source, u32); 5] = [
            (Self::wired_field, 10),
            (Self::of_a_tested_type, 5),
            (Self::class_literal, 10),
            (Self::bytes_of_a_text, 7),
            (Self::mocked, 3),
        ];
        self.invents.then(|| self.first_of(ty, &sources))?
    }

    /// Where those have nothing.
    pub(super) fn invented_last(&mut self, ty: &Type) -> Option<usize> {
        let sources: [(Source, u32); 3] =
            [(Self::lambda, 5), (Self::mocked, 10), (Self::lambda, 10)];
        self.invents.then(|| self.first_of(ty, &sources))?
    }

    /// It counts as the user's own value.
    pub(super) fn hinted(&mut self, parameter: &Parameter, ty: &Type) -> Option<usize> {
        let hints = self.supplies.hints.iter().filter(|_| self.invents);
        let fitting = Vec::from_iter(hints.filter_map(|it| it.literal(&parameter.name, ty)));
        if fitting.is_empty() || self.variation.chance.random_ratio(1, 3) {
            return None;
        }
        let literal = fitting.choose(self.variation.chance)?.clone();
        Some(self.push(Step {
            amplified: false,
            ..Step::value(literal, ty.clone())
        }))
    }

    /// Calls most of the setters of an object that was made empty.
    pub(super) fn fill(&mut self, object: usize) {
        if self.depth > DEEPEST_FILLED || self.variation.chance.random() {
            return;
        }
        for setter in self.supplies.index.methods_of(&self.steps[object].ty) {
            let name = &setter.member().name;
            let fills = match setter.member().owner.is_from_jdk() {
                true => !setter.takes.is_empty(),
                false => name.starts_with("set") && setter.takes.len() == 1,
            };
            if fills
                && self.steps.len() < MOST_STEPS_TO_FILL_AT
                && self.variation.chance.random_ratio(4, 5)
            {
                self.call(setter, Some(object));
            }
        }
    }

    /// A class that keeps its mocks in fields makes no second one, nor a second service around them.
    fn wired_field(&mut self, ty: &Type) -> Option<usize> {
        let fixtures = &self.host.declaring.fixtures;
        let is_wired =
            self.supplies.index.is_collaborator(ty) && fixtures.iter().any(|it| it.is_mock);
        (fixtures
            .iter()
            .any(|it| it.ty == *ty && (it.is_mock || is_wired)))
        .then(|| self.fixture(ty))?
    }

    fn mocked(&mut self, ty: &Type) -> Option<usize> {
        // A class literal has no type arguments, so a generic mock would need an unchecked cast.
        if !self.host.uses_mocks || !self.supplies.index.is_collaborator(ty) || *ty != ty.erased() {
            return None;
        }
        let class = self.class_of(ty);
        self.steps[class].is_incidental = true;
        let mock = Member::known("org.mockito.Mockito", "mock", true, &["java.lang.Class"]);
        let step = Step::call(mock, Qualifier::Imported, ty.clone(), vec![class]);
        // With a name it is looked at afterwards.
        Some(self.push(Step {
            name: Some(decapitalised(ty.simple_name()).into()),
            ..step
        }))
    }

    pub fn class_of(&mut self, ty: &Type) -> usize {
        let class = Type::new(&format!("java.lang.Class<{}>", ty.erased().text()));
        self.push(Step::value(Literal::Class(ty.erased()), class))
    }

    fn class_literal(&mut self, ty: &Type) -> Option<usize> {
        let class = match ty.is("java.lang.Class").then(|| ty.arguments().pop())? {
            Some(exact) if !exact.text().starts_with('?') => exact,
            Some(bounded) if bounded.text() != "?" => return None,
            _ => self
                .variation
                .pick(|it| &it.types)
                .unwrap_or_else(|| Type::new(STRING)),
        };
        Some(self.class_of(&class))
    }

    /// Code that takes anything tells by its `instanceof` what it expects.
    fn of_a_tested_type(&mut self, ty: &Type) -> Option<usize> {
        if !ty.is("java.lang.Object") && !ty.is("java.lang.Number") {
            return None;
        }
        let tested = self.variation.pick(|it| &it.types)?;
        let is_other = tested != *ty
            && !tested.is("java.lang.Object")
            && self.supplies.index.fits(&tested, ty);
        // A lambda has no type of its own to be passed as another.
        let has_a_type = |draft: &mut Self| {
            draft
                .built(&tested)
                .filter(|it| !draft.steps[*it].is_lambda())
        };
        is_other.then(|| self.attempt(has_a_type))?
    }

    fn bytes_of_a_text(&mut self, ty: &Type) -> Option<usize> {
        (ty.text() == "byte[]").then(|| self.attempt(Self::encoded_text))?
    }

    fn encoded_text(&mut self) -> Option<usize> {
        let inputs = vec![
            self.built(&Type::new(STRING))?,
            self.built(&Type::new(CHARSET))?,
        ];
        let encode = Member::known(STRING, "getBytes", false, &[CHARSET]);
        Some(self.push(Step::call(
            encode,
            Qualifier::None,
            Type::new("byte[]"),
            inputs,
        )))
    }

    fn lambda(&mut self, ty: &Type) -> Option<usize> {
        let function = self.supplies.index.get(ty)?.function.as_ref();
        let function = function.filter(|it| it.arity <= Op::MOST_LAMBDA_PARAMETERS)?;
        let (arity, is_void) = (function.arity, function.gives.is_void());
        let is_bare = is_void || (function.echoes && self.variation.chance.random());
        if self.depth > DEEPEST_FILLED {
            return None;
        }
        self.attempt(|draft| {
            let inputs = if is_bare {
                Vec::new()
            } else {
                vec![draft.built(&function.gives)?]
            };
            Some(draft.push(Step::new(Op::Lambda { arity, is_void }, ty.clone(), inputs)))
        })
    }

    /// A file in the test's own folder, which may have been written, or an address that leads nowhere.
    pub(super) fn invented_place(&mut self, parameter: &Parameter, ty: &Type) -> Option<usize> {
        let name = parameter.name.to_lowercase();
        let address = ADDRESSES
            .iter()
            .find(|(end, _)| ty.is(STRING) && name.ends_with(end));
        match address {
            _ if !self.invents => None,
            Some((_, address)) => Some(self.text(address)),
            None if takes_a_file(parameter) => self.attempt(|draft| {
                let is_a_folder = FILE_WORDS[3..].iter().any(|it| name.ends_with(it));
                let path = if is_a_folder {
                    draft.temp_folder()?
                } else {
                    draft.temp_file()?
                };
                Some(match ty.class() {
                    FILE => draft.ask(path, (PATH, "toFile"), FILE),
                    STRING => draft.ask(path, (PATH, "toString"), STRING),
                    _ => path,
                })
            }),
            None => None,
        }
    }

    fn temp_folder(&mut self) -> Option<usize> {
        let field = self.host.declaring.temp_folder.as_ref()?;
        let host = self.push(Step::new(Op::Host, field.member.owner.clone(), Vec::new()));
        let mut folder = self.push(field.read(host));
        if !field.ty.is_from_jdk() {
            folder = self.ask(folder, (field.ty.text(), "getRoot"), FILE);
        }
        Some(if field.ty.is(PATH) {
            folder
        } else {
            self.ask(folder, (FILE, "toPath"), PATH)
        })
    }

    fn temp_file(&mut self) -> Option<usize> {
        let inputs = vec![self.temp_folder()?, self.text("a.txt")];
        let resolve = Member::known(PATH, "resolve", false, &[STRING]);
        let path = self.push(Step::call(
            resolve,
            Qualifier::None,
            Type::new(PATH),
            inputs,
        ));
        if self.variation.chance.random_ratio(2, 3) {
            let (files, options) = ("java.nio.file.Files", "java.nio.file.OpenOption[]");
            let write = Member {
                throws: vec![Type::new("java.io.IOException")],
                ..Member::known(files, "write", true, &[PATH, "byte[]", options])
            };
            let bytes = self.encoded_text()?;
            let options = self.push(Step::new(
                Op::Array { spread: true },
                Type::new(options),
                Vec::new(),
            ));
            self.push(Step::call(
                write,
                Qualifier::Class(Type::new(files)),
                Type::new("void"),
                vec![path, bytes, options],
            ));
        }
        Some(path)
    }

    fn text(&mut self, text: &str) -> usize {
        let step = Step::value(Literal::String(text.to_owned()), Type::new(STRING));
        self.push(Step {
            is_incidental: true,
            ..step
        })
    }

    /// Calls a method that takes nothing.
    fn ask(&mut self, receiver: usize, (owner, name): (&str, &str), gives: &str) -> usize {
        let member = Member::known(owner, name, false, &[]);
        self.push(Step::call(
            member,
            Qualifier::None,
            Type::new(gives),
            vec![receiver],
        ))
    }
}
