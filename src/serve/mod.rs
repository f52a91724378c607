//! The page and its API, served on loopback or saved as one file, and the servers for assistants and editors.

mod access;
mod answer;
mod http;
mod lsp;
mod mcp;
mod page;
mod parameters;
mod review;
mod routes;
mod runs;
mod site;
mod snapshot;

pub use http::Server;
pub use lsp::serve_lsp;
pub use mcp::serve_mcp;
pub use page::HTML_FILE;
pub use runs::EVENTS_VARIABLE;
pub use site::Site;
