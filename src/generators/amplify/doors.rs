//! Finds the calls through which a test can get to a gap.

use super::aim::Aim;
use crate::edits::Door;
use crate::types::Index;

const MOST_DOORS: usize = 24;

/// The nearest first.
pub fn doors_to<'a>(aim: &Aim, index: &'a Index) -> Vec<Door<'a>> {
    let doors = aim.ways_in.iter().filter_map(|(calls, method)| {
        let outline = index.of_class(&method.class)?;
        let offer = outline.offers().find(|it| it.member().runs(method))?;
        Some(Door {
            owner: &outline.ty,
            offer,
            calls: *calls,
        })
    });
    doors.take(MOST_DOORS).collect()
}
