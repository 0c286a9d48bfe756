use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use setwise_core::biomarkers::pursuit::{self, Profiles, Solver};
use setwise_core::biomarkers::validation::{self, Correct, Ranker};
use setwise_core::biomarkers::{self, srvs};

use crate::runner::Runner;
use crate::{Vector, named};

#[pyclass(frozen, module = "setwise._core")]
pub struct Pursuit(pursuit::Settings);

#[pymethods]
impl Pursuit {
    #[new]
    fn new(solver: &str, residual: f64, most_genes: usize) -> PyResult<Self> {
        let solvers = [("omp", Solver::MatchingPursuit), ("homotopy", Solver::Homotopy)];
        Ok(Self(pursuit::Settings { solver: named(solver, &solvers)?, residual, most_genes }))
    }

    fn solve<'py>(
        &self,
        runner: &Runner,
        genes: PyReadonlyArray2<'py, f64>,
        response: Vec<f64>,
    ) -> PyResult<Vector<'py, f64>> {
        let (py, genes) = (genes.py(), genes.as_array());
        let mut profiles = Profiles::new(response.len());
        genes.rows().into_iter().for_each(|gene| profiles.push(gene.iter().copied()));
        profiles.push(response.into_iter());
        let weights = runner
            .run(py, |context| Ok(pursuit::solve(context, &profiles, genes.nrows(), &self.0)));
        Ok(weights?.into_pyarray(py))
    }
}

#[pyclass(frozen, module = "setwise._core")]
pub struct Sweeps(srvs::Settings);

#[pymethods]
impl Sweeps {
    #[new]
    fn new(
        pursuit: &Pursuit,
        window: usize,
        tolerance: f64,
        most_sweeps: usize,
        seed: u64,
    ) -> Self {
        Self(srvs::Settings { pursuit: pursuit.0, window, tolerance, most_sweeps, seed })
    }
}

#[pyclass(frozen, module = "setwise._core")]
pub struct Genes(biomarkers::Genes);

type Selection<'py> = (Vector<'py, f64>, Vector<'py, u32>, Vector<'py, f64>, bool);

#[pymethods]
impl Genes {
    #[new]
    fn new(
        runner: &Runner,
        matrix: PyReadonlyArray2<f64>,
        rows: PyReadonlyArray1<u32>,
    ) -> PyResult<Self> {
        let (py, matrix, rows) = (matrix.py(), matrix.as_array(), rows.as_slice()?);
        runner.run(py, |context| biomarkers::Genes::new(context, matrix, rows)).map(Self)
    }

    fn select<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        response: Vec<f64>,
        sweeps: &Sweeps,
    ) -> PyResult<Selection<'py>> {
        let found = runner.run(py, |context| {
            let batch = 8 * rayon::current_num_threads();
            srvs::Problem::new(context, &self.0, &response).select(context, &sweeps.0, batch)
        })?;
        let weights = found.weights().into_pyarray(py);
        Ok((weights, found.chosen.into_pyarray(py), found.trace.into_pyarray(py), found.converged))
    }
}

#[pyclass(frozen, module = "setwise._core")]
pub struct Validation {
    genes: Py<Genes>,
    labels: Vec<bool>,
    settings: validation::Settings,
}

impl Validation {
    fn get(&self) -> validation::Validation<'_> {
        validation::Validation { genes: &self.genes.get().0, settings: &self.settings }
    }
}

#[pymethods]
impl Validation {
    #[new]
    fn new(
        genes: Py<Genes>,
        labels: Vec<bool>,
        srvs: Option<(PyRef<Sweeps>, usize)>,
        order: Option<Vec<u32>>,
        most_genes: usize,
        folds: usize,
        seed: u64,
    ) -> Self {
        let srvs = srvs.map(|(sweeps, screen)| Ranker::Srvs { settings: sweeps.0, screen });
        let ranker = order.map(Ranker::Fixed).or(srvs).unwrap_or(Ranker::T);
        Self { genes, labels, settings: validation::Settings { ranker, most_genes, folds, seed } }
    }

    fn rank(&self, py: Python<'_>, runner: &Runner) -> PyResult<Vec<u32>> {
        let everyone: Vec<u32> = (0..self.labels.len() as u32).collect();
        runner.run(py, |context| self.get().rank(context, &self.labels, &everyone))
    }

    fn trial(&self, py: Python<'_>, runner: &Runner) -> PyResult<(Vec<Correct>, Correct)> {
        let trial = runner.run(py, |context| self.get().trial(context, &self.labels))?;
        Ok((trial.curve, trial.nested))
    }

    fn permutation_test(
        &self,
        py: Python<'_>,
        runner: &Runner,
        observed: Correct,
        permutations: u64,
        enough_hits: u64,
    ) -> PyResult<(f64, u64)> {
        runner.run(py, |context| {
            self.get().permutation_test(context, &self.labels, observed, permutations, enough_hits)
        })
    }

    fn random_sets(
        &self,
        py: Python<'_>,
        runner: &Runner,
        size: usize,
        draws: usize,
    ) -> PyResult<Vec<Correct>> {
        runner.run(py, |context| self.get().random_sets(context, &self.labels, size, draws))
    }
}
