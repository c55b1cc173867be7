"""The most faces that each protocol can ask for, found by trying lower counts until it would run."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from pydantic import ValidationError

from ..common.errors import FacespaceError
from ..protocols.study import Study
from ..protocols.tasks.base import Protocol
from ..stimuli.study_faces import load_face_set, sharing_face_sets
from .session.prepare import Setup
from .visits.course import Course

FACE_COUNTS = ("faces_per_cell", "faces_per_group")
REFUSALS = FacespaceError, ValidationError  # too many faces, or a count that the task does not allow


def face_count(protocol: Protocol) -> dict[str, int]:
    """The setting that says how many faces are shown, with its value. A trial list has none."""
    return {key: number for key in FACE_COUNTS if (number := getattr(protocol, key, None))}


@dataclass(frozen=True)
class _Draft(Study):
    """A study as it would be with these protocols."""

    drafts: Mapping[str, Protocol]

    def protocol(self, name: str) -> Protocol:
        return self.drafts.get(name) or super().protocol(name)


@sharing_face_sets()
def fitting_counts(study: Study) -> dict[str, dict[str, int]]:
    """The lower count of each protocol that needs one, and can run with one."""
    asked, most = {}, 0
    for name in study.protocol_files:
        with suppress(FacespaceError):
            protocol = study.protocol(name)
            most = max(most, len(load_face_set(study, protocol.stimuli).faces))
            asked |= {name: protocol} if face_count(protocol) else {}

    @cache
    def capped(name: str, cap: int) -> Protocol | None:
        """With the highest count up to `cap` at which it runs by itself."""
        ((key, number),) = face_count(asked[name]).items()
        for count in range(min(number, cap), 0, -1):
            with suppress(*REFUSALS):
                draft = asked[name].model_validate(asked[name].model_dump() | {key: count})
                Setup.alone(_Draft(study.root, study.settings, {name: draft}), name)
                return draft
        return None

    def together(names: Iterable[str], others: dict[str, Protocol]) -> dict[str, Protocol]:
        """With the highest cap on these under which the visits find new faces for every protocol."""
        cap = most
        while drafts := {name: draft for name in names if (draft := capped(name, cap))}:
            with suppress(*REFUSALS):
                Course.load(_Draft(study.root, study.settings, others | drafts))
                return others | drafts
            cap = max(count for draft in drafts.values() for count in face_count(draft).values()) - 1
        return others

    in_visits = [name for name in asked if any(part.protocol == name for part in study.settings.parts)]
    fitted = together(in_visits, {})
    # One cap for all may be lower than some need. Those of one task and set stay alike, to be compared.
    alike: dict[tuple[str, str], list[str]] = {}
    for name in fitted:
        alike.setdefault((asked[name].task, asked[name].stimuli), []).append(name)
    for names in alike.values() if len(alike) > 1 else ():
        fitted = together(names, fitted)
    fitted |= {name: draft for name in asked if name not in in_visits and (draft := capped(name, most))}
    return {name: face_count(each) for name, each in fitted.items() if each != asked[name]}
