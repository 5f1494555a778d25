//! `cera show`.

use super::context::{Context, Outcome};
use super::values::At;
use crate::error::Result;
use crate::recall::show;
use crate::{api, render};

#[derive(clap::Args)]
pub struct Args {
    /// An entry or a session, or the start of its ID
    id: String,
    #[command(flatten)]
    at: At,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let shown = show::show(&self.at.view(context)?, &self.id)?;
        context.report(&shown, api::reading::show, render::entries::show)
    }
}
