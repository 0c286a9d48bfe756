use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use setwise_core::fisher::{self, Table};

use crate::Vector;
use crate::runner::Runner;
use crate::sets::Sets;

#[pyfunction]
pub fn log_fisher_tails<'py>(
    runner: &Runner,
    overlap: PyReadonlyArray1<'py, i64>,
    marked: PyReadonlyArray1<i64>,
    drawn: PyReadonlyArray1<i64>,
    total: PyReadonlyArray1<i64>,
) -> PyResult<Vector<'py, f64>> {
    let py = overlap.py();
    let columns = [&overlap, &marked, &drawn, &total].map(|column| column.as_array());
    let table = |index: usize| {
        let [overlap, marked, drawn, total] = columns.map(|column| column[index] as u32);
        Table { overlap, marked, drawn, total }
    };
    let tails = runner.run(py, |context| fisher::log_right_tails(context, columns[0].len(), table));
    Ok(tails?.into_pyarray(py))
}

#[pyfunction]
pub fn rank_overlaps<'py>(
    py: Python<'py>,
    runner: &Runner,
    lists: &Sets,
    sets: &Sets,
    genes: usize,
    fewer: bool,
) -> PyResult<(Vector<'py, u32>, Vector<'py, f64>, Sets)> {
    let found = runner
        .run(py, |context| fisher::rank_overlaps(context, &lists.0, &sets.0, genes, fewer))?;
    Ok((found.sets.into_pyarray(py), found.log_p.into_pyarray(py), Sets(found.shared)))
}
