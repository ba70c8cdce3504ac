//! Nested clusterings of a model's topics, and the choice among them (sections 3.2.3 and 3.3 of Vavliakis et al.).

use std::collections::BTreeMap;

use super::betweenness::{self, Edge, components};
use super::settings::Clustering;

/// The leading words of a topic, each with its count there.
pub type Leading = Vec<(u32, u32)>;

/// Two topics that share leading words.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// The two, by their numbers.
    pub topics: Edge,
    /// How many words they share.
    pub shared: u32,
    /// One minus the cosine of their word counts.
    pub distance: f32,
}

/// One way to cluster the topics.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    /// What gives it: the number of edges removed, or the partition distance.
    pub cut: f32,
    /// The number of clusters.
    pub clusters: usize,
    /// The cluster of each topic.
    pub cluster_of: Vec<u32>,
}

/// The folded graph of topics and words.
pub fn links(topics: &[Leading]) -> Vec<Link> {
    let product = |a: u32, b: u32| f64::from(a) * f64::from(b);
    let squares: Vec<f64> = topics.iter().map(|words| words.iter().map(|&(_, n)| product(n, n)).sum()).collect();
    let mut uses: Vec<(u32, u32, u32)> = topics
        .iter()
        .zip(0..)
        .flat_map(|(words, topic)| words.iter().map(move |&(word, n)| (word, topic, n)))
        .collect();
    uses.sort_unstable();
    let mut pairs = BTreeMap::<Edge, (u32, f64)>::new();
    for users in uses.chunk_by(|a, b| a.0 == b.0) {
        for (place, &(_, first, here)) in users.iter().enumerate() {
            for &(_, second, there) in &users[place + 1..] {
                let (shared, dot) = pairs.entry([first, second]).or_default();
                *shared += 1;
                *dot += product(here, there);
            }
        }
    }
    let link = |(topics @ [a, b], (shared, dot)): (Edge, (u32, f64))| Link {
        topics,
        shared,
        distance: (1.0 - dot / (squares[a as usize] * squares[b as usize]).sqrt()) as f32,
    };
    pairs.into_iter().map(link).collect()
}

/// Every clustering that a method passes through, from one cluster a topic to the fewest clusters.
pub fn levels(method: Clustering, topics: usize, links: &[Link]) -> Vec<Level> {
    let mut levels = match method {
        Clustering::Graph => cut_graph(topics, links.to_vec()),
        Clustering::SingleLink => join_nearest(topics, links.to_vec()),
    };
    levels.dedup_by_key(|level| level.clusters);
    levels.sort_by_key(|level| std::cmp::Reverse(level.clusters));
    levels
}

fn cut_graph(topics: usize, mut links: Vec<Link>) -> Vec<Level> {
    let mut levels = vec![Level::new(0.0, topics, &links)];
    loop {
        let edges: Vec<Edge> = links.iter().map(|link| link.topics).collect();
        let mut scores = betweenness::exact(topics, &edges);
        // In the multigraph each shared word is an edge of its own, and takes its part of the paths.
        scores.iter_mut().zip(&links).for_each(|(score, link)| *score /= f64::from(link.shared));
        let [edge] = betweenness::highest(&scores, 1, |edge| -links[edge].distance)[..] else { return levels };
        links.remove(edge);
        levels.push(Level::new(levels.len() as f32, topics, &links));
    }
}

fn join_nearest(topics: usize, mut links: Vec<Link>) -> Vec<Level> {
    links.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    let (mut levels, mut joined) = (vec![Level::new(0.0, topics, &[])], Vec::new());
    for equals in links.chunk_by(|a, b| a.distance == b.distance) {
        let (last, before) = (&levels[levels.len() - 1], joined.len());
        joined.extend(equals.iter().filter(|link| !last.holds(link)));
        if joined.len() > before {
            levels.push(Level::new(equals[0].distance, topics, &joined));
        }
    }
    levels
}

/// The index of the last level before one that joins clusters of under `least` similarity.
pub fn choose(levels: &[Level], least: f32, mut similarity: impl FnMut(usize, usize) -> f32) -> usize {
    let sound = |pair: &&[Level]| pair[1].weakest_join(&pair[0], &mut similarity).is_none_or(|join| join >= least);
    levels.windows(2).take_while(sound).count()
}

impl Level {
    fn new(cut: f32, topics: usize, links: &[Link]) -> Self {
        let (clusters, cluster_of) = components(topics, links.iter().map(|link| link.topics));
        Self { cut, clusters, cluster_of }
    }

    fn holds(&self, link: &Link) -> bool {
        self.cluster_of[link.topics[0] as usize] == self.cluster_of[link.topics[1] as usize]
    }

    /// The topics of a cluster.
    pub fn members(&self, cluster: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.cluster_of.len()).filter(move |&topic| self.cluster_of[topic] as usize == cluster)
    }

    /// The pairs of topics that share a cluster, the lesser first.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let earlier = move |b: usize| self.members(self.cluster_of[b] as usize).take_while(move |&a| a < b);
        (0..self.cluster_of.len()).flat_map(move |b| earlier(b).map(move |a| (a, b)))
    }

    /// The mean similarity of topics that share a cluster, if any do.
    pub fn mean_similarity(&self, mut similarity: impl FnMut(usize, usize) -> f32) -> Option<f32> {
        let all: Vec<f32> = self.pairs().map(|(a, b)| similarity(a, b)).collect();
        (!all.is_empty()).then(|| mean(&all))
    }

    /// The least similarity of two clusters of a `finer` level that this one joins, as the mean over pairs with a
    /// topic from each. A mean within the joined cluster would stay high when two tight but unrelated ones meet.
    pub fn weakest_join(&self, finer: &Self, mut similarity: impl FnMut(usize, usize) -> f32) -> Option<f32> {
        let mut joins = BTreeMap::<Edge, Vec<f32>>::new();
        for (a, b) in self.pairs() {
            let (first, second) = (finer.cluster_of[a], finer.cluster_of[b]);
            if first != second {
                joins.entry([first.min(second), first.max(second)]).or_default().push(similarity(a, b));
            }
        }
        joins.values().map(|across| mean(across)).reduce(f32::min)
    }

    /// Shared words between topics of the same cluster, and between topics of different clusters.
    pub fn cohesion_and_separation(&self, links: &[Link]) -> (u32, u32) {
        let shared = |within| links.iter().filter(|link| self.holds(link) == within).map(|link| link.shared).sum();
        (shared(true), shared(false))
    }
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}
