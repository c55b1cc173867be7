"""The drawing of the comparison between representations of the faces."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import product

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..results import Result
from ..wording import observers_named
from .blocks import Block, Plot, Table, Text
from .figures import GREY, Look, changed, face_looks, in_words, legend, panels, wrapped

_GUIDE = (
    "A representation turns each image into numbers, so that any two faces are some distance apart. Each r "
    "is the mean over people of the correlation between a person's answers and what those distances "
    "predict, signed so that the predicted direction is positive. It is taken within a face group, since "
    "the group alone explains so much. The noise ceiling is the r that a perfect model could reach, given "
    "how far people agree. Single answers are noisy, so it is often low."
)
_SIMULATED = (
    "The responders are built to take what they see from the images: from their pixels, unless observer.yaml "
    "names a representation. So what predicts them shows calibration, and says nothing about people."
)
_QUESTION = ["observer_group", "images", "measure", "predictor"]
_FEWER = "false_alarms", "distinctiveness"
_PREDICTORS = {"gcm": "the GCM", "summed_similarity": "summed similarity"}


def draw_models(result: Result) -> Iterator[Block]:
    table = result.tables["model_comparison"]
    yield from map(Text, [_GUIDE, *[_SIMULATED] * result.details])
    if len(tested := table.loc[(table["relation"] != "mean") & table["r"].notna()]):
        caption = (
            "How well each representation predicts the answers within each face group, with 95% intervals "
            "over people and faces. Thick bars run from the lower to the upper noise ceiling."
        )
        yield Plot(f"models_{table['task'].iloc[0]}", partial(_figure, tested), caption)
    columns = ["representation", "r", "ci_low", "ci_high", "holm_p", "ceiling_low", "ceiling_high"]
    means = table.loc[table["relation"] == "mean"].sort_values([*_QUESTION, "rank"])
    keys = [name for name in _QUESTION if means[name].nunique() > 1]
    yield Table(
        means.loc[:, [*keys, *columns, "against_best_p"]].replace(
            {name: {value: value.replace("_", " ") for value in means[name]} for name in _QUESTION[2:]}
        ),
        "The mean over the face groups, best first. The p values are corrected for the number of tests.",
        digits=3,
        source="model_comparison",
    )
    if "model_packing" in result.tables:
        caption = "Mean distances within two groups in each representation, where 1 is the mean of the two."
        yield Table(result.tables["model_packing"].drop(columns="task"), caption, source="model_packing")


def _figure(table: pd.DataFrame) -> Figure:
    """A column for each question, and a row for each observer group and kind of photograph."""
    names, looks = [*table["representation"].unique(), "noise ceiling"], face_looks(table["face_group"])
    titles = pd.Series("", table.index)
    if table["observer_group"].nunique() > 1:
        titles += ", " + table["observer_group"].map(observers_named)
    if table["images"].nunique() > 1:
        titles += ", " + table["images"]
    questions = [*table[_QUESTION[2:]].drop_duplicates().itertuples(index=False, name=None)]
    size = 3.2, 1.2 + (0.12 + 0.09 * len(looks)) * len(names)
    figure, every = panels(len(questions), titles.nunique(), size)
    for axes, (title, question) in zip(every, product(titles.unique(), questions), strict=True):
        measure, predictor = question
        asked = (titles == title) & (table["measure"] == measure) & (table["predictor"] == predictor)
        _draw_fits(axes, table.loc[asked], names, looks)
        labelled = range(len(names) * (question == questions[0]))
        axes.set_yticks(labelled, [wrapped(names[each], 1.1) for each in labelled])
        axes.locator_params("x", nbins=3)
        what = "Fewer false alarms" if question == _FEWER else in_words(measure)
        axes.set(
            title=wrapped(title.removeprefix(", "), 5.5 / max(2, len(questions))),
            ylim=(len(names) - 0.5, -0.5),
            xlabel=f"{what}, by\n{_PREDICTORS.get(predictor, predictor)} (r)",
        )
    legend(figure, every)
    return figure


def _draw_fits(axes: Axes, table: pd.DataFrame, names: list[str], looks: Mapping[str, Look]) -> None:
    axes.axvline(0, color=GREY, linewidth=0.6)
    for place, (group, look) in enumerate(looks.items()):
        if len(fits := table.loc[table["face_group"] == group]):
            shift = 0.7 * ((place + 0.5) / len(looks) - 0.5)
            y, margins = fits["representation"].map(names.index) + shift, fits["ci_high"] - fits["r"]
            axes.errorbar(fits["r"], y, xerr=margins.fillna(0), **changed(look, linestyle="none"))
            ceiling = fits[["ceiling_low", "ceiling_high"]].iloc[0]
            axes.plot(ceiling, [len(names) - 1 + shift] * 2, color=look["color"], lw=3, solid_capstyle="butt")


DRAWINGS = {"models": draw_models}
TABLES = {
    "model_comparison": "One row for each representation, measure, predictor and face group, and their mean.",
    "model_differences": "One row for each test between two representations.",
    "model_packing": "One row for each representation and pair of face groups.",
}
COLUMNS = {
    "representation": "How the images were turned into numbers.",
    "minus_representation": "The representation whose r is taken away.",
    "images": "Which photograph of each face was shown, or was studied and then tested.",
    "predictor": "What was worked out from the distances to predict the measure.",
    "model_*.relation": "Whether the faces are the observers' own group or another, or the mean of all.",
    "model_comparison.r": "People's mean correlation with the prediction, positive if as predicted.",
    "holm_p": "The p value, corrected by Holm's method for the number of representations or of their pairs.",
    "ceiling_low": "The lower noise ceiling: people's mean correlation with the mean of the others.",
    "ceiling_high": "The upper noise ceiling: people's mean correlation with the mean of everyone.",
    "model_comparison.rank": "The representation's place by r, where 1 is the best.",
    "against_best_p": "The corrected p value of the difference from the best representation.",
    "model_packing.first": "The mean distance within face_group, where 1 is the two groups' mean.",
    "model_packing.second": "The same within minus_face_group.",
}
