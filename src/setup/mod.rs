//! Fitting cera into the tools around it.

pub mod formatters;
pub mod hooks;
