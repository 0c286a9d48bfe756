//! Least squares on some of the entries, by Gram-Schmidt. `scores::basis` is the same for a tile.

/// Columns that are orthonormal on the `used` entries, and have a value at every entry.
pub struct Span<'a> {
    used: &'a [u32],
    units: Vec<Vec<f64>>,
}

impl<'a> Span<'a> {
    pub fn new(used: &'a [u32]) -> Self {
        Self { used, units: Vec::new() }
    }

    pub fn rank(&self) -> usize {
        self.units.len()
    }

    pub fn product(&self, a: &[f64], b: &[f64]) -> f64 {
        self.used.iter().map(|&entry| a[entry as usize] * b[entry as usize]).sum()
    }

    /// Adds a column, unless the earlier ones leave it a sum of squares of `negligible` or less.
    pub fn add(&mut self, mut column: Vec<f64>, negligible: f64) {
        let squares = self.remove_from(&mut column);
        if squares > negligible {
            column.iter_mut().for_each(|value| *value /= squares.sqrt());
            self.units.push(column);
        }
    }

    /// Leaves the residuals in `values`, and returns the sum of squares of those that are used.
    pub fn remove_from(&self, values: &mut [f64]) -> f64 {
        for unit in &self.units {
            let along = self.product(unit, values);
            values.iter_mut().zip(unit).for_each(|(value, unit)| *value -= along * unit);
        }
        self.product(values, values)
    }
}
