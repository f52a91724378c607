//! Finds the calls through which a test can get to a gap.

use super::aim::Aim;
use super::amplifiers::Door;
use crate::bytecode::descriptor;
use crate::mutants::MethodRef;
use crate::sketch::Member;
use crate::types::Index;

const MOST_DOORS: usize = 24;

/// The nearest first.
pub fn doors_to<'a>(aim: &Aim, index: &'a Index) -> Vec<Door<'a>> {
    let doors = aim.ways_in.iter().filter_map(|(calls, method)| {
        let outline = index.of_class(&method.class)?;
        let offer = outline.offers().find(|it| is_called(it.member(), method))?;
        Some(Door {
            owner: &outline.ty,
            offer,
            calls: *calls,
        })
    });
    doors.take(MOST_DOORS).collect()
}

/// Whether a call of `member` runs this method, or one that it overrides.
pub fn is_called(member: &Member, method: &MethodRef) -> bool {
    let Some(parameters) = member
        .parameters
        .as_ref()
        .filter(|_| member.name == method.method)
    else {
        return false;
    };
    let taken = parameters.iter().map(|it| it.ty.descriptor());
    descriptor::parameters(&method.descriptor).is_ok_and(|it| taken.eq(it))
}
