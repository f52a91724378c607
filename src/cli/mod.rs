//! One file per command, the configuration, and terminal output.
