//! A pass over an array of Python's strings, which pandas and `re` make several times slower.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::record::{Stored, record, store};

type Objects<'py> = PyReadonlyArray1<'py, Py<PyAny>>;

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
