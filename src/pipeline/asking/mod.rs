//! `extend` and `concern`: the runs in which a language model writes tests.

mod concern;
mod extend;
mod faults;
mod inquiry;
mod subjects;

use std::sync::Arc;

pub use concern::concern;
pub use extend::{Extension, extend};

use crate::generators::model::{Concern, Ensemble, PromptKind};
use crate::models::ModelSettings;
use crate::mutants::WrittenFault;

#[derive(Clone, Debug, Default)]
pub struct Asking {
    pub provider: ModelSettings,
    /// Of the models that write tests.
    pub ensemble: Ensemble,
    /// Each has a round, in this order.
    pub prompts: Vec<PromptKind>,
    /// The most classes to ask about.
    pub max_classes: usize,
    /// Whether the prompts are only to be shown.
    pub is_dry: bool,
    /// Whether the run has other generators, and a model is asked only about what those leave.
    pub is_last_resort: bool,
    pub concern: Option<Concerning>,
    /// If there are any, no other mutant is judged.
    pub faults: Arc<[WrittenFault]>,
}

#[derive(Clone, Debug)]
pub struct Concerning {
    pub concern: Concern,
    pub fault_writers: Ensemble,
    pub faults_per_class: usize,
    pub judge: String,
}
