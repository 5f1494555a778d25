//! `cera status`: what needs attention, and what comes next.

use std::path::PathBuf;

use super::assess::{NextCommit, Pending};
use crate::error::Result;
use crate::phrase::shell_word;
use crate::project::unmapped::{self, Unmapped};
use crate::project::{Project, drafts, gate, read_config, today};
use crate::provenance::finding::{Finding, Rule};
use crate::provenance::{Graph, Standing, explain, standing};
use crate::recall::upkeep::{Note, Upkeep, upkeep};
use crate::record::entry::Target;
use crate::record::id::EntryId;
use crate::record::layout::CONFIG;
use crate::setup::hooks;

pub struct Report {
    /// The branch, or the revision that was asked for.
    pub place: Option<String>,
    pub sessions: usize,
    pub entries: usize,
    /// How many live entries have each standing.
    pub standings: Vec<(Standing, usize)>,
    pub findings: Vec<Finding>,
    pub unwatched: Vec<Unwatched>,
    pub drafts: Vec<PathBuf>,
    pub unmapped: Vec<Unmapped>,
    /// Records that are staged and not yet committed.
    pub staged: Vec<String>,
    /// Documents that differ from what was taken in. Only [`of_folder`] looks for them.
    pub changed: Vec<String>,
    pub upkeep: Vec<Note>,
    /// The most pressing first.
    pub next: Vec<Advice>,
}

/// A link that watches nothing.
pub struct Unwatched {
    pub entry: EntryId,
    pub title: String,
    pub premise: Target,
}

pub struct Advice {
    pub command: String,
    pub why: &'static str,
}

pub fn status(project: &Project, revision: Option<&str>) -> Result<Report> {
    let repo = &project.repo;
    let snapshot = project.view(revision)?;
    let graph = Graph::new(&snapshot);
    let mut ids = graph.ids();
    ids.retain(|id| !id.is_page());
    let held: Vec<Standing> = ids.iter().filter_map(|id| standing::of(&graph, id)?.1).collect();
    // The standings have just located every citation, and the audit will forget some of that.
    let unwatched = unwatched(&graph, &ids);
    let rows = crate::recall::sessions::rows(&graph);
    let unsealed = if revision.is_none() { drafts::unsealed(repo) } else { Vec::new() };
    let broken = read_config(&snapshot.tree)?.and_then(std::result::Result::err);
    let mut findings = Vec::from_iter(broken.map(|problem| Finding::malformed(CONFIG, &problem)));
    findings.extend(gate::everything(project, &snapshot, &graph)?);
    let mut report = Report {
        place: revision.map(str::to_owned).or(repo.branch()?),
        sessions: rows.iter().filter(|row| !row.is_note).count(),
        entries: ids.len(),
        standings: Standing::ALL
            .iter()
            .map(|standing| (*standing, held.iter().filter(|other| *other == standing).count()))
            .collect(),
        findings,
        unwatched,
        drafts: Vec::new(),
        unmapped: Vec::new(),
        staged: Vec::new(),
        changed: Vec::new(),
        upkeep: upkeep(&graph, &rows, &unsealed, &today()),
        next: Vec::new(),
    };
    if revision.is_none() {
        report.drafts = drafts::waiting(project)?;
        report.unmapped = unmapped::waiting(repo);
        let pending = Pending::read(project)?;
        report.staged = pending.records().map(|record| record.path.clone()).collect();
        // A config that is broken has its own finding.
        let commit = (!report.staged.is_empty()).then(|| pending.next_commit().ok()).flatten();
        report.next = report.advice(project, commit.as_ref());
    }
    Ok(report)
}

/// The same for someone who has no terminal, and so no use for git's affairs.
pub fn of_folder(project: &Project) -> Result<Report> {
    let mut report = status(project, None)?;
    report.changed = super::documents::waiting(&project.repo)?.documents;
    let (is_due, is_waiting) = (report.findings.iter().any(Finding::is_due), !report.staged.is_empty());
    let is_behind = report.standings.iter().any(|(standing, count)| *standing == Standing::Behind && *count > 0);
    let is_deferred = report.findings.iter().any(|finding| finding.rule() == Rule::CascadeDeferred);
    let advice = [
        (is_due || is_deferred, "assess", "go through what is due or deferred"),
        (!report.changed.is_empty() || (is_waiting && !is_due), "add", "take in what has changed"),
        (is_behind, "promote", "bring up to date the index entries whose standing is `behind`"),
    ];
    let advice = advice.into_iter().filter(|(applies, ..)| *applies);
    report.next = advice.map(|(_, tool, why)| Advice { command: tool.to_owned(), why }).collect();
    report.upkeep.retain(|note| note.kind != Upkeep::Integration);
    Ok(Report { staged: Vec::new(), ..report })
}

fn unwatched(graph: &Graph<'_>, ids: &[EntryId]) -> Vec<Unwatched> {
    let mut found = Vec::new();
    // A promoted claim has two names, and is listed under its origin's.
    for id in ids.iter().filter(|id| graph.claim_id(id) == **id) {
        for premise in explain::unwatched(graph, id) {
            let title = graph.claim(id).map(|claim| claim.entry().title.clone()).unwrap_or_default();
            found.push(Unwatched { entry: id.clone(), title, premise });
        }
    }
    found
}

impl Report {
    fn advice(&self, project: &Project, commit: Option<&NextCommit>) -> Vec<Advice> {
        let mut next = Vec::new();
        let mut advise = |applies: bool, command: &str, why| {
            next.extend(applies.then(|| Advice { command: command.to_owned(), why }));
        };
        let has = |rule| self.findings.iter().any(|finding| finding.rule() == rule);
        let is_broken = self.findings.iter().any(|finding| finding.is_error() && !finding.is_due());
        if let Err(idle) = hooks::reach(&project.repo, hooks::COMMIT) {
            let is_plain = matches!(idle, hooks::Idle::NotInstalled);
            advise(is_plain, "cera init", "install the hooks: commits here are not being checked");
            advise(!is_plain, "cera doctor", "see why commits here are not being checked");
        }
        for branch in project.repo.branches_beyond("cera-integrate/redact-*", project.index_tip().ok().flatten()) {
            advise(
                true,
                &format!("cera integrate review {branch}"),
                "the index holds redacted text until this is merged",
            );
        }
        advise(is_broken, "cera check", "see what is invalid, and how to mend it");
        advise(has(Rule::CascadeDue), "cera assess", "go through what is due");
        advise(has(Rule::Unconfirmed), "cera confirm", "for a person: see what an agent did, and agree or not");
        if let Some(NextCommit { git_add, errors, .. }) = commit {
            if let Some(command) = git_add {
                advise(true, command, "the staged records answer for these changes");
            }
            advise(errors.is_empty(), "git commit", "commit the staged records");
            let is_shown = |error: &Finding| self.findings.iter().any(|known| known.identity() == error.identity());
            advise(!errors.iter().all(is_shown), "cera check --staged", "see what stops the commit");
        }
        for draft in &self.drafts {
            let path = draft.strip_prefix(&project.repo.cwd).unwrap_or(draft).to_string_lossy();
            advise(true, &format!("cera checkpoint {}", shell_word(&path)), "seal this draft");
        }
        let is_behind = self.standings.iter().any(|(standing, count)| *standing == Standing::Behind && *count > 0);
        advise(is_behind, "cera integrate inbox", "bring the index up to date with its sessions");
        let is_called_for = self.upkeep.iter().any(|note| note.kind == Upkeep::Integration);
        advise(is_called_for && !is_behind, "cera integrate inbox", "enough sessions are waiting for an integration");
        advise(has(Rule::CascadeDeferred), "cera list --standing deferred", "see what was put off");
        advise(self.drafts.is_empty(), "cera new --focus \"what it was about\"", "record a conversation");
        next
    }
}
