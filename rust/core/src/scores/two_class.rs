//! Scores that compare two classes, under shuffled labels.
//!
//! Only the smaller class is summed; the other follows from the totals. O(genes × its size) a draw.

use std::array::from_fn;

use fearless_simd::{dispatch, f64x8, prelude::*};

use super::tiles::{self, HALVES, NEGLIGIBLE, Row, STAND_IN_SPREAD, Tile, WIDTH};
use super::{Draw, Labellings, Profiles, Source};
use crate::{Context, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TwoClassMetric {
    SignalToNoise,
    T,
    WelchT,
    Difference,
    Ratio,
    Log2Ratio,
}

pub struct TwoClass {
    tiles: Vec<Tile>,
    genes: usize,
    /// Whether each sample is in the class that is summed.
    summed: Vec<bool>,
    first_is_summed: bool,
    labellings: Labellings,
    metric: TwoClassMetric,
    sd_floor: f64,
}

/// One class of eight genes.
#[derive(Clone, Copy)]
struct Class<S: Simd> {
    count: f64x8<S>,
    /// The class mean less the gene's mean.
    shift: f64x8<S>,
    mean: f64x8<S>,
    variance: f64x8<S>,
}

/// A class's size, with the reciprocals that are the same for every complete gene.
#[derive(Clone, Copy)]
struct Size<S: Simd> {
    count: f64x8<S>,
    per_value: f64x8<S>,
    per_df: f64x8<S>,
}

impl<S: Simd> Size<S> {
    #[inline(always)]
    fn new(count: f64x8<S>) -> Self {
        let per_df = (count - 1.0).max(1.0).recip();
        Self { count, per_value: count.max(1.0).recip(), per_df }
    }
}

impl TwoClass {
    /// `in_first` marks the class that positive scores favour.
    pub fn new(
        context: &Context,
        profiles: Profiles,
        in_first: &[bool],
        labellings: Labellings,
        metric: TwoClassMetric,
        sd_floor: f64,
    ) -> Outcome<Self> {
        let first_size = in_first.iter().filter(|&&first| first).count();
        // The choice ignores which class is first, so that swapping them mirrors every score.
        let first_is_summed = match (2 * first_size).cmp(&in_first.len()) {
            std::cmp::Ordering::Equal => in_first[0],
            order => order.is_lt(),
        };
        Ok(Self {
            tiles: tiles::cut(context, profiles, |_| ())?,
            genes: profiles.genes.len(),
            summed: in_first.iter().map(|&first| first == first_is_summed).collect(),
            first_is_summed,
            labellings,
            metric,
            sd_floor,
        })
    }

    fn summed_samples(&self, draw: Draw) -> Vec<u32> {
        let donors = (0..).zip(self.labellings.donors(draw));
        donors.filter(|&(_, donor)| self.summed[donor as usize]).map(|(sample, _)| sample).collect()
    }

    #[inline(always)]
    fn fill_with<S: Simd>(
        &self,
        simd: S,
        context: &Context,
        draws: &[Vec<u32>],
        scores: &mut [f64],
    ) -> Outcome<()> {
        let zero = f64x8::splat(simd, 0.0);
        let summed = draws[0].len() as f64;
        let whole = [Size::new(zero + summed), Size::new(zero + self.summed.len() as f64 - summed)];
        let mut scored = Row::default();
        let mut sums_by_draw = vec![[[zero; 2]; 2]; draws.len().next_multiple_of(4)];
        for (index, tile) in self.tiles.iter().enumerate() {
            context.check()?;
            // As many draws at once as the registers hold.
            match S::f64s::LEN {
                8 => sum::<S, 4>(simd, tile, draws, &mut sums_by_draw),
                _ => sum::<S, 2>(simd, tile, draws, &mut sums_by_draw),
            }
            let mut upcoming = tiles::upcoming(&self.tiles, index, draws.len());
            let rows = draws.iter().zip(scores.chunks_mut(self.genes));
            for ((samples, row), &[sums, squares]) in rows.zip(&sums_by_draw) {
                upcoming.next().into_iter().flatten().for_each(Row::warm);
                for half in HALVES {
                    let mut sizes = whole;
                    if let Some(present) = &tile.present {
                        let mut count = zero;
                        for &sample in samples {
                            count += present[sample as usize].load(simd, half);
                        }
                        sizes = [Size::new(count), Size::new(tile.count.load(simd, half) - count)];
                    }
                    scored.store(half, self.score(tile, half, sizes, sums[half], squares[half]));
                }
                if self.metric == TwoClassMetric::Log2Ratio {
                    scored.lanes_mut().iter_mut().filter(|ratio| **ratio > 0.0).for_each(|ratio| {
                        *ratio = libm::log2(*ratio);
                    });
                }
                scored.write_to(&mut row[index * WIDTH..]);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn class<S: Simd>(
        &self,
        (mean, total): (f64x8<S>, f64x8<S>),
        size: Size<S>,
        sum: f64x8<S>,
        squares: f64x8<S>,
    ) -> Class<S> {
        let zero = f64x8::splat(sum.token(), 0.0);
        let shift = sum * size.per_value;
        let within = squares - sum * shift;
        let mut variance = within.simd_gt(total * NEGLIGIBLE).select(within, zero) * size.per_df;
        let mean = mean + shift;
        if self.sd_floor > 0.0 {
            let is_zero = (mean * mean).simd_le(total * (NEGLIGIBLE * NEGLIGIBLE));
            let floor = is_zero.select(zero + 1.0, mean) * self.sd_floor;
            variance = variance.max(floor * floor);
        }
        Class { count: size.count, shift, mean, variance }
    }

    #[inline(always)]
    fn score<S: Simd>(
        &self,
        tile: &Tile,
        half: usize,
        sizes: [Size<S>; 2],
        sum: f64x8<S>,
        squares: f64x8<S>,
    ) -> f64x8<S> {
        let simd = sum.token();
        let zero = f64x8::splat(simd, 0.0);
        let total = tile.squares.load(simd, half);
        let gene = (tile.mean.load(simd, half), total);
        let a = self.class(gene, sizes[0], sum, squares);
        let b = self.class(gene, sizes[1], -sum, total - squares);
        let sign = if self.first_is_summed { 1.0 } else { -1.0 };
        let gap = (a.shift - b.shift) * sign;
        let gap = (gap * gap).simd_gt(total * (NEGLIGIBLE * NEGLIGIBLE)).select(gap, zero);
        let score = match self.metric {
            TwoClassMetric::Difference => gap,
            TwoClassMetric::Ratio | TwoClassMetric::Log2Ratio => {
                let ratio = if self.first_is_summed { a.mean / b.mean } else { b.mean / a.mean };
                a.mean.min(b.mean).simd_gt(zero).select(ratio, zero)
            }
            metric => {
                let mut spread = match metric {
                    TwoClassMetric::T => {
                        let within = a.variance * (a.count - 1.0) + b.variance * (b.count - 1.0);
                        let weight = sizes[0].per_value + sizes[1].per_value;
                        (within * weight / (a.count + b.count - 2.0).max(1.0)).sqrt()
                    }
                    TwoClassMetric::WelchT => {
                        (a.variance * sizes[0].per_value + b.variance * sizes[1].per_value).sqrt()
                    }
                    _ => a.variance.sqrt() + b.variance.sqrt(),
                };
                let spreadless = spread.simd_le(zero);
                if spreadless.any_true() {
                    let sd = (total / (a.count + b.count - 1.0).max(1.0)).sqrt();
                    let stand_in = (sd * STAND_IN_SPREAD).max(f64::MIN_POSITIVE);
                    spread = spreadless.select(stand_in, spread);
                }
                gap / spread
            }
        };
        a.count.min(b.count).simd_ge(2.0).select(score, zero)
    }
}

/// For each draw, the sums of its samples' values and of their squares. One draw at a time would
/// leave the processor waiting for each addition.
#[inline(always)]
fn sum<S: Simd, const AT_ONCE: usize>(
    simd: S,
    tile: &Tile,
    draws: &[Vec<u32>],
    sums_by_draw: &mut [[[f64x8<S>; 2]; 2]],
) {
    let size = draws[0].len();
    for (draws, sums) in draws.chunks(AT_ONCE).zip(sums_by_draw.as_chunks_mut::<AT_ONCE>().0) {
        let draws: [&[u32]; AT_ONCE] = from_fn(|draw| &draws[draw.min(draws.len() - 1)][..size]);
        let mut totals = [[[f64x8::splat(simd, 0.0); 2]; 2]; AT_ONCE];
        for member in 0..size {
            for ([sums, squares], samples) in totals.iter_mut().zip(draws) {
                let values = &tile.values[samples[member] as usize];
                for half in HALVES {
                    let value = values.load(simd, half);
                    sums[half] += value;
                    squares[half] = value.mul_add_precise(value, squares[half]);
                }
            }
        }
        sums.copy_from_slice(&totals);
    }
}

impl Source for TwoClass {
    fn genes(&self) -> usize {
        self.genes
    }

    fn is_exact(&self) -> bool {
        self.labellings.enumerated().is_some()
    }

    fn fill(&self, context: &Context, draws: &[Draw], scores: &mut [f64]) -> Outcome<()> {
        let samples: Vec<Vec<u32>> = draws.iter().map(|&draw| self.summed_samples(draw)).collect();
        dispatch!(context.level, simd => self.fill_with(simd, context, &samples, scores))
    }
}
