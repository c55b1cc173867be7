"""Ratings: one or more questions about each face."""

from collections.abc import Iterator

from ...common.errors import FacespaceError
from ...common.seeds import stream
from ...protocols.own_groups import own_groups
from ...protocols.tasks.declaration import Row
from ...protocols.tasks.rating import RatingProtocol
from ...stimuli.manifest import Identities
from ..steps import Page, Step, keys_reversed, runs, scale, with_breaks, with_keys
from .counterbalancing import Assignment, shuffled
from .selection import select_cells
from .single_face import group_order, group_orders, judged, order_column, paced_trial


def conditions(protocol: RatingProtocol, groups: tuple[str, ...]) -> int:
    return protocol.share_among * group_orders(protocol, groups)


def plan(protocol: RatingProtocol, faces: Identities, assignment: Assignment) -> list[Row]:
    """Each run of `share_among` slots rates every face once. The next run shares them out anew."""
    count, shares = protocol.faces_per_cell, protocol.share_among
    if shares > count:
        raise FacespaceError(f"share_among is {shares}, but a cell has {count} faces to share. Lower it.")
    selection = select_cells(protocol, faces, assignment, count, parts=shares)
    turn, share = divmod(assignment.slot, shares)
    order = group_order(protocol, assignment, turn + share)
    sharing = stream(assignment.seed, "shares", turn)
    own = [shuffled(cell, sharing)[share::shares] for cell in selection.cells]
    spare = selection.for_practice(protocol.practice.trials if protocol.practice else 0)
    levels = assignment.deal(own) | assignment.sample(spare)

    shown = [selection.row("practice", 1, face) | levels[face] for face in shuffled(spare, assignment.rng)]
    rated = [selection.row("rating", 1, face) | levels[face] for face in selection.faces if face in levels]
    shown = [judged(protocol, row) for row in shown + assignment.arrange(rated, order)]
    questions = [
        {"question": question.id, "scale_min": min(question.responses), "scale_max": max(question.responses)}
        | order_column(order)
        for question in protocol.questions
    ]
    return [row | question for row in shown for question in questions]


def script(protocol: RatingProtocol, plan: list[Row], own_group: str) -> Iterator[Step]:
    reverse = keys_reversed(plan)
    asks = tuple(
        scale(question.text, question.labels, question.responses, question.keys or protocol.keys, reverse)
        for question in protocol.questions
    )
    told = None
    for (phase, _), rows in runs(plan, "phase", "block"):
        group = rows[0]["face_group"]
        if told == (told := protocol.at(rows[0]).instructions):
            yield Page(protocol.texts.rest, "break")
        else:
            yield Page(with_keys(told, asks[0]))
        if (by_block := protocol.block_instructions) and phase != "practice":
            yield Page(
                (by_block.own if group in own_groups(own_group) else by_block.other).replace("{group}", group)
            )
        trials = [
            paced_trial(protocol.at(on_face[0]), on_face, asks, protocol.one_at_a_time)
            for _, on_face in runs(rows, "face")
        ]
        yield from with_breaks(trials, protocol.break_every, protocol.texts.rest)
