"""Power by simulation, against the number of participants and of faces."""

from collections.abc import Sequence
from functools import cache, partial
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...analysis.power.summary import Power, outcomes, rejection_rates
from ...common.errors import FacespaceError, listing
from ...common.native import reuse_freed_memory
from ...common.parallel import repeat
from ...common.seeds import stream
from ...protocols.factors import cells
from ...protocols.simulation_parameters import OBSERVER_FILE, ObserverParameters, study_observer
from ...protocols.study import Study
from ...protocols.tasks import all_tasks, task_named
from ...protocols.tasks.base import Protocol
from .face_shortages import face_shortages
from .power_designs import Replicator
from .power_tests import (
    ADVANTAGE,
    Participants,
    PlannedSession,
    PowerTest,
    every_test,
    in_words,
    named_test,
    participants_for,
    planned_sessions,
    stated_size,
    with_size,
)
from .responses import moved_by, training_factors, without_effects

if TYPE_CHECKING:
    from ...analysis.power.pilot_effect import Pilot

PARTICIPANTS = (8, 12, 16, 24, 32, 48)  # in each cell of the between factors
TUNING_PEOPLE, TUNING_STUDIES = 16, 200
WORST = 3.0  # the most that a quantity is moved, to give an effect the size asked for


def power_designs() -> dict[str, type[Replicator]]:
    """By task, for those that have one."""
    return {name: kind for name in all_tasks() if (kind := _design_of(name))}


def _design_of(task: str) -> type[Replicator] | None:
    return getattr(task_named(task).module("responder"), "PowerDesign", None)


def simulate_power(
    study: Study,
    name: str,
    participants: Sequence[int] = (),
    faces: Sequence[int] = (),
    effect: float | None = None,
    pilot_data: Sequence[Path] = (),
    replicates: int = 1000,
    target: float = 0.8,
    seed: int | None = None,
    tests: Sequence[str] = (),
) -> Power:
    """Simulate the protocol `replicates` times with its effects and as often with none, for each design.

    `faces` are values of the protocol's faces_per_cell or faces_per_group. `effect` is the size of the first
    of `tests`, in the task's own unit, which `pilot_data` can give instead. Other sizes are observer.yaml's.
    """
    sessions, settings, parameters = planned_sessions(study, name), study.settings, study_observer(study)
    protocol, who = sessions[0].protocol, participants_for(sessions, settings, tests)
    kind = _design_of(protocol.task)
    if not kind or not (kind.measure or who.within or who.between):
        advantages = [task for task, each in power_designs().items() if each.measure]
        raise FacespaceError(
            f"'{name}' is a {protocol.task} protocol, which predicts no own-group effect. "
            f"Choose one whose task is among: {listing(advantages)}."
        )
    if pilot_data and effect is not None:
        raise FacespaceError("--effect and --pilot both set the size of the effect. Keep one.")
    chosen = _tests(kind, sessions, who, parameters, tests, sized=effect is not None or bool(pilot_data))
    seed, sizes = settings.seed if seed is None else seed, _sizes(protocol, who, participants)
    counts = _face_counts(protocol, kind, faces)
    resized = [[_resized(session, kind.setting, count) for session in sessions] for count in counts]
    designs = [kind(each, settings, who, sizes) for each in resized]

    sources = dict.fromkeys((test.name for test in chosen), OBSERVER_FILE)
    pilot = _pilot(study, pilot_data, protocol.task, chosen[0], kind.direction) if pilot_data else None
    effect = pilot.test.difference if pilot else effect
    if effect is not None:
        sources[chosen[0].name] = "the pilot" if pilot else "--effect"
        tuning = kind(sessions, settings, who, [TUNING_PEOPLE * len(cells(who.between))])
        parameters = with_effect(tuning, chosen[0], parameters, effect, seed)

    rows = []
    for count, design in zip(counts, designs, strict=True):
        found, null = (
            simulate_outcomes(
                its_design, chosen, model, replicates, stream(seed, "power", count, label), label
            )
            for label, its_design, model in (
                ("with the effect", design, parameters),
                ("with none", design.levelled(), parameters.without_effect()),
            )
        )
        for number, test in enumerate(chosen):
            # A factor's effect is looked for in the direction that it has been given.
            direction = np.sign(np.nansum(found[:, number, -1, 0])) if test.factors else 1
            rows += [
                {"test": test.name, "participants": size, kind.setting: count, "faces": len(design.faces)}
                | {"session_minutes": design.seconds / 60}
                | {"lab_hours": size * len(who.observer_groups) * design.seconds / 3600}
                | rejection_rates(found[:, number, place], null[:, number, place], direction)
                for place, size in enumerate(sizes)
            ]
    effects = {t.name: (in_words(t, who, kind.measure, designs[0].unit), sources[t.name]) for t in chosen}
    shortages, cautions = face_shortages(study, designs)
    cautions += without_effects(parameters, name, protocol, settings.compare)
    groups = list(who.observer_groups), len(cells(who.between))
    return Power(
        name,
        kind.setting,
        effects,
        pd.DataFrame(rows),
        replicates,
        target,
        seed,
        pilot,
        *groups,
        shortages,
        cautions,
    )


def simulate_outcomes(
    design: Replicator,
    tests: Sequence[PowerTest],
    parameters: ObserverParameters,
    replicates: int,
    rng: np.random.Generator,
    label: str = "",
) -> np.ndarray:
    """Replicates x tests x sizes x `outcomes`."""
    reuse_freed_memory()
    batches = ceil(replicates / design.batch)
    job = partial(_batch, design, tests, parameters, ceil(replicates / batches))
    done = repeat(job, batches, rng, f"{len(design.faces)} faces, {label}", batch=1, threads=True)
    return np.concatenate(done)[:replicates]


def _batch(
    design: Replicator,
    tests: Sequence[PowerTest],
    parameters: ObserverParameters,
    studies: int,
    rng: np.random.Generator,
) -> np.ndarray:
    return outcomes_of(design, tests, design.replicate(parameters, studies, rng))


def outcomes_of(design: Replicator, tests: Sequence[PowerTest], answers: Sequence[np.ndarray]) -> np.ndarray:
    """Studies x tests x sizes x `outcomes`, from each observer group's answers."""
    found = np.empty((len(answers[0]), len(tests), len(design.sizes), 4))
    for by_cell, score, sign in (False, design.advantage, design.direction), (True, design.by_cell, 1):
        if places := [place for place, test in enumerate(tests) if bool(test.factors) == by_cell]:
            groups = [*map(score, answers, (design.own, design.other))]
            weights = [(tests[p].between, sign * tests[p].within) for p in places]
            found[:, places] = outcomes(groups, weights, by_cell, design.most_df)
    return found


def with_effect(
    design: Replicator, test: PowerTest, parameters: ObserverParameters, effect: float, seed: int
) -> ObserverParameters:
    """Parameters under which the design measures `effect` on average.

    Every try uses the same random numbers, and what they give with no effect is taken off.
    """
    from scipy.optimize import brentq

    words, quantity = in_words(test, design.who, design.measure, design.unit), moved_by(design.protocol)[0]
    if len(test.between[0]) * len(test.within) > 1:
        raise FacespaceError(
            f"{test.name} has over two levels, so one number cannot give its size. State each level's effect "
            f"in {OBSERVER_FILE}, and leave out --effect."
        )
    if not (abs(effect) if test.factors else effect) > 0:
        raise FacespaceError(
            f"The effect ({words}) is {effect:.3g}, and power needs one "
            f"{'other than' if test.factors else 'above'} 0. Give --effect the smallest size that you would "
            "not want to miss."
        )

    def moved(amount: float) -> ObserverParameters:
        if test.factors:
            stated = stated_size(test, design.who, design.sessions, parameters, quantity).item()
            return with_size(test, design.who, parameters, quantity, amount - stated)
        other = parameters.other.model_copy(update=design.worsen(parameters, amount))
        return parameters.model_copy(update={"other": other})

    def measured(design: Replicator, model: ObserverParameters) -> float:
        found = simulate_outcomes(design, [test], model, TUNING_STUDIES, stream(seed, "effect"), "sizing")
        return float(np.nanmean(found[..., 0]))

    chance = measured(design.levelled(), moved(0.0).model_copy(update={"effects": {}}))
    reached = cache(lambda amount: measured(design, moved(amount)) - chance)
    end = WORST if effect > reached(0.0) else -WORST
    if (reached(end) - effect) * end < 0:
        raise FacespaceError(
            f"An effect of {effect:g} is out of reach: {words} goes as far as about {reached(end):.2f} with "
            f"this protocol and {OBSERVER_FILE}. Give another --effect."
        )
    amount: Any = brentq(lambda amount: reached(amount) - effect, 0.0, end, xtol=1e-3)
    return moved(amount)


def _tests(
    kind: type[Replicator],
    sessions: Sequence[PlannedSession],
    who: Participants,
    parameters: ObserverParameters,
    names: Sequence[str],
    sized: bool,
) -> list[PowerTest]:
    """Those named, or else the own-group advantage and each effect that observer.yaml states."""
    quantity = moved_by(sessions[0].protocol)[0]
    training = training_factors(
        sessions[0].protocol, repeated=len({each.faces for each in sessions}) < len(sessions)
    )

    def has_effect(test: PowerTest) -> bool:
        if test.name in training:
            return True
        return bool(
            stated_size(test, who, sessions, parameters, quantity).any() if test.factors else kind.measure
        )

    usual = (
        test for test in every_test(who) if (test.factors or test.name == ADVANTAGE) and has_effect(test)
    )
    tests = list({test.name: test for test in [named_test(name, who) for name in names] or usual}.values())
    for place, test in enumerate(tests):
        if not test.factors and not kind.measure:
            raise FacespaceError(f"This task predicts no own-group effect, so it has no test '{test.name}'.")
        if not has_effect(test) and not (sized and place == 0):
            raise FacespaceError(
                f"{OBSERVER_FILE} states no effect of {test.name} on {quantity}, so there is none to find. "
                "State one under 'effects', or name this test first and give its size with --effect."
            )
    if not tests:
        raise FacespaceError(
            f"{OBSERVER_FILE} states no effect of this protocol's factors on {quantity}. State one under "
            "'effects', or name a factor with --test and give its size with --effect."
        )
    return tests


def _pilot(study: Study, paths: Sequence[Path], task: str, test: PowerTest, direction: int) -> "Pilot":
    from ...analysis.power.pilot_effect import pilot_effect
    from ...analysis.screening.load import load_batch

    if test.factors:
        raise FacespaceError(
            f"--pilot measures the own-group advantage only. For {test.name}, run 'facespace analyze' on the "
            "pilot, and give the size that it finds with --effect."
        )
    batch = load_batch(paths, study)
    batch.require(task)
    return pilot_effect(batch.dataset(), task, direction)


def _sizes(protocol: Protocol, who: Participants, asked: Sequence[int]) -> list[int]:
    groups = len(cells(who.between))
    usual = *(groups * size for size in PARTICIPANTS), *(n for n in protocol.sample[:1] if n >= 2 * groups)
    sizes = sorted(set(asked or usual))
    if sizes[0] < 2 * groups:
        shared = f", since they are shared among {groups} cells of the between factors" * (groups > 1)
        raise FacespaceError(
            f"--participants {sizes[0]} is too few for a test. Give {2 * groups} or more{shared}."
        )
    return sizes


def _face_counts(protocol: Any, kind: type[Replicator], asked: Sequence[int]) -> list[int]:
    """Those asked for, or else about half of the protocol's faces, all of them, and twice as many."""
    setting, step = kind.setting, kind.step(protocol)
    least, current = ceil(kind.fewest_faces / step) * step, getattr(protocol, setting)
    for factor in (factor for factor in protocol.between if setting in protocol.varied_by(factor)):
        raise FacespaceError(
            f"The factor {factor} sets {setting}, which power has to vary. Give each level its own protocol."
        )
    for count in asked:
        if count < least or count % step:
            even = f", and a multiple of {step} so that they can be shared out evenly" * (step > 1)
            raise FacespaceError(f"--faces {count} will not do: {setting} must be {least} or more{even}.")
    usual = current // (2 * step) * step, current, 2 * current
    return sorted(set(asked or (max(count, least) for count in usual)))


def _resized(session: PlannedSession, setting: str, count: int) -> PlannedSession:
    return session._replace(protocol=session.protocol.model_copy(update={setting: count}))
