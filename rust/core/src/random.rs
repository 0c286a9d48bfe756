//! Random streams. The draws are spelled out here because `rand` may change its own between
//! releases, and a seed must give the same result for good.

use fearless_simd::prelude::*;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

pub struct Stream(ChaCha8Rng);

impl Stream {
    /// The stream of one permutation, sweep or other unit of work.
    pub fn new(seed: u64, index: u64) -> Self {
        Self::within(seed, 0, index)
    }

    /// One of a family of streams, for work that has two indices.
    pub fn within(seed: u64, family: u64, index: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..16].copy_from_slice(&family.to_le_bytes());
        let mut generator = ChaCha8Rng::from_seed(key);
        generator.set_stream(index);
        Self(generator)
    }

    /// Uniform on `0..bound`, by Lemire's multiply-and-reject method.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        let bound = bound as u32;
        loop {
            let product = u64::from(self.0.next_u32()) * u64::from(bound);
            let low = product as u32;
            if low >= bound || low >= bound.wrapping_neg() % bound {
                return (product >> 32) as usize;
            }
        }
    }

    /// Uniform on the open interval from 0 to 1.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        ((self.0.next_u64() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(self.uniform())).sqrt();
        radius * libm::cos(std::f64::consts::TAU * self.uniform())
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.choose(items, items.len());
    }

    /// Moves `count` random items to the front, in random order, and returns them.
    pub fn choose<'a, T>(&mut self, items: &'a mut [T], count: usize) -> &'a [T] {
        for place in 0..count {
            items.swap(place, place + self.below(items.len() - place));
        }
        &items[..count]
    }
}

/// A short stream in each lane: xoshiro128+ (Blackman and Vigna 2021), whose top bits are good.
pub struct Uniforms<S: Simd>([S::u32s; 4]);

impl<S: Simd> Uniforms<S> {
    /// Lanes take their seeds in turn, so the draws are the same however many lanes there are.
    #[inline(always)]
    pub fn new(simd: S, seeds: &mut Stream) -> Self {
        let mut state = [S::u32s::splat(simd, 0); 4];
        for lane in 0..S::u32s::LEN {
            state.iter_mut().for_each(|word| word[lane] = seeds.0.next_u32());
        }
        Self(state)
    }

    #[inline(always)]
    pub fn token(&self) -> S {
        self.0[0].token()
    }

    /// Uniform on the open interval from 0 to 1, in 2^23 steps.
    #[inline(always)]
    pub fn next(&mut self) -> S::f32s {
        let [a, b, c, d] = self.0;
        let (mixed_c, mixed_d) = (c ^ a, d ^ b);
        self.0 = [a ^ mixed_d, b ^ mixed_c, mixed_c ^ (b << 9), (mixed_d << 11) | (mixed_d >> 21)];
        S::f32s::from_bits(((a + d) >> 9) | 1f32.to_bits()) - (1.0 - f32::EPSILON / 2.0)
    }

    /// Uniform on `0..bound`, but for a share of `bound` in 2^23.
    #[inline(always)]
    pub fn below(&mut self, bound: S::u32s) -> S::u32s {
        let scaled = self.next() * bound.cast_signed().to_float::<S::f32s>();
        scaled.to_int::<S::i32s>().cast_unsigned().min(bound - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shuffles_reach_every_order_equally() {
        let mut counts = std::collections::HashMap::new();
        for index in 0..6000 {
            let mut items = [0, 1, 2];
            Stream::new(1, index).shuffle(&mut items);
            *counts.entry(items).or_insert(0) += 1;
        }
        assert_eq!(counts.len(), 6);
        assert!(counts.values().all(|count| (880..1120).contains(count)));
    }
}
