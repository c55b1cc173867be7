"""Changes to a study's protocols, as the console makes them."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from ..common.errors import FacespaceError
from ..common.settings import YamlFile
from ..common.settings_editing import change_settings, read_text
from ..data.columns import check_factor_names
from ..protocols.shipped_protocols import protocol_text, shipped_protocols
from ..protocols.study import UNUSED, Study
from ..protocols.tasks import task_name, task_named
from ..protocols.tasks.base import Protocol
from ..stimuli.replacing import is_plain_name
from .study_editing import move_effects


class Level(NamedTuple):
    name: str
    changes: Mapping[str, Any]  # as the protocol's file has them
    was: str = ""  # its name in that file


class Factor(NamedTuple):
    name: str
    meeting: str  # how a person meets its levels: mixed, blocked or between
    levels: list[Level]


def protocol_model(file: Path) -> type[Protocol]:
    return task_named(task_name(str(YamlFile(file).values.get("task", "")))).protocol


def change_protocol(study: Study, name: str, typed: Mapping[str, Any]) -> None:
    file = study.protocol_files[name]
    change_settings(file, protocol_model(file), typed, check_factor_names)


def factors_of(study: Study, name: str) -> dict[str, Factor]:
    protocol, values = study.protocol(name), YamlFile(study.protocol_files[name]).values
    factors = {}
    for kind, meeting in ("within", "mixed"), ("between", "between"):
        for factor, levels in (values.get(kind) or {}).items():
            its_levels = [Level(level, changes or {}, level) for level, changes in levels.items()]
            factors[factor] = Factor(factor, "blocked" if factor in protocol.blocked else meeting, its_levels)
    return factors


def change_factor(study: Study, name: str, old: str, new: Factor | None) -> None:
    """Put `new` in the place of the factor `old`. Give no old one to add, and no new one to remove."""
    before = factors_of(study, name)
    if new:
        if not new.name or not all(level.name for level in new.levels):
            raise FacespaceError("Give the factor a name, and each of its levels too.")
        if new.name != old and new.name in before:
            raise FacespaceError(f"{name} already has a factor {new.name}. Choose another name.")
        if len({level.name for level in new.levels}) < len(new.levels):
            raise FacespaceError("Two levels have one name. Change one of them.")
    after = [factor for factor in (before | {old: new}).values() if factor]
    was, now = _as_settings([*before.values()]), _as_settings(after)
    # As text, since the order of the levels counts.
    change_protocol(study, name, {key: now[key] for key in now if str(now[key]) != str(was[key])})
    if old:
        _move_effects(study, before[old], new)


def _move_effects(study: Study, old: Factor, new: Factor | None) -> None:
    still_used = set()
    for name in study.protocol_files:
        with suppress(FacespaceError):
            still_used |= {*study.protocol(name).factors.get(old.name, ())}
    move_effects(
        study,
        {(old.name, level.was): (new.name, level.name) for level in new.levels} if new else {},
        {(old.name, level.name) for level in old.levels if level.name not in still_used},
    )


def _as_settings(factors: list[Factor]) -> dict[str, Any]:
    settings: dict[str, Any] = {"within": {}, "between": {}, "blocked": []}
    for name, meeting, levels in factors:
        kind = "between" if meeting == "between" else "within"
        settings[kind][name] = {level.name: dict(level.changes) for level in levels}
        settings["blocked"] += [name] * (meeting == "blocked")
    return settings


def _sharing_consent(study: Study, name: str) -> list[str]:
    """The visits ask for consent once, so their protocols may not have different pages."""
    in_visits = [*dict.fromkeys(part.protocol for part in study.settings.parts)]
    asking = [each for each in in_visits if name in in_visits and study.protocol(each).consent]
    return asking or [name]


def consent_of(study: Study, name: str) -> dict[str, str]:
    consent = study.protocol(_sharing_consent(study, name)[0]).consent
    return consent.model_dump() if consent else {}


def change_consent(study: Study, name: str, consent: Mapping[str, str] | None) -> None:
    for each in _sharing_consent(study, name):
        change_protocol(study, each, {"consent": consent})


def starting_points(study: Study) -> dict[str, str]:
    """The text of each protocol that a new one can start from."""
    return (
        {name: read_text(file) for name, file in study.protocol_files.items()}
        | {f"{name} (put aside)": read_text(file) for name, file in study.put_aside.items()}
        | {f"{name} (as shipped)": protocol_text(name) for name in shipped_protocols()}
    )


def add_protocol(study: Study, name: str, text: str) -> None:
    if not is_plain_name(name) or "~" in name:
        raise FacespaceError(f"'{name}' cannot name a protocol. Use a plain name, such as recognition-2.")
    if name.casefold() in map(str.casefold, study.protocol_files):
        raise FacespaceError(f"The study already has a protocol {name}. Choose another name.")
    (study.root / "protocols" / f"{name}.yaml").write_text(text, encoding="utf-8")


def put_aside(study: Study, name: str) -> None:
    for part in (part for part in study.settings.parts if part.protocol == name):
        raise FacespaceError(f"{name} is part of the visit {part.visit}. Take it out of study.yaml first.")
    for factor in (factor for factor, levels in study.settings.compare.items() if name in levels.values()):
        raise FacespaceError(f"{name} is compared under {factor}. Take it out of study.yaml first.")
    file = study.protocol_files[name]
    (folder := file.with_name(UNUSED)).mkdir(exist_ok=True)
    places = (folder / f"{name}{f'-{n}' * (n > 1)}{file.suffix}" for n in count(1))
    file.rename(next(place for place in places if not place.exists()))
