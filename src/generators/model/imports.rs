//! The imports that a name which the compiler does not know may need.

use std::collections::BTreeMap;

use crate::project::{Module, files_below, has_extension};
use crate::syntax::{Import, Language, Source};

const MOST_FILES_READ: usize = 300;
const MOST_GUESSES: usize = 4;
const USUAL: [(&str, &str); 7] = [
    (
        "java.util",
        "List ArrayList LinkedList Map HashMap LinkedHashMap TreeMap Set HashSet LinkedHashSet TreeSet Arrays Collection Collections Comparator Iterator Optional Locale Objects Properties Date UUID NoSuchElementException",
    ),
    ("java.util.function", "Function Supplier Consumer Predicate"),
    ("java.util.stream", "Stream Collectors IntStream"),
    (
        "java.io",
        "IOException StringReader StringWriter PrintWriter ByteArrayInputStream ByteArrayOutputStream",
    ),
    ("java.math", "BigDecimal BigInteger RoundingMode"),
    (
        "java.time",
        "Duration Instant LocalDate LocalDateTime ZoneOffset",
    ),
    ("java.nio.charset", "StandardCharsets"),
];

/// By simple name, the likeliest first: what the project's own tests import comes before all else.
pub struct ImportIndex(BTreeMap<String, Vec<Import>>);

impl ImportIndex {
    /// `classes` are the binary names of the project's own.
    pub fn of(module: &Module, classes: &[String]) -> Self {
        let files = module.test_sources.iter().flat_map(|it| files_below(it));
        let files = files
            .filter(|it| has_extension(it, "java") || has_extension(it, "kt"))
            .take(MOST_FILES_READ);
        let sources = files.filter_map(|it| Source::read(&it, &module.encoding).ok());
        let imported = sources.flat_map(|it| it.imports().to_vec());
        let usual = USUAL
            .iter()
            .flat_map(|(package, names)| names.split(' ').map(move |it| format!("{package}.{it}")));
        let types = classes.iter().map(|it| it.replace('$', ".")).chain(usual);
        let mut index = BTreeMap::<_, Vec<_>>::new();
        for import in imported.chain(types.map(|name| Import {
            name,
            is_static: false,
        })) {
            let known = index.entry(simple(&import).to_owned()).or_default();
            known.extend((!known.contains(&import)).then_some(import));
        }
        Self(index)
    }

    /// A name may also lie beside one that the file imports, as `assertThrows` does beside `assertEquals`.
    pub fn guesses(&self, name: &str, source: &Source) -> Vec<Import> {
        let is_type = name.starts_with(char::is_uppercase);
        let start = |it: &str| it.chars().take(3).collect::<String>();
        let is_kin = |it: &&Import| match is_type {
            true => !it.is_static && it.name.contains("junit"),
            false => {
                start(simple(it)) == start(name)
                    || (name == "fail" && simple(it).starts_with("assert"))
            }
        };
        let beside = source.imports().iter().filter(is_kin).map(|it| Import {
            name: format!("{}{name}", &it.name[..it.name.len() - simple(it).len()]),
            is_static: it.is_static,
        });
        let known = self.0.get(name).into_iter().flatten().cloned();
        let all: Vec<Import> = match is_type {
            true => known.chain(beside).collect(),
            false => beside.chain(known).collect(),
        };
        let mut guesses = Vec::new();
        for mut import in all {
            import.is_static &= source.language() == Language::Java;
            guesses.extend((!guesses.contains(&import)).then_some(import));
        }
        guesses.truncate(MOST_GUESSES);
        guesses
    }
}

fn simple(import: &Import) -> &str {
    import.name.rsplit('.').next().unwrap_or_default()
}

/// The name that an error of javac's or kotlinc's is about, if it says that it is unknown.
pub fn unknown_name(message: &str) -> Option<&str> {
    let after = |mark: &str| message.split_once(mark).map(|(_, rest)| rest.trim_start());
    let is_of_a_value = after("location:").is_some_and(|it| it.starts_with("variable"));
    let in_java = after("symbol:")
        .filter(|_| !is_of_a_value)
        .and_then(|it| Some(it.split_once(' ')?.1));
    let as_a_package = message
        .strip_prefix("package ")
        .filter(|it| it.ends_with("does not exist"));
    let rest = in_java
        .or(as_a_package)
        .or_else(|| after("nresolved reference"))?;
    let mut words = rest.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.find(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_compilers_name_what_they_do_not_know() {
        for (message, name) in [
            (
                "cannot find symbol\n  symbol:   class List\n  location: class a.T",
                Some("List"),
            ),
            (
                "cannot find symbol\n  symbol:   method fail(java.lang.String)\n  location: class a.T",
                Some("fail"),
            ),
            (
                "cannot find symbol\n  symbol:   method size()\n  location: variable cart of type a.Cart",
                None,
            ),
            ("package Map does not exist", Some("Map")),
            ("Unresolved reference 'assertNull'.", Some("assertNull")),
            (
                "incompatible types: int cannot be converted to String",
                None,
            ),
        ] {
            assert_eq!(unknown_name(message), name);
        }
    }
}
