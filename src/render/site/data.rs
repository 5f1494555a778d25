//! What the scripts read. A page opened from disk cannot fetch, so each file is a script that sets one variable.
//! `assets/types.d.ts` gives the shapes.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::links::{entry_path, session_path};
use super::{prose, words};
use crate::recall::catalog::{Catalog, Item};
use crate::recall::concordance::{self, Shelf};
use crate::recall::network::{self, Arrow, Outside, Walk};
use crate::record::entry::Target;
use crate::record::id::EntryId;
use crate::record::layout::Role;
use crate::record::vocabulary::LinkType;
use crate::record::{Record, Section, index, searched, terms};

/// `JSON.parse` is much quicker than a literal of this size.
fn script(name: &str, value: &Value) -> String {
    format!("const {name} = JSON.parse({});\n", Value::from(value.to_string()))
}

fn node(catalog: &Catalog<'_>, item: &Item) -> Value {
    let (card, graph) = (item.card(), &catalog.graph);
    let mut node = json!({
        "id": card.id,
        "title": words::title(card.entry()),
        "kind": words::kind_of(card),
        "status": words::status(card).key,
        "href": entry_path(&card.id),
    });
    let names = graph.names(&graph.claim_id(&card.id).into());
    let names: Vec<&EntryId> = names.iter().filter_map(Target::entry).filter(|name| **name != card.id).collect();
    if !names.is_empty() {
        node["names"] = json!(names);
    }
    let also: Vec<&str> = words::further(item).into_iter().map(|status| status.key).collect();
    if !also.is_empty() {
        node["also"] = json!(also);
    }
    node
}

pub fn graph(catalog: &Catalog<'_>) -> String {
    let outside = |Outside { target, named }: &Outside| {
        let mut node = json!({
            "id": target.stored(),
            "title": target.to_string(),
            "kind": words::outside(target),
            "names": named.iter().map(Target::stored).collect::<Value>(),
        });
        if let Some(state) = catalog.retirement(target) {
            node["status"] = words::retired(state).key.into();
        }
        node
    };
    let edge = |arrow: &Arrow| {
        let letter = |walk: &Walk| match walk {
            Walk::Up => 'u',
            Walk::Down => 'd',
            Walk::Fallen => 'f',
        };
        let walks: String = arrow.walks.iter().map(letter).collect();
        json!([arrow.from, arrow.to, arrow.link.as_str(), walks, arrow.in_place_of])
    };
    let network = network::of(catalog);
    let nodes = catalog.items().iter().map(|item| node(catalog, item)).chain(network.outside.iter().map(outside));
    let endings = LinkType::ALL.iter().filter(|kind| kind.retires());
    let data = json!({
        "statuses": words::STATUSES,
        "endings": endings.map(|kind| json!([kind.as_str(), words::link(*kind), words::passive(*kind)])).collect::<Value>(),
        "nodes": nodes.collect::<Value>(),
        "edges": network.arrows.iter().map(edge).collect::<Value>(),
    });
    script("ceraGraph", &data)
}

/// `thing` gives the position of what a text is shown as.
fn shelf<T>(shelf: &Shelf<T>, mut thing: impl FnMut(&T) -> Option<usize>) -> Value {
    let texts = shelf.texts.iter().map(|text| json!([thing(&text.what), text.length, text.in_title]));
    let terms = shelf.terms.iter().map(|(term, holders)| {
        let numbers = holders.iter().flat_map(|it| [json!(it.text), json!(2 * it.weight + u32::from(it.is_in_title))]);
        json!([term, numbers.collect::<Value>()])
    });
    json!({"texts": texts.collect::<Value>(), "terms": terms.collect::<Value>()})
}

fn searchable(catalog: &Catalog<'_>, item: &Item) -> Value {
    let (card, mut found) = (item.card(), node(catalog, item));
    let entry = card.entry();
    let text = if card.id.is_page() { index::written_part(&entry.prose) } else { entry.prose.to_string() };
    let fields = entry.fields.iter().filter(|field| words::quality(&field.name, &field.value).is_none());
    let fields = fields.map(|field| format!("{}: {}", field.name, field.value));
    let sources = card.links.iter().filter(|link| link.target.entry().is_none()).map(|link| link.target.to_string());
    let parts = [prose::plain(&text)].into_iter().chain(fields).chain(sources).filter(|part| !part.is_empty());
    found["text"] = parts.collect::<Vec<_>>().join(" · ").into();
    found
}

fn passage((record, section): &(Arc<Record>, Section)) -> Option<Value> {
    let session = record.checkpoint()?.session();
    Some(json!({
        "id": session,
        "title": record.front.focus,
        "kind": if matches!(record.role, Role::Note(_)) { "Review" } else { "Session" },
        "href": session_path(&session),
        "text": prose::plain(&section.text),
    }))
}

pub fn search(catalog: &Catalog<'_>) -> String {
    let all = concordance::of(catalog.snapshot, &catalog.graph);
    let mut things: Vec<Value> = catalog.items().iter().map(|item| searchable(catalog, item)).collect();
    let passages = shelf(&all.passages, |text| {
        things.push(passage(text)?);
        Some(things.len() - 1)
    });
    let places = |ids: &Vec<EntryId>| ids.iter().filter_map(|id| catalog.position(id)).collect::<Value>();
    // The page can stem English only.
    let foreign = all.spellings.iter().filter(|(word, term)| word != term && !term.starts_with(|c: char| c.is_ascii()));
    let data = json!({
        "statuses": words::STATUSES,
        "things": things,
        "entries": shelf(&all.entries, |id| catalog.position(id)),
        "pages": shelf(&all.pages, |id| catalog.position(id)),
        "passages": passages,
        "entities": all.entities.iter().map(places).collect::<Value>(),
        "spellings": Vec::from_iter(foreign.collect::<BTreeMap<_, _>>()),
        "common": terms::COMMON,
        "tuning": {
            "word": searched::BODY,
            "saturation": concordance::SATURATION,
            "length": concordance::LENGTH,
            "retired": concordance::RETIRED,
        },
    });
    script("ceraSearch", &data)
}
