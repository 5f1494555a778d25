//! `cera prime`.

use super::context::{Context, Outcome};
use super::values::At;
use crate::error::Result;
use crate::recall::prime::{self, Request};
use crate::render::Tone;
use crate::{api, render};

#[derive(clap::Args)]
pub struct Args {
    /// Start from the entries that match these words
    #[arg(long, value_name = "WORDS")]
    topic: Option<String>,
    /// Start from the entries that cite or affect this file, folder or PATH:LINE; may be repeated
    #[arg(long)]
    path: Vec<String>,
    /// Print at most N characters
    #[arg(long, value_name = "N", default_value_t = prime::USUAL_CHARS)]
    max_chars: usize,
    #[command(flatten)]
    at: At,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let request = Request { topic: self.topic, paths: self.path, max_chars: self.max_chars };
        let pack = prime::prime(&self.at.view(context)?, &request)?;
        context.answer(
            true,
            || api::reading::prime(&pack),
            |page| _ = page.block("", Tone::Plain, &render::prime::text(&pack)),
        )
    }
}
