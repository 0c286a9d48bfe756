//! Random sets of an exact size in which each bin's genes have their own odds of membership.
//!
//! The count in each bin is binomial, given that the counts add up to the size. Convolving the
//! bins from the last to the first gives both that condition's chance and a way to draw from it.

use super::bins::Bin;
use super::members::Members;
use super::tilt::{Logistic, logistic};
use crate::random::Stream;
use crate::special::LogFactorials;

/// Counts this much less likely than the commonest are left out.
const TRIM: f64 = 1e-8;
/// If the right size is less likely than this, trimming may have cost too much of its chance.
const RAREST_SIZE: f64 = 1e-5;

/// The chances of a run of counts.
struct Band {
    first: usize,
    chances: Vec<f64>,
}

impl Band {
    fn get(&self, count: usize) -> f64 {
        self.chances.get(count.wrapping_sub(self.first)).copied().unwrap_or(0.0)
    }

    /// From the mode outwards, by the ratios of neighbouring chances.
    fn binomial(trials: usize, log_odds: f64, factorials: &LogFactorials) -> Self {
        let Logistic { chance, softplus } = logistic(log_odds);
        let odds = libm::exp(log_odds);
        let mode = (((trials + 1) as f64 * chance) as usize).min(trials);
        let log_peak = mode as f64 * log_odds - trials as f64 * softplus;
        let peak = libm::exp(factorials.choose(trials, mode) + log_peak);
        let rise = |count: usize| (trials - count) as f64 * odds / (count + 1) as f64;
        let (mut first, mut chances) = (mode, Vec::with_capacity(32));
        let mut edge = peak;
        while first > 0 && edge > peak * TRIM {
            first -= 1;
            edge /= rise(first);
            chances.push(edge);
        }
        chances.reverse();
        edge = peak;
        while edge > peak * TRIM {
            chances.push(edge);
            edge *= rise(first + chances.len() - 1);
        }
        Self { first, chances }
    }

    /// The distribution of the sum of two counts, up to `most`.
    #[inline(always)]
    fn convolve(&self, other: &Self, most: usize) -> Self {
        let mut chances = vec![0.0; self.chances.len() + other.chances.len()];
        for (shift, a) in self.chances.iter().enumerate() {
            chances[shift..].iter_mut().zip(&other.chances).for_each(|(sum, b)| *sum += a * b);
        }
        let first = self.first + other.first;
        Self::trimmed(first, chances, most)
    }

    /// Without counts above `most`, or negligible ones at either end.
    #[inline(always)]
    fn trimmed(first: usize, mut chances: Vec<f64>, most: usize) -> Self {
        let floor = chances.iter().fold(0.0, |top, &c| if c > top { c } else { top }) * TRIM;
        chances.truncate((most + 1).saturating_sub(first));
        chances.truncate(chances.iter().rposition(|&chance| chance > floor).map_or(0, |i| i + 1));
        let skipped = chances.iter().position(|&chance| chance > floor).unwrap_or(0);
        chances.drain(..skipped);
        Self { first: first + skipped, chances }
    }
}

pub struct Proposal {
    size: usize,
    /// The count in each bin.
    within: Vec<Band>,
    /// The count in each bin and all later ones together.
    onwards: Vec<Band>,
    pub log_odds: Vec<f64>,
    /// With its members' log odds, this adds up to ln of the chance of drawing a set.
    pub log_base: f64,
}

impl Proposal {
    /// `None` if the odds all but rule out a set of `size`.
    #[inline(always)]
    pub fn new(
        bins: &[Bin],
        log_odds: Vec<f64>,
        size: usize,
        factorials: &LogFactorials,
    ) -> Option<Self> {
        let odds = || bins.iter().zip(&log_odds);
        let within: Vec<Band> =
            odds().map(|(bin, &odds)| Band::binomial(bin.len, odds, factorials)).collect();
        let mut onwards = vec![Band { first: 0, chances: vec![1.0] }];
        for (done, band) in within.iter().rev().enumerate() {
            onwards.push(band.convolve(&onwards[done], size));
        }
        onwards.reverse();
        let right_size = onwards[0].get(size);
        let log_empty: f64 =
            odds().map(|(bin, &odds)| -logistic(odds).softplus * bin.len as f64).sum();
        let log_base = log_empty - libm::log(right_size);
        (right_size > RAREST_SIZE).then_some(Self { size, within, onwards, log_odds, log_base })
    }

    /// Draws a set into `members`, and gives the `counts` in each bin.
    pub fn draw(
        &self,
        bins: &[Bin],
        stream: &mut Stream,
        members: &mut Members,
        counts: &mut [f64],
    ) {
        let mut wanted = self.size;
        for (index, bin) in bins.iter().enumerate() {
            let count = self.draw_count(index, wanted, stream);
            counts[index] = f64::from(count as u32);
            wanted -= count;
            // Floyd's method, which needs no retries however full the bin gets.
            for reach in bin.len - count..bin.len {
                if !members.insert(bin.start + stream.below(reach + 1)) {
                    members.insert(bin.start + reach);
                }
            }
        }
    }

    /// The members in one bin, given that it and the later ones hold `wanted` in all.
    #[inline(always)]
    fn draw_count(&self, bin: usize, wanted: usize, stream: &mut Stream) -> usize {
        let (own, later) = (&self.within[bin], &self.onwards[bin + 1]);
        let mut mass = stream.uniform() * self.onwards[bin].get(wanted);
        let spare = wanted - later.first;
        let fewest = own.first.max((spare + 1).saturating_sub(later.chances.len()));
        let own_chances = &own.chances[fewest - own.first..];
        let later_chances = later.chances[..=spare - fewest].iter().rev();
        // If rounding leaves some mass over, the last possible count takes it.
        let last = own_chances.len().min(later_chances.len()) - 1;
        let is_reached = |(own, later): (&f64, &f64)| {
            mass -= own * later;
            mass <= 0.0
        };
        fewest + own_chances.iter().zip(later_chances).position(is_reached).unwrap_or(last)
    }
}
