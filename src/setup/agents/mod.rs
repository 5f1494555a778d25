//! `cera setup AGENT`: gives a coding agent hooks, the MCP server and the skill.
//!
//! Every file is worked out before any is written, so one that cannot be read changes nothing.

pub mod hook;
mod json;
mod settings;
mod texts;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use self::settings::Settings;
use super::program;
use crate::disk;
use crate::error::{At, Error, Result};
use crate::git::Repo;
use crate::record::vocabulary::words;

words! {
    /// An agent that cera knows how to set up.
    Agent { Claude = "claude", Codex = "codex", Cursor = "cursor", Gemini = "gemini" }
}

words! {
    /// What was done to a file.
    Action { Created = "created", Updated = "updated", Unchanged = "unchanged", Removed = "removed", Absent = "absent" }
}

pub struct Outcome {
    pub path: &'static str,
    /// What cera keeps in it.
    pub holds: &'static str,
    pub action: Action,
}

pub struct Report {
    pub files: Vec<Outcome>,
    pub advice: Vec<String>,
}

enum Content {
    Settings(Settings),
    TomlServer,
    Skill,
}

impl Agent {
    fn files(self) -> Vec<(&'static str, Content)> {
        let json = |hooks, server| Content::Settings(Settings { agent: self, hooks, server });
        match self {
            Self::Claude => vec![
                (".claude/settings.json", json(true, false)),
                (".mcp.json", json(false, true)),
                (".claude/skills/cera/SKILL.md", Content::Skill),
            ],
            Self::Codex => vec![
                (".codex/hooks.json", json(true, false)),
                (".codex/config.toml", Content::TomlServer),
                (".agents/skills/cera/SKILL.md", Content::Skill),
            ],
            Self::Cursor => vec![
                (".cursor/hooks.json", json(true, false)),
                (".cursor/mcp.json", json(false, true)),
                (".cursor/skills/cera/SKILL.md", Content::Skill),
            ],
            Self::Gemini => {
                vec![(".gemini/settings.json", json(true, true)), (".gemini/skills/cera/SKILL.md", Content::Skill)]
            }
        }
    }

    fn approval(self) -> &'static str {
        match self {
            Self::Claude => "start Claude Code at the top of this project, and approve the `cera` server when it asks",
            Self::Codex => "trust this project in Codex, and approve both hooks in `/hooks`",
            Self::Cursor => "trust this workspace in Cursor, and enable the `cera` server in its MCP settings",
            Self::Gemini => "start Gemini CLI at the top of this project, and trust the folder if it asks",
        }
    }
}

impl Content {
    fn holds(&self) -> &'static str {
        match self {
            Self::Settings(Settings { hooks: true, server: true, .. }) => "hooks and MCP server",
            Self::Settings(Settings { hooks: true, .. }) => "hooks",
            Self::Settings(_) | Self::TomlServer => "MCP server",
            Self::Skill => "skill",
        }
    }
}

/// One file on its way to its new text. An absent file is an empty one.
struct Edit {
    text: String,
    /// The parts that were there before set-up and held nothing, which uninstalling would take for its own.
    spared: BTreeSet<String>,
    /// Whether the file has a `cera` entry that someone else wrote or edited, and that stays.
    is_customised: bool,
}

/// Stands for the file itself among the spared parts.
const FILE: &str = "file";

/// Links are common among agents' folders, but one out of the project could lead anywhere.
fn resolve(root: &Path, path: &str) -> Result<PathBuf> {
    let mut full = root.to_owned();
    for part in path.split('/') {
        full.push(part);
        if full.is_symlink() {
            let target = full.canonicalize().at("follow the link", &full)?;
            let below = target.strip_prefix(root.canonicalize().at("find", root)?);
            if below.map_or(true, |below| below.starts_with(".git")) {
                return Err(Error::new(format!("{} is a link that leads out of the project", full.display()))
                    .hint("replace it with a plain file or folder. Nothing was changed"));
            }
            full = target;
        }
    }
    Ok(full)
}

pub fn set_up(repo: &Repo, agent: Agent, uninstall: bool) -> Result<Report> {
    let (root, _lock) = (repo.root()?, repo.lock()?);
    let memo = repo.git_dir.join("cera").join(format!("setup-{agent}.json"));
    let mut spared: BTreeMap<String, BTreeSet<String>> =
        fs::read(&memo).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    let (mut report, mut writes) = (Report { files: Vec::new(), advice: Vec::new() }, Vec::new());
    for (path, content) in agent.files() {
        let full = resolve(root, path)?;
        let unusable = |why: String| {
            Error::new(format!("{path} cannot be merged with: {why}"))
                .hint("mend it or move it aside, and run this again. Nothing was changed")
        };
        let old = disk::read_if_present(&full)?.map(String::from_utf8).transpose();
        let old = old.map_err(|_| unusable("it is not saved as UTF-8".to_owned()))?;
        let mut edit = Edit {
            text: old.clone().unwrap_or_default(),
            spared: spared.remove(path).filter(|_| old.is_some()).unwrap_or_default(),
            is_customised: false,
        };
        if old.as_ref().is_some_and(String::is_empty) {
            edit.spared.insert(FILE.to_owned());
        }
        match (&content, uninstall) {
            (Content::Settings(settings), false) => settings.install(&mut edit).map_err(unusable)?,
            (Content::Settings(settings), true) => settings.uninstall(&mut edit).map_err(unusable)?,
            (Content::TomlServer, _) => texts::server(&mut edit, uninstall).map_err(unusable)?,
            (Content::Skill, _) => texts::skill(&mut edit, uninstall),
        }
        let new = Some(edit.text).filter(|text| !text.is_empty() || edit.spared.contains(FILE));
        let action = match (&old, &new) {
            (None, None) => Action::Absent,
            (None, Some(_)) => Action::Created,
            (Some(_), None) => Action::Removed,
            _ if old == new => Action::Unchanged,
            _ => Action::Updated,
        };
        if edit.is_customised {
            report.advice.push(format!("check {path}: what it has for cera is someone's own, and was left as it is"));
        }
        spared.extend((!uninstall && !edit.spared.is_empty()).then(|| (path.to_owned(), edit.spared)));
        writes.extend((old != new).then_some((path, full, new)));
        report.files.push(Outcome { path, holds: content.holds(), action });
    }
    if !spared.is_empty() {
        disk::write(&memo, serde_json::json!(spared).to_string())?;
    }
    for (path, full, new) in &writes {
        match new {
            Some(text) => disk::write(full, text)?,
            None => remove(root, path, full)?,
        }
    }
    if spared.is_empty() {
        disk::remove(&memo)?;
    }
    if !uninstall && program::on_path().is_none() {
        report.advice.push("put `cera` on the PATH, where the agent will look for it".to_owned());
    }
    if !uninstall && !writes.is_empty() {
        report.advice.extend([agent.approval(), "commit these files, to share them"].map(str::to_owned));
    }
    Ok(report)
}

/// Removes a file, and the folders that this leaves empty.
fn remove(root: &Path, path: &str, full: &Path) -> Result<()> {
    disk::remove(full)?;
    let folders = Path::new(path).ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
    // This stops, harmlessly, at a link or at a folder that holds something else.
    let _ = folders.map(|folder| root.join(folder)).try_for_each(fs::remove_dir);
    Ok(())
}

fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}
