//! A bitonic sorting network (Batcher 1968) for any length, with an item to a vector.
//!
//! Every comparison puts the smaller item first, so those with places past the end can be left
//! out. Up to four stages run in registers between one load and one store.

use fearless_simd::prelude::*;

/// Lengths are rounded up to a multiple of this.
pub const GRAIN: usize = 4;

pub fn padded(len: usize) -> usize {
    len.next_multiple_of(GRAIN)
}

#[derive(Clone, Copy)]
enum Step {
    /// Sorts a run of at most 16 items.
    Sort { start: usize, len: usize },
    /// The first stages of a merge of a power of two of items: as many as keep `radix` in play.
    /// A `mirrored` one starts from two sorted halves; the others from a bitonic run.
    Stages { start: usize, len: usize, radix: usize, mirrored: bool },
    /// The last stages of a merge, on each neighbouring `radix` items.
    Finish { start: usize, len: usize, radix: usize },
    /// One stage between `count` items from `low` and as many from `high`.
    Pairs { low: usize, high: usize, count: usize, mirrored: bool },
}

pub struct Network {
    steps: Vec<Step>,
    len: usize,
}

impl Network {
    pub fn new(len: usize) -> Self {
        let mut network = Self { steps: Vec::new(), len: padded(len) };
        network.plan_sort(0, network.len);
        network
    }

    /// One that only sorts items which fall and then rise.
    pub fn merging(len: usize) -> Self {
        let mut network = Self { steps: Vec::new(), len: padded(len) };
        network.plan_merge(0, network.len, false);
        network
    }

    pub fn len(&self) -> usize {
        self.len
    }

    fn plan_sort(&mut self, start: usize, len: usize) {
        if len <= 16 {
            return self.steps.extend((len > 0).then_some(Step::Sort { start, len }));
        }
        let half = len.next_power_of_two() / 2;
        self.plan_sort(start, half);
        self.plan_sort(start + half, len - half);
        self.plan_merge(start, len, true);
    }

    fn plan_merge(&mut self, start: usize, len: usize, mirrored: bool) {
        if !len.is_power_of_two() {
            let half = len.next_power_of_two() / 2;
            let (high, count) = (start + half, len - half);
            let low = if mirrored { high - count } else { start };
            self.steps.push(Step::Pairs { low, high, count, mirrored });
            self.plan_merge(start, half, false);
            return self.plan_merge(high, count, false);
        }
        if len <= 16 {
            return match self.steps.last_mut() {
                Some(Step::Finish { start: first, len: run, radix })
                    if *radix == len && *first + *run == start =>
                {
                    *run += len
                }
                _ => self.steps.push(Step::Finish { start, len, radix: len }),
            };
        }
        let radix = if len == 32 || len == 256 { 4 } else { 8 };
        self.steps.push(Step::Stages { start, len, radix, mirrored });
        for part in 0..radix {
            self.plan_merge(start + part * len / radix, len / radix, false);
        }
    }

    /// Sorts each lane of `keys`, which holds `len()` vectors.
    #[inline(always)]
    pub fn sort<S: Simd>(&self, simd: S, keys: &mut [u32]) {
        let width = S::u32s::LEN;
        for &step in &self.steps {
            match step {
                Step::Sort { start, len } => {
                    let run = &mut keys[start * width..];
                    match len {
                        4 => sort_run::<S, 4>(simd, run),
                        8 => sort_run::<S, 8>(simd, run),
                        12 => sort_run::<S, 12>(simd, run),
                        _ => sort_run::<S, 16>(simd, run),
                    }
                }
                Step::Stages { start, len, radix, mirrored } => {
                    let run = &mut keys[start * width..][..len * width];
                    match (radix, mirrored) {
                        (4, false) => stages::<S, 4, false>(simd, run),
                        (4, true) => stages::<S, 4, true>(simd, run),
                        (_, false) => stages::<S, 8, false>(simd, run),
                        (_, true) => stages::<S, 8, true>(simd, run),
                    }
                }
                Step::Finish { start, len, radix } => {
                    let run = &mut keys[start * width..][..len * width];
                    match radix {
                        4 => finish::<S, 4>(simd, run),
                        8 => finish::<S, 8>(simd, run),
                        _ => finish::<S, 16>(simd, run),
                    }
                }
                Step::Pairs { low, high, count, mirrored } => {
                    let (before, after) = keys.split_at_mut(high * width);
                    let lows = before[low * width..][..count * width].chunks_exact_mut(width);
                    let highs = after.chunks_exact_mut(width);
                    if mirrored { pairs(simd, lows.rev(), highs) } else { pairs(simd, lows, highs) }
                }
            }
        }
    }
}

/// Orders the listed pairs of `items`, passing over those that lie past its end.
macro_rules! compare {
    ($items:ident: $($low:literal $high:literal),*) => {$(
        if $high < $items.len() {
            let (a, b) = ($items[$low], $items[$high]);
            ($items[$low], $items[$high]) = (a.min(b), a.max(b));
        }
    )*};
}

/// Green's network of 60 comparisons for 16 items (Knuth, The Art of Computer Programming 5.3.4).
#[inline(always)]
fn sort_in_registers<S: Simd>(items: &mut [S::u32s]) {
    compare!(items: 0 1, 2 3, 0 2, 1 3, 4 5, 6 7, 4 6, 5 7, 0 4, 1 5, 2 6, 3 7);
    compare!(items: 8 9, 10 11, 8 10, 9 11, 12 13, 14 15, 12 14, 13 15, 8 12, 9 13, 10 14, 11 15);
    compare!(items: 0 8, 1 9, 2 10, 3 11, 4 12, 5 13, 6 14, 7 15);
    compare!(items: 5 10, 6 9, 3 12, 13 14, 7 11, 1 2, 4 8);
    compare!(items: 1 4, 7 13, 2 8, 11 14, 2 4, 5 6, 9 10, 11 13, 3 8, 7 12);
    compare!(items: 6 8, 10 12, 3 5, 7 9, 3 4, 5 6, 7 8, 9 10, 11 12, 6 7, 8 9);
}

/// Sorts each half of a bitonic run of 4, 8 or 16 items, once the halves have been compared.
#[inline(always)]
fn clean_halves<S: Simd>(items: &mut [S::u32s]) {
    if items.len() > 8 {
        compare!(items: 0 4, 1 5, 2 6, 3 7, 8 12, 9 13, 10 14, 11 15);
    }
    if items.len() > 4 {
        compare!(items: 0 2, 1 3, 4 6, 5 7, 8 10, 9 11, 12 14, 13 15);
    }
    compare!(items: 0 1, 2 3, 4 5, 6 7, 8 9, 10 11, 12 13, 14 15);
}

#[inline(always)]
fn merge_in_registers<S: Simd>(items: &mut [S::u32s], mirrored: bool) {
    let half = items.len() / 2;
    for low in 0..half {
        let high = if mirrored { 2 * half - 1 - low } else { half + low };
        (items[low], items[high]) = (items[low].min(items[high]), items[low].max(items[high]));
    }
    clean_halves::<S>(items);
}

#[inline(always)]
fn load<S: Simd, const N: usize>(simd: S, run: &[u32]) -> [S::u32s; N] {
    let mut items = [S::u32s::splat(simd, 0); N];
    for (item, keys) in items.iter_mut().zip(run[..N * S::u32s::LEN].chunks_exact(S::u32s::LEN)) {
        *item = S::u32s::from_slice(simd, keys);
    }
    items
}

#[inline(always)]
fn store<S: Simd, const N: usize>(items: [S::u32s; N], run: &mut [u32]) {
    for (item, keys) in items.iter().zip(run[..N * S::u32s::LEN].chunks_exact_mut(S::u32s::LEN)) {
        item.store_slice(keys);
    }
}

#[inline(always)]
fn sort_run<S: Simd, const N: usize>(simd: S, run: &mut [u32]) {
    let mut items = load::<S, N>(simd, run);
    sort_in_registers::<S>(&mut items);
    store::<S, N>(items, run);
}

#[inline(always)]
fn finish<S: Simd, const RADIX: usize>(simd: S, run: &mut [u32]) {
    for part in run.chunks_exact_mut(RADIX * S::u32s::LEN) {
        let mut items = load::<S, RADIX>(simd, part);
        merge_in_registers::<S>(&mut items, false);
        store::<S, RADIX>(items, part);
    }
}

/// Cuts `run` into `RADIX` parts and merges the items that lie at the same depth in each.
#[inline(always)]
fn stages<S: Simd, const RADIX: usize, const MIRRORED: bool>(simd: S, run: &mut [u32]) {
    let width = S::u32s::LEN;
    let depth = run.len() / (RADIX * width);
    for down in 0..depth {
        let up = if MIRRORED { depth - 1 - down } else { down };
        let place = |part: usize| (part * depth + if part < RADIX / 2 { down } else { up }) * width;
        let mut items = [S::u32s::splat(simd, 0); RADIX];
        for (part, item) in items.iter_mut().enumerate() {
            *item = S::u32s::from_slice(simd, &run[place(part)..place(part) + width]);
        }
        merge_in_registers::<S>(&mut items, MIRRORED);
        for (part, item) in items.iter().enumerate() {
            item.store_slice(&mut run[place(part)..place(part) + width]);
        }
    }
}

#[inline(always)]
fn pairs<'a, S: Simd>(
    simd: S,
    lows: impl Iterator<Item = &'a mut [u32]>,
    highs: impl Iterator<Item = &'a mut [u32]>,
) {
    for (low, high) in lows.zip(highs) {
        let (a, b) = (S::u32s::from_slice(simd, low), S::u32s::from_slice(simd, high));
        a.min(b).store_slice(low);
        a.max(b).store_slice(high);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{instruction_sets, random::Stream};

    #[inline(always)]
    fn check<S: Simd>(simd: S, len: usize, mut key: impl FnMut(usize) -> u32) {
        let (network, width) = (Network::new(len), S::u32s::LEN);
        let before: Vec<u32> = (0..network.len() * width).map(|slot| key(slot / width)).collect();
        let mut after = before.clone();
        network.sort(simd, &mut after);
        for lane in 0..width {
            let mut expected: Vec<_> = before.iter().skip(lane).step_by(width).collect();
            expected.sort();
            assert!(after.iter().skip(lane).step_by(width).eq(expected), "length {len}");
        }
    }

    #[test]
    fn sorts_every_length_with_every_instruction_set() {
        let mut stream = Stream::new(0, 0);
        for (_, level) in instruction_sets() {
            for len in (1..600).chain([1024, 2047, 4100]) {
                fearless_simd::dispatch!(level, simd => check(simd, len, |_| stream.below(u32::MAX as usize) as u32));
            }
        }
    }

    /// A network that sorts all sequences of 0 and 1 sorts anything.
    #[test]
    fn sorts_all_bit_patterns_of_sixteen() {
        let level = fearless_simd::Level::new();
        for bits in 0..1u32 << 16 {
            fearless_simd::dispatch!(level, simd => check(simd, 16, |item| bits >> item & 1));
        }
    }
}
