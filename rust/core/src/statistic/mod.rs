//! The engine's second stage: statistics, which turn the genes' scores into the items' scores.
//!
//! An item is a set or a gene. A [`Statistic`] is shared by all threads and never changes; each
//! thread asks it for a [`Scorer`], which owns the working memory.

mod each_gene;
mod running_sum;
mod sizes;
mod weighted_mean;

pub use each_gene::EachGene;
pub use running_sum::RunningSum;
pub use sizes::Sizes;
use weighted_mean::WeightedMean;

use crate::tally::Precision;
use crate::{Context, Outcome};

pub trait Statistic: Send + Sync {
    fn items(&self) -> usize;

    /// How large the scores get and how exact they are, which a tally needs to know.
    fn precision(&self) -> Precision;

    fn scorer(&self, context: &Context) -> Box<dyn Scorer + '_>;
}

/// A statistic with one thread's working memory.
pub trait Scorer: Send {
    /// Writes a score for each item from a score for each gene, both a draw after another.
    ///
    /// A draw's bits must not depend on the draws beside it, nor on the instruction set.
    fn score(
        &mut self,
        context: &Context,
        gene_scores: &[f64],
        item_scores: &mut [f32],
    ) -> Outcome<()>;
}

fn largest_size(scores: &[f64]) -> f64 {
    scores.iter().map(|score| score.abs()).fold(0.0, f64::max)
}
