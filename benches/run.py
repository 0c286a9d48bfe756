"""Time every analysis and reader beside its peer, and print a Markdown table.

    python benches/run.py [PATTERN] [--alone]

Each figure comes from a fresh process. --alone leaves out the peers and the command line.
"""

import argparse
import inspect
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import pandas as pd

import inputs
import peers
import setwise as sw
from cases import CASES
from setwise import _core
from setwise.inputs.lists import as_gene_list


def _read_matrix(path):
    if path.suffix != ".h5ad":
        return sw.read_expression(path)
    import anndata

    return anndata.read_h5ad(path)


_READERS = {
    "expression": _read_matrix,
    "cells": _read_matrix,
    "sets": sw.read_gene_sets,
    "ranking": sw.read_ranking,
    "result": sw.load,
    "scores": sw.read_expression,
    "trait": sw.read_labels,
    "id_map": sw.read_id_map,
    "model": sw.LiteratureModel.load,
    "genes": lambda path: (
        sw.read_gene_sets(path) if path.suffix == ".gmt" else list(as_gene_list(path, "list"))
    ),
    "background": lambda path: list(as_gene_list(path, "list")),
    "texts": lambda path: pd.read_csv(path, sep="\t", index_col=0, keep_default_na=False)["text"],
}


def peak_megabytes():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def median_seconds(work, budget=3.0):
    """The median of up to 15 runs, or of as many as fit the budget."""
    times, began = [], time.perf_counter()
    while len(times) < 15 and time.perf_counter() - began < budget:
        start = time.perf_counter()
        outcome = work()
        seconds = time.perf_counter() - start
        seconds *= outcome.factor if isinstance(outcome, peers.Scaled) else 1
        times.append(outcome.seconds if isinstance(outcome, peers.Seconds) else seconds)
        del outcome
    return statistics.median(times)


def _files(case):
    """The arguments by name, with data as paths."""
    named = dict(zip(inspect.signature(case.function).parameters, case.inputs, strict=False))
    return {name: v() if callable(v) else v for name, v in (named | case.options).items()}


def in_memory(case):
    given = _files(case)
    if "label_column" in given and given["labels"]:
        sheet = sw.read_samples(given["labels"])
        given["labels"] = sheet[given.pop("label_column")]
        given |= {"blocks": sheet[given["blocks"]]} if "blocks" in given else {}
        given |= (
            {"covariates": sheet[given["covariates"].split(",")]} if "covariates" in given else {}
        )
    if given.pop("each_column", False):
        given["ranking"] = sw.read_expression(given["ranking"])
    readers = {**_READERS, "labels": sw.read_labels}
    return {
        n: readers[n](v) if n in readers and isinstance(v, Path) else v for n, v in given.items()
    }


def _command(case, out):
    name, given = case.function.__name__.replace("_", "-"), _files(case)
    words = ["build-model", name.removeprefix("from-")] if name.startswith("from-") else [name]
    for option, value in given.items():
        if value is None:
            continue
        words += [f"--{option.replace('_', '-')}"] * (option in case.options)
        words += [] if value is True else map(str, value if isinstance(value, tuple) else [value])
    return [sys.executable, "-m", "setwise", *words, "--quiet", "--out", out]


def _measure(case, side):
    warnings.simplefilter("ignore")
    given = _files(case) if case.as_command and side == "peer" else in_memory(case)
    work = case.peer(**given) if side == "peer" else lambda: case.function(**given)
    print(json.dumps([median_seconds(work), peak_megabytes()]))


def _in_new_process(number, side, simd=""):
    words = [sys.executable, __file__, "--measure", str(number), side]
    environment = os.environ | {"SETWISE_SIMD": simd}
    return json.loads(subprocess.check_output(words, env=environment).splitlines()[-1])


def _figure(value):
    return "" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _row(number, case, levels, *, alone):
    _files(case)
    times, peaks = zip(*(_in_new_process(number, "ours", level) for level in levels), strict=True)
    command = theirs = None
    if not alone and not case.function.__name__.startswith("read_"):
        with tempfile.TemporaryDirectory() as folder:
            words = _command(case, f"{folder}/out")
            command = median_seconds(lambda: subprocess.run(words, check=True, capture_output=True))
    if case.peer and not alone:
        theirs = _in_new_process(number, "peer")[0]
    ours = [command] if case.as_command else times
    ratios = " / ".join(_figure(theirs / seconds) for seconds in ours) if theirs else ""
    cells = [f"`{case.function.__name__}`", case.name, *map(_figure, [*times, command, peaks[0]])]
    return [
        *cells,
        case.peer.__doc__ if theirs else "",
        _figure(theirs),
        ratios,
        _figure(case.target),
    ]


def _imports():
    for module in ("setwise", "pandas"):
        words = [sys.executable, "-c", f"import {module}"]
        seconds = median_seconds(partial(subprocess.run, words, check=True), 15)
        yield f"`import {module}` takes {seconds:.2f} s."


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--alone", action="store_true")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        return _measure(CASES[int(arguments.measure[0])], arguments.measure[1])
    if not inputs.DATA.is_dir():
        sys.exit("Set SETWISE_DATA to the public data that docs/performance.md lists.")
    # Children inherit this, so that every tool has the same two cores.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    levels = [level for level in _core.instruction_sets() if not level.startswith("sse")]
    header = ["Call", "Input", *levels, "Command", "Peak MB", "Peer", "Its time", "Ratio", "Target"]
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for number, case in enumerate(CASES):
        if re.search(arguments.pattern, f"{case.function.__name__} {case.name}"):
            print(
                "|", " | ".join(_row(number, case, levels, alone=arguments.alone)), "|", flush=True
            )
    if re.search(arguments.pattern, "import"):
        print("\n" + " ".join(_imports()))


if __name__ == "__main__":
    main()
