"""Forced choice: study one face of each lineup, rest, then pick it out of its lineup."""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from pathlib import Path

from ...common.errors import FacespaceError
from ...data.text_tables import whole_number
from ...protocols.tasks.choice import ChoiceProtocol
from ...protocols.tasks.declaration import Row
from ...protocols.tasks.lineups import MOST_FACES
from ...stimuli.faceset import FaceSet
from ...stimuli.manifest import Identities
from ..steps import Ask, Countdown, Judgement, Option, Step, Trial, scale
from .counterbalancing import Assignment, shuffled
from .lineups import Lineup, Lineups, form_lineups, group_orders, lineup_script, pictures, turned
from .single_face import order_column
from .trial_list import listed_rows, with_trial_list


def read_tables(protocol: ChoiceProtocol, root: Path, faces: FaceSet) -> ChoiceProtocol:
    return with_trial_list(protocol, root, faces, partial(_read_answer, protocol))


def _read_answer(protocol: ChoiceProtocol, cells: Mapping[str, str], faces: list[str]) -> dict[str, int]:
    """A single image may hold a whole lineup, as some standard tests have it."""
    stated = whole_number(cells["alternatives"]) or str(len(faces))
    allowed = [len(faces)] if len(faces) > 1 else range(2, MOST_FACES + 1)
    if stated not in map(str, allowed):
        raise FacespaceError(
            f"a choice needs 2 to {MOST_FACES} faces. Give each a column, and leave alternatives blank. For "
            "one image that holds them all, give their number under alternatives."
        )
    alternatives, answer = int(stated), whole_number(cells["answer"])
    if answer not in map(str, range(1, alternatives + 1)):
        raise FacespaceError(f"answer '{answer}' is not the target's place, from 1 to {alternatives}.")
    if any(0 < len(each.keys) < alternatives for each in protocol.in_every_cell()):
        raise FacespaceError(f"there are {alternatives} alternatives, and the protocol has fewer keys.")
    return {"answer": int(answer), "alternatives": alternatives}


def conditions(protocol: ChoiceProtocol, groups: tuple[str, ...]) -> int:
    return 1 if protocol.trial_list else protocol.alternatives * group_orders(protocol, groups)


def plan(protocol: ChoiceProtocol, faces: Identities, assignment: Assignment) -> list[Row]:
    rows = _listed(protocol, faces, assignment) if protocol.trial_list else _made(protocol, faces, assignment)
    return [
        turned(row, at.rotation if "target_place" in row else at.turned_at_study)
        for row in rows
        for at in [protocol.at(row)]
    ]


def _listed(protocol: ChoiceProtocol, faces: Identities, assignment: Assignment) -> list[Row]:
    rows = listed_rows(
        protocol, faces, assignment, lambda trial: min(trial.answer or 1, len(trial.faces)) - 1
    )
    return [
        row | ({"alternatives": trial.alternatives, "target_place": trial.answer} if trial.answer else {})
        for trial, row in rows
    ]


def _made(protocol: ChoiceProtocol, faces: Identities, assignment: Assignment) -> list[Row]:
    """Over a round, each face of a lineup is its target in every block order."""
    lineups = form_lineups(protocol, faces, assignment, protocol.practice.trials if protocol.practice else 0)
    turn, target = divmod(assignment.slot, protocol.alternatives)
    order = assignment.block_order(turn + target) if protocol.order == "blocked" else ()
    rng = assignment.rng

    def studied(phase: str, lineup: Lineup) -> Row:
        return lineups.row(
            phase, lineup, [lineup[target]], [protocol.at(lineups.levels[lineup]).study_image], 0
        )

    def tested(phase: str, lineup: Lineup, place: int) -> Row:
        shown = shuffled([face for face in lineup if face != lineup[target]], rng)
        shown.insert(place, lineup[target])
        row = lineups.row(
            phase, lineup, shown, [protocol.at(lineups.levels[lineup]).test_image] * len(shown), place
        )
        return row | {"alternatives": len(shown), "target_place": place + 1}

    rows = [studied("practice", lineup) for lineup in shuffled(lineups.practice, rng)]
    rows += [
        tested("practice", *each) | {"block": 2} for each in _placed(lineups.practice, lineups, assignment)
    ]
    rows += assignment.arrange([studied("study", lineup) for lineup in lineups.used])
    rows += assignment.arrange(
        [tested("test", *each) for each in _placed(lineups.used, lineups, assignment)], order
    )
    return [row | order_column(order) for row in rows]


def _placed(some: list[Lineup], lineups: Lineups, assignment: Assignment) -> Iterator[tuple[Lineup, int]]:
    """The places are dealt in turn, so that they are even in each cell, in each face group and in all."""
    places = assignment.rng.permutation(len(lineups.used[0])).tolist()
    in_cells = sorted(
        shuffled(some, assignment.rng),
        key=lambda lineup: (lineups.group[lineup[0]], *lineups.levels[lineup].values()),
    )
    return ((lineup, places[turn % len(places)]) for turn, lineup in enumerate(in_cells))


def script(protocol: ChoiceProtocol, plan: list[Row], own_group: str) -> Iterator[Step]:
    asks = cache(partial(_asks, protocol))

    def trial(settings: ChoiceProtocol, row: Row) -> Trial:
        faces, count = pictures(row), row["alternatives"]
        asked = asks(settings.question, count, len(faces) == count)
        chosen = [each.face for each in faces] if len(faces) == count else [""] * count
        judge = {
            option.key: Judgement(
                {"chosen_face": face, "correct": int(option.response == row["target_place"])}
            )
            for option, face in zip(asked[0].options, chosen, strict=True)
        }
        duration = row.get("listed_duration") or settings.duration
        return Trial(
            (row,), faces, settings.blank, asked, fixation=settings.fixation, duration=duration, judge=judge
        )

    most = max((row.get("alternatives", 0) for row in plan), default=0)
    keys = ", ".join(option.key.upper() for option in asks("", most, True)[0].options)
    steps = list(lineup_script(protocol, plan, "target_place", trial, keys))
    if protocol.retention and (place := _end_of_learning(steps)):
        steps.insert(place, Countdown(protocol.retention_text, protocol.retention))
    yield from steps


def _end_of_learning(steps: list[Step]) -> int:
    """The place after the last face that is studied before the first test, or 0."""
    place = 0
    for index, step in enumerate(steps):
        if isinstance(step, Trial):
            if step.rows[0]["phase"] != "study":
                break
            place = index + 1
    return place


def _asks(protocol: ChoiceProtocol, question: str, count: int, on_faces: bool) -> tuple[Ask, ...]:
    by_mouse, places = protocol.answer_by == "clicks", range(1, count + 1)
    options = tuple(
        Option(key, "" if key == str(place) and not by_mouse else str(place), place)
        for key, place in zip(protocol.keys or map(str, places), places, strict=False)
    )
    choice = Ask(question, options, by_mouse, on_faces=on_faces)
    if not protocol.confidence:
        return (choice,)
    # Buttons have keys of their own, or a double click on a face would answer both questions.
    buttons = [f"confidence {point + 1}" for point in range(len(protocol.confidence))] * by_mouse
    sureness = scale(protocol.confidence_question, protocol.confidence, keys=buttons)
    return choice, sureness._replace(by_mouse=by_mouse, column="confidence")
