"""Simulated sessions: model responders, put through the runner that people use."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing

from ..data.journal import Journal
from ..data.registry import Registry
from ..data.sessions import Session
from ..data.tables import write_table
from ..protocols.observer import load_observer
from ..protocols.seeds import stream
from ..protocols.study import Study
from .population import Population
from .puppet import NoScreen, Puppet
from .runner import Runner
from .setup import Setup
from .timeline import Screen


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
        self._parameters = load_observer(study.root)
        self._populations: dict[str, Population] = {}

    def _population(self, setup: Setup) -> Population:
        name, settings = setup.protocol.stimuli, self._study.settings
        if name not in self._populations:
            population = Population.from_images(setup.faces, self._parameters, self._responder, settings.seed)
            for own in set(settings.observer_groups.values()):
                file = f"{name}_{self._responder}_own-{settings.face_groups.index(own) + 1}.csv"
                truth = population.truth(own).assign(own_group=own).reset_index()
                write_table(truth, self._study.root / "truth" / file)
            self._populations[name] = population
        return self._populations[name]

    def run(self, setup: Setup, sizes: Mapping[str, int], in_window: bool = False) -> Iterator[Session]:
        population = self._population(setup)
        with ExitStack() as stack:
            screen: Screen = NoScreen()
            display = {}
            if in_window:
                from .seating import window

                shown = window(self._study, setup.protocol, setup.faces, setup.example_steps(), windowed=True)
                screen, display = stack.enter_context(shown)
            registry = stack.enter_context(Registry.editing(self._study, "simulated"))
            for group in (group for group, size in sizes.items() for _ in range(size)):
                header = setup.header(registry, None, group, display, self._seed)
                rng = stream(header.seed, "answers")
                answers = population.answer(setup.protocol, header.plan, header.own_group, rng)
                with ExitStack() as held:
                    session = registry.add(header.model_copy(update={"simulation": answers.truth}), held)
                    journal = held.enter_context(closing(Journal(session)))
                    ending = Runner(Puppet(screen, answers.responses, answers.rts, rng), journal).run()
                yield session
                if ending != "end":
                    return
