use numpy::ndarray::ArrayView2;
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use setwise_core::samples::{self, Samples, Sparse, TopRanks, WeightedSets};

use crate::runner::Runner;
use crate::sets::{Sets, check_below};
use crate::{Vector, named};

type Offsets<'py> = PyReadonlyArray1<'py, i64>;
type Columns<'py> = PyReadonlyArray1<'py, i32>;

/// Samples in rows: an array, or the offsets, columns, values and width of a sparse one.
#[derive(FromPyObject)]
pub enum Block<'py> {
    Dense(PyReadonlyArray2<'py, f64>),
    Singles(Offsets<'py>, Columns<'py>, PyReadonlyArray1<'py, f32>, usize),
    Doubles(Offsets<'py>, Columns<'py>, PyReadonlyArray1<'py, f64>, usize),
}

struct Dense<'a>(ArrayView2<'a, f64>);

impl Samples for Dense<'_> {
    fn count(&self) -> usize {
        self.0.nrows()
    }

    fn genes(&self) -> usize {
        self.0.ncols()
    }

    fn entries(&self, sample: usize) -> impl Iterator<Item = (u32, f64)> {
        (0..).zip(self.0.row(sample).into_iter().copied())
    }
}

fn sparse<'a, T: numpy::Element>(
    offsets: &'a Offsets,
    columns: &'a Columns,
    values: &'a PyReadonlyArray1<T>,
    genes: usize,
) -> PyResult<Sparse<'a, T>> {
    let (offsets, columns, values) = (offsets.as_slice()?, columns.as_slice()?, values.as_slice()?);
    Ok(Sparse { offsets, columns, values, genes })
}

/// Evaluates `$work` with `$samples` as whichever kind of `Samples` the block is.
macro_rules! with_samples {
    ($block:expr, $samples:ident => $work:expr) => {
        match &$block {
            Block::Dense(values) => {
                let $samples = &Dense(values.as_array());
                $work
            }
            Block::Singles(offsets, columns, values, genes) => {
                let $samples = &sparse(offsets, columns, values, *genes)?;
                $work
            }
            Block::Doubles(offsets, columns, values, genes) => {
                let $samples = &sparse(offsets, columns, values, *genes)?;
                $work
            }
        }
    };
}

/// `top` is AUCell's share of the ranking, or UCell's largest rank.
#[pyfunction]
pub fn rank_sums<'py>(
    py: Python<'py>,
    runner: &Runner,
    block: Block<'py>,
    sets: &Sets,
    method: &str,
    top: f64,
) -> PyResult<Vector<'py, f64>> {
    let (aucell, ucell) = (Some(TopRanks::Aucell(top)), Some(TopRanks::Ucell(top)));
    let method = named(method, &[("ssgsea", None), ("aucell", aucell), ("ucell", ucell)])?;
    let scores = with_samples!(block, cells => {
        runner.run(py, |context| match method {
            Some(method) => samples::top_ranks(context, method, &sets.0, cells),
            None => samples::ssgsea(context, &sets.0, cells),
        })
    });
    Ok(scores?.into_pyarray(py))
}

#[pyfunction]
pub fn slopes<'py>(
    runner: &Runner,
    block: Block<'py>,
    sets: &Sets,
    weights: PyReadonlyArray1<'py, f64>,
    genes: usize,
) -> PyResult<Vector<'py, f64>> {
    let (py, weights) = (weights.py(), weights.as_slice()?);
    let scores = with_samples!(block, cells => {
        let sets = WeightedSets::new(&sets.0, weights, cells.genes());
        runner.run(py, |context| samples::slopes(context, cells, &sets, genes))
    });
    Ok(scores?.into_pyarray(py))
}

#[pyfunction]
pub fn add_to_groups(
    py: Python,
    runner: &Runner,
    block: Block,
    groups: &Sets,
    mut sums: PyReadwriteArray2<f64>,
) -> PyResult<()> {
    let shape = sums.as_array().dim();
    let sums = sums.as_slice_mut()?;
    with_samples!(block, cells => {
        if shape != (groups.0.len(), cells.genes()) {
            return Err(PyValueError::new_err("each group needs a row of sums"));
        }
        check_below(groups.0.members(), cells.count())?;
        runner.run(py, |context| samples::add_to_groups(context, cells, &groups.0, sums))
    })
}

#[pyfunction]
pub fn gsva<'py>(
    runner: &Runner,
    matrix: PyReadonlyArray2<'py, f64>,
    sets: &Sets,
) -> PyResult<Vector<'py, f64>> {
    let (py, matrix) = (matrix.py(), matrix.as_array());
    Ok(runner.run(py, |context| samples::gsva(context, matrix, &sets.0))?.into_pyarray(py))
}
