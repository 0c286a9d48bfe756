//! Ranks null scores by a radix sort in two passes: O(genes), and stable, so that ties keep the
//! genes' order.
//!
//! The 22 bits of a sort key are spread over the range of a draw's sizes. That leaves about 17
//! significant bits, and never under 14, which is as many as a weight keeps.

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
}

impl Ranker {
    pub fn new(genes: usize) -> Self {
        Self { scaled: vec![0.0; genes], keys: vec![0; genes], half_sorted: vec![0; genes] }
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
    }

    /// Replaces each sort key by its place.
    fn sort(&mut self) {
        let (low, high) = (|key: u32| key as usize % DIGITS, |key: u32| key >> DIGIT_BITS);
        let (mut by_low, mut by_high) = ([0u32; DIGITS], [0u32; DIGITS]);
        for &key in &self.keys {
            by_low[low(key)] += 1;
            by_high[high(key) as usize % DIGITS] += 1;
        }
        let (mut low_start, mut high_start) = (0, 0);
        for (low, high) in by_low.iter_mut().zip(&mut by_high) {
            low_start += std::mem::replace(low, low_start);
            high_start += std::mem::replace(high, high_start);
        }
        let take = |next: &mut u32| std::mem::replace(next, *next + 1);
        let (keys, half_sorted) = (&mut self.keys[..], &mut self.half_sorted[..]);
        for (gene, &key) in (0u32..).zip(keys.iter()) {
            half_sorted[take(&mut by_low[low(key)]) as usize] = high(key) << GENE_BITS | gene;
        }
        for &item in half_sorted.iter() {
            let gene = item as usize % (1 << GENE_BITS);
            keys[gene] = take(&mut by_high[(item >> GENE_BITS) as usize]);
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

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch, prelude::*};

    use super::*;

    #[test]
    fn ranks_scores_of_any_range_and_keeps_the_order_of_ties() {
        let scores = [0.0, -1e-20, 3.0, 1e-20, -0.0, 3.001, -1e9, 3.0, 0.0];
        let (format, level) = (KeyFormat::new(scores.len(), 20.0), Level::new());
        fn place<S: Simd>(simd: S, format: KeyFormat, key: u32) -> u32 {
            format.place::<S>(S::u32s::splat(simd, key))[0]
        }
        let keys = Ranker::new(scores.len()).rank(level, &scores, 1.0, format).to_vec();
        let places = keys.iter().map(|&key| dispatch!(level, simd => place(simd, format, key)));
        assert!(places.eq([4, 7, 1, 3, 5, 0, 8, 2, 6]));
    }
}
