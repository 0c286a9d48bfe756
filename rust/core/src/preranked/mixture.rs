//! Importance sampling from a mixture of proposals.
//!
//! Each set is shared out among the proposals, by about how likely each is to draw it, and weighs
//! only the share of the one that did (the balance heuristic of Veach and Guibas 1995). So it gets
//! a large weight only if every proposal makes it unlikely. Any shares that add up to 1 give an
//! unbiased estimate, so rough ones will do.

use std::array::from_fn;

use fearless_simd::{dispatch, prelude::*};

use super::bins::Bin;
use super::placing::{Bar, Placer};
use super::proposal::{Count, Proposal, Split};
use super::tail::Tail;
use crate::random::{Stream, Uniforms};
use crate::special::{LogFactorials, log_sum_exp};
use crate::{Context, Outcome};

const TARGET_ERROR: f64 = 0.15;
const BATCH: usize = 128;
/// One batch can seem precise by chance.
const FEWEST_DRAWS: usize = 2 * BATCH;
const MOST_DRAWS: usize = 32 * BATCH;
/// A set's chances in this many proposals are summed side by side.
const BLOCK: usize = 8;

pub struct Mixture {
    bins: Vec<Bin>,
    /// The chance that one of the proposals up to each is chosen.
    shares_so_far: Vec<f32>,
    log_shares: Vec<f64>,
    /// The proposals' advantages, a bin after another.
    advantages: Vec<f32>,
    /// Each proposal's `log_base`, plus ln of its share.
    log_bases: Vec<[f32; BLOCK]>,
    /// The log odds of each block of proposals, a bin after another.
    log_odds: Vec<[f32; BLOCK]>,
}

/// A draw in each lane, and the memory to make the next.
struct Draws<S: Simd> {
    proposals: S::u32s,
    /// One for each bin.
    counts: Vec<Count<S>>,
    options: Vec<Count<S>>,
    by_proposal: Vec<[S::f32s; BLOCK]>,
}

impl Mixture {
    /// There must be a proposal. The shares need not add up to 1.
    pub fn new(bins: Vec<Bin>, proposals: &[Proposal], log_shares: &[f64]) -> Self {
        let log_total = log_sum_exp(log_shares);
        let log_shares: Vec<f64> = log_shares.iter().map(|share| share - log_total).collect();
        let add_share = |sum: &mut f64, &log_share: &f64| {
            *sum += libm::exp(log_share);
            Some(*sum as f32)
        };
        let shares_so_far = log_shares.iter().scan(0.0, add_share).collect();
        let advantages = (0..bins.len())
            .flat_map(|bin| proposals.iter().map(move |proposal| proposal.advantages[bin]))
            .collect();
        let log_bases: Vec<f32> = (proposals.iter().zip(&log_shares))
            .map(|(proposal, log_share)| (proposal.log_base + log_share) as f32)
            .collect();
        let log_bases = (log_bases.chunks(BLOCK))
            .map(|block| from_fn(|place| block.get(place).copied().unwrap_or_default()))
            .collect();
        let of_bin = |block: &[Proposal], bin: usize| {
            from_fn(|place| block.get(place).map_or(0.0, |proposal| proposal.log_odds[bin] as f32))
        };
        let log_odds = (proposals.chunks(BLOCK))
            .flat_map(|block| (0..bins.len()).map(move |bin| of_bin(block, bin)))
            .collect();
        Self { bins, shares_so_far, log_shares, advantages, log_bases, log_odds }
    }

    /// The chance that a random set of `size` reaches the bar, or `None` if no draw did. Sampling
    /// stops once the error is small enough.
    pub fn estimate(
        &self,
        context: &Context,
        bar: &Bar,
        size: usize,
        factorials: &LogFactorials,
        stream: &mut Stream,
    ) -> Outcome<Option<Tail>> {
        dispatch!(context.level, simd => self.sample(simd, context, bar, size, factorials, stream))
    }

    #[inline(always)]
    fn sample<S: Simd>(
        &self,
        simd: S,
        context: &Context,
        bar: &Bar,
        size: usize,
        factorials: &LogFactorials,
        stream: &mut Stream,
    ) -> Outcome<Option<Tail>> {
        let (width, genes) = (S::u32s::LEN, bar.ranking.len());
        let mut placer = Placer::new(size, width);
        let zero = S::f32s::splat(simd, 0.0);
        let none = Count::<S> { members: zero, chance: zero };
        let mut draws = Draws {
            proposals: S::u32s::splat(simd, 0),
            counts: vec![none; self.bins.len()],
            options: vec![none; 2 * size],
            by_proposal: vec![[zero; BLOCK]; self.log_bases.len()],
        };
        let (log_true_chance, mut weights) = (-factorials.choose(genes, size), Weights::default());
        for drawn in (BATCH..=MOST_DRAWS).step_by(BATCH) {
            context.check()?;
            for _ in 0..BATCH / width {
                let mut random = Uniforms::new(simd, stream);
                self.draw_counts(genes, size, &mut random, &mut draws);
                placer.place(&self.bins, &draws.counts, &mut random);
                let (reaching, shares) = (placer.reaching(simd, bar), self.own_shares(&mut draws));
                for lane in (0..width).filter(|lane| reaching >> lane & 1 == 1) {
                    let log_chance = self.log_chance(&draws, lane, factorials);
                    weights.add(log_true_chance + libm::log(shares[lane].into()) - log_chance);
                }
            }
            let tail = weights.mean(drawn);
            if drawn >= FEWEST_DRAWS && tail.is_some_and(|tail| tail.error <= TARGET_ERROR) {
                return Ok(tail);
            }
        }
        Ok(weights.mean(MOST_DRAWS))
    }

    /// Chooses a proposal for each lane, and draws its members in each bin.
    #[inline(always)]
    fn draw_counts<S: Simd>(
        &self,
        genes: usize,
        size: usize,
        random: &mut Uniforms<S>,
        draws: &mut Draws<S>,
    ) {
        let (simd, count, uniform) = (random.token(), self.log_shares.len(), random.next());
        let mut chosen = S::u32s::splat(simd, 0);
        for &share in &self.shares_so_far[..count - 1] {
            chosen = uniform.simd_gt(share).select(chosen + 1, chosen);
        }
        draws.proposals = chosen;
        let mut wanted = S::f32s::splat(simd, size as f32);
        let bins = self.bins.iter().zip(self.advantages.chunks_exact(count));
        for ((bin, advantages), drawn) in bins.zip(&mut draws.counts) {
            let split = Split::<S> {
                len: bin.len as f32,
                later: (genes - bin.start - bin.len) as f32,
                wanted,
                advantage: S::f32s::from_fn(simd, |lane| advantages[chosen[lane] as usize]),
            };
            *drawn = split.draw(random.next(), &mut draws.options);
            wanted -= drawn.members;
        }
    }

    /// The share of each lane's set that belongs to the proposal that drew it.
    #[inline(always)]
    fn own_shares<S: Simd>(&self, draws: &mut Draws<S>) -> S::f32s {
        let zero = S::f32s::splat(draws.proposals.token(), 0.0);
        let blocks = self.log_bases.iter().zip(self.log_odds.chunks(self.bins.len()));
        for ((bases, log_odds), block) in blocks.zip(&mut draws.by_proposal) {
            let mut sums = [zero; BLOCK];
            for (count, log_odds) in draws.counts.iter().zip(log_odds) {
                for (sum, &log_odds) in sums.iter_mut().zip(log_odds) {
                    *sum += count.members * log_odds;
                }
            }
            for ((log_chance, sum), &base) in block.iter_mut().zip(sums).zip(bases) {
                *log_chance = sum + base;
            }
        }
        let log_chances = &draws.by_proposal.as_flattened()[..self.log_shares.len()];
        let mut largest = log_chances[0];
        for &log_chance in log_chances {
            largest = largest.max(log_chance);
        }
        let (mut own, mut total) = (zero, zero);
        for (proposal, &log_chance) in (0u32..).zip(log_chances) {
            let chance = rough_exp::<S>(log_chance - largest);
            own = draws.proposals.simd_eq(proposal).select(chance, own);
            total += chance;
        }
        own / total
    }

    /// ln of the chance that a lane's proposal is chosen, and then draws that very set.
    fn log_chance<S: Simd>(&self, draws: &Draws<S>, lane: usize, table: &LogFactorials) -> f64 {
        /// The product of this many chances cannot vanish.
        const SAFE_PRODUCT: usize = 32;
        let mut log_chance = self.log_shares[draws.proposals[lane] as usize];
        for (bins, counts) in self.bins.chunks(SAFE_PRODUCT).zip(draws.counts.chunks(SAFE_PRODUCT))
        {
            let mut chance = 1.0;
            for (bin, count) in bins.iter().zip(counts) {
                chance *= f64::from(count.chance[lane]);
                log_chance -= table.choose(bin.len, count.members[lane] as usize);
            }
            log_chance += libm::log(chance);
        }
        log_chance
    }
}

/// Within 7% for `x` up to 0, and never 0: the bits of a float are nearly linear in its logarithm.
#[inline(always)]
fn rough_exp<S: Simd>(x: S::f32s) -> S::f32s {
    const BITS_PER_NAT: f32 = (1 << 23) as f32 / std::f32::consts::LN_2;
    let bits = x.max(S::f32s::splat(x.token(), -80.0)) * BITS_PER_NAT + 1f32.to_bits() as f32;
    S::f32s::from_bits(bits.to_int::<S::i32s>().cast_unsigned())
}

/// The sum of the weights and of their squares, in units of the largest so far.
#[derive(Default)]
struct Weights {
    log_unit: Option<f64>,
    sum: f64,
    squares: f64,
}

impl Weights {
    fn add(&mut self, log_weight: f64) {
        let log_unit = self.log_unit.unwrap_or(log_weight);
        let ratio = libm::exp(-(log_weight - log_unit).abs());
        let (old, new) = if log_weight > log_unit { (ratio, 1.0) } else { (1.0, ratio) };
        self.sum = self.sum * old + new;
        self.squares = self.squares * old * old + new * new;
        self.log_unit = Some(log_unit.max(log_weight));
    }

    /// The mean over `drawn` sets, of which those that were not added weigh 0.
    fn mean(&self, drawn: usize) -> Option<Tail> {
        let relative_variance = self.squares / (self.sum * self.sum) - 1.0 / drawn as f64;
        let log_p = self.log_unit? + libm::log(self.sum / drawn as f64);
        Some(Tail { log_p, error: relative_variance.max(0.0).sqrt() })
    }
}
