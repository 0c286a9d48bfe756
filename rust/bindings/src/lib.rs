//! `setwise._core`: arrays and scalars in, arrays and records out. Its types are in `_core.pyi`.

mod biomarkers;
mod engine;
mod fisher;
mod ids;
mod literature;
mod model;
mod overlaps;
mod ranking;
mod record;
mod runner;
mod samples;
mod sets;
mod statistic;
mod tally;

use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

type Vector<'py, T> = Bound<'py, PyArray1<T>>;

/// The choice called `name`.
fn named<T: Copy>(name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    let found = choices.iter().find(|(known, _)| *known == name).map(|&(_, choice)| choice);
    found.ok_or_else(|| PyValueError::new_err(format!("unknown choice {name:?}")))
}

/// One field of each record, as an array.
fn column<'py, R, T: numpy::Element>(
    py: Python<'py>,
    records: &[R],
    field: impl Fn(&R) -> T,
) -> Vector<'py, T> {
    PyArray1::from_iter(py, records.iter().map(field))
}

#[pymodule]
mod _core {
    use setwise_core::{engine, tally};

    #[pymodule_export]
    use crate::{
        biomarkers::{Genes, Pursuit, Selection, Sweeps, Trial, Validation},
        engine::{Draws, Engine, Labellings, Source},
        fisher::{Overlaps, log_fisher_tails, rank_overlaps},
        ids::{Survey, survey},
        literature::{
            Corpus, Judgements, Links, SharedTerms, Tails, TermWeights, best_terms, central_genes,
            gram_times,
        },
        model::{Fit, Squares, fit_model, summed_squares},
        overlaps::{Pairs, clusters, similar_pairs},
        ranking::{Enrichments, Estimates, RandomSets, Ranking, Sums, descending, sum_tails},
        runner::{Runner, instruction_sets},
        samples::{add_to_groups, gsva, rank_sums, slopes},
        sets::Sets,
        statistic::Statistic,
        tally::Tally,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MOST_GENES: usize = engine::MOST_GENES;
    #[pymodule_export]
    const MOST_DRAWS: u64 = tally::MOST_DRAWS;
}
