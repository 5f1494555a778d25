//! The answer of `cera distill`.

use serde_json::{Value, json};

use super::{findings, joined};
use crate::convert::distill::{Distilled, Outcome};

pub fn distilled(done: &[Distilled]) -> Value {
    let one = |Distilled { conversation, outcome }: &Distilled| {
        let known = json!({ "title": conversation.title, "date": conversation.date(), "source": conversation.source, "prompts": [], "draft": null, "findings": [] });
        joined(
            known,
            match outcome {
                Outcome::Prompts(messages) => json!({ "prompts": messages }),
                Outcome::Draft(path) => json!({ "draft": path.to_string_lossy() }),
                Outcome::NothingToRecord => json!({}),
                Outcome::Failed(_, problems) => json!({ "findings": findings(problems) }),
            },
        )
    };
    json!({ "conversations": done.iter().map(one).collect::<Value>() })
}
