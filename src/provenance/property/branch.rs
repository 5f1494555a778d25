//! A branch: the store and the model side by side, and the drafts that change both.

use std::fmt::Write;

use super::model::{Map, Model, Said, Written};
use super::store::Store;
use crate::provenance::finding::Finding;
use crate::provenance::sealing::{self, Request};
use crate::record::draft::Draft;
use crate::record::front;
use crate::record::id::{CheckpointId, EntryId, SessionId};
use crate::record::vocabulary::Kind;

#[derive(Clone, Default)]
pub struct Branch {
    pub store: Store,
    pub model: Model,
}

/// A draft that is being written.
pub struct Plan {
    /// Its Cascade section holds the lines carried over.
    pub map: Map,
    pub said: Vec<Said>,
    pub amends: Option<CheckpointId>,
}

impl Plan {
    pub fn add(&mut self, written: Written) -> EntryId {
        let number = u32::try_from(self.map.entries.len()).unwrap() + 1;
        let id = EntryId::in_session(Kind::Decision, &self.map.session, number);
        self.map.entries.insert(id.clone(), written);
        id
    }

    pub fn markdown(&self) -> String {
        let named = self.amends.clone().map_or_else(|| self.map.continues.clone(), |last| vec![last]);
        let continues = front::list(&named).map(|list| format!("continues = {list}\n")).unwrap_or_default();
        let mut out = format!("+++\nfocus = \"Chance\"\nsession = \"{}\"\n{continues}+++\n", self.map.session);
        for (id, Written { text, links }) in &self.map.entries {
            writeln!(out, "### {id}: Wording {}", text.wording).unwrap();
            for (kind, target) in links {
                writeln!(out, "- {}: {}", kind.field(), target.markdown()).unwrap();
            }
            out.extend(text.withdrawn.then_some("- Withdrawn: a mistake\n"));
        }
        for Said { entry, premise, impact, note } in self.map.cascade.iter().chain(&self.said) {
            writeln!(out, "### Change: {}\n- {entry}: {impact}. {note}", premise.markdown()).unwrap();
        }
        out
    }
}

impl Branch {
    /// Starts a session, or continues all its heads. Where they disagree, `rng` chooses the text.
    pub fn resume(&self, session: SessionId, rng: &mut fastrand::Rng) -> Plan {
        let continues = self.model.heads(&session);
        let own = self.model.claims.iter().filter(|(id, _)| id.session_name() == Some(session.as_str()));
        let entries = own
            .map(|(id, (texts, links))| {
                (id.clone(), Written { text: *rng.choice(texts).unwrap(), links: links.clone() })
            })
            .collect();
        let mut cascade = Vec::new();
        for line in continues.iter().flat_map(|head| &self.model.maps[head].cascade) {
            cascade.extend((!cascade.contains(line)).then(|| line.clone()));
        }
        Plan { map: Map { session, continues, entries, cascade }, said: Vec::new(), amends: None }
    }

    /// The branch with this draft sealed. Like `git commit --no-verify`, it lets debt build up.
    pub fn seal(&self, plan: &Plan) -> Result<Self, Vec<Finding>> {
        let request = Request {
            path: "draft",
            author: "Test Author",
            today: "2026-03-01",
            fresh: plan.map.session.clone(),
            is_note: false,
            amend: plan.amends.is_some(),
            unpinned: &[],
        };
        let sealed = sealing::seal(&self.store, &Draft::read(&plan.markdown()), &request)?;
        let map = Map { cascade: [plan.map.cascade.clone(), plan.said.clone()].concat(), ..plan.map.clone() };
        let model = self.model.with(sealed.record.checkpoint().unwrap(), &map, plan.amends.as_ref(), &plan.said);
        let mut store = self.store.clone();
        sealed.replaces.iter().for_each(|old| store.remove(&old.path));
        store.insert(sealed.record);
        Ok(Self { store, model })
    }

    pub fn merged(&self, other: &Self) -> Self {
        let mut both = self.clone();
        both.store.merge(&other.store);
        both.model.merge(&other.model);
        both
    }
}
