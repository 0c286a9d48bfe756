//! The prior of the genes' variances, which may follow their means (Law et al. 2014). As in limma,
//! the log variances are regressed on a natural cubic spline with knots at the means' thirds.

use super::basis::DEPENDENT;
use super::moderation::{log_bias, prior_df};
use crate::span::Span;
use crate::special::trigamma;

/// A variance counts as at least this share of the median, so that no zero dominates the logs.
const LEAST_SHARE: f64 = 1e-5;
/// With fewer genes than this, a curve would fit their noise.
const LEAST_FOR_A_TREND: usize = 30;

pub struct Prior {
    pub df: f64,
    /// For each gene.
    pub variances: Vec<f64>,
}

impl Prior {
    /// A gene with no variance takes no part, but gets a prior.
    pub fn fit(variances: &[Option<f64>], df: &[f64], means: Option<&Vec<f64>>) -> Self {
        let genes = variances.len();
        let (used, known): (Vec<usize>, Vec<f64>) =
            (0..genes).filter_map(|gene| Some((gene, variances[gene]?))).unzip();
        if used.len() < 2 {
            return Self { df: 0.0, variances: vec![0.0; genes] };
        }
        let floor = LEAST_SHARE * quantile(&sorted(known.iter().copied()), 0.5);
        let mut logs = vec![0.0; genes];
        for (&gene, variance) in used.iter().zip(&known) {
            logs[gene] = libm::log(variance.max(floor)) - log_bias(df[gene]);
        }
        let means = means.filter(|_| used.len() >= LEAST_FOR_A_TREND);
        let mut columns = vec![vec![1.0; genes]];
        columns.extend(means.into_iter().flat_map(|means| spline_columns(means, &used)));
        let entries: Vec<u32> = used.iter().map(|&gene| gene as u32).collect();
        let mut curves = Span::new(&entries);
        for column in columns {
            let negligible = curves.product(&column, &column) * DEPENDENT;
            curves.add(column, negligible);
        }
        let mut residuals = logs.clone();
        let squares = curves.remove_from(&mut residuals);

        let sampling: f64 = used.iter().map(|&gene| trigamma(df[gene] / 2.0)).sum();
        let excess = squares / (used.len() - curves.rank()) as f64 - sampling / used.len() as f64;
        let df = prior_df(excess);
        if excess <= 0.0 && means.is_none() {
            let pooled = known.iter().sum::<f64>() / known.len() as f64;
            return Self { df, variances: vec![pooled; genes] };
        }
        let variance = |(log, residual)| libm::exp(log - residual + log_bias(df));
        Self { df, variances: logs.into_iter().zip(residuals).map(variance).collect() }
    }
}

/// With a constant, these span the natural cubic splines on four knots.
fn spline_columns(means: &[f64], used: &[usize]) -> Vec<Vec<f64>> {
    let ascending = sorted(used.iter().map(|&gene| means[gene]));
    let knots = [0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0].map(|share| quantile(&ascending, share));
    let cube_past = |x: f64, knot: usize| (x - knots[knot]).max(0.0).powi(3);
    let piece = |x: f64, knot: usize| {
        let span = knots[3] - knots[knot];
        if span > 0.0 { (cube_past(x, knot) - cube_past(x, 3)) / span } else { 0.0 }
    };
    let curved = |knot: usize| means.iter().map(|&x| piece(x, knot) - piece(x, 2)).collect();
    vec![means.to_vec(), curved(0), curved(1)]
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

fn quantile(ascending: &[f64], share: f64) -> f64 {
    let place = share * (ascending.len() - 1) as f64;
    let (below, above) = (ascending[place.floor() as usize], ascending[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prior_follows_variances_that_fall_with_the_mean() {
        let means: Vec<f64> = (0..100).map(|gene| f64::from(gene) / 10.0).collect();
        let variances: Vec<_> = means.iter().map(|mean| Some(libm::exp(-mean))).collect();
        let prior = Prior::fit(&variances, &[1e9; 100], Some(&means));
        for (fitted, variance) in prior.variances.iter().zip(variances.iter().flatten()) {
            assert!((fitted / variance - 1.0).abs() < 1e-6);
        }
    }
}
