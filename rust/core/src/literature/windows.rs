//! The cohesion of the genes most correlated with a probe, and with shuffles of it.
//!
//! O(probes × samples + the largest window × genes / 64) for each probe and shuffle.

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::links::{Group, Links};
use crate::random::Stream;
use crate::{Context, Outcome};

pub(super) const LANES: usize = 16;
/// Shuffling stops for a window once this many shuffles have matched it (Besag and Clifford 1991).
const ENOUGH_HITS: u32 = 10;
/// Halvings of the range of correlations, which leave few genes to spare in a shortlist.
const BISECTIONS: usize = 8;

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
    fn share(self) -> f64 {
        let pairs = u64::from(self.size) * u64::from(self.size.saturating_sub(1)) / 2;
        self.linked as f64 / pairs.max(1) as f64
    }
}

/// A profile in each lane, and the genes that are nearest to it.
pub(super) struct Lanes {
    by_sample: Vec<[f32; LANES]>,
    own_genes: [u32; LANES],
    /// For each gene, its best correlation.
    best: Vec<[f32; LANES]>,
    shortlists: [Vec<u64>; LANES],
}

impl Lanes {
    pub fn new(array: &Array) -> Self {
        Self {
            by_sample: vec![[0.0; LANES]; array.samples],
            own_genes: [0; LANES],
            best: vec![[0.0; LANES]; array.genes],
            shortlists: Default::default(),
        }
    }

    pub fn set(&mut self, lane: usize, profile: &[f32], own_gene: u32) {
        self.by_sample.iter_mut().zip(profile).for_each(|(row, &value)| row[lane] = value);
        self.own_genes[lane] = own_gene;
    }

    #[inline(always)]
    fn shortlist<S: Simd>(&mut self, simd: S, array: &Array, windows: &[u32]) {
        array.correlate(simd, &self.by_sample, &mut self.best);
        for (lane, &gene) in self.own_genes.iter().enumerate() {
            self.best[gene as usize][lane] = f32::NEG_INFINITY;
        }
        shortlist(simd, &self.best, windows[windows.len() - 1], &mut self.shortlists);
    }
}

pub struct Judgement {
    /// The genes of the largest window, the most correlated first.
    pub neighbours: Vec<u32>,
    pub cohesion: Vec<Cohesion>,
    /// For each window, the shuffles that did as well, and those that were tried.
    pub hits: Vec<u32>,
    pub draws: Vec<u32>,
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

    /// For each of `probes`, the genes of the largest window, the most correlated first.
    pub fn neighbours(&self, context: &Context, probes: &[u32]) -> Outcome<Vec<u32>> {
        let blocks: Vec<&[u32]> = probes.chunks(LANES).collect();
        let found = context.map(blocks.len(), |block| {
            let (probes, mut lanes) = (blocks[block], Lanes::new(self));
            for (lane, &probe) in probes.iter().enumerate() {
                lanes.set(lane, self.profile(probe), self.probe_genes[probe as usize]);
            }
            dispatch!(context.level, simd => lanes.shortlist(simd, self, self.windows));
            let lists = lanes.shortlists.into_iter().take(probes.len());
            Ok(Vec::from_iter(lists.flat_map(|mut order| {
                rank(&mut order, self.windows, true);
                order.into_iter().map(|key| key as u32)
            })))
        })?;
        Ok(found.concat())
    }

    /// For each lane, the share of similar pairs in the largest window.
    #[inline(always)]
    pub(super) fn shares<S: Simd>(
        &self,
        simd: S,
        lanes: &mut Lanes,
        group: &mut Group,
    ) -> [f64; LANES] {
        let (largest, mut shares) = (&self.windows[self.windows.len() - 1..], [0.0; LANES]);
        lanes.shortlist(simd, self, largest);
        for (share, order) in shares.iter_mut().zip(&mut lanes.shortlists) {
            rank(order, largest, false);
            *share = self.measure(order, largest, group)[0].share();
        }
        shares
    }

    pub(super) fn profile(&self, probe: u32) -> &[f32] {
        &self.profiles[probe as usize * self.samples..][..self.samples]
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
        let (mut profile, mut lanes) = (self.profile(probe).to_vec(), Lanes::new(self));
        let mut group = Group::new(self.links);
        let (mut neighbours, mut observed) = (Vec::new(), Vec::<Cohesion>::new());
        let mut hits = vec![0; self.windows.len()];
        let mut stopped_at = vec![None; self.windows.len()];
        // Draw 0 is the probe as it is.
        for draw in 0..=shuffles {
            let open = stopped_at.iter().rposition(Option::is_none).map_or(0, |last| last + 1);
            if open == 0 {
                break;
            }
            let (lane, windows) = (draw as usize % LANES, &self.windows[..open]);
            if lane == 0 {
                context.check()?;
                for lane in 0..LANES {
                    lanes.set(lane, &profile, own_gene);
                    stream.shuffle(&mut profile);
                }
                lanes.shortlist(simd, self, windows);
            }
            let order = &mut lanes.shortlists[lane];
            rank(order, windows, draw == 0);
            let cohesion = self.measure(order, windows, &mut group);
            if draw == 0 {
                (neighbours, observed) = (order.iter().map(|&key| key as u32).collect(), cohesion);
                continue;
            }
            for (window, cohesion) in cohesion.into_iter().enumerate() {
                hits[window] += u32::from(cohesion.share() >= observed[window].share());
                if hits[window] == ENOUGH_HITS {
                    stopped_at[window].get_or_insert(draw);
                }
            }
        }
        context.advance(1);
        let hits = hits.into_iter().map(|hits| hits.min(ENOUGH_HITS)).collect();
        let draws = stopped_at.into_iter().map(|draw| draw.unwrap_or(shuffles)).collect();
        Ok(Judgement { neighbours, cohesion: observed, hits, draws })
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

/// For each lane, at least its `wanted` most correlated genes, as keys that sort the best first.
#[inline(always)]
fn shortlist<S: Simd>(simd: S, best: &[[f32; LANES]], wanted: u32, lists: &mut [Vec<u64>; LANES]) {
    let splat = |value| f32x16::splat(simd, value);
    let (mut low, mut high) = (splat(-1.01), splat(1.01));
    for _ in 0..BISECTIONS {
        let (middle, mut count) = ((low + high) * 0.5, splat(0.0));
        for gene in best {
            let passes = f32x16::load_array_ref(simd, gene).simd_ge(middle);
            count += passes.select(splat(1.0), splat(0.0));
        }
        let are_enough = count.simd_ge(splat(wanted as f32));
        (low, high) = (are_enough.select(middle, low), are_enough.select(high, middle));
    }
    lists.iter_mut().for_each(Vec::clear);
    for (gene, correlations) in (0..).zip(best) {
        let mut passing = f32x16::load_array_ref(simd, correlations).simd_ge(low).to_bitmask();
        while passing != 0 {
            let lane = passing.trailing_zeros() as usize % LANES;
            lists[lane].push(u64::from((1.5 - correlations[lane]).to_bits()) << 32 | gene);
            passing &= passing - 1;
        }
    }
}

/// Leaves the genes of the largest window in the low halves of `order`, a window after another.
fn rank(order: &mut Vec<u64>, windows: &[u32], in_order: bool) {
    let largest = windows[windows.len() - 1] as usize;
    order.select_nth_unstable(largest - 1);
    order.truncate(largest);
    if in_order { order.sort_unstable() } else { partition(order, windows, 0) }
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
