//! Tests through the binary, real git and real hooks. They share one executable, which links once.

#![expect(clippy::unwrap_used, reason = "a test should stop where it goes wrong")]

mod harness;
mod recording;
mod tour;
