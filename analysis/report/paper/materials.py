"""The Method text on the stimuli, the apparatus and the timing that was measured."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from ....common.errors import counted, joined
from ....data.columns import SHOWN_FACES, SHOWN_GROUPS
from ....stimuli.faceset import CREDIT_FILE, FaceSet
from ....stimuli.provenance import method_sentences
from ...screening.load import Batch
from ...wording import number
from .recorded import Procedure, Sessions, in_sessions
from .text import gap


class _Booth(BaseModel, defer_build=True):
    """The small part of a session's header that tells of its computer."""

    display: dict[str, Any]
    software: dict[str, str]


def stimuli(procedures: Sequence[Procedure]) -> Iterator[list[str]]:
    """A paragraph for each face set."""
    for name in dict.fromkeys(each.protocol.stimuli for each in procedures):
        using = [each for each in procedures if each.protocol.stimuli == name]
        counts: dict[str, list[str]] = {}
        for each in using:
            counts.setdefault(_faces_shown(each), []).append(each.name)
        sentences = [
            f"The {joined(names)} protocol{'s' * (len(names) > 1)} showed {faces}."
            for faces, names in counts.items()
        ]
        if face_set := using[0].face_set:
            yield [*sentences, *method_sentences(face_set), *_source(face_set)]
        else:
            yield [
                *sentences,
                gap(f"the source, size and preparation of the images, as {name} is not at hand"),
            ]


def _source(face_set: FaceSet) -> list[str]:
    source = "the reference for" if (face_set.folder / CREDIT_FILE).is_file() else "the source of"
    what = f"{source} the images, and how the people in them were chosen and grouped"
    return [] if face_set.generated else [gap(what)]


def _faces_shown(procedure: Procedure) -> str:
    def of_group(group: str) -> str:
        faces = sorted({image.face for image in procedure.images if image.group == group})
        sexes = Counter(procedure.face_set.faces.loc[faces, "sex"] if procedure.face_set else ())
        split = ", ".join(f"{count} {sex}" for sex, count in sorted(sexes.items()) if sex)
        averages = sum(procedure.face_set.faces.loc[faces, "average"]) if procedure.face_set else 0
        split += f"{'; ' * bool(split)}{averages} of them made by averaging" * bool(averages)
        return f"{len(faces)} {group} faces" + f" ({split})" * bool(split)

    return joined(map(of_group, procedure.face_groups))


def unrecorded_stimuli(sessions: Sessions) -> Iterator[str]:
    """Other programs' tables tell only which faces there were."""
    trials, faces = sessions.trials, set()
    for face, group in zip(SHOWN_FACES, SHOWN_GROUPS, strict=False):
        if face in trials and group in trials:
            faces |= {
                *trials.loc[trials[face] != "", [face, group]].drop_duplicates().itertuples(index=False)
            }
    if counts := Counter(group for _, group in faces):
        shown = joined(f"{count} {group} faces" for group, count in sorted(counts.items()))
        yield f"The {sessions.name} data are of {shown}."
    yield gap("the source, size, visual angle and preparation of the images")


def apparatus(batch: Batch) -> Iterator[str]:
    by_session = dict(_booths(batch))
    booths = [*by_session.values()]
    if not booths:
        yield gap("the computers, screens, software and viewing distance")
        return
    versions = {
        name: joined(sorted({each.software.get(name, "") for each in booths}))
        for name in ("facespace", "psychopy-lib")
    }
    systems = joined(sorted({each.software.get("system", "").partition("-")[0] for each in booths}))
    yield (
        f"Stimuli were shown by facespace {versions['facespace']} with PsychoPy {versions['psychopy-lib']} "
        f"(Peirce et al., 2019) on {systems}."
    )
    screens = Counter(screen(each.display) for each in booths)
    for words, count in screens.most_common():
        yield f"In {counted(count, 'session')}, the {words}" if len(screens) > 1 else f"The {words}"
    if not all(visual_angle(each.display) for each in booths):
        yield gap("the size of the screen, the viewing distance and the faces' visual angle")
    synced = [number for number, booth in by_session.items() if booth.display.get("refresh_hz")]
    yield from _timing(batch, synced)
    if unsynced := len(booths) - len(synced):
        yield (
            f"In {counted(unsynced, 'session')} the screen did not sync to its refresh, so dropped "
            "frames could not be counted."
        )
    yield gap("the make of the screen and the keyboard, and the room")


def _booths(batch: Batch) -> Iterator[tuple[int, _Booth]]:
    # Reading every header takes time, and simulations mostly have no screen.
    for status in batch.included[: 1 if batch.kind == "simulated" else None]:
        if file := batch.found.headers.get(status.session_id):
            with suppress(OSError, ValidationError):
                booth = _Booth.model_validate_json(file.read_bytes())
                yield from [(status.number, booth)] if {"size", "face_size"} <= booth.display.keys() else []


def screen(display: Mapping[str, Any]) -> str:
    """A sentence, less its first word."""
    hertz, angle = display.get("refresh_hz"), visual_angle(display)
    words = "display had {} × {} pixels".format(*display["size"]) + (f" at {hertz:.0f} Hz" if hertz else "")
    words += ", and images filled {} × {} of them".format(*display["face_size"])
    if angle:
        words += (
            f", which is {angle[0]:.1f}° × {angle[1]:.1f}° of visual angle at {display['distance_cm']:g} cm"
        )
    return f"{words}."


def visual_angle(display: Mapping[str, Any]) -> tuple[float, float] | None:
    """The width and height of an image in degrees. A window does not tell how wide its screen is.

    >>> booth = {"size": (2000, 1000), "face_size": (40, 2000), "distance_cm": 25, "width_cm": 50}
    >>> [round(degrees, 1) for degrees in visual_angle(booth)]
    [2.3, 90.0]
    """
    distance, (_, height) = display.get("distance_cm"), display["face_size"]
    if distance and display.get("face_degrees"):
        pixel = 2 * distance * math.tan(math.radians(display["face_degrees"]) / 2) / height
    elif distance and display.get("width_cm") and tuple(display["size"]) != tuple(display.get("window", ())):
        pixel = display["width_cm"] / display["size"][0]
    else:
        return None
    across, down = (math.degrees(2 * math.atan(side * pixel / 2 / distance)) for side in display["face_size"])
    return across, down


def _timing(batch: Batch, synced: Sequence[int]) -> Iterator[str]:
    trials = batch.trials
    whole = in_sessions(batch, batch.included) & (trials["interrupted"] != 1)
    # A trial with several questions has a row for each.
    shown = trials.loc[whole, ["session", "onset", "duration", "planned_duration", "dropped_frames"]]
    shown = shown.drop_duplicates(["session", "onset"])
    errors = 1000 * (shown["duration"] - shown["planned_duration"]).dropna()
    if len(errors) > 1:
        yield (
            f"Over {counted(len(errors), 'timed presentation')}, the measured duration differed from the "
            f"planned one by M = {number(errors.mean(), 1)} ms (SD = {number(errors.std(), 1)}, at most "
            f"{number(np.abs(errors).max(), 1)})."
        )
    if len(dropped := shown.loc[shown["session"].isin(synced), "dropped_frames"].dropna()):
        yield f"A frame was dropped in {(dropped > 0).sum():,} of {counted(len(dropped), 'presentation')}."
