//! The gate as every caller meets it: the rules, with the project's policy and what git knows of trunk.

use std::collections::BTreeSet;

use super::{Project, broken_config, index, read_config};
use crate::error::Result;
use crate::git::{self, ObjectId, Tree};
use crate::provenance::finding::{self, Cause, Finding, Severity, Venue};
use crate::provenance::{Graph, confirm, coverage, curation, explain, gate};
use crate::record::Record;
use crate::record::config::{Config, FileGate};
use crate::record::id::EntryId;
use crate::record::layout::{CONFIG, INDEX_README, Role};
use crate::store::Snapshot;

pub enum Gate<'a> {
    Code(Box<Policy<'a>>),
    /// For a change to the index, with trunk held fixed.
    Index,
}

/// What decides how a change to code is judged.
pub struct Policy<'a> {
    project: &'a Project,
    /// The tree that the config is from.
    pub source: Tree,
    config: Config,
    /// Whether this is the way into trunk.
    pub is_landing: bool,
    /// The trees whose records have reached trunk. `None` when the base itself counts as trunk.
    landed: Option<Vec<Tree>>,
    /// Whether the change is the next commit, so that maps which are not pushed yet will land with it.
    is_local: bool,
}

impl Gate<'_> {
    /// What `head` introduces. With several bases it is a merge, and answers for what is new against them all.
    pub fn check(&self, bases: &[Snapshot], head: &Snapshot) -> Result<Vec<Finding>> {
        let against = |base: &Snapshot| match self {
            Self::Code(policy) => policy.introduced(base, head),
            Self::Index => {
                let mut findings = curation::introduced(&Graph::new(base), &Graph::new(head), &head.since(base));
                findings.extend((!index::is_index(&head.index)?).then(no_longer_an_index));
                Ok(findings)
            }
        };
        let mut findings = gate::common(bases.iter().map(against).collect::<Result<_>>()?);
        if let (Self::Code(policy), Some(base)) = (self, bases.first()) {
            findings.extend(policy.map_required(base, head)?);
        }
        Ok(findings)
    }
}

pub fn no_longer_an_index() -> Finding {
    Finding { venue: Venue::Integration, ..Cause::NoLongerAnIndex.at(INDEX_README, 1) }
}

impl<'a> Policy<'a> {
    /// For the next commit. It is read from the base, so that a change cannot weaken its own gate. `None` if
    /// neither side has a store.
    pub fn read(project: &'a Project, base: &Tree, head: &Tree) -> Result<Option<Self>> {
        let (config, source) = match (read_config(base)?, read_config(head)?) {
            (Some(Ok(config)), _) => (config, base.clone()),
            (_, Some(Ok(config))) => (config, head.clone()),
            (_, Some(Err(problem))) | (Some(Err(problem)), _) => return Err(broken_config(problem)),
            (None, None) => return Ok(None),
        };
        let tips = project.repo.tips(&config.trunk)?;
        let landed = tips.iter().map(|tip| project.repo.tree(Some(*tip))).collect::<Result<Vec<_>>>()?;
        let (is_landing, landed) = (project.repo.branch()?.as_ref() == Some(&config.trunk), Some(landed));
        let landed = landed.filter(|trees| !trees.is_empty());
        Ok(Some(Self { project, source, config, is_landing, landed, is_local: true }))
    }

    /// The same, for a change between two commits. The base of a push is trunk, or a point on it.
    pub fn between_commits(mut self, change: super::change::Change) -> Result<Self> {
        let repo = &self.project.repo;
        (self.is_landing, self.is_local) = (change.is_landing, false);
        match change.base.filter(|_| change.is_merge).zip(self.landed.as_mut()) {
            // Trunk may have moved past the base, and lost a record on the way.
            Some((base, landed)) => {
                for tip in repo.tips(&self.config.trunk)? {
                    landed.push(repo.tree(repo.merge_base(tip, base)?)?);
                }
            }
            None => self.landed = None,
        }
        Ok(self)
    }

    /// A state as this policy sees it, whatever its own config says.
    pub fn applied_to(&self, mut state: Snapshot) -> Snapshot {
        (state.ignore, state.confirm) = (self.config.gate.ignore(), self.config.gate.confirm.clone());
        state
    }

    pub fn gate(self) -> Gate<'a> {
        Gate::Code(Box::new(self))
    }

    /// The bases of the next commit: HEAD, and in a merge on a topic branch every parent.
    pub fn parents(&self, index: &Tree) -> Result<Vec<Snapshot>> {
        self.parent_commits()?.into_iter().map(|it| self.project.pair(self.project.repo.tree(it)?, index)).collect()
    }

    fn parent_commits(&self) -> Result<Vec<Option<ObjectId>>> {
        let others = if self.is_landing { Vec::new() } else { self.project.repo.merge_heads() };
        Ok([self.project.repo.head()?].into_iter().chain(others.into_iter().map(Some)).collect())
    }

    /// Where this branch left trunk. On trunk itself, the branch is what has not been pushed.
    pub fn forks(&self) -> Result<Vec<Snapshot>> {
        let (repo, mut forks) = (&self.project.repo, Vec::new());
        let tips = repo.tips(&self.config.trunk)?;
        for parent in self.parent_commits()?.into_iter().flatten() {
            for tip in tips.iter().take(if self.is_landing { 1 } else { tips.len() }) {
                forks.extend(repo.merge_base(*tip, parent)?);
            }
        }
        forks.dedup();
        forks.into_iter().map(|fork| self.project.snapshot_of(Some(fork))).collect()
    }

    fn has_landed(&self, record: &Record) -> bool {
        let holds = |tree: &Tree| tree.or_fault(tree.find(&record.path)).is_some();
        record.is_on_index() || self.landed.as_ref().is_none_or(|trees| trees.iter().any(holds))
    }

    fn introduced(&self, base: &Snapshot, head: &Snapshot) -> Result<Vec<Finding>> {
        let [base, head] = &[base, head].map(|state| self.applied_to(state.clone()));
        let mut findings = gate::introduced(&Graph::passing(base), &Graph::passing(head), &head.since(base), &|old| {
            self.has_landed(old)
        });
        if self.is_landing {
            confirm::insist(&mut findings);
        }
        // So that twelve small commits on a topic branch need one assessment.
        if !self.is_landing && self.config.gate.files == FileGate::Trunk {
            for finding in findings.iter_mut().filter(|finding| finding.is_about_an_edit()) {
                finding.severity = Severity::Warning;
            }
        }
        findings.extend(match (read_config(&base.tree)?, read_config(&head.tree)?) {
            (None | Some(Ok(_)), Some(Err(problem))) => Some(Finding::malformed(CONFIG, &problem)),
            // Without it the next change would meet no gate at all.
            (Some(_), None) if !head.sessions().is_empty() => Some(Cause::ConfigDeleted.at(CONFIG, 1)),
            _ => None,
        });
        Ok(findings)
    }

    /// `gate.require-map`.
    fn map_required(&self, base: &Snapshot, head: &Snapshot) -> Result<Option<Finding>> {
        let patterns = &self.config.gate.require_map;
        // The change that brings the config brings the project's whole past with it.
        if !self.is_landing || patterns.is_empty() || base.tree.find(CONFIG)?.is_none() {
            return Ok(None);
        }
        let mut paths = head.tree.changed_paths(&base.tree)?;
        paths.retain(|path| {
            Role::of(path).is_none_or(|_| !path.starts_with(".cera/"))
                && patterns.iter().any(|pattern| git::matches(pattern, path))
        });
        let Some(first) = paths.first().cloned() else { return Ok(None) };
        let pushed = self.project.repo.remote_tip(&self.config.trunk)?.filter(|_| self.is_local);
        let delta = head.since(&pushed.map_or_else(|| Ok(base.clone()), |tip| self.project.snapshot_of(Some(tip)))?);
        let is_new_map =
            |new: &Record| matches!(new.role, Role::Map(_)) && delta.removed.iter().all(|old| old.path != new.path);
        Ok((!delta.added.iter().any(|new| is_new_map(new))).then(|| Cause::MapRequired { paths }.at(&first, 1)))
    }
}

/// All that is wrong with a state. The index's sources are checked against trunk, whatever branch this is.
pub fn everything(project: &Project, snapshot: &Snapshot, graph: &Graph<'_>) -> Result<Vec<Finding>> {
    let mut findings = gate::everything(graph);
    if snapshot.has_curation() {
        let trunk = project.repo.tree(Some(project.trunk_for(&snapshot.index)?))?;
        spare_old_branch(project, snapshot, graph, &mut findings)?;
        findings.extend(curation::all_sources(&Graph::new(&project.pair(trunk, &snapshot.index)?)));
        finding::tidy(&mut findings);
    }
    Ok(findings)
}

/// What [`everything`] says of these claims and their own links.
pub fn of_claims(
    project: &Project,
    snapshot: &Snapshot,
    graph: &Graph<'_>,
    claims: BTreeSet<EntryId>,
) -> Result<Vec<Finding>> {
    let mut findings = gate::of_claims(graph, claims);
    spare_old_branch(project, snapshot, graph, &mut findings)?;
    Ok(findings)
}

/// Drops the findings that a branch has only because the index cites text that trunk got after the branch left it.
pub fn spare_old_branch(
    project: &Project,
    snapshot: &Snapshot,
    graph: &Graph<'_>,
    findings: &mut Vec<Finding>,
) -> Result<()> {
    let is_suspect = |finding: &Finding| {
        finding.is_about_an_edit()
            && finding
                .entry
                .as_ref()
                .is_some_and(|id| coverage::bindings(graph, id).iter().any(|bound| bound.record.is_on_index()))
    };
    let Some(head) = project.repo.head()?.filter(|_| findings.iter().any(is_suspect)) else { return Ok(()) };
    let trunk = project.trunk_for(&snapshot.index)?;
    let Some(fork) = project.repo.merge_base(head, trunk)?.filter(|fork| *fork != trunk) else { return Ok(()) };
    let (then, now) = (project.snapshot_of(Some(fork))?, project.snapshot_of(Some(trunk))?);
    let (then, now) = (Graph::new(&then), Graph::new(&now));
    let is_owed = |graph: &Graph<'_>, finding: &Finding| {
        finding.entry.iter().flat_map(|id| explain::owed(graph, id)).any(|other| other.identity() == finding.identity())
    };
    findings.retain(|finding| !is_suspect(finding) || !is_owed(&then, finding) || is_owed(&now, finding));
    Ok(())
}
