//! Spring, other languages and other JDKs.
