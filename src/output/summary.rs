//! The closing summary of a run, and the reason when it finds nothing.

use std::time::Instant;

use groundswell_dataflows::clock::{DAY, HOUR};
use groundswell_dataflows::document::Time;
use groundswell_dataflows::settings::{Method, Settings};
use groundswell_dataflows::sift::Census;
use indicatif::HumanCount;

use super::count;

/// Fewer documents than this seldom hold two reports of one thing.
const FEW_DOCUMENTS: u64 = 50;

/// The documents that each filter took.
pub fn filters(census: &Census) -> [(u64, &'static str); 6] {
    [
        (census.copies, "copies (reach, not evidence)"),
        (census.repeated, "repeated rows"),
        (census.too_short, "too short"),
        (census.link_heavy, "mostly links"),
        (census.ignored, "from ignored sources"),
        (census.unsupported_script, "in an unsupported script without spaces"),
    ]
}

/// What was `read`, what the filters took, and what was found.
pub fn run(read: &str, census: &Census, events: usize, settings: &Settings, began: Instant) -> String {
    let taken = filters(census)
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, what)| format!("; {} {what}", HumanCount(number)));
    let (found, period) = (count(events as u64, "event"), span(settings.clock.length));
    let seconds = began.elapsed().as_secs_f64();
    let summary =
        format!("{read}{}\nfound {found} in {seconds:.2} s, with periods of {period}", String::from_iter(taken));
    if events == 0 { format!("{summary}\n{}", why_nothing(census, settings)) } else { summary }
}

fn why_nothing(census: &Census, settings: &Settings) -> &'static str {
    match settings.method {
        _ if census.total() == 0 => "The input holds no documents. Check that it is the file you meant.",
        _ if census.kept() == 0 => "The filters took every document. `groundswell read` shows the text that they saw.",
        _ if census.originals < FEW_DOCUMENTS => {
            "An event needs two sources that report one thing, and these documents are very few. Try a larger archive."
        }
        Method::Auto => {
            "No two sources report the same thing. Check the text and sources that `groundswell read` shows."
        }
        Method::Burst if settings.thresholds.is_some() => {
            "No combination passed the thresholds. Lower --detection-avg or --up-limit."
        }
        Method::Burst => "No name rose above its usual rate, which takes some history to know. Try --method auto.",
        Method::KeyGraph => "No keywords recur together often enough. Try a longer --window, or --method auto.",
    }
}

/// Seconds as the options spell them.
pub fn span(seconds: Time) -> String {
    let (length, unit) =
        [(DAY, 'd'), (HOUR, 'h'), (60, 'm')].into_iter().find(|(unit, _)| seconds % unit == 0).unwrap_or((1, 's'));
    format!("{}{unit}", seconds / length)
}
