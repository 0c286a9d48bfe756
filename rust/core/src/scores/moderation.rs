//! The moderated t (Smyth 2004): variances are drawn towards a prior that is fitted to all genes
//! by the moments of their logarithms. O(genes) a draw, as each draw has its own prior.

use fearless_simd::{f64x8, prelude::*};

use crate::special::{digamma, inverse_trigamma, trigamma};

pub struct Moderation {
    df: Vec<f64>,
    /// The genes that inform the prior: constant ones would only widen it.
    informative: Vec<u32>,
    /// For those genes, how far a log variance lies from the true one on average.
    log_bias: Vec<f64>,
    /// The mean variance of a log variance that sampling alone explains.
    sampling_spread: f64,
}

impl Moderation {
    pub fn new(df: impl Iterator<Item = f64>) -> Self {
        let df: Vec<f64> = df.collect();
        let informative: Vec<u32> =
            (0..df.len() as u32).filter(|&gene| df[gene as usize] > 0.0).collect();
        let halves = || informative.iter().map(|&gene| df[gene as usize] / 2.0);
        let log_bias = halves().map(|half| log_bias(2.0 * half)).collect();
        let sampling_spread = halves().map(trigamma).sum::<f64>() / informative.len() as f64;
        Self { df, informative, log_bias, sampling_spread }
    }

    /// Divides each effect by its gene's moderated standard deviation.
    #[inline(always)]
    pub fn standardise<S: Simd>(&self, simd: S, effects: &mut [f64], variances: &[f64]) {
        let (prior_df, prior_variance) = self.prior(simd, variances);
        let prior_squares = prior_df * prior_variance;
        for ((effect, variance), df) in effects.iter_mut().zip(variances).zip(&self.df) {
            let squares = (prior_squares + df * variance).max(f64::MIN_POSITIVE);
            *effect *= ((prior_df + df).max(1e-9) / squares).sqrt().min(1e150);
        }
    }

    /// The prior's degrees of freedom and variance.
    #[inline(always)]
    fn prior<S: Simd>(&self, simd: S, variances: &[f64]) -> (f64, f64) {
        let genes = self.informative.len();
        if genes < 2 {
            return (0.0, 0.0);
        }
        let mut logs: Vec<f64> = self.informative.iter().map(|&g| variances[g as usize]).collect();
        logs.resize(genes.next_multiple_of(8), 1.0);
        let mean_variance = sum(simd, &logs[..genes]) / genes as f64;
        for chunk in logs.as_chunks_mut::<8>().0 {
            log(f64x8::from_slice(simd, chunk)).store_slice(chunk);
        }
        logs.truncate(genes);
        logs.iter_mut().zip(&self.log_bias).for_each(|(log, bias)| *log -= bias);
        let mean = sum(simd, &logs) / genes as f64;
        logs.iter_mut().for_each(|log| *log = (*log - mean) * (*log - mean));
        let excess = sum(simd, &logs) / (genes - 1) as f64 - self.sampling_spread;
        let df = prior_df(excess);
        (df, if excess > 0.0 { libm::exp(mean + log_bias(df)) } else { mean_variance })
    }
}

/// How far the log of a variance with these degrees of freedom lies from the true one on average.
pub fn log_bias(df: f64) -> f64 {
    digamma(df / 2.0) - libm::log(df / 2.0)
}

/// From the spread of the log variances that sampling does not explain.
pub fn prior_df(excess: f64) -> f64 {
    const AS_GOOD_AS_INFINITE: f64 = 1e18;
    if excess > 0.0 { 2.0 * inverse_trigamma(excess) } else { AS_GOOD_AS_INFINITE }
}

/// A sum in eight fixed strands, so that its rounding is the same at any vector width.
#[inline(always)]
fn sum<S: Simd>(simd: S, values: &[f64]) -> f64 {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut strands = f64x8::splat(simd, 0.0);
    for chunk in chunks {
        strands += f64x8::load_array_ref(simd, chunk);
    }
    strands.iter().chain(rest).sum()
}

/// The natural logarithm of positive numbers, to about 1e-12, by the series of artanh.
#[inline(always)]
fn log<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    const TWO_TO_52: f64 = (1u64 << 52) as f64;
    // The offset centres the mantissa on 1, between the roots of a half and of two.
    let offset = 1f64.to_bits() - std::f64::consts::FRAC_1_SQRT_2.to_bits();
    let biased = (x.to_bits() + offset) >> 52;
    let mantissa = f64x8::from_bits(x.to_bits() - (biased << 52) + 1f64.to_bits());
    let exponent = f64x8::from_bits(biased | TWO_TO_52.to_bits()) - (TWO_TO_52 + 1023.0);
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let mut series = f64x8::splat(x.token(), 0.0);
    for odd in [13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series * (z * z) + 2.0 / odd;
    }
    exponent * std::f64::consts::LN_2 + z * series
}
