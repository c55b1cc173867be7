"""What a power analysis is of: the sessions, the people, and the tests that it can make of them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ...analysis.stats.factorial import weights
from ...common.errors import FacespaceError, suggest
from ...data.columns import FACE_GROUP, OBSERVER_GROUP
from ...protocols.factors import cells
from ...protocols.own_groups import own_groups
from ...protocols.simulation_parameters import CROSSED, ObserverParameters
from ...protocols.study import Study, StudySettings
from ...protocols.tasks import task_named
from ...protocols.visits import STUDY

ADVANTAGE, CROSSOVER, INTERACTION = "own_group_advantage", "crossover", "group_interaction"
OTHER_AND_OWN = "other", "own"

Factors = Mapping[str, Sequence[str]]


class PlannedSession(NamedTuple):
    name: str
    protocol: Any
    levels: Mapping[str, str]  # its protocol, its visit, and its level of a factor that compares protocols
    faces: int = 0  # sessions with the same number show the same faces


class Participants(NamedTuple):
    observer_groups: Mapping[str, str]  # one or two, each with its own face group
    faces: tuple[str, str]  # the first one's own face group, and the one that it is compared with
    within: Factors
    between: Factors

    @property
    def factors(self) -> Factors:
        """In the order of the groups of people, and then of a person's cells."""
        groups = {OBSERVER_GROUP: tuple(self.observer_groups), **self.between}
        return {**groups, **self.within, FACE_GROUP: OTHER_AND_OWN}


class PowerTest(NamedTuple):
    """One test. A test by cell has `factors`. The others rest on the task's own test of its advantage."""

    name: str
    between: Sequence[np.ndarray]  # weights on the groups of people. Each must show the effect
    within: np.ndarray = np.ones((1, 1))
    factors: tuple[str, ...] = ()


def planned_sessions(study: Study, name: str) -> list[PlannedSession]:
    """The protocol's session, or all of those in a person's visits that are compared with it."""
    protocol, parts = study.protocol(name), study.settings.parts
    visited = {part.protocol: study.protocol(part.protocol) for part in parts}
    if name not in visited:
        return [PlannedSession(name, protocol, {"protocol": name})]
    between = {f: {level: {} for level in p.between[f]} for p in visited.values() for f in p.between}
    compared = {name: {}}
    for factor, levels in study.settings.compare.items():
        if name in levels.values() and {*levels.values()} <= visited.keys():
            compared = {each: {factor: level} for level, each in levels.items()}
    task, sessions = task_named(protocol.task), []
    for each, level in compared.items():
        shared = visited[each].model_copy(update={"between": between | visited[each].between})
        for part in (part for part in parts if part.protocol == each and part.half != STUDY):
            again = part.turn and (task.repeats_faces == "always" or not task.chance)
            faces = sessions[-1].faces if again else len(sessions)
            sessions.append(
                PlannedSession(each, shared, {"protocol": each, "visit": part.visit} | level, faces)
            )
    return sessions


def participants_for(
    sessions: Sequence[PlannedSession], settings: StudySettings, tests: Sequence[str]
) -> Participants:
    """The first observer group that has one own face group, and perhaps one that has another.

    There are two if a test needs them, or if the protocol has factors and its `sample` has both, since the
    analysis tests a factor in all the observer groups together.
    """
    groups = {name: own for name, own in settings.observer_groups.items() if len(own_groups(own)) == 1}
    if not groups:
        raise FacespaceError("Power needs an observer group with one own face group. Add one in study.yaml.")
    name, own = next(iter(groups.items()))
    chosen, protocol = {name: own}, sessions[0].protocol
    partners = [(name, other) for name, other in groups.items() if other != own]
    if protocol.factors or len(sessions) > 1:
        sample = dict(zip(settings.observer_groups, protocol.sample, strict=False))
        chosen |= [partner for partner in partners if sample.get(partner[0])][:1]
    if any(test in (CROSSOVER, INTERACTION) or OBSERVER_GROUP in test.split(CROSSED) for test in tests):
        chosen |= partners[: 2 - len(chosen)]
        if len(chosen) < 2:
            raise FacespaceError(
                "This test needs two observer groups with different own face groups. Add one under "
                "observer_groups in study.yaml."
            )
    other = next(group for group in (*chosen.values(), *settings.face_groups) if group != own)
    for session in sessions:
        if session.protocol.factors != protocol.factors or session.protocol.task != protocol.task:
            raise FacespaceError(
                f"{sessions[0].name} and {session.name} are compared, so give them the same task and factors."
            )
    across = list(sessions[0].levels)[-1:] if len(sessions) > 1 else []  # the compared factor, or the visit
    within = {factor: tuple(each.levels[factor] for each in sessions) for factor in across}
    within |= {factor: protocol.factors[factor] for factor in protocol.within}
    return Participants(chosen, (own, other), within, {f: protocol.factors[f] for f in protocol.between})


def every_test(who: Participants) -> Iterator[PowerTest]:
    groups = np.eye(len(who.observer_groups))
    yield PowerTest(ADVANTAGE, [groups[:1]])
    if len(groups) > 1:
        yield PowerTest(CROSSOVER, [groups[:1], groups[1:]])
        yield PowerTest(INTERACTION, [groups.mean(axis=0, keepdims=True)])
    names = [*who.within, *who.between, FACE_GROUP, *[OBSERVER_GROUP] * (len(groups) > 1)]
    sizes, split = [len(levels) for levels in who.factors.values()], 1 + len(who.between)
    for term in (term for size in range(len(names)) for term in combinations(names, size + 1)):
        if {*term} - {FACE_GROUP, OBSERVER_GROUP}:
            tested = [name in term for name in who.factors]
            between, within = weights(sizes[:split], tested[:split]), weights(sizes[split:], tested[split:])
            yield PowerTest(CROSSED.join(term), [between], within, term)


def named_test(name: str, who: Participants) -> PowerTest:
    """The factors of an interaction may come in any order."""
    tests = {frozenset(test.name.split(CROSSED)): test for test in every_test(who)}
    if found := tests.get(frozenset(name.split(CROSSED))):
        return found
    known = dict.fromkeys([*(test.name for test in tests.values()), CROSSOVER, INTERACTION])
    raise FacespaceError(f"This protocol has no test '{name}'. {suggest(name, known)}")


def stated_size(
    test: PowerTest,
    who: Participants,
    sessions: Sequence[PlannedSession],
    parameters: ObserverParameters,
    quantity: str,
) -> np.ndarray:
    """What `effects` in observer.yaml add up to in a test by cell, for each of its df."""
    shifts = []
    for cell in cells(who.factors):
        own = cell[FACE_GROUP] == OTHER_AND_OWN[1]
        faces = who.faces[(who.observer_groups[cell[OBSERVER_GROUP]] == who.faces[0]) != own]
        session = next(s for s in sessions if all(cell.get(name, at) == at for name, at in s.levels.items()))
        shifts.append(parameters.shift(quantity, {**session.levels, **cell, FACE_GROUP: faces}, own))
    return (np.kron(test.between[0], test.within) @ shifts).round(12)


def with_size(
    test: PowerTest, who: Participants, parameters: ObserverParameters, quantity: str, added: float
) -> ObserverParameters:
    """Parameters under which `stated_size` is larger by `added`, and no other test's has changed."""
    factors = {name: who.factors[name] for name in test.factors}
    signs = weights([2] * len(factors), [True] * len(factors))[0]
    for cell, sign in zip(cells(factors), signs, strict=True):
        side = cell.pop(FACE_GROUP, "")
        parameters = parameters.plus(cell, side, quantity, added * sign / len(signs))
    return parameters


def in_words(test: PowerTest, who: Participants, advantage: str, unit: str) -> str:
    """What a test's effect is."""
    if not test.factors:
        return advantage if test.name == ADVANTAGE else f"{advantage} (the mean of both observer groups)"
    names = [name for name in test.factors if name != FACE_GROUP]
    words = f"{unit} for own-group faces less the other group's" if FACE_GROUP in test.factors else unit
    if len(test.between[0]) * len(test.within) > 1:
        return f"any change with {CROSSED.join(names)} in {words}"
    steps = (f"from {' to '.join(who.factors[name])}" for name in names)
    return f"the change in {words}, " + ", and in that change ".join(steps)
