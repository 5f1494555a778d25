//! The session index. It is computed, so that no file has to list everything.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::Card;
use crate::provenance::Graph;
use crate::record::Record;
use crate::record::id::{CheckpointId, EntryId, SessionId};
use crate::record::layout::Role;
use crate::record::vocabulary::Kind;

pub struct Row {
    pub id: SessionId,
    /// Its latest checkpoint.
    pub head: Arc<Record>,
    pub is_note: bool,
    /// Whether an integration has considered its latest checkpoint.
    pub is_integrated: bool,
    /// The index names of its entries.
    pub promoted: Vec<EntryId>,
}

/// Every session, by date.
pub fn rows(graph: &Graph<'_>) -> Vec<Row> {
    let records = graph.facts.records();
    let considered: HashSet<&CheckpointId> =
        records.iter().flat_map(|log| &log.considered).map(|one| &one.checkpoint).collect();
    let ids: BTreeSet<SessionId> =
        records.iter().filter_map(|record| record.checkpoint()).map(CheckpointId::session).collect();
    let row = |id: SessionId| {
        let heads = &graph.session(id.as_str()).heads;
        let head = heads.last()?.clone();
        let promoted = head
            .entries()
            .filter_map(|entry| Some(graph.claim(&entry.id)?.promoted.as_ref()?.entry.id.clone()))
            .collect();
        let is_integrated = heads.iter().filter_map(|head| head.checkpoint()).all(|name| considered.contains(name));
        Some(Row { id, is_note: matches!(head.role, Role::Note(_)), is_integrated, promoted, head })
    };
    let mut rows: Vec<Row> = ids.into_iter().filter_map(row).collect();
    rows.sort_by(|a, b| a.head.date().cmp(b.head.date()));
    rows
}

/// The session maps, each with its decisions and discoveries.
pub fn index(graph: &Graph<'_>, tags: &[String]) -> Vec<(Row, Vec<Card>)> {
    let is_tagged = |row: &Row| {
        tags.is_empty()
            || row
                .head
                .front
                .tags
                .iter()
                .any(|tag| tags.iter().any(|wanted| wanted.to_lowercase() == tag.to_lowercase()))
    };
    let with_outcomes = |row: Row| {
        let outcomes =
            row.head.entries().filter(|entry| matches!(entry.id.kind(), Some(Kind::Decision | Kind::Discovery)));
        let outcomes = outcomes.filter_map(|entry| Card::of(graph, &entry.id)).collect();
        (row, outcomes)
    };
    rows(graph).into_iter().filter(|row| !row.is_note && is_tagged(row)).map(with_outcomes).collect()
}
