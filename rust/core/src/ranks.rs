//! Ordering and mean ranks of exact values.

use std::ops::Range;

/// Indices from the highest value to the lowest. Ties, −0 with 0 too, keep their order.
pub fn descending(values: &[f64]) -> Vec<u32> {
    let mut keyed: Vec<u128> = (0u32..)
        .zip(values)
        .map(|(index, value)| {
            let bits = (value + 0.0).to_bits();
            let key = if bits >> 63 == 0 { !bits ^ (1 << 63) } else { bits };
            u128::from(key) << 32 | u128::from(index)
        })
        .collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|key| key as u32).collect()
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

    #[test]
    fn ties_keep_their_order_and_share_their_place() {
        let values = [-0.0, 2.0, -1.0, 0.0, -3.0];
        assert_eq!(descending(&values), [1, 0, 3, 2, 4]);
        assert_eq!(mean_places(&values), [1.5, 0.0, 3.0, 1.5, 4.0]);
    }
}
