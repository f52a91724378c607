//! The shortest safe names for types and static members in one file, and the imports they take.

use std::collections::{BTreeMap, BTreeSet};

use crate::sketch::Type;
use crate::syntax::{Import, Source};

pub struct FileNames {
    package: String,
    imports: Vec<Import>,
    /// Binary names.
    declared: Vec<String>,
    /// The names that the file uses with no dot before them.
    unqualified: BTreeSet<String>,
    /// The simple names that new tests have imported, with what they stand for.
    claimed: BTreeMap<String, String>,
}

impl FileNames {
    pub fn of(source: &Source) -> Self {
        Self {
            package: source.package().to_owned(),
            imports: source.imports().to_vec(),
            declared: source.declared_types(),
            unqualified: source.unqualified_names(),
            claimed: BTreeMap::new(),
        }
    }

    pub fn uses(&self, name: &str) -> bool {
        self.unqualified.contains(name) || self.claimed.contains_key(name)
    }

    fn imports_exactly(&self, name: &str, is_static: bool) -> bool {
        (self.imports.iter()).any(|it| it.name == name && it.is_static == is_static)
    }

    /// Whether an import gives this simple name to something other than `full`.
    fn gives_away(&self, simple: &str, full: &str) -> bool {
        let names_other = |name: &String| name != full && name.rsplit('.').next() == Some(simple);
        self.imports.iter().any(|it| names_other(&it.name))
            || self.claimed.get(simple).is_some_and(names_other)
    }
}

/// The names of one new test.
pub struct Names<'a> {
    file: &'a mut FileNames,
    host: &'a str,
    imports: BTreeSet<Import>,
}

impl<'a> Names<'a> {
    pub fn new(file: &'a mut FileNames, host: &'a str) -> Self {
        Self {
            file,
            host,
            imports: BTreeSet::new(),
        }
    }

    pub fn into_imports(self) -> Vec<Import> {
        self.imports.into_iter().collect()
    }

    pub fn of(&mut self, ty: &Type) -> String {
        let is_name = |c: char| c.is_alphanumeric() || "_$.@".contains(c);
        let mut written = String::new();
        let mut rest = ty.text();
        while !rest.is_empty() {
            let name_end = rest.find(|c| !is_name(c)).unwrap_or(rest.len());
            let (name, tail) = rest.split_at(name_end);
            let next = tail.find(is_name).unwrap_or(tail.len());
            written += &self.class(name);
            written += &tail[..next];
            rest = &tail[next..];
        }
        written
    }

    fn class(&mut self, binary: &str) -> String {
        if let Some((_, parameter)) = binary.split_once('@') {
            return parameter.to_owned();
        }
        let canonical = binary.replace('$', ".");
        if let Some((outer, simple)) = binary.rsplit_once('$') {
            let is_around = self.host == outer || self.host.starts_with(&format!("{outer}$"));
            let imported = self.file.imports_exactly(&canonical, false)
                || self.file.imports_exactly(&canonical, true);
            return match is_around || imported {
                true => simple.to_owned(),
                false => format!("{}.{simple}", self.class(outer)),
            };
        }
        let Some((package, simple)) = binary.rsplit_once('.') else {
            return canonical;
        };
        let is_shadowed = (self.file.declared.iter())
            .any(|it| it != binary && it.rsplit(['.', '$']).next() == Some(simple));
        if is_shadowed || self.file.gives_away(simple, binary) {
            return canonical;
        }
        let is_visible = package == self.file.package
            || package == "java.lang"
            || self.file.imports_exactly(binary, false)
            || self.file.imports_exactly(&format!("{package}.*"), false);
        if !is_visible {
            // The file already means something by this name, which an import would change.
            if self.is_known(simple) {
                return canonical;
            }
            self.imports.insert(Import {
                name: canonical.clone(),
                is_static: false,
            });
        }
        self.file.claimed.insert(simple.to_owned(), canonical);
        simple.to_owned()
    }

    /// A static member by its bare name, imported if need be, or qualified where that name is taken.
    pub fn member(&mut self, owner: &str, member: &str) -> String {
        let canonical = owner.replace('$', ".");
        let full = format!("{canonical}.{member}");
        if self.file.imports_exactly(&full, true) {
            return member.to_owned();
        }
        let on_demand = self.file.imports_exactly(&format!("{canonical}.*"), true);
        let is_taken = self.file.gives_away(member, &full) || (!on_demand && self.is_known(member));
        if is_taken {
            return format!("{}.{member}", self.class(owner));
        }
        if !on_demand {
            self.file.claimed.insert(member.to_owned(), full.clone());
            self.imports.insert(Import {
                name: full,
                is_static: true,
            });
        }
        member.to_owned()
    }

    /// Whether the file already uses this name with nothing before it.
    pub fn is_known(&self, name: &str) -> bool {
        self.file.unqualified.contains(name)
    }
}
