//! Shows at a terminal how far long work has got. Nothing is drawn unless the command line allows it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Quicker work is over before a bar could be read.
const QUIET_FOR: Duration = Duration::from_millis(400);

/// Whether the next task may draw. One within another may not, as they would share a line.
static IS_FREE: AtomicBool = AtomicBool::new(false);

pub fn allow() {
    IS_FREE.store(true, Relaxed);
}

/// Work of a known size. Its line is cleared when it is dropped.
pub struct Task(Option<ProgressBar>);

impl Task {
    pub fn new(doing: &'static str, steps: usize) -> Self {
        Self(IS_FREE.swap(false, Relaxed).then(|| {
            let style = ProgressStyle::with_template("{msg} [{bar:24}] {pos}/{len}").expect("it is a constant");
            ProgressBar::with_draw_target(Some(steps as u64), ProgressDrawTarget::hidden())
                .with_style(style.progress_chars("=> "))
                .with_message(doing)
                .with_finish(ProgressFinish::AndClear)
        }))
    }

    pub fn advance(&self, steps: usize) {
        let Some(bar) = &self.0 else { return };
        if bar.is_hidden() && bar.elapsed() > QUIET_FOR {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.inc(steps as u64);
    }

    /// Goes through `items`, one step each.
    pub fn over<I: ExactSizeIterator>(doing: &'static str, items: I) -> impl Iterator<Item = I::Item> {
        let task = Self::new(doing, items.len());
        items.inspect(move |_| task.advance(1))
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        if self.0.take().is_some() {
            allow();
        }
    }
}
