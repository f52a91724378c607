//! Many runs that are killed at random moments.
