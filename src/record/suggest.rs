//! Near misses, for "did you mean".

/// The candidate nearest to `text`, if one is within `limit` slips of it. Case is ignored.
pub fn nearest<T: AsRef<str>>(text: &str, limit: usize, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let text = text.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref().len().abs_diff(text.len()) <= limit * 4)
        .map(|candidate| (strsim::osa_distance(&text, &candidate.as_ref().to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= limit)
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, candidate)| candidate)
}
