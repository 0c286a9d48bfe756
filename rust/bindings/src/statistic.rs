use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use setwise_core::running_sum::Reading;
use setwise_core::statistic::{self, EachGene, RunningSum, Sizes};

use crate::ranking::reading_named;
use crate::sets::{Sets, check_below};

/// The choice of a statistic. An engine builds it, as that takes the genes' observed scores.
#[pyclass(frozen, module = "setwise._core")]
pub struct Statistic(Choice);

enum Choice {
    Genes,
    RunningSum { sets: Py<Sets>, power: f64, reading: Reading, reading_name: String },
    Sizes { sets: Py<Sets>, weights: Vec<f64> },
}

#[pymethods]
impl Statistic {
    #[staticmethod]
    fn genes() -> Self {
        Self(Choice::Genes)
    }

    #[staticmethod]
    fn running_sum(sets: Py<Sets>, power: f64, reading: &str) -> PyResult<Self> {
        let (reading_name, reading) = (reading.to_owned(), reading_named(reading)?);
        Ok(Self(Choice::RunningSum { sets, power, reading, reading_name }))
    }

    #[staticmethod]
    fn sizes(sets: Py<Sets>, weights: PyReadonlyArray1<f64>) -> PyResult<Self> {
        let weights = checked_weights(sets.get(), weights)?;
        Ok(Self(Choice::Sizes { sets, weights }))
    }

    /// Pickles as the call that made it, so that it can be sent to a worker.
    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyTuple>)> {
        let (maker, arguments) = match &self.0 {
            Choice::Genes => ("genes", PyTuple::empty(py)),
            Choice::RunningSum { sets, power, reading_name, .. } => {
                ("running_sum", (sets, power, reading_name).into_pyobject(py)?)
            }
            Choice::Sizes { sets, weights } => {
                ("sizes", (sets, PyArray1::from_slice(py, weights)).into_pyobject(py)?)
            }
        };
        Ok((py.get_type::<Self>().getattr(maker)?, arguments))
    }
}

fn checked_weights(sets: &Sets, weights: PyReadonlyArray1<f64>) -> PyResult<Vec<f64>> {
    let weights = weights.as_array().to_vec();
    if weights.len() != sets.0.members().len() || !weights.iter().all(|weight| weight.is_finite()) {
        return Err(PyValueError::new_err("each member needs one finite weight"));
    }
    Ok(weights)
}

impl Statistic {
    pub fn check_members(&self, genes: usize) -> PyResult<()> {
        match &self.0 {
            Choice::Genes => Ok(()),
            Choice::RunningSum { sets, .. } | Choice::Sizes { sets, .. } => {
                check_below(sets.get().0.members(), genes)
            }
        }
    }

    pub fn build(&self, observed: &[f64], is_exact: bool) -> Box<dyn statistic::Statistic> {
        match &self.0 {
            Choice::Genes => Box::new(EachGene::new(observed)),
            Choice::RunningSum { sets, power, reading, .. } => {
                Box::new(RunningSum::new(observed, &sets.get().0, *power, *reading, is_exact))
            }
            Choice::Sizes { sets, weights } => {
                Box::new(Sizes::new(observed, &sets.get().0, weights))
            }
        }
    }
}
