//! The prompts that a user can pick: a request, then the protocol.

use rmcp::model::{GetPromptResult, Prompt, PromptMessage, Role};

use crate::record::protocol;

struct Offer {
    name: &'static str,
    about: &'static str,
    request: &'static str,
    protocol: fn() -> String,
}

const CHECKPOINT: Offer = Offer {
    name: "checkpoint",
    about: "Record this conversation as a session map",
    request: "Write this conversation's session map by the protocol below, and pass it to the `checkpoint` tool. If \
              this conversation has a session already, start from `resume`. Then tell me what you recorded.",
    protocol: protocol::for_working,
};

const INTEGRATE: Offer = Offer {
    name: "integrate",
    about: "Curate the index from the sessions on trunk",
    request: "Act as this project's integrator, by the last section of the protocol below. Stop after \
              `integrate_finish`, and tell me what you promoted, what you declined, and what I need to decide.",
    protocol: protocol::whole,
};

fn offers(is_integrator: bool) -> impl Iterator<Item = Offer> {
    [CHECKPOINT].into_iter().chain(is_integrator.then_some(INTEGRATE))
}

pub fn list(is_integrator: bool) -> Vec<Prompt> {
    offers(is_integrator).map(|offer| Prompt::new(offer.name, Some(offer.about), None)).collect()
}

pub fn get(name: &str, is_integrator: bool) -> Option<GetPromptResult> {
    let offer = offers(is_integrator).find(|offer| offer.name == name)?;
    let message = PromptMessage::new_text(Role::User, format!("{}\n\n{}", offer.request, (offer.protocol)()));
    Some(GetPromptResult::new(vec![message]).with_description(offer.about))
}
