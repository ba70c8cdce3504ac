//! The reading stage, through its public interface.

use proptest::prelude::*;

use super::{Analyser, ReadingSettings, UserName};
use crate::analysis::{Analysis, Entity, Kind, Marks, Word};
use crate::document::{Document, GivenEntity};
use crate::text::{Language, strip_markup};

fn document(text: &str) -> Document {
    Document { text: text.into(), ..Document::default() }
}

fn analyse(text: &str) -> Analysis {
    Analyser::new(&ReadingSettings::default()).analyse(&document(text))
}

fn words_with(text: &str, marks: Marks) -> String {
    let (document, words) = (document(text), analyse(text).words);
    let marked = words.iter().filter(|word| word.marks.contains(marks));
    marked.map(|word| word.spelling(&document)).collect::<Vec<_>>().join(" ")
}

fn words(text: &str) -> String {
    words_with(text, Marks::empty())
}

fn names(analysis: &Analysis) -> Vec<&str> {
    let mut names: Vec<_> = analysis.entities.iter().map(|entity| entity.name.as_str()).collect();
    names.sort_unstable();
    names
}

fn first(text: &str) -> Entity {
    analyse(text).entities.first().unwrap_or_else(|| panic!("no entity in {text}")).clone()
}

#[test]
fn only_content_words_are_kept() {
    let text = "RT @bob: A 30-year-old isn’t paying $1,500.50 for Mary's #BigStorm photos http://t.co/x1. Sad!";
    assert_eq!(words(text), "30 year old paying 1,500.50 Mary Big Storm photos Sad");
    assert_eq!((analyse(text).links, analyse(text).sentences.to_vec()), (1, vec![0, text.find("Sad").unwrap() as u32]));
    assert_eq!(words("Write to a.b@mail.org or see www.example.org/a?b"), "Write see");
    assert_eq!(words("The fire in the state shocked the world"), "fire state shocked world");
    assert_eq!(words("it\u{fffd}s cold\u{fffd}wet, don\u{fffd}t go"), "cold wet go");
}

#[test]
fn words_are_marked() {
    let text = "On Monday 12 banks quickly paid $4.5 million, or 3 mln euros #bankrun";
    assert_eq!(words_with(text, Marks::MONEY), "4.5 million 3 mln euros");
    assert_eq!(words_with(text, Marks::CALENDAR), "Monday");
    assert_eq!(words_with(text, Marks::HASHTAG), "bank run");
    assert_eq!(words_with("Police said the long-delayed trial began", Marks::ADJACENT), "delayed trial began");
    assert_eq!(words_with("A huge wave suddenly destroyed the harbour", Marks::NOMINAL), "huge wave harbour");
}

#[test]
fn agency_labels_yield_no_words() {
    for label in ["UPDATE 2-", "TABLE-", "RPT-UPDATE 1-", "MARKETS-", "BREAKING: ", "PRESS DIGEST - "] {
        assert_eq!(words(&format!("{label}Volvo sales fall")), "Volvo sales fall");
    }
    assert_eq!(words("NATO-Russia talks end"), "NATO Russia talks end");
    assert_eq!(words("EARTHQUAKE: Ten hurt"), "EARTHQUAKE Ten hurt");
}

#[test]
fn names_are_found_in_any_case() {
    for (text, expected) in [
        ("Angela Merkel flew to Paris on Monday for talks with Siemens.", &["Angela Merkel", "Paris", "Siemens"][..]),
        ("Strong Quake Shakes Peru And Chile, Officials Say", &["Chile", "Peru"]),
        ("STRONG QUAKE SHAKES PERU AND CHILE, OFFICIALS SAY", &["Chile", "Peru"]),
        ("just saw obama in new york with my mom", &["New York", "Obama"]),
        ("Tennis-Nadal wins again in Madrid", &["Madrid", "Nadal"]),
        ("Storms flood Tampa, Fla., and Macon, GA", &["Florida", "Georgia", "Macon", "Tampa"]),
        ("so sad today #prayforboston", &["Boston"]),
        ("“We’re fine,” said São Paulo’s mayor, José O’Neill.", &["José O’Neill", "São Paulo"]),
        ("I went shopping with Sarah on Tuesday.", &[]),
    ] {
        assert_eq!(names(&analyse(text)), expected, "{text}");
    }
}

#[test]
fn one_thing_has_one_key() {
    for forms in [
        &["Obama", "Barack Obama", "Sen. Obama"][..],
        &["the U.S.", "the US", "the United States", "an American diplomat"],
        &["Russia", "a Russian diplomat"],
        &["Microsoft", "Microsoft Corp."],
        &["Hurricane Gustav", "Tropical Storm Gustav"],
        &["the UN", "the United Nations"],
    ] {
        let keys: Vec<_> = forms.iter().map(|form| first(&format!("They blamed {form} for the delay.")).key).collect();
        assert!(keys.iter().all(|key| *key == keys[0]), "{forms:?}");
    }
    assert_ne!(first("They blamed John Smith.").key, first("They blamed Peter Smith.").key);
    assert_eq!(names(&analyse("John Smith was held. Police said that Smith had fled.")), ["John Smith"]);
    assert_eq!(names(&analyse("The Tidal Power Association (TPA) objects.")), ["Tidal Power Association"]);
}

#[test]
fn namesakes_are_told_apart() {
    let country = first("Troops entered Georgia and neared Tbilisi, U.S. officials said.");
    let state = first("Storms swept across Georgia and flooded Atlanta.");
    assert_eq!(
        [&country, &state].map(|it| (it.name.as_str(), it.place.unwrap().country)),
        [("Georgia", *b"GE"), ("Georgia", *b"US")]
    );
    assert_eq!(country.key, first("There is fighting in Georgia.").key);
    assert_ne!(country.key, state.key);
    let [french, texan] =
        ["A fire in Paris shocked Americans.", "A fire in Paris, Texas."].map(|it| first(it).place.unwrap());
    assert!((french.latitude - 48.86).abs() < 0.1 && (texan.longitude + 95.56).abs() < 0.1);
}

#[test]
fn the_title_and_repetition_make_a_name_salient() {
    let text = "Envoys from Peru, Chile, Cuba, Spain, Italy, Japan and Kenya met. Kenya objected. So did Norway.";
    let document = Document { title: "Talks in Norway".into(), ..document(text) };
    let analysis = Analyser::new(&ReadingSettings::default()).analyse(&document);
    let salient: Vec<_> = analysis.salient().iter().map(|entity| entity.name.as_str()).collect();
    assert_eq!(salient, ["Norway", "Kenya", "Peru", "Chile", "Cuba"]);
}

#[test]
fn other_languages_have_their_names_stems_and_stop_words() {
    for (text, expected, stop_word, pair) in [
        (
            "Selon Emmanuel Macron, les inondations et une inondation touchent l'Allemagne.",
            ["Emmanuel Macron", "Germany"],
            "les",
            "inondation",
        ),
        (
            "Según Pedro Sánchez, las inundaciones y la inundación afectan a España.",
            ["Pedro Sánchez", "Spain"],
            "las",
            "inundaci",
        ),
        (
            "Die Regierung von Angela Merkel hilft den Kindern und dem Kind in München.",
            ["Angela Merkel", "Munich"],
            "Die",
            "Kind",
        ),
        (
            "Президент Владимир Путин прибыл в Москву из города, где в городе тихо.",
            ["Moscow", "Владимир Путин"],
            "из",
            "город",
        ),
    ] {
        let (document, analysis) = (document(text), analyse(text));
        assert_eq!(names(&analysis), expected);
        assert!(analysis.words.iter().all(|word| word.spelling(&document) != stop_word), "{text}");
        let forms: Vec<_> = analysis.words.iter().filter(|word| word.spelling(&document).starts_with(pair)).collect();
        assert!(forms.len() == 2 && forms[0].stem == forms[1].stem, "{text}");
    }
    assert_eq!(words("Terremoto en Chile"), "Terremoto Chile");
    assert_eq!(names(&analyse("Землетрясение потрясло Японию")), ["Japan"]);
    assert_eq!(words("Many die in war"), "die war");
}

#[test]
fn a_name_has_one_stem_in_every_language() {
    let stem = Analyser::new(&ReadingSettings::default()).stem_of("Bogota");
    for text in ["A quake hit Bogota.", "Un sismo sacude a los vecinos de Bogotá.", "Ein Beben in der Stadt Bogotá."]
    {
        assert_eq!(analyse(text).words.last().unwrap().stem, stem, "{text}");
    }
}

#[test]
fn scripts_without_spaces_are_reported() {
    assert!(analyse("東京で大きな地震がありました NHK").unsupported_script);
    assert!(!analyse("A large earthquake has struck 東京").unsupported_script);
}

fn with_lists() -> ReadingSettings {
    let name = |name: &str, kind, coordinates| UserName { name: name.into(), kind, aliases: vec![], coordinates };
    let names = vec![name("Apple", Kind::Organization, None), name("Much Binding", Kind::Location, Some((52.0, -1.0)))];
    ReadingSettings { language: None, ignored_words: vec!["RUSSIA".into(), "read more".into()], names }
}

#[test]
fn the_users_lists_overrule_recognition() {
    let document = document("Apple sells Russian apple pies in much binding and Russia. Read More and read on.");
    let analysis = Analyser::new(&with_lists()).analyse(&document);
    assert_eq!(names(&analysis), ["Apple", "Much Binding"]);
    assert_eq!(analysis.entities[1].place.map(|place| place.latitude), Some(52.0));
    let words: Vec<_> =
        analysis.words.iter().map(|word| (word.spelling(&document), word.entity != Word::NO_ENTITY)).collect();
    let plain = |word| (word, false);
    assert_eq!(
        words,
        [
            ("Apple", true),
            plain("sells"),
            plain("Russian"),
            plain("apple"),
            plain("pies"),
            ("binding", true),
            plain("read")
        ]
    );
}

#[test]
fn given_entities_are_canonicalised() {
    let given = ["U.S.", "", "Atlantis"].map(|name| GivenEntity { name: name.into(), kind: Kind::Location });
    let document = Document { given: Some(given.into()), ..document("The US told us that Peru won.") };
    let analysis = Analyser::new(&ReadingSettings::default()).analyse(&document);
    assert_eq!(names(&analysis), ["Atlantis", "United States"]);
    assert_eq!(analysis.entities[0].key, first("It rains in the United States.").key);
    assert_eq!(analysis.words.iter().filter(|word| word.entity == 0).count(), 1);
}

#[test]
fn full_caches_change_nothing() {
    let probe = document("Envoy Qzaaab Okonkwo of Qzbbbbb Corp. met Qzcdefg in Lagos, paying 3,000 dollars.");
    let mut analyser = Analyser::new(&ReadingSettings::default());
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..30 {
        let mut name =
            || "Qz".chars().chain((0..6).map(|_| random.lowercase())).chain(" in ".chars()).collect::<String>();
        let flood = document(&(0..10_000).map(|_| name()).collect::<String>());
        analyser.analyse(&flood);
        assert_eq!(analyser.analyse(&probe), analyse(&probe.text));
    }
}

/// Any characters, mixed with the pieces that the rules turn on.
fn awkward_text() -> impl Strategy<Value = String> {
    const PIECES: &str = "( |  |\n|-|\\.|,|:|'|’s|&|&amp;|<|>|<p>|</b>|<!--|<script>|#|@|\\$|/|http://|www\\.|U\\.S\\.|Mr\\.|of|the|de|la|und|\
        New York|Georgia|UPDATE|Apple|Russia|Inc|John|Hurricane|Москва|é|ß|東|\u{301}|\u{fffd}|1|[A-Z]|[a-z]{1,20}|[A-Z][a-z]{2,8} |x{300}|\\PC|.)";
    prop::collection::vec(PIECES, 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn any_text_gives_valid_spans(
        title in awkward_text(),
        text in awkward_text(),
        given in prop::option::weighted(0.2, awkward_text()),
        language in prop::option::weighted(0.3, prop::sample::select(Language::ALL)),
    ) {
        let given = given.map(|name| [name, "Georgia".into()].map(|name| GivenEntity { name, kind: Kind::Person }).into());
        let document = Document { title: strip_markup(&title).into(), text, given, ..Document::default() };
        let mut analyser = Analyser::new(&ReadingSettings { language, ..with_lists() });
        let analysis = analyser.analyse(&document);
        let mut end = 0;
        for mention in analyser.mentions(&document) {
            prop_assert!(end <= mention.start && mention.start < mention.end && !mention.name.is_empty());
            prop_assert!(document.text.get(mention.start..mention.end).is_some());
            end = mention.end;
        }
        for word in &analysis.words {
            prop_assert!(word.spelling(&document).starts_with(char::is_alphanumeric));
            prop_assert!(word.entity == Word::NO_ENTITY || usize::from(word.entity) < analysis.entities.len());
        }
        for (index, entity) in (0..).zip(&analysis.entities) {
            prop_assert!(document.given.is_some() || analysis.words.iter().any(|word| word.entity == index));
            prop_assert_eq!(analysis.entities.iter().filter(|other| other.key == entity.key).count(), 1);
        }
        prop_assert!(analysis.sentences.is_sorted());
        prop_assert!(analysis.sentences.iter().all(|&start| document.text.is_char_boundary(start as usize)));
        prop_assert_eq!(analyser.analyse(&document), analysis);
    }
}
