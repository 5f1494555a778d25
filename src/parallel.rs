//! The one way of spreading work over the cores.
//!
//! Work that is already on one of the pool's threads is not spread again. A thread that waited for such work would
//! take up other work meanwhile, and could then wait for a lock that it holds itself.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

/// Takes a lock, even after a thread that held it has panicked.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_worth_it(count: usize, least: usize) -> bool {
    count >= least && rayon::current_thread_index().is_none()
}

/// Maps `items` in order, side by side if there are at least `least` of them.
pub fn map<T: Sync, U: Send>(items: &[T], least: usize, work: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
    if is_worth_it(items.len(), least) {
        items.par_iter().map(work).collect()
    } else {
        items.iter().map(work).collect()
    }
}

/// Starts on `items`, in about their order, and returns at once.
pub fn ahead<T: Send + 'static>(items: Vec<T>, work: impl Fn(T) + Sync + Send + 'static) {
    rayon::spawn(move || items.into_iter().par_bridge().for_each(work));
}

/// Starts work that may save time later, and returns at once. Nothing waits for it, and it may never run.
pub fn aside(work: impl FnOnce() + Send + 'static) {
    _ = std::thread::Builder::new().spawn(work);
}

/// Does `other` on a thread of its own, and `here` meanwhile.
pub fn beside<T: Send, U>(other: impl FnOnce() -> T + Send, here: impl FnOnce() -> U) -> (T, U) {
    std::thread::scope(|scope| {
        let (other, here) = (scope.spawn(other), here());
        (other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), here)
    })
}
