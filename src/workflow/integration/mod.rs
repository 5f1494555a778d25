//! `cera integrate`: curating the index.
//!
//! An open integration is a plain folder that holds a copy of the index, and a state file with the
//! reasons and assessments given so far (`folder`). Commands edit both (`decide`). What they amount
//! to is worked out afresh each time (`plan`), and only `finish` writes to git.

pub mod decide;
pub mod finish;
mod folder;
pub mod inbox;
mod plan;
mod request;

pub use self::folder::{Integration, Started};
pub use self::plan::Plan;
