"""What the plans of choice and matching share: lineups of like faces, their rows, and the pages between."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, groupby, zip_longest
from typing import Any, NamedTuple

from ...common.errors import FacespaceError
from ...protocols.factors import Cell
from ...protocols.tasks.declaration import Row
from ...protocols.tasks.lineups import JOINER, LineupProtocol
from ...stimuli import labels
from ...stimuli.manifest import Identities
from ..steps import Page, Picture, Step, Trial, with_breaks
from .counterbalancing import Assignment
from .selection import select_cells, shown_as

Lineup = tuple[str, ...]


class Lineups(NamedTuple):
    used: list[Lineup]
    practice: list[Lineup]
    levels: dict[Lineup, Cell]
    group: dict[str, str]  # by face

    def row(self, phase: str, lineup: Lineup, faces: Sequence[str], images: Sequence[str], about: int) -> Row:
        row = shown_row(phase, faces, [*map(labels.expression, images)], self.group, about)
        return row | self.levels[lineup] | {"lineup": JOINER.join(sorted(lineup))}


def group_orders(protocol: LineupProtocol, groups: tuple[str, ...]) -> int:
    return len(groups) if protocol.order == "blocked" and not protocol.trial_list else 1


def form_lineups(
    protocol: LineupProtocol, faces: Identities, assignment: Assignment, practice: int
) -> Lineups:
    """Faces of one group and sex that go together for everybody, so that a lineup can be the unit of a test.

    They are of one sex even where the cells are not.
    """
    size, count = protocol.lineup_size, protocol.faces_per_cell or 0
    selection = select_cells(protocol, faces, assignment, count, parts=size)
    sex = {face: identity.sex for face, identity in faces.items()}

    def cell_of(face: str) -> tuple[str, str]:
        return selection.group[face], sex[face] if protocol.sexes else ""

    used, spare = [], []
    for cell in selection.cells:
        others = [face for face in selection.spare if cell_of(face) == cell_of(cell[0])]
        formed = [*_of_one_sex(cell + others * (not protocol.faces), sex, size)][: count // size]
        if len(formed) < count // size:
            raise FacespaceError(
                f"faces_per_cell is {count}, but faces of one sex go together, and those of group "
                f"{selection.group[cell[0]]} make only {len(formed)} lineups of {size}. Lower it."
            )
        taken = {*chain(*formed)}
        used.append(formed)
        spare.append([*_of_one_sex([face for face in cell + others if face not in taken], sex, size)])
    practised = [lineup for lineup in chain(*zip_longest(*spare)) if lineup][:practice]
    if len(practised) < practice:
        raise FacespaceError(
            f"practice needs {practice} lineups of {size} faces of one group and sex that the task does not "
            f"use, and the set has {len(practised)}. Use fewer faces in the task, or add some."
        )
    return Lineups(
        [*chain(*used)], practised, assignment.deal(used) | assignment.sample(practised), selection.group
    )


def _of_one_sex(faces: list[str], sex: dict[str, str], size: int) -> Iterator[Lineup]:
    waiting = defaultdict(list)
    for face in faces:
        waiting[sex[face]].append(face)
        if len(waiting[sex[face]]) == size:
            yield tuple(waiting.pop(sex[face]))


def shown_row(
    phase: str, faces: Sequence[str], images: Sequence[str], group: dict[str, str], about: int
) -> Row:
    """`about` is the place, from 0, of the face that the row is about."""
    return {
        "phase": phase,
        "block": 1,
        "face": faces[about],
        "face_group": group[faces[about]],
        "expression": images[about],
        "shown_faces": JOINER.join(faces),
        "shown_images": JOINER.join(images),
        "pictures": [[face, image, group[face]] for face, image in zip(faces, images, strict=True)],
    }


def turned(row: Row, rotation: int) -> Row:
    return row | shown_as(row["expression"], rotation)


def pictures(row: Row) -> tuple[Picture, ...]:
    return tuple(Picture(face, image, row["rotation"]) for face, image, _ in row["pictures"])


def lineup_script(
    protocol: LineupProtocol, plan: list[Row], truth: str, asking: Callable[[Any, Row], Trial], keys: str
) -> Iterator[Step]:
    """Rows with the column `truth` are asked about, and the others are only shown.

    A list that has instructions says where every page comes. `keys` stands for `{keys}` in them.
    """
    told, listed = None, any(row.get("instructions") for row in plan)
    for (asked, _), run in groupby(plan, lambda row: (truth in row, row["block"])):
        rows = list(run)
        settings = protocol.at(rows[0])
        instructions = settings.test_instructions if asked else settings.study_instructions
        if not listed and told == (told := (asked, instructions)):
            yield Page(protocol.texts.rest, "break")
        elif not listed and instructions:
            yield Page(instructions.replace("{keys}", keys))
        trials = [(asking if asked else _learning)(protocol.at(row), row) for row in rows]
        for step in with_breaks(trials, protocol.break_every * asked, protocol.texts.rest):
            if isinstance(step, Trial) and (page := step.rows[0].get("instructions")):
                yield Page(page.replace("{keys}", keys))
            yield step


def _learning(settings: LineupProtocol, row: Row) -> Trial:
    duration = row.get("listed_duration") or settings.study_duration
    return Trial(
        (row,),
        pictures(row),
        settings.study_blank,
        fixation=settings.fixation,
        duration=duration,
        response_gap=0,
    )
