//! The constants that decide what is an event. One set serves every corpus; they are gathered here so
//! that their sensitivity can be measured.

use serde::{Deserialize, Serialize};

macro_rules! tuning {
    ($($(#[$doc:meta])+ $name:ident = $default:expr,)+) => {
        /// Thresholds and weights. Similarities run from 0 to 1, and days are stream days.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Tuning {
            $($(#[$doc])+ pub $name: f32,)+
        }

        impl Default for Tuning {
            fn default() -> Self {
                Self { $($name: $default,)+ }
            }
        }

        impl Tuning {
            /// Every constant by name.
            pub fn entries(&mut self) -> Vec<(&'static str, &mut f32)> {
                vec![$((stringify!($name), &mut self.$name),)+]
            }
        }
    };
}

tuning! {
    /// The days over which a term's recent rate fades by a factor of e.
    recent_days = 1.0,
    /// The worth of a document in the sample of an archive, against one that has really passed.
    sample_worth = 0.5,
    /// A term is fully hot when the logarithm of its rise is this.
    hot_log_rise = 2.0,
    /// And when its log-likelihood ratio is this.
    hot_surprise = 10.0,
    /// Added to a term's documents in its rarity.
    rare_damping = 10.0,
    /// Added to all documents in a term's rarity.
    imagined_documents = 200.0,
    /// What a term gains by always being a name.
    name_boost = 0.5,
    /// What a term gains by being hot.
    heat_boost = 0.7,
    /// The worth of a weekday or month, against another word.
    calendar_worth = 0.3,
    /// The worth of a number.
    number_worth = 0.6,
    /// The worth of a use outside the title and the focus.
    distant_use = 0.5,
    /// Uses of a term beyond this add nothing.
    most_uses = 8.0,
    /// The terms in a gist.
    gist_terms = 32.0,
    /// The heat that moves a document's focus from its lead.
    focus_heat = 0.3,
    /// The heat that makes a word a rising keyword.
    keyword_heat = 0.4,
    /// A burst is at least this many times its usual rate.
    burst_rise = 2.0,
    /// And has at least this log-likelihood ratio.
    burst_surprise = 6.0,
    /// The days that a document stays in the window.
    window_days = 7.0,
    /// The similarity at which two loose documents seed an event.
    seed = 0.25,
    /// The similarity at which a document joins an event.
    join = 0.3,
    /// The similarity at which two events merge.
    merge = 0.7,
    /// The similarity at which a burst's passage joins one of its events.
    gather = 0.3,
    /// The similarity at which two events of one burst merge.
    burst_merge = 0.55,
    /// The cosine to the others that a passage needs to be part of a new event.
    cohesion = 0.25,
    /// The share of a burst's documents that must be in no event for them to make a new one.
    unexplained = 0.4,
    /// How far an event's similarity moves from its centroid to the mean of its documents.
    event_strictness = 0.5,
    /// The distance in days that halves the similarity between two events.
    merge_days = 8.0,
    /// What their similarity gains if they are made of long documents, whose asides dilute it.
    long_merge = 1.25,
    /// The heaviest terms by which two events are compared.
    merge_terms = 16.0,
    /// The worth of the heaviest shared term in an event's similarity.
    lone_term = 0.8,
    /// The distance in days that halves an event's similarity.
    event_days = 3.0,
    /// The similarity at which two stories merge.
    story = 0.19,
    /// The similarity to the rest of its story below which an event splits off.
    story_split = 0.1,
    /// As `lone_term`, for stories.
    story_lone_term = 0.75,
    /// As `event_days`, for stories.
    story_days = 20.0,
    /// The days that a story without a live event is remembered.
    story_gap_days = 30.0,
    /// The similarity at which a story takes a leftover document.
    leftover = 0.12,
    /// How far outside an event's time a leftover document may be.
    leftover_days = 0.25,
    /// The documents that a story needs before it takes leftovers.
    leftover_mass = 20.0,
    /// Rank: the power of the rise of an event's terms.
    rank_rise = 0.6,
    /// Rank: the power of the strength of its burst.
    rank_burst = 0.1,
    /// Rank: the power of its reports in its busiest day.
    rank_reports = 0.9,
    /// Rank: the power of its documents' agreement on names.
    rank_agreement = 0.4,
    /// Rank: the power of the number of terms that they agree on.
    rank_substance = 0.5,
    /// Rank: the logarithm of what it gains when its words tell of a happening.
    rank_happening = 1.3,
    /// Rank: likewise, when its documents name one place.
    rank_place = 0.6,
    /// Rank: likewise, when its heaviest term is a name that they all have.
    rank_lead = 0.5,
    /// Rank: likewise, when they name one person.
    rank_person = 0.5,
    /// Rank: the logarithm of what it loses when they name one organisation, as announcements do.
    rank_organization = 0.5,
    /// Rank: likewise, when they all follow one formula.
    rank_formula = 2.5,
    /// Rank: likewise, when it wholly restates a larger event.
    rank_restating = 1.0,
    /// KeyGraph: the cosine to a key document that assigns a document.
    key_cosine = 0.15,
    /// KeyGraph: the variance above which a key document is a category, not an event.
    key_variance = 0.88,
    /// KeyGraph: the cosine to the centroid below which a document is dropped.
    key_centroid = 0.2,
    /// KeyGraph: the share of documents in common that merges two events.
    key_overlap = 0.3,
}
