"""What became of the sessions, and the main results with and without exclusions."""

from collections import Counter

import pandas as pd

from ...common.errors import if_possible
from ...data.loading.inclusion import Exclusion
from ...protocols.tasks import task_named
from ..dataset import Dataset
from ..results import Headline, Result, filled
from .load import Batch
from .pooling import BY_CHOICE, Sample


def participants(batch: Batch) -> Result:
    left_out = Counter(status.exclusion for status in batch.statuses)
    flow = [("Sessions and other files found", len(batch.statuses))]
    flow += [(exclusion.value, -left_out[exclusion]) for exclusion in Exclusion if left_out[exclusion]]
    flow += [("Sessions analysed", len(batch.included))]
    places = {(s.protocol, s.observer_group, s.sample, s.participant) for s in batch.included}
    sample = Counter(place[:3] for place in places)
    people = [(protocol, group, count, name) for (protocol, group, name), count in sorted(sample.items())]
    both_ways = [table for sample in batch.samples if len(table := _with_and_without(batch, sample))]
    order = ["comparison", "protocol", "observer_group"]
    tables = filled(
        flow=pd.DataFrame(flow, columns=["step", "count"]),
        sample=pd.DataFrame(people, columns=["protocol", "observer_group", "people", "analysed_as"]),
        exclusions=pd.concat(both_ways).sort_values(order, kind="stable") if both_ways else [],
        sessions=batch.table(),
        questionnaire=batch.questionnaire(batch.included),
    )
    return Result("Participants and files", tables, cautions=batch.cautions)


def headlines(data: Dataset, task: str) -> list[Headline]:
    """The task's leading tests, where it predicts an own-group effect and the data allow them."""
    leading = getattr(task_named(task).module("analysis"), "headlines", None)
    return (leading and if_possible(lambda: leading(data))) or []


def headline_table(data: Dataset) -> pd.DataFrame:
    rows = [
        (each.observer_group, each.comparison, each.people, c.first, c.second, c.test.difference, c.test.p)
        for task in data.trials
        for each in headlines(data, task)
        for c in [each.contrast]
    ]
    columns = ["observer_group", "comparison", "people", "own", "other", "difference", "p"]
    return pd.DataFrame(rows, columns=columns)


def _with_and_without(batch: Batch, sample: Sample) -> pd.DataFrame:
    included = sample.included
    present = {status.place for status in included}  # putting sessions back must not count anyone twice
    excluded = {s.place: s for s in sample.statuses if s.exclusion in BY_CHOICE and s.place not in present}
    unflagged = [status for status in included if not status.flags]
    others = {"with the excluded put back": [*included, *excluded.values()], "without the flagged": unflagged}
    others = {name: statuses for name, statuses in others.items() if len(statuses) not in (0, len(included))}
    if not (others and hasattr(task_named(sample.task).module("analysis"), "headlines")):
        return pd.DataFrame()
    tables = [
        headline_table(batch.dataset(statuses)).assign(sample=name, protocol=sample.name)
        for name, statuses in {"as analysed": included, **others}.items()
    ]
    return pd.concat(tables)
