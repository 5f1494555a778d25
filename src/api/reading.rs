//! The answers of the commands that only read.

use serde_json::{Map, Value, json};

use super::{findings, joined};
use crate::provenance::Cover;
use crate::recall::ground::{self, Grade};
use crate::recall::prime::{Item, Pack};
use crate::recall::search::{Found, Hit, Passage};
use crate::recall::sessions::Row;
use crate::recall::show::{Assessment, SessionReport, Shown};
use crate::recall::upkeep::Note;
use crate::recall::{Card, Cards, log, trace, why};
use crate::record::entry::{Link, Target};
use crate::record::id::{CheckpointId, EntryId};
use crate::record::vocabulary::LinkType;
use crate::workflow::status;

fn links(all: &[Link]) -> Value {
    all.iter().map(|link| json!({ "type": link.kind.as_str(), "ref": link.target.to_string() })).collect()
}

pub fn entry(card: &Card) -> Value {
    let entry = card.entry();
    let fields: Map<String, Value> =
        entry.fields.iter().map(|field| (field.name.clone(), field.value.clone().into())).collect();
    json!({
        "id": card.id,
        "kind": card.id.kind(),
        "title": entry.title,
        "text": entry.prose,
        "state": card.state,
        "standing": card.standing,
        "path": card.home.record.path,
        "line": card.home.entry.line,
        "source": card.source(),
        "links": links(&card.links),
        "fields": fields,
        "tags": card.tags(),
        "session": card.session.as_ref().and_then(|record| record.checkpoint()).map(CheckpointId::session),
        "alias": card.alias,
        "fingerprint": card.version.text,
    })
}

pub fn entries<'a>(cards: impl IntoIterator<Item = &'a Card>) -> Value {
    cards.into_iter().map(entry).collect()
}

pub fn list(cards: &Cards) -> Value {
    json!({ "entries": entries(&cards.cards), "truncated": cards.truncated })
}

fn ids(cards: &[Card]) -> Vec<&EntryId> {
    cards.iter().map(|card| &card.id).collect()
}

fn incoming(all: &[(LinkType, Card)]) -> Value {
    all.iter().map(|(kind, card)| json!({ "type": kind.as_str(), "ref": card.id })).collect()
}

fn assessments(all: &[Assessment]) -> Value {
    let one = |Assessment { binding, record }: &Assessment| {
        let verdict = binding.verdict.as_ref()?;
        let premise = binding.premise.to_string();
        Some(
            json!({ "premise": premise, "impact": verdict.impact, "note": verdict.note, "author": verdict.by, "date": record.date(), "path": record.path }),
        )
    };
    all.iter().filter_map(one).collect()
}

pub fn show(shown: &Shown) -> Value {
    match shown {
        Shown::Session(report) => session(report),
        Shown::Entry(report) => json!({
            "entry": entry(&report.card),
            "moved": report.moved.iter().map(|(target, place)| json!({ "ref": target.to_string(), "place": place })).collect::<Value>(),
            "incoming": incoming(&report.bearings),
            "dependants": ids(&report.dependants),
            "assessments": assessments(&report.assessments),
            "findings": findings(&report.owed),
        }),
    }
}

fn session(report: &SessionReport) -> Value {
    let latest = report.heads.last().map(|record| {
        let sections = record.sections().filter(|section| !section.text.is_empty());
        let front = &record.front;
        json!({
            "focus": front.focus,
            "date": front.date,
            "author": front.author,
            "mode": front.mode,
            "tags": front.tags,
            "source": front.source,
            "path": record.path,
            "sections": sections.map(|section| json!({ "title": section.title, "text": section.text })).collect::<Value>(),
        })
    });
    let checkpoints: Vec<&str> = report.checkpoints.iter().map(|record| record.path.as_str()).collect();
    let session = joined(json!({ "id": report.id, "checkpoints": checkpoints }), latest.into());
    json!({ "session": session, "entries": entries(&report.cards) })
}

fn curated(log::Curated { log, action, .. }: &log::Curated) -> Value {
    let replaced = action.replaced.as_ref().map(|(_, wording)| wording);
    json!({ "act": action.act.as_str(), "id": action.entry, "reason": action.reason, "replaced": replaced, "date": log.date(), "path": log.path })
}

pub fn log(report: &log::Report) -> Value {
    let revision = |revision: &log::Revision| {
        let record = &revision.version.record;
        json!({
            "path": record.path,
            "date": record.front.date,
            "author": record.front.author,
            "text": revision.text,
            "linked": links(&revision.linked),
            "unlinked": links(&revision.unlinked),
        })
    };
    json!({
        "entry": entry(&report.card),
        "revisions": report.revisions.iter().map(revision).collect::<Value>(),
        "assessments": assessments(&report.assessments),
        "integrations": report.curated.iter().map(curated).collect::<Value>(),
        "incoming": incoming(&report.endings),
    })
}

pub fn trace(report: &trace::Report) -> Value {
    let mut edges = Vec::new();
    for node in &report.nodes {
        for step in &node.steps {
            let is_up = node.target == Target::from(step.edge.entry.clone());
            let premise = match () {
                () if step.edge.premise.file().is_some() => &step.edge.declared,
                () if is_up => &report.nodes[step.to].target,
                () => &node.target,
            };
            let standing = match step.cover {
                Cover::Settled => "sound",
                Cover::Unseen => "in-doubt",
                Cover::Deferred => "deferred",
                Cover::Due => "due",
            };
            edges.push(json!({ "entry": step.edge.entry, "premise": premise.to_string(), "type": step.edge.link_type().as_str(), "standing": standing }));
        }
    }
    json!({ "entries": entries(report.nodes[1..].iter().filter_map(|node| node.card.as_ref())), "edges": edges, "truncated": report.truncated })
}

pub fn status(report: &status::Report) -> Value {
    let standings: Map<String, Value> =
        report.standings.iter().map(|(standing, count)| (standing.to_string(), (*count).into())).collect();
    json!({
        "counts": joined(json!({ "sessions": report.sessions, "entries": report.entries }), standings.into()),
        "findings": findings(&report.findings),
        "drafts": report.drafts.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
        "staged": report.staged,
        "upkeep": upkeep(&report.upkeep),
        "next": report.next.iter().map(|advice| json!({ "command": advice.command, "why": advice.why })).collect::<Value>(),
    })
}

pub fn sessions(rows: &[(Row, Vec<Card>)]) -> Value {
    let one = |(row, outcomes): &(Row, Vec<Card>)| {
        let front = &row.head.front;
        json!({
            "id": row.id,
            "focus": front.focus,
            "date": front.date,
            "tags": front.tags,
            "path": row.head.path,
            "outcomes": ids(outcomes),
            "promoted": row.promoted,
            "status": if row.is_integrated { "integrated" } else { "pending" },
        })
    };
    json!({ "sessions": rows.iter().map(one).collect::<Value>() })
}

pub fn why(report: &why::Report) -> Value {
    let reason = |reason: &why::Reason| {
        let chain = reason.chain.nodes[1..].iter().map(|node| node.target.to_string());
        joined(
            entry(&reason.card),
            json!({ "via": reason.via.as_str(), "place": reason.place, "premises": chain.collect::<Value>() }),
        )
    };
    let session = |map: &why::Map| json!({ "id": map.record.checkpoint().map(CheckpointId::session), "focus": map.record.front.focus, "path": map.record.path, "commit": map.commit });
    json!({
        "entries": report.reasons.iter().map(reason).collect::<Value>(),
        "sessions": report.maps.iter().map(session).collect::<Value>(),
        "truncated": report.truncated,
    })
}

pub fn prime(pack: &Pack) -> Value {
    let laid = crate::render::prime::lay_out(pack);
    let item = |item: &&Item| joined(entry(&item.card), json!({ "reason": item.reason, "caveat": item.caveat }));
    json!({
        "text": laid.text,
        "entries": laid.items.iter().map(item).collect::<Value>(),
        "drafts": pack.drafts,
        "truncated": laid.truncated,
    })
}

pub fn search(found: &Found) -> Value {
    let sighting = |card: &Card| {
        let (record, field) = (card.session.as_ref(), |name| card.entry().field(name));
        json!({
            "id": card.id,
            "session": record.and_then(|record| record.role.group()),
            "date": record.map(|record| record.date()),
            "trajectory": field("Trajectory"),
        })
    };
    let hit = |hit: &Hit| {
        let sightings: Value = hit.sightings.iter().map(sighting).collect();
        joined(entry(&hit.card), json!({ "snippet": hit.snippet.text, "caveat": hit.caveat, "sightings": sightings }))
    };
    let passage =
        |one: &Passage| json!({ "id": one.record.role.group(), "section": one.section, "snippet": one.snippet.text });
    json!({
        "entries": found.hits.iter().map(hit).collect::<Value>(),
        "sessions": found.passages.iter().map(passage).collect::<Value>(),
        "truncated": found.truncated,
    })
}

pub fn upkeep(notes: &[Note]) -> Value {
    notes
        .iter()
        .map(|note| json!({ "type": note.chore.as_str(), "id": note.id, "title": note.title, "why": note.why }))
        .collect()
}

pub fn ground(report: &ground::Report) -> Value {
    let cited = |one: &ground::Cited| {
        let (state, standing) = one.card.as_ref().map(|card| (card.state, card.standing)).unzip();
        json!({ "id": one.name, "state": state, "standing": standing, "caveat": one.caveat })
    };
    let passage = |one: &ground::Passage| json!({ "line": one.line, "text": one.text, "status": one.grade.as_str(), "citations": one.citations.iter().map(cited).collect::<Value>() });
    let counts: Map<String, Value> =
        Grade::ALL.iter().map(|grade| (grade.to_string(), report.count(*grade).into())).collect();
    json!({ "passages": report.passages.iter().map(passage).collect::<Value>(), "counts": counts })
}
