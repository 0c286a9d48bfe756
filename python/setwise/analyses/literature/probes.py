"""Judging probes by the literature cohesion of the genes that they correlate with."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Annotated, Any, NamedTuple, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from setwise import _core
from setwise.analyses.call import Call
from setwise.analyses.literature import depth, probe_choice
from setwise.analyses.literature import gold as standards
from setwise.analyses.literature.lpv import SAMPLE_SIZE, lpv_columns, pair_count
from setwise.analyses.literature.model import LiteratureModel, Model, as_model, note_limits, rows_in
from setwise.analyses.literature.probe_result import Correlation, ProbeResult, ProbeSettings
from setwise.base import options
from setwise.base.arrays import Bits, Floats, Ids, Integers, Singles, divide_rounding_up, places_in
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.base.options import LEVEL
from setwise.base.paths import as_path
from setwise.data import ids
from setwise.data.digest import digest
from setwise.data.id_map import IdMap
from setwise.data.matrix import Matrix, standardise, uncorrelatable_rows
from setwise.engine import statistics
from setwise.engine.work import Work
from setwise.inputs import arguments
from setwise.inputs.options import InputOptions
from setwise.inputs.rankings.lists import as_gene_list
from setwise.inputs.sets.matching import match_list

_WINDOWS = tuple(range(100, 1001, 100))
_SMALLEST_SHARD = 16
#: The core makes this many further shuffles of a probe at a time.
_LANES = 16
#: Probes share further shuffles if their kurtosis is within one such factor, counted from 2.
_LIKE_SHAPE = 2.5
_NETWORKS_KEPT, _GENES_IN_A_NETWORK = 50, 50


@dataclass(frozen=True)
class _Array:
    probes: Ids
    #: Those with literature come first.
    genes: Ids
    probe_genes: NDArray[np.uint32]
    #: Centred, and of unit length.
    profiles: Singles
    #: The model's bits, and the row there of each gene with literature.
    links: Bits
    model_rows: NDArray[np.uint32]
    #: By probe: `intensity spread`.
    levels: pd.DataFrame

    def for_the_core(self, windows: list[int], absolute: bool) -> Any:
        return self.profiles, self.probe_genes, windows, absolute


class _Windows(NamedTuple):
    """Each has a row for each probe, and all but `neighbours` a column for each window."""

    neighbours: NDArray[np.uint32]
    size: Integers
    linked: Integers
    #: The shuffles that did as well, and those that were tried.
    hits: Integers
    draws: Integers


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
    array = _prepare(matrix, call.options.id_map, model, correlation, notes)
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
        found = _judge_all(array, targets, settings, work)
        judged = windows.index(window)
        # A run that ended early did so on a hit, so has no need of the extra one.
        p_value = np.where(
            found.draws < permutations,
            found.hits / found.draws,
            statistics.sampled_p(found.hits, found.draws),
        )
        if not fixed_draws:
            shares = found.linked[:, judged] / np.maximum(pair_count(found.size[:, judged]), 1)
            draw = _FurtherShuffles(array, targets, shares, settings, work)
            first = p_value[:, judged], found.hits[:, judged], found.draws[:, judged]
            p_value[:, judged] = depth.deepened(*first, draw, seed, notes)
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
    correlations = _probe_correlations(array, targets)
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
        networks=_networks(array, targets, neighbours, absolute),
    )


def _prepare(
    matrix: Matrix,
    id_map: IdMap | None,
    model: LiteratureModel,
    correlation: Correlation,
    notes: Notes,
) -> _Array:
    if len(matrix.samples) < 4:
        raise InputError(f"Correlating probes needs at least 4 samples, not {len(matrix.samples)}.")
    matrix = matrix.rows(ids.hash_order(matrix.genes))
    probes, values = matrix.genes, matrix.values
    symbols = probes if id_map is None else id_map.translate(probes, notes)
    logs = np.log2(np.maximum(values, 1)) if matrix.scale == "linear" else values
    levels = {"intensity": logs.mean(axis=1), "spread": logs.std(axis=1, ddof=1)}
    if correlation == "spearman":
        values = pd.DataFrame(values).rank(axis=1).to_numpy()
    values = standardise(values)
    unusable = uncorrelatable_rows(values)
    notes.dropped(probes[unusable], "probe", "with missing values or no variation")
    kept = ~unusable & (symbols != "")
    gene_of_probe, genes = pd.factorize(symbols[kept])
    rows = rows_in(model, genes, notes)
    ids.require_overlap(rows, {"the array": genes, "the model": ids.array(model.genes)})
    known = (rows >= 0) & ~pd.Index(rows).duplicated()
    notes.append(
        f"{known.sum():,} of the array's {len(genes):,} genes are in the model; only they"
        " are scored."
    )
    known_first = np.argsort(~known, kind="stable")
    return _Array(
        probes=probes[kept],
        genes=genes[known_first],
        probe_genes=places_in(known_first)[gene_of_probe].astype(np.uint32),
        profiles=np.ascontiguousarray(values[kept] / np.sqrt(values.shape[1] - 1), np.float32),
        links=model.links,
        model_rows=rows[known].astype(np.uint32),
        levels=pd.DataFrame(levels, ids.index(probes, "probe"))[kept],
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


def _targets(array: _Array, genes: object, notes: Notes) -> Integers:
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


def _judge_all(array: _Array, targets: Integers, settings: ProbeSettings, work: Work) -> _Windows:
    work.bar.start("Probes", len(targets))
    shards = work.split(targets, _SMALLEST_SHARD)
    parts_by_field = zip(*work.map(_judge, (array, settings), shards), strict=True)
    return _Windows(*(np.concatenate(parts).reshape(len(targets), -1) for parts in parts_by_field))


def _judge(plan: tuple[_Array, ProbeSettings], runner: _core.Runner, targets: Integers) -> _Windows:
    array, settings = plan
    # A probe's shuffles follow from its own id, so do not depend on which others are judged.
    keyed = list(zip(targets.tolist(), ids.hashes(array.probes[targets]).tolist(), strict=True))
    given = array.for_the_core(settings.windows, settings.absolute)
    judged = _core.Links(runner, array.links, array.model_rows).judge_probes(
        runner, given, keyed, settings.permutations, settings.seed
    )
    return _Windows(judged.neighbours, judged.size, judged.linked, judged.hits, judged.draws)


class _FurtherShuffles:
    """A `depth.Draw` at the window that is judged.

    Only the shape of a profile survives a shuffle. So probes of like shape take turns to add to one
    series of shuffles, and each reads on in it from where it had got to.
    """

    def __init__(
        self, array: _Array, targets: Integers, shares: Floats, settings: ProbeSettings, work: Work
    ) -> None:
        self._array, self._targets, self._shares = array, targets, shares
        self._settings, self._work = settings, work
        kurtosis = array.profiles.shape[1] * np.sum(array.profiles[targets] ** 4, axis=1)
        self._shapes = np.floor(np.log(kurtosis / 2) / np.log(_LIKE_SHAPE))
        self._series = {shape: np.zeros(0) for shape in self._shapes}
        self._read = np.zeros(len(targets), np.int64)

    def __call__(self, rows: Integers, count: int, seed: int) -> tuple[Integers, Integers]:
        shapes, hits = self._shapes[rows], []
        for shape in np.unique(shapes):
            own = rows[shapes == shape]
            self._extend(shape, self._targets[own], self._read[own].max() + count, seed)
        for row, shape in zip(rows, shapes, strict=True):
            drawn = self._series[shape][self._read[row] :][:count]
            hits.append(np.count_nonzero(drawn >= self._shares[row]))
        self._read[rows] += count
        return np.array(hits), np.full(len(rows), count)

    def _extend(self, shape: float, probes: Integers, length: int, seed: int) -> None:
        if (runs := divide_rounding_up(length - len(self._series[shape]), _LANES)) <= 0:
            return
        turns, work = np.resize(probes, runs), self._work
        keys = ids.hashes(self._array.probes[turns]) + np.arange(runs, dtype=np.uint64)
        work.bar.start("Further shuffles", runs)
        shards = work.split(list(zip(turns.tolist(), keys.tolist(), strict=True)), _SMALLEST_SHARD)
        drawn = work.map(_shuffled, (self._array, self._settings, seed), shards)
        self._series[shape] = np.concatenate([self._series[shape], *drawn])


def _shuffled(
    plan: tuple[_Array, ProbeSettings, int], runner: _core.Runner, keyed: list[tuple[int, int]]
) -> Floats:
    array, settings, seed = plan
    given = array.for_the_core([settings.window], settings.absolute)
    return _core.Links(runner, array.links, array.model_rows).shuffled(runner, given, keyed, seed)


def _own_gene(array: _Array, targets: Integers, work: Work) -> Floats:
    """The probes are in the order of their hashes, so the first are as good as random."""
    probes = np.r_[targets, : min(probe_choice.OTHER_PROBES, len(array.probes))]
    count = min(probe_choice.NEIGHBOURS, len(array.genes) - 1)
    found = _core.Links(work.runner, array.links, array.model_rows[:0]).neighbours(
        work.runner, array.for_the_core([count], False), probes.tolist()
    )
    own, others = np.split(found.reshape(len(probes), count), [len(targets)])
    return probe_choice.own_gene(array.genes, array.probe_genes[targets], own, others)


def _columns(
    found: _Windows, model: LiteratureModel, runner: _core.Runner
) -> dict[str, NDArray[Any]]:
    pairs = pair_count(np.minimum(found.size, SAMPLE_SIZE))
    similar = found.linked / np.maximum(pair_count(found.size), 1) * pairs
    lpv = lpv_columns(runner, similar, model.similar_share * pairs, pairs)
    return {"size": found.size, **lpv}


def _table(
    array: _Array, targets: Integers, windows: list[int], columns: dict[str, Floats]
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


def _probe_correlations(array: _Array, targets: Integers) -> pd.DataFrame:
    by_gene = pd.Series(targets).groupby(array.probe_genes[targets]).agg(list)
    pairs = [pair for probes in by_gene for pair in combinations(probes, 2)]
    first, second = np.array(pairs, np.int64).reshape(-1, 2).T
    levels = [array.genes[array.probe_genes[first]], array.probes[first], array.probes[second]]
    index = pd.MultiIndex.from_arrays(levels, names=["gene", "probe", "other"])
    correlation = np.vecdot(array.profiles[first], array.profiles[second]).astype(float)
    return pd.DataFrame({"correlation": correlation}, index)


def _networks(
    array: _Array, targets: Integers, neighbours: NDArray[np.uint32], absolute: bool
) -> Singles:
    """For the first probes, the correlations between their nearest genes."""
    networks = []
    for probe, genes in zip(
        targets[:_NETWORKS_KEPT], neighbours[:, :_GENES_IN_A_NETWORK], strict=False
    ):
        others = np.flatnonzero(np.isin(array.probe_genes, genes))
        closeness = pd.Series(array.profiles[others] @ array.profiles[probe], others)
        by_gene = (closeness.abs() if absolute else closeness).groupby(array.probe_genes[others])
        profiles = array.profiles[by_gene.idxmax()[genes].to_numpy()]
        networks.append(profiles @ profiles.T)
    return np.array(networks)
