//! The provenance graph in DOT and Mermaid. Arrows run from a premise to what rests on it.

use std::fmt::Write;

use super::markdown::inert::label;
use super::names::status;
use super::page::{clipped, shown};
use crate::convert::export::{Arrow, Picture};
use crate::convert::stamp::BLANK_STAMP;
use crate::provenance::{Standing, State};
use crate::recall::Card;
use crate::record::entry::Target;
use crate::record::vocabulary::LinkType;

/// The longest line of a label.
const WIDTH: usize = 60;

/// A node's lines. Its condition is given in words, so that colour is never the only sign.
fn lines((target, card): &(Target, Option<Card>)) -> Vec<String> {
    let Some(card) = card else { return vec![target.to_string()] };
    let names = [card.id.to_string()].into_iter().chain(card.alias.iter().map(ToString::to_string));
    names.chain([card.entry().title.clone(), format!("({})", status(card))]).collect()
}

/// The class of a node that should stand out, and its colour.
fn emphasis(card: Option<&Card>) -> Option<(&'static str, &'static str)> {
    match (card?.state, card?.standing) {
        (State::Live, Some(Standing::Sound)) => None,
        (State::Live, Some(Standing::Due)) => Some(("due", "#c62828")),
        (State::Live, _) => Some(("unsure", "#b26a00")),
        _ => Some(("retired", "#888888")),
    }
}

/// Where an arrow starts and ends, and its words unless it only says that one rests on the other.
fn course(arrow: &Arrow) -> (usize, usize, Option<&'static str>) {
    let (declarer, target) = (arrow.declarer, arrow.target);
    match arrow.kind {
        LinkType::DerivesFrom => (target, declarer, None),
        LinkType::Affects => (declarer, target, None),
        LinkType::Challenges => (declarer, target, Some("challenges")),
        LinkType::Supersedes => (target, declarer, Some("superseded by")),
        LinkType::Resolves => (target, declarer, Some("resolved by")),
        LinkType::Retracts => (target, declarer, Some("retracted by")),
        LinkType::Related => (declarer, target, Some("related")),
    }
}

pub fn dot(picture: &Picture) -> String {
    // Graphviz reads entities even in a quoted label.
    let escape =
        |line: &String| shown(&clipped(line, WIDTH)).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let mut out = format!("digraph cera {{\n  // {BLANK_STAMP}\n  rankdir=LR;\n  node [shape=box, style=rounded];\n");
    for (at, node) in picture.nodes.iter().enumerate() {
        let label = lines(node).iter().map(escape).collect::<Vec<_>>().join("\\n");
        let look = match emphasis(node.1.as_ref()) {
            Some(("retired", colour)) => format!(", style=\"rounded,dashed\", color=\"{colour}\""),
            Some((_, colour)) => format!(", penwidth=3, color=\"{colour}\""),
            None if node.1.is_none() => ", shape=note, style=solid".to_owned(),
            None => String::new(),
        };
        let _ = writeln!(out, "  n{at} [label=\"{label}\"{look}];");
    }
    for arrow in &picture.arrows {
        let (from, to, words) = course(arrow);
        let look = match words {
            _ if arrow.kind == LinkType::Related => " [label=\"related\", style=dotted, dir=none]".to_owned(),
            Some(words) => format!(" [label=\"{words}\", style=dashed]"),
            None => String::new(),
        };
        let _ = writeln!(out, "  n{from} -> n{to}{look};");
    }
    out + "}\n"
}

pub fn mermaid(picture: &Picture) -> String {
    let mut out = format!("flowchart LR\n  %% {BLANK_STAMP}\n");
    let mut classes = std::collections::BTreeSet::new();
    for (at, node) in picture.nodes.iter().enumerate() {
        let label = lines(node).iter().map(|line| label(line, WIDTH)).collect::<Vec<_>>().join("<br>");
        let (open, close) = if node.1.is_some() { ("(", ")") } else { ("[/", "/]") };
        let class = emphasis(node.1.as_ref());
        classes.extend(class);
        let class = class.map(|(name, _)| format!(":::{name}")).unwrap_or_default();
        let _ = writeln!(out, "  n{at}{open}\"{label}\"{close}{class}");
    }
    for arrow in &picture.arrows {
        let (from, to, words) = course(arrow);
        let line = match words {
            _ if arrow.kind == LinkType::Related => "-.-|related|".to_owned(),
            Some(words) => format!("-.->|{words}|"),
            None => "-->".to_owned(),
        };
        let _ = writeln!(out, "  n{from} {line} n{to}");
    }
    for (name, colour) in classes {
        let stroke = if name == "retired" { "stroke-dasharray:4" } else { "stroke-width:3px" };
        let _ = writeln!(out, "  classDef {name} stroke:{colour},{stroke}");
    }
    out
}
