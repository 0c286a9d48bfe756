use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use setwise_core::preranked::{self, Settings};
use setwise_core::running_sum::{self, Reading};

use crate::runner::Runner;
use crate::sets::Sets;
use crate::{Vector, column, named};

pub fn reading_named(name: &str) -> PyResult<Reading> {
    use Reading::*;
    named(name, &[("two-sided", Farthest), ("greater", Peak), ("less", Trough)])
}

#[pyfunction]
pub fn descending<'py>(values: PyReadonlyArray1<'py, f64>) -> PyResult<Vector<'py, u32>> {
    Ok(setwise_core::ranks::descending(values.as_slice()?).into_pyarray(values.py()))
}

#[pyclass(frozen, module = "setwise._core")]
pub struct Ranking(running_sum::Ranking);

type Floats<'py> = Vector<'py, f64>;
type Counts<'py> = Vector<'py, i64>;

#[pymethods]
impl Ranking {
    #[new]
    fn new(scores: PyReadonlyArray1<f64>, power: f64, join_ties: bool) -> PyResult<Self> {
        Ok(Self(running_sum::Ranking::new(scores.as_slice()?, power, join_ties)))
    }

    fn profile<'py>(&self, places: PyReadonlyArray1<'py, u32>) -> PyResult<Floats<'py>> {
        let (py, places) = (places.py(), places.as_slice()?);
        if places.iter().any(|&place| place as usize >= self.0.len()) {
            return Err(PyValueError::new_err("place out of range"));
        }
        Ok(self.0.profile(places).into_flattened().into_pyarray(py))
    }

    fn enrichment<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        sets: &Sets,
        reading: &str,
    ) -> PyResult<(Floats<'py>, Counts<'py>, Sets)> {
        let reading = reading_named(reading)?;
        let found: Vec<_> = runner.run(py, |context| {
            context.map(sets.0.len(), |set| Ok(self.0.enrichment(sets.0.get(set), reading)))
        })?;
        let edges = sets.0.iter().zip(&found);
        let edges = edges.map(|(places, found)| found.leading_edge(places));
        let (scores, walked) =
            (column(py, &found, |f| f.score), column(py, &found, |f| f.walked as i64));
        Ok((scores, walked, Sets(edges.collect())))
    }

    fn test<'py>(
        &self,
        runner: &Bound<'py, Runner>,
        sets: &Sets,
        reading: &str,
        draws: u64,
        seed: u64,
        flip: bool,
    ) -> PyResult<(Floats<'py>, Floats<'py>, Floats<'py>, Counts<'py>, Vector<'py, bool>)> {
        let (py, settings) =
            (runner.py(), Settings { reading: reading_named(reading)?, draws, seed, flip });
        let found = runner
            .get()
            .run(py, |context| preranked::test(context, &self.0, &sets.0, &settings))?;
        Ok((
            column(py, &found, |estimate| estimate.log_p),
            column(py, &found, |estimate| estimate.log_error),
            column(py, &found, |estimate| estimate.null_size),
            column(py, &found, |estimate| estimate.same_sign as i64),
            column(py, &found, |estimate| estimate.is_bound),
        ))
    }
}
