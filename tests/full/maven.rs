//! More of Maven.
