//! The use cases that bring reasoning in from other formats, and take it out again.

pub mod distill;
pub mod export;
