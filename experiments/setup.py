"""A protocol with its faces, checked and ready to plan sessions from."""

import platform
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data.columns import Row
from ..data.labels import SHOWN_FACES
from ..data.registry import Registry, new_session_id
from ..data.sessions import Header, now
from ..protocols.base import Protocol
from ..protocols.errors import FacespaceError, listing, nearest
from ..protocols.seeds import stream
from ..protocols.study import Study
from ..protocols.tasks import GroupedProtocol
from ..stimuli.faceset import FaceSet
from ..stimuli.folders import set_folder
from ..stimuli.measures import format_of
from . import tasks
from .design import Assignment
from .steps import Step


@dataclass(frozen=True)
class Setup:
    study: Study
    name: str
    protocol: Protocol
    faces: FaceSet

    @classmethod
    def load(cls, study: Study, name: str) -> Self:
        protocol = study.protocol(name)
        file = study.protocol_files[name]
        try:
            for other in protocol.excludes:
                # A protocol that was deleted may be named. A near miss is a slip that would let people in.
                if other not in study.protocol_files and (meant := nearest(other, study.protocol_files)):
                    raise FacespaceError(
                        f"excludes names '{other}', which is not a protocol. Did you mean '{meant}'?"
                    )
            setup = cls(study, name, protocol, load_faces(study, protocol))
            setup.stimulus_hashes(setup.example_plan)
        except FacespaceError as error:
            raise FacespaceError(f"{file}: {error}") from error
        return setup

    @property
    def groups(self) -> tuple[str, ...]:
        return self.study.settings.face_groups

    @property
    def cells(self) -> int:
        return tasks.cells(self.protocol, self.groups)

    @cached_property
    def _candidates(self) -> pd.DataFrame:
        """Faces with the most expressions first, so that similarity and naming take the same ones."""
        faces, images = self.faces.faces, self.faces.manifest["face"].value_counts()
        return faces.iloc[np.argsort(-images[faces.index].to_numpy(), kind="stable")]

    def plan(self, slot: int, seed: int) -> list[Row]:
        assignment = Assignment(self.groups, self.study.settings.seed, slot, np.random.default_rng(seed))
        return tasks.plan(self.protocol, self._candidates, assignment)

    @cached_property
    def example_plan(self) -> list[Row]:
        return self.plan(slot=0, seed=0)

    @cached_property
    def design(self) -> str:
        tested = [row for row in self.example_plan if row["phase"] != "practice"]
        return self.protocol.design({face for face, _ in _images_in(tested)})

    def cautions(self) -> Iterator[str]:
        """What would run, but is probably not what the lab means."""
        earlier = [
            s.summary
            for s in Registry(self.study, "real").sessions
            if s.protocol == self.name and s.holds_slot
        ]
        if differing := sum(
            (h.design, h.stimuli_hash) != (self.design, self.faces.fingerprint) for h in earlier
        ):
            yield (
                f"{self.name} has {differing} real sessions with other settings, faces or seed. New "
                "sessions will not be pooled with them. Change it back, or copy the protocol under a new "
                "name."
            )
        style = None if self.faces.generated else format_of(self.faces)
        shown = (
            self.protocol.faces_per_group
            if isinstance(self.protocol, GroupedProtocol) and self.protocol.averages
            else 0
        )
        if style and shown and style.average_of != shown:
            yield (
                f"{self.name} shows {shown} faces a group, but the averages are of up to {style.average_of}. "
                f"Prepare the set with 'average_of: {shown}' in a --format file."
            )

    def example_steps(self) -> list[Step]:
        return tasks.script(self.protocol, self.example_plan, self.groups[0], self.groups)

    def summary(self) -> str:
        """Such as `360 trials (120 study, 240 test), about 62 min`."""
        phases = Counter(row["phase"] for row in self.example_plan)
        parts = (
            f" ({', '.join(f'{count} {phase}' for phase, count in phases.items())})"
            if len(phases) > 1
            else ""
        )
        seconds = tasks.expected_seconds(self.example_steps())
        length = f"{seconds / 60:.0f} min" if seconds > 120 else f"{seconds:.0f} s"
        return f"{len(self.example_plan)} trials{parts}, about {length}"

    def stimulus_hashes(self, plan: list[Row]) -> dict[str, dict[str, str]]:
        shown = _images_in(plan)
        if lacking := [
            f"{face} ({expression})" for face, expression in sorted(shown - self.faces.hashes.keys())
        ]:
            raise FacespaceError(
                f"'{self.protocol.stimuli}' has no image of {listing(lacking)}. Add them, or change sexes "
                "or the number of faces."
            )
        hashes = defaultdict(dict)
        for face, expression in sorted(shown):
            hashes[expression][face] = self.faces.hashes[face, expression]
        return hashes

    def header(
        self,
        registry: Registry,
        participant: str | None,
        group: str,
        display: dict[str, Any],
        seed: int | None = None,
    ) -> Header:
        """A newcomer's record, in the next counterbalancing slot, under the next ID if none is given."""
        if participant is None:
            participant, reservation = registry.reserve_id()
            reservation.release()  # the registry is locked until the session is on record
        registry.check_newcomer(participant, group, self.name, self.protocol.excludes)
        slot = registry.next_slot(self.name, group, self.cells)
        who = participant if seed is None else (group, slot)  # a simulation repeats from its seed alone
        own_seed = int(stream(self.study.settings.seed, seed, registry.kind, self.name, who).integers(2**52))
        plan = self.plan(slot, own_seed)
        return Header(
            session_id=new_session_id(participant, self.name),
            kind=registry.kind,
            participant=participant,
            observer_group=group,
            own_group=self.study.settings.observer_groups[group],
            face_groups=self.groups,
            protocol_name=self.name,
            protocol=self.protocol.model_dump(mode="json"),
            slot=slot,
            cells=self.cells,
            seed=own_seed,
            started=now(),
            design=self.design,
            stimuli_hash=self.faces.fingerprint,
            generated_faces=self.faces.generated,
            software=software(),
            display=display,
            stimulus_hashes=self.stimulus_hashes(plan),
            planned_trials=len(plan),
            plan=plan,
        )


def _images_in(plan: list[Row]) -> set[tuple[str, str]]:
    columns = [column for column in SHOWN_FACES if column in plan[0]]
    return {(row[column], row.get("expression", "neutral")) for row in plan for column in columns}


def load_faces(study: Study, protocol: Protocol) -> FaceSet:
    return FaceSet.load(set_folder(study, protocol.stimuli, existing=True), study.settings.face_groups)


@cache
def software() -> dict[str, str]:
    packages = ("facespace", "psychopy-lib", "psychtoolbox", "numpy")
    return {
        "python": platform.python_version(),
        "system": platform.platform(),
        **{p: version(p) for p in packages},
    }
