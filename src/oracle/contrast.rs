//! Tells two versions of the code apart by what one sketch shows of each.

/// One value that a test looks at, as each version gives it.
#[derive(Clone, Debug)]
pub struct Contrast {
    pub here: String,
    pub there: String,
    /// Whether the test expects this version's value, and not the other's.
    pub passes_here: bool,
}
