"""The types that carry data between the layers."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import setwise as sw
from setwise.data import ids
from setwise.data.design import Contrast, Phenotype
from setwise.data.sets import IndexedSets, SetDetails

GENES = list("ABCDEFGH")
weighted_sets = st.dictionaries(
    st.sampled_from(["one", "two", "three"]),
    st.dictionaries(st.sampled_from(GENES), st.integers(-9, 9).map(float), min_size=1),
    min_size=1,
)


def indexed(sets):
    weights = np.array([weight for members in sets.values() for weight in members.values()])
    return replace(IndexedSets.of(sets), weights=weights)


def as_dict(sets):
    weights = iter(sets.weights)
    return {name: {gene: next(weights) for gene in sets.genes_of(name)} for name in sets.names}


@given(weighted_sets, st.randoms())
def test_weights_stay_with_their_members(sets, random):
    whole = indexed(sets)
    order = np.array(random.sample(range(len(whole.genes)), len(whole.genes)))
    assert as_dict(whole.ranked(order)) == sets
    assert as_dict(whole.select(np.array([len(sets) - 1]))) == dict(list(sets.items())[-1:])
    kept = set(whole.genes[order[::2]])
    expected = {
        name: {gene: weight for gene, weight in members.items() if gene in kept}
        for name, members in sets.items()
    }
    assert as_dict(whole.cut_to(order[::2])) == expected


def test_members_that_become_one_gene_take_their_mean_weight():
    sets = indexed({"one": {"A": 1.0, "B": 3.0, "C": -1.0}})
    joined = sets.onto(ids.array(["AB", "C"]), np.array([0, 0, 1]))
    assert as_dict(joined) == {"one": {"AB": 2.0, "C": -1.0}}


def test_weights_and_collections_are_saved(results, tmp_path):
    details = SetDetails({"one": "The first"}, {"two": "mine"})
    sets = replace(indexed({"one": {"A": 1.0}, "two": {"A": -2.0, "B": 0.5}}), details=details)
    replace(results["ora"], lists=sw.GeneSets.of(sets)).save(tmp_path, report=False)
    back = sw.load(tmp_path).lists.indexed
    assert (as_dict(back), back.details) == (as_dict(sets), details)


def test_a_phenotype_holds_any_number_of_contrasts():
    interaction = Contrast("both", {"a": 1, "b": -1, "c": -1, "d": 1})
    labels = ids.array("aabbccd")
    phenotype = Phenotype(np.arange(7), labels, (Contrast.between("a", "b"), interaction))
    assert interaction.sides == ("a + d", "b + c")
    with pytest.raises(sw.InputError, match="'d' has 1 sample"):
        phenotype.require(2)
    with pytest.raises(sw.InputError, match="one pair of classes"):
        _ = phenotype.classes


odd_ids = st.lists(
    st.one_of(
        st.text("Aa10.' \t\x00\x7f\xa0é~", max_size=5), st.integers(), st.floats(), st.none()
    ),
    max_size=12,
)


@given(odd_ids)
def test_cleaning_ids_together_is_cleaning_each(values):
    assert ids.clean(values).tolist() == list(map(ids.clean_one, values))


@given(odd_ids.map(ids.clean), odd_ids.map(ids.clean))
def test_ids_are_numbered_and_found_as_a_list_would(known, wanted):
    listed, wanted = known.tolist(), np.r_[wanted, known]
    expected = [listed.index(name) if listed.count(name) == 1 else -1 for name in wanted]
    assert ids.lookup(known, wanted).tolist() == expected
    numbers, distinct = ids.without_blanks(known)
    assert distinct.tolist() == list(dict.fromkeys(filter(None, listed)))
    assert np.r_[distinct, [""]][numbers].tolist() == listed
