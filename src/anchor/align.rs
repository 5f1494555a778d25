//! Where a range of lines stood, going by what is left of it and of the lines around it.

use std::collections::HashMap;

use similar::{Algorithm, DiffOp};

use super::document::Span;

/// How far beyond the range's own length its remains are looked for.
const SLACK: usize = 60;

/// The span is empty if the lines were deleted.
///
/// `file` holds line hashes. The context is nearest first. `own` is `None` if only the count of lines is known.
pub fn site(file: &[u32], (above, below): (&[u32], &[u32]), own: Option<&[u32]>, count: usize) -> Option<Span> {
    let own = own.unwrap_or_default();
    let pattern: Vec<u32> = above.iter().rev().chain(own).chain(below).copied().collect();
    let (own_start, own_end) = (above.len(), above.len() + own.len());
    let offset = |at: usize| if at < own_end { at } else { at - own.len() + count };

    // Each line that is left votes for where the pattern begins. Rare lines and context weigh most,
    // since a copy of the range has all its lines but not its context.
    let mut places: HashMap<u32, Vec<usize>> = pattern.iter().map(|hash| (*hash, Vec::new())).collect();
    for (at, hash) in file.iter().enumerate() {
        places.entry(*hash).and_modify(|found| found.push(at));
    }
    let size = offset(pattern.len()).max(count);
    let mut votes: HashMap<usize, usize> = HashMap::new();
    for (at, hash) in pattern.iter().enumerate().filter(|(_, hash)| places[hash].len() <= 64) {
        let weight = if (own_start..own_end).contains(&at) { 1_000 / own.len() } else { 1_000 };
        for place in &places[hash] {
            *votes.entry(place + size - offset(at)).or_default() += weight.max(1) * 64 / places[hash].len();
        }
    }
    let begin = votes.into_iter().max_by_key(|(begin, votes)| (*votes, std::cmp::Reverse(*begin)))?.0;

    let align = |slack: usize| {
        let near = begin.saturating_sub(size + slack).min(file.len())..(begin + slack).min(file.len());
        let mut matched: Vec<(usize, usize)> = Vec::new();
        for op in similar::capture_diff_slices(Algorithm::Patience, &pattern, &file[near.clone()]) {
            if let DiffOp::Equal { old_index, new_index, len } = op {
                matched.extend((0..len).map(|step| (old_index + step, near.start + new_index + step)));
            }
        }
        matched
    };
    // The tightest alignment that explains the most, so that a copy nearby does not attract it.
    let in_context =
        |matched: &Vec<(usize, usize)>| matched.iter().filter(|(at, _)| !(own_start..own_end).contains(at)).count();
    let matched = [count + SLACK, 8, 2, 0].into_iter().map(align).max_by_key(in_context)?;
    if matched.len() < 2.min(pattern.len() - own.len()).max(1) {
        return None;
    }

    let inside: Vec<(usize, usize)> =
        matched.iter().copied().filter(|(at, _)| (own_start..own_end).contains(at)).collect();
    // Context that is missing was edited too, and its lines are no part of the range.
    let floor = matched
        .iter()
        .rfind(|(at, _)| *at < own_start)
        .map(|(at, place)| place + own_start - at)
        .or(above.is_empty().then_some(0));
    let ceiling = matched
        .iter()
        .find(|(at, _)| *at >= own_end)
        .map(|(at, place)| place.saturating_sub(at - own_end))
        .or(below.is_empty().then_some(file.len()));
    let start = match inside.first() {
        Some((at, place)) if *at == own_start => *place,
        Some((at, place)) => floor.unwrap_or(place.saturating_sub(at - own_start)).min(*place),
        None => floor.or(ceiling.map(|end| end.saturating_sub(count)))?,
    };
    let end = match inside.last() {
        Some((at, place)) if at + 1 == own_end => place + 1,
        Some((at, place)) => ceiling.unwrap_or(place + own_end - at).max(place + 1),
        None => ceiling.unwrap_or(start + count),
    };
    let end = end.min(file.len());
    Some(start.min(end)..end)
}
