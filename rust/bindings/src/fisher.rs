use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use setwise_core::fisher::{self, Table};
use setwise_core::over_representation;

use crate::Vector;
use crate::record::{Stored, record, store};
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

record! {
    /// The sets against each list, a list after another and the smallest p-value first.
    Overlaps {
        sets: Stored<u32>,
        log_p: Stored<f64>,
        log_independent: Stored<f64>,
        shared: Py<Sets>,
    }
}

/// The attributes of `over_representation::Noise`.
#[derive(FromPyObject)]
pub struct Noise<'py> {
    correlations: PyReadonlyArray1<'py, f64>,
    df: PyReadonlyArray1<'py, f64>,
    spreads: PyReadonlyArray1<'py, f64>,
    bands: Vec<PyReadonlyArray1<'py, u8>>,
}

impl Noise<'_> {
    fn borrowed(&self) -> PyResult<over_representation::Noise<'_>> {
        Ok(over_representation::Noise {
            correlations: self.correlations.as_slice()?,
            df: self.df.as_slice()?,
            spreads: self.spreads.as_slice()?,
            bands: self.bands.iter().map(|bands| bands.as_slice()).collect::<Result<_, _>>()?,
        })
    }
}

#[pyfunction]
pub fn rank_overlaps(
    py: Python<'_>,
    runner: &Runner,
    lists: &Sets,
    sets: &Sets,
    genes: usize,
    fewer: bool,
    noise: Option<Noise>,
) -> PyResult<Overlaps> {
    let noise = noise.as_ref().map(Noise::borrowed).transpose()?;
    let found = runner.run(py, |context| {
        over_representation::test(context, &lists.0, &sets.0, genes, fewer, noise.as_ref())
    })?;
    Ok(Overlaps {
        sets: store(py, found.sets),
        log_p: store(py, found.log_p),
        log_independent: store(py, found.log_independent),
        shared: Py::new(py, Sets(found.shared))?,
    })
}
