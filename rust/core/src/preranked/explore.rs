//! A proposal learnt from the sets that reach a height, for heights so near 1 that no tilt does.
//!
//! The observed set is one of them. A chain that moves a member at a time and never falls below
//! the height visits the others evenly, and the ranking is cut where its visits change the most.

use super::bins::Bin;
use crate::random::Stream;
use crate::{Context, Outcome};

const SNAPSHOTS: usize = 300;
const BURN_IN: usize = 150;
const MOST_BINS: usize = 24;
/// The members, and the gaps, that a bin is taken to hold beyond those seen.
const UNSEEN: f64 = 0.01;

/// Bins and their log odds, from the ascending places of one set that `reaches` the height.
pub fn learn(
    context: &Context,
    genes: usize,
    mut places: Vec<u32>,
    reaches: impl Fn(&[u32]) -> bool,
    stream: &mut Stream,
) -> Outcome<(Vec<Bin>, Vec<f64>)> {
    let mut visits = vec![0.0; genes + 1];
    for snapshot in 0..BURN_IN + SNAPSHOTS {
        context.check()?;
        for _ in 0..20 + places.len() / 8 {
            step(genes, &mut places, &reaches, stream);
        }
        if snapshot >= BURN_IN {
            places.iter().for_each(|&place| visits[place as usize + 1] += 1.0 / SNAPSHOTS as f64);
        }
    }
    (0..genes).for_each(|place| visits[place + 1] += visits[place]);
    let bin = |edges: &[usize]| {
        let (len, members) = (edges[1] - edges[0], visits[edges[1]] - visits[edges[0]]);
        let log_odds = libm::log((members + UNSEEN) / (len as f64 - members + UNSEEN));
        (Bin { start: edges[0], len, weight: 0.0 }, log_odds)
    };
    Ok(edges(&visits).windows(2).map(bin).unzip())
}

/// Moves a member by a distance of any order of size. A move and its reverse are equally likely.
fn step(
    genes: usize,
    places: &mut Vec<u32>,
    reaches: impl Fn(&[u32]) -> bool,
    stream: &mut Stream,
) {
    let member = stream.below(places.len());
    let (from, distance) = (places[member], libm::pow(genes as f64, stream.uniform()) as u32);
    let to = if stream.below(2) == 0 { from + distance } else { from.wrapping_sub(distance) };
    let Err(slot) = places.binary_search(&to) else { return };
    if (to as usize) < genes {
        let slot = slot - usize::from(slot > member);
        places.remove(member);
        places.insert(slot, to);
        if !reaches(places) {
            places.remove(slot);
            places.insert(member, from);
        }
    }
}

/// Cuts, each where it most raises the likelihood of the cumulative `visits`.
fn edges(visits: &[f64]) -> Vec<usize> {
    let fit = |start: usize, end: usize| {
        let (len, members) = ((end - start) as f64, visits[end] - visits[start]);
        let part = |count: f64| if count > 1e-9 { count * libm::log(count / len) } else { 0.0 };
        part(members) + part(len - members)
    };
    let best_cut = |start: usize, end: usize| {
        let whole = fit(start, end);
        let cuts = (start + 1..end).filter(|&cut| visits[cut + 1] > visits[cut - 1]);
        let gains = cuts.map(|cut| (fit(start, cut) + fit(cut, end) - whole, cut));
        gains.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, start))
    };
    let genes = visits.len() - 1;
    let (mut edges, mut cuts) = (vec![0, genes], vec![best_cut(0, genes)]);
    while cuts.len() < MOST_BINS {
        let bin = (0..cuts.len()).max_by(|&a, &b| cuts[a].0.total_cmp(&cuts[b].0)).unwrap_or(0);
        let (gain, cut) = cuts[bin];
        if gain < 0.02 {
            break;
        }
        cuts.splice(bin..=bin, [best_cut(edges[bin], cut), best_cut(cut, edges[bin + 1])]);
        edges.insert(bin + 1, cut);
    }
    edges
}
