//! The gate for code branches, and the callers that work on a checkout.

use super::change::{self, Change, Fixed, Judged, States};
use super::index;
use super::project::{Project, broken_config, not_set_up, read_config};
use crate::error::Result;
use crate::git::{self, ObjectId, Tree};
use crate::provenance::finding::{self, Finding, Rule, Severity, counted, listed};
use crate::provenance::{Graph, curation, gate};
use crate::record::Record;
use crate::record::config::{Config, FileGate};
use crate::record::layout::{CONFIG, Role};
use crate::store::Snapshot;

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// What was checked, for the closing line. `None` where a pass should be silent.
    pub subject: Option<String>,
    /// Whether the findings are those of this branch's own changes, which `assess --all` takes.
    pub is_pending: bool,
    /// Whether they are findings of the index, or of a change to it.
    pub is_index: bool,
    /// The branches of a push that have errors.
    pub refused: Vec<String>,
    /// What was compared, if this was a comparison.
    pub states: Option<States>,
}

impl From<Judged> for Report {
    fn from(Judged { findings, states, is_index }: Judged) -> Self {
        Self { findings, is_index, states, ..Self::default() }
    }
}

impl Report {
    pub fn passed(&self) -> bool {
        !self.findings.iter().any(Finding::is_error)
    }

    /// Under `--strict`, a deferral fails too.
    pub fn strict(mut self, strict: bool) -> Self {
        for finding in self.findings.iter_mut().filter(|finding| strict && finding.rule == Rule::CascadeDeferred) {
            finding.severity = Severity::Error;
        }
        self
    }
}

/// All that is due or invalid in the work tree, or in a revision.
pub fn whole(project: &Project, revision: Option<&str>) -> Result<Report> {
    let tree = project.tree_at(revision)?;
    let mut findings = Vec::new();
    let is_index = index::trunk_named_by(&tree)?.is_some();
    if !is_index {
        match read_config(&tree)?.ok_or_else(not_set_up)? {
            Ok(config) if std::env::var_os("CI").is_some() => _ = project.certain_index(&config)?,
            config => findings.extend(config.err()),
        }
    }
    let snapshot = project.snapshot(tree)?;
    let graph = Graph::new(&snapshot);
    findings.extend(everything(project, &snapshot, &graph)?);
    let entries = graph.ids().iter().filter(|id| !id.is_page()).count();
    let subject = format!("{} in {}", counted(entries, "entry", "entries"), revision.unwrap_or("the work tree"));
    Ok(Report { findings, subject: Some(subject), is_index, ..Report::default() })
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

/// Drops the findings that a branch has only because the index cites text that trunk got after the branch left it.
fn spare_old_branch(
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
                .is_some_and(|id| graph.bindings(id).iter().any(|bound| bound.record.is_on_index()))
    };
    let Some(head) = project.repo.head()?.filter(|_| findings.iter().any(is_suspect)) else { return Ok(()) };
    let trunk = project.trunk_for(&snapshot.index)?;
    let Some(fork) = project.repo.merge_base(head, trunk)?.filter(|fork| *fork != trunk) else { return Ok(()) };
    let (then, now) = (project.snapshot_of(Some(fork))?, project.snapshot_of(Some(trunk))?);
    let (then, now) = (Graph::new(&then), Graph::new(&now));
    let is_owed = |graph: &Graph<'_>, finding: &Finding| {
        finding.entry.iter().flat_map(|id| graph.owed(id)).any(|other| other.identity() == finding.identity())
    };
    findings.retain(|finding| !is_suspect(finding) || !is_owed(&then, finding) || is_owed(&now, finding));
    Ok(())
}

/// The policy for a change, and the trees whose records have reached trunk.
pub struct Gate<'a> {
    pub project: &'a Project,
    pub config: Config,
    /// Whether this is the way into trunk.
    pub is_landing: bool,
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
        let is_landing = project.repo.branch()?.as_ref() == Some(&config.trunk);
        Ok(Some(Self { project, config, is_landing, landed: Some(landed).filter(|trees| !trees.is_empty()) }))
    }

    /// Takes in a base that is not HEAD. That of a push is trunk, or a point on it.
    pub fn count_as_landed(&mut self, base: Option<ObjectId>, is_merge: bool) -> Result<()> {
        let repo = &self.project.repo;
        let Some((base, landed)) = base.filter(|_| is_merge).zip(self.landed.as_mut()) else {
            self.landed = None;
            return Ok(());
        };
        // Trunk may have moved past the base, and lost a record on the way.
        for tip in repo.tips(&self.config.trunk)? {
            landed.push(repo.tree(repo.merge_base(tip, base)?)?);
        }
        Ok(())
    }

    pub fn has_landed(&self, record: &Record) -> bool {
        let holds = |tree: &Tree| tree.or_fault(tree.find(&record.path)).is_some();
        record.is_on_index() || self.landed.as_ref().is_none_or(|trees| trees.iter().any(holds))
    }

    pub fn is_on_trunk(&self) -> Result<bool> {
        Ok(self.project.repo.branch()?.as_ref() == Some(&self.config.trunk))
    }

    pub fn judge(&self, base: &Graph<'_>, head: &Graph<'_>, delta: &gate::Delta) -> Vec<Finding> {
        let mut findings = gate::introduced(base, head, delta, &|old| self.has_landed(old));
        // So that twelve small commits on a topic branch need one assessment.
        if !self.is_landing && self.config.gate.files == FileGate::Trunk {
            for finding in findings.iter_mut().filter(|finding| finding.is_about_an_edit()) {
                finding.severity = Severity::Warning;
            }
        }
        findings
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

    /// `gate.require-map`. Any map that `head` has and `shared` lacks will do.
    pub fn map_required(&self, base: &Snapshot, head: &Snapshot, shared: &Snapshot) -> Result<Option<Finding>> {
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
        let delta = head.since(shared);
        let is_new_map =
            |new: &Record| matches!(new.role, Role::Map(_)) && delta.removed.iter().all(|old| old.path != new.path);
        let Some(first) = paths.first().cloned().filter(|_| !delta.added.iter().any(|new| is_new_map(new))) else {
            return Ok(None);
        };
        if paths.len() > 3 {
            paths = vec![first.clone(), format!("{} other files", paths.len() - 1)];
        }
        let message = format!("{} changed, and no session map comes with the change", listed(&paths));
        let hint =
            "record the reasoning with `cera new`, then `cera checkpoint` (with --with-staged to commit both at once)";
        Ok(Some(Finding::new(Rule::MapRequired, message, hint).at(&first, 1)))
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
        self.pending_on(&self.parents()?, head)
    }

    fn pending_on(&self, parents: &[Snapshot], head: &Snapshot) -> Result<Vec<Finding>> {
        let mut findings =
            gate::common(parents.iter().map(|parent| self.compare(parent, head)).collect::<Result<_>>()?);
        if !self.config.gate.require_map.is_empty() {
            // A map that is committed but not yet pushed will reach the shared trunk with this change.
            let pushed = self
                .project
                .repo
                .remote_tip(&self.config.trunk)?
                .map(|tip| self.project.snapshot_of(Some(tip)))
                .transpose()?;
            findings.extend(self.map_required(&parents[0], head, pushed.as_ref().unwrap_or(&parents[0]))?);
        }
        Ok(findings)
    }
}

/// What the commit that is being made would introduce.
pub fn staged(project: &Project) -> Result<Report> {
    let (base, head) = (project.repo.tree(project.repo.head()?)?, project.repo.staged()?);
    if index::trunk_named_by(&base)?.is_some() {
        let base = project.snapshot(base)?;
        let findings = index::compare(&base, &project.pair(base.tree.clone(), &head)?)?;
        return Ok(Report { findings, is_index: true, ..Report::default() });
    }
    let Some(gate) = Gate::new(project, &base, &head)? else { return Ok(Report::default()) };
    if project.index_tip()?.is_none() {
        project.is_incidental.set(!head.changed_paths(&base)?.iter().any(|path| path.starts_with(".cera/")));
    }
    let head = project.snapshot(head)?;
    let mut parents = gate.parents()?;
    let findings = gate.pending_on(&parents, &head)?;
    Ok(Report {
        findings,
        is_pending: true,
        states: Some(States::new(parents.swap_remove(0), head)),
        ..Report::default()
    })
}

/// What merging `head` into `base` would introduce.
pub fn range(project: &Project, base_name: &str, head_name: Option<&str>) -> Result<Report> {
    let repo = &project.repo;
    let (base, head) = (repo.revision(base_name)?, repo.revision(head_name.unwrap_or("HEAD"))?);
    let judged =
        change::judge(project, Change { base: Some(base), head, is_merge: true, is_landing: true }, &Fixed::default())?;
    let subject = format!("what {} brings to {base_name}", head_name.unwrap_or("HEAD"));
    Ok(Report { subject: Some(subject), ..judged.into() })
}
