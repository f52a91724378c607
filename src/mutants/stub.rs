//! The bodies that Descartes' operators put in the place of a whole method.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stub {
    Void,
    Null,
    EmptyArray,
    /// The descriptor of a primitive type, and a value. It also serves for that type's box.
    Constant(char, u8),
    Text(&'static str),
    New,
    EmptyOptional,
    /// The first argument that has the type of the result.
    Argument,
    This,
}

impl Stub {
    /// With Descartes' ids.
    pub(super) const DEFAULTS: [(Self, &'static str); 21] = [
        (Self::Void, "void"),
        (Self::Null, "null"),
        (Self::EmptyArray, "empty"),
        (Self::Constant('Z', 1), "true"),
        (Self::Constant('Z', 0), "false"),
        (Self::Constant('I', 0), "0"),
        (Self::Constant('I', 1), "1"),
        (Self::Constant('S', 0), "(short)0"),
        (Self::Constant('S', 1), "(short)1"),
        (Self::Constant('B', 0), "(byte)0"),
        (Self::Constant('B', 1), "(byte)1"),
        (Self::Constant('J', 0), "0L"),
        (Self::Constant('J', 1), "1L"),
        (Self::Constant('D', 0), "0.0"),
        (Self::Constant('D', 1), "1.0"),
        (Self::Constant('F', 0), "0.0f"),
        (Self::Constant('F', 1), "1.0f"),
        (Self::Constant('C', b' '), r"'\40'"),
        (Self::Constant('C', b'A'), "'A'"),
        (Self::Text(""), r#""""#),
        (Self::Text("A"), r#""A""#),
    ];

    const ON_REQUEST: [(Self, &'static str); 4] = [
        (Self::New, "new"),
        (Self::EmptyOptional, "optional"),
        (Self::Argument, "argument"),
        (Self::This, "this"),
    ];

    pub(super) fn all() -> impl Iterator<Item = (Self, &'static str)> {
        Self::DEFAULTS.into_iter().chain(Self::ON_REQUEST)
    }
}
