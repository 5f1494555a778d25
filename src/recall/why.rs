//! `cera why`: the reasoning behind a place in a file.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::history::History;
use super::trace::{self, Limits};
use super::{Card, lookup, named};
use crate::anchor::{self, FileKind, Located};
use crate::error::{Error, Result};
use crate::git::ObjectId;
use crate::parallel;
use crate::provenance::{Direction, Edge, Facts, Graph, Key, State, cited, explain};
use crate::record::citation::{Citation, Part};
use crate::record::entry::Target;
use crate::record::id::EntryId;
use crate::record::layout::Role;
use crate::record::vocabulary::{Kind, LinkType, words};
use crate::record::{Record, suggest};
use crate::store::Snapshot;

pub const USUAL_LIMIT: usize = 25;
/// How far back in the file's history maps are looked for, and how many are shown.
const COMMITS: usize = 200;
const MAPS: usize = 10;
/// How much of the chain behind each entry is shown.
const CHAIN: usize = 25;

words! {
    /// How an entry bears on the place.
    Via { Cites = "cites", Affects = "affects", Commit = "commit", Comment = "comment" }
}

pub struct Report {
    pub place: Citation,
    /// The first and last line. `None` for all of it.
    pub lines: Option<(usize, usize)>,
    pub reasons: Vec<Reason>,
    pub maps: Vec<Map>,
    /// Whether the record has something on this very place. What affects a folder around it says too little.
    pub is_explained: bool,
    pub history: Option<History>,
    pub truncated: bool,
}

pub struct Reason {
    pub card: Card,
    pub via: Via,
    /// What it cites or affects, where that is now.
    pub place: Option<Citation>,
    /// The words by which the place names it, such as `ADR-12`.
    pub named_as: Option<String>,
    /// Its citations whose text is somewhere else now.
    pub moved: Vec<(Target, Citation)>,
    pub members: Vec<Card>,
    pub chain: trace::Report,
    /// The last word on whether it still holds.
    pub assessed: Option<super::show::Assessment>,
}

/// A session map that was committed with a change to the place.
pub struct Map {
    pub record: Arc<Record>,
    pub commit: String,
}

/// A file, a folder, or some lines of a file.
pub(super) struct Focus<'a> {
    place: &'a Citation,
    /// The first and last line. `None` for all of it.
    lines: Option<(usize, usize)>,
}

impl<'a> Focus<'a> {
    pub fn of(graph: &Graph<'_>, place: &'a Citation) -> Result<Self> {
        let lines = match (&place.part, anchor::resolve(graph.facts.files(), place)) {
            (Part::Whole, _) => None,
            (Part::Named(_) | Part::Quoted(_), Ok(found)) => Some(found.numbers()),
            // A blank line belongs to whatever stands around it.
            (Part::Lines(first, last), found)
                if found.is_ok()
                    || anchor::resolve(
                        graph.facts.files(),
                        &Citation { part: Part::Lines(1, *last), ..place.clone() },
                    )
                    .is_ok() =>
            {
                Some((*first, *last))
            }
            // What is gone, or has moved, can still be asked for by the name that it was cited under.
            _ if !graph.linked_from(&Target::File(place.clone())).is_empty() => Some((0, 0)),
            (_, found) => {
                return Err(found.err().map_or_else(|| Error::new("no such place"), Error::from));
            }
        };
        Ok(Self { place, lines })
    }

    fn meets(&self, found: &Located) -> bool {
        let (first, last) = found.numbers();
        found.place.part == Part::Whole || self.lines.is_none_or(|(from, to)| first <= to && from <= last)
    }

    fn paths(&self, graph: &Graph<'_>) -> Vec<String> {
        let (files, path) = (graph.facts.files(), &*self.place.path);
        let below = if files.kind_of(path) == Some(FileKind::Folder) { files.paths() } else { Vec::new() };
        [path.to_owned()]
            .into_iter()
            .chain(below.into_iter().filter(|other| other.strip_prefix(path).is_some_and(|rest| rest.starts_with('/'))))
            .collect()
    }

    /// Its lines with the comment directly above them, and the comments at the head of each symbol around them.
    fn text(&self, graph: &Graph<'_>) -> [String; 2] {
        let whole = Citation { part: Part::Whole, ..self.place.clone() };
        let Ok(Located { document, .. }) = anchor::resolve(graph.facts.files(), &whole) else {
            return Default::default();
        };
        let is_head = |at: usize| document.is_comment(at) || document.line(at).trim_start().starts_with(['#', '@']);
        let with_comment = |mut span: Range<usize>| {
            while !span.is_empty() && span.start > 0 && is_head(span.start - 1) && !document.is_prose() {
                let (above, own) = document.numbers(&(span.start - 1..span.start + 1));
                if above + 1 < own {
                    break;
                }
                span.start -= 1;
            }
            document.canonical(&span) + "\n"
        };
        let span = self.lines.map_or_else(|| document.all(), |(first, last)| document.span(first, last));
        let items = if self.lines.is_none() || document.is_prose() { &[] } else { document.outline() };
        let around = items.iter().filter(|item| item.span.start < span.start && span.end <= item.span.end);
        let heads = around.map(|item| {
            let first = item.span.clone().find(|at| !is_head(*at)).unwrap_or(item.span.start);
            with_comment(first..first + 1)
        });
        let heads = heads.collect();
        [with_comment(span), heads]
    }

    /// The edges whose text is here now, and those whose text was here and has gone.
    pub fn citers(&self, graph: &Graph<'_>) -> Vec<Edge> {
        let mut edges = Vec::new();
        for path in self.paths(graph) {
            let is_gone = graph.facts.files().kind_of(&path).is_none();
            for (edge, found) in cited::citers(graph, &path) {
                let is_named = edge
                    .premise
                    .file()
                    .is_some_and(|named| named == self.place || (*named.path == *path && self.lines.is_none()));
                let counts = match found {
                    Some(found) if *found.place.path == *path => {
                        self.meets(&found) || (is_named && self.lines == Some((0, 0)))
                    }
                    Some(_) => is_named && (is_gone || self.lines == Some((0, 0))),
                    None => is_named,
                };
                edges.extend(counts.then_some(edge));
            }
        }
        edges
    }

    /// The entries that say that they affect this place, or a folder that holds it.
    fn affecters(&self, graph: &Graph<'_>) -> Vec<(EntryId, Citation)> {
        let path = &*self.place.path;
        let folders = path.match_indices('/').map(|(at, _)| path[..at].to_owned()).rev();
        let mut found = Vec::new();
        for named in self.paths(graph).into_iter().chain(folders) {
            // A path that did not exist when it was written down was kept as plain text.
            let as_text = Target::Source(named.as_str().into());
            let records =
                [graph.facts.mentions(Key::cites_file(&named)), graph.facts.mentions(Key::bears_on(&as_text))].concat();
            for claim in records.iter().flat_map(|record| record.entries()).filter_map(|entry| graph.claim(&entry.id)) {
                for (link, _) in claim.links().filter(|(link, _)| link.kind == LinkType::Affects) {
                    let whole = (link.target.folded() == as_text.folded())
                        .then(|| Citation { path: named.as_str().into(), part: Part::Whole });
                    let place = link.target.file().filter(|place| *place.path == *named).cloned().or(whole);
                    let is_here = |place: &Citation| {
                        anchor::resolve(graph.facts.files(), place).ok().is_none_or(|found| self.meets(&found))
                    };
                    found.extend(place.filter(is_here).map(|place| (claim.id.clone(), place)));
                }
            }
        }
        found
    }
}

pub fn why(snapshot: &Snapshot, name: &str, revision: Option<&str>, limit: usize) -> Result<Report> {
    let revision = revision.map(|name| snapshot.tree.repo().revision(name)).transpose()?;
    let place = lookup::place(snapshot, name).ok_or_else(|| {
        let paths = snapshot.files().paths();
        let near = suggest::nearest(name.split([':', '#']).next().unwrap_or(name), 3, &paths);
        let hint = near.map_or_else(
            || "give a path in this repository, with `:LINE` or `#NAME` if you like".to_owned(),
            |near| format!("did you mean {near}?"),
        );
        Error::new(format!("there is no file `{name}` here")).hint(hint)
    })?;
    let graph = Graph::new(snapshot);
    let focus = Focus::of(&graph, &place)?;
    let names = || focus.text(&graph).map(|text| named::entries(&graph, &place.path, &text));
    let (maps, (mut found, [mut named, around])) =
        parallel::beside(|| maps(snapshot, &focus, revision), || (bearing_on(&graph, &focus), names()));
    let at = found.iter().take_while(|(id, via, _)| *via == Via::Cites && graph.is_live(id)).count();
    found.splice(at..at, named.iter().map(|(id, _)| (graph.claim_id(id), Via::Comment, Some(place.clone()))));
    let mut maps = maps?;
    let is_around = |other: &Citation| place.path.strip_prefix(&*other.path).is_some_and(|rest| rest.starts_with('/'));
    let is_explained = !maps.is_empty()
        || focus.lines == Some((0, 0))
        || found.iter().any(|(_, _, other)| !other.as_ref().is_some_and(is_around));
    // A comment on the whole function may not explain this line, so it does not hide the history.
    found.extend(around.iter().map(|(id, _)| (graph.claim_id(id), Via::Comment, Some(place.clone()))));
    named.extend(around);
    let truncated = maps.len() > MAPS;
    maps.truncate(MAPS);
    for entry in maps.iter().flat_map(|map| map.record.entries()) {
        // An entry that names its own place in the code has been considered above.
        let is_placed = entry.links.iter().any(|link| link.target.file().is_some() && link.kind != LinkType::Related);
        if matches!(entry.id.kind(), Some(Kind::Decision | Kind::Discovery)) && !is_placed {
            found.push((entry.id.clone(), Via::Commit, None));
        }
    }
    let mut seen = HashSet::new();
    found.retain(|(id, ..)| seen.insert(id.clone()));
    let truncated = truncated || found.len() > limit;
    let reason = |(id, via, place): (EntryId, Via, Option<Citation>)| {
        let (card, moved) = (Card::of(&graph, &id)?, explain::all_moved(&graph, &id));
        let named_as = named.iter().find(|(other, _)| graph.claim_id(other) == id).map(|(_, words)| words.clone());
        let assessed = super::show::last_assessment(&graph, &id);
        let target = id.into();
        let members = graph
            .members(&target)
            .iter()
            .filter(|_| card.state != State::Live)
            .filter_map(|id| Card::of(&graph, id))
            .collect();
        let chain = trace::walk(&graph, &target, Direction::Up, Limits { depth: None, count: Some(CHAIN) });
        Some(Reason { card, via, place, named_as, moved, members, chain, assessed })
    };
    let (reasons, lines) = (found.into_iter().take(limit).filter_map(reason).collect(), focus.lines);
    Ok(Report { place, lines, reasons, maps, is_explained, history: None, truncated })
}

/// The entries that cite or affect a place: live ones first, and of those the narrowest.
pub(super) fn bearing_on(graph: &Graph<'_>, focus: &Focus<'_>) -> Vec<(EntryId, Via, Option<Citation>)> {
    let mut citers = focus.citers(graph);
    citers.sort_by_key(|edge| cited::located(graph, edge).map(|found| found.span.len()));
    let place =
        |edge: &Edge| cited::located(graph, edge).map(|found| found.place.clone()).or(edge.premise.file().cloned());
    let citing = citers.iter().map(|edge| (edge.entry.clone(), Via::Cites, place(edge)));
    let mut found: Vec<_> =
        citing.chain(focus.affecters(graph).into_iter().map(|(id, place)| (id, Via::Affects, Some(place)))).collect();
    found.sort_by_key(|(id, ..)| !graph.is_live(id));
    found
}

fn maps(snapshot: &Snapshot, focus: &Focus<'_>, revision: Option<ObjectId>) -> Result<Vec<Map>> {
    let (repo, graph) = (snapshot.tree.repo(), Graph::new(snapshot));
    let path = &focus.place.path;
    let Some(tip) = revision.or(repo.head()?) else { return Ok(Vec::new()) };
    let lines = focus.lines.filter(|lines| *lines != (0, 0));
    // A file that has never been committed has no lines with a history.
    if lines.is_some() && repo.tree(Some(tip))?.find(path)?.is_none() {
        return Ok(Vec::new());
    }
    // With no map to find, the walk would be for nothing.
    if snapshot.sessions().is_empty() {
        return Ok(Vec::new());
    }
    let (mut maps, mut seen) = (Vec::new(), HashSet::new());
    let commits = repo.commits_changing(revision, path, lines, COMMITS).or_else(|error| {
        // Following lines and renames takes old text, which a partial clone lacks.
        repo.promisor().ok_or(error).and_then(|_| repo.path_commits(tip, path, COMMITS))
    });
    for commit in commits? {
        // Where a shallow clone is cut off, every file seems to have come at once.
        let parent = repo.first_parent(commit)?;
        if parent.is_none() && repo.is_shallow() {
            continue;
        }
        let (now, before) = (repo.tree(Some(commit))?, repo.tree(parent)?);
        for role in now
            .changed_paths(&before)?
            .iter()
            .filter(|path| path.starts_with(".cera/"))
            .filter_map(|path| Role::of(path))
        {
            let Role::Map(name) = role else { continue };
            let record =
                graph.session(name.session().as_str()).heads.last().cloned().filter(|_| seen.insert(name.session()));
            maps.extend(record.map(|record| Map { record, commit: commit.to_string() }));
            if maps.len() > MAPS {
                return Ok(maps);
            }
        }
    }
    Ok(maps)
}
