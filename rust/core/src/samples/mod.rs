//! Scores of sets in single samples.

mod gsva;
mod rank_sums;

pub use gsva::gsva;
pub use rank_sums::{RankSum, rank_sums};
