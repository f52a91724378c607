//! The selectors other than `kills`.
