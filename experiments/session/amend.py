"""Changes in mid-study: refused when they are made, and recorded when they are meant."""

from typing import TYPE_CHECKING

from ...common.errors import FacespaceError
from ...data.recording.design import Design, is_complete
from ...data.recording.ledgers import AMENDMENTS, add_entry, ledger_files, read_ledger, session_code
from ...data.recording.registry import Registry
from ...data.recording.session import Session, corrections
from ...protocols.own_groups import own_groups, renamed_own
from ...protocols.tasks.declaration import Row

if TYPE_CHECKING:
    from .prepare import Setup


class DesignChangedError(FacespaceError):
    """The protocol is not the one that its real sessions had."""


def check_unchanged(registry: Registry, protocol: str, design: Design) -> None:
    recorded = _recorded(registry, protocol)
    amendments = read_ledger(ledger_files(registry.folder, AMENDMENTS), "amendment")
    if (
        not recorded
        or registry.study.settings.quality.pool_designs
        or any(not earlier.changes_to(design) for earlier in recorded)
        or any((each["protocol"], each["design"]) == (protocol, design.fingerprint) for each in amendments)
    ):
        return
    changes = [*recorded][-1].changes_to(design)
    renaming = " If a group was only renamed, say so under 'renamed' in study.yaml." * any(
        change.startswith("face_groups") for change in changes
    )
    raise DesignChangedError(
        "\n  ".join([f"{protocol} has real sessions, and its design has changed:", *changes])
        + "\nPut it back; or copy the protocol under a new name, to be analysed by itself; or record "
        f"that the sessions belong together, with: facespace amend {protocol} --reason TEXT.{renaming}"
    )


def check_groups(registry: Registry) -> None:
    """Refuse what seems to be an earlier observer group under a new name, which would split a sample."""
    settings = registry.study.settings
    sessions = {session.observer_group: session for session in registry.sessions if session.holds_slot}
    for old in sorted(sessions.keys() - settings.observer_groups.keys()):
        own = corrections(sessions[old].events).get("own_group", sessions[old].header.own_group)
        for new, its_own in settings.observer_groups.items():
            if new not in sessions and {*own_groups(its_own)} == {
                *own_groups(renamed_own(own, settings.renamed))
            }:
                raise FacespaceError(
                    f"The observer group {old} has real sessions, but study.yaml now has {new} in its place. "
                    f"If they are one group, add 'renamed: {{{old}: {new}}}' there. If they are two, list "
                    "both."
                )


def amend(setup: "Setup", reason: str) -> str:
    """Join today's design to that of the latest session or, if it is not new, to all that are stored."""
    if not reason.strip():
        raise FacespaceError("Give the reason for the change with --reason. The Method text states it.")
    with Registry.editing(setup.study, "real") as registry:
        recorded = _recorded(registry, setup.name)
        differing = [design for design in recorded if design.changes_to(setup.design)]
        if not differing:
            raise FacespaceError(
                f"{setup.name} has no real session of another design, so nothing needs amending."
            )
        joined = differing[-1:] if len(differing) == len(recorded) else differing
        sessions = [session for design in joined for session in recorded[design]]
        now_asked = _scales(setup.example_plan)
        for header in (recorded[design][0].header for design in joined):
            asked = _scales(header.plan)
            if header.settings.task != setup.protocol.task or any(
                asked.get(q, s) != s for q, s in now_asked.items()
            ):
                raise FacespaceError(
                    f"{setup.name} now has another task or another number of points on its scale, and such "
                    "answers cannot be pooled. Put it back, or copy the protocol under a new name."
                )
        changes = [*dict.fromkeys(change for design in joined for change in design.changes_to(setup.design))]
        add_entry(
            registry.folder,
            AMENDMENTS,
            "amendment",
            protocol=setup.name,
            reason=reason.strip(),
            changes=changes,
            sessions=[session_code(session.id) for session in sessions],
            design=setup.design.fingerprint,
        )
    opening = f"Amended. The {len(sessions)} earlier sessions of {setup.name} stay in one sample, although"
    return "\n  ".join([opening, *changes])


def _recorded(registry: Registry, protocol: str) -> dict[Design, list[Session]]:
    """The protocol's sessions by design. The design of the latest session is last."""
    recorded: dict[Design, list[Session]] = {}
    by_fingerprint: dict[str, Design] = {}
    for session in sorted(registry.holding_slots(protocol), key=lambda session: session.summary.started):
        fingerprint = session.summary.design
        if not (is_complete(fingerprint) and fingerprint in by_fingerprint):
            design = Design.recorded(session.header, registry.study.settings)
            by_fingerprint[fingerprint] = next(
                (known for known in recorded if not known.changes_to(design)), design
            )
        design = by_fingerprint[fingerprint]
        recorded[design] = [*recorded.pop(design, []), session]
    return recorded


def _scales(plan: list[Row]) -> dict[object, object]:
    return {row.get("question"): (row.get("scale_min"), row.get("scale_max")) for row in plan}
