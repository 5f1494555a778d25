//! `cera setup`.

use super::context::{Context, Outcome};
use crate::error::Result;
use crate::setup::hooks;
use crate::{api, render};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Target {
    /// The git hooks of this clone. Hooks that are there already keep working
    Hooks {
        /// Take cera's lines out again
        #[arg(long)]
        uninstall: bool,
    },
    /// The hook of a bare repository that others push to
    PreReceive {
        /// Take cera's lines out again
        #[arg(long)]
        uninstall: bool,
    },
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let (wanted, uninstall) = match self.target {
            Target::Hooks { uninstall } => (hooks::LOCAL, uninstall),
            Target::PreReceive { uninstall } => (hooks::SERVER, uninstall),
        };
        let change = if uninstall { hooks::uninstall } else { hooks::install };
        let outcomes = change(&context.project()?.repo, wanted)?;
        context.answer(true, || api::recording::hooks(&outcomes), |page| render::recording::hooks(page, &outcomes))
    }
}
