//! How much a set's genes move together, without forming their correlations.
//!
//! If the product of two genes' rows is their correlation, the sum over all pairs of a set is the
//! squared length of its summed rows, less each row's own. O(members × width).

use fearless_simd::dispatch;

use crate::sets::Sets;
use crate::{Context, Outcome};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Squares {
    /// The squared length of the sum of the members' rows.
    pub together: f64,
    /// The sum of their squared lengths.
    pub apart: f64,
}

/// A matrix with `width` numbers in each row, and each gene's row of it or -1.
pub struct Loadings<'a, T> {
    pub values: &'a [T],
    pub width: usize,
    pub row_of: &'a [i64],
}

impl<T> Loadings<'_, T> {
    fn row(&self, gene: usize) -> Option<&[T]> {
        let row = usize::try_from(self.row_of[gene]).ok()?;
        Some(&self.values[row * self.width..][..self.width])
    }
}

/// `weights`, one for each member, scale their rows. A gene with no row adds nothing.
///
/// The mean of all the genes' rows is first taken from each. What all genes share moves random
/// sets too, so is no part of a set's own correlation.
pub fn squares<T: Copy + Into<f32> + Sync>(
    context: &Context,
    loadings: &Loadings<T>,
    sets: &Sets,
    weights: Option<&[f64]>,
) -> Outcome<Vec<Squares>> {
    let (genes, mut sums, mut known) = (loadings.row_of.len(), vec![0.0; loadings.width], 0.0f64);
    dispatch!(context.level, _ => {
        for row in (0..genes).filter_map(|gene| loadings.row(gene)) {
            sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value.into()));
            known += 1.0;
        }
    });
    let means: Vec<f32> = sums.iter().map(|sum| (sum / known.max(1.0)) as f32).collect();
    context.map(sets.len(), |set| {
        let [mut sums, mut squares] = [(); 2].map(|()| vec![0.0f32; loadings.width]);
        dispatch!(context.level, _ => {
            for (member, &gene) in sets.span(set).zip(sets.get(set)) {
                let weight = weights.map_or(1.0, |weights| weights[member] as f32);
                let row = loadings.row(gene as usize).unwrap_or_default().iter().zip(&means);
                for ((sum, square), (&value, mean)) in sums.iter_mut().zip(&mut squares).zip(row) {
                    let term = weight * (value.into() - mean);
                    *sum += term;
                    *square += term * term;
                }
            }
        });
        let together = sums.iter().map(|&sum| f64::from(sum).powi(2)).sum();
        Ok(Squares { together, apart: squares.iter().map(|&square| f64::from(square)).sum() })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;

    #[test]
    fn only_genes_that_move_together_add_up_to_more() {
        let context = Context::new(Level::new());
        // About their mean, the genes' rows are (1, 0), (1, 0), (0, 2), none and (−2, −2).
        let values: [i8; 6] = [4, 3, 3, 5, 1, 1];
        let loadings = Loadings { values: &values, width: 2, row_of: &[0, 0, 1, -1, 2] };
        let sets = Sets::from_iter([vec![0, 1], vec![0, 2, 3]]);
        let found = squares(&context, &loadings, &sets, None).unwrap();
        let pairs: Vec<_> = found.iter().map(|set| (set.together, set.apart)).collect();
        assert_eq!(pairs, [(4.0, 2.0), (5.0, 5.0)]);
        let weights = [2.0, -2.0, 1.0, 1.0, 1.0];
        let opposed = squares(&context, &loadings, &sets, Some(&weights)).unwrap();
        assert_eq!(opposed[0], Squares { together: 0.0, apart: 8.0 });
    }
}
