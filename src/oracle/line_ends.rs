//! Guesses whether the line ends in an expected text are the platform's or the code's own.

use crate::bytecode::package_of;
use crate::mutants::Catalog;
use crate::sketch::Sketch;

/// The ways in which code asks for the platform's line end, as a class file names them.
const MARKS: [&str; 4] = ["lineSeparator", "line.separator", "println", "newLine"];

/// True if the test passes no line end, and a class of the package that it calls asks for one.
/// The text is the same on this machine either way, so no run could tell.
pub fn has_platform_line_ends(sketch: &Sketch, catalog: &Catalog) -> bool {
    let calls = sketch.steps.iter().filter(|it| it.calls_the_project());
    let called: Vec<&str> = calls
        .filter_map(|it| Some(package_of(it.member()?.owner.text())))
        .collect();
    let mut classes = catalog
        .schemata()
        .iter()
        .filter(|it| called.contains(&package_of(&it.name)));
    let has_mark = |bytes: &[u8]| {
        MARKS
            .iter()
            .any(|mark| bytes.windows(mark.len()).any(|it| it == mark.as_bytes()))
    };
    !sketch.texts().any(|it| it.contains('\n')) && classes.any(|it| has_mark(&it.bytes))
}
