//! Fits a report of any size into a pull request's description.

/// GitHub takes 65,536 characters, and the author may want to add a few.
const LIMIT: usize = 60_000;
/// More items than this could not fit even as one line each.
const ITEMS: usize = 1_000;
const SHORTENED: &str = "This report was shortened to fit. `cera show ID` and `cera log ID` give the rest.";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Line,
    Summary,
    Whole,
}

pub struct Section {
    heading: String,
    count: usize,
    /// Each item, in every detail.
    items: Vec<[String; 3]>,
    /// The detail in which each of the first items is shown.
    chosen: Vec<usize>,
}

impl Section {
    /// `spell` gives whole blocks, so that leaving one out leaves nothing open.
    pub fn new<T>(title: &str, all: &[T], spell: impl Fn(&T, Detail) -> String) -> Self {
        let every = |item| [Detail::Line, Detail::Summary, Detail::Whole].map(|detail| spell(item, detail));
        let items = all.iter().take(ITEMS).map(every).collect();
        Self { heading: format!("## {title} ({})", all.len()), count: all.len(), items, chosen: Vec::new() }
    }
}

/// With the blank line after it, in the UTF-16 units that the strictest forge would count.
fn size(block: &str) -> usize {
    block.encode_utf16().count() + 2
}

/// Sections take turns, so that a long one cannot crowd out the others.
fn add_lines(sections: &mut [Section], room: &mut usize, spare: usize) {
    for at in 0..ITEMS {
        for section in sections.iter_mut().filter(|section| section.chosen.len() == at) {
            if let Some(cost) = section.items.get(at).map(|item| size(&item[0])).filter(|cost| cost + spare <= *room) {
                *room -= cost;
                section.chosen.push(0);
            }
        }
    }
}

fn add_detail(sections: &mut [Section], room: &mut usize, detail: usize) {
    for at in 0..ITEMS {
        for section in sections.iter_mut().filter(|section| at < section.chosen.len()) {
            let item = &section.items[at];
            if let Some(left) = (*room + size(&item[section.chosen[at]])).checked_sub(size(&item[detail])) {
                (*room, section.chosen[at]) = (left, detail);
            }
        }
    }
}

/// `opening` must be short.
pub fn fit(opening: Vec<String>, mut sections: Vec<Section>) -> String {
    sections.retain(|section| section.count > 0);
    let rest = |count: usize| format!("… and {count} more.");
    let frames: usize = sections.iter().map(|section| size(&section.heading) + size(&rest(section.count))).sum();
    let mut room =
        LIMIT.saturating_sub(opening.iter().map(|block| size(block)).sum::<usize>() + frames + size(SHORTENED));
    // A list of everything is no review, so half the room is first kept for detail.
    add_lines(&mut sections, &mut room, LIMIT / 2);
    add_detail(&mut sections, &mut room, 1);
    add_lines(&mut sections, &mut room, 0);
    add_detail(&mut sections, &mut room, 2);

    let (mut blocks, mut is_whole) = (opening, true);
    for Section { heading, count, items, chosen } in sections {
        blocks.push(heading);
        for (item, detail) in items.iter().zip(&chosen) {
            is_whole &= item[*detail] == item[2];
            blocks.push(item[*detail].clone());
        }
        is_whole &= chosen.len() == count;
        blocks.extend((chosen.len() < count).then(|| rest(count - chosen.len())));
    }
    blocks.extend((!is_whole).then(|| SHORTENED.to_owned()));
    let mut out = String::new();
    for (at, block) in blocks.iter().enumerate() {
        let is_item = |block: &String| block.starts_with("- ") && !block.contains('\n');
        let is_tight = blocks.get(at + 1).is_none_or(|next| is_item(block) && is_item(next));
        out.extend([block.as_str(), if is_tight { "\n" } else { "\n\n" }]);
    }
    out
}
