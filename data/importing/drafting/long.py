"""Guesses at a table with a row for each trial, or with lists of trials in its cells."""

import re
from collections.abc import Sequence
from typing import Any

from ....protocols.tasks.choice import CHOICE
from ....protocols.tasks.declaration import Task
from ....protocols.tasks.matching import MATCHING
from ....protocols.tasks.rating import RATING
from ....protocols.tasks.recognition import RECOGNITION
from ....protocols.tasks.similarity import SIMILARITY
from ...tables import to_numbers
from ..cells import blank, holds_lists, items, plain
from ..mapping import FILL_IN
from ..reshape import split_lists
from .answers import find_answer, take_questions, take_response
from .guess import FEW, FILE, MEANS_STUDIED, Guess

_IMAGE = r"\.(?i:jpe?g|png|bmp|tiff?|gif|webp)"
_KINDS_OF_ROW = re.compile(r"trial type|zone type|phase|task|procedure|running|trialcode|display|sender")
_STUDIED = {"old": "1", "target": "1", "studied": "1"}
_STUDIED |= dict.fromkeys(("new", "lure", "foil", "distractor"), "0")
_SAME = {"same": "1", "match": "1", "different": "0", "mismatch": "0"}


def guess_long(guess: Guess) -> None:
    shown = _find_faces(guess)
    _keep_test_rows(guess, shown.get("face"))
    answer = _open_answers(guess, list(shown.values()))
    guess.take_participant()
    task, truth = _find_task(guess, answer, pairs := "left_face" in shown)
    guess.settings["task"] = task.name
    if pairs and task is not SIMILARITY:  # the other tasks name one face, and side by side it may be a foil
        first, pairs = guess.used.pop("left_face")[0], False
        del guess.used["right_face"]
        shown = {"face": first} if task is MATCHING else {}

    person = [FILE, *guess.used["participant"]]
    if trial := guess.find(
        "trial", lambda name: _is_numeric(guess, name) and not guess.table.duplicated([*person, name]).any()
    ):
        guess.take("trial", trial)
    for role, column in shown.items():
        guess.take(role, column, **_image_name(guess.values(column)))
    if "question" in task.columns and not shown:
        guess.take("face", None)
    _take_groups(guess, pairs)
    if "studied" in task.columns:
        guess.take("studied", truth, **_studied_values(guess, truth) if truth else {})
    if task is MATCHING and truth:
        guess.take("same", truth, values={v: _SAME.get(plain(v), FILL_IN) for v in guess.values(truth)})
    if task is CHOICE:
        guess.take("correct", truth)
        if column := guess.find("alternatives"):
            guess.take("alternatives", column)
        else:
            guess.fix("alternatives", FILL_IN)
    sliders = [
        name for name in guess.names if re.search(r".\.(response|rating)$", name) and guess.values(name)
    ]
    if "question" in task.columns and len(sliders) > 1:
        take_questions(guess, sliders)
        return
    if task is not CHOICE:
        take_response(guess, answer)
    elif answer:  # whatever it holds, it tells a wrong answer from none
        guess.take("response", answer)
    beside_answer = re.sub(r"\.\w+$", ".rt", answer or "").casefold()
    if rt := next((name for name in guess.unused if name.casefold() == beside_answer), guess.find("rt")):
        guess.take_time(rt)


def _find_task(guess: Guess, answer: str | None, pairs: bool) -> tuple[Task, str | None]:
    """With the column that says what was right, if the task has one and it is found."""

    def found(task: Task, role: str, column: str) -> tuple[Task, str]:
        guess.used[role] = [column]
        if task is not CHOICE:
            guess.need(column)
        return task, column

    if same := guess.find("same", lambda name: _may_say_same(guess, name)):
        return found(MATCHING, "same", same)
    correct = guess.find("correct", lambda name: {*map(plain, guess.values(name))} <= {"0", "1"})
    if correct and (not answer or pairs or any(map(guess.find, ("alternatives", "target_place", "foils")))):
        return found(CHOICE, "correct", correct)
    if pairs:
        return SIMILARITY, None
    if studied := guess.find("studied", lambda name: _may_say_studied(guess, name)):
        return found(RECOGNITION, "studied", studied)
    old_new = not answer or {"old", "new"} <= {*map(plain, guess.values(answer))}
    return RECOGNITION if old_new else RATING, None


def _may_say_same(guess: Guess, column: str) -> bool:
    in_words = {*map(plain, guess.values(column))} in ({"same", "different"}, {"match", "mismatch"})
    return _may_say_studied(guess, column) and (in_words or "same" in guess.words(column))


def _find_faces(guess: Guess) -> dict[str, str]:
    def has_faces(name: str) -> bool:
        several = len(guess.values(name)) > 2 or holds_lists(guess.table[name])
        return several and not re.search(r"\b(started|stopped|time|rt|onset)\b", guess.words(name))

    images = {
        name: sum(bool(re.search(_IMAGE, cell)) for cell in guess.table[name].unique())
        for name in guess.names
    }
    with_images = [name for name in sorted(images, key=lambda name: -images[name]) if images[name] > 1]
    face = next((name for name in with_images if not guess.personal(name)), guess.find("face", has_faces))
    left, right = guess.find("left_face"), guess.find("right_face")
    shown = {"left_face": left, "right_face": right} if left and right else {"face": face} if face else {}
    for role, column in shown.items():
        guess.used[role] = [column]
        if guess.values(column):
            guess.need(column)
    return shown


def _keep_test_rows(guess: Guess, face: str | None) -> None:
    """Where a column tells kinds of row apart: those with faces and answers, and called a test if any is."""
    for column in [name for name in guess.names if _KINDS_OF_ROW.fullmatch(guess.words(name))]:
        kinds, rows = guess.values(column), guess.table
        if len(kinds) > FEW or guess.personal(column) or {*map(plain, kinds)} & _STUDIED.keys():
            continue
        if answer := find_answer(guess):
            rows = rows[~blank(rows[answer])]
        if face and (with_image := rows[face].str.contains(_IMAGE)).any():
            rows = rows[with_image]
        answered = [kind for kind in kinds if (rows[column] == kind).any() and "prac" not in kind.casefold()]
        guess.keep(column, [kind for kind in answered if re.search("(?i)test|recog", kind)] or answered)


def _open_answers(guess: Guess, shown: Sequence[str]) -> str | None:
    """The column of answers, out of the JSON or the lists that they may be in."""
    answer = find_answer(guess)
    if answer and guess.table[answer].str.match(r'\{\s*"').all():
        guess.unpack(answer)
        answer = next(
            (name for name in guess.names if name.startswith(f"{answer}.") and not guess.personal(name)), None
        )
    if answer and shown and all(holds_lists(guess.table[name]) for name in (answer, *shown)):
        lengths = {name: [len(items(cell)) for cell in guess.table[name]] for name in guess.names}
        guess.table = split_lists(guess.table, [name for name in lengths if lengths[name] == lengths[answer]])
    guess.used["response"] = [answer] if answer else []
    return answer


def _take_groups(guess: Guess, pairs: bool) -> None:
    column = guess.find(
        "face_group", lambda name: len(guess.values(name)) <= FEW and not guess.per_person(name)
    )
    if pairs or not column:
        for role in ("left_group", "right_group") if pairs else ("face_group",):
            guess.fix(role, "all")
        return
    coded = _is_numeric(guess, column)
    guess.take(
        "face_group", column, **{"values": dict.fromkeys(guess.values(column), FILL_IN)} if coded else {}
    )
    guess.take_observer_group()


def _image_name(values: Sequence[str]) -> dict[str, str]:
    """A pattern for the file's name alone, or with its folder where the names repeat."""
    for pattern in rf"""([^/\\"'=]+){_IMAGE}""", rf"([^/\\]+[/\\][^/\\]+){_IMAGE}":
        found = [re.search(pattern, value[-500:]) for value in values]
        if all(found) and len({match[1] for match in found if match}) == len(values):
            return {"pattern": pattern}
    return {}


def _may_say_studied(guess: Guess, column: str) -> bool:
    an_answer = re.search(r"\b(resp|says|said)", guess.words(column))
    return len(guess.values(column)) == 2 and not an_answer and not guess.per_person(column)


def _studied_values(guess: Guess, column: str) -> dict[str, Any]:
    said = {plain(value) for value in guess.values(column)}
    if said == {"old", "new"} or (
        re.fullmatch(MEANS_STUDIED, guess.words(column)) and said in ({"0", "1"}, {"yes", "no"})
    ):
        return {}
    return {"values": {value: _STUDIED.get(plain(value), FILL_IN) for value in guess.values(column)}}


def _is_numeric(guess: Guess, column: str) -> bool:
    cells = guess.table[column]
    return bool((to_numbers(cells).notna() | blank(cells)).all())
