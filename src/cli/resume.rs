//! `cera resume`.

use super::context::{Context, Outcome};
use crate::error::Result;
use crate::workflow::drafts;

#[derive(clap::Args)]
pub struct Args {
    /// A session, the start of its ID, or one of its entries
    session: String,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        super::new::announce(context, &drafts::resume(context.project()?, &self.session)?)
    }
}
