//! `cera list`.

use super::context::{Context, Outcome};
use super::values::{self, At};
use crate::error::Result;
use crate::provenance::{Graph, Standing, State};
use crate::recall::list::{self, Filter};
use crate::recall::sessions;
use crate::record::vocabulary::{Attribution, Kind, Weight};
use crate::{api, render};

#[derive(clap::Args)]
#[command(after_help = "Give a filter several values, split by commas, to match any of them.")]
pub struct Args {
    /// STEP, SHIFT, DISC, DEC, ASM, RP, OQ, ERR or ENT
    #[arg(long, value_delimiter = ',', value_parser = values::kind)]
    kind: Vec<Kind>,
    /// A tag of the entry, or of its session
    #[arg(long, value_delimiter = ',')]
    tag: Vec<String>,
    /// pivotal, substantive or supporting
    #[arg(long, value_delimiter = ',')]
    weight: Vec<Weight>,
    /// human, ai or collaborative
    #[arg(long, value_delimiter = ',')]
    attribution: Vec<Attribution>,
    /// live, superseded or retracted
    #[arg(long, value_delimiter = ',')]
    state: Vec<State>,
    /// sound, due, deferred, in-doubt or behind
    #[arg(long, value_delimiter = ',')]
    standing: Vec<Standing>,
    /// A session, or the start of its ID
    #[arg(long, value_delimiter = ',')]
    session: Vec<String>,
    /// Only the index's entries
    #[arg(long, conflicts_with = "session")]
    index: bool,
    /// List sessions instead: their outcomes, what was promoted, and whether they are integrated
    #[arg(long, conflicts_with_all = ["kind", "weight", "attribution", "state", "standing", "session", "index", "limit"])]
    sessions: bool,
    /// Show at most N
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    at: At,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        if self.sessions {
            let rows = sessions::index(&Graph::new(&self.at.view(context)?), &self.tag);
            return context.answer(
                true,
                || api::reading::sessions(&rows),
                |page| render::entries::sessions(page, &rows),
            );
        }
        let filter = Filter {
            only_index: self.index,
            kinds: self.kind,
            tags: self.tag,
            weights: self.weight,
            attributions: self.attribution,
            states: self.state,
            standings: self.standing,
            sessions: self.session,
        };
        let cards = list::list(&self.at.view(context)?, &filter, self.limit)?;
        let outcome =
            context.answer(true, || api::reading::list(&cards), |page| render::entries::list(page, &cards))?;
        if cards.cards.is_empty() && !cards.truncated {
            context.remark(|page| _ = page.line("No entries match."));
        }
        Ok(outcome)
    }
}
