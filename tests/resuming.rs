//! Runs that are interrupted, killed or made at the same time.
