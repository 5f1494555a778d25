//! `cera log`: how an entry came to say what it says.

use super::Card;
use super::show::{self, Assessment};
use crate::error::Result;
use crate::provenance::{Graph, Version};
use crate::record::entry::Link;
use crate::record::vocabulary::LinkType;
use crate::store::Snapshot;

pub struct Report {
    pub card: Card,
    /// Oldest first. A checkpoint that left the entry as it was is left out.
    pub revisions: Vec<Revision>,
    pub assessments: Vec<Assessment>,
    /// The entries that supersede or retract it.
    pub endings: Vec<(LinkType, Card)>,
}

pub struct Revision {
    pub version: Version,
    /// The wording that this one replaced.
    pub before: Option<String>,
    pub text: String,
    pub linked: Vec<Link>,
    pub unlinked: Vec<Link>,
}

pub fn log(snapshot: &Snapshot, name: &str) -> Result<Report> {
    let graph = Graph::new(snapshot);
    let card = show::card(&graph, name)?;
    let id = graph.claim_id(&card.id);
    let session = graph.home(&id);
    let mut revisions = Vec::new();
    for version in session.history(&id) {
        let parents: Vec<Version> =
            session.parents(&version.record).filter_map(|parent| session.version(parent, &id)).collect();
        if !parents.iter().any(|parent| parent.text == version.text && parent.entry.links == version.entry.links) {
            revisions.push(Revision::of(version, parents.last()));
        }
    }
    let mut endings = show::bearings(&graph, &id);
    endings.retain(|(kind, _)| kind.retires());
    Ok(Report { card, revisions, assessments: show::assessments(&graph, &id), endings })
}

impl Revision {
    fn of(version: Version, parent: Option<&Version>) -> Self {
        let old = parent.map(|parent| parent.entry.links.as_slice()).unwrap_or_default();
        let only =
            |these: &[Link], those: &[Link]| these.iter().filter(|link| !those.contains(link)).cloned().collect();
        Self {
            before: parent.map(|parent| parent.entry.claim_text()),
            text: version.entry.claim_text(),
            linked: only(&version.entry.links, old),
            unlinked: only(old, &version.entry.links),
            version,
        }
    }
}
