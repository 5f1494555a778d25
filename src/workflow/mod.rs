//! The use cases that judge or change the store. Each returns a report, and prints nothing.

pub mod assess;
pub mod check;
pub mod checkpoint;
pub mod drafts;
pub mod init;
mod project;
mod staging;
pub mod status;

pub use self::project::Project;
