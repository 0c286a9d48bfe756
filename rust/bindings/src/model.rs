use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use setwise_core::{correlation, scores};

use crate::column;
use crate::record::{Stored, record, store};
use crate::runner::Runner;
use crate::sets::{Sets, check_below};

record! {
    /// The fields of `scores::Fit`.
    Fit {
        coefficients: Stored<f64>,
        t: Stored<f64>,
        freedom: Stored<f64>,
        mean: Stored<f64>,
        residuals: Stored<f32>,
        prior_freedom: f64,
        prior_variances: Stored<f64>,
    }
}

/// Each of `designs` has a row for each sample, and its contrast as the last column.
#[pyfunction]
pub fn fit_model(
    runner: &Runner,
    matrix: PyReadonlyArray2<f64>,
    rows: PyReadonlyArray1<u32>,
    blocks: Vec<u32>,
    designs: Vec<PyReadonlyArray2<f64>>,
    trend: bool,
) -> PyResult<Fit> {
    let (py, matrix, rows) = (matrix.py(), matrix.as_array(), rows.as_slice()?);
    let fits =
        |design: &PyReadonlyArray2<f64>| design.shape()[0] == blocks.len() && !design.is_empty();
    if designs.is_empty() || blocks.len() != matrix.ncols() || !designs.iter().all(fits) {
        return Err(PyValueError::new_err("the designs do not fit the matrix"));
    }
    check_below(rows, matrix.nrows())?;
    let by_column =
        |design: &PyReadonlyArray2<f64>| design.as_array().t().iter().copied().collect();
    let designs: Vec<Vec<f64>> = designs.iter().map(by_column).collect();
    let fit =
        runner.run(py, |context| scores::fit(context, matrix, rows, &blocks, &designs, trend))?;
    Ok(Fit {
        coefficients: store(py, fit.coefficients),
        t: store(py, fit.t),
        freedom: store(py, fit.freedom),
        mean: store(py, fit.mean),
        residuals: store(py, fit.residuals),
        prior_freedom: fit.prior.freedom,
        prior_variances: store(py, fit.prior.variances),
    })
}

record! {
    /// Each set's `correlation::Squares`.
    Squares {
        together: Stored<f64>,
        apart: Stored<f64>,
    }
}

#[pyfunction]
pub fn summed_squares(
    runner: &Runner,
    rows: PyReadonlyArray2<f32>,
    sets: &Sets,
    weights: Option<PyReadonlyArray1<f64>>,
) -> PyResult<Squares> {
    let (py, (genes, width)) = (rows.py(), rows.as_array().dim());
    if width == 0 || !rows.is_c_contiguous() {
        return Err(PyValueError::new_err("each gene needs a row, one after another"));
    }
    check_below(sets.0.members(), genes)?;
    let rows = rows.as_slice()?;
    let weights = weights.as_ref().map(|weights| weights.as_slice()).transpose()?;
    let found =
        runner.run(py, |context| correlation::squares(context, rows, width, &sets.0, weights))?;
    Ok(Squares {
        together: column(py, &found, |set| set.together).unbind(),
        apart: column(py, &found, |set| set.apart).unbind(),
    })
}
