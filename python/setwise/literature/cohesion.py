"""The literature cohesion of gene sets."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from setwise import _core, ids, options, plots, provenance, statistics
from setwise import id_map as id_maps
from setwise.enrichment.set_result import SetResult
from setwise.enrichment.walked import set_table
from setwise.errors import InputError, Notes, listed
from setwise.gene_sets import encode
from setwise.inputs.id_map import as_id_map
from setwise.inputs.sets import as_gene_list, as_gene_sets, match_sets
from setwise.literature.concepts import Singles
from setwise.literature.model import LiteratureModel, as_model
from setwise.results import Drawing
from setwise.statistics import Floats
from setwise.work import Work

#: The genes, or pairs, in one of the paper's samples.
SAMPLE_SIZE = 50
_STRATA = 5
_MOST_DRAWN = 80


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CohesionResult(SetResult):
    """The result of `cohesion`. `vectors` has the model's row for each gene of `sets`."""

    kind = "cohesion"
    title = "Literature cohesion"
    effect, significance = "score", "p_adjusted"

    vectors: Singles

    @property
    def _ends(self) -> tuple[str, str]:
        return "alike in its literature", "unlike in its literature"

    @property
    def methods(self) -> str:
        params = self.params
        lpv = f"{params['samples']:,} samples" if params["samples"] else "the limit of many samples"
        matched = ", matched on the amount of literature" if params["match_literature"] else ""
        return (
            "Two genes count as similar if the cosine of their vectors in a model built from"
            f" {params['model_source']} is at least {params['threshold']:.3g}, its 95th percentile."
            f" LPv is Fisher's exact test on {lpv} of up to {SAMPLE_SIZE} {params['unit']}. The"
            f" p-value compares a set's share of similar pairs with {params['permutations']:,}"
            f" random sets of its size from {params['background_size']:,} background genes{matched}"
            f" (seed {params['seed']})."
        )

    def _draw_rows(self, names: tuple[Any, ...], ax: Any) -> Any:
        if len(names) > 1 or names[0] not in self.sets:
            raise InputError(f"Name one set of the table, which has {listed(self.table.index, 3)}.")
        members = np.sort(self.sets._sets.get(self.sets._places[names[0]]))
        rows, genes = members[:_MOST_DRAWN], self.sets._genes[members[:_MOST_DRAWN]]
        title = names[0] + (
            f" ({len(rows)} of {len(members)} genes)" if len(rows) < len(members) else ""
        )
        cosines = pd.DataFrame(self.vectors[rows] @ self.vectors[rows].T, genes, genes)
        return plots.similarities(cosines, title, self.params["threshold"], ax=ax)

    def _drawings(self) -> dict[str, Drawing]:
        top = (self.table.index[0],)
        return {**super()._drawings(), "similarity": lambda ax: self._draw_rows(top, ax)}


def pair_count(genes: Any) -> Any:
    return genes * (genes - 1) // 2


def lpv_columns(runner: _core.Runner, linked: Any, usual: Any, pairs: Any) -> dict[str, Floats]:
    """LPv and its score, from the mean similar pairs in a set's samples and in the model's."""
    linked, usual = (np.rint(count).astype(np.int64) for count in (linked, usual))
    log_p = statistics.log_fisher_tail(runner, linked, linked + usual, pairs, 2 * pairs)
    return {"lpv": statistics.p_from_log(log_p), "score": log_p / -np.log(10) + 0.0}


def cohesion(
    sets: Any,
    model: Any,
    *,
    background: Any,
    match_literature: bool = False,
    samples: int | None = None,
    unit: str = "genes",
    permutations: int = 1000,
    seed: int = 0,
    min_size: int = 5,
    max_size: int = 2000,
    id_map: Any = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> CohesionResult:
    """Score how alike the literature of each set's genes is.

    The null hypothesis of `p_value` is that the set is a random draw from the background. `lpv`
    ranks sets as the paper does, but is not a calibrated p-value.

    Parameters
    ----------
    model
        A `LiteratureModel` or its path.
    background
        The genes that could have been picked, or "model" for all. Sets are cut to it.
    match_literature
        Draw random sets that have as much written about their genes as the real one.
    samples
        Estimate LPv from this many samples, as the paper does with 1,000, and not from their limit.
    unit
        Whether a sample is of 50 "genes", or of 50 "pairs".
    id_map
        From the ids of the sets and the background to the model's.

    Returns
    -------
    CohesionResult
        By set, smallest p-value and then highest score first: `size similar_fraction lpv score
        p_value p_adjusted`. `size` counts the genes that have literature.
    """
    notes = Notes()
    model, collection = as_model(model), as_gene_sets(sets)
    options.choice("unit", unit, ("genes", "pairs"))
    samples = None if samples is None else options.whole("samples", samples, 1, 100_000)
    permutations, seed = options.permutations(permutations), options.seed(seed)
    pairs = None if id_map is None else as_id_map(id_map, notes)

    def rows_of(genes: ids.Ids, what: str) -> Any:
        names = genes if pairs is None else id_maps.translate(genes, pairs, notes)
        found = model._find(names, notes)
        ids.require_overlap(found, {what: names, "the model": ids.array(model.genes)})
        notes.dropped(genes[found < 0], "gene", f"of {what} with no literature")
        return found

    if background is None:
        raise InputError(
            "background is required: the genes that could have been picked, or 'model'."
        )
    pool = np.arange(len(model))
    if not (isinstance(background, str) and background == "model"):
        pool = np.intersect1d(
            pool, rows_of(as_gene_list(background, "background"), "the background")
        )
    names, held = ids.array(model.genes), collection._held_genes
    targets = np.full(len(held), -1)
    targets[held] = rows_of(collection._genes[held], "the sets")
    known = collection._with(collection._names, names, collection._sets.renumber(targets))
    sizes = options.whole("min_size", min_size, 2), max_size
    matched = match_sets(known, names[pool], sizes, notes, data="the background")
    members, size = matched._sets, matched._sets.sizes()
    strata = _strata(model, pool) if match_literature else np.zeros(len(pool), np.uint32)
    drawn = np.minimum(size if unit == "genes" else pair_count(size), SAMPLE_SIZE)
    sampled_pairs = pair_count(drawn) if unit == "genes" else drawn
    with Work(threads, progress) as work:
        links = model._links_among(work.runner, pool)
        linked = links.linked_pairs(work.runner, members)
        fraction = linked / pair_count(size)
        means = fraction * sampled_pairs, model._linked_share * sampled_pairs
        if samples is not None:
            own = links.sampled_means(
                work.runner, members, drawn.astype(np.uint32), unit, samples, seed
            )
            means = own, _sample_model(model, drawn, (unit, samples, seed), work)
        columns = {"similar_fraction": fraction, **lpv_columns(work.runner, *means, sampled_pairs)}
        work.bar.start("Random sets", permutations)
        hits = links.random_sets_as_linked(work.runner, members, linked, strata, permutations, seed)
    p_value = statistics.sampled_p(hits.astype(np.int64), permutations)
    columns |= {"p_value": p_value, "p_adjusted": statistics.adjust(p_value)}
    settings: dict[str, Any] = {
        "background_size": len(pool),
        "match_literature": bool(match_literature),
    }
    settings |= {"samples": samples, "unit": unit, "permutations": permutations, "seed": seed}
    settings |= {"model_source": model.params["source"], "threshold": model.threshold}
    settings |= provenance.set_settings(collection, min_size, max_size) | provenance.way_in(id_map)
    digests = {
        **model.params["digests"],
        "sets": collection._digest,
        "background": provenance.digest(pool),
    }
    used = np.flatnonzero(matched._held_genes)
    compact = matched._with(
        matched._names, names[pool[used]], members.renumber(ids.places(used, len(pool)))
    )
    return CohesionResult(
        table=set_table(matched, columns, np.lexsort((-columns["score"], p_value))),
        params=provenance.params(settings, **digests),
        notes=list(dict.fromkeys(notes)),
        sets=compact,
        vectors=model.vectors[pool[used]],
    )


def _strata(model: LiteratureModel, pool: Any) -> Any:
    if model.amounts is None:
        raise InputError(
            "A model made from embeddings does not know how much literature a gene has."
        )
    amounts = model.amounts[pool]
    edges = np.quantile(amounts, np.arange(1, _STRATA) / _STRATA)
    return np.unique(np.searchsorted(edges, amounts), return_inverse=True)[1].astype(np.uint32)


def _sample_model(
    model: LiteratureModel, drawn: Any, sampling: tuple[str, int, int], work: Work
) -> Floats:
    """The mean similar pairs in samples of each size from the whole model."""
    sizes, which = np.unique(drawn, return_inverse=True)
    everything = np.arange(len(model))
    wholes = encode(np.full(len(sizes), len(model)), np.tile(everything, len(sizes)))
    links = model._links_among(work.runner, everything)
    return links.sampled_means(work.runner, wholes, sizes.astype(np.uint32), *sampling)[which]
