//! Which session a document is.
//!
//! A new session's ID follows from the document's name, so that every clone arrives at the same one. One that was
//! imported before is found by its path, and after a move by its text, its name or its title. A number alone
//! is not enough, since it may have been given to another record.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::document::{Document, Form, label};
use super::known::{Known, Store, text_hash};
use super::{likeness, markup};
use crate::convert::collected::{OUTSIDE, folder_of, last_part, public};
use crate::convert::text::{key, session_from};
use crate::provenance::Graph;
use crate::record::id::SessionId;

/// What a document or a session may be recognised by.
struct Traits {
    source: String,
    /// The file if it holds several decisions, and otherwise its folder.
    log: String,
    /// `None` for one of several in a file.
    stem: Option<String>,
    number: Option<u64>,
    /// Without its number.
    title: String,
    text: Option<String>,
}

impl Traits {
    fn new(source: &str, stem: Option<&String>, number: Option<u64>, title: &str, text: Option<String>) -> Self {
        let source = public(source);
        let log = if stem.is_some() { folder_of(&source) } else { &source }.to_owned();
        let remarked = super::status::in_title(title).and_then(|status| title.split_once(&status));
        let words = key(label(remarked.map(|it| it.0).filter(|it| it.len() > 1).unwrap_or(title)).2);
        // A title that was made of a file's name has that name's number.
        let title = words.trim_start_matches("adr ").trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
        Self { source, log, stem: stem.cloned(), number, title: title.to_owned(), text }
    }
}

/// Where a known record may be looked for, from the least reach to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    /// Its file is still there, in another log.
    None,
    /// Its file has gone, from a log that is not this one.
    Strayed,
    /// It belongs to this log, and its file is still there.
    Here,
    /// It belongs to this log, and its file has gone.
    Vacant,
}

fn reaches(root: &Path, store: &Store, old: &[Traits], new: &[Traits]) -> Vec<Reach> {
    let set = |of: fn(&Traits) -> Option<&String>| new.iter().filter_map(of).collect::<HashSet<_>>();
    let (stems, titles) = (set(|it| it.stem.as_ref()), set(|it| Some(&it.title)));
    let logs = set(|it| Some(&it.log));
    let mut by_log: BTreeMap<&String, Vec<usize>> = BTreeMap::new();
    for (at, traits) in old.iter().enumerate() {
        by_log.entry(&traits.log).or_default().push(at);
    }
    let mut reaches = vec![Reach::None; old.len()];
    for (log, members) in by_log {
        let is_outside = log.starts_with(OUTSIDE);
        let is_shared = |traits: &&Traits| {
            titles.contains(&traits.title)
                || (!is_outside && traits.stem.as_ref().is_some_and(|stem| stems.contains(stem)))
        };
        // Most logs begin with the same record, so one that is shared does not make two logs one.
        let shared = members.iter().map(|at| &old[*at]).filter(is_shared).count();
        let is_alike = shared * 2 > members.len().min(new.len());
        for at in members {
            let is_gone = old[at].stem.is_none() && logs.contains(log) || !root.join(&store.all[at].source).exists();
            reaches[at] = match (logs.contains(log) || (is_alike && (is_gone || shared > 1)), is_gone) {
                (true, true) => Reach::Vacant,
                (true, false) => Reach::Here,
                (false, true) if !is_outside => Reach::Strayed,
                (false, _) => Reach::None,
            };
        }
    }
    reaches
}

/// The session that each document was imported as, if it was.
pub fn recognise<'s>(root: &Path, store: &'s Store, documents: &[Document<'_>]) -> Vec<Option<&'s Known>> {
    type Way = (Reach, fn(&Traits) -> Option<String>);
    if store.all.is_empty() {
        return vec![None; documents.len()];
    }
    let of_known = |it: &Known| {
        let stem = Some(&it.stem).filter(|_| !it.is_part());
        Traits::new(&it.source, stem, it.number, &it.head.front.focus, it.text_hash().map(str::to_owned))
    };
    let of_document = |it: &Document<'_>| {
        let stem = Some(&it.stem).filter(|_| it.form != Form::Part);
        Traits::new(&it.file.name, stem, it.number, &it.title, Some(text_hash(it)))
    };
    let (mut old, new): (Vec<_>, Vec<_>) =
        (store.all.iter().map(of_known).collect(), documents.iter().map(of_document).collect());
    // The first release kept no hash of the text alone, and took some titles from the wrong line.
    let numbered: HashMap<u64, usize> = new.iter().enumerate().filter_map(|(at, it)| Some((it.number?, at))).collect();
    for (traits, known) in old.iter_mut().zip(&store.all) {
        let namesake = known.number.and_then(|number| numbered.get(&number));
        if let Some(at) = namesake.filter(|at| known.has_text_of(&documents[**at])) {
            (traits.title, traits.text) = (new[*at].title.clone(), new[*at].text.clone());
        }
    }
    let reaches = reaches(root, store, &old, &new);
    // Each comes with the least reach at which it counts, and whether several may fit it.
    let ways: [(Way, bool); 9] = [
        ((Reach::None, |it| it.stem.as_ref().map(|_| it.source.clone())), true),
        ((Reach::None, |it| Some(format!("{} {:?} {} {:?}", it.source, it.number, it.title, it.text))), true),
        ((Reach::Here, |it| Some(format!("{}/{}", last_part(&it.log), it.stem.as_ref()?))), true),
        ((Reach::Here, |it| it.stem.clone()), true),
        ((Reach::Strayed, |it| Some(format!("{} {}", it.title, it.text.as_ref()?))), true),
        ((Reach::Strayed, |it| Some(format!("{} {}", it.number?, it.title))), false),
        ((Reach::Vacant, |it| Some(it.title.clone()).filter(|title| !title.is_empty())), false),
        ((Reach::Strayed, |it| it.text.clone()), false),
        ((Reach::Vacant, |it| Some(format!("{} {}", it.number?, unnumbered(it.stem.as_ref()?)?))), false),
    ];
    let (mut found, mut is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    for ((least, way), may_repeat) in ways {
        let mut pairs: HashMap<String, (Vec<usize>, Vec<usize>)> = HashMap::new();
        for at in (0..old.len()).filter(|at| !is_taken[*at] && reaches[*at] >= least) {
            let Some(name) = way(&old[at]) else { continue };
            pairs.entry(name).or_default().0.push(at);
        }
        for at in (0..new.len()).filter(|at| found[*at].is_none()) {
            let Some(name) = way(&new[at]) else { continue };
            pairs.entry(name).or_default().1.push(at);
        }
        for (olds, news) in pairs.into_values().filter(|(olds, news)| may_repeat || olds.len() + news.len() == 2) {
            for (old, new) in olds.into_iter().zip(news) {
                (found[new], is_taken[old]) = (Some(&store.all[old]), true);
            }
        }
    }
    let left: Vec<usize> =
        (0..old.len()).filter(|at| !is_taken[*at] && matches!(reaches[*at], Reach::Strayed | Reach::Vacant)).collect();
    if left.is_empty() || found.iter().all(Option::is_some) {
        return found;
    }
    let prose = |at: &usize| store.all[*at].head.entries().map(|it| &*it.prose).collect::<Vec<_>>().join("\n");
    let texts: Vec<String> = documents.iter().map(|it| markup::joined(&it.body)).collect();
    for (at, likeness) in left.iter().zip(likeness::of(&left.iter().map(prose).collect::<Vec<_>>(), &texts)) {
        let was = &old[*at];
        // A date is shared by too many records to tell one by.
        let has_number = |now: &Traits| {
            reaches[*at] == Reach::Vacant && was.number.is_some_and(|it| it < 100_000 && now.number == Some(it))
        };
        let by_text = likeness.filter(|it| it.is_same() || (it.is_edited() && has_number(&new[it.at]))).map(|it| it.at);
        let extends = |long: &Traits, short: &Traits| long.title.starts_with(&format!("{} ", short.title));
        let by_title = || new.iter().position(|now| has_number(now) && (extends(now, was) || extends(was, now)));
        if let Some(now) = by_text.or_else(by_title).filter(|now| found[*now].is_none()) {
            found[now] = Some(&store.all[*at]);
        }
    }
    found
}

/// The words of a file's name after its number, if it has any.
fn unnumbered(stem: &str) -> Option<String> {
    let (_, rest) = stem.split_once(|c: char| c.is_ascii_digit())?;
    Some(key(rest.trim_start_matches(|c: char| !c.is_alphabetic()))).filter(|words| !words.is_empty())
}

/// The session of each document, with a new one for each that is not `known`.
pub fn sessions(graph: &Graph<'_>, documents: &[Document<'_>], known: &[Option<&Known>]) -> Vec<SessionId> {
    let mut taken = HashSet::new();
    let session = |(document, known): (&Document<'_>, Option<&Known>)| {
        let own = if document.form == Form::Part { format!(" {}", key(&document.title)) } else { String::new() };
        let others = (1..u32::MAX).map(|n| format!("{}{own} {n}", public(&document.file.name)));
        let mut ids =
            [format!("{}{own}", document.stem)].into_iter().chain(others).map(|key| spelled(document.number, &key));
        let fresh = || ids.find(|id| graph.session(id.as_str()).heads.is_empty() && taken.insert(id.clone()));
        known.map(|known| known.session.clone()).or_else(fresh).expect("there are more keys than sessions")
    };
    documents.iter().zip(known.iter().copied()).map(session).collect()
}

/// `S0015` and four characters of a hash, so that the record's number is a prefix that commands take.
fn spelled(number: Option<u64>, key: &str) -> SessionId {
    let random = session_from(key);
    number.and_then(|number| SessionId::parse(&format!("S{number:04}{}", &random.as_str()[2..6]))).unwrap_or(random)
}
