"""Simulated sessions: model responders, put through the runner that people use."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from statistics import fmean
from typing import Any

from ...common.forks import free_cores, side_by_side
from ...common.progress import with_progress
from ...common.seeds import stream
from ...data.recording.attendance import Attendance, attendances
from ...data.recording.registry import Registry
from ...data.recording.session import Header, Session
from ...data.recording.writer import SessionWriter
from ...data.tables import write_table
from ...protocols.own_groups import NO_OWN_GROUP, own_groups
from ...protocols.simulation_parameters import study_observer
from ...protocols.study import Study
from ...protocols.visits import STUDY
from ..display.interface import OpenWindow, Screen, Window
from ..session.prepare import Setup
from ..session.runner import Runner
from ..session.start import Material, reopened, window
from ..visits.course import Course
from .latent_faces import LatentFaces
from .responses import Occasion, without_effects
from .simulated_input import NoScreen, SimulatedInput


def sample_sizes(setup: Setup, count: int | None = None, group: str | None = None) -> dict[str, int]:
    """People by observer group: the protocol's sample, or `count` in each group that it or `group` names."""
    sample = dict(zip(setup.study.settings.observer_groups, setup.protocol.sample, strict=False))
    if group is not None:
        group = setup.study.observer_group(group)
        sample = {group: sample.get(group) or max(sample.values(), default=1)}
    return {name: count or size for name, size in sample.items() if size}


class Simulator:
    """Simulates a study's protocols on one truth about its faces."""

    def __init__(self, study: Study, responder: str = "default", seed: int = 0) -> None:
        self._study, self._responder, self._seed = study, responder, seed
        self._parameters = study_observer(study)
        self._by_face_set: dict[str, LatentFaces] = {}

    def cautions(self, setup: Setup) -> Iterator[str]:
        """For each factor of the protocol's own file that will change nothing in its answers."""
        own = self._study.protocol(setup.name)
        return without_effects(self._parameters, setup.name, own, self._study.settings.compare)

    def _latent_faces(self, setup: Setup) -> LatentFaces:
        name, settings = setup.protocol.stimuli, self._study.settings
        if name not in self._by_face_set:
            latent = LatentFaces.from_images(setup.faces, self._parameters, self._responder, settings.seed)
            for own in set(settings.observer_groups.values()):
                numbers = "+".join(str(settings.face_groups.index(group) + 1) for group in own_groups(own))
                file = f"{name}_{self._responder}_own-{numbers or NO_OWN_GROUP}.csv"
                truth = latent.truth(own_groups(own)).assign(own_group=own).reset_index()
                write_table(truth, self._study.root / "truth" / file)
            self._by_face_set[name] = latent
        return self._by_face_set[name]

    def run(
        self, setup: Setup, sizes: Mapping[str, int], open_window: OpenWindow | None = None
    ) -> Iterator[Session]:
        """New people's sessions of one protocol."""
        with self._lab(open_window) as (registry, window):
            screen, display = _loaded(window, setup)
            for group in (group for group, size in sizes.items() for _ in range(size)):
                header = setup.header(registry, None, group, display, self._seed)
                occasion = Occasion(levels=self._levels(header))
                session, ending = self._sit(registry, setup, header, screen, occasion)
                yield session
                if ending != "end":
                    return

    def run_together(self, samples: Sequence[tuple[Setup, Mapping[str, int]]]) -> None:
        """As `run` for each protocol with no window, but the protocols are shared among the cores."""
        with self._lab(None) as (registry, _):
            ids = iter(registry.next_ids(sum(sum(sizes.values()) for _, sizes in samples)))
            protocols = [
                [(setup, next(ids), group) for group, size in sizes.items() for _ in range(size)]
                for setup, sizes in samples
            ]

            def trials(people: list[tuple[Setup, str, str]]) -> int:
                return sum(len(setup.example_plan) for setup, _, _ in people)

            def sit(people: list[tuple[Setup, str, str]]) -> None:
                for setup, participant, group in with_progress(people, "Simulating", len(people)):
                    header = setup.header(registry, participant, group, {}, self._seed)
                    self._sit(registry, setup, header, NoScreen(), Occasion(levels=self._levels(header)))

            shares = [[] for _ in range(free_cores())]
            for people in sorted(filter(None, protocols), key=trials, reverse=True):
                self._latent_faces(people[0][0])  # here, so that it is made and written once
                min(shares, key=trials).extend(people)
            side_by_side([partial(sit, share) for share in sorted(filter(None, shares), key=trials)])

    def due(self, visit: str, group: str) -> list[str]:
        """The simulated people who have begun the visits, and have yet to finish this one."""
        everyone = attendances(self._study.settings, Registry(self._study, "simulated").at_this_site)
        waiting = (each for each in everyone if each.group == group and not each.has_left)
        return [each.participant for each in waiting if any(part.visit == visit for part in each.remaining)]

    def attend(
        self, course: Course, visit: str, sizes: Mapping[str, int], open_window: OpenWindow | None = None
    ) -> Iterator[str]:
        """Take people through every visit up to this one: first those who are due, and then new ones."""
        last = max(place for place, part in enumerate(course.parts) if part.visit == visit)
        people = [
            (participant, group)
            for group, size in sizes.items()
            for participant in [*self.due(visit, group), *[None] * size][:size]
        ]
        with self._lab(open_window) as (registry, window):
            for participant, group in people:
                participant = participant or registry.next_id()
                for part in course.parts[: last + 1]:
                    attendance = Attendance(self._study.settings, registry.of(participant))
                    if part in attendance.remaining and not self._attend_part(
                        registry, course, attendance, participant, group, window
                    ):
                        return
                yield participant

    def _attend_part(
        self,
        registry: Registry,
        course: Course,
        attendance: Attendance,
        participant: str,
        group: str,
        window: Window | None,
    ) -> bool:
        """Whether it ran to its end. A responder comes in the middle of each visit's hours."""
        part = attendance.remaining[0]
        setup, begun = course.setups[part.protocol], attendance.session(part)
        screen, display = _loaded(window, setup)
        header = (
            begun.header
            if begun
            else course.header(registry, attendance, participant, group, display, self._seed)
        )
        earlier = [each.header for each in attendance.sessions if each != begun]
        first = attendance.sessions[0].header if attendance.sessions else header
        occasion = Occasion(first.seed, self._levels(header), [row for each in earlier for row in each.plan])
        hours = self._study.settings.visits[part.visit].after_hours
        arrival = {"visit": part.visit, "hours": hours and fmean(hours), "timing": "due"}
        waited = course.wait(part, fmean) or 0
        ending = self._sit(
            registry, setup, begun or header, screen, occasion, arrival, part.half == STUDY, waited
        )[1]
        return ending in ("end", "waiting")

    @contextmanager
    def _lab(self, open_window: OpenWindow | None) -> Iterator[tuple[Registry, Window | None]]:
        with ExitStack() as stack:
            screen = stack.enter_context(window(self._study, open_window)) if open_window else None
            yield stack.enter_context(Registry.editing(self._study, "simulated")), screen

    def _levels(self, header: Header) -> dict[str, str]:
        """What a session is a level of, besides its protocol's own factors."""
        compared = {
            factor: level
            for factor, levels in self._study.settings.compare.items()
            for level, protocol in levels.items()
            if protocol == header.protocol_name
        }
        visit = {"visit": header.waits_for or header.visit} if header.visit else {}
        return {"protocol": header.protocol_name, "observer_group": header.observer_group} | visit | compared

    def _sit(
        self,
        registry: Registry,
        setup: Setup,
        record: Header | Session,
        screen: Screen,
        occasion: Occasion,
        arrival: Mapping[str, Any] | None = None,
        until_test: bool = False,
        waited: float = 0,
    ) -> tuple[Session, str]:
        """Begin a session from its header, or go on with one that waits."""
        header = record.header if isinstance(record, Session) else record
        rng = stream(header.seed, "answers")
        # The visit of a row is when it is shown, and that of an effect is when memory is tested.
        plan = (
            [row | {"visit": occasion.levels["visit"]} for row in header.plan]
            if header.waits_for
            else header.plan
        )
        answers = self._latent_faces(setup).answer(
            header.settings, plan, own_groups(header.own_group), rng, occasion
        )
        with ExitStack() as held:
            if isinstance(record, Session):
                session = held.enter_context(reopened(record))
            else:
                session = registry.add(header.model_copy(update={"simulation": answers.truth}), held)
            writer = held.enter_context(closing(SessionWriter(session)))
            if arrival:
                writer.add_event("visit", **arrival)
            responder = SimulatedInput(screen, answers.responses, answers.rts, rng)
            ending = Runner(responder, writer, isinstance(record, Session), waited).run(until_test)
        if arrival:
            registry.read_again(session)
        return session, ending


def _loaded(window: Window | None, setup: Setup) -> tuple[Screen, dict[str, Any]]:
    if window is None:
        return NoScreen(), {}
    return window, Material(setup.protocol, setup.faces, setup.example_steps()).load(window)
