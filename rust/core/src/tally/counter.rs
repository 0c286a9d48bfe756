//! One thread's tally in the making.
//!
//! Comparing every score with every item's threshold would take O(items²) a draw. Instead each
//! score is counted once, under the number of levels that it reaches, and the counts are summed
//! from the top level down at the end.

use fearless_simd::{Level, Simd, dispatch};

use super::Sign::{Negative, Positive};
use super::precision::FixedPoint;
use super::thresholds::Pooled;
use super::{BySign, Tally, Thresholds, WHOLE_SHARE};

/// How many of a draw's scores have one sign, and the largest of their scaled sizes.
type Side = (u64, f32);

pub struct Counter<'a> {
    thresholds: &'a Thresholds,
    fixed_point: FixedPoint,
    /// Only the items' own fields are filled in before the end.
    tally: Tally,
    /// By the number of levels reached.
    scores: Vec<u64>,
    shares: Vec<BySign<u64>>,
    extremes: Vec<Extremes>,
    signed_draws: BySign<u64>,
    /// Working memory for one draw's scaled sizes, and their cells, which become levels.
    sizes: Vec<f32>,
    cells: Vec<u32>,
}

/// Counts of draws.
#[derive(Clone, Copy, Default)]
struct Extremes {
    highest: u64,
    lowest: u64,
    largest: u64,
}

impl<'a> Counter<'a> {
    pub fn new(thresholds: &'a Thresholds) -> Self {
        let levels = thresholds.pooled.as_ref().map_or(0, |pooled| pooled.level_count());
        Self {
            thresholds,
            fixed_point: FixedPoint::new(thresholds.precision),
            tally: Tally::empty(thresholds.own.len(), thresholds.precision.step()),
            scores: vec![0; levels + 1],
            shares: vec![BySign::default(); levels + 1],
            extremes: vec![Extremes::default(); levels + 1],
            signed_draws: BySign::default(),
            sizes: vec![0.0; thresholds.own.len()],
            cells: vec![0; thresholds.own.len()],
        }
    }

    /// Counts one draw. Returns its largest scaled size, or 0 if there are no scales.
    pub fn add(&mut self, level: Level, scores: &[f32]) -> f32 {
        dispatch!(level, _ => self.add_own(scores));
        self.add_pooled(level, scores)
    }

    /// Like `add`, for only the fields that compare the items with each other.
    pub fn add_pooled(&mut self, level: Level, scores: &[f32]) -> f32 {
        let Some(pooled) = &self.thresholds.pooled else { return 0.0 };
        let sides = dispatch!(level, _ => self.scale(pooled, scores));
        dispatch!(level, simd => self.add_scaled(simd, pooled, scores, sides))
    }

    /// A loop for each field, as such loops vectorise.
    #[inline(always)]
    fn add_own(&mut self, scores: &[f32]) {
        let (tally, fixed_point) = (&mut self.tally, self.fixed_point);
        let signed = || scores.iter().copied();
        let with_thresholds = || signed().zip(&self.thresholds.own);
        add_each(&mut tally.positive, signed().map(|score| score > 0.0));
        add_each(&mut tally.negative, signed().map(|score| score < 0.0));
        add_each(&mut tally.positive_sum, signed().map(|score| fixed_point.steps(score)));
        add_each(&mut tally.negative_sum, signed().map(|score| fixed_point.steps(-score)));
        add_each(&mut tally.above, with_thresholds().map(|(score, &size)| score >= size));
        add_each(&mut tally.below, with_thresholds().map(|(score, &size)| score <= -size));
    }

    /// Fills in `sizes` and `cells`.
    #[inline(always)]
    fn scale(&mut self, pooled: &Pooled, scores: &[f32]) -> [Side; 2] {
        // The bits of sizes are in the sizes' order, and a maximum of integers vectorises.
        let (mut highest, mut lowest, mut positives, mut negatives) = (0, 0, 0, 0);
        for ((size, &score), scale) in self.sizes.iter_mut().zip(scores).zip(&pooled.scales.factors)
        {
            let (up, down) = (score * scale[Positive], score * scale[Negative]);
            *size = if score < 0.0 { down } else { up }.abs();
            highest = highest.max(if score < 0.0 { 0 } else { size.to_bits() });
            lowest = lowest.max(if score < 0.0 { size.to_bits() } else { 0 });
            positives += u32::from(score > 0.0);
            negatives += u32::from(score < 0.0);
        }
        let grid = pooled.grid;
        self.cells.iter_mut().zip(&self.sizes).for_each(|(cell, &size)| *cell = grid.cell(size));
        [(positives.into(), f32::from_bits(highest)), (negatives.into(), f32::from_bits(lowest))]
    }

    #[inline(always)]
    fn add_scaled<S: Simd>(
        &mut self,
        simd: S,
        pooled: &Pooled,
        scores: &[f32],
        sides: [Side; 2],
    ) -> f32 {
        let [(positives, highest), (negatives, lowest)] = sides;
        // Counting in the same loop would make each look-up wait for the last count.
        for (cell, &size) in self.cells.iter_mut().zip(&self.sizes) {
            *cell = pooled.reached(simd, size, *cell) as u32;
        }
        let by_level = &mut self.scores[..];
        self.cells.iter().for_each(|&reached| by_level[reached as usize] += 1);
        if pooled.scales.with_shares {
            let [up, down] = [positives, negatives].map(|count| WHOLE_SHARE / count.max(1));
            for (&reached, &score) in self.cells.iter().zip(scores) {
                let shares = &mut self.shares[reached as usize];
                shares[Positive] += up * u64::from(score > 0.0);
                shares[Negative] += down * u64::from(score < 0.0);
            }
        }
        let largest = highest.max(lowest);
        let reached = |size| pooled.reached(simd, size, pooled.grid.cell(size));
        self.extremes[reached(highest)].highest += 1;
        self.extremes[reached(lowest)].lowest += 1;
        self.extremes[reached(largest)].largest += 1;
        self.signed_draws[Positive] += u64::from(positives > 0);
        self.signed_draws[Negative] += u64::from(negatives > 0);
        largest
    }

    /// The tally of all threads.
    pub fn total(counters: impl IntoIterator<Item = Self>) -> Tally {
        counters.into_iter().map(Self::finish).reduce(Tally::merge).unwrap_or_default()
    }

    pub fn finish(self) -> Tally {
        let Self { thresholds, tally, scores, shares, extremes, signed_draws, .. } = self;
        let Some(pooled) = &thresholds.pooled else { return tally };
        Tally {
            positive_share: reaching(pooled, shares.iter().map(|shares| shares[Positive])),
            negative_share: reaching(pooled, shares.iter().map(|shares| shares[Negative])),
            pooled: reaching(pooled, scores.into_iter()),
            highest: reaching(pooled, extremes.iter().map(|draws| draws.highest)),
            lowest: reaching(pooled, extremes.iter().map(|draws| draws.lowest)),
            largest: reaching(pooled, extremes.iter().map(|draws| draws.largest)),
            positive_draws: vec![signed_draws[Positive]; tally.items()],
            negative_draws: vec![signed_draws[Negative]; tally.items()],
            ..tally
        }
    }
}

#[inline(always)]
fn add_each(totals: &mut [u64], amounts: impl Iterator<Item = impl Into<u64>>) {
    for (total, amount) in totals.iter_mut().zip(amounts) {
        *total += amount.into();
    }
}

/// For each item, the total that reaches its level, from totals by the number of levels reached.
fn reaching(pooled: &Pooled, by_levels_reached: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut at_least: Vec<u64> = by_levels_reached.collect();
    for levels in (1..at_least.len()).rev() {
        at_least[levels - 1] += at_least[levels];
    }
    pooled.level_of.iter().map(|&level| at_least[level + 1]).collect()
}
