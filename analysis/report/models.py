"""The drawing of the comparison between representations of the faces."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from ..results import Result
from ..wording import observers_named
from .blocks import Block, Plot, Table, Text
from .figures import GREY, in_words, legend, look, panels, wrapped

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
    """A panel for each question, and a series for each face group, observer group and kind of photograph."""
    names = [*table["representation"].unique(), "noise ceiling"]
    series = table["face_group"] + " faces"
    if table["observer_group"].nunique() > 1:
        series += ", " + table["observer_group"].map(observers_named)
    if table["images"].nunique() > 1:
        series += ", " + table["images"]
    labels, questions = list(series.unique()), table.groupby(_QUESTION[2:], sort=False)
    figure, every = panels(questions.ngroups, size=(3.2, 1.2 + (0.12 + 0.09 * len(labels)) * len(names)))
    for axes, ((measure, predictor), rows) in zip(every, questions, strict=True):
        axes.axvline(0, color=GREY, linewidth=0.6)
        for label, fits in rows.groupby(series, sort=False):
            place = labels.index(label)
            style, shift = (
                look(place, str(label)) | {"linestyle": "none"},
                0.7 * ((place + 0.5) / len(labels) - 0.5),
            )
            y = fits["representation"].map(names.index) + shift
            axes.errorbar(fits["r"], y, xerr=(fits["ci_high"] - fits["r"]).fillna(0), **style)
            ceiling = fits[["ceiling_low", "ceiling_high"]].iloc[0]
            axes.plot(
                ceiling,
                [len(names) - 1 + shift] * 2,
                color=style["color"],
                linewidth=3,
                solid_capstyle="butt",
            )
        labelled = range(len(names) * (axes is every[0]))
        axes.set_yticks(labelled, [wrapped(names[each], 1.1) for each in labelled])
        axes.locator_params("x", nbins=3)
        what = "Fewer false alarms" if (measure, predictor) == _FEWER else in_words(str(measure))
        axes.set(
            ylim=(len(names) - 0.5, -0.5),
            xlabel=f"{what}, by\n{_PREDICTORS.get(str(predictor), predictor)} (r)",
        )
    legend(figure, every)
    return figure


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
