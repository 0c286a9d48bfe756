//! Sums of cells by group. O(the stored values).

use super::Samples;
use crate::sets::Sets;
use crate::{Context, Outcome};

/// Adds the samples of each of `groups` to its row of `sums`. A missing value adds nothing.
pub fn add_to_groups(
    context: &Context,
    samples: &impl Samples,
    groups: &Sets,
    sums: &mut [f64],
) -> Outcome<()> {
    let rows = sums.chunks_mut(samples.genes()).zip(groups.iter());
    context.share(
        rows,
        || (),
        |(), (row, members)| {
            for &sample in members {
                for (gene, value) in samples.entries(sample as usize) {
                    row[gene as usize] += if value.is_nan() { 0.0 } else { value };
                }
            }
            context.advance(members.len());
            Ok(())
        },
    )?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::samples::Sparse;

    #[test]
    fn cells_add_to_their_own_group() {
        let values = [1.0, 2.0, f32::NAN, 4.0];
        let cells =
            Sparse { offsets: &[0, 2, 3, 4], columns: &[0, 1, 0, 1], values: &values, genes: 2 };
        let (groups, mut sums) = (Sets::from_iter([vec![0, 2], vec![1]]), [10.0; 4]);
        add_to_groups(&Context::new(Level::new()), &cells, &groups, &mut sums).unwrap();
        assert_eq!(sums, [11.0, 16.0, 10.0, 10.0]);
    }
}
