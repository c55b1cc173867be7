"""Old/new recognition: study half of the faces, rest, then judge them all."""

from collections.abc import Iterator
from functools import cache
from math import ceil

from ...common.seeds import stream
from ...protocols.tasks.declaration import Row
from ...protocols.tasks.recognition import RecognitionProtocol
from ...stimuli import labels
from ...stimuli.manifest import Identities
from ..steps import Countdown, Page, Step, Trial, keys_reversed, runs, scale, with_breaks, with_keys
from .counterbalancing import Assignment, shuffled
from .selection import picture, select_cells, shown_as
from .single_face import group_order, group_orders, judged, order_column, paced_trial


def conditions(protocol: RecognitionProtocol, groups: tuple[str, ...]) -> int:
    return 2 * protocol.list_pairs * group_orders(protocol, groups)


def plan(protocol: RecognitionProtocol, faces: Identities, assignment: Assignment) -> list[Row]:
    """Each run of 2 x groups slots takes both lists of one pair through every block order."""
    selection = select_cells(protocol, faces, assignment, protocol.faces_per_cell, parts=2)
    turn, side = divmod(assignment.slot, 2)
    pair = turn // group_orders(protocol, assignment.groups) % protocol.list_pairs
    order = group_order(protocol, assignment, turn + side)  # so that two people differ in list and in order
    halving = stream(assignment.seed, "list", pair)
    mixed = [shuffled(cell, halving) for cell in selection.cells]
    old = [face for cell in mixed for face in cell[side::2]]

    rng = assignment.rng
    spare = shuffled(selection.for_practice(protocol.practice.trials), rng) if protocol.practice else []
    levels = assignment.deal(cell[half::2] for cell in mixed for half in (0, 1))
    levels |= assignment.sample(spare[::2]) | assignment.sample(spare[1::2])
    learnt = {
        face: {"study_image": labels.expression(protocol.at(cell).study_image)}
        for face, cell in levels.items()
    }

    def rows(phase: str, faces: list[str], block: int = 1) -> list[Row]:
        return [selection.row(phase, block, face) | levels[face] | learnt[face] for face in faces]

    shown = [_studied(protocol, row) for row in rows("practice", spare[::2])]
    shown += [judged(protocol, row) for row in rows("practice", shuffled(spare, rng), block=2)]
    shown += [_studied(protocol, row) for row in assignment.arrange(rows("study", old))]
    shown += [judged(protocol, row) for row in assignment.arrange(rows("test", selection.faces), order)]
    studied = {*old, *spare[::2]}
    shared = {"list": 2 * pair + side + 1, "scale_min": 1, "scale_max": len(protocol.labels)}
    return [row | {"studied": int(row["face"] in studied)} | order_column(order) | shared for row in shown]


def _studied(protocol: RecognitionProtocol, row: Row) -> Row:
    settings = protocol.at(row)
    rotation = settings.rotation if settings.study_rotation is None else settings.study_rotation
    return row | shown_as(settings.study_image, rotation)


def script(protocol: RecognitionProtocol, plan: list[Row], own_group: str) -> Iterator[Step]:
    reverse = keys_reversed(plan)
    ask = cache(lambda question: scale(question, protocol.labels, keys=protocol.keys, reverse=reverse))
    study_breaks = ceil(sum(row["phase"] == "study" for row in plan) / (protocol.study_breaks + 1))
    told = None
    for (phase, block), rows in runs(plan, "phase", "block"):
        settings = protocol.at(rows[0])
        if studying := phase == "study" or (phase, block) == ("practice", 1):
            instructions, every = settings.study_instructions, study_breaks
            trials = [_study_trial(protocol.at(row), row) for row in rows]
        else:
            instructions, every = settings.test_instructions, protocol.break_every
            trials = [paced_trial(at := protocol.at(row), [row], (ask(at.question),)) for row in rows]
        if (phase, block) == ("test", 1) and protocol.retention:
            yield Countdown(protocol.retention_text, protocol.retention)
        if told == (told := (studying, instructions)):
            yield Page(protocol.texts.rest, "break")
        else:
            yield Page(with_keys(instructions, ask(settings.question)))
        yield from with_breaks(trials, every, protocol.texts.rest)


def _study_trial(settings: RecognitionProtocol, row: Row) -> Trial:
    return Trial(
        (row,),
        (picture(row),),
        settings.study_blank,
        fixation=settings.fixation,
        duration=settings.study_duration,
        response_gap=0,
    )
