"""Guesses at the responses. Only words such as old and new say what they mean: no number or key does."""

import math
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ....protocols.tasks import task_named
from ...tables import to_numbers
from ..mapping import FILL_IN
from .guess import FEW, Guess

_NOT_AN_ANSWER = re.compile(r"\b(corr|correct|acc|accuracy|rt|time|started|stopped|duration|id|type)\b")


def find_answer(guess: Guess) -> str | None:
    def fits(name: str) -> bool:
        return not _NOT_AN_ANSWER.search(guess.words(name)) and "conf" not in guess.words(name)

    varied = guess.find("response", lambda name: fits(name) and len(guess.values(name)) > 1)
    return varied or _find_confidence(guess) or guess.find("response", fits)


def _find_confidence(guess: Guess) -> str | None:
    return guess.find(
        "confidence",
        lambda name: 1 < len(guess.values(name)) <= FEW and not _NOT_AN_ANSWER.search(guess.words(name)),
    )


def take_response(guess: Guess, column: str | None) -> None:
    task, values = task_named(guess.settings["task"]), guess.values(column) if column else []
    sides, by_question = task.scale.sides, "question" in task.columns
    if by_question:
        guess.fix("question", re.sub(r"(_slider)?\.\w+$", "", column or "") or task.name)
    guess.take("response", column)
    if not column or not values:
        return
    numbers = to_numbers(pd.Series(values, dtype=str))
    if sides and len(values) == 2 and (confidence := _find_confidence(guess)):
        both = [f"{answer} {level}" for answer in values for level in guess.values(confidence)]
        guess.used["response"] = [column, confidence]
        guess.settings["columns"]["response"] = {
            "column": [column, confidence],
            "values": dict.fromkeys(both, FILL_IN),
        }
        guess.settings["scale"] = {"min": 1, "max": len(both)}
    elif numbers.notna().all() and (not sides or len(values) > 3):
        guess.settings["scale"] = _scale(numbers) | ({} if by_question else {"reversed": FILL_IN})
    elif len(values) <= FEW and any(value.casefold() not in sides for value in values):
        meant = {value: value.casefold() if value.casefold() in sides else FILL_IN for value in values}
        guess.take("response", column, values=meant)


def take_questions(guess: Guess, sliders: Sequence[str]) -> None:
    """PsychoPy gives each slider of a routine a `.response` and an `.rt`."""
    questions = guess.settings["questions"] = {}
    for slider in sliders:
        component = slider.rpartition(".")[0]
        name = component.removesuffix("_slider")
        sources = {"response": slider} | (
            {"rt": f"{component}.rt"} if f"{component}.rt" in guess.table else {}
        )
        questions[slider if name in questions else name] = sources
        guess.used[slider] = list(sources.values())
    if len(numbers := pd.concat([to_numbers(guess.table[slider]) for slider in sliders]).dropna()):
        guess.settings["scale"] = _scale(numbers)


def _scale(numbers: pd.Series) -> dict[str, Any]:
    low, high = math.floor(numbers.min()), math.ceil(numbers.max())
    return {"min": low, "max": high} if low < high else {"min": FILL_IN, "max": FILL_IN}
