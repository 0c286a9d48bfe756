//! The thread pool, the GIL, Ctrl-C and progress.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use setwise_core::{Context, Level, Outcome};

const WAKE_EVERY: Duration = Duration::from_millis(50);

/// The threads of one call. Rayon's global pool is never used: it would hang in a forked child.
#[pyclass(frozen, module = "setwise._core")]
pub struct Runner {
    pool: rayon::ThreadPool,
    level: Level,
    progress: Option<Py<PyAny>>,
}

#[pyfunction]
pub fn instruction_sets() -> Vec<&'static str> {
    setwise_core::instruction_sets().into_iter().map(|(name, _)| name).collect()
}

#[pymethods]
impl Runner {
    #[new]
    fn new(
        threads: Option<usize>,
        instruction_set: &str,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let level = crate::named(instruction_set, &setwise_core::instruction_sets())?;
        let threads = threads.or(std::thread::available_parallelism().ok().map(usize::from));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(1)).build();
        let pool = pool.map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok(Self { pool, level, progress })
    }
}

impl Runner {
    /// Runs `work` on the pool. This thread waits without the GIL, and wakes to report progress
    /// and to look for signals, which Python sees on its main thread only.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Context) -> Outcome<T> + Send,
    ) -> PyResult<T> {
        let context = &Context::new(self.level);
        let finished = py.detach(|| {
            self.pool.in_place_scope(|scope| {
                let (sender, receiver) = channel();
                scope.spawn(move |_| {
                    // Nobody is listening any more if the wait was interrupted.
                    let _ = sender.send(catch_unwind(AssertUnwindSafe(|| work(context))));
                });
                loop {
                    match receiver.recv_timeout(WAKE_EVERY) {
                        Err(RecvTimeoutError::Timeout) => {
                            Python::attach(|py| self.report(py, context))
                                .inspect_err(|_| context.stop())?;
                        }
                        finished => return PyResult::Ok(finished),
                    }
                }
            })
        })?;
        self.report(py, context)?;
        match finished {
            Ok(Ok(Ok(result))) => Ok(result),
            _ => Err(PyRuntimeError::new_err("setwise failed internally; please report this")),
        }
    }

    fn report(&self, py: Python<'_>, context: &Context) -> PyResult<()> {
        py.check_signals()?;
        if let Some(progress) = &self.progress {
            progress.call1(py, (context.take_progress(),))?;
        }
        Ok(())
    }
}
