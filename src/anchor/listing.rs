//! Which files of a tree hold some clues, or have some name. A question costs what its answer does, however many
//! files there are.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

use super::document::Document;
use super::{Files, clues};
use crate::parallel::locked;

/// Text is not looked for in these, unless it was cited in one of their kind.
const BINARY: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "ico", "pdf", "zip", "gz", "jar", "docx", "xlsx", "odt", "ods", "woff",
    "woff2", "ttf", "mp4", "so", "dll", "exe", "bin",
];
/// So many questions are answered by going through a shelf, which costs less than indexing it.
const SCANS: usize = 32;
/// Fewer files are quicker to read one by one.
const WORTH_THREADS: usize = 64;

pub struct Listing {
    /// Each path, with its sorted clues once they are needed.
    files: Vec<(String, OnceLock<Box<[u32]>>)>,
    by_stem: HashMap<String, Vec<usize>>,
    by_ending: HashMap<String, Vec<usize>>,
    shelves: Mutex<HashMap<(bool, String), Arc<Shelf>>>,
}

/// What has been learnt of the files that share an ending, or the name before it.
#[derive(Default)]
struct Shelf {
    asked: AtomicUsize,
    /// Each clue with a file that holds it, sorted.
    postings: OnceLock<Vec<(u32, usize)>>,
    /// The files that hold all of some clues. Many may, and then many citations ask the same.
    answers: Mutex<HashMap<Vec<u32>, Holders>>,
    /// The files whose paths end in each run of whole names.
    tails: OnceLock<HashMap<String, Arc<[usize]>>>,
}

/// How many of the clues each file holds, the most first, and then by path.
type Holders = Arc<[(usize, usize)]>;

/// How widely to look for text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Files with the same ending, or the same name before it.
    Kin,
    Everywhere,
}

fn stem_and_ending(path: &str) -> (&str, &str) {
    let name = clues::file_name(path);
    name.rsplit_once('.').unwrap_or((name, ""))
}

/// A path, and then what is left of it as each folder is taken off.
pub fn tails(path: &str) -> impl Iterator<Item = &str> {
    [path].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]))
}

fn listing(files: &dyn Files) -> &Listing {
    files.cache().listing.get_or_init(|| {
        // Records quote the text that they cite, and must not pass for its new place.
        let outside = files.paths().into_iter().filter(|path| !path.starts_with(".cera/"));
        let files: Vec<_> = outside.map(|path| (path, OnceLock::new())).collect();
        let [mut by_stem, mut by_ending] = [(); 2].map(|()| HashMap::<String, Vec<usize>>::default());
        for (at, (path, _)) in files.iter().enumerate() {
            let (stem, ending) = stem_and_ending(path);
            by_stem.entry(stem.to_owned()).or_default().push(at);
            by_ending.entry(ending.to_owned()).or_default().push(at);
        }
        Listing { files, by_stem, by_ending, shelves: Mutex::default() }
    })
}

impl Listing {
    fn shelf(&self, is_stem: bool, name: &str) -> (&[usize], Arc<Shelf>) {
        let members = if is_stem { &self.by_stem } else { &self.by_ending }.get(name).map_or(&[][..], Vec::as_slice);
        let mut shelves = locked(&self.shelves);
        (members, shelves.entry((is_stem, name.to_owned())).or_default().clone())
    }

    fn clues(&self, files: &dyn Files, at: usize) -> &[u32] {
        let (path, known) = &self.files[at];
        known.get_or_init(|| clues::of_document(&Document::new(path, &files.read(path).unwrap_or_default())).into())
    }

    fn holders(&self, files: &dyn Files, (is_stem, name): (bool, &str), marks: &[u32], least: usize) -> Holders {
        let (members, shelf) = self.shelf(is_stem, name);
        let answers = || locked(&shelf.answers);
        if let Some(known) = answers().get(marks).filter(|_| least == marks.len()) {
            return known.clone();
        }
        let asked = shelf.asked.fetch_add(1, Ordering::Relaxed);
        if asked == 0 {
            crate::parallel::map(members, WORTH_THREADS, |at| _ = self.clues(files, *at));
        }
        let is_indexed = asked >= SCANS && members.len() > SCANS;
        let likely = if is_indexed { &self.likely(files, members, &shelf, marks, least) } else { members };
        let held = |at: &usize| {
            let known = self.clues(files, *at);
            (marks.iter().filter(|mark| known.binary_search(mark).is_ok()).count(), *at)
        };
        let mut found: Vec<_> = likely.iter().map(held).filter(|(held, _)| *held >= least).collect();
        found.sort_by_key(|(held, at)| (Reverse(*held), &self.files[*at].0));
        let found = Holders::from(found);
        if least == marks.len() && found.len() > 1 {
            answers().insert(marks.to_vec(), found.clone());
        }
        found
    }

    /// A file that holds `least` of the marks holds one of the rarest, when all but `least - 1` are counted as such.
    fn likely(&self, files: &dyn Files, members: &[usize], shelf: &Shelf, marks: &[u32], least: usize) -> Vec<usize> {
        let postings = shelf.postings.get_or_init(|| {
            let of = |at: &usize| self.clues(files, *at).iter().copied().zip(std::iter::repeat(*at));
            let mut postings: Vec<_> = members.iter().flat_map(of).collect();
            postings.sort_unstable();
            postings
        });
        let run = |mark: &u32| {
            &postings[postings.partition_point(|it| it.0 < *mark)..postings.partition_point(|it| it.0 <= *mark)]
        };
        let mut runs: Vec<_> = marks.iter().map(run).collect();
        runs.sort_by_key(|run| run.len());
        runs.truncate((marks.len() + 1).saturating_sub(least));
        let mut likely: Vec<usize> = runs.into_iter().flatten().map(|(_, at)| *at).collect();
        likely.sort_unstable();
        likely.dedup();
        likely
    }
}

pub fn paths(files: &dyn Files) -> impl Iterator<Item = &String> {
    listing(files).files.iter().map(|(path, _)| path)
}

/// The files whose paths end in these whole names.
pub fn ending_in<'a>(files: &'a dyn Files, tail: &str) -> impl Iterator<Item = &'a String> + use<'a> {
    let listing = listing(files);
    let (members, shelf) = listing.shelf(true, stem_and_ending(tail).0);
    let by_tail = shelf.tails.get_or_init(|| {
        let mut by_tail: HashMap<&str, Vec<usize>> = HashMap::default();
        for at in members {
            tails(&listing.files[*at].0).for_each(|tail| by_tail.entry(tail).or_default().push(*at));
        }
        by_tail.into_iter().map(|(tail, found)| (tail.to_owned(), found.into())).collect()
    });
    let found = by_tail.get(tail).cloned().unwrap_or_default();
    (0..found.len()).map(move |at| &listing.files[found[at]].0)
}

/// The files in other folders that have the name of `home`.
pub fn like_named<'a>(files: &'a dyn Files, home: &str) -> impl Iterator<Item = &'a String> {
    ending_in(files, clues::file_name(home)).filter(move |path| *path != home)
}

/// The files besides `home` that hold at least `least` of these clues, those with the most first.
pub fn holders<'a>(
    files: &'a dyn Files,
    home: &str,
    marks: &[u32],
    least: usize,
    reach: Reach,
) -> impl Iterator<Item = &'a String> + use<'a> {
    let (listing, (stem, ending)) = (listing(files), stem_and_ending(home));
    let others = listing.by_ending.keys().map(String::as_str).take_while(|_| reach == Reach::Everywhere);
    let endings = others.filter(|other| *other != ending && !BINARY.contains(other)).chain([ending]);
    let shelves = endings.map(|ending| (false, ending)).chain([(true, stem)]);
    let mut lists: Vec<(bool, Holders, usize)> =
        shelves.map(|shelf| (shelf.0, listing.holders(files, shelf, marks, least.max(1)), 0)).collect();
    let (home, stem) = (home.to_owned(), stem.to_owned());
    // Most callers take only the first few, so the lists are merged as they are read.
    let merged = std::iter::from_fn(move || {
        let heads = lists.iter_mut().filter_map(|(is_stem, list, next)| {
            let (held, at) = *list.get(*next)?;
            Some(((Reverse((held, *is_stem)), &listing.files[at].0), next))
        });
        let ((Reverse((_, is_stem)), path), next) = heads.min_by_key(|(rank, _)| *rank)?;
        *next += 1;
        Some((is_stem, path))
    });
    merged.filter(move |(is_stem, path)| **path != home && *is_stem == (stem_and_ending(path).0 == stem)).map(|it| it.1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::anchor::tests::Memory;

    /// There are enough files and questions for a shelf to be indexed.
    #[test]
    fn holders_are_those_that_reading_every_file_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        let paths: Vec<String> =
            (0..200).map(|at| format!("d{at}/f{}.{}", at % 7, ["py", "py", "py", "txt", "png"][at % 5])).collect();
        let text = |rng: &mut fastrand::Rng| (0..8).map(|_| format!("w{}\n", rng.u8(..30))).collect::<String>();
        let files = Memory::of(paths.iter().map(|path| (path.as_str(), text(&mut rng).into())));
        let all: Vec<_> = paths.iter().map(|path| (path, crate::anchor::clues_in(&files, path))).collect();
        for _ in 0..300 {
            let (home, reach) = (&paths[rng.usize(..paths.len())], [Reach::Kin, Reach::Everywhere][rng.usize(..2)]);
            let marks: Vec<u32> = (0..rng.u8(1..5)).map(|_| clues::word_hash(&format!("w{}", rng.u8(..30)))).collect();
            let (least, (stem, ending)) = (rng.usize(1..=marks.len()), stem_and_ending(home));
            let mut expected = Vec::new();
            for (path, clues) in all.iter().filter(|(path, _)| *path != home) {
                let (held, name) = (marks.iter().filter(|mark| clues.contains(mark)).count(), stem_and_ending(path));
                let is_near = name.0 == stem || name.1 == ending || (reach == Reach::Everywhere && name.1 != "png");
                expected.extend((is_near && held >= least).then_some((Reverse((held, name.0 == stem)), *path)));
            }
            expected.sort();
            assert!(holders(&files, home, &marks, least, reach).eq(expected.into_iter().map(|(_, path)| path)));
        }
    }
}
