"""Visits: the protocols that each person does, in order, and the hours between their comings."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from ..common.settings import Name, Settings

STUDY, TEST = "/study", "/test"  # the halves of a memory task. No file's name can end in either
MAX_PROTOCOLS = 100

Hours = Annotated[float, Field(ge=0, le=24 * 3660)]


class Visit(Settings):
    protocols: Annotated[tuple[Name, ...], Field(min_length=1, max_length=MAX_PROTOCOLS)]
    after_hours: tuple[Hours, Hours] | None = None  # the earliest and the latest, from the last visit's end
    finished: str | None = None  # the last page, in place of the last protocol's

    @field_validator("after_hours", mode="before")
    @classmethod
    def _check_pair(cls, hours: Any) -> Any:
        if hours is not None and (not isinstance(hours, list | tuple) or len(hours) != 2):
            raise ValueError("give the earliest and the latest hour, such as [20, 28]")
        return hours

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.after_hours and self.after_hours[0] >= self.after_hours[1]:
            raise ValueError("after_hours needs the earliest hour first, and then a later one")
        return self


class Part(NamedTuple):
    """One entry of a visit's list."""

    visit: str
    protocol: str
    half: str  # STUDY, TEST, or blank for the whole protocol
    turn: int  # how many sessions of this protocol the person has had before this one

    def __str__(self) -> str:
        return self.protocol + self.half


def parts_of(visits: Mapping[str, Visit]) -> list[Part]:
    """Every part, in the order in which a person does them."""
    parts, begun, waiting = [], Counter[str](), set()
    for name, visit in visits.items():
        for entry in visit.protocols:
            half = next((half for half in (STUDY, TEST) if entry.endswith(half)), "")
            protocol = entry.removesuffix(half)
            if "/" in protocol:
                raise ValueError(f"{name} lists '{entry}'. The halves of a protocol are {STUDY} and {TEST}")
            if half == TEST and protocol not in waiting:
                raise ValueError(f"{name} lists {entry}, so {protocol}{STUDY} must come before it")
            if half != TEST and protocol in waiting:
                raise ValueError(f"{name} lists {entry}, but {protocol}{TEST} must come first")
            part = Part(name, protocol, half, begun[protocol] - (half == TEST))
            if half != TEST and any(each[:2] == part[:2] and each.half != TEST for each in parts):
                raise ValueError(f"{name} lists {protocol} twice. Copy the protocol under another name")
            begun[protocol] += half != TEST
            waiting ^= {protocol} if half else set()
            parts.append(part)
    for protocol in sorted(waiting):
        raise ValueError(f"{protocol}{STUDY} is listed, so {protocol}{TEST} must come after it")
    if visits and next(iter(visits.values())).after_hours:
        raise ValueError(f"{next(iter(visits))} is the first visit, so it can have no after_hours")
    if len(parts) > MAX_PROTOCOLS:
        raise ValueError(f"they list {len(parts)} protocols, and the limit is {MAX_PROTOCOLS}")
    return parts
