//! GSVA's estimate of a gene's distribution function, with a normal kernel.
//!
//! GSVA sums over all pairs of samples. With many samples, the values are pooled on a fine grid
//! instead, which takes O(samples) and is as near the true sum as GSVA's table is.

use crate::ranks::descending;

/// GSVA reads the normal distribution from a table with this many steps to a standard deviation,
/// rounding down. Ranks, and so scores, match its own only if this does likewise.
const STEPS: f64 = 1000.0;
const REACH: usize = 8 * STEPS as usize;
/// Sums of this many to a probability are as fine as GSVA's doubles, and add up exactly.
const UNIT: f64 = (1u64 << 48) as f64;
const MOST_PAIRED_SAMPLES: usize = 500;
/// The grid's points are this many steps apart.
const SPACING: usize = 50;

pub struct Kernel {
    /// The normal distribution function less a half, at each step from 0.
    table: Vec<i64>,
    /// What a value adds at each point of the grid within its reach, from the lowest.
    around: Vec<f64>,
}

impl Kernel {
    pub fn new() -> Self {
        let above_half = |step| libm::erf(step as f64 / STEPS / std::f64::consts::SQRT_2) / 2.0;
        let table: Vec<i64> =
            (0..=REACH).map(|step| (above_half(step) * UNIT).round() as i64).collect();
        let rising = || table.iter().step_by(SPACING).map(|&mass| mass as f64);
        let around = rising().skip(1).rev().map(|mass| -mass).chain(rising()).collect();
        Self { table, around }
    }

    /// The estimate at each of `values`, up to a scale and shift that all genes share.
    pub fn levels(&self, values: &[f64]) -> Vec<f64> {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let steps_per_unit = STEPS / ((squares / (count - 1.0)).sqrt() / 4.0);
        let steps: Vec<f64> = values.iter().map(|value| (value - mean) * steps_per_unit).collect();
        if steps.len() <= MOST_PAIRED_SAMPLES {
            self.by_pairs(&steps)
        } else {
            self.by_grid(&steps)
        }
    }

    fn by_pairs(&self, steps: &[f64]) -> Vec<f64> {
        let order = descending(steps);
        let sorted: Vec<f64> = order.iter().map(|&sample| steps[sample as usize]).collect();
        let (mut sums, mut levels) = (vec![0i64; steps.len()], vec![0.0; steps.len()]);
        for (place, &sample) in order.iter().enumerate() {
            let mut own = sums[place];
            for (sum, lower) in sums[place + 1..].iter_mut().zip(&sorted[place + 1..]) {
                // Adding 2^52 leaves the nearest whole number in the low bits, faster than a cast.
                let apart = (sorted[place] - lower - 0.5).max(0.0) + (1u64 << 52) as f64;
                let mass = self.table[(apart.to_bits() as u32 as usize).min(REACH)];
                own += mass;
                *sum -= mass;
            }
            levels[sample as usize] = own as f64;
        }
        levels
    }

    /// Each value is shared between its two nearest points, and its level read from the same two.
    fn by_grid(&self, steps: &[f64]) -> Vec<f64> {
        let lowest = steps.iter().copied().fold(f64::INFINITY, f64::min);
        let places: Vec<(usize, f64)> = (steps.iter().map(|step| (step - lowest) / SPACING as f64))
            .map(|place| (place as usize, place - (place as usize) as f64))
            .collect();
        let points = places.iter().map(|(point, _)| point + 2).max().unwrap_or(0);
        let (reach, half) = (self.around.len() / 2, self.table[REACH] as f64);
        let mut masses = vec![0.0; points];
        for &(point, past) in &places {
            masses[point] += 1.0 - past;
            masses[point + 1] += past;
        }
        let (mut padded, mut below) = (vec![0.0; points + self.around.len()], 0.0);
        for (point, &mass) in masses.iter().enumerate().filter(|(_, mass)| **mass > 0.0) {
            let sums = padded[point..].iter_mut().zip(&self.around);
            sums.for_each(|(sum, share)| *sum += mass * (share + half));
        }
        let levels = &mut padded[reach..];
        for (level, mass) in levels[reach + 1..].iter_mut().zip(&masses) {
            below += mass;
            *level += below * 2.0 * half;
        }
        let shift = half * steps.len() as f64;
        let read = |&(point, past): &(usize, f64)| {
            levels[point] + past * (levels[point + 1] - levels[point]) - shift
        };
        places.iter().map(read).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    #[test]
    fn the_grid_agrees_with_the_pairs_on_skewed_and_tied_values() {
        let (kernel, mut stream) = (Kernel::new(), Stream::new(0, 0));
        let skewed = |_| (libm::exp(stream.normal()) - 1.0).max(0.0) * 2.0 * STEPS;
        let steps: Vec<f64> = (0..700).map(skewed).collect();
        for (grid, pairs) in kernel.by_grid(&steps).into_iter().zip(kernel.by_pairs(&steps)) {
            assert!((grid - pairs).abs() / UNIT / 700.0 < 3e-4);
        }
    }
}
