"""What was recorded of each protocol as it was run. Today's files may say otherwise, and are not asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from ....data.loading.inclusion import SessionStatus, grouped
from ....data.recording.session import ShownImage
from ....protocols.tasks import all_tasks
from ....protocols.tasks.base import Protocol
from ....protocols.tasks.declaration import Row
from ....stimuli.faceset import FaceSet
from ...screening.load import Batch
from ..layout.papers import Following, following


class Procedure(NamedTuple):
    """A protocol with its faces, as a session recorded it or as it is planned."""

    name: str
    protocol: Protocol
    plan: list[Row]  # one person's
    face_groups: Sequence[str]
    images: frozenset[ShownImage]
    face_set: FaceSet | None  # where the very images are at hand
    generated: bool
    conditions: int


@dataclass(frozen=True, eq=False)
class Sessions:
    """The included sessions of one protocol in one sample."""

    batch: Batch
    statuses: list[SessionStatus]

    @property
    def name(self) -> str:
        protocol, sample = self.statuses[0].protocol, self.statuses[0].sample
        return protocol + f", analysed as {sample}" * (sample != protocol)

    @cached_property
    def trials(self) -> pd.DataFrame:
        return self.batch.dataset(self.statuses).trials.get(self.statuses[0].task, pd.DataFrame())

    @cached_property
    def procedure(self) -> Procedure | None:
        """That of the first session. Other programs' tables have none."""
        batch = self.batch
        for status in sorted(
            self.statuses, key=lambda each: str(each.events[:1] and each.events[0].get("time"))
        ):
            if (header := batch.records.header(status)) and (design := batch.records.design(status)):
                holding = (
                    faces
                    for faces in sorted(
                        batch.face_sets, key=lambda faces: faces.folder.name != status.stimuli
                    )
                    if all(faces.hashes.get(image[:2]) == image.sha256 for image in design.images)
                )
                return Procedure(
                    self.name,
                    header.settings,
                    header.plan,
                    design.settings["face_groups"],
                    design.images,
                    next(holding, None),
                    header.generated_faces,
                    header.cells,
                )
        return None


def in_sessions(batch: Batch, statuses: Sequence[SessionStatus]) -> pd.Series:
    """Which of the batch's rows are from these sessions."""
    return batch.trials["session"].isin([status.number for status in statuses])


def by_protocol(batch: Batch) -> list[Sessions]:
    groups = grouped(batch.included, lambda status: (status.protocol, status.sample))
    groups.sort(key=lambda some: (list(all_tasks()).index(some[0].task), some[0].protocol, some[0].sample))
    return [Sessions(batch, some) for some in groups]


def followed_by(recorded: Sequence[Sessions]) -> dict[str, Following | None]:
    """The paper that each sample follows. One that is pooled follows it only if all of its protocols do."""
    followed: dict[str, Following | None] = {}
    for each in recorded:
        paper = each.procedure and following(each.procedure.protocol, each.procedure.face_groups)
        followed[each.statuses[0].sample] = followed.get(each.statuses[0].sample, paper) and paper
    return followed
