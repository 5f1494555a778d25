//! `integrate finish`, `land` and `abort`: the ways in which an integration ends.

use std::path::PathBuf;
use std::sync::Arc;

use super::decide::checked;
use super::folder::{self, discard, set_aside};
use super::state::{self, Decision, Round};
use super::{Integration, Plan, request};
use crate::error::{Error, Result};
use crate::git::ObjectId;
use crate::provenance::finding::{Finding, shell_word};
use crate::provenance::{Facts, Graph, State};
use crate::recall::Card;
use crate::record::id::PAGES;
use crate::record::layout::{INDEX_BRANCH, INTEGRATION, LOG};
use crate::record::seal::{Act, Binding};
use crate::record::{Record, index};
use crate::workflow::{self, Project};

pub struct Report {
    pub branch: String,
    pub commit: ObjectId,
    pub log: Arc<Record>,
    pub warnings: Vec<Finding>,
    /// The index as a newcomer would get it: its pages' text, and its live entries.
    pub pages: Vec<String>,
    pub entries: Vec<Card>,
    /// The commands that publish it, in order.
    pub pushes: Vec<String>,
    /// Where a pull request against the index can be opened.
    pub link: Option<String>,
    pub is_landed: bool,
}

pub struct Aborted {
    pub edited: Vec<String>,
    pub decisions: usize,
    /// Where the folder was moved to, if it held any work.
    pub kept: Option<PathBuf>,
    pub branch: Option<String>,
}

impl Integration<'_> {
    /// Gives `reason` to each entry that was edited by hand since its last decision.
    fn explain(&mut self, reason: &str) -> Result<()> {
        let reason = checked(reason)?;
        let plan = self.plan()?;
        let mut said = self.state.said.clone();
        for entry in plan.delta.added.iter().flat_map(|record| record.entries()) {
            let last = said.decisions.iter().rfind(|decision| decision.entry == entry.id);
            if last.is_none_or(|last| last.text != entry.fingerprint) {
                let is_new = last.is_none() && self.base.group(entry.id.as_str()).is_empty();
                let act = match entry.origin() {
                    Some(_) if is_new => Act::Promoted,
                    None if is_new => Act::Added,
                    _ => Act::Updated,
                };
                said.decisions.push(Decision::new(act, entry, &reason));
            }
        }
        Self::check_secrets(&self.plan_with(&said, &[])?)?;
        self.state.said = said;
        self.save()
    }

    /// Checks the integration, and commits it to its own branch as one commit on the index's tip.
    pub fn finish(&mut self, reason: Option<&str>, push: bool) -> Result<Report> {
        let repo = &self.project.repo;
        reason.map_or(Ok(()), |reason| self.explain(reason))?;
        let plan = self.plan()?;
        if plan.findings.iter().any(Finding::is_error) {
            return Err(Error::refused(
                "the integration was not committed, and its folder is as you left it",
                plan.findings,
            ));
        }
        let Some(log) = plan.log.clone() else {
            let hint = "see `cera integrate inbox`, or close it with `cera integrate abort`";
            return Err(Error::refused("this integration changes nothing", Vec::new()).hint(hint));
        };
        let (branch, tree) = (self.branch(), repo.write_tree(Some(self.tip), &plan.changes)?);
        if repo.tips(&branch)?.into_iter().any(|tip| self.is_foreign(tip)) {
            let hint = format!(
                "copy what should stay into {INTEGRATION}/, then delete or rename that branch, here and on the remote"
            );
            return Err(Error::refused(
                format!("{branch} holds work that did not start from this integration"),
                Vec::new(),
            )
            .hint(hint));
        }
        let old = repo.local_tip(&branch)?;
        let is_same = |old: &ObjectId| {
            repo.tree(Some(*old)).is_ok_and(|was| was.id() == Some(tree))
                && repo.is_ancestor(self.tip, *old).unwrap_or(false)
        };
        let commit = old.filter(is_same).map_or_else(|| repo.commit_tree(tree, &[self.tip], &message(&log)), Ok)?;
        repo.move_branch(&branch, old, Some(commit))?;
        let is_first_pin = |binding: &&Binding| binding.verdict.is_none() && binding.after.is_none();
        self.state.said.pins = log.bindings.iter().filter(is_first_pin).cloned().collect();
        let said = self.state.said.clone();
        self.state.rounds.push(Round { log: log.path.clone(), said, commits: vec![commit.to_string()] });
        self.save()?;
        // Merging with what others do is simplest when the folder has the very text that was committed.
        for (path, content) in plan.changes.iter().filter(|(path, _)| !path.starts_with(LOG)) {
            self.write(path, content.as_deref())?;
        }
        let mut report = self.report(plan, log, commit);
        if let Some(remote) = repo.remotes().first() {
            self.warn_of_unpushed_trunk(remote)?;
            let is_ahead = repo.remote_tip(INDEX_BRANCH)? != Some(self.tip);
            let is_replaced = repo.remote_tip(&branch)?.is_some_and(|pushed| pushed != commit);
            report.link = request::link(repo, remote, &branch);
            for (branch, replace) in
                is_ahead.then_some((INDEX_BRANCH, false)).into_iter().chain([(branch.as_str(), is_replaced)])
            {
                report.pushes.extend(publish(self.project, branch, replace, push)?);
            }
        } else {
            publish(self.project, &branch, false, push)?;
        }
        Ok(report)
    }

    /// Whether replacing this tip of the integration's branch would lose someone's work.
    fn is_foreign(&self, tip: ObjectId) -> bool {
        let repo = &self.project.repo;
        let known = self.state.rounds.iter().flat_map(|round| &round.commits);
        let mut known = known.filter_map(|hex| ObjectId::from_hex(hex.as_bytes()).ok()).chain([self.tip]);
        !self.state.has_taken_in(tip) && !known.any(|commit| repo.is_ancestor(tip, commit).unwrap_or(false))
    }

    /// The remote checks the index against its own trunk, which may lack what this one has.
    fn warn_of_unpushed_trunk(&self, remote: &str) -> Result<()> {
        let Some(trunk) = workflow::index::trunk_named_by(&self.base.index)? else { return Ok(()) };
        let repo = &self.project.repo;
        let shared = self.project.pair(repo.tree(repo.remote_tip(&trunk)?)?, &self.base.index)?;
        if !self.base.since(&shared).added.is_empty() {
            self.project.notice(format!(
                "{remote} lacks sessions that your {trunk} has. Push them first: `git push {remote} {}`",
                shell_word(&trunk)
            ));
        }
        Ok(())
    }

    fn report(&self, plan: Plan, log: Arc<Record>, commit: ObjectId) -> Report {
        let state = plan.over(&self.base);
        let graph = Graph::new(&state);
        let page = |name: &&str| Some(index::written_part(&state.group(name).pop()?.entries().last()?.prose));
        let ids = graph.ids().into_iter().filter(|id| id.session_name().is_none() && !id.is_page());
        Report {
            branch: self.branch(),
            pages: PAGES.iter().filter_map(page).filter(|text| !text.is_empty()).collect(),
            entries: ids.filter_map(|id| Card::of(&graph, &id)).filter(|card| card.state == State::Live).collect(),
            warnings: plan.findings,
            pushes: Vec::new(),
            link: None,
            is_landed: false,
            commit,
            log,
        }
    }

    /// Finishes, moves the local index to the result, and closes the integration.
    pub fn land(mut self, reason: Option<&str>, push: bool) -> Result<Report> {
        let repo = &self.project.repo;
        let old = repo.local_tip(INDEX_BRANCH)?;
        let report = self.finish(reason, false)?;
        if old.map(|old| repo.is_ancestor(old, report.commit)).transpose()? == Some(false) {
            return Err(Error::new("the index moved meanwhile").hint("run this again"));
        }
        repo.move_branch(INDEX_BRANCH, old, Some(report.commit))?;
        self.drop_branch()?;
        discard(self.project, &self.dir)?;
        let pushes = publish(self.project, INDEX_BRANCH, false, push)?.into_iter().collect();
        Ok(Report { is_landed: true, pushes, link: None, ..report })
    }
}

/// Pushes a branch, or else gives the command that would.
fn publish(project: &Project, branch: &str, replace: bool, push: bool) -> Result<Option<String>> {
    let safe = |error: Error| error.hint(format!("the commit is safe on {branch}"));
    match project.repo.remotes().first() {
        Some(remote) if push => project.repo.push(remote, branch, replace).map(|()| None).map_err(safe),
        Some(remote) => Ok(Some(format!(
            "git push {}{} {branch}",
            if replace { "--force-with-lease " } else { "" },
            shell_word(remote)
        ))),
        None if push => Err(safe(Error::new("there is no remote to push to"))),
        None => Ok(None),
    }
}

/// The index after `land` with no integration open.
pub struct Joined {
    pub commit: ObjectId,
    pub pushes: Vec<String>,
}

/// Joins a diverged local index with the remote's, and publishes one that is ahead.
pub fn join(project: &Project, push: bool) -> Result<Joined> {
    let _lock = project.repo.lock()?;
    workflow::index::join(project)?;
    let commit = project.required_index()?;
    if project.repo.remotes().is_empty() || project.repo.remote_tip(INDEX_BRANCH)? == Some(commit) {
        return Err(super::none_open());
    }
    Ok(Joined { commit, pushes: publish(project, INDEX_BRANCH, false, push)?.into_iter().collect() })
}

fn message(log: &Record) -> String {
    let reasons: String = log
        .actions
        .iter()
        .take(50)
        .map(|action| format!("\n{} {}: {}", action.act, action.entry, action.reason))
        .collect();
    format!("{}\n{reasons}", log.front.focus).replace(|c: char| c.is_control() && c != '\n', " ")
}

/// Closes the integration. It must work however broken that is, so it reads as little as it can.
pub fn abort(project: &Project) -> Result<Aborted> {
    let (repo, dir) = (&project.repo, Integration::folder(project)?);
    let _lock = repo.lock()?;
    if !dir.exists() {
        return Err(super::none_open());
    }
    let state = state::State::read(&dir).ok();
    let edits = state
        .as_ref()
        .and_then(|state| folder::edits(&dir, &repo.tree(Some(repo.revision(&state.base).ok()?)).ok()?).ok());
    let decisions = state.as_ref().map_or(0, |state| state.said.count());
    let is_idle = decisions == 0 && edits.as_ref().is_some_and(Vec::is_empty);
    let kept = if is_idle { discard(project, &dir).map(|()| None)? } else { Some(set_aside(project, &dir)?) };
    let branch = state.filter(|state| !state.rounds.is_empty()).map(|state| state.branch());
    Ok(Aborted {
        edited: edits.unwrap_or_default().into_iter().map(|(path, _)| path).collect(),
        decisions,
        kept,
        branch,
    })
}
