//! A gene's place and weight in 32 bits, such that keys sort by place.
//!
//! The place takes the top bits. The rest is an unsigned float: with 10,000 genes a weight keeps
//! 14 significant bits, and a score about five decimals, which is far below the noise of sampling.

use fearless_simd::prelude::*;

const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;

#[derive(Clone, Copy)]
pub struct KeyFormat {
    weight_bits: u32,
    /// The low bits of an `f32` that a key leaves out.
    dropped: u32,
    /// The bits of the `f32` whose code is 0.
    origin: u32,
}

impl KeyFormat {
    /// The most genes for which a weight keeps enough bits.
    pub const MOST_GENES: usize = 1 << 21;

    /// A format for weights up to 1 that span at most `octaves` powers of two.
    pub fn new(genes: usize, octaves: f64) -> Self {
        let exponent_bits = if octaves <= 30.0 { 5 } else { 6 };
        let place_bits = genes.next_power_of_two().trailing_zeros().max(4);
        let weight_bits = 32 - place_bits;
        Self {
            weight_bits,
            dropped: MANTISSA_BITS + exponent_bits - weight_bits,
            origin: 2f32.to_bits() - (1 << (MANTISSA_BITS + exponent_bits)),
        }
    }

    /// What a weight of 0 is read back as.
    #[inline(always)]
    pub fn lightest(self) -> f32 {
        f32::from_bits(self.origin)
    }

    #[inline(always)]
    pub fn encode(self, place: u32, weight: f32) -> u32 {
        let rounded = weight.to_bits().max(self.origin) - self.origin + (1 << self.dropped >> 1);
        place << self.weight_bits | rounded >> self.dropped
    }

    #[inline(always)]
    pub fn place<S: Simd>(self, keys: S::u32s) -> S::u32s {
        keys >> S::u32s::splat(keys.token(), self.weight_bits)
    }

    #[inline(always)]
    pub fn weight<S: Simd>(self, keys: S::u32s) -> S::f32s {
        let shifted = keys << S::u32s::splat(keys.token(), self.dropped);
        S::f32s::from_bits(shifted & (((1 << self.weight_bits) - 1) << self.dropped) | self.origin)
    }
}
