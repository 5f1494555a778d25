//! What the rules have to say about a store, a change or a draft.

use std::borrow::Cow;

use super::explain::Explanation;
use super::session::Version;
use crate::record::Problem;
use crate::record::entry::Target;
use crate::record::id::EntryId;
use crate::record::seal::Form;
use crate::record::secrets::Secret;
use crate::record::vocabulary::words;

words! {
    /// In the order in which findings are reported.
    Rule {
        Immutable = "immutable",
        Unsealed = "unsealed",
        Malformed = "malformed",
        Secret = "secret",
        DuplicateId = "duplicate-id",
        UnknownPremise = "unknown-premise",
        UncommittedPremise = "uncommitted-premise",
        RetiredPremise = "retired-premise",
        OriginMissing = "origin-missing",
        UnloggedChange = "unlogged-change",
        AttributionChanged = "attribution-changed",
        MapRequired = "map-required",
        EntryDropped = "entry-dropped",
        LinkDropped = "link-dropped",
        PinMoved = "pin-moved",
        Diverged = "diverged",
        CascadeDue = "cascade-due",
        CascadeDeferred = "cascade-deferred",
        PremiseChanged = "premise-changed",
        BinaryPremise = "binary-premise",
        Cycle = "cycle",
        Ungrounded = "ungrounded",
    }
}

words! {
    /// Only an error refuses a change.
    Severity { Error = "error", Warning = "warning" }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub entry: Option<EntryId>,
    /// As the entry declared it.
    pub premise: Option<Target>,
    pub path: Option<String>,
    pub line: Option<usize>,
    pub message: String,
    pub hint: String,
    /// The premise's current form, which tells one change to it from the next.
    pub form: Form,
    pub explanation: Option<Box<Explanation>>,
    /// Whether it is answered in the open integration, and not on a code branch.
    pub is_in_integration: bool,
}

/// What makes two findings, in two states of a store, the same finding.
#[derive(PartialEq, Eq, Hash)]
pub struct Identity(Rule, Option<EntryId>, Option<Target>, Form, Option<(Option<String>, String)>);

impl Finding {
    pub fn new(rule: Rule, message: impl Into<String>, hint: impl Into<String>) -> Self {
        let advisory = matches!(
            rule,
            Rule::CascadeDeferred | Rule::PremiseChanged | Rule::BinaryPremise | Rule::Cycle | Rule::Ungrounded
        );
        Self {
            rule,
            severity: if advisory { Severity::Warning } else { Severity::Error },
            entry: None,
            premise: None,
            path: None,
            line: None,
            message: message.into(),
            hint: hint.into(),
            form: Form::new(),
            explanation: None,
            is_in_integration: false,
        }
    }

    pub fn malformed(path: &str, problem: &Problem) -> Self {
        Self::new(Rule::Malformed, &problem.message, &problem.hint).at(path, problem.line)
    }

    pub fn secret(path: &str, secret: &Secret, hint: impl Into<String>) -> Self {
        Self::new(Rule::Secret, format!("this looks like {} (ID {})", secret.what, secret.id), hint)
            .at(path, secret.line)
    }

    /// A secret that can still be kept out of the record.
    pub fn unsealed_secret(path: &str, secret: &Secret) -> Self {
        Self::secret(path, secret, format!("take it out. If it is no secret, pass `--allow-secret {}`", secret.id))
    }

    pub fn at(self, path: &str, line: usize) -> Self {
        Self { path: Some(path.to_owned()), line: Some(line), ..self }
    }

    pub fn about(self, entry: &EntryId) -> Self {
        Self { entry: Some(entry.clone()), ..self }
    }

    /// Names the claim, and points at this version of it.
    pub fn on(self, entry: &EntryId, version: &Version) -> Self {
        self.about(entry).at(&version.record.path, version.entry.line)
    }

    pub fn naming(self, premise: &Target) -> Self {
        Self { premise: Some(premise.clone()), ..self }
    }

    /// Has it answered in the open integration, by that one's commands.
    pub fn move_to_integration(&mut self) {
        self.hint = self.hint.replace("cera assess ", "cera integrate assess ");
        self.is_in_integration = true;
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether it says that cited text has changed.
    pub fn is_about_an_edit(&self) -> bool {
        self.rule == Rule::CascadeDue && self.premise.as_ref().is_some_and(|premise| premise.file().is_some())
    }

    pub fn identity(&self) -> Identity {
        // A finding about a file has only its place and its words to go by.
        let of_file = self.entry.is_none().then(|| (self.path.clone(), self.message.clone()));
        Identity(self.rule, self.entry.clone(), self.premise.clone(), self.form.clone(), of_file)
    }
}

/// Puts errors first, and keeps one of each finding.
pub fn tidy(findings: &mut Vec<Finding>) {
    let due = |finding: &Finding| finding.explanation.is_some().then(|| finding.premise.clone());
    findings.sort_by_cached_key(|f| {
        (
            f.severity,
            f.explanation.is_some(),
            due(f),
            f.entry.clone().filter(|_| f.explanation.is_some()),
            f.path.clone(),
            f.line,
            f.rule,
        )
    });
    let mut seen = std::collections::HashSet::new();
    findings.retain(|finding| {
        seen.insert((finding.identity(), finding.line, finding.explanation.is_none().then(|| finding.message.clone())))
    });
}

/// A word that a POSIX shell reads back as `text`.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    let plain = text.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_./#:".contains(&b));
    if plain && text.starts_with(|c: char| c != '#') {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''")).into()
    }
}

/// "a", "a and b", or "a, b and c".
pub fn listed<T: ToString>(items: &[T]) -> String {
    let words: Vec<String> = items.iter().map(ToString::to_string).collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// "1 entry", or "2 entries".
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
