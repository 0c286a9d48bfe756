//! What null scores are compared with.

use super::{Precision, Scales, Sign};

/// Single-precision scores that differ by less than this share are equal but for rounding.
const RELATIVE_ROUNDING: f32 = 3e-7;
/// Enough that a cell of the grid seldom holds two levels.
const CELLS_PER_LEVEL: usize = 16;
/// But a larger grid than this costs more in reads from memory than it saves.
const CACHED_CELLS: usize = 1 << 17;

pub struct Thresholds {
    /// Each item's observed size, lowered so that a null score that ties with it reaches it.
    pub(super) own: Vec<f32>,
    pub(super) pooled: Option<Pooled>,
    pub(super) precision: Precision,
}

/// The scaled thresholds of all items, with an index that places a score among them in O(1).
pub(super) struct Pooled {
    pub scales: Scales,
    /// The distinct scaled thresholds, ascending.
    pub levels: Vec<f32>,
    /// Each item's index among the levels.
    pub level_of: Vec<usize>,
    /// For each cell of an even grid, the number of levels in the cells below it.
    grid: Vec<u32>,
    cells_per_unit: f32,
}

impl Thresholds {
    /// Without `scales`, items are not compared with each other.
    pub fn new(observed: &[f32], scales: Option<Scales>, precision: Precision) -> Self {
        let lowered =
            |score: &f32| (score.abs() * (1.0 - RELATIVE_ROUNDING) - precision.slack).max(0.0);
        let own: Vec<f32> = observed.iter().map(lowered).collect();
        let pooled = scales.map(|scales| {
            let scaled = |item: usize| own[item] * scales[item][Sign::of(observed[item])];
            let scaled: Vec<f32> = (0..own.len()).map(scaled).collect();
            Pooled::new(&scaled, scales)
        });
        Self { own, pooled, precision }
    }
}

impl Pooled {
    fn new(scaled: &[f32], scales: Scales) -> Self {
        let mut levels = scaled.to_vec();
        levels.sort_by(f32::total_cmp);
        levels.dedup();
        let level_of = scaled.iter().map(|size| levels.partition_point(|l| l < size)).collect();
        let cells = (CELLS_PER_LEVEL * levels.len()).min(CACHED_CELLS.max(3 * levels.len()));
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
    pub fn reached(&self, size: f32) -> usize {
        let cell = ((size * self.cells_per_unit) as u32 as usize).min(self.grid.len() - 2);
        let (first, end) = (self.grid[cell] as usize, self.grid[cell + 1] as usize);
        if end - first > 1 {
            return first + self.levels[first..end].partition_point(|&level| level <= size);
        }
        // Nearly always: no branch on the one level that may be in the cell.
        first + usize::from(self.levels.get(first).is_some_and(|&level| level <= size))
    }
}
