//! Arguments that several commands take.

use crate::error::Result;
use crate::record::vocabulary::Kind;
use crate::store::Snapshot;

use super::context::Context;

#[derive(clap::Args)]
pub struct At {
    /// Read the record as it was at this commit
    #[arg(long = "at", value_name = "REV")]
    pub revision: Option<String>,
}

impl At {
    pub fn view(&self, context: &Context) -> Result<Snapshot> {
        context.project()?.view(self.revision.as_deref())
    }
}

#[derive(clap::Args)]
pub struct Secrets {
    /// Let through text that only looks like a secret, by the ID in the refusal
    #[arg(long = "allow-secret", value_name = "ID")]
    pub allowed: Vec<String>,
}

/// A kind by its prefix or its name: `DEC`, `decision` or `decisions`.
pub fn kind(text: &str) -> std::result::Result<Kind, String> {
    Kind::from_noun(text).or_else(|| Kind::from_noun(text.strip_suffix('s')?)).map_or_else(|| text.parse(), Ok)
}
