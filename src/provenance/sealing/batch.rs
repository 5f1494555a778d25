//! Seals several drafts that may name each other in any order, or in a ring.
//!
//! Each is sealed against stand-ins for the others, which have their new texts and only the links
//! that they had before. So every pin speaks of a text that the batch really holds, and a link to
//! something that the batch retires is pinned to the retired text, and is due.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Request, Sealed, seal};
use crate::parallel;
use crate::progress::Task;
use crate::provenance::facts::{Facts, Overlay};
use crate::provenance::finding::Finding;
use crate::provenance::graph::{Graph, State};
use crate::record::actor::Actor;
use crate::record::digest::name_hash;
use crate::record::draft::{Draft, DraftBlock, DraftEntry, Name};
use crate::record::entry::{Entry, Link, Target};
use crate::record::front::Front;
use crate::record::id::{CheckpointId, EntryId, SessionId};
use crate::record::layout::{self, SESSIONS};
use crate::record::vocabulary::LinkType;
use crate::record::{Block, Record, body, seal as stored};

/// A checkpoint whose names and links are resolved already. It continues its session's heads.
pub struct Member {
    /// Where it came from, for findings.
    pub path: String,
    pub session: SessionId,
    pub front: Front,
    pub blocks: Vec<Block>,
    pub is_note: bool,
}

impl Member {
    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.blocks.iter().filter_map(Block::entry)
    }
}

/// The links of an entry as the store has it.
fn known_links(graph: &Graph<'_>, id: &EntryId) -> Vec<Link> {
    graph.home(id).latest(id).iter().flat_map(|version| version.entry.links.clone()).collect()
}

fn continuing(graph: &Graph<'_>, member: &Member) -> Front {
    let heads = &graph.session(member.session.as_str()).heads;
    let continues = heads.iter().filter_map(|head| head.checkpoint().cloned()).collect();
    Front { session: Some(member.session.clone()), continues, ..member.front.clone() }
}

fn stand_in(graph: &Graph<'_>, member: &Member, today: &str) -> Arc<Record> {
    let front = Front { date: Some(today.to_owned()), ..continuing(graph, member) };
    let bare = |entry: &Arc<Entry>| Entry { links: known_links(graph, &entry.id), ..(**entry).clone() };
    let blocks: Vec<Block> = member.entries().map(|entry| Block::Entry(Arc::new(bare(entry)))).collect();
    let text = stored::close(front.markdown() + &body(&blocks), []);
    let version = front.continues.iter().map(CheckpointId::version).max().unwrap_or(0).saturating_add(1);
    let name = CheckpointId::new(&member.session, version, &name_hash(&text));
    Arc::new(Record::read(&layout::dated_path(SESSIONS, today, name.as_str()), text.as_bytes()))
}

fn typed(block: &Block) -> DraftBlock {
    match block {
        Block::Section(section) => DraftBlock::Section(section.clone()),
        Block::Entry(entry) => DraftBlock::Entry(DraftEntry {
            name: Name::Full(entry.id.clone()),
            level: entry.level,
            title: entry.title.clone(),
            fields: entry.fields.clone(),
            links: entry.links.iter().cloned().map(Into::into).collect(),
            prose: entry.prose.to_string(),
            line: entry.line.max(1),
        }),
    }
}

/// Seals history as it was: a link may name what is retired already, and is then left unpinned, and
/// several successors of one entry are a split. `unpinned` are further links to leave due.
pub fn seal_all(
    facts: &dyn Facts,
    members: &[Member],
    unpinned: &[(EntryId, Target)],
    (author, actor, today): (&str, Actor, &str),
) -> Result<Vec<Sealed>, Vec<Finding>> {
    let before = Graph::new(facts);
    let stand_ins: Vec<Arc<Record>> = members.iter().map(|member| stand_in(&before, member, today)).collect();
    let mut all = Overlay::new(facts);
    for record in &stand_ins {
        all.layer.insert(record.clone());
    }
    let staged = Graph::new(&all);
    let new_links = |member: &Member| -> Vec<(Name, Link)> {
        let of = |entry: &Arc<Entry>| {
            let known = known_links(&before, &entry.id);
            let is_new = |link: &&Link| !known.iter().any(|old| (old.kind, &old.target) == (link.kind, &link.target));
            entry
                .links
                .iter()
                .filter(is_new)
                .map(|link| (Name::Full(entry.id.clone()), link.clone()))
                .collect::<Vec<_>>()
        };
        member.entries().flat_map(of).collect()
    };
    let mut successors: HashMap<Target, usize> = HashMap::new();
    for (_, link) in members.iter().flat_map(new_links).filter(|(_, link)| link.kind.replaces()) {
        *successors.entry(staged.canonical(&link.target)).or_default() += 1;
    }
    let mut drafts = Vec::new();
    for (member, own) in members.iter().zip(&stand_ins) {
        let blocks = member.blocks.iter().map(typed).collect();
        let mut draft = Draft { front: continuing(&before, member), blocks, ..Draft::default() };
        let mut left: Vec<_> = unpinned.iter().map(|(id, premise)| (Name::Full(id.clone()), premise.clone())).collect();
        for (name, link) in new_links(member) {
            let target = staged.canonical(&link.target);
            let is_retired = staged.state(&target) != State::Live;
            if link.kind.replaces() && (is_retired || successors[&target] > 1) {
                draft.splits.push((name, target));
            } else if is_retired && link.kind != LinkType::Related {
                left.push((name, target));
            }
        }
        drafts.push((member, own, draft, left));
    }
    let task = Task::new("Sealing", drafts.len());
    let results = parallel::map(&drafts, 16, |(member, own, draft, left)| {
        task.advance(1);
        let mut others = Overlay::new(&all);
        others.layer.remove(own);
        let (path, fresh, is_note) = (member.path.as_str(), member.session.clone(), member.is_note);
        seal(
            &others,
            draft,
            &Request { path, author, actor: Some(actor), today, fresh, is_note, amend: false, unpinned: left },
        )
    });
    let (mut sealed, mut problems) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(one) => sealed.push(one),
            Err(findings) => problems.extend(findings.into_iter().filter(Finding::is_error)),
        }
    }
    if problems.is_empty() { Ok(sealed) } else { Err(problems) }
}
