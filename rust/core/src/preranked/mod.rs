//! P-values of sets on a fixed ranking, against random sets of the same size.
//!
//! # The idea
//!
//! Counting random sets cannot find a p-value far below one over their number. So for a strong
//! set, random sets are drawn with odds that favour high scores, and each that reaches the
//! observed score counts by its true chance over the chance that it was given. This is importance
//! sampling, and its error hardly grows with the depth of the tail.
//!
//! # The steps
//!
//! 1. `plain` counts the `random_sets`. That gives the mean null score, and settles most p-values.
//! 2. The unweighted sum without ties has an `exact` distribution, which is used instead.
//! 3. A set that too few random ones reach takes its tail from a `grid` of sizes and heights, or
//!    has its own where tails are not smooth or such sets are few. `tail` samples either, and runs
//!    the rest:
//!    - `bins` cuts the ranking into runs of genes that are nearly alike;
//!    - `cuts` finds the places where a set is most likely to reach the score, and `tilt` the odds
//!      of membership under which a typical set does so at each;
//!    - `proposal` draws each bin's number of members with such odds, `placing` their places and
//!      the score, a set to a vector lane, and `mixture` weighs the sets;
//!    - for scores so near 1 that no tilt fits, `explore` learns the odds from a Markov chain.
//! 4. The tail's estimate replaces the count if it is the surer, and the count does not belie it.
//!
//! # Sources
//!
//! The parts are standard: exponential tilting for the chance that a sum crosses a boundary
//! (Siegmund 1976); a mixture of tilts where it can cross in several ways (Sadowsky and Bucklew
//! 1990); and sequential sampling of draws with a fixed sum (Chen et al. 2005). fgsea
//! (Korotkevich et al. 2021) finds the same p-values by multilevel splitting, which takes a round
//! of sampling for each halving of the p-value.
//!
//! # Cost
//!
//! A plain draw takes O(G) for each 16 distinct sizes G. The grid has a few dozen nodes. A
//! tail works on B bins and T tilts, a few dozen of each, and not on every gene: a draw takes about
//! O(G log² G + B T), and a try from 256 to 4,096 draws however small the p-value. There are at most three
//! tries. Only the last, which explores, makes passes over all the genes.

mod bins;
mod cuts;
mod exact;
mod explore;
mod grid;
mod members;
mod mixture;
mod placing;
mod plain;
mod proposal;
mod random_sets;
mod tail;
mod tilt;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::running_sum::{Ranking, Reading};
use crate::sets::Sets;
use crate::special::LogFactorials;
use crate::tally::{BySign, Sign};
use crate::{Context, Outcome};
use grid::{Grid, Node, Stencil};
use plain::Counts;
pub use random_sets::RandomSets;
use tail::{Tail, Tails};

/// With fewer hits than this, tilted sampling is both cheaper and better than more plain draws.
const ENOUGH_HITS: u64 = 20;
/// This many plain hits overrule a tail whose p-value is `OVERRULING_RATIO` times below theirs.
const OVERRULING_HITS: u64 = 3;
const OVERRULING_RATIO: f64 = 8.0;

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub log_p: f64,
    /// The standard error of `log_p`.
    pub log_error: f64,
    /// The mean size of the null scores of the set's sign, or of all if none has it.
    pub null_size: f64,
    /// The null scores of the set's sign.
    pub same_sign: u64,
    /// Nothing reached the score, so the p-value is only an upper bound.
    pub is_bound: bool,
}

pub struct Settings<'a> {
    pub reading: Reading,
    /// Among the ranking's genes, and as large as any set. Their seed is also that of the tails.
    pub random: &'a RandomSets,
    /// Sample from the bottom up. A ranking and its reverse get the same p-values if just one of
    /// them sets this.
    pub flip: bool,
}

/// `sets` holds ascending places. No set may be empty or hold every gene.
pub fn test(
    context: &Context,
    ranking: &Ranking,
    sets: &Sets,
    settings: &Settings,
) -> Outcome<Vec<Estimate>> {
    let reversed = ranking.reversed();
    if settings.flip {
        let sets = sets.iter().map(|places| mirror(places, ranking.len())).collect();
        let settings = Settings { reading: settings.reading.mirrored(), flip: false, ..*settings };
        return test(context, &reversed, &sets, &settings);
    }
    let reading = settings.reading;
    let scores = context.map(sets.len(), |set| Ok(ranking.score(sets.get(set), reading)))?;
    let factorials = LogFactorials::up_to(ranking.len());
    let (tally, tails) = rayon::join(
        || plain::sample(context, ranking, sets, &scores, settings),
        || {
            let at_top = Tails::new(ranking, reading, &factorials);
            BySign::new(at_top, Tails::new(&reversed, reading.mirrored(), &factorials))
        },
    );
    let (tally, grids) = (tally?, BySign::new(Grid::new(ranking), Grid::new(&reversed)));
    let tester = Tester { ranking, settings, tails, grids };
    let observe = |(set, (places, &score))| {
        let places: &[u32] = places;
        Observed { places, score, counts: Counts::new(&tally, set, places.len(), score, settings) }
    };
    let observed: Vec<Observed> = sets.iter().zip(&scores).enumerate().map(observe).collect();
    let nodes = tester.sample_nodes(context, &observed)?;
    context.map_each(observed.len(), |set| {
        let (p_value, counts) =
            (tester.p_value(context, &observed[set], &nodes)?, &observed[set].counts);
        context.advance(1);
        Ok(Estimate {
            log_p: p_value.log_p.min(0.0),
            log_error: p_value.log_error,
            null_size: counts.null_size,
            same_sign: counts.same_sign,
            is_bound: p_value.is_bound,
        })
    })
}

/// The same genes' places, ascending, in the reversed ranking.
fn mirror(places: &[u32], genes: usize) -> Vec<u32> {
    let last = genes as u32 - 1;
    places.iter().rev().map(|place| last - place).collect()
}

/// The fields are those of [`Estimate`].
struct PValue {
    log_p: f64,
    log_error: f64,
    is_bound: bool,
}

impl PValue {
    fn exact(log_p: f64) -> Self {
        Self { log_p, log_error: 0.0, is_bound: false }
    }

    /// A tail is a share of all random sets, and a p-value only of those in the pool.
    fn of_tail(tail: &Tail, counts: &Counts, draws: u64) -> Self {
        let (pool, draws) = ((counts.pool + 1) as f64, (draws + 1) as f64);
        let share_variance = 1.0 / pool - 1.0 / draws;
        Self {
            log_p: tail.log_p - libm::log(pool / draws),
            log_error: (tail.error * tail.error + share_variance).sqrt(),
            is_bound: false,
        }
    }
}

struct Observed<'a> {
    places: &'a [u32],
    score: f64,
    counts: Counts,
}

/// The tails at the nodes that some set needs.
type Nodes = BTreeMap<(Sign, Node), Option<Tail>>;

struct Tester<'a> {
    ranking: &'a Ranking,
    settings: &'a Settings<'a>,
    /// A negative score is a positive one on the reversed ranking.
    tails: BySign<Tails<'a>>,
    grids: BySign<Grid>,
}

impl Tester<'_> {
    fn is_exact(&self) -> bool {
        self.ranking.is_unweighted() && !self.ranking.joins_ties()
    }

    fn needs_tail(&self, set: &Observed) -> bool {
        set.score != 0.0 && !self.is_exact() && set.counts.hits < ENOUGH_HITS
    }

    fn stencil(&self, set: &Observed) -> Option<Stencil> {
        self.grids[set.counts.sign].stencil(set.places.len(), set.score.abs())
    }

    fn sample_nodes(&self, context: &Context, sets: &[Observed]) -> Outcome<Nodes> {
        let (mut wanted, mut served) = (BTreeSet::new(), 0);
        for set in sets.iter().filter(|set| self.needs_tail(set)) {
            if let Some(stencil) = self.stencil(set) {
                wanted.extend(stencil.nodes().map(|node| (set.counts.sign, node)));
                served += 1;
            }
        }
        // A node costs what a set's own tail does.
        if served < wanted.len() {
            return Ok(Nodes::new());
        }
        let mut wanted = Vec::from_iter(wanted);
        // The highest take longest, so no thread is left to finish one alone.
        wanted.sort_by_key(|&(_, node)| Reverse(node));
        let tails = context.map_each(wanted.len(), |index| {
            let (sign, node) = wanted[index];
            let Some((size, height)) = self.grids[sign].place_of(node) else { return Ok(None) };
            self.tails[sign].at_node(context, size, height, self.settings.random.seed)
        })?;
        Ok(wanted.into_iter().zip(tails).collect())
    }

    /// By the best method that applies.
    fn p_value(&self, context: &Context, set: &Observed, nodes: &Nodes) -> Outcome<PValue> {
        let (&Observed { places, score, ref counts }, genes) = (set, self.ranking.len());
        if score == 0.0 {
            return Ok(PValue::exact(0.0));
        }
        if self.is_exact() {
            let two_sided = self.settings.reading == Reading::Farthest;
            return Ok(PValue::exact(exact::log_p(genes, places.len(), score.abs(), two_sided)));
        }
        let counted = counts.p_value();
        if !self.needs_tail(set) {
            return Ok(counted);
        }
        let tail_at = |node| *nodes.get(&(counts.sign, node))?;
        let mut tail = self.stencil(set).and_then(|stencil| stencil.interpolate(tail_at));
        if tail.is_none() {
            let from_its_end = match counts.sign {
                Sign::Positive => places.to_vec(),
                Sign::Negative => mirror(places, genes),
            };
            tail = self.tails[counts.sign].estimate(
                context,
                from_its_end,
                self.settings.random.seed,
            )?;
        }
        let sampled = tail.map(|tail| PValue::of_tail(&tail, counts, self.settings.random.count));
        Ok(sampled.filter(|sampled| is_better(sampled, &counted, counts.hits)).unwrap_or(counted))
    }
}

fn is_better(sampled: &PValue, counted: &PValue, hits: u64) -> bool {
    // Tilting can miss a way to reach the score. Plain draws that found one overrule it.
    let overruled =
        hits >= OVERRULING_HITS && sampled.log_p < counted.log_p - libm::log(OVERRULING_RATIO);
    counted.is_bound || (sampled.log_error < counted.log_error && !overruled)
}

#[cfg(test)]
mod tests;
