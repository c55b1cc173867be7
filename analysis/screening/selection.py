"""Which sessions were asked for, and which were excluded by hand."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from ...common.errors import FacespaceError, listing, suggest
from ...data.columns import KINDS
from ...data.formats.headers import fold
from ...data.identifiers import person
from ...data.loading.factor_columns import factor_columns, factor_name, looks_like_factor
from ...data.loading.inclusion import Exclusion, SessionStatus, grouped
from ...data.loading.not_imported import NOT_IMPORTED, not_imported
from ...data.loading.read_trials import TrialFile
from ...data.recording.namesakes import is_named
from ...protocols.study import ManualExclusion


def choose_kind(statuses: list[SessionStatus], kind: str | None) -> str:
    """Real sessions if there are any, even damaged ones, else pilots, else simulated."""
    present = {
        status.kind for status in statuses if status.session_id or status.exclusion != Exclusion.UNREADABLE
    }
    kind = kind or next((kind for kind in KINDS if kind in present), "real")
    for status in statuses:
        if status.kind != kind:
            status.leave_out(Exclusion.KIND, f"a {status.kind} session, and {kind} ones are being analysed")
    return kind


def exclude_by_hand(
    statuses: list[SessionStatus], exclusions: Sequence[ManualExclusion]
) -> list[ManualExclusion]:
    """Gives the exclusions that match no session."""
    unmatched = []
    for exclusion in exclusions:
        matches = [
            status
            for status in statuses
            if person(status.participant) == person(exclusion.participant)
            and exclusion.protocol in (None, status.protocol)
            and any(_is_named(copy, exclusion.session) for copy in (status, *status.copies))
        ]
        for status in matches:
            status.leave_out(Exclusion.MANUAL, exclusion.reason)
        unmatched += [] if matches else [exclusion]
    return unmatched


def _is_named(status: SessionStatus, session: str | None) -> bool:
    return (
        session is None or is_named(status.session_id, session) or is_named(status.file.as_posix(), session)
    )


def people_in_two_groups(statuses: list[SessionStatus]) -> Iterator[str]:
    for same in grouped(statuses, lambda status: status.participant):
        if len(groups := sorted({status.observer_group for status in same} - {""})) > 1:
            yield (
                f"'{same[0].participant}' is in the observer groups {' and '.join(groups)}. Correct the "
                "group, or the ID if these are two people."
            )


def choose_protocols(statuses: list[SessionStatus], protocols: Sequence[str]) -> None:
    present = sorted({status.protocol for status in statuses})
    for protocol in set(protocols) - set(present):
        raise FacespaceError(f"There are no sessions of '{protocol}'. {suggest(protocol, present)}")
    for status in statuses:
        if protocols and status.protocol not in protocols:
            status.leave_out(Exclusion.PROTOCOL, "its protocol was not asked for")


def kind_asked(simulated: bool, pilot: bool) -> str | None:
    if simulated and pilot:
        raise FacespaceError(
            "Pilot and simulated sessions are never pooled. Give one of --pilot and --simulated."
        )
    return "simulated" if simulated else "pilot" if pilot else None


def unused_factors(statuses: list[SessionStatus], files: list[TrialFile]) -> Iterator[str]:
    """Cautions for columns that facespace does not know, and that divide the trials as a factor would."""
    rows = Counter[Path]()
    for status in (status for status in statuses if not status.reason):
        rows[status.file] += status.rows
    levels, trials = defaultdict(set), Counter[str]()
    for file in (file for file in files if rows[file.path]):
        for column, values in file.other_columns.items():
            levels[column] |= values
            trials[column] += rows[file.path]
    for column, values in levels.items():
        if looks_like_factor(values, trials[column]):
            yield (
                f"The column '{listing([column])}' looks like a factor ({listing(sorted(values))}), and the "
                f"results pool over it. To analyse by it, {_way_to_use(column)}."
            )


def dropped_factors(statuses: list[SessionStatus]) -> Iterator[str]:
    """Cautions for the columns that `facespace import` left behind."""
    for folder in sorted({status.file.parent for status in statuses if not status.reason}):
        if names := not_imported(folder):
            yield (
                f"Not imported, though it looks like a factor: {listing(names, 20)}. The results pool over "
                "such a column. To analyse by it, list it under factors in the map, and import again. If it "
                f"is no factor, delete its line in {folder.name}/{NOT_IMPORTED}."
            )


def _way_to_use(column: str) -> str:
    try:
        return f"add --factor {listing([factor_name(column)])}"
    except FacespaceError:
        return "give it another name, and pass that to --factor"


def check_factors(asked: Sequence[str], trials: pd.DataFrame, files: list[TrialFile]) -> None:
    others = sorted({fold(column) for file in files for column in file.other_columns})
    for factor in (factor for factor in asked if len(trials) and factor not in factor_columns(trials)):
        meant = f" {suggest(factor, others)}" * bool(others)
        raise FacespaceError(f"No table has a column '{listing([factor])}' to take as a factor.{meant}")


def settle_sites(statuses: list[SessionStatus], own_site: str) -> None:
    """A person keeps their first site. Sessions from before a lone site had a name are its."""
    recorded = sorted((status for status in statuses if status.session_id), key=lambda status: status.began)
    first = {(status.kind, status.participant): status.site for status in reversed(recorded) if status.site}
    alone = {status.site for status in statuses} - {""} == {own_site}
    for status in recorded:
        status.site = first.get((status.kind, status.participant), own_site if alone else "")


def note_levels(trials: pd.DataFrame, statuses: list[SessionStatus]) -> None:
    """A lab may keep a file for each person and level. Those are not two sessions under one ID."""
    for factor, column in factor_columns(trials).items():
        rows = (trials["session_id"] == "") & (trials[column] != "")
        met = trials.loc[rows, ["participant", "session", column]].drop_duplicates()
        mixed = met.loc[met.duplicated("session"), "participant"]  # another file of theirs may be a copy
        for _, number, level in met.loc[~met["participant"].isin(mixed)].to_numpy():
            statuses[number].levels[factor] = level
