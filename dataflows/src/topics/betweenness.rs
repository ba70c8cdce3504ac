//! Edge betweenness and connected components of an undirected graph, for topics and for keywords.

/// Two node numbers.
pub type Edge = [u32; 2];

/// For each edge, the shortest paths between pairs of nodes that run through it. A pair with several shortest paths
/// gives each an equal share.
pub fn exact(nodes: usize, edges: &[Edge]) -> Vec<f64> {
    from_sources(nodes, edges, &(0..nodes as u32).collect::<Vec<_>>())
}

/// An unbiased estimate of [`exact`] from the paths that begin at `sources` random nodes.
pub fn sampled(nodes: usize, edges: &[Edge], sources: usize, random: &mut fastrand::Rng) -> Vec<f64> {
    let mut order: Vec<u32> = (0..nodes as u32).collect();
    let sources = sources.min(nodes);
    for place in 0..sources {
        order.swap(place, random.u32(place as u32..nodes as u32) as usize);
    }
    from_sources(nodes, edges, &order[..sources])
}

/// The indices of the `count` highest scores, the highest first. Equal scores go by least `weight`, then by index.
pub fn highest(scores: &[f64], count: usize, weight: impl Fn(usize) -> f32) -> Vec<usize> {
    // Single precision hides the rounding that tells equal scores apart.
    let order = |&a: &usize, &b: &usize| {
        (scores[b] as f32).total_cmp(&(scores[a] as f32)).then_with(|| weight(a).total_cmp(&weight(b))).then(a.cmp(&b))
    };
    let mut edges: Vec<usize> = (0..scores.len()).collect();
    if count < edges.len() {
        edges.select_nth_unstable_by(count, order);
        edges.truncate(count);
    }
    edges.sort_unstable_by(order);
    edges
}

/// The number of components, and that of each node's. They are numbered in order of their first node.
pub fn components(nodes: usize, edges: impl IntoIterator<Item = Edge>) -> (usize, Vec<u32>) {
    // Union-find in which a parent always precedes its child.
    let mut parents: Vec<u32> = (0..nodes as u32).collect();
    for edge in edges {
        let [a, b] = edge.map(|mut node| {
            while parents[node as usize] != node {
                parents[node as usize] = parents[parents[node as usize] as usize];
                node = parents[node as usize];
            }
            node
        });
        parents[a.max(b) as usize] = a.min(b);
    }
    let mut count = 0;
    for node in 0..nodes {
        let parent = parents[node] as usize;
        parents[node] = if parent == node { count } else { parents[parent] };
        count += u32::from(parent == node);
    }
    (count as usize, parents)
}

/// An edge in one direction.
#[derive(Clone, Copy, Default)]
struct Step {
    from: u32,
    to: u32,
    edge: u32,
}

/// Brandes's algorithm. The search lists the steps that lie on shortest paths, without a branch that depends on the
/// graph; one pass over that list counts the paths, and one pass back shares them out.
///
/// A path is met from both ends. Each time it credits an edge by how far along it the edge lies, and the two credits
/// add up to one. Equal halves would do for exact scores, but would inflate the edges around a sampled source.
fn from_sources(nodes: usize, edges: &[Edge], sources: &[u32]) -> Vec<f64> {
    let mut starts = vec![0; nodes + 1];
    edges.iter().flatten().for_each(|&node| starts[node as usize] += 1);
    (1..=nodes).for_each(|node| starts[node] += starts[node - 1]);
    let mut steps = vec![Step::default(); 2 * edges.len()];
    for (&[a, b], edge) in edges.iter().zip(0..) {
        for (from, to) in [(a, b), (b, a)] {
            starts[from as usize] -= 1;
            steps[starts[from as usize]] = Step { from, to, edge };
        }
    }

    let mut scores = vec![0.0; edges.len()];
    let (mut depths, mut paths, mut onward) = (vec![0u32; nodes], vec![0.0f64; nodes], vec![0.0f64; nodes]);
    // Each has a spare place, as the search writes an entry before it knows whether to keep it.
    let (mut queue, mut shortest) = (vec![0u32; nodes + 1], vec![Step::default(); edges.len() + 1]);
    for &source in sources {
        depths.fill(u32::MAX);
        (depths[source as usize], queue[0]) = (0, source);
        let (mut visited, mut queued, mut found) = (0, 1, 0);
        while visited < queued {
            let node = queue[visited] as usize;
            let next = depths[node] + 1;
            for &step in &steps[starts[node]..starts[node + 1]] {
                let depth = &mut depths[step.to as usize];
                (queue[queued], shortest[found]) = (step.to, step);
                queued += usize::from(*depth == u32::MAX);
                found += usize::from(*depth >= next);
                *depth = next.min(*depth);
            }
            visited += 1;
        }

        paths.fill(0.0);
        paths[source as usize] = 1.0;
        for step in &shortest[..found] {
            paths[step.to as usize] += paths[step.from as usize];
        }
        // What one path to a node is worth, counting the nodes beyond it.
        for ((worth, paths), &depth) in onward.iter_mut().zip(&paths).zip(&depths) {
            *worth = 1.0 / (paths * f64::from(depth));
        }
        for step in shortest[..found].iter().rev() {
            let worth = onward[step.to as usize];
            scores[step.edge as usize] +=
                paths[step.from as usize] * worth * (f64::from(depths[step.to as usize]) - 0.5);
            onward[step.from as usize] += worth;
        }
    }
    let scale = nodes as f64 / sources.len() as f64;
    scores.iter_mut().for_each(|score| *score *= scale);
    scores
}
