//! Plain sampling: random sets, counted against the observed ones.
//!
//! One pass over the genes of a draw walks 16 sizes, a size to a lane.

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::random_sets::{DRAWS_AT_ONCE, Drawn};
use super::{PValue, Settings};
use crate::running_sum::{Ranking, Reading};
use crate::sets::Sets;
use crate::special::trigamma;
use crate::tally::{BySign, Sign};
use crate::{Context, Outcome};

/// With more, the sums would not fit in AVX2's registers.
const LANES: usize = 16;
/// Scores that differ by less than this are equal but for rounding.
const ROUNDING: f32 = 2e-6;
/// Scores are summed as whole numbers of these steps, which add up alike in any order.
const STEPS: f32 = (1 << 24) as f32;

/// From `LANES − n` on, this has 1 in the first n lanes.
static FIRST_LANES: [[f32; LANES]; 2] = [[1.0; LANES], [0.0; LANES]];

/// Those of one size's random sets.
type Scores = [f32; DRAWS_AT_ONCE];

/// A gene of a draw.
#[derive(Clone, Copy, Default)]
struct Member {
    /// It is in the sets of so many sizes, from the largest down.
    sizes: u32,
    weight: f32,
    /// The genes walked before and after its step.
    start: f32,
    end: f32,
}

struct Walker<'a> {
    /// By place, without their `sizes`.
    genes: &'a [Member],
    sizes_by_turn: &'a [u32],
    members: Vec<Member>,
    /// Only the first so many `members` are in the sets that are still to be walked.
    left: usize,
    /// The weight of the members that are in so many sizes or more.
    totals: Vec<f64>,
}

impl Walker<'_> {
    #[inline(always)]
    fn take(&mut self, draw: &[Drawn]) {
        let (genes, sizes_by_turn, totals) = (self.genes, self.sizes_by_turn, &mut self.totals[..]);
        totals.fill(0.0);
        self.left = draw.len();
        for (member, drawn) in self.members.iter_mut().zip(draw) {
            let (gene, sizes) = (genes[drawn.place as usize], sizes_by_turn[drawn.turn as usize]);
            totals[sizes as usize] += f64::from(gene.weight);
            *member = Member { sizes, ..gene };
        }
        totals.iter_mut().rfold(0.0, |later, total| {
            *total += later;
            *total
        });
    }

    /// The sums at `sizes`, after `done` larger ones. Only the smaller sets' genes are then kept.
    #[inline(always)]
    fn walk<S: Simd>(&mut self, simd: S, sizes: &[f32], done: usize) -> Sums<S> {
        let mut sums = Sums::new(simd, sizes, &self.totals[done + 1..], self.genes.len());
        let (members, mut kept) = (&mut self.members[..self.left], 0);
        for index in 0..members.len() {
            let member = members[index];
            let lanes = member.sizes as usize - done;
            let is_in = &FIRST_LANES.as_flattened()[LANES.saturating_sub(lanes)..][..LANES];
            sums.pass(member, f32x16::from_slice(simd, is_in));
            members[kept] = member;
            kept += usize::from(lanes > LANES);
        }
        self.left = kept;
        sums
    }
}

/// The running sums of one draw's sets, a size to a lane, in units of weight.
struct Sums<S: Simd> {
    total: f32x16<S>,
    fall: f32x16<S>,
    gained: f32x16<S>,
    peak: f32x16<S>,
    trough: f32x16<S>,
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn new(simd: S, sizes: &[f32], totals: &[f64], genes: usize) -> Self {
        let (sizes, totals) = (&sizes[..LANES], &totals[..LANES]);
        let total = f32x16::from_fn(simd, |lane| totals[lane] as f32);
        let fall = total / (f32x16::from_slice(simd, sizes) - genes as f32);
        let zero = f32x16::splat(simd, 0.0);
        Self { total, fall, gained: zero, peak: zero, trough: zero }
    }

    /// At a gene that is not in a lane's set, that lane reads some inner point of its sum.
    #[inline(always)]
    fn pass(&mut self, member: Member, is_in: f32x16<S>) {
        self.trough = self.trough.min(self.fall.mul_add_precise(member.start, self.gained));
        // The sum falls at every gene, so a member's step makes up for its own fall.
        self.gained = is_in.mul_add_precise(-self.fall + member.weight, self.gained);
        self.peak = self.peak.max(self.fall.mul_add_precise(member.end, self.gained));
    }

    #[inline(always)]
    fn scores(&self, reading: Reading) -> f32x16<S> {
        let scores = reading.of_lanes(self.peak / self.total, self.trough / self.total, ROUNDING);
        self.total.simd_gt(0.0).select(scores, f32x16::splat(self.total.token(), 0.0))
    }
}

#[derive(Clone, Copy, Default)]
struct Side {
    draws: u64,
    steps: u64,
}

/// For each distinct size, its random sets of either sign; and for each set, those that reach it.
pub struct Tally {
    sizes: Vec<usize>,
    by_size: Vec<BySign<Side>>,
    hits: Vec<u64>,
}

fn sign_of(score: f64, reading: Reading) -> Sign {
    if score < 0.0 || reading == Reading::Trough { Sign::Negative } else { Sign::Positive }
}

pub fn sample(
    context: &Context,
    ranking: &Ranking,
    sets: &Sets,
    scores: &[f64],
    settings: &Settings,
) -> Outcome<Tally> {
    let mut sizes: Vec<usize> = sets.iter().map(<[u32]>::len).collect();
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    sizes.dedup();
    let mut by_lane: Vec<f32> = sizes.iter().map(|&size| size as f32).collect();
    by_lane.resize(sizes.len().next_multiple_of(LANES), 0.0);
    let empty = || Tally {
        sizes: sizes.clone(),
        by_size: vec![BySign::new(Side::default(), Side::default()); sizes.len()],
        hits: vec![0; sets.len()],
    };
    let rows: Vec<usize> = {
        let tally = empty();
        sets.iter().map(|set| tally.row_of(set.len())).collect()
    };
    let random = settings.random;
    let in_sizes = |turn| sizes.partition_point(|&size| size > turn) as u32;
    let sizes_by_turn = &Vec::from_iter((0..random.size).map(in_sizes));
    let gene = |(place, weight)| {
        let [start, end] = ranking.step(place).map(|walked| walked as f32);
        Member { sizes: 0, weight, start, end }
    };
    let genes = &Vec::from_iter((0..).zip(ranking.single_weights()).map(gene));
    let new_worker = || {
        let (members, totals) =
            (vec![Member::default(); random.size], vec![0.0; by_lane.len() + 1]);
        let walker = Walker { genes, sizes_by_turn, members, left: 0, totals };
        (walker, vec![[0.0; DRAWS_AT_ONCE]; by_lane.len()], empty())
    };
    let count_batch = |(walker, null, tally): &mut (Walker, Vec<Scores>, Tally), batch| {
        let batch = random.batch(batch);
        let count = batch.len() / random.size;
        dispatch!(context.level, simd => {
            for (draw, drawn) in batch.chunks(random.size).enumerate() {
                walker.take(drawn);
                for (done, rows) in (0..).step_by(LANES).zip(null.chunks_mut(LANES)) {
                    let scores = walker.walk(simd, &by_lane[done..], done).scores(settings.reading);
                    rows.iter_mut().zip(*scores).for_each(|(row, score)| row[draw] = score);
                }
            }
            tally.add(null, count, &rows, scores, settings.reading);
        });
        context.advance(count);
        Ok(())
    };
    let workers = context.share(0..random.batches(), new_worker, count_batch)?;
    Ok(workers.into_iter().map(|(.., tally)| tally).fold(empty(), Tally::merge))
}

impl Tally {
    fn row_of(&self, size: usize) -> usize {
        self.sizes.partition_point(|&other| other > size)
    }

    /// `null` has `count` scores for each size, and `rows` each set's place among them.
    #[inline(always)]
    fn add(
        &mut self,
        null: &[Scores],
        count: usize,
        rows: &[usize],
        scores: &[f64],
        reading: Reading,
    ) {
        let direction = |sign| if sign == Sign::Positive { 1.0 } else { -1.0 };
        for (sides, row) in self.by_size.iter_mut().zip(null) {
            for sign in [Sign::Positive, Sign::Negative] {
                let sizes = row[..count].iter().map(|score| (score * direction(sign)).max(0.0));
                sides[sign].draws +=
                    u64::from(sizes.clone().map(|size| u32::from(size > 0.0)).sum::<u32>());
                sides[sign].steps +=
                    u64::from(sizes.map(|size| (size * STEPS) as u32).sum::<u32>());
            }
        }
        for ((hits, &row), &score) in self.hits.iter_mut().zip(rows).zip(scores) {
            let (way, least) = (direction(sign_of(score, reading)), score.abs() as f32 - ROUNDING);
            let reaches = |drawn: &f32| u32::from(drawn * way >= least.max(f32::MIN_POSITIVE));
            *hits += u64::from(null[row][..count].iter().map(reaches).sum::<u32>());
        }
    }

    fn merge(mut self, other: Self) -> Self {
        self.hits.iter_mut().zip(other.hits).for_each(|(hits, more)| *hits += more);
        for (sides, more) in self.by_size.iter_mut().zip(other.by_size) {
            for sign in [Sign::Positive, Sign::Negative] {
                sides[sign].draws += more[sign].draws;
                sides[sign].steps += more[sign].steps;
            }
        }
        self
    }
}

/// What the random sets say of one observed set.
pub struct Counts {
    /// The end of the ranking that the set is tested at.
    pub sign: Sign,
    pub same_sign: u64,
    /// The random sets that reach its score.
    pub hits: u64,
    /// The random sets that it is compared with: in a two-sided test, only those of its sign.
    pub pool: u64,
    pub null_size: f64,
}

impl Counts {
    pub fn new(tally: &Tally, set: usize, size: usize, score: f64, settings: &Settings) -> Self {
        let (sign, sides) = (sign_of(score, settings.reading), &tally.by_size[tally.row_of(size)]);
        let (same_sign, draws) = (sides[sign].draws, settings.random.count);
        let pool = if settings.reading == Reading::Farthest { same_sign } else { draws };
        let null_steps = match same_sign {
            0 => (sides[Sign::Positive].steps + sides[Sign::Negative].steps) as f64 / draws as f64,
            _ => sides[sign].steps as f64 / pool as f64,
        };
        Self {
            sign,
            same_sign,
            hits: tally.hits[set],
            pool,
            null_size: null_steps / f64::from(STEPS),
        }
    }

    /// The observed set counts as one of the hits. The error is the standard deviation of the
    /// logarithm of a beta variable with these counts.
    pub(super) fn p_value(&self) -> PValue {
        let (hits, pool) = ((self.hits + 1) as f64, (self.pool + 1) as f64);
        PValue {
            log_p: libm::log(hits / pool),
            log_error: (trigamma(hits) - trigamma(pool + 1.0)).sqrt(),
            is_bound: self.hits == 0,
        }
    }
}
