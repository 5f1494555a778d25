//! A graph that forgets, so that judging a change to a whole store takes little more memory than its records.

use super::{Facts, Graph};

/// Unit tests have small stores.
const CLAIMS: usize = if cfg!(test) { 8 } else { 4_096 };
/// A list longer than this is dear to work out again, and is kept.
const LONG: usize = 64;

impl<'a> Graph<'a> {
    /// For one pass over any number of claims.
    pub fn passing(facts: &'a dyn Facts) -> Self {
        Self { room: CLAIMS, ..Self::new(facts) }
    }

    pub(super) fn make_room(&self) {
        if self.claims.len() < self.room {
            return;
        }
        self.claims.clear();
        self.forms.retain(|form| form.as_ref().is_some_and(|form| form.len() > LONG));
        self.backlinks.retain(|all| all.len() > LONG);
        self.edges.retain(|all| all.len() > LONG);
        self.covers.retain(|all| all.len() > LONG);
        self.dependants.retain(|all| all.len() > LONG);
        self.bindings.retain(|all| all.len() > LONG);
    }
}
