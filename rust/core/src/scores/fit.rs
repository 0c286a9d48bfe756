//! One weighted linear model for each gene, on the samples that it has, with moderated variances.
//!
//! Each contrast comes as the same model with other columns: the last is the contrast, and the
//! others span the rest. The residuals, and so the prior, are those of the first.
//! O(genes × samples × columns) a contrast; genes with missing values cost `columns` times that.

use fearless_simd::dispatch;
use ndarray::ArrayView2;

use super::Labellings;
use super::basis::{self, Basis};
use super::tiles::{self, HALVES, NEGLIGIBLE, Row, Tile, WIDTH};
use super::trend::Prior;
use crate::{Context, Outcome};

pub struct Fit {
    /// A contrast after another. NaN where a gene's values do not determine it.
    pub coefficients: Vec<f64>,
    /// The moderated t, likewise. NaN for a constant gene too.
    pub t: Vec<f64>,
    /// Each gene's residual degrees of freedom.
    pub df: Vec<f64>,
    pub mean: Vec<f64>,
    /// Weighted, over the moderated standard deviation, a gene after another, with 0 for a missing value.
    pub residuals: Vec<f32>,
    pub prior: Prior,
}

/// What the model makes of one tile.
struct TileFit {
    /// For each contrast, the length of the values along it, and that of its own column.
    effects: Vec<(Row, Row)>,
    residuals: Vec<Row>,
    df: Row,
}

/// Each of `designs` lies column after column. With `trend`, the prior follows the genes' means.
/// `weights` has a column for each sample, and a row for each gene or one for them all.
pub fn fit(
    context: &Context,
    matrix: ArrayView2<f64>,
    block_of: &[u32],
    designs: &[Vec<f64>],
    weights: ArrayView2<f64>,
    trend: bool,
) -> Outcome<Fit> {
    let blocks = &Labellings::new(block_of, block_of, 1, 0).blocks();
    let [genes, samples] = &[matrix.nrows(), matrix.ncols()].map(|n| Vec::from_iter(0..n as u32));
    let profiles = tiles::Profiles { matrix: matrix.view(), genes, samples };
    let tiles = tiles::cut(context, profiles, |_| {})?;
    let roots_of = |tile: usize| -> Vec<Row> {
        let mut roots = vec![Row::default(); matrix.ncols()];
        for lane in 0..WIDTH {
            let own = weights.row((tile * WIDTH + lane).min(weights.nrows() - 1));
            roots.iter_mut().zip(own).for_each(|(root, w)| root.lanes_mut()[lane] = w.sqrt());
        }
        roots
    };
    let complete = roots_of(0);
    let bases_for = |present: &[Row]| -> Vec<Basis> {
        let fitted = |design: &Vec<f64>| {
            let mut basis = Basis::new(blocks);
            dispatch!(context.level, simd => basis.fit(simd, design, present, false));
            basis
        };
        designs.iter().map(fitted).collect()
    };
    let shared = bases_for(&complete);
    let fits = context.map(tiles.len(), |index| {
        let tile = &tiles[index];
        if tile.present.is_none() && weights.nrows() == 1 {
            return Ok(fit_tile(context, tile, &shared, &complete));
        }
        let roots = roots_of(index);
        let present = tile.present.as_ref().map_or(roots.clone(), |known| products(known, &roots));
        Ok(fit_tile(context, tile, &bases_for(&present), &present))
    })?;
    Ok(moderated(&tiles, &fits, genes.len(), trend))
}

fn products(a: &[Row], b: &[Row]) -> Vec<Row> {
    a.iter().zip(b).map(|(a, b)| a.with(b, |a, b| a * b)).collect()
}

fn fit_tile(context: &Context, tile: &Tile, bases: &[Basis], present: &[Row]) -> TileFit {
    let values = products(&tile.values, present);
    let mut residuals = values.clone();
    let effects = dispatch!(context.level, simd => {
        bases[0].remove_all(simd, present, &mut residuals);
        let effect_of = |basis: &Basis| {
            let (contrast, mut along) = (basis.last_column(), Row::default());
            for half in HALVES {
                along.store(half, basis::dot(simd, half, contrast, &values));
            }
            (along, basis.last_length_if_used())
        };
        bases.iter().map(effect_of).collect()
    });
    let mut df = Row::default();
    for (lane, df) in df.lanes_mut().iter_mut().enumerate() {
        *df = bases[0].df(present, lane).max(0.0);
    }
    TileFit { effects, residuals, df }
}

fn moderated(tiles: &[Tile], fits: &[TileFit], genes: usize, trend: bool) -> Fit {
    fn by_gene(rows: impl Iterator<Item = Row>, genes: usize) -> Vec<f64> {
        rows.flat_map(|row| row.0.into_iter().flatten()).take(genes).collect()
    }
    let mean = by_gene(tiles.iter().map(|tile| tile.mean), genes);
    let total = by_gene(tiles.iter().map(|tile| tile.squares), genes);
    let left = by_gene(fits.iter().map(|fit| tiles::sum_of_squares(&fit.residuals)), genes);
    let df = by_gene(fits.iter().map(|fit| fit.df), genes);
    let variance_of = |gene: usize| {
        let informs = total[gene] > 0.0 && df[gene] > 0.0;
        informs.then(|| left[gene].max(total[gene] * NEGLIGIBLE) / df[gene])
    };
    let variances: Vec<Option<f64>> = (0..genes).map(variance_of).collect();
    let prior = Prior::fit(&variances, &df, trend.then_some(&mean));
    let sd_of = |gene: usize| {
        let squares = prior.df * prior.variances[gene] + left[gene];
        let variance = squares / (prior.df + df[gene]);
        if total[gene] > 0.0 && variance > 0.0 { variance.sqrt() } else { f64::NAN }
    };
    let sds: Vec<f64> = (0..genes).map(sd_of).collect();

    let (mut coefficients, mut t) = (Vec::new(), Vec::new());
    for contrast in 0..fits.first().map_or(0, |fit| fit.effects.len()) {
        let along = by_gene(fits.iter().map(|fit| fit.effects[contrast].0), genes);
        let length = by_gene(fits.iter().map(|fit| fit.effects[contrast].1), genes);
        for gene in 0..genes {
            let effect = if length[gene] > 0.0 { along[gene] } else { f64::NAN };
            coefficients.push(effect / length[gene]);
            t.push(effect / sds[gene]);
        }
    }
    let mut residuals = Vec::new();
    for (gene, sd) in sds.iter().enumerate() {
        let scale = if sd.is_nan() { 0.0 } else { sd.recip() };
        let own = fits[gene / WIDTH].residuals.iter().map(|row| row.lanes()[gene % WIDTH]);
        residuals.extend(own.map(|residual| (residual * scale) as f32));
    }
    Fit { coefficients, t, df, mean, residuals, prior }
}
