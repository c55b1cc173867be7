"""A protocol with its faces, checked and ready to plan sessions from."""

import platform
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import version
from itertools import chain
from typing import Any, Self

import numpy as np

from ...common.errors import FacespaceError, listing, nearest
from ...data.columns import check_factor_names
from ...data.recording.design import Design, faces_shown, session_seed
from ...data.recording.registry import Registry, new_session_id
from ...data.recording.session import Header, ShownImage, now
from ...protocols.factors import cells
from ...protocols.shipped_protocols import shipped_protocols
from ...protocols.study import Study
from ...protocols.tasks.base import Protocol
from ...protocols.tasks.declaration import Row, rows_by_phase
from ...stimuli.faceset import FaceSet
from ...stimuli.manifest import Identities
from ...stimuli.study_faces import KEPT_GREY, load_face_set
from .. import tasks
from ..steps import Step
from ..tasks.counterbalancing import Assignment
from ..visits.allotment import Faces, Met
from ..visits.met_faces import check_unmet
from .amend import check_groups, check_unchanged
from .design_checks import check_images, check_labels, design_cautions
from .left_out import left_out


@dataclass(frozen=True)
class Setup:
    study: Study
    name: str
    protocol: Protocol
    faces: FaceSet
    met: Met = ((Faces(),),)  # the faces that it leaves out, since people meet them elsewhere in the visits
    schedule: str = ""  # the visits up to its end
    _fingerprints: dict[str, str] = field(default_factory=dict, init=False)  # by kind of session
    _shown: dict[tuple[Faces, bool], Faces] = field(default_factory=dict, init=False)

    @classmethod
    def load(cls, study: Study, name: str) -> "Setup":
        """As the study's visits have it."""
        from ..visits.course import in_course

        return in_course(cls.alone(study, name))

    @classmethod
    def alone(cls, study: Study, name: str, face_set: Callable[[str], FaceSet] | None = None) -> Self:
        """As its own file has it."""
        protocol = study.protocol(name)
        file = study.protocol_files[name]
        try:
            for other in protocol.excludes:
                # A protocol that was deleted may be named. A near miss is a slip that would let people in.
                if other not in study.protocol_files | shipped_protocols() and (
                    meant := nearest(other, study.protocol_files)
                ):
                    raise FacespaceError(
                        f"excludes names '{other}', which is not a protocol. Did you mean '{meant}'?"
                    )
            check_factor_names(protocol)
            check_labels(protocol)
            faces = face_set(protocol.stimuli) if face_set else load_face_set(study, protocol.stimuli)
            setup = cls(study, name, tasks.read_tables(protocol, study.root, faces), faces)
            check_images(setup.protocol, faces)
            setup.stimulus_hashes([row for plan in setup.example_plans for row in plan])
        except FacespaceError as error:
            raise FacespaceError(f"{file}: {error}") from error
        return setup

    @property
    def groups(self) -> tuple[str, ...]:
        return self.study.settings.face_groups

    @cached_property
    def conditions(self) -> int:
        return tasks.conditions(self.protocol, self.groups) * len(self.met[0])

    @property
    def between_cells(self) -> int:
        return len(cells(self.protocol.between))

    @cached_property
    def _candidates(self) -> Identities:
        """Faces with the most expressions first, so that similarity and naming take the same ones."""
        images = Counter(self.faces.columns["face"])
        return {face: self.faces.identities[face] for face, _ in images.most_common()}

    @cached_property
    def _lacking(self) -> frozenset[str]:
        needed = self.protocol.images_at_any_level
        people = (face for face, identity in self.faces.identities.items() if not identity.average)
        return frozenset(face for face in people for image in needed if not self.faces.has(face, image))

    def plan(self, slot: int, seed: int, turn: int = 0) -> list[Row]:
        """`turn` counts the person's earlier sessions of this protocol."""
        return self._plan(self.protocol, *self._rotated(slot, turn), seed)

    def _rotated(self, slot: int, turn: int) -> tuple[Faces, int]:
        """The faces to leave out, and what is left of the slot. They change after the between levels do."""
        rotations = self.met[turn % len(self.met)]
        rest, level = divmod(slot, self.between_cells)
        rest, rotation = divmod(rest, len(rotations))
        return rotations[rotation], rest * self.between_cells + level

    def _plan(self, protocol: Protocol, met: Faces, slot: int, seed: int) -> list[Row]:
        settings = self.study.settings
        assignment = Assignment(
            self.groups,
            settings.seed,
            slot,
            np.random.default_rng(seed),
            settings.renamed,
            met,
            self._lacking,
        )
        return tasks.plan(protocol, self._candidates, assignment)

    def faces_without(self, met: Faces, practice: bool = True) -> Faces:
        """Those that anyone is shown, when these are left out."""
        key = met, practice and bool(self.protocol.practice)
        if key not in self._shown:
            protocol = self.protocol if practice else self.protocol.model_copy(update={"practice": None})
            slots = range(tasks.conditions(protocol, self.groups))
            plans = (self._plan(protocol, met, slot, seed=0) for slot in slots)
            self._shown[key] = Faces(face for plan in plans for face, *_ in faces_shown(plan))
        return self._shown[key]

    def faces_in(self, slot: int, turn: int = 0) -> Faces:
        return self.faces_without(self._rotated(slot, turn)[0])

    @property
    def every_face(self) -> Faces:
        return Faces().union(*(self.faces_without(met) for rotations in self.met for met in rotations))

    @cached_property
    def example_plans(self) -> list[list[Row]]:
        """One for each cell of the between factors, and each order of the keys."""
        return [self.plan(slot, seed=0) for slot in tasks.example_slots(self.protocol)]

    @property
    def example_plan(self) -> list[Row]:
        return self.example_plans[0]

    @cached_property
    def design(self) -> Design:
        plans = (self.plan(slot, 0, turn) for slot in range(self.conditions) for turn in range(len(self.met)))
        shown = {face for plan in plans for face in faces_shown(plan, practice=False)}
        self._check_present({each[:2] for each in shown})
        images = (ShownImage(*each, self.faces.hashes[each[:2]]) for each in shown)
        return Design.of(self.protocol, self.groups, images, self.study.settings.seed, self.schedule)

    def fingerprint(self, registry: Registry) -> str:
        """A design keeps the fingerprint under which it was first recorded, whichever release made it."""
        if registry.kind not in self._fingerprints:
            earlier = {s.summary.design: s for s in registry.holding_slots(self.name)}
            same = (
                fingerprint
                for fingerprint, session in earlier.items()
                if not Design.recorded(session.header, self.study.settings).changes_to(self.design)
            )
            self._fingerprints[registry.kind] = next(same, self.design.fingerprint)
        return self._fingerprints[registry.kind]

    def check_real(self) -> None:
        """Refuse what a pilot may try, but a real participant must not meet."""
        check_consent(self.protocol, f"Write it in {self.study.protocol_files[self.name]}")
        registry = Registry(self.study, "real")
        check_groups(registry)
        if registry.holding_slots(self.name):  # the design takes a plan for every condition
            check_unchanged(registry, self.name, self.design)

    def cautions(self) -> Iterator[str]:
        """What would run, but is probably not what the lab means."""
        yield from design_cautions(self.name, self.protocol, self.example_plan, self.faces)
        if self.faces.kept_grey:
            yield KEPT_GREY.format(name=self.protocol.stimuli)
        image_format = None if self.faces.generated else self.faces.image_format
        shown = self.protocol.faces_in_average
        if image_format and shown and image_format.averages != "none" and image_format.average_of != shown:
            yield (
                f"{self.name} shows {shown} faces a group, but the averages are of up to "
                f"{image_format.average_of}. Prepare the set with 'average_of: {shown}' in a --format file."
            )

    def example_steps(self, protocol: Protocol | None = None) -> list[Step]:
        """Steps of every kind that anyone may meet. `protocol` may differ from ours in its presentation."""
        return [*chain(*(self._scripts(protocol) if protocol else self.example_scripts))]

    @cached_property
    def example_scripts(self) -> list[list[Step]]:
        return self._scripts(self.protocol)

    def _scripts(self, protocol: Protocol) -> list[list[Step]]:
        owns = dict.fromkeys(self.study.settings.observer_groups.values())  # each may have words of its own
        return [tasks.script(protocol, plan, own, self.groups) for own in owns for plan in self.example_plans]

    def summary(self) -> str:
        """Such as `360 trials (120 study, 240 test), about 62 min`."""
        phases = rows_by_phase(self.example_plan)
        parts = (
            f" ({', '.join(f'{count} {phase}' for phase, count in phases.items())})"
            if len(phases) > 1
            else ""
        )
        seconds = max(map(tasks.expected_seconds, self.example_scripts))
        return f"{len(self.example_plan)} trials{parts}, {about(seconds)}"

    def _check_present(self, shown: set[tuple[str, str]]) -> None:
        if lacking := [
            f"{face} ({expression})" for face, expression in sorted(shown - self.faces.hashes.keys())
        ]:
            raise FacespaceError(
                f"'{self.protocol.stimuli}' has no image of {listing(lacking)}. Add them, or change sexes "
                "or the number of faces."
            )

    def stimulus_hashes(self, plan: list[Row]) -> dict[str, dict[str, str]]:
        shown = {each[:2] for each in faces_shown(plan)}
        self._check_present(shown)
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
        participant = participant or registry.next_id()
        self.admit(registry, participant, group)
        registry.left_out = left_out(self.study, registry.kind, registry.sessions)
        slot = registry.next_slot(self.name, group, self.conditions)
        return self.record(registry, participant, group, display, slot, seed)

    def admit(self, registry: Registry, participant: str, group: str) -> None:
        """Refuse someone who may not do this protocol by itself."""
        registry.check_newcomer(participant, group, self.name, self.protocol.excludes)
        if earlier := registry.of(participant):
            check_unmet(self, self.every_face, earlier)

    def record(
        self,
        registry: Registry,
        participant: str,
        group: str,
        display: dict[str, Any],
        slot: int,
        seed: int | None = None,
        turn: int = 0,
    ) -> Header:
        """The record of a session in a given slot."""
        site = self.study.settings.site
        # A simulation repeats from its seed alone.
        who = participant if seed is None else (group, slot, *[site] * bool(site))
        own_seed = session_seed(
            self.study.settings.seed, seed, registry.kind, self.name, (who, turn) if turn else who
        )
        plan = self.plan(slot, own_seed, turn)
        return Header(
            session_id=new_session_id(participant, self.name),
            kind=registry.kind,
            person_key=registry.person_key(participant),
            participant=participant,
            observer_group=group,
            own_group=self.study.settings.observer_groups[group],
            face_groups=self.groups,
            protocol_name=self.name,
            protocol=self.protocol.model_dump(mode="json"),
            site=site,
            turn=turn,
            schedule=self.schedule,
            slot=slot,
            cells=self.conditions,
            seed=own_seed,
            started=now(),
            design=self.fingerprint(registry),
            study_seed=self.study.settings.seed,
            design_images=sorted(self.design.images),
            stimuli_hash=self.faces.fingerprint,
            generated_faces=self.faces.generated,
            software=software(),
            display=display,
            stimulus_hashes=self.stimulus_hashes(plan),
            planned_trials=len(plan),
            plan=plan,
        )


def about(seconds: float) -> str:
    return f"about {seconds / 60:.0f} min" if seconds > 120 else f"about {seconds:.0f} s"


def check_consent(protocol: Protocol, mend: str) -> None:
    if protocol.consent and protocol.consent.is_placeholder:
        raise FacespaceError(
            f"The consent page still lacks the wording that your ethics board approved. {mend}."
        )


@cache
def software() -> dict[str, str]:
    packages = ("facespace", "psychopy-lib", "psychtoolbox", "numpy")
    return {
        "python": platform.python_version(),
        "system": platform.platform(),
        **{p: version(p) for p in packages},
    }
