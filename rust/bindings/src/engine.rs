use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use setwise_core::engine::{self, Keep};
use setwise_core::scores::{
    self, Linear, LinearMetric, Profiles, Resampling, TwoClass, TwoClassMetric,
};
use setwise_core::tally::{BySign, Scales};

use crate::record::{Stored, record, store};
use crate::runner::Runner;
use crate::statistic::Statistic;
use crate::tally::Tally;
use crate::{Vector, named};

#[pyclass(frozen, module = "setwise._core")]
pub struct Labellings(scores::Labellings);

#[pymethods]
impl Labellings {
    #[new]
    fn new(blocks: Vec<u32>, kinds: Vec<u32>, permutations: u64, seed: u64) -> Self {
        Self(scores::Labellings::new(&blocks, &kinds, permutations, seed))
    }

    #[getter]
    fn enumerated(&self) -> Option<u64> {
        self.0.enumerated()
    }
}

/// A matrix, and the rows and columns of it that take part.
type Picked<'py> =
    (PyReadonlyArray2<'py, f64>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, u32>);

fn profiles<'a>((matrix, rows, columns): &'a Picked) -> PyResult<Profiles<'a>> {
    Ok(Profiles {
        matrix: matrix.as_array(),
        genes: rows.as_slice()?,
        samples: columns.as_slice()?,
    })
}

#[pyclass(frozen, module = "setwise._core")]
pub struct Source(Arc<dyn scores::Source>);

#[pymethods]
impl Source {
    #[staticmethod]
    fn two_class(
        runner: &Runner,
        picked: Picked,
        in_first: Vec<bool>,
        labellings: &Labellings,
        metric: &str,
        sd_floor: f64,
    ) -> PyResult<Self> {
        use TwoClassMetric::*;
        let metrics = [
            ("signal_to_noise", SignalToNoise),
            ("t", T),
            ("welch_t", WelchT),
            ("difference", Difference),
            ("ratio", Ratio),
            ("log2_ratio", Log2Ratio),
        ];
        let (py, metric) = (picked.0.py(), named(metric, &metrics)?);
        let (profiles, labellings) = (profiles(&picked)?, labellings.0.clone());
        let source = runner.run(py, |context| {
            TwoClass::new(context, profiles, &in_first, labellings, metric, sd_floor)
        })?;
        Ok(Self(Arc::new(source)))
    }

    #[staticmethod]
    fn linear(
        runner: &Runner,
        picked: Picked,
        design: PyReadonlyArray2<f64>,
        labellings: &Labellings,
        metric: &str,
        fudge: f64,
        rotate: bool,
    ) -> PyResult<Self> {
        use LinearMetric::*;
        let metrics = [
            ("t", T { fudge }),
            ("moderated_t", ModeratedT),
            ("pearson", Pearson),
            ("spearman", Spearman),
        ];
        let (py, metric) = (picked.0.py(), named(metric, &metrics)?);
        let resampling = if rotate { Resampling::Rotation } else { Resampling::Permutation };
        let (profiles, design) = (profiles(&picked)?, design.as_array());
        let source = runner.run(py, |context| {
            Linear::new(context, profiles, design, labellings.0.clone(), resampling, metric)
        })?;
        Ok(Self(Arc::new(source)))
    }

    #[staticmethod]
    fn shuffled_genes(scores: PyReadonlyArray1<f64>, seed: u64) -> Self {
        Self(Arc::new(scores::ShuffledGenes { scores: scores.as_array().to_vec(), seed }))
    }

    fn observed<'py>(&self, py: Python<'py>, runner: &Runner) -> PyResult<Vector<'py, f64>> {
        Ok(runner.run(py, |context| self.0.observed(context))?.into_pyarray(py))
    }
}

record! {
    /// The tally of a range of draws, and what was kept of each.
    Draws {
        tally: Py<Tally>,
        kept: Stored<f32>,
    }
}

#[pyclass(frozen, module = "setwise._core")]
pub struct Engine {
    engine: engine::Engine,
    #[pyo3(get)]
    observed: Stored<f32>,
}

/// A row for each item, with the factors of its two signs; and whether to sum the shares.
type GivenScales<'py> = (PyReadonlyArray2<'py, f64>, bool);

impl Engine {
    fn scales(&self, (rows, with_shares): GivenScales) -> PyResult<Scales> {
        let rows = rows.as_array();
        if rows.dim() != (self.engine.items(), 2) {
            return Err(PyValueError::new_err("each item needs a scale for each sign"));
        }
        let factors = rows.outer_iter().map(|row| BySign::new(row[0] as f32, row[1] as f32));
        Ok(Scales { factors: factors.collect(), with_shares })
    }
}

#[pymethods]
impl Engine {
    #[new]
    fn new(
        py: Python<'_>,
        runner: &Runner,
        source: &Source,
        statistic: &Statistic,
    ) -> PyResult<Self> {
        statistic.check_members(source.0.genes())?;
        let engine = runner.run(py, |context| {
            let build = |observed: &[f64]| statistic.build(observed, source.0.is_exact());
            engine::Engine::new(context, source.0.clone(), build)
        })?;
        Ok(Self { observed: store(py, engine.observed().to_vec()), engine })
    }

    fn run(
        &self,
        py: Python<'_>,
        runner: &Runner,
        start: u64,
        stop: u64,
        scales: Option<GivenScales>,
        keep: &str,
    ) -> PyResult<Draws> {
        let keeps =
            [("nothing", Keep::Nothing), ("largest", Keep::Largest), ("scores", Keep::Scores)];
        let keep = named(keep, &keeps)?;
        let scales = scales.map(|rows| self.scales(rows)).transpose()?;
        let draws =
            runner.run(py, |context| self.engine.run(context, start..stop, scales, keep))?;
        Ok(Draws { tally: Py::new(py, Tally::of(py, draws.tally))?, kept: store(py, draws.kept) })
    }

    fn recount(
        &self,
        runner: &Runner,
        kept: PyReadonlyArray1<f32>,
        scales: GivenScales,
    ) -> PyResult<Tally> {
        let (py, kept, scales) = (kept.py(), kept.as_slice()?, self.scales(scales)?);
        let tally = runner.run(py, |context| self.engine.recount(context, kept, scales))?;
        Ok(Tally::of(py, tally))
    }
}
