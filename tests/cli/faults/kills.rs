//! SIGKILL at drawn moments: by turns for the whole process group, and for cera alone while its git lives on.

use std::io::Write;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::{Site, Trial, for_each_job};
use crate::harness::CERA;

/// Where the kills of one job fell. Only one of the whole group leaves a state that holds still to be seen.
#[derive(Debug, Default)]
struct Tally {
    /// Those that fell before the command had ended.
    kills: usize,
    too_late: usize,
    untouched: usize,
    half_done: usize,
    done: usize,
    left_git_locks: usize,
}

/// Whether the command was still running.
fn kill_after(trial: &Trial, site: &Site, delay: Duration, whole_group: bool) -> bool {
    let mut killer = Command::new("sh");
    killer.args(["-c", "read target; kill -s KILL -- $target"]).stdin(Stdio::piped()).stderr(Stdio::null());
    let mut killer = killer.spawn().unwrap();
    let mut cera = trial.job.command(site, &[CERA]).stderr(Stdio::null()).process_group(0).spawn().unwrap();
    std::thread::sleep(delay);
    // Until it is waited for, its ID cannot pass to another process.
    writeln!(killer.stdin.take().unwrap(), "{}{}", if whole_group { "-" } else { "" }, cera.id()).unwrap();
    killer.wait().unwrap();
    cera.wait().unwrap().signal().is_some()
}

fn kill(trial: &Trial, wanted: usize, attempts: usize) -> Tally {
    let seed = std::env::var("CERA_SEED").map_or(7, |seed| seed.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(trial.job.name.bytes().map(u64::from).sum::<u64>() + seed);
    let (mut tally, mut span, untouched) = (Tally::default(), trial.took, trial.start.state());
    while tally.kills < wanted && tally.kills + tally.too_late < attempts {
        let (site, delay, whole_group) = (trial.site(), span.mul_f64(random.f64()), tally.kills % 2 == 0);
        // The span follows the machine's load, so that about one kill in twelve comes too late and the end is reached.
        if !kill_after(trial, &site, delay, whole_group) {
            (tally.too_late, span) = (tally.too_late + 1, span.mul_f64(0.9));
            continue;
        }
        (tally.kills, span) = (tally.kills + 1, span.mul_f64(1.01));
        let when = format!("{}, killed after {delay:?} (whole group: {whole_group})", trial.job.name);
        trial.assert_no_draft_is_lost(&site, &when);
        if whole_group {
            // A real remote's git would not have been in the group.
            let (remote, own): (Vec<_>, _) =
                site.locks().into_iter().partition(|it| it.starts_with(site.top.join("remote.git")));
            remote.iter().try_for_each(std::fs::remove_file).unwrap();
            tally.left_git_locks += usize::from(!own.is_empty());
            site.assert_fsck_is_clean(&when);
            match site.state() {
                state if state == untouched => tally.untouched += 1,
                state if state == trial.once.1 => tally.done += 1,
                _ => tally.half_done += 1,
            }
        }
        trial.assert_finishes(&site, &when);
    }
    tally
}

#[test]
fn each_command_survives_a_few() {
    for_each_job(|trial| _ = kill(trial, 2, 4));
}

#[test]
#[ignore = "needs ten minutes"]
fn each_command_survives_two_hundred() {
    let wanted = std::env::var("CERA_KILLS").map_or(200, |count| count.parse().unwrap());
    for_each_job(|trial| {
        let tally = kill(trial, wanted, wanted * 3);
        writeln!(std::io::stderr(), "{:22} {tally:?}", trial.job.name).unwrap();
        assert_eq!(tally.kills, wanted, "{}", trial.job.name);
        assert!(wanted < 200 || tally.too_late > 0, "the kills never reached the end of {}", trial.job.name);
    });
}
