"""The literature cohesion of gene sets."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from setwise import _core
from setwise.analyses.call import Call
from setwise.analyses.literature import depth
from setwise.analyses.literature.building import Vocabulary, text_of
from setwise.analyses.literature.lpv import SAMPLE_SIZE, lpv_columns, pair_count
from setwise.analyses.literature.model import (
    LiteratureModel,
    Model,
    as_model,
    links_among,
    note_limits,
    rows_in,
)
from setwise.analyses.literature.shared import descriptions
from setwise.base import options
from setwise.base.arrays import Floats, Ids, Integers, Places, Singles
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError, OptionError, counted, listed
from setwise.base.notes import Notes
from setwise.base.options import LEVEL
from setwise.data import ids
from setwise.data.digest import digest
from setwise.data.sets import IndexedSets, encode
from setwise.engine import statistics
from setwise.engine.work import Work
from setwise.inputs import arguments
from setwise.inputs.options import InputOptions
from setwise.inputs.rankings.lists import as_gene_list
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.output.figures import Directions, Similarities
from setwise.output.summary import Figures
from setwise.results.result import RowName
from setwise.results.schema import result_schema
from setwise.results.set_result import SetResult, set_name, set_table
from setwise.results.settings import SetSettings

_STRATA = 5
_MOST_DRAWN = 80
_SETS_NAMED = 3

Unit = Literal["genes", "pairs"]


@dataclass(frozen=True, kw_only=True)
class CohesionSettings(SetSettings):
    background_size: int
    match_literature: bool
    samples: int | None
    unit: Unit
    permutations: int
    seed: int
    model_source: str
    threshold: float
    #: True of results that were saved before there was a choice.
    fixed_draws: bool = True


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CohesionResult(SetResult):
    """The result of `cohesion`. `vectors` has the model's row for each gene of `sets`."""

    schema = result_schema(
        "cohesion",
        "size similar_fraction lpv score p_value p_adjusted",
        {"sets": GeneSets, "vectors": np.ndarray},
    )
    title = "Cohesion of gene sets"
    _kind_of_rows = "similarity"
    effect, significance = "score", "p_adjusted"

    settings: CohesionSettings
    vectors: Singles

    @property
    def _directions(self) -> Directions:
        text = text_of(self.settings.model_source)
        return Directions(f"alike in {text}", f"unlike in {text}")

    @property
    def finding(self) -> str:
        """Sets are named by what they are about, so the strongest few stand in for themes."""
        if "terms" not in self.table:
            return super().finding
        rows = self.table[self.table["p_adjusted"] < LEVEL].head(_SETS_NAMED)
        text, count = text_of(self.settings.model_source), (self.table["p_adjusted"] < LEVEL).sum()
        sentences = [
            f"{count:,} of {counted(len(self.table), 'set')} {'is' if count == 1 else 'are'} more"
            f" alike in {text} than random sets (adjusted p < {LEVEL})."
        ]
        rows = rows if count else self.table[:1]
        for label, (_, row) in zip(self._labels_of(rows.index), rows.iterrows(), strict=True):
            about = f" has the terms {', '.join(row['terms'])}; it" if row["terms"] else ""
            sentences.append(
                f"{'' if count else 'The strongest, which may be chance: '}{label}"
                f" ({self._caption(row)}){about} centres on {', '.join(row['central_genes'])}."
            )
        return " ".join(sentences)

    def _shown_table(self) -> pd.DataFrame:
        table = super()._shown_table()
        first = table.columns[: table.columns.get_loc("size") + 1]
        return table[
            list(dict.fromkeys([*first, *table.filter(["terms", "central_genes"]), *table]))
        ]

    @property
    def procedure(self) -> str:
        settings = self.settings
        lpv = f"{settings.samples:,} samples" if settings.samples else "the limit of many samples"
        matched = ", matched on the amount of text" if settings.match_literature else ""
        return (
            "Two genes count as similar if the cosine of their vectors in a model built from"
            f" {settings.model_source} is at least {settings.threshold:.3g}, its 95th percentile."
            f" LPv is Fisher's exact test on {lpv} of up to {SAMPLE_SIZE} {settings.unit}. The"
            f" p-value compares a set's share of similar pairs with {settings.permutations:,}"
            f" random sets of its size from {settings.background_size:,} background genes{matched}"
            f" (seed {settings.seed}).{'' if settings.fixed_draws else depth.IN_WORDS}"
        )

    def _figure_of_rows(self, names: tuple[RowName, ...]) -> Similarities:
        if len(names) > 1 or names[0] not in self.sets:
            raise InputError(f"Name one set of the table, which has {listed(self.table.index, 3)}.")
        title, sets = self._label(names[0]), self.sets.indexed
        members = np.sort(sets.places(set_name(names[0])))
        rows = members[:_MOST_DRAWN]
        if len(rows) < len(members):
            title += f" ({len(rows)} of {len(members)} genes)"
        vectors, genes = self.vectors[rows], sets.genes[rows]
        cosines = pd.DataFrame(vectors @ vectors.T, genes, genes)
        return Similarities(cosines, title, self.settings.threshold)

    def figures(self, top: int | None = None) -> Figures:
        strongest = self.table.index[0]
        return {**super().figures(top), "similarity": lambda: self._figure_of_rows((strongest,))}


@public
def cohesion(
    sets: arguments.Sets,
    model: Model = None,
    *,
    background: Annotated[
        arguments.GeneList | Literal["model"],
        Help('The genes that could have been picked, or "model" for all. Sets are cut to it.'),
    ],
    match_literature: Annotated[
        bool, Help("Draw random sets that have as much written about their genes as the real one.")
    ] = False,
    samples: Annotated[
        int | None,
        Within(1, 100_000),
        Help(
            "Estimate LPv from this many samples, as the paper does with 1,000, and not from their"
            " limit."
        ),
    ] = None,
    unit: Annotated[Unit, Help("Whether a sample is of 50 genes, or of 50 pairs.")] = "genes",
    permutations: options.Permutations = 1000,
    fixed_draws: depth.FixedDraws = False,
    seed: options.Seed = 0,
    min_size: Annotated[options.MinSize, Within(2)] = 5,
    max_size: options.MaxSize = 2000,
    id_map: Annotated[
        arguments.IdMap, Help("From the ids of the sets and the background to the model's.")
    ] = None,
    threads: options.Threads = None,
    progress: options.Progress = None,
) -> CohesionResult:
    """Score how alike the texts on each set's genes are, and say what the set is about.

    The null hypothesis of `p_value` is that the set is a random draw from the background. `lpv`
    ranks sets as the paper does, but is not a calibrated p-value.

    Returns
    -------
    CohesionResult
        By set, smallest p-value and then highest score first: `size similar_fraction lpv score
        p_value p_adjusted terms central_genes`. `size` counts the genes that the model has.

    Examples
    --------
    >>> cohesion("hallmark", background="model").table.loc["HALLMARK_MYOGENESIS", "terms"][0]
    'muscle'
    """
    call = Call(sets, id_map=id_map)
    sizes = call.sizes(min_size, max_size)
    model, collection = as_model(model), call.sets()
    note_limits(model, call.notes)
    finder = _Finder(model, call.options, call.notes)
    pool, names = finder.background_rows(background), ids.array(model.genes)
    members = collection.member_genes
    rows = finder.rows(members, "the sets")
    # Genes without literature keep their own names, so that the notes still count them.
    places, spellings = pd.factorize(np.where(rows < 0, members, names[rows]))
    respelt = collection.onto_found(spellings, places)
    matched = call.match(respelt, names[pool], sizes, data="the background in the model")
    settings = CohesionSettings(
        **sizes.as_dict(),
        background_size=len(pool),
        match_literature=match_literature,
        samples=samples,
        unit=unit,
        permutations=permutations,
        seed=seed,
        model_source=model.settings.source,
        threshold=model.threshold,
        fixed_draws=fixed_draws,
    )
    strata = _strata(model, pool) if match_literature else np.zeros(len(pool), np.uint32)
    with Work(threads, progress) as work:
        links = links_among(model, pool, work.runner)
        linked = links.linked_pairs(work.runner, matched.members)
        fraction = linked / pair_count(matched.sizes)
        lpv = _lpv(model, links, matched, fraction, settings, work.runner)

        def draw(rows: Integers, count: int, seed: int) -> tuple[Integers, Integers]:
            work.bar.start("Random sets", count)
            hits = links.random_sets_as_linked(
                work.runner, matched.select(rows).members, linked[rows], strata, count, seed
            )
            return hits.astype(np.int64), np.full(len(rows), count)

        hits, draws = draw(np.arange(len(matched)), permutations, seed)
        p_value = statistics.sampled_p(hits, draws)
        if not fixed_draws:
            p_value = depth.deepened(p_value, hits, draws, draw, seed, call.notes)
        vocabulary = Vocabulary(*model.vocabulary) if model.vocabulary else None
        described = descriptions(model.vectors, vocabulary, pool, matched, work.runner)
    columns = {
        "similar_fraction": fraction,
        **lpv,
        "p_value": p_value,
        "p_adjusted": statistics.adjust(p_value),
        **described,
    }
    call.digests.update(model.provenance.digests, background=digest(pool))
    used = np.flatnonzero(matched.is_member)
    return CohesionResult(
        table=set_table(matched, columns, np.lexsort((-lpv["score"], p_value))),
        settings=settings,
        provenance=call.provenance(),
        notes=call.notes,
        sets=GeneSets.of(matched.cut_to(used)),
        vectors=model.vectors[pool[used]],
    )


@dataclass(frozen=True)
class _Finder:
    """Finds the user's genes in the model."""

    model: LiteratureModel
    options: InputOptions
    notes: Notes

    def rows(self, genes: Ids, what: str) -> Integers:
        id_map = self.options.id_map
        names = genes if id_map is None else id_map.translate(genes, self.notes)
        found = rows_in(self.model, names, self.notes, translate=self.options.translate)
        ids.require_overlap(found, {what: names, "the model": ids.array(self.model.genes)})
        self.notes.dropped(genes[found < 0], "gene", f"of {what} that the model lacks")
        return found

    def background_rows(self, background: object) -> Integers:
        if background is None:
            raise OptionError(
                "background", "is required: the genes that could have been picked, or 'model'."
            )
        if isinstance(background, str) and background == "model":
            return np.arange(len(self.model))
        found = self.rows(
            as_gene_list(background, "background", self.options, self.notes), "the background"
        )
        return np.unique(found[found >= 0])


def _strata(model: LiteratureModel, pool: Places) -> NDArray[np.uint32]:
    if model.amounts is None:
        raise InputError(
            "A model made from embeddings does not know how much literature a gene has."
        )
    amounts = model.amounts[pool]
    edges = np.quantile(amounts, np.arange(1, _STRATA) / _STRATA)
    _, strata = np.unique(np.searchsorted(edges, amounts), return_inverse=True)
    return strata.astype(np.uint32)


def _lpv(
    model: LiteratureModel,
    links: _core.Links,
    sets: IndexedSets,
    fraction: Floats,
    settings: CohesionSettings,
    runner: _core.Runner,
) -> dict[str, Floats]:
    of_genes = settings.unit == "genes"
    drawn = np.minimum(sets.sizes if of_genes else pair_count(sets.sizes), SAMPLE_SIZE)
    pairs = pair_count(drawn) if of_genes else drawn
    if settings.samples is None:
        return lpv_columns(runner, fraction * pairs, model.similar_share * pairs, pairs)
    sampling = settings.unit, settings.samples, settings.seed
    own = links.sampled_means(runner, sets.members, drawn.astype(np.uint32), *sampling)
    # The whole model is sampled once for each size of sample.
    sizes, size_of_set = np.unique(drawn, return_inverse=True)
    everything = np.arange(len(model))
    wholes = encode(np.full(len(sizes), len(model)), np.tile(everything, len(sizes)))
    all_links = links_among(model, everything, runner)
    usual = all_links.sampled_means(runner, wholes, sizes.astype(np.uint32), *sampling)
    return lpv_columns(runner, own, usual[size_of_set], pairs)
