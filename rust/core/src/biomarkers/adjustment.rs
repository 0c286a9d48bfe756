//! Removes from genes what covariates explain, as learnt from some of the samples.
//!
//! The labels are no part of the fit. With them in it, its errors would carry a confounded label
//! over to the held-out samples.

use crate::span::Span;

/// A sum of squares under this is rounding, for columns and genes of about unit scale.
const NEGLIGIBLE: f64 = 1e-10;

pub(super) struct Adjustment<'a>(Span<'a>);

impl<'a> Adjustment<'a> {
    pub fn new(covariates: &[Vec<f64>], samples: usize, train: &'a [u32]) -> Self {
        let mut span = Span::new(train);
        for column in std::iter::once(vec![1.0; samples]).chain(covariates.iter().cloned()) {
            span.add(column, NEGLIGIBLE);
        }
        Self(span)
    }

    pub fn residuals(&self, profile: &[f32]) -> Vec<f32> {
        let mut values: Vec<f64> = profile.iter().copied().map(f64::from).collect();
        if self.0.remove_from(&mut values) > NEGLIGIBLE {
            values.into_iter().map(|value| value as f32).collect()
        } else {
            vec![0.0; profile.len()]
        }
    }
}
