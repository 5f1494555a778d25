//! The use cases that bring reasoning in from other formats, and take it out again.

mod adr;
pub mod distill;
pub mod export;
pub mod import;
pub mod original;
mod text;
