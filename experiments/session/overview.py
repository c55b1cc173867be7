"""A study at a glance, with its counterbalancing as the analysis will find it."""

from typing import TYPE_CHECKING

from ...data.columns import Kind
from ...data.recording.registry import Registry
from ...data.recording.status import Overview, overview
from ...protocols.study import Study
from ...protocols.tasks import task_named
from .left_out import left_out

if TYPE_CHECKING:
    from .prepare import Setup


def study_overview(study: Study, kind: Kind) -> Overview:
    registry = Registry(study, kind)
    return overview(registry, left_out(study, kind, registry.sessions))


def condition_labels(setup: "Setup") -> list[str]:
    """What sets each counterbalancing condition apart, such as `list 1, block order A > B`."""
    numbered = [f"condition {number + 1}" for number in range(setup.conditions)]
    if setup.conditions > 100:
        return numbered
    plans = [setup.plan(slot, seed=0) for slot in range(setup.conditions)]
    fixed = [
        {column: value for column, value in plan[0].items() if all(row.get(column) == value for row in plan)}
        for plan in plans
    ]
    columns = [*setup.protocol.between, *task_named(setup.protocol.task).columns, "keys_reversed"]
    telling = [column for column in columns if len({each.get(column) for each in fixed}) > 1]
    if not telling or not all(column in each for column in telling for each in fixed):
        return numbered
    labels = [", ".join(f"{name.replace('_', ' ')} {each[name]}" for name in telling) for each in fixed]
    # Conditions may also differ in which faces go where, and that has no name.
    return labels if len({*labels}) == len(labels) else [f"{n}: {label}" for n, label in enumerate(labels, 1)]
