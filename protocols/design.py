"""Which settings are design, and which are presentation.

A design setting changes what is measured, so sessions that differ in one are not pooled unasked. Every
setting is design unless it is marked `Presentation`, as wording and breaks are.
"""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, Any, TypeVar

from ..common.settings import Settings
from .factors import FactorialSettings, format_factors

T = TypeVar("T")
PRESENTATION = "presentation"

Presentation = Annotated[T, PRESENTATION]


def design_settings(settings: FactorialSettings) -> dict[str, Any]:
    """The design settings by their place in the file, such as `questions.1.labels`.

    One at its default is left out, so a setting that a release adds changes no earlier design.
    """
    return dict(_walk(settings, "")) | dict(_factors(settings))


def _factors(settings: FactorialSettings) -> Iterator[tuple[str, Any]]:
    """Whatever a factor varies is design at each of its levels, be it only wording."""
    for kind, factors in ("within", settings.within), ("between", settings.between):
        for place, (factor, levels) in enumerate(factors.items(), start=1):
            yield f"{kind}.{place}", format_factors({factor: [*levels]})
            for level, setting in product(levels, settings.varied_by(factor)):
                value = settings.at({factor: level}).model_dump(mode="json", include={setting})[setting]
                yield f"{kind}.{factor}.{level}.{setting}", value


def _walk(value: Any, place: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Settings):
        for name, setting in type(value).model_fields.items():
            plain = PRESENTATION not in setting.metadata and name not in ("within", "between")
            if plain and getattr(value, name) != setting.default:
                yield from _walk(getattr(value, name), f"{place}{name}.")
    elif isinstance(value, tuple) and value and isinstance(value[0], Settings):
        for number, item in enumerate(value, start=1):
            yield from _walk(item, f"{place}{number}.")
    else:
        yield place.rstrip("."), value
