//! The SQLite store in `.caseharden/`.
