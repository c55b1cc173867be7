"""Commands that run sessions and look after them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from ..protocols.errors import FacespaceError
from .options import HERE, Participant, Pilot, ProtocolName, StudyFolder, Windowed

if TYPE_CHECKING:
    from ..experiments.setup import Setup
    from ..experiments.simulation import Simulator

Group = Annotated[str | None, typer.Option("--group", help="The observer group.", metavar="G")]


def console(study: StudyFolder = HERE) -> None:
    """Open the technician's window."""
    from ..protocols.study import Study
    from .console import open_console

    open_console(Study.open(study))


def run(
    protocol: ProtocolName,
    participant: Annotated[str | None, typer.Option(metavar="ID", show_default="the next free ID")] = None,
    group: Group = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with an interrupted session.")] = False,
    pilot: Pilot = False,
    windowed: Windowed = False,
    study: StudyFolder = HERE,
) -> None:
    """Run a participant. Escape pauses."""
    from ..experiments import seating
    from ..protocols.study import Study

    opened, kind = Study.open(study), "pilot" if pilot else "real"
    if not resume:
        outcome = seating.begin(opened, protocol, participant, group, kind, windowed)
    elif participant:
        outcome = seating.resume(opened, protocol, participant, group, kind, windowed)
    else:
        raise FacespaceError(
            "--resume needs --participant. 'facespace status' lists the interrupted sessions."
        )
    print(outcome)
    raise typer.Exit(0 if outcome.ending in ("end", "declined") else 3)


def simulate(
    protocol: Annotated[str | None, typer.Argument(metavar="[PROTOCOL]", show_default="all")] = None,
    n: Annotated[
        int | None,
        typer.Option(
            "--n",
            min=1,
            max=100_000,
            help="People in each observer group.",
            show_default="the protocol's sample",
        ),
    ] = None,
    group: Group = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    responder: Annotated[
        str, typer.Option(help="default, no-effect, random, one-key or too-fast.", metavar="NAME")
    ] = "default",
    window: Annotated[bool, typer.Option("--window", help="Watch, at the protocol's own pace.")] = False,
    study: StudyFolder = HERE,
) -> None:
    """Add simulated sessions."""
    from ..experiments.setup import Setup
    from ..experiments.simulation import Simulator, sample_sizes
    from ..protocols.study import Study

    opened = Study.open(study)
    setups = [Setup.load(opened, name) for name in ([protocol] if protocol else opened.protocol_files)]
    simulator = Simulator(opened, responder, seed)
    for setup in setups:
        sizes = sample_sizes(setup, n, group)
        if window and n is None:  # nobody watches a whole sample
            sizes = dict.fromkeys(list(sizes)[:1], 1)
        if not simulate_with_progress(simulator, setup, sizes, window):
            break


def simulate_with_progress(
    simulator: "Simulator", setup: "Setup", sizes: Mapping[str, int], window: bool = False
) -> bool:
    """Whether all the sessions ran to their end."""
    from ..data.progress import with_progress

    total, sessions = sum(sizes.values()), simulator.run(setup, sizes, window)
    done = sum(1 for _ in (sessions if window else with_progress(sessions, "Simulating", total)))
    if total:
        print(f"{setup.name}: {done} simulated, in observer group {' and '.join(sizes)}")
    return done == total


def status(
    everything: Annotated[
        bool, typer.Option("--all", help="List simulated sessions one by one too.")
    ] = False,
    study: StudyFolder = HERE,
) -> None:
    """Show who has done what, and how the design is filled."""
    from ..data.columns import KINDS
    from ..data.overview import overview
    from ..data.registry import collect_local_rows
    from ..protocols.study import Study

    opened = Study.open(study)
    collect_local_rows(opened)
    for kind in KINDS:
        seen = overview(opened, kind)
        if seen.entries or kind == "real":
            print(f"{kind.upper()} SESSIONS: {len(seen.entries)}\n")
        if seen.entries and (everything or kind != "simulated"):
            _print_columns(
                [
                    ("ID", "protocol", "group", "state", "trials", "started", "notes"),
                    *(e[:-1] for e in seen.entries),
                ]
            )
        if seen.fills:
            heading = "protocol", "group", "finished (+ under way) in each counterbalancing cell"
            _print_columns([heading, *((fill.protocol, fill.group, str(fill)) for fill in seen.fills)])


def _print_columns(rows: list[tuple[str, ...]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(*("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), "", sep="\n")


def note(
    protocol: ProtocolName,
    text: str,
    participant: Participant,
    pilot: Pilot = False,
    study: StudyFolder = HERE,
) -> None:
    """Add a note to a session."""
    from ..data.registry import Registry, add_event
    from ..protocols.study import Study

    add_event(
        Registry(Study.open(study), "pilot" if pilot else "real").find(participant, protocol),
        "note",
        text=text,
    )
    print("Noted.")


def correct(
    protocol: ProtocolName,
    participant: Participant,
    to: Annotated[str | None, typer.Option(help="The right ID.", metavar="ID")] = None,
    group: Group = None,
    pilot: Pilot = False,
    study: StudyFolder = HERE,
) -> None:
    """Mend a session's mistyped ID or group."""
    from ..data.registry import Registry
    from ..protocols.study import Study

    with Registry.editing(Study.open(study), "pilot" if pilot else "real") as registry:
        registry.correct(registry.find(participant, protocol), to, group)
    print("Corrected.")


def abandon(
    protocol: ProtocolName, participant: Participant, pilot: Pilot = False, study: StudyFolder = HERE
) -> None:
    """Give up on an interrupted session, and free its slot."""
    from ..data.registry import Registry
    from ..protocols.study import Study

    with Registry.editing(Study.open(study), "pilot" if pilot else "real") as registry:
        registry.abandon(registry.find(participant, protocol))
    print("Abandoned. Its rows are kept, and its slot will be given out again.")


def withdraw(
    participant: Participant,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    pilot: Pilot = False,
    study: StudyFolder = HERE,
) -> None:
    """Delete a participant's data for good."""
    from ..data import withdrawal
    from ..protocols.study import Study

    opened, kind = Study.open(study), "pilot" if pilot else "real"
    warning = withdrawal.withdrawal_warning(opened, kind, participant)
    if not yes:
        typer.confirm(warning, abort=True)
    print(withdrawal.withdraw(opened, kind, participant))
