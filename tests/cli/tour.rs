//! The README's tour.

use crate::harness::{CERA, Repo};

#[test]
fn the_tour_goes_as_told() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/tour.sh");
    let tour = Repo::empty().with_env("CERA", CERA).run("sh", &[script], "").ok();
    let tour = tour.says("[-50-]{+400+}").says("cera refused this change").says("1 deferred");
    let tour = tour.says("### Promoted: `DEC-postgres-queue`").says("Passed: what this request brings to cera-index");
    let tour = tour.says("is now at src/queue_table.py#claim_next").says("Rejected: Kafka");
    tour.says("Failed: what this request brings to main");
}
