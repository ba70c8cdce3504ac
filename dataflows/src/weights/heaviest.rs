//! The heaviest terms of a vector, in order. A term's place is the number of heavier ones: for so few, counting
//! those in vector instructions beats a sort, whose branches no processor foresees.

use smallvec::SmallVec;

const LANES: usize = 8;
/// Of more terms than this, the heaviest are selected first.
const COUNTED: usize = 96;

/// Non-negative floats order as their bits do, and as signed numbers they compare in one instruction.
fn rank(&(term, weight): &(u32, f32)) -> i64 {
    i64::from(weight.max(0.0).to_bits() & !(1 << 31)) << 32 | i64::from(term)
}

/// The heaviest `most` of `terms`, which it overwrites, heaviest first. Ties go to the greater term.
pub fn heaviest(mut terms: &mut [(u32, f32)], most: usize) -> &[(u32, f32)] {
    let kept = most.min(terms.len());
    if terms.len() > COUNTED.max(most) {
        terms = terms.select_nth_unstable_by_key(kept, |term| -rank(term)).0;
    }
    let mut ranks: SmallVec<[i64; COUNTED]> = terms.iter().map(rank).collect();
    ranks.resize(terms.len().next_multiple_of(LANES), -1);
    pulp::Arch::new().dispatch(Placing { ranks: &ranks, terms });
    &terms[..kept]
}

struct Placing<'a> {
    ranks: &'a [i64],
    terms: &'a mut [(u32, f32)],
}

impl pulp::WithSimd for Placing<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        const EMPTY: (u32, f32) = (0, -1.0);
        let Placing { ranks, terms } = self;
        terms.fill(EMPTY);
        for own in ranks.as_chunks::<LANES>().0 {
            let mut places = [0i64; LANES];
            for &other in &ranks[..terms.len()] {
                for lane in 0..LANES {
                    places[lane] += i64::from(other > own[lane]);
                }
            }
            for (&rank, place) in own.iter().zip(places) {
                // The padding is lighter than all terms, and so has no place.
                if let Some(term) = terms.get_mut(place as usize) {
                    *term = (rank as u32, f32::from_bits((rank >> 32) as u32));
                }
            }
        }
        // Equal entries have taken one place, and left the next empty.
        for at in 1..terms.len() {
            if terms[at].1 < 0.0 {
                terms[at] = terms[at - 1];
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]
        #[test]
        fn it_equals_a_sort(terms in prop::collection::vec((1..50u32, 0..9u8), 0..300), most in 0..200usize) {
            let mut sorted = terms.clone();
            sorted.sort_by_key(|&(term, weight)| std::cmp::Reverse((weight, term)));
            sorted.truncate(most);
            let weighed = |terms: Vec<(u32, u8)>| Vec::from_iter(terms.into_iter().map(|(term, it)| (term << 26, f32::from(it))));
            let mut terms = weighed(terms);
            prop_assert_eq!(heaviest(&mut terms, most), weighed(sorted));
        }
    }
}
