"""Which faces each protocol of the visits leaves out, so that none that a person has met is new to them.

This follows from study.yaml and the protocols alone, so `check` knows it before anyone is run.
"""

from collections.abc import Callable, Mapping, Sequence
from math import lcm
from typing import TYPE_CHECKING, NamedTuple

from ...common.errors import FacespaceError, listing
from ...protocols.study import StudySettings
from ...protocols.tasks import task_named
from ...protocols.tasks.declaration import Task
from ...protocols.visits import TEST

if TYPE_CHECKING:
    from ..session.prepare import Setup

Faces = frozenset[str]
Met = tuple[tuple[Faces, ...], ...]  # for each of a person's sessions of a protocol, in each rotation


class _Session(NamedTuple):
    protocol: str
    turn: int
    task: Task
    begins: int  # places among the parts
    ends: int


class _Share(NamedTuple):
    met: Faces
    shown: Faces


def needs_new_faces(task: Task, after: Task) -> bool:
    """A task with right answers does, except that naming may use the faces whose similarity was rated."""
    return task.chance is not None and task.joined_with != after.name


def are_joined(first: Task, second: Task) -> bool:
    return second.name == first.joined_with or first.name == second.joined_with


def allot(settings: StudySettings, setups: Mapping[str, "Setup"]) -> dict[str, Met]:
    """For each of `setups`. One that is in no visit takes the faces of the task that it is joined with."""
    sessions = _sessions(settings, setups)
    plain = _in_order(sessions, setups, lambda session, done: _partners_met(session, sessions, done))
    compared = _compared(settings, sessions, setups)
    rotations = [
        _with_practice(sessions, setups, _rotated(sessions, setups, plain, compared, rotation))
        for rotation in range(lcm(*map(len, compared)))
    ]
    met: dict[str, Met] = {}
    for name in setups:
        turns = [[shares[each] for shares in rotations] for each in sessions if each.protocol == name]
        rotates = any(share.shown != turn[0].shown for turn in turns for share in turn)
        met[name] = tuple(tuple(share.met for share in turn[: None if rotates else 1]) for turn in turns)
        if not turns:
            task = task_named(setups[name].protocol.task)
            partners = (plain[each].met for each in sessions if are_joined(task, each.task))
            met[name] = ((next(partners, Faces()),),)
    return met


def _sessions(settings: StudySettings, setups: Mapping[str, "Setup"]) -> list[_Session]:
    """Those with faces of their own. Training and ratings show the same ones every time."""
    parts, sessions = settings.parts, []
    for place, part in enumerate(parts):
        task = task_named(setups[part.protocol].protocol.task)
        if part.half != TEST and not (part.turn and (task.repeats_faces == "always" or not task.chance)):
            same = [
                n for n, each in enumerate(parts) if (each.protocol, each.turn) == (part.protocol, part.turn)
            ]
            sessions.append(_Session(part.protocol, part.turn, task, place, same[-1]))
    return sessions


def _compared(
    settings: StudySettings, sessions: Sequence[_Session], setups: Mapping[str, "Setup"]
) -> list[list[_Session]]:
    """The tests that are compared with each other, which must therefore take turns with their faces."""
    factor = {name: factor for factor, levels in settings.compare.items() for name in levels.values()}
    groups: dict[tuple[bool, str], list[_Session]] = {}
    for session in (session for session in sessions if session.task.chance):
        name = session.protocol
        groups.setdefault((name in factor, factor.get(name, name)), []).append(session)
    listed = [
        group for group in groups.values() if any(_lists_faces(setups[each.protocol]) for each in group)
    ]
    alone = [[session] for group in listed for session in group]
    return [group for group in groups.values() if group not in listed] + alone


def _lists_faces(setup: "Setup") -> bool:
    return bool(setup.protocol.faces or getattr(setup.protocol, "trial_list", None))


def _partners_met(session: _Session, sessions: Sequence[_Session], done: Mapping[_Session, _Share]) -> Faces:
    """A rating leaves out what its memory task does, and so shows the same faces."""
    partners = [each for each in sessions if are_joined(session.task, each.task) and not session.task.chance]
    if earlier := [each for each in partners if each.ends < session.begins]:
        return done[earlier[-1]].met
    later = [each for each in partners if each.task.joined_with == session.task.name]
    avoided = (each for each in done if any(needs_new_faces(partner.task, each.task) for partner in later))
    return Faces().union(*(done[each].shown for each in avoided))


def _rotated(
    sessions: Sequence[_Session],
    setups: Mapping[str, "Setup"],
    plain: Mapping[_Session, _Share],
    compared: Sequence[Sequence[_Session]],
    rotation: int,
) -> dict[_Session, _Share]:
    takes = {each: group[(n + rotation) % len(group)] for group in compared for n, each in enumerate(group)}

    def reserved(session: _Session, done: Mapping[_Session, _Share]) -> Faces:
        return plain[takes[session]].met if session in takes else _partners_met(session, sessions, done)

    return _in_order(sessions, setups, reserved)


def _with_practice(
    sessions: Sequence[_Session], setups: Mapping[str, "Setup"], shares: Mapping[_Session, _Share]
) -> dict[_Session, _Share]:
    """Practice comes last, so that it takes no face that a later protocol counts on."""
    used = Faces().union(*(share.shown for share in shares.values()))

    def reserved(session: _Session, done: Mapping[_Session, _Share]) -> Faces:
        met, shown = shares[session]
        return met | (used - shown) if setups[session.protocol].protocol.practice else met

    return _in_order(sessions, setups, reserved, practice=True)


def _in_order(
    sessions: Sequence[_Session],
    setups: Mapping[str, "Setup"],
    reserved: Callable[[_Session, Mapping[_Session, _Share]], Faces],
    practice: bool = False,
) -> dict[_Session, _Share]:
    done: dict[_Session, _Share] = {}
    for session in sessions:
        setup = setups[session.protocol]
        # A test that is still to come has faces that must be new then.
        avoided = [e for e in done if needs_new_faces(session.task, e.task) or e.ends > session.begins]
        met = reserved(session, done).union(*(done[each].shown for each in avoided))
        met &= set(setup.faces.identities)
        try:
            shown = setup.faces_without(met, practice)
            if shown & met:
                raise FacespaceError(f"It cannot leave out {listing(sorted(shown & met))}.")
        except FacespaceError as error:
            others = listing({each.protocol: None for each in sessions if each != session})
            raise FacespaceError(
                f"{setup.study.protocol_files[session.protocol]}: {error}\nIn the visits, {session.protocol} "
                f"must leave out {len(met)} faces that a person meets in {others}. Use fewer faces in each, "
                "add faces to the set, or give it a set of its own."
            ) from error
        done[session] = _Share(met, shown)
    return done
