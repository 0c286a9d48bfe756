import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import setwise as sw

SETS = sw.GeneSets({"a": list("WXY"), "b": list("XYZ"), "c": ["V"]}, descriptions={"a": "first"})
WORDS = st.text("abXY<>$=\"',;é-", min_size=1, max_size=6)


def test_bookkeeping_returns_new_sets():
    assert list(SETS.filter(min_size=2, pattern="[bc]")) == ["b"]
    assert SETS.restrict(["X", "V"]) == {"a": ("X",), "b": ("X",), "c": ("V",)}
    assert list(SETS.merge({"d": ["U"], "c": ["V"]})) == list("abcd")
    assert SETS.translate({"X": ["x1", "x2"], "V": "v"}) == {
        "a": ("x1", "x2"),
        "b": ("x1", "x2"),
        "c": ("v",),
    }
    assert SETS.overlaps().reset_index().to_numpy().tolist() == [["a", "b", 2, 0.5, 2 / 3]]
    assert SETS.filter(names=["a"]).descriptions == {"a": "first"}
    assert pickle.loads(pickle.dumps(SETS)) == SETS


def test_mistakes_are_refused():
    with pytest.raises(sw.InputError, match="Two different sets are named 'a'"):
        SETS.merge({"a": ["Q"]})
    with pytest.raises(sw.InputError, match="must be a list of genes"):
        sw.GeneSets({"a": "TP53"})


@given(st.dictionaries(WORDS, st.lists(WORDS, min_size=1, max_size=5), min_size=1, max_size=5))
def test_gmt_holds_any_names(tmp_path, sets):
    sw.GeneSets(sets).write_gmt(tmp_path / "sets.gmt")
    assert sw.read_gene_sets(tmp_path / "sets.gmt") == sw.GeneSets(sets)
