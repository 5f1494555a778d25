//! What `cera setup AGENT` has done, and what its hooks tell a model.

use super::page::{Page, Tone, clipped};
use crate::setup::agents::Report;
use crate::workflow::conversation::Word;

pub fn set_up(page: &mut Page, report: &Report) {
    for file in &report.files {
        page.put(Tone::Good, format!("{:10}", file.action)).text(file.path);
        page.put(Tone::Faint, format!("  ({})", file.holds)).end();
    }
    super::recording::to_do(page, &report.advice);
}

/// Context is worded as fact, because agents distrust orders that come from a hook.
pub fn word(word: &Word) -> String {
    match word {
        Word::Pack(pack) => format!(
            "This project keeps its reasoning with cera. The `cera` skill says how to use the record, and how to add \
             a session map to it.\n\n{}",
            super::prime::text(pack)
        ),
        Word::Unreadable(error) => format!(
            "This project keeps its reasoning with cera, but the record could not be read: {}. `cera status` says more.",
            clipped(&error.message, 500)
        ),
        Word::Reminder => "cera has no session map for this conversation's recent work. If something was decided, \
             learned or overturned that a later conversation would need, this is a good time to checkpoint it, as the \
             `cera` skill describes. Routine work needs no map. This reminder comes only once."
            .to_owned(),
    }
}
