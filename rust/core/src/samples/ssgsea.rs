//! ssGSEA (Barbie et al. 2009).
//!
//! It follows from sums over a set's members of functions of rank, so needs no walk. All zeros
//! of a sample tie, so only the other values are visited: O(those × the sets that hold each).

use std::ops::Range;

use super::{Sample, Samples};
use crate::ranks::{descending, tied_runs};
use crate::sets::Sets;
use crate::{Context, Outcome};

/// What a member adds to its sets' sums: its weighted rank, its weight, its rank, and 1. An array
/// adds as one vector.
type Terms = [f64; 4];

/// Of a gene that ties with all others at `places` from the top.
fn terms(places: Range<usize>, genes: usize) -> Terms {
    let rank = genes as f64 + 0.5 - (places.start + places.end) as f64 / 2.0;
    let root = rank.sqrt().sqrt();
    [rank * root, root, rank, 1.0]
}

/// Of the data's `measured` genes, the sample ranks only `genes`.
fn score_of(
    [weighted_ranks, weights, ranks, members]: Terms,
    genes: usize,
    measured: usize,
) -> f64 {
    let all = genes as f64;
    if members == 0.0 || members == all {
        return f64::NAN;
    }
    let others_ranks = all * (all + 1.0) / 2.0 - ranks;
    // A score is in ranks, so would otherwise grow with the genes that have a value.
    (weighted_ranks / weights - others_ranks / (all - members)) * (measured as f64 / all)
}

/// Scores, a sample after another. A missing value leaves a gene out of that sample's ranking.
pub fn ssgsea(context: &Context, sets: &Sets, samples: &impl Samples) -> Outcome<Vec<f64>> {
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
        let of_zero = terms(positives..positives + zeros, ranked);
        for (sum, set) in sums.iter_mut().zip(sets.iter()) {
            *sum = of_zero.map(|term| term * set.len() as f64);
        }
        let (sums, all_holders) = (&mut sums[..], holders.members());
        let mut replace_zeros = |spans: &[Range<usize>], own: Terms| {
            let change: Terms = std::array::from_fn(|term| own[term] - of_zero[term]);
            for span in spans {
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
            replace_zeros(&spans[..kept], terms(run.start + shift..run.end + shift, ranked));
        }
        scores.iter_mut().zip(sums).for_each(|(score, sum)| *score = score_of(*sum, ranked, genes));
        context.advance(1);
        Ok(())
    })?;
    Ok(scores)
}
