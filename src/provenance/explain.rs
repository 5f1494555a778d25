//! Says what happened to a premise since its dependant was last vouched for.

use std::collections::BTreeSet;

use super::coverage::{Cover, StoredBinding};
use super::edges::Edge;
use super::facts::Key;
use super::finding::{Cause, Finding, Rule};
use super::graph::{Graph, State};
use super::{cited, coverage, edges, standing};
use crate::anchor;
use crate::record::citation::Citation;
use crate::record::entry::Target;
use crate::record::fingerprint::Fingerprint;
use crate::record::id::EntryId;
use crate::record::seal::{Binding, Dependence, Form};
use crate::record::vocabulary::{Impact, LinkType, WITHDRAWN};

/// The count of entries in doubt stops here. In a change that is not written yet, each may cost reading a record.
pub const DOUBT_CAP: usize = 100;
/// So many of them are named.
const DOUBT_NAMED: usize = 3;

/// The reader's view of a due or deferred link.
#[derive(Clone, Debug)]
pub struct Explanation {
    pub change: PremiseChange,
    /// The dependant's title.
    pub title: String,
    /// The dependant's prose.
    pub prose: String,
    /// How many entries lie downstream of the dependant.
    pub in_doubt: usize,
    /// The nearest of those, with their titles.
    pub behind: Vec<(EntryId, String)>,
    /// How many of the dependant's citations are due, or deferred if this link is.
    pub citations_owed: usize,
}

impl Explanation {
    /// For a dependant of which only the title matters.
    pub fn new(change: PremiseChange, title: String) -> Self {
        Self { change, title, prose: String::new(), in_doubt: 0, behind: Vec::new(), citations_owed: 0 }
    }
}

/// What happened to a premise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PremiseChange {
    pub event: Event,
    /// Where cited text is now, if not where its citation says.
    pub moved_to: Option<Citation>,
    pub before: Option<String>,
    /// After an [end](Event::is_end), the reason that was given.
    pub after: Option<String>,
    /// For cited text: the lines of `before` and of `after`, counted from 0, that hold a difference which counts.
    pub significant: Option<(Vec<usize>, Vec<usize>)>,
    /// For cited text that seems gone: where it may be now, the likeliest first.
    pub candidates: Vec<Citation>,
    pub document: Option<DocumentChange>,
}

/// For text that was cited in a document, or in a file that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DocumentChange {
    /// Whether each line of the texts is a cell, after its address.
    pub has_cells: bool,
    pub remark: Option<anchor::Remark>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    Revised,
    Superseded(Vec<EntryId>),
    SuccessorRevised(Vec<EntryId>),
    SuccessorRetired(Vec<EntryId>),
    /// The last of its successors, and how that one ended.
    SuccessorEnded(EntryId, Box<Event>),
    /// The successor that the dependant was last vouched for against, and what has become of that one.
    Since(EntryId, Box<Event>),
    Retracted(EntryId),
    Withdrawn,
    Challenged,
    /// The dependant has never been vouched for against it.
    Unchecked,
    Edited,
    Deleted,
    Restored,
}

impl Event {
    /// Whether nothing speaks for the premise any more.
    pub fn is_end(&self) -> bool {
        match self {
            Self::Since(_, event) => event.is_end(),
            other => {
                matches!(
                    other,
                    Self::SuccessorRetired(_) | Self::SuccessorEnded(..) | Self::Retracted(_) | Self::Withdrawn
                )
            }
        }
    }
}

/// The words that a claim had when its fingerprint was `text`.
pub fn wording(graph: &Graph<'_>, id: &EntryId, text: Fingerprint) -> Option<String> {
    let mut versions = graph.home(id).history(id).into_iter().chain(graph.aliases(id));
    let stored = versions.find(|version| version.fingerprint == text).map(|version| version.entry.claim_text());
    let copied = || Some(graph.claim(id)?.copied()?.earlier.iter().find(|old| old.text == text)?.wording.clone());
    stored.or_else(copied).or_else(|| {
        let names = graph.names(&id.clone().into());
        let logs: Vec<_> =
            names.iter().filter_map(Target::entry).flat_map(|name| graph.facts.mentions(Key::logs(name))).collect();
        let actions = logs.iter().flat_map(|log| &log.actions);
        let mut replaced = actions
            .filter(|action| names.contains(&action.entry.clone().into()))
            .filter_map(|action| action.replaced.as_ref());
        replaced.find(|(was, _)| *was == text).map(|(_, wording)| wording.clone())
    })
}

fn form_wording(graph: &Graph<'_>, form: &Form) -> Option<String> {
    let words = form
        .iter()
        .map(|(member, text)| member.entry().map_or(Some(member.to_string()), |id| wording(graph, id, *text)));
    words.collect::<Option<Vec<_>>>().map(|texts| texts.join("\n\n")).filter(|text| !text.is_empty())
}

/// How far along its premise's history a binding was made. With no clock, this is what orders them.
pub fn progress(graph: &Graph<'_>, bound: &Binding) -> impl Ord + use<> {
    let of_member = |(member, text): &(Target, Fingerprint)| {
        let revision = member
            .entry()
            .map(|id| graph.home(id).history(id).iter().rposition(|version| version.fingerprint == *text));
        (graph.lineage(member).len(), revision.map(|found| found.unwrap_or(usize::MAX)))
    };
    (bound.cited.as_ref().map(|cited| cited.turn), bound.form.iter().map(of_member).max())
}

pub(super) fn newest<'b>(graph: &Graph<'_>, all: impl Iterator<Item = &'b StoredBinding>) -> Option<&'b StoredBinding> {
    all.max_by_key(|bound| progress(graph, bound))
}

/// The newest binding on an edge that is no deferral.
fn last_vouched(graph: &Graph<'_>, edge: &Edge) -> Option<StoredBinding> {
    let now = coverage::premise_form(graph, edge);
    graph.lineage(&edge.entry.clone().into()).iter().filter_map(Target::entry).find_map(|id| {
        let all = coverage::bindings_on(graph, id, edge);
        let bindings = all.iter().filter(|bound| Some(&bound.form) != now.as_deref());
        let vouched =
            bindings.filter(|bound| bound.verdict.as_ref().is_none_or(|verdict| verdict.impact != Impact::Deferred));
        newest(graph, vouched).cloned()
    })
}

/// Where cited text was when it was last vouched for, and its fingerprint then.
pub fn vouched_text(graph: &Graph<'_>, edge: &Edge) -> Option<(Citation, Fingerprint)> {
    let bound = last_vouched(graph, edge)?;
    Some((bound.cited.as_ref()?.place.clone(), bound.form.first()?.1))
}

/// Where an edge's cited text is now, if its citation no longer leads there.
pub fn moved(graph: &Graph<'_>, edge: &Edge) -> Option<Citation> {
    let (found, named) = (cited::located(graph, edge)?, edge.premise.file()?);
    let leads_there = || anchor::resolve(graph.facts.files(), named).is_ok_and(|named| named.place == found.place);
    (found.place != *named && (found.place.path != named.path || !leads_there())).then(|| found.place.clone())
}

/// The citations of a claim that have moved, each with where it is now.
pub fn all_moved(graph: &Graph<'_>, id: &EntryId) -> Vec<(Target, Citation)> {
    edges::of(graph, id).iter().filter_map(|edge| Some((edge.declared.clone(), moved(graph, edge)?))).collect()
}

/// The citations of a live claim that watch nothing: their text has gone, and the claim was vouched for without it.
pub fn unwatched(graph: &Graph<'_>, id: &EntryId) -> Vec<Target> {
    let edges = if graph.is_live(id) { edges::of(graph, id) } else { [].into() };
    let gone = edges.iter().filter(|edge| edge.premise.file().is_some() && cited::located(graph, edge).is_none());
    gone.filter(|edge| coverage::of(graph, edge) == Cover::Settled).map(|edge| edge.declared.clone()).collect()
}

/// `earlier` may hold wordings that this state has lost, as after an amended checkpoint.
pub fn change(graph: &Graph<'_>, edge: &Edge, earlier: Option<&Graph<'_>>) -> PremiseChange {
    let then = last_vouched(graph, edge).map(|bound| bound.form.clone());
    let then = then.or_else(|| matches!(edge.premise, Target::Source(_)).then(Form::new));
    change_since(graph, edge, then.as_ref(), earlier)
}

/// What happened to an edge's premise since it had the form `then`.
pub fn change_since(graph: &Graph<'_>, edge: &Edge, then: Option<&Form>, earlier: Option<&Graph<'_>>) -> PremiseChange {
    if edge.premise.file().is_some() {
        return cited::change(graph, edge, then, earlier);
    }
    let now = coverage::premise_form(graph, edge).unwrap_or_default();
    let before = then.and_then(|form| form_wording(graph, form).or_else(|| form_wording(earlier?, form)));
    let successors = graph.members(&edge.premise);
    let names = |form: &Form| form.iter().map(|(member, _)| member.clone()).collect::<Vec<_>>();
    let mut after = form_wording(graph, &now);
    // A replacement that has been answered for is not the news.
    let stand_in = match then.map(Vec::as_slice) {
        Some([(member, _)]) if *member != edge.premise => member.entry(),
        _ => None,
    };
    let stand_in = stand_in.filter(|id| graph.claim(id).is_some() && !graph.is_live(id));
    let since = |event| stand_in.into_iter().fold(event, |event, id| Event::Since(id.clone(), Box::new(event)));
    let event = if now.is_empty() {
        let last = stand_in.map_or_else(|| edge.premise.clone(), |id| id.clone().into());
        let (event, reason) = end_of(graph, &last, edge.link);
        after = reason;
        since(event)
    } else if edge.link != Dependence::Replaces && graph.state(&edge.premise) == State::Superseded {
        if then.is_some_and(|then| names(then) == names(&now)) {
            Event::SuccessorRevised(successors)
        } else if stand_in.is_some_and(|id| graph.members(&id.clone().into()) == successors) {
            since(Event::Superseded(successors))
        } else {
            Event::Superseded(successors)
        }
    } else if then.is_some() {
        Event::Revised
    } else if edge.link == Dependence::ChallengedBy {
        Event::Challenged
    } else {
        Event::Unchecked
    };
    PremiseChange { event, moved_to: None, significant: None, candidates: Vec::new(), document: None, before, after }
}

/// How a premise came to have nothing speaking for it, and the reason that was given.
fn end_of(graph: &Graph<'_>, premise: &Target, link: Dependence) -> (Event, Option<String>) {
    let retractions = graph.retirements(premise);
    let withdrawn = premise.entry().and_then(|id| Some(graph.claim(id)?.entry().field(WITHDRAWN)?.to_owned()));
    match (retractions.iter().find(|by| by.kind == LinkType::Retracts), withdrawn) {
        _ if link != Dependence::Replaces && graph.state(premise) == State::Superseded => {
            let Some(last) = last_successor(graph, premise) else {
                return (Event::SuccessorRetired(graph.successors(premise)), None);
            };
            let (event, reason) = end_of(graph, &last.clone().into(), link);
            (Event::SuccessorEnded(last, Box::new(event)), reason)
        }
        (Some(by), _) => (Event::Retracted(by.from.clone()), Some(by.version.entry.claim_text())),
        (None, reason) => (Event::Withdrawn, reason),
    }
}

/// The one claim in which all the lines of a premise's successors end, if there is one.
fn last_successor(graph: &Graph<'_>, premise: &Target) -> Option<EntryId> {
    let (mut queue, mut seen, mut ends) = (graph.successors(premise), BTreeSet::new(), Vec::new());
    while let Some(id) = queue.pop() {
        if seen.insert(id.clone()) {
            let next = graph.successors(&id.clone().into());
            ends.extend(next.is_empty().then_some(id));
            queue.extend(next);
        }
    }
    ends.pop().filter(|_| ends.is_empty())
}

/// The finding for a due or deferred edge, without its explanation, which costs more.
pub(super) fn cascade_finding(graph: &Graph<'_>, edge: &Edge, cover: Cover) -> Option<Finding> {
    let cause = match cover {
        Cover::Due => Cause::Due { link: edge.link },
        Cover::Deferred => Cause::Deferred { link: edge.link },
        Cover::Settled | Cover::Unseen => return None,
    };
    let form = coverage::premise_form(graph, edge)?.to_vec();
    Some(Finding {
        form,
        ..cause.about(&edge.entry).within(graph.claim(&edge.entry)?.current()).naming(&edge.declared)
    })
}

/// A finding for each link on which a claim is due or deferred.
pub fn owed(graph: &Graph<'_>, id: &EntryId) -> Vec<Finding> {
    let covers = coverage::of_claim(graph, id);
    let mut findings: Vec<Finding> =
        covers.iter().filter_map(|(edge, cover)| cascade_finding(graph, edge, *cover)).collect();
    fill_in(graph, &mut findings, None);
    findings
}

/// The unsettled edges that a finding speaks of.
pub fn edges_of(graph: &Graph<'_>, finding: &Finding) -> Vec<Edge> {
    let covers = finding.entry.as_ref().map(|id| coverage::of_claim(graph, id)).unwrap_or_default();
    let wanted = if finding.rule() == Rule::CascadeDeferred { Cover::Deferred } else { Cover::Due };
    let named =
        covers.iter().filter(|(edge, cover)| *cover == wanted && Some(&edge.declared) == finding.premise.as_ref());
    named.map(|(edge, _)| edge.clone()).collect()
}

/// Gives each finding about a due or deferred link its explanation.
pub(super) fn fill_in(graph: &Graph<'_>, findings: &mut [Finding], earlier: Option<&Graph<'_>>) {
    let is_owed = |finding: &&mut Finding| matches!(finding.rule(), Rule::CascadeDue | Rule::CascadeDeferred);
    let owed: Vec<_> = findings.iter_mut().filter(is_owed).collect();
    if !owed.is_empty() && graph.walk().is_some() {
        let named = owed.iter().flat_map(|it| &it.entry).flat_map(|id| standing::reached(graph, id, DOUBT_NAMED));
        graph.facts.expect(&named.collect::<Vec<_>>().iter().map(EntryId::group).collect::<Vec<_>>(), &[]);
    }
    for finding in owed {
        explain(graph, finding, earlier);
    }
}

fn explain(graph: &Graph<'_>, finding: &mut Finding, earlier: Option<&Graph<'_>>) {
    let Some(edge) = edges_of(graph, finding).pop() else { return };
    let title = |id: &EntryId| graph.claim(id).map(|claim| claim.entry().title.clone()).unwrap_or_default();
    let in_doubt = standing::reached(graph, &edge.entry, DOUBT_CAP);
    let (covers, owed) =
        (coverage::of_claim(graph, &edge.entry), if finding.is_due() { Cover::Due } else { Cover::Deferred });
    finding.explanation = Some(Box::new(Explanation {
        change: change(graph, &edge, earlier),
        title: title(&edge.entry),
        prose: graph.claim(&edge.entry).map(|claim| claim.entry().prose.to_string()).unwrap_or_default(),
        in_doubt: in_doubt.len(),
        behind: in_doubt.iter().take(DOUBT_NAMED).map(|id| (id.clone(), title(id))).collect(),
        citations_owed: covers.iter().filter(|(edge, cover)| *cover == owed && edge.premise.file().is_some()).count(),
    }));
}
