//! Passes over arrays of Python's strings, which pandas and `re` make several times slower.

use hashbrown::HashTable;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::Vector;
use crate::record::{Stored, record, store};

type Objects<'py> = PyReadonlyArray1<'py, Py<PyAny>>;

/// Distinct objects, numbered in the order in which they first came.
#[pyclass(frozen, module = "setwise._core")]
#[derive(Default)]
pub struct Numbering {
    /// Each entry has a part of its item's hash, so that few other items need to be read.
    table: HashTable<Entry>,
    pub items: Vec<Py<PyAny>>,
}

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    number: u32,
}

/// The table goes by a hash's top bits too, which those of small numbers lack.
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Numbering {
    fn get(&self, hash: u32, item: &Bound<PyAny>) -> Option<u32> {
        let is_it = |entry: &Entry| {
            let known = &self.items[entry.number as usize];
            entry.hash == hash && (item.is(known) || item.eq(known).unwrap_or(false))
        };
        self.table.find(spread(hash), is_it).map(|entry| entry.number)
    }

    /// An item that is new gets the next number.
    pub fn number(&mut self, item: &Bound<PyAny>) -> PyResult<u32> {
        let hash = item.hash()? as u32;
        Ok(self.get(hash, item).unwrap_or_else(|| {
            let number = self.items.len() as u32;
            self.table.insert_unique(spread(hash), Entry { hash, number }, |it| spread(it.hash));
            self.items.push(item.clone().unbind());
            number
        }))
    }
}

#[pymethods]
impl Numbering {
    /// The numbering of `items`, and each one's number.
    #[staticmethod]
    fn of<'py>(py: Python<'py>, items: Objects<'py>) -> PyResult<(Self, Vector<'py, i64>)> {
        let items = items.as_array();
        let mut numbering = Self { table: HashTable::with_capacity(items.len()), items: vec![] };
        let number = |item: &Py<PyAny>| numbering.number(item.bind(py)).map(i64::from);
        let numbers = items.iter().map(number).collect::<PyResult<_>>()?;
        Ok((numbering, PyArray1::from_vec(py, numbers)))
    }

    fn __len__(&self) -> usize {
        self.items.len()
    }

    fn distinct<'py>(&self, py: Python<'py>) -> Vector<'py, Py<PyAny>> {
        PyArray1::from_iter(py, self.items.iter().map(|item| item.clone_ref(py)))
    }

    /// Each one's number, or -1.
    fn find<'py>(&self, py: Python<'py>, wanted: Objects<'py>) -> PyResult<Vector<'py, i64>> {
        let number = |item: &Py<PyAny>| {
            let item = item.bind(py);
            Ok(self.get(item.hash()? as u32, item).map_or(-1, i64::from))
        };
        Ok(PyArray1::from_vec(py, wanted.as_array().iter().map(number).collect::<PyResult<_>>()?))
    }
}

record! {
    /// Of each item: whether it is ASCII text, its first and last bytes, and whether it holds
    /// any of the marks that were asked for.
    Survey {
        is_ascii: Stored<bool>,
        first: Stored<u8>,
        last: Stored<u8>,
        is_marked: Stored<bool>,
    }
}

#[pyfunction]
pub fn survey(py: Python<'_>, items: Objects<'_>, marks: &str) -> Survey {
    /// What stands for the ends of empty text: no space, digit or letter.
    const NO_BYTE: u8 = b'~';
    const MARK: u8 = 1;
    const FOREIGN: u8 = 2;
    let mut kinds: [u8; 256] = std::array::from_fn(|byte| if byte < 128 { 0 } else { FOREIGN });
    marks.bytes().for_each(|mark| kinds[usize::from(mark)] |= MARK);
    let look_at = |item: &Py<PyAny>| {
        let text = item.bind(py).cast_exact::<PyString>().ok().and_then(|text| text.to_str().ok());
        let Some(bytes) = text.map(str::as_bytes) else { return (false, 0, 0, false) };
        let held = bytes.iter().fold(0, |held, &byte| held | kinds[usize::from(byte)]);
        let [first, last] = [bytes.first(), bytes.last()].map(|byte| *byte.unwrap_or(&NO_BYTE));
        (held & FOREIGN == 0, first, last, held & MARK != 0)
    };
    let (is_ascii, first, last, is_marked): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
        items.as_array().iter().map(look_at).collect();
    Survey {
        is_ascii: store(py, is_ascii),
        first: store(py, first),
        last: store(py, last),
        is_marked: store(py, is_marked),
    }
}

/// Several times as fast as `str.count`, which a large matrix waits for.
#[pyfunction]
pub fn count_line_feeds(text: &Bound<PyString>) -> PyResult<usize> {
    Ok(memchr::memchr_iter(b'\n', text.to_str()?.as_bytes()).count())
}
