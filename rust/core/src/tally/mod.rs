//! The engine's third stage: counts of how null scores compare with the observed ones.
//!
//! An item is a set or a gene. Every count and sum is an integer, so tallies of any division of
//! the draws add up to the same bits, and none takes more memory with more draws.

mod counter;
mod precision;
mod thresholds;

use std::ops::{Index, IndexMut};

pub(crate) use counter::Counter;
pub use precision::Precision;
pub(crate) use thresholds::Thresholds;

/// A share of 1 is this many steps.
const WHOLE_SHARE: u64 = 1 << 36;
/// The most draws whose sums and shares fit their integers.
pub const MOST_DRAWS: u64 = 100_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Positive,
    Negative,
}

impl Sign {
    /// 0 counts as positive.
    #[inline(always)]
    fn of(score: f32) -> Self {
        if score < 0.0 { Self::Negative } else { Self::Positive }
    }
}

/// A value for each sign. It is an array so that choosing one takes no branch.
#[derive(Clone, Copy, Debug, Default)]
pub struct BySign<T>([T; 2]);

impl<T> BySign<T> {
    pub fn new(positive: T, negative: T) -> Self {
        Self([positive, negative])
    }
}

impl<T> Index<Sign> for BySign<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, sign: Sign) -> &T {
        &self.0[sign as usize]
    }
}

impl<T> IndexMut<Sign> for BySign<T> {
    #[inline(always)]
    fn index_mut(&mut self, sign: Sign) -> &mut T {
        &mut self.0[sign as usize]
    }
}

/// What makes items comparable with each other.
pub struct Scales {
    /// What each item's positive and negative scores are multiplied by.
    pub factors: Vec<BySign<f32>>,
    /// Whether to sum the shares too, which only the Broad's FDR needs.
    pub with_shares: bool,
}

/// Each field has a number for each item.
///
/// Those up to `below` concern the item's own null scores. The rest compare the scaled scores of
/// all items with the item's scaled observed size, and stay 0 if there are no scales.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    /// The null scores of each sign.
    pub positive: Vec<u64>,
    pub negative: Vec<u64>,
    /// The sums of their sizes, in steps. See [`Tally::sum`].
    pub positive_sum: Vec<u64>,
    pub negative_sum: Vec<u64>,
    /// The null scores that reach the observed size, on either side of 0.
    pub above: Vec<u64>,
    pub below: Vec<u64>,
    /// The share of a draw's scores of each sign that reach it, summed over draws, in steps. See
    /// [`Tally::share`] and [`Scales::with_shares`].
    pub positive_share: Vec<u64>,
    pub negative_share: Vec<u64>,
    /// The scores of any item and sign that reach it.
    pub pooled: Vec<u64>,
    /// The draws whose highest score, lowest score, or either of them, reaches it.
    pub highest: Vec<u64>,
    pub lowest: Vec<u64>,
    pub largest: Vec<u64>,
    /// The draws that have a score of each sign at all: the same for every item.
    pub positive_draws: Vec<u64>,
    pub negative_draws: Vec<u64>,
    /// The size of a step of the sums: a power of two.
    pub sum_step: f64,
}

impl Tally {
    /// The tally of no draws.
    pub fn empty(items: usize, sum_step: f64) -> Self {
        let mut tally = Self { sum_step, ..Self::default() };
        tally.columns_mut().for_each(|column| *column = vec![0; items]);
        tally
    }

    pub fn items(&self) -> usize {
        self.positive.len()
    }

    /// The number that an entry of `positive_sum` or `negative_sum` stands for.
    pub fn sum(&self, steps: u64) -> f64 {
        steps as f64 * self.sum_step
    }

    /// The number that an entry of `positive_share` or `negative_share` stands for.
    pub fn share(steps: u64) -> f64 {
        steps as f64 / WHOLE_SHARE as f64
    }

    /// Whether the two have the same items and steps, as tallies of one engine do.
    pub fn can_merge(&self, other: &Self) -> bool {
        self.items() == other.items() && self.sum_step == other.sum_step
    }

    /// The tally of the draws of both.
    pub fn merge(mut self, mut other: Self) -> Self {
        assert!(self.can_merge(&other), "the tallies are of different statistics");
        for (totals, counts) in self.columns_mut().zip(other.columns_mut()) {
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total += *count);
        }
        self
    }

    /// Every field of integers, in a fixed order, for work that treats them all alike.
    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut Vec<u64>> {
        // Spelled out, so that a new field cannot be forgotten.
        let Self {
            positive,
            negative,
            positive_sum,
            negative_sum,
            above,
            below,
            positive_share,
            negative_share,
            pooled,
            highest,
            lowest,
            largest,
            positive_draws,
            negative_draws,
            sum_step: _,
        } = self;
        [
            positive,
            negative,
            positive_sum,
            negative_sum,
            above,
            below,
            positive_share,
            negative_share,
            pooled,
            highest,
            lowest,
            largest,
            positive_draws,
            negative_draws,
        ]
        .into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;
    use crate::{Level, instruction_sets};

    const ITEMS: usize = 37;

    fn count(level: Level, thresholds: &Thresholds, scores: &[f32]) -> Tally {
        let mut counter = Counter::new(thresholds);
        for draw in scores.chunks(ITEMS) {
            counter.add(level, draw);
        }
        counter.finish()
    }

    fn normal_scores(draws: usize, sd: f64) -> Vec<f32> {
        let mut stream = Stream::new(0, 0);
        (0..draws * ITEMS).map(|_| (sd * stream.normal()) as f32).collect()
    }

    #[test]
    fn sums_are_right_at_any_size() {
        for sd in [0.01, 1.0, 1e4, 1e9] {
            let scores = normal_scores(200, sd);
            let thresholds = Thresholds::new(&scores[..ITEMS], None, Precision::unbounded(sd));
            let tally = count(Level::new(), &thresholds, &scores);
            for (sums, sign) in [(&tally.positive_sum, 1.0), (&tally.negative_sum, -1.0)] {
                for (item, &sum) in sums.iter().enumerate() {
                    let own = scores[item..].iter().step_by(ITEMS);
                    let naive: f64 = own.map(|&score| f64::from(sign * score).max(0.0)).sum();
                    assert!((tally.sum(sum) / naive - 1.0).abs() < 1e-5);
                }
            }
        }
    }

    #[test]
    fn the_most_draws_of_the_largest_score_fit() {
        for observed in [0.0, 1.0, 1e4, 1e30] {
            let precision = Precision::unbounded(observed);
            let size = observed.max(1e4) as f32;
            let mut scores = [size; ITEMS];
            scores[1] = f32::INFINITY;
            let tally = count(Level::new(), &Thresholds::new(&scores, None, precision), &scores);
            let most = |item: usize| tally.positive_sum[item].checked_mul(MOST_DRAWS);
            let mean = |item| most(item).map(|sum| tally.sum(sum) / MOST_DRAWS as f64);
            assert_eq!(mean(0), Some(size.into()));
            assert_eq!(mean(1), Some(precision.bound.into()));
        }
    }

    #[test]
    fn any_division_of_the_draws_merges_to_the_same_bits() {
        let scores = normal_scores(50, 30.0);
        let scales = Scales { factors: vec![BySign::new(0.5, 2.0); ITEMS], with_shares: true };
        let thresholds =
            Thresholds::new(&scores[..ITEMS], Some(scales), Precision::unbounded(90.0));
        let whole = count(Level::new(), &thresholds, &scores);
        for (_, level) in instruction_sets() {
            let parts = scores.chunks(7 * ITEMS).map(|part| count(level, &thresholds, part));
            assert_eq!(parts.rev().reduce(Tally::merge).as_ref(), Some(&whole));
        }
    }
}
