//! The permutation engine: a [`Source`] scores the genes, a [`Statistic`] scores the items, and a
//! [`Tally`] counts how those compare with the observed ones.
//!
//! Each draw depends on its index alone, so any range of draws can run on any thread or machine.

use std::ops::Range;
use std::sync::Arc;

use crate::scores::{Draw, Source};
use crate::statistic::{Scorer, Statistic};
use crate::tally::{Counter, Scales, Tally, Thresholds};
use crate::walk::KeyFormat;
use crate::{Context, Outcome};

pub const MOST_GENES: usize = KeyFormat::MOST_GENES;

/// What to hand back of each draw, besides its part in the tally.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    Nothing,
    /// The largest scaled score.
    Largest,
    /// The score of every item.
    Scores,
}

impl Keep {
    fn per_draw(self, items: usize) -> usize {
        match self {
            Self::Nothing => 0,
            Self::Largest => 1,
            Self::Scores => items,
        }
    }
}

/// The outcome of a range of draws.
#[derive(Debug, PartialEq)]
pub struct Draws {
    pub tally: Tally,
    /// What [`Keep`] asked for, a draw after another.
    pub kept: Vec<f32>,
}

pub struct Engine {
    source: Arc<dyn Source>,
    statistic: Box<dyn Statistic>,
    observed: Vec<f32>,
}

impl Engine {
    /// `statistic` is given the genes' observed scores, to which it fits its range.
    pub fn new(
        context: &Context,
        source: Arc<dyn Source>,
        statistic: impl FnOnce(&[f64]) -> Box<dyn Statistic>,
    ) -> Outcome<Self> {
        let gene_scores = source.observed(context)?;
        let statistic = statistic(&gene_scores);
        let mut observed = vec![0.0; statistic.items()];
        statistic.scorer(context).score(context, &gene_scores, &mut observed)?;
        Ok(Self { source, statistic, observed })
    }

    pub fn items(&self) -> usize {
        self.observed.len()
    }

    /// The items' observed scores, rounded just as the null's are.
    pub fn observed(&self) -> &[f32] {
        &self.observed
    }

    pub fn run(
        &self,
        context: &Context,
        draws: Range<u64>,
        scales: Option<Scales>,
        keep: Keep,
    ) -> Outcome<Draws> {
        let thresholds = self.thresholds(scales);
        let count = (draws.end - draws.start) as usize;
        let block_size = self.block_size(count);
        let kept_per_draw = keep.per_draw(self.items());
        let mut kept = vec![0.0; count * kept_per_draw];
        let workers = context.share(
            blocks(draws, block_size).zip(shelves(&mut kept, block_size * kept_per_draw)),
            || Worker::new(context, self, &thresholds, block_size),
            |worker, (block, shelf)| worker.run(context, block, keep, shelf),
        )?;
        let tally = Counter::total(workers.into_iter().map(|worker| worker.counter));
        Ok(Draws { tally, kept })
    }

    /// What the scales add to the tally of an earlier run, from the scores that it kept.
    pub fn recount(&self, context: &Context, kept: &[f32], scales: Scales) -> Outcome<Tally> {
        let thresholds = self.thresholds(Some(scales));
        let counters = context.share(
            kept.chunks(self.items()),
            || Counter::new(&thresholds),
            |counter, scores| {
                counter.add_pooled(context.level, scores);
                Ok(())
            },
        )?;
        Ok(Counter::total(counters))
    }

    fn thresholds(&self, scales: Option<Scales>) -> Thresholds {
        Thresholds::new(&self.observed, scales, self.statistic.precision())
    }

    /// Larger blocks read the matrix less often; smaller ones keep many threads busy.
    fn block_size(&self, draws: usize) -> usize {
        let plentiful = draws >= 128 * rayon::current_num_threads();
        if plentiful && self.source.genes() < 200_000 { 32 } else { 16 }
    }
}

fn blocks(draws: Range<u64>, size: usize) -> impl Iterator<Item = Range<u64>> {
    let end = draws.end;
    draws.step_by(size).map(move |first| first..end.min(first + size as u64))
}

/// Each block's part of `kept`. If nothing is kept, there are empty ones without end.
fn shelves(kept: &mut [f32], size: usize) -> impl Iterator<Item = &mut [f32]> {
    kept.chunks_mut(size.max(1)).chain(std::iter::repeat_with(Default::default))
}

/// One thread's working memory and counts.
struct Worker<'a> {
    engine: &'a Engine,
    scorer: Box<dyn Scorer + 'a>,
    counter: Counter<'a>,
    gene_scores: Vec<f64>,
    item_scores: Vec<f32>,
}

impl<'a> Worker<'a> {
    fn new(
        context: &Context,
        engine: &'a Engine,
        thresholds: &'a Thresholds,
        block_size: usize,
    ) -> Self {
        Self {
            engine,
            scorer: engine.statistic.scorer(context),
            counter: Counter::new(thresholds),
            gene_scores: vec![0.0; block_size * engine.source.genes()],
            item_scores: vec![0.0; block_size * engine.items()],
        }
    }

    /// Takes one block of draws through the three stages.
    fn run(
        &mut self,
        context: &Context,
        block: Range<u64>,
        keep: Keep,
        shelf: &mut [f32],
    ) -> Outcome<()> {
        let (source, items) = (&self.engine.source, self.engine.items());
        let draws: Vec<Draw> = block.map(Draw::Null).collect();
        let gene_scores = &mut self.gene_scores[..draws.len() * source.genes()];
        let item_scores = &mut self.item_scores[..draws.len() * items];
        source.fill(context, &draws, gene_scores)?;
        self.scorer.score(context, gene_scores, item_scores)?;
        for (draw, scores) in item_scores.chunks(items).enumerate() {
            let largest = self.counter.add(context.level, scores);
            if keep == Keep::Largest {
                shelf[draw] = largest;
            }
        }
        if keep == Keep::Scores {
            shelf.copy_from_slice(item_scores);
        }
        context.advance(draws.len());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::random::Stream;
    use crate::running_sum::{Ranking, Reading};
    use crate::scores::{Labellings, Profiles, TwoClass, TwoClassMetric};
    use crate::sets::Sets;
    use crate::statistic::RunningSum;
    use crate::{instruction_sets, ranks};

    #[test]
    fn every_instruction_set_gives_the_same_bits_and_the_running_sum() -> Outcome<()> {
        const GENES: usize = 301;
        let mut stream = Stream::new(0, 0);
        let matrix = Array2::from_shape_simple_fn((GENES, 20), || stream.normal());
        let rows: Vec<u32> = (0..GENES as u32).collect();
        // Every other set holds all those before it.
        let members = |size: usize| match size % 2 {
            0 => rows[..size].to_vec(),
            _ => stream.choose(&mut rows.clone(), size).to_vec(),
        };
        let sets: Sets = (1..200).map(members).collect();
        let in_first: Vec<bool> = (0..20).map(|sample| sample < 9).collect();
        let kinds: Vec<u32> = in_first.iter().map(|&first| first.into()).collect();
        let mut outcomes = Vec::new();
        for (_, level) in instruction_sets() {
            let (context, metric) = (&Context::new(level), TwoClassMetric::SignalToNoise);
            let labellings = Labellings::new(&[0; 20], &kinds, 37, 0);
            let profiles = Profiles { matrix: matrix.view(), genes: &rows, samples: &rows[..20] };
            let source = TwoClass::new(context, profiles, &in_first, labellings, metric, 0.0)?;
            let mut scores = vec![0.0; GENES];
            source.fill(context, &[Draw::Null(36)], &mut scores)?;
            let engine = Engine::new(context, Arc::new(source), |observed| {
                Box::new(RunningSum::new(observed, &sets, 1.0, Reading::Peak, false))
            })?;
            let Draws { tally, kept } = engine.run(context, 0..37, None, Keep::Scores)?;

            let order = ranks::descending(&scores);
            scores.sort_by(|a, b| b.total_cmp(a));
            let ranking = Ranking::new(&scores, 1.0, false);
            for (members, &walked) in sets.iter().zip(&kept[36 * sets.len()..]) {
                let is_member = |place: &u32| members.contains(&order[*place as usize]);
                let places: Vec<u32> = rows.iter().copied().filter(is_member).collect();
                assert!((ranking.score(&places, Reading::Peak) - f64::from(walked)).abs() < 1e-5);
            }
            outcomes.push((tally, kept));
        }
        assert!(outcomes.windows(2).all(|pair| pair[0] == pair[1]));
        Ok(())
    }
}
