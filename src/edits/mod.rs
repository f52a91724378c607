//! The edits that make a new sketch from an old one. Each amplifier makes one, at random.

mod arguments;
mod calls;
mod kind;
mod literals;

pub use self::calls::Door;
pub use self::kind::Kind;
use crate::sketch::Sketch;
use crate::values::{Draft, Supplies, Variation};

/// A longer sketch would not make a test that anyone wants to read.
pub const MOST_STEPS: usize = 140;

pub struct Editor<'a, 'v> {
    pub variation: Variation<'v>,
    pub supplies: &'a Supplies,
    /// The calls that lead to the gap aimed at, the nearest first.
    pub doors: &'a [Door<'a>],
    /// As for a [`Draft`].
    pub invents: bool,
}

impl<'v> Editor<'_, 'v> {
    /// None where the sketch has no place for this kind of edit.
    pub fn edit(&mut self, kind: Kind, sketch: &Sketch) -> Option<Sketch> {
        let mut edited = match kind {
            Kind::Null => self.null(sketch),
            Kind::ReplaceLocal => self.replace_local(sketch),
            Kind::DuplicateCall => self.duplicate_call(sketch),
            Kind::RemoveCall => self.remove_call(sketch),
            Kind::AddCall => self.add_call(sketch),
            Kind::CallOnResult => self.call_on_result(sketch),
            _ => literals::amplified(kind, sketch, &mut self.variation),
        }?;
        edited.edits = sketch.edits + 1;
        (edited.steps.len() <= MOST_STEPS && edited.keeps_the_places_of(sketch)).then_some(edited)
    }

    /// The steps of a sketch before `end`, to add to.
    pub fn draft<'d>(&'d mut self, sketch: &'d Sketch, end: usize) -> Draft<'d, 'v> {
        let (steps, host) = (&sketch.steps[..end], &sketch.host);
        let mut draft = Draft::new(steps, host, self.supplies, &mut self.variation);
        draft.invents = self.invents;
        draft
    }
}
