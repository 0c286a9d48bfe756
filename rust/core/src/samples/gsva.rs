//! GSVA (Hänzelmann et al. 2013): a `kernel` for each gene, then the engine's walk with a sample to
//! a lane.

use ndarray::ArrayView2;

use super::kernel::Kernel;
use crate::ranks::{descending, tied_runs};
use crate::running_sum::Reading;
use crate::sets::Sets;
use crate::walk::{KeyFormat, Lanes, Walk};
use crate::{Context, Outcome};

/// Scores, a sample after another, for a matrix with no constant gene.
pub fn gsva(context: &Context, matrix: ArrayView2<f64>, sets: &Sets) -> Outcome<Vec<f64>> {
    let genes = matrix.nrows();
    let kernel = Kernel::new();
    let levels = context.map(genes, |gene| Ok(kernel.levels(&matrix.row(gene).to_vec())))?;

    let format = KeyFormat::new(genes, 0.0);
    let walk = Walk::new(sets, genes, Reading::Balance, format);
    let (half, unit) = (genes as f64 / 2.0, genes.next_power_of_two() as f64);
    let key = |place: f64| format.encode(place as u32, ((half - place).abs() / unit) as f32);
    let mut scores = vec![0.0; matrix.ncols() * sets.len()];
    let width = Lanes::new(context.level, &walk).width;
    let strips = scores.chunks_mut(width * sets.len()).enumerate();
    context.share(
        strips,
        || Lanes::new(context.level, &walk),
        |lanes, (strip, scores)| {
            let samples = scores.len() / sets.len();
            for lane in 0..samples {
                let sample: Vec<f64> =
                    levels.iter().map(|gene| gene[strip * width + lane]).collect();
                lanes.load(
                    context.level,
                    lane,
                    &places(&sample).into_iter().map(key).collect::<Vec<_>>(),
                );
            }
            context.advance(samples);
            walk.score(context, lanes, scores)
        },
    )?;
    Ok(scores.into_iter().map(f64::from).collect())
}

/// Each gene's place from the top. Ties share their mean place, except at the two ends: the kernel
/// levels all outliers there, and scores match GSVA's only if those keep their order.
fn places(levels: &[f64]) -> Vec<f64> {
    let order = descending(levels);
    let mut places = vec![0.0; levels.len()];
    for run in tied_runs(levels, &order) {
        let (at_end, mean) = (run.start == 0 || run.end == order.len(), run.start + run.end - 1);
        for place in run {
            places[order[place] as usize] = if at_end { place as f64 } else { mean as f64 / 2.0 };
        }
    }
    places
}
