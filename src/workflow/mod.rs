//! The use cases that judge or change the store. Each returns a report, and prints nothing.

pub mod assess;
pub mod change;
pub mod check;
pub mod checkpoint;
pub mod ci;
pub mod conversation;
pub mod doctor;
pub mod drafts;
pub mod history;
pub mod index;
pub mod init;
pub mod integration;
mod journal;
pub mod pipeline;
mod project;
pub mod push;
mod receipts;
pub mod redact;
pub mod revert;
pub mod review;
pub mod share;
pub mod staging;
pub mod status;
pub mod why;

pub use self::project::{Project, fresh_session, not_set_up, today};
