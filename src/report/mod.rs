//! What a run leaves behind, one file per format.
