//! The expression matrix, cut into tiles of a few genes. A gene takes a vector lane, and a tile
//! stays in the first-level cache while a block of permutations passes over it.

use fearless_simd::{f64x8, prelude::*};
use ndarray::ArrayView2;

use crate::{Context, Outcome};

pub const WIDTH: usize = 16;
pub const HALVES: [usize; 2] = [0, 1];

/// A sum of squares below this share of the gene's total is rounding error.
pub const NEGLIGIBLE: f64 = 1e-13;

/// Where groups differ but have no spread at all, this share of the gene's overall deviation
/// stands in for the spread. The score is then high, yet does not drown the rest of a set.
pub const STAND_IN_SPREAD: f64 = 0.01;

/// One number for each gene of a tile.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Row(pub [[f64; 8]; 2]);

impl Row {
    pub fn splat(value: f64) -> Self {
        Self([[value; 8]; 2])
    }

    pub fn lanes(&self) -> &[f64] {
        self.0.as_flattened()
    }

    pub fn lanes_mut(&mut self) -> &mut [f64] {
        self.0.as_flattened_mut()
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, half: usize) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.0[half])
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, half: usize, values: f64x8<S>) {
        values.store_array(&mut self.0[half]);
    }

    /// Copies out as many lanes as `target` has room for.
    #[inline(always)]
    pub fn write_to(&self, target: &mut [f64]) {
        match target.first_chunk_mut::<WIDTH>() {
            Some(whole) => whole.copy_from_slice(self.lanes()),
            None => target.copy_from_slice(&self.lanes()[..target.len()]),
        }
    }
}

/// The rows and columns of a matrix that take part, in their order. Picking them copies nothing.
#[derive(Clone, Copy)]
pub struct Profiles<'a> {
    pub matrix: ArrayView2<'a, f64>,
    pub genes: &'a [u32],
    pub samples: &'a [u32],
}

pub struct Tile {
    /// For each sample, the values less their gene's mean. Missing values are 0.
    pub values: Vec<Row>,
    /// For each sample, 1 where there is a value. `None` if the tile misses none.
    pub present: Option<Vec<Row>>,
    pub mean: Row,
    pub count: Row,
    /// The sum of the squared `values`.
    pub squares: Row,
}

impl Tile {
    /// `rewrite` may change each gene's values, missing ones being NaN, before they are centred.
    fn new(profiles: &Profiles, genes: &[u32], rewrite: impl Fn(&mut [f64])) -> Self {
        let samples = profiles.samples.len();
        let mut values = vec![Row::default(); samples];
        let mut present = None;
        let (mut mean, mut count) = (Row::default(), Row::splat(samples as f64));
        for (lane, &gene) in genes.iter().enumerate() {
            let row = profiles.matrix.row(gene as usize);
            let mut profile = Vec::from_iter(profiles.samples.iter().map(|&s| row[s as usize]));
            rewrite(&mut profile);
            let seen = || profile.iter().filter(|value| !value.is_nan());
            // Measuring from one of the values makes a constant gene exactly 0.
            let origin = seen().next().copied().unwrap_or(0.0);
            let known = seen().count() as f64;
            let shift = seen().map(|value| value - origin).sum::<f64>() / known.max(1.0);
            (mean.lanes_mut()[lane], count.lanes_mut()[lane]) = (origin + shift, known);
            for (sample, value) in profile.iter().enumerate() {
                if value.is_nan() {
                    let mask = present.get_or_insert_with(|| vec![Row::splat(1.0); samples]);
                    mask[sample].lanes_mut()[lane] = 0.0;
                } else {
                    values[sample].lanes_mut()[lane] = value - origin - shift;
                }
            }
        }
        Self { squares: sum_of_squares(&values), values, present, mean, count }
    }
}

pub fn sum_of_squares(rows: &[Row]) -> Row {
    let mut total = Row::default();
    for row in rows {
        total
            .lanes_mut()
            .iter_mut()
            .zip(row.lanes())
            .for_each(|(sum, value)| *sum += value * value);
    }
    total
}

pub fn cut(
    context: &Context,
    profiles: Profiles,
    rewrite: impl Fn(&mut [f64]) + Sync,
) -> Outcome<Vec<Tile>> {
    let chunks: Vec<&[u32]> = profiles.genes.chunks(WIDTH).collect();
    context.map(chunks.len(), |tile| Ok(Tile::new(&profiles, chunks[tile], &rewrite)))
}
