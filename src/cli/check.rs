//! `cera check`.

use super::context::{Context, Outcome};
use super::values::At;
use crate::error::Result;
use crate::workflow::check;
use crate::{api, render};

#[derive(clap::Args)]
#[command(after_help = "With no option, all that is due or invalid in the work tree fails. \
                        With --staged or --base, only what the change introduces does.")]
pub struct Args {
    /// Check what git is about to commit
    #[arg(long, group = "subject", conflicts_with = "revision")]
    staged: bool,
    /// Check what merging into REV would bring
    #[arg(long, value_name = "REV", group = "subject", conflicts_with = "revision")]
    base: Option<String>,
    /// What would be merged [default: HEAD]
    #[arg(long, value_name = "REV", requires = "base")]
    head: Option<String>,
    /// Fail on deferred assessments too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    at: At,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let project = context.project()?;
        let report = match &self.base {
            Some(base) => check::range(project, base, self.head.as_deref())?,
            None if self.staged => check::staged(project)?,
            None => check::whole(project, self.at.revision.as_deref())?,
        };
        let report = report.strict(self.strict);
        context.answer(report.passed(), || api::check(&report), |page| render::findings::check(page, &report))
    }
}
