//! `cera why`.

use super::context::{Context, Outcome};
use super::values::At;
use crate::error::Result;
use crate::recall::why;
use crate::{api, render};

#[derive(clap::Args)]
pub struct Args {
    /// A file or a folder, a line of a file, or a symbol or heading as PATH#NAME
    #[arg(value_name = "PATH[:LINE]")]
    place: String,
    /// Show at most N entries
    #[arg(long, value_name = "N", default_value_t = why::USUAL_LIMIT)]
    limit: usize,
    #[command(flatten)]
    at: At,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let report = why::why(&self.at.view(context)?, &self.place, self.at.revision.as_deref(), self.limit)?;
        let project = context.project()?;
        if project.repo.is_shallow() {
            project.notice(format!(
                "maps from the history that this clone lacks are left out: {}",
                project.repo.fetch_hint()
            ));
        }
        context.answer(true, || api::reading::why(&report), |page| render::why::why(page, &report))
    }
}
