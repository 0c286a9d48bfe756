//! From a count of members in each bin to a whole random set and its score, a set to a lane.
//!
//! A set is held as the number of other genes above each member. Within a bin those numbers may
//! repeat, and every multiset of them is equally likely. Pólya's urn draws such a multiset with no
//! look-up of what is taken: each member gets a fresh number, or copies an earlier member's.

use fearless_simd::prelude::*;

use super::bins::Bin;
use super::proposal::Count;
use crate::random::Uniforms;
use crate::running_sum::{self, ROUNDING, Ranking, Reading};
use crate::walk::Network;

/// A ranking and a height on it that sets are to reach.
#[derive(Clone, Copy)]
pub struct Bar<'a> {
    pub ranking: &'a Ranking,
    /// The ranking's weights in single precision.
    pub weights: &'a [f32],
    pub reading: Reading,
    pub height: f64,
}

impl Bar<'_> {
    pub fn is_reached(&self, places: &[u32]) -> bool {
        self.ranking.score(places, self.reading) >= self.height - ROUNDING
    }
}

/// Sets of one size. Each field has a row for each member, and a column for each lane.
pub struct Placer {
    size: usize,
    network: Network,
    /// The other genes above each member. At first, only the fewest that a bin's first member has.
    others: Vec<u32>,
    /// At a bin's first member, how many values `others` can take in that bin; else 0.
    choices: Vec<u32>,
    weights: Vec<f32>,
    places: Vec<u32>,
}

impl Placer {
    pub fn new(size: usize, width: usize) -> Self {
        let network = Network::new(size);
        // Bins after the last member write to a spare row.
        let cells = vec![0; (network.len() + 1) * width];
        let (others, choices, weights) = (cells.clone(), cells, vec![0.0; size * width]);
        Self { size, network, others, choices, weights, places: Vec::new() }
    }

    #[inline(always)]
    pub fn place<S: Simd>(&mut self, bins: &[Bin], counts: &[Count<S>], random: &mut Uniforms<S>) {
        let (simd, width) = (random.token(), S::u32s::LEN);
        self.open_bins(simd, bins, counts);
        let zero = S::u32s::splat(simd, 0);
        let (mut fewest, mut choices, mut earlier) = (zero, zero, zero);
        for row in 0..self.size {
            let cells = row * width..(row + 1) * width;
            let opening = S::u32s::from_slice(simd, &self.choices[cells.clone()]);
            let opens = opening.simd_gt(zero);
            fewest = opens.select(S::u32s::from_slice(simd, &self.others[cells.clone()]), fewest);
            choices = opens.select(opening, choices);
            earlier = opens.select(zero, earlier + 1);
            let pick = random.below(choices + earlier);
            (fewest + pick).store_slice(&mut self.others[cells.clone()]);
            let (mut copying, back) = (pick.simd_ge(choices).to_bitmask(), pick - choices + 1);
            while copying != 0 {
                let lane = copying.trailing_zeros() as usize;
                let cell = cells.start + lane;
                self.others[cell] = self.others[cell - back[lane] as usize * width];
                copying &= copying - 1;
            }
        }
        self.others[self.size * width..].fill(u32::MAX);
        self.network.sort(simd, &mut self.others);
    }

    /// Marks each bin's first member. An empty bin's mark is replaced by the next bin's.
    #[inline(always)]
    fn open_bins<S: Simd>(&mut self, simd: S, bins: &[Bin], counts: &[Count<S>]) {
        self.choices.fill(0);
        let mut above = S::u32s::splat(simd, 0);
        for (bin, count) in bins.iter().zip(counts) {
            let members = count.members.to_int::<S::i32s>().cast_unsigned();
            for lane in 0..S::u32s::LEN {
                let cell = above[lane] as usize * S::u32s::LEN + lane;
                self.others[cell] = bin.start as u32 - above[lane];
                self.choices[cell] = bin.len as u32 - members[lane] + 1;
            }
            above += members;
        }
    }

    /// A bit for each lane whose set reaches the bar.
    #[inline(always)]
    pub fn reaching<S: Simd>(&mut self, simd: S, bar: &Bar) -> u64 {
        let width = S::u32s::LEN;
        let rows = self.others.chunks_exact(width).zip(self.weights.chunks_exact_mut(width));
        for (row, (others, weights)) in rows.enumerate() {
            for (weight, &others) in weights.iter_mut().zip(others) {
                *weight = bar.weights[others as usize + row];
            }
        }
        let weights = self.weights.chunks_exact(width).map(|row| S::f32s::from_slice(simd, row));
        let total = weights.clone().fold(S::f32s::splat(simd, 0.0), |sum, weight| sum + weight);
        let others = self.others.chunks_exact(width).map(|row| S::u32s::from_slice(simd, row));
        let all_others = bar.ranking.len() - self.size;
        let [peak, trough] = running_sum::extremes::<S>(others.zip(weights), total, all_others);
        let (peak, trough) = (peak / total, trough / total);

        // Single precision decides the clear cases. Joining ties can only lower a peak.
        let (height, margin) = (bar.height as f32, f32::EPSILON * (self.size + 16) as f32);
        let is_farthest = (peak + trough).simd_gt(margin);
        let mut reaching = (peak.simd_gt(height + margin) & is_farthest).to_bitmask();
        reaching *= u64::from(!bar.ranking.joins_ties());
        let doubtful = (!peak.simd_lt(height - margin)).to_bitmask() & !reaching;
        for lane in (0..width).filter(|lane| doubtful >> lane & 1 == 1) {
            let others = self.others[lane..].iter().step_by(width).take(self.size);
            self.places.clear();
            self.places.extend(others.zip(0..).map(|(others, row)| others + row));
            reaching |= u64::from(bar.is_reached(&self.places)) << lane;
        }
        reaching
    }
}
