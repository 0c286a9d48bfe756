//! Fisher's exact test, in log space.

use std::collections::HashMap;
use std::f64::consts::TAU;

use crate::{Context, Outcome};

/// `drawn` of `total` things were picked, `marked` are of interest, and `overlap` are both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    pub overlap: u32,
    pub marked: u32,
    pub drawn: u32,
    pub total: u32,
}

impl Table {
    /// The same things, with those that were left as the ones that were drawn.
    pub(crate) fn unpicked(self) -> Self {
        Self { overlap: self.marked - self.overlap, drawn: self.total - self.drawn, ..self }
    }

    /// ln of the chance of this overlap or a larger one. O(its standard deviation).
    pub fn log_right_tail(self) -> f64 {
        let [k, m, n, total] = [self.overlap, self.marked, self.drawn, self.total].map(f64::from);
        if k <= (m + n - total).max(0.0) {
            return 0.0;
        }
        // Terms must fall for the sum to be short, so the bulk is found from the other side.
        if k * total < m * n {
            let fewer = Self { overlap: self.overlap - 1, ..self }.unpicked();
            return libm::log1p(-libm::exp(fewer.log_right_tail()));
        }
        let (mut term, mut sum, mut at) = (1.0, 1.0, k);
        while term > sum * 1e-17 {
            term *= (m - at) * (n - at) / ((at + 1.0) * (total - m - n + at + 1.0));
            sum += term;
            at += 1.0;
        }
        let share = n / total;
        let first = log_binomial(k, m, share) + log_binomial(n - k, total - m, share)
            - log_binomial(n, total, share);
        (first + libm::log(sum)).min(0.0)
    }
}

/// ln of a binomial probability by Loader's (2000) expansion, in which no large terms cancel.
fn log_binomial(hits: f64, trials: f64, chance: f64) -> f64 {
    let misses = trials - hits;
    if hits == 0.0 || misses == 0.0 {
        return trials * if hits == 0.0 { libm::log1p(-chance) } else { libm::log(chance) };
    }
    let deviance = |seen: f64, due: f64| seen * libm::log1p((seen - due) / due) - (seen - due);
    stirling_error(trials)
        - stirling_error(hits)
        - stirling_error(misses)
        - deviance(hits, trials * chance)
        - deviance(misses, trials * (1.0 - chance))
        + 0.5 * libm::log(trials / (TAU * hits * misses))
}

/// ln n! less Stirling's formula for it.
fn stirling_error(n: f64) -> f64 {
    if n < 30.0 {
        return libm::lgamma(n + 1.0) - n * libm::log(n) + n - 0.5 * libm::log(TAU * n);
    }
    let r = 1.0 / (n * n);
    (1.0 / 12.0 - r * (1.0 / 360.0 - r * (1.0 / 1260.0 - r / 1680.0))) / n
}

/// The right tails of `count` tables. Tables recur often, so each is worked out once a thread.
pub fn log_right_tails(
    context: &Context,
    count: usize,
    table: impl Fn(usize) -> Table + Sync,
) -> Outcome<Vec<f64>> {
    const CHUNK: usize = 1 << 14;
    let mut tails = vec![0.0; count];
    context.share(tails.chunks_mut(CHUNK).enumerate(), HashMap::new, |known, (chunk, tails)| {
        for (index, tail) in (chunk * CHUNK..).zip(tails) {
            let table = table(index);
            if table.overlap > 0 {
                *tail = *known.entry(table).or_insert_with(|| table.log_right_tail());
            }
        }
        Ok(())
    })?;
    Ok(tails)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lady_tasting_tea() {
        for (overlap, ways) in [(4, 1.0), (3, 17.0), (2, 53.0), (1, 69.0), (0, 70.0)] {
            let tail = Table { overlap, marked: 4, drawn: 4, total: 8 }.log_right_tail().exp();
            assert!((tail - ways / 70.0).abs() < 1e-13);
        }
    }
}
