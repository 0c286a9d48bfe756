//! An orthonormal basis of a design, for each gene of a tile on the samples that it has.
//!
//! `present` is 0 for a missing value, and otherwise the root of the sample's weight, by which the
//! values have been multiplied.

use fearless_simd::{f64x8, prelude::*};

use super::tiles::{HALVES, Row};

/// A column that keeps less than this share of its squared length depends on the earlier ones.
pub const DEPENDENT: f64 = 1e-18;

pub struct Basis<'a> {
    blocks: &'a [Vec<u32>],
    /// Column after column, a row for each sample. Dependent columns are 0.
    columns: Vec<Row>,
    samples: usize,
    /// The length of the last column once the others were taken out of it.
    pub last_length: Row,
}

impl<'a> Basis<'a> {
    pub fn new(blocks: &'a [Vec<u32>]) -> Self {
        let samples = blocks.iter().map(Vec::len).sum();
        Self { blocks, columns: Vec::new(), samples, last_length: Row::default() }
    }

    pub fn columns(&self) -> std::slice::ChunksExact<'_, Row> {
        self.columns.chunks_exact(self.samples)
    }

    /// Rebuilds the basis by Gram-Schmidt from `design`, which lies column after column. Block
    /// means are taken out first. With `rank_last`, the last column is replaced by its ranks.
    #[inline(always)]
    pub fn fit<S: Simd>(&mut self, simd: S, design: &[f64], present: &[Row], rank_last: bool) {
        self.columns.resize(design.len(), Row::default());
        for (index, values) in design.chunks_exact(self.samples).enumerate() {
            let (earlier, rest) = self.columns.split_at_mut(index * self.samples);
            let (column, later) = rest.split_at_mut(self.samples);
            for half in HALVES {
                if rank_last && later.is_empty() {
                    write_ranks(simd, half, values, present, column);
                } else {
                    for ((row, mask), &value) in column.iter_mut().zip(present).zip(values) {
                        row.store(half, mask.load(simd, half) * value);
                    }
                }
                let before = dot(simd, half, column, column);
                project_out(simd, half, self.blocks, earlier, present, column);
                let after = dot(simd, half, column, column);
                self.last_length.store(half, after.sqrt());
                let zero = f64x8::splat(simd, 0.0);
                let scale = after.simd_gt(before * DEPENDENT).select(after.sqrt().recip(), zero);
                for row in column.iter_mut() {
                    row.store(half, row.load(simd, half) * scale);
                }
            }
        }
    }

    /// Leaves what the blocks and all columns but the last do not explain of `values`.
    #[inline(always)]
    pub fn remove_nuisance<S: Simd>(&self, simd: S, present: &[Row], values: &mut [Row]) {
        let covariates = &self.columns[..self.columns.len() - self.samples];
        for half in HALVES {
            project_out(simd, half, self.blocks, covariates, present, values);
        }
    }

    /// Leaves what the whole design does not explain of `values`.
    #[inline(always)]
    pub fn remove_all<S: Simd>(&self, simd: S, present: &[Row], values: &mut [Row]) {
        for half in HALVES {
            project_out(simd, half, self.blocks, &self.columns, present, values);
        }
    }

    pub fn last_column(&self) -> &[Row] {
        &self.columns[self.columns.len() - self.samples..]
    }

    /// With 0 for a gene on whose samples the last column depends on the others.
    pub fn last_length_if_used(&self) -> Row {
        let mut lengths = self.last_length;
        for (lane, length) in lengths.lanes_mut().iter_mut().enumerate() {
            if self.last_column().iter().all(|row| row.lanes()[lane] == 0.0) {
                *length = 0.0;
            }
        }
        lengths
    }

    /// The residual degrees of freedom of one lane's gene.
    pub fn df(&self, present: &[Row], lane: usize) -> f64 {
        let known = |block: &Vec<u32>| -> f64 {
            block.iter().map(|&s| f64::from(present[s as usize].lanes()[lane] > 0.0)).sum()
        };
        let within_blocks: f64 =
            self.blocks.iter().map(|block| (known(block) - 1.0).max(0.0)).sum();
        let used = self.columns().filter(|rows| rows.iter().any(|row| row.lanes()[lane] != 0.0));
        within_blocks - used.count() as f64
    }
}

#[inline(always)]
pub fn dot<S: Simd>(simd: S, half: usize, a: &[Row], b: &[Row]) -> f64x8<S> {
    let mut sum = f64x8::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sum = a.load(simd, half).mul_add_precise(b.load(simd, half), sum);
    }
    sum
}

#[inline(always)]
fn project_out<S: Simd>(
    simd: S,
    half: usize,
    blocks: &[Vec<u32>],
    columns: &[Row],
    present: &[Row],
    values: &mut [Row],
) {
    for block in blocks {
        let (mut sum, mut count) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
        for &sample in block {
            let root = present[sample as usize].load(simd, half);
            sum += values[sample as usize].load(simd, half) * root;
            count += root * root;
        }
        let mean = sum / count.max(f64::MIN_POSITIVE);
        for &sample in block {
            let (row, mask) = (&mut values[sample as usize], &present[sample as usize]);
            row.store(half, row.load(simd, half) - mean * mask.load(simd, half));
        }
    }
    for column in columns.chunks_exact(values.len()) {
        let along = dot(simd, half, column, values);
        for (row, unit) in values.iter_mut().zip(column) {
            row.store(half, row.load(simd, half) - along * unit.load(simd, half));
        }
    }
}

/// Mean ranks of `values` among the samples that each gene has.
#[inline(always)]
fn write_ranks<S: Simd>(simd: S, half: usize, values: &[f64], present: &[Row], ranks: &mut [Row]) {
    let order = crate::ranks::descending(values);
    let mut above = f64x8::splat(simd, 0.0);
    for run in crate::ranks::tied_runs(values, &order) {
        let mut tied = f64x8::splat(simd, 0.0);
        for &sample in &order[run.clone()] {
            tied += present[sample as usize].load(simd, half);
        }
        for &sample in &order[run] {
            let mask = present[sample as usize].load(simd, half);
            ranks[sample as usize].store(half, -(above + tied * 0.5) * mask);
        }
        above += tied;
    }
}
