//! Chooses the exam period from an archive's times.

use groundswell_dataflows::clock::{DAY, HOUR};
use groundswell_dataflows::document::Time;

/// The lengths to choose from, the longest first.
const LENGTHS: [Time; 4] = [DAY, HOUR, 300, 60];
/// A shorter period is taken while the archive has fewer periods than this,
const FEWEST_PERIODS: usize = 20;
/// or while a typical document shares its period with more others than this, by length.
const MOST_DOCUMENTS: [f64; 3] = [200.0, 20_000.0, 20_000.0];

/// The period for an archive of `documents` documents, of which a sample has these `times`.
pub fn choose(mut times: Vec<Time>, documents: u64) -> Time {
    times.sort_unstable();
    let occupied = |length: Time| times.chunk_by(move |a, b| a.div_euclid(length) == b.div_euclid(length));
    for (lengths, most) in LENGTHS.windows(2).zip(MOST_DOCUMENTS) {
        let (periods, finer) = (occupied(lengths[0]).count(), occupied(lengths[1]).count());
        let company = occupied(lengths[0]).map(|period| period.len().pow(2)).sum::<usize>() as f64 / times.len() as f64;
        let crowded = company * documents as f64 / times.len() as f64 > most;
        // Times that are only days, say, gain nothing from a shorter period.
        let resolved = finer as f64 > 1.5 * periods as f64;
        if !resolved || !crowded && periods >= FEWEST_PERIODS {
            return lengths[0];
        }
    }
    LENGTHS[LENGTHS.len() - 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn every(step: Time, count: Time) -> Vec<Time> {
        (0..count).map(|at| at * step).collect()
    }

    #[test]
    fn the_period_follows_density_and_resolution() {
        assert_eq!(choose(every(DAY, 300), 300), DAY);
        assert_eq!(choose(every(DAY, 3), 3_000_000), DAY);
        assert_eq!(choose(every(HOUR, 720), 720), DAY);
        assert_eq!(choose(every(600, 4000), 70_000), HOUR);
        assert_eq!(choose(every(10, 1500), 1500), 300);
        assert_eq!(choose(Vec::new(), 0), DAY);
    }
}
