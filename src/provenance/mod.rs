//! The provenance rules and the gate, as pure functions of stored facts. `spec/rules.md` states them.
//!
//! Each module answers one question, and asks only those before it:
//!
//! 1. [`Facts`]: which records have this name, or mention that?
//! 2. [`Graph`]: what is this claim's current form? [`sources`]: which names are one outside source?
//! 3. [`edges`]: what does it depend on? [`cited`]: where is the text that it cites?
//! 4. [`coverage`]: has someone vouched for each of those edges?
//! 5. [`standing`]: how far can it be relied on? [`chart`]: the same, of a whole store at once.
//! 6. [`explain`]: what happened to its premise? [`confirm`]: what has only an agent's word for it?
//! 7. `audit` turns one state into findings, and [`gate`] keeps those that a change introduces.
//!
//! [`sealing`] runs the other way: it turns a draft into the record that these rules will read.
//! Everything is lazy and remembered, so a question costs what it touches and not the whole store.

mod audit;
mod cause;
pub mod chart;
pub mod cited;
pub mod confirm;
pub mod coverage;
pub mod curation;
pub mod edges;
pub mod explain;
pub mod facts;
pub mod finding;
pub mod gate;
mod graph;
mod lessons;
mod memo;
pub mod redaction;
pub mod sealing;
mod session;
pub mod sources;
pub mod standing;
mod sweep;
pub mod upstream;

pub use self::coverage::Cover;
pub use self::edges::Edge;
pub use self::facts::{Facts, Key, Layer, citations_in_whole};
pub use self::graph::{Claim, Graph, State};
pub use self::session::{Session, Version};
pub use self::standing::{Direction, Standing};
