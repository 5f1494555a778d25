//! The same trials for the forms of `cera serve`. After any of them, a reader who starts it again can finish the work.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::Site;
use super::races::at_once;
use super::writes::Mounted;
use crate::harness::{CERA, Repo, draft};
use crate::scenes::{ground, overturn};
use crate::serve::client::{Reply, Served};
use crate::serve::{HOLDS, refused, serve};

/// A form, with a project in which it has work to do.
struct Errand {
    name: &'static str,
    prepare: fn(&Repo),
    page: &'static str,
    form: &'static str,
    typed: &'static [(&'static str, &'static str)],
}

const REWORD: &[(&str, &str)] = &[("answer", "reword"), ("note", "A table copes"), ("title", "Use one table")];
const PROMOTE: &[(&str, &str)] = &[("do", "promote"), ("reason", "A table copes"), ("pick", "DEC-S02-001")];

static ERRANDS: &[Errand] = &[
    Errand { name: "answer", prepare: overturn, page: "review.html", form: "DEC-S02", typed: HOLDS },
    Errand { name: "reword", prepare: overturn, page: "review.html", form: "DEC-S02", typed: REWORD },
    Errand {
        name: "commit",
        prepare: answered,
        page: "review.html",
        form: "commit",
        typed: &[("message", "A table copes")],
    },
    Errand { name: "take in", prepare: drafted, page: "review.html?item=all", form: "draft", typed: &[] },
    Errand { name: "promote", prepare: |_| (), page: "inbox.html", form: "S02", typed: PROMOTE },
    Errand { name: "land", prepare: decided, page: "inbox.html", form: "land", typed: &[("do", "land")] },
];

/// The note answers for an edit that is not staged.
fn answered(repo: &Repo) {
    repo.write("limit.txt", "three\n");
    repo.git(&["add", "limit.txt"]).ok();
    repo.record("S03", "### DEC-1: Retry\n- Derives from: `limit.txt`", &["--with-staged"]).ok();
    repo.write("limit.txt", "four\n");
    repo.cera(&["assess", "DEC-S03-001", "--impact", "none", "--note", "Near enough"]).ok();
}

fn drafted(repo: &Repo) {
    repo.write(".cera/drafts/a.md", draft("S03", "### ASM-1: Load is high\n- Supersedes: ASM-S01-001"));
}

fn decided(repo: &Repo) {
    repo.cera(&["integrate", "promote", "DEC-S02-001", "--reason", "Central"]).ok();
}

/// An errand, and what comes of it when nothing goes wrong.
struct Trial {
    errand: &'static Errand,
    start: Site,
    done: Vec<String>,
    took: Duration,
}

impl Trial {
    fn new(errand: &'static Errand) -> Self {
        let (start, site) = (Site::empty(), Site::empty());
        start.repo.cera(&["init"]).ok();
        (errand.prepare)(&ground(start.repo.clone()));
        site.fill_from(&start);
        let served = serve(&site.repo, &[]);
        let (page, began) = (served.get(errand.page), Instant::now());
        assert_eq!(served.try_post(&page, errand.form, errand.typed).unwrap().status, 303, "{}", errand.name);
        let (took, done) = (began.elapsed(), site.state());
        assert_ne!(done, start.state(), "{} writes nothing", errand.name);
        Self { errand, start, done, took }
    }

    fn site(&self) -> Site {
        let site = Site::empty();
        site.fill_from(&self.start);
        site
    }

    /// Sends the form again if its page still has it, and deletes git's lock files if a page says to.
    fn assert_finishes(&self, site: &Site, served: &Served, when: &str) {
        let Errand { name, page, form, typed, .. } = self.errand;
        let attempt = || match served.get(page) {
            page if page.body.contains(&format!("data-form=\"{form}")) => served.post(&page, form, typed),
            page => page,
        };
        let mut last = attempt();
        if last.body.contains("delete those files") {
            let named = site.locks().into_iter().filter(|lock| last.body.contains(lock.to_str().unwrap()));
            named.for_each(|lock| _ = std::fs::remove_file(lock));
            last = attempt();
        }
        assert_eq!(last.status, 200, "{name}, {when}: {}", last.body);
        site.assert_fsck_is_clean(when);
        assert_eq!(site.state(), self.done, "{name}, {when}");
    }

    /// Says whether the kill fell before the answer came.
    fn kill_after(&self, delay: Duration, whole_group: bool) -> bool {
        let site = self.site();
        let mut command = site.repo.command(CERA);
        command.arg("serve").process_group(0);
        let served = Served::start(command).unwrap();
        let page = served.get(self.errand.page);
        let mut killer = Command::new("sh");
        let mut killer =
            killer.args(["-c", "read target; kill -s KILL -- $target"]).stdin(Stdio::piped()).spawn().unwrap();
        let reply = std::thread::scope(|scope| {
            let sent = scope.spawn(|| served.try_post(&page, self.errand.form, self.errand.typed));
            std::thread::sleep(delay);
            // Until it is waited for, its ID cannot pass to another process.
            let target = format!("{}{}", if whole_group { "-" } else { "" }, served.process.id());
            writeln!(killer.stdin.take().unwrap(), "{target}").unwrap();
            killer.wait().unwrap();
            sent.join().unwrap()
        });
        drop(served);
        let when = format!("killed after {delay:?} (whole group: {whole_group})");
        if reply.is_ok() {
            assert_eq!(site.state(), self.done, "{}, {when}", self.errand.name);
        }
        self.assert_finishes(&site, &serve(&site.repo, &[]), &when);
        reply.is_err()
    }

    fn kill(&self, times: usize) -> usize {
        let mut random = fastrand::Rng::with_seed(7);
        (0..times).filter(|at| self.kill_after(self.took.mul_f64(random.f64()), at % 2 == 0)).count()
    }

    /// Says whether the form was refused. If so, what was typed has come back.
    fn is_refused(&self, site: &Site, reply: &Reply) -> bool {
        if reply.status == 303 {
            assert_eq!(site.state(), self.done, "{}", self.errand.name);
        } else {
            assert!(reply.body.contains("role=\"alert\""), "{reply:?}");
            assert!(
                ["take in", "land"].contains(&self.errand.name) || reply.body.contains("A table copes"),
                "{reply:?}"
            );
        }
        reply.status != 303
    }
}

#[test]
fn each_form_survives_a_few_kills_and_files_that_cannot_grow() {
    for trial in ERRANDS.iter().map(Trial::new) {
        trial.kill(2);
        let (site, Errand { page, form, typed, .. }) = (trial.site(), trial.errand);
        let (mut limited, served) = (site.repo.command("sh"), serve(&site.repo, &[]));
        limited.args(["-c", "trap '' XFSZ; ulimit -c 0; ulimit -f 0; exec \"$0\" serve", CERA]);
        let reply = Served::start(limited).unwrap().try_post(&served.get(page), form, typed).unwrap();
        assert!(trial.is_refused(&site, &reply), "{}", trial.errand.name);
        trial.assert_finishes(&site, &served, "with no file allowed to grow");
    }
}

#[test]
#[ignore = "needs a few minutes"]
fn each_form_survives_a_hundred_kills() {
    let times = std::env::var("CERA_KILLS").map_or(100, |count| count.parse().unwrap());
    for trial in ERRANDS.iter().map(Trial::new) {
        let kills = trial.kill(times);
        writeln!(std::io::stderr(), "serve {:16} {kills} of {times} kills fell before its answer", trial.errand.name)
            .unwrap();
        assert!(kills > 0);
    }
}

#[test]
#[ignore = "needs the right to mount"]
fn each_form_survives_a_disk_that_fills_at_any_point() {
    if Mounted::on(&Site::empty().top).is_none() {
        return writeln!(std::io::stderr(), "a tmpfs cannot be mounted here, so no disk is filled").unwrap();
    }
    for trial in ERRANDS.iter().map(Trial::new) {
        let fails_with = |pages: &u64| {
            let site = Site::empty();
            let mounted = Mounted::on(&site.top).unwrap();
            site.fill_from(&trial.start);
            let served = serve(&site.repo, &[]);
            let page = served.get(trial.errand.page);
            let filler = mounted.leave_free(*pages);
            let reply = served.try_post(&page, trial.errand.form, trial.errand.typed).unwrap();
            std::fs::remove_file(filler).unwrap();
            let is_refused = trial.is_refused(&site, &reply);
            trial.assert_finishes(&site, &served, &format!("with {pages} pages free"));
            is_refused
        };
        let failures = (0..500).take_while(fails_with).count();
        writeln!(std::io::stderr(), "serve {:16} ran out of room at {failures} points", trial.errand.name).unwrap();
        assert!((1..500).contains(&failures));
    }
}

#[test]
fn of_the_tabs_and_servers_that_answer_one_link_one_is_heard() {
    let repo = refused();
    let servers = [serve(&repo, &[]), serve(&repo, &[])];
    let page = servers[0].get("review.html");
    let statuses = at_once(8, |at| {
        let typed = [("answer", "replace"), ("note", "Outgrown"), ("title", &format!("Use queue {at}"))];
        servers[at % 2].try_post(&page, "DEC", &typed).unwrap().status
    });
    assert_eq!([303, 409].map(|status| statuses.iter().filter(|it| **it == status).count()), [1, 7]);
    assert_eq!(repo.json(&["show", "DEC-S02-001"])["successors"].as_array().unwrap().len(), 1);
    repo.cera(&["check", "--strict"]).ok();
}

#[test]
fn answers_and_checkpoints_at_once_all_land() {
    let repo = Repo::new();
    repo.record("S01", "### ASM-1: Load is low", &[]).ok();
    let body: String =
        (1..=4).map(|at| format!("### DEC-{at}: Choice {at}\n- Derives from: ASM-S01-001\n\n")).collect();
    repo.record("S02", &body, &[]).ok();
    overturn(&repo);
    let served = serve(&repo, &[]);
    let pages: Vec<Reply> = (1..=4).map(|at| served.get(&format!("review.html?item=DEC-S02-00{at}"))).collect();
    at_once(8, |at| match pages.get(at) {
        Some(page) => assert_eq!(served.post(page, "DEC", HOLDS).status, 200),
        None => _ = repo.record(&format!("S1{at}"), "### OQ-1: What next?", &[]).ok(),
    });
    assert_eq!(served.post(&served.get("review.html"), "commit", &[]).status, 200);
    assert_eq!(repo.git(&["ls-tree", "-r", "HEAD", ".cera/sessions", ".cera/cascades"]).stdout.lines().count(), 11);
    repo.cera(&["check", "--strict"]).ok();
}
