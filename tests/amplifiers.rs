//! Each amplifier and distributor at work.
