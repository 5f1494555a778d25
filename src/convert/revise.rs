//! Fits imported maps to the rules that their sources knew nothing of: no entry is dropped, what
//! an entry supersedes is fixed, and nothing supersedes its own successor.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::collected::{Collected, public};
use super::text::session_from;
use crate::provenance::sealing::batch::Member;
use crate::provenance::{Cover, Edge, Graph, Session, coverage};
use crate::record::Block;
use crate::record::entry::{Entry, Field, Link, Target};
use crate::record::front::Front;
use crate::record::id::EntryId;
use crate::record::vocabulary::{Kind, LinkType, WITHDRAWN};

pub fn fit(graph: &Graph<'_>, collected: &mut Collected) {
    let mut maps = std::mem::take(&mut collected.maps);
    break_rings(graph, &mut maps, collected);
    let mut notes = Vec::new();
    for map in &mut maps {
        map.front.source = map.front.source.as_deref().map(public);
        let session = graph.session(map.session.as_str());
        let Some(head) = session.heads.last() else { continue };
        map.front.extra.clone_from(&head.front.extra);
        map.front.keep_additions_of(&head.front);
        map.front.allow_secrets.extend(head.front.allow_secrets.iter().cloned());
        map.front.allow_secrets.sort();
        map.front.allow_secrets.dedup();
        for block in &mut map.blocks {
            if let Block::Entry(entry) = block
                && let Some(old) = session.latest(&entry.id).pop()
            {
                let entry = Arc::make_mut(entry);
                let imported =
                    session.history(&entry.id).into_iter().find(|one| one.record.front.imported == head.front.imported);
                if imported.is_some_and(|one| one.fingerprint != old.fingerprint)
                    && map.front.imported != head.front.imported
                    && entry.fingerprint != old.fingerprint
                {
                    let remark = format!(
                        "{0} was revised by hand since, and the source's text now replaces that. `cera log {0}` has both",
                        entry.id
                    );
                    collected.remark(&map.path, entry.line, remark);
                }
                let late = fix_retirements(graph, entry, &old.entry);
                notes.extend(late.into_iter().filter_map(|link| late_note(graph, entry, link, &map.path)));
                keep_unanswered(graph, entry, &old.entry, &map.path, collected);
            }
        }
        carry(&session, map, collected);
    }
    collected.maps = maps;
    collected.maps.extend(notes);
}

/// Turns into Related each supersession that would close a ring. Later maps have the first say.
fn break_rings(graph: &Graph<'_>, maps: &mut [Member], collected: &mut Collected) {
    let mut replaces: HashMap<Target, Vec<Target>> = HashMap::new();
    for map in maps.iter_mut().rev() {
        for block in &mut map.blocks {
            let Block::Entry(entry) = block else { continue };
            let (id, line) = (entry.id.clone(), entry.line);
            let own = Target::from(id.clone());
            for link in Arc::make_mut(entry).links.iter_mut().filter(|link| link.kind.replaces()) {
                let target = graph.canonical(&link.target);
                let (mut queue, mut seen) = (vec![target.clone()], HashSet::new());
                while let Some(next) = queue.pop() {
                    if seen.insert(next.clone()) {
                        queue.extend(replaces.get(&next).into_iter().flatten().cloned().chain(graph.lineage(&next)));
                        // A supersession from an earlier import may be in a note of its own.
                        queue.extend(noted(graph, &next));
                    }
                }
                if seen.contains(&own) {
                    link.kind = LinkType::Related;
                    let why = format!("{id} and {target} supersede each other, so this link is only Related");
                    collected.remark(&map.path, line, why);
                } else {
                    replaces.entry(own.clone()).or_default().push(target);
                }
            }
        }
    }
}

/// What an entry was found to supersede after it was sealed.
fn noted(graph: &Graph<'_>, entry: &Target) -> Vec<Target> {
    let Some((id, claim)) = entry.entry().and_then(|id| Some((id, graph.claim(id)?))) else { return Vec::new() };
    let related = claim.entry().targets(|kind| kind == LinkType::Related);
    related.filter(|target| !graph.session(note_session(id, target).as_str()).heads.is_empty()).cloned().collect()
}

fn note_session(entry: &EntryId, retired: &Target) -> crate::record::id::SessionId {
    session_from(&format!("{entry} retires {retired}"))
}

/// Gives an entry the retiring links that it was sealed with, and returns the ones that have come since.
fn fix_retirements(graph: &Graph<'_>, entry: &mut Entry, old: &Entry) -> Vec<Link> {
    let fixed: Vec<Link> = old.links.iter().filter(|link| link.kind.retires()).cloned().collect();
    let is_fixed = |link: &Link| fixed.iter().any(|old| graph.canonical(&old.target) == graph.canonical(&link.target));
    let mut late: Vec<Link> = entry.links.extract_if(.., |link| link.kind.retires()).collect();
    late.retain(|link| !is_fixed(link));
    entry.links.extend(late.iter().map(|link| Link::new(LinkType::Related, link.target.clone())).chain(fixed));
    late
}

fn late_note(graph: &Graph<'_>, entry: &Entry, link: Link, path: &str) -> Option<Member> {
    let session = note_session(&entry.id, &link.target);
    if !graph.session(session.as_str()).heads.is_empty() {
        return None;
    }
    let kind = if link.kind == LinkType::Retracts { Kind::Error } else { entry.id.kind()? };
    let focus = format!("{} {} {}", entry.id, link.kind.as_str(), link.target);
    let prose = format!("The source said so only after {} had been imported.", entry.id);
    let links = vec![Link::new(LinkType::DerivesFrom, entry.id.clone().into()), link];
    let title = format!("See {}: {}", entry.id, entry.title);
    let pointer = Entry::new(EntryId::in_session(kind, &session, 1), 2, title, Vec::new(), links, prose);
    let front = Front { focus, ..Front::default() };
    Some(Member { path: path.to_owned(), session, front, blocks: vec![Block::Entry(Arc::new(pointer))], is_note: true })
}

/// Keeps the links that may not go, though the source no longer has them.
fn keep_unanswered(graph: &Graph<'_>, entry: &mut Entry, old: &Entry, path: &str, collected: &mut Collected) {
    for link in &old.links {
        let target = graph.canonical(&link.target);
        let (dependants, premise) = match link.kind {
            LinkType::DerivesFrom => (vec![old.id.clone()], target.clone()),
            LinkType::Affects | LinkType::Challenges => (graph.members(&target), old.id.clone().into()),
            _ => continue,
        };
        let is_open = |(edge, cover): &(Edge, Cover)| edge.premise == premise && *cover >= Cover::Deferred;
        let is_owed = dependants.iter().any(|id| coverage::of_claim(graph, id).iter().any(is_open));
        if is_owed && !entry.links.iter().any(|new| new.kind == link.kind && graph.canonical(&new.target) == target) {
            entry.links.push(link.clone());
            let why = format!("the link to {} is gone, but is kept: it awaits assessment", link.target);
            collected.remark(path, entry.line, why);
        }
    }
}

/// Adds the entries that the session has and the source lacks. Those that the source has lost are withdrawn.
fn carry(session: &Session, map: &mut Member, collected: &mut Collected) {
    let mut ids: HashSet<EntryId> = map.entries().map(|entry| entry.id.clone()).collect();
    for old in session.heads.iter().flat_map(|head| head.entries()).filter(|old| ids.insert(old.id.clone())) {
        let mut entry = (**old).clone();
        let was_imported = session.history(&old.id).first().is_some_and(|first| {
            let imported = &first.record.front.imported;
            imported.is_some() && session.parents(&first.record).all(|parent| parent.front.imported != *imported)
        });
        if was_imported && !entry.is_withdrawn() {
            entry.fields.push(Field::new(WITHDRAWN, "Its source no longer has it"));
            entry = Entry::new(entry.id, entry.level, entry.title, entry.fields, entry.links, entry.prose.to_string());
            collected.remark(&map.path, 0, format!("{} is no longer in this file, so it is withdrawn", old.id));
        }
        map.blocks.push(Block::Entry(Arc::new(entry)));
    }
}
