//! `cera list`: the entries that pass a filter.

use super::{Card, Cards, lookup};
use crate::error::Result;
use crate::provenance::{Graph, Standing, State};
use crate::record::vocabulary::{Attribution, Kind, Weight};
use crate::store::Snapshot;

/// An entry must match one value of each list that is not empty.
#[derive(Default)]
pub struct Filter {
    pub kinds: Vec<Kind>,
    pub tags: Vec<String>,
    pub weights: Vec<Weight>,
    pub attributions: Vec<Attribution>,
    pub states: Vec<State>,
    pub standings: Vec<Standing>,
    pub sessions: Vec<String>,
    pub only_index: bool,
}

fn allows<T: PartialEq>(wanted: &[T], value: Option<T>) -> bool {
    wanted.is_empty() || value.is_some_and(|value| wanted.contains(&value))
}

pub fn list(snapshot: &Snapshot, filter: &Filter, limit: Option<usize>) -> Result<Cards> {
    let sessions = filter.sessions.iter().map(|name| lookup::session(snapshot, name)).collect::<Result<Vec<_>>>()?;
    let tags: Vec<String> = filter.tags.iter().map(|tag| tag.to_lowercase()).collect();
    let graph = Graph::new(snapshot);
    let ids = graph
        .ids()
        .into_iter()
        .filter(|id| !id.is_page() && allows(&filter.kinds, id.kind()) && allows(&sessions, id.session()));
    let ids = ids.filter(|id| !filter.only_index || id.session_name().is_none());
    let cards = ids.filter_map(|id| Card::of(&graph, &id)).filter(|card| {
        allows(&filter.weights, card.entry().weight())
            && allows(&filter.attributions, card.entry().attribution())
            && allows(&filter.states, Some(card.state))
            && allows(&filter.standings, card.standing)
            && (tags.is_empty() || card.tags().iter().any(|tag| tags.contains(&tag.to_lowercase())))
    });
    Ok(Cards::up_to(limit, cards))
}
