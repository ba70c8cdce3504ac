//! Dates and times as people and programs write them.

mod written;

use anyhow::{Context, bail};
use groundswell_dataflows::clock::DAY;
use groundswell_dataflows::document::Time;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};

use self::written::Parts;

/// The day number that spreadsheets give to 1 January 1970.
const SPREADSHEET_EPOCH: f64 = 25569.0;

const NO_DATE: &str = "is no date that can be read";

/// The order of day, month and year in a date of numbers alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DateOrder {
    /// Day first
    Dmy,
    /// Month first
    Mdy,
    /// Year first, also when it has two digits
    Ymd,
}

/// What a date means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Certain(Time),
    /// It is valid only with the day first, which tells how its file is written.
    DayFirst(Time),
    MonthFirst(Time),
    Either {
        day_first: Time,
        month_first: Time,
    },
}

/// The value of `--timezone`.
pub fn zone(name: &str) -> anyhow::Result<TimeZone> {
    let offset = name.trim_start_matches("UTC").trim_start_matches("GMT");
    let fixed = offset.starts_with(['+', '-']).then(|| Parts::of(&format!("0:00{offset}"))?.offset).flatten();
    let fixed = fixed.and_then(|seconds| Offset::from_seconds(seconds).ok()).map(TimeZone::fixed);
    fixed.or_else(|| TimeZone::get(name).ok()).context("try a name such as Europe/Berlin, or an offset such as +05:30")
}

/// Whether `text` is a time of day without a date.
pub fn is_clock(text: &str) -> bool {
    Parts::of(text).is_some_and(|parts| parts.clock.is_some() && parts.count == 0 && parts.month.is_none())
}

/// Whether `text` is a date, other than a bare number.
pub fn is_date(text: &str) -> bool {
    let read = |order| read(text, order, &TimeZone::UTC).is_ok();
    text.parse::<f64>().is_err() && (read(None) || read(Some(DateOrder::Ymd)))
}

/// Reads a date. The error completes a sentence about it.
pub fn read(text: &str, order: Option<DateOrder>, zone: &TimeZone) -> Result<Reading, &'static str> {
    if let Some(time) = plain(text) {
        return Ok(Reading::Certain(time));
    }
    let text = text.trim();
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once(['.', ',']).unwrap_or((unsigned, ""));
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    if digits(whole) && digits(fraction) {
        return number(text, whole, zone).map(Reading::Certain).ok_or(NO_DATE);
    }
    Parts::of(text).ok_or(NO_DATE)?.reading(order, zone)
}

/// The first and last second of a date that stands alone, with no file to settle day and month. Without a time of
/// day, it is the whole day.
pub fn span(text: &str, zone: &TimeZone) -> anyhow::Result<(Time, Time)> {
    let text = text.trim();
    let first = match read(text, None, zone) {
        Ok(Reading::Certain(time) | Reading::DayFirst(time) | Reading::MonthFirst(time)) => time,
        Ok(Reading::Either { .. }) => bail!("`{text}` could have the day or the month first; write it like 2024-05-01"),
        Err(_) => bail!("`{text}` is not like 2024-05-01 or 2024-05-01T09:30Z"),
    };
    let is_day = match text.parse::<f64>() {
        // A spreadsheet's day number, or digits such as 20240311.
        Ok(number) => number.fract() == 0.0 && (0.0..1e8).contains(&number),
        Err(_) => Parts::of(text).is_some_and(|parts| parts.clock.is_none()),
    };
    if !is_day {
        return Ok((first, first));
    }
    let evening = zone.to_datetime(Timestamp::from_second(first)?).end_of_day();
    Ok((first, zone.to_timestamp(evening)?.as_second()))
}

/// The commonest form, `2024-03-11T08:05:00Z` with any fraction, without the cost of the general reading.
fn plain(text: &str) -> Option<Time> {
    let (head, [fraction @ .., b'Z']) = text.as_bytes().split_first_chunk::<19>()? else { return None };
    let fits = |(byte, form): (&u8, &u8)| if *form == b'0' { byte.is_ascii_digit() } else { byte == form };
    let is_fraction = matches!(fraction, [] | [b'.', _, ..]) && fraction.iter().skip(1).all(u8::is_ascii_digit);
    if !is_fraction || !head.iter().zip(b"0000-00-00T00:00:00").all(fits) {
        return None;
    }
    let two = |at: usize| ((head[at] - b'0') * 10 + head[at + 1] - b'0') as i8;
    let year = i16::from(two(0)) * 100 + i16::from(two(2));
    let wall = DateTime::new(year, two(5), two(8), two(11), two(14), two(17), 0).ok()?;
    Some(Offset::UTC.to_timestamp(wall).ok()?.as_second())
}

/// A spreadsheet's day number, digits such as 20240311, or time since 1970 in the unit that its size shows.
fn number(text: &str, whole: &str, zone: &TimeZone) -> Option<Time> {
    let size: i64 = whole.parse().ok()?;
    let positive = !text.starts_with('-');
    if positive && (10_000..100_000).contains(&size) {
        let days: f64 = text.replace(',', ".").parse().ok()?;
        let wall = Timestamp::from_second(((days - SPREADSHEET_EPOCH) * DAY as f64).round() as i64).ok()?;
        return Some(zone.to_timestamp(Offset::UTC.to_datetime(wall)).ok()?.as_second());
    }
    if positive
        && matches!((whole.len(), whole.get(..2)), (8, _) | (12 | 14, Some("19" | "20")))
        && let Some(Ok(Reading::Certain(time))) = Parts::of(whole).map(|parts| parts.reading(None, zone))
    {
        return Some(time);
    }
    let unit = match size.checked_ilog10()? {
        0..8 => return None,
        8..11 => 1,
        11..14 => 1000,
        14..17 => 1_000_000,
        _ => 1_000_000_000,
    };
    Some(if positive { size } else { -size }.div_euclid(unit))
}
