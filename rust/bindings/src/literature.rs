use numpy::{IntoPyArray, PyArray2, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyList;
use setwise_core::literature::cohesion::{self, Unit};
use setwise_core::literature::{self, corpus, gram, shared, splitting, windows};

use crate::record::{Stored, record, store};
use crate::runner::Runner;
use crate::sets::Sets;
use crate::{Vector, column, named};

#[pyclass(module = "setwise._core")]
pub struct Corpus(corpus::Corpus);

record! {
    /// A sparse matrix, compressed by row, with a row for each gene and a column for each term.
    TermWeights {
        offsets: Stored<i64>,
        columns: Stored<u32>,
        values: Stored<f32>,
        terms: Py<PyList>,
    }
}

#[pymethods]
impl Corpus {
    #[new]
    fn new(stop_words: Vec<PyBackedStr>) -> Self {
        Self(corpus::Corpus::new(stop_words.iter().map(|word| &**word)))
    }

    fn add(&mut self, text: &str) -> usize {
        self.0.add(text)
    }

    fn weigh(&mut self, py: Python<'_>, runner: &Runner, papers: &Sets) -> PyResult<TermWeights> {
        let corpus = std::mem::replace(&mut self.0, corpus::Corpus::new([]));
        let weights = runner.run(py, |context| corpus.weigh(context, &papers.0))?;
        Ok(TermWeights {
            offsets: column(py, &weights.offsets, |&offset| offset as i64).unbind(),
            columns: store(py, weights.columns),
            values: store(py, weights.values),
            terms: PyList::new(py, weights.terms)?.unbind(),
        })
    }
}

#[pyfunction]
pub fn gram_times<'py>(
    runner: &Runner,
    offsets: PyReadonlyArray1<'py, i64>,
    rows: PyReadonlyArray1<i32>,
    values: PyReadonlyArray1<f32>,
    x: PyReadonlyArray2<f32>,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let (py, x) = (offsets.py(), x.as_array());
    let (offsets, rows, values) = (offsets.as_slice()?, rows.as_slice()?, values.as_slice()?);
    let columns = gram::Columns { offsets, rows, values };
    Ok(runner.run(py, |context| columns.gram_times(context, x))?.into_pyarray(py))
}

record! {
    /// Each set's terms, and for all of those end to end, their `shared::SharedTerm`.
    SharedTerms {
        terms: Py<Sets>,
        holders: Stored<i64>,
        scores: Stored<f64>,
    }
}

/// The spans end to end, the columns and the weights of a `shared::Vocabulary`.
type Entries<'py> =
    (PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, f32>);

#[pyfunction]
pub fn best_terms(
    py: Python,
    runner: &Runner,
    terms: usize,
    entries: Entries,
    sets: &Sets,
    count: usize,
) -> PyResult<SharedTerms> {
    let (spans, columns) = (entries.0.as_slice()?.as_chunks().0, entries.1.as_slice()?);
    let vocabulary = shared::Vocabulary { terms, spans, columns, weights: entries.2.as_slice()? };
    let best = runner.run(py, |context| vocabulary.best_terms(context, &sets.0, count))?;
    let (by_set, all) =
        (best.iter().map(|own| own.iter().map(|shared| shared.term)), best.concat());
    Ok(SharedTerms {
        terms: Py::new(py, Sets(by_set.collect()))?,
        holders: column(py, &all, |shared| shared.holders.into()).unbind(),
        scores: column(py, &all, |shared| shared.score).unbind(),
    })
}

#[pyfunction]
pub fn central_genes(
    runner: &Runner,
    vectors: PyReadonlyArray2<f32>,
    sets: &Sets,
    count: usize,
) -> PyResult<Sets> {
    let (py, vectors) = (vectors.py(), vectors.as_array());
    runner.run(py, |context| shared::central_genes(context, vectors, &sets.0, count).map(Sets))
}

#[pyclass(frozen, module = "setwise._core")]
pub struct Links(literature::Links);

/// The probes' profiles and genes, the windows, and whether correlations count by their size.
#[derive(FromPyObject)]
struct ProbeArray<'py>(PyReadonlyArray2<'py, f32>, PyReadonlyArray1<'py, u32>, Vec<u32>, bool);

impl ProbeArray<'_> {
    fn with<'a>(&'a self, links: &'a literature::Links) -> PyResult<windows::Array<'a>> {
        let Self(profiles, probe_genes, windows, absolute) = self;
        let probe_genes = probe_genes.as_slice()?;
        Ok(windows::Array {
            profiles: profiles.as_slice()?,
            samples: profiles.shape()[1],
            probe_genes,
            genes: probe_genes.iter().max().map_or(0, |&last| last as usize + 1),
            links,
            windows,
            absolute: *absolute,
        })
    }
}

record! {
    /// A probe after another: the genes of its largest window, and a figure for each window.
    Judgements {
        neighbours: Stored<u32>,
        size: Stored<i64>,
        linked: Stored<i64>,
        hits: Stored<i64>,
        draws: Stored<i64>,
    }
}

record! {
    /// Each probe's `splitting::Tail`.
    Tails {
        p: Stored<f64>,
        hits: Stored<f64>,
    }
}

#[pymethods]
impl Links {
    #[new]
    fn new(
        runner: &Runner,
        bits: PyReadonlyArray2<u64>,
        genes: PyReadonlyArray1<u32>,
    ) -> PyResult<Self> {
        let (py, rows, genes) = (bits.py(), bits.shape()[0], genes.as_slice()?);
        let bits = bits.as_slice()?;
        if bits.len() != rows * rows.div_ceil(64) {
            return Err(PyValueError::new_err("the bits do not make a square"));
        }
        runner.run(py, |_| Ok(Self(literature::Links::among(bits, rows, genes))))
    }

    fn neighbours<'py>(
        &self,
        runner: &Runner,
        array: ProbeArray<'py>,
        probes: Vec<u32>,
    ) -> PyResult<Vector<'py, u32>> {
        let (py, array) = (array.0.py(), array.with(&self.0)?);
        Ok(runner.run(py, |context| array.neighbours(context, &probes))?.into_pyarray(py))
    }

    fn tails(
        &self,
        runner: &Runner,
        array: ProbeArray,
        probes: Vec<u32>,
        shares: Vec<f64>,
        lowest_p: f64,
        seed: u64,
    ) -> PyResult<Tails> {
        let (py, array) = (array.0.py(), array.with(&self.0)?);
        let found = runner.run(py, |context| {
            splitting::tails(context, &array, &probes, &shares, lowest_p, seed)
        })?;
        Ok(Tails {
            p: column(py, &found, |tail| tail.p).unbind(),
            hits: column(py, &found, |tail| tail.hits).unbind(),
        })
    }

    fn linked_pairs<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        sets: &Sets,
    ) -> PyResult<Vector<'py, u64>> {
        Ok(runner
            .run(py, |context| cohesion::linked_pairs(context, &self.0, &sets.0))?
            .into_pyarray(py))
    }

    fn sampled_means<'py>(
        &self,
        runner: &Runner,
        sets: &Sets,
        sizes: PyReadonlyArray1<'py, u32>,
        unit: &str,
        samples: u64,
        seed: u64,
    ) -> PyResult<Vector<'py, f64>> {
        let unit = named(unit, &[("genes", Unit::Genes), ("pairs", Unit::Pairs)])?;
        let (py, sets) = (sizes.py(), (&sets.0, sizes.as_slice()?));
        let means = runner.run(py, |context| {
            cohesion::sampled_means(context, &self.0, sets, unit, samples, seed)
        });
        Ok(means?.into_pyarray(py))
    }

    fn random_sets_as_linked<'py>(
        &self,
        runner: &Runner,
        sets: &Sets,
        linked: PyReadonlyArray1<'py, u64>,
        strata: PyReadonlyArray1<u32>,
        draws: u64,
        seed: u64,
    ) -> PyResult<Vector<'py, u64>> {
        let (py, sets, strata) = (linked.py(), (&sets.0, linked.as_slice()?), strata.as_slice()?);
        let hits = runner.run(py, |context| {
            cohesion::random_sets_as_linked(context, &self.0, sets, strata, draws, seed)
        });
        Ok(hits?.into_pyarray(py))
    }

    fn judge_probes(
        &self,
        runner: &Runner,
        array: ProbeArray,
        targets: Vec<(u32, u64)>,
        shuffles: u32,
        seed: u64,
    ) -> PyResult<Judgements> {
        let (py, array) = (array.0.py(), array.with(&self.0)?);
        let judged = runner.run(py, |context| array.judge(context, &targets, shuffles, seed))?;
        let neighbours = judged.iter().flat_map(|probe| &probe.neighbours).copied().collect();
        let cohesion: Vec<_> = judged.iter().flat_map(|probe| &probe.cohesion).collect();
        let hits: Vec<_> = judged.iter().flat_map(|probe| &probe.hits).collect();
        let draws: Vec<_> = judged.iter().flat_map(|probe| &probe.draws).collect();
        Ok(Judgements {
            neighbours: store(py, neighbours),
            size: column(py, &cohesion, |window| window.size.into()).unbind(),
            linked: column(py, &cohesion, |window| window.linked as i64).unbind(),
            hits: column(py, &hits, |&&count| count.into()).unbind(),
            draws: column(py, &draws, |&&count| count.into()).unbind(),
        })
    }
}
