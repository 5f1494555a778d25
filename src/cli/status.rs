//! `cera status`.

use super::context::{Context, Outcome};
use super::values::At;
use crate::error::Result;
use crate::workflow::status;
use crate::{api, render};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    at: At,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let report = status::status(context.project()?, self.at.revision.as_deref())?;
        context.report(&report, api::reading::status, render::status::status)
    }
}
