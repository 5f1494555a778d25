//! The answers of `import` and `export`.

use serde_json::{Value, json};

use super::{findings, integration, reading};
use crate::convert::export::Whole;
use crate::convert::export::output::Written;
use crate::convert::import::{Remark, Report};
use crate::convert::stamp::BLANK_STAMP;
use crate::recall::sessions::Row;
use crate::record::Record;
use crate::record::id::CheckpointId;

pub fn whole(whole: &Whole) -> Value {
    let session = |row: &Row| {
        let front = &row.head.front;
        let sections = row.head.sections().filter(|section| !section.text.is_empty());
        json!({
            "id": row.id,
            "type": if row.is_note { "note" } else { "map" },
            "focus": front.focus,
            "date": front.date,
            "author": front.author,
            "mode": front.mode,
            "tags": front.tags,
            "source": front.source,
            "participants": front.participants,
            "path": row.head.path,
            "sections": sections.map(|section| json!({ "title": section.title, "text": section.text })).collect::<Value>(),
        })
    };
    let assessments = whole.records.iter().flat_map(|record| {
        record.bindings.iter().filter_map(move |binding| {
            let verdict = binding.verdict.as_ref()?;
            Some(json!({
                "entry": binding.entry,
                "premise": binding.premise.to_string(),
                "impact": verdict.impact,
                "note": verdict.note,
                "author": verdict.by,
                "date": record.date(),
                "path": record.path,
            }))
        })
    });
    json!({
        "stamp": BLANK_STAMP,
        "entries": reading::entries(&whole.cards),
        "sessions": whole.sessions.iter().map(session).collect::<Value>(),
        "assessments": assessments.collect::<Value>(),
        "pages": whole.pages.iter().map(|(name, text)| json!({ "name": name, "text": text })).collect::<Value>(),
    })
}

pub fn written(written: &Written) -> Value {
    json!({ "path": written.path.to_string_lossy(), "files": written.files })
}

pub fn imported(report: &Report) -> Value {
    let map = |map: &Record| {
        json!({
            "session": map.checkpoint().map(CheckpointId::session),
            "version": map.checkpoint().map(CheckpointId::version),
            "path": map.path,
            "source": map.front.source,
            "ids": map.entries().map(|entry| &entry.id).collect::<Vec<_>>(),
        })
    };
    let remarks = |all: &[Remark]| -> Value {
        all.iter().map(|one| json!({ "path": one.path, "line": one.line, "message": one.message })).collect()
    };
    json!({
        "maps": report.maps.iter().map(|record| map(record)).collect::<Value>(),
        "commit": report.commit.map(|commit| commit.to_string()),
        "unchanged": report.unchanged,
        "skipped": remarks(&report.skipped),
        "unplaced": remarks(&report.remarks),
        "index": report.index,
        "integration": report.integration.as_ref().map(integration::finished),
        "findings": findings(&report.findings),
    })
}
