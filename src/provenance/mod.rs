//! The provenance rules and the gate, as pure functions of stored facts. `spec/rules.md` states them.
//!
//! Each layer asks only the one before it:
//!
//! 1. [`Facts`] finds records by name or by what they mention.
//! 2. [`Graph`] turns records into claims, and follows a premise to its current form.
//! 3. `edges` lists what a claim depends on, and whether someone has vouched for each link.
//! 4. `standing` spreads doubt downstream.
//! 5. `audit` turns one state into findings, and [`gate`] keeps those that a change introduces.
//!
//! [`sealing`] runs the other way: it turns a draft into the record that these rules will read.
//! Everything is lazy and remembered, so a question costs what it touches and not the whole store.

mod audit;
pub mod curation;
mod edges;
pub mod explain;
mod facts;
mod files;
pub mod finding;
pub mod gate;
mod graph;
#[cfg(test)]
mod property;
pub mod redaction;
pub mod sealing;
mod session;
mod standing;

pub use self::edges::{Cover, Edge};
pub use self::facts::{Facts, Key, Overlay};
pub use self::graph::{Claim, Graph, State};
pub use self::session::{Session, Version};
pub use self::standing::{Direction, Standing};
