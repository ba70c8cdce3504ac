//! Words that say nothing about an event, and the languages that they betray.

use std::sync::LazyLock;

use super::fold::fold;
use super::language::Language;
use crate::key::{Key, KeyMap, key_of};

/// Function words only: the usual long lists also hold "fire", "state" and "world".
const ENGLISH: &str = "a about above across after again against ago all almost along already also although always am \
    amid among amongst an and another any anybody anyone anything anyway anyways anywhere are around as at away be \
    became because become becomes been before behind being below beside besides between beyond both but by can cannot \
    could despite did do does doing done down during each either else enough etc even ever every everybody everyone \
    everything few for from further get gets getting got gotten had has have having he her here hers herself him \
    himself his how however i if in indeed instead into is it its itself just least less let many may maybe me might \
    more most much must my myself neither never no nobody none nor not nothing now of off often on once one only onto \
    or other others otherwise our ours ourselves out over own per perhaps quite rather really said same say saying \
    says several shall she should since so some somebody somehow someone something sometimes somewhat somewhere soon \
    still such than that the their theirs them themselves then there therefore these they this those though through \
    throughout thus till to too toward towards under unless until up upon us very was we were what whatever when \
    whenever where whereas whether which while who whoever whom whose why will with within without would yet you \
    your yours yourself yourselves 's n't 'm 're 've 'll 'd ain't aren't can't couldn't didn't doesn't don't hadn't \
    hasn't haven't isn't mustn't shouldn't wasn't weren't won't wouldn't i'm i've i'll i'd you're you've you'll you'd \
    he'll he'd she'll she'd it'll it'd we're we've we'll we'd they're they've they'll they'd that'll who've \
    could've would've should've y'all aint arent cant couldnt didnt doesnt dont hasnt havent isnt shouldnt wasnt \
    wont wouldnt im ive youre theyre thats theres whats hes shes gonna gotta wanna kinda sorta dunno";

/// Chat fillers and titles of address, which are dropped in every language and betray none.
const FILLERS: &str = "rt mt via amp cc ft vs lol lmao lmfao rofl omg omfg wtf btw imo imho tbh smh idk fyi pls plz \
    thx haha hahaha hahahaha hehe hehehe heh hah ha jaja jajaja kkk hmm hmmm hm mmm um umm uh ugh ah ahh ahhh aw aww \
    oh ohh ooh eh er huh ok okay yeah yea yep yup yes ya yay nah nope hey hi wow ur cuz coz cos tho thru til xd xx \
    xxx xoxo http https www tm gmt utc mr mrs ms";

/// Function words and verbs of reporting that NLTK's lists lack.
const SUPPLEMENTS: &[(Language, &str)] = &[
    (
        Language::French,
        "a afin ainsi alors après aucun aucune aujourd'hui aussi autre autres avant avoir beaucoup bien ça car ceci \
         cela celle celles celui cependant cet cette ceux chaque chez comme comment contre déjà depuis dès dit donc \
         dont elles encore entre environ être faire fait ici jamais jusqu lors lorsqu lorsque leurs moins ni non \
         où parce parmi pendant peu peut plus plusieurs pourquoi près puis quand quel quelle quelques quoi rien sans \
         selon si sous toujours tous tout toute toutes très trop va vers",
    ),
    (
        Language::Spanish,
        "además ahora allí ante aquí así aún aunque cada casi cómo dentro después dice dijo dónde entonces ese fue \
         hace hacia haber hacer luego mediante menos mientras mismo ninguna pero puede pueden pues según ser sido \
         siempre sino solo tal tampoco tan toda todas tras unas va varias varios vez xq",
    ),
    (
        Language::German,
        "ab bereits beim dabei dafür daher darauf darüber davon deshalb eben etwa gab geht gibt heute immer \
         inzwischen ja jedoch konnte konnten laut mal mehr mehrere müssen nie rund sagt sagte schon sei seien seit \
         sollen sowie trotz wegen wer worden wurde wurden zudem",
    ),
    (
        Language::Russian,
        "будут весь всё всем вместе году года ещё именно которая которого которой котором которые \
         который которых кроме лишь около однако очень пока поэтому против своего своей свои своих сказал словам \
         сообщает сообщил сообщили среди также такие таких это этим этих заявил является",
    ),
    (
        Language::Portuguese,
        "agora ainda aí apenas após aqui assim cada desde diz disse então onde porque pra pro sobre tá todo todos tudo vai",
    ),
    (
        Language::Italian,
        "ancora così dopo essere fa fare già ogni oltre ora poi qui sempre senza solo stata stati stato",
    ),
];

/// Languages without a stemmer whose stop words are common in mixed streams.
const UNSTEMMED: &[&str] = &["id", "tl", "ca", "pl", "cs", "uk", "hi", "he", "fa"];

/// The languages, as bits, in which a word is a stop word.
#[derive(Clone, Copy, Default)]
pub(crate) struct StopWord {
    pub languages: u32,
    /// It is dropped everywhere, and is no evidence of a language.
    pub is_filler: bool,
}

static STOP_WORDS: LazyLock<KeyMap<StopWord>> = LazyLock::new(|| {
    let mut words = KeyMap::<StopWord>::default();
    let foreign = Language::ALL[1..].iter().map(|language| (language.code(), language.bit()));
    for (code, bit) in foreign.chain(UNSTEMMED.iter().map(|&code| (code, Language::bit_of(None)))) {
        for word in stop_words::get(code) {
            words.entry(key_of(&fold(word))).or_default().languages |= bit;
        }
    }
    for (language, list) in SUPPLEMENTS.iter().chain([&(Language::English, ENGLISH)]) {
        for word in list.split(' ') {
            words.entry(key_of(&fold(word))).or_default().languages |= language.bit();
        }
    }
    for word in FILLERS.split(' ') {
        words.entry(key_of(word)).or_default().is_filler = true;
    }
    words
});

/// Looks up the key of a folded word.
pub(crate) fn stop_word(folded: Key) -> StopWord {
    STOP_WORDS.get(&folded).copied().unwrap_or_default()
}
