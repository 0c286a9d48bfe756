//! Random sets of an exact size in which each bin's genes have their own odds of membership.
//!
//! Bins are filled in turn, a draw to a lane. A bin shares the members that are still wanted with
//! all the later genes, which are taken to have one chance, their mean. So its count has Fisher's
//! noncentral hypergeometric distribution, and the chance of each draw is known exactly.

use fearless_simd::prelude::*;

use super::bins::Bin;
use super::tilt::logistic;

/// Counts this much less likely than the commonest are left out.
const TRIM: f32 = 1e-6;
/// Odds that make the right size less likely than this, in nats, are no use.
const RAREST_SIZE: f64 = -11.5;
/// Past this, a bin is as good as full or empty, and single precision would overflow.
const GREATEST_ADVANTAGE: f64 = 1e9;

pub struct Proposal {
    pub log_odds: Vec<f64>,
    /// With its members' log odds, this adds up to about ln of the chance of drawing a set.
    pub log_base: f64,
    /// Each bin's odds over those of the later genes.
    pub advantages: Vec<f32>,
}

impl Proposal {
    /// `None` if the odds all but rule out a set of `size`.
    pub fn new(bins: &[Bin], log_odds: Vec<f64>, size: usize) -> Option<Self> {
        let mut advantages = vec![0.0; bins.len()];
        let (mut members, mut others) = (f64::MIN_POSITIVE, f64::MIN_POSITIVE);
        let (mut variance, mut log_empty) = (0.0, 0.0);
        for ((bin, &log_odds), advantage) in bins.iter().zip(&log_odds).zip(&mut advantages).rev() {
            let (own, len) = (logistic(log_odds), bin.len as f64);
            let ratio = (own.chance / members) * (others / own.complement);
            *advantage = ratio.clamp(1.0 / GREATEST_ADVANTAGE, GREATEST_ADVANTAGE) as f32;
            members += len * own.chance;
            others += len * own.complement;
            variance += len * own.chance * own.complement;
            log_empty -= len * own.softplus;
        }
        // The normal density, widened so as to stay below 1 where the size is all but certain.
        let miss = members - size as f64;
        let log_peak = -libm::log1p(std::f64::consts::TAU * variance) / 2.0;
        let log_right_size = log_peak - miss * miss / (2.0 * variance + 0.05);
        let log_base = log_empty - log_right_size;
        (log_right_size > RAREST_SIZE).then_some(Self { log_odds, log_base, advantages })
    }
}

/// How many members a bin has, and how likely that was.
#[derive(Clone, Copy)]
pub struct Count<S: Simd> {
    pub members: S::f32s,
    pub chance: S::f32s,
}

/// One bin and the genes after it, which are to hold `wanted` members between them.
pub struct Split<S: Simd> {
    pub len: f32,
    pub later: f32,
    pub wanted: S::f32s,
    pub advantage: S::f32s,
}

impl<S: Simd> Split<S> {
    /// The chance of one more than `count` over that of `count`, as a numerator and a denominator.
    #[inline(always)]
    fn rise(&self, count: S::f32s) -> (S::f32s, S::f32s) {
        let (left, next) = (self.wanted - count, count + 1.0);
        (self.advantage * (-count + self.len) * left, next * (next - self.wanted + self.later))
    }

    /// The commonest count: the root of the quadratic at which `rise` is 1.
    #[inline(always)]
    fn mode(&self) -> S::f32s {
        let zero = S::f32s::splat(self.wanted.token(), 0.0);
        let (genes, members) = (self.advantage * (self.len + 1.0), self.wanted + 1.0);
        let (favoured, room) = (self.advantage * members, -self.wanted + self.later);
        let (sum, gap, product) = (genes + favoured, genes - favoured, genes * members);
        let square = gap * gap + room * (sum * 2.0 + room) + product * 4.0;
        let root = square.max(zero).sqrt();
        // Of the two forms of the root, the one in which nothing cancels.
        let middle = sum + room;
        let (upper, lower) = (product * 2.0, middle + root);
        let is_usual = middle.simd_gt(0.0);
        let mode = is_usual.select(upper, root - middle)
            / is_usual.select(lower, (-self.advantage + 1.0) * 2.0);
        mode.floor().min(self.wanted).min(zero + self.len).max(-room).max(zero)
    }

    /// `uniform` picks the count. `options` is working memory, with room for twice the members.
    #[inline(always)]
    pub fn draw(&self, uniform: S::f32s, options: &mut [Count<S>]) -> Count<S> {
        let zero = S::f32s::splat(uniform.token(), 0.0);
        let commonest = Count::<S> { members: self.mode(), chance: zero + 1.0 };
        let (mut total, mut found) = (commonest.chance, 0);
        for step in [1.0, -1.0] {
            let mut option = commonest;
            loop {
                let (top, bottom) = self.rise(option.members.min(option.members + step));
                let chance = option.chance * if step > 0.0 { top / bottom } else { bottom / top };
                // This also ends a lane at the last possible count, where the ratio is 0.
                let is_likely = chance.simd_gt(TRIM);
                if !is_likely.any_true() {
                    break;
                }
                let chance = is_likely.select(chance, zero);
                option = Count { members: option.members + step, chance };
                total += chance;
                options[found] = option;
                found += 1;
            }
        }
        let (mut chosen, mut mass) = (commonest, uniform * total - commonest.chance);
        for option in &options[..found] {
            // If rounding leaves some mass over, the last possible count takes it.
            let is_next = mass.simd_gt(0.0) & option.chance.simd_gt(0.0);
            chosen.members = is_next.select(option.members, chosen.members);
            chosen.chance = is_next.select(option.chance, chosen.chance);
            mass -= option.chance;
        }
        Count { members: chosen.members, chance: chosen.chance / total }
    }
}
