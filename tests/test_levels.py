"""A quick form of levels.py. Its bounds are three standard errors above 5%."""

import pytest

import levels

REPEATS = 60


@pytest.mark.parametrize(("study", "test"), levels.CASES)
def test_every_default_holds_its_level(study, test):
    shares = levels.levels(study, test, REPEATS, permutations=200)
    assert 0.005 < shares["p"] < 0.08
    assert shares[["FDR", "FWER"]].max() < 0.14
