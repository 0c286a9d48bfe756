use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use setwise_core::preranked::{self, Settings};
use setwise_core::running_sum::{self, Reading};
use setwise_core::saddlepoint;

use crate::record::{Stored, record};
use crate::runner::Runner;
use crate::sets::{Sets, check_below};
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

#[pyclass(frozen, module = "setwise._core")]
pub struct RandomSets(preranked::RandomSets);

#[pymethods]
impl RandomSets {
    #[new]
    fn new(genes: usize, size: usize, count: u64, seed: u64) -> PyResult<Self> {
        if !(1..=genes).contains(&size) {
            return Err(PyValueError::new_err("size out of range"));
        }
        Ok(Self(preranked::RandomSets::new(genes, size, count, seed)))
    }

    fn __getnewargs__(&self) -> (usize, usize, u64, u64) {
        (self.0.genes, self.0.size, self.0.count, self.0.seed)
    }
}

record! {
    /// Each set's score, the genes walked to reach it, and the places of its leading edge.
    Enrichments {
        score: Stored<f64>,
        walked: Stored<i64>,
        leading_edges: Py<Sets>,
    }
}

record! {
    /// Each set's `preranked::Estimate`.
    Estimates {
        log_p: Stored<f64>,
        log_error: Stored<f64>,
        null_size: Stored<f64>,
        same_sign: Stored<i64>,
        is_bound: Stored<bool>,
    }
}

#[pymethods]
impl Ranking {
    #[new]
    fn new(scores: PyReadonlyArray1<f64>, power: f64, join_ties: bool) -> PyResult<Self> {
        Ok(Self(running_sum::Ranking::new(scores.as_slice()?, power, join_ties)))
    }

    fn profile<'py>(&self, places: PyReadonlyArray1<'py, u32>) -> PyResult<Vector<'py, f64>> {
        let (py, places) = (places.py(), places.as_slice()?);
        if places.iter().any(|&place| place as usize >= self.0.len()) {
            return Err(PyValueError::new_err("place out of range"));
        }
        Ok(self.0.profile(places).into_flattened().into_pyarray(py))
    }

    fn enrichment(
        &self,
        py: Python<'_>,
        runner: &Runner,
        sets: &Sets,
        reading: &str,
    ) -> PyResult<Enrichments> {
        let reading = reading_named(reading)?;
        let found: Vec<_> = runner.run(py, |context| {
            context.map(sets.0.len(), |set| Ok(self.0.enrichment(sets.0.get(set), reading)))
        })?;
        let edges = sets.0.iter().zip(&found).map(|(places, found)| found.leading_edge(places));
        Ok(Enrichments {
            score: column(py, &found, |found| found.score).unbind(),
            walked: column(py, &found, |found| found.walked as i64).unbind(),
            leading_edges: Py::new(py, Sets(edges.collect()))?,
        })
    }

    fn test(
        &self,
        runner: &Bound<'_, Runner>,
        sets: &Sets,
        reading: &str,
        random: &RandomSets,
        flip: bool,
    ) -> PyResult<Estimates> {
        let (py, runner) = (runner.py(), runner.get());
        if random.0.genes != self.0.len() || random.0.size < sets.0.largest() {
            return Err(PyValueError::new_err("the random sets do not fit"));
        }
        let settings = Settings { reading: reading_named(reading)?, random: &random.0, flip };
        let found =
            runner.run(py, |context| preranked::test(context, &self.0, &sets.0, &settings))?;
        Ok(Estimates {
            log_p: column(py, &found, |estimate| estimate.log_p).unbind(),
            log_error: column(py, &found, |estimate| estimate.log_error).unbind(),
            null_size: column(py, &found, |estimate| estimate.null_size).unbind(),
            same_sign: column(py, &found, |estimate| estimate.same_sign as i64).unbind(),
            is_bound: column(py, &found, |estimate| estimate.is_bound).unbind(),
        })
    }
}

record! {
    /// Each set's `saddlepoint::Sum`.
    Sums {
        z: Stored<f64>,
        noise_share: Stored<f64>,
    }
}

#[pyfunction]
pub fn sum_tails(
    runner: &Runner,
    scores: [PyReadonlyArray1<f64>; 2],
    bands: PyReadonlyArray1<u8>,
    noise: Vec<f64>,
    sets: &Sets,
    weights: Option<PyReadonlyArray1<f64>>,
    falls: PyReadonlyArray1<bool>,
) -> PyResult<Sums> {
    let (py, bands, falls) = (bands.py(), bands.as_slice()?, falls.as_slice()?);
    check_below(sets.0.members(), bands.len())?;
    let scores = [scores[0].as_slice()?, scores[1].as_slice()?];
    let genes = saddlepoint::Genes { scores, bands, noise: &noise };
    let weights = weights.as_ref().map(|weights| weights.as_slice()).transpose()?;
    let found =
        runner.run(py, |context| saddlepoint::sums(context, &genes, &sets.0, weights, falls))?;
    Ok(Sums {
        z: column(py, &found, |sum| sum.z).unbind(),
        noise_share: column(py, &found, |sum| sum.noise_share).unbind(),
    })
}
