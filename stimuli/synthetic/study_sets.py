"""Drawing a study's generated sets again, as they were but for what is asked."""

import re
from collections.abc import Sequence
from contextlib import suppress

from ...common.errors import FacespaceError
from ...protocols.study import Study
from ..faceset import FaceSet
from ..replacing import set_folder, set_names
from ..study_faces import headers_using
from .generate import PER_GROUP, SETS, SEXES, generate_set, generate_sets

MASKED_PER_GROUP = 48


def sets_to_draw(study: Study) -> list[str]:
    """The papers' two, and each masked set of generated faces that is not an old copy."""
    others = (name for name in set_names(study) if name not in SETS and not re.search(r"-old-\d+$", name))
    return [*SETS, *(name for name in others if _masked(study, name))]


def draw_papers_sets(study: Study, seed: int, per_group: int | None, spare: int, keep_old: bool) -> None:
    marks = all(_has_marks(study, name) for name in SETS)
    generate_sets(
        study.stimuli, study.settings.face_groups, seed, per_group or PER_GROUP, spare, keep_old, marks
    )


def draw_masked_set(
    study: Study,
    name: str,
    seed: int,
    per_group: int | None,
    labels: Sequence[str],
    grey: bool,
    keep_old: bool,
) -> None:
    """A set that is already there keeps its labels, its colour or grey, and by default its size."""
    old = _masked(study, name)
    per_group = per_group or (int(old.faces["group"].value_counts().max()) if old else MASKED_PER_GROUP)
    labels = [*(old.manifest["expression"].unique() if old else ["neutral"]), *labels]
    colour, per_cell = not grey and (old is None or old.colour), -(-per_group // len(SEXES))
    generate_set(
        set_folder(study, name), study.settings.face_groups, seed, per_cell, labels, colour, keep_old
    )


def _generated(study: Study, name: str) -> FaceSet | None:
    with suppress(FacespaceError):
        if (faces := FaceSet.load(set_folder(study, name))).generated:
            return faces
    return None


def _masked(study: Study, name: str) -> FaceSet | None:
    faces = _generated(study, name)
    return faces if faces and faces.image_format and faces.image_format.mask else None


def _has_marks(study: Study, name: str) -> bool:
    """The first release's faces had none, and must not gain any, even if their folder was lost."""
    if faces := _generated(study, name):
        return "feature" in faces.manifest
    return not any(header.format_version == 1 for header in headers_using(study, name))
