//! One parsed Java or Kotlin file, which keeps the bytes that it came from.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use tree_sitter::{Node, Parser, Tree};

use super::declarations::Declarations;
use super::encoding::Charset;
use super::{HouseStyle, Import, Language, escapes, imports, outline};
use crate::failure::Failure;

const MAX_SOURCE_BYTES: usize = 16 << 20;

pub struct Source {
    pub(super) bytes: Vec<u8>,
    pub(super) charset: Charset,
    text: String,
    language: Language,
    /// Empty for Kotlin, whose files are known by their [`Declarations`].
    tree: Tree,
    package: String,
    imports: Vec<Import>,
}

impl Source {
    pub fn read(path: &Path, encoding: &str) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| {
                file.take(MAX_SOURCE_BYTES as u64 + 1)
                    .read_to_end(&mut bytes)
            })
            .map_err(|error| {
                Failure::project(
                    format!("cannot read {}: {error}", path.display()),
                    "Check that the file exists and that you may read it.",
                )
            })?;
        Self::parse_as(bytes, encoding, Language::of(path))
            .with_context(|| path.display().to_string())
    }

    /// As Java.
    pub fn parse(bytes: Vec<u8>, encoding: &str) -> Result<Self> {
        Self::parse_as(bytes, encoding, Language::Java)
    }

    /// Syntax that the parser does not know is tolerated: the compiler is the judge of what compiles.
    /// Kotlin is UTF-8 whatever the project's encoding.
    pub fn parse_as(bytes: Vec<u8>, encoding: &str, language: Language) -> Result<Self> {
        check_size(bytes.len())?;
        let encoding = match language {
            Language::Java => encoding,
            Language::Kotlin => "UTF-8",
        };
        let charset = Charset::of(&bytes, encoding)?;
        Self::decoded(bytes, charset, language)
    }

    /// For a file that an addition may make. It is empty until then.
    pub fn read_or_empty(path: &Path, encoding: &str) -> Result<Self> {
        match path.symlink_metadata() {
            Ok(_) => Self::read(path, encoding),
            Err(_) => Self::parse_as(Vec::new(), encoding, Language::of(path)),
        }
    }

    pub(super) fn of_text(text: &str) -> Result<Self> {
        Self::parse(text.into(), "UTF-8")
    }

    pub(super) fn in_this_encoding(&self, bytes: Vec<u8>) -> Result<Self> {
        Self::decoded(bytes, self.charset, self.language)
    }

    fn decoded(bytes: Vec<u8>, charset: Charset, language: Language) -> Result<Self> {
        if language == Language::Kotlin {
            let text = charset.decode(&bytes);
            let found = Declarations::of(&text, language);
            let (imports, package) = (found.imports(), found.package);
            return Ok(Self {
                bytes,
                charset,
                text,
                language,
                tree: parse_tree("")?,
                package,
                imports,
            });
        }
        let text = escapes::resolved(charset.decode(&bytes));
        let tree = parse_tree(&text)?;
        let top_level = outline::children(tree.root_node());
        let package = top_level
            .iter()
            .find(|node| node.kind() == "package_declaration")
            .map(|node| outline::dotted_name(*node, &text))
            .unwrap_or_default();
        let imports = top_level
            .iter()
            .filter_map(|node| imports::declared_by(*node, &text))
            .collect();
        Ok(Self {
            bytes,
            charset,
            text,
            language,
            tree,
            package,
            imports,
        })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The same program on the same lines, with Unicode escapes only in literals and comments.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn language(&self) -> Language {
        self.language
    }

    pub fn package(&self) -> &str {
        &self.package
    }

    /// The comments above its package, such as a licence, with LF line ends.
    pub fn header(&self) -> String {
        let text = self
            .text()
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n");
        let mut rest = text.trim_start();
        while let Some(end) = match rest.get(..2) {
            Some("/*") => rest.find("*/").map(|it| it + 2),
            Some("//") => rest.find('\n'),
            _ => None,
        } {
            rest = rest[end..].trim_start();
        }
        let header = &text[..text.len() - rest.len()];
        // Above anything else, a comment is about that.
        match rest.starts_with("package ") {
            true => header.trim_start().to_owned(),
            false => String::new(),
        }
    }

    /// The least that a fair share of its lines of code are indented by.
    pub fn indent(&self) -> Option<&'static str> {
        let code = &self.text[self.text.find('{')?..];
        let counts = ["\t", "  ", "   ", "    "].map(|indent| {
            let rests = code.lines().filter_map(|line| line.strip_prefix(indent));
            (
                indent,
                rests
                    .filter(|it| it.starts_with(char::is_alphabetic))
                    .count(),
            )
        });
        let most = counts.iter().map(|it| it.1).max().filter(|it| *it > 0)?;
        counts.into_iter().find(|it| it.1 * 4 > most).map(|it| it.0)
    }

    /// Its imports as blank lines divide them.
    pub fn import_groups(&self) -> Vec<Vec<Import>> {
        imports::groups(self)
    }

    pub fn imports(&self) -> &[Import] {
        &self.imports
    }

    /// The binary names of the top-level and member types.
    pub fn declared_types(&self) -> Vec<String> {
        if let Some(kotlin) = self.kotlin() {
            return kotlin.type_names();
        }
        let types = outline::types(self.root(), &self.package, &self.text);
        types.into_iter().map(|(name, _)| name).collect()
    }

    pub fn method_names(&self, host: &str) -> Vec<String> {
        if let Some(kotlin) = self.kotlin() {
            let methods = kotlin.methods_of(host);
            return methods.map(|it| kotlin.name_of(it).to_owned()).collect();
        }
        self.methods(host)
            .map(|method| outline::name_of(method, &self.text).to_owned())
            .collect()
    }

    /// The types and methods that the file names with no dot before them, outside its imports.
    pub fn unqualified_names(&self) -> BTreeSet<String> {
        if let Some(kotlin) = self.kotlin() {
            return kotlin
                .unqualified_names()
                .into_iter()
                .map(str::to_owned)
                .collect();
        }
        let declarations = outline::children(self.root()).into_iter();
        declarations
            .filter(|it| !matches!(it.kind(), "import_declaration" | "package_declaration"))
            .flat_map(outline::descendants)
            .filter(|node| matches!(node.kind(), "identifier" | "type_identifier"))
            .filter(|node| !self.text[..node.start_byte()].ends_with('.'))
            .map(|node| outline::text_of(node, &self.text).to_owned())
            .collect()
    }

    pub fn style(&self, host: &str) -> HouseStyle {
        if let Some(kotlin) = self.kotlin() {
            let tests = kotlin.tests_of(kotlin.position_of_type(host));
            return HouseStyle {
                indent: kotlin.indent().to_owned(),
                test_names: tests
                    .iter()
                    .map(|it| kotlin.name_of(it).to_owned())
                    .collect(),
                ..HouseStyle::of(&[], &self.text)
            };
        }
        let mut tests = self
            .declaration(host)
            .map(|host| outline::tests(host, &self.text))
            .unwrap_or_default();
        if tests.is_empty() {
            tests = outline::types(self.root(), &self.package, &self.text)
                .into_iter()
                .flat_map(|(_, declaration)| outline::tests(declaration, &self.text))
                .collect();
        }
        HouseStyle::of(&tests, &self.text)
    }

    pub(super) fn declarations(&self) -> Declarations<'_> {
        Declarations::of(&self.text, self.language)
    }

    pub(super) fn kotlin(&self) -> Option<Declarations<'_>> {
        (self.language == Language::Kotlin).then(|| self.declarations())
    }

    pub(super) fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub(super) fn declaration(&self, host: &str) -> Option<Node<'_>> {
        outline::types(self.root(), &self.package, &self.text)
            .into_iter()
            .find_map(|(name, node)| (name == host).then_some(node))
    }

    pub(super) fn methods(&self, host: &str) -> impl Iterator<Item = Node<'_>> {
        self.declaration(host)
            .into_iter()
            .flat_map(outline::methods)
    }
}

pub(super) fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_SOURCE_BYTES {
        return Err(Failure::project(
            format!("the source is larger than {} MB", MAX_SOURCE_BYTES >> 20),
            "Split the class, or leave it out with --exclude-test.",
        ));
    }
    Ok(())
}

fn parse_tree(text: &str) -> Result<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_java_orchard::LANGUAGE.into())?;
    parser.parse(text, None).context("the parser gave no tree")
}
