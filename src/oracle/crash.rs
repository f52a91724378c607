//! Tells an exception that the code declares from a crash.

use serde::{Deserialize, Serialize};

use super::{Ending, OracleSettings};
use crate::sketch::{Sketch, Type};

/// An exception that the project's code neither throws itself nor declares.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crash {
    pub exception: Type,
    /// The innermost frame in the project's code, as a stack trace writes it.
    pub site: String,
}

pub(super) fn ends_as_declared(
    sketch: &Sketch,
    ending: &Ending,
    settings: &OracleSettings,
) -> bool {
    let Ending::Threw {
        class,
        thrower,
        by_jvm,
        ..
    } = ending
    else {
        return *ending == Ending::Returned;
    };
    (!by_jvm && settings.project_classes.contains(thrower))
        || sketch.expected_exception.as_ref() == Some(class)
        || sketch.last_step().checked_exceptions().contains(class)
}

pub(super) fn of(sketch: &Sketch, ending: &Ending, settings: &OracleSettings) -> Option<Crash> {
    let Ending::Threw { class, site, .. } = ending else {
        return None;
    };
    let (in_class, _method) = site.split('(').next()?.rsplit_once('.')?;
    // An iterator or an optional that is asked for what it does not have is misused, and says so.
    let is_misuse = class.is("java.util.NoSuchElementException")
        || class.is("java.lang.UnsupportedOperationException");
    // A missing file or host is what `throws IOException` is for.
    let is_of_io = ["java.io.", "java.net.", "java.nio.file."]
        .iter()
        .any(|it| class.text().starts_with(it));
    let mut declared = sketch.last_step().checked_exceptions().iter();
    let is_foreseen =
        is_of_io && declared.any(|it| it.is("java.io.IOException") || it.is("java.lang.Exception"));
    let is_crash = settings.project_classes.contains(in_class)
        && !is_misuse
        && !is_foreseen
        && !ends_as_declared(sketch, ending, settings);
    is_crash.then(|| Crash {
        exception: class.clone(),
        site: site.clone(),
    })
}
