"""Commands that run sessions."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from ..common.errors import FacespaceError
from .options import HERE, Group, Pilot, StudyFolder, Windowed, psychopy_window
from .sessions import ProtocolOrVisit, SessionName

if TYPE_CHECKING:
    from ..experiments.session.prepare import Setup
    from ..experiments.simulation.sessions import Simulator


def run(
    protocol: ProtocolOrVisit,
    participant: Annotated[
        str | None, typer.Option(help="The participant's ID.", metavar="ID", show_default="the next free ID")
    ] = None,
    group: Group = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with an interrupted session.")] = False,
    session: SessionName = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Do not ask before running a visit that is early or late.")
    ] = False,
    pilot: Pilot = False,
    windowed: Windowed = False,
    study: StudyFolder = HERE,
) -> None:
    """Run a participant through a protocol or a visit. Escape pauses."""
    from ..data.recording.registry import Registry
    from ..experiments.session import start
    from ..experiments.visits.sitting import attend, visit_to_resume
    from ..protocols.study import Study

    opened, kind = Study.open(study), "pilot" if pilot else "real"
    visit, window = protocol if protocol in opened.settings.visits else "", psychopy_window(windowed)
    if resume and not participant:
        raise FacespaceError(
            "--resume needs --participant. 'facespace status' lists the interrupted sessions."
        )
    if resume and participant and not visit:
        visit = visit_to_resume(Registry(opened, kind), protocol, participant)
    if visit:
        outcome = attend(opened, visit, participant, group, kind, window, None if yes else _confirm, resume)
    elif resume and participant:
        outcome = start.resume(opened, protocol, participant, group, kind, window, session)
    else:
        outcome = start.begin(opened, protocol, participant, group, kind, window)
    print(outcome)
    raise typer.Exit(0 if outcome.ending in ("end", "declined") else 3)


def _confirm(question: str) -> None:
    with suppress(typer.Abort):  # as when there is no terminal to answer from
        if typer.confirm(question):
            return
    raise FacespaceError("The visit was not run. To run it outside its hours, answer y or add --yes.")


def simulate(
    protocol: Annotated[
        str | None,
        typer.Argument(
            help="The protocol or the visit to simulate.", metavar="[PROTOCOL]", show_default="all"
        ),
    ] = None,
    n: Annotated[
        int | None,
        typer.Option(
            "--n",
            min=1,
            max=100_000,
            help="How many people to simulate in each observer group.",
            show_default="the protocol's sample",
        ),
    ] = None,
    group: Group = None,
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives other people.", metavar="SEED")] = 0,
    responder: Annotated[
        str,
        typer.Option(
            help="The kind of simulated person: default, no-effect, random, one-key or too-fast.",
            metavar="NAME",
        ),
    ] = "default",
    window: Annotated[
        bool, typer.Option("--window", help="Show the session in a window, at the protocol's own pace.")
    ] = False,
    study: StudyFolder = HERE,
) -> None:
    """Add sessions in which a model answers in place of a person."""
    from ..common.progress import with_progress
    from ..experiments.session.prepare import Setup
    from ..experiments.simulation.sessions import Simulator, sample_sizes
    from ..experiments.visits.course import Course
    from ..protocols.study import Study

    opened = Study.open(study)
    parts = opened.settings.parts
    names = [protocol] if protocol else [*opened.protocol_files]
    visits = [part.visit for part in parts if protocol in (None, part.visit, part.protocol)]
    alone = [name for name in names if all(name not in (part.visit, part.protocol) for part in parts)]
    setups = [Setup.load(opened, name) for name in alone]
    simulator = Simulator(opened, responder, seed)

    def sizes(setup: Setup, due: Mapping[str, int] | None = None) -> Mapping[str, int]:
        people = (n is None and due) or sample_sizes(setup, n, group)
        if window and n is None:  # nobody watches them all
            return dict.fromkeys(list(people)[:1], 1)
        return people

    if visits:
        course, visit = Course.load(opened), visits[-1]
        groups = [opened.observer_group(group)] if group else opened.settings.observer_groups
        due = {name: len(people) for name in groups if (people := simulator.due(visit, name))}
        people = sizes(course.setups[parts[0].protocol], due)
        _print_cautions(simulator, course.setups.values())
        came = simulator.attend(course, visit, people, psychopy_window(windowed=True) if window else None)
        came = came if window else with_progress(came, "Simulating", sum(people.values()))
        if not _counted(f"The visits up to {visit}", came, people):
            return
    simulate_with_progress(simulator, [(setup, sizes(setup)) for setup in setups], window)


def simulate_with_progress(
    simulator: "Simulator", samples: Sequence[tuple["Setup", Mapping[str, int]]], window: bool = False
) -> None:
    """Each protocol, with so many people in each observer group. Closing the window stops them all."""
    _print_cautions(simulator, (setup for setup, _ in samples))
    if not window:
        simulator.run_together(samples)
    for setup, sizes in samples:
        done = (
            simulator.run(setup, sizes, psychopy_window(windowed=True))
            if window
            else range(sum(sizes.values()))
        )
        if not _counted(setup.name, done, sizes):
            return


def _print_cautions(simulator: "Simulator", setups: Iterable["Setup"]) -> None:
    for caution in (caution for setup in setups for caution in simulator.cautions(setup)):
        print(f"Caution: {caution}")


def _counted(name: str, people: Iterable[object], sizes: Mapping[str, int]) -> bool:
    """Whether everyone was simulated."""
    done, total = sum(1 for _ in people), sum(sizes.values())
    if total:
        print(f"{name}: {done} simulated, in observer group {' and '.join(sizes)}")
    return done == total
