//! The enrichment score of GSEA: each draw is ranked, and `walk` runs down many rankings at once.

use super::{Scorer, Statistic, largest_size};
use crate::running_sum::Reading;
use crate::sets::Sets;
use crate::tally::Precision;
use crate::walk::{self, KeyFormat, Lanes, Ranker, Walk};
use crate::{Context, Outcome};

pub struct RunningSum {
    walk: Walk,
    genes: usize,
    /// A member weighs |score| to this power.
    power: f64,
    is_exact: bool,
}

impl RunningSum {
    /// The genes' `observed` scores set the range of the weights. No set may be empty or hold
    /// every gene. A test that `is_exact` tries every labelling.
    pub fn new(
        observed: &[f64],
        sets: &Sets,
        power: f64,
        reading: Reading,
        is_exact: bool,
    ) -> Self {
        let genes = observed.len();
        let format = KeyFormat::new(genes, octaves(observed) * power);
        Self { walk: Walk::new(sets, genes, reading, format), genes, power, is_exact }
    }
}

impl Statistic for RunningSum {
    fn items(&self) -> usize {
        self.walk.len()
    }

    fn precision(&self) -> Precision {
        Precision { bound: 1.0, slack: walk::ROUNDING }
    }

    fn scorer(&self, context: &Context) -> Box<dyn Scorer + '_> {
        let lanes = Lanes::new(context.level, &self.walk);
        Box::new(Walker { statistic: self, ranker: Ranker::new(self.genes, self.is_exact), lanes })
    }
}

struct Walker<'a> {
    statistic: &'a RunningSum,
    ranker: Ranker,
    lanes: Lanes,
}

impl Scorer for Walker<'_> {
    fn score(
        &mut self,
        context: &Context,
        gene_scores: &[f64],
        item_scores: &mut [f32],
    ) -> Outcome<()> {
        let RunningSum { ref walk, genes, power, .. } = *self.statistic;
        let width = self.lanes.width;
        let strips = gene_scores.chunks(width * genes);
        for (strip, set_scores) in strips.zip(item_scores.chunks_mut(width * walk.len())) {
            for (lane, scores) in strip.chunks(genes).enumerate() {
                let keys = self.ranker.rank(context.level, scores, power, walk.format);
                self.lanes.load(context.level, lane, keys);
            }
            walk.score(context, &mut self.lanes, set_scores)?;
        }
        Ok(())
    }
}

/// The powers of two between the largest score and a typical one, with room for the null's.
fn octaves(scores: &[f64]) -> f64 {
    const ROOM: f64 = 14.0;
    let mut sizes: Vec<f64> = scores.iter().map(|score| score.abs()).filter(|&s| s > 0.0).collect();
    if sizes.is_empty() {
        return ROOM;
    }
    let middle = sizes.len() / 2;
    let (_, median, _) = sizes.select_nth_unstable_by(middle, f64::total_cmp);
    libm::log2(largest_size(scores) / *median) + ROOM
}
