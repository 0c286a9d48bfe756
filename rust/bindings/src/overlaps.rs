use numpy::IntoPyArray;
use pyo3::prelude::*;
use setwise_core::overlaps;

use crate::record::{Stored, record};
use crate::runner::Runner;
use crate::sets::{Sets, check_below};
use crate::{Vector, column};

record! {
    /// Pairs of sets, and the genes that each shares.
    Pairs {
        first: Stored<u32>,
        second: Stored<u32>,
        shared: Stored<i64>,
    }
}

#[pyfunction]
pub fn similar_pairs(
    py: Python,
    runner: &Runner,
    sets: &Sets,
    genes: usize,
    min_jaccard: f64,
    most: usize,
) -> PyResult<Option<Pairs>> {
    check_below(sets.0.members(), genes)?;
    let pairs = runner
        .run(py, |context| overlaps::similar_pairs(context, &sets.0, genes, min_jaccard, most))?;
    Ok(pairs.map(|pairs| Pairs {
        first: column(py, &pairs, |pair| pair.first).unbind(),
        second: column(py, &pairs, |pair| pair.second).unbind(),
        shared: column(py, &pairs, |pair| pair.shared.into()).unbind(),
    }))
}

#[pyfunction]
pub fn clusters<'py>(
    py: Python<'py>,
    runner: &Runner,
    sets: &Sets,
    genes: usize,
    batches: &Sets,
    min_similarity: f32,
) -> PyResult<Vector<'py, u32>> {
    check_below(sets.0.members(), genes)?;
    check_below(batches.0.members(), sets.0.len())?;
    let firsts = runner
        .run(py, |context| overlaps::clusters(context, &sets.0, genes, &batches.0, min_similarity));
    Ok(firsts?.into_pyarray(py))
}
