//! Checks that a reader's time grows about as its input does.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use cpu_time::ThreadTime;

/// Only one input in this many is tried, since it costs as much as all the others.
const ONE_IN: usize = 200;
const BYTES: usize = 8 << 10;
/// A shorter time is mostly noise.
const NOTICEABLE: Duration = Duration::from_millis(10);

/// Repeats a piece of the input in its place. The input picks the piece, so a find can be run again.
pub fn check(read: fn(&[u8]), input: &[u8]) {
    let pick = |salt: u8, below: usize| {
        let mut hasher = DefaultHasher::new();
        (salt, input).hash(&mut hasher);
        usize::try_from(hasher.finish() % below as u64).expect("it is below a usize")
    };
    if input.is_empty() || pick(0, ONE_IN) > 0 {
        return;
    }
    let (before, after) = input.split_at(pick(1, input.len()));
    let piece = &after[..after.len().min(1 + pick(2, 1 << pick(3, 8)))];
    let time = |bytes: usize| {
        let grown = [before, &piece.repeat(bytes / piece.len()), after].concat();
        let start = ThreadTime::now();
        read(&grown);
        start.elapsed()
    };
    let small = time(BYTES);
    if small > NOTICEABLE {
        let large = time(4 * BYTES);
        // A busy machine can slow one run, but seldom two.
        let large = if large < small * 10 { large } else { large.min(time(4 * BYTES)) };
        let [before, piece] = [&before[before.len().saturating_sub(60)..], piece].map(String::from_utf8_lossy);
        assert!(large < small * 10, "4 times as much {piece:?} after {before:?} took {large:?}, not {small:?}");
    }
}
