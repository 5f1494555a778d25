//! The gate's callers: each chooses a base and a head, and hands them to the rules.

use super::project::{Project, broken_config, not_set_up, read_config};
use crate::error::{Error, Result};
use crate::git::{ObjectId, Tree};
use crate::provenance::finding::{Finding, Rule, Severity, counted};
use crate::provenance::{Graph, gate};
use crate::record::Record;
use crate::record::config::Config;
use crate::record::layout::CONFIG;
use crate::store::Snapshot;

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// What was checked, for the closing line. `None` where a pass should be silent.
    pub subject: Option<String>,
    /// Whether the findings are those of this branch's own changes, which `assess --all` takes.
    pub is_pending: bool,
}

impl Report {
    pub fn passed(&self) -> bool {
        !self.findings.iter().any(Finding::is_error)
    }
}

/// All that is due or invalid in the work tree, or in a revision.
pub fn whole(project: &Project, revision: Option<&str>) -> Result<Report> {
    let tree = project.tree_at(revision)?;
    let mut findings: Vec<Finding> = read_config(&tree)?.ok_or_else(not_set_up)?.err().into_iter().collect();
    let snapshot = project.snapshot(tree)?;
    let graph = Graph::new(&snapshot);
    findings.extend(gate::everything(&graph));
    let subject =
        format!("{} in {}", counted(graph.ids().len(), "entry", "entries"), revision.unwrap_or("the work tree"));
    Ok(Report { findings, subject: Some(subject), is_pending: false })
}

impl Report {
    /// Under `--strict`, a deferral fails too.
    pub fn strict(mut self, strict: bool) -> Self {
        for finding in self.findings.iter_mut().filter(|finding| strict && finding.rule == Rule::CascadeDeferred) {
            finding.severity = Severity::Error;
        }
        self
    }
}

/// The policy for a change, and the trees whose records have reached trunk.
pub struct Gate<'a> {
    pub project: &'a Project,
    pub config: Config,
    /// `None` when the base itself counts as trunk.
    landed: Option<Vec<Tree>>,
}

impl<'a> Gate<'a> {
    /// Reads policy from the base, so that a change cannot weaken its own gate. `None` if neither
    /// side has a store.
    pub fn new(project: &'a Project, base: &Tree, head: &Tree) -> Result<Option<Self>> {
        let config = match (read_config(base)?, read_config(head)?) {
            (Some(Ok(config)), _) | (_, Some(Ok(config))) => config,
            (_, Some(Err(finding))) | (Some(Err(finding)), _) => return Err(broken_config(finding)),
            (None, None) => return Ok(None),
        };
        let tips = project.repo.tips(&config.trunk)?;
        let landed = tips.iter().map(|tip| project.repo.tree(Some(*tip))).collect::<Result<Vec<_>>>()?;
        Ok(Some(Self { project, config, landed: Some(landed).filter(|trees| !trees.is_empty()) }))
    }

    pub fn has_landed(&self, record: &Record) -> bool {
        let holds = |tree: &Tree| tree.or_fault(tree.find(&record.path)).is_some();
        record.is_on_index() || self.landed.as_ref().is_none_or(|trees| trees.iter().any(holds))
    }

    pub fn is_on_trunk(&self) -> Result<bool> {
        Ok(self.project.repo.branch()?.as_ref() == Some(&self.config.trunk))
    }

    pub fn judge(&self, base: &Graph<'_>, head: &Graph<'_>, delta: &gate::Delta) -> Vec<Finding> {
        gate::introduced(base, head, delta, &|old| self.has_landed(old))
    }

    pub fn compare(&self, base: &Snapshot, head: &Snapshot) -> Result<Vec<Finding>> {
        let mut findings = self.judge(&Graph::new(base), &Graph::new(head), &head.since(base));
        match (read_config(&base.tree)?, read_config(&head.tree)?) {
            (None | Some(Ok(_)), Some(Err(finding))) => findings.insert(0, finding),
            // Without it the next change would meet no gate at all.
            (Some(_), None) if !head.sessions().is_empty() => {
                let finding =
                    Finding::new(Rule::Malformed, "the config was deleted, but records remain", "put it back");
                findings.insert(0, finding.at(CONFIG, 1));
            }
            _ => {}
        }
        Ok(findings)
    }

    /// The bases of the next commit: HEAD, and in a merge on a topic branch every parent.
    pub fn parents(&self) -> Result<Vec<Snapshot>> {
        let repo = &self.project.repo;
        let others = if self.is_on_trunk()? { Vec::new() } else { repo.merge_heads() };
        let parents = [repo.head()?].into_iter().chain(others.into_iter().map(Some));
        parents.map(|parent| self.project.snapshot_of(parent)).collect()
    }

    /// What committing `head` now would introduce.
    pub fn pending(&self, head: &Snapshot) -> Result<Vec<Finding>> {
        let each = self.parents()?.into_iter().map(|parent| self.compare(&parent, head));
        Ok(gate::common(each.collect::<Result<_>>()?))
    }
}

/// What the commit that is being made would introduce.
pub fn staged(project: &Project) -> Result<Report> {
    let (base, head) = (project.repo.tree(project.repo.head()?)?, project.repo.staged()?);
    let Some(gate) = Gate::new(project, &base, &head)? else { return Ok(Report::default()) };
    Ok(Report { findings: gate.pending(&project.snapshot(head)?)?, subject: None, is_pending: true })
}

/// What merging `head` into `base` would introduce.
pub fn range(project: &Project, base_name: &str, head_name: Option<&str>) -> Result<Report> {
    let repo = &project.repo;
    let (base, head) = (repo.revision(base_name)?, repo.revision(head_name.unwrap_or("HEAD"))?);
    let findings = landing(project, base, head)?;
    let subject = format!("what {} brings to {base_name}", head_name.unwrap_or("HEAD"));
    Ok(Report { findings, subject: Some(subject), is_pending: false })
}

fn landing(project: &Project, base: ObjectId, head: ObjectId) -> Result<Vec<Finding>> {
    let repo = &project.repo;
    let fork = repo.merge_base(base, head)?;
    if fork.is_none() && repo.is_shallow() {
        return Err(Error::new("this clone lacks the history that joins the base and the head").hint(repo.fetch_hint()));
    }
    let merged = if fork.is_none_or(|fork| fork == base) { None } else { repo.trial_merge(base, head)? };
    let (before, after) = match &merged {
        Some((tree, _)) => (repo.tree(Some(base))?, repo.tree_by_id(*tree)),
        // With a conflict nobody knows yet what will land, so the branch answers for its own changes.
        None => (repo.tree(fork.or(Some(base)))?, repo.tree(Some(head))?),
    };
    let Some(mut gate) = Gate::new(project, &repo.tree(Some(base))?, &after)? else { return Ok(Vec::new()) };
    // Trunk may have moved past the base, and lost a record on the way.
    for tip in repo.tips(&gate.config.trunk)? {
        let shared = repo.tree(repo.merge_base(tip, base)?)?;
        gate.landed.iter_mut().for_each(|trees| trees.push(shared.clone()));
    }
    gate.compare(&project.snapshot(before)?, &project.snapshot(after)?)
}
