//! What goes into an agent's JSON settings, and how it comes out again.

use serde_json::{Value, json};

use super::hook::{self, Event};
use super::json::Document;
use super::{Agent, Edit};

const SERVER: &str = "/mcpServers/cera";
/// Cursor's hooks need it.
const VERSION: &str = "/version";
/// What a file with nothing in it starts from.
const BLANK: &str = "{}\n";
/// Stands for the outermost braces among the spared parts.
const TOP: &str = "";

pub struct Settings {
    pub agent: Agent,
    pub hooks: bool,
    pub server: bool,
}

fn is_empty(value: &Value) -> bool {
    *value == json!({}) || *value == json!([])
}

/// The containers around what a pointer names, from the nearest to the top.
fn around(pointer: &str) -> impl Iterator<Item = &str> {
    pointer.rmatch_indices('/').map(|(at, _)| &pointer[..at])
}

/// Puts a value at a pointer, whose last part is `-` for the end of a list. Containers are made as needed.
fn add(document: &mut Document, pointer: &str, value: &Value) -> Result<(), String> {
    let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
    let key = Some(key).filter(|key| *key != "-");
    match (document.value.pointer(parent), key) {
        (None, None) => add(document, parent, &json!([value])),
        (None, Some(key)) => add(document, parent, &json!({ key: value })),
        (Some(Value::Array(_)), None) | (Some(Value::Object(_)), Some(_)) => document.append(parent, key, value),
        (Some(_), _) => {
            let name = if parent == TOP { "it".to_owned() } else { format!("`{}`", parent[1..].replace('/', ".")) };
            Err(format!("{name} is not {}", if key.is_some() { "an object" } else { "a list" }))
        }
    }
}

impl Settings {
    fn events(&self) -> &'static [Event] {
        if self.hooks { Event::ALL } else { &[] }
    }

    fn list(&self, event: Event) -> String {
        format!("/hooks/{}", event.name(self.agent))
    }

    fn hook(&self, event: Event) -> Value {
        // Where cera is missing or too old, the shell's complaint would be taken for an order to stop.
        let command = format!("{} 2>/dev/null || true", event.command(self.agent));
        let seconds = hook::PATIENCE.as_secs() + 5;
        match self.agent {
            Agent::Cursor => json!({ "command": command, "timeout": seconds }),
            Agent::Gemini => json!({ "hooks": [{ "type": "command", "command": command, "timeout": seconds * 1000 }] }),
            _ => json!({ "hooks": [{ "type": "command", "command": command, "timeout": seconds }] }),
        }
    }

    /// The pointer to our hook: its whole group, unless that holds others too.
    fn find_hook(&self, document: &Document, event: Event) -> Option<String> {
        let (list, command) = (self.list(event), event.command(self.agent));
        let is_ours = |hook: &Value| hook["command"].as_str().is_some_and(|text| text.contains(&command));
        document.value.pointer(&list)?.as_array()?.iter().enumerate().find_map(|(at, item)| {
            let group = item["hooks"].as_array().map_or(std::slice::from_ref(item), Vec::as_slice);
            let within = group.iter().position(is_ours)?;
            Some(if group.len() == 1 { format!("{list}/{at}") } else { format!("{list}/{at}/hooks/{within}") })
        })
    }

    fn server(&self) -> Value {
        match self.agent {
            Agent::Claude => json!({ "type": "stdio", "command": "cera", "args": ["mcp"] }),
            // Cursor does not promise to start a server in the project.
            Agent::Cursor => json!({ "type": "stdio", "command": "cera", "args": ["-C", "${workspaceFolder}", "mcp"] }),
            _ => json!({ "command": "cera", "args": ["mcp"] }),
        }
    }

    fn is_versioned(&self) -> bool {
        self.agent == Agent::Cursor && self.hooks
    }

    fn parse(&self, text: String) -> Result<Document, String> {
        Document::parse(text, self.agent == Agent::Gemini)
    }

    pub(super) fn install(&self, edit: &mut Edit) -> Result<(), String> {
        let is_blank = edit.text.trim().is_empty();
        let mut document = self.parse(if is_blank { format!("{BLANK}{}", edit.text) } else { edit.text.clone() })?;
        let (before, mut wanted) = (document.value.clone(), Vec::new());
        if self.is_versioned() && before.pointer(VERSION).is_none() {
            wanted.push((VERSION.to_owned(), json!(1)));
        }
        let missing = self.events().iter().filter(|event| self.find_hook(&document, **event).is_none());
        wanted.extend(missing.map(|event| (format!("{}/-", self.list(*event)), self.hook(*event))));
        match before.pointer(SERVER) {
            _ if !self.server => {}
            Some(server) => edit.is_customised = *server != self.server(),
            None => wanted.push((SERVER.to_owned(), self.server())),
        }
        for (pointer, value) in wanted {
            let empty = around(&pointer).filter(|part| !is_blank && before.pointer(part).is_some_and(is_empty));
            edit.spared.extend(empty.map(str::to_owned));
            edit.spared
                .extend((before.as_object().is_some_and(|all| all.keys().eq(["version"]))).then(|| VERSION.into()));
            add(&mut document, &pointer, &value)?;
        }
        edit.text = document.text;
        Ok(())
    }

    pub(super) fn uninstall(&self, edit: &mut Edit) -> Result<(), String> {
        if edit.text.trim().is_empty() {
            return Ok(());
        }
        let mut document = self.parse(edit.text.clone())?;
        let take = |document: &mut Document, pointer: &str| {
            document.remove(pointer)?;
            for part in around(pointer).filter(|part| *part != TOP && !edit.spared.contains(*part)) {
                if document.value.pointer(part).is_some_and(is_empty) {
                    document.remove(part)?;
                }
            }
            Ok::<(), String>(())
        };
        match document.value.pointer(SERVER).filter(|_| self.server) {
            Some(server) if *server == self.server() => take(&mut document, SERVER)?,
            other => edit.is_customised = other.is_some(),
        }
        for event in self.events().iter().rev() {
            while let Some(pointer) = self.find_hook(&document, *event) {
                take(&mut document, &pointer)?;
            }
        }
        if document.text == edit.text {
            return Ok(());
        }
        if self.is_versioned() && document.value == json!({ "version": 1 }) && !edit.spared.contains(VERSION) {
            document.remove(VERSION)?;
        }
        let rest = [BLANK, "{}\r\n"].iter().find_map(|blank| document.text.strip_prefix(blank));
        let rest = rest.filter(|rest| rest.trim().is_empty() && !edit.spared.contains(TOP));
        edit.text = rest.unwrap_or(&document.text).to_owned();
        Ok(())
    }
}
