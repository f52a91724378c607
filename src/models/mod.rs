//! Asks language models: through a server, through a program, or from a recording.

mod asking;
mod budget;
mod call;
mod command;
mod endpoint;
mod key;
mod recording;
mod refusal;
mod server;
mod settings;
mod wire;

pub use asking::Models;
pub use budget::{Caps, Price};
pub use call::{Call, Finish, Halt, Message, Reply, as_text};
pub use endpoint::Endpoint;
pub use settings::{ModelSettings, Provider};
pub use wire::Protocol;

#[cfg(test)]
mod tests;
