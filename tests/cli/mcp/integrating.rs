//! The integrator's tools.

use serde_json::json;

use super::Server;
use crate::scenes::{changes, grounded};

#[test]
fn an_integration_needs_no_shell() {
    let repo = grounded();
    let mut server = Server::start(&repo, &["--integrator"]);
    server.fails("integrate_read", &json!({}), "no integration is open");
    server.ok("integrate_promote", &json!({"ids": ["DEC-S02-001"], "as": "table", "reason": "Central"}));
    server.ok("integrate_decline", &json!({"ids": ["S01"], "reason": "Only a guess"}));
    let path = "entries/DEC-table.md";
    assert!(server.ok("integrate_read", &json!({}))["paths"].as_array().unwrap().contains(&json!(path)));
    let text = server.ok("integrate_read", &json!({"path": format!(".cera/integration/{path}")}))["text"].take();
    let text = text.as_str().unwrap().replace("Use a table", "Use one table");
    server.ok("integrate_write", &json!({"path": path, "text": text}));
    server.ok("integrate_write", &json!({"path": "entries/DEC-slip.md", "text": "Oops"}));
    server.fails("integrate_finish", &json!({"reason": "Clearer"}), "DEC-slip");
    server.ok("integrate_write", &json!({"path": "entries/DEC-slip.md", "delete": true}));
    let finished = server.ok("integrate_finish", &json!({"reason": "Clearer"}));
    assert!(finished["text"].as_str().unwrap().contains("Use one table"));
    server.ok("integrate_land", &json!({}));
    assert_eq!(server.ok("show", &json!({"id": "DEC-table"}))["entry"]["title"], "Use one table");
    assert_eq!(changes(&repo), "");
}

#[test]
fn only_the_integrations_own_files_can_be_reached() {
    let repo = grounded();
    repo.write("README.md", "Mine\n");
    let mut server = Server::start(&repo, &["--integrator"]);
    server.ok("integrate_start", &json!({}));
    let absolute = repo.dir.join("README.md").to_string_lossy().into_owned();
    let mut refuses = |path: &str, why| {
        server.fails("integrate_read", &json!({"path": path}), why);
        server.fails("integrate_write", &json!({"path": path, "text": "Changed"}), why);
        server.fails("integrate_write", &json!({"path": path, "delete": true}), why);
    };
    for path in
        ["../../README.md", ".cera/integration/../../README.md", &absolute, ".integration.json", ".github/a.md", ""]
    {
        refuses(path, "within the integration");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&repo.dir, repo.dir.join(".cera/integration/link")).unwrap();
        refuses("link/README.md", "symbolic link");
    }
    server.fails("integrate_write", &json!({"path": "primer.md"}), "either");
    assert_eq!(repo.read("README.md"), "Mine\n");
    server.ok("integrate_abort", &json!({}));
}

#[test]
fn the_prompts_carry_the_protocol() {
    let mut server = Server::start(&crate::harness::Repo::empty(), &["--integrator"]);
    for (name, is_whole) in [("checkpoint", false), ("integrate", true)] {
        let prompt = server.ask("prompts/get", &json!({"name": name}));
        let text = prompt["result"]["messages"][0]["content"]["text"].as_str().unwrap();
        assert!(text.contains("## Assess honestly"));
        assert_eq!(text.contains("## Integrate"), is_whole);
    }
}
