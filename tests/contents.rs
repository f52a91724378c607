//! What projects contain: mocks, processors, other engines and the console.
