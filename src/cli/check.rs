//! `cera check`.

use super::context::{Context, Outcome};
use super::values::At;
use crate::error::{Error, Result};
use crate::workflow::push::{self, Place};
use crate::workflow::{check, ci, history};
use crate::{api, render};

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
#[command(after_help = "With no option, all that is due or invalid in the work tree fails. \
                        With --staged or --base, only what the change introduces does.")]
pub struct Args {
    /// Check what git is about to commit
    #[arg(long, group = "subject", conflicts_with = "revision")]
    staged: bool,
    /// Check what merging into REV would bring
    #[arg(long, value_name = "REV", conflicts_with_all = ["revision", "staged", "ci", "pre_push", "pre_receive"])]
    base: Option<String>,
    /// What would be merged [default: HEAD]
    #[arg(long, value_name = "REV", requires = "base", conflicts_with = "history")]
    head: Option<String>,
    /// Check the event that GitHub Actions or GitLab CI is running for
    #[arg(long, group = "subject", conflicts_with = "revision")]
    ci: bool,
    /// Look through each commit of trunk and the index for tampering; with --base, those after it
    #[arg(long, group = "subject", conflicts_with = "revision")]
    history: bool,
    /// Check the push to REMOTE that git describes on standard input (for the pre-push hook)
    #[arg(long, value_name = "REMOTE", group = "subject", conflicts_with = "revision", num_args = 0..=1, default_missing_value = "origin")]
    pre_push: Option<String>,
    /// Check the push that git describes on standard input (for a server's pre-receive hook)
    #[arg(long, group = "subject", conflicts_with = "revision")]
    pre_receive: bool,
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
            base if self.history => history::check(project, base.as_deref())?,
            None if self.ci => ci::check(project)?,
            None if self.pre_receive => push::check(project, &push::updates(&input()?)?, Place::Server)?,
            None if let Some(remote) = &self.pre_push => match push::described_by_pre_commit(project)? {
                Some((remote, update)) => push::check(project, update.as_slice(), Place::Sender(&remote))?,
                None => push::check(project, &push::updates(&input()?)?, Place::Sender(remote))?,
            },
            Some(base) => check::range(project, base, self.head.as_deref())?,
            None if self.staged => check::staged(project)?,
            None => check::whole(project, self.at.revision.as_deref())?,
        };
        let report = report.strict(self.strict);
        context.answer(report.passed(), || api::check(&report), |page| render::findings::check(page, &report))
    }
}

fn input() -> Result<String> {
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut std::io::stdin(), &mut bytes)
        .map_err(|error| Error::caused("read standard input", &error))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
