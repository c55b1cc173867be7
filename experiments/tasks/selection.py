"""Which of a set's faces a protocol uses, and which picture of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ...common.errors import FacespaceError, joined, listing
from ...common.seeds import stream
from ...protocols.factors import cells as cells_of
from ...protocols.tasks.base import GroupedProtocol, Protocol
from ...protocols.tasks.declaration import Row
from ...stimuli import labels
from ...stimuli.manifest import Identities
from ..steps import Picture
from .counterbalancing import Assignment, shuffled


@dataclass(frozen=True)
class Selection:
    cells: list[list[str]]  # the faces in each cell of group x sex
    spare: list[str]  # the rest, with the cells taking turns
    group: dict[str, str]

    @property
    def faces(self) -> list[str]:
        return [face for cell in self.cells for face in cell]

    def row(self, phase: str, block: int, face: str) -> Row:
        return {"phase": phase, "block": block, "face": face, "face_group": self.group[face]}

    def for_practice(self, count: int) -> list[str]:
        if count > len(self.spare):
            raise FacespaceError(
                f"practice needs {count} faces that the task does not use, and the set has "
                f"{len(self.spare)}. Use fewer faces in the task, or add some ('facespace stimuli generate "
                "--spare N')."
            )
        return self.spare[:count]


def select_cells(
    protocol: Protocol, faces: Identities, assignment: Assignment, count: int, parts: int = 1
) -> Selection:
    """`count` faces from each cell of group x sex: the same ones for every protocol of a study.

    Each of a cell's `parts`, such as its old and its new faces, must divide evenly among the within cells.
    """
    sexes = [labels.sex(sex) for sex in protocol.sexes]
    cells = {
        f"{group} {sex}".strip(): _in_drawn_order(
            frozenset(_candidates(faces, group, [sex] if sex else [])),
            assignment.seed,
            assignment.first_name(group),
            sex,
        )
        for group in assignment.groups
        for sex in sexes or [""]
    }
    return _select(protocol, faces, assignment, cells, count, "faces_per_cell", parts)


@lru_cache(256)  # a study with visits makes hundreds of plans before a session begins
def _in_drawn_order(faces: frozenset[str], seed: int, group: str, sex: str) -> Sequence[str]:
    return tuple(shuffled(sorted(faces), stream(seed, "faces", group, sex)))


def select_groups(
    protocol: GroupedProtocol, faces: Identities, assignment: Assignment, dealt: bool = True
) -> Selection:
    """The first `faces_per_group` faces of each group, and its average if the protocol asks.

    Unless it is the faces that are `dealt` to the within cells, they need not divide evenly.
    """
    sexes = [labels.sex(sex) for sex in protocol.sexes]
    cells = {group: _candidates(faces, group, sexes) for group in assignment.groups}
    selection = _select(
        protocol, faces, assignment, cells, protocol.faces_per_group, "faces_per_group", int(dealt)
    )
    if not protocol.averages:
        return selection
    averages = {group: _candidates(faces, group, sexes, average=True) for group in cells}
    for group, found in averages.items():
        if len(found) != 1:
            raise FacespaceError(
                f"'{protocol.stimuli}' has {len(found)} average faces for group {group} and sexes {sexes}, "
                "where one is needed. Name one sex, prepare the set with 'averages: by_group', or set "
                "'averages: false' here."
            )
    with_averages = [cell + found for cell, found in zip(selection.cells, averages.values(), strict=True)]
    return Selection(with_averages, selection.spare, selection.group)


def _candidates(faces: Identities, group: str, sexes: list[str], average: bool = False) -> list[str]:
    return [
        face
        for face, (its_group, sex, is_average) in faces.items()
        if its_group == group and is_average == average and (sex in sexes or not sexes)
    ]


def _select(
    protocol: Protocol,
    faces: Identities,
    assignment: Assignment,
    cells: Mapping[str, Sequence[str]],
    count: int,
    key: str,
    parts: int,
) -> Selection:
    group = {face: identity.group for face, identity in faces.items()}
    listed, unusable = set(protocol.faces), assignment.met | assignment.lacking
    usable = {name: [face for face in cell if face not in unusable] for name, cell in cells.items()}
    used = {
        name: [f for f in cell if f in listed] if listed else cell[:count] for name, cell in usable.items()
    }
    taken = {face for cell in used.values() for face in cell}
    most = min(len(cell) for cell in (used if listed else usable).values())
    _check_balance(protocol, key, count, parts, most)
    if odd := [f"{len(cell)} in '{name}'" for name, cell in used.items() if len(cell) != count]:
        step = max(parts * len(cells_of(protocol.within)), 1)
        mends = [f"change {key}"] if listed else [f"lower {key} to {most - most % step}"] * (most >= step)
        mend = joined([*mends, "add faces", "change sexes"], "or").capitalize()
        source = "faces lists" if listed else f"'{protocol.stimuli}' has only"
        raise FacespaceError(
            f"{key} is {count}, but {source} {listing(odd)}.{_left_out(protocol, assignment)} "
            f"{mend}. The set's groups are {listing(dict.fromkeys(group.values()))}, "
            "and face_groups in study.yaml says which are used."
        )
    if unused := sorted(listed - taken):
        raise FacespaceError(
            f"faces lists {listing(unused)}, which sexes or the study's face_groups leave out."
            f"{_left_out(protocol, assignment)} Take them off the list."
        )
    spare = sorted(
        (turn, place, face)
        for place, cell in enumerate(usable.values())
        for turn, face in enumerate(face for face in cell if face not in taken)
    )
    return Selection([*used.values()], [face for *_, face in spare], group)


def _check_balance(protocol: Protocol, key: str, count: int, parts: int, most: int) -> None:
    step = parts * len(cells_of(protocol.within))
    if protocol.within and step and count % step and count <= most:
        design = " x ".join(f"{len(levels)} levels of {factor}" for factor, levels in protocol.within.items())
        near = [str(n) for n in (count - count % step, count - count % step + step) if 0 < n <= most]
        mend = f"Make it {' or '.join(near)}" if near else f"The smallest cell has {most}, so add faces"
        raise FacespaceError(
            f"The design cannot be balanced: {key} is {count}, and {design} need a multiple of {step}. "
            f"{mend}."
        )


def _left_out(protocol: Protocol, assignment: Assignment) -> str:
    needed = listing(protocol.images_at_any_level)
    reasons = {
        "people meet them in another protocol": assignment.met,
        f"each face needs the photographs {needed}": assignment.lacking,
    }
    return "".join(
        f" The faces {listing(sorted(faces), 4)} are left out, as {why}."
        for why, faces in reasons.items()
        if faces
    )


def shown_as(image: str, rotation: int) -> Row:
    return {"expression": labels.expression(image), "rotation": rotation}


def picture(row: Row, face: str = "face") -> Picture:
    """The plans of format 1 have no rotation, and all but naming's no expression."""
    return Picture(row[face], row.get("expression", "neutral"), row.get("rotation", 0))
