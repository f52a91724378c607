//! Coverage, as JaCoCo measures it.
//!
//! For a generator, [`Jacoco`] puts its probes into the original classes, a runner says which
//! [`Probes`] a test set, and a [`Ledger`] says what those add to the tests before it.
//!
//! For a team, *uploads* of exec data and XML reports are stored by origin, and [`Figures`] says what
//! they cover of the classes as they are now.

mod agent;
mod command;
mod figures;
mod formats;
mod jacoco;
mod ledger;
mod line_counts;
mod offline;
mod probes;
mod suite;
mod uploads;

pub use agent::dump;
pub use command::measure_command;
pub use figures::{
    ClassFigures, Counter, Counters, Figures, Kind, LineFigures, MethodCounters, MethodFigures,
    Origin, Row, Summary, Table, View,
};
pub use formats::Execution;
pub use jacoco::{Class, Jacoco, Line, Total, Totals};
pub use ledger::{AddedLine, Gain, Ledger, Measure, Missed, Place};
pub use line_counts::{LineCounts, MethodLines};
pub use offline::{Start, instrument};
pub use probes::{Probe, Probes};
pub use suite::{TestClass, probes_of_suite};
pub use uploads::{
    Checked, MAX_UPLOAD_BYTES, add_upload, add_uploads, listing, merged_exec, no_such_origin,
    origins_in, remove_origin, require_origin_name, require_room_for, stamp,
};
