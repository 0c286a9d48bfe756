//! The running sum of every set on many rankings at once, a ranking to a lane.
//!
//! A gene's place and weight share one 32-bit key. A set copies its members' keys, sorts all
//! lanes at once with a network, and scans them: O(G log² G) for G members, and no look-up by rank.
//! A set that holds another sorts only its further members, and merges the two.

mod keys;
mod nesting;
mod network;
mod radix;

use std::collections::BTreeMap;

use fearless_simd::{Level, dispatch, prelude::*};

use crate::running_sum::{self, Reading};
use crate::sets::Sets;
use crate::{Context, Outcome};
pub(crate) use keys::KeyFormat;
pub(crate) use network::Network;
pub(crate) use radix::Ranker;

/// Single-precision scores that differ by less than this are equal but for rounding.
pub(crate) const ROUNDING: f32 = 3e-7;

/// Sets, ready to be walked.
pub struct Walk {
    /// In order of size, so that neighbours run the same network and its branches are foreseen,
    /// except that a set comes soon after its base.
    jobs: Vec<Job>,
    /// Each job's members that its base lacks.
    further: Sets,
    networks: Vec<Network>,
    /// How many keys a lane's working memory must hold.
    rows: usize,
    genes: usize,
    reading: Reading,
    pub(crate) format: KeyFormat,
}

/// How one set is walked.
struct Job {
    /// Where its scores belong.
    slot: usize,
    /// The row at which its sorted keys start. Those of its base end just before.
    start: usize,
    /// The size of its base, or 0.
    inherited: usize,
    /// How many bases lie under it.
    depth: usize,
    /// The places of its networks.
    sort: usize,
    merge: usize,
}

/// One thread's working memory.
pub(crate) struct Lanes {
    /// For each gene, a key for each lane. As they are loaded, squares of these lie transposed.
    keys: Aligned,
    members: Aligned,
    pub width: usize,
}

/// Numbers that start on a cache line, so that no vector straddles two.
struct Aligned(Vec<u32>);

impl Aligned {
    fn new(len: usize) -> Self {
        Self(vec![0; len + 16])
    }

    #[inline(always)]
    fn get(&mut self) -> &mut [u32] {
        let skip = self.0.as_ptr().align_offset(64).min(16);
        &mut self.0[skip..]
    }
}

impl Lanes {
    pub fn new(level: Level, walk: &Walk) -> Self {
        fn width<S: Simd>(_: S) -> usize {
            S::u32s::LEN
        }
        let width = dispatch!(level, simd => width(simd));
        let members = Aligned::new(walk.rows * width);
        Self { keys: Aligned::new(walk.genes.next_multiple_of(width) * width), members, width }
    }

    /// Gives one lane a key for each gene. Every lane must be loaded anew for each walk.
    pub fn load(&mut self, level: Level, lane: usize, keys: &[u32]) {
        #[inline(always)]
        fn load<S: Simd>(_: S, squares: &mut [u32], lane: usize, keys: &[u32]) {
            let width = S::u32s::LEN;
            let whole = keys.chunks_exact(width);
            let rest = whole.remainder();
            let mut rows = squares[lane * width..].chunks_mut(width * width);
            for (keys, row) in whole.zip(&mut rows) {
                row[..width].copy_from_slice(keys);
            }
            rows.take(1).for_each(|row| row[..rest.len()].copy_from_slice(rest));
        }
        dispatch!(level, simd => load(simd, self.keys.get(), lane, keys));
    }
}

/// Transposes each square of as many vectors as there are lanes, by perfect shuffles.
#[inline(always)]
fn transpose_squares<S: Simd>(simd: S, squares: &mut [u32]) {
    let width = S::u32s::LEN;
    for square in squares.chunks_exact_mut(width * width) {
        let mut rows = [S::u32s::splat(simd, 0); 16];
        for (row, keys) in rows.iter_mut().zip(square.chunks_exact(width)) {
            *row = S::u32s::from_slice(simd, keys);
        }
        for _ in 0..width.ilog2() {
            let before = rows;
            for row in 0..width / 2 {
                (rows[2 * row], rows[2 * row + 1]) =
                    before[row].interleave(before[row + width / 2]);
            }
        }
        for (row, keys) in rows.iter().zip(square.chunks_exact_mut(width)) {
            row.store_slice(keys);
        }
    }
}

impl Walk {
    /// No set may be empty or hold all `genes`.
    pub(crate) fn new(sets: &Sets, genes: usize, reading: Reading, format: KeyFormat) -> Self {
        let mut slots: Vec<u32> = (0..sets.len() as u32).collect();
        slots.sort_by_key(|&set| sets.get(set as usize).len());
        // Sorted members are summed in an order that does not depend on how the set was written.
        let sets = sets.select(&slots).sorted(genes);
        let bases = nesting::bases(&sets, genes);
        let (mut networks, mut known) = (Vec::new(), BTreeMap::new());
        let mut network_for = |len: usize, is_merge: bool| {
            *known.entry((network::padded(len), is_merge)).or_insert_with(|| {
                networks.push(if is_merge { Network::merging(len) } else { Network::new(len) });
                networks.len() - 1
            })
        };
        let (mut jobs, mut further) = (Vec::new(), Vec::new());
        let (mut ends, mut depths) = (vec![0; sets.len()], vec![0; sets.len()]);
        let mut inheritor = vec![usize::MAX; genes];
        for set in nesting::depth_first(&bases) {
            let (members, base) = (sets.get(set), bases[set]);
            let inherited = base.map_or(&[][..], |base| sets.get(base));
            inherited.iter().for_each(|&gene| inheritor[gene as usize] = set);
            let is_further = |gene: &u32| inheritor[*gene as usize] != set;
            further.push(Vec::from_iter(members.iter().copied().filter(is_further)));
            let (start, depth) = base.map_or((0, 0), |base| (ends[base], depths[base] + 1));
            (ends[set], depths[set]) = (start + members.len(), depth);
            jobs.push(Job {
                slot: slots[set] as usize,
                start,
                inherited: inherited.len(),
                depth,
                sort: network_for(members.len() - inherited.len(), false),
                merge: network_for(members.len(), true),
            });
        }
        let rows = ends.iter().max().map_or(0, |end| end + network::GRAIN);
        Self {
            jobs,
            further: further.into_iter().collect(),
            networks,
            rows,
            genes,
            reading,
            format,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.jobs.len()
    }

    /// Writes the score of every set, a lane after another, for as many lanes as `scores` holds.
    pub(crate) fn score(
        &self,
        context: &Context,
        lanes: &mut Lanes,
        scores: &mut [f32],
    ) -> Outcome<()> {
        dispatch!(context.level, simd => self.score_with(simd, context, lanes, scores))
    }

    #[inline(always)]
    fn score_with<S: Simd>(
        &self,
        simd: S,
        context: &Context,
        lanes: &mut Lanes,
        scores: &mut [f32],
    ) -> Outcome<()> {
        let width = S::u32s::LEN;
        let (keys, buffer) = (lanes.keys.get(), lanes.members.get());
        transpose_squares(simd, keys);
        // A copy stays in registers, whereas a field would be read again after every store.
        let (format, mut totals) = (self.format, [S::f32s::splat(simd, 0.0); nesting::DEEPEST + 2]);
        for (job, further) in self.jobs.iter().zip(self.further.iter()) {
            context.check()?;
            let size = job.inherited + further.len();
            let (bases, own) = buffer.split_at_mut(job.start * width);
            let (inherited, rest) = own.split_at_mut(job.inherited * width);
            let (held, padding) = rest.split_at_mut(further.len() * width);
            padding[..(network::GRAIN - 1) * width].fill(u32::MAX);
            // The base's keys fall and the further ones will rise, which is what a merge takes.
            let rising = bases.chunks_exact(width).rev();
            for (key, copy) in rising.zip(inherited.chunks_exact_mut(width)) {
                copy.copy_from_slice(key);
            }
            // A sum of its own stays in a register. One that outlives the sort would not.
            let mut added = S::f32s::splat(simd, 0.0);
            for (&gene, copy) in further.iter().zip(held.chunks_exact_mut(width)) {
                let start = gene as usize * width;
                let key = S::u32s::from_slice(simd, &keys[start..start + width]);
                key.store_slice(copy);
                added += format.weight::<S>(key);
            }
            let total = totals[job.depth] + added;
            totals[job.depth + 1] = total;
            let stages = [(job.sort, job.inherited), (job.merge, 0)];
            for &(network, first) in &stages[..1 + usize::from(job.inherited > 0)] {
                self.networks[network].sort(simd, &mut own[first * width..]);
            }
            let (peak, trough) = self.extremes(simd, &own[..size * width], total);
            let by_lane = self.reading.of_lanes(peak, trough, ROUNDING);
            for (lane, row) in scores.chunks_exact_mut(self.len()).enumerate() {
                row[job.slot] = by_lane[lane];
            }
        }
        Ok(())
    }

    /// The highest and lowest points of the running sum, from a set's sorted keys.
    #[inline(always)]
    fn extremes<S: Simd>(&self, simd: S, keys: &[u32], total: S::f32s) -> (S::f32s, S::f32s) {
        let size = keys.len() / S::u32s::LEN;
        let zero = S::f32s::splat(simd, 0.0);
        let mut above = S::u32s::splat(simd, u32::MAX);
        let members = keys.chunks_exact(S::u32s::LEN).map(|key| {
            let key = S::u32s::from_slice(simd, key);
            above += 1;
            (self.format.place::<S>(key) - above, self.format.weight::<S>(key))
        });
        let [peak, trough] = running_sum::extremes::<S>(members, total, self.genes - size);
        let weighty = total.simd_gt(self.format.lightest() * size as f32);
        (weighty.select(peak / total, zero), weighty.select(trough / total, zero))
    }
}
