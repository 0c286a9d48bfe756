"""From the words of a command line to the arguments of a function."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from setwise.base.declarations import Declaration
from setwise.base.errors import InputError
from setwise.base.paths import suffix
from setwise.inputs.id_maps.reading import read_id_map
from setwise.inputs.rankings.scores import EACH_COLUMN
from setwise.inputs.samples.contrasts import ANY
from setwise.inputs.sets.files import names_collection

_ENDINGS_OF_SETS = (".gmt", ".gmx", ".grp", ".json", ".gaf")
_ENDINGS_OF_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".yaml", ".yml")


def with_whole_contrasts(words: list[str]) -> list[str]:
    """--contrast takes two words in click, so one that stands alone gets an empty second."""
    whole = []
    for before, word in zip(["", *words], words, strict=False):
        value = word if before == "--contrast" else word.partition("--contrast=")[2]
        is_alone = value == ANY or Path(value).suffix.lower() in _ENDINGS_OF_TABLES
        whole += [word, ""] if is_alone else [word]
    return whole


def given(values: dict[str, Any], declaration: Declaration) -> dict[str, Any]:
    """What the user typed, so that the function's own defaults fill in the rest."""
    source = click.get_current_context().get_parameter_source
    typed = {name: values[name] for name in values if source(name) is ParameterSource.COMMANDLINE}
    operands = {parameter.name for parameter in declaration.parameters if not parameter.is_keyword}
    if {"labels", "sets"} <= operands and _labels_are_sets(typed):
        typed["sets"] = (typed.pop("labels"), *typed.get("sets", ()))
    return typed


def _labels_are_sets(typed: dict[str, Any]) -> bool:
    """Whether LABELS was left out, so that the word in its place is a file of sets."""
    if "labels" in typed and "label_column" in typed:
        word = typed["labels"]
        return "sets" not in typed or suffix(word) in _ENDINGS_OF_SETS or names_collection(word)
    if "sets" not in typed:
        raise InputError(
            "Give EXPRESSION LABELS SETS, or leave out LABELS and give --label-column."
        )
    return False


def resolve(arguments: dict[str, Any], connections: ExitStack) -> dict[str, Any]:
    arguments = dict(arguments)
    if columns := arguments.pop("id_map_columns", None):
        if "id_map" not in arguments:
            raise InputError("--id-map-columns needs --id-map.")
        arguments["id_map"] = read_id_map(arguments["id_map"], source=columns[0], target=columns[1])
    if arguments.pop("each_column", False):
        arguments["score_column"] = EACH_COLUMN
    contrasts = arguments.get("contrast", ())
    if len(contrasts) == 1 and contrasts[0][1] == "":
        arguments["contrast"] = contrasts[0][0]
    if weighted := arguments.pop("weights", None):
        pairs = {" vs ".join(pair): pair for pair in contrasts}
        arguments["contrast"] = pairs | {name: _weights(text) for name, text in weighted}
    if len(arguments.get("label_column", ())) == 1:
        [arguments["label_column"]] = arguments["label_column"]
    if rankings := arguments.get("rank_by"):
        arguments["rank_by"] = {r: r for r in rankings} if len(rankings) > 1 else rankings[0]
    if address := arguments.pop("scheduler", None):
        arguments["executor"] = connections.enter_context(_connect(address))
    return arguments


def _weights(text: str) -> dict[str, float]:
    try:
        terms = (term.rsplit("=", 1) for term in text.split(","))
        return {name.strip(): float(weight) for name, weight in terms}
    except ValueError:
        raise InputError(f"--weights takes terms such as 'a=1,b=-1', not {text!r}.") from None


def _connect(address: str) -> Any:
    try:
        from distributed import Client

        return Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'dask[distributed]'") from None
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach the scheduler at {address}: {error}") from None
