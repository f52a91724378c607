//! Projects that Gradle builds.
