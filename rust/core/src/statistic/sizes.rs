//! The weighted mean size of each set's scores, and after those the mean and the standard deviation
//! of all genes' sizes, by which a draw can be standardised. O(genes + members) a draw.

use super::{Scorer, Statistic, WeightedMean};
use crate::sets::Sets;
use crate::tally::Precision;
use crate::{Context, Outcome};

/// Sums run in this many fixed strands, so that they vectorise and keep their rounding.
const STRANDS: usize = 8;

pub struct Sizes {
    means: WeightedMean,
    genes: usize,
}

impl Sizes {
    pub fn new(observed: &[f64], sets: &Sets, weights: &[f64]) -> Self {
        let means = WeightedMean::new(observed, sets, weights);
        Self { means, genes: observed.len() }
    }
}

impl Statistic for Sizes {
    fn items(&self) -> usize {
        self.means.items() + 2
    }

    fn precision(&self) -> Precision {
        self.means.precision()
    }

    fn scorer(&self, context: &Context) -> Box<dyn Scorer + '_> {
        Box::new(Measurer { statistic: self, averager: self.means.scorer(context), means: vec![] })
    }
}

struct Measurer<'a> {
    statistic: &'a Sizes,
    averager: Box<dyn Scorer + 'a>,
    means: Vec<f32>,
}

impl Scorer for Measurer<'_> {
    fn score(&mut self, context: &Context, by_gene: &[f64], by_item: &mut [f32]) -> Outcome<()> {
        let (genes, sets) = (self.statistic.genes, self.statistic.means.items());
        self.means.resize(by_gene.len() / genes * sets, 0.0);
        self.averager.score(context, by_gene, &mut self.means)?;
        let draws = by_gene.chunks(genes).zip(self.means.chunks(sets));
        for ((scores, means), items) in draws.zip(by_item.chunks_mut(sets + 2)) {
            items[..sets].copy_from_slice(means);
            items[sets..].copy_from_slice(&mean_and_sd(scores));
        }
        Ok(())
    }
}

fn mean_and_sd(scores: &[f64]) -> [f32; 2] {
    let (mut sizes, mut squares) = ([0.0; STRANDS], [0.0; STRANDS]);
    let (chunks, rest) = scores.as_chunks::<STRANDS>();
    let mut add = |chunk: &[f64]| {
        for ((size, square), score) in sizes.iter_mut().zip(&mut squares).zip(chunk) {
            *size += score.abs();
            *square += score * score;
        }
    };
    chunks.iter().for_each(|chunk| add(chunk));
    add(rest);
    let [mean, square] =
        [sizes, squares].map(|sums| sums.iter().sum::<f64>() / scores.len() as f64);
    [mean as f32, (square - mean * mean).max(0.0).sqrt() as f32]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;

    #[test]
    fn each_draw_ends_in_its_own_mean_and_sd() {
        let (context, sets) = (Context::new(Level::new()), Sets::from_iter([vec![0, 1]]));
        let statistic = Sizes::new(&[1.0, -3.0], &sets, &[3.0, 1.0]);
        let mut items = [0.0; 6];
        statistic.scorer(&context).score(&context, &[1.0, -3.0, -2.0, 2.0], &mut items).unwrap();
        assert_eq!(items, [1.5, 2.0, 1.0, 2.0, 2.0, 0.0]);
    }
}
