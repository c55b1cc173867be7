"""Whether a study follows the design of one of the two papers, and its comparisons with them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from ....common.errors import listing
from ....protocols.design import design_settings
from ....protocols.shipped_protocols import shipped_protocol
from ....protocols.tasks import task_named
from ....protocols.tasks.base import Protocol
from ..blocks import BesidePaper, Block, Section, Text
from .parts import Part

PAPERS = {1994: "O'Toole et al. (1994)", 2004: "Byatt and Rhodes (2004)"}
_YEARS = {"recognition": 1994, "rating": 1994, "similarity": 2004, "naming": 2004}
_WORDING = re.compile(r"(^|\.)(question|text)$")  # a translation follows the design


class Following(NamedTuple):
    year: int
    departures: list[str]  # counts and times that are not the paper's


def following(protocol: Protocol, face_groups: Sequence[str]) -> Following | None:
    """A protocol follows a paper if it has two face groups, and only its counts, times and words differ."""
    if protocol.task not in _YEARS or len(face_groups) != 2:
        return None
    ours = _measured(protocol)
    for theirs in map(_published, task_named(protocol.task).shipped_protocols):
        changed = {name: (ours.get(name), theirs.get(name)) for name in ours | theirs}
        changed = {name: pair for name, pair in changed.items() if pair[0] != pair[1]}
        if all(type(value) in (int, float) for pair in changed.values() for value in pair):
            departures = [f"{name} is {new:g} and not {old:g}" for name, (new, old) in changed.items()]
            return Following(_YEARS[protocol.task], departures)
    return None


@cache
def _published(name: str) -> dict[str, Any]:
    return _measured(shipped_protocol(name))


def _measured(protocol: Protocol) -> dict[str, Any]:
    return {
        name: f"{len(value)} points" if name.endswith("labels") else value
        for name, value in design_settings(protocol).items()
        if not _WORDING.search(name) and name not in ("sexes", "faces")
    }


def comparisons(parts: Sequence[Part], followed: Mapping[str, Following | None]) -> list[Section]:
    """A section for each paper that is followed. `followed` is by the name of a sample."""
    sections = []
    for year, paper in PAPERS.items():
        blocks = [block for part in parts for block in _compared(part, year, followed)]
        departures = [
            Text(f"In {name}, {listing(each.departures)}.", "Unlike the paper")
            for name, each in followed.items()
            if each and each.year == year and each.departures
        ]
        sections += [Section(paper, [*departures, *blocks])] if blocks else []
    return sections


def _compared(part: Part, year: int, followed: Mapping[str, Following | None]) -> Iterator[Block]:
    names = [part.protocol] if part.protocol in followed else re.split(r" \+ | with ", part.protocol)
    if all(map(followed.get, names)):
        for stage in part.stages:
            blocks = [
                each.block for each in stage.blocks if isinstance(each, BesidePaper) and each.year == year
            ]
            yield from [Text("", stage.result.title), *blocks] if blocks else []
