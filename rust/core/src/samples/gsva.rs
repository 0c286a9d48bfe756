//! GSVA (Hänzelmann et al. 2013): O(genes × samples²) for the kernel, then the engine's walk with
//! a sample to a lane.

use ndarray::ArrayView2;

use crate::ranks::{descending, tied_runs};
use crate::running_sum::Reading;
use crate::sets::Sets;
use crate::walk::{KeyFormat, Lanes, Walk};
use crate::{Context, Outcome};

/// GSVA reads the normal distribution from a table with this many steps to a deviation, rounding
/// down. Ranks, and so scores, match its own only if this does likewise.
const STEPS: f64 = 1000.0;
const REACH: usize = 8 * STEPS as usize;
/// Sums of this many to a probability are as fine as GSVA's doubles, and add up exactly.
const UNIT: f64 = (1u64 << 48) as f64;

/// Scores, a sample after another, for a matrix with no constant gene.
pub fn gsva(context: &Context, matrix: ArrayView2<f64>, sets: &Sets) -> Outcome<Vec<f64>> {
    let genes = matrix.nrows();
    let above_half = |step| libm::erf(step as f64 / STEPS / std::f64::consts::SQRT_2) / 2.0;
    let table: Vec<i64> =
        (0..=REACH).map(|step| (above_half(step) * UNIT).round() as i64).collect();
    let levels =
        context.map(genes, |gene| Ok(kernel_levels(&matrix.row(gene).to_vec(), &table)))?;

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
                lanes.load(lane, &places(&sample).into_iter().map(key).collect::<Vec<_>>());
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

/// The kernel estimate of a gene's distribution function at each value, up to scale and shift.
fn kernel_levels(values: &[f64], table: &[i64]) -> Vec<f64> {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    let steps_per_unit = STEPS / (variance.sqrt() / 4.0);
    let order = descending(values);
    let sorted: Vec<f64> =
        order.iter().map(|&sample| (values[sample as usize] - mean) * steps_per_unit).collect();
    let (mut sums, mut levels) = (vec![0i64; values.len()], vec![0.0; values.len()]);
    for (place, &sample) in order.iter().enumerate() {
        let mut own = sums[place];
        for (sum, lower) in sums[place + 1..].iter_mut().zip(&sorted[place + 1..]) {
            // Adding 2^52 leaves the nearest whole number in the low bits, faster than a cast.
            let steps = (sorted[place] - lower - 0.5).max(0.0) + (1u64 << 52) as f64;
            let mass = table[(steps.to_bits() as u32 as usize).min(REACH)];
            own += mass;
            *sum -= mass;
        }
        levels[sample as usize] = own as f64;
    }
    levels
}
