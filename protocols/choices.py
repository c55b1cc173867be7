"""The choices that the papers leave open to an analysis: `analysis:` in study.yaml."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from .settings import Count, PositiveCount, Settings, Share


def _rising(ends: tuple[int, int]) -> tuple[int, int]:
    if ends[0] > ends[1]:
        raise ValueError("the range runs backwards. Put its first eigenvector first")
    return ends


EigenvectorRange = Annotated[tuple[PositiveCount, PositiveCount], AfterValidator(_rising)]


class RecognitionChoices(Settings):
    rate_correction: Literal["log-linear", "half-count"] = "log-linear"
    mixed_model: bool = True


class StructureChoices(Settings):
    keep_above: Share = 0.10
    faces_per_group: PositiveCount | None = None
    add_rates: bool = False
    resamples: Count = 1000


class NetworkChoices(Settings):
    rule: Literal["widrow-hoff", "hebbian"] = "widrow-hoff"
    majority: PositiveCount = 75
    minority: PositiveCount = 10
    range_2a: EigenvectorRange = (1, 35)
    range_2b: EigenvectorRange = (20, 55)


class FaceSpaceChoices(Settings):
    dimensions: Annotated[int, Field(ge=1, le=20)] = 6
    level: Literal["ordinal", "interval", "ratio"] = "ordinal"
    loss: Literal["stress-1", "s-stress"] = "stress-1"
    starts: PositiveCount = 8


class IdentificationChoices(Settings):
    loss: Literal["sse", "likelihood"] = "sse"
    resamples: Count = 200


class Choices(Settings):
    recognition: RecognitionChoices = RecognitionChoices()
    structure: StructureChoices = StructureChoices()
    network: NetworkChoices = NetworkChoices()
    face_space: FaceSpaceChoices = FaceSpaceChoices()
    identification: IdentificationChoices = IdentificationChoices()
