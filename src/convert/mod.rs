//! The use cases that bring reasoning in from other formats, and take it out again.
//!
//! Only `distill`, `export` and `import` do I/O.

mod adr;
pub mod distill;
pub mod export;
mod haul;
mod history;
pub mod import;
pub mod original;
mod revise;
pub mod stamp;
mod text;
