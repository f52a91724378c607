//! The suite's reach per test, and its verdict on every mutant.
