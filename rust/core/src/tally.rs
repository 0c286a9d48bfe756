//! The engine's third stage: counts of how null scores compare with the observed ones.
//!
//! An item is a set or a gene. Every count is an integer, so tallies of any division of the
//! draws add up to the same bits, and none grows with the number of draws.

use fearless_simd::{Level, dispatch};

use crate::walk::ROUNDING;

/// Sums of scores are in units of one over this.
pub const SUM_UNIT: f32 = (1 << 30) as f32;
/// Sums of shares are in units of one over this.
pub const SHARE_UNIT: u64 = 1 << 36;
/// The most draws whose shares fit 63 bits.
pub const MOST_DRAWS: u64 = 100_000_000;

/// The rows of a tally, each with a count for each item.
///
/// The first six concern the item's own null scores: how many are positive and negative, the
/// sums of their sizes, and how many reach its observed size on either side. The rest concern the
/// scaled scores of all items, against the item's scaled size: the sums over draws of the share
/// of each sign that reaches it, the count of either sign, and the draws whose most extreme score
/// reaches it. The last two rows count the draws that have a score of each sign at all.
pub const ROWS: [&str; 14] = [
    "positive",
    "negative",
    "positive_sum",
    "negative_sum",
    "above",
    "below",
    "positive_share",
    "negative_share",
    "pooled",
    "highest",
    "lowest",
    "largest",
    "positive_draws",
    "negative_draws",
];
const OWN_ROWS: usize = 6;
const POOLED_ROWS: usize = 6;

/// What null scores are compared with.
pub struct Thresholds {
    own: Vec<f32>,
    pooled: Option<Pooled>,
}

struct Pooled {
    /// What each item's positive and negative scores are multiplied by.
    scales: Vec<[f32; 2]>,
    /// The distinct scaled thresholds, ascending.
    levels: Vec<f32>,
    /// Each item's index among the levels.
    level_of: Vec<usize>,
    /// For each cell of an even grid, the number of levels in the cells below it.
    grid: Vec<u32>,
    cells_per_unit: f32,
}

impl Thresholds {
    /// Without `scales`, items are not compared with each other, and those rows stay 0.
    pub fn new(observed: &[f32], scales: Option<Vec<[f32; 2]>>, slack: f32) -> Self {
        let lowered = |score: &f32| (score.abs() * (1.0 - ROUNDING) - slack).max(0.0);
        let own: Vec<f32> = observed.iter().map(lowered).collect();
        let pooled = scales.map(|scales| {
            let items = own.iter().zip(observed).zip(&scales);
            let scaled: Vec<f32> = items
                .map(|((size, &score), scale)| size * scale[usize::from(score < 0.0)])
                .collect();
            Pooled::new(&scaled, scales)
        });
        Self { own, pooled }
    }
}

impl Pooled {
    fn new(scaled: &[f32], scales: Vec<[f32; 2]>) -> Self {
        let mut levels = scaled.to_vec();
        levels.sort_by(f32::total_cmp);
        levels.dedup();
        let level_of = scaled.iter().map(|size| levels.partition_point(|l| l < size)).collect();
        let cells = 16 * levels.len();
        let cells_per_unit = cells as f32 / levels.last().map_or(1.0, |top| top.max(1e-30));
        let mut grid = vec![0; cells + 2];
        for level in &levels {
            grid[((level * cells_per_unit) as usize).min(cells) + 1] += 1;
        }
        (1..grid.len()).for_each(|cell| grid[cell] += grid[cell - 1]);
        Self { scales, levels, level_of, grid, cells_per_unit }
    }

    /// The number of levels that `size` reaches.
    #[inline]
    fn reached(&self, size: f32) -> usize {
        let cell = ((size * self.cells_per_unit) as u32 as usize).min(self.grid.len() - 2);
        let (first, end) = (self.grid[cell] as usize, self.grid[cell + 1] as usize);
        if end - first > 1 {
            return first + self.levels[first..end].partition_point(|&level| level <= size);
        }
        // Nearly always: no branch on the one level that may be in the cell.
        first + usize::from(self.levels.get(first).is_some_and(|&level| level <= size))
    }
}

pub struct Tally<'a> {
    thresholds: &'a Thresholds,
    own: Vec<u64>,
    /// The pooled rows, by the number of levels reached.
    reached: Vec<[u64; 3]>,
    extremes_reached: Vec<[u64; 3]>,
    signed_draws: [u64; 2],
}

impl<'a> Tally<'a> {
    pub fn new(thresholds: &'a Thresholds) -> Self {
        let levels = thresholds.pooled.as_ref().map_or(0, |pooled| pooled.levels.len());
        Self {
            thresholds,
            own: vec![0; OWN_ROWS * thresholds.own.len()],
            reached: vec![[0; 3]; levels + 1],
            extremes_reached: vec![[0; 3]; levels + 1],
            signed_draws: [0; 2],
        }
    }

    /// Counts one draw. Returns its largest scaled size, or 0 if there are no scales.
    pub fn add(&mut self, level: Level, scores: &[f32]) -> f32 {
        dispatch!(level, _ => self.add_own(scores));
        self.thresholds.pooled.as_ref().map_or(0.0, |pooled| self.add_pooled(pooled, scores))
    }

    #[inline(always)]
    fn add_own(&mut self, scores: &[f32]) {
        let mut rows = self.own.chunks_exact_mut(scores.len());
        let mut count = |measure: fn(f32, f32) -> u32| {
            let row = rows.next().expect("there is a row for each measure");
            for ((count, &score), &threshold) in
                row.iter_mut().zip(scores).zip(&self.thresholds.own)
            {
                *count += u64::from(measure(score, threshold));
            }
        };
        count(|score, _| (score > 0.0).into());
        count(|score, _| (score < 0.0).into());
        count(|score, _| fixed_point(score));
        count(|score, _| fixed_point(-score));
        count(|score, threshold| (score >= threshold).into());
        count(|score, threshold| (score <= -threshold).into());
    }

    fn add_pooled(&mut self, pooled: &Pooled, scores: &[f32]) -> f32 {
        let positives = scores.iter().filter(|&&score| score > 0.0).count() as u64;
        let negatives = scores.iter().filter(|&&score| score < 0.0).count() as u64;
        let shares = [positives, negatives].map(|count| SHARE_UNIT / count.max(1));
        let (mut highest, mut lowest) = (0f32, 0f32);
        for (&score, scale) in scores.iter().zip(&pooled.scales) {
            let side = usize::from(score < 0.0);
            let scaled = score * scale[side];
            highest = if scaled > highest { scaled } else { highest };
            lowest = if scaled < lowest { scaled } else { lowest };
            let counts = &mut self.reached[pooled.reached(scaled.abs())];
            counts[side] += shares[side] * u64::from(score != 0.0);
            counts[2] += 1;
        }
        let largest = highest.max(-lowest);
        for (row, size) in [highest, -lowest, largest].into_iter().enumerate() {
            self.extremes_reached[pooled.reached(size)][row] += 1;
        }
        self.signed_draws[0] += u64::from(positives > 0);
        self.signed_draws[1] += u64::from(negatives > 0);
        largest
    }

    /// The counts, in the order of `ROWS`.
    pub fn finish(mut self) -> Vec<u64> {
        let items = self.thresholds.own.len();
        if let Some(pooled) = &self.thresholds.pooled {
            for table in [&mut self.reached, &mut self.extremes_reached] {
                for level in (1..table.len()).rev() {
                    (0..3).for_each(|row| table[level - 1][row] += table[level][row]);
                }
                let table = &*table;
                let row =
                    |row: usize| pooled.level_of.iter().map(move |&level| table[level + 1][row]);
                self.own.extend((0..POOLED_ROWS / 2).flat_map(row));
            }
            self.signed_draws.iter().for_each(|&n| self.own.extend(std::iter::repeat_n(n, items)));
        }
        self.own.resize(ROWS.len() * items, 0);
        self.own
    }
}

/// A score between 0 and 1 in units of `SUM_UNIT`, to 23 bits. Unlike a cast, this vectorises.
#[inline(always)]
fn fixed_point(score: f32) -> u32 {
    ((score.clamp(0.0, 1.0) + 1.0).to_bits() - 1f32.to_bits()) << 7
}
