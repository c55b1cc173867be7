"""Figures with a panel for each observer group."""

from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...wording import observers_named
from ..figures import Look, face_looks, wrapped, wrapped_panels

OwnGroups = Mapping[str, Mapping[str, bool]]  # by observer group, whether each face group is its own


def observer_panels(
    own_groups: OwnGroups, rows: int = 1, most_across: int = 0
) -> tuple[Figure, list[tuple[str, Axes, dict[str, Look]]]]:
    """The panels come row by row, and share their y axis in a row. A face group has one look in them all."""
    owned = [group for seen in own_groups.values() for group in seen if seen[group]]
    groups = {group for seen in own_groups.values() for group in seen}
    looks = face_looks(groups, owned[0] if len(own_groups) == len(owned) == 1 else "")
    columns = min(len(own_groups), most_across or len(own_groups))
    size = (6.5, 2.1) if most_across == 1 else (3.2, 2.6)
    figure, axes = wrapped_panels(rows * len(own_groups), columns, size)
    used = []
    for place, (axis, observers) in enumerate(zip(axes, [*own_groups] * rows, strict=True)):
        if place < len(own_groups):
            axis.set_title(wrapped(observers_named(observers), figure.get_figwidth() / columns - 0.7))
        axis.sharey(axes[place - place % columns])
        used.append(
            (observers, axis, {group: looks[group] for group in looks if group in own_groups[observers]})
        )
    return figure, used


def label_axes(figure: Figure, axis: Axes, across: str, up: str) -> None:
    """A row shares its y axis, so only its first panel needs the words and numbers."""
    place = axis.get_subplotspec()
    first, columns = (place.is_first_col(), place.get_geometry()[1]) if place else (True, 1)
    axis.set(xlabel=wrapped(across, figure.get_figwidth() / columns - 0.5), ylabel=up * first)
    axis.tick_params(labelleft=first)
