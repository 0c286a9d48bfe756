"""Which annotations the user wants, and the ontology to read them by."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from setwise.base.declarations import Help
from setwise.data.ontology import Ontology

EvidenceCodes = Annotated[
    str | Iterable[str] | None,
    Help(
        'The evidence codes to keep, such as "IDA,IMP", "experimental" or "all". The default is'
        " all but ND (no data).",
        metavar="CODES",
    ),
]
WithoutEvidence = Annotated[
    str | Iterable[str] | None,
    Help('Evidence codes to leave out too, such as "IEA" (electronic).', metavar="CODES"),
]


@dataclass(frozen=True, kw_only=True)
class TermChoices:
    ontology: Ontology | None = None
    evidence: str | Iterable[str] | None = None
    without_evidence: str | Iterable[str] | None = None
    species: int | str | None = None
    branch: str | None = None
    #: Whether the file is known to be of one species, whichever strains it names.
    is_one_species: bool = False

    @property
    def picks_evidence(self) -> bool:
        return self.evidence is not None or self.without_evidence is not None

    @property
    def any_made(self) -> bool:
        others = (self.ontology, self.species, self.branch)
        return self.picks_evidence or any(choice is not None for choice in others)
