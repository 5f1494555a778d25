//! Finds credentials in text that is about to become permanent.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::digest::{hex, sha256};

/// Each pattern has one group: the part that must stay secret.
const PATTERNS: &[(&str, &str)] = &[
    (
        "a private key",
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n|>)*((?:[A-Za-z0-9+/=:,\s>]|\\n|-[A-Za-z0-9])*[A-Za-z0-9+/=])",
    ),
    ("a GitHub token", r"\b(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})"),
    ("a GitLab token", r"\b(glpat-[\w-]{20,})"),
    ("an AWS access key", r"\b((?:AKIA|ASIA)[A-Z0-9]{16})\b"),
    ("a Slack token", r"\b(xox[abeprs]-[A-Za-z0-9-]{10,})"),
    ("a Slack webhook", r"hooks\.slack\.com/services/([A-Za-z0-9/]{20,})"),
    ("a Google API key", r"\b(AIza[\w-]{35})"),
    ("a Stripe key", r"\b([sr]k_live_[A-Za-z0-9]{16,})"),
    ("an API key", r"\b(sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{32,}))"),
    ("an access token", r"\b((?:npm|hf)_[A-Za-z0-9]{34,}|pypi-AgE[\w-]{40,})"),
    ("a signed token", r"\b(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,})"),
    ("a password in a URL", r#"://[^\s/:@"'`]*:([^\s/@"'`]+)@[\w\[]"#),
    (
        "a credential",
        r#"(?i:(?:secret|password|passwd|api[_-]?key|access[_-]?key|token)\\?["']?\s*[:=]\s*\\?["']?|bearer\s+)([\w+/=-]{20,})"#,
    ),
];

static REGEX: LazyLock<Regex> = LazyLock::new(|| {
    let all: Vec<&str> = PATTERNS.iter().map(|(_, pattern)| *pattern).collect();
    RegexBuilder::new(&all.join("|")).unicode(false).build().expect("the patterns are constants")
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    pub what: &'static str,
    pub line: usize,
    pub span: Range<usize>,
    /// Names this value in `allow-secrets` without giving it away.
    pub id: String,
}

/// The likely secrets in `text` whose IDs are not in `allowed`.
pub fn scan(text: &str, allowed: &[String]) -> Vec<Secret> {
    let (mut line, mut counted) = (1, 0);
    let mut found = Vec::new();
    for captures in REGEX.captures_iter(text.as_bytes()) {
        let Some((group, value)) = captures.iter().skip(1).enumerate().find_map(|(n, m)| Some((n, m?))) else {
            continue;
        };
        let (what, secret) = (PATTERNS[group].0, &text[value.range()]);
        // Taken from letters and digits alone, in one case, so that it survives escaping, rewrapping and the
        // folding of a source's name.
        let bare: String = secret.replace("\\n", "").chars().filter(char::is_ascii_alphanumeric).collect();
        let id = hex(&sha256(bare.to_ascii_lowercase().as_bytes())[..4]);
        if is_placeholder(what, secret) || allowed.contains(&id) {
            continue;
        }
        line += text[counted..value.start()].matches('\n').count();
        counted = value.start();
        found.push(Secret { what, line, span: value.range(), id });
    }
    found
}

fn is_placeholder(what: &str, value: &str) -> bool {
    match what {
        "a password in a URL" => value.starts_with(['$', '<', '{', '[', '*']) || value.chars().all(|c| c == '.'),
        // A long name in code or prose has no digits; a generated value nearly always has.
        "a credential" => {
            !value.contains(|c: char| c.is_ascii_digit())
                || !value.contains(char::is_alphabetic)
                || value.starts_with("0x")
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_sort() {
        let run = "a1B2c3D4e5".repeat(4);
        let key = format!("-----BEGIN RSA {0} KEY-----\nMII{run}\n-----END RSA {0} KEY-----", "PRIVATE");
        for (text, what) in [
            (format!("ghp_{run}"), "a GitHub token"),
            (key, "a private key"),
            (format!("postgres://app:{}@db/x", "hunter2"), "a password in a URL"),
            (format!("API_KEY = \"{run}\""), "a credential"),
            (format!("sk-ant-{run}"), "an API key"),
        ] {
            let found = scan(&format!("first line\nsee {text} here"), &[]);
            assert_eq!(found.iter().map(|s| s.what).collect::<Vec<_>>(), [what], "{text}");
            assert!(scan(&text, &[found[0].id.clone()]).is_empty(), "{text}");
        }
    }

    #[test]
    fn leaves_ordinary_text_alone() {
        for text in [
            "https://example.com:8080/a@b",
            "postgres://app:${PASSWORD}@db/x",
            "let token = read_the_token_from_somewhere();",
            "the risk-assessment-for-the-next-quarter-is-due",
            "https://user:[redacted]@example.com",
        ] {
            assert!(scan(text, &[]).is_empty(), "{text}");
        }
    }
}
