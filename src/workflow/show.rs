//! `cera show`, to which a refusal sends its reader for the whole of a change.

use crate::anchor;
use crate::error::Result;
use crate::project::Project;
use crate::provenance::explain::Explanation;
use crate::provenance::finding::Finding;
use crate::provenance::{Facts, Graph, cited, edges, explain};
use crate::recall::show::{self, Shown};
use crate::record::id::EntryId;
use crate::store::Snapshot;

/// How many of a file's commits are searched for the text that was vouched for.
const COMMITS: usize = 100;

pub fn show(project: &Project, name: &str, revision: Option<&str>) -> Result<Shown> {
    let snapshot = project.view(revision)?;
    let mut shown = show::show(&snapshot, name)?;
    let Shown::Entry(report) = &mut shown else { return Ok(shown) };
    recover_texts(project, &snapshot, revision, &mut report.owed)?;
    // The gate judges what is staged, which need not be what is on disk.
    if snapshot.tree.id().is_none() && may_differ_when_staged(&snapshot, &report.card.id) {
        let staged = project.pair(project.repo.staged()?, &snapshot.index)?;
        let graph = Graph::new(&staged);
        report.staged = explain::owed(&graph, &graph.claim_id(&report.card.id));
        let is_on_disk = |finding: &Finding| report.owed.iter().any(|known| known.identity() == finding.identity());
        report.staged.retain(|finding| finding.is_about_an_edit() && !is_on_disk(finding));
        recover_texts(project, &staged, None, &mut report.staged)?;
    }
    Ok(shown)
}

/// Only a file that is on disk as it is staged has a stamp.
fn may_differ_when_staged(snapshot: &Snapshot, id: &EntryId) -> bool {
    let graph = Graph::new(snapshot);
    edges::of(&graph, &graph.claim_id(id)).iter().any(|edge| {
        let is_as_staged = |home: String| snapshot.stamp(&home).is_some() && cited::is_unchanged_at_home(&graph, edge);
        cited::home(&graph, edge).is_some_and(|home| !is_as_staged(home))
    })
}

/// No binding keeps a whole file or a very long text, so those are looked for in the last commit, and then in history.
pub(super) fn recover_texts(
    project: &Project,
    snapshot: &Snapshot,
    revision: Option<&str>,
    owed: &mut [Finding],
) -> Result<()> {
    let lacks_text = |finding: &Finding| {
        finding.premise.as_ref().is_some_and(|premise| premise.file().is_some())
            && finding.explanation.as_ref().is_some_and(|explanation| explanation.change.before.is_none())
    };
    let (repo, tip) = (&project.repo, revision.map(|name| project.repo.revision(name)).transpose()?);
    let Some(last) = tip.or(repo.head()?).filter(|_| owed.iter().any(lacks_text)) else { return Ok(()) };
    let earlier = project.pair(repo.tree(Some(last))?, &snapshot.index)?;
    let (graph, earlier) = (Graph::new(snapshot), Graph::new(&earlier));
    for finding in owed.iter_mut().filter(|finding| lacks_text(finding)) {
        let Some(edge) = explain::edges_of(&graph, finding).pop() else { continue };
        let Some(Explanation { change, .. }) = finding.explanation.as_deref_mut() else { continue };
        *change = explain::change(&graph, &edge, Some(&earlier));
        let vouched = explain::vouched_text(&graph, &edge).filter(|_| change.before.is_none());
        let Some((place, fingerprint)) = vouched else { continue };
        for commit in repo.commits_changing(tip, &place.path, None, COMMITS)? {
            if let Some(found) = anchor::resolve_as(&repo.tree(Some(commit))?, &place, fingerprint) {
                change.before = found.wording();
                change.after = cited::located(&graph, &edge).and_then(|now| now.wording());
                break;
            }
        }
    }
    Ok(())
}
