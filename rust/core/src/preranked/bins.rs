//! A ranking cut into a few dozen bins, within which places and weights are nearly alike.

use crate::running_sum::Ranking;

#[derive(Clone, Copy)]
pub struct Bin {
    pub start: usize,
    pub len: usize,
    /// The mean of its genes'.
    pub weight: f64,
}

pub struct Bins {
    edges: Vec<usize>,
    /// Weights summed outwards from the lightest gene, so that heavy ones swamp no difference.
    cumulative: Vec<f64>,
}

impl Bins {
    pub fn new(ranking: &Ranking) -> Self {
        const EVEN_BINS: usize = 12;
        let (weights, genes) = (ranking.weights(), ranking.len());
        let valley = (0..genes).min_by(|&a, &b| weights[a].total_cmp(&weights[b])).unwrap_or(0);
        let mut cumulative = vec![0.0; genes + 1];
        (valley..genes).for_each(|i| cumulative[i + 1] = cumulative[i] + weights[i]);
        (0..valley).rev().for_each(|i| cumulative[i] = cumulative[i + 1] - weights[i]);

        let mut edges: Vec<usize> = (0..=EVEN_BINS).map(|i| i * genes / EVEN_BINS).collect();
        // A few genes at the top can make a score, so bins start small there and grow.
        let mut depth = 1;
        while depth < genes / EVEN_BINS {
            edges.push(depth);
            depth = (depth * 8).div_ceil(5);
        }
        edges.extend(drops(weights[..=valley].iter(), genes));
        edges.extend(drops(weights[valley..].iter().rev(), genes).into_iter().map(|i| genes - i));
        edges.sort_unstable();
        edges.dedup();
        Self { edges, cumulative }
    }

    /// The bins, cut further at `cuts`.
    pub fn cut_at(&self, cuts: impl IntoIterator<Item = usize>) -> Vec<Bin> {
        let mut edges: Vec<usize> = self.edges.iter().copied().chain(cuts).collect();
        // Nearly all are in order already, which this sort makes use of.
        edges.sort();
        edges.dedup();
        let bin = |edges: &[usize]| {
            let (start, len) = (edges[0], edges[1] - edges[0]);
            let total = self.cumulative[edges[1]] - self.cumulative[start];
            Bin { start, len, weight: total / len as f64 }
        };
        edges.windows(2).map(bin).collect()
    }
}

/// Where falling weights have dropped by some factor, the smallest that gives few places.
fn drops<'a>(weights: impl Iterator<Item = &'a f64> + Clone, genes: usize) -> Vec<usize> {
    const MOST: usize = 16;
    let len = weights.clone().count();
    let mut factor = 1.8;
    loop {
        let mut level = f64::INFINITY;
        let mut places = Vec::new();
        for (place, &weight) in weights.clone().enumerate() {
            // The last few before the valley fall fast, but are too few to matter.
            if weight * factor < level && (len - place > genes / 200 || weight * 8.0 < level) {
                places.push(place);
                level = weight;
            }
        }
        if places.len() <= MOST {
            return places;
        }
        factor *= factor;
    }
}
