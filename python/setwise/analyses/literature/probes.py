"""Judging probes by the literature cohesion of the genes that they correlate with."""

from collections.abc import Iterable
from typing import Annotated, Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from setwise import _core
from setwise.analyses.call import Call
from setwise.analyses.literature import depth, probe_choice, probe_shuffles
from setwise.analyses.literature import gold as standards
from setwise.analyses.literature.lpv import SAMPLE_SIZE, lpv_columns, pair_count
from setwise.analyses.literature.model import LiteratureModel, Model, as_model, note_limits
from setwise.analyses.literature.probe_array import (
    Array,
    networks_of,
    prepared,
    sibling_correlations,
)
from setwise.analyses.literature.probe_result import Correlation, ProbeResult, ProbeSettings
from setwise.analyses.literature.probe_shuffles import Windows
from setwise.base import options
from setwise.base.arrays import Floats, Ids, Integers
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.base.options import LEVEL
from setwise.base.paths import as_path
from setwise.data import ids
from setwise.data.digest import digest
from setwise.engine import statistics
from setwise.engine.work import Work
from setwise.inputs import arguments
from setwise.inputs.options import InputOptions
from setwise.inputs.rankings.lists import as_gene_list
from setwise.inputs.sets.matching import match_list

_WINDOWS = tuple(range(100, 1001, 100))


@public
def probe_quality(
    expression: Annotated[arguments.Expression, Help("Probes in rows and samples in columns.")],
    id_map: Annotated[arguments.IdMap, Help("Genes by probe, or `None` if the rows are genes.")],
    model: Model = None,
    *,
    genes: Annotated[
        arguments.GeneList | None,
        Help(
            "The genes whose probes to judge: a list, its path, or names with commas between them."
            " The default is all.",
            metavar="GENES",
        ),
    ] = None,
    groups: Annotated[
        arguments.SetsLike | pd.Series | None,
        Help(
            "Groups that colour the plots, such as exons and introns: the probes of each, as for"
            " gene sets, or a Series of each probe's group.",
            command="A GMT file of groups of probes, such as exons and introns, for the plots.",
        ),
    ] = None,
    gold: Annotated[
        arguments.GeneList | arguments.NamedLists | None,
        Help(
            "The genes that a good probe should find: a list, or several as gene sets. The table"
            " has the figures of the first."
        ),
    ] = None,
    windows: Annotated[
        Iterable[int], Within(2), Help("The numbers of correlated genes to score.")
    ] = _WINDOWS,
    window: Annotated[int, Within(2), Help("The window at which the verdict is given.")] = 500,
    correlation: Annotated[Correlation, Help("How probes are correlated.")] = "pearson",
    absolute: Annotated[bool, Help("Count a negative correlation too.")] = False,
    permutations: Annotated[
        options.Permutations,
        Help("The first shuffles of each probe. They stop early if it is plainly no better."),
    ] = 200,
    fixed_draws: depth.FixedDraws = False,
    seed: options.Seed = 0,
    scale: options.GivenScale = None,
    threads: options.Threads = None,
    progress: options.Progress = None,
    executor: options.Cluster = None,
    **reading: Unpack[arguments.MatrixOptions],
) -> ProbeResult:
    """Judge each probe by the genes that it correlates with, and recommend one for each gene.

    The null hypothesis is that the probe is noise: that shuffling its samples would do as well.
    Verdicts are corrected for the number of probes that are judged.

    Returns
    -------
    ProbeResult
        By (probe, window): `gene size lpv score p_value`, and with `gold` `precision recall
        f_measure gold_p_value`. Its `probes` has the verdicts and the recommendations.

    Examples
    --------
    >>> from setwise import example
    >>> probes = probe_quality(example.EXPRESSION, example.PROBES, genes="MPO").probes
    """
    call = Call(id_map=id_map, scale=scale, **reading)
    model, notes = as_model(model), call.notes
    note_limits(model, notes)
    matrix = call.matrix(expression, by_gene=False)
    array = prepared(matrix, call.options.id_map, model, correlation, notes)
    windows, window = _fit_windows(windows, window, len(array.genes), notes)
    targets = _targets(array, genes, notes)
    group_of = None if groups is None else _group_of(array.probes[targets], groups)
    golds = None if gold is None else standards.as_standards(gold, array.genes, notes)
    first_gold = golds.names[0] if golds else None
    settings = ProbeSettings(
        windows=windows,
        window=window,
        correlation=correlation,
        gold=first_gold,
        model_source=model.settings.source,
        absolute=absolute,
        permutations=permutations,
        seed=seed,
        fixed_draws=fixed_draws,
        verdict_by="p_adjusted",
    )
    with Work(threads, progress, executor) as work:
        found = probe_shuffles.judge_all(array, targets, settings, work)
        judged = windows.index(window)
        p_value = found.p_values(permutations)
        if not fixed_draws:
            p_value[:, judged] = probe_shuffles.deepened(
                array, targets, found, settings, work, notes
            )
        columns = _columns(found, model, work.runner) | {"p_value": p_value}
        order = np.lexsort((-columns["score"][:, judged], p_value[:, judged]))
        targets, neighbours = targets[order], found.neighbours[order]
        table = _table(array, targets, windows, {name: columns[name][order] for name in columns})
        own_gene = _own_gene(array, targets, work)
        listing = summary = None
        if golds is not None:
            scores = pd.DataFrame(columns["score"][order], table.index.unique("probe"), windows)
            own_genes = array.probe_genes[targets]
            listing, summary = standards.evaluate(
                work.runner, golds, neighbours, own_genes, scores, window
            )
    call.digests["expression"] = digest(array.profiles, array.genes[array.probe_genes])
    call.digests.update(model.provenance.digests)
    correlations = sibling_correlations(array, targets)
    verdicts = _verdicts(table.xs(window, level="window")).assign(own_gene=own_gene)
    verdicts = verdicts.join(array.levels).assign(agreement=probe_choice.agreement(correlations))
    verdicts["recommended"] = probe_choice.is_recommended(verdicts, array.levels)
    return ProbeResult(
        table=table if listing is None else table.join(listing.loc[first_gold]),
        settings=settings,
        provenance=call.provenance(),
        notes=notes,
        probes=verdicts if group_of is None else verdicts.assign(group=group_of),
        probe_correlations=correlations,
        gold_table=listing,
        gold_correlations=summary,
        array_genes=array.genes,
        neighbours=neighbours,
        networks=networks_of(array, targets, neighbours, absolute),
    )


def _fit_windows(
    windows: Iterable[int], window: int, genes: int, notes: Notes
) -> tuple[list[int], int]:
    """The windows that the array can fill, and the one of them nearest to `window`."""
    sizes = sorted(set(windows))
    notes.dropped([size for size in sizes if size >= genes], "window", "that the array cannot fill")
    if not (sizes := [size for size in sizes if size < genes]):
        raise InputError(f"The array has only {genes} genes. Pass smaller windows.")
    nearest = min(sizes, key=lambda size: abs(size - window))
    if nearest != window:
        notes.append(f"The verdicts are at a window of {nearest}, the nearest to {window}.")
    return sizes, nearest


def _targets(array: Array, genes: object, notes: Notes) -> Integers:
    """The probes to judge."""
    if genes is None:
        return np.arange(len(array.probes))
    if isinstance(genes, str) and not _names_a_file(genes):
        genes = genes.split(",")
    wanted = as_gene_list(genes, "list of genes", InputOptions.meeting(array.genes), notes)
    chosen = match_list(wanted, array.genes, "the genes", "the array", notes)
    return np.flatnonzero(np.isin(array.probe_genes, chosen))


def _names_a_file(word: str) -> bool:
    """A missing "genes.txt" is still a file, but "Nkx2.5" is a gene."""
    path = as_path(word)
    if word == "-" or path.name != word or path.suffix[1:].isalpha():
        return True
    try:
        return path.exists() and not path.is_dir()
    except OSError:
        # A long list of genes is too long for a file's name.
        return False


def _group_of(probes: Ids, groups: object) -> pd.Series:
    named = standards.as_groups(groups)
    found = pd.Series(np.repeat(named.names, named.sizes), named.genes[named.members.members()])
    found = found[found.index.isin(probes)]
    if found.empty:
        raise InputError(f"The groups hold none of the probes to judge, {listed(probes, 3)}.")
    if found.index.has_duplicates:
        twice = found.index[found.index.duplicated()]
        raise InputError(f"A probe can be in one group only, unlike {listed(twice, 3)}.")
    return pd.Series(found.reindex(probes, fill_value="no group").tolist(), probes)


def _own_gene(array: Array, targets: Integers, work: Work) -> Floats:
    """The probes are in the order of their hashes, so the first are as good as random."""
    probes = np.r_[targets, : min(probe_choice.OTHER_PROBES, len(array.probes))]
    count = min(probe_choice.NEIGHBOURS, len(array.genes) - 1)
    found = _core.Links(work.runner, array.links, array.model_rows[:0]).neighbours(
        work.runner, array.for_the_core([count], False), probes.tolist()
    )
    own, others = np.split(found.reshape(len(probes), count), [len(targets)])
    return probe_choice.own_gene(array.genes, array.probe_genes[targets], own, others)


def _columns(
    found: Windows, model: LiteratureModel, runner: _core.Runner
) -> dict[str, NDArray[Any]]:
    pairs = pair_count(np.minimum(found.size, SAMPLE_SIZE))
    similar = found.shares * pairs
    lpv = lpv_columns(runner, similar, model.similar_share * pairs, pairs)
    return {"size": found.size, **lpv}


def _table(
    array: Array, targets: Integers, windows: list[int], columns: dict[str, Floats]
) -> pd.DataFrame:
    levels = [ids.index(array.probes[targets]), windows]
    index = pd.MultiIndex.from_product(levels, names=["probe", "window"])
    table = pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)
    table.insert(0, "gene", np.repeat(array.genes[array.probe_genes[targets]], len(windows)))
    return table


def _verdicts(at_window: pd.DataFrame) -> pd.DataFrame:
    adjusted = statistics.adjust(at_window["p_value"].to_numpy())
    return at_window[["gene", "score", "p_value"]].assign(
        p_adjusted=adjusted,
        verdict=np.where(adjusted < LEVEL, "supported", "no evidence").tolist(),
        above_mean=at_window["score"] > at_window["score"].mean(),
    )
