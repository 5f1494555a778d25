//! The answers of the commands that only read.

use serde_json::{Map, Value, json};

use super::{findings, joined};
use crate::project::unmapped::Unmapped;
use crate::provenance::Cover;
use crate::provenance::confirm::Confirmed;
use crate::recall::ground::{self, Grade};
use crate::recall::prime::{Entity, Item, Pack};
use crate::recall::search::{Found, Hit, Passage};
use crate::recall::sessions::Row;
use crate::recall::show::{Assessment, Shown};
use crate::recall::upkeep::Note;
use crate::recall::{Card, Cards, log, trace, why};
use crate::record::Record;
use crate::record::citation::Citation;
use crate::record::entry::{Link, Target};
use crate::record::id::{CheckpointId, EntryId};
use crate::record::layout::{DRAFTS, Role};
use crate::record::seal::Binding;
use crate::record::source::Match;
use crate::record::vocabulary::{DIRECTION, LinkType, STATUS, TRAJECTORY};
use crate::render::change::repoint_command;
use crate::render::prime::Laid;
use crate::workflow::status;

pub(super) fn links(all: &[Link]) -> Value {
    all.iter().map(|link| json!({ "type": link.kind.as_str(), "ref": link.target.to_string() })).collect()
}

fn moved(all: &[(Target, Citation)]) -> Value {
    all.iter().map(|(cited, place)| json!({ "ref": cited.to_string(), "place": place })).collect()
}

fn unwatched(entry: &EntryId, premise: &Target) -> Value {
    json!({ "ref": premise.to_string(), "hint": repoint_command(entry, premise) })
}

pub fn entry(card: &Card) -> Value {
    let entry = card.entry();
    let fields: Map<String, Value> =
        entry.fields.iter().map(|field| (field.name.clone(), field.value.clone().into())).collect();
    json!({
        "id": card.id,
        "kind": card.id.kind(),
        "title": entry.title,
        "text": *entry.prose,
        "state": card.state,
        "standing": card.standing,
        "unwatched": card.unwatched.iter().map(|premise| unwatched(&card.id, premise)).collect::<Value>(),
        "unconfirmed": card.is_unconfirmed,
        "retired_sources": card.retired_sources.iter().map(|(name, state)| json!({ "ref": name.to_string(), "state": state })).collect::<Value>(),
        "path": card.home.record.path,
        "line": card.home.entry.line,
        "source": card.source(),
        "links": links(&card.links),
        "fields": fields,
        "tags": card.tags(),
        "session": card.session.as_ref().and_then(|record| record.checkpoint()).map(CheckpointId::session),
        "alias": card.alias,
        "fingerprint": card.version.fingerprint,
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

/// `None` for a pin, which nobody was asked about.
pub fn assessment(binding: &Binding, record: &Record, confirmed: Option<&Confirmed>) -> Option<Value> {
    let verdict = binding.verdict.as_ref()?;
    Some(json!({
        "entry": binding.entry,
        "premise": binding.premise.to_string(),
        "impact": verdict.impact,
        "note": verdict.note,
        "author": verdict.by,
        "actor": verdict.actor,
        "confirmed": confirmed.map(super::confirm::confirmation),
        "date": record.date(),
        "path": record.path,
    }))
}

fn assessments(all: &[Assessment]) -> Value {
    all.iter().filter_map(|one| assessment(&one.binding, &one.record, one.confirmed.as_ref())).collect()
}

/// A session, as one of its checkpoints describes it.
fn session(record: &Record) -> Value {
    let front = &record.front;
    json!({
        "id": record.checkpoint().map(CheckpointId::session),
        "type": if matches!(record.role, Role::Note(_)) { "note" } else { "map" },
        "focus": front.focus,
        "date": front.date,
        "author": front.author,
        "by_agent": front.is_by_agent,
        "mode": front.mode,
        "tags": front.tags,
        "source": front.source,
        "participants": front.participants,
        "path": record.path,
    })
}

pub fn session_in_full(record: &Record) -> Value {
    let sections = record.sections().filter(|section| !section.text.is_empty());
    let sections: Value = sections.map(|section| json!({ "title": section.title, "text": section.text })).collect();
    joined(session(record), json!({ "sections": sections }))
}

pub fn show(shown: &Shown) -> Value {
    match shown {
        Shown::Source(source) => json!({ "source": super::sources::source(source) }),
        Shown::Session(report) => {
            let checkpoints: Vec<&str> = report.checkpoints.iter().map(|record| record.path.as_str()).collect();
            let latest = report.heads.last().map(|head| session_in_full(head));
            let session = joined(json!({ "id": report.id, "checkpoints": checkpoints }), latest.into());
            json!({ "session": session, "entries": entries(&report.cards) })
        }
        Shown::Entry(report) => {
            json!({
                "entry": entry(&report.card),
                "caveat": report.caveat.as_ref().map(ToString::to_string),
                "doubted_by": report.doubt.as_ref().map(|card| &card.id),
                "successors": ids(&report.members),
                "moved": moved(&report.moved),
                "incoming": incoming(&report.backlinks),
                "partly_resolved_by": ids(&report.answers),
                "dependants": ids(&report.dependants),
                "assessments": assessments(&report.assessments),
                "findings": findings(&report.owed),
                "unconfirmed": findings(&report.waiting),
                "confirmations": report.confirmations.iter().map(super::confirm::confirmation).collect::<Value>(),
                "staged_findings": findings(&report.staged),
            })
        }
    }
}

fn curated(log::Curated { log, action, .. }: &log::Curated) -> Value {
    json!({
        "act": action.act.as_str(),
        "id": action.entry,
        "reason": action.reason,
        "replaced": action.replaced.as_ref().map(|(_, wording)| wording),
        "date": log.date(),
        "path": log.path,
    })
}

pub fn log(report: &log::Report) -> Value {
    let revision = |revision: &log::Revision| {
        let record = &revision.version.record;
        json!({
            "path": record.path,
            "date": record.front.date,
            "author": record.front.author,
            "by_agent": record.front.is_by_agent,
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
            edges.push(json!({
                "entry": step.edge.entry,
                "premise": premise.to_string(),
                "type": step.edge.link_type().as_str(),
                "standing": standing,
            }));
        }
    }
    let cards = report.nodes[1..].iter().filter_map(|node| node.card.as_ref());
    let sources =
        report.nodes.iter().filter_map(|it| Some(json!({ "ref": it.target.to_string(), "state": it.state? })));
    json!({ "entries": entries(cards), "sources": sources.collect::<Value>(), "edges": edges, "truncated": report.truncated })
}

fn unmapped(all: &[Unmapped]) -> Value {
    let one = |one: &Unmapped| json!({ "agent": one.agent, "date": one.date, "transcript": one.transcript.to_string_lossy() });
    all.iter().map(one).collect()
}

pub fn status(report: &status::Report) -> Value {
    let standings: Map<String, Value> =
        report.standings.iter().map(|(standing, count)| (standing.to_string(), (*count).into())).collect();
    let drafts = report.drafts.iter().filter_map(|path| path.file_name());
    let suggestions = report.next.iter().map(|advice| json!({ "command": advice.command, "why": advice.why }));
    let link = |link: &status::Unwatched| {
        joined(json!({ "entry": link.entry, "title": link.title }), unwatched(&link.entry, &link.premise))
    };
    json!({
        "counts": joined(json!({ "sessions": report.sessions, "entries": report.entries }), standings.into()),
        "findings": findings(&report.findings),
        "drafts": drafts.map(|name| format!("{DRAFTS}/{}", name.to_string_lossy())).collect::<Value>(),
        "unwatched": report.unwatched.iter().map(link).collect::<Value>(),
        "unmapped": unmapped(&report.unmapped),
        "staged": report.staged,
        "upkeep": upkeep(&report.upkeep),
        "suggestions": suggestions.collect::<Value>(),
    })
}

pub fn sessions(rows: &[(Row, Vec<Card>)]) -> Value {
    let one = |(row, outcomes): &(Row, Vec<Card>)| {
        let status = if row.is_integrated { "integrated" } else { "pending" };
        joined(session(&row.head), json!({ "outcomes": ids(outcomes), "promoted": row.promoted, "status": status }))
    };
    json!({ "sessions": rows.iter().map(one).collect::<Value>() })
}

pub fn why(report: &why::Report) -> Value {
    let reason = |reason: &why::Reason| {
        let chain = reason.chain.nodes[1..].iter().map(|node| node.target.to_string());
        joined(
            entry(&reason.card),
            json!({ "via": reason.via.as_str(), "place": reason.place, "moved": moved(&reason.moved), "premises": chain.collect::<Value>(), "named_as": reason.named_as, "assessments": assessments(reason.assessed.as_slice()) }),
        )
    };
    let session = |map: &why::Map| joined(session(&map.record), json!({ "commit": map.commit }));
    json!({
        "entries": report.reasons.iter().map(reason).collect::<Value>(),
        "sessions": report.maps.iter().map(session).collect::<Value>(),
        "history": report.history.as_ref().map(super::history::history),
        "truncated": report.truncated,
    })
}

/// `text` is the pack as it was fitted to its budget, and `named` the entries that got into it.
pub fn prime(pack: &Pack, laid: &Laid<'_>) -> Value {
    let item = |item: &&Item| {
        let caveat = item.caveat.as_ref().map(ToString::to_string);
        let (moved, answers) = (moved(&item.moved), ids(&item.answers));
        joined(
            entry(&item.card),
            json!({ "why": item.reason, "moved": moved, "caveat": caveat, "partly_resolved_by": answers }),
        )
    };
    let entity = |entity: &&Entity| {
        json!({
            "name": entity.name(),
            "id": entity.card.id,
            "standing": entity.card.standing,
            "status": entity.field(STATUS),
            "trajectory": entity.field(TRAJECTORY),
            "direction": entity.field(DIRECTION),
            "connects_to": entity.connections,
            "sightings": entity.sightings.iter().map(sighting).collect::<Value>(),
        })
    };
    json!({
        "text": laid.text,
        "entries": laid.items.iter().map(item).collect::<Value>(),
        "mode": pack.stress.map(|stress| stress.mode),
        "entities": laid.entities.iter().map(entity).collect::<Value>(),
        "drafts": pack.drafts,
        "unmapped": unmapped(&pack.unmapped),
        "truncated": laid.truncated,
    })
}

fn sighting(card: &Card) -> Value {
    let record = card.session.as_ref();
    json!({
        "id": card.id,
        "session": record.and_then(|record| record.role.group()),
        "date": record.map(|record| record.date()),
        "trajectory": card.entry().field(TRAJECTORY),
    })
}

pub fn search(found: &Found) -> Value {
    let hit = |hit: &Hit| {
        let sightings: Value = hit.sightings.iter().map(sighting).collect();
        joined(
            entry(&hit.card),
            json!({ "snippet": hit.snippet.text, "caveat": hit.caveat.as_ref().map(ToString::to_string), "sightings": sightings }),
        )
    };
    let passage =
        |one: &Passage| joined(session(&one.record), json!({ "section": one.section, "snippet": one.snippet.text }));
    json!({
        "entries": found.hits.iter().map(hit).collect::<Value>(),
        "sessions": found.passages.iter().map(passage).collect::<Value>(),
        "truncated": found.truncated,
    })
}

pub fn upkeep(notes: &[Note]) -> Value {
    let one = |note: &Note| {
        let step = note.step.as_ref().map(|step| json!({ "step": step.id }));
        let own = json!({ "type": note.kind.as_str(), "id": note.id, "title": note.title, "why": note.why });
        joined(own, step.unwrap_or_default())
    };
    notes.iter().map(one).collect()
}

pub fn ground(report: &ground::Report) -> Value {
    let cited = |one: &ground::Cited| {
        let (state, standing) = one.card.as_ref().map(|card| (card.state, card.standing)).unzip();
        json!({ "id": one.name, "state": state, "standing": standing, "caveat": one.caveat.as_ref().map(ToString::to_string) })
    };
    let named = |one: &ground::Named| json!({ "name": one.name.to_string(), "state": one.state, "caveat": one.caveat.to_string(), "certain": one.by == Match::Whole });
    let passage = |one: &ground::Passage| {
        let citations: Value = one.citations.iter().map(cited).collect();
        json!({ "line": one.line, "text": one.text, "status": one.grade.as_str(), "citations": citations, "sources": one.sources.iter().map(named).collect::<Value>() })
    };
    let counts: Map<String, Value> =
        Grade::ALL.iter().map(|grade| (grade.to_string(), report.count(*grade).into())).collect();
    json!({ "passages": report.passages.iter().map(passage).collect::<Value>(), "counts": counts })
}
