"""The declarations from which checks, docstrings and commands are made."""

import inspect
import re

import numpy as np
import pytest

import setwise as sw
from setwise.base.declarations import declaration_of

#: What results offer the output layer and each other. They are not for users.
HOOKS = ["driving_genes", "expression_figure", "figure", "figures", "of", "retest", "viewed"]


def public_functions():
    for name in sw.__all__:
        value = getattr(sw, name)
        if inspect.isfunction(value):
            yield name, value
        elif inspect.isclass(value):
            for method, function in inspect.getmembers(value, inspect.isroutine):
                is_ours = str(getattr(function, "__module__", "")).startswith("setwise")
                if (
                    is_ours
                    and callable(function)
                    and not method.startswith("_")
                    and method not in HOOKS
                ):
                    yield f"{name}.{method}", function


def test_every_public_parameter_has_a_type_and_is_documented():
    for name, function in public_functions():
        for parameter in inspect.signature(function).parameters.values():
            if parameter.name == "self":
                continue
            assert re.search(rf"^{parameter.name}\b.*\n    \S", function.__doc__, re.M), name
        for parameter in (
            declaration_of(function).parameters if "declaration" in dir(function) else ()
        ):
            assert not re.search(r"\b(Any|object)\b", str(parameter.types)), name


def test_help_has_a_plain_signature_and_each_analysis_an_example():
    assert len(str(inspect.signature(sw.enrich))) < 700
    for name, function in public_functions():
        returns = declaration_of(function).returns if "declaration" in dir(function) else None
        is_analysis = inspect.isclass(returns) and issubclass(returns, sw.Result)
        assert ">>>" in function.__doc__ or not is_analysis or name in ("load", "read_broad"), name


def test_a_result_shows_what_users_need(results):
    assert len([name for name in dir(results["enrich"]) if not name.startswith("_")]) < 45
    for result in results.values():
        assert result.significance in (None, *result.table, *getattr(result, "probes", ()))


def test_every_default_passes_its_own_check():
    for name, function in public_functions():
        for parameter in (
            declaration_of(function).parameters if "declaration" in dir(function) else ()
        ):
            if not parameter.is_required:
                assert parameter.checked(parameter.default) == parameter.default, name


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"null": "label"}, "null must be one of 'labels', 'rotation', 'genes', not 'label'"),
        ({"seed": -1}, "seed must be a whole number from 0"),
        ({"permutations": 10.0}, "permutations must be a whole number"),
        ({"weight": "1"}, "weight must be a number from 0 to 10"),
        ({"allow_cells": "no"}, "allow_cells must be True or False, not 'no'"),
        ({"label_column": {"a": 1}}, "label_column must be a name or a list of them"),
        ({"layer": ["counts"]}, "layer must be a name, not"),
        ({"min_size": None}, "min_size must be a whole number"),
    ],
)
def test_an_option_is_checked_against_its_declaration(options, message):
    with pytest.raises(sw.InputError, match=message):
        sw.gsea("never read", "never read", "never read", **options)


def test_settings_are_typed_and_params_follow_from_them(study):
    result = sw.gsea(*study, permutations=np.int64(50), weight=1)
    assert (result.settings.metric, result.settings.contrast) == ("signal_to_noise", ("a", "b"))
    assert (type(result.settings.permutations), type(result.settings.weight)) == (int, float)
    assert result.params.items() >= vars(result.settings).items()


def test_a_table_of_several_groups_names_them(results):
    assert results["prerank_many"].group_names == ("one", "two")
    assert results["ora_many"].group_names == ("x", "y")
    assert results["prerank"].group_names == results["probe_quality"].group_names == ()
