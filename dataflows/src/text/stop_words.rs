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
    xxx xoxo http https www mr mrs ms";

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
    for word in ENGLISH.split(' ') {
        words.entry(key_of(word)).or_default().languages |= Language::English.bit();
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
