//! Scores of sets in single samples, and sums of samples.

mod gsva;
mod kernel;
mod pooling;
mod slopes;
mod ssgsea;
mod top_ranks;

pub use gsva::gsva;
pub use pooling::add_to_groups;
pub use slopes::{WeightedSets, slopes};
pub use ssgsea::ssgsea;
pub use top_ranks::{TopRanks, top_ranks};

/// A block of samples, dense or sparse.
pub trait Samples: Sync {
    fn count(&self) -> usize;
    fn genes(&self) -> usize;
    /// A sample's genes and values. Any gene that it leaves out is 0, and NaN is a missing value.
    fn entries(&self, sample: usize) -> impl Iterator<Item = (u32, f64)>;
}

/// One sample, without its zeros.
#[derive(Default)]
struct Sample {
    /// The genes that have the `values`.
    held: Vec<u32>,
    values: Vec<f64>,
    missing: Vec<u32>,
}

impl Sample {
    #[inline(never)]
    fn read(&mut self, entries: impl Iterator<Item = (u32, f64)>) {
        let room = entries.size_hint().0;
        self.held.resize(room, 0);
        self.values.resize(room, 0.0);
        self.missing.clear();
        let (held, values, mut kept) = (&mut self.held[..], &mut self.values[..], 0);
        for (gene, value) in entries {
            (held[kept], values[kept]) = (gene, value);
            kept += usize::from(value.abs() > 0.0);
            if value.is_nan() {
                self.missing.push(gene);
            }
        }
        self.held.truncate(kept);
        self.values.truncate(kept);
    }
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
