//! `cera init`: sets up a project, or a fresh clone of one.

use std::path::Path;

use super::project::{Project, broken_config, read_config};
use super::staging::{self, Change, Then};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::record::config::{Config, is_branch_name};
use crate::record::layout::CONFIG;
use crate::setup::{formatters, hooks};

const IGNORE: (&str, &str) = (".cera/.gitignore", "/drafts/\n/integration/\n");

pub struct Report {
    pub created_repository: bool,
    pub trunk: String,
    /// The files that were committed. Empty if all was in place.
    pub committed: Vec<String>,
    pub hooks: Vec<hooks::Outcome>,
    /// What the user has to do by hand.
    pub advice: Vec<String>,
}

pub fn init(dir: &Path, trunk: Option<&str>, install_hooks: bool) -> Result<Report> {
    let existing = Repo::discover(dir)?;
    let created_repository = existing.is_none();
    let repo = existing.map_or_else(|| Repo::init(dir).and_then(|()| Repo::open(dir)), Ok)?;
    let _lock = repo.lock()?;
    let project = Project::new(repo.clone());
    let (work, head) = (repo.work()?, repo.tree(repo.head()?)?);
    let found = read_config(&work)?.or(read_config(&head)?).transpose().map_err(broken_config)?;
    let config = match found {
        Some(config) if trunk.is_some_and(|asked| asked != config.trunk) => {
            return Err(
                Error::new(format!("trunk is already `{}`", config.trunk)).hint(format!("edit {CONFIG} to change it"))
            );
        }
        Some(config) => config,
        None => Config::new(&choose_trunk(&project, trunk)?),
    };

    let mut changes: Vec<Change> = Vec::new();
    for (path, fresh) in [(CONFIG, config.template()), (IGNORE.0, IGNORE.1.to_owned())] {
        if head.find(path)?.is_none() {
            changes.push((path.to_owned(), Some(work.read(path)?.unwrap_or_else(|| fresh.into_bytes()))));
        }
    }
    let shields = formatters::shield(&work, &head)?;
    changes.extend(shields.edits.into_iter().map(|(path, content)| (path, Some(content))));
    if !changes.is_empty() {
        repo.author()?;
        staging::apply(&repo, &changes, Then::CommitAlone("Set up cera"))?;
    }
    Ok(Report {
        created_repository,
        trunk: config.trunk,
        committed: changes.into_iter().map(|(path, _)| path).collect(),
        hooks: if install_hooks { hooks::install(&repo, hooks::LOCAL)? } else { Vec::new() },
        advice: shields.advice,
    })
}

fn choose_trunk(project: &Project, asked: Option<&str>) -> Result<String> {
    let trunk = match asked {
        Some(asked) => Some(asked.to_owned()),
        None => project.repo.remote_default()?.or(project.repo.branch()?),
    };
    let hint = "name the project's main branch: `cera init --trunk main`";
    match trunk {
        Some(trunk) if is_branch_name(&trunk) => Ok(trunk),
        Some(trunk) => Err(Error::new(format!("`{trunk}` is not the name of a branch")).hint(hint)),
        None => Err(Error::new("no branch is checked out, so trunk is unknown").hint(hint)),
    }
}
