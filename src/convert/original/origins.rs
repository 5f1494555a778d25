//! Gives each entry of an imported index a session to trace to.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::entry::ids_in;
use super::index::{Index, Item};
use super::maps::{Map, STAND_IN};
use crate::convert::collected::Collected;
use crate::convert::text::{self, key};
use crate::provenance::Graph;
use crate::provenance::sealing::batch::Member;
use crate::record::Block;
use crate::record::entry::{Entry, Field, Link, Target};
use crate::record::front::Front;
use crate::record::id::{EntryId, SessionId};
use crate::record::vocabulary::{Kind, LinkType, ORIGIN};

/// The session for entries that name no origin, and for the index's own logs.
const OWN_SESSION: &str = "S0INDEX";

impl Index {
    /// Finds each entry's origin. One that has none at hand gets a stand-in, which is added to `maps`.
    pub fn ground(&mut self, graph: &Graph<'_>, maps: &mut Vec<Map>, collected: &mut Collected) {
        let mut ids: HashSet<EntryId> =
            maps.iter().flat_map(|map| map.member.entries()).map(|entry| entry.id.clone()).collect();
        let own = SessionId::parse(OWN_SESSION).expect("the name is a constant");
        let entities =
            maps.iter().flat_map(|map| map.member.entries()).filter(|entry| entry.id.kind() == Some(Kind::Entity));
        let entities: HashMap<String, EntryId> = entities.map(|entry| (key(&entry.title), entry.id.clone())).collect();
        let stored = graph.session(OWN_SESSION);
        let stored_entries = stored.heads.iter().flat_map(|head| head.entries());
        let stand_ins: HashMap<_, _> = stored_entries.filter_map(|old| Some((old.field(ORIGIN)?, &old.id))).collect();
        let (mut claimed, mut numbers) = (HashSet::new(), HashMap::new());
        for at in 0..self.items.len() {
            let exists = |id: &EntryId| ids.contains(id) || graph.claim(id).is_some();
            let Item { entry, origin, written_origin, .. } = &mut self.items[at];
            let id = entry.id.clone();
            let named: Vec<EntryId> = ids_in(written_origin, None)
                .into_iter()
                .map(|(_, id)| id)
                .filter(|id| id.session_name().is_some())
                .collect();
            let mark = format!("index entry {id}");
            let is_free = |other: &EntryId| {
                let alias = graph.claim(other).and_then(|claim| Some(claim.promoted.as_ref()?.entry.id.clone()));
                !claimed.contains(other) && alias.is_none_or(|alias| alias == id)
            };
            let stood_in = stand_ins.get(mark.as_str()).copied();
            let single = named.first().filter(|only| named.len() == 1 && is_free(only));
            let namesake = entities
                .get(&key(&entry.title))
                .filter(|other| id.kind() == Some(Kind::Entity) && !self.is_export && is_free(other));
            let kept = graph.home(&id).latest(&id).pop().map(|old| old.entry.origin());
            *origin =
                kept.clone().unwrap_or_else(|| stood_in.or(single.filter(|only| exists(only))).or(namesake).cloned());
            let is_grounded = |entry: &Entry| {
                let mut premises = entry.targets(|kind| kind == LinkType::DerivesFrom).filter_map(Target::entry);
                premises.any(|premise| premise.session_name().is_some() && exists(premise))
            };
            let is_synthesis = single.is_none()
                && (kept.is_some()
                    || named.iter().any(exists)
                    || is_grounded(entry)
                    || (self.is_export && named.is_empty()));
            let mut stand_in = None;
            if origin.is_none() && kept.is_none() && !is_synthesis {
                let is_absent = |session: SessionId| {
                    let heads = &graph.session(session.as_str()).heads;
                    maps.iter().all(|map| map.member.session != session || map.file.is_none())
                        && heads.iter().all(|head| head.front.imported.as_deref() == Some(STAND_IN))
                };
                let kind = id.kind().unwrap_or(Kind::Discovery);
                let numbers = numbers.entry(kind).or_insert(1..u32::MAX);
                let unused = || numbers.map(|n| EntryId::in_session(kind, &own, n)).find(|id| !exists(id));
                *origin = single.filter(|only| only.session().is_some_and(is_absent)).cloned().or_else(unused);
                let fields = [vec![Field::new(ORIGIN, mark)], entry.fields.clone()].concat();
                let name = origin.clone().expect("there are more numbers than entries");
                let why = match written_origin.as_str() {
                    "" => "names no origin".to_owned(),
                    written => format!("comes from `{written}`, which is not at hand"),
                };
                collected.remark(&self.path, entry.line, format!("{id} {why}, so {name} stands in"));
                // Below a section, so that its own subheadings stay in its prose.
                stand_in = Some(Entry::new(name, 2, entry.title.clone(), fields, Vec::new(), entry.prose.to_string()));
            }
            let others = named.into_iter().filter(|other| Some(other) != origin.as_ref());
            entry.links.extend(others.map(|other| Link::new(LinkType::DerivesFrom, other.into())));
            claimed.extend(origin.clone());
            if let Some((session, entry)) = stand_in.and_then(|entry| Some((entry.id.session()?, entry))) {
                ids.insert(entry.id.clone());
                self.stand_in(graph, maps, &session).push(Block::Entry(Arc::new(text::settled(entry))));
            }
        }
        let held: HashSet<String> = stored.heads.iter().flat_map(|head| &head.blocks).map(Block::markdown).collect();
        if self.ledger.iter().any(|block| !held.contains(&block.markdown())) {
            let blocks = self.stand_in(graph, maps, &own);
            blocks.retain(|block| block.entry().is_some());
            blocks.extend(self.ledger.iter().cloned());
        }
    }

    /// The blocks of a session's next checkpoint, to which stand-ins are added.
    fn stand_in<'a>(&self, graph: &Graph<'_>, maps: &'a mut Vec<Map>, session: &SessionId) -> &'a mut Vec<Block> {
        let at = maps.iter().position(|map| map.member.session == *session).unwrap_or_else(|| {
            let blocks =
                graph.session(session.as_str()).heads.last().map(|head| head.blocks.clone()).unwrap_or_default();
            let about =
                if session.as_str() == OWN_SESSION { "itself".to_owned() } else { format!("session {session}") };
            let front = Front {
                focus: format!("What an imported index says of {about}"),
                source: Some(self.path.clone()),
                allow_secrets: self.allow_secrets.clone(),
                imported: Some(STAND_IN.to_owned()),
                ..Front::default()
            };
            let member = Member { path: self.path.clone(), session: session.clone(), front, blocks, is_note: false };
            maps.push(Map { member, file: None, is_export: false });
            maps.len() - 1
        });
        &mut maps[at].member.blocks
    }
}
