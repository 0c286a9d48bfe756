"""A function's signature and docstring as a command's parameters, so that each stands once."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, get_args, get_origin

import click

#: Help for the options that mean the same everywhere, or something else on a command line.
_SHARED = {
    "contrast": 'Positive scores mean higher in the first class. The second may be "rest".',
    "permutations": "How many times to draw from the null.",
    "seed": "The same seed gives the same result.",
    "min_size": "Leave out sets with fewer genes in the data.",
    "max_size": "Leave out sets with more genes in the data.",
    "id_map": "A file that translates the data's ids: a CHIP file, a GEO platform or any table.",
    "duplicates": "Combine a gene's rows by max, mean, median, sum, max_abs or best_probe.",
    "label_column": "The column of the sample sheet, GEO file or h5ad file that has the labels.",
    "layer": "The layer of an h5ad file.",
    "gene_column": "The column that has the genes' ids.",
    "threads": "The default is every core.",
}
_COLUMNS = {
    "blocks": "The sample sheet's column of pairs or blocks, within which samples are compared.",
    "covariates": "The sample sheet's columns to adjust for, parted by commas.",
}
#: Parameters that take any number of files, if they come last.
_SEVERAL = ("sets", "xml", "folders", "rows")
_ENTRY = re.compile(r"^(\w+(?:, \w+)*)\n((?: {4}.*\n)+)", re.MULTILINE)


def summary(function: Callable[..., Any]) -> str:
    """The docstring down to its first section."""
    text = re.split(r"\n\n\w+\n-{4,}", inspect.getdoc(function) or "")[0]
    return text.replace("`", "")


def _described(functions: Iterable[Callable[..., Any]]) -> dict[str, str]:
    """The entries under "Parameters", those of earlier functions first."""
    found: dict[str, str] = {}
    for function in functions:
        section = (inspect.getdoc(function) or "").partition("Parameters\n----------\n")[2]
        for names, text in _ENTRY.findall(section.split("\n\n")[0] + "\n"):
            for name in names.split(", "):
                found.setdefault(name, " ".join(text.replace("`", "").split()))
    return found


def _whole_numbers(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


def _number_or_word(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _typing(annotation: Any) -> dict[str, Any]:
    choices = [part for part in get_args(annotation) if part is not type(None)]
    if get_origin(annotation) is tuple:
        return {"nargs": 2, "type": int if int in choices else str, "metavar": "A B"}
    if get_origin(annotation) is Iterable:
        return {"type": _whole_numbers, "metavar": "N,N,..."}
    if choices == [int, str]:
        return {"type": _number_or_word, "metavar": "TEXT"}
    if choices:
        return _typing(choices[0])
    if annotation is bool:
        return {"is_flag": True}
    return {"type": annotation} if annotation in (int, float, str) else {"metavar": "FILE"}


def _option(parameter: inspect.Parameter, text: str) -> click.Option:
    settings, default = _typing(parameter.annotation), parameter.default
    if parameter.name in _COLUMNS:
        settings = {"metavar": "COLUMN", "multiple": parameter.name == "covariates"}
    elif parameter.name == "rank_by":
        settings = {"metavar": "NAME_OR_FILE", "multiple": True}
        text = "srvs, t, or a ranking made without these labels. Repeat it to compare rankings."
    if default is parameter.empty:
        settings["required"] = True
    elif default is not None and default is not False:
        text += f"  [default: {str(default).strip('()')}]"
    return click.Option([f"--{parameter.name.replace('_', '-')}"], help=text, **settings)


def parameters(*functions: Callable[..., Any]) -> Iterator[click.Parameter]:
    """Those of the first function. The others' docstrings describe what its own does not."""
    described = _described(functions[1:]) | _SHARED | _described(functions[:1]) | _COLUMNS
    everything = inspect.signature(functions[0]).parameters.values()
    positional = [p for p in everything if p.kind is not p.KEYWORD_ONLY]
    for parameter in positional:
        several = parameter.name in _SEVERAL and parameter is positional[-1]
        required = parameter.default is parameter.empty
        metavar = "SETS..." if several and parameter.name == "sets" else None
        yield click.Argument(
            [parameter.name], required, nargs=-1 if several else 1, metavar=metavar
        )
    for parameter in everything:
        if parameter.name == "executor":
            text = "The address of a Dask scheduler to share the work out through."
            yield click.Option(["--scheduler"], metavar="ADDRESS", help=text)
        elif parameter.kind is parameter.KEYWORD_ONLY and parameter.name != "progress":
            yield _option(parameter, described.get(parameter.name, ""))
        if parameter.name == "id_map":
            text = "The id map's columns to translate from and to."
            yield click.Option(["--id-map-columns"], nargs=2, metavar="FROM TO", help=text)
