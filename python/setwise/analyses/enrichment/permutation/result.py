"""The results of tests that walk sets on permuted samples."""

from dataclasses import dataclass

from setwise.analyses.enrichment.permutation.test import PermutationSettings
from setwise.analyses.enrichment.sampled import SampledResult
from setwise.output.figures import Directions
from setwise.results.result import directions_of
from setwise.results.settings import SetSettings
from setwise.results.walk_result import WalkSettings


@dataclass(frozen=True, kw_only=True)
class PermutedSetSettings(PermutationSettings, SetSettings, WalkSettings):
    pass


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PermutedSetResult(SampledResult):
    settings: PermutedSetSettings

    @property
    def _directions(self) -> Directions:
        return directions_of(self.settings.contrast)

    @property
    def _compared_classes(self) -> tuple[str, str] | None:
        return self.settings.contrast

    @property
    def _draws(self) -> int:
        return self.settings.draws
