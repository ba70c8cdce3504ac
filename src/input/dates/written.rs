//! Dates made of several numbers and words.

use jiff::civil::{self, Date};
use jiff::tz::{Offset, TimeZone};

use super::{DateOrder, NO_DATE, Reading};

/// Each month in English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters or more name it.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday montag dienstag mittwoch donnerstag \
    freitag samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche";
const FILLERS: &str = "t at on of the st nd rd th er de à um uhr h 年 月 日";
/// The zones of RFC 2822, and other names that have one meaning, in minutes east.
#[rustfmt::skip]
const ZONES: [(&str, i32); 33] = [
    ("z", 0), ("utc", 0), ("gmt", 0), ("ut", 0), ("est", -300), ("edt", -240), ("cst", -360), ("cdt", -300),
    ("mst", -420), ("mdt", -360), ("pst", -480), ("pdt", -420), ("akst", -540), ("akdt", -480), ("hst", -600),
    ("wet", 0), ("west", 60), ("bst", 60), ("cet", 60), ("cest", 120), ("mez", 60), ("mesz", 120), ("eet", 120),
    ("eest", 180), ("msk", 180), ("sgt", 480), ("hkt", 480), ("jst", 540), ("kst", 540), ("aest", 600),
    ("aedt", 660), ("nzst", 720), ("nzdt", 780),
];
const LONGEST: usize = 96;
const NO_SUCH_DAY: &str = "is a day that does not exist";

/// What a written date is made of.
#[derive(Default)]
pub struct Parts {
    /// The numbers of the date, each with its count of digits.
    numbers: [(i32, usize); 3],
    pub count: usize,
    pub month: Option<i32>,
    dashed: bool,
    pub clock: Option<[i32; 3]>,
    pub offset: Option<i32>,
}

/// Takes the longest prefix of characters that pass `test`.
fn take<'a>(rest: &mut &'a str, test: impl Fn(char) -> bool) -> &'a str {
    let (taken, after) = rest.split_at(rest.find(|c| !test(c)).unwrap_or(rest.len()));
    *rest = after;
    taken
}

fn digits<'a>(rest: &mut &'a str) -> &'a str {
    take(rest, |c| c.is_ascii_digit())
}

/// Takes one of `marks` and the digits after it, if there are any.
fn digits_after<'a>(rest: &mut &'a str, marks: &[char]) -> Option<&'a str> {
    *rest = rest.strip_prefix(marks).filter(|after| after.starts_with(|c: char| c.is_ascii_digit()))?;
    Some(digits(rest))
}

impl Parts {
    /// Nothing if it has a word or a mark that no date has.
    pub fn of(text: &str) -> Option<Self> {
        if text.len() > LONGEST {
            return None;
        }
        let lower = text.to_lowercase();
        let (mut parts, mut rest) = (Self::default(), lower.as_str());
        while let Some(first) = rest.chars().next() {
            match first {
                '0'..='9' => parts.number(&mut rest)?,
                '+' | '-' | '−' if parts.clock.is_some() && rest[first.len_utf8()..].starts_with(char::is_numeric) => {
                    rest = &rest[first.len_utf8()..];
                    parts.offset = Some(offset(&mut rest)? * if first == '+' { 1 } else { -1 });
                }
                // A zone's name in brackets only repeats the offset.
                '(' | '[' if parts.offset.is_some() => break,
                _ if first.is_alphabetic() => parts.word(&mut rest)?,
                _ if first.is_whitespace() || "-–/.,()|·@'_".contains(first) => {
                    parts.dashed |= first == '-';
                    rest = &rest[first.len_utf8()..];
                }
                _ => return None,
            }
        }
        Some(parts)
    }

    fn number(&mut self, rest: &mut &str) -> Option<()> {
        let mut run = digits(rest);
        if self.count == 0 && matches!(run.len(), 8 | 12 | 14) {
            self.numbers = [(run[..4].parse().ok()?, 4), (run[4..6].parse().ok()?, 2), (run[6..8].parse().ok()?, 2)];
            (self.count, run) = (3, &run[8..]);
            if run.is_empty() {
                return Some(());
            }
        }
        let dated = self.count + usize::from(self.month.is_some()) == 3;
        if !dated && !rest.starts_with(':') {
            *self.numbers.get_mut(self.count)? = (run.parse().ok()?, run.len());
            self.count += 1;
            return Some(());
        }
        let marks: &[char] = if dated { &[':', '.', 'h'] } else { &[':'] };
        let [hour, minute, second] = match run.len() {
            1 | 2 => [Some(run), digits_after(rest, marks), digits_after(rest, marks)],
            4 | 6 => [run.get(..2), run.get(2..4), run.get(4..6)],
            _ => return None,
        };
        if second.is_some() {
            digits_after(rest, &['.', ',', ':']);
        }
        let value = |part: Option<&str>| part.map_or(Some(0), |part| part.parse::<u8>().ok().map(i32::from));
        self.clock.replace([value(hour)?, value(minute)?, value(second)?]).is_none().then_some(())
    }

    fn word(&mut self, rest: &mut &str) -> Option<()> {
        let mut word = take(rest, char::is_alphabetic);
        if let ("a" | "p", Some(after)) = (word, rest.strip_prefix(".m")) {
            (word, *rest) = (if word == "a" { "am" } else { "pm" }, after);
        }
        let begins = |names: &str, least| word.len() >= least && names.split(' ').any(|name| name.starts_with(word));
        if let "am" | "pm" = word {
            let hour = &mut self.clock.as_mut()?[0];
            if *hour <= 12 {
                *hour = *hour % 12 + if word == "pm" { 12 } else { 0 };
            } else if word == "am" {
                return None;
            }
        } else if let Some((_, minutes)) = ZONES.iter().find(|(name, _)| *name == word) {
            self.offset.get_or_insert(minutes * 60);
        } else if !FILLERS.split(' ').any(|filler| filler == word) {
            match MONTHS.iter().position(|names| word != "jui" && begins(names, 3)) {
                Some(month) => self.month = Some(month as i32 + 1),
                None => return begins(WEEKDAYS, 2).then_some(()),
            }
        }
        Some(())
    }

    /// What they mean.
    pub fn reading(&self, order: Option<DateOrder>, zone: &TimeZone) -> Result<Reading, &'static str> {
        let [hour, minute, second] = self.clock.unwrap_or_default();
        let ends_day = [hour, minute, second] == [24, 0, 0];
        let clock = civil::Time::new(if ends_day { 0 } else { hour as i8 }, minute as i8, second.min(59) as i8, 0);
        let clock = clock.ok().filter(|_| second <= 60).ok_or("has a time of day that does not exist")?;
        let at = |(year, digits): (i32, usize), month: i32, day: i32| {
            let year = match digits {
                2 => year + if year < 69 { 2000 } else { 1900 },
                4 => year,
                _ => return None,
            };
            let date = Date::new(year as i16, month.try_into().ok()?, day.try_into().ok()?).ok()?;
            let wall = if ends_day { date.tomorrow().ok()? } else { date }.to_datetime(clock);
            let time = match self.offset {
                Some(seconds) => Offset::from_seconds(seconds).ok()?.to_timestamp(wall),
                None => zone.to_timestamp(wall),
            };
            Some(time.ok()?.as_second())
        };
        let [a, b, c] = self.numbers;
        let year_first = a.1 == 4 || order == Some(DateOrder::Ymd);
        let time = match (self.count, self.month, order) {
            (2, Some(month), _) if year_first && b.1 < 4 => at(a, month, b.0),
            (2, Some(month), _) => at(b, month, a.0),
            (3, None, _) if year_first => at(a, b.0, c.0),
            (3, None, Some(DateOrder::Dmy)) => at(c, b.0, a.0),
            (3, None, Some(_)) => at(c, a.0, b.0),
            (3, None, None) if c.1 == 2 && self.dashed => {
                return Err("could begin with the day, the month or the year; choose with --date-order");
            }
            (3, None, None) => {
                return match (at(c, b.0, a.0), at(c, a.0, b.0)) {
                    (Some(time), _) if a.0 == b.0 => Ok(Reading::Certain(time)),
                    (Some(day_first), Some(month_first)) => Ok(Reading::Either { day_first, month_first }),
                    (Some(time), None) => Ok(Reading::DayFirst(time)),
                    (None, Some(time)) => Ok(Reading::MonthFirst(time)),
                    (None, None) => Err(NO_SUCH_DAY),
                };
            }
            _ => return Err(NO_DATE),
        };
        time.map(Reading::Certain).ok_or(NO_SUCH_DAY)
    }
}

/// The seconds of an offset such as `2`, `0530` or `05:30`.
fn offset(rest: &mut &str) -> Option<i32> {
    let run = digits(rest);
    let (hours, minutes) = match run.len() {
        1 | 2 => (run, digits_after(rest, &[':']).unwrap_or("0")),
        3 | 4 => run.split_at(run.len() - 2),
        _ => return None,
    };
    let (hours, minutes) = (hours.parse::<i32>().ok()?, minutes.parse::<i32>().ok()?);
    (hours < 24 && minutes < 60).then(|| hours * 3600 + minutes * 60)
}
