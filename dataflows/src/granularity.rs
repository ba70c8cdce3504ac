//! One control from a few long events to many short ones, as in figure 8 of Vavliakis et al.

use crate::settings::Settings;

/// The level that changes nothing.
const USUAL: i32 = 3;
/// Algorithm 1's `hV` at each level: a long memory bridges the gaps between peaks.
const HISTORY: [u32; 5] = [192, 96, 48, 8, 1];
/// With each level, documents and events must be this many times as alike to unite,
const STRICTER: f32 = 1.25;
/// and their distance in time weighs this many times as much.
const NEARER: f32 = 2.5;

/// Moves `settings` from the defaults to `level`, which runs from 1 (coarse) to 5 (fine).
pub fn set(settings: &mut Settings, level: u8) {
    let (steps, tuning) = ((i32::from(level) - USUAL) as f32, &mut settings.tuning);
    for similarity in
        [&mut tuning.join, &mut tuning.gather, &mut tuning.merge, &mut tuning.burst_merge, &mut tuning.key_overlap]
    {
        *similarity *= libm::powf(STRICTER, steps);
    }
    for days in [&mut tuning.event_days, &mut tuning.merge_days] {
        *days /= libm::powf(NEARER, steps);
    }
    if let Some(thresholds) = &mut settings.thresholds {
        thresholds.history = HISTORY[usize::from(level) - 1];
    }
}
