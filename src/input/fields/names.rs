//! What a field holds, to judge by its name. A nested field is named by its path, with dots.

use super::Role;
use super::exporters::{NOTICES, Notice, PREFERRED};
use crate::input::Input;

/// The usual names for each role, the best first.
const USUAL: [(Role, &str); 6] = [
    (
        Role::Time,
        "time publishedat published pubdate datepublished datepublish publishdate publicationdate createdat created \
         postedat posted datetime timestamp date ts epoch unixtime when sent day \
         datum zeit zeitpunkt uhrzeit fecha hora heure data ora tijd",
    ),
    (
        Role::Text,
        "text maintext selftext body bodytext content rawcontent contenttext contenthtml articlebody article message \
         msg tweet post comment story transcript review texte texto testo tekst inhalt nachricht beitrag contenu \
         contenido mensaje",
    ),
    (Role::Title, "title headline heading webtitle subject titel titre titulo título titolo überschrift schlagzeile"),
    (Role::Id, "id guid uuid docid documentid tweetid statusid postid articleid storyid messageid commentid uri"),
    (
        Role::Source,
        "source sourcename outlet publisher publication newspaper domain site sitename website blog quelle fuente \
         username handle author authorname user account from sender creator dccreator by byline autor auteur userid \
         channel feed",
    ),
    (Role::Url, "url link permalink weburl articleurl posturl tweeturl canonicalurl href"),
];
/// Texts that serve when there is no whole one.
const SUMMARIES: &str = "description summary abstract snippet excerpt lead leadparagraph teaser caption";
/// Words that make a longer name, such as `pub_date_utc` or `article_text`.
const TIME_WORDS: &str = "date time datetime timestamp created published posted";
const CLOCKS: &str = "time timeutc timegmt timeofday hour zeit uhrzeit hora heure ora tijd";
const TEXT_WORDS: &str = "text body content message";
/// Words for other times than that of publication.
const LATER: &str = "updated update modified modify edited edit download downloaded indexed retrieved collection \
    collected crawl crawled scraped fetched found added exported export generated imported inserted last build us";
/// Words for whoever published. Their fields name the source, and nothing else.
const PUBLISHERS: &str = "user author account source publisher owner sender from creator channel profile weblog site";
const PUBLISHER_NAMES: &str = "screenname username acct handle name title displayname domain id";
/// Words for other things that a row describes beside its document.
const OTHERS: &str = "retweeted retweet quoted quote reblog reply replies parent forwarded crosspost referenced \
    includes users entities media image images photo thumbnail video attachments enclosure card embed preview poll \
    place geo location tags category categories mentions flair awardings gildings comments wpcomment wppostmeta \
    errors alt birth expires deleted twarc contacts";
/// Keys that only wrap a value, as in `title.rendered` or `created.$date`.
const WRAPPERS: &str = "rendered value t oid numberlong main href";

/// What a name tells.
#[derive(Clone, Copy)]
pub struct Meaning {
    pub role: Role,
    /// It serves only when there is nothing better: a summary, or the time of an update.
    pub weak: bool,
    /// The number of unknown objects around it.
    pub depth: u8,
    /// Lower is better.
    pub rank: u8,
    /// Its times are in UTC, whatever the zone.
    pub utc: bool,
    /// It may hold the time of day that goes with a date.
    pub clock: bool,
    pub notice: Option<Notice>,
}

/// A name in lower case, with only its letters, digits and dots.
pub fn compact(name: &str) -> String {
    name.chars().filter(|&c| c.is_alphanumeric() || c == '.').flat_map(char::to_lowercase).collect()
}

/// The words of a name, split at marks and at capitals.
fn words(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for c in name.chars() {
        if c.is_alphanumeric() {
            if !previous.is_alphanumeric() || previous.is_lowercase() && c.is_uppercase() {
                words.push(String::new());
            }
            words.last_mut().into_iter().for_each(|word| word.extend(c.to_lowercase()));
        }
        previous = c;
    }
    words
}

fn position(list: &str, word: &str) -> Option<u8> {
    list.as_bytes().split(|&byte| byte == b' ').position(|other| other == word.as_bytes()).map(|at| at as u8)
}

fn among(list: &str, words: &[String]) -> bool {
    words.iter().any(|word| position(list, word).is_some())
}

/// Whether the object or list at `path` describes something else than a document.
fn is_aside(path: &str) -> bool {
    let last = path.rsplit('.').next().unwrap_or(path);
    among(OTHERS, &words(last)) || position(OTHERS, &compact(last)).is_some()
}

/// Whether the member of a page under `key` holds something else than the page's documents.
pub fn is_aside_list(key: &str) -> bool {
    is_aside(key) && !matches!(&*compact(key), "comments" | "replies")
}

/// Whether nothing inside the object at `path` can matter.
pub fn is_opaque(path: &str, input: &Input) -> bool {
    is_aside(path) && {
        let (whole, last) = (compact(path) + ".", compact(path.rsplit('.').next().unwrap_or(path)) + ".");
        !PREFERRED.iter().any(|(known, _)| known.contains(&last))
            && !Role::CHOSEN.iter().filter_map(|role| role.option(input)).any(|name| compact(name).starts_with(&whole))
    }
}

/// The meaning of the field at `path`, where the user's options come first.
pub fn meaning(path: &str, input: &Input) -> Meaning {
    let whole = compact(path);
    let notice = NOTICES.iter().find(|(known, _)| *known == whole).map(|(_, notice)| *notice);
    let utc = whole.ends_with("utc") || whole.ends_with("gmt");
    let clock = position(CLOCKS, &whole).is_some()
        || whole.ends_with("time") && matches!(by_name(path, &whole), (Role::Time, false, ..));
    let named = |role: &Role| role.option(input).is_some_and(|name| compact(name) == whole);
    let (role, weak, depth, rank) = match Role::CHOSEN.into_iter().find(named) {
        Some(role) => (role, false, 0, 0),
        None => match by_name(path, &whole) {
            (Role::References, ..) if input.text_field.is_some() => NOTHING,
            (role, ..) if role.option(input).is_some() => NOTHING,
            found => found,
        },
    };
    Meaning { role, weak, depth: depth.min(u8::MAX.into()) as u8, rank, utc, clock, notice }
}

const NOTHING: (Role, bool, usize, u8) = (Role::Nothing, false, 0, 0);

fn by_name(path: &str, whole: &str) -> (Role, bool, usize, u8) {
    let path = path.trim_matches('.');
    let (parents, leaf) = path.rsplit_once('.').unwrap_or(("", path));
    let (name, depth) = (compact(leaf), path.matches('.').count());
    let foreign = |parents: &str| parents.split('.').any(is_aside) || among(PUBLISHERS, &words(parents));
    // Elasticsearch keeps the whole document in `_source`.
    if let Some(inner) = path.strip_prefix("_source.") {
        return by_name(inner, &compact(inner));
    }
    for (rank, (known, role)) in PREFERRED.iter().enumerate() {
        if let Some(outer) = whole.strip_suffix(known).filter(|outer| outer.is_empty() || outer.ends_with('.')) {
            let depth = outer.matches('.').count();
            if !path.split('.').take(depth).any(foreign) {
                return (*role, false, depth, rank as u8);
            }
        }
    }
    let (outer, parent) = parents.rsplit_once('.').unwrap_or(("", parents));
    if let (Some(_), Some(rank)) = (position(PUBLISHERS, &compact(parent)), position(PUBLISHER_NAMES, &name))
        && !foreign(outer)
    {
        return (Role::Source, false, depth - 1, 150 + rank);
    }
    if depth > 0 && (leaf.starts_with("$d") || position(WRAPPERS, &name).is_some()) {
        return by_name(parents, &compact(parents));
    }
    if foreign(parents) {
        return NOTHING;
    }
    if let Some((role, rank)) = USUAL.iter().find_map(|(role, names)| Some((*role, position(names, &name)?))) {
        return (role, false, depth, 100 + rank);
    }
    if let Some(rank) = position(SUMMARIES, &name) {
        return (Role::Text, true, depth, rank);
    }
    let words = words(leaf);
    let last = &words[words.len().saturating_sub(1)..];
    let timed = among(TIME_WORDS, &words) && !among("zone by", last) || among("at", last);
    match () {
        () if foreign(leaf) => NOTHING,
        () if among(LATER, &words) && (timed || among("updated modified", last)) => (Role::Time, true, depth, 200),
        () if timed => (Role::Time, false, depth, 200 + u8::from(!among("utc gmt published created", &words))),
        () if among(TEXT_WORDS, last) => (Role::Text, false, depth, 200),
        () if among("title headline", last) => (Role::Title, false, depth, 200),
        () if depth == 0 => (Role::Unknown, false, 0, 0),
        () => NOTHING,
    }
}
