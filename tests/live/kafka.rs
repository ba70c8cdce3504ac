//! `--kafka`, against librdkafka's mock cluster, which speaks the real protocol on loopback.

use std::time::Duration;

use rdkafka::ClientConfig;
use rdkafka::mocking::MockCluster;
use rdkafka::producer::{BaseProducer, BaseRecord, Producer};

use crate::support::Scene;

#[test]
fn partitions_merge_by_time_and_a_restart_goes_on_from_the_stored_offsets() {
    let (scene, cluster) = (Scene::new(), MockCluster::new(2).unwrap());
    cluster.create_topic("posts", 3, 1).unwrap();
    let brokers = cluster.bootstrap_servers();
    let producer: BaseProducer = ClientConfig::new().set("bootstrap.servers", &brokers).create().unwrap();
    let watch = format!("watch --kafka {brokers} --kafka-topic posts --state state --period 1h");
    // The demo is set in the future, and only past dates are merged.
    let rows: Vec<_> = scene.rows.iter().map(|row| row.replace("\"2031-", "\"2021-")).collect();
    scene.write("posts.jsonl", &rows);
    producer.send(BaseRecord::<(), _>::to("posts").partition(0).payload("hello, world")).unwrap();
    for part in [0..600, 600..1200, 1200..rows.len()] {
        for number in part.clone() {
            let record = BaseRecord::<(), _>::to("posts").partition(number as i32 % 3).payload(&rows[number]);
            producer.send(record).unwrap();
        }
        producer.flush(Duration::from_secs(30)).unwrap();
        let mut running = scene.start(&watch);
        scene.await_seen(part.end);
        if part.start == 600 {
            running.kill();
        } else {
            let summary = running.stop("TERM");
            assert!(!summary.contains("repeated") && !summary.contains("late"), "{summary}");
        }
    }
    scene.run("watch --state state --period 1h --finish");
    assert!(scene.stored() == scene.expected("--period 1h"));
    assert!(scene.refusal(&format!("{watch} --kafka-option no.such=1")).contains("--kafka-option no.such"));
}
