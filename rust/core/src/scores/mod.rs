//! The engine's first stage: sources of gene scores, observed and under the null.

mod basis;
mod fit;
mod labellings;
mod linear;
mod moderation;
mod tiles;
mod trend;
mod two_class;

pub use fit::{Fit, fit};
pub use labellings::Labellings;
pub use linear::{Linear, LinearMetric, Resampling};
pub use tiles::Profiles;
pub use two_class::{TwoClass, TwoClassMetric};

use crate::random::Stream;
use crate::{Context, Outcome};

/// The data as they are, or the null's draw with this index.
#[derive(Clone, Copy, Debug)]
pub enum Draw {
    Observed,
    Null(u64),
}

pub trait Source: Send + Sync {
    fn genes(&self) -> usize;

    /// Whether the draws are all the labellings that there are.
    fn is_exact(&self) -> bool {
        false
    }

    /// Writes one finite score for each gene, a draw after another.
    fn fill(&self, context: &Context, draws: &[Draw], scores: &mut [f64]) -> Outcome<()>;

    fn observed(&self, context: &Context) -> Outcome<Vec<f64>> {
        let mut scores = vec![0.0; self.genes()];
        self.fill(context, &[Draw::Observed], &mut scores)?;
        Ok(scores)
    }
}

/// Fixed scores dealt to the genes at random, which makes every set a random set.
pub struct ShuffledGenes {
    pub scores: Vec<f64>,
    pub seed: u64,
}

impl Source for ShuffledGenes {
    fn genes(&self) -> usize {
        self.scores.len()
    }

    fn fill(&self, _: &Context, draws: &[Draw], scores: &mut [f64]) -> Outcome<()> {
        for (&draw, row) in draws.iter().zip(scores.chunks_mut(self.genes())) {
            row.copy_from_slice(&self.scores);
            if let Draw::Null(index) = draw {
                Stream::new(self.seed, index).shuffle(row);
            }
        }
        Ok(())
    }
}
