use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use setwise_core::samples::{self, RankSum};

use crate::Vector;
use crate::runner::Runner;
use crate::sets::Sets;

fn method(top_share: Option<f64>) -> RankSum {
    top_share.map_or(RankSum::Ssgsea, RankSum::Aucell)
}

#[pyfunction]
pub fn rank_sums_dense<'py>(
    runner: &Runner,
    matrix: PyReadonlyArray2<'py, f64>,
    sets: &Sets,
    top_share: Option<f64>,
) -> PyResult<Vector<'py, f64>> {
    let (py, matrix) = (matrix.py(), matrix.as_array());
    let (genes, count) = matrix.dim();
    let entries = |sample| (0..).zip(matrix.column(sample).into_iter().copied());
    let scores = runner.run(py, |context| {
        samples::rank_sums(context, method(top_share), &sets.0, genes, count, entries)
    });
    Ok(scores?.into_pyarray(py))
}

#[pyfunction]
pub fn rank_sums_sparse<'py>(
    runner: &Runner,
    offsets: PyReadonlyArray1<'py, i64>,
    rows: PyReadonlyArray1<i32>,
    values: PyReadonlyArray1<f64>,
    genes: usize,
    sets: &Sets,
    top_share: Option<f64>,
) -> PyResult<Vector<'py, f64>> {
    let py = offsets.py();
    let (offsets, rows, values) = (offsets.as_slice()?, rows.as_slice()?, values.as_slice()?);
    let entries = |sample: usize| {
        let span = offsets[sample] as usize..offsets[sample + 1] as usize;
        span.map(|entry| (rows[entry] as u32, values[entry]))
    };
    let scores = runner.run(py, |context| {
        samples::rank_sums(context, method(top_share), &sets.0, genes, offsets.len() - 1, entries)
    });
    Ok(scores?.into_pyarray(py))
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
