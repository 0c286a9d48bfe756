//! Ranks null scores by a radix sort: O(genes), and stable, so that ties keep the genes' order.
//!
//! Two passes sort 22 bits, which are spread over the range of a draw's sizes. Scores then tie if
//! they agree to about 17 significant bits, and at worst to 14, which is as many as a weight keeps.
//! A third pass sorts the rest of single precision. Exact p-values need that: a labelling and its
//! mirror must be equally extreme, and ties would not change places between them.

use fearless_simd::{Level, dispatch};

use super::KeyFormat;

const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << DIGIT_BITS;
/// The sort key of 0. Those of positive scores lie below it, and those of negative ones above.
const MIDDLE: u32 = 1 << (2 * DIGIT_BITS - 1);
const GENE_BITS: u32 = u32::BITS - DIGIT_BITS;
const _: () = assert!(KeyFormat::MOST_GENES <= 1 << GENE_BITS);

pub struct Ranker {
    /// The scores over a power of two that brings them within ±1.
    scaled: Vec<f32>,
    /// Sort keys at first, and the genes' places and weights in the end.
    keys: Vec<u32>,
    /// The high digits above their genes, in order of the low digits.
    half_sorted: Vec<u32>,
    /// The bits that the sort keys leave out, and the genes in order of those. Empty if unused.
    fine_digits: Vec<u32>,
    finely_sorted: Vec<u32>,
}

impl Ranker {
    pub fn new(genes: usize, is_exact: bool) -> Self {
        let (each, fine) = (vec![0; genes], vec![0; if is_exact { genes } else { 0 }]);
        Self {
            scaled: vec![0.0; genes],
            keys: each.clone(),
            half_sorted: each,
            fine_digits: fine.clone(),
            finely_sorted: fine,
        }
    }

    /// Each gene's key, with its place from the top and |score|^power.
    pub fn rank(&mut self, level: Level, scores: &[f64], power: f64, format: KeyFormat) -> &[u32] {
        dispatch!(level, _ => self.make_sort_keys(scores));
        self.sort();
        dispatch!(level, _ => self.add_weights(power as f32, format));
        &self.keys
    }

    #[inline(always)]
    fn make_sort_keys(&mut self, scores: &[f64]) {
        let exponent = |score: &f64| (score.to_bits() >> 52) as u32 & 0x7ff;
        let largest = scores.iter().map(exponent).max().unwrap_or(0);
        let scale = f64::from_bits(u64::from(2045u32.saturating_sub(largest).max(1)) << 52);
        // The bits of sizes are in the sizes' order. Taking 1 from those of 0 puts them last.
        let mut below_least = 1f32.to_bits();
        for (scaled, score) in self.scaled.iter_mut().zip(scores) {
            *scaled = (score * scale) as f32;
            below_least = below_least.min(scaled.abs().to_bits().wrapping_sub(1));
        }
        let span = 1f32.to_bits() - below_least;
        let dropped = (span / (MIDDLE - 2)).checked_ilog2().map_or(0, |bits| bits + 1);
        for (key, &scaled) in self.keys.iter_mut().zip(&self.scaled) {
            let above_least = scaled.abs().to_bits().saturating_sub(below_least);
            let size = (above_least + (1 << dropped) - 1) >> dropped;
            *key = if scaled < 0.0 { MIDDLE + size } else { MIDDLE - size };
        }
        let mask = (1 << dropped) - 1;
        for (digit, &scaled) in self.fine_digits.iter_mut().zip(&self.scaled) {
            let rest = (scaled.abs().to_bits().saturating_sub(below_least) + mask) & mask;
            *digit = if scaled < 0.0 { rest } else { mask - rest };
        }
    }

    /// Replaces each sort key by its place.
    fn sort(&mut self) {
        let (low, high) = (|key: u32| key as usize % DIGITS, |key: u32| key >> DIGIT_BITS);
        let (mut by_low, mut by_high) = ([0u32; DIGITS], [0u32; DIGITS]);
        for &key in &self.keys {
            by_low[low(key)] += 1;
            by_high[high(key) as usize % DIGITS] += 1;
        }
        counts_to_starts([&mut by_low, &mut by_high]);
        self.sort_finely();
        let (keys, half_sorted) = (&mut self.keys[..], &mut self.half_sorted[..]);
        let mut sort_low = |gene: u32, key: u32| {
            half_sorted[take(&mut by_low[low(key)]) as usize] = high(key) << GENE_BITS | gene;
        };
        if self.finely_sorted.is_empty() {
            (0..).zip(keys.iter()).for_each(|(gene, &key)| sort_low(gene, key));
        }
        self.finely_sorted.iter().for_each(|&gene| sort_low(gene, keys[gene as usize]));
        for &item in half_sorted.iter() {
            let gene = item as usize % (1 << GENE_BITS);
            keys[gene] = take(&mut by_high[(item >> GENE_BITS) as usize]);
        }
    }

    fn sort_finely(&mut self) {
        if self.fine_digits.is_empty() {
            return;
        }
        let mut by_digit = [0u32; DIGITS];
        self.fine_digits.iter().for_each(|&digit| by_digit[digit as usize] += 1);
        counts_to_starts([&mut by_digit]);
        for (gene, &digit) in (0..).zip(&self.fine_digits) {
            self.finely_sorted[take(&mut by_digit[digit as usize]) as usize] = gene;
        }
    }

    #[inline(always)]
    fn add_weights(&mut self, power: f32, format: KeyFormat) {
        if power == 0.0 {
            self.scaled.fill(1.0);
        } else if power == 2.0 {
            self.scaled.iter_mut().for_each(|score| *score *= *score);
        } else if power != 1.0 {
            self.scaled.iter_mut().for_each(|score| *score = libm::powf(score.abs(), power));
        }
        for (key, weight) in self.keys.iter_mut().zip(&self.scaled) {
            *key = format.encode(*key, weight.abs());
        }
    }
}

/// Several at once, so that no sum waits for the one before.
fn counts_to_starts<const N: usize>(mut tables: [&mut [u32; DIGITS]; N]) {
    let mut starts = [0; N];
    for digit in 0..DIGITS {
        for (table, start) in tables.iter_mut().zip(&mut starts) {
            *start += std::mem::replace(&mut table[digit], *start);
        }
    }
}

fn take(next: &mut u32) -> u32 {
    std::mem::replace(next, *next + 1)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch, prelude::*};

    use super::*;

    fn places(scores: &[f64], is_exact: bool) -> Vec<u32> {
        fn place<S: Simd>(simd: S, format: KeyFormat, key: u32) -> u32 {
            format.place::<S>(S::u32s::splat(simd, key))[0]
        }
        let (format, level) = (KeyFormat::new(scores.len(), 20.0), Level::new());
        let mut ranker = Ranker::new(scores.len(), is_exact);
        let keys = ranker.rank(level, scores, 1.0, format);
        keys.iter().map(|&key| dispatch!(level, simd => place(simd, format, key))).collect()
    }

    #[test]
    fn ranks_scores_of_any_range_and_keeps_the_order_of_ties() {
        let scores = [0.0, -1e-20, 3.0, 1e-20, -0.0, 3.001, -1e9, 3.0, 0.0];
        for is_exact in [false, true] {
            assert_eq!(places(&scores, is_exact), [4, 7, 1, 3, 5, 0, 8, 2, 6]);
        }
    }

    #[test]
    fn exact_ranks_tell_neighbours_in_single_precision_apart() {
        let scores = [1e-20, 1.0, 1.000_000_2, -1.000_000_2, -1.0];
        assert_eq!(places(&scores, true), [2, 1, 0, 4, 3]);
    }
}
