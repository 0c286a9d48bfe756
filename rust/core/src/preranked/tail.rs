//! Tiny p-values by importance sampling.
//!
//! A set reaches a height at some cut of the ranking, and each cut has a tilt that makes that
//! likely. Sets are drawn from a mixture of the tilts at all cuts that matter. If that leaves the
//! estimate in doubt, two other proposals are tried: tilts towards a lower height, and odds that
//! are learnt from the sets that reach this one.

use super::bins::Bins;
use super::mixture::Mixture;
use super::placing::Bar;
use super::proposal::Proposal;
use super::tilt::Goal;
use super::{cuts, explore};
use crate::random::Stream;
use crate::running_sum::{Ranking, Reading};
use crate::special::LogFactorials;
use crate::{Context, Outcome};

const DOUBTFUL_ERROR: f64 = 0.3;
/// Above this, a tilt can miss most ways to the height and yet seem precise.
const NEARLY_ONE: f64 = 0.999;
/// A second try aims lower by this many steps, as a height at the very limit has no finite tilt.
const EASING: f64 = 3.0;
/// But it aims at no less than this share of the height.
const LOWEST_AIM: f64 = 0.9;
/// The tilts' masses are only bounds, so their shares of the mixture are this power of them.
const FLATTENING: f64 = 0.7;
/// A stream is keyed by the height without these last bits, which rounding may change.
const UNSTEADY_BITS: u32 = 20;

#[derive(Clone, Copy)]
pub struct Tail {
    pub log_p: f64,
    /// The standard error, relative to the estimate.
    pub error: f64,
}

impl Tail {
    fn lower_limit(&self) -> f64 {
        self.log_p - 2.0 * self.error
    }
}

/// Upper tails on one ranking.
pub struct Tails<'a> {
    ranking: &'a Ranking,
    reading: Reading,
    single_weights: Vec<f32>,
    bins: Bins,
    factorials: &'a LogFactorials,
    /// The weights above 0, ascending.
    lightest_first: Vec<SortedWeight>,
}

struct SortedWeight {
    weight: f64,
    sum_before: f64,
}

impl<'a> Tails<'a> {
    pub fn new(ranking: &'a Ranking, reading: Reading, factorials: &'a LogFactorials) -> Self {
        Self {
            ranking,
            reading,
            single_weights: ranking.single_weights(),
            bins: Bins::new(ranking),
            factorials,
            lightest_first: sort_weights(ranking.weights()),
        }
    }

    /// The chance that a random set of `size` reaches `height`, if tilting can find it.
    pub fn at_node(
        &self,
        context: &Context,
        size: usize,
        height: f64,
        seed: u64,
    ) -> Outcome<Option<Tail>> {
        let (goal, mut stream) = self.goal(size, height, seed);
        let mut tilted = self.by_tilting(context, &goal, &goal, &mut stream)?;
        if tilted.is_none() {
            tilted = self.by_tilting(context, &goal, &eased(&goal), &mut stream)?;
        }
        Ok(tilted.filter(|tail| tail.error < 2.0 * DOUBTFUL_ERROR))
    }

    fn goal(&self, size: usize, height: f64, seed: u64) -> (Goal, Stream) {
        let goal =
            Goal { genes: self.ranking.len(), size, height, usual_weight: self.usual_weight(size) };
        // Keyed by the goal and not by the set's place, so that the order of sets has no effect.
        (goal, Stream::within(seed, size as u64, height.to_bits() >> UNSTEADY_BITS))
    }

    /// The chance that a random set scores as high as the one at `places`, unless no draw did.
    pub fn estimate(
        &self,
        context: &Context,
        places: Vec<u32>,
        seed: u64,
    ) -> Outcome<Option<Tail>> {
        let height = self.ranking.score(&places, self.reading);
        let (goal, mut stream) = self.goal(places.len(), height, seed);
        let tilted = self.by_tilting(context, &goal, &goal, &mut stream)?;
        if height < NEARLY_ONE && tilted.is_some_and(|tail| tail.error < DOUBTFUL_ERROR) {
            return Ok(tilted);
        }
        let lowered = self.by_tilting(context, &goal, &eased(&goal), &mut stream)?;
        let learnt = self.by_exploring(context, &goal, places, &mut stream)?;
        // A proposal that fits badly misses sets, so gives too small an estimate.
        let tries = [tilted, lowered, learnt].into_iter().flatten();
        Ok(tries.max_by(|a, b| a.lower_limit().total_cmp(&b.lower_limit())))
    }

    /// The mean total weight, once genes heavier than most sets hold are counted as the next.
    fn usual_weight(&self, size: usize) -> f64 {
        let (genes, weighted) = (self.ranking.len(), self.lightest_first.len());
        let rare = (genes / (2 * size)).min(weighted / 2);
        let cap = &self.lightest_first[weighted - 1 - rare];
        let mean = (cap.sum_before + cap.weight * (rare + 1) as f64) / genes as f64;
        let median = self.lightest_first[(weighted - 1) / 2].weight;
        (mean * size as f64).max(median)
    }

    fn bar(&self, goal: &Goal) -> Bar<'_> {
        let Self { ranking, reading, .. } = *self;
        Bar { ranking, weights: &self.single_weights, reading, height: goal.height }
    }

    /// Tilts towards `aim`, and counts the sets that reach `goal`.
    fn by_tilting(
        &self,
        context: &Context,
        goal: &Goal,
        aim: &Goal,
        stream: &mut Stream,
    ) -> Outcome<Option<Tail>> {
        let tilts = cuts::relevant_tilts(self.ranking, &self.bins, aim);
        let bins = self.bins.cut_at(tilts.iter().map(|tilt| tilt.cut));
        let (mut proposals, mut log_shares) = (Vec::new(), Vec::new());
        for tilt in &tilts {
            let log_odds = bins.iter().map(|bin| tilt.log_odds(aim, bin)).collect();
            if let Some(proposal) = Proposal::new(&bins, log_odds, goal.size) {
                proposals.push(proposal);
                log_shares.push(FLATTENING * tilt.log_mass);
            }
        }
        if proposals.is_empty() {
            return Ok(None);
        }
        let mixture = Mixture::new(bins, &proposals, &log_shares);
        mixture.estimate(context, &self.bar(goal), goal.size, self.factorials, stream)
    }

    /// Learns a proposal, starting from the observed set at `places`.
    fn by_exploring(
        &self,
        context: &Context,
        goal: &Goal,
        places: Vec<u32>,
        stream: &mut Stream,
    ) -> Outcome<Option<Tail>> {
        let bar = self.bar(goal);
        let reaches = |places: &[u32]| bar.is_reached(places);
        let (bins, log_odds) = explore::learn(context, goal.genes, places, reaches, stream)?;
        let Some(proposal) = Proposal::new(&bins, log_odds, goal.size) else {
            return Ok(None);
        };
        let mixture = Mixture::new(bins, &[proposal], &[0.0]);
        mixture.estimate(context, &bar, goal.size, self.factorials, stream)
    }
}

fn eased(goal: &Goal) -> Goal {
    Goal { height: goal.height * (1.0 - EASING / goal.others()).max(LOWEST_AIM), ..*goal }
}

fn sort_weights(weights: &[f64]) -> Vec<SortedWeight> {
    let mut weights: Vec<f64> = weights.iter().copied().filter(|&weight| weight > 0.0).collect();
    weights.sort_by(f64::total_cmp);
    let mut sorted = Vec::with_capacity(weights.len());
    let mut sum_before = 0.0;
    for weight in weights {
        sorted.push(SortedWeight { weight, sum_before });
        sum_before += weight;
    }
    sorted
}
