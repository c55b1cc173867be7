"""Matching: faces go in twos, and each photograph is paired once with each of the two people."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from math import ceil
from pathlib import Path

from ...common.errors import FacespaceError
from ...data.importing.cells import plain
from ...protocols.tasks.declaration import Row
from ...protocols.tasks.matching import MatchingProtocol
from ...stimuli.faceset import FaceSet
from ...stimuli.manifest import Identities
from ..steps import Ask, Judgement, Preview, Step, Trial, keys_reversed, scale, with_keys
from .counterbalancing import Assignment, shuffled
from .lineups import Lineup, form_lineups, group_orders, lineup_script, pictures, turned
from .single_face import order_column
from .trial_list import listed_rows, with_trial_list

PAIRINGS = ((0, 0), (0, 1), (1, 1), (1, 0))
ANSWERS = {"same": 1, "different": 0}


def read_tables(protocol: MatchingProtocol, root: Path, faces: FaceSet) -> MatchingProtocol:
    def read_answer(cells: Mapping[str, str], shown: list[str]) -> dict[str, int]:
        if (same := ANSWERS.get(plain(cells["answer"]))) is None:
            raise FacespaceError(f"answer '{cells['answer']}' is neither same nor different.")
        in_turn = any(each.shown == "in_turn" for each in protocol.in_every_cell())
        if not 1 + in_turn <= len(shown) <= 2:
            raise FacespaceError("a pair needs face_1 and face_2, or one image of both if shown together.")
        if not same and len(shown) > len({*shown}):
            raise FacespaceError(f"the answer is different, but both photographs are of '{shown[0]}'.")
        return {"answer": same}

    return with_trial_list(protocol, root, faces, read_answer)


def conditions(protocol: MatchingProtocol, groups: tuple[str, ...]) -> int:
    return group_orders(protocol, groups)


def plan(protocol: MatchingProtocol, faces: Identities, assignment: Assignment) -> list[Row]:
    rows = _listed(protocol, faces, assignment) if protocol.trial_list else _made(protocol, faces, assignment)
    points = {"scale_min": 1, "scale_max": len(protocol.labels)}
    return [turned(row, protocol.at(row).turned_at_study) | points for row in rows]


def _listed(protocol: MatchingProtocol, faces: Identities, assignment: Assignment) -> list[Row]:
    rows = listed_rows(protocol, faces, assignment, lambda trial: 0)
    return [row if trial.answer is None else row | {"same": trial.answer} for trial, row in rows]


def _made(protocol: MatchingProtocol, faces: Identities, assignment: Assignment) -> list[Row]:
    practice = protocol.practice.trials if protocol.practice else 0
    lineups = form_lineups(protocol, faces, assignment, ceil(practice / len(PAIRINGS)))
    order = assignment.block_order(assignment.slot) if protocol.order == "blocked" else ()

    def pairs(phase: str, some: list[Lineup]) -> list[Row]:
        return [
            lineups.row(phase, lineup, [lineup[first], lineup[second]], [at.study_image, at.test_image], 0)
            | {"same": int(first == second)}
            for lineup in some
            for at in [protocol.at(lineups.levels[lineup])]
            for first, second in PAIRINGS
        ]

    rows = shuffled(pairs("practice", lineups.practice)[:practice], assignment.rng)
    for block in assignment.in_blocks(pairs("test", lineups.used), order):
        rows += _spread(block, assignment)
    return [row | order_column(order) for row in rows]


def _spread(rows: list[Row], assignment: Assignment) -> list[Row]:
    """In rounds that have each lineup once, so that one answer seldom gives away the next."""
    met, rounds = Counter(), [[] for _ in PAIRINGS]
    for row in shuffled(rows, assignment.rng):
        rounds[met[row["lineup"]]].append(row)
        met[row["lineup"]] += 1
    return [row for each in rounds for row in shuffled(each, assignment.rng)]


def script(protocol: MatchingProtocol, plan: list[Row], own_group: str) -> Iterator[Step]:
    reverse = keys_reversed(plan)
    first_half = range(1, len(protocol.labels) // 2 + 1)

    @cache
    def ask(question: str) -> Ask:
        points = scale(question, protocol.labels, keys=protocol.keys, reverse=reverse)
        return points._replace(by_mouse=protocol.answer_by == "clicks")

    def trial(settings: MatchingProtocol, row: Row) -> Trial:
        asked, (*first, last) = ask(settings.question), pictures(row)
        faces, preview = (*first, last._replace(rotation=settings.rotation)), None
        if settings.shown == "in_turn":
            faces, preview = faces[1:], Preview(faces[:1], settings.study_duration, settings.study_blank)
        judge = {
            key: Judgement({"correct": int((response in first_half) == row["same"])})
            for key, _, response in asked.options
        }
        timing = {"fixation": settings.fixation, "duration": row.get("listed_duration") or settings.duration}
        return Trial((row,), faces, settings.blank, (asked,), judge=judge, preview=preview, **timing)

    yield from lineup_script(protocol, plan, "same", trial, with_keys("{keys}", ask("")))
