//! Sources and configuration as editors really save them.
