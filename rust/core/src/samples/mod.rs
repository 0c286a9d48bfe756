//! Scores of sets in single samples, and sums of samples.

mod gsva;
mod kernel;
mod pooling;
mod rank_sums;
mod slopes;

pub use gsva::gsva;
pub use pooling::add_to_groups;
pub use rank_sums::{RankSum, rank_sums};
pub use slopes::{WeightedSets, slopes};

/// A block of samples, dense or sparse.
pub trait Samples: Sync {
    fn count(&self) -> usize;
    fn genes(&self) -> usize;
    /// A sample's genes and values. Any gene that it leaves out is 0, and NaN is a missing value.
    fn entries(&self, sample: usize) -> impl Iterator<Item = (u32, f64)>;
}

/// Compressed rows, as SciPy holds them.
pub struct Sparse<'a, T> {
    pub offsets: &'a [i64],
    pub columns: &'a [i32],
    pub values: &'a [T],
    pub genes: usize,
}

impl<T: Copy + Into<f64> + Sync> Samples for Sparse<'_, T> {
    fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    fn genes(&self) -> usize {
        self.genes
    }

    fn entries(&self, sample: usize) -> impl Iterator<Item = (u32, f64)> {
        let span = self.offsets[sample] as usize..self.offsets[sample + 1] as usize;
        let pairs = self.columns[span.clone()].iter().zip(&self.values[span]);
        pairs.map(|(&gene, &value)| (gene as u32, value.into()))
    }
}
