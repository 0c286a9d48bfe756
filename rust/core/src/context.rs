//! What a long computation shares with its caller: threads, vectors, progress and a stop flag.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use fearless_simd::Level;
use rayon::prelude::*;

/// The caller asked for the work to stop.
#[derive(Debug, PartialEq, Eq)]
pub struct Interrupted;

pub type Outcome<T> = Result<T, Interrupted>;

/// The instruction sets that this processor can run, by name, widest first.
pub fn instruction_sets() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let levels = [
        ("avx512", best.as_avx512().map(Level::Avx512)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("sse2", best.as_sse2().map(Level::Sse2)),
    ];
    #[cfg(target_arch = "aarch64")]
    let levels = [("neon", Some(best))];
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let levels = [("portable", Some(best))];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

pub struct Context {
    pub(crate) level: Level,
    stopped: AtomicBool,
    done: AtomicU64,
}

impl Context {
    pub fn new(level: Level) -> Self {
        Self { level, stopped: AtomicBool::new(false), done: AtomicU64::new(0) }
    }

    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Units of work finished since the last call.
    pub fn take_progress(&self) -> u64 {
        self.done.swap(0, Relaxed)
    }

    pub(crate) fn advance(&self, units: usize) {
        self.done.fetch_add(units as u64, Relaxed);
    }

    pub(crate) fn check(&self) -> Outcome<()> {
        if self.stopped.load(Relaxed) { Err(Interrupted) } else { Ok(()) }
    }

    /// Deals `tasks` out to the current rayon pool and returns each thread's state.
    ///
    /// Unlike rayon's `fold`, this builds one state a thread, which matters for large buffers.
    /// Which thread gets which task varies, so states must merge exactly, as integers do.
    pub(crate) fn share<T, S: Send>(
        &self,
        tasks: impl Iterator<Item = T> + Send,
        new_state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, T) -> Outcome<()> + Sync,
    ) -> Outcome<Vec<S>> {
        let most_tasks = tasks.size_hint().1.unwrap_or(usize::MAX);
        let threads = rayon::current_num_threads().min(most_tasks).max(1);
        let queue = Mutex::new(tasks);
        let next = || queue.lock().expect("no task runs under the lock").next();
        let drain = |_| {
            let mut state = new_state();
            while let Some(task) = next() {
                self.check()?;
                work(&mut state, task)?;
            }
            Ok(state)
        };
        (0..threads).into_par_iter().map(drain).collect()
    }

    /// `work` for each index below `count`, in order.
    pub fn map<R: Send>(
        &self,
        count: usize,
        work: impl Fn(usize) -> Outcome<R> + Sync,
    ) -> Outcome<Vec<R>> {
        let checked = |index| self.check().and_then(|()| work(index));
        (0..count).into_par_iter().map(checked).collect()
    }

    /// Like `map`, for work of which a few pieces may take most of the time. They start in order.
    pub(crate) fn map_each<R: Send>(
        &self,
        count: usize,
        work: impl Fn(usize) -> Outcome<R> + Sync,
    ) -> Outcome<Vec<R>> {
        let mut outcomes: Vec<Option<R>> = (0..count).map(|_| None).collect();
        let fill = |(): &mut (), (index, outcome): (usize, &mut Option<R>)| {
            *outcome = Some(work(index)?);
            Ok(())
        };
        self.share(outcomes.iter_mut().enumerate(), || (), fill)?;
        Ok(outcomes.into_iter().flatten().collect())
    }
}

/// The element-wise sum of the threads' counts.
pub(crate) fn merge_counts(parts: impl IntoIterator<Item = Vec<u64>>) -> Vec<u64> {
    let add = |mut total: Vec<u64>, part: Vec<u64>| {
        total.iter_mut().zip(part).for_each(|(sum, count)| *sum += count);
        total
    };
    parts.into_iter().reduce(add).unwrap_or_default()
}
