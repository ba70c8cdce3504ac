//! Everything that follows from a spelling alone.

use std::sync::LazyLock;

use bitflags::bitflags;

use super::fold::transliterate;
use super::language::Language;
use super::lexicon::{self, Classes, Entry};
use super::stop_words::{StopWord, stop_word};
use crate::key::{Key, KeyMap, key_of};

bitflags! {
    /// What a spelling says about a token.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Traits: u32 {
        /// A word or a number, as opposed to punctuation, a link or a handle.
        const WORD = 1;
        /// Its first letter is a capital.
        const CAPITALISED = 1 << 1;
        /// A noun, an adjective or a name. This, `NUMBER` and `CALENDAR` have the bits of their `Marks`.
        const NOMINAL = 1 << 2;
        const NUMBER = 1 << 3;
        /// It has several letters, all capitals.
        const ALL_CAPITALS = 1 << 4;
        /// It has no capital, though its script has them.
        const LOWER_CASE = 1 << 5;
        const CALENDAR = 1 << 6;
        /// It is a content word in English, and in any language that does not list it as a stop word.
        const CONTENT = 1 << 7;
        const CURRENCY = 1 << 8;
        const MAGNITUDE = 1 << 9;
        /// One of the user's names or ignored phrases begins with it.
        const WATCHED = 1 << 10;
        /// An English stop word.
        const ENGLISH = 1 << 11;
        /// Evidence of a language other than English.
        const FOREIGN = 1 << 12;
        /// Spelled this way, it can be the core of a name.
        const CANDIDATE = 1 << 13;
        /// It is a name often enough to be worth a look even where its capital proves nothing.
        const NAME_LIKE = 1 << 14;
        /// It is mostly written in lower case.
        const COMMON = 1 << 15;
        /// It is mostly written in capitals.
        const ACRONYM = 1 << 16;
        /// A name in the gazetteer may continue after it.
        const BEGINS_NAME = 1 << 17;
        /// It may join the capitalised words of one name.
        const CONNECTOR = 1 << 18;
        /// It stands before a name without being part of it: "the", "Sen.".
        const TITLE = 1 << 19;
        /// It stands after a name without changing who is meant: "Inc", "Jr.".
        const SUFFIX = 1 << 20;
        /// A label that news agencies put on their stories.
        const FURNITURE = 1 << 21;
        const GIVEN_NAME = 1 << 22;
        const FIRST_NAME = 1 << 23;
        const COMMON_SURNAME = 1 << 24;
        /// It is in the lexicon.
        const KNOWN = 1 << 25;
        /// A frequent word of the English dictionary.
        const EVERYDAY = 1 << 26;
        /// It is well known, and only as a name, so that it is one in any language.
        const FAMILIAR_NAME = 1 << 27;
        /// It stands before the name of a storm.
        const STORM = 1 << 28;
        const SURNAME = 1 << 29;
    }
}

const LISTS: &[(Traits, &str)] = &[
    (
        Traits::CALENDAR,
        "monday tuesday wednesday thursday friday saturday sunday january february march april may june july august \
         september october november december jan feb apr jun jul aug sep sept oct nov dec tue tues thu thurs fri \
         lundi mardi mercredi jeudi vendredi samedi dimanche janvier fevrier avril juin juillet aout septembre \
         octobre novembre decembre lunes martes miercoles jueves viernes sabado enero febrero marzo abril junio \
         agosto septiembre octubre noviembre diciembre montag dienstag mittwoch donnerstag freitag samstag sonntag \
         januar februar marz juni juli oktober dezember понедельник вторник среду четверг пятницу субботу \
         воскресенье января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
    ),
    (
        Traits::CURRENCY,
        "$ € £ ¥ ₹ dollar dollars dlr dlrs euro euros yen yuan rupees francs pesos roubles rubles cents cts usd eur \
         gbp stg",
    ),
    (Traits::STORM, "hurricane typhoon cyclone storm superstorm tropical super ouragan huracan hurrikan ciclone"),
    (Traits::MAGNITUDE, "thousand million billion trillion mln bln bn crore lakh"),
    (Traits::CONNECTOR, "of the and for on & 's ' / de del della di da do dos du la le van von der den al el bin y"),
    (
        Traits::TITLE,
        "the mr mrs ms miss dr prof professor sen senator rep gov governor president pres gen lt col sgt capt maj \
         adm rev sir judge mayor minister chancellor sheriff officer cpl spc pfc pvt mme herr frau presidente presidenta prasident ministre ministro президент министр губернатор",
    ),
    (Traits::SUFFIX, "inc incorporated corp corporation co ltd limited plc llc lp ag sa nv gmbh bhd jr sr"),
    (
        Traits::FURNITURE,
        "update updated wrapup corrected correction refile rpt factbox table text digest press brief briefs diary \
         analysis interview feature exclusive breaking preview timeline snapshot highlights advisory newsmaker \
         urgent alert video photo photos pictures watch live news top headlines reuter column poll reg forex",
    ),
];

static LISTED: LazyLock<KeyMap<Traits>> = LazyLock::new(|| {
    let mut listed = KeyMap::<Traits>::default();
    for (traits, words) in LISTS {
        words.split(' ').for_each(|word| listed.entry(key_of(word)).or_default().insert(*traits));
    }
    listed
});

/// One spelling.
#[derive(Clone, Copy, Default)]
pub(crate) struct Term {
    /// The key under which it is compared in names: that of its folded spelling, or of its stem outside the Latin
    /// script, where names inflect.
    pub folded: Key,
    /// The key of its stem in English, or in the language that its script implies.
    pub stem: Key,
    pub traits: Traits,
    /// The languages in which it is a stop word, as bits.
    pub stop_in: u32,
    /// The language that its script implies.
    pub script: Language,
}

impl Term {
    /// Works out a term from a spelling and its folded form.
    pub fn new(spelling: &str, word: &str) -> Term {
        let folded = key_of(word);
        let mut traits = shape(spelling) | LISTED.get(&folded).copied().unwrap_or_default();
        if !traits.contains(Traits::WORD) || spelling.len() > usize::from(u8::MAX) {
            return Term { folded, stem: folded, traits, ..Term::default() };
        }
        if traits.contains(Traits::NUMBER) {
            return Term { folded, stem: folded, traits: traits | Traits::CONTENT, ..Term::default() };
        }
        lexicon::announce_entry(folded);
        let (stop, script) = (stop_word(folded), Language::of_script(word));
        let stem = match script {
            _ if stop.languages & Language::English.bit() != 0 => folded,
            Language::English => script.stem_key(word),
            _ => script.stem_key(&spelling.to_lowercase()),
        };
        let entry = lexicon::entry(folded);
        traits |= usage(word, entry);
        if script == Language::Russian && traits.contains(Traits::CAPITALISED) {
            let latin = transliterate(word);
            traits |= usage(&latin, lexicon::entry(key_of(&latin))) & (Traits::GIVEN_NAME | Traits::FAMILIAR_NAME);
        }
        traits |= role(word, traits, entry, stop);
        traits.set(Traits::FOREIGN, traits.contains(Traits::FOREIGN) || script != Language::English);
        if word.chars().nth(1).is_none() {
            traits.remove(Traits::CONTENT | Traits::CANDIDATE);
        }
        Term {
            folded: if script == Language::English { folded } else { stem },
            stem,
            traits,
            stop_in: stop.languages,
            script,
        }
    }
}

fn shape(spelling: &str) -> Traits {
    let first = spelling.chars().next().unwrap_or(' ');
    let capitals = spelling.chars().filter(|letter| letter.is_uppercase()).count();
    let mut traits = Traits::empty();
    traits.set(Traits::WORD, first.is_alphanumeric());
    traits.set(Traits::NUMBER, first.is_numeric());
    traits.set(Traits::CAPITALISED, first.is_uppercase());
    traits.set(Traits::LOWER_CASE, first.is_lowercase() && capitals == 0);
    traits.set(Traits::ALL_CAPITALS, capitals > 1 && !spelling.contains(char::is_lowercase));
    traits
}

/// The traits that the lexicon gives. A word that it lacks is most likely a name.
fn usage(word: &str, entry: Option<Entry>) -> Traits {
    let Some(entry) = entry else { return Traits::NOMINAL | Traits::NAME_LIKE | Traits::BEGINS_NAME };
    let mut traits = Traits::KNOWN;
    let is_rare = !entry.is(Classes::DICTIONARY) && entry.frequency < 6;
    let is_capitalised = entry.capitalised > 80 || entry.capitalised > 30 && entry.capitalised_in_prose > 150;
    traits.set(Traits::NAME_LIKE, is_rare || is_capitalised);
    traits.set(Traits::COMMON, entry.capitalised < 110);
    traits.set(Traits::ACRONYM, entry.all_capitals > entry.capitalised / 2);
    traits
        .set(Traits::EVERYDAY, entry.is(Classes::DICTIONARY) && entry.frequency >= if word.len() > 2 { 7 } else { 12 });
    traits
        .set(Traits::FAMILIAR_NAME, entry.capitalised > 200 && entry.frequency >= 5 && !entry.is(Classes::DICTIONARY));
    traits.set(Traits::NOMINAL, !entry.is(Classes::VERBAL));
    traits.set(Traits::BEGINS_NAME, entry.is(Classes::BEGINS_NAME));
    traits.set(Traits::GIVEN_NAME, entry.is(Classes::GIVEN_NAME));
    traits.set(Traits::SURNAME, entry.is(Classes::SURNAME));
    traits.set(Traits::FIRST_NAME, entry.is(Classes::FIRST_NAME));
    traits.set(Traits::COMMON_SURNAME, entry.is(Classes::COMMON_SURNAME));
    traits
}

/// Whether a word is a stop word, a content word, or possibly a name.
fn role(word: &str, traits: Traits, entry: Option<Entry>, stop: StopWord) -> Traits {
    let is_english = stop.languages & Language::English.bit() != 0;
    // "Die", "war" and "Mali" are stop words somewhere, but are also English words and names.
    let has_english_use = traits.intersects(Traits::EVERYDAY | Traits::ALL_CAPITALS)
        || traits.contains(Traits::CAPITALISED | Traits::KNOWN) && !traits.contains(Traits::COMMON) && word.len() > 2;
    let is_foreign = stop.languages != 0 && !is_english && !stop.is_filler && !has_english_use;
    let is_content = !(is_english || is_foreign || stop.is_filler);
    let is_candidate = match entry {
        _ if traits.contains(Traits::CALENDAR) => false,
        Some(entry) if traits.contains(Traits::LOWER_CASE) => {
            let is_name = entry.capitalised > 140 || entry.capitalised > 70 && entry.capitalised_in_prose > 235;
            is_content && is_name
        }
        None if traits.contains(Traits::LOWER_CASE) => false,
        // "US", but not "THE".
        Some(entry) if is_english => traits.contains(Traits::ALL_CAPITALS) && entry.all_capitals > 30,
        _ => !stop.is_filler,
    };
    let mut role = Traits::empty();
    role.set(Traits::ENGLISH, is_english);
    role.set(Traits::FOREIGN, is_foreign);
    role.set(Traits::CONTENT, is_content);
    role.set(Traits::CANDIDATE, is_candidate);
    role
}
