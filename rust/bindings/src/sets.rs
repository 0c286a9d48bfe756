use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyList, PyTuple};
use setwise_core::sets;

use crate::Vector;

#[pyclass(frozen, module = "setwise._core")]
pub struct Sets(pub sets::Sets);

pub fn check_below(indices: &[u32], bound: usize) -> PyResult<()> {
    match indices.iter().max() {
        Some(&index) if index as usize >= bound => Err(PyValueError::new_err("index out of range")),
        _ => Ok(()),
    }
}

#[pymethods]
impl Sets {
    #[new]
    fn new(offsets: PyReadonlyArray1<i64>, members: PyReadonlyArray1<u32>) -> PyResult<Self> {
        let offsets = offsets.as_array().iter().map(|&offset| offset as usize).collect();
        let sets = sets::Sets::new(offsets, members.as_array().to_vec());
        sets.map(Self).ok_or_else(|| PyValueError::new_err("offsets do not span the members"))
    }

    /// The sets of some lists, and the distinct items that their members stand for.
    #[staticmethod]
    fn of_lists<'py>(
        py: Python<'py>,
        lists: Vec<Bound<'py, PyAny>>,
    ) -> PyResult<(Self, Bound<'py, PyList>)> {
        let numbers = PyDict::new(py);
        let number_of = |item: PyResult<Bound<PyAny>>| -> PyResult<u32> {
            let (item, next) = (item?, numbers.len() as u32);
            numbers.get_item(&item)?.map_or_else(
                || numbers.set_item(item, next).map(|()| next),
                |known| known.extract(),
            )
        };
        let (mut offsets, mut members) = (vec![0], Vec::new());
        for list in lists {
            for item in list.try_iter()? {
                members.push(number_of(item)?);
            }
            offsets.push(members.len());
        }
        let sets = sets::Sets::new(offsets, members).expect("the offsets are the members' own");
        Ok((Self(sets), numbers.keys()))
    }

    /// The same for lines of items with tabs between them. This makes no string for each member.
    #[staticmethod]
    fn of_lines<'py>(
        py: Python<'py>,
        lines: Vec<PyBackedStr>,
    ) -> PyResult<(Self, Bound<'py, PyList>)> {
        let (mut numbers, mut items) = (foldhash::HashMap::default(), Vec::new());
        let mut number_of = |item| {
            *numbers.entry(item).or_insert_with(|| {
                items.push(item);
                items.len() as u32 - 1
            })
        };
        let members = |line| Vec::from_iter(str::split(line, ['\t']).map(&mut number_of));
        let sets = lines.iter().map(|line| &**line).map(members).collect();
        Ok((Self(sets), PyList::new(py, items)?))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Vector<'py, i64>, Vector<'py, u32>) {
        (self.offsets(py), self.members(py))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn offsets<'py>(&self, py: Python<'py>) -> Vector<'py, i64> {
        crate::column(py, self.0.offsets(), |&offset| offset as i64)
    }

    fn sizes<'py>(&self, py: Python<'py>) -> Vector<'py, i64> {
        PyArray1::from_iter(py, self.0.iter().map(|set| set.len() as i64))
    }

    fn members<'py>(&self, py: Python<'py>) -> Vector<'py, u32> {
        PyArray1::from_slice(py, self.0.members())
    }

    fn get<'py>(&self, py: Python<'py>, index: u32) -> PyResult<Vector<'py, u32>> {
        check_below(&[index], self.0.len())?;
        Ok(PyArray1::from_slice(py, self.0.get(index as usize)))
    }

    /// Each set as a tuple of `names`. Equal sets of one member share their tuple.
    fn tuples<'py>(
        &self,
        py: Python<'py>,
        names: PyReadonlyArray1<Py<PyAny>>,
    ) -> PyResult<Vector<'py, Py<PyAny>>> {
        let names = names.as_array();
        check_below(self.0.members(), names.len())?;
        let mut singles = vec![None; names.len()];
        let mut tuples = Vec::with_capacity(self.0.len());
        for set in self.0.iter() {
            let make = || PyTuple::new(py, set.iter().map(|&member| &names[member as usize]));
            let tuple = match *set {
                [only] => match &singles[only as usize] {
                    Some(known) => Bound::clone(known),
                    None => singles[only as usize].insert(make()?).clone(),
                },
                _ => make()?,
            };
            tuples.push(tuple.into_any().unbind());
        }
        Ok(PyArray1::from_vec(py, tuples))
    }

    fn select(&self, chosen: PyReadonlyArray1<i64>) -> PyResult<Self> {
        let chosen: Vec<u32> = chosen.as_array().iter().map(|&set| set as u32).collect();
        check_below(&chosen, self.0.len())?;
        Ok(Self(self.0.select(&chosen)))
    }

    fn renumber(&self, targets: PyReadonlyArray1<i64>) -> PyResult<Self> {
        check_below(self.0.members(), targets.as_array().len())?;
        Ok(Self(self.0.renumber(targets.as_slice()?)))
    }

    fn sorted(&self, genes: usize) -> PyResult<Self> {
        check_below(self.0.members(), genes)?;
        Ok(Self(self.0.sorted(genes)))
    }
}
