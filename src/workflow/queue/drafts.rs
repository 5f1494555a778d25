//! Drafts that `checkpoint` refuses only for what they would make due. Staging one puts those questions in the queue.
//!
//! Each trial takes the lock on its own account, so the caller must not hold that.

use std::path::PathBuf;

use super::{Outcome, digest};
use crate::error::Result;
use crate::project::{self, Finish, Project};
use crate::provenance::finding::Finding;
use crate::record::actor::Actor;
use crate::workflow::checkpoint::{self, Options, Report};
use crate::workflow::drafts::{self, Input};

/// Each is sealed on trial, so no more than these are looked at.
const MOST: usize = 5;

pub struct HeldUp {
    pub name: String,
    pub focus: String,
    /// None are, if it was sealed by a run that died before it could remove the draft.
    pub due: usize,
    pub sighting: String,
    /// Nobody knows who wrote a draft. One that does what an agent may not do alone must not pass for a person's.
    actor: Actor,
}

fn read(project: &Project, path: PathBuf) -> Option<(String, Input)> {
    let input = drafts::gather(project, &[path]).ok()?.pop()?;
    Some((digest((&input.name, &input.hash)), input))
}

fn stage(project: &Project, input: Input, dry_run: bool) -> Result<Report> {
    checkpoint::checkpoint(project, &[input], &Options { finish: Finish::Stage, dry_run, ..Options::default() })
}

pub fn held_up(project: &Project) -> Result<Vec<HeldUp>> {
    let trial = Project::new(project.repo.clone()).used_by(Actor::Agent);
    let tried = |path| {
        let (sighting, input) = read(&trial, path)?;
        let (name, Report { maps, findings, repeated, .. }) = (input.name.clone(), stage(&trial, input, true).ok()?);
        let (focus, due) = (maps.first()?.0.front.focus.clone(), findings.iter().filter(|it| it.is_due()).count());
        let actor = if findings.iter().any(Finding::is_unconfirmed) { Actor::Agent } else { project.actor() };
        (due > 0 || !repeated.is_empty()).then_some(HeldUp { name, focus, due, sighting, actor })
    };
    Ok(project::drafts::waiting(project)?.into_iter().take(MOST).filter_map(tried).collect())
}

/// As `checkpoint --no-commit`, if the draft is still as it was seen.
pub fn take_in(project: &Project, seen: &str) -> Result<Outcome<Report>> {
    let Some(held) = held_up(project)?.into_iter().find(|held| held.sighting == seen) else {
        return Ok(Outcome::Stale);
    };
    let sealer = Project::new(project.repo.clone()).used_by(held.actor);
    let _lock = sealer.lock()?;
    match read(&sealer, held.name.into()).filter(|(sighting, _)| sighting == seen) {
        Some((_, input)) => stage(&sealer, input, false).map(Outcome::Done),
        None => Ok(Outcome::Stale),
    }
}
