//! Workers, their protocol and their confinement.
