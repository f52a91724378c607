//! Silencing comments and rules.
