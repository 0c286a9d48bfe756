//! ssGSEA (Barbie et al. 2009), AUCell (Aibar et al. 2017) and UCell (Andreatta and Carmona 2021).
//!
//! All follow from sums over a set's members of a function of rank, so need no walk. All zeros
//! of a sample tie, so only the other values are visited: O(those × the sets that hold each).

use std::ops::Range;

use super::Samples;
use crate::ranks::{descending, tied_runs};
use crate::sets::Sets;
use crate::{Context, Outcome};

#[derive(Clone, Copy, Debug)]
pub enum RankSum {
    Ssgsea,
    /// The area within this share of the top of the ranking.
    Aucell(f64),
    /// How far the members stand above this rank, in all. Zeros stand at it.
    Ucell(f64),
}

/// What a member adds to its sets' sums: for ssGSEA its weighted rank, weight and rank, and for
/// the others its area or its lead. The last term counts members that have a value. An array adds as one vector.
type Terms = [f64; 4];

impl RankSum {
    fn top(share: f64, genes: usize) -> usize {
        ((share * genes as f64 - 1e-9).ceil() as usize).max(2)
    }

    /// The area that members at these places add, the first place adding `top − 1`.
    fn area(places: Range<usize>, top: usize) -> f64 {
        let from =
            |place: usize| (top.saturating_sub(place) * top.saturating_sub(place + 1) / 2) as f64;
        from(places.start) - from(places.end)
    }

    /// The terms of a gene that ties with all others at `places` from the top.
    fn terms(self, places: Range<usize>, genes: usize) -> Terms {
        match self {
            Self::Ssgsea => {
                let rank = genes as f64 + 0.5 - (places.start + places.end) as f64 / 2.0;
                let root = rank.sqrt().sqrt();
                [rank * root, root, rank, 1.0]
            }
            Self::Aucell(share) => {
                let tied = places.len().max(1) as f64;
                [Self::area(places, Self::top(share, genes)) / tied, 0.0, 0.0, 1.0]
            }
            Self::Ucell(last) => {
                let rank = (places.start + places.end + 1) as f64 / 2.0;
                [(last - rank).max(0.0), 0.0, 0.0, 1.0]
            }
        }
    }

    fn terms_of_zero(self, places: Range<usize>, genes: usize) -> Terms {
        match self {
            Self::Ucell(_) => [0.0, 0.0, 0.0, 1.0],
            _ => self.terms(places, genes),
        }
    }

    /// Of the data's `measured` genes, the sample ranks only `genes`.
    fn score(self, sums: Terms, genes: usize, measured: usize) -> f64 {
        let (all, [.., members]) = (genes as f64, sums);
        match self {
            Self::Ucell(_) => sums[0],
            _ if members == 0.0 || members == all => f64::NAN,
            Self::Ssgsea => {
                let [weighted_ranks, weights, ranks, _] = sums;
                let others_ranks = all * (all + 1.0) / 2.0 - ranks;
                // A score is in ranks, so would otherwise grow with the genes that have a value.
                (weighted_ranks / weights - others_ranks / (all - members))
                    * (measured as f64 / all)
            }
            Self::Aucell(share) => {
                let [area, ..] = sums;
                area / Self::area(0..members as usize, Self::top(share, genes))
            }
        }
    }
}

/// One sample, without its zeros.
#[derive(Default)]
struct Sample {
    /// The genes that have the `values`.
    held: Vec<u32>,
    values: Vec<f64>,
    missing: Vec<u32>,
}

impl Sample {
    fn read(&mut self, entries: impl Iterator<Item = (u32, f64)>) {
        // Moved out, so that their lengths stay in registers.
        let Self { mut held, mut values, mut missing } = std::mem::take(self);
        held.clear();
        values.clear();
        missing.clear();
        for (gene, value) in entries {
            if value.is_nan() {
                missing.push(gene);
            } else if value != 0.0 {
                held.push(gene);
                values.push(value);
            }
        }
        *self = Self { held, values, missing };
    }
}

/// Scores, a sample after another. A missing value leaves a gene out of that sample's ranking.
pub fn rank_sums(
    context: &Context,
    method: RankSum,
    sets: &Sets,
    samples: &impl Samples,
) -> Outcome<Vec<f64>> {
    let genes = samples.genes();
    let holders = sets.transpose(genes);
    let mut scores = vec![0.0; samples.count() * sets.len()];
    let buffers = || (vec![[0.0; 4]; sets.len()], Sample::default(), Vec::new());
    let tasks = scores.chunks_mut(sets.len()).enumerate();
    context.share(tasks, buffers, |(sums, sample, spans), (index, scores)| {
        sample.read(samples.entries(index));
        let Sample { held, values, missing } = &*sample;
        let ranked = genes - missing.len();
        let zeros = ranked - values.len();
        let positives = values.iter().filter(|&&value| value > 0.0).count();
        // Every member starts as a zero, and those that are not are then put right.
        let of_zero = method.terms_of_zero(positives..positives + zeros, ranked);
        for (sum, set) in sums.iter_mut().zip(sets.iter()) {
            *sum = of_zero.map(|term| term * set.len() as f64);
        }
        let (sums, all_holders) = (&mut sums[..], holders.members());
        let mut replace_zeros = |spans: &[Range<usize>], terms: Terms| {
            let change: Terms = std::array::from_fn(|term| terms[term] - of_zero[term]);
            for span in spans.iter().filter(|_| terms != of_zero) {
                for &set in &all_holders[span.clone()] {
                    let sum = &mut sums[set as usize];
                    *sum = std::array::from_fn(|term| sum[term] + change[term]);
                }
            }
        };
        missing.iter().for_each(|&gene| replace_zeros(&[holders.span(gene as usize)], [0.0; 4]));
        let order = descending(values);
        spans.resize(order.len(), 0..0);
        for run in tied_runs(values, &order) {
            // Most genes are in no set. They are dropped with no branch, as none could be foreseen.
            let mut kept = 0;
            for &entry in &order[run.clone()] {
                spans[kept] = holders.span(held[entry as usize] as usize);
                kept += usize::from(!spans[kept].is_empty());
            }
            let shift = if run.start < positives { 0 } else { zeros };
            replace_zeros(&spans[..kept], method.terms(run.start + shift..run.end + shift, ranked));
        }
        scores
            .iter_mut()
            .zip(sums)
            .for_each(|(score, sum)| *score = method.score(*sum, ranked, genes));
        context.advance(1);
        Ok(())
    })?;
    Ok(scores)
}
