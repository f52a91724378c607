//! More of Gradle, in more versions.
