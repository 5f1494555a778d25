//! `integrate finish`, `land` and `abort`: the ways in which an integration ends.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use super::folder::{self, Decision, Finished};
use super::{Integration, Plan, request};
use crate::error::{At, Error, Result};
use crate::git::ObjectId;
use crate::provenance::finding::Finding;
use crate::provenance::{Facts, Graph, State};
use crate::recall::Card;
use crate::record::id::PAGES;
use crate::record::layout::{INDEX_BRANCH, LOG};
use crate::record::seal::Act;
use crate::record::{Record, index, lines};
use crate::workflow::Project;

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
        if !reason.contains(char::is_alphanumeric) {
            return Err(Error::new("the reason is empty").hint("say why, for the reviewer and for the log"));
        }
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
                said.decisions.push(Decision {
                    act,
                    entry: entry.id.clone(),
                    reason: lines::one_line(reason),
                    text: entry.fingerprint,
                    dependants: None,
                });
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
        let old = repo.local_tip(&branch)?;
        let is_same = |old: &ObjectId| {
            repo.tree(Some(*old)).is_ok_and(|was| was.id() == Some(tree))
                && repo.is_ancestor(self.tip, *old).unwrap_or(false)
        };
        let commit = old.filter(is_same).map_or_else(|| repo.commit_tree(tree, &[self.tip], &message(&log)), Ok)?;
        let mut logs = self.state.finished.take().map(|finished| finished.logs).unwrap_or_default();
        logs.retain(|(path, _)| *path != log.path);
        logs.push((log.path.clone(), self.state.said.clone()));
        repo.move_branch(&branch, old, Some(commit))?;
        self.state.finished = Some(Finished { commit: commit.to_string(), logs });
        self.save()?;
        // Merging with what others do is simplest when the folder has the very text that was committed.
        for (path, content) in plan.changes.iter().filter(|(path, _)| !path.starts_with(LOG)) {
            self.write(path, content.as_deref())?;
        }
        let mut report = self.report(plan, log, commit);
        if let Some(remote) = repo.remotes().first() {
            let is_ahead = repo.remote_tip(INDEX_BRANCH)? != Some(self.tip);
            let is_replaced = repo.remote_tip(&branch)?.is_some_and(|pushed| pushed != commit);
            report.link = request::link(repo, remote, &branch);
            for (branch, replace) in
                is_ahead.then_some((INDEX_BRANCH, false)).into_iter().chain([(branch.as_str(), is_replaced)])
            {
                report.publish(self.project, branch, replace, push)?;
            }
        }
        Ok(report)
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
        let mut report = Report { is_landed: true, pushes: Vec::new(), link: None, ..report };
        report.publish(self.project, INDEX_BRANCH, false, push)?;
        Ok(report)
    }
}

impl Report {
    /// Pushes a branch, or else notes the command that would.
    fn publish(&mut self, project: &Project, branch: &str, replace: bool, push: bool) -> Result<()> {
        match project.repo.remotes().first() {
            Some(remote) if push => project
                .repo
                .push(remote, branch, replace)
                .map_err(|error| error.hint(format!("the commit is safe on {branch}"))),
            Some(remote) => {
                self.pushes
                    .push(format!("git push {}{remote} {branch}", if replace { "--force-with-lease " } else { "" }));
                Ok(())
            }
            None if push => {
                Err(Error::new("there is no remote to push to").hint(format!("the commit is safe on {branch}")))
            }
            None => Ok(()),
        }
    }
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

/// Moves the folder out of the way in one step, so that half of it is never taken for an edit.
fn set_aside(project: &Project, dir: &std::path::Path) -> Result<PathBuf> {
    let shelf = project.repo.root()?.join(crate::record::layout::DRAFTS);
    let place =
        fs::create_dir_all(&shelf).and_then(|()| tempfile::Builder::new().prefix("aborted-").tempdir_in(&shelf));
    let place = place.at("create a folder in", &shelf)?.keep();
    fs::remove_dir(&place).and_then(|()| fs::rename(dir, &place)).at("move", dir)?;
    Ok(place)
}

fn discard(project: &Project, dir: &std::path::Path) -> Result<()> {
    let place = set_aside(project, dir)?;
    fs::remove_dir_all(&place).at("remove", &place)
}

/// Closes the integration. It must work however broken that is, so it reads as little as it can.
pub fn abort(project: &Project) -> Result<Aborted> {
    let (repo, dir) = (&project.repo, Integration::folder(project)?);
    let _lock = repo.lock()?;
    if !dir.exists() {
        return Err(Error::new("no integration is open"));
    }
    let state = folder::read_state(&dir).ok();
    let edits = state
        .as_ref()
        .and_then(|state| folder::edits(&dir, &repo.tree(Some(repo.revision(&state.base).ok()?)).ok()?).ok());
    let decisions = state.as_ref().map_or(0, |state| {
        state.said.decisions.len()
            + state.said.verdicts.len()
            + state.said.considered.iter().filter(|one| one.reason.is_some()).count()
    });
    let is_idle = decisions == 0 && edits.as_ref().is_some_and(Vec::is_empty);
    let kept = if is_idle { discard(project, &dir).map(|()| None)? } else { Some(set_aside(project, &dir)?) };
    let branch = state.filter(|state| state.finished.is_some()).map(|state| format!("cera-integrate/{}", state.id));
    Ok(Aborted {
        edited: edits.unwrap_or_default().into_iter().map(|(path, _)| path).collect(),
        decisions,
        kept,
        branch,
    })
}
