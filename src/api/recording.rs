//! The answers of the commands that write.

use serde_json::{Value, json};

use super::{findings, joined};
use crate::git::ObjectId;
use crate::provenance::finding::Finding;
use crate::record::Record;
use crate::record::id::CheckpointId;
use crate::record::vocabulary::Impact;
use crate::setup::agents;
use crate::setup::hooks::Outcome;
use crate::workflow::{assess, checkpoint, drafts, init, share};

pub fn hooks(outcomes: &[Outcome]) -> Value {
    let one = |outcome: &Outcome| json!({ "name": outcome.name, "path": outcome.path.to_string_lossy(), "action": outcome.action.as_str() });
    json!({ "hooks": outcomes.iter().map(one).collect::<Value>() })
}

pub fn pipeline(report: &crate::workflow::pipeline::Report) -> Value {
    let one = |file: &crate::workflow::pipeline::File| json!({ "path": file.path, "index": file.is_on_index, "action": file.action.as_str(), "needs_include": file.needs_include });
    json!({ "files": report.files.iter().map(one).collect::<Value>(), "next": report.next })
}

pub fn agent(report: &agents::Report) -> Value {
    let one = |file: &agents::Outcome| json!({ "path": file.path, "action": file.action.as_str() });
    json!({ "files": report.files.iter().map(one).collect::<Value>(), "advice": report.advice })
}

pub fn init(report: &init::Report) -> Value {
    joined(
        json!({ "trunk": report.trunk, "committed": report.committed, "advice": report.advice }),
        hooks(&report.hooks),
    )
}

pub fn started(started: &drafts::Started) -> Value {
    json!({ "session": started.session, "path": started.path.to_string_lossy() })
}

pub fn continuation(next: &drafts::Unsaved) -> Value {
    json!({ "session": next.session, "draft": next.text })
}

pub fn sealed(record: &Record) -> Value {
    json!({
        "session": record.checkpoint().map(CheckpointId::session),
        "version": record.checkpoint().map(CheckpointId::version),
        "path": record.path,
        "ids": record.entries().map(|entry| &entry.id).collect::<Vec<_>>(),
    })
}

pub fn checkpoint(report: &checkpoint::Report) -> Value {
    let maps = report
        .maps
        .iter()
        .map(|(record, commit)| joined(sealed(record), json!({ "commit": commit.map(|id| id.to_string()) })));
    json!({ "maps": maps.collect::<Value>(), "findings": findings(&report.findings) })
}

pub fn verdicts(assessed: &[(Finding, Impact)]) -> Value {
    let one = |(finding, impact): &(Finding, Impact)| json!({ "entry": finding.entry, "premise": finding.premise.as_ref().map(ToString::to_string), "impact": impact });
    assessed.iter().map(one).collect()
}

pub fn assessed(report: &assess::Report) -> Value {
    json!({ "note": sealed(&report.note), "assessed": verdicts(&report.assessed), "findings": findings(&report.remaining) })
}

pub fn assessed_in(report: &assess::Report, commit: Option<ObjectId>) -> Value {
    joined(assessed(report), json!({ "commit": commit.map(|id| id.to_string()) }))
}

pub fn nothing_assessed() -> Value {
    json!({ "note": null, "assessed": [], "findings": [] })
}

pub fn shared(offer: &share::Offer, report: Option<&checkpoint::Report>) -> Value {
    let written = report.and_then(|report| report.maps.first()).map(|(record, _)| record);
    let copy = written.and_then(|record| record.entries().next()).map(|entry| &entry.id);
    json!({ "id": copy.or(offer.existing.as_ref()), "path": written.map(|record| &record.path) })
}
