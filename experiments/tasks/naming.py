"""Naming: learn a name for each face in three phases, then name other photographs of them."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...common.errors import FacespaceError
from ...protocols.tasks.declaration import Row
from ...protocols.tasks.naming import TRAINING, NamingPhase, NamingProtocol
from ...stimuli.manifest import Identities
from ..alphabet import alphabetical
from ..steps import Ask, Judgement, Option, Page, Step, Trial, runs, with_breaks
from .counterbalancing import Assignment, shuffled
from .selection import picture, select_groups, shown_as

IN_SETS = ("practice", "training_1", "training_2")
INTRODUCING = ("practice", "training_1")  # their first cycle shows each face with its name


def conditions(protocol: NamingProtocol, groups: tuple[str, ...]) -> int:
    return 1


def _phases(protocol: NamingProtocol) -> dict[str, NamingPhase]:
    practice = NamingPhase(
        cycles=2 if protocol.practice else 0, instructions=protocol.training_1.instructions
    )
    return {"practice": practice} | {phase: getattr(protocol, phase) for phase in (*TRAINING, "test")}


def plan(protocol: NamingProtocol, faces: Identities, assignment: Assignment) -> list[Row]:
    selection, rng = select_groups(protocol, faces, assignment), assignment.rng
    spare = selection.for_practice(max(protocol.practice.trials, 2) if protocol.practice else 0)
    dealt = shuffled(selection.faces, rng) + spare
    if len(protocol.names) < len(dealt):
        raise FacespaceError(f"names lists {len(protocol.names)} names for {len(dealt)} faces. Add more.")
    names = dict(zip(dealt, protocol.names, strict=False))
    levels = assignment.deal(selection.cells) | assignment.sample(spare)

    rows = []
    for phase, settings in _phases(protocol).items():
        pool = shuffled(spare if phase == "practice" else selection.faces, rng)
        sets = max(len(pool) // protocol.set_size, 1) if phase in IN_SETS else 1
        images = {face: _image(protocol.at(levels[face]), phase) for face in pool}
        for block in range(sets):
            for cycle, order in enumerate(_orders(pool[block::sets], settings.cycles, rng), start=1):
                rows += [
                    selection.row(phase, block + 1, face)
                    | images[face]
                    | {"cycle": cycle, "name": names[face]}
                    | levels[face]
                    for face in order
                ]
    return rows


def _image(settings: NamingProtocol, phase: str) -> Row:
    return shown_as(settings.test_image if phase == "test" else settings.study_image, settings.rotation)


def _orders(faces: list[str], cycles: int, rng: np.random.Generator) -> Iterator[list[str]]:
    """A random order for each cycle, never that of the cycle before."""
    previous = None
    for _ in range(cycles):
        while (order := shuffled(faces, rng)) == previous:
            pass
        yield (previous := order)


def script(protocol: NamingProtocol, plan: list[Row], own_group: str) -> Iterator[Step]:
    faces = {row["name"]: row["face"] for row in plan}
    for (phase,), in_phase in runs(plan, "phase"):
        yield Page(_phases(protocol)[phase].instructions)
        trials = []
        for _, rows in runs(in_phase, "block"):
            options = tuple(Option(name, name, name) for name in alphabetical({row["name"] for row in rows}))
            ask = Ask(protocol.question, options, by_mouse=True, initials=phase not in IN_SETS)
            judges = {option.key: _judge(protocol, option.key, options, faces) for option in options}
            trials += [_trial(protocol.at(row), row, ask, judges[row["name"]]) for row in rows]
        if phase in IN_SETS:  # a break inside a set would come between a name and its first test
            yield from trials
        else:
            yield from with_breaks(trials, protocol.break_every, protocol.texts.rest)


def _judge(
    protocol: NamingProtocol, name: str, options: tuple[Option, ...], faces: dict[str, str]
) -> dict[str, Judgement]:
    """What follows from each button, for the face with this name."""
    right, wrong = (words.replace("{name}", name) for words in (protocol.right, protocol.wrong))
    return {
        key: Judgement(
            {"chosen_face": faces[key], "correct": int(key == name)}, right if key == name else wrong, name
        )
        for key, _, _ in options
    }


def _trial(protocol: NamingProtocol, row: Row, ask: Ask, judge: dict[str, Judgement]) -> Trial:
    trial = partial(Trial, (row,), (picture(row),), protocol.blank, fixation=protocol.fixation)
    if row["phase"] in INTRODUCING and row["cycle"] == 1:
        prompt = Ask(protocol.study_prompt, (Option("click", row["name"], None),), by_mouse=True)
        return trial((prompt,), minimum=protocol.study_minimum)

    return trial(
        (ask,), judge=judge, feedback_duration=0 if row["phase"] == "test" else protocol.feedback_duration
    )
