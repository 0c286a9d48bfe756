"""GO's evidence codes, which say how an annotation is known."""

import re
from collections.abc import Iterable

from setwise.base.errors import InputError, listed
from setwise.inputs.sets.terms.choices import TermChoices

_EXPERIMENTAL = {"EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP"}
_INFERRED = {"IBA", "IBD", "IKR", "IRD", "ISS", "ISO", "ISA", "ISM", "IGC", "RCA", "IEA"}
CODES = frozenset({*_EXPERIMENTAL, *_INFERRED, "TAS", "NAS", "IC", "ND"})


def kept_among(present: set[str], choices: TermChoices) -> set[str]:
    """Which of a file's codes, in capitals, are wanted."""
    kept = present - {"ND"}
    if choices.evidence is not None:
        kept = present & _codes("evidence", choices.evidence, present)
    if choices.without_evidence is not None:
        kept -= _codes("without_evidence", choices.without_evidence, present)
    return kept


def _codes(option: str, given: object, present: set[str]) -> set[str]:
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    words = {word for item in items for word in re.findall(r"[^\s,;]+", str(item).upper())}
    groups = {"EXPERIMENTAL": _EXPERIMENTAL, "ALL": present}
    if unknown := words - CODES - present - groups.keys():
        raise InputError(
            f"{option} must be evidence codes, 'experimental' or 'all', not"
            f" {listed(sorted(unknown))}. The annotations have {listed(sorted(present), 30)}."
        )
    return {code for word in words for code in groups.get(word, [word])}
