"""Recognition by face, by list and block order, as a mixed model, and from person to person."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...published import otoole1994 as paper
from ...recognition.comparisons import Comparison
from ...results import Result
from ...wording import contact_period, observers_named
from ..blocks import BesidePaper, Block, Plot, Table, Text
from ..figures import GREY, face_looks, legend, wrapped, wrapped_panels
from .panels import OwnGroups, label_axes, observer_panels


def draw_faces(result: Result) -> Iterator[Block]:
    (own_groups, summary), defined = result.details, result.tables["sdt_by_face"].dropna(subset="d_prime")
    if defined.empty:
        return
    caption = "d′ by face, with answers pooled over an observer group."
    yield Plot("recognition_by_face", partial(_faces_figure, own_groups, defined), caption)
    yield Table(summary, "Means over faces.", source="sdt_by_face")
    yield Text("With few observers, d′ by face shrinks towards 0. Compare faces within an observer group.")
    d_prime, criterion = paper.MEANS["d_prime"], paper.MEANS["criterion"]
    caption = (
        "Means over faces. In the paper, Caucasian observers gave own-group faces a mean (SD) d′ of "
        f"{d_prime[0]} and C of {criterion[0]}, and other-group faces d′ {d_prime[1]} and C {criterion[1]}."
    )
    yield BesidePaper(1994, Table(summary, caption, source="sdt_by_face"))


def _faces_figure(own_groups: OwnGroups, defined: pd.DataFrame) -> Figure:
    edges = np.arange(np.floor(min(defined["d_prime"])) - 0.75, max(defined["d_prime"]) + 1, 0.5)
    figure, axes = observer_panels(own_groups, most_across=2)
    for observers, axis, looks in axes:
        theirs = defined.loc[defined["observer_group"] == observers]
        for group, look in looks.items():
            counts, _ = np.histogram(theirs.loc[theirs["face_group"] == group, "d_prime"], edges)
            axis.plot(edges[1:] - 0.25, counts, **look)
        label_axes(figure, axis, "d′ of a face, to the nearest 0.5", "Number of faces")
    legend(figure, figure.axes)
    return figure


def draw_order(result: Result) -> Iterator[Block]:
    caption = (
        "One-way analyses of variance, not corrected for their number. Lists hold different faces, so they "
        "may differ a little."
    )
    yield Table(result.tables["recognition_order_effects"], caption, folded=bool(result.findings))


def draw_mixed_model(result: Result) -> Iterator[Block]:
    yield Table(result.tables["mixed_model"], "Fixed effects, in units of d′.")
    yield Table(result.tables["mixed_model_spreads"], "Standard deviations of the random effects.")
    yield Text(
        "The model takes differences between faces out of the noise, so its d′ tends to be the larger. "
        "It is fitted to old/new answers, and like any d′ can take a difference in bias for one in memory. "
        "So it describes the data, and the findings above decide."
    )


def draw_people(result: Result) -> Iterator[Block]:
    asked, enough = result.details
    yield Table(
        result.tables["recognition_reliability"], "Split-half reliability, stepped up to the whole test."
    )
    yield Text(
        "A difference between two scores is often less reliable than either. That leaves the group's "
        "effect standing, but shrinks every correlation with the advantage, such as that with contact."
    )
    if not enough:
        why = "fewer than 4 people of a group answered, or all alike" if asked else "it was not asked about"
        yield Text(f"Contact with the other group was not analysed: {why}.")
        return
    caption = "Each person's own-group advantage against their answer on contact."
    yield Plot("recognition_contact", partial(_contact_figure, enough), caption)
    table = result.tables["recognition_contact"]
    shown = table.assign(item=table["item"].str.replace("_", " "))
    yield Table(shown, "Correlations, not corrected for their number.", source="recognition_contact")


def _contact_figure(asked: Sequence[tuple[Comparison, str, pd.DataFrame]]) -> Figure:
    """A panel for each observer group and question, which may be asked about each other group in turn."""
    by_panel: dict[tuple[str, str], dict[str, pd.DataFrame]] = {}
    for c, item, pairs in asked:
        by_panel.setdefault((c.observer_group, contact_period(item, c.other)), {})[c.other] = pairs
    looks = face_looks(c.other for c, _, _ in asked)
    figure, axes = wrapped_panels(len(by_panel), 2, (3.2, 2.3))
    for axis, ((observers, when), by_group) in zip(axes, by_panel.items(), strict=True):
        for group, pairs in by_group.items():
            look = looks[group] | {"linestyle": "", "label": f"Over {looks[group]['label']}"}
            axis.plot(pairs["contact"], pairs["advantage"], **look, alpha=0.7)
        axis.axhline(0, color=GREY, lw=0.5)
        axis.locator_params("x", integer=True)
        axis.set(
            title=wrapped(observers_named(observers), 2.7),
            xlabel=wrapped("Contact with that group" + f" ({when})" * bool(when), 2.7),
            ylabel="Own-group advantage (d′)",
        )
    legend(figure, figure.axes)
    return figure
