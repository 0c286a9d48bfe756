use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use setwise_core::correlation::{self, Loadings};
use setwise_core::scores;

use crate::column;
use crate::record::{Stored, record, store};
use crate::runner::Runner;
use crate::sets::{Sets, check_below};

record! {
    /// The fields of `scores::Fit`.
    Fit {
        coefficients: Stored<f64>,
        t: Stored<f64>,
        df: Stored<f64>,
        mean: Stored<f64>,
        residuals: Stored<f32>,
        prior_df: f64,
        prior_variances: Stored<f64>,
    }
}

/// Each of `designs` has a row for each sample, and its contrast as the last column.
#[pyfunction]
pub fn fit_model(
    runner: &Runner,
    matrix: PyReadonlyArray2<f64>,
    blocks: Vec<u32>,
    designs: Vec<PyReadonlyArray2<f64>>,
    weights: PyReadonlyArray2<f64>,
    trend: bool,
) -> PyResult<Fit> {
    let (py, matrix) = (matrix.py(), matrix.as_array());
    let weights = weights.as_array();
    let fits =
        |design: &PyReadonlyArray2<f64>| design.shape()[0] == blocks.len() && !design.is_empty();
    if designs.is_empty()
        || [blocks.len(), weights.ncols()] != [matrix.ncols(); 2]
        || ![1, matrix.nrows()].contains(&weights.nrows())
        || !designs.iter().all(fits)
    {
        return Err(PyValueError::new_err("the designs do not fit the matrix"));
    }
    let by_column =
        |design: &PyReadonlyArray2<f64>| design.as_array().t().iter().copied().collect();
    let designs: Vec<Vec<f64>> = designs.iter().map(by_column).collect();
    let fit = runner
        .run(py, |context| scores::fit(context, matrix, &blocks, &designs, weights, trend))?;
    Ok(Fit {
        coefficients: store(py, fit.coefficients),
        t: store(py, fit.t),
        df: store(py, fit.df),
        mean: store(py, fit.mean),
        residuals: store(py, fit.residuals),
        prior_df: fit.prior.df,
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

#[derive(FromPyObject)]
pub enum Rows<'py> {
    Singles(PyReadonlyArray2<'py, f32>),
    Bytes(PyReadonlyArray2<'py, i8>),
}

fn loadings<'a, T: numpy::Element>(
    rows: &'a PyReadonlyArray2<T>,
    row_of: &'a [i64],
) -> PyResult<Loadings<'a, T>> {
    let (count, width) = rows.as_array().dim();
    if !rows.is_c_contiguous() || row_of.iter().any(|&row| row >= count as i64) {
        return Err(PyValueError::new_err("the rows must lie one after another, and all be there"));
    }
    Ok(Loadings { values: rows.as_slice()?, width, row_of })
}

#[pyfunction]
pub fn summed_squares(
    runner: &Runner,
    rows: Rows,
    row_of: PyReadonlyArray1<i64>,
    sets: &Sets,
    weights: Option<PyReadonlyArray1<f64>>,
) -> PyResult<Squares> {
    let (py, row_of) = (row_of.py(), row_of.as_slice()?);
    check_below(sets.0.members(), row_of.len())?;
    let weights = weights.as_ref().map(|weights| weights.as_slice()).transpose()?;
    let found = match &rows {
        Rows::Singles(rows) => {
            let loadings = loadings(rows, row_of)?;
            runner.run(py, |context| correlation::squares(context, &loadings, &sets.0, weights))
        }
        Rows::Bytes(rows) => {
            let loadings = loadings(rows, row_of)?;
            runner.run(py, |context| correlation::squares(context, &loadings, &sets.0, weights))
        }
    }?;
    Ok(Squares {
        together: column(py, &found, |set| set.together).unbind(),
        apart: column(py, &found, |set| set.apart).unbind(),
    })
}
