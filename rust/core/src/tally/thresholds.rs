//! What null scores are compared with.

use fearless_simd::{f32x8, prelude::*};

use super::{Precision, Scales, Sign};

/// Single-precision scores that differ by less than this share are equal but for rounding.
const RELATIVE_ROUNDING: f32 = 3e-7;
/// A score is compared with this many levels at once, which is more than most cells hold.
const WINDOW: usize = 8;

pub struct Thresholds {
    /// Each item's observed size, lowered so that a null score that ties with it reaches it.
    pub(super) own: Vec<f32>,
    pub(super) pooled: Option<Pooled>,
    pub(super) precision: Precision,
}

/// The scaled thresholds of all items, with an index that places a score among them in O(1).
pub(super) struct Pooled {
    pub scales: Scales,
    /// The distinct scaled thresholds, ascending, and then a window that nothing reaches.
    levels: Vec<f32>,
    /// Each item's index among the levels.
    pub level_of: Vec<usize>,
    pub grid: Grid,
    /// For each cell of the grid, the number of levels in the cells below it.
    below_cell: Vec<u32>,
}

/// Cells that are even in 1 / (size + the middle level), so that outliers stretch them little.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    middle: f32,
    origin: f32,
    cells_per_unit: f32,
    last: f32,
}

impl Grid {
    /// About a cell for each of `levels`, which ascend.
    fn over(levels: &[f32]) -> Self {
        let level = |place: usize| levels.get(place).copied().unwrap_or_default();
        let (middle, last) = (level(levels.len() / 2).max(1e-30), levels.len() as f32);
        let [origin, end] = [0, levels.len().max(1) - 1].map(|place| 1.0 / (level(place) + middle));
        Self { middle, origin, cells_per_unit: last / (origin - end).max(1e-30), last }
    }

    /// It never falls as `size` rises, rounding included.
    #[inline(always)]
    pub fn cell(self, size: f32) -> u32 {
        /// Adding this leaves the nearest whole number in the low bits. That vectorises.
        const WHOLE: f32 = (1 << 23) as f32;
        let cell = (self.origin - 1.0 / (size + self.middle)) * self.cells_per_unit;
        let cell = if cell > 0.0 { cell } else { 0.0 };
        (WHOLE + if cell < self.last { cell } else { self.last }).to_bits() - WHOLE.to_bits()
    }
}

impl Thresholds {
    /// Without `scales`, items are not compared with each other.
    pub fn new(observed: &[f32], scales: Option<Scales>, precision: Precision) -> Self {
        let lowered =
            |score: &f32| (score.abs() * (1.0 - RELATIVE_ROUNDING) - precision.slack).max(0.0);
        let own: Vec<f32> = observed.iter().map(lowered).collect();
        let pooled = scales.map(|scales| {
            let scaled = |item: usize| own[item] * scales.factors[item][Sign::of(observed[item])];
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
        let grid = Grid::over(&levels);
        let mut below_cell = vec![0; grid.cell(f32::INFINITY) as usize + 2];
        levels.iter().for_each(|&level| below_cell[grid.cell(level) as usize + 1] += 1);
        (1..below_cell.len()).for_each(|cell| below_cell[cell] += below_cell[cell - 1]);
        levels.extend([f32::NAN; WINDOW]);
        Self { scales, levels, level_of, grid, below_cell }
    }

    pub fn level_count(&self) -> usize {
        self.levels.len() - WINDOW
    }

    /// The number of levels that `size`, which lies in `cell`, reaches.
    #[inline(always)]
    pub fn reached<S: Simd>(&self, simd: S, size: f32, cell: u32) -> usize {
        let first = self.below_cell[cell as usize] as usize;
        let window = f32x8::from_slice(simd, &self.levels[first..first + WINDOW]);
        match window.simd_le(size).to_bitmask().trailing_ones() as usize {
            WINDOW => first + self.levels[first..].partition_point(|&level| level <= size),
            reached => first + reached,
        }
    }
}
