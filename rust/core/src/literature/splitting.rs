//! Tiny p-values of probes, by multilevel splitting (Au and Beck 2001).
//!
//! Among 5,000 probes, a lone discovery needs a p-value that plain shuffling would take millions of
//! draws to show. Instead, the most cohesive eighth of some shuffles sets a bar. Chains start from
//! those, swap a few samples at a step, and refuse any step that falls to the bar, so they give
//! further shuffles that are all above it. Their best eighth sets the next bar. A p-value is the
//! product of the shares that passed each bar.
//!
//! A level takes `CHAINS × STEPS` shuffles, and divides the p-value by `STEPS`.

use fearless_simd::dispatch;

use super::links::Group;
use super::windows::{Array, LANES, Lanes};
use crate::random::Stream;
use crate::{Context, Outcome};

const CHAINS: usize = 1024;
const STEPS: usize = 8;
/// A chain's states are alike, so about this many of them tell what one fresh shuffle would.
const STATES_PER_DRAW: f64 = 8.0;

#[derive(Clone)]
struct Shuffle {
    profile: Vec<f32>,
    own_gene: u32,
    /// Of the pairs in its largest window, those that are similar.
    share: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Tail {
    pub p: f64,
    /// Plain shuffling would need this many hits to be as precise.
    pub hits: f64,
}

/// The chance that a shuffle of one of `probes` has each of `shares` or more. Those far below
/// `lowest_p` are only rough.
pub fn tails(
    context: &Context,
    array: &Array,
    probes: &[u32],
    shares: &[f64],
    lowest_p: f64,
    seed: u64,
) -> Outcome<Vec<Tail>> {
    let unshuffled = |&probe: &u32| Shuffle {
        profile: array.profile(probe).to_vec(),
        own_gene: array.probe_genes[probe as usize],
        share: 0.0,
    };
    let mut starts: Vec<Shuffle> = probes.iter().map(unshuffled).collect();
    let mut tails = vec![Tail { p: 1.0, hits: 0.0 }; shares.len()];
    let (mut bar, mut chance, mut variance) = (None, 1.0, 0.0);
    for level in 0.. {
        let mut states = run_chains(context, array, &starts, bar, seed, level)?;
        let mut drawn: Vec<f64> = states.iter().map(|state| state.share).collect();
        drawn.sort_unstable_by(f64::total_cmp);
        let with_passing = |passing: usize| {
            let part = passing as f64 / drawn.len() as f64;
            let states_per_draw = if bar.is_some() { STATES_PER_DRAW } else { 1.0 };
            (chance * part, variance + states_per_draw / passing as f64)
        };
        for (tail, &share) in tails.iter_mut().zip(shares) {
            if bar.is_none_or(|bar| share > bar) {
                let reaching = drawn.len() - drawn.partition_point(|&other| other < share);
                let (p, variance) = with_passing(drawn.len().min(reaching + 1));
                *tail = Tail { p, hits: 1.0 / variance };
            }
        }
        let next_bar = drawn[drawn.len() - CHAINS - 1];
        states.retain(|state| state.share > next_bar);
        (chance, variance) = with_passing(states.len());
        if chance < lowest_p || shares.iter().all(|&share| share <= next_bar) {
            break;
        }
        (starts, bar) = (states, Some(next_bar));
    }
    Ok(tails)
}

/// All states of chains that take `starts` in turn. With no `bar`, each is a fresh shuffle.
fn run_chains(
    context: &Context,
    array: &Array,
    starts: &[Shuffle],
    bar: Option<f64>,
    seed: u64,
    level: u64,
) -> Outcome<Vec<Shuffle>> {
    let mut blocks = vec![Vec::new(); CHAINS / LANES];
    let buffers = || (Lanes::new(array), Group::new(array.links));
    context.share(blocks.iter_mut().enumerate(), buffers, |(lanes, group), (block, states)| {
        let mut stream = Stream::within(seed, level + 1, block as u64);
        let start = |lane: usize| starts[(block * LANES + lane) % starts.len()].clone();
        let mut chains: [Shuffle; LANES] = std::array::from_fn(start);
        for _ in 0..STEPS {
            let mut tried = chains.clone();
            for (lane, shuffle) in tried.iter_mut().enumerate() {
                match bar {
                    Some(_) => swap_some(&mut shuffle.profile, &mut stream),
                    None => stream.shuffle(&mut shuffle.profile),
                }
                lanes.set(lane, &shuffle.profile, shuffle.own_gene);
            }
            let shares = dispatch!(context.level, simd => array.shares(simd, lanes, group));
            for ((chain, tried), share) in chains.iter_mut().zip(tried).zip(shares) {
                if bar.is_none_or(|bar| share > bar) {
                    *chain = Shuffle { share, ..tried };
                }
            }
            states.extend_from_slice(&chains);
        }
        context.advance(STEPS * LANES);
        Ok(())
    })?;
    Ok(blocks.into_iter().flatten().collect())
}

/// Long steps suit low bars, and short ones high bars. A step and its reverse are equally likely.
fn swap_some(profile: &mut [f32], stream: &mut Stream) {
    let samples = profile.len();
    for _ in 0..(samples >> (2 + stream.below(4))).max(1) {
        profile.swap(stream.below(samples), stream.below(samples));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::literature::Links;

    const GENES: usize = 64;
    const SAMPLES: usize = 12;

    fn profiles() -> Vec<f32> {
        let mut stream = Stream::new(3, 0);
        // No profile is longer than 1, so no product is over 1.
        (0..GENES * SAMPLES).map(|_| (stream.uniform() - 0.5) as f32 / 2.0).collect()
    }

    #[test]
    fn tails_match_a_long_count_of_plain_shuffles() {
        let of_gene = |gene: usize| (0xFFFF << (gene / 16 * 16)) & !(1 << gene);
        let (bits, genes) = (Vec::from_iter((0..GENES).map(of_gene)), Vec::from_iter(0..64));
        let array = Array {
            profiles: &profiles(),
            samples: SAMPLES,
            probe_genes: &genes,
            genes: GENES,
            links: &Links::among(&bits, GENES, &genes),
            windows: &[12],
            absolute: false,
        };
        let context = Context::new(Level::new());
        let start = [Shuffle { profile: array.profile(0).to_vec(), own_gene: 0, share: 0.0 }];
        let plain = |level| run_chains(&context, &array, &start, None, 1, level).unwrap();
        let mut drawn: Vec<f64> = (0..25).flat_map(plain).map(|state| state.share).collect();
        drawn.sort_unstable_by(|a, b| b.total_cmp(a));
        let shares = [drawn[20_000], drawn[2000], drawn[100]];
        let found = tails(&context, &array, &[0], &shares, 1e-6, 0).unwrap();
        for (share, tail) in shares.into_iter().zip(found) {
            let hits = drawn.partition_point(|&other| other >= share) as f64;
            let miss = libm::log(tail.p * drawn.len() as f64 / hits).abs();
            assert!(miss < 3.0 * (1.0 / tail.hits + 1.0 / hits).sqrt(), "{tail:?}: {hits}");
            assert!(tail.hits > 20.0);
        }
    }
}
