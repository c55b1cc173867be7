"""Changes to a study's groups and protocols, as the console makes them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from ..common.errors import FacespaceError
from ..common.settings import YamlFile
from ..common.settings_editing import change_settings, read_text
from ..protocols.own_groups import NO_OWN_GROUP, renamed_own, stored_own
from ..protocols.shipped_protocols import protocol_text, shipped_protocols
from ..protocols.study import Study, StudySettings
from ..protocols.tasks import task_name, task_named
from ..protocols.tasks.base import Protocol
from ..stimuli.replacing import is_plain_name
from ..stimuli.study_faces import load_face_set
from .session.prepare import Setup

FACE_COUNTS = ("faces_per_cell", "faces_per_group")
UNUSED = "unused"  # the folder of protocols that were put aside


def set_groups(study: Study, face_groups: Sequence[str], observers: Sequence[tuple[str, str]]) -> None:
    """`observers` has each observer group's name with a face group that is its own, once for each."""
    names = [name.strip() for name, _ in observers]
    if len(face_groups) < 2 or not names or not all(names):
        raise FacespaceError("Choose two or more face groups, and name one or more observer groups.")
    own: dict[str, list[str]] = {name: [] for name in names}
    for name, group in observers:
        own[name.strip()].append(group)
    unclear = (len({*groups}) < len(groups) or NO_OWN_GROUP in groups[1:] for groups in own.values())
    if len({name.casefold() for name in own}) < len(own) or any(unclear):
        raise FacespaceError("Two observer groups have one name. Change one of them.")
    _save_groups(study, face_groups, {name: stored_own(own[name]) for name in own}, study.settings.renamed)


def rename_group(study: Study, old: str, new: str) -> None:
    """Sessions and face sets that have the old name go on as that group."""
    settings, new = study.settings, new.strip()
    others = {*settings.face_groups, *settings.observer_groups} - {old}
    if not new or new.casefold() in {name.casefold() for name in others}:
        raise FacespaceError("Type a name that no other group has.")
    if settings.renamed.get(new, old) != old:
        raise FacespaceError(f"{new} is an earlier name of {settings.renamed[new]}. Type another name.")

    def now(name: str) -> str:
        return new if name == old else name

    _save_groups(
        study,
        [*map(now, settings.face_groups)],
        {now(name): renamed_own(own, {old: new}) for name, own in settings.observer_groups.items()},
        {earlier: now(name) for earlier, name in settings.renamed.items()} | {old: new},
    )


def _save_groups(
    study: Study, face_groups: Sequence[str], observers: Mapping[str, str], renamed: Mapping[str, str]
) -> None:
    groups = {*face_groups, *observers}
    renamed = {old: new for old, new in renamed.items() if new in groups and old not in groups}
    changes = {"face_groups": face_groups, "observer_groups": observers}
    changes |= {"renamed": renamed} if renamed != study.settings.renamed else {}
    change_settings(study.root / "study.yaml", StudySettings, changes)


def protocol_model(file: Path) -> type[Protocol]:
    return task_named(task_name(str(YamlFile(file).values.get("task", "")))).protocol


def change_protocol(study: Study, name: str, typed: Mapping[str, Any]) -> None:
    file = study.protocol_files[name]
    change_settings(file, protocol_model(file), typed)


def fewer_faces(study: Study, name: str) -> dict[str, int]:
    """The highest count with which a protocol runs on its face set, if its own count is too high."""
    protocol = study.protocol(name)
    faces = load_face_set(study, protocol.stimuli)
    for key in (key for key in FACE_COUNTS if getattr(protocol, key, None)):
        for number in range(min(getattr(protocol, key), len(faces.faces)), 0, -1):
            with suppress(ValueError):  # too many, or a count that the task does not allow
                smaller = protocol.model_validate(protocol.model_dump() | {key: number})
                setup = Setup(study, name, smaller, faces)
                setup.stimulus_hashes(setup.example_plan)
                return {} if smaller == protocol else {key: number}
    return {}


def starting_points(study: Study) -> dict[str, str]:
    """The text of each protocol that a new one can start from."""
    unused = sorted((study.root / "protocols" / UNUSED).glob("*.y*ml"))
    return (
        {name: read_text(file) for name, file in study.protocol_files.items()}
        | {f"{file.stem} (put aside)": read_text(file) for file in unused}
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
    file = study.protocol_files[name]
    (folder := file.with_name(UNUSED)).mkdir(exist_ok=True)
    places = (folder / f"{name}{f'-{n}' * (n > 1)}{file.suffix}" for n in count(1))
    file.rename(next(place for place in places if not place.exists()))
