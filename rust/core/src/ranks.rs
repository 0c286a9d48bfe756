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
    let mut ties = Ties::default();
    if !ties.count(values) {
        return sorted(values);
    }
    let mut order = vec![0; values.len()];
    for (index, run) in (0..).zip(ties.run_of) {
        let next = &mut ties.runs[run as usize].start;
        order[*next] = index;
        *next += 1;
    }
    order
}

fn sorted(values: &[f64]) -> Vec<u32> {
    let keyed = |(index, &value)| u128::from(key_of(value)) << 32 | index;
    let mut keyed: Vec<u128> = (0..).zip(values).map(keyed).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|key| key as u32).collect()
}

/// Runs of equal values.
#[derive(Default)]
pub struct Ties {
    /// The places from the top that each takes. They are in no order.
    pub runs: Vec<Range<usize>>,
    pub run_of: Vec<u32>,
}

impl Ties {
    pub fn find(&mut self, values: &[f64]) {
        if !self.count(values) {
            let order = sorted(values);
            self.runs = tied_runs(values, &order).collect();
            for (number, run) in (0..).zip(&self.runs) {
                order[run.clone()].iter().for_each(|&index| self.run_of[index as usize] = number);
            }
        }
    }

    /// Through a small hash table. It fails if there are too many distinct values.
    fn count(&mut self, values: &[f64]) -> bool {
        const SLOTS: usize = 1 << SLOT_BITS;
        // Run 0 marks an empty slot.
        let mut run_in = [0u8; SLOTS];
        let (mut distinct, mut counts, mut used) = ([f64::NAN; 256], [0u32; 256], 0);
        self.run_of.resize(values.len(), 0);
        for (run_of, &value) in self.run_of.iter_mut().zip(values) {
            let hash = (value + 0.0).to_bits().wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let mut slot = (hash >> (64 - SLOT_BITS)) as usize;
            while distinct[usize::from(run_in[slot])] != value {
                if run_in[slot] == 0 {
                    if used == FEW_VALUES {
                        return false;
                    }
                    used += 1;
                    (run_in[slot], distinct[used]) = (used as u8, value);
                    break;
                }
                slot = (slot + 1) % SLOTS;
            }
            counts[usize::from(run_in[slot])] += 1;
            *run_of = u32::from(run_in[slot]) - 1;
        }
        let mut order: [u8; FEW_VALUES] = std::array::from_fn(|run| run as u8 + 1);
        order[..used].sort_unstable_by_key(|&run| key_of(distinct[usize::from(run)]));
        self.runs.resize(used, 0..0);
        order[..used].iter().map(|&run| usize::from(run)).fold(0, |start, run| {
            self.runs[run - 1] = start..start + counts[run] as usize;
            self.runs[run - 1].end
        });
        true
    }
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
