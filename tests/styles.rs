//! Every way that people write tests.
