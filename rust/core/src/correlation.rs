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

/// `rows` has `width` numbers for each gene. `weights`, one for each member, scale their rows.
pub fn squares(
    context: &Context,
    rows: &[f32],
    width: usize,
    sets: &Sets,
    weights: Option<&[f64]>,
) -> Outcome<Vec<Squares>> {
    let row = |gene: usize| &rows[gene * width..][..width];
    let own = context.map(rows.len() / width, |gene| Ok(squared_length(row(gene))))?;
    context.map(sets.len(), |set| {
        let (mut sum, mut apart) = (vec![0.0f32; width], 0.0);
        dispatch!(context.level, _ => {
            for (member, &gene) in sets.span(set).zip(sets.get(set)) {
                let weight = weights.map_or(1.0, |weights| weights[member]);
                let terms = sum.iter_mut().zip(row(gene as usize));
                terms.for_each(|(sum, value)| *sum += weight as f32 * value);
                apart += weight * weight * own[gene as usize];
            }
        });
        Ok(Squares { together: squared_length(&sum), apart })
    })
}

fn squared_length(row: &[f32]) -> f64 {
    row.iter().map(|&value| f64::from(value).powi(2)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;

    #[test]
    fn only_genes_that_move_together_add_up_to_more() {
        let (context, rows) = (Context::new(Level::new()), [1.0, 0.0, 1.0, 0.0, 0.0, 2.0]);
        let sets = Sets::from_iter([vec![0, 1], vec![0, 2]]);
        let found = squares(&context, &rows, 2, &sets, None).unwrap();
        let pairs: Vec<_> = found.iter().map(|set| (set.together, set.apart)).collect();
        assert_eq!(pairs, [(4.0, 2.0), (5.0, 5.0)]);
        let opposed = squares(&context, &rows, 2, &sets, Some(&[2.0, -2.0, 1.0, 1.0])).unwrap();
        assert_eq!(opposed[0], Squares { together: 0.0, apart: 8.0 });
    }
}
