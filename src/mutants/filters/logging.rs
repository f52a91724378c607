//! Lines that call a logging library. Tests are not expected to pin down what is logged.

use std::collections::BTreeSet;

use crate::mutants::body::Body;

const LIBRARIES: [&str; 6] = [
    "java/util/logging",
    "org/apache/commons/logging",
    "org/apache/log4j",
    "org/apache/logging/log4j",
    "org/jboss/logging",
    "org/slf4j",
];

/// Lines are pooled over the class, so that a lambda that builds a message is spared as well.
pub fn lines(bodies: &[Body]) -> BTreeSet<u32> {
    let mut lines = BTreeSet::new();
    for body in bodies {
        let logs = |at: &usize| {
            body.call(*at).is_some_and(|call| {
                LIBRARIES
                    .iter()
                    .any(|library| call.owner.starts_with(library))
            })
        };
        lines.extend(body.positions().filter(logs).map(|at| body.line(at)));
    }
    // Code without line numbers is all on line 0, where one call would spare the whole class.
    lines.remove(&0);
    lines
}
