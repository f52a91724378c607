//! Java types, as javac reported them. Nothing here infers one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

const PRIMITIVES: [(&str, &str); 8] = [
    ("boolean", "java.lang.Boolean"),
    ("byte", "java.lang.Byte"),
    ("char", "java.lang.Character"),
    ("double", "java.lang.Double"),
    ("float", "java.lang.Float"),
    ("int", "java.lang.Integer"),
    ("long", "java.lang.Long"),
    ("short", "java.lang.Short"),
];

const IMMUTABLE: [&str; 7] = [
    "java.lang.String",
    "java.lang.Class",
    "java.math.BigDecimal",
    "java.math.BigInteger",
    "java.math.RoundingMode",
    "java.util.Locale",
    "void",
];

/// A type as Java writes it, but with binary class names: `java.util.List<a.B$C>[]`.
/// A type parameter of the test class follows its erasure: `java.lang.Object@E`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Type(Arc<str>);

impl Type {
    pub fn new(text: &str) -> Self {
        Self(text.into())
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// The class or primitive type alone, without type arguments or brackets.
    pub fn class(&self) -> &str {
        let end = self
            .0
            .bytes()
            .position(|it| matches!(it, b'<' | b'[' | b'@'));
        &self.0[..end.unwrap_or(self.0.len())]
    }

    pub fn simple_name(&self) -> &str {
        self.class().rsplit(['.', '$']).next().unwrap_or_default()
    }

    pub fn erased(&self) -> Self {
        let brackets = self.0.len() - self.0.trim_end_matches("[]").len();
        Self::new(&format!("{}{}", self.class(), "[]".repeat(brackets / 2)))
    }

    /// Its type arguments. A wildcard is one that starts with `?`.
    pub fn arguments(&self) -> Vec<Self> {
        let inside = self
            .0
            .split_once('<')
            .and_then(|(_, rest)| rest.strip_suffix('>'));
        let mut depth = 0;
        let is_separator = |letter: char| {
            depth += i32::from(letter == '<') - i32::from(letter == '>');
            letter == ',' && depth == 0
        };
        match inside {
            Some(inside) => inside
                .split(is_separator)
                .map(|it| Self::new(it.trim()))
                .collect(),
            None => Vec::new(),
        }
    }

    /// As a class file writes its erasure.
    pub fn descriptor(&self) -> String {
        match (self.component(), self.class()) {
            (Some(component), _) => format!("[{}", component.descriptor()),
            (_, "boolean") => "Z".to_owned(),
            (_, "long") => "J".to_owned(),
            (_, name) if self.is_primitive() => name[..1].to_uppercase(),
            (_, name) => format!("L{};", name.replace('.', "/")),
        }
    }

    pub fn is_primitive(&self) -> bool {
        self.primitive().is_some() && !self.is_boxed()
    }

    /// Whether its values can be spelt out.
    pub fn has_literals(&self) -> bool {
        self.primitive().is_some() || self.is("java.lang.String")
    }

    pub fn component(&self) -> Option<Self> {
        self.0.strip_suffix("[]").map(Self::new)
    }

    /// The type parameters of the test class that it mentions.
    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        let after_marks = self.0.split('@').skip(1);
        after_marks.filter_map(|it| it.split([',', '>', '[']).next())
    }

    pub fn is(&self, name: &str) -> bool {
        self.0.starts_with(name) && !self.is_array() && self.class() == name
    }

    pub fn is_array(&self) -> bool {
        self.0.ends_with("[]")
    }

    pub fn is_void(&self) -> bool {
        self.is("void")
    }

    pub fn is_boxed(&self) -> bool {
        PRIMITIVES.iter().any(|(_, name)| *self.0 == **name)
    }

    /// The primitive type that this is, or boxes.
    pub fn primitive(&self) -> Option<&'static str> {
        PRIMITIVES
            .iter()
            .find(|(name, boxed)| *self.0 == **name || *self.0 == **boxed)
            .map(|(name, _)| *name)
    }

    pub fn is_from_jdk(&self) -> bool {
        self.primitive().is_some() || self.0.starts_with("java.") || self.0.starts_with("javax.")
    }

    /// Whether a call can change a value of this type, for all that its name tells.
    pub fn may_change(&self) -> bool {
        self.primitive().is_none() && !IMMUTABLE.iter().any(|name| self.is(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_generic_array_comes_apart() {
        let ty = Type::new("java.util.Map$Entry<a.B[], ? extends a.C>[][]");
        assert_eq!(ty.class(), "java.util.Map$Entry");
        assert_eq!(ty.simple_name(), "Entry");
        assert_eq!(ty.erased().text(), "java.util.Map$Entry[][]");
        assert!(ty.component().unwrap().is_array());
        assert_eq!(ty.descriptor(), "[[Ljava/util/Map$Entry;");
        let arguments = Type::new("a.Map<a.Map<a.B, a.C>, ?>").arguments();
        assert_eq!(arguments, [Type::new("a.Map<a.B, a.C>"), Type::new("?")]);
    }

    #[test]
    fn a_type_parameter_is_known_by_its_erasure() {
        let ty = Type::new("java.util.Map<java.lang.Object@K, java.lang.Number@V[]>");
        assert_eq!(ty.parameters().collect::<Vec<_>>(), ["K", "V"]);
        assert_eq!(
            Type::new("java.lang.Object@E[]").erased().text(),
            "java.lang.Object[]"
        );
    }

    #[test]
    fn an_array_of_primitives_is_not_primitive() {
        assert!(Type::new("int[]").may_change());
        assert_eq!(Type::new("int[]").primitive(), None);
        assert_eq!(Type::new("java.lang.Character").primitive(), Some("char"));
    }
}
