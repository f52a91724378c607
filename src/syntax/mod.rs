//! Test sources: parsing, house style and additive edits.
