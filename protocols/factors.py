"""Factors: named sets of overrides of a protocol's settings.

A setting may differ between people unless it is marked `Fixed`. Within a person it may differ only if it is
marked `PerTrial`, or `PerBlock` and its factor is blocked.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from math import prod
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator
from pydantic_core import InitErrorDetails, PydanticCustomError

from ..common.errors import listing, suggest
from ..common.settings import Name, Names, Place, Settings, mistake_at

MAX_CELLS = 64
FIXED, PER_BLOCK, PER_TRIAL = "fixed", "per block", "per trial"

T = TypeVar("T")
Fixed = Annotated[T, FIXED]
PerBlock = Annotated[T, PER_BLOCK]
PerTrial = Annotated[T, PER_TRIAL]

Cell = dict[str, str]  # a level of each of some factors


def _check_factor_name(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise ValueError(
            "a factor's name becomes a column. Use small letters, digits and _, as in photo_kind"
        )
    return name


def _check_levels(levels: dict[str, T]) -> dict[str, T]:
    if len({level.casefold() for level in levels}) < max(len(levels), 2):
        raise ValueError("a factor needs two levels or more, each under a name of its own")
    for level in levels:
        if re.search(r"[,;:\n]", level):
            raise ValueError(f"the name of the level '{level}' may hold no comma, colon or semicolon")
    return levels


Overrides = Annotated[dict[str, Any], BeforeValidator(lambda given: given or {})]
Factors = dict[
    Annotated[Name, AfterValidator(_check_factor_name)],
    Annotated[dict[Name, Overrides], AfterValidator(_check_levels)],
]


class FactorialSettings(Settings):
    within: Fixed[Factors] = Field(default_factory=dict)
    between: Fixed[Factors] = Field(default_factory=dict)
    blocked: Fixed[Names] = ()  # the within factors whose levels come in blocks. The others are mixed

    @property
    def factors(self) -> dict[str, tuple[str, ...]]:
        """Each factor's levels."""
        return {factor: tuple(levels) for factor, levels in (self.within | self.between).items()}

    def at(self, cell: Mapping[str, Any]) -> Self:
        """The settings at the levels that a row, or any other mapping, names."""
        overrides = {}
        for factors in self.between, self.within:
            for factor, levels in factors.items():
                overrides |= levels.get(cell.get(factor, ""), {})
        return self.model_copy(update=overrides) if overrides else self

    def in_every_cell(self) -> list[Self]:
        return [self.at(cell) for cell in cells(self.factors)]

    def varied_by(self, factor: str) -> list[str]:
        """The settings that any of a factor's levels overrides."""
        levels = (self.within | self.between)[factor].values()
        return [*dict.fromkeys(setting for overrides in levels for setting in overrides)]

    @model_validator(mode="after")
    def _check_factors(self) -> Self:
        for factor in self.within.keys() & self.between.keys():
            raise mistake_at(("between", factor), "this is also a within factor. Rename or remove one")
        for factor in set(self.blocked) - self.within.keys():
            raise mistake_at(
                ("blocked",), f"'{factor}' is not a within factor. {suggest(factor, self.within)}"
            )
        if (count := prod(map(len, self.factors.values()))) > MAX_CELLS:
            raise ValueError(f"the factors' levels make {count} cells, and {MAX_CELLS} is the limit")
        for one, other in combinations(self.factors, 2):
            for setting in set(self.varied_by(one)) & set(self.varied_by(other)):
                raise ValueError(f"the factors {one} and {other} both set {setting}. Make them one factor")
        if self.factors:  # a mistake that every level would share is not the first level's
            self._validated({}, ())
        for place, overrides in self._levels():
            for setting in overrides:
                if reason := self._why_not(setting, place[0] == "within", place[1] in self.blocked):
                    raise mistake_at((*place, setting), reason)
            typed = self._validated(overrides, place)
            overrides |= {setting: getattr(typed, setting) for setting in overrides}
        # Levels that each suit the other settings may still not suit each other.
        for cell in cells(self.between) if len(self.between) > 1 else ():
            self.at(cell)._validated({}, ("between", " with ".join(cell.values())))
        return self

    def _levels(self) -> Iterator[tuple[tuple[str, str, str], dict[str, Any]]]:
        for kind, factors in ("within", self.within), ("between", self.between):
            for factor, levels in factors.items():
                yield from (((kind, factor, level), overrides) for level, overrides in levels.items())

    def _why_not(self, setting: str, within: bool, blocked: bool) -> str:
        fields = type(self).model_fields
        if setting not in fields:
            return f"there is no such setting. {suggest(setting, fields)}"
        marks = fields[setting].metadata
        if FIXED in marks:
            return "this cannot vary, since all sessions of a protocol must share it"
        if not within or PER_TRIAL in marks or (blocked and PER_BLOCK in marks):
            return ""
        if PER_BLOCK in marks:
            return (
                "this cannot vary from trial to trial. List the factor under blocked, or move it to between"
            )
        can = listing([name for name, field in fields.items() if PER_TRIAL in field.metadata], 20)
        return f"this cannot vary within a person. Move the factor to between, or vary one of {can}"

    def _validated(self, overrides: dict[str, Any], place: Place) -> Self:
        """A level's settings. An override of a group of settings need name only those that differ."""
        values = self.model_dump(exclude={*FactorialSettings.model_fields})
        for setting, value in overrides.items():
            both = isinstance(value, dict) and isinstance(values[setting], dict)
            values[setting] = values[setting] | value if both else value
        try:
            return self.model_validate(values)
        except ValidationError as error:
            problems = [
                InitErrorDetails(
                    type=PydanticCustomError(each["type"], each["msg"], each.get("ctx")),  # pyright: ignore
                    loc=(*place, *each["loc"]),
                    input=each["input"],
                )
                for each in error.errors()
            ]
            raise ValidationError.from_exception_data("level", problems) from error


def cells(factors: Mapping[str, Any]) -> list[Cell]:
    """Every way of taking one level of each factor. With no factors there is one, which is empty."""
    return [dict(zip(factors, levels, strict=True)) for levels in product(*factors.values())]


def format_factors(factors: Mapping[str, Sequence[str]]) -> str:
    """As a session's CSV has them.

    >>> format_factors({"orientation": ("upright", "inverted"), "exposure": ("short", "long")})
    'orientation: upright, inverted; exposure: short, long'
    """
    return "; ".join(f"{factor}: {', '.join(levels)}" for factor, levels in factors.items())


def parse_factors(text: str) -> dict[str, tuple[str, ...]]:
    """The reverse of `format_factors`. A factor may be named without its levels."""
    parts = (part.partition(":") for part in text.split(";") if part.strip())
    return {
        factor.strip(): tuple(level.strip() for level in levels.split(",") if level.strip())
        for factor, _, levels in parts
    }
