//! The README's tour.

use crate::harness::{CERA, Repo};

#[test]
fn the_tour_goes_as_told() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/tour.sh");
    let tour = Repo::empty().with_env("CERA", CERA).run("sh", &[script], "").ok();
    tour.says("[-50-]{+400+}").says("cera refused this change").says("1 deferred");
}
