//! What `cera setup github` and `cera setup gitlab` say.

use super::page::{Page, Tone};
use crate::record::layout::INDEX_BRANCH;
use crate::setup::ci::GITLAB_MAIN;
use crate::workflow::pipeline::{Action, Report};

pub fn set_up(page: &mut Page, report: &Report) {
    for file in &report.files {
        let place = if file.is_on_index { format!("on {INDEX_BRANCH}") } else { "in the work tree".to_owned() };
        let (tone, verb, rest) = match file.action {
            Action::Written => (Tone::Good, if file.is_on_index { "Committed" } else { "Wrote" }, ""),
            Action::Unchanged => (Tone::Plain, "Left", ", which is up to date"),
            Action::Kept => (Tone::Wary, "Left", ", which has edits of yours"),
        };
        page.put(tone, verb).line(format!(" {} {place}{rest}.", file.path));
    }
    for file in report.files.iter().filter(|file| file.needs_include) {
        let place = if file.is_on_index { format!(" on {INDEX_BRANCH}") } else { String::new() };
        page.gap().line(format!("Add this to your {GITLAB_MAIN}{place}, which needs a stage called `test`:"));
        page.line("  include:").line(format!("    - local: {}", file.path));
    }
    if report.needs_variable {
        page.gap().prose(
            "",
            "The job fails until you set the CI variable CERA_SOURCE to cera's git URL, or run this again with `--source URL`.",
        );
    }
    if !report.next.is_empty() {
        page.heading("Next");
    }
    for command in &report.next {
        page.line(format!("  {command}"));
    }
}
