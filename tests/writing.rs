//! Where a proposal goes, its comments, and the project's own style tools.
