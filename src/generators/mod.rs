//! The sources of candidates. A generator is cheap and untrusted, and none knows another.

pub mod amplify;
pub mod api;
pub mod model;
pub mod search;
