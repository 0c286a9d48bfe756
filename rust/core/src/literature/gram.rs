//! The product A Aᵀ X for a sparse A, which is all that a truncated SVD needs of A.
//!
//! Each column of A is read once for both products, so Aᵀ X is never held. O(entries × columns).

use fearless_simd::{dispatch, f32x16, prelude::*};
use ndarray::{Array2, ArrayView2, Axis};

use crate::{Context, Outcome};

/// Columns of X that a thread takes at a time.
const PANEL: usize = 32;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Row([[f32; 16]; 2]);

/// A sparse matrix, a column after another.
pub struct Columns<'a> {
    pub offsets: &'a [i64],
    pub rows: &'a [i32],
    pub values: &'a [f32],
}

impl Columns<'_> {
    pub fn gram_times(&self, context: &Context, x: ArrayView2<f32>) -> Outcome<Array2<f32>> {
        let mut product = Array2::zeros(x.dim());
        let panels =
            product.axis_chunks_iter_mut(Axis(1), PANEL).zip(x.axis_chunks_iter(Axis(1), PANEL));
        context.share(
            panels,
            || (),
            |(), (mut product, x)| {
                let mut input = vec![Row::default(); x.nrows()];
                for (row, values) in input.iter_mut().zip(x.rows()) {
                    row.0
                        .as_flattened_mut()
                        .iter_mut()
                        .zip(values)
                        .for_each(|(to, from)| *to = *from);
                }
                let output =
                    dispatch!(context.level, simd => self.multiply(simd, context, &input))?;
                for (values, row) in product.rows_mut().into_iter().zip(&output) {
                    values.into_iter().zip(row.0.as_flattened()).for_each(|(to, from)| *to = *from);
                }
                Ok(())
            },
        )?;
        Ok(product)
    }

    #[inline(always)]
    fn multiply<S: Simd>(&self, simd: S, context: &Context, input: &[Row]) -> Outcome<Vec<Row>> {
        let mut output = vec![Row::default(); input.len()];
        for span in self.offsets.windows(2) {
            context.check()?;
            let span = span[0] as usize..span[1] as usize;
            let entries = self.rows[span.clone()].iter().zip(&self.values[span]);
            let mut sums = [f32x16::splat(simd, 0.0); 2];
            for (&row, &value) in entries.clone() {
                for (sum, half) in sums.iter_mut().zip(&input[row as usize].0) {
                    *sum = f32x16::load_array_ref(simd, half).mul_add_precise(value, *sum);
                }
            }
            for (&row, &value) in entries {
                for (sum, half) in sums.iter().zip(&mut output[row as usize].0) {
                    sum.mul_add_precise(value, f32x16::load_array_ref(simd, half))
                        .store_array(half);
                }
            }
        }
        Ok(output)
    }
}
