//! Hands `--timezone` to the engine, which reads no zone files.

use groundswell_dataflows::clock::Zone;
use jiff::Timestamp;

use super::Input;

/// The years 1800 and 2200, between which shifts are known.
const YEARS: [Timestamp; 2] = [Timestamp::constant(-5_364_662_400, 0), Timestamp::constant(7_258_118_400, 0)];

impl Input {
    /// The zone whose midnights divide days.
    pub fn zone(&self) -> Zone {
        let (zone, [first, last]) = (self.timezone(), YEARS);
        let shifts = zone.following(first).take_while(|shift| shift.timestamp() < last);
        let changes = shifts.map(|shift| (shift.timestamp().as_second(), shift.offset().seconds().into()));
        Zone::new(zone.to_offset(first).seconds().into(), changes)
    }
}

#[cfg(test)]
mod tests {
    use groundswell_dataflows::clock::{Clock, DAY, HOUR};
    use jiff::tz::TimeZone;

    use super::*;

    #[test]
    fn days_begin_at_local_midnight() {
        // Berlin; São Paulo, which shifted at midnight; India.
        for rule in ["CET-1CEST,M3.5.0,M10.5.0/3", "BRT3BRST,M10.3.0/0,M2.3.0/0", "IST-5:30"] {
            let local = TimeZone::posix(rule).unwrap();
            let zone = Input { timezone: Some(local.clone()), ..Input::default() }.zone();
            for time in (1_500_000_000..1_540_000_000).step_by(1200) {
                let day = local.to_datetime(Timestamp::from_second(time).unwrap()).date();
                let clock = Clock { length: DAY, zone };
                assert_eq!(
                    clock.start_of(clock.period_of(time)),
                    local.to_timestamp(day.at(0, 0, 0, 0)).unwrap().as_second()
                );
                for clock in [HOUR, 2 * HOUR, DAY].map(|length| Clock { length, zone }) {
                    let period = clock.period_of(time);
                    assert!((clock.start_of(period)..clock.start_of(period + 1)).contains(&time), "{rule} {time}");
                }
            }
        }
    }
}
