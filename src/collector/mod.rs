//! Sends the outcome of `dspot` to MongoDB, and by mail to whoever asked for it there.

mod mail;
mod mongo;

pub use mail::Mailer;
pub use mongo::{Collection, Outcome};
