"""A study's face sets as it shows them, with their groups under the names that it now uses."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path

from ..common.errors import FacespaceError
from ..data.recording.session import Header, sessions_in
from ..protocols.study import Study
from .faceset import IN_COLOUR, FaceSet, file_hash
from .replacing import set_folder

KEPT_GREY = (
    "{name} holds colour images, but is shown in grey, as this study's earlier sessions saw it. To show it "
    "in colour, copy its folder under a new name, and use that in a new protocol."
)
_shared: ContextVar[dict[Path, FaceSet] | None] = ContextVar("shared", default=None)


@contextmanager
def sharing_face_sets() -> Iterator[None]:
    """Within this, each set is read, hashed and checked once, however many protocols show it."""
    token = _shared.set({})
    try:
        yield
    finally:
        _shared.reset(token)


def load_face_set(study: Study, name: str) -> FaceSet:
    if (shared := _shared.get()) is None:
        return _load(study, name)
    if study.stimuli / name not in shared:
        shared[study.stimuli / name] = _load(study, name)
    return shared[study.stimuli / name]


def _load(study: Study, name: str) -> FaceSet:
    settings = study.settings
    faces = FaceSet.load(set_folder(study, name, existing=True), [*settings.face_groups, *settings.renamed])
    faces.columns["group"] = [settings.renamed.get(group, group) for group in faces.columns["group"]]
    if not faces.image_format and faces.colour and _seen_in_grey(study, faces):
        return replace(faces, kept_grey=True)
    return faces


def headers_using(study: Study, name: str) -> Iterator[Header]:
    """Of the real sessions that showed a face set, and then of the pilots."""
    for kind in "real", "pilot":
        for session in sessions_in(study.data / kind):
            if (
                session.state != "damaged"
                and session.header.protocol["stimuli"].casefold() == name.casefold()
            ):
                yield session.header


def _seen_in_grey(study: Study, faces: FaceSet) -> bool:
    """The first release showed every set in grey, and a sample that began so must go on so."""
    files = set()
    for face, expression in zip(faces.columns["face"], faces.columns["expression"], strict=True):
        with suppress(FacespaceError):  # a check names every file that is missing
            files.add(file_hash(faces.path(face, expression)))
    recorded = (
        digest
        for header in headers_using(study, faces.folder.name)
        for by_face in header.stimulus_hashes.values()
        for digest in by_face.values()
    )
    return next((digest in files for digest in recorded if digest.removeprefix(IN_COLOUR) in files), False)
