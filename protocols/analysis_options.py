"""The choices that the papers leave open to an analysis: `analysis:` in study.yaml."""

import re
from pathlib import PureWindowsPath
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from ..common.errors import nearest
from ..common.settings import Count, Distinct, Name, PositiveCount, Settings, Share


def _rising(ends: tuple[int, int]) -> tuple[int, int]:
    if ends[0] > ends[1]:
        raise ValueError("the range runs backwards. Put its first eigenvector first")
    return ends


EigenvectorRange = Annotated[tuple[PositiveCount, PositiveCount], AfterValidator(_rising)]


def is_table(representation: str) -> bool:
    return bool(PureWindowsPath(representation).suffix)


def eigenvector_range(representation: str) -> tuple[int, int] | None:
    """
    >>> eigenvector_range("network 20-55"), eigenvector_range("network")
    ((20, 55), None)
    """
    match = re.fullmatch(r"network +([1-9]\d*) *[-–] *([1-9]\d*)", representation)
    return _rising((int(match[1]), int(match[2]))) if match else None


def _representation(name: str) -> str:
    built_in = "pixels", "shape", "network"
    if is_table(name):
        if PureWindowsPath(name).name != name:
            raise ValueError(
                "a table is named without its folder. Put it in the face set's, beside the images"
            )
    elif name not in built_in and not eigenvector_range(name):
        meant = f"Did you mean '{near}'? " if (near := nearest(name, built_in)) else ""
        raise ValueError(
            f"there is no such representation. {meant}Give pixels, shape, network, a range such as "
            "network 20-55, or the file name of a table, such as resnet.csv"
        )
    return name


Representation = Annotated[Name, AfterValidator(_representation)]


class RecognitionOptions(Settings):
    rate_correction: Literal["log-linear", "half-count"] = "log-linear"
    mixed_model: bool = True


class StructureOptions(Settings):
    keep_above: Share = 0.10
    faces_per_group: PositiveCount | None = None
    add_rates: bool = False
    resamples: Count = 1000


class NetworkOptions(Settings):
    include: bool | None = None  # blank: where there are ratings, as in the paper
    rule: Literal["widrow-hoff", "hebbian"] = "widrow-hoff"
    majority: PositiveCount = 75
    minority: PositiveCount = 10
    range_2a: EigenvectorRange = (1, 35)
    range_2b: EigenvectorRange = (20, 55)
    episode: Annotated[int, Field(ge=2, le=1000)] = 20
    history_weight: Annotated[float, Field(gt=0, lt=1)] = 0.75


class FaceSpaceOptions(Settings):
    dimensions: Annotated[int, Field(ge=1, le=20)] = 6
    level: Literal["ordinal", "interval", "ratio"] = "ordinal"
    loss: Literal["stress-1", "s-stress"] = "stress-1"
    starts: PositiveCount = 8


class IdentificationOptions(Settings):
    loss: Literal["sse", "likelihood"] = "sse"
    resamples: Count = 200


class AnalysisOptions(Settings):
    recognition: RecognitionOptions = RecognitionOptions()
    structure: StructureOptions = StructureOptions()
    network: NetworkOptions = NetworkOptions()
    face_space: FaceSpaceOptions = FaceSpaceOptions()
    identification: IdentificationOptions = IdentificationOptions()
    representations: Annotated[tuple[Representation, ...], Distinct, Field(max_length=20)] | None = None
