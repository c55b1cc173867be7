"""The generalized context model: its fits, and its predictions beside the answers."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from ...face_space.gcm_fits import SPLITS, Modelling
from ...face_space.observer_group import ObserverGroup
from ...face_space.sentences import rate_text
from ...published import byatt2004 as paper
from ...results import Result
from ...wording import bounded, number
from ..blocks import BesidePaper, Block, Plot, Table, Text
from ..figures import GREY, changed, face_looks, faces_named, legend, panels
from .shared import own_rows, tests_table

Published = Mapping[str, Sequence[float]]  # rows of the paper, to go under ours
CHECK_HEADINGS = {
    "gcm_r2": "GCM r²",
    "baseline_r2": "groups only r²",
    "held_out_gcm_r2": "GCM r², held out",
    "held_out_baseline_r2": "groups only r², held out",
}


def draw_gcm(result: Result) -> Iterator[Block]:
    observers, model, explained = result.details
    yield Text(
        "The generalized context model (GCM) predicts who is taken for whom from distances in the face "
        "space, with a sensitivity c and a weight for each dimension."
    )
    yield Text(explained)
    rates = partial(_rates, observers, own_rows(result, "gcm_rates"))
    yield rates("Observed and predicted identification.", {})
    yield BesidePaper(2004, rates("Identification, beside the paper's Table 1.", paper.GCM_RATES))
    yield from tests_table(result, "gcm_tests", "Tests of the predicted values.", paper.GCM_TESTS)
    caption = "Observed against predicted: each face's hits, and each wrong name given to it."
    yield Plot(f"gcm_{observers.name}", partial(_figure, observers, model), caption)
    yield _fits(
        observers, model, "The fits. A group's fit is to its own rows, with all names as answers.", {}
    )
    caption = (
        "The fits, beside the paper's Table 2. Its c is on another scale and its dimensions are its own, so "
        "compare only the pattern."
    )
    yield BesidePaper(2004, _fits(observers, model, caption, paper.GCM_FITS))
    if "gcm_intervals" in result.tables:
        yield _intervals(result.tables["gcm_intervals"])
    if "gcm_race_feature" in result.tables:
        own, other = map(bounded, paper.RACE_FEATURE_WEIGHTS)
        text = (
            f"In the paper, the dimension that separated the groups had the weight {other} for other-group "
            f"faces and {own} for own-group faces, against the hypothesis that it would have more."
        )
        yield BesidePaper(2004, Text(text))
    yield Table(
        own_rows(result, "gcm_checks").rename(columns=CHECK_HEADINGS),
        "How far to trust the fit. The hits dominate r² over all cells, so compare the GCM with a model "
        "that knows only each face's group. Held out: fitted to half the people and tested on the rest, "
        f"over {SPLITS} splits. The noise ceiling is the held-out r² that a perfect model would reach.",
        digits=3,
        source="gcm_checks",
    )


def _rates(observers: ObserverGroup, frame: pd.DataFrame, caption: str, published: Published) -> Table:
    measures = frame.columns[2:]
    rows = {
        f"{faces_named(group, observers.own)}, {source}": rates
        for source, group, *rates in frame.itertuples(index=False, name=None)
    }
    shown = pd.DataFrame(
        [(name, *map(rate_text, measures, rates)) for name, rates in {**rows, **published}.items()],
        columns=["", *measures],
    )
    return Table(shown, caption, source="gcm_rates")


def _fits(observers: ObserverGroup, model: Modelling, caption: str, published: Published) -> Table:
    rows = [(fit.sse, fit.r2, fit.c, *fit.weights) for fit in model.fits]
    labels = ["All faces", *(faces_named(group, observers.own) for group in model.by_group)]
    shown = pd.DataFrame([pd.Series(row) for row in (*rows, *published.values())], [*labels, *published])
    shown.columns = ["SSE", "r²", "c", *(f"weight {number}" for number in range(1, shown.shape[1] - 2))]
    return Table(shown.reset_index(names=""), caption, source="gcm_fits")


def _intervals(frame: pd.DataFrame) -> Table:
    shown: dict[str, dict[str, str]] = {}
    for row in frame.to_dict("records"):
        ends = f"{number(row['ci_low'])} to {number(row['ci_high'])}"
        shown.setdefault(row["faces"], {"faces": row["faces"]})[row["parameter"]] = ends
    caption = (
        "95% intervals for these very faces, from resampling raters and identifiers through both MDS and the "
        "GCM. Noise in the ratings lowers c, so its interval holds only for this number of raters."
    )
    return Table(pd.DataFrame(shown.values()), caption, source="gcm_intervals")


def _figure(observers: ObserverGroup, model: Modelling) -> Figure:
    observed, predicted = model.overall.observed, model.overall.predicted
    groups = model.confusions.groups.loc[observed.index].to_numpy()
    hits = observed.index.to_numpy()[:, None] == observed.columns.to_numpy()
    figure, panes = panels(2, size=(3.4, 2.7))
    for axes, cells, name, size in zip(panes, (hits, ~hits), ("Hits", "Errors"), (4, 1.5), strict=True):
        for group, look in face_looks(model.confusions.groups, observers.own).items():
            x, y = (
                100 * table.to_numpy()[cells & (groups == group)[:, None]] for table in (predicted, observed)
            )
            axes.plot(x, y, **changed(look, linestyle=""), markersize=size, rasterized=len(x) > 2000)
        axes.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
        axes.set(title=name, xlabel="Predicted (%)", ylabel="Observed (%)")
    legend(figure, panes[:1])
    return figure
