use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyList;
use setwise_core::biomarkers::blocks::Shuffles;
use setwise_core::biomarkers::pursuit::{self, Profiles, Solver};
use setwise_core::biomarkers::validation::{self, Correct, Ranker};
use setwise_core::biomarkers::{self, srvs};

use crate::record::{Stored, record, store};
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

record! {
    /// Each gene's mean weight and times chosen, and how far each sweep moved the mean.
    Selection {
        weights: Stored<f64>,
        chosen: Stored<u32>,
        trace: Stored<f64>,
        converged: bool,
    }
}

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

    fn select(
        &self,
        py: Python<'_>,
        runner: &Runner,
        response: Vec<f64>,
        sweeps: &Sweeps,
    ) -> PyResult<Selection> {
        let found = runner.run(py, |context| {
            let batch = 8 * rayon::current_num_threads();
            srvs::Problem::new(context, &self.0, &response).select(context, &sweeps.0, batch)
        })?;
        Ok(Selection {
            weights: store(py, found.weights()),
            chosen: store(py, found.chosen),
            trace: store(py, found.trace),
            converged: found.converged,
        })
    }
}

#[pyclass(frozen, module = "setwise._core")]
pub struct Validation {
    genes: Py<Genes>,
    labels: Vec<bool>,
    settings: validation::Settings,
}

record! {
    /// The samples rightly classed with the top 1, 2, … genes, and with a number chosen in each fold.
    /// Then each sample's held-out score, and the genes that the folds chose, end to end.
    Trial {
        curve: Py<PyList>,
        nested: Correct,
        scores: Stored<f64>,
        chosen: Stored<u32>,
    }
}

impl Validation {
    fn get(&self) -> validation::Validation<'_> {
        validation::Validation { genes: &self.genes.get().0, settings: &self.settings }
    }
}

#[pymethods]
impl Validation {
    /// Genes are ranked in a fixed `order`, or else by SRVS if there are `sweeps`, or else by t.
    #[new]
    #[pyo3(signature = (genes, labels, *, sweeps, screen, order, most_genes, folds, seed, blocks, covariates, whole_panel))]
    #[expect(clippy::too_many_arguments, reason = "Python passes them by name")]
    fn new(
        genes: Py<Genes>,
        labels: Vec<bool>,
        sweeps: Option<&Sweeps>,
        screen: usize,
        order: Option<Vec<u32>>,
        most_genes: usize,
        folds: usize,
        seed: u64,
        blocks: Vec<u32>,
        covariates: Vec<Vec<f64>>,
        whole_panel: bool,
    ) -> Self {
        let ranker = match (order, sweeps) {
            (Some(order), _) => Ranker::Fixed(order),
            (None, Some(sweeps)) => Ranker::Srvs { settings: sweeps.0, screen },
            (None, None) => Ranker::T,
        };
        let settings = validation::Settings {
            ranker,
            most_genes,
            folds,
            seed,
            blocks,
            covariates,
            whole_panel,
        };
        Self { genes, labels, settings }
    }

    fn rank(&self, py: Python<'_>, runner: &Runner) -> PyResult<Vec<u32>> {
        runner.run(py, |context| self.get().final_ranking(context, &self.labels))
    }

    fn trial(&self, py: Python<'_>, runner: &Runner, repeat: u32) -> PyResult<Trial> {
        let trial = runner.run(py, |context| self.get().trial(context, &self.labels, repeat))?;
        Ok(Trial {
            curve: PyList::new(py, trial.curve)?.unbind(),
            nested: trial.nested,
            scores: store(py, trial.scores),
            chosen: store(py, trial.panels.concat()),
        })
    }

    fn every_gene(&self, py: Python<'_>, runner: &Runner, repeat: u32) -> PyResult<Correct> {
        runner.run(py, |context| self.get().every_gene(context, &self.labels, repeat))
    }

    /// With whether so many permutations cover every labelling.
    fn least_p_value(&self, permutations: u64) -> (f64, bool) {
        let shuffles =
            Shuffles::new(&self.settings.blocks, &self.labels, permutations, self.settings.seed);
        (shuffles.least_p_value(), shuffles.are_enumerated())
    }

    fn shuffled(
        &self,
        py: Python<'_>,
        runner: &Runner,
        first: u64,
        permutations: u64,
        observed: f64,
        enough_hits: u64,
    ) -> PyResult<Vec<f64>> {
        runner.run(py, |context| {
            self.get().shuffled(context, &self.labels, (first, permutations), observed, enough_hits)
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
