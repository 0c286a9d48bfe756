"""Time every analysis and reader beside its peer, and print a Markdown table.

    python benches/run.py [PATTERN] [--alone]

Each figure comes from a fresh process. --alone leaves out the peers, the files and the command.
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
from typing import NamedTuple

import pandas as pd
import psutil

import inputs
import peers
import setwise as sw
from cases import CASES
from setwise import _core
from setwise.inputs.rankings.lists import as_gene_list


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
    "self": sw.read_gene_sets,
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


def _processor_seconds():
    """With those of child processes, ended or not."""
    workers = psutil.Process().children(recursive=True)
    return sum(os.times()[:4]) + sum(sum(worker.cpu_times()[:2]) for worker in workers)


def median_seconds(work, budget=1.0):
    """The median of up to 15 runs, or of as many as fit the budget."""
    return timed(work, budget).seconds


class Timing(NamedTuple):
    seconds: float
    is_scaled: bool
    kept_one_core_busy: bool


def timed(work, budget=1.5):
    times, began, used = [], time.perf_counter(), _processor_seconds()
    while len(times) < 15 and time.perf_counter() - began < budget:
        start = time.perf_counter()
        outcome = work()
        seconds = time.perf_counter() - start
        is_scaled = isinstance(outcome, peers.Scaled) and bool(outcome.factor != 1)
        seconds *= outcome.factor if is_scaled else 1
        times.append(outcome.seconds if isinstance(outcome, peers.Seconds) else seconds)
        del outcome
    cores = (_processor_seconds() - used) / (time.perf_counter() - began)
    return Timing(statistics.median(times), is_scaled, cores < 1.25)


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
    if case.converts:
        given |= {name: convert(given[name]) for name, convert in case.converts.items()}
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
        for one in value if isinstance(value, list) else [value]:
            words += [f"--{option.replace('_', '-')}"] * (option in case.options)
            words += [] if one is True else map(str, one if isinstance(one, tuple) else [one])
    return [sys.executable, "-m", "setwise", *words, "--quiet", *(["--out", out] if out else [])]


def _measure(case, side):
    warnings.simplefilter("ignore")
    if side.isdigit():
        given = _files(case) if case.as_command else in_memory(case)
        print(json.dumps(timed(case.peers[int(side)](**given))))
        return
    given = _files(case) if side == "files" else in_memory(case)
    print(json.dumps([median_seconds(lambda: case.function(**given)), peak_megabytes()]))


def _in_new_process(number, side, simd=""):
    words = [sys.executable, __file__, "--measure", str(number), side]
    environment = os.environ | {"SETWISE_SIMD": simd}
    return json.loads(subprocess.check_output(words, env=environment).splitlines()[-1])


def _figure(value):
    return "" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _seconds_of(words, budget=1.5):
    return median_seconds(partial(subprocess.run, words, check=True, capture_output=True), budget)


def _beside(peer, timing, ours):
    marks = "†" * timing.is_scaled + "‡" * timing.kept_one_core_busy
    ratios = " / ".join(_figure(timing.seconds / seconds) for seconds in ours)
    return peer.__doc__ + marks, _figure(timing.seconds), ratios


def _row(number, case, levels, *, alone):
    _files(case)
    measured = [_in_new_process(number, "ours", level) for level in levels]
    times, peaks = map(list, zip(*measured, strict=True))
    widest = [times[0]]

    def time_again():
        # A slow minute of the host's must not decide a short call's ratio.
        if not alone and case.peers and widest[0] < 0.5:
            widest.append(_in_new_process(number, "ours", levels[0])[0])

    files = command = None
    if not alone and case.has_command:
        files = _in_new_process(number, "files")[0]
        with tempfile.TemporaryDirectory() as folder:
            command = _seconds_of(_command(case, f"{folder}/out"))
    time_again()
    rivals = [] if alone else case.peers
    timings = [Timing(*_in_new_process(number, str(place))) for place in range(len(rivals))]
    time_again()
    times[0] = statistics.median(widest)
    compared = [
        _beside(peer, timing, [command] if case.as_command else times)
        for peer, timing in zip(rivals, timings, strict=True)
    ]
    return [
        f"`{case.function.__name__}`",
        case.name,
        *map(_figure, [*times, files, command, peaks[0]]),
        *("<br>".join(cells[place] for cells in compared) for place in range(3)),
    ]


def _start_up():
    case = next(case for case in CASES if case.as_command)
    with tempfile.TemporaryDirectory() as folder:
        commands = {
            'python -c "import pandas"': [sys.executable, "-c", "import pandas"],
            "setwise --help": [sys.executable, "-m", "setwise", "--help"],
            "setwise gsea": _command(case, None),
            "setwise gsea --out": _command(case, f"{folder}/out"),
        }
        # In turns, so that a slow minute slows them all alike.
        rounds = [[_seconds_of(words, 0.01) for words in commands.values()] for _ in range(9)]
    times = [statistics.median(column) for column in zip(*rounds, strict=True)]
    yield "\n| Command | Seconds | Over importing pandas |\n|---|---|---|"
    for name, seconds in zip(commands, times, strict=True):
        yield f"| `{name}` | {_figure(seconds)} | {seconds / times[0]:.2f} |"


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
    header = ["Call", "Input", *levels, "Files", "Command", "Peak MB", "Peer", "Its time", "Ratio"]
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for number, case in enumerate(CASES):
        if re.search(arguments.pattern, f"{case.function.__name__} {case.name}"):
            print(
                "|", " | ".join(_row(number, case, levels, alone=arguments.alone)), "|", flush=True
            )
    if re.search(arguments.pattern, "start-up"):
        print(*_start_up(), sep="\n")


if __name__ == "__main__":
    main()
