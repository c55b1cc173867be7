"""Similarity: a rating for each pair of faces."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain, combinations, count
from math import comb

from ...common.errors import FacespaceError
from ...common.seeds import stream
from ...protocols.tasks.declaration import Row
from ...protocols.tasks.similarity import SimilarityProtocol
from ...stimuli.manifest import Identities
from ..steps import Ask, Page, Step, Trial, keys_reversed, runs, scale, with_breaks, with_keys
from .counterbalancing import Assignment, shuffled
from .selection import picture, select_groups, shown_as


def conditions(protocol: SimilarityProtocol, groups: tuple[str, ...]) -> int:
    return protocol.share_among


def plan(protocol: SimilarityProtocol, faces: Identities, assignment: Assignment) -> list[Row]:
    """Each run of `share_among` slots rates every pair once."""
    selection = select_groups(protocol, faces, assignment, dealt=False)
    pairs = list(combinations(selection.faces, 2))
    if protocol.share_among > len(pairs):
        raise FacespaceError(
            f"share_among is {protocol.share_among}, but there are {len(pairs)} pairs. Lower it."
        )
    turn, share = divmod(assignment.slot, protocol.share_among)
    pairs = shuffled(pairs, stream(assignment.seed, "pairs", turn))[share :: protocol.share_among]
    trials = protocol.practice.trials if protocol.practice else 0
    spare = selection.for_practice(next(faces for faces in count() if comb(faces, 2) >= trials))
    practised = list(combinations(spare, 2))[:trials]
    kinds = defaultdict(list)
    for left, right in pairs:
        kinds[selection.group[left], selection.group[right]].append((left, right))
    levels = assignment.deal(kinds.values()) | assignment.sample(practised)

    def rows(phase: str, pairs: list[tuple[str, str]]) -> Iterator[Row]:
        rng = assignment.rng
        for pair, swap in zip(shuffled(pairs, rng), rng.integers(2, size=len(pairs)), strict=True):
            left, right = pair[::-1] if swap else pair
            settings = protocol.at(levels[pair])
            yield (
                {"phase": phase, "block": 1, "left_face": left, "right_face": right}
                | {"left_group": selection.group[left], "right_group": selection.group[right]}
                | shown_as(settings.test_image, settings.rotation)
                | {"scale_min": 1, "scale_max": len(protocol.labels)}
                | levels[pair]
            )

    return [*rows("practice", practised), *chain(*assignment.in_blocks([*rows("similarity", pairs)]))]


def script(protocol: SimilarityProtocol, plan: list[Row], own_group: str) -> Iterator[Step]:
    reverse = keys_reversed(plan)
    ask = cache(lambda question: scale(question, protocol.labels, keys=protocol.keys, reverse=reverse))
    told, done = None, 0
    for _, rows in runs(plan, "block"):
        settings = protocol.at(rows[0])
        if told == (told := settings.instructions):
            yield Page(protocol.texts.rest, "break")
        else:
            yield Page(with_keys(told, ask(settings.question)))
        trials = [
            _trial(at := protocol.at(row), row, ask(at.question), place / len(plan))
            for place, row in enumerate(rows, start=done)
        ]
        done += len(rows)
        yield from with_breaks(trials, protocol.break_every, protocol.texts.rest)


def _trial(settings: SimilarityProtocol, row: Row, ask: Ask, progress: float) -> Trial:
    pictures = picture(row, "left_face"), picture(row, "right_face")
    return Trial((row,), pictures, settings.blank, (ask,), fixation=settings.fixation, progress=progress)
