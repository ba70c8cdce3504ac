use std::collections::BTreeSet;

use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;

use crate::topics::Clustering;
use crate::topics::betweenness::{self, Edge};
use crate::topics::clustering::{Leading, Level, choose, levels, links};

const NODES: u32 = 9;

fn graphs() -> impl Strategy<Value = Vec<Edge>> {
    let edge = (0..NODES, 0..NODES).prop_filter_map("a loop", |(a, b)| (a != b).then_some([a.min(b), a.max(b)]));
    btree_set(edge, 0..18).prop_map(Vec::from_iter)
}

fn models() -> impl Strategy<Value = Vec<Leading>> {
    vec(btree_map(0..20u32, 1..6u32, 1..5).prop_map(Vec::from_iter), 1..9)
}

/// Lists every shortest path of every pair.
fn by_listing_paths(edges: &[Edge]) -> Vec<f64> {
    let mut scores = vec![0.0; edges.len()];
    for (from, to) in (0..NODES).flat_map(|to| (0..to).map(move |from| (from, to))) {
        let mut paths = vec![(from, Vec::new())];
        while !paths.is_empty() && paths.iter().all(|(end, _)| *end != to) {
            let mut longer = Vec::new();
            for (end, taken) in &paths {
                for (index, &[a, b]) in
                    edges.iter().enumerate().filter(|(index, edge)| edge.contains(end) && !taken.contains(index))
                {
                    longer.push((a + b - end, [&taken[..], &[index]].concat()));
                }
            }
            paths = longer;
            paths.retain(|(_, taken)| taken.len() < NODES as usize);
        }
        paths.retain(|(end, _)| *end == to);
        paths.iter().flat_map(|(_, taken)| taken).for_each(|&edge| scores[edge] += 1.0 / paths.len() as f64);
    }
    scores
}

fn cosine_distance(a: &Leading, b: &Leading) -> f32 {
    let dot = |a: &Leading, b: &Leading| -> f64 {
        a.iter().flat_map(|x| b.iter().filter(|y| x.0 == y.0).map(|y| f64::from(x.1 * y.1))).sum()
    };
    (1.0 - dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()) as f32
}

fn partition(level: &Level) -> BTreeSet<BTreeSet<usize>> {
    (0..level.clusters).map(|cluster| level.members(cluster).collect()).collect()
}

/// Merges any two clusters with members within `distance`, until none are left.
fn by_merging(topics: &[Leading], distance: f32) -> BTreeSet<BTreeSet<usize>> {
    let mut clusters: Vec<BTreeSet<usize>> = Vec::new();
    for topic in 0..topics.len() {
        let near = |cluster: &BTreeSet<usize>| {
            cluster.iter().any(|&other| cosine_distance(&topics[topic], &topics[other]) <= distance)
        };
        let (joined, apart): (Vec<_>, Vec<_>) = clusters.into_iter().partition(near);
        clusters = apart;
        clusters.push(joined.into_iter().flatten().chain([topic]).collect());
    }
    clusters.into_iter().collect()
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn betweenness_agrees_with_a_list_of_all_shortest_paths(edges in graphs()) {
        for (score, expected) in betweenness::exact(NODES as usize, &edges).into_iter().zip(by_listing_paths(&edges)) {
            prop_assert!((score - expected).abs() < 1e-9, "{score} is not {expected}");
        }
    }

    #[test]
    fn sampled_betweenness_is_right_on_average(edges in graphs()) {
        let mut random = fastrand::Rng::with_seed(1);
        let draws: Vec<_> = (0..400).map(|_| betweenness::sampled(NODES as usize, &edges, 4, &mut random)).collect();
        for (edge, exact) in betweenness::exact(NODES as usize, &edges).into_iter().enumerate() {
            let mean = draws.iter().map(|scores| scores[edge]).sum::<f64>() / draws.len() as f64;
            prop_assert!((mean / exact - 1.0).abs() < 0.2, "{mean} is far from {exact}");
        }
    }

    #[test]
    fn single_link_agrees_with_merging_by_hand(topics in models()) {
        let levels = levels(Clustering::SingleLink, topics.len(), &links(&topics));
        for distance in topics.iter().flat_map(|a| topics.iter().map(|b| cosine_distance(a, b))).filter(|&distance| distance < 1.0) {
            let level = levels.iter().rfind(|level| level.cut <= distance).unwrap();
            prop_assert_eq!(partition(level), by_merging(&topics, distance));
        }
    }

    #[test]
    fn graph_clustering_splits_one_cluster_at_a_time(topics in models()) {
        let links = links(&topics);
        let levels = levels(Clustering::Graph, topics.len(), &links);
        prop_assert_eq!(levels[0].clusters, topics.len());
        prop_assert_eq!(partition(levels.last().unwrap()), by_merging(&topics, 0.9999));
        for pair in levels.windows(2) {
            prop_assert_eq!(partition(&pair[1]).difference(&partition(&pair[0])).count(), 1);
        }
        for level in &levels {
            let mut shared = [0, 0];
            for (a, b) in (0..topics.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
                let words = topics[a].iter().filter(|x| topics[b].iter().any(|y| x.0 == y.0)).count();
                shared[usize::from(level.cluster_of[a] != level.cluster_of[b])] += words as u32;
            }
            prop_assert_eq!(level.cohesion_and_separation(&links), shared.into());
        }
    }
}

#[test]
fn both_methods_stop_merging_where_similarity_falls() {
    let words: [&[u32]; 4] = [&[1, 2, 3], &[1, 2, 4], &[4, 5, 6], &[5, 6, 7]];
    let topics: Vec<Leading> = words.iter().map(|words| words.iter().map(|&word| (word, 1)).collect()).collect();
    for method in [Clustering::Graph, Clustering::SingleLink] {
        let levels = levels(method, 4, &links(&topics));
        let chosen = |least| &levels[choose(&levels, least, |a, b| if a / 2 == b / 2 { 0.9 } else { 0.1 })].cluster_of;
        assert_eq!([chosen(0.95), chosen(0.2), chosen(0.05)], [&[0, 1, 2, 3], &[0, 0, 1, 1], &[0, 0, 0, 0]]);
    }
}
