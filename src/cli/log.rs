//! `cera log`.

use super::context::{Context, Outcome};
use super::values::At;
use crate::error::Result;
use crate::recall::log;
use crate::{api, render};

#[derive(clap::Args)]
pub struct Args {
    /// An entry, or the start of its ID
    id: String,
    #[command(flatten)]
    at: At,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let report = log::log(&self.at.view(context)?, &self.id)?;
        context.report(&report, api::reading::log, render::entries::log)
    }
}
