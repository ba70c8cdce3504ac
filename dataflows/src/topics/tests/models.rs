use std::collections::BTreeSet;
use std::sync::Arc;

use crate::analysis::{Analysed, Entity, Kind, Marks, Word};
use crate::key::{Key, key_of};
use crate::topics::{ExpertTopic, TopicModels, TopicSettings};

const ECONOMY: &str = "economy taxes budget deficit inflation wages jobs spending";
const TICKET: &str = "picks running mate senator ticket convention nominee choice";
const STORM: &str = "storm flood rain wind coast evacuation damage shelter";
const MATCH: &str = "goal striker league referee penalty stadium coach keeper";

/// `count` documents for each theme, of five of its words, about Obama or about nobody.
fn documents(themes: &[(&str, bool)], count: usize, seed: u64) -> Vec<Arc<Analysed>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut sample = Vec::new();
    for &(theme, about_obama) in themes.iter().cycle().take(count * themes.len()) {
        let mut words: Vec<&str> = theme.split(' ').collect();
        random.shuffle(&mut words);
        let mut analysed = Analysed { identity: random.u64(..), ..Analysed::default() };
        if about_obama {
            let obama = Entity { key: 1, kind: Kind::Person, name: "Obama".into(), place: None };
            analysed.analysis.entities.push(obama);
        }
        for word in about_obama.then_some(&"Obama").into_iter().chain(&words[..5]) {
            let (start, len) = (analysed.document.text.len() as u32, word.len() as u8);
            let entity = if *word == "Obama" { 0 } else { Word::NO_ENTITY };
            analysed.analysis.words.push(Word { stem: key_of(word), start, len, marks: Marks::empty(), entity });
            analysed.document.text.push_str(word);
        }
        sample.push(Arc::new(analysed));
    }
    sample.sort_by_key(|analysed| analysed.identity);
    sample
}

fn rebuild(previous: &TopicModels, themes: &[(&str, bool)], seed: u64) -> TopicModels {
    let sample = documents(themes, 100, seed);
    previous.rebuild(&sample, sample.len() as u64, &TopicSettings::default())
}

/// The keys that fresh documents on a theme get.
fn keys(models: &TopicModels, theme: (&str, bool)) -> BTreeSet<Key> {
    documents(&[theme], 50, 99).iter().map(|analysed| models.label(&analysed.analysis).unwrap().key).collect()
}

#[test]
fn each_theme_becomes_one_topic_of_the_right_model() {
    let themes = [(ECONOMY, true), (TICKET, true), (STORM, false), (MATCH, false)];
    for seed in 0..100 {
        let models = rebuild(&TopicModels::default(), &themes, seed);
        for theme @ (words, about_obama) in themes {
            assert_eq!(keys(&models, theme).len(), 1, "seed {seed}: {words}");
            let document = &documents(&[theme], 1, 0)[0];
            let topic = models.label(&document.analysis).unwrap();
            assert_eq!(topic.entity.is_some(), about_obama);
            assert_eq!(topic.share, 0.5);
            assert_eq!(BTreeSet::from_iter(topic.words.iter().map(|word| word.as_str())), words.split(' ').collect());
        }
    }
}

#[test]
fn a_lasting_topic_keeps_its_key_and_a_new_one_gets_its_own() {
    for seed in 0..100 {
        let first = rebuild(&TopicModels::default(), &[(ECONOMY, true), (STORM, true)], seed);
        let second = rebuild(&first, &[(ECONOMY, true), (TICKET, true)], seed + 100);
        assert_eq!(keys(&first, (ECONOMY, true)), keys(&second, (ECONOMY, true)), "seed {seed}");
        let old = &keys(&first, (ECONOMY, true)) | &keys(&first, (STORM, true));
        assert!(keys(&second, (TICKET, true)).is_disjoint(&old), "seed {seed}");
    }
}

#[test]
fn a_small_sample_changes_nothing_and_models_survive_saving() {
    let models = rebuild(&TopicModels::default(), &[(ECONOMY, true), (STORM, false)], 1);
    assert_eq!(models.rebuild(&documents(&[(MATCH, false)], 5, 2), 5, &TopicSettings::default()), models);
    assert_eq!(postcard::from_bytes::<TopicModels>(&postcard::to_stdvec(&models).unwrap()).unwrap(), models);
    assert_eq!(models.label(&documents(&[(MATCH, false)], 1, 2)[0].analysis), None);
}

#[test]
fn a_rebuild_is_the_same_on_any_number_of_threads() {
    let sample = documents(&[(ECONOMY, true), (TICKET, true), (STORM, false), (MATCH, false)], 1_500, 3);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| TopicModels::default().rebuild(&sample, 100_000, &TopicSettings::default()))
    });
    assert_eq!(one, three);
}

#[test]
fn a_rebuild_reads_only_the_start_of_a_passage_and_a_label_all_of_it() {
    let settings = TopicSettings { training_passage_words: 5, ..TopicSettings::default() };
    let joined = |first: &Analysed, second: &Analysed| {
        let mut analysed = Analysed { identity: first.identity, ..Analysed::default() };
        analysed.document.text.clone_from(&first.document.text);
        analysed.analysis.words = [&first.analysis.words[..], &second.analysis.words].concat();
        Arc::new(analysed)
    };
    let (starts, tail) =
        (documents(&[(STORM, false), (MATCH, false)], 100, 1), &documents(&[(TICKET, false)], 1, 2)[0]);
    let sample: Vec<_> = starts.iter().map(|start| joined(start, tail)).collect();
    let models = TopicModels::default().rebuild(&sample, 200, &settings);
    assert_eq!(models.label(&tail.analysis), None);
    assert_eq!(models.label(&joined(tail, &starts[0]).analysis).unwrap(), models.label(&starts[0].analysis).unwrap());
}

#[test]
fn expert_topics_replace_learned_ones() {
    let expert = |name: &str, words: &str| ExpertTopic {
        name: name.into(),
        words: words.split(' ').map(Into::into).collect(),
        stems: words.split(' ').map(key_of).collect(),
    };
    let settings =
        TopicSettings { expert: vec![expert("Weather", STORM), expert("Soccer", MATCH)], ..TopicSettings::default() };
    for sample in [Vec::new(), documents(&[(ECONOMY, true), (MATCH, true)], 100, 1)] {
        let models = TopicModels::default().rebuild(&sample, 200, &settings);
        let name = |theme| {
            models.label(&documents(&[(theme, true)], 1, 5)[0].analysis).map(|topic| topic.words[0].to_string())
        };
        assert_eq!([STORM, MATCH, ECONOMY].map(name), [Some("Weather".into()), Some("Soccer".into()), None]);
    }
}
