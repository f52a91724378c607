//! The generator that asks a language model. Nothing that a model says is trusted: a reply is only
//! a source of candidates for the gate, or of faults that must compile and survive.

mod context;
mod faults;
mod imports;
mod prompts;
mod repair;
mod reply;
mod writer;

pub use context::{Subject, Target};
pub use faults::{Edit, edits_in, judgement_in};
pub use prompts::{Concern, PromptKind, fault_prompt, judge_prompt};
pub use reply::flaw_of;
pub use writer::{Ensemble, Errand, Gateway, Log, Record, Writer};
