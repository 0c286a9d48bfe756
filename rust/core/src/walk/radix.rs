//! Ranks null scores by a radix sort of their single-precision bits: O(genes), and stable, so
//! that ties keep the genes' order.

use fearless_simd::{Level, dispatch};

use super::KeyFormat;

const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << DIGIT_BITS;

pub struct Ranker {
    /// The scores over a power of two that brings them within ±1.
    scaled: Vec<f32>,
    /// Sort keys at first, and the genes' places and weights in the end.
    keys: Vec<u32>,
    /// Sort keys above their genes.
    once_sorted: Vec<u64>,
    twice_sorted: Vec<u64>,
}

impl Ranker {
    pub fn new(genes: usize) -> Self {
        let (once_sorted, twice_sorted) = (vec![0; genes], vec![0; genes]);
        Self { scaled: vec![0.0; genes], keys: vec![0; genes], once_sorted, twice_sorted }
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
        for ((scaled, key), score) in self.scaled.iter_mut().zip(&mut self.keys).zip(scores) {
            *scaled = (score * scale) as f32 + 0.0;
            let bits = scaled.to_bits();
            *key = if bits >> 31 == 0 { bits ^ (u32::MAX >> 1) } else { bits };
        }
    }

    /// Replaces each sort key by its place.
    fn sort(&mut self) {
        let digit = |key: u32, pass: u32| (key >> (pass * DIGIT_BITS)) as usize % DIGITS;
        let mut next = [[0u32; DIGITS]; 3];
        for &key in &self.keys {
            (0..3).for_each(|pass| next[pass][digit(key, pass as u32)] += 1);
        }
        let mut starts = [0; 3];
        for slot in 0..DIGITS {
            for (start, next) in starts.iter_mut().zip(&mut next) {
                *start += std::mem::replace(&mut next[slot], *start);
            }
        }
        let mut take = |key: u32, pass: usize| {
            let slot = &mut next[pass][digit(key, pass as u32)];
            std::mem::replace(slot, *slot + 1)
        };
        let (once, twice) = (&mut self.once_sorted[..], &mut self.twice_sorted[..]);
        let keys = &mut self.keys[..];
        for (gene, &key) in (0u64..).zip(keys.iter()) {
            once[take(key, 0) as usize] = u64::from(key) << 32 | gene;
        }
        for &item in once.iter() {
            twice[take((item >> 32) as u32, 1) as usize] = item;
        }
        for &item in twice.iter() {
            keys[item as u32 as usize] = take((item >> 32) as u32, 2);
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
