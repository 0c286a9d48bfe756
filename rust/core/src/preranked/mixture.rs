//! Importance sampling from a mixture of proposals.
//!
//! A set is weighed by its chance in the whole mixture, not in the proposal that drew it. So it
//! gets a large weight only if every proposal makes it unlikely.

use std::array::from_fn;

use fearless_simd::dispatch;

use super::bins::Bin;
use super::members::Members;
use super::proposal::Proposal;
use super::tail::Tail;
use crate::random::Stream;
use crate::special::log_sum_exp;
use crate::{Context, Outcome};

const TARGET_ERROR: f64 = 0.15;
const BATCH: usize = 128;
/// One batch can seem precise by chance.
const FEWEST_DRAWS: usize = 2 * BATCH;
const MOST_DRAWS: usize = 32 * BATCH;
/// A set's chances in this many proposals are summed side by side.
const BLOCK: usize = 16;

pub struct Mixture {
    bins: Vec<Bin>,
    proposals: Vec<Proposal>,
    /// The chance that each proposal is chosen.
    shares: Vec<f64>,
    /// Each proposal's `log_base`, plus ln of its share.
    log_bases: Vec<[f64; BLOCK]>,
    /// The log odds of each block of proposals, a bin after another.
    log_odds: Vec<[f64; BLOCK]>,
}

impl Mixture {
    /// There must be a proposal. The shares need not add up to 1.
    pub fn new(bins: Vec<Bin>, proposals: Vec<Proposal>, log_shares: &[f64]) -> Self {
        let log_total = log_sum_exp(log_shares);
        let log_shares = log_shares.iter().map(|log_share| log_share - log_total);
        let shares = log_shares.clone().map(libm::exp).collect();
        let log_bases: Vec<f64> = (proposals.iter().zip(log_shares))
            .map(|(proposal, log_share)| proposal.log_base + log_share)
            .collect();
        let log_bases = (log_bases.chunks(BLOCK))
            .map(|block| from_fn(|lane| block.get(lane).copied().unwrap_or(f64::NEG_INFINITY)))
            .collect();
        let of_bin = |block: &[Proposal], bin: usize| {
            from_fn(|lane| block.get(lane).map_or(0.0, |proposal| proposal.log_odds[bin]))
        };
        let log_odds = (proposals.chunks(BLOCK))
            .flat_map(|block| (0..bins.len()).map(move |bin| of_bin(block, bin)))
            .collect();
        Self { bins, proposals, shares, log_bases, log_odds }
    }

    /// The true chance of the sets that `reaches` accepts, or `None` if no draw was one. Every set
    /// has the same `log_true_chance`. Sampling stops once the error is small enough.
    pub fn estimate(
        &self,
        context: &Context,
        genes: usize,
        log_true_chance: f64,
        reaches: impl Fn(&[u32]) -> bool,
        stream: &mut Stream,
    ) -> Outcome<Option<Tail>> {
        let mut members = Members::new(genes);
        let mut counts = vec![0.0; self.bins.len()];
        let (mut by_proposal, mut log_weights) = (Vec::new(), Vec::new());
        let mut tail = None;
        for drawn in (BATCH..=MOST_DRAWS).step_by(BATCH) {
            context.check()?;
            for _ in 0..BATCH {
                self.choose(stream).draw(&self.bins, stream, &mut members, &mut counts);
                if reaches(members.take()) {
                    dispatch!(context.level, _ => self.log_chances(&counts, &mut by_proposal));
                    log_weights.push(log_true_chance - log_sum_exp(&by_proposal));
                }
            }
            tail = mean_weight(&log_weights, drawn);
            if drawn >= FEWEST_DRAWS && tail.as_ref().is_some_and(|tail| tail.error <= TARGET_ERROR)
            {
                break;
            }
        }
        Ok(tail)
    }

    fn choose(&self, stream: &mut Stream) -> &Proposal {
        let mut left = stream.uniform();
        for (proposal, share) in self.proposals.iter().zip(&self.shares) {
            left -= share;
            if left <= 0.0 {
                return proposal;
            }
        }
        // Rounding can leave the shares just short of 1.
        &self.proposals[0]
    }

    /// For each proposal, ln of the chance that it is chosen and draws one particular set, which
    /// has `counts` members in the bins.
    #[inline(always)]
    fn log_chances(&self, counts: &[f64], by_proposal: &mut Vec<f64>) {
        by_proposal.clear();
        let blocks = self.log_odds.chunks(self.bins.len());
        for (log_bases, log_odds) in self.log_bases.iter().zip(blocks) {
            let mut sums = *log_bases;
            for (count, log_odds) in counts.iter().zip(log_odds) {
                (0..BLOCK).for_each(|lane| sums[lane] += count * log_odds[lane]);
            }
            by_proposal.extend(sums);
        }
    }
}

/// The mean over `drawn` sets, of which those with no entry in `log_weights` weigh 0.
fn mean_weight(log_weights: &[f64], drawn: usize) -> Option<Tail> {
    if log_weights.is_empty() {
        return None;
    }
    let log_total = log_sum_exp(log_weights);
    let squared_share = |log_weight: &f64| libm::exp(2.0 * (log_weight - log_total));
    let squared_shares: f64 = log_weights.iter().map(squared_share).sum();
    let relative_variance = (squared_shares - 1.0 / drawn as f64).max(0.0);
    Some(Tail { log_p: log_total - libm::log(drawn as f64), error: relative_variance.sqrt() })
}
