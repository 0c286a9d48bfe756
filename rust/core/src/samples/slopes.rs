//! The t of the slope of a sample's values on each set's weights, which are 0 outside the set
//! (the univariate linear model of Badia-i-Mompel et al. 2022).
//!
//! It needs only sums, to which zeros add nothing: O(the other values × the sets that hold each).

use super::Samples;
use crate::sets::Sets;
use crate::{Context, Outcome};

const SAMPLES_AT_ONCE: usize = 64;

pub struct WeightedSets {
    /// For each gene, the places in `entries` of the sets that hold it.
    offsets: Vec<usize>,
    entries: Vec<(u32, f64)>,
    totals: Vec<Totals>,
}

/// Of a set's members, or of a sample's genes.
#[derive(Clone, Copy, Default)]
struct Totals {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Totals {
    /// `times` is −1 to take a value out again.
    fn add(&mut self, value: f64, times: f64) {
        self.count += times;
        self.sum += times * value;
        self.squares += times * value * value;
    }

    /// The sum of squares about the mean of `genes` values, or 0 if that is only rounding.
    fn spread(self, genes: f64) -> f64 {
        let spread = self.squares - self.sum * self.sum / genes;
        if spread > 1e-12 * self.squares { spread } else { 0.0 }
    }
}

impl WeightedSets {
    /// `weights` are in the order of the members.
    pub fn new(sets: &Sets, weights: &[f64], genes: usize) -> Self {
        let offsets = sets.transpose(genes).offsets().to_vec();
        let (mut next, mut entries) = (offsets.clone(), vec![(0, 0.0); weights.len()]);
        let mut totals = vec![Totals::default(); sets.len()];
        for (set, total) in totals.iter_mut().enumerate() {
            for (&gene, &weight) in sets.get(set).iter().zip(&weights[sets.span(set)]) {
                entries[next[gene as usize]] = (set as u32, weight);
                next[gene as usize] += 1;
                total.add(weight, 1.0);
            }
        }
        Self { offsets, entries, totals }
    }

    fn holding(&self, gene: u32) -> &[(u32, f64)] {
        &self.entries[self.offsets[gene as usize]..self.offsets[gene as usize + 1]]
    }
}

/// Scores, a sample after another. `genes` counts those that take part; the rest must be 0.
pub fn slopes(
    context: &Context,
    samples: &impl Samples,
    sets: &WeightedSets,
    genes: usize,
) -> Outcome<Vec<f64>> {
    let width = sets.totals.len();
    let mut scores = vec![0.0; samples.count() * width];
    let tasks = scores.chunks_mut(SAMPLES_AT_ONCE * width).enumerate();
    context.share(tasks, Vec::new, |weights, (batch, scores)| {
        for (sample, products) in (batch * SAMPLES_AT_ONCE..).zip(scores.chunks_mut(width)) {
            weights.clone_from(&sets.totals);
            let (mut values, mut present) = (Totals::default(), genes as f64);
            for (gene, value) in samples.entries(sample) {
                let holders = sets.holding(gene);
                if value.is_nan() {
                    present -= 1.0;
                    holders.iter().for_each(|&(set, w)| weights[set as usize].add(w, -1.0));
                } else {
                    values.add(value, 1.0);
                    holders.iter().for_each(|&(set, w)| products[set as usize] += w * value);
                }
            }
            for (product, weights) in products.iter_mut().zip(weights.iter()) {
                *product = t_of(*product, values, *weights, present);
            }
        }
        context.advance(scores.len() / width);
        Ok(())
    })?;
    Ok(scores)
}

/// NaN if no member has a value, and 0 if the values or the weights do not vary.
fn t_of(product: f64, values: Totals, weights: Totals, genes: f64) -> f64 {
    if weights.count == 0.0 {
        return f64::NAN;
    }
    let spreads = values.spread(genes) * weights.spread(genes);
    if spreads == 0.0 {
        return 0.0;
    }
    let r = (product - values.sum * weights.sum / genes) / spreads.sqrt();
    r * ((genes - 2.0) / (1.0 - r * r).max(f64::EPSILON)).sqrt()
}
