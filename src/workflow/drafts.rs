//! `cera new` and `cera resume`: starting a draft, and finding it again.

use std::borrow::Cow;
use std::path::PathBuf;

use super::receipts::Receipts;
use crate::disk;
use crate::error::{At, Error, Result};
use crate::phrase::{counted, listed, shell_word};
use crate::project::drafts::{REFUSED, refused, waiting};
use crate::project::{Project, fresh_session};
use crate::provenance::{Graph, Session};
use crate::recall::lookup;
use crate::record::digest::{hex, name_hash, sha256};
use crate::record::draft::{self, Draft, TEMPLATE};
use crate::record::entry::Entry;
use crate::record::front::{self, Front};
use crate::record::id::SessionId;
use crate::record::layout::DRAFTS;
use crate::record::vocabulary::Mode;
use crate::record::{Block, lines};

pub struct Started {
    pub session: SessionId,
    pub path: PathBuf,
    /// Whether the draft was there already, and has been left as it was.
    pub existed: bool,
    /// How many entries the heads of a diverged session disagree on.
    pub conflicts: usize,
}

/// A draft that has not been given a file.
pub struct Unsaved {
    pub session: SessionId,
    pub text: String,
    version: u32,
    conflicts: usize,
}

pub fn new(project: &Project, focus: &str, mode: Option<Mode>, tags: Vec<String>) -> Result<Started> {
    project.config()?;
    let focus = lines::one_line(focus);
    if focus.is_empty() {
        return Err(Error::new("the focus is empty")
            .hint("say what the conversation is about: `--focus \"Choose the job queue\"`"));
    }
    let session = fresh_session()?;
    let front = Front { session: Some(session.clone()), focus, mode, tags, ..Front::default() };
    start(project, Unsaved { session, text: spelled(project, &front, TEMPLATE)?, version: 1, conflicts: 0 })
}

pub fn resume(project: &Project, name: &str) -> Result<Started> {
    // An interrupted checkpoint's map is not one to continue. But a draft needs no leave to write in git's folder.
    let _lock = project.lock().ok();
    start(project, continuation(project, name)?)
}

/// The draft of a session's next checkpoint.
pub fn continuation(project: &Project, name: &str) -> Result<Unsaved> {
    let snapshot = project.view(None)?;
    let id = lookup::session(&snapshot, name)?;
    let graph = Graph::new(&snapshot);
    let session = graph.session(id.as_str());
    if let Some(edited) = session.heads.iter().find(|head| head.is_edited()) {
        let error = Error::new(format!("{} was edited after it was sealed", edited.path));
        return Err(error.hint("keep a copy of your edit, put the file back with `git restore`, then resume"));
    }
    let last = session
        .heads
        .last()
        .ok_or_else(|| Error::new(format!("session {id} has no checkpoint that can be continued")))?;
    let continues: Vec<_> = session.heads.iter().filter_map(|head| head.checkpoint().cloned()).collect();
    let version = continues.iter().map(crate::record::id::CheckpointId::version).max().unwrap_or(0) + 1;
    let mut front = Front { continues, date: None, author: None, ..last.front.clone() };
    for other in session.heads.iter().map(|head| &head.front) {
        front.keep_additions_of(other);
        for (all, more) in [
            (&mut front.tags, &other.tags),
            (&mut front.participants, &other.participants),
            (&mut front.allow_secrets, &other.allow_secrets),
        ] {
            all.extend(more.iter().filter(|item| !all.contains(item)).cloned().collect::<Vec<_>>());
        }
    }
    let (body, conflicts) = joined(&session);
    project.repo.intact()?;
    Ok(Unsaved { session: id, text: spelled(project, &front, &body)?, version, conflicts })
}

/// The text of all a session's heads as one body, and the number of conflicts marked in it.
fn joined(session: &Session) -> (String, usize) {
    let same = |one: &Block, other: &Block| match (one, other) {
        (Block::Entry(one), Block::Entry(other)) => one.id == other.id,
        (Block::Section(one), Block::Section(other)) => one == other,
        _ => false,
    };
    let at_fork =
        session.fork().filter(|_| session.heads.len() > 1).map(|fork| fork.blocks.as_slice()).unwrap_or_default();
    let mut blocks: Vec<&Block> = Vec::new();
    for head in &session.heads {
        let mut next = 0;
        for block in &head.blocks {
            // A section that another head has rewritten is taken from that head alone.
            let outdated = block.entry().is_none()
                && at_fork.iter().any(|old| same(old, block))
                && session.heads.iter().any(|other| !other.blocks.iter().any(|kept| same(kept, block)));
            match blocks[next..]
                .iter()
                .chain(blocks[..next].iter().filter(|_| block.entry().is_some()))
                .position(|known| same(known, block))
            {
                Some(at) => next = (next + at + 1).min(blocks.len()),
                None if outdated => {}
                None => {
                    blocks.insert(next, block);
                    next += 1;
                }
            }
        }
    }
    let (mut body, mut conflicts) = (String::new(), 0);
    for block in blocks {
        let text = block.entry().map_or_else(
            || block.markdown(),
            |entry| {
                let latest = session.latest(&entry.id);
                let links: Vec<_> =
                    latest.iter().flat_map(|version| version.entry.links.clone()).fold(Vec::new(), |mut all, link| {
                        if !all.contains(&link) {
                            all.push(link);
                        }
                        all
                    });
                let rivals = session.rivals(&entry.id, &latest);
                let texts: Vec<String> = rivals
                    .iter()
                    .map(|version| Entry { links: links.clone(), ..(*version.entry).clone() }.markdown())
                    .collect();
                if texts.len() == 1 {
                    return texts.concat();
                }
                conflicts += 1;
                format!("<<<<<<< one branch\n{}>>>>>>> another\n", texts.join("=======\n"))
            },
        );
        body.extend(["\n", &text]);
    }
    (body, conflicts)
}

fn spelled(project: &Project, front: &Front, body: &str) -> Result<String> {
    let began: Vec<_> = project.repo.head()?.into_iter().collect();
    let began = front::list(&began).map(|list| format!("began = {list}\n")).unwrap_or_default();
    let head = front.markdown();
    let head = head.strip_suffix("+++\n").unwrap_or(&head);
    Ok(format!("{head}{began}+++\n{body}"))
}

fn start(project: &Project, Unsaved { session, text, version, conflicts }: Unsaved) -> Result<Started> {
    let path = disk::inside(project.repo.root()?, &format!("{DRAFTS}/{session}-V{version:02}.md"))?;
    let existed = path.exists();
    if !existed {
        disk::write(&path, text)?;
    }
    Ok(Started { session, path, existed, conflicts })
}

/// A draft that was handed in.
pub struct Input {
    /// What findings call it.
    pub name: String,
    /// `None` for standard input.
    pub file: Option<PathBuf>,
    /// That of its bytes.
    pub hash: String,
    /// `None` for one of many files, which is read again when its turn comes.
    held: Option<Vec<u8>>,
}

impl Input {
    pub fn given(name: &str, bytes: Vec<u8>) -> Self {
        Self { name: name.to_owned(), file: None, hash: hex(&sha256(&bytes)), held: Some(bytes) }
    }

    pub fn is(&self, bytes: &[u8]) -> bool {
        self.hash == hex(&sha256(bytes))
    }

    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        if let Some(bytes) = &self.held {
            return Ok(bytes.into());
        }
        let read = self.file.as_deref().map(disk::read).transpose()?.filter(|bytes| self.is(bytes));
        read.map(Cow::from).ok_or_else(|| {
            Error::new(format!("{} was saved again while the drafts were being sealed", self.name))
                .hint("nothing was written, so run this again")
        })
    }
}

/// More drafts than this in one call are a bulk load, and share one commit.
pub(super) const BULK: usize = 25;

/// Reads the drafts that the user named, or else the only one that is waiting.
pub fn gather(project: &Project, named: &[PathBuf]) -> Result<Vec<Input>> {
    let cwd = &project.repo.cwd;
    let shown = |path: &PathBuf| path.strip_prefix(cwd).unwrap_or(path).to_string_lossy().into_owned();
    let files = if named.is_empty() { waiting(project)? } else { still_to_seal(project, named)? };
    if files.is_empty() {
        let hint =
            format!("start one with `cera new --focus TEXT`, or name a file, such as a refused one in {DRAFTS}/");
        return Err(Error::new("no draft is waiting").hint(hint));
    }
    if named.is_empty() && files.len() > 1 {
        let names: Vec<String> = files.iter().map(shown).collect();
        let hint = format!("name the ones to seal, as in `cera checkpoint {}`", shell_word(&names[0]));
        return Err(Error::new(format!("several drafts are waiting: {}", listed(&names))).hint(hint));
    }
    let mut seen = std::collections::HashSet::new();
    let read = |given: &PathBuf| {
        let file = (given.as_os_str() != "-").then(|| cwd.join(given));
        if !seen.insert(file.as_ref().map(|file| file.canonicalize().unwrap_or_else(|_| file.clone()))) {
            return Err(Error::new(format!("{} is named twice", given.display())).hint("name each draft once"));
        }
        let Some(path) = file else {
            return Ok(Input::given(STDIN, disk::read_capped(std::io::stdin()).at("read", STDIN.as_ref())?));
        };
        if path.try_exists().is_ok_and(|exists| !exists) {
            let hint = "`cera status` lists the drafts that are waiting, and `cera new --focus TEXT` starts one";
            return Err(Error::new(format!("there is no draft {}", shown(given))).hint(hint));
        }
        let input = Input::given(&shown(given), disk::read(&path)?);
        // A pipe can be read only once.
        let held = input.held.filter(|_| files.len() <= BULK || !path.is_file());
        Ok(Input { file: Some(path), held, ..input })
    };
    files.iter().map(read).collect()
}

/// Leaves out the drafts that an interrupted run had sealed and removed.
fn still_to_seal(project: &Project, named: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let (repo, mut left, mut maps) = (&project.repo, Vec::new(), Vec::new());
    let receipts = Receipts::read(repo);
    for given in named {
        let file = repo.cwd.join(given);
        match (!file.exists()).then(|| receipts.map_from(&file)).flatten() {
            Some(map) if repo.staged()?.find(map)?.is_some() => maps.push((given, map)),
            _ => left.push(given.clone()),
        }
    }
    match maps.first() {
        Some((given, map)) if left.is_empty() => {
            Err(Error::new(format!("{} was sealed already, as {map}", given.display()))
                .hint("to add to its session, run `cera resume SESSION`"))
        }
        Some(_) => {
            project.notice(format!("{} sealed already", counted(maps.len(), "draft was", "drafts were")));
            Ok(left)
        }
        None => Ok(left),
    }
}

const STDIN: &str = "standard input";

/// Keeps a piped draft that was not sealed, since it may exist nowhere else.
pub fn rescue(project: &Project, inputs: &[Input], mut error: Error) -> Error {
    let piped = inputs.iter().find(|input| input.file.is_none());
    if let Some(name) = piped.and_then(|piped| keep(project, piped)) {
        error.message = format!("{}\nThe draft is kept as {name}", error.message);
    }
    error
}

/// Saves the draft from standard input, if there is one and it can, and gives the copy's path.
pub(super) fn keep_piped(project: &Project, inputs: &[Input]) -> Option<String> {
    keep(project, inputs.iter().find(|input| input.file.is_none() && input.name == STDIN)?)
}

fn keep(project: &Project, piped: &Input) -> Option<String> {
    let bytes = piped.held.as_ref().filter(|bytes| !bytes.is_empty())?;
    let name = format!("{DRAFTS}/stdin-{}{REFUSED}", name_hash(&String::from_utf8_lossy(bytes)));
    project.config().and_then(|_| disk::write(&disk::inside(project.repo.root()?, &name)?, bytes)).ok()?;
    Some(name)
}

/// Removes the refused copies of drafts that have now been sealed. One that cannot be removed is left for `status`.
pub(super) fn clear_refused(project: &Project, sealed: &[Input]) {
    let read = |bytes: &[u8]| draft::decode(bytes).ok().map(|text| Draft::read(&text));
    let copies = refused(project).unwrap_or_default();
    let drafts: Vec<Draft> =
        sealed.iter().filter(|_| !copies.is_empty()).filter_map(|it| read(it.held.as_ref()?)).collect();
    for copy in copies {
        let Ok(bytes) = disk::read(&copy) else { continue };
        let is_mended = |old: Draft| drafts.iter().any(|new| is_mended_by(&old, new));
        if sealed.iter().any(|input| input.is(&bytes)) || read(&bytes).is_some_and(is_mended) {
            let _ = disk::remove(&copy);
        }
    }
}

/// Whether `new` is a later try at the checkpoint that `old` was to become.
fn is_mended_by(old: &Draft, new: &Draft) -> bool {
    if old.front.session.is_some() {
        return (&old.front.session, &old.front.continues) == (&new.front.session, &new.front.continues);
    }
    // With no session to go by, two conversations may share a focus.
    let is_kept = |title: &String| new.entries().any(|entry| entry.title == *title);
    old.front.focus == new.front.focus
        && old.entries().next().is_some()
        && old.entries().all(|entry| is_kept(&entry.title))
}
