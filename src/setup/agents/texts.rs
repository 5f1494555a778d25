//! The files that are not JSON: the skill, and Codex's server in TOML.

use super::{Edit, line_end};
use crate::record::digest::name_hash;
use crate::record::{lines, protocol};

const SKILL_HEAD: &str = "---
name: cera
description: >-
  Use and keep this project's record of reasoning with cera. Use when starting work, before reopening a decision, after
  something is decided, learned or overturned, when asked to checkpoint or integrate, and when cera refuses a commit.
---

";
const SIGNATURE: &str = "\n<!-- Written by `cera setup`, which updates it unless it has been edited: ";

const SERVER: &str = "[mcp_servers.cera]\ncommand = \"cera\"\nargs = [\"mcp\"]\n";

/// The hash tells a skill that another release wrote from one that a person changed.
fn signed(text: &str) -> String {
    format!("{text}{SIGNATURE}{} -->\n", name_hash(text))
}

pub(super) fn skill(edit: &mut Edit, uninstall: bool) {
    let old = lines::normalise(&edit.text).into_owned();
    let new = if uninstall { String::new() } else { signed(&format!("{SKILL_HEAD}{}", protocol::whole())) };
    edit.is_customised = !old.is_empty() && old.rsplit_once(SIGNATURE).is_none_or(|(text, _)| signed(text) != old);
    if !edit.is_customised && old != new {
        edit.text = new;
    }
}

fn server_in(text: &str) -> Result<Option<toml::Value>, String> {
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = error.span().and_then(|span| text.get(..span.start)).map_or(0, |read| read.matches('\n').count());
        format!("it is not valid TOML ({} at line {})", error.message().trim_end(), line + 1)
    })?;
    Ok(table.get("mcp_servers").and_then(|servers| servers.get("cera")).cloned())
}

pub(super) fn server(edit: &mut Edit, uninstall: bool) -> Result<(), String> {
    let end = line_end(&edit.text);
    let (block, found) = (SERVER.replace('\n', end), server_in(&edit.text)?);
    edit.is_customised = found.is_some() && found != server_in(SERVER)?;
    if !uninstall && found.is_none() {
        edit.text = if edit.text.is_empty() { block } else { format!("{}{end}{block}", edit.text) };
        server_in(&edit.text).map_err(|_| "`mcp_servers` is not made of `[mcp_servers.NAME]` sections".to_owned())?;
    } else if uninstall && found.is_some() && !edit.is_customised {
        let rest = edit.text.rsplit_once(&block).map(|(before, after)| {
            // The line end that was added with the block stays if later text needs it.
            let shorter = before.strip_suffix(end).filter(|shorter| after.is_empty() || shorter.ends_with('\n'));
            format!("{}{after}", shorter.unwrap_or(before))
        });
        match rest.filter(|rest| server_in(rest) == Ok(None)) {
            Some(rest) => edit.text = rest,
            None => edit.is_customised = true,
        }
    }
    Ok(())
}
