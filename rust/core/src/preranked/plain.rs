//! Plain sampling: random sets, counted against the observed ones.
//!
//! A draw is one sequence of genes, whose first G make its set of size G. Its genes are sorted
//! once, and one pass over them walks 32 sizes, a size to a lane.

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::members::Members;
use super::{PValue, Settings};
use crate::random::Stream;
use crate::running_sum::{Ranking, Reading};
use crate::sets::Sets;
use crate::special::trigamma;
use crate::tally::{BySign, Sign};
use crate::{Context, Outcome};

/// Two vectors, so that neither waits for its own last step.
const LANES: usize = 32;
const DRAWS_AT_ONCE: usize = 64;
/// Scores that differ by less than this are equal but for rounding.
const ROUNDING: f32 = 2e-6;
/// Scores are summed as whole numbers of these steps, which add up alike in any order.
const STEPS: f32 = (1 << 24) as f32;

/// A gene of a draw.
#[derive(Clone, Copy, Default)]
struct Member {
    /// How many were drawn before it.
    turn: f32,
    weight: f32,
    /// The genes walked before and after its step.
    start: f32,
    end: f32,
}

struct Drawer<'a> {
    ranking: &'a Ranking,
    weights: &'a [f32],
    chosen: Members,
    turn_of: Vec<u32>,
    /// The weight of the first so many.
    totals: Vec<f32>,
    members: Vec<Member>,
}

impl Drawer<'_> {
    #[inline(always)]
    fn draw(&mut self, size: usize, mut stream: Stream) {
        let (ranking, mut total, mut drawn) = (self.ranking, 0.0, 0);
        while drawn < size {
            let place = stream.below(ranking.len());
            if self.chosen.insert(place) {
                self.turn_of[place] = drawn as u32;
                total += f64::from(self.weights[place]);
                drawn += 1;
                self.totals[drawn] = total as f32;
            }
        }
        self.members.clear();
        self.members.extend(self.chosen.take().iter().map(|&place| {
            let [start, end] = ranking.step(place).map(|walked| walked as f32);
            let weight = self.weights[place as usize];
            Member { turn: self.turn_of[place as usize] as f32, weight, start, end }
        }));
    }

    /// The draw's sums at `sizes`. It then keeps only the genes of the sets below `next_size`.
    #[inline(always)]
    fn walk<S: Simd>(&mut self, simd: S, sizes: &[f32; LANES], next_size: f32) -> [Sums<S>; 2] {
        let (larger, smaller) = sizes.split_at(LANES / 2);
        let mut sums = [Sums::new(simd, larger, self), Sums::new(simd, smaller, self)];
        let (members, mut kept) = (&mut self.members[..], 0);
        for index in 0..members.len() {
            let member = members[index];
            sums[0].pass(member);
            sums[1].pass(member);
            members[kept] = member;
            kept += usize::from(member.turn < next_size);
        }
        self.members.truncate(kept);
        sums
    }
}

/// The running sums of one draw's sets, a size to a lane, in units of weight.
struct Sums<S: Simd> {
    sizes: f32x16<S>,
    total: f32x16<S>,
    fall: f32x16<S>,
    gained: f32x16<S>,
    peak: f32x16<S>,
    trough: f32x16<S>,
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn new(simd: S, sizes: &[f32], drawer: &Drawer) -> Self {
        let total = f32x16::from_fn(simd, |lane| drawer.totals[sizes[lane] as usize]);
        let (sizes, zero) = (f32x16::from_slice(simd, sizes), f32x16::splat(simd, 0.0));
        let fall = total / (sizes - drawer.ranking.len() as f32);
        Self { sizes, total, fall, gained: zero, peak: zero, trough: zero }
    }

    /// At a gene that is not yet in a lane's set, that lane reads some inner point of its sum.
    #[inline(always)]
    fn pass(&mut self, member: Member) {
        self.trough = self.trough.min(self.fall.mul_add_precise(member.start, self.gained));
        // The sum falls at every gene, so a member's step makes up for its own fall.
        let stepped = self.gained + (-self.fall + member.weight);
        self.gained = self.sizes.simd_gt(member.turn).select(stepped, self.gained);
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
    let groups: Vec<[f32; LANES]> = (sizes.chunks(LANES))
        .map(|group| std::array::from_fn(|lane| group[lane.min(group.len() - 1)] as f32))
        .collect();
    let empty = || Tally {
        sizes: sizes.clone(),
        by_size: vec![BySign::new(Side::default(), Side::default()); sizes.len()],
        hits: vec![0; sets.len()],
    };
    let rows: Vec<usize> = {
        let tally = empty();
        sets.iter().map(|set| tally.row_of(set.len())).collect()
    };
    let weights = &ranking.single_weights();
    let new_worker = || {
        let (chosen, turn_of) = (Members::new(ranking.len()), vec![0; ranking.len()]);
        let (totals, members) = (vec![0.0; sizes[0] + 1], Vec::new());
        let drawer = Drawer { ranking, weights, chosen, turn_of, totals, members };
        (drawer, vec![[0.0; DRAWS_AT_ONCE]; LANES * groups.len()], empty())
    };
    let starts = (0..settings.draws).step_by(DRAWS_AT_ONCE);
    let workers = context.share(starts, new_worker, |(drawer, null, tally), start| {
        let count = (settings.draws - start).min(DRAWS_AT_ONCE as u64) as usize;
        dispatch!(context.level, simd => {
            for draw in 0..count {
                drawer.draw(sizes[0], Stream::new(settings.seed, start + draw as u64));
                for (group, rows) in null.chunks_mut(LANES).enumerate() {
                    let next_size = groups.get(group + 1).map_or(0.0, |sizes| sizes[0]);
                    let sums = drawer.walk(simd, &groups[group], next_size);
                    for (rows, sum) in rows.chunks_mut(LANES / 2).zip(sums) {
                        let scores = sum.scores(settings.reading);
                        rows.iter_mut().zip(*scores).for_each(|(row, score)| row[draw] = score);
                    }
                }
            }
            tally.add(null, count, &rows, scores, settings.reading);
        });
        context.advance(count);
        Ok(())
    })?;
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
        null: &[[f32; DRAWS_AT_ONCE]],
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
        let same_sign = sides[sign].draws;
        let pool = if settings.reading == Reading::Farthest { same_sign } else { settings.draws };
        let null_steps = match same_sign {
            0 => {
                (sides[Sign::Positive].steps + sides[Sign::Negative].steps) as f64
                    / settings.draws as f64
            }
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
