//! How each agent calls a hook, and what it takes for an answer.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::Agent;
use crate::record::vocabulary::words;

/// How long a hook may take before it gives up in silence.
pub const PATIENCE: Duration = Duration::from_secs(15);

words! {
    /// When an agent calls: as a conversation starts or has been compacted, and after each response.
    Event { Start = "start", Stop = "stop" }
}

impl Event {
    /// What the agent calls it.
    pub(super) fn name(self, agent: Agent) -> &'static str {
        match (self, agent) {
            (Self::Start, Agent::Cursor) => "sessionStart",
            (Self::Start, _) => "SessionStart",
            (Self::Stop, Agent::Cursor) => "stop",
            (Self::Stop, Agent::Gemini) => "AfterAgent",
            (Self::Stop, _) => "Stop",
        }
    }

    pub(super) fn command(self, agent: Agent) -> String {
        format!("cera hook {agent} {self}")
    }
}

/// One run of a hook.
pub struct Call {
    pub event: Event,
    /// Whose settings name the hook.
    configured: Agent,
    /// Who ran it, since Cursor runs Claude Code's hooks too.
    caller: Agent,
    input: Value,
}

impl Call {
    pub fn new(agent: Agent, event: Event, input: Value) -> Self {
        let caller = if input["cursor_version"].is_string() { Agent::Cursor } else { agent };
        Self { event, configured: agent, caller, input }
    }

    pub fn conversation(&self) -> Option<&str> {
        ["conversation_id", "session_id"].iter().find_map(|key| self.input[key].as_str().filter(|id| !id.is_empty()))
    }

    /// Where the agent says that it is working.
    pub fn folders(&self) -> Vec<PathBuf> {
        let roots = self.input["workspace_roots"].as_array().into_iter().flatten();
        [&self.input["cwd"]].into_iter().chain(roots).filter_map(Value::as_str).map(PathBuf::from).collect()
    }

    /// Whether Cursor is about to run its own copy of this hook as well.
    pub fn is_duplicate(&self, root: &Path) -> bool {
        let own = || std::fs::read_to_string(root.join(".cursor/hooks.json")).unwrap_or_default();
        self.caller != self.configured && own().contains(&self.event.command(self.caller))
    }

    /// Whether the user's own turn ended well, with the agent free to write.
    pub fn may_continue(&self) -> bool {
        self.input["stop_hook_active"] != true
            && self.input["loop_count"].as_u64().unwrap_or(0) == 0
            && self.input["status"].as_str().is_none_or(|status| status == "completed")
            && self.input["permission_mode"] != "plan"
    }

    /// The characters of context that stay under the agent's cap: Codex's is about 2,500 tokens.
    pub fn room(&self) -> usize {
        if self.caller == Agent::Codex { 7000 } else { 9000 }
    }

    /// The output that brings `text` before the model.
    pub fn answer(&self, text: &str) -> Value {
        match (self.event, self.caller) {
            (Event::Start, Agent::Cursor) => json!({ "additional_context": text }),
            (Event::Stop, Agent::Cursor) => json!({ "followup_message": text }),
            // These two have no other way to ask for one more response.
            (Event::Stop, Agent::Codex | Agent::Gemini) => json!({ "decision": "block", "reason": text }),
            (event, agent) => {
                json!({ "hookSpecificOutput": { "hookEventName": event.name(agent), "additionalContext": text } })
            }
        }
    }
}
