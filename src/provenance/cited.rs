//! Files as premises. `anchor` finds the text; this says which text an edge is about.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::coverage::StoredBinding;
use super::edges::Edge;
use super::explain::{DocumentChange, Event, PremiseChange};
use super::facts::Key;
use super::graph::Graph;
use super::{State, coverage, edges, standing};
use crate::anchor::{self, Located, Remark, Search};
use crate::record::citation::{Citation, Part};
use crate::record::entry::Target;
use crate::record::fingerprint::Fingerprint;
use crate::record::id::EntryId;
use crate::record::seal::{Binding, Cited, Form};
use crate::record::vocabulary::Impact;
use crate::syntax::office::Kind;

/// A finding carries no more than this of a text.
const SHOWN_BYTES: usize = 256 << 10;
/// How many earlier wordings an edited text is compared with, since each comparison parses.
const RECENT: usize = 6;
/// Fewer changed files are quicker to read one by one.
const WORTH_THREADS: usize = 16;

fn turn(bound: &StoredBinding) -> u32 {
    bound.cited.as_ref().map_or(0, |cited| cited.turn)
}

/// The search for what a binding saw, unless that was the text's absence.
fn search<'a>(graph: &Graph<'_>, binding: &'a Binding) -> Option<Search<'a>> {
    Some(Search::new(binding.cited.as_deref()?, binding.form.first()?.1, graph.facts.ignore()))
}

/// An edge's bindings, newest first.
fn history(graph: &Graph<'_>, edge: &Edge) -> Vec<StoredBinding> {
    let mut bindings = coverage::bindings_on(graph, &edge.entry, edge);
    bindings.retain(|bound| bound.cited.is_some());
    // Of two that are as new, a deferral gives way to an answer.
    let is_deferred = |bound: &StoredBinding| bound.verdict.as_ref().is_some_and(|it| it.impact == Impact::Deferred);
    bindings.sort_by_cached_key(|bound| (std::cmp::Reverse(turn(bound)), is_deferred(bound), bound.form.clone()));
    bindings
}

/// Where the text that an edge cites is now. `None` if it has gone, or the premise is no file.
pub fn located(graph: &Graph<'_>, edge: &Edge) -> Option<Rc<Located>> {
    let Target::File(citation) = &edge.premise else { return None };
    graph.places.or(&(edge.entry.clone(), citation.clone()), || locate(graph, edge, citation).map(Rc::new))
}

fn locate(graph: &Graph<'_>, edge: &Edge, citation: &Citation) -> Option<Located> {
    let (files, bindings) = (graph.facts.files(), history(graph, edge));
    let Some(latest) = bindings.first().map(turn) else { return anchor::resolve(files, citation).ok() };
    // Parallel branches may each have moved the citation on, so several can be the newest.
    let (newest, older) = bindings.split_at(bindings.partition_point(|bound| turn(bound) == latest));
    let mut edited = None;
    for search in newest.iter().filter_map(|bound| search(graph, bound)) {
        match search.follow(files) {
            Some(found) if search.is_unchanged(&found) => return Some(found),
            found => edited = edited.or(found),
        }
    }
    // An edit may have been undone. The index may also know a later place than this branch does.
    let older: Vec<Search<'_>> = older.iter().filter_map(|bound| search(graph, bound)).collect();
    let mut earlier =
        older.iter().filter_map(|search| search.follow_at_home(files).filter(|it| search.is_unchanged(it)));
    match edited {
        // A range has no name to mark it out again, so earlier text that takes in all that is left of it is the range.
        Some(edited) if matches!(edited.place.part, Part::Lines(..)) => {
            let encloses = |found: &Located| {
                found.overlaps(&edited) && found.span.start <= edited.span.start && edited.span.end <= found.span.end
            };
            earlier.find(encloses).or(Some(edited))
        }
        Some(edited) => {
            let excused =
                |search: &Search<'_>| Some(search.excused(edited.clone())).filter(|it| search.is_unchanged(it));
            older.iter().take(RECENT).find_map(excused).or(Some(edited))
        }
        None if newest.iter().all(|bound| bound.form.is_empty()) => {
            earlier.next().or_else(|| returned(graph, newest, older.first()?))
        }
        None => {
            earlier.next().filter(|_| newest.iter().all(|bound| bound.record.is_on_index() || bound.form.is_empty()))
        }
    }
}

/// The file in which an edge's text was last seen. `None` if the premise is no file.
pub fn home(graph: &Graph<'_>, edge: &Edge) -> Option<String> {
    let named = edge.premise.file()?;
    let newest = history(graph, edge).into_iter().next();
    Some(newest.as_ref().and_then(|bound| bound.cited.as_ref()).map_or(named, |cited| &cited.place).path.to_string())
}

/// Whether [`located`] has no need of any file but that one. A document may have a later version beside it.
pub fn is_unchanged_at_home(graph: &Graph<'_>, edge: &Edge) -> bool {
    let bindings = history(graph, edge);
    let search = bindings.first().and_then(|bound| search(graph, bound)).filter(|it| it.cited.document.is_none());
    search.is_some_and(|it| it.follow_at_home(graph.facts.files()).is_some_and(|found| it.is_unchanged(&found)))
}

/// Text that was assessed as gone, and has come back unchanged or under its name.
fn returned(graph: &Graph<'_>, gone: &[StoredBinding], last_seen: &Search<'_>) -> Option<Located> {
    let mut cited = last_seen.cited.clone();
    // Whatever had the name when it was found gone is not the text.
    for (path, _) in gone.iter().filter_map(|bound| bound.cited.as_ref()).flat_map(|cited| &cited.copies) {
        cited.copies.entry(path.clone()).or_default();
    }
    let search = Search::new(&cited, last_seen.fingerprint, last_seen.ignore);
    search.follow(graph.facts.files()).filter(|found| search.is_unchanged(found) || found.is_named_like(&cited.place))
}

/// What the next binding on an edge keeps, if the text has gone.
pub(super) fn gone(graph: &Graph<'_>, edge: &Edge, citation: Citation) -> Cited {
    let last_seen = history(graph, edge).into_iter().find(|bound| !bound.form.is_empty());
    let copies = last_seen.and_then(|bound| Some(anchor::rivals(graph.facts.files(), bound.cited.as_ref()?, None)));
    Cited { copies: copies.unwrap_or_default(), ..Cited::gone(citation, next_turn(graph, edge)) }
}

/// What was kept of the text that has this fingerprint.
pub(super) fn kept(graph: &Graph<'_>, edge: &Edge, fingerprint: Fingerprint) -> Option<Box<Cited>> {
    history(graph, edge).iter().find(|bound| bound.form.iter().any(|(_, it)| *it == fingerprint))?.cited.clone()
}

pub(super) fn form(graph: &Graph<'_>, edge: &Edge) -> Form {
    located(graph, edge).map(|found| (edge.premise.clone(), found.counts_as)).into_iter().collect()
}

/// All that a claim's findings take from files.
fn forms(graph: &Graph<'_>, id: &EntryId) -> Vec<Form> {
    edges::of(graph, id).iter().filter(|edge| edge.premise.file().is_some()).map(|edge| form(graph, edge)).collect()
}

/// The turn of the next binding on an edge.
pub(super) fn next_turn(graph: &Graph<'_>, edge: &Edge) -> u32 {
    coverage::bindings_on(graph, &edge.entry, edge).iter().map(turn).max().unwrap_or(0).saturating_add(1)
}

/// The claims whose cited text may be in one of these files: by its path, or by the sorted clues that it holds.
/// All files are taken together, since one clue may lead from each of them to every record.
fn possible_citers(graph: &Graph<'_>, files: &BTreeMap<&str, Vec<u32>>) -> BTreeSet<EntryId> {
    let mut clues: Vec<u32> = files.values().flatten().copied().collect();
    clues.sort_unstable();
    clues.dedup();
    let by_path = graph.facts.mentioning(&files.keys().copied().map(Key::cites_file).collect::<Vec<_>>());
    let names_it = |target: &Target| matches!(target, Target::File(citation) if files.contains_key(&*citation.path));
    let entries = by_path.iter().flat_map(|record| record.entries());
    let naming = entries.filter(|entry| entry.links.iter().any(|link| names_it(&link.target)));
    let may_be_here = |binding: &&Binding| {
        binding.cited.as_ref().is_some_and(|cited| {
            let has_left = || search(graph, binding).is_some_and(|it| it.may_have_gone_to(graph.facts.files(), files));
            // Opening a document is dear, and a place that the citation has left is no reason to.
            let is_outdated = || {
                let is_later =
                    |it: &StoredBinding| it.premise == binding.premise && turn(it) > cited.turn && !it.form.is_empty();
                cited.document.is_some() && coverage::bindings(graph, &binding.entry).iter().any(is_later)
            };
            files.contains_key(&*cited.place.path) || (anchor::lead_to(cited, &clues) && has_left() && !is_outdated())
        })
    };
    let by_clue = graph.facts.citations(&clues.iter().copied().map(Key::clue).collect::<Vec<_>>());
    let bound = by_path.iter().flat_map(|record| record.citations()).chain(&by_clue).filter(may_be_here);
    naming.map(|entry| graph.claim_id(&entry.id)).chain(bound.map(|binding| binding.entry.clone())).collect()
}

/// The claims whose cited text reads otherwise in `head`, given the files that differ.
pub(super) fn changed(base: &Graph<'_>, head: &Graph<'_>, paths: &[String]) -> Vec<EntryId> {
    let trees = [base.facts.files(), head.facts.files()];
    let clues = crate::parallel::map(paths, WORTH_THREADS, |path| {
        let mut clues = trees.map(|files| anchor::clues_in(files, path)).concat();
        clues.sort_unstable();
        clues.dedup();
        clues
    });
    let citers = possible_citers(head, &paths.iter().map(String::as_str).zip(clues).collect());
    if !citers.is_empty() {
        head.facts.expect_doubt();
        standing::expect_premises(head, &citers);
    }
    for path in paths.iter().filter(|path| !citers.is_empty() && Kind::of(path).is_some()) {
        if !head.facts.mentions(Key::cites_file(path)).is_empty() {
            anchor::read_ahead(&trees, path);
        }
    }
    citers.into_iter().filter(|id| forms(base, id) != forms(head, id)).collect()
}

/// The file edges, of live and retired claims alike, whose text may be in this file, each with where it is.
pub fn citers(graph: &Graph<'_>, path: &str) -> Vec<(Edge, Option<Rc<Located>>)> {
    let ids = possible_citers(graph, &[(path, anchor::clues_in(graph.facts.files(), path))].into());
    let edges =
        ids.into_iter().flat_map(|id| edges::of(graph, &id).to_vec()).filter(|edge| edge.premise.file().is_some());
    edges.map(|edge| (edge.clone(), located(graph, &edge))).collect()
}

/// The links of live claims whose text a new document seems to have in other words, each with that place.
pub fn lookalikes(graph: &Graph<'_>, path: &str) -> Vec<(Edge, Citation)> {
    let (files, mut ids) = (graph.facts.files(), BTreeSet::new());
    let clues = if Kind::of(path).is_some() { anchor::clues_in(files, path) } else { Vec::new() };
    for record in clues.into_iter().flat_map(|clue| graph.facts.mentions(Key::clue(clue))) {
        ids.extend(record.bindings.iter().map(|binding| graph.claim_id(&binding.entry)));
    }
    ids.retain(|id| graph.state(&Target::Entry(id.clone())) == State::Live);
    let edges = ids.iter().flat_map(|id| edges::of(graph, id).to_vec()).filter(|edge| edge.premise.file().is_some());
    let alike = |edge: Edge| {
        let place = search(graph, history(graph, &edge).first()?)?.lookalike(files, path)?;
        located(graph, &edge).is_none_or(|found| &*found.place.path != path).then_some((edge, place))
    };
    edges.filter_map(alike).collect()
}

/// What happened to cited text since it had the form `then`.
pub(super) fn change(
    graph: &Graph<'_>,
    edge: &Edge,
    then: Option<&Form>,
    earlier: Option<&Graph<'_>>,
) -> PremiseChange {
    let (files, found) = (graph.facts.files(), located(graph, edge));
    let fingerprint = then.and_then(|then| then.first()).map(|(_, fingerprint)| *fingerprint);
    let vouched = fingerprint.and_then(|fingerprint| Some((kept(graph, edge, fingerprint)?, fingerprint)));
    let in_base = earlier.and_then(|earlier| located(earlier, edge));
    let as_it_was = || in_base.as_ref().filter(|found| Some(found.counts_as) == fingerprint)?.wording();
    let mut change = PremiseChange {
        event: match then {
            _ if found.is_none() => Event::Deleted,
            Some(then) if then.is_empty() => Event::Restored,
            Some(_) => Event::Edited,
            None => Event::Unchecked,
        },
        moved_to: edge.premise.file().and_then(|cited| found.as_ref()?.moved_from(cited)),
        before: vouched.as_ref().and_then(|(cited, _)| cited.text.clone()).or_else(as_it_was),
        after: None,
        significant: None,
        candidates: Vec::new(),
        document: None,
    };
    if let Some((cited, fingerprint)) = vouched.as_ref().filter(|(cited, _)| cited.document.is_some()) {
        let search = Search::new(cited, *fingerprint, graph.facts.ignore());
        return in_document(change, &search, found.as_deref(), files, earlier.map(|graph| graph.facts.files()));
    }
    change.before.take_if(|text| text.len() > SHOWN_BYTES);
    let Some(found) = found else {
        if let remark @ Some(_) = vouched.as_ref().and_then(|(cited, _)| anchor::unparsed(files, &cited.place)) {
            return PremiseChange { document: Some(DocumentChange { has_cells: false, remark }), ..change };
        }
        // The base may know of a move that no binding records.
        let was_here = in_base.is_some();
        let there = in_base.filter(|old| !matches!(old.place.part, Part::Lines(..)));
        change.candidates.extend(there.and_then(|old| anchor::resolve(files, &old.place).ok()).map(|it| it.citation()));
        let alike =
            vouched.iter().flat_map(|(cited, it)| Search::new(cited, *it, graph.facts.ignore()).candidates(files));
        // What stood there untouched while the text was still here is something else.
        let fingerprint =
            |graph: &Graph<'_>, place| anchor::resolve(graph.facts.files(), place).ok().map(|it| it.fingerprint);
        let alike: Vec<Citation> = alike.filter(|place| !change.candidates.contains(place)).collect();
        let is_new = |place| {
            earlier.filter(|_| was_here).is_none_or(|earlier| fingerprint(earlier, place) != fingerprint(graph, place))
        };
        change.candidates.extend(alike.iter().filter(|place| is_new(place)).cloned());
        return change;
    };
    if found.document.is_binary && found.document.reading.is_none() && Kind::of(&found.place.path).is_some() {
        change.document = Some(DocumentChange { has_cells: false, remark: Some(Remark::Bytes(found.place.clone())) });
    }
    change.after = found
        .wording()
        .filter(|text| text.len() <= SHOWN_BYTES && (change.before.is_some() || found.place.part != Part::Whole));
    change.significant = change.before.as_ref().and_then(|old| found.significant(old, graph.facts.ignore()));
    change
}

/// The rest of what happened to text that was cited in a document.
fn in_document(
    mut change: PremiseChange,
    search: &Search<'_>,
    found: Option<&Located>,
    files: &dyn anchor::Files,
    earlier: Option<&dyn anchor::Files>,
) -> PremiseChange {
    let place = &search.cited.place;
    let has_cells = Kind::of(&place.path).is_some_and(Kind::has_cells) && !matches!(place.part, Part::Quoted(_));
    let offers = if found.is_none() { search.offers(files, earlier) } else { Vec::new() };
    change.candidates = offers.iter().map(Located::citation).collect();
    change.after = found.or(offers.first()).filter(|_| change.before.is_some()).and_then(Located::wording);
    if let (Some(before), Some(after)) = (&change.before, &change.after)
        && before.len().max(after.len()) > SHOWN_BYTES
    {
        [change.before, change.after] = anchor::changed_lines(before, after, has_cells, SHOWN_BYTES).map(Some);
    }
    change.before.take_if(|text| text.len() > SHOWN_BYTES);
    let likeliest = change.candidates.first().filter(|_| change.before != change.after).cloned().map(Remark::Likeliest);
    change.document = Some(DocumentChange { has_cells, remark: search.remark(files, found).or(likeliest) });
    change
}

/// Narrower citations that an edge could use, best first. None of them has changed in the edits that were assessed.
pub fn narrower(graph: &Graph<'_>, edge: &Edge) -> Vec<Citation> {
    let (bindings, claim) = (history(graph, edge), graph.claim(&edge.entry));
    let earlier: Vec<&str> = bindings.iter().filter_map(|bound| bound.cited.as_ref()?.text.as_deref()).collect();
    located(graph, edge)
        .zip(claim)
        .map(|(found, claim)| found.narrower(&claim.entry().claim_text(), &earlier))
        .unwrap_or_default()
}
