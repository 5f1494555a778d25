//! The test's own record of what was written, and of who vouched for what.
//!
//! It shares only names with the code under test: it sees no sealed file, fingerprint or pin.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::provenance::{Standing, State};
use crate::record::entry::Target;
use crate::record::id::{CheckpointId, EntryId, SessionId};
use crate::record::seal::Dependence;
use crate::record::vocabulary::{Impact, LinkType};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Text {
    pub wording: u8,
    pub withdrawn: bool,
}

pub type Links = BTreeSet<(LinkType, Target)>;

/// How an entry depends on a premise, whichever end said so.
pub type Need = (Dependence, Target);

type Form = BTreeSet<(Target, Text)>;

#[derive(Clone, Debug, Default)]
pub struct Written {
    pub text: Text,
    pub links: Links,
}

/// A line of a Cascade section.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Said {
    pub entry: EntryId,
    pub premise: Target,
    pub impact: Impact,
    pub note: String,
}

/// A checkpoint, as its author meant it.
#[derive(Clone, Debug)]
pub struct Map {
    pub session: SessionId,
    pub continues: Vec<CheckpointId>,
    pub entries: BTreeMap<EntryId, Written>,
    pub cascade: Vec<Said>,
}

/// One text of an entry, on one link, against what the premise said then.
type Word = (EntryId, Text, Need, Form);

#[derive(Clone, Default)]
pub struct Model {
    pub maps: BTreeMap<CheckpointId, Rc<Map>>,
    /// Every entry, with its texts (several in a diverged session) and its links.
    pub claims: BTreeMap<EntryId, (BTreeSet<Text>, Links)>,
    vouched: BTreeSet<Rc<Word>>,
    deferred: BTreeSet<Rc<Word>>,
    /// Whether a word was given that the store need not have kept, so that it may ask for it again.
    pub may_ask_again: bool,
}

/// What is written.
impl Model {
    pub fn heads(&self, session: &SessionId) -> Vec<CheckpointId> {
        let own: Vec<_> = self.maps.iter().filter(|(_, map)| map.session == *session).collect();
        let is_head = |name: &CheckpointId| own.iter().all(|(_, map)| !map.continues.contains(name));
        own.iter().map(|(name, _)| (*name).clone()).filter(is_head).collect()
    }

    fn ancestors(&self, name: &CheckpointId) -> BTreeSet<CheckpointId> {
        let parents = &self.maps[name].continues;
        parents.iter().flat_map(|parent| self.ancestors(parent)).chain(parents.iter().cloned()).collect()
    }

    fn read_heads(&mut self, session: &SessionId) {
        let heads = self.heads(session);
        let shared = heads.iter().map(|head| self.ancestors(head)).reduce(|a, b| &a & &b);
        let fork = shared.and_then(|mut all| all.pop_last());
        self.claims.retain(|id, _| id.session_name() != Some(session.as_str()));
        for (id, written) in heads.iter().flat_map(|head| &self.maps[head].entries) {
            let (texts, links) = self.claims.entry(id.clone()).or_default();
            texts.insert(written.text);
            links.extend(written.links.iter().cloned());
        }
        // A branch that left an entry alone has no say against one that revised it.
        for (id, old) in fork.iter().flat_map(|fork| &self.maps[fork].entries) {
            if let Some((texts, _)) = self.claims.get_mut(id).filter(|(texts, _)| texts.len() > 1) {
                texts.remove(&old.text);
            }
        }
    }

    pub fn texts(&self, id: &EntryId) -> Vec<Text> {
        self.claims.get(id).into_iter().flat_map(|(texts, _)| texts.iter().copied()).collect()
    }

    fn targets(&self, id: &EntryId, wanted: fn(LinkType) -> bool) -> impl Iterator<Item = &Target> {
        let links = self.claims.get(id).into_iter().flat_map(|(_, links)| links);
        links.filter(move |(kind, _)| wanted(*kind)).map(|(_, target)| target)
    }

    fn namers(&self, kind: LinkType, target: &Target) -> Vec<EntryId> {
        let names = |links: &Links| links.iter().any(|(other, to)| *other == kind && to == target);
        self.claims.iter().filter(|(_, (_, links))| names(links)).map(|(id, _)| id.clone()).collect()
    }

    fn lineage(&self, target: &Target) -> BTreeSet<Target> {
        let replaced = target.entry().into_iter().flat_map(|id| self.targets(id, LinkType::replaces));
        replaced.flat_map(|older| self.lineage(older)).chain([target.clone()]).collect()
    }

    fn own_form(&self, target: &Target) -> Form {
        if !self.namers(LinkType::Retracts, target).is_empty() {
            return Form::new();
        }
        let texts = target.entry().map_or(vec![Text::default()], |id| self.texts(id));
        texts.into_iter().filter(|text| !text.withdrawn).map(|text| (target.clone(), text)).collect()
    }

    fn form(&self, target: &Target) -> Form {
        match self.namers(LinkType::Supersedes, target).as_slice() {
            [] => self.own_form(target),
            successors => successors.iter().flat_map(|id| self.form(&id.clone().into())).collect(),
        }
    }

    pub fn speakers(&self, target: &Target) -> BTreeSet<EntryId> {
        self.form(target).iter().filter_map(|(member, _)| member.entry().cloned()).collect()
    }

    pub fn state(&self, target: &Target) -> State {
        if !self.namers(LinkType::Supersedes, target).is_empty() {
            State::Superseded
        } else if self.own_form(target).is_empty() {
            State::Retracted
        } else {
            State::Live
        }
    }

    pub fn live(&self) -> Vec<EntryId> {
        self.claims.keys().filter(|id| self.state(&(*id).clone().into()) == State::Live).cloned().collect()
    }

    pub fn needs(&self, id: &EntryId) -> BTreeSet<Need> {
        let lineage = self.lineage(&id.clone().into());
        let links = self.claims.iter().map(|(declarer, (_, links))| (declarer, links));
        let mut needs = declared(id, &lineage, links);
        needs.retain(|(_, premise)| {
            !lineage.contains(premise) && self.targets(id, LinkType::retires).all(|retired| retired != premise)
        });
        let replaced = self.targets(id, LinkType::replaces).filter(|old| old.entry().is_some());
        needs.extend(replaced.map(|old| (Dependence::Replaces, old.clone())));
        needs
    }

    /// Those of every checkpoint, dropped or not.
    fn needs_ever(&self, id: &EntryId) -> BTreeSet<Need> {
        let links = self.maps.values().flat_map(|map| &map.entries).map(|(declarer, old)| (declarer, &old.links));
        declared(id, &self.lineage(&id.clone().into()), links)
    }
}

/// What these entries' links make `id` depend on, apart from what it replaces.
fn declared<'a>(
    id: &EntryId,
    lineage: &BTreeSet<Target>,
    entries: impl Iterator<Item = (&'a EntryId, &'a Links)>,
) -> BTreeSet<Need> {
    let mut needs = BTreeSet::new();
    for (declarer, links) in entries {
        for (kind, target) in links {
            needs.insert(match kind {
                LinkType::DerivesFrom if declarer == id => (Dependence::RestsOn, target.clone()),
                LinkType::Affects if lineage.contains(target) => (Dependence::RestsOn, declarer.clone().into()),
                LinkType::Challenges if lineage.contains(target) => (Dependence::ChallengedBy, declarer.clone().into()),
                _ => continue,
            });
        }
    }
    needs
}

/// Who vouched for what.
impl Model {
    fn word(&self, id: &EntryId, text: Text, need: &Need) -> Word {
        let form = if need.0 == Dependence::Replaces { self.own_form(&need.1) } else { self.form(&need.1) };
        (id.clone(), text, need.clone(), form)
    }

    pub fn is_vouched(&self, id: &EntryId, text: Text, need: &Need) -> bool {
        let is_standing_source = need.1.entry().is_none() && self.state(&need.1) == State::Live;
        is_standing_source || self.vouched.contains(&self.word(id, text, need))
    }

    /// The links on which no one has vouched for an entry's present text.
    pub fn owed(&self, id: &EntryId) -> Vec<Need> {
        let [text] = self.texts(id)[..] else { return Vec::new() };
        self.needs(id).into_iter().filter(|need| !self.is_vouched(id, text, need)).collect()
    }

    pub fn standings(&self) -> BTreeMap<EntryId, Standing> {
        let (mut standings, mut premises) = (BTreeMap::new(), Vec::new());
        for id in self.live() {
            let (texts, owed) = (self.texts(&id), self.owed(&id));
            let standing = match owed.iter().all(|need| self.deferred.contains(&self.word(&id, texts[0], need))) {
                _ if texts.len() > 1 => Standing::InDoubt,
                _ if owed.is_empty() => Standing::Sound,
                true => Standing::Deferred,
                false => Standing::Due,
            };
            let upward = self.needs(&id).into_iter().filter(|need| need.0 != Dependence::Replaces);
            premises.extend(upward.flat_map(|need| self.speakers(&need.1)).map(|premise| (id.clone(), premise)));
            standings.insert(id, standing);
        }
        while let Some((id, _)) = premises
            .iter()
            .find(|(id, premise)| standings[id] == Standing::Sound && standings[premise] != Standing::Sound)
        {
            standings.insert(id.clone(), Standing::InDoubt);
        }
        standings
    }

    pub fn merge(&mut self, other: &Self) {
        self.maps.extend(other.maps.clone());
        self.vouched.extend(other.vouched.iter().cloned());
        self.deferred.extend(other.deferred.iter().cloned());
        self.may_ask_again |= other.may_ask_again;
        for session in other.maps.values().map(|map| &map.session).collect::<BTreeSet<_>>() {
            self.read_heads(session);
        }
    }

    /// The record once `map` is sealed as `name`. `said` are the lines that it did not carry over.
    pub fn with(&self, name: &CheckpointId, map: &Map, replaces: Option<&CheckpointId>, said: &[Said]) -> Self {
        let mut after = self.clone();
        let replaced = replaces.and_then(|old| after.maps.remove(old));
        after.maps.insert(name.clone(), Rc::new(map.clone()));
        after.read_heads(&map.session);
        // The pin of a link goes with the only checkpoint that had the link.
        after.may_ask_again |= replaced
            .is_some_and(|old| old.entries.iter().any(|(id, was)| !was.links.is_subset(&map.entries[id].links)));
        let mut words = Vec::new();
        for (id, (texts, _)) in &after.claims {
            for need in after.needs(id) {
                for text in texts.iter().filter(|text| !text.withdrawn) {
                    words.extend(self.implied(&after, map, (id, *text), &need));
                }
            }
        }
        for word in words {
            after.hear(word, Impact::None);
        }
        for line in said {
            let mut needs = &self.needs(&line.entry) | &after.needs(&line.entry);
            needs.retain(|need| after.lineage(&line.premise).contains(&need.1));
            needs.extend(after.needs_ever(&line.entry).into_iter().filter(|need| need.1 == line.premise));
            let mut heirs = after.namers(LinkType::Supersedes, &line.entry.clone().into());
            heirs.retain(|heir| map.entries.contains_key(heir));
            let is_live = after.state(&line.entry.clone().into()) == State::Live;
            let about = match line.impact {
                Impact::Logical if !is_live => heirs,
                Impact::Deferred => [heirs, vec![line.entry.clone()]].concat(),
                _ => vec![line.entry.clone()],
            };
            for (id, need) in about.iter().flat_map(|id| needs.iter().map(move |need| (id, need))) {
                for text in after.texts(id) {
                    after.hear(after.word(id, text, need), line.impact);
                }
            }
        }
        after
    }

    fn hear(&mut self, word: Word, impact: Impact) {
        // Sealing binds one text of a diverged entry, and no rule says which.
        self.may_ask_again |= self.texts(&word.0).len() > 1;
        if impact == Impact::Deferred { &mut self.deferred } else { &mut self.vouched }.insert(Rc::new(word));
    }

    /// What an author vouches for by the mere act of writing `map`, which leads from here to `after`.
    fn implied(&self, after: &Self, map: &Map, (id, text): (&EntryId, Text), need: &Need) -> Option<Word> {
        if self.makes(after, map, id, need) {
            // Whoever makes a link has read the entry that it names, and not its successor.
            let read = after.own_form(&need.1);
            return (!read.is_empty() || need.0 == Dependence::Replaces)
                .then(|| (id.clone(), text, need.clone(), read));
        }
        // Whoever revises or replaces a text that was in good standing answers for the new one.
        let earlier: Vec<(&EntryId, Text)> = match (self.texts(id), self.last_live(id)) {
            _ if !map.entries.contains_key(id) => Vec::new(),
            (_, Some(old)) => vec![(id, old.text)],
            (texts, _) if !texts.is_empty() => texts.into_iter().map(|was| (id, was)).collect(),
            _ => {
                let replaced = after.targets(id, LinkType::replaces).filter_map(Target::entry);
                let bearing = replaced.filter(|old| after.needs(old).contains(need));
                bearing.flat_map(|old| after.texts(old).into_iter().map(move |was| (old, was))).collect()
            }
        };
        let stood = earlier.iter().all(|(old, was)| after.is_vouched(old, *was, need));
        (stood && !earlier.is_empty()).then(|| after.word(id, text, need))
    }

    /// Whether it is `map` that makes this link, from either end.
    fn makes(&self, after: &Self, map: &Map, id: &EntryId, need: &Need) -> bool {
        let (dependence, premise) = need;
        let lineage = after.lineage(&id.clone().into());
        let upward = if *dependence == Dependence::Replaces { LinkType::Supersedes } else { LinkType::DerivesFrom };
        let declares = |declarer: &EntryId, written: &Written| {
            written.links.iter().any(|(kind, target)| {
                if declarer == id {
                    *kind == upward && target == premise
                } else {
                    *kind == LinkType::Affects && lineage.contains(target)
                }
            })
        };
        let mut ends = [id].into_iter().chain(premise.entry().filter(|_| *dependence == Dependence::RestsOn));
        let Some(end) = ends.find(|end| map.entries.get(*end).is_some_and(|new| declares(end, new))) else {
            return false;
        };
        let heads = self.heads(&map.session);
        let earlier = heads.iter().chain(&map.continues).filter_map(|name| self.maps[name].entries.get(end));
        *dependence != Dependence::ChallengedBy
            && (map.entries.contains_key(id) || after.state(&id.clone().into()) == State::Live)
            && !earlier.chain(self.last_live(end)).any(|old| declares(end, old))
            && !self.needs(id).contains(need)
    }

    /// A withdrawn entry as it last stood.
    pub fn last_live(&self, id: &EntryId) -> Option<&Written> {
        let last = self.maps.values().filter_map(|map| map.entries.get(id)).rfind(|old| !old.text.withdrawn);
        last.filter(|_| self.texts(id).iter().all(|text| text.withdrawn))
    }
}
