//! The weighted mean size of a set's scores: Σ weight × |score| / Σ |weight|.
//!
//! A draw takes a vector lane, so one pass over the members serves several draws. O(genes +
//! members) a draw, with no ranking.

use fearless_simd::dispatch;

use super::{Scorer, Statistic, largest_size};
use crate::sets::Sets;
use crate::tally::Precision;
use crate::{Context, Outcome};

/// The draws that are summed at once: a cache line of them.
const LANES: usize = 8;

pub struct WeightedMean {
    sets: Vec<WeightedSet>,
    genes: usize,
    precision: Precision,
}

struct WeightedSet {
    members: Vec<Member>,
    /// Σ |weight|, or 1 if that is 0.
    divisor: f64,
}

struct Member {
    gene: u32,
    weight: f64,
}

impl WeightedSet {
    fn new(mut members: Vec<Member>) -> Self {
        // The order of a sum shows in its last bits, so it must not be that of the user's file.
        members.sort_unstable_by_key(|member| member.gene);
        let total: f64 = members.iter().map(|member| member.weight.abs()).sum();
        Self { members, divisor: if total > 0.0 { total } else { 1.0 } }
    }

    #[inline(always)]
    fn means(&self, by_gene: &[Line]) -> [f32; LANES] {
        let mut sums = [0.0; LANES];
        for member in &self.members {
            let Line(scores) = &by_gene[member.gene as usize];
            sums.iter_mut().zip(scores).for_each(|(sum, score)| *sum += member.weight * score);
        }
        sums.map(|sum| (sum / self.divisor) as f32)
    }
}

impl WeightedMean {
    /// `weights` has a finite number for each of `sets.members()`. A set with no weight scores 0.
    pub fn new(observed: &[f64], sets: &Sets, weights: &[f64]) -> Self {
        let member = |index: usize| Member { gene: sets.members()[index], weight: weights[index] };
        let weighted = |set| WeightedSet::new(sets.span(set).map(member).collect());
        Self {
            sets: (0..sets.len()).map(weighted).collect(),
            genes: observed.len(),
            // No mean is larger than the largest of its genes.
            precision: Precision::unbounded(largest_size(observed)),
        }
    }
}

impl Statistic for WeightedMean {
    fn items(&self) -> usize {
        self.sets.len()
    }

    fn precision(&self) -> Precision {
        self.precision
    }

    fn scorer(&self, _: &Context) -> Box<dyn Scorer + '_> {
        Box::new(Averager { statistic: self, by_gene: vec![Line::default(); self.genes] })
    }
}

/// One gene's size in each lane.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([f64; LANES]);

struct Averager<'a> {
    statistic: &'a WeightedMean,
    by_gene: Vec<Line>,
}

impl Averager<'_> {
    fn load(&mut self, lane: usize, scores: &[f64]) {
        for (Line(lanes), &score) in self.by_gene.iter_mut().zip(scores) {
            lanes[lane] = score.abs();
        }
    }

    /// Writes the mean of every set, a lane after another, for as many lanes as `means` holds.
    #[inline(always)]
    fn average(&self, context: &Context, means: &mut [f32]) -> Outcome<()> {
        let sets = &self.statistic.sets;
        for (index, set) in sets.iter().enumerate() {
            context.check()?;
            for (row, mean) in means.chunks_mut(sets.len()).zip(set.means(&self.by_gene)) {
                row[index] = mean;
            }
        }
        Ok(())
    }
}

impl Scorer for Averager<'_> {
    fn score(
        &mut self,
        context: &Context,
        gene_scores: &[f64],
        item_scores: &mut [f32],
    ) -> Outcome<()> {
        let (genes, sets) = (self.statistic.genes, self.statistic.items());
        let strips = gene_scores.chunks(LANES * genes);
        for (strip, means) in strips.zip(item_scores.chunks_mut(LANES * sets)) {
            for (lane, scores) in strip.chunks(genes).enumerate() {
                self.load(lane, scores);
            }
            dispatch!(context.level, _ => self.average(context, means))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;
    use crate::{Level, instruction_sets};

    const GENES: usize = 101;

    fn means(statistic: &WeightedMean, level: Level, scores: &[f64]) -> Outcome<Vec<f32>> {
        let context = &Context::new(level);
        let mut means = vec![0.0; scores.len() / statistic.genes * statistic.items()];
        statistic.scorer(context).score(context, scores, &mut means)?;
        Ok(means)
    }

    fn naive(scores: &[f64], members: &[u32], weights: &[f64]) -> f64 {
        let (mut sum, mut total) = (0.0, 0.0);
        for (&gene, weight) in members.iter().zip(weights) {
            let score = scores[gene as usize];
            sum += weight * score.abs();
            total += weight.abs();
        }
        sum / total
    }

    #[test]
    fn every_instruction_set_gives_the_same_bits_and_the_naive_mean() -> Outcome<()> {
        let mut stream = Stream::new(0, 0);
        let mut genes: Vec<u32> = (0..GENES as u32).collect();
        let sets: Sets = (1..=GENES).map(|size| stream.choose(&mut genes, size).to_vec()).collect();
        let signed: Vec<f64> = sets.members().iter().map(|_| stream.normal()).collect();
        // The last strip of draws is not full.
        let scores: Vec<f64> =
            (0..(2 * LANES + 3) * GENES).map(|_| 50.0 * stream.normal()).collect();
        let statistic = WeightedMean::new(&scores[..GENES], &sets, &signed);
        let found = means(&statistic, Level::new(), &scores)?;
        for (scores, found) in scores.chunks(GENES).zip(found.chunks(sets.len())) {
            for (set, &mean) in found.iter().enumerate() {
                let expected = naive(scores, sets.get(set), &signed[sets.span(set)]);
                assert!((f64::from(mean) - expected).abs() <= 1e-7 * expected.abs());
            }
        }
        for (_, level) in instruction_sets() {
            assert_eq!(means(&statistic, level, &scores)?, found);
        }
        Ok(())
    }

    #[test]
    fn a_set_with_no_weight_scores_zero() -> Outcome<()> {
        let (scores, weights) = ([3.0, -5.0], [0.0, -3.0, 1.0]);
        let sets = Sets::from_iter([vec![], vec![0], vec![1, 0]]);
        let statistic = WeightedMean::new(&scores, &sets, &weights);
        assert_eq!(means(&statistic, Level::new(), &scores)?, [0.0, 0.0, -3.0]);
        Ok(())
    }
}
