//! Scores from a linear model, under permuted residuals (Freedman and Lane 1983) or rotation
//! (Langsrud 2005).
//!
//! Each gene is reduced once to its residuals under the model without the contrast. Permuting
//! those equals permuting the design's rows, and rotating them equals drawing a Gaussian contrast.
//! So a draw is a small design, and costs O(genes × samples × columns).

use fearless_simd::{dispatch, f64x8, prelude::*};
use ndarray::ArrayView2;

use super::basis::{self, Basis};
use super::moderation::Moderation;
use super::tiles::{self, HALVES, NEGLIGIBLE, Row, STAND_IN_SPREAD, Tile, WIDTH};
use super::{Draw, Labellings, Profiles, Source};
use crate::random::Stream;
use crate::ranks::mean_places;
use crate::{Context, Outcome};

/// Columns multiplied together, so that their sums fill the registers.
const COLUMNS_AT_ONCE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LinearMetric {
    /// SAM adds a `fudge` to the standard error of the contrast's coefficient.
    T {
        fudge: f64,
    },
    ModeratedT,
    Pearson,
    Spearman,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resampling {
    Permutation,
    Rotation,
}

pub struct Linear {
    tiles: Vec<Tile>,
    /// Residual degrees of freedom for each tile; 0 for a gene that cannot be scored.
    df: Vec<Row>,
    /// For each tile, the length of what the contrast adds to the rest of the observed design.
    reach: Vec<Row>,
    genes: usize,
    samples: usize,
    /// Column after column: the covariates, then the contrast.
    design: Vec<f64>,
    blocks: Vec<Vec<u32>>,
    labellings: Labellings,
    resampling: Resampling,
    metric: LinearMetric,
    moderation: Option<Moderation>,
}

impl Linear {
    /// `design` has a row for each sample, and the contrast as its last column.
    pub fn new(
        context: &Context,
        profiles: Profiles,
        design: ArrayView2<f64>,
        labellings: Labellings,
        resampling: Resampling,
        metric: LinearMetric,
    ) -> Outcome<Self> {
        let spearman = metric == LinearMetric::Spearman;
        let mut tiles = tiles::cut(context, profiles, |profile| {
            if spearman {
                rank_known(profile);
            }
        })?;
        let (genes, samples) = (profiles.genes.len(), profiles.samples.len());
        let design: Vec<f64> = design.t().iter().copied().collect();
        let blocks = labellings.blocks();
        let mut df = vec![Row::default(); tiles.len()];
        let mut reach = df.clone();
        let complete = vec![Row::splat(1.0); samples];
        let reduce = |basis: &mut Basis, ((tile, df), reach): ((&mut Tile, &mut Row), &mut Row)| {
            let present = tile.present.as_deref().unwrap_or(&complete);
            dispatch!(context.level, simd => {
                basis.fit(simd, &design, present, false);
                basis.remove_nuisance(simd, present, &mut tile.values);
            });
            let left = tiles::sum_of_squares(&tile.values);
            for lane in 0..WIDTH {
                if left.lanes()[lane] > tile.squares.lanes()[lane] * 1e-24 {
                    df.lanes_mut()[lane] = basis.df(present, lane).max(0.0);
                }
            }
            (tile.squares, *reach) = (left, basis.last_length);
            Ok(())
        };
        context.share(
            tiles.iter_mut().zip(&mut df).zip(&mut reach),
            || Basis::new(&blocks),
            reduce,
        )?;
        let by_gene = df.iter().flat_map(Row::lanes).take(genes).copied();
        let moderation = (metric == LinearMetric::ModeratedT).then(|| Moderation::new(by_gene));
        Ok(Self {
            tiles,
            df,
            reach,
            genes,
            samples,
            design,
            blocks,
            labellings,
            resampling,
            metric,
            moderation,
        })
    }

    fn design_of(&self, draw: Draw) -> Vec<f64> {
        if let (Resampling::Rotation, Draw::Null(index)) = (self.resampling, draw) {
            let mut stream = Stream::new(self.labellings.seed(), index);
            let mut design = self.design.clone();
            design[self.design.len() - self.samples..].fill_with(|| stream.normal());
            return design;
        }
        let donors = self.labellings.donors(draw);
        let columns = self.design.chunks(self.samples);
        columns.flat_map(|column| donors.iter().map(|&donor| column[donor as usize])).collect()
    }

    #[inline(always)]
    fn fill_with<S: Simd>(
        &self,
        simd: S,
        context: &Context,
        designs: &[Vec<f64>],
        scores: &mut [f64],
    ) -> Outcome<()> {
        let columns = self.design.len() / self.samples;
        // Rotation leaves the covariates in place, where the residuals have no part.
        let used = if self.resampling == Resampling::Rotation { 1 } else { columns };
        let spearman = self.metric == LinearMetric::Spearman;
        let mut basis = Basis::new(&self.blocks);
        let complete = vec![Row::splat(1.0); self.samples];
        let mut directions = Vec::new();
        for design in designs {
            basis.fit(simd, design, &complete, spearman);
            directions
                .extend(basis.columns().skip(columns - used).flatten().map(|row| row.0[0][0]));
        }
        let along_count = (designs.len() * used).next_multiple_of(COLUMNS_AT_ONCE);
        directions.resize(along_count * self.samples, 0.0);
        let mut along = vec![Row::default(); along_count];
        let mut variances = vec![0.0; if self.moderation.is_some() { scores.len() } else { 0 }];
        for (index, tile) in self.tiles.iter().enumerate() {
            context.check()?;
            match &tile.present {
                None => project(simd, &tile.values, &directions, &mut along),
                Some(present) => {
                    for (design, along) in designs.iter().zip(along.chunks_mut(used)) {
                        basis.fit(simd, design, present, spearman);
                        for (column, along) in basis.columns().skip(columns - used).zip(along) {
                            for half in HALVES {
                                along.store(half, basis::dot(simd, half, column, &tile.values));
                            }
                        }
                    }
                }
            }
            for (draw, along) in along.chunks(used).take(designs.len()).enumerate() {
                let place = draw * self.genes + index * WIDTH..(draw + 1) * self.genes;
                let (score, variance) = self.score(simd, index, along);
                score.write_to(&mut scores[place.clone()]);
                if self.moderation.is_some() {
                    variance.write_to(&mut variances[place]);
                }
            }
        }
        if let Some(moderation) = &self.moderation {
            let draws = scores.chunks_mut(self.genes).zip(variances.chunks(self.genes));
            for (effects, variances) in draws {
                moderation.standardise(simd, effects, variances);
            }
        }
        Ok(())
    }

    /// A tile's scores and residual variances, from its lengths along the basis. Scores that are
    /// yet to be moderated are left as effects.
    #[inline(always)]
    fn score<S: Simd>(&self, simd: S, tile: usize, along: &[Row]) -> (Row, Row) {
        let zero = f64x8::splat(simd, 0.0);
        let (mut scores, mut variances) = (Row::default(), Row::default());
        for half in HALVES {
            let total = self.tiles[tile].squares.load(simd, half);
            let df = self.df[tile].load(simd, half);
            let (mut left, mut effect) = (total, zero);
            for length in along {
                effect = length.load(simd, half);
                left -= effect * effect;
            }
            let stand_in = total * (STAND_IN_SPREAD * STAND_IN_SPREAD);
            let variance = left.simd_gt(total * NEGLIGIBLE).select(left, stand_in) / df.max(1.0);
            let score = match self.metric {
                LinearMetric::T { fudge } => {
                    effect / (variance.sqrt() + self.reach[tile].load(simd, half) * fudge)
                }
                LinearMetric::ModeratedT => effect,
                LinearMetric::Pearson | LinearMetric::Spearman => {
                    let unexplained = left.max(zero) + effect * effect;
                    (effect / unexplained.sqrt()).clamp(-1.0, 1.0)
                }
            };
            let real = (effect * effect).simd_gt(total * (NEGLIGIBLE * NEGLIGIBLE));
            scores.store(half, (real & df.simd_gt(zero)).select(score, zero));
            variances.store(half, variance);
        }
        (scores, variances)
    }
}

/// The dot product of a tile's genes with each direction.
#[inline(always)]
fn project<S: Simd>(simd: S, values: &[Row], directions: &[f64], along: &mut [Row]) {
    let samples = values.len();
    let groups = directions.chunks_exact(COLUMNS_AT_ONCE * samples);
    for (group, along) in groups.zip(along.as_chunks_mut::<COLUMNS_AT_ONCE>().0) {
        let columns: [&[f64]; COLUMNS_AT_ONCE] =
            std::array::from_fn(|column| &group[column * samples..][..samples]);
        let mut sums = [[f64x8::splat(simd, 0.0); 2]; COLUMNS_AT_ONCE];
        for (sample, row) in values.iter().enumerate() {
            for (sums, column) in sums.iter_mut().zip(columns) {
                for half in HALVES {
                    sums[half] = row.load(simd, half).mul_add_precise(column[sample], sums[half]);
                }
            }
        }
        for (along, sums) in along.iter_mut().zip(sums) {
            for half in HALVES {
                along.store(half, sums[half]);
            }
        }
    }
}

/// Replaces the values that are not NaN by their mean ranks, up to a constant.
fn rank_known(profile: &mut [f64]) {
    let known: Vec<f64> = profile.iter().copied().filter(|value| !value.is_nan()).collect();
    let slots = profile.iter_mut().filter(|value| !value.is_nan());
    slots.zip(mean_places(&known)).for_each(|(value, place)| *value = -place);
}

impl Source for Linear {
    fn genes(&self) -> usize {
        self.genes
    }

    fn is_exact(&self) -> bool {
        self.labellings.enumerated().is_some()
    }

    fn fill(&self, context: &Context, draws: &[Draw], scores: &mut [f64]) -> Outcome<()> {
        let designs: Vec<Vec<f64>> = draws.iter().map(|&draw| self.design_of(draw)).collect();
        dispatch!(context.level, simd => self.fill_with(simd, context, &designs, scores))
    }
}
