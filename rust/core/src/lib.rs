//! The arithmetic of setwise. Genes, samples and sets are indices here.
//!
//! Functions that take a [`Context`] run on the rayon pool that they are called in, and give the
//! same bits at any number of threads and with any instruction set.

pub mod biomarkers;
mod context;
pub mod correlation;
pub mod engine;
pub mod fisher;
pub mod literature;
pub mod over_representation;
pub mod overlaps;
pub mod preranked;
mod random;
pub mod ranks;
pub mod running_sum;
pub mod saddlepoint;
pub mod samples;
pub mod scores;
pub mod sets;
mod span;
mod special;
pub mod statistic;
pub mod tally;
mod walk;

pub use context::{Context, Interrupted, Outcome, instruction_sets};
pub use fearless_simd::Level;
