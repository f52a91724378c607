//! `compare`: tests that tell two versions apart.
