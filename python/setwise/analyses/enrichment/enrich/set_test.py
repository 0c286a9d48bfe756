"""What `enrich` asks of a test of sets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple, Protocol

from setwise.analyses.enrichment.competitive import priors
from setwise.analyses.enrichment.competitive.competition import Tested
from setwise.analyses.enrichment.enrich.gene_tests import GeneTests
from setwise.base.notes import Notes
from setwise.base.options import Side
from setwise.data.sets import IndexedSets
from setwise.engine.work import Work
from setwise.inputs.references import Reference, Source
from setwise.output.figures import Directions
from setwise.results.settings import SetSettings
from setwise.results.walk_result import WalkSettings

Alternative = Literal[Side, "mixed"]


@dataclass(frozen=True, kw_only=True)
class EnrichSettings(SetSettings, WalkSettings):
    #: Each contrast's weights by class. `None` for a continuous trait.
    contrast: dict[str, dict[str, float]] | None
    #: Whether those are every pair of classes, which were tested as one.
    any_change: bool = False
    blocks: str | None
    covariates: list[str]
    alternative: Alternative
    correlation: Source
    coverage: priors.Coverage = None
    trend: bool
    permutations: int
    draws: int
    seed: int
    #: For single cells, the columns of donors, and that of cell types.
    replicates: list[str]
    by: str | None
    min_cells: int


class Task(NamedTuple):
    genes: GeneTests
    sets: IndexedSets
    settings: EnrichSettings
    reference: Reference | None
    notes: Notes


class SetTest(Protocol):
    draws_per_permutation: ClassVar[int]
    #: What a score's sign means, if it is not that one class is the higher.
    directions: ClassVar[Directions | None]
    #: Whether a set's p-value stays the same among other sets.
    stands_alone: ClassVar[bool]

    def usable(self, sets: IndexedSets) -> IndexedSets:
        """The sets as it takes them, or an error."""

    def run(self, task: Task, work: Work) -> list[Tested]:
        """For each contrast."""

    def in_words(self, settings: EnrichSettings, scoring: Callable[[str, str], str]) -> str:
        """For `methods`. `scoring` words a running sum, and any weights."""
