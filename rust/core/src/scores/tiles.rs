//! The expression matrix, cut into tiles of a few genes. A gene takes a vector lane, and a tile
//! stays in the first-level cache while a block of permutations passes over it.

use fearless_simd::{f64x8, prelude::*};
use ndarray::ArrayView2;

use crate::{Context, Outcome};

pub const WIDTH: usize = 16;
pub const HALVES: [usize; 2] = [0, 1];

/// A sum of squares below this share of the gene's total is rounding error.
pub const NEGLIGIBLE: f64 = 1e-13;

/// Where groups differ but have no spread at all, this share of the gene's overall standard
/// deviation stands in for the spread. The score is then high, yet does not drown the rest of a
/// set.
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

    /// Combines two rows lane by lane.
    #[inline(always)]
    pub fn with(mut self, other: &Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        self.lanes_mut().iter_mut().zip(other.lanes()).for_each(|(a, &b)| *a = combine(*a, b));
        self
    }

    /// Reads it for nothing, so that it is in the cache when it is needed.
    #[inline(always)]
    pub fn warm(&self) {
        std::hint::black_box(self.0[0][0].to_bits() ^ self.0[1][0].to_bits());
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
        let (mut origin, mut profile) = (Row::default(), vec![0.0; samples]);
        for (lane, &gene) in genes.iter().enumerate() {
            let row = profiles.matrix.row(gene as usize);
            profile.iter_mut().zip(profiles.samples).for_each(|(to, &s)| *to = row[s as usize]);
            rewrite(&mut profile);
            // Measuring from one of the values makes a constant gene exactly 0.
            let first = profile.iter().copied().find(|value| !value.is_nan()).unwrap_or(0.0);
            origin.lanes_mut()[lane] = first;
            values.iter_mut().zip(&profile).for_each(|(row, v)| row.lanes_mut()[lane] = v - first);
        }
        let known = |value: f64| if value.is_nan() { 0.0 } else { value };
        let is_known = |value: f64| f64::from(!value.is_nan());
        let (mut sum, mut count) = (Row::default(), Row::default());
        for row in &values {
            sum = sum.with(row, |sum, value| sum + known(value));
            count = count.with(row, |count, value| count + is_known(value));
        }
        let is_complete = count.lanes().iter().all(|&count| count == samples as f64);
        let mask = |row: &Row| row.with(row, |value, _| is_known(value));
        let present = (!is_complete).then(|| values.iter().map(mask).collect());
        let shift = sum.with(&count, |sum, count| sum / count.max(1.0));
        values.iter_mut().for_each(|row| *row = row.with(&shift, |v, shift| known(v - shift)));
        let mean = origin.with(&shift, |origin, shift| origin + shift);
        Self { squares: sum_of_squares(&values), values, present, mean, count }
    }
}

/// The values of the tile after that at `index`, in about so many `parts`.
pub fn upcoming(tiles: &[Tile], index: usize, parts: usize) -> impl Iterator<Item = &[Row]> {
    let values = tiles.get(index + 1).map_or(&[][..], |tile| &tile.values);
    values.chunks(values.len().div_ceil(parts).max(1))
}

pub fn sum_of_squares(rows: &[Row]) -> Row {
    rows.iter().fold(Row::default(), |total, row| total.with(row, |sum, value| sum + value * value))
}

pub fn cut(
    context: &Context,
    profiles: Profiles,
    rewrite: impl Fn(&mut [f64]) + Sync,
) -> Outcome<Vec<Tile>> {
    let chunks: Vec<&[u32]> = profiles.genes.chunks(WIDTH).collect();
    context.map(chunks.len(), |tile| Ok(Tile::new(&profiles, chunks[tile], &rewrite)))
}
