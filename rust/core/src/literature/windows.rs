//! The cohesion of the genes most correlated with a probe, and with shuffles of it.
//!
//! O(probes × samples + the largest window × genes / 64) for each probe and shuffle.

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::links::{Group, Links};
use crate::random::Stream;
use crate::{Context, Outcome};

const LANES: usize = 16;
/// Shuffling stops for a window once this many shuffles have matched it (Besag and Clifford 1991).
const ENOUGH_HITS: u32 = 10;

pub struct Array<'a> {
    /// Each probe's centred profile, of unit length, one after another.
    pub profiles: &'a [f32],
    pub samples: usize,
    /// Each probe's gene. Those below `links.genes()` have literature.
    pub probe_genes: &'a [u32],
    pub genes: usize,
    pub links: &'a Links,
    /// Ascending, and below `genes`.
    pub windows: &'a [u32],
    pub absolute: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Cohesion {
    /// The window's genes that have literature.
    pub size: u32,
    pub linked: u64,
}

impl Cohesion {
    fn reaches(self, other: Self) -> bool {
        let pairs = |size: u32| u128::from(size) * u128::from(size.saturating_sub(1));
        u128::from(self.linked) * pairs(other.size).max(1)
            >= u128::from(other.linked) * pairs(self.size).max(1)
    }
}

pub struct Judgement {
    /// The genes of the largest window, the most correlated first.
    pub neighbours: Vec<u32>,
    pub cohesion: Vec<Cohesion>,
    pub p_values: Vec<f64>,
}

impl Array<'_> {
    /// Judges each probe of `targets` against shuffles from the stream with its key.
    pub fn judge(
        &self,
        context: &Context,
        targets: &[(u32, u64)],
        shuffles: u32,
        seed: u64,
    ) -> Outcome<Vec<Judgement>> {
        context.map(targets.len(), |target| {
            let (probe, key) = targets[target];
            let stream = Stream::new(seed, key);
            dispatch!(context.level, simd => self.judge_one(simd, context, probe, shuffles, stream))
        })
    }

    #[inline(always)]
    fn judge_one<S: Simd>(
        &self,
        simd: S,
        context: &Context,
        probe: u32,
        shuffles: u32,
        mut stream: Stream,
    ) -> Outcome<Judgement> {
        let own_gene = self.probe_genes[probe as usize];
        let mut profile = self.profiles[probe as usize * self.samples..][..self.samples].to_vec();
        let mut lanes = vec![[0.0; LANES]; self.samples];
        let mut best = vec![[0.0; LANES]; self.genes];
        let (mut order, mut group) = (Vec::new(), Group::new(self.links));
        let (mut neighbours, mut observed) = (Vec::new(), Vec::new());
        let mut hits = vec![0; self.windows.len()];
        let mut stopped_at = vec![None; self.windows.len()];
        // Draw 0 is the probe as it is.
        for draw in 0..=shuffles {
            let lane = draw as usize % LANES;
            if lane == 0 {
                context.check()?;
                for lane in 0..LANES {
                    lanes.iter_mut().zip(&profile).for_each(|(row, &value)| row[lane] = value);
                    stream.shuffle(&mut profile);
                }
                self.correlate(simd, &lanes, &mut best);
            }
            let open = stopped_at.iter().rposition(Option::is_none).map_or(0, |last| last + 1);
            if open == 0 {
                break;
            }
            self.rank(&best, lane, own_gene, &self.windows[..open], draw == 0, &mut order);
            let cohesion = self.measure(&order, &self.windows[..open], &mut group);
            if draw == 0 {
                (neighbours, observed) = (order.iter().map(|&key| key as u32).collect(), cohesion);
                continue;
            }
            for (window, cohesion) in cohesion.into_iter().enumerate() {
                hits[window] += u32::from(cohesion.reaches(observed[window]));
                if hits[window] == ENOUGH_HITS {
                    stopped_at[window].get_or_insert(draw);
                }
            }
        }
        context.advance(1);
        let p_value = |(hits, stopped_at): (u32, Option<u32>)| match stopped_at {
            Some(draws) => f64::from(ENOUGH_HITS) / f64::from(draws),
            None => f64::from(hits + 1) / f64::from(shuffles + 1),
        };
        let p_values = hits.into_iter().zip(stopped_at).map(p_value).collect();
        Ok(Judgement { neighbours, cohesion: observed, p_values })
    }

    /// For each gene and lane, the best correlation of any of the gene's probes.
    #[inline(always)]
    fn correlate<S: Simd>(&self, simd: S, lanes: &[[f32; LANES]], best: &mut [[f32; LANES]]) {
        const AT_ONCE: usize = 4;
        best.fill([-2.0; LANES]);
        let groups = self.profiles.chunks(AT_ONCE * self.samples);
        for (profiles, genes) in groups.zip(self.probe_genes.chunks(AT_ONCE)) {
            let rows: [&[f32]; AT_ONCE] = std::array::from_fn(|row| {
                &profiles[row.min(genes.len() - 1) * self.samples..][..lanes.len()]
            });
            let mut sums = [f32x16::splat(simd, 0.0); AT_ONCE];
            for (sample, values) in lanes.iter().enumerate() {
                let values = f32x16::load_array_ref(simd, values);
                for (sum, row) in sums.iter_mut().zip(rows) {
                    *sum = values.mul_add_precise(row[sample], *sum);
                }
            }
            for (sum, &gene) in sums.into_iter().zip(genes) {
                let best = &mut best[gene as usize];
                let correlation = if self.absolute { sum.abs() } else { sum };
                correlation.max(f32x16::load_array_ref(simd, best)).store_array(best);
            }
        }
    }

    /// Leaves the genes of the largest window in the low halves of `order`, a window after another.
    fn rank(
        &self,
        best: &[[f32; LANES]],
        lane: usize,
        own_gene: u32,
        windows: &[u32],
        in_order: bool,
        order: &mut Vec<u64>,
    ) {
        let key = |(gene, best): (u64, &[f32; LANES])| {
            u64::from((1.5 - best[lane]).to_bits()) << 32 | gene
        };
        order.clear();
        order.extend((0..).zip(best).map(key));
        order.swap_remove(own_gene as usize);
        let largest = windows[windows.len() - 1] as usize;
        order.select_nth_unstable(largest - 1);
        order.truncate(largest);
        if in_order { order.sort_unstable() } else { partition(order, windows, 0) }
    }

    #[inline(always)]
    fn measure(&self, order: &[u64], windows: &[u32], group: &mut Group) -> Vec<Cohesion> {
        group.clear();
        let (mut cohesion, mut start) = (Vec::new(), 0);
        for &end in windows {
            for &key in &order[start..end as usize] {
                if (key as u32 as usize) < self.links.genes() {
                    group.add(key as u32);
                }
            }
            cohesion.push(Cohesion { size: group.len() as u32, linked: group.linked });
            start = end as usize;
        }
        cohesion
    }
}

/// Orders `keys`, which begin at `offset`, just enough that each cut has the smallest before it.
fn partition(keys: &mut [u64], cuts: &[u32], offset: usize) {
    let middle = cuts.len() / 2;
    let Some(&cut) = cuts.get(middle) else { return };
    let place = cut as usize - offset;
    if place < keys.len() {
        keys.select_nth_unstable(place);
    }
    let (low, high) = keys.split_at_mut(place);
    partition(low, &cuts[..middle], offset);
    partition(high, &cuts[middle + 1..], cut as usize);
}
