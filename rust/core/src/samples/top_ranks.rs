//! AUCell (Aibar et al. 2017) and UCell (Andreatta and Carmona 2021): sums of what each member of
//! a set earns by its rank.
//!
//! A few cells' earnings are laid out in a tile, a gene to a row and a cell to a lane, so that a
//! set's sum is a run of vector additions with no branch. All zeros of a cell tie, so only its
//! other values are ranked: O(those + the sets' members / lanes) for a cell.

use std::ops::Range;

use fearless_simd::{dispatch, f64x8, prelude::*};

use super::{Sample, Samples};
use crate::ranks::Ties;
use crate::sets::Sets;
use crate::{Context, Outcome};

const LANES: usize = 8;
/// Adding this rounds a double to steps of 2⁻²⁶, whose sums are the same in any order.
const GRID_OFFSET: f64 = 1.5 * (1 << 26) as f64;

#[derive(Clone, Copy, Debug)]
pub enum TopRanks {
    /// The area within this share of the top of the ranking.
    Aucell(f64),
    /// How far the members stand above this rank, in all. Zeros stand at it.
    Ucell(f64),
}

fn top_of(share: f64, genes: usize) -> usize {
    ((share * genes as f64 - 1e-9).ceil() as usize).max(2)
}

/// The area that members at these places add, the first place adding `top − 1`.
fn area(places: Range<usize>, top: usize) -> f64 {
    let from =
        |place: usize| (top.saturating_sub(place) * top.saturating_sub(place + 1) / 2) as f64;
    from(places.start) - from(places.end)
}

impl TopRanks {
    /// Of a gene that ties with all others at `places` from the top.
    fn earning(self, places: Range<usize>, genes: usize) -> f64 {
        let exact = match self {
            Self::Aucell(share) => {
                area(places.clone(), top_of(share, genes)) / places.len().max(1) as f64
            }
            Self::Ucell(last) => (last - (places.start + places.end + 1) as f64 / 2.0).max(0.0),
        };
        exact + GRID_OFFSET - GRID_OFFSET
    }

    /// What the sum of so many members is divided by.
    fn most(self, members: usize, genes: usize) -> f64 {
        match self {
            Self::Ucell(_) => 1.0,
            _ if members == 0 || members == genes => f64::NAN,
            Self::Aucell(share) => area(0..members, top_of(share, genes)),
        }
    }
}

struct Scorer<'a> {
    method: TopRanks,
    /// Their members are rows of the tile.
    sets: &'a Sets,
    /// Genes that no set holds share row 0.
    row_of: &'a [u32],
    /// For each set, in a cell that misses no value.
    most: &'a [f64],
    /// What each gene earns over a zero.
    tile: Vec<[f64; LANES]>,
    sample: Sample,
    ties: Ties,
    earnings: Vec<f64>,
}

/// What the tile leaves out of a cell.
struct Lane {
    of_zero: f64,
    /// For each set, its members that have a value and its divisor, if the cell misses any value.
    with_gaps: Option<Vec<(usize, f64)>>,
}

impl Scorer<'_> {
    #[inline(always)]
    fn lay_out(&mut self, lane: usize, entries: impl Iterator<Item = (u32, f64)>) -> Lane {
        self.sample.read(entries);
        let Sample { held, values, missing } = &self.sample;
        let (method, ranked) = (self.method, self.row_of.len() - missing.len());
        let zeros = ranked - values.len();
        let positives = values.iter().filter(|&&value| value > 0.0).count();
        let of_zero = match method {
            TopRanks::Aucell(_) => method.earning(positives..positives + zeros, ranked),
            TopRanks::Ucell(_) => 0.0,
        };
        self.ties.find(values);
        self.earnings.clear();
        self.earnings.extend(self.ties.runs.iter().map(|run| {
            let shift = if run.start < positives { 0 } else { zeros };
            method.earning(run.start + shift..run.end + shift, ranked) - of_zero
        }));
        let (tile, row_of, earnings) = (&mut self.tile[..], self.row_of, &self.earnings[..]);
        for (&gene, &run) in held.iter().zip(&self.ties.run_of) {
            tile[row_of[gene as usize] as usize][lane] = earnings[run as usize];
        }
        if missing.is_empty() {
            return Lane { of_zero, with_gaps: None };
        }
        let mut is_known = vec![true; self.tile.len()];
        missing.iter().for_each(|&gene| is_known[self.row_of[gene as usize] as usize] = false);
        let known = |set: &[u32]| set.iter().filter(|&&row| is_known[row as usize]).count();
        let with_gaps = self.sets.iter().map(known).map(|n| (n, method.most(n, ranked))).collect();
        Lane { of_zero, with_gaps: Some(with_gaps) }
    }

    /// `scores` has room for up to `LANES` cells, from `first` on.
    #[inline(always)]
    fn score<S: Simd>(&mut self, simd: S, cells: &impl Samples, first: usize, scores: &mut [f64]) {
        let count = self.sets.len();
        self.tile.fill([0.0; LANES]);
        let (mut of_zero, mut with_gaps) = (f64x8::splat(simd, 0.0), Vec::new());
        for lane in 0..scores.len() / count {
            let found = self.lay_out(lane, cells.entries(first + lane));
            of_zero[lane] = found.of_zero;
            with_gaps.extend(found.with_gaps.map(|gaps| (lane, gaps)));
        }
        let tile = &self.tile[..];
        for (set, rows) in self.sets.iter().enumerate() {
            // Two sums, so that no addition waits for the one before.
            let (mut even, mut odd) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
            let (pairs, rest) = rows.as_chunks::<2>();
            for &[one, other] in pairs {
                even += f64x8::load_array_ref(simd, &tile[one as usize]);
                odd += f64x8::load_array_ref(simd, &tile[other as usize]);
            }
            for &row in rest {
                even += f64x8::load_array_ref(simd, &tile[row as usize]);
            }
            let sums = even + odd;
            let whole = (sums + of_zero * rows.len() as f64) / self.most[set];
            for (scores, score) in scores.chunks_exact_mut(count).zip(*whole) {
                scores[set] = score;
            }
            for (lane, gaps) in &with_gaps {
                let (members, most) = gaps[set];
                scores[lane * count + set] = (sums[*lane] + of_zero[*lane] * members as f64) / most;
            }
        }
    }
}

/// Scores, a cell after another. A missing value leaves a gene out of that cell's ranking.
pub fn top_ranks(
    context: &Context,
    method: TopRanks,
    sets: &Sets,
    cells: &impl Samples,
) -> Outcome<Vec<f64>> {
    // Rows follow the genes' order, as a cell's entries do, so that the tile is filled in order.
    let (mut row_of, mut rows) = (vec![0u32; cells.genes()], 1);
    sets.members().iter().for_each(|&gene| row_of[gene as usize] = 1);
    for row in row_of.iter_mut().filter(|row| **row > 0) {
        (*row, rows) = (rows, rows + 1);
    }
    let sets: Sets = sets.iter().map(|set| set.iter().map(|&gene| row_of[gene as usize])).collect();
    let most: Vec<f64> = sets.iter().map(|set| method.most(set.len(), cells.genes())).collect();
    let scorer = || Scorer {
        method,
        sets: &sets,
        row_of: &row_of,
        most: &most,
        tile: vec![[0.0; LANES]; rows as usize],
        sample: Sample::default(),
        ties: Ties::default(),
        earnings: Vec::new(),
    };
    let mut scores = vec![0.0; cells.count() * sets.len()];
    let tiles = scores.chunks_mut(LANES * sets.len()).enumerate();
    context.share(tiles, scorer, |scorer, (tile, scores)| {
        dispatch!(context.level, simd => scorer.score(simd, cells, tile * LANES, scores));
        context.advance(scores.len() / sets.len());
        Ok(())
    })?;
    Ok(scores)
}
