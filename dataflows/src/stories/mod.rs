//! Which events belong together? A story is a centroid of events, one level up and looser.
//!
//! A story outlives its events by a quiet gap. When two merge, the older id survives. An event that
//! grows away from the rest of its story splits off.

use serde::{Deserialize, Serialize};

use crate::crew::{Pad, in_rounds, share, with_pad};
use crate::events::centroid::{Centroid, similarity};
use crate::events::index::{Index, most_similar};
use crate::events::window::Member;
use crate::events::{Event, Slot, Tracker};
use crate::key::{Key, KeyMap, combine};
use crate::periodic::Period;
use crate::slab::Slab;
use crate::tuning::Tuning;
use crate::weights::vector::Probe;

/// Past this many stories, those without a live event are forgotten, the longest quiet first.
pub const MOST_STORIES: usize = 20_000;
/// An event is placed again when it has grown by this factor.
const GROWTH: f32 = 1.25;
/// A leftover document is compared with this many of its story's events.
const EVENTS_TRIED: usize = 32;

#[derive(Serialize, Deserialize)]
struct Story {
    id: Key,
    began: Period,
    centroid: Centroid,
    /// Its live events, each with its slot and id.
    events: Vec<(Slot, Key)>,
    /// The stream day of its latest event.
    day: f64,
}

impl Story {
    fn add(&mut self, part: &Centroid, factor: f32) {
        with_pad(|pad| self.centroid.add(&part.sum, part.mass, factor, &mut pad.scratch));
    }

    fn is_substantial(&self, tuning: &Tuning) -> bool {
        self.events.len() > 1 && self.centroid.mass >= tuning.leftover_mass
    }
}

/// An event's place in a story, and the centroid that it gave to it.
#[derive(Serialize, Deserialize)]
struct Link {
    story: usize,
    given: Centroid,
}

/// The state of the story stage.
#[derive(Serialize, Deserialize)]
pub struct Stories {
    tuning: Tuning,
    stories: Slab<Story>,
    links: KeyMap<Link>,
    by_terms: Index,
    /// The stories that take leftover documents.
    substantial: Index,
    swept: f64,
}

impl Stories {
    /// No stories yet.
    pub fn new(tuning: &Tuning) -> Self {
        let (stories, links) = Default::default();
        Self {
            tuning: tuning.clone(),
            stories,
            links,
            by_terms: Index::new(15),
            substantial: Index::new(13),
            swept: 0.0,
        }
    }

    /// The id of an event's story. An event that is in none is a story of its own.
    pub fn story_of(&self, event: &Event) -> Key {
        self.links.get(&event.id).map_or(combine(event.id, 0), |link| self.stories[link.story].id)
    }

    /// Finds the stories of those of a wave of `events` that are new or have grown. Appends to `moved` the other events
    /// whose story has a new id as a result.
    pub fn place(&mut self, events: &[(Slot, &Event)], period: Period, moved: &mut Vec<Slot>) {
        let given = share(events, |_, (_, event)| {
            self.links.get(&event.id).is_none_or(|link| event.centroid.mass >= GROWTH * link.given.mass).then(|| {
                let mut given = event.centroid.clone();
                given.tidy();
                given
            })
        });
        let entered = events.iter().zip(given).filter_map(|(&event, given)| Some(self.enter(event, given?, period)));
        let entered = entered.collect();
        let entered = self.post(entered);
        let look = |stories: &Self, pad: &mut Pad, &at: &usize| stories.kin_of(at, pad);
        in_rounds(self, entered, look, |stories, at, kin| {
            let kin = kin.filter(|_| stories.stories.contains(at))?;
            Some(if stories.stories.contains(kin) { stories.merge(at, kin, moved) } else { at })
        });
    }

    /// Gives an event's centroid to its story, or to a new one if it has none or has grown away. Returns that story.
    fn enter(&mut self, (slot, event): (Slot, &Event), given: Centroid, period: Period) -> usize {
        let splits = self.links.contains_key(&event.id);
        let former = self.withdraw(event.id).filter(|&story| {
            self.stories[story].centroid.mass < 0.5
                || with_pad(|Pad { probe, .. }| {
                    probe.hold(&given.sum);
                    self.fit(probe, story, given.length, None) >= self.tuning.story_split
                })
        });
        let at = former.unwrap_or_else(|| {
            let id = combine(event.id, if splits { period } else { 0 });
            self.stories.insert(Story {
                id,
                began: period,
                centroid: Centroid::default(),
                events: Vec::new(),
                day: 0.0,
            })
        });
        let story = &mut self.stories[at];
        story.add(&given, 1.0);
        story.events.push((slot, event.id));
        story.day = story.day.max(event.centre());
        self.links.insert(event.id, Link { story: at, given });
        at
    }

    /// Takes a merged or growing event out of its story, and returns that.
    pub fn withdraw(&mut self, event: Key) -> Option<usize> {
        let link = self.release(event)?;
        self.stories[link.story].add(&link.given, -1.0);
        Some(link.story)
    }

    /// Forgets a frozen event. Its story keeps what it said.
    pub fn freeze(&mut self, event: Key) {
        self.release(event);
    }

    fn release(&mut self, event: Key) -> Option<Link> {
        let link = self.links.remove(&event)?;
        self.stories[link.story].events.retain(|&(_, id)| id != event);
        Some(link)
    }

    /// The similarity to a story of the vector in `probe`, which has this `scale` and stream day.
    fn fit(&self, probe: &Probe, story: usize, scale: f32, day: Option<f64>) -> f32 {
        let story = &self.stories[story];
        let scale = scale * story.centroid.length;
        let gap = day.map_or(0.0, |day| (day - story.day).abs() as f32);
        similarity(probe, &story.centroid.sum, scale, self.tuning.story_lone_term)
            / (1.0 + gap / self.tuning.story_days)
    }

    /// Files stories under their heaviest terms, and returns each once.
    fn post(&mut self, mut changed: Vec<usize>) -> Vec<usize> {
        changed.sort_unstable();
        changed.dedup();
        let stories = share(self.stories.each_mut(changed.iter().copied()), |_, story| {
            story.centroid.tidy();
            &*story
        });
        for (&at, story @ Story { centroid, .. }) in changed.iter().zip(stories) {
            self.by_terms.post(at as u32, &centroid.sum, centroid.length);
            if story.is_substantial(&self.tuning) {
                self.substantial.post(at as u32, &centroid.sum, centroid.length);
            }
        }
        changed
    }

    fn kin_of(&self, at: usize, Pad { probe, scratch }: &mut Pad) -> Option<usize> {
        let Story { centroid, day, .. } = self.stories.get(at)?;
        probe.hold(&centroid.sum);
        let wanted = |other: u32| other as usize != at && self.stories.contains(other as usize);
        // Small stories come and go in the one index, and would crowd the large ones out of it.
        let least = self.tuning.story * centroid.length;
        let indexes = [&self.substantial, &self.by_terms];
        let candidates =
            indexes.map(|index| index.candidates(&centroid.sum, least, scratch, wanted)).into_iter().flatten();
        let scale = centroid.length;
        most_similar(
            candidates.map(|other| (other as usize, self.fit(probe, other as usize, scale, Some(*day)))),
            self.tuning.story,
        )
    }

    fn merge(&mut self, a: usize, b: usize, moved: &mut Vec<Slot>) -> usize {
        let seniority = |story: &Story| (story.began, !story.centroid.mass.to_bits(), story.id);
        let (kept, gone) = if seniority(&self.stories[a]) < seniority(&self.stories[b]) { (a, b) } else { (b, a) };
        let gone = self.stories.remove(gone);
        for (slot, event) in &gone.events {
            self.links.get_mut(event).expect("a story's events are linked to it").story = kept;
            moved.push(*slot);
        }
        let story = &mut self.stories[kept];
        story.add(&gone.centroid, 1.0);
        story.events.extend(gone.events);
        story.day = story.day.max(gone.day);
        self.post(vec![kept]);
        kept
    }

    /// The event that should take a document which fitted none, but fits a story as a whole.
    pub(crate) fn home_for(
        &self,
        member: &Member,
        tracker: &Tracker,
        Pad { probe, scratch }: &mut Pad,
    ) -> Option<Slot> {
        let gist = &member.document.gist;
        probe.hold(gist);
        // A long document shares a few words with any story.
        let least = self.tuning.leftover * (gist.0.len() as f32 / 8.0).max(1.0).sqrt();
        let wanted =
            |story: u32| self.stories.get(story as usize).is_some_and(|story| story.is_substantial(&self.tuning));
        let candidates = self.substantial.candidates(gist, least, scratch, wanted).map(|story| story as usize);
        let fits = candidates.map(|story| {
            let centroid = &self.stories[story].centroid;
            (story, probe.overlap(&centroid.sum).dot / centroid.length)
        });
        let story = &self.stories[most_similar(fits, least)?];
        // An event takes a document from its own time only, so that its dates stay true.
        let day = member.moment.closed.days;
        let current = |event: &Event| {
            let (first, last) = (event.profile[0].moment, event.profile[event.profile.len() - 1].moment);
            first.began.days - f64::from(self.tuning.leftover_days) < day
                && day <= last.closed.days + f64::from(self.tuning.leftover_days)
        };
        let events = story.events.iter().filter_map(|&(slot, _)| Some((slot, tracker.event(slot)?)));
        let fits = events.filter(|(_, event)| current(event)).take(EVENTS_TRIED);
        most_similar(
            fits.map(|(slot, event)| (slot, probe.overlap(&event.centroid.sum).dot / event.centroid.length)),
            0.0,
        )
    }

    /// Once a stream day, forgets the stories that have been quiet for too long.
    pub fn sweep(&mut self, today: f64) {
        if today - self.swept < 1.0 && self.stories.len() < 2 * MOST_STORIES.max(self.links.len()) {
            return;
        }
        self.swept = today;
        let mut days: Vec<_> = self.stories.iter().map(|(_, story)| story.day).collect();
        days.sort_unstable_by(|a, b| b.total_cmp(a));
        let horizon =
            days.get(MOST_STORIES).map_or(f64::MIN, |&day| day).max(today - f64::from(self.tuning.story_gap_days));
        self.stories.retain(|_, story| !story.events.is_empty() || story.day > horizon && story.centroid.mass > 0.5);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::weights::vector::{Term, Vector};

    fn event(id: Key, mass: f32, terms: &[(Term, f32)]) -> Event {
        let mut event = Event::default();
        let vector =
            Vector::unit(&mut terms.iter().map(|&(term, weight)| (term << 24 | term, weight)).collect::<Vec<_>>(), 9);
        event.centroid.add(&vector, 1.0, mass, &mut Probe::default());
        (event.id, event.detected) = (id, Some(1));
        event
    }

    #[test]
    fn an_event_that_grows_away_from_its_story_splits_off() {
        let mut stories = Stories::new(&Tuning::default());
        let (first, second) = (event(1, 10.0, &[(1, 1.0), (2, 1.0)]), event(2, 2.0, &[(1, 1.0), (2, 1.0), (3, 1.0)]));
        stories.place(&[(0, &first), (1, &second)], 1, &mut Vec::new());
        let shared = stories.story_of(&first);
        assert_eq!(stories.story_of(&second), shared);
        let grown = event(2, 40.0, &[(1, 0.05), (2, 0.05), (3, 1.0), (4, 1.0)]);
        stories.place(&[(1, &grown)], 2, &mut Vec::new());
        assert_eq!(stories.story_of(&first), shared);
        assert_ne!(stories.story_of(&grown), shared);
    }
}
