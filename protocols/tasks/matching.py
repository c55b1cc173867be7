"""Matching: are two photographs of one person?"""

from collections.abc import Iterator
from typing import Literal, Self

from pydantic import model_validator

from ..factors import Fixed, PerTrial
from .base import KeyedProtocol, Labels, check_keys
from .declaration import CORRECT, SCALE, Column, Row, Scale, Task
from .lineups import LINEUP_COLUMNS, LineupProtocol, exposure, list_sentences, per_cell, showing_sentences
from .method import ever, key_sentences, order_words, quoted, scale_words, stated


class MatchingProtocol(LineupProtocol, KeyedProtocol):
    shown: PerTrial[Literal["together", "in_turn"]] = "together"
    labels: Fixed[Labels] = ("same", "different")

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        if len(self.labels) % 2:
            raise ValueError("the first half of labels mean same and the rest different. Give an even number")
        check_keys(self.keys, self.labels)
        return self


def _method(protocol: MatchingProtocol, plan: list[Row], faces: str) -> Iterator[str]:
    if protocol.trial_list:
        yield from list_sentences(protocol, plan)
        yield f"Of the pairs, {sum(r['same'] for r in plan if r['phase'] == 'test')} were of one person."
    else:
        pairs = per_cell(protocol, lambda each: 2 * (each.faces_per_cell or 0))
        yield (
            f"Participants judged pairs of {faces} ({pairs}), half of which were of one person. The first "
            f"photograph was {stated(protocol, 'study_image', str)}, and the second "
            f"{stated(protocol, 'test_image', str)}. Each photograph appeared once with the same person, and "
            "once with another of that group and sex."
        )
        yield f"Trials came in random order, {order_words(protocol)}."
    ways = {"together": "side by side", "in_turn": "in turn"}
    yield f"The two were shown {stated(protocol, 'shown', ways.__getitem__)}."
    if ever(protocol, "shown", "together"):
        yield (
            f"When they came in turn, the first was shown for {stated(protocol, 'study_duration')}, and the "
            f"second came {stated(protocol, 'study_blank')} after it had gone."
        )
    if not protocol.trial_list:
        yield f"The faces to be judged stayed {exposure(protocol)}."
    yield from showing_sentences(protocol, "The first photographs")
    yield (
        f"The question was {stated(protocol, 'question', quoted)}, and the answer "
        f"{scale_words(protocol.labels)}."
    )
    if ever(protocol, "answer_by", "keys"):
        yield f"Answers were given by {stated(protocol, 'answer_by', str)}."
    else:
        yield from key_sentences(protocol)


MATCHING = Task(
    name="matching",
    protocol=MatchingProtocol,
    columns={
        **LINEUP_COLUMNS,
        "same": Column("1 if the two photographs are of one person, else 0.", "yes/no"),
        "preview_duration": Column("Seconds for which the first of two photographs in turn was shown."),
        **SCALE,
        **CORRECT,
    },
    needs=("face_group",),
    phases=("test", "study"),
    unasked_phases=("study",),
    scale=Scale("same/different", points=6),
    chance=lambda faces: 0.5,
    repeats_faces="always",
    seed_is_design=True,  # it pairs the faces
    method=_method,
    plan="facespace.experiments.tasks.matching",
    responder="facespace.experiments.simulation.responders.matching",
    analysis="facespace.analysis.decisions.matching",
)
