"""A guessed map as YAML, with comments on what to check. It shows no value that could identify someone."""

import json
import re
from collections.abc import Iterator
from textwrap import wrap
from typing import Any

from ....common.errors import listing
from ....protocols.tasks import task_named
from ...text_tables import BY_PLACE
from ..mapping import FILL_IN
from .guess import FEW, FILE, Guess

_ORDER = ("participant", "observer_group", "trial")
_NOTES = {
    "task": "recognition, rating, similarity, naming, choice or matching.",
    "unpack": "These columns hold JSON. Each name in it becomes a column.",
    "wide": "Each column that fits the pattern is a trial, and the part in brackets is its item.",
    "join": "Fill in this table, which says what each item showed. Under studied, 1 is old and 0 is new.",
    "keep": "Only rows with these values are imported.",
    "need": "Rows in which these are blank are left out.",
    "codes": "IDs are replaced by random codes. This table links the two: keep it private.",
    "observer_group": "Give the face group that is these people's own, or all if none is.",
    "face_group": "Each face's group, by name. The value all puts the faces in one group.",
    "studied": "1 if the face was studied, and 0 if it is new.",
    "same": "1 if the pair shows one person, and 0 if it shows two.",
    "correct": "1 if the target was chosen, and 0 if another face was.",
    "alternatives": "The number of faces to choose among.",
    "rt": "In seconds. Milliseconds need multiply: 0.001.",
}
_SCALE = "These ends are taken from the answers, so widen them if nobody used an end."
_REVERSED = {
    "old/new": "Set reversed to true if the highest number means old, and to false if the lowest does.",
    "same/different": "Set reversed to true if the highest number means same, and false if the lowest does.",
    "number": "Set reversed to true if the lowest number means alike, and to false if the highest does.",
}


def map_text(guess: Guess) -> str:
    settings = guess.settings
    lines = _comment(
        f"A draft map for a table{f' from {guess.program}' * bool(guess.program)}. Every line is a guess. "
        f"Check each, put your answer wherever it says {FILL_IN}, and then change false to true below."
    )
    lines += ["confirmed: false", ""]
    for key in ("task", "unpack", "wide", "join", "keep", "need", "codes"):
        if key in settings:
            lines += [*_comment(_NOTES[key]), f"{key}: {_flow(settings[key])}"]
    lines += ["", "columns:"]
    for role in sorted(
        settings["columns"], key=lambda role: _ORDER.index(role) if role in _ORDER else len(_ORDER)
    ):
        notes = [*(_contents(guess, name) for name in guess.used.get(role, [])), _note(guess, role)]
        lines += [line for note in notes for line in _comment(note, "  ")]
        lines.append(f"  {role}: {_flow(settings['columns'][role])}")
    if "questions" in settings:
        lines.append("questions:")
        for name, sources in settings["questions"].items():
            lines += [
                *_comment(_contents(guess, sources["response"]), "  "),
                f"  {_flow(name)}: {_flow(sources)}",
            ]
    if scale := settings.get("scale"):
        turn = _REVERSED[task_named(settings["task"]).scale.kind] if "reversed" in scale else ""
        lines += ["", *_comment(f"{_SCALE} {turn}"), f"scale: {_flow(scale)}"]
    return "\n".join([*lines, *_not_copied(guess), ""])


def _note(guess: Guess, role: str) -> str:
    source = guess.settings["columns"][role]
    if source == FILL_IN:
        return f"No column was recognised for this. Name one. {_NOTES.get(role, '')}"
    if (
        role == "response"
        and (sides := task_named(guess.settings["task"]).scale.sides)
        and "values" in source
    ):
        yes, no = sides
        if len(guess.used[role]) > 1:
            return f"Number each pair from 1 for certain {yes} to {len(source['values'])} for certain {no}."
        return f"Write {yes} or {no} for each value, or number them from 1 for certain {yes} and add a scale."
    return "" if role == "observer_group" and guess.used.get(role) else _NOTES.get(role, "")


def _contents(guess: Guess, column: str) -> str:
    values = guess.values(column)
    if guess.personal(column) or (
        column in guess.used["participant"] and not all(re.fullmatch(r"\d{1,4}", v) for v in values)
    ):
        return f"{column} has {len(values)} different values."
    return f"{column} holds {listing((value[:30] for value in values), FEW if len(values) <= FEW else 4)}."


def _not_copied(guess: Guess) -> Iterator[str]:
    unused = [name for name in guess.unused if guess.values(name)]
    personal = [name for name in unused if guess.personal(name)]
    if all(map(BY_PLACE.fullmatch, guess.names)):
        yield from ["", "# The file has no header, so its columns go by their places."]
        yield from (line for name in guess.names for line in _comment(_contents(guess, name), hanging=True))
        return
    people = len(guess.table.drop_duplicates([FILE, *guess.used["participant"]]))
    # Values that recur are labels. Others may be what someone typed.
    labels = [
        name
        for name in unused
        if name not in personal
        and 1 < len(guess.values(name)) <= FEW
        and not guess.per_person(name)
        and guess.table[name].value_counts().min() > 1
        and len(guess.values(name)) * people * 2 <= len(guess.table)
    ]
    if labels:
        yield ""
        yield from _comment(
            "Trials are pooled over these columns. To analyse by one, list it under factors. To take only "
            "some of its values, add it under keep."
        )
        for name in labels:
            yield from _comment(_contents(guess, name), hanging=True)
    rest = [name for name in unused if name not in personal + labels]
    for title, names in (
        ("These could identify someone, and are not copied", personal),
        ("Also not copied", rest),
    ):
        if names:
            yield ""
            yield from _comment(f"{title}: {listing(names, 60)}.")


def _comment(text: str, indent: str = "", hanging: bool = False) -> list[str]:
    opening = f"{indent}# {'  ' * hanging}"
    return wrap(
        "".join(filter(str.isprintable, text)).strip(), 100, initial_indent=opening, subsequent_indent=opening
    )


def _flow(value: Any) -> str:
    """On one line, with quotes only where YAML needs them."""
    if isinstance(value, dict):
        # YAML wants a long key announced.
        pairs = (f"{'? ' * (len(key) > 80)}{_flow(key)}: {_flow(inner)}" for key, inner in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if not isinstance(value, str) or not value.isprintable():
        return json.dumps(value)
    bare = re.fullmatch(r"-?\w([\w. -]*\w)?", value) and value != "null"
    return value if bare else "'" + value.replace("'", "''") + "'"
