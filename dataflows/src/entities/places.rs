//! Which of its namesakes a place is: "Georgia" next to Tbilisi is not "Georgia" next to Atlanta.

use smallvec::SmallVec;

use super::gazetteer::{Category, Listing, listings};
use super::naming::Naming;
use crate::key::{Key, combine};

/// Only a document's first places give evidence, which keeps the time linear.
const MOST_WITNESSES: usize = 16;
/// What a namesake needs to displace the most prominent one.
const LEAST_LEAD: u32 = 3;

/// The places that a document names, each in its most prominent meaning.
pub(super) struct Witnesses(SmallVec<[(Key, Listing); MOST_WITNESSES]>);

impl Witnesses {
    pub fn new<'a>(names: impl Iterator<Item = &'a Naming>) -> Self {
        let places = names.filter_map(|name| Some((name.key, name.listing.filter(Listing::is_place)?)));
        Witnesses(places.take(MOST_WITNESSES).collect())
    }

    /// Moves a place to the namesake that the other places are nearest to, which has a key of its own.
    pub fn locate(&self, name: &mut Naming, in_english: bool) {
        let Some(usual) = name.listing.filter(|it| self.0.len() > 1 && it.is_place() && !name.is(Category::Demonym))
        else {
            return;
        };
        let support = |place: &Listing| {
            let others = self.0.iter().filter(|(key, _)| *key != name.key);
            others.map(|(_, other)| nearness(place, other, &usual)).max().unwrap_or(0)
        };
        let (mut best, mut needed) = (None, None);
        let is_elsewhere = |it: &Listing| (it.country, it.region) != (usual.country, usual.region);
        // The region around a city of the same name is no other place.
        let is_around = |it: &Listing| it.category() == Category::Region && it.country == usual.country;
        for place in listings(name.spelled, in_english).filter(|it| it.is_place() && is_elsewhere(it) && !is_around(it))
        {
            let needed = needed.get_or_insert_with(|| support(&usual) + LEAST_LEAD);
            if support(&place) >= *needed {
                (best, *needed) = (Some(place), support(&place) + 1);
            }
        }
        if let Some(place) = best {
            let [first, second] = place.country;
            name.key = combine(name.spelled, u32::from_le_bytes([first, second, place.region, 0]).into());
            name.listing = best;
        }
    }
}

/// How strongly another place in the document speaks for one meaning of a name.
fn nearness(place: &Listing, other: &Listing, usual: &Listing) -> u32 {
    let is_country = |it: &Listing| matches!(it.category(), Category::Country | Category::Demonym);
    if place.country != other.country {
        return u32::from(is_country(place) && is_country(other));
    }
    let in_one_region = place.region != 0 && place.region == other.region;
    // A small town displaces a country or a city only when its region is named, as in "Paris, Texas".
    let is_upstart = place.category() == Category::Town && usual.category().is_prominent();
    match () {
        _ if in_one_region && (other.category() == Category::Region || !is_upstart) => 7,
        _ if is_upstart => 0,
        _ if is_country(place) => 5,
        _ if !usual.category().is_prominent() || usual.country == place.country => 3,
        _ if is_country(other) => 1,
        _ if other.category() == Category::Region && place.category() == Category::Region => 3,
        _ => 2,
    }
}
