//! The prose of an index, as the four pages.

use std::collections::BTreeMap;

use super::outline::Text;
use super::words::Zone;
use crate::provenance::Graph;
use crate::record::digest::name_hash;
use crate::record::fingerprint::canonical;
use crate::record::front::Front;
use crate::record::id::EntryId;
use crate::record::index::written_part;
use crate::record::{Block, Section, mentions};

/// Each page's zone, its name, its title, and what CERA calls it.
pub const PAGES: [(Zone, &str, &str, &str); 4] = [
    (Zone::Overview, "overview.md", "Overview", "1. Project Overview"),
    (Zone::Trajectory, "trajectory.md", "Trajectory", "2. Trajectory Narrative"),
    (Zone::Posture, "posture.md", "Strategic posture", "4. Strategic Posture"),
    (Zone::Primer, "primer.md", "Primer", "11. Primer"),
];

/// The text of each page that has any, by its name.
#[derive(Default)]
pub struct Pages(BTreeMap<&'static str, String>);

impl Pages {
    /// Text that has no page of its own goes in the overview.
    pub fn add(&mut self, text: &Text) {
        let own = PAGES.iter().find(|(zone, ..)| *zone == text.zone);
        let (_, name, title, _) = own.unwrap_or(&PAGES[0]);
        let level = usize::from(text.depth) + if own.is_some() { 1 } else { 2 };
        let heading =
            (level > 1 && !text.title.is_empty()).then(|| format!("{} {}", "#".repeat(level.min(6)), text.title));
        for part in heading.into_iter().chain([text.body()]).filter(|part| !part.is_empty()) {
            self.0.entry(name).or_insert_with(|| format!("# {title}")).extend(["\n\n", &part]);
        }
    }

    /// The pages that have something new to say, and each ID in them that names nothing.
    pub fn files(
        &self,
        graph: &Graph<'_>,
        front: &Front,
        exists: &dyn Fn(&EntryId) -> bool,
        unknown: &mut Vec<EntryId>,
    ) -> Vec<(EntryId, Front, Vec<Block>)> {
        let words = |text: &str| canonical("", &[], text.split_once('\n').map_or("", |(_, rest)| rest));
        let mut files = Vec::new();
        for (id, source) in self.0.iter().filter_map(|(name, text)| Some((EntryId::parse(name)?, text))) {
            // A page rests on each ID in it, so one that names nothing is spelled with a no-break hyphen.
            let (mut text, mut end) = (String::new(), 0);
            for (range, named) in mentions::ids_in(source).filter(|(_, id)| !exists(id)) {
                text.extend([&source[end..range.start], &named.as_str().replace('-', "\u{2011}")]);
                end = range.end;
                unknown.push(named);
            }
            text.push_str(&source[end..]);
            let imported = front.imported.as_ref().map(|version| format!("{version}-{}", name_hash(source)));
            let old = graph.home(&id).latest(&id).pop();
            let was = old.as_ref().map(|old| written_part(&old.entry.prose)).unwrap_or_default();
            let earlier = old.as_ref().and_then(|old| old.record.front.imported.as_ref());
            if words(&was) == words(&text) || earlier.is_some_and(|earlier| earlier.ends_with(&name_hash(source))) {
                continue;
            }
            let is_shared =
                earlier.is_some_and(|earlier| earlier.contains("-added-")) || (earlier.is_none() && !was.is_empty());
            let imported = if is_shared { imported.map(|key| key.replacen('-', "-added-", 1)) } else { imported };
            // What the project wrote itself stays, above what is imported.
            if is_shared {
                let own = was.split(IMPORTED).next().unwrap_or_default().trim_end();
                if !words(&text).contains(words(own).trim_start_matches("T:\nP:").trim_end()) {
                    text = format!("{own}\n\n{IMPORTED}{}", text.split_once('\n').map_or("", |(_, rest)| rest));
                }
            }
            let blocks = vec![Block::Section(Section { level: 0, title: String::new(), text })];
            files.push((id, Front { imported, ..front.clone() }, blocks));
        }
        files
    }
}

const IMPORTED: &str = "## From the imported index\n";
