//! `cera check` of the work tree, of what is staged, and of what a branch brings.

use crate::error::Result;
use crate::phrase::counted;
use crate::project::change::{self, Change, Fixed, Judged, States};
use crate::project::gate::{self, Policy};
use crate::project::{Gate, Need, Project, index, not_set_up, read_config};
use crate::provenance::finding::{self, Finding, Rule, Severity, Venue};
use crate::provenance::{Graph, confirm};
use crate::record::layout::{CONFIG, INDEX_BRANCH};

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

    /// Under `--strict`, a deferral fails too, and so does what waits for a person.
    pub fn strict(mut self, strict: bool) -> Self {
        for finding in self.findings.iter_mut().filter(|finding| strict && finding.rule() == Rule::CascadeDeferred) {
            finding.severity = Severity::Error;
        }
        if strict {
            confirm::insist(&mut self.findings);
        }
        self
    }
}

/// All that is due or invalid in the work tree, or in a revision.
pub fn whole(project: &Project, revision: Option<&str>) -> Result<Report> {
    let tree = project.tree_at(revision)?;
    let mut findings = Vec::new();
    let is_index = index::is_index(&tree)?;
    if !is_index {
        match read_config(&tree)?.ok_or_else(not_set_up)? {
            Ok(_) if std::env::var_os("CI").is_some() => _ = project.index_for(&tree, Need::Verdict)?,
            config => findings.extend(config.err().map(|problem| Finding::malformed(CONFIG, &problem))),
        }
    }
    let snapshot = project.snapshot(tree)?;
    snapshot.read_all_lightly();
    let graph = Graph::new(&snapshot);
    findings.extend(gate::everything(project, &snapshot, &graph)?);
    let line = read_config(&snapshot.tree)?.and_then(std::result::Result::ok).map(|config| config.trunk);
    let line = if is_index { Some(INDEX_BRANCH.to_owned()) } else { line };
    let here = revision.filter(|name| *name != "HEAD").map(str::to_owned).or(project.repo.branch()?);
    if here.is_some() && here == line {
        confirm::insist(&mut findings);
    }
    let findings = if is_index { finding::moved_to(&Venue::Integration, findings) } else { findings };
    let entries = graph.ids().iter().filter(|id| !id.is_page()).count();
    let subject = format!("{} in {}", counted(entries, "entry", "entries"), revision.unwrap_or("the work tree"));
    Ok(Report { findings, subject: Some(subject), is_index, ..Report::default() })
}

/// What the commit that is being made would introduce.
pub fn staged(project: &Project) -> Result<Report> {
    let (base, head) = (project.repo.tree(project.repo.head()?)?, project.repo.staged()?);
    if index::is_index(&base)? {
        let base = project.snapshot(base)?;
        let mut findings = Gate::Index.check(std::slice::from_ref(&base), &project.pair(base.tree.clone(), &head)?)?;
        if project.repo.branch()?.as_deref() == Some(INDEX_BRANCH) {
            confirm::insist(&mut findings);
        }
        return Ok(Report { findings, is_index: true, ..Report::default() });
    }
    let Some(policy) = Policy::read(project, &base, &head)? else { return Ok(Report::default()) };
    let is_incidental =
        project.index_tip()?.is_none() && !head.changed_paths(&base)?.iter().any(|path| path.starts_with(".cera/"));
    let index = project.index_for(&head, if is_incidental { Need::Incidental } else { Need::Local })?;
    let (mut parents, head) = (policy.parents(&index)?, project.pair(head, &index)?);
    let findings = policy.gate().check(&parents, &head)?;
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
    let judged = change::judge(project, Change::merge(base, head), &Fixed::default())?;
    let subject = format!("what {} brings to {base_name}", head_name.unwrap_or("HEAD"));
    Ok(Report { subject: Some(subject), ..judged.into() })
}
