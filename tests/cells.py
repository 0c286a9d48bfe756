"""Everything that a user can read from a result or a model, as plain JSON values."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

import setwise as sw

#: Attributes that hold data, on whichever kinds have them. The saved parts are read too.
ATTRIBUTES = """
    table params notes finding methods sets ranking labels design null_maxima lists pairs
    shared_genes core remainder profiles comparison sizes scores trait vectors probes
    probe_correlations gold_table gold_correlations array_genes neighbours converged trace
    accuracy balanced_accuracy majority_accuracy p_value random_p_value genes groups tables
    threshold aliases amounts links vocabulary
""".split()  # noqa: SIM905


def cells(value):
    """Floats come as their hexadecimal text, so that equal cells are equal bit for bit."""
    if isinstance(value, sw.Result | sw.LiteratureModel):
        names = [*ATTRIBUTES, *value.schema.parts]
        present = {name: getattr(value, name) for name in names if hasattr(value, name)}
        return {name: cells(part) for name, part in present.items() if not callable(part)}
    if isinstance(value, pd.DataFrame):
        return {str(name): cells(column) for name, column in value.items()}
    if isinstance(value, pd.Series):
        rows = {"index": cells(value.index), "values": cells(value.tolist())}
        return {"name": cells(value.name), "levels": list(value.index.names), **rows}
    if isinstance(value, sw.GeneSets):
        described = {"descriptions": dict(value.descriptions), "source": dict(value.source)}
        return {"members": cells(list(value.items())), "weights": cells(value.weights), **described}
    if isinstance(value, Mapping):
        return {str(key): cells(part) for key, part in value.items()}
    if isinstance(value, np.ndarray | np.generic | pd.Index):
        return cells(value.tolist())
    if isinstance(value, list | tuple):
        return [cells(part) for part in value]
    return value.hex() if isinstance(value, float) else value


def differences(expected, found, place=""):
    """Where `found` lacks or changes a cell of `expected`. It may have further entries."""
    if isinstance(expected, dict) and isinstance(found, dict):
        for key, part in expected.items():
            yield from differences(part, found.get(key, "<absent>"), f"{place}/{key}")
    elif expected != found:
        yield f"{place}: {str(expected)[:200]} became {str(found)[:200]}"
