//! What a page says of the form that was sent before it.

use std::collections::VecDeque;
use std::sync::Mutex;

use askama::Template;

use crate::error::Error;
use crate::parallel::locked;
use crate::provenance::finding::{Cause, Finding};
use crate::render::causes::describe;

/// So many are remembered, for pages that have yet to be fetched.
const REMEMBERED: usize = 32;
/// A refusal spells out so many findings.
pub const FINDINGS: usize = 10;

#[derive(Clone, Default, Template)]
#[template(path = "serve/said.html")]
pub struct Said {
    pub is_refusal: bool,
    pub text: String,
    pub details: Vec<String>,
    /// The IDs of what was taken for a secret.
    pub secrets: Vec<String>,
    /// The form that has been dealt with, so that the browser may forget what was typed in it.
    pub done: String,
    /// What was typed, where the page has no form to put it back in.
    pub writing: String,
}

pub fn sentence(text: &str) -> String {
    let mut letters = text.trim_end_matches('.').chars();
    // A path or a name keeps its case.
    let is_word = text.split(' ').next().is_some_and(|word| word != "cera" && word.chars().all(char::is_alphabetic));
    let first = letters.next().map(|first| if is_word { first.to_ascii_uppercase() } else { first });
    first.into_iter().chain(letters).chain(['.']).collect()
}

pub fn spelled(finding: &Finding) -> String {
    let words = describe(finding);
    format!("{} {}", sentence(&words.message), sentence(&words.hint))
}

impl Said {
    pub fn done(text: String, form: &str) -> Self {
        Self { text, done: form.rsplit_once('~').map_or(form, |(name, _)| name).to_owned(), ..Self::default() }
    }

    pub fn stale() -> Self {
        let text = "This changed after the page was loaded, so nothing was recorded.".to_owned();
        Self { is_refusal: true, text, ..Self::default() }
    }

    pub fn refused(error: &Error) -> Self {
        let mut said = Self { is_refusal: true, text: sentence(&error.message), ..Self::default() };
        for finding in error.refusal.iter().flatten().take(FINDINGS) {
            said.details.push(match &finding.cause {
                Cause::Secret { id, .. } => {
                    said.secrets.push(id.clone());
                    format!("{} It would be stored for good.", sentence(&describe(finding).message))
                }
                _ => spelled(finding),
            });
        }
        said.details.extend(error.hint.as_deref().map(sentence));
        said
    }

    pub fn with_notices(mut self, notices: &[String]) -> Self {
        self.details.extend(notices.iter().map(|notice| sentence(notice)));
        self
    }
}

/// A redirect carries only the number of what is to be said, so no link can put words on a page.
#[derive(Default)]
pub struct Sayings(Mutex<VecDeque<(u64, Said)>>);

impl Sayings {
    pub fn put(&self, said: Said) -> u64 {
        let mut all = locked(&self.0);
        let number = all.front().map_or(1, |(last, _)| last + 1);
        all.push_front((number, said));
        all.truncate(REMEMBERED);
        number
    }

    /// Each is said once: after a reload it may no longer be true.
    pub fn take(&self, number: &str) -> Option<Said> {
        let (number, mut all) = (number.parse::<u64>().ok()?, locked(&self.0));
        all.iter_mut()
            .find(|(known, said)| *known == number && !said.text.is_empty())
            .map(|it| std::mem::take(&mut it.1))
    }
}
