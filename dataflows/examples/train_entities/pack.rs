//! Turns word and name lists into the tables that the library embeds.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use groundswell_dataflows::entities::training::{Category, Listing, Reader};
use groundswell_dataflows::key::{Key, combine, key_of};
use groundswell_dataflows::text::lexicon::{Classes, Entry, Vector};
use groundswell_dataflows::text::table::Table;

use crate::Result;

/// How many things of one name are kept, beyond the first of each category.
const MOST_NAMESAKES: usize = 8;

pub fn pack(lists: &Path, models: &Path) -> Result<()> {
    let mut gazetteer = Gazetteer { canonical: vec![0], ..Gazetteer::default() };
    for row in fs::read_to_string(lists.join("names.tsv"))?.lines() {
        gazetteer.add_row(row)?;
    }
    let lexicon = lexicon(&fs::read_to_string(lists.join("words.tsv"))?, &gazetteer.prefixes)?;
    fs::write(models.join("lexicon.bin"), lexicon)?;
    Ok(fs::write(models.join("gazetteer.bin"), gazetteer.into_bytes())?)
}

fn cells<const N: usize>(row: &str) -> Result<[&str; N]> {
    row.split('\t').collect::<Vec<_>>().try_into().map_err(|_| format!("expected {N} cells in '{row}'").into())
}

fn lexicon(rows: &str, prefixes: &BTreeSet<Key>) -> Result<Vec<u8>> {
    let (mut entries, mut vectors) = (Vec::new(), Vec::<(Key, Vector)>::new());
    for row in rows.lines() {
        let [word, classes, frequency, capitalised, all_capitals, in_prose, lower, upper, vector] = cells(row)?;
        let key = key_of(word);
        let mut classes: Classes = bitflags::parser::from_str(classes).map_err(|error| error.to_string())?;
        classes.set(Classes::BEGINS_NAME, prefixes.contains(&combine(0, key)));
        let entry = Entry {
            classes: classes.bits(),
            frequency: frequency.parse()?,
            capitalised: capitalised.parse()?,
            all_capitals: all_capitals.parse()?,
            capitalised_in_prose: in_prose.parse()?,
            clusters: [lower.parse()?, upper.parse()?],
        };
        entries.push((key, entry));
        if !vector.is_empty() {
            let components = vector.split(',').map(str::parse).collect::<std::result::Result<Vec<i8>, _>>()?;
            vectors.push((key, components[..].try_into()?));
        }
    }
    Ok([Table::pack(entries), Table::pack(vectors)].concat())
}

#[derive(Default)]
struct Gazetteer {
    reader: Reader,
    listings: BTreeMap<Key, Vec<Listing>>,
    prefixes: BTreeSet<Key>,
    canonical: Vec<u8>,
}

impl Gazetteer {
    fn add_row(&mut self, row: &str) -> Result<()> {
        let [name, category, latitude, longitude, country, region, aliases, demonyms, foreign] = cells(row)?;
        let is_named = |each: &Category| format!("{each:?}").eq_ignore_ascii_case(category);
        let category = Category::ALL.into_iter().find(is_named).ok_or_else(|| format!("no category in '{row}'"))?;
        let mut listing = Listing {
            tag: category as u8,
            coordinates: [latitude.parse::<f32>()?, longitude.parse()?].map(|degrees| (degrees * 100.0).round() as i16),
            country: country.as_bytes().try_into().unwrap_or_default(),
            region: if region.is_empty() { 0 } else { region_hash(region) },
            canonical: [0; 3],
        };
        if category == Category::Organization || [aliases, demonyms, foreign] != [""; 3] {
            listing.canonical = self.canonical.len().to_le_bytes()[..3].try_into()?;
            self.canonical.extend(self.reader.words(name).into_iter().fold(0, combine).to_le_bytes());
            self.canonical.push(name.len().try_into()?);
            self.canonical.extend(name.bytes());
        }
        let demonym = Category::Demonym as u8 | if category == Category::Region { Listing::REGIONAL } else { 0 };
        let tag = listing.tag;
        for (names, tag) in [(name, tag), (aliases, tag), (demonyms, demonym), (foreign, tag | Listing::FOREIGN)] {
            names.split_terminator('|').for_each(|name| self.add(name, Listing { tag, ..listing }));
        }
        Ok(())
    }

    fn add(&mut self, name: &str, mut listing: Listing) {
        if name.chars().count() <= 3 && name.chars().all(char::is_uppercase) {
            listing.tag |= Listing::CAPITALS;
        }
        let mut key = 0;
        for (index, word) in self.reader.words(name).into_iter().enumerate() {
            if index > 0 {
                self.prefixes.extend([key, combine(key, word)]);
            }
            key = combine(key, word);
        }
        let known = self.listings.entry(key).or_default();
        let is_same = |other: &Listing| {
            (other.country, other.region) == (listing.country, listing.region)
                && (other.category() == listing.category()
                    || other.canonical != [0; 3] && other.canonical == listing.canonical)
        };
        let is_crowded = known.len() >= MOST_NAMESAKES && known.iter().any(|other| other.tag == listing.tag);
        if key != 0 && !is_crowded && !known.iter().any(is_same) {
            known.push(listing);
        }
    }

    fn into_bytes(self) -> Vec<u8> {
        let listings = self.listings.into_iter().flat_map(|(key, all)| all.into_iter().map(move |each| (key, each)));
        let prefixes = self.prefixes.into_iter().map(|key| (key, ()));
        [Table::pack(listings.collect()), Table::pack(prefixes.collect()), self.canonical].concat()
    }
}

/// Never 0, and different for any two US states.
fn region_hash(code: &str) -> u8 {
    (code.bytes().fold(0, |hash, byte| (hash * 13 + u32::from(byte)) % 255) + 1) as u8
}
