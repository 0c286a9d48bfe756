//! Ordering and mean ranks of exact values.

use std::ops::Range;

/// The counts of a cell take few values, which are far quicker to count than to sort.
const FEW_VALUES: usize = 128;
const SLOT_BITS: u32 = 9;

/// A number that rises as the value falls.
fn key_of(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    if bits >> 63 == 0 { !bits ^ (1 << 63) } else { bits }
}

/// Indices from the highest value to the lowest. Ties, −0 with 0 too, keep their order.
pub fn descending(values: &[f64]) -> Vec<u32> {
    descending_by_counts(values).unwrap_or_else(|| {
        let keyed = |(index, &value)| u128::from(key_of(value)) << 32 | index;
        let mut keyed: Vec<u128> = (0..).zip(values).map(keyed).collect();
        keyed.sort_unstable();
        keyed.into_iter().map(|key| key as u32).collect()
    })
}

/// A counting sort through a small hash table, or `None` if there are too many distinct values.
fn descending_by_counts(values: &[f64]) -> Option<Vec<u32>> {
    const SLOTS: usize = 1 << SLOT_BITS;
    let (mut keys, mut counts) = ([0; SLOTS], [0u32; SLOTS]);
    let (mut used, mut slots) = (Vec::with_capacity(FEW_VALUES), Vec::with_capacity(values.len()));
    for key in values.iter().map(|&value| key_of(value)) {
        let mut slot = (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOT_BITS)) as usize;
        while keys[slot] != key && counts[slot] > 0 {
            slot = (slot + 1) % SLOTS;
        }
        if counts[slot] == 0 {
            if used.len() == FEW_VALUES {
                return None;
            }
            keys[slot] = key;
            used.push(slot);
        }
        counts[slot] += 1;
        slots.push(slot as u16);
    }
    used.sort_unstable_by_key(|&slot| keys[slot]);
    // Each count becomes the next place of its value.
    used.iter().fold(0, |start, &slot| start + std::mem::replace(&mut counts[slot], start));
    let mut order = vec![0; values.len()];
    for (index, slot) in (0..).zip(slots) {
        let place = &mut counts[usize::from(slot)];
        order[*place as usize] = index;
        *place += 1;
    }
    Some(order)
}

/// The places in `order` that each run of equal values takes.
pub fn tied_runs<'a>(
    values: &'a [f64],
    order: &'a [u32],
) -> impl Iterator<Item = Range<usize>> + 'a {
    order.chunk_by(|&a, &b| values[a as usize] == values[b as usize]).scan(0, |start, run| {
        *start += run.len();
        Some(*start - run.len()..*start)
    })
}

/// Each value's place from the top, counting from 0. Ties share the mean of their places.
pub fn mean_places(values: &[f64]) -> Vec<f64> {
    let order = descending(values);
    let mut places = vec![0.0; values.len()];
    for run in tied_runs(values, &order) {
        let mean = (run.start + run.end - 1) as f64 / 2.0;
        order[run].iter().for_each(|&index| places[index as usize] = mean);
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    #[test]
    fn ties_keep_their_order_and_share_their_place() {
        let values = [-0.0, 2.0, -1.0, 0.0, -3.0];
        assert_eq!(descending(&values), [1, 0, 3, 2, 4]);
        assert_eq!(mean_places(&values), [1.5, 0.0, 3.0, 1.5, 4.0]);
    }

    #[test]
    fn few_values_and_many_come_in_the_order_of_a_stable_sort() {
        let mut stream = Stream::new(0, 0);
        for distinct in [1, 3, FEW_VALUES, FEW_VALUES + 1, 5000] {
            let values: Vec<f64> = (0..3000).map(|_| stream.below(distinct) as f64 - 1.0).collect();
            let mut expected: Vec<u32> = (0..3000).collect();
            expected.sort_by(|&a, &b| values[b as usize].total_cmp(&values[a as usize]));
            assert_eq!(descending(&values), expected);
        }
    }
}
