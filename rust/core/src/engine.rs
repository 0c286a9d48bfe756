//! The permutation engine: scores of genes, then scores of sets, then tallies.
//!
//! Each draw depends on its index alone, so any range of draws can run on any thread or machine.

use std::ops::Range;
use std::sync::Arc;

use crate::context::merge_counts;
use crate::running_sum::Reading;
use crate::scores::{Draw, Source};
use crate::sets::Sets;
use crate::tally::{Tally, Thresholds};
use crate::walk::{self, KeyFormat, Lanes, Ranker, Walk};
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

pub struct Engine {
    source: Arc<dyn Source>,
    /// The sets and the power of their weights. Without them, the items are the genes.
    walk: Option<(Walk, f64)>,
    /// The observed items' scores, rounded just as the null's are.
    observed: Vec<f32>,
}

/// One thread's working memory.
struct Workspace {
    gene_scores: Vec<f64>,
    item_scores: Vec<f32>,
    walking: Option<(Ranker, Lanes)>,
}

impl Engine {
    pub fn for_genes(context: &Context, source: Arc<dyn Source>) -> Outcome<Self> {
        Self { source, walk: None, observed: Vec::new() }.observe(context)
    }

    pub fn for_sets(
        context: &Context,
        source: Arc<dyn Source>,
        sets: &Sets,
        power: f64,
        reading: Reading,
    ) -> Outcome<Self> {
        let format = KeyFormat::new(source.genes(), octaves(&source.observed(context)?) * power);
        let walk = Some((Walk::new(sets, source.genes(), reading, format), power));
        Self { source, walk, observed: Vec::new() }.observe(context)
    }

    fn observe(mut self, context: &Context) -> Outcome<Self> {
        let mut workspace = self.workspace(context, 1);
        self.observed = self.score(context, &mut workspace, &[Draw::Observed])?.to_vec();
        Ok(self)
    }

    pub fn items(&self) -> usize {
        self.walk.as_ref().map_or(self.source.genes(), |(walk, _)| walk.len())
    }

    /// Runs `draws`. Returns the tally, in the rows of `tally::ROWS`, and what `keep` asks for.
    pub fn run(
        &self,
        context: &Context,
        draws: Range<u64>,
        scales: Option<Vec<[f32; 2]>>,
        keep: Keep,
    ) -> Outcome<(Vec<u64>, Vec<f32>)> {
        let thresholds = self.thresholds(scales);
        let count = (draws.end - draws.start) as usize;
        // Larger blocks read the matrix less often; smaller ones keep many threads busy.
        let plentiful = count >= 128 * rayon::current_num_threads();
        let block = if plentiful && self.source.genes() < 200_000 { 32 } else { 16 };
        let kept_per_draw = match keep {
            Keep::Nothing => 0,
            Keep::Largest => 1,
            Keep::Scores => self.items(),
        };
        let mut kept = vec![0.0; count * kept_per_draw];
        let shelves = kept.chunks_mut((block * kept_per_draw).max(1));
        let shelves = shelves.chain(std::iter::repeat_with(<&mut [f32]>::default));
        let tallies = context.share(
            draws.clone().step_by(block).zip(shelves),
            || (self.workspace(context, block), Tally::new(&thresholds)),
            |(workspace, tally), (first, shelf)| {
                let end = draws.end.min(first + block as u64);
                let block: Vec<Draw> = (first..end).map(Draw::Null).collect();
                let scores = self.score(context, workspace, &block)?;
                for (draw, row) in scores.chunks(self.items()).enumerate() {
                    let largest = tally.add(context.level, row);
                    if keep == Keep::Largest {
                        shelf[draw] = largest;
                    }
                }
                if keep == Keep::Scores {
                    shelf.copy_from_slice(scores);
                }
                context.advance(block.len());
                Ok(())
            },
        )?;
        Ok((merge_counts(tallies.into_iter().map(|(_, tally)| tally.finish())), kept))
    }

    /// The tally of scores that an earlier run kept, now that the scales are known.
    pub fn recount(
        &self,
        context: &Context,
        kept: &[f32],
        scales: Vec<[f32; 2]>,
    ) -> Outcome<Vec<u64>> {
        let thresholds = self.thresholds(Some(scales));
        let add = |tally: &mut Tally, row| {
            tally.add(context.level, row);
            Ok(())
        };
        let tallies = context.share(kept.chunks(self.items()), || Tally::new(&thresholds), add)?;
        Ok(merge_counts(tallies.into_iter().map(Tally::finish)))
    }

    fn thresholds(&self, scales: Option<Vec<[f32; 2]>>) -> Thresholds {
        let slack = if self.walk.is_some() { walk::ROUNDING } else { 0.0 };
        Thresholds::new(&self.observed, scales, slack)
    }

    fn workspace(&self, context: &Context, draws: usize) -> Workspace {
        let genes = self.source.genes();
        let walking =
            |(walk, _): &(Walk, f64)| (Ranker::new(genes), Lanes::new(context.level, walk));
        Workspace {
            gene_scores: vec![0.0; draws * genes],
            item_scores: vec![0.0; draws * self.items()],
            walking: self.walk.as_ref().map(walking),
        }
    }

    /// The items' scores, a draw after another.
    fn score<'a>(
        &self,
        context: &Context,
        workspace: &'a mut Workspace,
        draws: &[Draw],
    ) -> Outcome<&'a [f32]> {
        let genes = self.source.genes();
        let gene_scores = &mut workspace.gene_scores[..draws.len() * genes];
        let item_scores = &mut workspace.item_scores[..draws.len() * self.items()];
        self.source.fill(context, draws, gene_scores)?;
        let (Some((walk, power)), Some((ranker, lanes))) = (&self.walk, &mut workspace.walking)
        else {
            item_scores.iter_mut().zip(gene_scores).for_each(|(item, gene)| *item = *gene as f32);
            return Ok(item_scores);
        };
        let strips = gene_scores.chunks(lanes.width * genes);
        for (strip, set_scores) in strips.zip(item_scores.chunks_mut(lanes.width * walk.len())) {
            for (lane, scores) in strip.chunks(genes).enumerate() {
                lanes.load(lane, ranker.rank(context.level, scores, *power, walk.format));
            }
            walk.score(context, lanes, set_scores)?;
        }
        Ok(item_scores)
    }
}

/// The powers of two between the largest score and a typical one, with room for the null's.
fn octaves(scores: &[f64]) -> f64 {
    const ROOM: f64 = 14.0;
    let mut sizes: Vec<f64> = scores.iter().map(|score| score.abs()).filter(|&s| s > 0.0).collect();
    if sizes.is_empty() {
        return ROOM;
    }
    let largest = sizes.iter().copied().fold(0.0, f64::max);
    let middle = sizes.len() / 2;
    libm::log2(largest / *sizes.select_nth_unstable_by(middle, f64::total_cmp).1) + ROOM
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::random::Stream;
    use crate::running_sum::Ranking;
    use crate::scores::{Labellings, TwoClass, TwoClassMetric};
    use crate::{instruction_sets, ranks};

    #[test]
    fn every_instruction_set_gives_the_same_bits_and_the_running_sum() -> Outcome<()> {
        const GENES: usize = 301;
        let mut stream = Stream::new(0, 0);
        let matrix = Array2::from_shape_simple_fn((GENES, 20), || stream.normal());
        let rows: Vec<u32> = (0..GENES as u32).collect();
        let sets: Sets =
            (1..200).map(|size| stream.choose(&mut rows.clone(), size).to_vec()).collect();
        let in_first: Vec<bool> = (0..20).map(|sample| sample < 9).collect();
        let kinds: Vec<u32> = in_first.iter().map(|&first| first.into()).collect();
        let mut outcomes = Vec::new();
        for (_, level) in instruction_sets() {
            let (context, metric) = (&Context::new(level), TwoClassMetric::SignalToNoise);
            let labellings = Labellings::new(&[0; 20], &kinds, 37, 0);
            let source =
                TwoClass::new(context, matrix.view(), &rows, &in_first, labellings, metric, 0.0)?;
            let mut scores = vec![0.0; GENES];
            source.fill(context, &[Draw::Null(36)], &mut scores)?;
            let engine = Engine::for_sets(context, Arc::new(source), &sets, 1.0, Reading::Peak)?;
            let (tally, kept) = engine.run(context, 0..37, None, Keep::Scores)?;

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
