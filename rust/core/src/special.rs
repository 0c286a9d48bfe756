//! Special functions.

/// The argument above which the asymptotic series below are good to about 1e-14.
const SERIES_FROM: f64 = 16.0;

pub fn digamma(x: f64) -> f64 {
    if x < SERIES_FROM {
        return digamma(x + 1.0) - 1.0 / x;
    }
    let r = 1.0 / (x * x);
    libm::log(x) - 0.5 / x - r * (1.0 / 12.0 - r * (1.0 / 120.0 - r * (1.0 / 252.0 - r / 240.0)))
}

pub fn trigamma(x: f64) -> f64 {
    if x < SERIES_FROM {
        return trigamma(x + 1.0) + 1.0 / (x * x);
    }
    let r = 1.0 / (x * x);
    (1.0 + 0.5 / x + r * (1.0 / 6.0 - r * (1.0 / 30.0 - r * (1.0 / 42.0 - r / 30.0)))) / x
}

/// The `x` whose trigamma is `y`, by bisection between two bounds on the function.
pub fn inverse_trigamma(y: f64) -> f64 {
    let (mut low, mut high) = (1.0 / y, 1.0 / y + 1.0);
    for _ in 0..48 {
        let middle = 0.5 * (low + high);
        if trigamma(middle) > y { low = middle } else { high = middle }
    }
    low
}

/// A table of ln n!, for binomial coefficients.
pub struct LogFactorials(Vec<f64>);

impl LogFactorials {
    pub fn up_to(largest: usize) -> Self {
        Self((0..=largest).map(|n| libm::lgamma(n as f64 + 1.0)).collect())
    }

    pub fn choose(&self, n: usize, k: usize) -> f64 {
        self.0[n] - self.0[k] - self.0[n - k]
    }
}

/// ln of the sum of the exponentials, without overflow.
pub fn log_sum_exp(terms: &[f64]) -> f64 {
    /// Such a term is below the last bit of the largest.
    const NEGLIGIBLE: f64 = -37.0;
    let largest = terms.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if largest == f64::NEG_INFINITY {
        return largest;
    }
    let relative = terms.iter().map(|term| term - largest).filter(|&term| term > NEGLIGIBLE);
    largest + libm::log(relative.map(libm::exp).sum())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f64::consts::PI;

    #[test]
    fn polygammas_have_their_known_values() {
        assert!((digamma(1.0) + 0.577_215_664_901_532_9).abs() < 1e-13);
        assert!((trigamma(1.0) - PI * PI / 6.0).abs() < 1e-13);
        for x in [0.05, 0.7, 3.0, 400.0] {
            assert!((inverse_trigamma(trigamma(x)) / x - 1.0).abs() < 1e-10);
        }
    }
}
