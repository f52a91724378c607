//! Operators, filters and schemata.
