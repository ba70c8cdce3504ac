//! From the spans of a document to its distinct entities, in order of salience.

use std::cmp::Reverse;

use super::gazetteer::{Category, name_key};
use super::lists::Lists;
use super::naming::{Naming, is_storm};
use super::places::Witnesses;
use super::tagger::KINDS;
use super::{Page, Span};
use crate::analysis::{Entity, Kind, Word};
use crate::key::{Key, KeyMap, combine, key_of};
use crate::text::{Position, Terms, Traits};

/// Salience: each mention counts, and more so in the title or the first sentence.
const MENTION: u32 = 4;
const IN_TITLE: u32 = 8;
const IN_LEAD: u32 = 2;

/// The spans that name one thing.
struct Group {
    /// That of its fullest span.
    naming: Naming,
    user_name: Option<u32>,
    /// For each kind, the words of the spans that have it.
    votes: [usize; KINDS.len()],
    kind: Kind,
    salience: u32,
    is_minor: bool,
    rank: u16,
}

/// Holds scratch space between documents.
#[derive(Default)]
pub(super) struct Resolver {
    namings: Vec<Naming>,
    groups: Vec<Group>,
    group_of: KeyMap<u16>,
    /// For a surname, first name or acronym, the index of the first span that it is short for.
    short_forms: KeyMap<usize>,
    order: Vec<u16>,
}

impl Resolver {
    /// Gives each span its entity and that entity's kind. Minor entities are left out unless `keeps_minor`.
    pub fn resolve(
        &mut self,
        page: Page,
        terms: &Terms,
        lists: &Lists,
        spans: &mut [Span],
        keeps_minor: bool,
    ) -> Vec<Entity> {
        if spans.is_empty() {
            return Vec::new();
        }
        self.namings.clear();
        for span in spans.iter() {
            let naming = Naming::of(span, page, terms);
            self.namings.push(match span.user_name {
                Some(index) => Naming { key: lists.name(index).key, ..naming },
                None => naming,
            });
        }
        self.expand_short_forms(page, terms, spans);
        self.group(page, lists, spans);
        let witnesses = Witnesses::new(self.groups.iter().map(|group| &group.naming));
        for group in self.groups.iter_mut().filter(|group| group.user_name.is_none()) {
            witnesses.locate(&mut group.naming, page.is_english());
        }
        self.rank(keeps_minor);
        for (span, naming) in spans.iter_mut().zip(&self.namings) {
            let Some(group) = self.groups.get(usize::from(span.entity)) else { continue };
            span.entity = group.rank;
            span.kind = if naming.is(Category::Demonym) && span.user_name.is_none() { Kind::Other } else { group.kind };
        }
        self.order.iter().map(|&index| entity(&self.groups[usize::from(index)], page, lists)).collect()
    }

    /// Lets "Smith" stand for the document's "John Smith", and "ABA" for its "American Bar Association".
    fn expand_short_forms(&mut self, page: Page, terms: &Terms, spans: &mut [Span]) {
        empty(&mut self.short_forms);
        let is_short = |naming: &Naming| naming.core.len() == 1;
        if !self.namings.iter().any(is_short) {
            return;
        }
        for (index, (naming, span)) in self.namings.iter().zip(&*spans).enumerate() {
            let words @ [first, .., last] = &page.tokens[naming.core.clone()] else { continue };
            let forms = match span.kind {
                _ if first.is(Traits::STORM) => [Some(name_key(&[*last], terms)), None],
                Kind::Person => [Some(name_key(&[*last], terms)), Some(name_key(&[*first], terms))],
                Kind::Organization => {
                    let is_distinctive = !first.is(Traits::COMMON | Traits::FIRST_NAME);
                    [
                        is_distinctive.then(|| name_key(&[*first], terms)),
                        (words.len() > 2).then(|| initials(naming, page)),
                    ]
                }
                _ => continue,
            };
            for form in forms.into_iter().flatten() {
                self.short_forms.entry(form).or_insert(index);
            }
        }
        for index in 0..spans.len() {
            let naming = &self.namings[index];
            let Some(&full) = self.short_forms.get(&naming.spelled).filter(|_| is_short(naming)) else { continue };
            // "Boston" is not short for "Boston Globe", but "Jordan" may be for "Michael Jordan".
            let is_own_name = match (spans[index].kind, spans[full].kind) {
                (Kind::Person, Kind::Person) => false,
                (_, Kind::Organization) if page.tokens[naming.core.start].is(Traits::ALL_CAPITALS) => {
                    naming.is(Category::Country) || naming.is(Category::Organization)
                }
                (Kind::Person | Kind::Location, Kind::Organization) => true,
                _ => naming.listing.is_some_and(|listing| listing.category().is_prominent()),
            };
            if !is_own_name && spans[index].user_name.is_none() {
                self.namings[index] = self.namings[full].clone();
                (spans[index].kind, spans[index].user_name) = (spans[full].kind, spans[full].user_name);
            }
        }
    }

    /// Leaves the index of its group in each span.
    fn group(&mut self, page: Page, lists: &Lists, spans: &mut [Span]) {
        self.groups.clear();
        empty(&mut self.group_of);
        let lead = page.sentences.iter().find(|it| !page.tokens[it.start].position.contains(Position::TITLE));
        for (span, naming) in spans.iter_mut().zip(&self.namings) {
            if lists.ignores(naming.key) || self.groups.len() == usize::from(Word::NO_ENTITY) {
                continue;
            }
            span.entity = *self.group_of.entry(naming.key).or_insert_with(|| {
                let (naming, votes) = (naming.clone(), [0; KINDS.len()]);
                self.groups.push(Group {
                    naming,
                    user_name: None,
                    votes,
                    kind: span.kind,
                    salience: 0,
                    is_minor: false,
                    rank: Word::NO_ENTITY,
                });
                self.groups.len() as u16 - 1
            });
            let group = &mut self.groups[usize::from(span.entity)];
            let fullness = |it: &Naming| (it.listing.is_some(), !it.is(Category::Demonym), it.core.len());
            if fullness(naming) > fullness(&group.naming) {
                group.naming = naming.clone();
            }
            group.user_name = group.user_name.or(span.user_name);
            group.votes[span.kind as usize] += naming.core.len();
            let in_title = page.tokens[span.tokens.start].position.contains(Position::TITLE);
            let in_lead = lead.is_some_and(|lead| lead.contains(&span.tokens.start));
            group.salience += MENTION + IN_TITLE * u32::from(in_title) + IN_LEAD * u32::from(in_lead);
        }
        for group in &mut self.groups {
            group.kind = match (group.user_name, group.naming.listing.map(|listing| listing.category())) {
                (Some(index), _) => lists.name(index).kind,
                (_, Some(Category::Country | Category::Demonym)) => Kind::Location,
                (_, Some(Category::Organization)) => Kind::Organization,
                _ if is_storm(&page.tokens[group.naming.core.clone()]) => Kind::Other,
                _ => KINDS.into_iter().min_by_key(|&kind| Reverse(group.votes[kind as usize])).unwrap_or(group.kind),
            };
            group.is_minor = group.user_name.is_none() && group.naming.is_minor(group.kind, page);
        }
    }

    fn rank(&mut self, keeps_minor: bool) {
        self.order.clear();
        self.order
            .extend((0..).zip(&self.groups).filter(|(_, it)| keeps_minor || !it.is_minor).map(|(index, _)| index));
        self.order.sort_unstable_by_key(|&index| {
            let group = &self.groups[usize::from(index)];
            // A lone word of no clear kind, or a mere nationality, is seldom what a document is about.
            let is_vague =
                group.kind == Kind::Other && group.naming.core.len() == 1 || group.naming.is(Category::Demonym);
            (Reverse(if is_vague { group.salience * 3 / 4 } else { group.salience }), index)
        });
        for (rank, &index) in (0..).zip(&self.order) {
            self.groups[usize::from(index)].rank = rank;
        }
    }
}

fn entity(group: &Group, page: Page, lists: &Lists) -> Entity {
    let place = group.naming.listing.filter(|_| group.kind == Kind::Location).and_then(|listing| listing.place());
    match group.user_name.map(|index| lists.name(index)) {
        Some(named) => Entity { place: named.place.or(place), ..named.clone() },
        None => Entity { key: group.naming.key, kind: group.kind, name: group.naming.name(page), place },
    }
}

/// The key of the acronym of a name.
fn initials(naming: &Naming, page: Page) -> Key {
    let words = naming.core.clone().filter(|&at| page.tokens[at].is(Traits::CONTENT));
    let letters = words.filter_map(|at| page.spelling(at..at + 1).chars().next());
    combine(0, key_of(&letters.map(|letter| letter.to_ascii_lowercase()).collect::<compact_str::CompactString>()))
}

/// Clears a map without letting one huge document slow every later clearing.
pub(super) fn empty<V>(map: &mut KeyMap<V>) {
    map.clear();
    map.shrink_to(100);
}
