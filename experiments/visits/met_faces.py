"""The last guard before a session: nobody is shown as new a face that they have met."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from typing import TYPE_CHECKING

from ...common.errors import FacespaceError, listing
from ...data.columns import SHOWN_FACES
from ...data.recording.design import faces_shown
from ...data.recording.session import Session
from ...data.text_tables import read_text_table
from ...protocols.tasks import task_named
from ...protocols.tasks.base import Protocol
from .allotment import Faces, needs_new_faces

if TYPE_CHECKING:
    from ..session.prepare import Setup

KEEP_APART = "List both under visits in study.yaml, which gives each its own faces"


def check_unmet(setup: "Setup", faces: Faces, earlier: Iterable[Session]) -> None:
    """Refuse to show these faces to someone who has had these sessions."""
    for session in (session for session in earlier if session.state != "declined"):
        protocol, met = _met_in(session, setup)
        is_open = session.state in ("waiting", "interrupted", "running") and task_named(protocol.task).chance
        if is_open and (shared := faces & {face for face, *_ in faces_shown(session.header.plan)}):
            raise FacespaceError(
                f"'{session.participant}' has yet to finish {session.protocol}, and {setup.name} would show "
                f"{len(shared)} of its faces. Finish or abandon that session first."
            )
        if (shared := faces & met) and _must_differ(setup, protocol):
            raise FacespaceError(
                f"'{session.participant}' has met {len(shared)} of the faces of {setup.name} "
                f"({listing(sorted(shared), 3)}) in {session.protocol}, so they would not be new. "
                f"{KEEP_APART}. If this is another person, use another ID."
            )


def check_as_allotted(setup: "Setup", faces: Faces, earlier: Iterable[Session]) -> None:
    """The visits keep a person's sessions apart, unless the study has changed since these were run."""
    for session in earlier:
        protocol, met = _met_in(session, setup)
        if needs_new_faces(task_named(setup.protocol.task), task_named(protocol.task)) and faces & met:
            raise FacespaceError(
                f"'{session.participant}' has met {len(faces & met)} of the faces of {setup.name} in "
                f"{session.protocol}, so they would not be new. The protocols, the visits, the seed or the "
                "face set must have changed since then. Put that back."
            )


def _met_in(session: Session, setup: "Setup") -> tuple[Protocol, set[str]]:
    if session.state != "damaged":
        seen = session.trials_done + session.has("trials")  # one may have been cut short
        rows = session.header.plan[:seen]
        return session.header.settings, {face for face, *_ in faces_shown(rows)} if rows else set()
    with suppress(FacespaceError):
        table = read_text_table(session.file(".csv")).columns()
        return setup.protocol, {face for column in SHOWN_FACES for face in table.get(column, ())}
    return setup.protocol, set()


def _must_differ(setup: "Setup", earlier: Protocol) -> bool:
    """A copy of a protocol is refused wherever the protocol itself would be."""
    if needs_new_faces(task_named(setup.protocol.task), task_named(earlier.task)):
        return True
    excluded = (name for name in setup.protocol.excludes if name in setup.study.protocol_files)
    return _asks(earlier) in map(_asks, (setup.protocol, *map(setup.study.protocol, excluded)))


def _asks(protocol: Protocol) -> tuple[str, set[str]]:
    return protocol.task, {question.id for question in getattr(protocol, "questions", ())}


def _sets_overlap(first: "Setup", second: "Setup") -> bool:
    """Much quicker to tell than which faces are shown."""
    return not first.faces.identities.keys().isdisjoint(second.faces.identities)


def shared_face_cautions(setups: Sequence["Setup"]) -> Iterator[str]:
    """The tests that nobody could do both of, where the study does not say that this is meant."""
    for first, second in combinations(setups, 2):
        settings, names = first.study.settings, {first.name, second.name}
        tasks = task_named(first.protocol.task), task_named(second.protocol.task)
        meant = first.name in second.protocol.excludes or second.name in first.protocol.excludes
        apart = [*settings.pool, [part.protocol for part in settings.parts]]
        if meant or any(names <= {*some} for some in apart):
            continue
        both_tests = needs_new_faces(*tasks) and needs_new_faces(*tasks[::-1])
        if both_tests and _sets_overlap(first, second) and (shared := first.every_face & second.every_face):
            yield (
                f"{first.name} and {second.name} share {len(shared)} faces, so nobody will be let into both. "
                f"Are they for the same people? {KEEP_APART}. If not, name one in the other's excludes."
            )
