//! `cera setup`.

use super::context::{Context, Outcome};
use crate::error::Result;
use crate::setup::agents::{self, Agent};
use crate::setup::ci::Service;
use crate::setup::hooks;
use crate::workflow::pipeline;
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
    /// A GitHub Actions workflow, for the code and for the index
    Github(Job),
    /// A GitLab CI job, for the code and for the index
    Gitlab(Job),
    /// Hooks, the MCP server and a skill for Claude Code
    Claude(Fitting),
    /// Hooks, the MCP server and a skill for Codex
    Codex(Fitting),
    /// Hooks, the MCP server and a skill for Cursor
    Cursor(Fitting),
    /// Hooks, the MCP server and a skill for Gemini CLI
    Gemini(Fitting),
}

#[derive(clap::Args)]
struct Fitting {
    /// Take them out again
    #[arg(long)]
    uninstall: bool,
}

impl Fitting {
    fn run(self, context: &Context, agent: Agent) -> Result<Outcome> {
        let project = context.project()?;
        if !self.uninstall {
            project.config()?;
        }
        let report = agents::set_up(&project.repo, agent, self.uninstall)?;
        context.report(&report, api::setup::agent, render::setup::agent)
    }
}

#[derive(clap::Args)]
struct Job {
    /// The git repository that CI installs cera from [default: as before, or the CI variable `CERA_SOURCE`]
    #[arg(long, value_name = "URL[#REV]")]
    source: Option<String>,
}

impl Job {
    fn run(self, context: &Context, service: Service) -> Result<Outcome> {
        let report = pipeline::set_up(context.project()?, service, self.source.as_deref())?;
        context.report(&report, api::setup::pipeline, render::setup::pipeline)
    }
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let (wanted, uninstall) = match self.target {
            Target::Hooks { uninstall } => (hooks::LOCAL, uninstall),
            Target::PreReceive { uninstall } => (hooks::SERVER, uninstall),
            Target::Github(job) => return job.run(context, Service::GitHub),
            Target::Gitlab(job) => return job.run(context, Service::GitLab),
            Target::Claude(fitting) => return fitting.run(context, Agent::Claude),
            Target::Codex(fitting) => return fitting.run(context, Agent::Codex),
            Target::Cursor(fitting) => return fitting.run(context, Agent::Cursor),
            Target::Gemini(fitting) => return fitting.run(context, Agent::Gemini),
        };
        let change = if uninstall { hooks::uninstall } else { hooks::install };
        let _lock = context.project()?.lock()?;
        let outcomes = change(&context.project()?.repo, wanted)?;
        let advice = hooks::advice(&context.project()?.repo, &outcomes)?;
        context.remark(|page| render::setup::to_do(page, &advice));
        context.answer(true, || api::setup::hooks(&outcomes, &advice), |page| render::setup::hooks(page, &outcomes))
    }
}
