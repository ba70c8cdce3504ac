//! The dataflow against a graph rebuilt from scratch, and communities on graphs whose answer is plain.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use timely::dataflow::operators::{Input, Inspect, Probe};
use timely::dataflow::{InputHandleVec, ProbeHandle};

use super::*;
use crate::checkpoint::Keeper;
use crate::key::{Key, combine};
use crate::periodic::{END, PerPeriod, Period};

/// The keywords of each document of each non-empty period.
type Stream = Vec<(Period, Vec<Vec<Key>>)>;

#[derive(Default)]
struct Output {
    changes: Vec<(Link, Period, isize)>,
    communities: BTreeSet<(Period, Community)>,
}

/// In `lockstep` each period ends before the next is fed. Otherwise differential gets many at once.
fn run(stream: &Stream, settings: &GraphSettings, workers: usize, lockstep: bool) -> Output {
    let output = Arc::new(Mutex::new(Output::default()));
    let (stream, settings, shared) = (stream.clone(), settings.clone(), output.clone());
    timely::execute(timely::Config::process(workers), move |worker| {
        let (mut documents, mut clock, probe) = (InputHandleVec::new(), InputHandleVec::new(), ProbeHandle::new());
        let (changes, found) = (shared.clone(), shared.clone());
        let keeper = Keeper::new(worker, worker.peers(), None);
        worker.dataflow::<Period, _, _>(|scope| {
            let (documents, clock) = (scope.input_from(&mut documents), scope.input_from(&mut clock));
            let graph = documents.clone().keyword_graph(&settings, clock.clone(), &keeper);
            graph.inspect(move |change| changes.lock().unwrap().changes.push(*change));
            let communities = documents.keyword_communities(&settings, clock, &keeper);
            let stamped =
                communities.per_period("Stamp", |period, all| all.into_iter().map(|one| (period, one)).collect());
            stamped
                .inspect(move |one| assert!(found.lock().unwrap().communities.insert(one.clone())))
                .probe_with(&probe);
        });
        for (period, keywords) in &stream {
            documents.advance_to(*period);
            clock.advance_to(*period);
            worker.step_or_park_while(None, || lockstep && probe.less_than(period));
            keywords.iter().skip(worker.index()).step_by(workers).for_each(|keywords| documents.send(keywords.clone()));
            clock.send(keywords.len() as u64);
        }
    })
    .unwrap();
    std::mem::take(&mut output.lock().unwrap())
}

fn from_scratch(documents: &[&Vec<Key>], settings: &GraphSettings) -> BTreeSet<Link> {
    let holding =
        |keys: &[Key]| documents.iter().filter(|held| keys.iter().all(|key| held.contains(key))).count() as u32;
    let node = |keyword: &Key| {
        let count = holding(&[*keyword]);
        let common =
            count > settings.never_too_common && f64::from(count) > settings.greatest_share * documents.len() as f64;
        count >= settings.least_documents && !common
    };
    let nodes: BTreeSet<Key> = documents.iter().copied().flatten().copied().filter(node).collect();
    let doubled = |times: &u32| settings.sparse_documents << times <= documents.len() as u64;
    let doublings = (1..).take_while(doubled).count() as u32;
    let mut links = BTreeSet::new();
    for (&a, &b) in nodes.iter().flat_map(|a| nodes.range(a + 1..).map(move |b| (a, b))) {
        let (together, with_a, with_b) = (holding(&[a, b]), holding(&[a]), holding(&[b]));
        let likely = |given: u32| together as f32 / given as f32 >= settings.least_probability;
        if together >= settings.least_together + doublings && (likely(with_a) || likely(with_b)) {
            links.insert(([a, b], Strength { together, rarer: with_a.min(with_b) }));
        }
    }
    links
}

/// The periods of examination, each with the graph of its window.
fn examinations(stream: &Stream, settings: &GraphSettings) -> Vec<(Period, BTreeSet<Link>)> {
    let periods: Vec<Period> = stream.iter().map(|(period, _)| *period).chain([END]).collect();
    let due = |index: usize| index == 0 || periods[index - 1] / settings.slide != periods[index] / settings.slide;
    let mut graphs = Vec::new();
    for (index, &period) in periods.iter().enumerate().filter(|&(index, _)| due(index)) {
        let newest = if index > 0 && !due(index - 1) { periods[index - 1] } else { period };
        let window = stream.iter().filter(|(other, _)| *other <= period && other + settings.window > newest);
        if newest != END {
            graphs.push((period, from_scratch(&window.flat_map(|(_, all)| all).collect::<Vec<_>>(), settings)));
        }
    }
    graphs
}

fn streams() -> impl Strategy<Value = Stream> {
    let document = btree_set((0..14u64).prop_map(|word| combine(word, 0)), 0..4).prop_map(Vec::from_iter);
    vec((prop_oneof![8 => 1..3u64, 1 => 5..1_000_000u64], vec(document, 1..12)), 0..14).prop_map(|mut stream| {
        (1..stream.len()).for_each(|index| stream[index].0 += stream[index - 1].0);
        stream
    })
}

proptest! {
    #![proptest_config(crate::seeded(60))]

    #[test]
    fn the_incremental_graph_equals_one_rebuilt_from_scratch(
        stream in streams(), slide in 1..4u64, extra in 0..4u64, least_together in 1..4u32, workers in 1..4usize, lockstep: bool,
        sparse_documents in 4..24u64,
    ) {
        let settings = GraphSettings {
            window: slide + extra, slide, least_together, never_too_common: 4, greatest_share: 0.2, cut_factor: 1.0,
            sparse_documents, least_probability: 0.2, ..GraphSettings::default()
        };
        let output = run(&stream, &settings, workers, lockstep);
        let examinations = examinations(&stream, &settings);
        prop_assert!(output.changes.iter().all(|change| examinations.iter().any(|(period, _)| *period == change.1)));

        let (mut before, mut expected) = (BTreeSet::new(), BTreeSet::new());
        for (period, graph) in examinations {
            let mut held = BTreeMap::<Link, isize>::new();
            output.changes.iter().filter(|change| change.1 <= period).for_each(|change| *held.entry(change.0).or_default() += change.2);
            held.retain(|_, copies| *copies != 0);
            prop_assert_eq!(held, graph.iter().map(|&link| (link, 1)).collect::<BTreeMap<_, _>>());

            let mut reached: BTreeSet<Key> = graph.symmetric_difference(&before).flat_map(|link| link.0).collect();
            let mut changed = Vec::new();
            for _ in 0..=graph.len() {
                changed = graph.iter().copied().filter(|link| link.0.iter().any(|end| reached.contains(end))).collect();
                reached.extend(changed.iter().flat_map(|link: &Link| link.0));
            }
            expected.extend(communities(changed, &settings).into_iter().map(|community| (period, community)));
            before = graph;
        }
        prop_assert_eq!(output.communities, expected);
    }
}

#[test]
fn an_edge_needs_one_more_document_for_each_doubling_of_a_dense_window() {
    let settings = GraphSettings { window: 1, sparse_documents: 10, ..GraphSettings::default() };
    let day = |period, documents| {
        let mut keywords = [vec![vec![1, 2]; 3], vec![vec![3, 4]; 4]].concat();
        keywords.resize(documents, vec![5]);
        (period, keywords)
    };
    let mut changes = run(&vec![day(1, 19), day(2, 20), day(3, 40), day(4, 19)], &settings, 2, true).changes;
    changes.sort_by_key(|&(link, period, _)| (period, link));
    let changes: Vec<_> = changes.into_iter().map(|(link, period, change)| (period, link.0[0], change)).collect();
    assert_eq!(changes, [(1, 1, 1), (1, 3, 1), (2, 1, -1), (3, 3, -1), (4, 1, 1), (4, 3, 1)]);
}

fn link(a: Key, b: Key, together: u32) -> Link {
    ([a.min(b), a.max(b)], Strength { together, rarer: 10 })
}

fn clique(keywords: std::ops::Range<Key>) -> impl Iterator<Item = Link> {
    keywords.clone().flat_map(move |a| (a + 1..keywords.end).map(move |b| link(a, b, 5)))
}

fn keywords(links: impl Iterator<Item = Link>, settings: &GraphSettings) -> Vec<Vec<Key>> {
    communities(links.collect(), settings).into_iter().map(|community| community.keywords).collect()
}

#[test]
fn a_weak_bridge_is_removed_and_a_strong_one_duplicated() {
    let bridged =
        |together| keywords(clique(0..6).chain(clique(6..12)).chain([link(5, 6, together)]), &GraphSettings::default());
    assert_eq!(bridged(3), [Vec::from_iter(0..6), Vec::from_iter(6..12)]);
    assert_eq!(bridged(8), [Vec::from_iter(0..7), Vec::from_iter(5..12)]);
}

#[test]
fn of_two_equal_edges_the_less_probable_is_cut() {
    let through_6 = |left, right| {
        keywords(
            clique(0..6).chain(clique(7..13)).chain([link(5, 6, left), link(6, 7, right)]),
            &GraphSettings::default(),
        )
    };
    assert_eq!(through_6(3, 4), [Vec::from_iter(0..6), Vec::from_iter(6..13)]);
    assert_eq!(through_6(4, 3), [Vec::from_iter(0..7), Vec::from_iter(7..13)]);
}

#[test]
fn sampled_scores_find_the_groups_of_a_giant_component() {
    let (groups, size) = (200, 10);
    let mut random = fastrand::Rng::with_seed(1);
    let bridges = (1..groups).flat_map(|group| [(group, 0), (group, 1)]);
    let bridges = bridges.map(|(group, member)| link(group * size + member, random.u64(..group * size), 3));
    let links = (0..groups).flat_map(|group| clique(group * size..(group + 1) * size)).chain(bridges);
    let expected: Vec<_> = (0..groups).map(|group| Vec::from_iter(group * size..(group + 1) * size)).collect();
    assert_eq!(keywords(links, &GraphSettings::default()), expected);
}
