"""Commands that look after sessions."""

from typing import Annotated

import typer

from .options import HERE, Group, Participant, Pilot, ProtocolName, StudyFolder

SessionName = Annotated[
    str | None,
    typer.Option(
        "--session",
        help="The session's ID or its visit, if the participant has several sessions of the protocol.",
        metavar="SESSION",
    ),
]
ProtocolOrVisit = Annotated[
    str, typer.Argument(help="A protocol of the study, such as recognition, or a visit.", metavar="PROTOCOL")
]


def status(
    everything: Annotated[bool, typer.Option("--all", help="List each simulated session too.")] = False,
    study: StudyFolder = HERE,
) -> None:
    """Show who has done what, who is due, and how many people each condition has."""
    from ..data.columns import KINDS
    from ..data.recording.registry import recover_backups
    from ..experiments.session.overview import study_overview
    from ..protocols.study import Study

    opened = Study.open(study)
    recover_backups(opened)
    for kind in KINDS:
        seen = study_overview(opened, kind)
        if seen.entries or kind == "real":
            print(f"{kind.upper()} SESSIONS: {len(seen.entries)}\n")
        if seen.entries and (everything or kind != "simulated"):
            _print_columns(
                [
                    ("ID", "protocol", "group", "state", "trials", "started", "notes"),
                    *(e[:-1] for e in seen.entries),
                ]
            )
        if seen.due:
            _print_columns([("ID", "group", "next visit", "state", "its hours"), *seen.due])
        if seen.fills:
            heading = "protocol", "group", "finished (+ under way) in each counterbalancing condition"
            several = len({fill.site for fill in seen.fills}) > 1
            groups = (
                f"{fill.group} at {fill.site}" if several and fill.site else fill.group for fill in seen.fills
            )
            rows = zip(seen.fills, groups, strict=True)
            _print_columns([heading, *((fill.protocol, group, str(fill)) for fill, group in rows)])


def _print_columns(rows: list[tuple[str, ...]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(*("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), "", sep="\n")


def note(
    protocol: ProtocolName,
    text: Annotated[str, typer.Argument(help="The note.", metavar="TEXT")],
    participant: Participant,
    session: SessionName = None,
    pilot: Pilot = False,
    study: StudyFolder = HERE,
) -> None:
    """Add a note to a session."""
    from ..data.recording.registry import Registry, add_event
    from ..protocols.study import Study

    add_event(
        Registry(Study.open(study), "pilot" if pilot else "real").find(participant, protocol, session),
        "note",
        text=text,
    )
    print("Noted.")


def correct(
    protocol: ProtocolName,
    participant: Participant,
    to: Annotated[str | None, typer.Option(help="The right ID.", metavar="ID")] = None,
    group: Group = None,
    session: SessionName = None,
    pilot: Pilot = False,
    study: StudyFolder = HERE,
) -> None:
    """Mend a session's mistyped ID or group."""
    from ..data.recording.registry import Registry
    from ..protocols.study import Study

    with Registry.editing(Study.open(study), "pilot" if pilot else "real") as registry:
        registry.correct(registry.find(participant, protocol, session), to, group)
    print("Corrected.")


def abandon(
    protocol: ProtocolOrVisit,
    participant: Participant,
    session: SessionName = None,
    pilot: Pilot = False,
    study: StudyFolder = HERE,
) -> None:
    """Give up on an interrupted session, or on someone's later visits. A new person takes their place."""
    from ..data.recording.registry import Registry
    from ..experiments.visits.sitting import drop_out
    from ..protocols.study import Study

    with Registry.editing(Study.open(study), "pilot" if pilot else "real") as registry:
        if protocol in registry.study.settings.visits:
            drop_out(registry, participant, protocol)
            print("Their remaining visits are given up. Their rows are kept, and their slot is free.")
        else:
            registry.abandon(registry.find(participant, protocol, session))
            print("Abandoned. Its rows are kept, and its slot will be given out again.")


def withdraw(
    participant: Participant,
    yes: Annotated[bool, typer.Option("--yes", help="Delete without asking first.")] = False,
    session: Annotated[
        list[str] | None,
        typer.Option(
            "--session",
            help="The session or table to delete, if two people share the ID. May be repeated.",
            metavar="SESSION",
        ),
    ] = None,
    pilot: Pilot = False,
    study: StudyFolder = HERE,
) -> None:
    """Delete a participant's data for good."""
    from ..data import withdrawal
    from ..protocols.study import Study

    opened, kind = Study.open(study), "pilot" if pilot else "real"
    if not yes:
        typer.confirm(withdrawal.withdrawal_warning(opened, kind, participant, session or ()), abort=True)
    print(withdrawal.withdraw(opened, kind, participant, session or ()))


def amend(
    protocol: ProtocolName,
    reason: Annotated[str, typer.Option(help="Why the design changed, for the Method text.", metavar="TEXT")],
    study: StudyFolder = HERE,
) -> None:
    """Record a change to a protocol, so that its earlier and later sessions are analysed together."""
    from ..experiments.session import amend
    from ..experiments.session.prepare import Setup
    from ..protocols.study import Study

    print(amend.amend(Setup.load(Study.open(study), protocol), reason))
