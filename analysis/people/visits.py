"""When people came to their visits, as a table and as sentences for the Method text."""

from collections import Counter
from collections.abc import Iterable, Iterator

import pandas as pd

from ...common.errors import joined
from ...data.loading.inclusion import Exclusion, SessionStatus
from ...protocols.study import StudySettings
from ..screening.load import Batch

_NOBODY = Exclusion.COPY, Exclusion.KIND, Exclusion.WITHDRAWN, Exclusion.DECLINED


def visits_table(statuses: Iterable[SessionStatus]) -> pd.DataFrame:
    """A row for each person's visit, with the hours since the last. One taken up late counts as then."""
    facts = "visit", "hours", "timing", "time"
    arrivals = [
        (status.participant, status.observer_group, *(event[fact] for fact in facts))
        for status in statuses
        if status.exclusion not in _NOBODY
        for event in status.events
        if event["event"] == "visit"
    ]
    table = pd.DataFrame(arrivals, columns=["participant", "observer_group", *facts])
    table = table.sort_values(["participant", "time"], kind="stable").astype({"hours": float})
    return (
        table.drop_duplicates(["participant", "visit"], keep="last")
        .drop(columns="time")
        .reset_index(drop=True)
    )


def planned_visit_sentences(settings: StudySettings) -> Iterator[str]:
    for number, (name, visit) in enumerate(settings.visits.items()):
        hours = visit.after_hours
        when = f", {hours[0]:g} to {hours[1]:g} hours after the one before," if hours else ""
        which = "The one visit" if len(settings.visits) == 1 else f"Visit {number + 1} ({name})"
        yield f"{which}{when} consists of {joined(map(_part_in_words, visit.protocols))}."
    for factor, levels in settings.compare.items():
        compared = joined(f"{protocol} ({level})" for level, protocol in levels.items())
        yield f"The factor {factor} compares {compared} within people."


def visit_sentences(batch: Batch) -> Iterator[str]:
    table = visits_table(batch.statuses)
    if batch.study and len(table):
        yield from planned_visit_sentences(batch.study.settings)
    order = [*(batch.study.settings.visits if batch.study else ()), *table["visit"]]
    for visit in [*dict.fromkeys(order)][1:] if len(table) else ():
        came = table.loc[table["visit"] == visit]
        words = f"Of {table['participant'].nunique()} people, {len(came)} came to {visit}"
        if len(hours := came["hours"].dropna()):
            words += f", a median of {hours.median():.1f} hours after the visit before"
            words += f" (range {hours.min():.1f} to {hours.max():.1f})"
        outside = Counter(came.loc[came["timing"] != "due", "timing"])
        yield words + "".join(f"; {count} came {timing}" for timing, count in sorted(outside.items())) + "."
    sites = Counter(site for site, _ in {(each.site, each.participant) for each in batch.included} if site)
    if len(sites) > 1:
        counts = joined(f"{site} ({count})" for site, count in sorted(sites.items()))
        yield f"People were tested at {len(sites)} sites, each with its own counterbalancing: {counts}."


def _part_in_words(entry: str) -> str:
    protocol, _, half = entry.partition("/")
    return f"the {half} phase of {protocol}" if half else protocol
