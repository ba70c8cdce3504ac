//! The loss of a conditional random field over partly known labels.

use groundswell_dataflows::entities::training::{FIRST, INNER, KINDS, LABELS, LAST, ONLY};

/// The labels that a token may have, as bits.
pub type Allowed = u32;

/// The bit of being in no name.
pub const OUTSIDE: Allowed = 1 << LABELS;
pub const ANY: Allowed = 2 * OUTSIDE - 1;

type Scores = [f32; LABELS];

/// The gradient, by each score, of the negative log probability of all allowed paths; none if there is no such path.
pub fn gradient(scores: &[Scores], allowed: &[Allowed]) -> Option<Vec<Scores>> {
    let weights: Vec<_> = scores.iter().map(|token| token.map(|score| libm::expf(score.clamp(-30.0, 30.0)))).collect();
    let wanted = marginals(&weights, |at| allowed[at])?;
    let mut gradient = marginals(&weights, |_| ANY)?;
    for (token, wanted) in gradient.iter_mut().zip(wanted) {
        token.iter_mut().zip(wanted).for_each(|(expected, wanted)| *expected -= wanted);
    }
    Some(gradient)
}

/// The forward-backward algorithm. A state between tokens is outside any name, or inside one of some kind.
fn marginals(weights: &[Scores], allowed: impl Fn(usize) -> Allowed) -> Option<Vec<Scores>> {
    type State = (f64, [f64; KINDS.len()]);
    let weight = |at: usize, label: usize| match allowed(at) & 1 << label {
        0 => 0.0,
        _ => weights[at].get(label).map_or(1.0, |&weight| f64::from(weight)),
    };
    let mut forward: Vec<State> = vec![(1.0, [0.0; KINDS.len()])];
    for at in 0..weights.len() {
        let (outside, inside) = forward[at];
        let mut next: State = (outside * weight(at, LABELS), inside);
        for (kind, inside) in inside.into_iter().enumerate() {
            next.0 += outside * weight(at, ONLY + kind) + inside * weight(at, LAST + kind);
            next.1[kind] = outside * weight(at, FIRST + kind) + inside * weight(at, INNER + kind);
        }
        forward.push(next);
    }
    let total = Some(forward[weights.len()].0).filter(|total| total.is_normal())?;
    let mut marginals = vec![[0.0; LABELS]; weights.len()];
    let mut after: State = (1.0 / total, [0.0; KINDS.len()]);
    for at in (0..weights.len()).rev() {
        let (outside, inside) = forward[at];
        let mut before: State = (after.0 * weight(at, LABELS), [0.0; KINDS.len()]);
        for (kind, inside) in inside.into_iter().enumerate() {
            for (place, onward) in [(FIRST, after.1[kind]), (ONLY, after.0), (INNER, after.1[kind]), (LAST, after.0)] {
                let (reach, sum) = if place == FIRST || place == ONLY {
                    (outside, &mut before.0)
                } else {
                    (inside, &mut before.1[kind])
                };
                let onward = onward * weight(at, place + kind);
                marginals[at][place + kind] = (reach * onward) as f32;
                *sum += onward;
            }
        }
        after = before;
    }
    Some(marginals)
}
